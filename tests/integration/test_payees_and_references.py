"""Who is paid, under which reference, and what a bank may want besides."""

from datetime import timedelta

import pytest

from tests import samples
from tests.bank import read_payment_file
from tests.integration.local_run import runner
from tests.integration.office import COMPANY, DUTCH, GERMAN, VENDOR, holding, invoice_lines
from tests.integration.test_einvoices import run, settled, xml
from tests.integration.test_verdicts import page
from tests.unit.extraction.invoices import answer as models_answer
from tests.unit.extraction.invoices import ubl
from tests.unit.invoices.test_traps import answer, document, examine

BELGIAN, FINNISH, BRITISH = "BE71096123456769", "FI1410093000123458", "GB33BUKB20201555555555"
SWISS, QR_IBAN = "CH5604835012345678009", "CH2730000001123456789"
QR_REFERENCE, FACTOR = "00 00000 00000 00000 00018 78583", "Kestrel Factoring BV"
DUTCH_REFERENCE = "8000 0000 1234 5678"


def means(account, **more):
    return xml(PaymentMeans=xml(PaymentMeansCode=30, **more, PayeeFinancialAccount=account))


class TestInXml:
    def test_the_iban_is_taken_among_several_accounts_with_its_own_reference(self):
        giro, wrong = means(xml(ID="5402-9681"), PaymentID="77"), means(xml(ID="GB00BUKB20201555555555"))
        data = run(ubl(extra=giro + wrong + means(xml(ID=BRITISH), PaymentID="RF712348231"))).data
        assert (data["iban"], data["payment_reference"]) == (BRITISH, "RF712348231")

    @pytest.mark.parametrize("spelt", [f"IBAN {DUTCH}", "nl91-abna-0417-1643-00"])
    def test_an_iban_may_be_labelled_or_dashed_and_goes_before_a_qr_iban(self, spelt):
        assert run(ubl(extra=means(xml(ID=QR_IBAN)) + means(xml(ID=spelt)))).data["iban"] == DUTCH

    @pytest.mark.parametrize(
        "content",
        [
            ubl(extra=xml(PayeeParty__PartyName__Name=FACTOR)),
            ubl(extra=means(xml(ID=DUTCH, Name=FACTOR))),
            settled(xml(PayeeTradeParty__Name=FACTOR)),
        ],
    )
    def test_another_payee_is_named_and_waits(self, content):
        result = run(content)
        assert result.data["payee"] == FACTOR
        assert [(each.code, each.holds, FACTOR in each.message) for each in result.flags] == [
            ("payee", True, True)
        ]

    @pytest.mark.parametrize(
        "name",
        [
            VENDOR.upper(),
            "Harbour Lane",
            "Geschäftskonto",
            "Example Bank plc",
            "BNP Paribas Fortis",
            "Main",
            "-",
        ],
    )
    def test_the_sellers_own_name_or_the_accounts_is_no_payee(self, name):
        result = run(ubl(extra=means(xml(ID=DUTCH, Name=name))))
        assert "payee" not in result.data and result.flags == []

    def test_a_factored_invoice_that_names_no_factor_waits(self):
        assert [each.code for each in run(ubl(extra=xml(InvoiceTypeCode=393))).flags] == ["payee"]


