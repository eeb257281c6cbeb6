"""KSeF, Facturae and ISDOC, XML whose namespaces are amiss, and XML in no known syntax."""

import io
import random
import re
from decimal import Decimal
from zipfile import ZipFile

import pytest

from postroom import jsondata
from postroom.engine import run_file
from postroom.errors import Rejected, UnreadableDocument
from postroom.formats.readers import read
from postroom.formats.readers.einvoice import find_einvoices
from postroom.inference import Inference
from postroom.invoices.einvoice import read_einvoice
from postroom.workflows.process_upload import ProcessUpload
from tests import samples
from tests.integration.test_einvoices import flags, run
from tests.national_invoices import (
    CZECH,
    POLISH,
    SPANISH,
    facturae,
    facturae_invoice,
    instalment,
    isdoc,
    ksef,
)

FACTORS = "NL91ABNA0417164300"
SIGNATURE = (
    '<ds:Signature xmlns:ds="http://www.w3.org/2000/09/xmldsig#"><ds:Object>{}</ds:Object></ds:Signature>'
)


def picked(content, *names):
    result = run(content)
    assert result.error is None
    return *(result.data.get(name) for name in names), [flag.code for flag in result.flags]


@pytest.mark.parametrize(
    ("content", "description", "rate", "own"),
    [
        (
            ksef(),
            "Kartony",
            23,
            {"vendor": "Jarzębina Opakowania Sp. z o.o.", "vendor_vat_id": "5260001246", "iban": POLISH}
            | {"invoice_number": "FV/7/2026", "currency": "PLN", "buyer_vat_id": "DE136695976"},
        ),
        (
            facturae(),
            "Cajas",
            21,
            {"vendor": "Inés Robledal Vega", "vendor_vat_id": "12345678Z", "iban": SPANISH}
            | {"invoice_number": "A-7", "currency": "EUR", "amount_due": 121},
        ),
        (
            isdoc(),
            "Krabice",
            21,
            {"vendor": "Obaly Jeřáb s.r.o.", "vendor_vat_id": "CZ25596641", "iban": CZECH}
            | {
                "invoice_number": "FV-7/2026",
                "currency": "CZK",
                "amount_due": 121,
                "payment_reference": "7026",
            },
        ),
    ],
    ids=["KSeF", "Facturae", "ISDOC"],
)
def test_each_is_read_exactly(content, description, rate, own):
    result = run(content)
    assert result.flags == [] and result.data == own | {
        "buyer": "Kiesel Bau GmbH",
        "document_type": "invoice",
        "date": "2026-03-14",
        "due_date": "2026-04-13",
        "line_items": [{"description": description, "quantity": 4, "unit_price": 25, "amount": 100}],
        "subtotal": 100,
        "tax": rate,
        "tax_lines": [{"rate": rate, "base": 100, "amount": rate}],
        "total": 100 + rate,
        "payment_status": "due",
    }


def correction(net, tax, before, after):
    lines = [{"P_7": "Kartony", "P_11": before, "StanPrzed": 1}, {"P_7": "Kartony", "P_11": after}]
    linked = {"DaneFaKorygowanej/NrFaKorygowanej": "FV/6/2026"}
    return ksef(RodzajFaktury="KOR", P_13_1=net, P_14_1=tax, P_15=net + tax, FaWiersz=lines, **linked)


def corrective(method, sign=""):
    earlier = {"InvoiceNumber": 6, "InvoiceSeriesCode": "A-", "CorrectionMethod": method}
    return facturae(facturae_invoice({"InvoiceClass": "OR", "Corrective": earlier}, sign=sign))


