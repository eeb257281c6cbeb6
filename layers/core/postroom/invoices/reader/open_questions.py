"""The built-in reader's opinion on a model's answer: what the document lacks, and what it leaves open."""

from collections.abc import Callable, Iterator
from typing import Any

from postroom.errors import Problem
from postroom.extraction.checks.conformance import shown
from postroom.extraction.checks.opinion import Opinion, Settled
from postroom.extraction.field_values import Fields, text_in
from postroom.formats.printed import find_currencies
from postroom.invoices.identity import compact
from postroom.invoices.reader import countries
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.ranker import rank
from postroom.invoices.reader.vocabulary import find

_ITS_OWN = {"says:own", "says:invoice", "says:receipt", "says:document", "says:credit_note", "in_title"}


class ReadersOpinion(Opinion):
    def __init__(self, findings: Callable[[], Findings], locale: str | None) -> None:
        self._findings, self._locale = findings, locale

    def is_sure_of(self, name: str, value: Any) -> bool:
        return bool(self._findings().fields.get(name) == value)

    def lacks(self, name: str) -> bool:
        found = self._findings().candidates if name == "invoice_number" else None
        return bool(found and not rank(name, found.codes).rivals)

    def objections(self, data: Fields) -> Iterator[Problem]:
        number = compact(text_in(data, "invoice_number"))
        if not number or not (found := self._findings().candidates):
            return
        printed = [each for each in found.codes if compact(each.value) == number]
        is_chosen = compact(self._findings().fields.get("invoice_number", "")) == number
        if (
            printed
            and not is_chosen
            and all(find(each.label, "not_the_number") and not each.features & _ITS_OWN for each in printed)
        ):
            cause = f"is labelled {shown(printed[0].label)}, and is not the invoice's number"
            yield Problem("$.invoice_number", f"{shown(printed[0].value)} {cause}")

    def unprinted(self, data: Fields) -> dict[str, Settled]:
        found = self._findings().candidates if "vendor" in data else None
        if not found or find_currencies(found.layout.string):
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
