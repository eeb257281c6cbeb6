"""The pieces of an audit entry's sentence. What an older entry lacks is left out, or said in general terms."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import PurePosixPath
from textwrap import wrap
from typing import Any

from postroom.patterns import lazy_pattern
from postroom.storage.items import AuditEntry
from postroom.teams.audit_names import Names

MOST_CHANGES = 5
DATE = lazy_pattern(r"\d{4}-\d\d-\d\d")
PAYMENT_FILE = lazy_pattern(r"payments/[\d-]{11}[0-9a-f]{16}\.xml")
CAPITALS = ("iban", "vat", "bic")
LABELS = {"approval_above": "approval limit", "retention_years": "years of retention"}
# Any other whole number may be a year, a postcode or a client's number, which has no comma.
QUANTITY = lazy_pattern(r"\b(total|subtotal|tax|amount|price|limit|tokens|dollars)\b")


@dataclass(frozen=True)
class Told:
    entry: AuditEntry
    names: Names

    def __getitem__(self, name: str) -> Any:
        return self.entry.detail.get(name)

    @property
    def who(self) -> str:
        return self.names.actor or ("A former member" if self.entry.actor else "Postroom")

    @property
    def person(self) -> str:
        """The member who is the subject."""
        return self.names.subject or "a former member"

    @property
    def member(self) -> str:
        return self.names.member or "a former member"

    @property
    def for_member(self) -> str:
        is_own = self["member_id"] == self.entry.actor
        return f" for {self.names.member}" if self.names.member and not is_own else ""

    @property
    def document(self) -> str:
        if self.names.key and PAYMENT_FILE.fullmatch(self.names.key):
            return "a payment file"
        if self.names.key:
            return quoted(PurePosixPath(self.names.key).name)
        return "a document that you cannot see" if self.names.is_hidden else "a document that is gone"

    def the(self, noun: str) -> str:
        """The subject: `the token “Ledger”`, or `a token`."""
        name = self.names.subject if self.names.subject != self.names.key else None
        return f"the {noun} {quoted(name)}" if name else with_article(noun)

    def on(self, name: str) -> str:
        return f" on {day(self[name])}" if self[name] else ""

    def if_given(self, name: str, words: str) -> str:
        """The words, with the detail in place of `{}`, if it has a value."""
        return words.format(self[name]) if self[name] else ""


def quoted(text: object) -> str:
    return f"“{text}”"


def with_article(noun: str) -> str:
    return f"{'an' if noun.startswith(tuple('aeiou')) else 'a'} {noun}"


def count(number: int | None, noun: str) -> str:
    return f"{number or 0:,} {noun}{'' if number == 1 else 's'}"


def day(text: str) -> str:
    """Of a date, a time or a bank line's id, each of which begins with its day."""
    found = date.fromisoformat(text[:10])
    return f"{found.day} {found:%B %Y}"


def label(name: str) -> str:
    """`line_items[0].unit_price` gives `line items, row 1, unit price`."""
    steps = LABELS.get(name, name).replace("[", ".[").split(".")
    words = ", ".join(
        f"row {int(each[1:-1]) + 1}" if each[1:-1].isdigit() and each[0] == "[" else each for each in steps
    )
    return " ".join(each.upper() if each in CAPITALS else each for each in words.replace("_", " ").split())


def value(given: object, called: str = "") -> str:
    if given is None or given in ("", [], {}):
        return "nothing"
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, int | Decimal):
        whole, point, fraction = f"{Decimal(given):,f}".partition(".")
        if point:  # 19.0000 gives 19.00
            return f"{whole}.{fraction.rstrip('0'):0<2}"
        return whole if QUANTITY.search(called) else whole.replace(",", "")
    if isinstance(given, str) and called.endswith("IBAN") and given.isalnum():
        return " ".join(wrap(given, 4))
    if isinstance(given, str) and DATE.fullmatch(given):
        with suppress(ValueError):
            return day(given)
    if isinstance(given, list):
        return (
            ", ".join(map(value, given))
            if all(isinstance(each, str) for each in given)
            else count(len(given), "row")
        )
    return count(len(given), "value") if isinstance(given, dict) else quoted(given)


def listed(parts: Iterable[str]) -> str:
    """What follows a sentence's colon, if anything does."""
    found = list(filter(None, parts))
    more = [f"and {len(found) - MOST_CHANGES} more"] if len(found) > MOST_CHANGES else []
    return f": {'; '.join([*found[:MOST_CHANGES], *more])}" if found else ""


def change(name: str, before: object, after: object) -> str:
    called = label(name)
    old, new = value(before, called), value(after, called)
    if old == new:
        return called
    return f"{called} to {new}" if old == "nothing" else f"{called} from {old} to {new}"


def differences(before: Mapping[str, Any], after: Mapping[str, Any], group: str = "") -> list[str]:
    found = []
    for name in {**after, **before}:
        old, new = before.get(name), after.get(name)
        if isinstance(new, dict):
            found += differences(old or {}, new, f"{name} ")
        elif old != new:
            found.append(change(group + name, old, new))
    return found
