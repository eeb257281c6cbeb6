"""A team's own kinds with no model: by labels, by pointing and by lessons. A hold is a cost; a wrong value a fault."""

import io
from decimal import Decimal

import pytest
from reportlab.platypus import SimpleDocTemplate, Table

from postroom.extraction.rule_readers import Known
from postroom.formats.readers import read
from postroom.invoices.knowledge.learning import learn
from postroom.invoices.knowledge.lessons import PAYABLE
from postroom.invoices.pointing import Pointed, pointed_at
from tests import samples
from tests.unit.invoices.own_kinds import KINDS, STYLES
from tests.unit.invoices.own_readings import outcomes, point, reading, taught

HELD, HEAD = "held", ["Larkspur Works Ltd", "Dock note", "Ticket:\tT-100"]
TEXT, NUMBER, DAY = {"type": "string"}, {"type": "number"}, {"type": "string", "format": "date"}


def page(*lines, head=HEAD):
    return read(samples.pdf([*head, *lines]))


def schema(required=(), **properties):
    return {"title": "Dock note", "type": "object", "required": list(required), "properties": properties}


def labelled(field, *labels):
    return field | {"x-labels": list(labels)}


def fields(text, own, recall=None):
    found = reading(text, own, recall)
    return HELD if isinstance(found, str) else found


@pytest.mark.parametrize(("at", "kind"), list(enumerate(KINDS)), ids=[each.title for each in KINDS])
def test_invented_kinds_are_never_read_wrong_and_mostly_right(at, kind):
    found = [outcome for _, outcome, *_ in outcomes(kind, STYLES[at % len(STYLES)], seeds=range(3))]
    assert "wrong" not in found and found.count("right") >= 2


@pytest.mark.parametrize(
    ("lines", "field", "expected"),
    [
        (["Cargo:", "Driver:\tAnna Vesk"], TEXT, None),
        (["Cargo", "Driver\tAnna Vesk"], TEXT, None),
        (["Cargo:", "Thank you for your custom."], TEXT, None),
        (["Cargo:\t-", "Signature"], TEXT, None),
        (["Cargo:\t\tDriver:\tAnna Vesk"], TEXT, None),
        (["Cargo: Driver: Anna Vesk"], TEXT, HELD),
        (["Cargo: Oats Driver: Anna Vesk"], TEXT, HELD),
        (["Cargo: Oats | Driver: Anna Vesk"], TEXT, "Oats"),
        (["Cargo: K-17 Driver: Anna Vesk"], TEXT, "K-17"),
        (["Cargo K-17 of 3 May 2026"], TEXT, "K-17"),
        (["Cargo: K-17 of 3 May 2026"], TEXT, "K-17 of 3 May 2026"),
        (
            ["Cargo:\tOats in sacks and", "\tBarley in bulk", "Driver:\tAnna Vesk"],
            TEXT,
            "Oats in sacks and Barley in bulk",
        ),
        (["Cargo:\tOrvane Mill Ltd", "\t4 Ulm Wharf", "\t40213 Eastmere"], TEXT, "Orvane Mill Ltd"),
        (["Cargo:\tShed B, 4 Ulm Wharf,", "\t40213 Eastmere"], TEXT, "Shed B, 4 Ulm Wharf, 40213 Eastmere"),
        (["", "Cargo\tDriver", "Oats\tVesk"], TEXT, HELD),
        (["", "Cargo\tOats", "Driver\tVesk"], TEXT, HELD),
        (["", "Cargo\tOats", "Driver\tVesk", "Sacks\t12"], TEXT, "Oats"),
        (["Cargo:\tOats", "Cargo:\tBarley"], TEXT, HELD),
        (["Cargo:\tOats", "Cargo:\tOats"], TEXT, "Oats"),
        (["Cargo portal"], TEXT, None),
        (["Return cargo:\tOats"], TEXT, None),
        (["Ladung / Cargo:\tOats"], TEXT, "Oats"),
        (["Cargo (kg):\t412.5"], NUMBER, Decimal("412.5")),
        (["Cargo:\t12 m3"], NUMBER, 12),
        (["Cargo:\t2 x 40"], NUMBER, HELD),
        (["Cargo:\t10-12"], NUMBER, HELD),
        (["Cargo:\tabout 12"], NUMBER, HELD),
        (["Cargo:\tEUR 1.2 million"], NUMBER, HELD),
        (["Cargo:\t1,234"], NUMBER, HELD),
        (["Cargo:\tn/a"], NUMBER, None),
        (["Cargo:\tMonday, 4 May 2026"], DAY, "2026-05-04"),
        (["Cargo:\tbefore 4 May 2026"], DAY, HELD),
        (["Cargo:\t03/04/2026"], DAY, HELD),
        (["Cargo:\t[ ] Yes [x] No"], {"type": "boolean"}, False),
        (["Cargo:\t[ ] Dry\t[x] Wet"], {"enum": ["dry", "wet"]}, "wet"),
        (["Cargo:\t[x] Dry\t[x] Wet"], {"enum": ["dry", "wet"]}, HELD),
        (["Lot\tCargo\tQty", "L-1\tOats\t4", "L-2\tTar\t5"], TEXT, None),
    ],
)
def test_a_value_is_all_that_its_label_has_and_no_more(lines, field, expected):
    found = fields(page(*lines), schema(ticket=TEXT, cargo=field))
    assert (found if found == HELD else found.get("cargo")) == expected


