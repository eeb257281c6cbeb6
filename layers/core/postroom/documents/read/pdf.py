"""PDF: each page from its text layer, or by OCR where that is missing or garbled."""

from contextlib import closing

from postroom.documents.facts import Facts
from postroom.documents.read.draft import Draft
from postroom.documents.read.layout import line_text
from postroom.documents.read.pdf_file import open_pdf
from postroom.documents.read.pdf_words import PageWords, page_text


def read_pdf(content: bytes, draft: Draft) -> None:
    with open_pdf(content) as pdf:
        for page in pdf:
            with closing(page), closing(page.get_textpage()) as textpage:
                words = PageWords(page, textpage, page_text(textpage))
            draft.start_page(*words.size)
            for line in words.lines():
                text = line_text(line)
                draft.add(text, "row" if "\t" in text else "line", words=tuple(line))


def probe_pdf(content: bytes) -> Facts:
    with open_pdf(content) as pdf:
        chars = 0
        for page in pdf:
            with closing(page), closing(page.get_textpage()) as textpage:
                chars += textpage.count_chars()
        return Facts(page_count=len(pdf), char_count=chars, has_text_layer=chars > 0, is_scanned=not chars)
