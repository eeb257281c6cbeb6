"""Whether the likeliest candidate may be given with no person, and if not, why."""

from collections.abc import Sequence

from postroom.invoices.reader.cells import Unclear
from postroom.invoices.reader.ranker import Candidate, Choice, winner
from postroom.invoices.reader.totals import Total

# For each field that a draft has a guess at, what is said if no candidate is likely.
_NOT_FOUND = {
    "vendor": "no name is clearly the seller's",
    "invoice_number": "nothing is labelled as the invoice's number",
    "date": "nothing is labelled as the date of issue",
    "total": "no amount is clearly the total",
    "currency": "no currency is printed",
}
# A value with one of these features is never the field's, unless a lesson says so.
_NEVER = {
    "invoice_number": {"says:cited", "after:count", "foreign"},
    "date": {"period", "context:earlier:order", "in_a_row", "foreign"},
    "due_date": {"discount"},
    "currency": {"elsewhere"},
}
# However likely it is, a value with one of these needs a person, or the team's knowledge.
_OBJECTIONS = {
    ("vendor", "lone"): "may be the buyer, since nothing marks it as the seller",
    ("date", "unnamed"): "is one of several, and its label is not known",
    ("total", "!unfounded"): "has no label of a total, and no sum bears it out",
    ("total", "!taxed"): "is what a tax is added to",
    ("total", "!left"): "is what is left after a payment",
    ("total", "!unrounded"): "is followed by a rounding",
    ("total", "!tendered"): "may be what was handed over, before the change",
    ("total", "!cut"): "is followed by a deduction, which may be a discount or a payment",
    ("total", "!part"): "has no label of a total, and a larger sum follows it",
    ("total", "!net"): "is a net amount",
    ("total", "!owed_before"): "may include an earlier balance",
    ("currency", "undeclared"): "is not the currency that the page declares",
    ("currency", "unbacked"): "is the sign of several countries, and nothing says which",
}
_SURE_OF_A_NAME = 0.65  # of OCR


def may_be(field: str, candidate: Candidate) -> bool:
    return candidate.features.isdisjoint(_NEVER.get(field, ()))


def clear(field: str, ranking: Sequence[Choice]) -> Candidate | None:
    """The candidate that the page alone speaks for."""
    return best if (best := winner(field, ranking)) and not _objection(field, best) else None


def _objection(field: str, best: Candidate) -> str | None:
    return next(
        (why for (own, sign), why in _OBJECTIONS.items() if own == field and sign in best.features), None
    )


def accepted(field: str, ranking: Sequence[Choice], *, is_known: bool) -> Candidate:
    """The best candidate, or raises `Unclear`. With `is_known`, the team's knowledge bears it out."""
    best, rivals = winner(field, ranking), [each.candidate for each in ranking[:3] if each.chance > 0.05]
    if best and not is_known and (objection := _objection(field, best)):
        raise Unclear(f"{best.spot.text!r} {objection}")
    # Two numbers under one label are two invoices, however they are placed.
    numbers = (each.candidate for each in ranking if field == "invoice_number" and rivals)
    if len(twins := [each for each in numbers if _are_twins(each, rivals[0])]) > 1:
        best, rivals = None, sorted(twins, key=lambda each: each.spot.cell.row)[:3]
    if not best and sum(each.chance for each in ranking) < 0.5:
        raise Unclear(_NOT_FOUND.get(field, ""))
    if not best:
        values = " or ".join(repr(str(each.shown[0])) for each in rivals or [ranking[0].candidate])
        subject, ending = "the seller" if field == "vendor" else "it", ", but that is not sure"
        raise Unclear(f"{subject} may be {values}{ending * (len(rivals) < 2)}")
    if _may_be_misread(field, best):
        raise Unclear(f"OCR may have misread {best.spot.text!r}")
    return best


def best_guess(field: str, ranking: Sequence[Choice]) -> Candidate | None:
    return ranking[0].candidate if field in _NOT_FOUND and ranking and ranking[0].chance > 0.05 else None


def _are_twins(one: Candidate, other: Candidate) -> bool:
    senses = one.features & other.features & {"label:own", "label:number", "label:number+own"}
    return bool(senses and one.label == other.label and one.spot.cell.overlap(other.spot.cell.box) > 0)


def _may_be_misread(field: str, best: Candidate) -> bool:
    """Whether OCR is unsure of a value that no sum and no second printing checks."""
    if isinstance(best, Total):
        return {"!faint", "times:1"} <= best.features and not best.is_borne_out
    if field in ("vendor", "buyer", "currency"):
        is_broken = best.spot.confidence < 1 and best.value.count("(") != best.value.count(")")
        is_faint = best.spot.confidence < _SURE_OF_A_NAME and not best.features & {"repeated", "commonest"}
        return bool(is_broken or is_faint)
    return best.spot.may_be_misread(is_code="date" not in field) and "repeated" not in best.features