ORIGINAL = {"OriginalDocumentReferences/OriginalDocumentReference/ID": "FV-6/2026"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (correction(-100, -23, 300, 200), ("credit_note", -123, ["FV/6/2026"], [])),
        (correction(100, 23, 200, 300), ("invoice", 123, None, [])),
        (corrective("02", "-"), ("credit_note", -121, ["A-6"], [])),
        (corrective("01"), ("invoice", 121, ["A-6"], ["corrects_invoice"])),
        (corrective("02"), ("invoice", 121, None, ["corrects_invoice"])),
        (isdoc(DocumentType=2, **ORIGINAL), ("credit_note", 121, ["FV-6/2026"], [])),
        (isdoc(DocumentType=3, **ORIGINAL), ("invoice", 121, None, [])),
    ],
)
def test_a_correction_credits_replaces_or_adds(content, expected):
    assert picked(content, "document_type", "total", "refers_to") == expected


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (ksef(**{"Adnotacje/P_17": 1}), "self_billed"),
        (ksef(RodzajFaktury="ZAL"), "perhaps_paid"),
        (ksef(payment={"TerminPlatnosci/Termin": ["2026-04-01", "2026-05-01"]}), "instalments"),
        (facturae(facturae_invoice({"InvoiceDocumentType": "AF"})), "self_billed"),
        (isdoc(**{"PaymentMeans/Payment": {"PaymentMeansCode": 10}}), "perhaps_paid"),
        (ksef(payment={"FormaPlatnosci": 1}), "perhaps_paid"),
        (facturae(facturae_invoice(PaymentDetails=instalment(None, PaymentMeans="01"))), "perhaps_paid"),
        (isdoc(DocumentType=4), "pro_forma"),
        (isdoc(DocumentType=5), "perhaps_paid"),
    ],
)
def test_what_may_not_be_to_pay_waits_for_a_person(content, code):
    assert picked(content) == ([code],)


def settlement(due, **entries):
    return ksef(Rozliczenie={name: {"Kwota": each, "Powod": "Saldo"} for name, each in entries.items()} | due)


EXPENSES = {"TotalTaxesWithheld": 15, "InvoiceTotal": 106, "TotalReimbursableExpenses": 30}
DEPOSITS = {
    "AlreadyClaimedTaxInclusiveAmount": "60.50",
    "PaidDepositsAmount": 10,
    "PayableRoundingAmount": "0.50",
}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (ksef(payment={"Zaplacono": 1}), (123, 123, None, 0, "paid", [])),
        (ksef(payment={"ZaplataCzesciowa/KwotaZaplatyCzesciowej": [20, 3]}), (123, 23, None, 100, "due", [])),
        (settlement({"DoZaplaty": 103}, Odliczenia=20), (123, 20, None, 103, "due", [])),
        (settlement({"DoZaplaty": 103}, Odliczenia=-20), (123, 20, None, 103, "due", [])),
        (settlement({"DoRozliczenia": 7}, Odliczenia=130), (123, 123, None, 0, "paid", [])),
        (settlement({"DoZaplaty": 128}, Obciazenia=5), (123, -5, None, 128, "due", ["earlier_balance"])),
        (
            facturae(
                facturae_invoice(
                    totals=EXPENSES | {"TotalPaymentsOnAccount": 6, "TotalExecutableAmount": 130}
                )
            ),
            (151, 6, 15, 130, "due", []),
        ),
        (
            facturae(facturae_invoice(PaymentDetails=instalment(None, PaymentMeans="02"))),
            (121, None, None, 121, "direct_debit", []),
        ),
        (isdoc(DEPOSITS | {"PayableAmount": 51}), (121, Decimal("70.50"), None, 51, "due", [])),
    ],
)
def test_what_is_left_to_pay(content, expected):
    assert picked(content, "total", "prepaid", "withheld", "amount_due", "payment_status") == expected


@pytest.mark.parametrize(
    "content",
    [
        ksef(P_15="132.00"),
        ksef(P_13_1="90.00", P_14_1="33.00"),
        settlement({"DoZaplaty": 120}, Odliczenia=20),
        facturae(facturae_invoice(totals={"InvoiceTotal": 112, "TotalExecutableAmount": 112})),
        isdoc({"PayableAmount": 112, "PaidDepositsAmount": 1}),
    ],
)
def test_sums_that_disagree_are_refused(content):
    assert "comes to" in run(content).error


def test_ksef_lines_may_be_gross_or_of_a_whole_order():
    gross = {"P_7": "Kartony", "P_9B": "30.75", "P_8B": 4, "P_11A": "123.00"}
    line = {"description": "Kartony", "quantity": 4, "unit_price": Decimal("30.75"), "amount": 123}
    assert picked(ksef(FaWiersz=gross), "line_items") == ([line], [])
    rest = ksef(RodzajFaktury="ROZ", FaWiersz={"P_7": "Hala", "P_11": 900})
    assert picked(rest, "line_items", "total") == (None, 123, [])
    unpriced = ksef(FaWiersz=[{"P_7": "Kartony", "P_11": 80}, {"P_7": "Taśma", "P_8B": 2, "P_9A": 10}])
    assert picked(unpriced, "line_items", "total") == (None, 123, [])


