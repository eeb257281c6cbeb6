"""The names and folders that a kind cannot have."""

from postroom.catalogue.uploads import check_key
from postroom.errors import Conflict, InvalidInput
from postroom.kinds.listing import SCHEMAS, Kind, schemas_of
from postroom.kinds.schema_edits import plain
from postroom.storage.items import Trigger
from postroom.storage.store import Store
from postroom.workflows.assets import shipped

_KEPT_FOR = {SCHEMAS: "the kinds themselves", "templates/": "templates", "samples/": "samples"}


class NameTaken(Conflict):
    code = "name_taken"


class FolderTaken(Conflict):
    code = "folder_taken"


def refuse_name(name: str, kind: Kind | None, kinds: list[Kind]) -> None:
    """Records are told apart by their kind's name alone."""
    if kind and plain(name) == plain(kind.name) and (kind.document or name == kind.name):
        return
    if kind and not kind.document:
        raise InvalidInput(
            "this kind is written into its automation, so its records would not follow a new name"
        )
    if not plain(name):
        raise InvalidInput("a kind's name needs a letter or a digit")
    if plain(name) in shipped("schemas", ".json"):
        raise NameTaken(f"“{name}” is the name of a built-in kind; choose another")
    for other in (each for each in kinds if plain(each.name) == plain(name)):
        raise NameTaken(
            f"there is a kind called “{other.name}” already; edit that one, or choose another name"
        )


def as_prefix(folder: str) -> str:
    names = [name.strip() for name in folder.replace("\\", "/").split("/") if name.strip()]
    if not names:
        raise InvalidInput("a kind needs a folder of its own, such as inbox/permits/")
    return "/".join(names) + "/"


def refuse_folder(store: Store, team: str, prefix: str, own: Trigger | None) -> None:
    check_key(team, f"{prefix}a")
    for kept, what in _KEPT_FOR.items():
        if prefix.startswith(kept):
            raise FolderTaken(f"the folder {kept} is for {what}; choose another")
    for other in store.table.all(Trigger.of(team)):
        overlaps = prefix.startswith(other.prefix) or other.prefix.startswith(prefix)
        if overlaps and other.enabled and other.id != (own and own.id) and any(schemas_of(other)):
            called = f"the automation “{other.name}”" if other.name else "another automation"
            raise FolderTaken(
                f"{called} already reads {other.prefix or 'every folder'}, so documents there would be read as two "
                f"kinds; {'choose another folder' if other.prefix else 'give it a folder of its own first'}"
            )
