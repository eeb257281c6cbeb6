"""ISO 20022's camt.052, .053 and .054. Elements go by their local names, so that every version reads alike."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple, cast

from lxml import etree

from postroom.errors import InvalidInput
from postroom.formats import limits
from postroom.formats.readers.xml import Element, elements_at, local_name
from postroom.invoices.statements.lines import Entry, Line
from postroom.invoices.statements.pages import (
    GERMAN_RETURNS,
    MAX_TEXT,
    WANTED,
    Balance,
    Format,
    Page,
    Progress,
    account_number,
    cleaned,
    damaged,
    day_after,
    reference,
    references,
)
from postroom.patterns import lazy_pattern

_FORMATS: dict[str, Format] = {"Rpt": "camt.052", "Stmt": "camt.053", "Ntfctn": "camt.054"}
_MISTAKES = {
    "CstmrCdtTrfInitn": "a payment file (pain.001)",
    "CstmrDrctDbtInitn": "a file of direct debits (pain.008)",
    "CstmrPmtStsRpt": "a bank's status report (pain.002)",
}
_BLOCK = 65_536
_LONGEST_PATH = 80  # none that is read is longer
_SIGNS = {"CRDT": 1, "DBIT": -1}
_TRUE = ("true", "1")
# Returned, cancelled, unpaid and reversed transfers, direct debits, cheques and card payments.
_RETURNS = frozenset({"RRTN", "RPCR", "ARET", "AREV", "UPDD", "PRDD", "RCDD", "UPCQ", "CQRV", "UPCT"})
_GERMAN_CODE = lazy_pattern(r"[A-Z]{4}\+(\d{3})\b")
_AMOUNT = lazy_pattern(r"\+?(?=\.?\d)0*\d{0,15}(?:\.\d{0,5}0*)?", re.ASCII)
_CURRENCY = lazy_pattern("[A-Z]{3}")
_DAY = lazy_pattern(r"[12]\d{3}-\d\d-\d\d(?!\d)")
_IBAN = lazy_pattern(r"[A-Z]{2}\d\d")
_DETAIL_AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/CntrValAmt/Amt", "AmtDtls/InstdAmt/Amt")
_WORDS = (
    "RmtInf/Ustrd",
    "RmtInf/Strd/CdtrRefInf/Ref",
    "RmtInf/Strd/RfrdDocInf/Nb",
    "RmtInf/Strd/AddtlRmtInf",
    "AddtlTxInf",
)


class _Unreadable(Exception):
    """Names the value that cannot be read."""


class _Values:
    """The texts below an element, by their paths. They outlast the element, and are quicker to look up."""

    __slots__ = ("_texts",)

    def __init__(self, *elements: Element) -> None:
        self._texts: dict[str, list[str]] = {}
        for element in elements:
            self._add(element, "")

    def _add(self, parent: Element, prefix: str) -> None:
        for child in parent:
            name = child.tag.rpartition("}")[2]
            if len(path := prefix + name) > _LONGEST_PATH:
                continue
            if len(child):  # from version 7 on, a party is wrapped in Pty
                self._add(child, prefix if name == "Pty" else path + "/")
            elif text := (child.text or "").strip():
                self._texts.setdefault(sys.intern(path), []).append(text)
                if name == "Amt":
                    self._texts.setdefault(sys.intern(path + "/Ccy"), []).append(child.get("Ccy", ""))

    def first(self, *paths: str) -> str:
        for path in paths:
            if texts := self._texts.get(path):
                return texts[0]
        return ""

    def all(self, *paths: str) -> list[str]:
        return [text for path in paths for text in self._texts.get(path, ())]

    def has(self, prefix: str) -> bool:
        return any(path.startswith(prefix) for path in self._texts)


class _Party(NamedTuple):
    name: str = ""
    iban: str = ""
    ultimate: str = ""  # for whom it pays or collects


class _Batch(NamedTuple):
    """An entry's NtryDtls."""

    header: _Values
    details: list[_Values]

    @property
    def size(self) -> int:
        return _number(self.header.first("Btch/NbOfTxs"))

    def file_ids(self, *details: _Values) -> list[str]:
        own = (id for detail in details for id in detail.all("Refs/MsgId", "Refs/PmtInfId"))
        return [self.header.first("Btch/MsgId"), self.header.first("Btch/PmtInfId"), *own]


