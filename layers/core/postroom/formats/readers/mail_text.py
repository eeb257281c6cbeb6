"""Reads a mail as one document: its own text, then each attachment, with pages numbered throughout."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.conversation import turns_of
from postroom.formats.facts import Facts
from postroom.formats.media_types import IMAGE_FORMATS, sniff
from postroom.formats.readers import page_image, probe, read
from postroom.formats.readers.html import add_html
from postroom.formats.readers.mail import LOGO_PIXELS, Attachment, Mail
from postroom.formats.readers.mail_faults import not_read
from postroom.formats.readers.plain import add_text
from postroom.formats.readers.text_builder import Draft

if TYPE_CHECKING:
    from postroom.inference import Image


def read_mail(content: bytes, draft: Draft) -> None:
    mail = _with_wording(content, draft)
    _total(list(_readable(mail)))  # refuses a mail that is over a limit before any OCR starts
    for file in _documents(mail):
        try:
            text = read(file.content)
        except UnreadableDocument as error:
            draft.warnings.append(not_read(file.name, str(error)))
        else:
            draft.add(f"Attachment: {file.name}")
            draft.append(text)
            draft.warnings += [f"{file.name}: {warning}" for warning in text.warnings]


def probe_mail(content: bytes) -> Facts:
    draft = Draft()
    files = list(_readable(_with_wording(content, draft)))
    facts = [each for _, each in files]
    is_scanned = any(each.is_scanned for each in facts)
    chars = len(str(draft.finish("eml"))) + sum(
        len(file.name) + (each.char_count or 0) for file, each in files
    )
    return Facts(
        page_count=_total(files) or None,
        char_count=None if any(each.needs_ocr for each in facts) else chars,
        has_text_layer=chars > 0,
        is_scanned=is_scanned,
        is_conversation=bool(turns_of(draft.finish("eml"))),
        has_headings=any(unit.level for unit in draft.units) or any(each.has_headings for each in facts),
    )


def mail_page(content: bytes, number: int, longest_side: int, turn: float | None) -> "Image | None":
    for file, facts in _readable(Mail(content)):
        if number <= (facts.page_count or 0):
            return page_image(file.content, number, longest_side=longest_side, turn=turn)
        number -= facts.page_count or 0
    return None


def mail_page_count(content: bytes) -> int:
    return sum(facts.page_count or 0 for _, facts in _readable(Mail(content)))


def _with_wording(content: bytes, draft: Draft) -> Mail:
    mail = Mail(content)
    draft.warnings += [each.message for each in mail.unread]
    if mail.unread and not (mail.has_wording or mail.attachments):
        raise UnreadableDocument(" ".join(dict.fromkeys(draft.warnings[:5])))
    for passage in mail.passages:
        (add_html if passage.is_html else add_text)(passage.text, draft)
    return mail


def _total(files: list[tuple[Attachment, Facts]]) -> int:
    pages = sum(facts.page_count or 0 for _, facts in files)
    limits.PAGES.check(pages)
    limits.OCR_PAGES.check(sum(facts.page_count or 0 for _, facts in files if not facts.has_text_layer))
    return pages


def _readable(mail: Mail) -> Iterator[tuple[Attachment, Facts]]:
    for file in _documents(mail):
        with suppress(UnreadableDocument):
            yield file, probe(file.content)


def _documents(mail: Mail) -> Iterator[Attachment]:
    return (file for file in mail.attachments if not is_logo(file))


def is_logo(file: Attachment) -> bool:
    if file.is_inline and sniff(file.content) in IMAGE_FORMATS:
        from postroom.formats.readers.page_pictures import Pictures

        with suppress(UnreadableDocument):
            width, height = Pictures(file.content).size
            return width * height < LOGO_PIXELS
    return False
