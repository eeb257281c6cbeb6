"""The company and the vendor list that `postroom run` is given, as the built-in reader looks them up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from postroom.extraction.rule_readers import Data, Known, Recall
from postroom.invoices.identity import compact, marks_of
from postroom.invoices.vendor_list import ListedVendor


def recall_from(company: Sequence[str], vendors: Iterable[ListedVendor]) -> Recall:
    """Each of `company` is one of its names, its VAT id or one of its accounts."""
    ids = [compact(each) for each in company]
    by_mark: dict[str, list[Data]] = defaultdict(list)
    for each in vendors:
        vendor = {
            "names": [each.name],
            "vat_ids": [each.vat_id],
            "accounts": each.accounts,
            "currency": each.currency,
        }
        for mark in marks_of(vendor):
            by_mark[mark].append(vendor)
    return partial(_recall, {"names": list(company), "vat_ids": ids, "accounts": ids}, dict(by_mark))


def _recall(company: Data, by_mark: dict[str, list[Data]], marks: list[str]) -> Known:
    return Known(company, list({id(each): each for mark in marks for each in by_mark.get(mark, ())}.values()))
