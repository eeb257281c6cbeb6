"""The built-in reader's opinion on a model's answer: what the document lacks, and what it leaves open."""

from collections.abc import Callable, Iterator
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.opinion import Opinion, Settled
from postroom.extraction.field_values import Fields, text_in
from postroom.formats.printed import find_currencies
from postroom.formats.text import Text
from postroom.invoices.identity import compact
from postroom.invoices.reader import countries
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.ranker import rank
from postroom.invoices.reader.vocabulary import find

_ITS_OWN = {"says:own", "says:invoice", "says:receipt", "says:document", "says:credit_note", "in_title"}
_LONG = 5  # digits; a shorter number turns up as a quantity, a house number or a count of days


class ReadersOpinion(Opinion):
    def __init__(self, text: Text, findings: Callable[[], Findings], locale: str | None) -> None:
        self._text, self._findings, self._locale = text, findings, locale

    def is_sure_of(self, name: str, value: Any) -> bool:
        return bool(self._findings().fields.get(name) == value)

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
        if is_ours or any(each.features & _ITS_OWN for each in printed):
            return
        if printed and all(find(each.label, "not_the_number") for each in printed):
            cause = f"is labelled {shown(printed[0].label)}, and is not the invoice's number"
        elif (
            ours
            and number.isdigit()
            and len(number) < _LONG
            and not any("says:number" in each.features for each in printed)
        ):
            cause = f"is printed only by chance: the invoice's number is labelled as {shown(ours)}"
        else:
            return
        yield Problem("$.invoice_number", f"{shown(given)} {cause}")

    def unprinted(self, data: Fields) -> dict[str, Settled]:
        is_open = "vendor" in data and not find_currencies(str(self._text))
        if not is_open or not (found := self._findings().candidates):
            return {}
        if found.lesson and found.lesson.currency:
            return {"currency": Settled(found.lesson.currency, "the vendor's earlier invoices")}
        team = {self._locale[-2:].upper()} if self._locale and len(self._locale) > 3 else set()
        named = countries.countries_in(found.layout, data)
        codes = countries.currencies_of(named | team, data)
        # A country that is named may be only the buyer's. That can bear out a currency, but not give one.
        if len(codes) != 1 or not (data.get("currency") or countries.sellers_countries(data)):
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
        named = countries.sellers_countries(data) or countries.countries_in(found.layout, data)
        orders = {
            None if each in countries.EITHER_ORDER else each not in countries.MONTH_FIRST for each in named
        }
        elsewhere = countries.currencies_of(countries.MONTH_FIRST | countries.EITHER_ORDER, data)
        if text_in(data, "currency") not in {"", *elsewhere}:
            orders.add(True)
        by = "the addresses" if named else "the currency"
        return Settled(orders.pop(), by) if len(orders) == 1 and None not in orders else None
