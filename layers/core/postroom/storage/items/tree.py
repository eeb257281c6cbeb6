"""A source version's nodes and evidence. A row says where its content stands in the work bucket."""

from typing import Any

from pynamodb.attributes import UnicodeAttribute

from postroom.storage.items.base import Item, Key, Listing, Whole


def tree_of(team: str, document_id: str, version_id: str) -> str:
    return f"tree#{team}#{document_id}#{version_id}"


class Stored(Item):
    """A tree row whose content is the bytes `start` to `end` of the object `blob`."""

    tree = UnicodeAttribute()
    run_id = UnicodeAttribute(null=True)
    produced_by = UnicodeAttribute(null=True)  # the step; None for what a person asserted
    blob = UnicodeAttribute(default="")
    start = Whole(default=0)
    end = Whole(default=0)


class NodeRow(Stored, discriminator="node"):
    id = UnicodeAttribute()
    node_kind = UnicodeAttribute()
    parent_id = UnicodeAttribute()
    position = Whole()

    @staticmethod
    def at(tree: str, id: str) -> Key["NodeRow"]:
        return Key(tree, f"node#{id}")

    @staticmethod
    def of(tree: str) -> Listing["NodeRow"]:
        return Listing(tree, "node#")

    @staticmethod
    def under(tree: str, parent_id: str) -> Listing["NodeRow"]:
        return Listing(f"{tree}#{parent_id}", index="gsi1")

    def place(self) -> Key["NodeRow"]:
        return self.at(self.tree, self.id)

    def indexed(self) -> list[tuple[Listing[Any], str]]:
        return [(self.under(self.tree, self.parent_id), f"{self.position:012}#{self.id}")]


class NodeEdit(Item, discriminator="node_edit"):
    """Marks a node that a person made or changed, so that no run overwrites or removes it."""

    tree = UnicodeAttribute()
    id = UnicodeAttribute()

    @staticmethod
    def of(tree: str) -> Listing["NodeEdit"]:
        return Listing(tree, "edit#")

    def place(self) -> Key["NodeEdit"]:
        return Key(self.tree, f"edit#{self.id}")


class EvidenceRow(Stored, discriminator="evidence"):
    """One named piece of evidence from one run. `order` sorts by run, and the latest run's is the one shown."""

    subject = UnicodeAttribute(default="")
    name = UnicodeAttribute()
    order = UnicodeAttribute()

    @staticmethod
    def of(tree: str, subject: str) -> Listing["EvidenceRow"]:
        return Listing(tree, f"evidence#{subject}#")

    def place(self) -> Key["EvidenceRow"]:
        return Key(self.tree, f"evidence#{self.subject}#{self.name}#{self.order}")
