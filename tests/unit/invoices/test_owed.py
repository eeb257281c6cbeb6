"""What a page says of how much is owed and when: its terms, the invoices that it credits, and what is withheld."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from postroom.extraction.checks.review import Review
from postroom.invoices.reader import examine
from tests.unit.extraction.invoices import INVOICE
from tests.unit.invoices.test_traps import PARTS, document


def read(**changes):
    """The fields of a page that is neither refused nor flagged."""
    findings = examine(text := document(**changes))
    assert (Review(findings.answer(), INVOICE, text, "builtin").all(), findings.doubts) == ([], [])
    return findings.fields


def day(days):
    return None if days is None else (date(2026, 3, 17) + timedelta(days)).isoformat()


@pytest.mark.parametrize(
    ("terms", "days"),
    [
        ("Net 30", 30),
        ("Terms\tShip via\tOrder\n30 days\tRoad\tnone", 30),
        ("Payment is due within thirty (30) days of the invoice date. Late payment costs 5% a month.", 30),
        ("Wir bitten Sie, den Betrag innerhalb von zwei Wochen nach\nRechnungsdatum zu überweisen.", 14),
        ("Gelieve het bedrag binnen 14 dagen over te maken.", 14),
        ("Paiement à 30 jours, pénalités de retard : 3 fois le taux légal", 30),
        ("Pagamento: Ri.Ba. 60 gg d.f.f.m.", 75),
        ("Forma de pago: transferencia a 30 días", 30),
        ("Payment terms: 30 days end of month", 44),
        ("Zahlbar sofort ohne Abzug", 0),
        ("Net 14\nDue date: 16 April 2026", 30),
        ("Payable within 30 days (17 April 2026)", 31),
        ("Règlement : 45 jours fin de mois", None),
        ("Payable within 30 days\nof delivery", None),
        ("Zahlbar innerhalb 14 Tagen nach Erhalt der Ware", None),
        ("Payment due 14 days before arrival", None),
        ("Payable within 10 working days", None),
        ("Pagamento: bonifico 30/60/90 gg", None),
        ("50% due in 10 days, 50% in 30 days", None),
        ("Payment is due within 30 days.\nTerms: Net 14", None),
        ("Refunds are paid within 14 days.", None),
        ("Interest is charged on accounts not paid within 30 days", None),
        ("Zahlbar innerhalb 10 Tagen mit Skonto", None),
        ("Zahlungsart: Sofort Überweisung", None),
        ("Zahlung für den Zeitraum 01.03.2026 bis 31.03.2026", None),
    ],
)
def test_terms_give_the_due_date_if_they_plainly_count_from_the_invoices_date(terms, days):
    assert read(footer=terms).get("due_date") == day(days)


@pytest.mark.parametrize(
    ("terms", "due", "early", "amount"),
    [
        ("2/10 net 30", 30, 10, "117.60"),
        ("2% Skonto innerhalb 10 Tagen, 30 Tage netto", 30, 10, "117.60"),
        ("10 Tage 3 %, 20 Tage 2 %, 30 Tage netto", 30, 10, "116.40"),
        ("Betaling binnen 30 dagen, bij betaling binnen 8 dagen 2% korting.", 30, 8, "117.60"),
        ("Escompte de 2 % pour paiement sous 10 jours, sinon 30 jours net.", 30, 10, "117.60"),
        ("Zahlbar innerhalb 10 Tagen\n2% Skonto", None, 10, "117.60"),
        ("2% Skonto auf den Warenwert innerhalb 10 Tagen, 30 Tage netto", 30, 10, None),
        ("2% Skonto (2.00) innerhalb 10 Tagen, 30 Tage netto", 30, 10, None),
        ("Zahlbar innerhalb 30 Tagen, 2% Skonto bei Barzahlung", None, None, None),
        ("Get 5% discount on orders within 30 days", None, None, None),
    ],
)
def test_a_discounts_days_are_never_the_due_date(terms, due, early, amount):
    fields = read(footer=terms)
    offer = fields.get("early_payment", {})
    assert (fields.get("due_date"), offer.get("due_date")) == (day(due), day(early))
    assert offer.get("amount") == (amount and Decimal(amount))


@pytest.mark.parametrize(
    ("title", "said"),
    [
        ("Credit note", "This credit note relates to invoice no. LT-200 dated 3 March 2026."),
        ("Gutschrift", "Gutschrift zu Rechnung LT-200 vom 03.03.2026. Zahlbar innerhalb 14 Tagen."),
        (
            "Stornorechnung",
            "Die Rechnung LT-200 wird hiermit storniert. Sie erhalten die neue Rechnung LT-209.",
        ),
        ("Stornierung", "Storno der Rechnung LT-200"),
        ("Creditnota", "Oorspronkelijk factuurnummer: LT-200"),
        ("Avoir", "Avoir sur facture n° LT-200 du 03/03/2026"),
        ("Nota di credito", "Storno totale fattura n. LT-200 del 03/03/2026"),
        ("Factura rectificativa", "Factura rectificada: LT-200"),
    ],
)
def test_a_credit_note_names_its_invoice_and_keeps_its_own_number_and_date(title, said):
    fields = read(title=title, number=f"{said}\n{PARTS['number']}")
    names = ("document_type", "invoice_number", "date", "refers_to", "due_date")
    assert [fields.get(name) for name in names] == ["credit_note", "LT-204", day(0), ["LT-200"], None]


def test_a_credit_note_may_name_several():
    said = "Credit for invoices LT-200, LT-201 and LT-203, order 5512"
    assert read(title="Credit note", footer=said)["refers_to"] == ["LT-200", "LT-201", "LT-203"]


def test_a_credit_note_with_no_number_does_not_take_its_invoices():
    findings = examine(document(title="Credit note", footer="Credit for invoice LT-204"))
    assert (findings.problems.keys(), findings.fields["refers_to"]) == ({"invoice_number"}, ["LT-204"])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"footer": "Replaces invoice no. LT-200 dated 3 March 2026"}, ["LT-200"]),
        ({"footer": "Annule et remplace la facture n° LT-200"}, ["LT-200"]),
        ({"footer": "This invoice replaces LT-200."}, ["LT-200"]),
        ({"title": "Corrected invoice LT-204", "number": "Original invoice: LT-200"}, ["LT-200"]),
        ({"footer": "Abzüglich Abschlagsrechnung LT-200 vom 03.03.2026"}, None),
        ({"footer": "Previous balance from invoice LT-200"}, None),
        ({"footer": "This invoice does not replace invoice LT-200"}, None),
        ({"footer": "This invoice replaces pro forma invoice LT-200"}, None),
        ({"footer": "This invoice has been replaced by invoice LT-300"}, None),
        ({"footer": "This invoice replaces invoice LT-204 of 3 March 2026"}, None),
        ({"footer": "Replacement F-150 mirror"}, None),
    ],
)
def test_an_invoice_refers_only_to_one_that_it_replaces(changes, expected):
    fields = read(**changes)
    assert (fields["invoice_number"], fields.get("refers_to")) == ("LT-204", expected)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Total | €120.00\nRetention 5% | -€6.00\nAmount due | €114.00", (120, None, None, 6, 114)),
        (
            "Total | €120.00\nRitenuta d'acconto | €20.00\nNetto a pagare | €100.00",
            (120, None, None, 20, 100),
        ),
        (
            "Total | €120.00\nBauabzugsteuer | €18.00\nÜberweisungsbetrag | €102.00",
            (120, None, None, 18, 102),
        ),
        ("Total | €120.00\nDeposit | €50.00\nRetainage | €6.00\nAmount due | €64.00", (120, None, 50, 6, 64)),
        ("IRPF | -€15.00\nTotal factura | €120.00\nTotal a pagar | €105.00", (120, None, None, 15, 105)),
        ("IRPF | -€15.00\nTotal | €105.00", (105, 15, None, None, None)),
    ],
)
def test_what_is_withheld_is_taken_off_once(rows, expected):
    fields = read(totals=f"Subtotal | €100.00\nVAT 20% | €20.00\n{rows}")
    assert tuple(map(fields.get, ("total", "allowances", "prepaid", "withheld", "amount_due"))) == expected