def test_a_word_that_may_be_the_next_label_is_held_until_a_lesson_says():
    own = schema(cargo=TEXT)
    blank, filled = (
        read("\n".join(["Dock note", "Larkspur Works", "", "Cargo", *value, "Driver", "Anna Vesk"]).encode())
        for value in ([], ["Oats"])
    )
    assert (fields(blank, own), fields(filled, own)) == (HELD, HELD)
    assert fields(filled, own, taught(own, (filled, {"cargo": "Oats"}))) == {"cargo": "Oats"}
    assert fields(filled, schema(cargo=TEXT, driver=TEXT)) == {"cargo": "Oats", "driver": "Anna Vesk"}


def test_a_heading_takes_no_value_from_the_label_under_it():
    text = page("Consignment and weighing record", "Cargo\tK-17", "Berth\t4", head=HEAD[:2])
    assert fields(text, schema(["cargo"], cargo=TEXT)) == {"cargo": "K-17"}


def test_a_given_label_comes_before_the_fields_name():
    text = page("Date:\t1 May 2026", "Shipped:\t4 May 2026")
    assert fields(text, schema(date=labelled(DAY, "Shipped"))) == {"date": "2026-05-04"}


ITEMS = {"type": "array", "items": schema(["lot"], lot=TEXT, goods=TEXT, count={"type": "integer"})}
HEADINGS, OATS, TAR = "Lot\tGoods\tCount", "L-1\tOats\t4", "L-2\tTar\t5"
BOTH = [("L-1", "Oats", 4), ("L-2", "Tar", 5)]


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([[OATS, TAR, "Total\t\t9", "Signed:\tA. Vesk"]], BOTH),
        ([[OATS, TAR, "\tTotal\t9"]], BOTH),
        ([[OATS, TAR, "Total pieces\t\t9"]], BOTH),
        ([[OATS, TAR, "Pallets\t\t2"]], HELD),
        ([[OATS, "Second pallet", TAR]], BOTH),
        ([[OATS, "Still to come", TAR]], HELD),
        ([[OATS, "\tOn back order", TAR]], HELD),
        ([[OATS, "Subtotal\t\t4", TAR]], BOTH),
        ([[OATS, "", "", "", TAR]], BOTH),
        ([[OATS, "\tin sacks", TAR]], [("L-1", "Oats in sacks", 4), BOTH[1]]),
        ([[OATS, "L-2\tTar"]], [BOTH[0], ("L-2", "Tar")]),
        ([[OATS, "L-2"]], [BOTH[0], ("L-2",)]),
        ([[OATS, "ROPE\tTar\t5"]], [BOTH[0], ("ROPE", "Tar", 5)]),
        ([[OATS, "ROPE\tTar\tfive"]], HELD),
        ([[OATS, "L-2\tTar\tfive"]], HELD),
        ([[OATS, "\tTar\t5"]], HELD),
        ([[OATS, "L-2\tTar in a very long and heavy barrel\t\t5"]], HELD),
        ([[OATS, TAR, "", "Van\tDriver\tMiles", "V-1\tAnna\t40"]], BOTH),
        ([[OATS, "", "Still to come", HEADINGS, TAR]], HELD),
        ([[OATS, "Page 1 of 2"], [*HEAD, HEADINGS, TAR]], BOTH),
        ([[OATS, "Carried forward\t\t4"], ["Brought forward\t\t4", TAR]], BOTH),
        ([[OATS], ["L-2\tTar", "L-3\tRope\t6"]], [BOTH[0], ("L-2", "Tar"), ("L-3", "Rope", 6)]),
        ([[OATS], ["\tin sacks", TAR]], HELD),
        ([[OATS], [HEADINGS, "\tin sacks"]], HELD),
        ([[OATS], ["Larkspur\t\t\tSecond sheet", TAR]], BOTH),
        ([[OATS, TAR, "\tYhteensä\t9"]], BOTH),
        ([[OATS, TAR, "Total number of sacks\t\t9"]], BOTH),
        ([[OATS, TAR, "Total\tDiesel\t7"]], HELD),
        ([[OATS, TAR, "Ticket\tPaper\t7"]], HELD),
        ([[], [HEADINGS, OATS, TAR]], BOTH),
    ],
)
def test_a_table_is_read_whole_or_held(pages, expected):
    text = read(samples.pdf([*HEAD, HEADINGS, *pages[0]], *pages[1:]))
    found = fields(text, schema(ticket=TEXT, items=ITEMS))
    assert (found if found == HELD else [tuple(each.values()) for each in found["items"]]) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [([["L-1", "Oats", "4"], ["", "Hardware"]], HELD), ([["L-1", "Oats\nGrade A", "4"]], "Oats Grade A")],
)
def test_a_subheading_in_a_row_of_its_own_joins_no_description(rows, expected):
    table = Table(
        [HEADINGS.split("\t"), *rows, TAR.split("\t")], 120, style=[("VALIGN", (0, 0), (-1, -1), "TOP")]
    )
    SimpleDocTemplate(file := io.BytesIO()).build([table])
    found = fields(read(file.getvalue()), schema(items=ITEMS))
    assert (found if found == HELD else found["items"][0]["goods"]) == expected