class TestOnThePage:
    @pytest.mark.parametrize(
        ("footer", "payee"),
        [
            (f"This debt has been assigned to {FACTOR}, to whom you must pay.\nIBAN {DUTCH}", FACTOR),
            (f"Larkspur Tooling Ltd has assigned this claim by factoring to {FACTOR}.\nIBAN {DUTCH}", FACTOR),
            (f"This debt has been assigned to {FACTOR}, account 4711.", FACTOR),
            (f"Account holder: Anna Wexley\nIBAN {DUTCH}", "Anna Wexley"),
            (f"Betaal op {DUTCH} t.n.v. {FACTOR} o.v.v. het factuurnummer", FACTOR),
            (f"Titulaire du compte : Anna Ewbank\nIBAN {DUTCH}", "Anna Ewbank"),
            (f"IBAN {DUTCH}\nBegünstigter: Kestrel Bank GmbH", "Kestrel Bank GmbH"),
            (f"Konto / Zahlbar an\n{SWISS}\nAnna Wexley", "Anna Wexley"),
            (f"This invoice has been sold to Kestrel Finance Ltd\nIBAN {DUTCH}", "Kestrel Finance Ltd"),
            (f"PAYABLE A RECEPTION DE FACTURE\nIBAN {DUTCH}", None),
            (f"Kontoinhaber\tKreditinstitut\tIBAN\nLarkspur Tooling Ltd\tExample Bank\t{DUTCH}", None),
            (f"Beneficiary SWIFT Code ABNANL2A\nAccount name: As above\nIBAN {DUTCH}", None),
            (f"Betaal op {DUTCH} t.n.v. Larkspur te Utrecht", None),
            (
                f"Diese Forderung ist abgetreten. Zahlen Sie auf das Konto bei der Muster AG.\nIBAN {DUTCH}",
                None,
            ),
            ("Overdue accounts will be assigned to Kestrel Collections Ltd.", None),
            (f"Account holder: Larkspur Tooling\nIBAN {DUTCH}", None),
            (f"Account name: Business account\nIBAN {DUTCH}", None),
            (f"Beneficiary bank: Example Bank\nIBAN {DUTCH}", None),
        ],
    )
    def test_the_payee(self, footer, payee):
        assert answer(footer=footer).get("payee") == payee

    @pytest.mark.parametrize(
        ("iban", "sentence", "reference"),
        [
            (BELGIAN, "Gelieve +++123/4567/89002+++ te vermelden bij uw betaling.", "+++123/4567/89002+++"),
            (BELGIAN, "Communication : *** 123 / 4567 / 89002 ***", "*** 123 / 4567 / 89002 ***"),
            (DUTCH, f"Gebruik als betalingskenmerk {DUTCH_REFERENCE} en niets anders.", DUTCH_REFERENCE),
            (
                DUTCH,
                "Wilt u bij het overmaken letten op kenmerk 8000 0000\n1234 5678, met dank.",
                DUTCH_REFERENCE,
            ),
            (FINNISH, "Käytä maksaessasi viitenumeroa 12 34561.", "12 34561"),
            (FINNISH, "Viitenumero: 12 34561\nUlkomailta RF34 1234 561", "12 34561"),
            (QR_IBAN, f"Referenz\n{QR_REFERENCE}", QR_REFERENCE),
            (GERMAN, "Bitte geben Sie RF18 5390 0754 7034 an.", "RF18 5390 0754 7034"),
            (BELGIAN, "Mededeling +++123456789002+++", "+++123456789002+++"),
            (
                BELGIAN,
                "Gelieve te betalen met vermelding van +++123/4567/\n89002+++.",
                "+++123/4567/ 89002+++",
            ),
            (DUTCH, "Betaalkenmerk: 8000.0000.1234.5678", "8000.0000.1234.5678"),
            (DUTCH, f"Graag betalen o.v.v. {DUTCH_REFERENCE}", DUTCH_REFERENCE),
            (FINNISH, "Reference number 1234561", "1234561"),
            (FINNISH, "Viitenumero 1232\nBuyer reference: 1234561", "1232"),
            (FINNISH, "Asiakkaan viitenumero: 45001\nReference period 2024", None),
            (FINNISH, "Käytä viitenumeroa maksaessasi.\n00100 Helsinki", None),
            (GERMAN, "Also in stock: Canon RF50 F1.8 STM, and the flange DN50 RF150 LBS", None),
            (FINNISH, "Your reference 1234561", None),
            (DUTCH, f"Pasnummer {DUTCH_REFERENCE}", None),
        ],
    )
    def test_the_reference(self, iban, sentence, reference):
        lines = [unit.text for unit in document(footer=f"IBAN {iban}\n{sentence}").units]
        result = run(samples.pdf([each.lstrip("\t") for each in lines]))
        assert (result.data.get("payment_reference"), result.flags) == (reference, [])

    @pytest.mark.parametrize(
        "other", ["+++123/4567/89103+++", "+++123/4567/89104+++", "Payment reference: LT-204"]
    )
    def test_of_several_references_none_is_chosen(self, other):
        found = examine(document(footer=f"IBAN {BELGIAN}\n+++123/4567/89002+++\n{other}"), None)
        assert "payment_reference" not in found.fields and "several" in found.doubts[0].message

    def test_a_misprinted_reference_waits(self):
        lines = [unit.text for unit in document(footer=f"IBAN {BELGIAN}\n+++123/4567/89003+++").units]
        assert [each.code for each in run(samples.pdf(lines)).flags] == ["misprinted_reference"]


