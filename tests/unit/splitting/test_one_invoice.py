"""What travels with an invoice stays with it, and another invoice never does."""

from dataclasses import replace

import pytest

from postroom import jsondata
from postroom.engine.runner import run_file
from postroom.formats.text import Word
from postroom.inference import Inference
from postroom.splitting.boundaries import find_boundaries
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.scripted_model import ScriptedModel, prompt_of
from tests.scripted_translator import translator
from tests.unit.extraction.invoices import LINES, answer, text_of

IBAN = "DE89370400440532013000"
HEAD = ["Harbour Lane Stationers Ltd", "Invoice", *LINES[1:5], "Your order\tPO-5531"]
TABLE = LINES[5:]
ONE = [*HEAD, *TABLE]
TWO_PAGES = [[*HEAD, *TABLE[:3], "Page 1 of 2"], [HEAD[0], TABLE[0], *TABLE[3:], "Page 2 of 2"]]
ORDER = ["Tidewater Surveys", "Purchase order", "Order number\tPO-5531", "Date\t2 March 2026", *TABLE]
DELIVERY = [HEAD[0], "Lieferschein Nr. LS-88120", "Datum\t10.03.2026", "Bestellung Nr. PO-5531", *TABLE[:4]]
SLIP = [HEAD[0], "Remittance advice", "Invoice number\tHL-2041", "Amount due\t£120.00", f"IBAN {IBAN}"]
QR_BILL = ["Receipt\tPayment part", "Account / Payable to", f"IBAN {IBAN}", HEAD[0], "Amount\t120.00"]
TIMESHEET = [
    "Timesheet",
    "Day\tHours\tRate\tValue",
    "Ruling\t6\t9.00\t54.00",
    "Mixing ink\t3\t8.25\t24.75",
    "Cutting\t1\t21.25\t21.25",
]


def changed(page, *pairs):
    for old, new in pairs:
        page = [line.replace(old, new) for line in page]
    return page


def marked(mark, page):
    return [mark, *page]


@pytest.mark.parametrize(
    "pages, attached",
    [
        ([ONE, ONE], [2]),
        ([marked("Original", ONE), marked("Duplicata", ONE), marked("Kundenkopie", ONE)], [2, 3]),
        ([marked("Original for recipient", ONE), marked("Duplicate for transporter", ONE)], [2]),
        ([ONE, [*changed(ONE, ("Invoice\t", "Invoice copy\t")), "COPY - do not pay"]], [2]),
        ([[*ONE, "Page 1 of 2"], [*marked("Kopie", ONE), "Page 2 of 2"]], [2]),
        ([*TWO_PAGES, *TWO_PAGES], [3, 4]),
        ([*TWO_PAGES, marked("Copie", TWO_PAGES[0]), TWO_PAGES[1]], [3, 4]),
        ([each for page in TWO_PAGES for each in (page, marked("Copia", page))], [2, 4]),
        ([ONE, SLIP, marked("Copy", ONE)], [3]),
        ([ONE, ORDER], [2]),
        ([ONE, changed(ORDER, ("PO-5531", "4500-17"))], [2]),
        ([ONE, [*ORDER[:-4], "Page 1 of 2"], [*ORDER[-4:], "Page 2 of 2"], DELIVERY, SLIP], [2, 3, 4]),
        ([[*ONE, "Page 1 of 1"], [*SLIP, "Page 1 of 1"]], []),
        ([ONE, QR_BILL], []),
        ([ONE, ["Récépissé\tSection paiement", "Montant\t120,00"]], []),
        ([ONE, ["Ricevuta\tSezione pagamento", "Importo\t120.00"]], []),
        ([ONE, ["Invoice", "Payment details", "Card\t14/03/2026\t-120.00"]], []),
        ([ONE, [HEAD[0], "Invoice", LINES[2], LINES[3], "Total due\t120.00", f"Pay to {IBAN}"]], []),
        ([[*ONE, "Page 1 of 1"], ["How to pay", "Total to pay\t120.00", "After 13 April\t125.00"]], []),
        ([ONE, TIMESHEET, ["Conditions générales de vente", "Indemnité\t40,00"]], []),
        ([HEAD, ["Order No. PO-5531", *TABLE]], []),
        ([[*HEAD, *TABLE[:2]], [HEAD[0], "Delivery note No. LS-88120", *TABLE[2:]]], []),
    ],
)
def test_one_invoice_stays_one(pages, attached):
    found = find_boundaries(text_of(*pages))
    assert (len(found.documents), found.doubts, list(found.attached)) == (1, [], attached)


OTHER_TOTAL = ("21.25", "31.25"), ("100.00", "110.00"), ("\t20.00", "\t22.00"), ("120.00", "132.00")
OTHERS = {
    "number": changed(ONE, ("HL-2041", "HL-2042")),
    "vendor": changed(ONE, ("Harbour Lane Stationers", "Quayside Binding")),
    "vendor that copies": changed(ONE, ("Harbour Lane Stationers", "Copy Centre Quayside")),
    "total": changed(ONE, *OTHER_TOTAL),
    "year": changed(ONE, ("2026", "2027")),
    "no goods": ["Quayside Binding Ltd", *HEAD[1:], "Payment details", TABLE[-1]],
    "shop's order": ["Order PO-5531", "Invoice number\tHL-2042", *HEAD[4:6], *TABLE],
    "slip": changed(SLIP, ("HL-2041", "HL-2042")),
    "slip for more": changed(QR_BILL, ("120.00", "310.00")),
}


