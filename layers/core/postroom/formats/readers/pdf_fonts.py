"""Tells whether a PDF's fonts give the characters that their glyphs show."""

import re

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_NO_MEANING = re.compile(r"[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")


def is_garbled(textpage: pdfium.PdfTextPage, text: str) -> bool:
    """Whether the page's fonts fail to say which characters their glyphs are."""
    indexes = [match.start() for match in re.finditer(r"[^ \r\n]", text)]
    sample = indexes[:: len(indexes) // 60 + 1]
    meaningless = sum(not text[index].isspace() and bool(_NO_MEANING.match(text, index)) for index in sample)
    # Without a mapping pdfium takes a glyph's code for its character, which is sometimes right.
    unmapped = sum(raw.FPDFText_HasUnicodeMapError(textpage.raw, index) == 1 for index in sample)
    words = re.findall(r"[A-Za-z]{4,}", text) if unmapped else []
    reads = sum(word[1:].islower() and bool(re.search("[aeiou]", word)) for word in words) > len(text) / 30
    return meaningless > 0.15 * len(sample) or (unmapped > 0.15 * len(sample) and not reads)
