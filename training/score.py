"""Scores the reader as a run would judge it: `python -m training.score FOLDER ... [--set-aside]`.

A document is right if it needs no person and each labelled field of the five that are required is true.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from postroom.errors import Rejected
from postroom.extraction.checks.opinion import Opinion
from postroom.extraction.checks.review import Review
from postroom.extraction.checks.strictness import Standards
from postroom.extraction.checks.verdict import Verdict
from postroom.extraction.rule_readers import Recall
from postroom.invoices.knowledge.given import recall_from
from postroom.invoices.knowledge.lessons import PAYABLE
from postroom.invoices.knowledge.team import TeamKnowledge
from postroom.invoices.reader import examine
from postroom.invoices.reader.knowledge import Knowledge
from postroom.invoices.vendor_list import ListedVendor
from postroom.workflows.extraction import load_schema
from training.corpus import Sample, samples

REQUIRED = ("vendor", "invoice_number", "date", "currency", "total")


class Outcome(NamedTuple):
    verdict: str  # `right`, `held` (right, but flagged for a person), `refused` or `wrong`
    causes: list[str]
    draft: dict[str, Any]


def judge(sample: Sample, recall: Recall | None = None) -> Outcome:
    schema = load_schema("receipt" if sample.is_receipt else "invoice", lambda key: b"")
    findings = examine(
        sample.text,
        sample.locale,
        partial(TeamKnowledge, recall=recall, kind=PAYABLE) if recall else Knowledge,
    )
    draft = findings.fields | findings.guesses
    try:
        # Nothing that another paper lacks may be what stops it.
        answer = findings.answer(spared={"invoice_number", "currency"} - set(schema["required"]))
        standards, opinion = Standards(locale=sample.locale), Opinion.settling(answer, findings.settled)
        problems = Verdict(
            Review(answer, schema, sample.text, "builtin", standards, opinion=opinion)
        ).every_refusal()
    except Rejected as refusal:
        problems = list(refusal.problems)
    if problems:
        return Outcome("refused", list(map(str, problems)), draft)
    faults = [
        f"$.{field}: {draft[field]}, not {true}"
        for field, true in sample.truth.items()
        if field in (*REQUIRED, "document_type")
        and field in draft
        and true
        and not sample.has(field, draft[field])
    ]
    held = [f"$.{doubt.field}: {doubt.message}" for doubt in findings.doubts if doubt.holds]
    return Outcome("wrong" if faults else "held" if held else "right", faults or held, draft)


def group_of(sample: Sample) -> str:
    # Parsee's labels leave out the number, which its invoices print.
    is_whole = all(sample.truth.get(field) for field in REQUIRED) or sample.name.startswith("parsee-")
    if sample.is_other_paper or sample.is_receipt:
        return "receipts" if sample.is_receipt else "other papers"
    return "invoices with all five fields" if is_whole else "other invoices"


def knowing(sample: Sample, everyone: list[Sample]) -> Recall:
    """A team that lists every vendor of the set by name, and is this document's buyer if that is labelled."""
    names = {each.truth.get("vendor") or "" for each in everyone} - {"", sample.truth.get("buyer")}
    return recall_from([sample.truth.get("buyer") or ""], [ListedVendor(name) for name in sorted(names)])


def report(judged: Iterable[tuple[Sample, Outcome]], *, each: bool = False) -> None:
    counts, causes, guesses = (defaultdict[str, Counter[Any]](Counter) for _ in range(3))
    for sample, (verdict, why, draft) in judged:
        counts[group := group_of(sample)][verdict] += 1
        causes[group].update({f"{verdict} {cause.partition(':')[0].partition('[')[0][2:]}" for cause in why})
        labelled = (field for field in REQUIRED if sample.truth.get(field))
        guesses[group].update(sample.has(field, draft.get(field)) for field in labelled)
        if each and why and (verdict == "wrong" or "other" not in group):
            print(verdict, sample.name, "; ".join(why)[:300])
    for group, count in sorted(counts.items()):
        print(
            f"{group}: {count.total()}, {dict(count.most_common())}\n    {dict(causes[group].most_common())}"
        )
        print(f"    first guesses: {guesses[group][True]} right of {guesses[group].total()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--set-aside", action="store_true", help="the layouts that the fit never sees")
    parser.add_argument("--known", action="store_true", help="with a list of all the folders' vendors")
    parser.add_argument("--each", action="store_true", help="say why each one is not right")
    parser.add_argument("--cache", type=Path, help="a folder of your own for the documents' texts")
    options = parser.parse_args()
    everyone = list(samples(options.folders, options.cache))
    chosen = (each for each in everyone if each.is_set_aside == options.set_aside)
    report(
        ((each, judge(each, knowing(each, everyone) if options.known else None)) for each in chosen),
        each=options.each,
    )


if __name__ == "__main__":
    main()
