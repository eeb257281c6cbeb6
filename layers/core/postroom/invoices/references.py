"""The earlier invoices that a text names, and whether it says that it credits or replaces them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from postroom.formats.printed import Convention, find_dates
from postroom.formats.printed.sentences import Sentence, find_sentences
from postroom.formats.printed.term_words import WORD_START, any_of
from postroom.patterns import lazy_pattern

_INVOICE = any_of(
    "invoice, invoices, *rechnung, *rechnungen, *rechnungs, *rechnungsn*, re nr, rg nr, ursprungsbeleg, originalbeleg",
    "original document, facture, factures, *factuur, *facturen, *factuurn*, factura, facturas, fattura, fatture, fatt",
    "ft, fatura, faktura, faktury, fakture, fakturan*, lasku, laskuun",
)
_CREDITS = any_of(
    "credit, credits, credited, crediting, refund*, revers*, gutschrift, *gutschrift, gutgeschrieben, avoir",
    "creditnota, creditfactuur, credit*ring, crediteren, gecrediteerd, credito, abono, abona, kredit*",
)
_REPLACES = any_of(
    "replaces, replacing, we replace, replacement, supersedes, corrects, correct*ng, correction, amends, cancels",
    "we cancel, hereby cancel, cancel*ation, voids, storno, in place of, instead of, ersetzt, ersetzen",
    "ersatz, *korrektur, korrigiert",
    "korrigieren, berichtigt, berichtigen, *berichtigung, storniert, stornieren, stornierung, anstelle",
    "remplace, remplacement, annule, annulant, annulation, rectifie, corrige, vervangt, vervanging, correctie",
    "corrigeert, annuleert, annulering, sustituye, sustitucion, reemplaza, anula, anulacion, rectifica",
    "rectificacion, sostituisce, sostituzione, annulla, annullamento, rettifica, substitui",
)
_IS_REPLACED = any_of(
    "is hereby cancel*ed, is hereby replaced, is cancel*ed, has been cancel*ed, is void",
    "is replaced by this, is superseded by this",
    "hiermit storniert, hiermit ersetzt, wird storniert, ist storniert, wurde storniert, durch diese*",
    "est annulee, komt te vervallen, komt hiermee te vervallen, queda anulada, e annullata",
)
# Beside `invoice`, these make it another one.
_EARLIER = any_of(
    "original, orig, related, linked, reference*, ref, credited, cancel*ed, replaced, ursprung*, original*, bezug*",
    "stornierte*, origine, initiale, liee, concernee, annulee, oorspronkelijk*, originele, gecrediteerde, betreft",
    "rectificada*, que rectifica, anulada, origen, collegata, rif, riferimento, korygowan*, puvodni, avser",
)
_TO = any_of(
    "to, for, of, on, against, re, zu, zur, zum, fur, auf, der, sur, de, a, op, voor, van, di, su",
    "della, alla, do, till",
)
_OPENS_WITH_TO = any_of(
    "against, applies to, applied to, relates to, relating to, refers to, zu, zur, for, sur, op"
)
_BETWEEN = any_of(
    "the, our, your, die, unsere*, ihre*, la, notre, votre, onze, uw, nuestra, ns, nostra, tax, vat"
)
_NUMBER = any_of("number, numbers, no, nos, nr, n, num, nummer, nummern, numero, id")
# A clause with one of these is about another paper, a later invoice, or what may yet happen.
_OTHER = any_of(
    "not, if, new, next, pro forma, draft, replaced by(?! this), superseded by(?! this), nicht, keine, falls, neue*",
    "nachste*, proforma*, ersetzt durch(?! diese), durch(?! diese), pas, nouvelle, prochaine, remplacee par, niet",
    "nieuwe, volgende, vervangen door, nueva, proxima, no sustituye, non, nuova, prossima",
)
_CODE = lazy_pattern(
    r"(?:[A-Z]{1,4} (?=\d))?(?=[\w./-]{0,30}\d)(?!\d+\.\d\d(?![\w./-]))[^\W_º][\w./-]{0,39}+"
    r"(?:(?<=\d)(?: \d{3,}+(?![\w,:]|\.\d)| / \d{2,4}\b(?![\w,:.-]\d)))?(?![\w%]|,\d| ?[%€$£])"
)
_CODE_OF_INVOICE = lazy_pattern(r"(?:inv|re|rg|fa|fac|fv|f)\W?\d")
_TO_CODE = lazy_pattern(rf"(?:[ .:#°º-]|{_NUMBER}|{_EARLIER}|\bd'|\bde\b|\bdi\b){{0,12}}")
_TO_NEXT_CODE = lazy_pattern(
    r"(?: \(?(?:of|dated|from|vom|du|van|d\.d\.|del?|de fecha)? ?~+\)?)?(?:,? (?:and|und|et|en|y|e|sowie|&) |, ?| / )"
    r"(?:(?:no|nr|n)[.°] ?|#)?"
)
_LEAD = lazy_pattern(f"{WORD_START}(?:{_INVOICE}|{_CREDITS}|{_REPLACES}|{_EARLIER}|{_OPENS_WITH_TO})")
_DIGIT = lazy_pattern(r"\d")


class Mention(NamedTuple):
    """A code that may be an invoice's number."""

    number: str
    span: tuple[int, int]
    is_invoice: bool  # it is called one, or starts as such numbers do
    is_earlier: bool  # the words around it make it another document's, and not the text's own
    is_replaced: bool  # the text says that it cancels, corrects or replaces it