@dataclass(slots=True)
class _Reader:
    """Gathers each element as it ends, the innermost first."""

    progress: Progress
    pages: list[Page] = field(default_factory=list)
    _message: _Values = field(default_factory=_Values)
    _owner: _Party | None = None
    _entries: list[Entry] = field(default_factory=list)
    _batches: list[_Batch] = field(default_factory=list)
    _details: list[_Values] = field(default_factory=list)
    _details_in_entry: int = 0
    _entries_in_file: int = 0

    def take(self, element: Element) -> None:
        name, parent = local_name(element), element.getparent()
        within = "" if parent is None else local_name(parent)
        if name in _MISTAKES:
            raise InvalidInput(f"The file is {_MISTAKES[name]}, not a bank statement. {WANTED}")
        if name == "GrpHdr":
            self._message = _Values(element)
        elif (name, within) == ("TxDtls", "NtryDtls"):
            self._details.append(_Values(element))
            self._details_in_entry += 1
            self.progress.expect(self._details_in_entry)
        elif (name, within) == ("NtryDtls", "Ntry"):
            self._batches.append(_Batch(_Values(element), self._details))
            self._details = []
        elif name == "Ntry" and parent is not None and within in _FORMATS:
            self._take_entry(_Values(element), parent)
        elif name in _FORMATS and within.startswith("BkToCstmr"):
            self.pages.append(_page(element, self._entries, self._message))
            self._entries, self._owner = [], None
            limits.STATEMENT_ENTRIES.check(len(self.pages))
        elif name == "Ntry" or self._entries:
            raise damaged(f"its element {name} is out of place")
        self.progress.step()

    def _take_entry(self, values: _Values, statement: Element) -> None:
        self._entries_in_file += 1
        self._owner = self._owner or _owner(statement)
        try:
            entry = _entry(values, self._batches, self._owner, _FORMATS[local_name(statement)], self.progress)
        except _Unreadable as error:
            raise damaged(f"entry {self._entries_in_file:,} has no readable {error}") from None
        self._entries.append(entry)
        self._batches, self._details_in_entry = [], 0
        self.progress.step(len(entry.lines))


def read_camt(xml: str, progress: Progress) -> list[Page]:
    reader = _Reader(progress)
    names = ("GrpHdr", "TxDtls", "NtryDtls", "Ntry", *_FORMATS, *_MISTAKES)
    for element in _ended(xml.rstrip("\0\x1a"), names, progress):  # some transfers pad a file
        reader.take(element)
    if not reader.pages:
        raise InvalidInput(f"The file is XML, but holds no bank statement. {WANTED}")
    return reader.pages