class TestWithAModel:
    PAGE = page(f"IBAN {BELGIAN}", f"Account holder: {FACTOR}", "Please quote +++123/4567/89002+++")

    @pytest.mark.parametrize("given", [{"payee": FACTOR}, {}], ids=["given", "overlooked"])
    def test_a_payee_waits_and_a_sound_reference_is_added(self, tmp_path_factory, model, given):
        model.script(models_answer(iban=BELGIAN, **given))
        result = runner(tmp_path_factory, model)(self.PAGE)
        [flag] = result.manifest.flags
        assert (flag.code, flag.holds, FACTOR in flag.message) == ("payee", True, True)
        assert result.data["payment_reference"] == "+++123/4567/89002+++"


def paid(books, pipeline, *names, **body):
    made = books.pay(*names, **body).json
    return made, read_payment_file(pipeline.content(made["key"]))


def test_each_reference_is_sent_as_its_country_wants(books, pipeline):
    cases = [
        (BELGIAN, "1", "+++123/4567/89002+++", "123456789002", "BBA"),
        (DUTCH, "2", DUTCH_REFERENCE, "8000000012345678", "CUR"),
        (FINNISH, "3", "12 34561", "1234561", ""),
        (SWISS, "4", "RF18 5390 0754 7034", "RF18539007547034", "ISO"),
        (SWISS, "5", QR_REFERENCE, QR_REFERENCE, None),
        (GERMAN, "6", "+++123/4567/89002+++", "+++123/4567/89002+++", None),
        (FINNISH, "1234561", None, "1234561", None),
    ]
    for at, (iban, number, reference, *_) in enumerate(cases):
        more = {"payment_reference": reference} if reference else {}
        books.enter_with(f"{at}.json", number, 100 + at, f"Mill {iban}", iban, more=more)
    _, file = paid(books, pipeline, *(f"{at}.json" for at in range(len(cases))))
    sent = sorted(
        (each[2], each[3], issuer) for each, issuer in zip(file.transfers, file.issuers, strict=True)
    )
    assert [each[1:] for each in sent] == [each[3:] for each in cases]


def test_a_typed_reference_is_checked_too_and_once_accepted_is_plain_text(books, pipeline):
    books.enter("a.txt", iban=BELGIAN)
    assert holding(books.correct("a.txt", payment_reference="+++123/4567/89003+++")) == [
        "misprinted_reference"
    ]
    assert books.correct("a.txt", payment_reference="+++123/4567/89002+++")["status"] == "ready"
    books.correct("a.txt", payment_reference="+++123/4567/89004+++")
    books.decide("a.txt", "accept")
    assert paid(books, pipeline)[1].issuers == [None]


def test_a_qr_iban_is_left_out_with_the_reason(books, olive):
    record = books.enter_with("a.json", iban=QR_IBAN, more={"payment_reference": QR_REFERENCE})
    assert "QR-IBAN" in record["not_payable"]
    assert "QR-IBAN" in olive.post("/payments/preview", record_ids=[record["id"]])["left_out"][0]["reason"]
    assert books.pay("a.json").status == 409


