"""Which files of a mail or a ZIP are documents, and which only come with one."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from postroom.errors import LimitExceeded, NonRetryableError, UnreadableDocument
from postroom.formats.media_types import IMAGE_FORMATS, sniff
from postroom.formats.readers import probe, read, unwrapped
from postroom.formats.readers.mail import Attachment, Mail, Passage
from postroom.formats.readers.mail_faults import Fault, Unread, not_read
from postroom.formats.readers.mail_text import is_logo
from postroom.formats.text import PageInfo, Text
from postroom.patterns import lazy_pattern
from postroom.splitting.containers import Member, Unpacker
from postroom.splitting.einvoices import Carried, CarriedBy
from postroom.splitting.headings import PAYABLE
from postroom.splitting.page_signs import Signs, amounts_in, shows
from postroom.splitting.pieces import Aside, Division, Piece
from postroom.splitting.vocabulary import AMOUNT, fold

_LONGEST_NAME = 60  # bytes
_BANNER = "an advertisement in the mail's body"
_FEW = 3  # a covering note has fewer amounts
_ISDOC_MANIFEST = lazy_pattern(rb"(?s).{0,300}<(?:\w+:)?manifest [^>]{0,300}http://isdoc\.cz/.{0,1000}")


@dataclass(eq=False)
class _File:
    member: Member
    format: str = ""
    fault: str = ""  # why it cannot be read
    text: Text | None = None  # a scan's is left to its own run
    carried: list[Carried] = field(default_factory=list)
    twin: Carried | None = None  # XML that came beside it

    @cached_property
    def signs(self) -> Signs | None:
        """The signs of the file's first page; None if it has no text."""
        if not self.text or not self.text.units:
            return None
        units = [unit for unit in self.text.units if unit.page == self.text.units[0].page]
        return Signs(PageInfo(1), units)

    @cached_property
    def words(self) -> str:
        return fold(str(self.text or ""))

    @cached_property
    def _scanned_words(self) -> str | None:
        try:
            return fold(str(read(self.member.content)))
        except NonRetryableError:
            return None

    def tells_of(self, invoice: Signs) -> bool:
        """Whether the file shows the invoice's number, or its total where the number cannot be relied on."""
        is_scan = not (self.text or self.fault)
        words = self._scanned_words if is_scan else self.words
        if words is None:  # its own reading will fail too, and bring a person
            return True
        if any(shows(words, number) for number in invoice.numbers):
            return True
        is_vague = is_scan or not invoice.numbers or _is_a_note_on(invoice, words)
        return is_vague and bool(invoice.totals & amounts_in(words))

    @property
    def stem(self) -> str:
        return PurePosixPath(self.member.name.replace("\\", "/")).stem

    @property
    def is_business(self) -> bool:
        return bool(self.carried or (self.signs and self.signs.kind != "other"))


def divide_zip(content: bytes, carried_by: CarriedBy, *, seeks_invoices: bool = True) -> Division:
    division = Division()
    files = _documents(list(Unpacker().zip(content)), division, carried_by, seeks_invoices)
    if not files:
        raise UnreadableDocument("The ZIP file holds no document.")
    division.pieces = _pieces(files)
    return division


def divide_mail(content: bytes, carried_by: CarriedBy, *, seeks_invoices: bool = True) -> Division:
    mail, division = Mail(content), Division()
    files = _documents(list(Unpacker().mail(mail)), division, carried_by, seeks_invoices)
    bodies = [_as_file(passage, carried_by) for passage in mail.passages]
    unread = _account_for_rest(mail, bodies, files, division, carried_by)
    files = [*(invoices := _invoices_among(bodies, files)), *files]
    readable = [file for file in files if not file.fault]
    # As a part, each is a mail of its own, whose run gives the same reason.
    files += [_File(Member(each.name or "unread", each.as_part().as_bytes())) for each in unread]
    # Read as a whole, a mail's large picture would be taken for the invoice, and its body for a note.
    is_hidden = bool(invoices) and any(file.is_inline and not is_logo(file) for file in mail.attachments)
    is_hidden |= bool(readable) and any(each.reason == _BANNER for each in division.aside)
    if len(readable) > 1 or is_hidden or any(x.member.is_zipped or len(x.carried) > 1 for x in readable):
        division.pieces = _pieces(files)
    else:
        division.in_reserve = _pieces(files)
    return division