@pytest.mark.parametrize("mark", [[], ["Copy"], ["Page 2 of 2"]])
@pytest.mark.parametrize("between", [[], [ORDER], [SLIP]])
@pytest.mark.parametrize("ocr", [False, True])
def test_another_invoice_is_cut_off_or_flagged(mark, between, ocr):
    swallowed = []
    for name, other in OTHERS.items():
        found = find_boundaries(text_of(ONE, *between, [*mark, *other], ocr=ocr))
        last = 2 + len(between)
        if last in found.attached or not (found.documents[-1] == (last,) or last in found.doubts):
            swallowed.append(name)
    assert swallowed == []


def test_an_invoice_whose_first_page_is_anothers_is_no_copy():
    found = find_boundaries(text_of(*TWO_PAGES, TWO_PAGES[0], changed(TWO_PAGES[1], *OTHER_TOTAL)))
    assert found == ([(1, 2), (3, 4)], {}, [], {})


def test_the_same_first_page_behind_a_total_is_in_doubt_though_no_page_is_counted():
    first, last = (page[:-1] for page in TWO_PAGES)
    again = marked("Copy", first), changed(last, *OTHER_TOTAL)
    assert find_boundaries(text_of(first, last, *again)) == ([(1, 2, 3, 4)], {}, [3], {})


def test_an_order_that_is_not_the_invoices_is_a_document_of_its_own():
    stranger = changed(ORDER, ("PO-5531", "PO-7004"), *OTHER_TOTAL)
    assert find_boundaries(text_of(ONE, stranger)) == ([(1,), (2,)], {}, [], {})


def test_pages_of_one_table_may_be_alike():
    page = [*HEAD, *TABLE[:2], "Page total\t54.00"]
    found = find_boundaries(text_of([*page, "Page 1 of 3"], [*page, "Page 2 of 3"], [*TABLE, "Page 3 of 3"]))
    assert found == ([(1, 2, 3)], {}, [], {})


def test_a_scanned_copy_may_have_a_misread_letter():
    found = find_boundaries(text_of(ONE, changed(ONE, ("notebooks", "notehooks")), ocr=True))
    assert found == ([(1, 2)], {}, [], {2: "a copy of page 1"})


def test_a_typed_stamp_neither_numbers_scans_nor_counts_them():
    stamps = [["Incoming invoice no. 700412", f"Page {number} of 2"] for number in (1, 2)]
    text = text_of([*stamps[0], *ONE], [*stamps[1], *OTHERS["number"]], ocr=True)

    def with_words(unit):
        confidence = 1 if unit.text in stamps[unit.page - 1] else 0.9
        return replace(unit, words=tuple(Word(each, 0, 0, 9, 9, confidence) for each in unit.text.split()))

    assert find_boundaries(replace(text, units=tuple(map(with_words, text.units)))).documents == [(1,), (2,)]


def test_a_number_in_a_sentence_that_every_page_has_makes_no_copy():
    pages = [[*ONE, f"Please quote the following reference when you pay: {number}"] for number in (7, 8)]
    last = [*OTHERS["number"], pages[0][-1]]
    assert find_boundaries(text_of(*pages, last)).attached == {}


def test_a_counter_that_runs_through_a_batch_hides_no_invoice():
    pages = [ONE, OTHERS["number"], [*changed(OTHERS["vendor"], ("HL-2041", "HL-2042")), "Page 1 of 1"]]
    found = find_boundaries(text_of(*([f"Page {n} of 3", *page] for n, page in enumerate(pages, start=1))))
    assert found.documents == [(1,), (2,), (3,)]


def run(tmp_path, pages, inference, **options):
    (source := tmp_path / "a.pdf").write_bytes(samples.pdf(*pages))
    manifest = run_file(ProcessUpload.configure(options), source, tmp_path, inference=inference)
    assert (manifest.status, manifest.flags, manifest.parts) == ("succeeded", [], []), manifest.error
    return manifest, jsondata.loads((tmp_path / "a.pdf.extracted.json").read_bytes())


PACKET = [marked("Original", ONE), marked("Copy", ONE), ORDER, TIMESHEET, SLIP]


def test_its_lines_are_read_once_and_its_account_from_the_slip(tmp_path):
    manifest, fields = run(tmp_path, PACKET, Inference({}))
    assert {name: fields[name] for name in answer(iban=IBAN)} == answer(iban=IBAN)
    evidence = jsondata.loads((tmp_path / "a.pdf.evidence.json").read_bytes())["items"][0]["value"]
    assert next(place["page"] for place in evidence if place["path"] == "$.iban") == 5
    assert [each["page"] for each in manifest.steps[1].notes["attached"]] == [2, 3]


def test_a_model_is_shown_the_invoices_own_pages(tmp_path):
    with ScriptedModel() as model:
        model.script(answer(iban=IBAN))
        _, fields = run(tmp_path, PACKET, model.inference)
    [request] = model.requests
    assert fields["iban"] == IBAN and prompt_of(request).count("Desk blotter") == 1


def test_the_source_is_translated_with_all_its_pages(tmp_path):
    with ScriptedModel() as model:
        model.script(translator(otherwise=answer()))
        run(tmp_path, [ONE, ORDER], model.inference, locales=["de"])
    assert "Purchase order" in (tmp_path / "a.pdf.de.txt").read_text()


def test_an_order_number_over_the_table_is_not_the_invoices(tmp_path):
    _, fields = run(tmp_path, [HEAD[:-1], ["Order\tNo. PO-5531", *TABLE]], Inference({}))
    assert fields["invoice_number"] == "HL-2041"
