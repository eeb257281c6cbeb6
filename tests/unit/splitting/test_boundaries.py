from dataclasses import replace

import pytest

from postroom.splitting.boundaries import find_boundaries
from tests.unit.extraction.invoices import text_of

MILL = ["Larchmere Mill Supplies Ltd", "Invoice", "Invoice number\tLM-310", "Invoice date\t14/03/2026"]
QUAY = ["Quayside Binding Company", "Invoice", "Invoice number\tQB-7781", "Invoice date\t02/04/2026"]
ROWS, TOTAL = ["Item\tAmount", "Oak boards\t80.00"], ["Total\t96.00"]
ONE, OTHER = [*MILL, *ROWS, *TOTAL], [*QUAY, "Item\tAmount", "Ledgers\t41.50", "Total\t41.50"]
TERMS = ["Terms and conditions", "Late payment costs 40.00 for each reminder."]
SLIP = ["Wexcombe Couriers", "Parcel to the coast\t18.40", "Waiting time\t6.00"]


@pytest.mark.parametrize(
    "pages, documents",
    [
        ([ONE, OTHER], [(1,), (2,)]),
        ([ONE, [line.replace("310", "311") for line in ONE]], [(1,), (2,)]),
        ([[*MILL, *ROWS, "Page 1 of 2"], [*MILL, *TOTAL, "Page 2 of 2"], OTHER], [(1, 2), (3,)]),
        ([[*MILL, *ROWS], ["Pine boards\t16.00", *TOTAL]], [(1, 2)]),
        ([["Lapa / Page: 1", *ROWS, *TOTAL], ["Lapa / Page: 1", "Pine\t9.00", "Total\t9.00"]], [(1,), (2,)]),
        ([ONE, TERMS, OTHER], [(1, 2), (3,)]),
        ([ONE, ["Timesheet", "14/03/2026\tSawing\t7.50"]], [(1, 2)]),
        ([["Dear Ms Okonjo,", "Our invoice follows."], ONE], [(1, 2)]),
    ],
)
def test_a_batch_is_cut_between_documents_and_never_within_one(pages, documents):
    assert find_boundaries(text_of(*pages)) == (documents, {}, [], {})


def test_blank_pages_and_separator_sheets_are_set_aside():
    found = find_boundaries(text_of(ONE, [], ["Separator sheet"], SLIP))
    assert found == ([(1,), (4,)], {2: "a blank page", 3: "a separator sheet"}, [], {})


def test_a_later_page_of_another_document_is_in_doubt():
    found = find_boundaries(text_of([*ONE, "Page 1 of 1"], [*OTHER, "Page 3 of 3"]))
    assert found == ([(1, 2)], {}, [2], {})


@pytest.mark.parametrize(
    "sheet, doubts", [(SLIP, [2]), ([*SLIP, "2"], [2]), ([*SLIP, "For invoice LM-310"], []), (TERMS, [])]
)
def test_a_scan_with_amounts_behind_a_typed_invoice_is_in_doubt_unless_something_ties_them(sheet, doubts):
    text = text_of(ONE, sheet)
    scanned = replace(text, pages=(text.pages[0], replace(text.pages[1], ocr=True)))
    assert find_boundaries(scanned) == ([(1, 2)], {}, doubts, {})