def whole_mail(content: bytes, carried_by: CarriedBy) -> Division:
    """What is not read of a mail that is taken as one document."""
    mail, division = Mail(content), Division()
    files = [_examined(Member(*file), carried_by) for file in mail.attachments if not is_logo(file)]
    _account_for_rest(
        mail, [_as_file(each, carried_by) for each in mail.passages], files, division, carried_by
    )
    return division


def _documents(
    members: list[Member], division: Division, carried_by: CarriedBy, seeks_invoices: bool
) -> list[_File]:
    """What only comes with an invoice, such as a timesheet, may be the very document where another kind is read."""
    first: dict[bytes, Member] = {}
    for member in members:
        if member.is_system_file:
            division.aside.append(Aside(member.name, "a file of the operating system"))
        elif member.is_zipped and _ISDOC_MANIFEST.fullmatch(member.content):
            division.aside.append(Aside(member.name, "the list of the archive's files"))
        elif is_logo(Attachment(*member[:3])):
            division.aside.append(Aside(member.name, "a logo"))
        elif (same := first.setdefault(member.content or member.name.encode(), member)) is not member:
            division.aside.append(Aside(member.name, f"a copy of {same.name}"))
    files = [_examined(member, carried_by) for member in first.values()]
    for file in list(files):
        others = [other for other in files if other is not file]
        if reason := _as_twin(file, others) or _as_enclosure(file, others if seeks_invoices else []):
            files.remove(file)
            division.aside.append(Aside(file.member.name, reason))
    return files


def _examined(member: Member, carried_by: CarriedBy) -> _File:
    file = _File(member)
    try:
        file.format = sniff(content := unwrapped(member.content))
        facts = probe(content)
        if facts.format == "zip":  # one that was not unpacked: this says why, or else reading it does
            list(Unpacker().zip(content))
        file.carried = carried_by(content) if facts.has_einvoice else []
        if not facts.is_scanned or (member.is_inline and file.format in IMAGE_FORMATS):
            file.text = read(content)
    except (UnreadableDocument, LimitExceeded) as error:
        file.fault = str(error)
    return file


def _as_twin(file: _File, others: list[_File]) -> str:
    """The reason to set XML aside if another file is the same invoice, else "". Pairs it with its PDF."""
    if file.format != "xml" or len(file.carried) != 1:
        return ""
    [xml] = file.carried
    for other in others:
        if any(map(xml.is_same, [*other.carried, *filter(None, [other.twin])])):
            return f"the same e-invoice as {other.member.name}"
    for other in others:
        if other.format == "pdf" and not (other.fault or other.carried or other.twin) and _shows(other, file):
            other.twin = xml
            return f"the e-invoice of {other.member.name}, and read with it"
    return ""


def _shows(pdf: _File, xml: _File) -> bool:
    if not (pdf.text and pdf.signs):
        return pdf.stem == xml.stem
    [invoice] = xml.carried
    if pdf.signs.kind not in (invoice.kind, "receipt", "other"):
        return False
    return fold(invoice.number) in pdf.signs.numbers or invoice.is_shown_by(pdf.text)


