"""What kind of document a text is."""

import pytest

from postroom.formats.readers import read
from postroom.splitting.document_classes import classify
from tests import samples

TABLE = ["Item\tAmount", "Ruled notebooks\t54.00", "Total\t54.00"]


def class_of(*lines, make=samples.pdf):
    return classify(read(make(["Harbour Lane Stationers", *lines, *TABLE])))


@pytest.mark.parametrize(
    ("expected", "lines"),
    [
        ("invoice", ["Invoice number\tHL-2041"]),
        ("invoice", ["R E C H N U N G", "Lieferschein Nr. 7781", "Bestellung 4410"]),
        ("invoice", ["Tax Invoice", "Order number: 4410", "Quote: Q-12"]),
        ("invoice", ["Invoice HL-2041", "We charge 5.00 for each reminder."]),
        ("credit_note", ["Credit Note", "Invoice number\tHL-2041"]),
        ("credit_note", ["Gutschrift zur Rechnung 2041"]),
        ("receipt", ["Cashier: Ada", "Cash\t60.00", "Change\t6.00"]),
        ("reminder", ["Payment reminder", "Invoice number\tHL-2041"]),
        ("reminder", ["2. Mahnung", "Rechnung Nr. 2041 vom 14.03.2026"]),
        ("reminder", ["Invoice number\tHL-2041", "We have not yet received your payment."]),
        ("quote", ["Pro forma invoice", "Invoice number\tPF-7"]),
        ("quote", ["Devis n° 2026-17"]),
        ("order", ["Order confirmation", "Invoice address: 4 Quay Street"]),
        ("delivery_note", ["Lieferschein", "Rechnung folgt"]),
        ("statement", ["Statement of account", "Invoice HL-2041\t54.00"]),
        ("other", ["Price list"]),
    ],
)
def test_a_document_is_what_it_calls_itself(expected, lines):
    assert class_of(*lines) == expected


def test_a_word_file_and_a_mail_have_a_class_too():
    assert class_of("Zahlungserinnerung", make=samples.docx) == "reminder"
    mail = samples.mail("Reminder: our office has moved.", {"invoice.pdf": samples.pdf()})
    assert classify(read(mail)) == "invoice"