def test_a_row_with_only_its_first_word_is_never_lost():
    days = schema(["day"], day=TEXT, hours=NUMBER)
    own, lines = (
        schema(days={"type": "array", "items": days}),
        ["Day\tHours", "Monday\t8", "Tuesday", "Friday\t6"],
    )
    found = fields(page(*lines, "Sunday", "Total\t14"), own)["days"]
    assert [each["day"] for each in found] == ["Monday", "Tuesday", "Friday", "Sunday"]
    assert fields(page(*lines, "Sunday"), own) == HELD


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Value:\tEUR 4,800.00", "Bond:\tUSD 100.00"], "EUR"),
        (["Value (GBP):\t4,800.00"], "GBP"),
        (["Value:\t4,800.00", "Currency:\t€"], "EUR"),
        (["Value:\t4,800.00", "All sums are in CHF."], "CHF"),
        (["Value:\t4,800.00", "Bond:\tUSD 100.00", "Fee:\tEUR 5.00"], HELD),
        (["Value:\tUSD 4,800.00", "Currency:\tEUR"], HELD),
        (["Value:\t4,800.00"], HELD),
    ],
)
@pytest.mark.parametrize("by", ["x-money", "x-record"])
def test_an_amounts_currency_needs_no_label(lines, expected, by):
    own = schema(
        ["value", "currency"],
        value=NUMBER | {"x-money": "currency"} if by == "x-money" else NUMBER,
        currency=TEXT,
    )
    found = fields(page(*lines), own | ({"x-record": {"amount": "value"}} if by == "x-record" else {}))
    assert found == (HELD if expected == HELD else {"value": 4800, "currency": expected})