def find_mentions(string: str, convention: Convention) -> list[Mention]:
    sentences = find_sentences(string, lambda plain: _DIGIT.search(plain) and _LEAD.search(plain))
    return [each for sentence in sentences for each in _mentions_in(sentence, convention)]


def referred_to(mentions: list[Mention], own: str, *, corrects: bool) -> list[Mention]:
    """Those that a document credits or replaces, each once. If it `corrects` by its kind, to name one is enough."""
    others = [each for each in mentions if _bare(each.number) not in ("", _bare(own))]
    said = [
        each
        for each in others
        if (each.is_earlier and (corrects or each.is_replaced))
        or (each.is_replaced and _shape(each.number) == _shape(own) != "0")
    ]
    found = said or [each for each in others if corrects and own and each.is_invoice]
    return list({_bare(each.number): each for each in found}.values())


def _mentions_in(sentence: Sentence, convention: Convention) -> Iterator[Mention]:
    label = f"{sentence.label} " if _CODE.match(sentence.text) else ""
    text, plain = _without_dates(" " * len(label) + sentence.text, convention), label + sentence.plain
    done = 0
    for lead in _LEAD.finditer(plain):
        link = _TO_CODE.match(plain, lead.end())
        if not (link and link.end() >= done and (code := _CODE.match(text, link.end()))):
            continue
        is_named = bool(re.fullmatch(_INVOICE, lead[0])) and not _is_own_title(plain, lead)
        before = re.split(r"[;(]|, (?!\d)", plain[: lead.start() if is_named else code.start()])[-1][-90:]
        after = re.split(r"[;,] ", plain[code.end() :])[0]
        if re.search(_OTHER, f"{before} {lead[0]} {after[:30]}") or re.match(r" (?:of|von|de) \d\W*$", after):
            continue
        is_invoice = is_named or bool(_CODE_OF_INVOICE.match(plain, code.start()))
        is_replaced = _ends_with(_REPLACES, before) or bool(is_named and re.search(_IS_REPLACED, after[:60]))
        if is_named:
            is_earlier = is_replaced or _is_earlier(before, plain[lead.start() : code.start()])
        else:  # `Storno RE-7` may be a title, and `Storno zu RE-7` is none
            is_earlier = is_invoice and _ends_with(f"(?:{_CREDITS}|{_REPLACES}).{{0,8}}{_TO}", before)
        for each in _listed(text, code):
            number, start, done = each[0].rstrip("./-"), each.start() - len(label), each.end()
            yield Mention(
                number, sentence.span(start, start + len(number)), is_invoice, is_earlier, is_replaced
            )


def _without_dates(text: str, convention: Convention) -> str:
    for day in find_dates(text, convention):
        if not re.search(r"[\w/-]$", text[: day.start]) and not text[day.start : day.end].isdigit():
            text = text[: day.start] + "~" * (day.end - day.start) + text[day.end :]
    return text


def _is_own_title(plain: str, word: re.Match[str]) -> bool:
    """Whether `invoice` is part of a name such as `credit invoice` or `Stornorechnung`."""
    name = plain[max(0, word.start() - 14) : word.end()]
    return bool(re.search(r"(?:credit ?|cancellation |corrective |storno-?|korrektur-?)[a-z]+$", name))


def _ends_with(verbs: str, before: str) -> bool:
    small = rf"{_TO}|{_BETWEEN}|{_EARLIER}|\b(?:wir|hiermit|note|nota|memo|previous|earlier|wij|totale?|parziale)\b"
    return bool(re.search(rf"(?:{verbs})(?:[ :']*(?:{small})){{0,5}}[ :#.-]*$", before))


def _is_earlier(before: str, label: str) -> bool:
    """As in `original invoice`, `credit for invoice` and `against invoice`, but not `credit note / invoice no.`"""
    is_credited = _ends_with(rf"{_CREDITS}(?:.{{0,40}}{_TO})?", before)
    is_for = re.match(rf"\W*{_OPENS_WITH_TO}(?: {_BETWEEN})?[ :]*$", before)
    is_qualified = re.search(_EARLIER, label) or re.search(
        rf"{_EARLIER}(?:[ .:-]|{_TO}|{_BETWEEN})*$", before
    )
    return bool(is_credited or is_for or is_qualified)


def _listed(text: str, first: re.Match[str]) -> Iterator[re.Match[str]]:
    """A code, and those of the same shape that are listed after it."""
    code: re.Match[str] | None = first
    while code and _shape(code[0]) == _shape(first[0]):
        yield code
        link = _TO_NEXT_CODE.match(text.lower(), code.end())
        code = _CODE.match(text, link.end()) if link else None


def _shape(code: str) -> str:
    return re.sub(r"\d+", "0", code.rstrip("./-"))


def _bare(number: str) -> str:
    return re.sub(r"[\W_]", "", number).lower().lstrip("0")
