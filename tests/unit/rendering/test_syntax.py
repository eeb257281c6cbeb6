"""The one syntax, tried in all three formats."""

import html
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from postroom.errors import InvalidInput, LimitExceeded
from postroom.rendering import Template, check_template, render
from tests.word_files import paragraphs, word_file

MONEY = {"type": "number", "x-money": "currency"}
SCHEMA = {
    "type": "object",
    "properties": {
        "currency": {"type": "string"},
        "total": MONEY,
        "weight": {"type": "number"},
        "year": {"type": "integer"},
        "date": {"type": "string", "format": "date"},
        "status": {"enum": ["paid", "open"]},
        "note": {"type": "string"},
        "extra": {"type": "object", "additionalProperties": True},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
    },
    "$defs": {"line": {"type": "object", "properties": {"amount": MONEY, "note": {"type": "string"}}}},
}


@pytest.fixture(params=["md", "html", "docx"])
def fill(request):
    def fill(source, data, **options):
        if request.param == "docx":
            return "".join(paragraphs(render(Template(word_file(source), "docx"), data, **options).content))
        filled = render(Template(source.encode(), request.param), data, **options).content.decode()
        return html.unescape(filled.removeprefix('<meta charset="utf-8">'))

    return fill


@pytest.mark.parametrize(
    ("source", "data", "expected"),
    [
        (
            "{{a.b}} {{ Invoice number }} {{請求書}}",
            {"a": {"b": 1}, "Invoice number": "x", "請求書": "y"},
            "1 x y",
        ),
        ("{{No. of items}} {{due\xa0date}}", {"No. of items": 2, "due date": "now"}, "2 now"),
        (
            "{{#each a}}{{@index}}{{@number}}{{this}}{{#unless @last}},{{/unless}}{{/each}}",
            {"a": ["x", "y"]},
            "01x,12y",
        ),
        (
            "{{#each a}}{{#each b}}{{n}}{{this}}{{top}} {{/each}}{{/each}}.",
            {"top": "t", "a": [{"n": 1, "b": [2, 3]}]},
            "12t 13t .",
        ),
        ("{{#each a}}{{n}}{{../n}}{{this.n}}{{/each}}", {"n": "o", "a": [{"n": "i"}]}, "ioi"),
        ("{{#each a}}x{{else}}none{{/each}}", {"a": []}, "none"),
        ("{{#each a}}x{{else}}none{{/each}}", {}, "none"),
        ("{{#if a}}x{{else}}{{b}}{{/if}}{{! a note }}", {"a": "", "b": "y"}, "y"),
        ("{{#if due}}due {{due}}{{/if}}", {"due": Decimal("0.00")}, "due 0.00"),
        (
            "{{#IF s = “paid”}}x{{/IF}}{{#if s == open}}y{{/if}}{{#if n = 2}}z{{/if}}",
            {"s": "paid", "n": Decimal("2.0")},
            "xz",
        ),
        ("{{a}} {{b}}", {"a": "{{b}}", "b": "\ufdd0&0\ufdd1"}, "{{b}} \ufdd0&0\ufdd1"),
        ("a {b {c}} {d} {{e}}", {"e": Decimal("1E+3")}, "a {b {c}} {d} 1000"),
    ],
)
def test_tags_are_filled(fill, source, data, expected):
    assert fill(source, data) == expected


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("a {{name b", "{{name b"),
        ("a {{name} b", "{{name}"),
        ("a {name}} b", "{name}}"),
        ("a { {name}} b", "{ {name}}"),
        ("{{{name}}}", "{{{name}}}"),
        ("{{name}}} b", "{{name}}}"),
        ("{{}}", "names no field"),
        ("{{#each name}}x", "never closed"),
        ("x{{/if}}", "no block is open"),
        ("{{#each name}}{{/if}}", "still open"),
        ("{{#if name}}{{else}}{{else}}{{/if}}", "an else already"),
        ("{{#if name > 1}}{{/if}}", "only comparison"),
        ("{{> other}}", "{{> other}}"),
        ("{{#name}}x{{/name}}", "{{#name}}"),
        ("{% for x in name %}", "{% for x in name %}"),
    ],
)
def test_a_malformed_tag_is_refused_by_name(fill, source, named):
    with pytest.raises(InvalidInput) as refusal:
        fill(source, {"name": ["x"]})
    assert named in str(refusal.value)