@pytest.mark.parametrize(
    ("series", "number", "joined"),
    [
        ("26", "26/0007", "26/0007"),
        ("26", "0007", "26-0007"),
        ("1", "12", "1-12"),
        ("2026", "2026007", "2026007"),
    ],
)
def test_a_facturae_series_counts_once(series, number, joined):
    header = {"InvoiceSeriesCode": series, "InvoiceNumber": number}
    assert read_einvoice(facturae(facturae_invoice(header))).data["invoice_number"] == joined


def test_ksef_tells_an_older_rate_and_counts_days_from_the_date_of_issue():
    def terms(start):
        days = {"Ilosc": 14, "Jednostka": "dni", "ZdarzeniePoczatkowe": start}
        return {"TerminPlatnosci/Termin": None, "TerminPlatnosci/TerminOpis": days}

    old = ksef(payment=terms("od daty wystawienia"), P_14_1=22, P_15=122, FaWiersz=None)
    assert picked(old, "tax_lines", "due_date") == (
        [{"rate": 22, "base": 100, "amount": 22}],
        "2026-03-28",
        [],
    )
    assert picked(ksef(payment=terms("Otrzymanie faktury")), "due_date") == (None, [])


def test_isdoc_in_a_foreign_currency_is_owed_in_that():
    found = picked(isdoc(ForeignCurrencyCode="EUR"), "currency", "total", "line_items")
    assert found == ("EUR", Decimal("4.84"), [{"description": "Krabice", "quantity": 4, "amount": 4}], [])


def test_a_factor_is_paid_to_its_own_account():
    factor = {"Rola": 1, "DaneIdentyfikacyjne/Nazwa": "Wisła Faktoring S.A."}
    polish = ksef(factor, {"RachunekBankowyFaktora/NrRB": FACTORS})
    assert picked(polish, "payee", "iban") == ("Wisła Faktoring S.A.", FACTORS, ["payee"])
    assert picked(ksef(None, {"RachunekBankowyFaktora/NrRB": FACTORS}), "payee") == (None, ["payee"])
    assigned = {
        "Assignee/LegalEntity/CorporateName": "Cierzo Factoring SA",
        "PaymentDetails": instalment(FACTORS),
    }
    assert picked(facturae(factoring=assigned), "payee", "iban") == (
        "Cierzo Factoring SA",
        FACTORS,
        ["payee"],
    )


@pytest.mark.parametrize(
    "signed",
    [
        facturae(signature=SIGNATURE.format("<Date>2026</Date>")),
        SIGNATURE.format(facturae().decode()).encode(),
    ],
    ids=["the signature inside", "inside the signature"],
)
def test_a_signed_facturae_gives_the_same(signed):
    assert run(signed).data == run(facturae()).data is not None


def test_each_invoice_of_a_facturae_lot_stands_alone():
    lot = facturae(facturae_invoice(), facturae_invoice({"InvoiceNumber": "A-8"}, sign="-"))
    found = [read_einvoice(xml).data for _, xml in find_einvoices(lot)]
    assert [(each["vendor"], each["invoice_number"], each["total"]) for each in found] == [
        ("Inés Robledal Vega", "A-7", 121),
        ("Inés Robledal Vega", "A-8", -121),
    ]


PAGE = ["Faktura FV-7/2026", "Obaly Jerab s.r.o.", "Datum vystaveni 14.03.2026", "Celkem 121,00 CZK"]


def test_isdoc_inside_a_pdf_is_read_and_held_to_its_page():
    def carried(page):
        return samples.with_attachments(samples.pdf(page), {"invoice.isdoc": isdoc()})

    assert run(carried(PAGE))[:2] == (run(isdoc()).data, [])
    assert flags(carried([*PAGE[:3], "Celkem 211,00 CZK"])) == [("differs_from_page", "total")]


@pytest.mark.parametrize("preview", [{}, {"nahled.pdf": samples.pdf(PAGE)}], ids=["alone", "with its PDF"])
def test_zipped_isdoc_is_one_invoice(tmp_path, preview):
    manifest = '<manifest xmlns="http://isdoc.cz/namespace/2013/manifest"><maindocument filename="f.isdoc"/></manifest>'
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in {"manifest.xml": manifest, "f.isdoc": isdoc(), **preview}.items():
            archive.writestr(name, file)
    (tmp_path / "a.isdocx").write_bytes(content.getvalue())
    run_file(ProcessUpload(), tmp_path / "a.isdocx", tmp_path, inference=Inference({}))
    [part] = [each for each in tmp_path.glob("a.isdocx.part-*") if each.suffix != ".json"]
    assert run(part.read_bytes())[:2] == (run(isdoc()).data, [])


