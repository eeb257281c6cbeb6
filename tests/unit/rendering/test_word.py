import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.errors import InvalidInput
from postroom.rendering import Template, render
from tests.word_files import (
    TRACKED,
    W,
    bold,
    field,
    opened,
    paragraph,
    paragraphs,
    part,
    rows,
    run,
    table,
    text_box,
    word_file,
    words,
)

LINES = {"lines": [{"a": "a1", "b": "b1"}, {"a": "a2", "b": "b2"}]}


def fill(data, *body, **parts):
    return render(Template.of(word_file(*body, **parts), "form.docx"), data).content


def test_a_placeholder_in_four_runs_takes_the_first_runs_formatting():
    filled = fill(
        {"name": "Ada"}, paragraph("To ", bold("{{"), '<w:proofErr w:type="spellStart"/>', "na", "me", "}}!")
    )
    runs = [(each.text, each.bold) for each in opened(filled).paragraphs[0].runs if each.text]
    assert runs == [("To ", None), ("Ada", True), ("!", None)]


def test_values_are_literal_text_with_real_line_breaks():
    filled = fill({"a": "A & B <1", "b": "Town\nCountry", "c": "x\ty\x00\ud800"}, "{{a}}", "{{b}}", "{{c}}")
    assert paragraphs(filled) == ["A & B <1", "Town\nCountry", "x\ty"]
    assert len(part(filled).findall(f".//{W}br")) == 1