@pytest.mark.parametrize(
    ("name", "field", "lines", "expected"),
    [
        ("supplier", TEXT, [], HELD),
        ("supplier", TEXT, ["Deliver to:\tBrindle Foods Ltd"], HEAD[0]),
        ("supplier", TEXT, ["Supplier:\tOrvane Mill Ltd"], "Orvane Mill Ltd"),
        ("supplier", TEXT, ["Deliver to:\tBrindle Foods Ltd", "Kwilo:\tOrvane Mill Ltd"], HELD),
        ("supplier", TEXT, ["Supplier:"], HELD),
        ("employee", TEXT, ["Kwilo:\tAnna Vesk"], HELD),
        ("laboratory", labelled(TEXT), ["Kwilo:\tOrvane Mill Ltd"], HEAD[0]),
    ],
)
def test_the_letterhead_is_the_party_only_where_that_is_safe(name, field, lines, expected):
    found = fields(page(*lines), schema([name], ticket=TEXT, **{name: field}) | {"x-record": {"party": name}})
    assert (found if found == HELD else found[name]) == expected


def test_a_contract_gets_no_invoices_flags():
    lines = [
        "Agreement",
        "Partner: Orvane Mill Ltd",
        "Worth: EUR 4,800.00",
        "Payment reference: RF19539007547034",
    ]
    own = schema(vendor=labelled(TEXT, "Partner"), total=labelled(NUMBER, "Worth"), payment_reference=TEXT)
    expected = {"vendor": "Orvane Mill Ltd", "total": 4800, "payment_reference": "RF19539007547034"}
    assert reading(read(samples.docx(lines)), own) == expected


def test_pointing_gives_the_whole_value_and_pointing_at_a_label_its_value():
    text = page(
        "Shipped\t4 May 2026", "Worth:\tEUR 4,800.00", "Order no.\t0042", "Wet:\tNo", HEADINGS, OATS, TAR
    )
    assert point(text, "May") == point(text, "Shipped") == Pointed("4 May 2026", "Shipped", "date")
    assert point(text, "EUR") == Pointed("EUR 4,800.00", "Worth", "amount")
    assert (point(text, "0042").type, point(text, "Wet:").type) == ("text", "boolean")
    assert point(text, "Works") == Pointed(HEAD[0], "", "text")
    columns = [
        Pointed("L-1", "Lot", "text"),
        Pointed("Oats", "Goods", "text"),
        Pointed("4", "Count", "number"),
    ]
    assert point(text, "Tar") == Pointed("Tar", "", "list", columns)
    assert pointed_at(text, 1, [0, 0, 5, 5], "") is pointed_at(text, None, None, "Barley") is None


