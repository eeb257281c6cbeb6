"""What is asked of the model, what is believed, and what is remembered."""

import re

import pytest

from postroom.errors import InvalidInput, Rejected
from postroom.formats.locales import check_locale
from postroom.inference import Inference, NoModel
from postroom.rendering import Template
from postroom.translation.memory import InProcessMemory, Term
from postroom.translation.translator import Translator
from tests.scripted_model import Stopped, Unenforced
from tests.scripted_translator import asked, segments_asked, translator

NO_MODEL = Inference({})


def translate(text, inference, memory=None, locale="nl", owner="doc"):
    made = Translator(locale, inference, memory or InProcessMemory()).document(b"%PDF-", "a.pdf", text, owner)
    return made.content.decode().removesuffix("\n")


@pytest.mark.parametrize(
    "value",
    [
        "€1.234,50", "-0,30", "3 038,14 EUR", "USD 1,200.00", "21%", "2026-03-04", "03/04/2026", "4 March 2026",
        "March 4, 2026", "2026年3月4日", "NL91 ABNA 0417 1643 00", "NL91ABNA0417164300", "INV-2026/0042", "12:30",
        "https://example.org/a?b=c", "billing@example.org", "{{ due date }}", "<x1/>", "１２３",
    ],
)  # fmt: skip
def test_the_model_never_sees_a_protected_value(model, value):
    model.script(translator())
    assert translate(f"Please note {value}, thanks.", model.inference) == f"«nl Please note {value}, thanks.»"
    assert segments_asked(model) == ["Please note <x1/>, thanks."]


def test_a_value_may_move_and_a_month_may_become_a_number(model):
    model.script(translator(lambda *_: "3月に<x2/>へ<x1/>を支払う"))
    assert translate("Pay €5 to A-1 in March", model.inference, locale="ja") == "3月にA-1へ€5を支払う"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (translator(lambda *_: "Betaal nu"), "loses the protected <x1/>"),
        (translator(lambda *_: "Betaal € 999,00 nu"), "loses the protected <x1/>"),
        (translator(lambda *_: "Betaal <x1/> of 999,00"), "adds '999,00'"),
        (translator(lambda *_: "Betaal <x1/>0"), "alters a protected value"),
        (translator(lambda *_: "Betaal -<x1/>"), "alters a protected value"),
        (translator(lambda *_: "Betaal <x1/> en <x1/>"), "repeats <x1/>"),
        (translator(lambda *_: "Betaal <x1/> op https://example.org"), "adds 'https"),
        (translator(lambda *_: "Betaal <x1/> {{iban}}"), "adds '{{'"),
        (translator(lambda *_: "<x1/>"), "is empty"),
        (translator(lambda *_: None), "drops this segment"),
        (Unenforced("Sorry, I cannot."), "not JSON"),
        (Unenforced({"translation": "x"}), "no list"),
    ],
)
def test_an_unusable_reply_is_retried_once_then_refused_and_not_remembered(model, reply, reason):
    model.script(reply)
    memory = InProcessMemory()
    with pytest.raises(Rejected, match=re.escape(reason)):
        translate("Pay €120.00 now", model.inference, memory)
    assert len(model.requests) == 2
    assert reason in asked(model.requests[1])["segments"][0]["problem"]
    assert not memory.look_up("nl", ["Pay <x1/> now"], "doc")


def test_only_the_faulty_segment_is_asked_again(model):
    model.script(translator(lambda text, _: None if text == "Two" else "Een"), translator(lambda *_: "Twee"))
    assert translate("One\tTwo\n\nOne", model.inference) == "Een\tTwee\n\nEen"
    assert segments_asked(model) == ["One", "Two", "Two"]


def test_a_reply_that_is_cut_short_is_asked_in_halves(model):
    model.script(Stopped("max_tokens"), translator())
    assert translate("One\nTwo", model.inference) == "«nl One»\n«nl Two»"


def test_long_japanese_is_split_at_sentence_ends_and_nothing_is_lost(model):
    sentences = [f"これは{chr(0x4E00 + n)}についての、とても長い説明の文です。" for n in range(2000)]
    model.script(translator(lambda text, _: text.replace("文", "章")))
    assert translate("".join(sentences), model.inference, locale="zh") == "".join(sentences).replace(
        "文", "章"
    )
    assert len("".join(sentences)) >= 40_000 and len(model.requests) > 4
    assert all(segment.endswith("。") and len(segment) <= 1500 for segment in segments_asked(model))


