"""Flags the values of a model's answer that decide a payment, where the built-in reader is sure of others."""

from collections.abc import Iterator, Mapping
from typing import Any

from postroom.extraction.schema_walker import is_number
from postroom.invoices.amounts import is_credit
from postroom.invoices.doubt import Doubt
from postroom.invoices.identity import compact, name_words
from postroom.invoices.payees import payee_of
from postroom.invoices.reader.findings import Findings
from postroom.invoices.reader.names import name_in
from postroom.invoices.reader.ranker import rank

_CALLED = {"vendor": "vendor", "total": "total", "iban": "account"}


def disagreements(given: Mapping[str, Any], findings: Findings) -> Iterator[Doubt]:
    if not findings.is_invoice:
        return
    for name, called in _CALLED.items():
        theirs, ours = given.get(name), findings.fields.get(name)
        if (
            theirs is not None
            and ours is not None
            and not (_agree(name, theirs, ours) or _may_be(name, given, findings))
        ):
            message = f"The model gave the {called} {theirs}, but the built-in reader reads {ours}."
            yield Doubt("readers_disagree", message, name)
    if not given.get("payee"):
        yield from (each for each in findings.doubts if each.code == "payee")
        if payee := payee_of({**findings.fields, "vendor": given["vendor"]}):
            yield Doubt(
                "payee", f"Check whom to pay: the model gave no payee, but the page names {payee}.", "iban"
            )
    for name, cause in _misplaced(given, findings):
        yield Doubt("readers_disagree", f"The model gave {name} as {given[name]}, but {cause}.", name)


def _misplaced(given: Mapping[str, Any], findings: Findings) -> Iterator[tuple[str, str]]:
    """Fields whose values are in the document or follow from it, and so pass the validators, but are not these."""
    ours, number = findings.fields, given.get("invoice_number")
    parties = findings.knowledge.found.parties if findings.knowledge and "vendor" not in ours else []
    if any(
        chance > 0.5 and _agree("vendor", given["vendor"], each.value)
        for chance, each in rank("buyer", parties)
    ):
        yield "vendor", "the built-in reader reads that as the buyer"
    if number in ours.get("refers_to", ()):
        yield "invoice_number", "that is the invoice that it refers to"
    if given.get("refers_to") and not (is_credit(given) or "refers_to" in ours):
        yield "refers_to", "the built-in reader finds no word that it replaces an invoice"
    if (
        given.get("withheld")
        and given["withheld"] == ours.get("allowances")
        and given["total"] == ours.get("total")
    ):
        yield "withheld", "the total has that taken off already"
    due = ours.get("due_date")
    if findings.day_by_terms and due and due != given.get("due_date") == findings.day_by_terms:
        yield "due_date", f"the page prints {due}"


def _may_be(name: str, given: Mapping[str, Any], findings: Findings) -> bool:
    """Whether the model's value is a fair choice too: a brand or its company, or the total after a commission."""
    ours = findings.fields
    if name == "total":
        goes_on = given.get("allowances") and given.get("subtotal") == ours["total"]
        return bool(goes_on and not any(map(ours.get, ("early_payment", "amount_due", "tax"))))
    is_swapped = "buyer" in given and _agree("vendor", given["buyer"], ours.get("vendor", ""))
    if name != "vendor" or is_swapped or not findings.knowledge:
        return False
    # A brand's line is among its company's.
    found = findings.knowledge.found
    fair = (
        each for chance, each in rank("vendor", found.parties) if chance > 0.01 or "footer" in each.features
    )
    blocks = (found.lines_of(each.value)[:12] for each in fair if "label:buyer:0" not in each.features)
    return any(
        _agree(name, given[name], cell.text) for block in blocks for cell in block if name_in(cell.text)
    )


def _agree(name: str, theirs: Any, ours: Any) -> bool:
    if name == "total":
        return is_number(theirs) and theirs in (ours, -ours)
    if name == "iban":
        return compact(str(theirs)) == str(ours)
    # A trading name may be longer or shorter than the legal one.
    one, other = ("".join(name_words(str(each))) for each in (theirs, ours))
    return one in other or other in one
