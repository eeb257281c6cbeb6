"""The built-in reader's opinion on a model's answer: what the document lacks, and what it leaves open."""

from collections.abc import Callable, Iterator
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.opinion import Opinion, Settled
from postroom.extraction.field_values import Fields, text_in
from postroom.extraction.schema_walker import Path
from postroom.formats.printed import find_currencies
from postroom.formats.text import Text
from postroom.invoices.identity import compact
from postroom.invoices.reader.countries import currency_by_address, order_by_address
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.ranker import Candidate, rank
from postroom.invoices.reader.vocabulary import find

_ITS_OWN = {"says:own", "says:invoice", "says:receipt", "says:document", "says:credit_note"}
_LONG = 5  # digits; a shorter number turns up as a quantity, a house number or a count of days


class ReadersOpinion(Opinion):
    def __init__(self, text: Text, findings: Callable[[], Findings]) -> None:
        self._text, self._findings = text, findings

    def of(self, path: Path) -> Any:
        findings = self._findings()
        is_invoice = len(path) == 1 and findings.is_invoice
        return findings.fields.get(str(path[0])) if is_invoice else None

    def lacks(self, name: str) -> bool:
        known = self._findings().knowledge if name == "invoice_number" else None
        return bool(known and sum(each.chance for each in rank(name, known.found.codes)) < 0.5)

    def objections(self, data: Fields) -> Iterator[Problem]:
        given = text_in(data, "invoice_number")
        if not given or not (known := self._findings().knowledge):
            return
        ours, number = self._findings().fields.get("invoice_number", ""), compact(given)
        printed = [each for each in known.found.codes if compact(each.value) == number]
        is_ours = ours and (number in compact(ours) or compact(ours) in number)
        # A sentence about the invoice is no label.
        if is_ours or any(each.features & _ITS_OWN and "unknown:3" not in each.features for each in printed):
            return
        if printed and all(find(each.label, "not_the_number", "tax_number") for each in printed):
            cause = f"is labelled {shown(printed[0].label)}, and is not the invoice's number"
        elif _is_chance(given, printed, has_rival=bool(ours)):
            cause = "is printed only by chance, and not as the invoice's number"
        else:
            return
        yield Problem("$.invoice_number", f"{shown(given)} {cause}")

    def unprinted(self, data: Fields) -> dict[str, Settled]:
        is_open = "vendor" in data and not find_currencies(str(self._text))
        if not is_open or not (known := self._findings().knowledge):
            return {}
        settled = known.usual("currency", data) or currency_by_address(known.found.layout, data)
        return {"currency": settled} if settled else {}

    def day_first(self, data: Fields) -> Settled | None:
        findings = self._findings()
        if not (known := findings.knowledge):
            return None
        return (
            findings.day_first or known.usual("day_first", data) or order_by_address(known.found.layout, data)
        )


def _is_chance(number: str, printed: list[Candidate], *, has_rival: bool) -> bool:
    """Whether it is a mere word, or a short figure that stands in a table, a date or under no fitting label."""
    is_unlabelled = has_rival and not any("says:number" in each.features for each in printed)
    return number.isalpha() or (number.isdigit() and len(number) < _LONG and (not printed or is_unlabelled))
