"""Flags a vendor, total or account where the built-in reader is sure of another value than the model's."""

from collections.abc import Iterator, Mapping
from typing import Any

from postroom.extraction.schema_walker import is_number
from postroom.invoices.doubt import Doubt
from postroom.invoices.identity import compact, name_words
from postroom.invoices.reader.findings import Findings

_CALLED = {"vendor": "vendor", "total": "total", "iban": "account"}


def disagreements(given: Mapping[str, Any], findings: Findings) -> Iterator[Doubt]:
    if "document_type" in findings.problems:
        return
    for name, called in _CALLED.items():
        theirs, ours = given.get(name), findings.fields.get(name)
        if theirs is not None and ours is not None and not _agree(name, theirs, ours):
            message = f"The model gave the {called} {theirs}, but the built-in reader reads {ours}."
            yield Doubt("readers_disagree", message, name)


def _agree(name: str, theirs: Any, ours: Any) -> bool:
    if name == "total":
        return is_number(theirs) and theirs in (ours, -ours)
    if name == "iban":
        return compact(str(theirs)) == str(ours)
    # A trading name may be longer or shorter than the legal one.
    one, other = ("".join(name_words(str(each))) for each in (theirs, ours))
    return one in other or other in one
