"""What one accepted record teaches about the next document."""

from dataclasses import asdict
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom import jsondata
from postroom.extraction.rule_readers import Known
from postroom.formats.readers import read
from postroom.formats.text import Text, Unit
from postroom.invoices.knowledge.learning import learn
from postroom.invoices.knowledge.lessons import PAYABLE
from postroom.invoices.knowledge.team import TeamKnowledge
from postroom.invoices.reader import examine
from tests import samples
from tests.integration.office import DUTCH, GERMAN
from tests.unit.invoices.taught import SELLER, fields, knowing, lines, pdf, read_with

NEXT = {"number": "OM-52", "day": "2026-04-20"}


@pytest.fixture(scope="module")
def team():
    return knowing((pdf(), fields()))


def five(findings):
    return {name: findings.fields.get(name) for name in fields()}


def test_with_no_lesson_the_layout_is_not_read():
    assert examine(read(pdf())).problems.keys() >= {"invoice_number", "date", "currency", "document_type"}


@pytest.mark.parametrize("count", [1, 5, 90], ids=["shorter", "longer", "its total on a later page"])
def test_a_lesson_holds_however_long_the_table_is(team, count):
    findings = read_with(team, pdf(**NEXT, count=count))
    assert (five(findings), findings.problems) == (fields(**NEXT, count=count), {})
    assert not any(doubt.holds for doubt in findings.doubts)
    assert findings.fields["allowances"] == 5 * count


def test_what_the_page_does_not_print_is_marked_as_learned(team):
    assert read_with(team, pdf(**NEXT)).settled["currency"] == "the vendor's earlier records"


def test_a_printed_currency_outranks_the_usual_one(team):
    printed = [line + " CHF" * line.startswith("Plenzo") for line in lines(**NEXT)]
    assert read_with(team, samples.pdf(printed)).fields["currency"] == "CHF"


def test_a_total_that_no_longer_adds_up_is_not_taken_on_a_lessons_word(team):
    spoilt = [line.replace("\t90.00", "\t190.00") for line in lines(**NEXT)]
    assert "total" in read_with(team, samples.pdf(spoilt)).problems


def test_another_paper_in_the_same_layout_is_no_invoice(team):
    assert "document_type" in read_with(team, pdf(**NEXT, title="Tolbri")).problems


def test_another_vendor_with_the_same_software_gets_the_labels_and_no_more(team):
    findings = read_with(team, pdf(**NEXT, seller="Quill and Barrow Ltd"))
    assert five(findings) == fields(**NEXT, seller="Quill and Barrow Ltd") | {"currency": None}


@pytest.mark.parametrize("typed", ["Orvane Mill and Granary Ltd", "Eastmere Flour Ltd"])
def test_a_name_that_is_not_printed_as_typed_is_learned(typed):
    findings = read_with(knowing((pdf(), fields(seller=typed))), pdf(**NEXT))
    assert (findings.fields["vendor"], "vendor" in findings.settled) == (typed, True)


def test_a_readers_lesson_renames_no_vendor_that_the_page_makes_clear():
    team = knowing(
        (pdf(seller="Orvane Mill Ltd"), fields(seller="Orvane Mill and Granary Ltd")), by_person=False
    )
    assert read_with(team, pdf(**NEXT, seller="Orvane Mill Ltd")).fields["vendor"] == "Orvane Mill Ltd"


def test_a_later_correction_mends_a_lesson():
    slip = pdf(), fields() | {"date": "2026-02-27"}
    assert read_with(knowing(slip), pdf(**NEXT)).fields["date"] == "2026-02-27"
    mended = knowing((pdf("OM-47", "2026-04-01"), fields("OM-47", "2026-04-01")), slip)
    assert read_with(mended, pdf(**NEXT)).fields["date"] == NEXT["day"]


HEAD = ("Larkspur Tooling Ltd", "4 Foundry Road", "Eastmere 40213", "Phone 0555 014 222")
QUAY = ("77 Quay Lane", "Northwick 99120")
SUMS = ("Subtotal|100.00", "VAT 20%|20.00", "Total|120.00")


def english(*sums, head=HEAD, foot=()):
    """With no currency, and a line of 100.00."""
    buyer = ["Invoice", "Bill to:", "Brindle Foods Ltd", "9 Linnet Street", "Wexcombe 45402"]
    labels = ["Invoice No.:\tLT-1", "Date:\t17 March 2026", "Customer No.:\t4471", "Terms:\t30 days"]
    table = ["Description\tQuantity\tUnit price\tAmount", "Drill bits\t2\t50.00\t100.00"]
    return samples.pdf(
        [*head, *buyer, *labels, *table, *(each.replace("|", "\t" * 3) for each in sums or SUMS), *foot]
    )


def accepted(content, **changes):
    findings = examine(read(content))
    return content, findings.fields | findings.guesses | {"currency": "CHF"} | changes


def holding(team, content):
    findings = read_with(team, content)
    return [
        *(each.message for each in findings.doubts if each.holds),
        *filter(None, [findings.problems.get("total")]),
    ]