def test_all_that_is_missing_is_listed_with_the_near_name(fill):
    with pytest.raises(InvalidInput) as refusal:
        fill(
            "{{totl}} {{a.nmae}} {{gone}} {{a}} {{#each b}}{{/each}}",
            {"total": 1, "a": {"name": "x"}, "gone": None},
        )
    lines = str(refusal.value).splitlines()[1:]
    assert [line.split()[0] for line in lines] == ["{{totl}}", "{{a.nmae}}", "{{gone}}", "{{a}}", "{{#each"]
    assert lines[0].endswith("did you mean total?") and lines[1].endswith("did you mean name?")


def test_a_row_never_borrows_the_outer_value_of_a_field_that_it_lacks(fill):
    source = "{{#each lines}}{{note}}{{/each}}"
    with pytest.raises(InvalidInput, match="item 2 has no value for note"):
        fill(source, {"note": "outer", "lines": [{"note": "a"}, {}]})
    with pytest.raises(InvalidInput, match="item 1 has no value for note"):
        fill(source, {"note": "outer", "lines": [{}]}, schema=SCHEMA)


@pytest.mark.parametrize(
    ("locale", "currency", "expected"),
    [
        ("en", "EUR", "€1,234.50 / €0.00125 / 1,500.25 / 2026 / March 4, 2026"),
        ("NL", "EUR", "€\xa01.234,50 / €\xa00,00125 / 1.500,25 / 2026 / 4 maart 2026"),
        ("ja_jp", "JPY", "￥1,234.5 / ￥0.00125 / 1,500.25 / 2026 / 2026年3月4日"),
        ("en", "NOK", "NOK\xa01,234.50 / NOK\xa00.00125 / 1,500.25 / 2026 / March 4, 2026"),
        ("en", None, "1,234.50 / 0.00125 / 1,500.25 / 2026 / March 4, 2026"),
    ],
)
def test_values_are_written_for_the_locale_and_never_rounded(fill, locale, currency, expected):
    data = {"currency": currency, "total": Decimal("1234.5"), "weight": Decimal("1500.25"), "year": 2026}
    data |= {"date": "2026-03-04", "lines": [{"amount": Decimal("0.00125")}]}
    source = "{{total}} / {{#each lines}}{{amount}}{{/each}} / {{weight}} / {{year}} / {{date}}"
    assert fill(source, data, schema=SCHEMA, locale=locale) == expected


def test_without_a_schema_values_print_as_given(fill):
    assert (
        fill("{{total}} {{date}}", {"total": Decimal("1234.50"), "date": "2026-03-04"}, locale="nl")
        == "1234.50 2026-03-04"
    )


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("{{#if note}}{{totl}}{{/if}}", "did you mean total"),
        ("{{#if notte}}x{{/if}}", "did you mean note"),
        ("{{#each lines}}{{amont}}{{/each}}", "did you mean amount"),
        ("{{#each total}}{{/each}}", "not a list"),
        ("{{lines.amount}}", "inside a list"),
        ("{{lines}}", "it is a list"),
        ("{{total.net}}", "has no total.net"),
        ("{{@index}}", "only inside"),
        ("{{#if status = payed}}{{/if}}", "one of paid, open"),
    ],
)
def test_a_template_is_checked_against_the_schema_without_data(source, reason):
    with pytest.raises(InvalidInput, match=reason):
        check_template(Template(source.encode(), "md"), SCHEMA)


def test_an_open_object_allows_any_field():
    assert render(Template(b"{{extra.any}}", "md"), {"extra": {"any": "x"}}, schema=SCHEMA).content == b"x"


def test_runaway_templates_and_numbers_are_refused():
    with pytest.raises(LimitExceeded, match="nested"):
        check_template(Template(b"{{#if a}}" * 21 + b"{{/if}}" * 21, "md"))
    with pytest.raises(LimitExceeded, match="rows"):
        render(Template(b"{{#each a}}" * 3 + b"x" * 100_000 + b"{{/each}}" * 3, "html"), {"a": [1] * 500})
    with pytest.raises(InvalidInput, match="digits"):
        render(Template(b"{{a}}", "md"), {"a": Decimal("1e999999999")})


def test_one_template_is_filled_by_many_threads_at_once():
    template = Template(word_file("{{#each names}}{{this}};{{/each}}"), "docx")

    def filled(number):
        return "".join(paragraphs(render(template, {"names": [f"n{number}"] * number}).content))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(filled, range(1, 40))) == [f"n{number};" * number for number in range(1, 40)]
