"""Scores the reader as a run would judge it: `python -m training.score [FOLDER ...]`.

A document is right if it is answered and every labelled field that is given is true.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from postroom.errors import Rejected
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.strictness import Standards
from postroom.extraction.checks.verdict import Verdict
from postroom.invoices.reader import examine
from postroom.workflows.extraction import load_schema
from training.corpus import Sample, is_same, samples

REQUIRED = ("vendor", "invoice_number", "date", "currency", "total")
UNSEEN_SEEDS = 500_000


def verdict(sample: Sample, schema_name: str) -> tuple[str, list[str]]:
    """`right`, `held` (right, but flagged for a person), `refused` or `wrong`, and why."""
    schema = load_schema(schema_name, lambda key: b"")
    findings = examine(sample.text, sample.locale)
    try:
        answer = findings.answer(spared={"invoice_number", "currency"} - set(schema["required"]))
        judged = Verdict(Review(answer, schema, sample.text, "builtin", Standards(locale=sample.locale)))
        problems, answer = judged.every_refusal(), judged.published
    except Rejected as refusal:
        problems = list(refusal.problems)
    if problems:
        return "refused", list(map(str, problems))
    given = answer | ({"line_count": len(answer["line_items"])} if "line_items" in answer else {})
    faults = [
        f"$.{field}: {given[field]}, not {true}"
        for field, true in sample.truth.items()
        if field in given and not is_same(field, given[field], true)
    ]
    held = [f"$.{doubt.field}: {doubt.message}" for doubt in findings.doubts if doubt.holds]
    return ("wrong", faults) if faults else ("held", held) if held else ("right", [])


def _group(sample: Sample) -> str:
    if sample.truth.get("document_type") not in (None, "invoice", "credit_note"):
        return "other papers"
    # Parsee's labels leave out the number, which its invoices print.
    is_whole = all(sample.truth.get(field) for field in REQUIRED) or sample.name.startswith("parsee-")
    return "invoices with all five fields" if is_whole else "other invoices"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--set-aside", action="store_true", help="the layouts that the fit never sees")
    parser.add_argument(
        "--generated", type=int, default=0, help="so many generated invoices that it never saw"
    )
    parser.add_argument("--each", action="store_true", help="say why each one is not right")
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()
    chosen = [
        ("receipts" if each.is_receipt else _group(sample), sample)
        for each, sample in samples(options.folders, options.cache)
        if each.is_set_aside == options.set_aside
    ]
    if options.generated:
        from training.layouts import invoice

        made = map(invoice, range(UNSEEN_SEEDS, UNSEEN_SEEDS + options.generated))
        chosen += [(f"generated {_group(sample)}", sample) for sample in made]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    causes: dict[str, Counter[str]] = defaultdict(Counter)
    for group, sample in chosen:
        outcome, why = verdict(sample, "receipt" if group == "receipts" else "invoice")
        counts[group][outcome] += 1
        causes[group].update({f"{outcome} {each.partition(':')[0].partition('[')[0][2:]}" for each in why})
        if options.each and why and (outcome == "wrong" or "other" not in group):
            print(outcome, sample.name, "; ".join(why)[:300])
    for group, count in sorted(counts.items()):
        print(
            f"{group}: {count.total()}, {dict(count.most_common())}\n    {dict(causes[group].most_common())}"
        )


if __name__ == "__main__":
    main()
