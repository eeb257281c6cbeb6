"""A record's status: a pure function of its revision, its flags, the team's policy and people's decisions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from postroom.invoices.amounts import text_in
from postroom.invoices.identity import Party, compact, name_words
from postroom.storage.items import DocumentRow, RecordFlag, RecordRow, Team

Status = Literal["needs_review", "awaiting_approval", "ready", "scheduled", "dismissed"]
# No person can overrule these: one ends with its run, and the other with a run on the new version.
STILL_RUNNING, OUTDATED = "still_running", "outdated"


@dataclass(frozen=True)
class Record:
    """A record's row, with all else that its status depends on."""

    row: RecordRow
    source: DocumentRow
    team: Team

    @property
    def outdated(self) -> bool:
        return self.row.version_id != self.source.version_id

    @cached_property
    def flags(self) -> list[RecordFlag]:
        if self.source.has_yielded:
            return [*self.row.flags, self._yielded()]
        if self.outdated:
            return [*self.row.flags, self._newer_version()]
        return [*self.row.flags, *([] if self.row.payment_id else self._addressing())]

    @property
    def holding(self) -> list[RecordFlag]:
        return [flag for flag in self.flags if flag.holds and flag.id not in self.row.accepted]

    @property
    def dismissed(self) -> bool:
        return self.source.has_yielded or (self.row.dismissed_by is not None and not self.outdated)

    @property
    def needs_approval(self) -> bool:
        """Postroom knows no exchange rates, so any amount in another currency counts as above the limit."""
        limit, own = self.team.approval_above, self.team.currency
        peaks = self.row.peaks.items()
        return limit is not None and any(
            peak > limit or currency not in (own, "") for currency, peak in peaks
        )

    @property
    def status(self) -> Status:
        if self.row.payment_id:
            return "scheduled"
        if self.dismissed:
            return "dismissed"
        if self.row.draft or self.holding:
            return "needs_review"
        return "awaiting_approval" if self.needs_approval and not self.row.approved_by else "ready"

    @property
    def wants_attention(self) -> bool:
        return self.status == "needs_review" or (self.status == "scheduled" and bool(self.holding))

    @property
    def counts(self) -> bool:
        """Whether its amount belongs in a total."""
        is_copy = any(flag.code == "duplicate" for flag in self.holding)
        return self.status == "scheduled" or not (
            self.row.draft or self.dismissed or self.outdated or is_copy
        )

    def _yielded(self) -> RecordFlag:
        what = (
            "The file was split"
            if self.source.part_count
            else "Its file was replaced or divided in another way"
        )
        if self.row.payment_id:
            message = f"{what} after this went into a payment file. This record keeps what was paid."
            return RecordFlag("changed_after_payment", message)
        return RecordFlag("replaced", f"{what}, so other records stand for these pages.", holds=False)

    def _newer_version(self) -> RecordFlag:
        if not self.row.payment_id:
            return RecordFlag(OUTDATED, "The document has a newer version, which has not been read yet.")
        message = (
            f"The document was replaced on {self.source.updated_at:%Y-%m-%d at %H:%M:%S} UTC, after it went into a "
            "payment file. This record keeps what was paid. If it is another invoice, upload it under its own name."
        )
        return RecordFlag("changed_after_payment", message)

    def _addressing(self) -> list[RecordFlag]:
        company, fields = self.team.company, self.row.fields
        names = [name for name in (company.get("name"), *company.get("other_names", [])) if name]
        if not names:
            return []
        ours = [Party(name, compact(company.get("vat_id") or "")) for name in names]
        vendor = Party(text_in(fields, "vendor"), Party.vendor_of(fields).vat_id)
        buyer = Party(text_in(fields, "buyer"), compact(text_in(fields, "buyer_vat_id")))
        if any(set(us.marks.values()) & set(vendor.marks.values()) for us in ours):
            message, field = f"Its vendor is {names[0]} itself, so it may be an outgoing invoice.", "vendor"
        elif buyer.marks and not any(_may_be(buyer, us) for us in ours):
            message, field = f"It is addressed to {buyer.name or buyer.vat_id}, not to {names[0]}.", "buyer"
        else:
            return []
        return [RecordFlag("not_addressed_to_us", message, field=field)]


def _may_be(buyer: Party, us: Party) -> bool:
    """An address may add a department or a person to the name."""
    if buyer.vat_id and us.vat_id:
        return buyer.marks["vat"] == us.marks["vat"]
    same = buyer.marks.get("name") == us.marks.get("name")
    return not buyer.name or same or set(name_words(us.name)) <= set(name_words(buyer.name))