def _ended(xml: str, names: tuple[str, ...], progress: Progress) -> Iterator[Element]:
    """Each element of these names as it ends. It is emptied once the next comes, so no large tree is held."""
    if "<!DOCTYPE" in xml:
        raise InvalidInput(f"The XML has a DTD, which no bank statement has. {WANTED}")
    parser = etree.XMLPullParser(
        tag=["{*}" + name for name in names],
        # There are none without a DTD, and so one that is used is an error.
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    declaration = re.match(r"\s*<\?xml[^>]*>", xml)  # it may name an encoding, and the text is decoded
    held = 0
    try:
        for start in range(declaration.end() if declaration else 0, len(xml), _BLOCK):
            block = xml[start : start + _BLOCK]
            held += block.count("<") - block.count("</")
            limits.XML_TAGS.check(held)
            progress.tick()
            parser.feed(block)
            for _, element in cast("Iterator[tuple[str, Element]]", parser.read_events()):
                yield element
                held -= sum(1 for _ in element.iterdescendants())
                element.clear(keep_tail=True)  # type: ignore[call-arg]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise damaged(f"its XML is cut off or broken ({cleaned(error.msg)})") from error


def _owner(statement: Element) -> _Party:
    account = _Values(*elements_at(statement, "Acct"))
    if not (number := account_number(account.first("Id/IBAN", "Id/Othr/Id"))):
        raise damaged("it names no account")
    return _Party(cleaned(account.first("Ownr/Nm")), number)


def _page(statement: Element, entries: list[Entry], message: _Values) -> Page:
    page = Page(_FORMATS[local_name(statement)], _owner(statement).iban, entries)
    balances: dict[str, Balance] = {}
    for values in map(_Values, elements_at(statement, "Bal")):
        with suppress(_Unreadable):  # a balance is only a check on the entries
            amount, currency = _money(values, "Amt")
            if values.first("Tp/SubTp/Cd") != "INTM":  # that of a page
                balance = Balance(_sign(values) * amount, currency, _day(values, "Dt/Dt", "Dt/DtTm"))
                balances[values.first("Tp/CdOrPrtry/Cd")] = balance
    page.opening, page.closing = balances.get("OPBD") or balances.get("PRCD"), balances.get("CLBD")
    if page.opening:
        page.first_day = page.opening.day if "OPBD" in balances else day_after(page.opening.day)
    if last := page.closing or balances.get("ITBD"):
        page.last_day = last.day

    values = _Values(statement)
    with suppress(_Unreadable):
        page.first_day = _day(values, "FrToDt/FrDtTm") or page.first_day
        until = _day(values, "FrToDt/ToDtTm") or page.last_day
        # A period that ends at midnight may mean the start of that day or its end. The balance tells.
        is_midnight = "T00:00:00" in values.first("FrToDt/ToDtTm")
        page.last_day = min(until, page.last_day or until) if is_midnight else until
    own = f"{local_name(statement)}Pgntn"
    number = _number(values.first(f"{own}/PgNb") or message.first("MsgPgntn/PgNb"))
    is_last = (values.first(f"{own}/LastPgInd") or message.first("MsgPgntn/LastPgInd") or "true").lower()
    page.starts_at = number if number > 1 else None
    page.ends_at = number + 1 if is_last in ("false", "0") else None
    return page


def _entry(entry: _Values, batches: list[_Batch], owner: _Party, format: Format, progress: Progress) -> Entry:
    status = entry.first("Sts", "Sts/Cd", "Sts/Prtry").upper()
    is_booked = status == "BOOK" or (not status and (format == "camt.053" or entry.has("BookgDt/")))
    day = _day(entry, "BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt", "ValDt/DtTm")
    if is_booked and not day:
        raise _Unreadable("day")
    amount, currency = _money(entry, "Amt")
    sign = _sign(entry)
    whole = Line(
        day,
        sign * amount or amount,
        currency,
        bank_ref=reference(entry.first("AcctSvcrRef")),
        is_return=_is_return(entry),
    )
    details = [(batch, detail) for batch in batches for detail in batch.details]
    if len(details) > 1 and (lines := _transfers(whole, sign, details, owner, progress)):
        return Entry(lines, is_booked)

    count = sum(max(batch.size, len(batch.details)) for batch in batches)
    words = entry.all("AddtlNtryInf")
    whole = replace(whole, instructed=_instructed(entry, whole))
    if len(details) == 1 == count:
        batch, detail = details[0]
        line = _line(whole, detail, batch, owner, *words)
        is_bare = not (line.end_to_end_id or line.name or line.iban)
        line = replace(line, bank_ref=whole.bank_ref or line.bank_ref, count=batch.size if is_bare else 0)
    else:
        each = [detail for _, detail in details]
        line = replace(
            whole,
            text=cleaned(*words, *(text for detail in each for text in detail.all(*_WORDS)), most=MAX_TEXT),
            file_ids=references(id for batch in batches for id in batch.file_ids(*batch.details)),
            count=count,
            is_return=whole.is_return or (bool(each) and all(map(_is_return, each))),
        )
    return Entry((line,), is_booked)


def _transfers(
    whole: Line, sign: int, details: list[tuple[_Batch, _Values]], owner: _Party, progress: Progress
) -> tuple[Line, ...]:
    """A line for each of a batch's transfers, or none unless they add up to what was booked."""
    lines = []
    for batch, detail in details:
        progress.step()
        if (share := _share(detail, whole.currency, sign)) is None:
            return ()
        lines.append(_line(replace(whole, amount=share), detail, batch, owner))
    return tuple(lines) if sum(line.amount for line in lines) == whole.amount else ()


def _line(booked: Line, detail: _Values, batch: _Batch, owner: _Party, *words: str) -> Line:
    """The line that was booked, with what one TxDtls says of it."""
    is_return = booked.is_return or _is_return(detail)
    party = _other_party(detail, owner, booked.amount < 0, is_return)
    ultimate = party.ultimate if party.name not in ("", party.ultimate) else ""
    reason = detail.first("RtrInf/Rsn/Cd", "RtrInf/Rsn/Prtry", "RtrInf/AddtlInf")
    return Line(
        booked.day,
        booked.amount,
        booked.currency,
        name=party.name or party.ultimate,
        iban=party.iban,
        text=cleaned(*detail.all(*_WORDS), *words, ultimate, most=MAX_TEXT),
        end_to_end_id=reference(detail.first("Refs/EndToEndId")),
        file_ids=references(batch.file_ids(detail)),
        bank_ref=reference(detail.first("Refs/AcctSvcrRef")) or booked.bank_ref,
        is_return=is_return,
        return_reason=cleaned(reason),
        instructed=_instructed(detail, booked) or booked.instructed,
    )


def _other_party(detail: _Values, owner: _Party, is_debit: bool, is_return: bool) -> _Party:
    """In a return, most banks keep the roles of the movement that it undoes, and some swap them."""

    def otherness(party: _Party) -> int:
        if party.iban and (party.iban == owner.iban or _IBAN.match(owner.iban)):
            return -1 if party.iban == owner.iban else 2
        if party.name and party.name.casefold() == owner.name.casefold():
            return -1
        return int(any(party))

    roles = ("Cdtr", "Dbtr") if is_debit != is_return else ("Dbtr", "Cdtr")
    usual = _party(detail, roles[0])
    return max(usual, _party(detail, roles[1]), key=otherness) if is_return else usual


def _party(detail: _Values, role: str) -> _Party:
    account = detail.first(f"RltdPties/{role}Acct/Id/IBAN", f"RltdPties/{role}Acct/Id/Othr/Id")
    return _Party(
        reference(detail.first(f"RltdPties/{role}/Nm")),
        account_number(account),
        reference(detail.first(f"RltdPties/Ultmt{role}/Nm")),
    )


def _is_return(values: _Values) -> bool:
    german = _GERMAN_CODE.match(code := values.first("BkTxCd/Prtry/Cd"))
    is_german = german or values.first("BkTxCd/Prtry/Issr") in ("DK", "ZKA")
    return (
        values.first("RvslInd").lower() in _TRUE
        or values.first("BkTxCd/Domn/Fmly/SubFmlyCd") in _RETURNS
        or (bool(is_german) and (german[1] if german else code) in GERMAN_RETURNS)
        or values.has("RtrInf/")
    )


def _share(detail: _Values, currency: str, sign: int) -> Decimal | None:
    """A detail's signed part of its entry, if it gives one in the entry's currency."""
    for path in _DETAIL_AMOUNTS:
        if detail.first(f"{path}/Ccy") == currency:
            return (_sign(detail) if detail.first("CdtDbtInd") else sign) * _money(detail, path)[0]
    return None


def _instructed(values: _Values, line: Line) -> tuple[Decimal, str] | None:
    for path in ("AmtDtls/InstdAmt/Amt", "AmtDtls/TxAmt/Amt", "Amt"):
        if values.first(path) and (money := _money(values, path))[0]:
            return None if money == (abs(line.amount), line.currency) else money
    return None


def _money(values: _Values, path: str) -> tuple[Decimal, str]:
    amount, currency = values.first(path), values.first(f"{path}/Ccy")
    if len(amount) > 30 or not _AMOUNT.fullmatch(amount):
        raise _Unreadable("amount")
    if not _CURRENCY.fullmatch(currency):
        raise _Unreadable("currency")
    return Decimal(amount), currency


def _sign(values: _Values) -> int:
    if not (sign := _SIGNS.get(values.first("CdtDbtInd"))):
        raise _Unreadable("mark for debit or credit")
    return sign


def _day(values: _Values, *paths: str) -> str:
    """The day as the bank wrote it, whatever its time zone. Empty if there is none."""
    if not (text := values.first(*paths)):
        return ""
    with suppress(ValueError):
        if _DAY.match(text):
            return str(date.fromisoformat(text[:10]))
    raise _Unreadable("day")


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) <= 15 else 0