@settings(max_examples=60)
@given(st.lists(st.text(), min_size=1, max_size=3), st.text(), st.sets(st.integers(1, 80)))
def test_any_split_into_runs_and_any_value(items, name, cuts):
    source = "Dear {{ full name }}: {{#each 品目}}[{{this}}]{{/each}} {{#if no}}x{{else}}end{{/if}}"
    pieces = [source[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    filled = fill(
        {"full name": name, "品目": items},
        paragraph(*(each(piece) for each, piece in zip(itertools.cycle([run, bold]), pieces))),
    )

    def written(value):
        value = re.sub("\r\n|[\r\x0b\x0c\x85\u2028\u2029]", "\n", value)
        return re.sub("[\x00-\x08\x0e-\x1f\ufffe\uffff]", "", value)

    assert paragraphs(filled) == [
        f"Dear {written(name)}: {''.join(f'[{written(item)}]' for item in items)} end"
    ]


def test_every_part_is_filled():
    control = f"<w:sdt><w:sdtPr><w:showingPlcHdr/><w:dataBinding/></w:sdtPr><w:sdtContent>{run('control {{a}}')}</w:sdtContent></w:sdt>"  # noqa: E501
    link = f'<w:hyperlink r:id="link">{run("link {{")}{run("a}}")}</w:hyperlink>'
    notes = {kind + "s": f"<w:{kind}>{paragraph('{{a}}')}</w:{kind}>" for kind in ("footnote", "endnote")}
    body = [
        paragraph("{{", text_box("box {{a}}"), "a}}", control, link),
        table([table(["nested {{a}}"]) + "<w:p/>"]),
    ]
    filled = fill({"a": "A"}, *body, header=paragraph("{{a}}"), footer=paragraph("{{a}}"), **notes)
    assert words(filled) == "Abox Acontrol Alink Anested A"
    assert [words(filled, name) for name in ("header", "footer", "footnotes", "endnotes")] == ["A"] * 4
    assert len(part(filled).find(f".//{W}sdtPr")) == 0


def test_tracked_changes_are_accepted():
    deleted = f"<w:del {TRACKED}><w:r><w:delText>{{{{old}}}}</w:delText></w:r></w:del>"
    filled = fill({"name": "Ada"}, paragraph("{{na", deleted, f"<w:ins {TRACKED}>{run('me}}')}</w:ins>"))
    assert paragraphs(filled) == ["Ada"]
    assert "old" not in "".join(part(filled).itertext())


@pytest.mark.parametrize(
    "template",
    [
        [["{{#each lines}}", ""], ["{{a}}", "{{b}}"], ["{{/each}}", ""]],
        [["{{#each lines}}{{a}}", "{{b}}{{/each}}"]],
        [["{{#each lines}} "], ["{{a}}", "{{b}}"], ["", "{{/each}}"]],
        [[paragraph("{{#each lines}}") + paragraph("{{a}}"), "{{b}}"], ["{{/each}}"]],
        [["{{#each lines}}{{#if a}}{{a}}", "{{b}}{{/if}}{{/each}}"]],
    ],
)
def test_a_table_row_for_each_item(template):
    filled = fill(LINES, table(["A", "B"], *template, ["end", ""]))
    assert rows(filled) == [["A", "B"], ["a1", "b1"], ["a2", "b2"], ["end", ""]]


def test_blocks_nest_over_rows():
    template = table(
        ["{{#each groups}}"],
        ["{{name}}"],
        ["{{#each items}}{{name}}", "{{this}}"],
        ["{{else}}"],
        ["none"],
        ["{{/each}}{{/each}}"],
    )
    data = {"groups": [{"name": "g", "items": [1, 2]}, {"name": "h", "items": []}]}
    assert rows(fill(data, template)) == [["g"], ["g", "1"], ["g", "2"], ["h"], ["none"]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (["{{#each lines}}", "{{a}}", "{{/each}}"], ["a1", "a2"]),
        (["{{#each lines}}{{a}}", "{{b}}{{/each}}"], ["a1", "b1", "a2", "b2"]),
        (["{{#if no}}", "x", "{{else}}", "y", "{{/if}}{{#if lines}}", "z", "{{/if}}"], ["y", "z"]),
        (["{{#if no}}a whole paragraph{{/if}}", "{{! a note }}", "stays"], ["stays"]),
        (["Pay {{#if no}}now", "or {{/if}}later"], ["Pay later"]),
        (["Pay {{#if lines}}now", "or {{/if}}later"], ["Pay now", "or later"]),
        (["All: {{#each lines}}{{a}} {{/each}}.", ""], ["All: a1 a2 .", ""]),
    ],
)
def test_blocks_over_paragraphs(body, expected):
    assert paragraphs(fill(LINES, *body)) == expected


def test_a_block_may_begin_inside_a_link():
    link = f'<w:hyperlink r:id="link">{run("see {{#if no}}this")}</w:hyperlink>'
    assert paragraphs(fill({}, paragraph(link, " one{{/if}}."))) == ["see ."]


def test_what_a_block_empties_is_still_valid():
    cell = paragraph("{{#if no}}") + paragraph("x") + paragraph("{{/if}}")
    filled = fill(
        {"lines": []}, table([cell]), "between", table(["{{#each lines}}{{a}}", "{{/each}}"]), header=cell
    )
    assert rows(filled) == [[""]]
    assert len(opened(filled).tables) == 1
    assert [child.tag for child in part(filled, "header")] == [W + "p"]


def test_a_section_break_survives_its_tag():
    closing = f"<w:p><w:pPr><w:sectPr/></w:pPr>{run('{{/if}}')}</w:p>"
    assert len(opened(fill({}, "{{#if no}}", "x", closing, "after")).sections) == 2


def test_repeating_duplicates_no_id():
    marked = paragraph('<w:bookmarkStart w:id="1" w:name="b"/>', "{{a}}", '<w:bookmarkEnd w:id="1"/>')
    picture = paragraph(
        '<w:r><w:drawing><wp:inline><wp:docPr id="1" name="p" descr="of {{a}}"/></wp:inline></w:drawing></w:r>'
    )
    root = part(fill(LINES, "{{#each lines}}", marked, picture, "{{/each}}"))
    pictures = root.findall(".//{*}docPr")
    assert [each.get("descr") for each in pictures] == ["of a1", "of a2"]
    assert pictures[0].get("id") != pictures[1].get("id")
    assert root.find(f".//{W}bookmarkStart") is root.find(f".//{W}bookmarkEnd") is None


def test_a_links_address_is_filled_for_each_row():
    link = paragraph(f'<w:hyperlink r:id="link">{run("open")}</w:hyperlink>')
    filled = fill(
        {"ids": ["1", 'a" b']},
        "{{#each ids}}",
        link,
        "{{/each}}",
        link="https://example.org/%7b%7bthis%7d%7d",
    )
    codes = [each.text.strip() for each in part(filled).iter(W + "instrText")]
    assert codes == ['HYPERLINK "https://example.org/1"', 'HYPERLINK "https://example.org/a%22%20b"']


def test_a_value_cannot_link_to_a_file():
    with pytest.raises(InvalidInput, match="must begin with https"):
        fill({"a": "file:///report.txt"}, paragraph(field('HYPERLINK "{{a}}"', "open")))


def test_an_error_says_where_each_placeholder_stands():
    with pytest.raises(InvalidInput) as refusal:
        fill(
            {},
            "",
            "{{a}}",
            table(["", ""], ["", "{{b}}"]),
            paragraph(text_box("{{c}}")),
            footer=paragraph("{{d}}"),
        )
    assert [line.strip().partition(":")[0] for line in str(refusal.value).splitlines()[1:]] == [
        "{{a}} (the body, paragraph 2)",
        "{{b}} (the body, table 1, row 2, cell 2)",
        "{{c}} (a text box in the body)",
        "{{d}} (a footer)",
    ]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (["{{#each lines}}", table(["{{/each}}"])], "same table"),
        ([paragraph("{{#if a}}", text_box("{{/if}}"))], "same table, text box"),
        ([table(["{{#if a}}x", "y{{else}}z", "w{{/if}}"])], "a row of its own"),
        ([table(["{{#if a}}x", "y{{/if}}{{#if b}}z", "w{{/if}}"])], "shares a table row"),
        (
            ["{{#each lines}}", paragraph('<w:r><w:footnoteReference w:id="1"/></w:r>'), "{{/each}}"],
            "footnote",
        ),
    ],
)
def test_a_block_that_word_cannot_express_is_refused(body, reason):
    with pytest.raises(InvalidInput, match=reason):
        fill(LINES, *body)


def test_a_dotx_gives_a_docx():
    assert paragraphs(fill({"a": 1}, "{{a}}", main="template")) == ["1"]


def test_an_inline_block_in_a_link_is_whole_after_an_outer_block_splits_its_paragraph():
    link = f'<w:hyperlink r:id="link">{run("{{#if no}}x")}</w:hyperlink>'
    body = [paragraph("{{#each lines}}", link, "y{{/if}}{{a}}"), "{{/each}}"]
    assert paragraphs(fill(LINES, *body)) == ["a1", "a2"]


def test_a_tag_in_an_equation_is_refused_rather_than_left():
    equation = '<w:r/><m:oMath xmlns:m="urn:math"><m:r><m:t>{{a}}</m:t></m:r></m:oMath>'
    with pytest.raises(InvalidInput, match=r"\{\{a\}\} \(an equation"):
        fill({"a": 1}, paragraph(equation))
