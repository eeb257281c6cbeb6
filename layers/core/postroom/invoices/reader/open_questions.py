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
from postroom.invoices.reader import countries
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.ranker import Candidate, rank
from postroom.invoices.reader.vocabulary import find

_ITS_OWN = {"says:own", "says:invoice", "says:receipt", "says:document", "says:credit_note", "in_title"}
_LONG = 5  # digits; a shorter number turns up as a quantity, a house number or a count of days


class ReadersOpinion(Opinion):
    def __init__(self, text: Text, findings: Callable[[], Findings], locale: str | None) -> None:
        self._text, self._findings, self._locale = text, findings, locale

    def of(self, path: Path) -> Any:
        findings = self._findings()
        is_invoice = len(path) == 1 and "document_type" not in findings.problems
        return findings.fields.get(str(path[0])) if is_invoice else None

    def lacks(self, name: str) -> bool:
        found = self._findings().candidates if name == "invoice_number" else None
        return bool(found and not rank(name, found.codes).rivals)

    def objections(self, data: Fields) -> Iterator[Problem]:
        given = text_in(data, "invoice_number")
        if not given or not (found := self._findings().candidates):
            return
        ours, number = self._findings().fields.get("invoice_number", ""), compact(given)
        printed = [each for each in found.codes if compact(each.value) == number]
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
        if not is_open or not (found := self._findings().candidates):
            return {}
        if found.lesson and found.lesson.currency:
            return {"currency": Settled(found.lesson.currency, "the vendor's earlier invoices")}
        named = countries.countries_in(found.layout, data)
        codes = countries.currencies_of(named | countries.country_of(self._locale), data)
        # A country that is named may be only the buyer's. That can bear out a currency, but not give one.
        if len(codes) != 1 or not (data.get("currency") or countries.sellers_countries(found.layout, data)):
            return {}
        return {"currency": Settled(codes.pop(), "the addresses" if named else "the option locale")}

    def day_first(self, data: Fields) -> Settled | None:
        findings = self._findings()
        if not (found := findings.candidates):
            return None
        if found.lesson and found.lesson.day_first is not None:
            return Settled(found.lesson.day_first, "the vendor's earlier invoices")
        if findings.day_first_by_terms is not None:
            return Settled(findings.day_first_by_terms, "the due date")
        named = countries.countries_in(found.layout, data)
        orders = {
            None if each in countries.EITHER_ORDER else each not in countries.MONTH_FIRST for each in named
        }
        elsewhere = countries.currencies_of(countries.MONTH_FIRST | countries.EITHER_ORDER, data)
        if text_in(data, "currency") not in {"", *elsewhere}:
            orders.add(True)
        by = "the addresses" if named else "the currency"
        return Settled(orders.pop(), by) if len(orders) == 1 and None not in orders else None


def _is_chance(number: str, printed: list[Candidate], *, has_rival: bool) -> bool:
    """Whether it is a mere word, or a short figure that stands in a table, a date or under no fitting label."""
    is_unlabelled = has_rival and not any("says:number" in each.features for each in printed)
    return number.isalpha() or (number.isdigit() and len(number) < _LONG and (not printed or is_unlabelled))
