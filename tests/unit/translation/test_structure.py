"""DOCX, Markdown and HTML keep their structure, and their sentences are translated whole."""

import re

import pytest

from postroom.errors import Rejected
from postroom.rendering import Template, render
from postroom.translation.memory import InProcessMemory
from postroom.translation.translator import Translator
from tests.scripted_translator import segments_asked, translator
from tests.word_files import (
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


def shout(text, _):
    return re.sub(r"<[^<>]*>|(.)", lambda match: match[0].upper() if match[1] else match[0], text)


@pytest.fixture
def translate(model):
    def translate(content, name, say=shout, locale="nl"):
        model.script(translator(say))
        source = content if isinstance(content, bytes) else content.encode()
        made = Translator(locale, model.inference, InProcessMemory()).document(source, name, "", "doc")
        assert name.endswith(made.extension)
        return made.content if isinstance(content, bytes) else made.content.decode()

    return translate


def test_a_sentence_with_one_bold_word_is_translated_whole(translate, model):
    source = word_file(paragraph("Please ", bold("pay"), run(" this ", '<w:lang w:val="en-GB"/>'), "today."))
    made = translate(source, "a.docx", lambda *_: "Gelieve vandaag te <g1>betalen</g1>.")
    assert segments_asked(model) == ["Please <g1>pay</g1> this today."]
    runs = [(each.text, each.bold) for each in opened(made).paragraphs[0].runs]
    assert runs == [("Gelieve vandaag te ", None), ("betalen", True), (".", None)]


def test_every_part_of_a_word_file_is_translated(translate):
    body = [paragraph("around ", text_box("box"), " it"), table(["cell", "12.50"])]
    notes = f"<w:footnote>{paragraph('note')}</w:footnote>"
    footer = paragraph("page ", field("PAGE", "1"), " of many")
    made = translate(
        word_file(*body, header=paragraph(bold("head")), footer=footer, footnotes=notes), "a.docx"
    )
    assert [words(made, name) for name in ("document", "header", "footer", "footnotes")] == [
        "AROUND BOX ITCELL12.50",
        "HEAD",
        "PAGE 1 OF MANY",
        "NOTE",
    ]
    assert rows(made) == [["CELL", "12.50"]]
    assert [each.get(W + "fldCharType") for each in part(made, "footer").iter(W + "fldChar")] == [
        "begin",
        "separate",
        "end",
    ]


def test_links_tabs_and_bookmarks_survive(translate, model):
    link = f'<w:hyperlink r:id="link">{run("our terms")}</w:hyperlink>'
    marks = '<w:bookmarkStart w:id="1" w:name="b"/>', '<w:bookmarkEnd w:id="1"/>'
    made = translate(
        word_file(paragraph("Read ", marks[0], link, marks[1], " first", "<w:r><w:tab/></w:r>", "Sign")),
        "a.docx",
    )
    assert segments_asked(model) == ["Read <g1>our terms</g1> first", "Sign"]
    assert paragraphs(made) == ["READ OUR TERMS FIRST\tSIGN"]
    assert [(each.text, each.address) for each in opened(made).paragraphs[0].hyperlinks] == [
        ("OUR TERMS", "https://example.org/")
    ]
    assert len(list(part(made).iter(W + "bookmarkStart", W + "bookmarkEnd"))) == 2


def test_language_and_direction_are_set(translate):
    made = translate(word_file(table(["Hello"])), "a.docx", lambda *_: "שלום", "he")
    assert part(made, "styles").find(f".//{W}lang").get(W + "bidi") == "he"
    assert all(part(made).find(f".//{W}{name}") is not None for name in ("bidi", "rtl", "bidiVisual"))
    assert part(translate(made, "a.docx", lambda *_: "Hallo")).find(f".//{W}bidi") is None
    assert (
        translate('<html lang="en"><p>a</p></html>', "a.html", locale="ar")
        == '<html lang="ar" dir="rtl"><p>A</p></html>'
    )


def test_a_translated_template_fills_as_before(translate):
    source = word_file(paragraph("Dear ", bold("{{na"), "me}}, pay {{#if late}}now{{else}}soon{{/if}}."))
    filled = render(Template(translate(source, "a.docx"), "docx"), {"name": "Ada", "late": True}).content
    assert paragraphs(filled) == ["DEAR Ada, PAY NOW."]
    assert [each.text for each in opened(filled).paragraphs[0].runs if each.bold] == ["Ada"]


@pytest.mark.parametrize("reply", ["Betaal <b2/>nu <x1/><b1/> aub", "Betaal <x1/> <b1/>nu<b2/> aub"])
def test_nothing_may_cross_a_condition(translate, reply):
    with pytest.raises(Rejected, match="out of its place"):
        translate("Pay {{#if a}}now {{a}}{{/if}} please", "a.md", lambda *_: reply)


def test_markdown_keeps_its_structure(translate, model):
    source = """\
---
title: kept
---
# The *first* part #

A sentence that runs
over two lines, with **bold**, `code`, [a link](https://example.org/a_b "tip") and <https://example.org>.

> - [x] quoted item
>   1. inner ![a logo](logo.png)

| name | price \\| tax |
|------|------:|
{{#each line_items}}
| item {{unit_price}} | 12.50 |
{{/each}}

{{#each tags}}
- tag {{this}}
{{/each}}

**From:** here
**To:** there

```
untouched code
```

<div>raw <b>html</b></div>
"""
    assert (
        translate(source, "a.md")
        == """\
---
title: kept
---
# THE *FIRST* PART #

A SENTENCE THAT RUNS OVER TWO LINES, WITH **BOLD**, `code`, [A LINK](https://example.org/a_b "tip") AND <https://example.org>.

> - [x] QUOTED ITEM
>   1. INNER ![A LOGO](logo.png)

| NAME | PRICE \\| TAX |
|------|------:|
{{#each line_items}}
| ITEM {{unit_price}} | 12.50 |
{{/each}}

{{#each tags}}
- TAG {{this}}
{{/each}}

**FROM:** HERE
**TO:** THERE

```
untouched code
```

<div>RAW <b>HTML</b></div>
"""
    )
    assert "The <g1>first</g1> part" in segments_asked(model)


def test_emphasis_that_stars_cannot_hold_in_japanese_becomes_html(translate):
    made = translate("It is **due** now", "a.md", lambda *_: "これは<g1>「期限」</g1>です", "ja")
    assert made == "これは<strong>「期限」</strong>です"


def test_html_keeps_its_structure(translate, model):
    source = """<!DOCTYPE html><html><head><title>hi</title><style>p { color: red }</style></head>
<p class=a>One <a href="/x?a&amp;b">linked <em>word</em></a>
 &amp; <code>code</code><br>more <img alt="a logo" src="l.png"></p><p translate="no">Name</p>
<table>{{#each a}}<tr><td>row {{b}}</td></tr>{{/each}}</table><script>if (a<b) go()</script></html>"""
    assert translate(source, "a.html") == (
        """<!DOCTYPE html><html lang="nl" dir="ltr"><head><title>HI</title><style>p { color: red }</style></head>
<p class=a>ONE <a href="/x?a&amp;b">LINKED <em>WORD</em></a> &amp; <code>code</code><br>MORE <img alt="A LOGO" src="l.png"></p><p translate="no">Name</p>
<table>{{#each a}}<tr><td>ROW {{b}}</td></tr>{{/each}}</table><script>if (a<b) go()</script></html>"""  # noqa: E501
    )
    assert "One <g1>linked <g2>word</g2></g1> & <x1/><b1/>more <x2/>" in segments_asked(model)


@pytest.mark.parametrize(
    ("name", "expected"), [("a.md", r"\# &lt;script>\*a\*"), ("a.html", "# &lt;script&gt;*a*")]
)
def test_the_models_words_add_no_markup(translate, name, expected):
    assert translate("Hello", name, lambda *_: "# <script>*a*").endswith(expected)
