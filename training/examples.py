"""What a document teaches each network: its candidates' features, and which candidates are right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from postroom.formats.printed import fold
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import Layout
from postroom.invoices.reader.ranker import Candidate
from postroom.invoices.reader.roles import Role, label_signs
from training import amount_labels
from training.corpus import Sample

ROLES = [str(role.name) for role in Role]
OUTPUTS = {
    "titles": ["document_type"],
    "codes": ["invoice_number", "order_reference", "payment_reference"],
    "days": ["date", "due_date"],
    "parties": ["vendor", "buyer"],
    "totals": ["total"],
    "currencies": ["currency"],
}


class Example(NamedTuple):
    options: list[list[str]]  # each candidate's features
    values: list[str]
    right: dict[str, list[int]]  # for each output that is labelled; empty if none is


def of_a_label(seed: int) -> Example:
    random = Random(seed)
    role = random.choice([*ROLES, "TOTAL", "SUBTOTAL", "TAX", "DUE", *["NONE"] * 6])
    label = fold(amount_labels.label(random, role))
    if len(label) > 5 and random.random() < 0.1:  # as OCR may read it
        at = random.randrange(len(label))
        label = label[:at] + random.choice(["", *"lieonrc"]) + label[at + 1 :]
    return Example([sorted(label_signs(label))], [""], {role: [0]})


def of_a_document(sample: Sample) -> dict[str, Example]:
    found = Candidates(sample.text, Layout(sample.text, sample.locale))
    if sample.is_other_paper:
        return dict(_examples({"titles": found.titles}, replace(sample, truth={"document_type": "other"})))
    usual = "credit_note" if found.found_class == "credit_note" else "invoice"
    sample = replace(sample, truth={"document_type": usual} | sample.truth)
    found.is_credit = sample.truth["document_type"] == "credit_note"
    total = next((each for each in found.totals if sample.has("total", each.value)), None)
    vendor = next((each.value for each in found.parties if sample.has("vendor", each.value)), None)
    offered = {name: getattr(found, name) for name in OUTPUTS if name != "currencies"}
    return dict(_examples(offered | {"currencies": found.currencies(total, vendor)}, sample))


def _examples(offered: dict[str, Sequence[Candidate]], sample: Sample) -> Iterator[tuple[str, Example]]:
    is_scan = any(page.ocr for page in sample.text.pages)
    for name, candidates in offered.items():
        right = {}
        for field in (each for each in OUTPUTS[name] if each in sample.truth):
            own = [at for at, each in enumerate(candidates) if is_right(field, each, sample)]
            # What OCR has spoilt is still the one to choose, so its being no candidate teaches nothing.
            if (
                own
                or not (sample.truth[field] and is_scan)
                or field in ("total", "document_type", "currency")
            ):
                right[field] = own
        if right and candidates:
            options = [sorted(each.features) for each in candidates]
            yield name, Example(options, [str(each.value) for each in candidates], right)


def is_right(field: str, candidate: Candidate, sample: Sample) -> bool:
    if field == "total" and sample.truth["document_type"] == "invoice":  # there the sign counts
        return bool(candidate.value == sample.truth[field])
    return any(sample.has(field, each) for each in candidate.shown)