def _as_enclosure(file: _File, others: list[_File]) -> str:
    if file.fault or file.carried or not file.text or file.format == "eml":
        return ""
    has_amounts = bool(AMOUNT.search(file.words))
    has_sums = file.signs and (file.signs.has_total or len(file.signs.amounts) > 1)
    if file.member.is_inline and file.format in IMAGE_FORMATS and not has_sums and not file.is_business:
        return _BANNER if has_amounts else "a picture in the mail's body"
    companions = [other for other in others if other.is_business or not (other.text or other.fault)]
    if not (companions and file.signs):
        return ""
    numbers = (number for other in companions if other.signs for number in other.signs.numbers)
    cites_one = any(map(file.signs.shows, numbers))
    if file.signs.is_enclosure and (cites_one or not (file.is_business and file.signs.numbers)):
        return "terms, a timesheet or another enclosure"
    if file.is_business:
        return ""
    if cites_one:
        return "details of another document"
    return "" if has_amounts or file.member.is_zipped else "it names no amount"


def _as_file(passage: Passage, carried_by: CarriedBy) -> _File:
    start = "<!doctype html><meta charset=utf-8>" if passage.is_html else ""
    return _examined(Member("body", f"{start}{passage.text}".encode(errors="replace")), carried_by)


def _invoices_among(bodies: list[_File], files: list[_File]) -> list[_File]:
    """The bodies that are invoices other than those attached, and so no covering notes."""
    invoices: dict[_File, Signs] = {}
    # Of a note and the invoice that it passes on, the invoice has more amounts.
    for body in sorted(bodies, key=lambda body: -len(body.signs.amounts) if body.signs else 0):
        signs = body.signs
        if not (signs and _asks_for_money(signs) and signs.numbers):
            continue
        fuller = (each for each, its in invoices.items() if len(signs.amounts) < min(len(its.amounts), _FEW))
        is_repeated = any(signs.numbers & x.numbers and signs.totals & x.amounts for x in invoices.values())
        if not is_repeated and not any(file.tells_of(signs) for file in (*fuller, *files)):
            invoices[body] = signs
    return [body for body in bodies if body in invoices]


def _is_a_note_on(note: Signs, words: str) -> bool:
    """A note may shorten or mistake the number. Next month's invoice for the same sum has a date and its own."""
    ends = (digits for number in note.numbers for digits in re.findall(r"\d{3,}", number)[-1:])
    return len(note.amounts) < _FEW and (not note.has_date or any(each in words for each in ends))


def _account_for_rest(
    mail: Mail, bodies: list[_File], files: list[_File], division: Division, carried_by: CarriedBy
) -> list[Unread]:
    """Names in the division all of the mail that is not read. Gives those bytes that are none of `files`."""
    unread = list(mail.unread)
    for what, passage in mail.unshown:
        signs = _as_file(passage, carried_by).signs if AMOUNT.search(passage.text) else None
        if signs and _asks_for_money(signs) and not any(file.tells_of(signs) for file in (*bodies, *files)):
            unread.append(Unread("", passage.text.encode(errors="replace"), Fault.UNSHOWN))
        elif (aside := Aside(what, "mail programs do not show it")) not in division.aside:
            division.aside.append(aside)
    division.aside += [Aside(*each) for each in mail.aside]
    division.unread = [not_read(file.member.name, file.fault) for file in files if file.fault]
    division.unread += [each.message for each in unread]
    return unread


def _asks_for_money(signs: Signs) -> bool:
    return signs.kind in PAYABLE and signs.has_total


def _pieces(files: list[_File]) -> list[Piece]:
    pieces = []
    taken: Counter[str] = Counter()
    for file in files:
        name = re.sub(r"\W+", "-", unicodedata.normalize("NFC", file.stem)).strip("-")
        name = name.encode(errors="ignore")[:_LONGEST_NAME].decode(errors="ignore") or "file"
        taken[name.casefold()] += 1
        # No name has a dot, so a numbered one cannot meet another.
        stem = f".part-{name}" + (f".{count}" if (count := taken[name.casefold()]) > 1 else "")
        content = file.member.content
        if file.twin:
            from postroom.splitting.page_files import with_einvoice

            content = with_einvoice(unwrapped(content), file.twin.xml)
        pieces.append(Piece(stem, content, extension=PurePosixPath(file.member.name).suffix[1:].lower()))
    return pieces