@pytest.mark.parametrize(
    ("first", "typed", "later", "expected"),
    [
        (["Kwilo:\tK-1"], "K-1", ["Pexo:\tK-1", "Kwilo:\tK-2"], "K-2"),
        (["Kwilo:\tK-1"], "K-1", ["Kwilo:", "Pexo:\tK-2"], HELD),
        (["Kwilo\tK-1", "Pexo\tNorth"], "K-1", ["Kwilo", "Pexo"], HELD),
        (["Kwilo:\tK-1", "Pexo:\tK-1"], "K-1", ["Kwilo:\tK-2", "Pexo:\tK-3"], HELD),
        (["Kwilo:\tK-1", "Pexo:\tK-1"], "K-1", ["Kwilo:", "Pexo:\tK-3"], HELD),
        (["Kwilo:\tK-1", "Pexo:\tK-1"], "K-1", ["Pexo:\tK-3"], HELD),
        (["Kwilo: K-1 of 3 May 2026"], "K-1", ["Kwilo: K-2 of 9 June 2026"], "K-2"),
        (["Kwilo:\t4711"], "Anna Vesk", ["Kwilo:\t4712"], HELD),
        (["Kwilo:\tA. Vesk"], "Anna Vesk", ["Kwilo:\tA. Vesk"], "Anna Vesk"),
        (["Kwilo:\tA. Vesk"], "Anna Vesk", ["Kwilo:\tT. Oyelar"], "T. Oyelar"),
        (["Kwilo:\tAnna Vesk", "Pexo:\tTom Oyelar"], "Anna Vesk", ["Kwilo:", "Pexo:\tAnna Vesk"], HELD),
        (["Kwilo\tPexo", "North\tSouth"], "North", ["Kwilo\tPexo", "East\tWest"], "East"),
        (
            ["We certify that", "Anna Vesk", "has passed."],
            "Anna Vesk",
            ["We certify that", "Tom Oyelar", "has passed."],
            "Tom Oyelar",
        ),
        (
            ["We certify that", "Anna Vesk", "has passed."],
            "Anna Vesk",
            ["We certify that", "has passed."],
            HELD,
        ),
        (
            ["Kwilo:\tOrvane Mill Ltd, 4 Ulm Wharf"],
            "Orvane Mill Ltd",
            ["Kwilo:\tOstrow SARL, 1 rue Basse"],
            "Ostrow SARL",
        ),
    ],
)
def test_a_lesson_is_a_place_and_never_the_last_value(first, typed, later, expected):
    own, head = schema(["who"], who=TEXT) | {"x-record": {"party": "who"}}, [*HEAD, "Phone 0555 014 222"]
    found = fields(page(*later, head=head), own, taught(own, (page(*first, head=head), {"who": typed})))
    assert (found if found == HELD else found["who"]) == expected


def test_a_second_correction_settles_what_the_first_left_to_chance():
    own = schema(["sent"], sent=NUMBER)
    one, two = (page(f"Kwilo:\t{a}", "Pexo:\t4", f"Wuzim:\t{b}") for a, b in ((4, 9), (7, 4)))
    later = page("Kwilo:\t1", "Pexo:\t2", "Wuzim:\t3")
    assert fields(later, own, taught(own, (one, {"sent": 4}))) == HELD
    assert fields(later, own, taught(own, (two, {"sent": 4}), (one, {"sent": 4}))) == {"sent": 2}


def test_a_lesson_teaches_the_order_of_day_and_month_on_a_form_that_many_fill_in():
    own = schema(["who", "day"], who=TEXT, day=DAY) | {"x-record": {"party": "who", "date": "day"}}
    team = taught(
        own, (page("Who:\tAnna Vesk", "Day:\t03/04/2026"), {"who": "Anna Vesk", "day": "2026-04-03"})
    )
    later = ["Who:\tTom Oyelar", "Day:\t05/06/2026"]
    assert fields(page(*later), own, team)["day"] == "2026-06-05"
    assert fields(page(*later, head=["Orvane Mill Inc", *HEAD[1:]]), own, team) == HELD


def test_one_kinds_lessons_serve_and_displace_no_other_kinds():
    text, given = page("Kwilo:\tK-1"), {"vendor": HEAD[0], "bay": "K-1"}
    own = schema(["bay"], vendor=TEXT, bay=TEXT)
    lessons = taught(own, (text, given))
    assert fields(page("Kwilo:\tK-2"), own, lessons)["bay"] == "K-2"
    assert fields(page("Kwilo:\tK-2"), own | {"title": "Gate pass"}, lessons) == HELD
    (id, marks, _), (other, others, _) = (
        learn(text, given, kind, True) for kind in (PAYABLE, "titled Dock note")
    )
    assert id != other and set(marks).isdisjoint(others)


def test_the_company_itself_is_never_the_supplier():
    own = schema(["supplier"], supplier=TEXT) | {"x-record": {"party": "supplier"}}
    assert fields(page("Deliver to:\tBrindle Foods Ltd"), own, lambda _: Known({"names": [HEAD[0]]})) == HELD