@pytest.mark.parametrize(
    "root",
    [
        '<p:Facturae xmlns:p="urn:a" xmlns:x="http://example.org/a b.xsd">',
        '<p:Facturae xmlns:p="http://example.org/a b#&quot;">',
        "<p:Facturae>",
    ],
)
def test_a_namespace_may_be_misspelt_or_not_declared(root):
    lot = facturae(facturae_invoice(), facturae_invoice({"InvoiceNumber": 8})).decode()
    odd = (
        re.sub("<fe:Facturae.*?>", root, lot)
        .replace("fe:Facturae", "p:Facturae")
        .replace("Parties>", "q:Parties>")
    )
    assert [read_einvoice(xml).data["invoice_number"] for _, xml in find_einvoices(odd.encode())] == [
        "A-7",
        "A-8",
    ]


def test_many_faults_of_namespace_do_not_hide_that_a_file_is_cut_short():
    with pytest.raises(UnreadableDocument, match="damaged"):
        read(b"<?xml version='1.0'?><a>" + b"<p:b>1</p:b>" * 500 + b"<c>12")


UNKNOWN = (
    b"<?xml version='1.0'?><Invoice xmlns='urn:example:bill'><vendor>Harbour Lane Ltd</vendor><type>C2</type>"
    b"<invoice_number>HL-1</invoice_number><date>2026-03-14</date><currency>EUR</currency><total>120.00</total></Invoice>"
)


@pytest.mark.parametrize(
    "content", [UNKNOWN, samples.mail(files={"a.xml": UNKNOWN})], ids=["bare", "in a mail"]
)
def test_an_invoice_in_an_unknown_syntax_says_so(content):
    [flag] = [each for each in run(content).flags if each.code == "unknown_syntax"]
    assert flag.holds and "does not know its syntax (Invoice)" in flag.message


def test_in_a_pdf_it_is_named_and_other_xml_is_not():
    files = {"bill.xml": UNKNOWN, "stock.xml": b"<?xml version='1.0'?><Stock><Total>4</Total></Stock>"}
    [warning] = read(samples.with_attachments(samples.pdf(), files)).warnings
    assert "bill.xml was not read" in warning and "syntax" in warning


VALUES = [
    "",
    "-",
    "0",
    "-1",
    "1e9",
    "9" * 20,
    "9" * 99,
    "0.00000001",
    "2026-02-30",
    "9999-12-31",
    "NaN",
    "<x>1</x>",
    "１２",
]


def damaged(xml, chance):
    text = xml.decode()
    for _ in range(chance.randint(1, 3)):
        leaves = list(re.finditer(r"<(\w+)>([^<]*)</\1>", text))
        leaf, how = chance.choice(leaves), chance.random()
        new = (
            leaf[0] * 2
            if how < 0.2
            else ""
            if how < 0.5
            else f"<{leaf[1]}>{chance.choice(VALUES)}</{leaf[1]}>"
        )
        text = text[: leaf.start()] + new + text[leaf.end() :]
    return text[: chance.randrange(len(text))].encode() if chance.random() < 0.1 else text.encode()


@pytest.mark.parametrize(
    "whole",
    [
        settlement({"DoZaplaty": 103}, Odliczenia=20),
        correction(-100, -23, 300, 200),
        facturae(facturae_invoice(totals=EXPENSES | {"TotalExecutableAmount": 136})),
        corrective("01"),
        isdoc(DEPOSITS | {"PayableAmount": 51}),
        isdoc(ForeignCurrencyCode="EUR"),
    ],
)
def test_damage_gives_a_result_or_a_refusal_and_never_another_sum_without_a_word(whole):
    chance, true = random.Random(7), run(whole).data
    for attempt in range(250):
        xml = damaged(whole, chance)
        try:
            data = read_einvoice(xml).data
        except (Rejected, UnreadableDocument):
            continue
        assert jsondata.pack(data)
        if data.get("total") != true["total"] and attempt < 100:
            result = run(xml)
            assert result.error or result.flags or result.data["currency"] != true["currency"], xml