def test_a_factor_is_named_in_the_file_and_its_account_tells_no_vendor(books, olive, pipeline):
    for name, vendor in (("a.json", VENDOR), ("b.json", "Mill Ltd")):
        assert holding(books.enter_with(name, name, vendor=vendor, iban=DUTCH, more={"payee": FACTOR})) == [
            "payee"
        ]
        books.decide(name, "accept")
    ids = [books.record(name)["id"] for name in ("a.json", "b.json")]
    accounts = olive.post("/payments/preview", record_ids=ids)["unconfirmed"]
    assert [(each["name"], each["payee"]) for each in accounts] == [(VENDOR, FACTOR), ("Mill Ltd", FACTOR)]
    made, file = paid(books, pipeline)
    assert [each[0] for each in file.transfers] == [FACTOR, FACTOR]
    assert (
        sorted(file.on_behalf_of)
        == sorted(each["on_behalf_of"] for each in made["transfers"])
        == [VENDOR, "Mill Ltd"]
    )
    assert "names no account" in books.enter("c.txt", "HL-9", 55, iban=None)["not_payable"]


def test_a_factors_account_does_not_lead_one_vendors_credit_note_to_another(books, pipeline):
    books.enter_with("a.json", iban=DUTCH, more={"payee": FACTOR})
    books.decide("a.json", "accept")
    books.enter_with("credit.json", "G-1", 50, "Mill Ltd", DUTCH, more={"document_type": "credit_note"})
    assert paid(books, pipeline, "a.json")[1].total == 120


def test_a_factors_account_does_not_name_the_vendor_of_a_page_that_names_none(office):
    office.enter_with("a.json", "A-1", 55, "Mill Ltd", GERMAN, more={"payee": FACTOR})
    office.decide("a.json", "accept")
    record = office.receive("logo.txt", "\n".join(invoice_lines()[1:]).encode())
    assert (record["status"], record["fields"].get("vendor")) == ("needs_review", None)


def test_a_payee_with_no_account_is_not_paid_to_the_vendors(books):
    books.import_vendors((VENDOR, "", GERMAN))
    books.enter_with("a.json", iban=None, more={"payee": FACTOR})
    assert "names no account" in books.decide("a.json", "accept").json["not_payable"]
    assert books.correct("a.json", payee=None)["not_payable"] is None


def test_a_transfer_beyond_the_eea_carries_the_companys_address(books, olive, pipeline):
    for at, iban in enumerate([BRITISH, SWISS, GERMAN]):
        books.enter(f"{at}.txt", f"N-{at}", 100 + at, f"Mill {iban}", iban)
    made, file = paid(books, pipeline, "0.txt")
    assert file.address == [] and "transfer to GB must carry the company's address" in made["warnings"][0]
    assert olive.send("PATCH", "/policy", {"company": {"country": "UK"}}).status == 400
    olive.patch(
        "/policy", company={"street": "Kaiweg 3", "postcode": "24103", "town": "Köln", "country": "germany"}
    )
    made, file = paid(books, pipeline, "1.txt")
    assert (file.address, made["warnings"]) == (["Kaiweg 3", "24103", "Koln", "DE"], [])
    assert paid(books, pipeline, "2.txt")[1].address == []


@pytest.mark.parametrize(("days", "count"), [(15, 0), (16, 1)])
def test_a_day_further_off_than_banks_accept_is_pointed_out(books, olive, days, count):
    olive.patch("/policy", company=COMPANY)
    day = str(olive.store.clock().date() + timedelta(days))
    preview = olive.post("/payments/preview", record_ids=[books.enter("a.txt")["id"]], execution_date=day)
    assert len(preview["warnings"]) == count
    assert books.pay(execution_date=day).json["warnings"] == preview["warnings"]