def test_a_sum_that_a_person_let_pass_holds_no_later_invoice_of_that_vendor():
    sums = *SUMS[:2], "Handling|4.00", SUMS[2]
    team = knowing(accepted(english(*sums)))
    assert (len(holding(knowing(), english(*sums))), holding(team, english(*sums))) == (1, [])
    assert holding(team, english(*sums, head=("Quill and Barrow Ltd", *QUAY)))
    assert holding(team, english(*sums[:3], "Discount|-9.00", sums[3])) == [
        "The total of 120.00 leaves out 9.00, printed as 'Discount'."
    ]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ((*SUMS[:2], "Total|121.00"), (*SUMS[:2], "Total|720.00")),
        (
            ("Subtotal|101.00", "VAT 20%|20.20", "Total|121.20"),
            ("Subtotal|500.00", "VAT 20%|100.00", "Total|600.00"),
        ),
        ((*SUMS, "Deposit paid|50.00"), (*SUMS, "Deposit paid|90.00")),
        ((*SUMS[:2], "Amount due|120.00"), (*SUMS[:2], "Okwit|300.00", "Amount due|420.00")),
    ],
    ids=["a total", "the lines", "a payment", "what may be an earlier balance"],
)
def test_a_slip_that_was_let_pass_excuses_no_overpayment(first, later):
    assert holding(knowing(accepted(english(*first))), english(*later))


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ({"head": (*HEAD[1:3], "anna@post.example")}, {"head": (*QUAY, "tom@post.example")}),
        (
            {"head": HEAD[1:3], "foot": ["Made with www.bills.example"]},
            {"head": QUAY, "foot": ["Made with www.bills.example"]},
        ),
        ({"foot": ["Orbis South Ltd"]}, {"head": ("Orbis South Ltd", *QUAY), "foot": HEAD[:1]}),
        ({"head": (*HEAD, "VAT No. DE136695976")}, {"head": (HEAD[0], *QUAY, "VAT No. GB980780684")}),
    ],
    ids=["a mail provider", "billing software", "a sister company", "a franchise"],
)
def test_what_two_issuers_share_gives_neither_the_others_name_or_currency(own, other):
    team, typed = (
        knowing(accepted(english(**own), vendor=(name := "Larkspur Tooling Eastmere Ltd"))),
        {name, "CHF"},
    )
    assert typed <= set(five(read_with(team, english(**own))).values())
    assert typed.isdisjoint(five(read_with(team, english(**other))).values())


def test_a_persons_currency_outranks_what_the_reader_took_a_sign_for():
    page = english(*SUMS[:2], "Total|$120.00")
    by_reader = knowing(accepted(page, currency="USD"), by_person=False)
    by_person = knowing(accepted(page, currency="CAD"))

    def team(marks):
        return Known(lessons=by_reader(marks).lessons + by_person(marks).lessons)

    assert read_with(team, page).fields["currency"] == "CAD"


def test_a_title_that_the_lessons_page_lacked_is_not_passed_over():
    findings = read_with(knowing(accepted(english())), english(head=("PRO FORMA INVOICE", *HEAD)))
    assert "document_type" in findings.problems


def test_a_vendors_invoices_and_credit_notes_each_keep_their_title():
    team = knowing((pdf(title="Tolbri"), fields() | {"document_type": "credit_note"}), (pdf(), fields()))
    types = [read_with(team, pdf(**NEXT, title=each)).fields["document_type"] for each in ("Zekwa", "Tolbri")]
    assert types == ["invoice", "credit_note"]


def test_no_lesson_gives_an_account_or_holds_what_was_printed():
    content = pdf(more=[f"IBAN {GERMAN}", f"IBAN {DUTCH}"])
    team = knowing((content, fields() | {"iban": DUTCH}))
    assert "iban" not in read_with(team, content).fields
    stored = jsondata.pack(vars(learn(read(content), fields() | {"iban": DUTCH}, PAYABLE, True)[2])).decode()
    assert SELLER in stored
    assert not any(each in stored for each in (DUTCH, GERMAN, "OM-41", "Eastmere", "Oat", "90.00"))


SCRAPS = sorted({cell for line in lines() for cell in line.split("\t")})
VALUES = st.sampled_from([*SCRAPS, 90, 0, True, None, [], [{"a": "Gruvo", "b": 100}], {"a": 1}]) | st.text(
    max_size=5
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=6), max_size=5).map("\t".join), max_size=14),
    st.dictionaries(st.sampled_from([*fields(), "tax", "due_date", "iban", "parts", "supplier"]), VALUES),
)
def test_any_record_can_be_learned_from_and_its_lesson_used(rows, record):
    text = Text("text", tuple(Unit(index, row) for index, row in enumerate(rows)))
    lessons = [
        jsondata.unpack(jsondata.pack(asdict(each[2])))
        for each in [learn(text, record, PAYABLE, True)]
        if each
    ]
    findings = examine(
        text, None, partial(TeamKnowledge, recall=lambda _: Known(lessons=lessons), kind=PAYABLE)
    )
    assert findings.fields.keys() | findings.problems.keys() >= fields().keys()