def test_text_without_any_sentence_end_is_split_too(model):
    text = "".join(chr(0x4E00 + n) for n in range(4000))
    model.script(translator(lambda text, _: text))
    assert translate(text, model.inference, locale="zh") == text
    assert max(map(len, segments_asked(model))) == 1500


def test_a_sentence_wrapped_over_lines_is_translated_whole(model):
    model.script(translator())
    translate("Terms\nThe goods remain our property until they are\npaid in full.\nThanks", model.inference)
    assert segments_asked(model) == [
        "Terms",
        "The goods remain our property until they are paid in full.",
        "Thanks",
    ]


def test_a_documents_text_is_remembered_for_that_document_alone(model):
    model.script(translator())
    memory = InProcessMemory()
    translate("A private matter", model.inference, memory, owner="a")
    assert translate("A private matter", NO_MODEL, memory, owner="a") == "«nl A private matter»"
    with pytest.raises(NoModel, match="no model configured"):
        translate("A private matter", NO_MODEL, memory, owner="b")


def test_a_correction_wins_over_shipped_wording_and_the_model():
    memory = InProcessMemory()
    memory.remember("es-MX", {"Total": "del modelo"}, None)

    def total():
        return Translator("es-MX", NO_MODEL, memory).template(
            Template(b"Total", "md"), None, {"Total": "incluido"}
        )

    assert total().content == b"incluido"
    memory.correct("es", "Total", "corregido")
    assert total().content == b"corregido"


def test_a_correction_that_loses_a_value_is_passed_over_with_a_warning(model):
    model.script(translator())
    memory = InProcessMemory()
    memory.correct("nl", "Pay <x1/>", "Betaal")
    dutch = Translator("nl", model.inference, memory)
    assert dutch.template(Template(b"Pay {{a}}", "md"), None).content.decode() == "«nl Pay {{a}}»"
    assert "loses the protected" in dutch.warnings[0]


def test_the_glossary_is_sent_and_checked(model):
    terms = [
        Term("invoice", "nota", "nl"),
        Term("invoice run", "facturatie"),
        Term("run", "x", "es"),
        Term("Cloud 9", "Cloud 9"),
    ]
    model.script(translator())
    said = translate(
        "Two invoices, an invoice run, a run on Cloud 9", model.inference, InProcessMemory(terms[1:]), "nl-BE"
    )
    assert said == "«nl-BE Two invoices, an facturatie, a run on Cloud 9»"
    assert [term["source"] for term in asked(model.requests[0])["glossary"]] == ["invoice run", "Cloud 9"]
    model.script(translator(lambda *_: "Twee facturen"))
    with pytest.raises(Rejected, match="glossary has 'nota' for 'invoice'"):
        translate("Two invoices", model.inference, InProcessMemory(terms), "nl-BE")


def test_an_entry_that_the_glossary_has_outdated_is_translated_again(model):
    memory = InProcessMemory([Term("invoice", "nota", "nl")])
    memory.remember("nl", {"Your invoice": "Uw factuur"}, "doc")
    model.script(translator())
    assert translate("Your invoice", model.inference, memory) == "«nl Your nota»"
    assert translate("Your invoice\nInvoice", NO_MODEL, memory) == "«nl Your nota»\nNota"


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("JA", "ja"),
        (" es_mx", "es-MX"),
        ("ZH-hant-tw", "zh-Hant-TW"),
        ("es-419", "es-419"),
        ("nl-JP", "nl-JP"),
    ],
)
def test_locales_in_any_letter_case(typed, canonical):
    assert check_locale(typed) == canonical


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("jp", "did you mean 'ja'"),
        ("Dutch", "BCP 47"),
        ("../x", "BCP 47"),
        ("en-XY", "region"),
        ("", "BCP 47"),
    ],
)
def test_what_is_no_locale_is_refused(typed, reason):
    with pytest.raises(InvalidInput, match=reason):
        check_locale(typed)
