"""In Markdown and HTML, a value stays text wherever it stands."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from postroom.errors import InvalidInput
from postroom.rendering import Template, render

MARKUP = st.lists(
    st.sampled_from([*"\\`*_[]()<>!#|~&;-+=:/. 1a\n", "<b>", "&amp;", "1. ", "http://a", "a@b.c"]), max_size=8
)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def fill(source, format, **data):
    return render(Template(source.encode(), format), data).content.decode()


@settings(max_examples=150)
@given(MARKUP.map("".join).filter(str.strip))
def test_a_value_adds_no_markup_to_markdown(value):
    source = "# {{a}}\n\n{{a}}\n\n- {{a}}\n\n| h |\n|---|\n| {{a}} |\n\n<div>\n{{a}}\n</div>\n\nx {{a}} y\n"
    page = html.fromstring(f"<main>{PARSER.render(fill(source, 'md', a=value))}</main>")
    assert (
        " ".join(each.tag for each in page.iter() if each.tag != "br")
        == "main h1 p ul li table thead tr th tbody tr td div p"
    )
    shown = {
        "".join(each.text_content().split()) for each in page.xpath("//h1 | //p[1] | //li | //td | //div")
    }
    assert shown == {"".join(value.split())}


def test_markdown_escapes_no_more_than_it_must():
    assert (
        fill("{{a}} {{b}} `{{c}}`", "md", a="A & B <1", b="-45.00 a_b (x)", c="*")
        == "A & B <1 -45.00 a_b (x) `*`"
    )


def test_a_line_of_block_tags_leaves_no_line():
    source = "| n |\r\n|---|\r\n{{#if a}}{{#each a}}\r\n| {{this}} |\r\n  {{/each}}{{/if}}\r\n\r\nend"
    assert fill(source, "md", a=[1, 2]) == "| n |\n|---|\n| 1 |\n| 2 |\n\nend"


def test_a_value_adds_no_markup_to_html():
    value = "\"'><script>\nx"
    page = html.fromstring(
        fill("<p title='{{a}}'><a href=\"/q?a={{a}}\">{{a}}</a> <{{b}}></p>", "html", a=value, b="hr")
    )
    assert [each.tag for each in page.iter()] == ["p", "a", "br"]
    assert page.get("title") == value
    assert page[0].get("href") == "/q?a=%22%27%3E%3Cscript%3E%0Ax"


@pytest.mark.parametrize(
    ("source", "format", "value"),
    [
        ('<a href="{{a}}">x</a>', "html", " JavaScript:go()"),
        ("[x]({{a}})", "md", "javascript:go()"),
        ("<script>var a = {{a}}</script>", "html", "1"),
        ('<p onclick="{{a}}">', "html", "1"),
        ("<p class={{a}}>", "html", "x y"),
        ('<p style="color: {{a}}">', "html", "red; background: url(x)"),
        ("`{{a}}`", "md", "`<b>`"),
    ],
)
def test_a_value_that_would_be_code_is_refused(source, format, value):
    with pytest.raises(InvalidInput, match=r"\{\{a\}\} \(line 1\)"):
        fill(source, format, a=value)


def test_a_template_in_another_encoding_comes_out_as_utf8():
    source = '<meta charset="utf-16"><style>@media print{p{color:red}}</style><p>Grüße, {{a}}</p>'
    filled = render(Template.of(source.encode("utf-16"), "letter"), {"a": "請"})
    assert filled.extension == "html"
    assert filled.content.decode() == source.replace("utf-16", "utf-8").replace("{{a}}", "請")


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7", b"\xd0\xcf\x11\xe0"])
def test_other_files_are_no_templates(content):
    with pytest.raises(InvalidInput, match=r"form\.doc"):
        Template.of(content, "form.doc")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_line_of_block_tags_disappears_whatever_ends_it(ending):
    source = ending.join(["{{#each rows}}", "- {{this}}", "{{/each}}", ""])
    assert fill(source, "markdown", rows=["a", "b"]) == "- a\n- b\n"
