"""SWIFT's MT940.

The library mt-940 reads each entry's line and each balance. The file is cut into fields here, because the
library's own loop passes over what it does not know, merges entries that have no type, and logs their words.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, cast

import mt940
from stdnum import iban

from postroom.errors import InvalidInput
from postroom.formats import limits
from postroom.formats.media_types import HEAD_BYTES
from postroom.invoices.statements.lines import Entry, Line
from postroom.invoices.statements.pages import (
    WANTED,
    Balance,
    Page,
    Progress,
    account_number,
    cleaned,
    damaged,
    day_after,
    imbalance,
    reference,
    references,
)
from postroom.invoices.statements.swift_details import with_details
from postroom.patterns import lazy_pattern

_OPTIONS = mt940.Options.all()
_CONTEXT = mt940.models.Transactions(options=_OPTIONS)  # the tags only take their options from it
_ENTRY = mt940.tags.StatementGLS()  # the variant that takes a reference of any length
_BALANCE = mt940.tags.OpeningBalance()

_LONGEST_FIELD = 10_000  # the standard allows 390 characters
_SIGN_OF_MT940 = lazy_pattern(rb"(?m)(?:^|[\r\x01\xbf\xfe\xff]|\{4:):(?:20|25|60[FM]|61):")
_TAG = lazy_pattern(r"(?m)^:(\d\d|NS)([A-Z]?):|^(?=\{1:)")
# An entry whose tag is mangled, or a block that was wiped.
_LIKE_AN_ENTRY = lazy_pattern(r":61:|\d,\d{0,3}(?:N[A-Z\d]{3}|F(?:TRF|MSC|CHK)|S\d{3})|\x00{8}")
_IBAN = lazy_pattern(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
# Dutch and German banks put a keyword in place of a reference, to say where in :86: it is.
_KEYWORD = lazy_pattern(r"^(?:NONREF.*|(?:EREF|PREF|MARF|KREF|MREF)(?:\+|$))")
_INTERIM = f"The file holds an interim report (MT942), which is not read. {WANTED}"
_CUT_OFF = "it is cut off before a closing balance (:62F:)"


def is_mt940(content: bytes) -> bool:
    return bool(_SIGN_OF_MT940.search(content[:HEAD_BYTES].replace(b"\0", b"")))


def read_mt940(text: str, progress: Progress) -> list[Page]:
    text = text.replace("\r\n", "\n")
    for mark in "\r\x01\x03\x1a\ufeff":  # the last four start or end a message or a file
        text = text.replace(mark, "\n")
    text = text.replace("{4::", "{4:\n:").replace("}{1:", "}\n{1:")
    limits.MT940_FIELDS.check(text.count("\n:") + text.count("\n{1:"))
    pages: list[Page] = []
    account, has_begun, is_interim = "", False, False
    fields = _fields(text, progress)
    for tag, letter, value in fields:
        if tag == "25":
            account = _account(value)
        elif tag == "60":
            if not account:
                raise damaged("it names no account (:25:)")
            pages.append(_page(account, letter, value, fields, progress))
            limits.STATEMENT_ENTRIES.check(len(pages))
            if pages[-1].ends_at is None:  # only a next page may leave its account out
                account = ""
        elif tag in ("61", "62"):
            raise InvalidInput(_INTERIM) if is_interim else damaged("it has no opening balance (:60F:)")
        has_begun = tag != "60" and (has_begun or tag in ("", "20", "25"))
        is_interim = has_begun and (is_interim or tag == "34")
    if has_begun or not pages or re.search(r"\n:\w*\Z", text[-5:]):
        raise InvalidInput(_INTERIM) if is_interim else damaged(_CUT_OFF)
    return pages


def _fields(text: str, progress: Progress) -> Iterator[tuple[str, str, str]]:
    """Each field's tag, letter and value. The start of a SWIFT envelope is a field with no tag."""
    last, is_among_entries = None, False
    for found in _TAG.finditer(text):
        progress.step()
        tag = found[1] or ""
        if is_among_entries and tag not in ("60", "61", "62", "86", "NS"):
            continue  # words that were wrapped before a colon, as in 14:20:05
        if last:
            yield last[1] or "", last[2] or "", text[last.end() : found.start()]
        last, is_among_entries = found, tag == "60" or (is_among_entries and tag != "62")
    if last:
        yield last[1] or "", last[2] or "", text[last.end() :]


def _page(
    account: str, letter: str, opening: str, fields: Iterator[tuple[str, str, str]], progress: Progress
) -> Page:
    """Takes the fields from an opening balance to the closing one."""
    start = _balance(opening)
    page = Page("MT940", account, opening=start, first_day=day_after(start.day))
    page.starts_at = start.amount if letter == "M" else None
    # A space at a line's end stands between two words, unless the bank pads every line.
    is_padded = opening.partition("\n")[0].endswith(" ")
    may_hide_an_entry = bool(_LIKE_AN_ENTRY.search(opening))
    entry: list[str] = []  # its :61:, then each :86:
    for tag, letter, value in fields:
        if tag in ("61", "62") and entry:
            page.entries.append(Entry((_line(entry, start.currency, progress.lines + 1),)))
            progress.step(1)
        if tag == "60":
            break
        if tag == "62":
            page.closing = end = _balance(value)
            page.last_day, page.ends_at = end.day, end.amount if letter == "M" else None
            if may_hide_an_entry and imbalance(page):
                raise damaged("an entry (:61:) is mangled, and the balances do not add up")
            if not re.search("[,\n]", value) and imbalance(page):
                break  # the file ends within this balance
            return page
        words = value.partition(",")[2] if tag == "61" else value  # what follows its own amount
        may_hide_an_entry |= bool(_LIKE_AN_ENTRY.search(words))
        rows = value[:_LONGEST_FIELD].split("\n")
        value = "\n".join(map(str.rstrip, rows) if is_padded else rows).rstrip("\n")
        if tag == "61":
            entry = [value]
        elif tag == "86" and entry:
            entry.append(value)
    raise damaged(_CUT_OFF)


def _line(fields: list[str], currency: str, number: int) -> Line:
    value, *details = fields
    first, *more = value.strip().split("\n")
    if more and not _ENTRY.re.match(first):  # some banks wrap it before the amount
        first += more.pop(0)
    read = _entry_values(first.rstrip())
    if not read:
        raise damaged(f"entry {number:,} has no readable day or amount (:61:{cleaned(first, most=40)})")
    own, extra = cleaned(read["customer_reference"]), cleaned(*more)
    line = Line(
        str(read["day"]),
        read["amount"].amount,
        currency,
        bank_ref=reference((read["bank_reference"] or "") + (read["extra_details"] or "")),
        is_return=read["status"].upper().startswith("R") or (read["id"] or "")[1:] == "RTI",
    )
    line = with_details(line, "\n".join(details)[:_LONGEST_FIELD], "\n".join(more))
    # Dutch banks give the other party's account in either place.
    accounts = [each for each in (extra, own) if _is_iban(each)]
    return replace(
        line,
        iban=line.iban or next(iter(accounts), ""),
        text=line.text or ("" if extra in accounts else extra),
        file_ids=references((*line.file_ids, "" if own in accounts else _KEYWORD.sub("", own))),
    )


def _entry_values(text: str) -> dict[str, Any] | None:
    if not (found := _ENTRY.re.match(text)):
        return None
    values = found.groupdict()
    # The amount ends where the type starts. The library would read 12.50 as 12 and a reference.
    if values["id"]:
        is_whole = values["id"][0] in "NFS"
    else:
        is_whole = values["amount"][-3:-2] == "," and not values["customer_reference"]
    month, day = values.pop("entry_month"), values.pop("entry_day")
    with suppress(ValueError, ArithmeticError):
        read = _ENTRY(_CONTEXT, mt940.processors.date_fixup_pre_processor(_CONTEXT, _ENTRY, values))
        booked = _booking_day(f"{month or ''}{day or ''}", cast("date", read["date"]))
        return read | {"day": booked} if is_whole else None
    return None


def _booking_day(month_and_day: str, value_day: date) -> date:
    """In the year that is nearest to the value date. The library errs if the two are over 35 days apart."""
    if not month_and_day.strip("0 "):
        return value_day
    days = []
    for year in range(value_day.year - 1, value_day.year + 2):
        with suppress(ValueError):
            days.append(date(year, int(month_and_day[:2]), int(month_and_day[2:])))
    return min(days, key=lambda day: abs(day - value_day))


def _balance(value: str) -> Balance:
    first = value.strip().partition("\n")[0]
    if found := _BALANCE.re.match(first):
        values, day = found.groupdict(), ""
        with suppress(ValueError):  # an account's first statement opens on 000000
            day = str(mt940.models.Date(**values))
        with suppress(ArithmeticError):
            amount = mt940.models.Amount(values["amount"], values["status"], options=_OPTIONS).amount
            if re.fullmatch("[A-Z]{3}", values["currency"]):
                return Balance(amount, values["currency"], day)
    raise damaged(f"a balance cannot be read ({cleaned(first, most=40)})")


def _account(value: str) -> str:
    """The IBAN, without a bank's code before it or a currency after it. Else what the bank gives."""
    given = account_number(value.strip().partition("\n")[0])
    parts = (each for part in given.split("/") for each in (part, part[:-3]))
    return next(filter(_is_iban, parts), given)


def _is_iban(text: str) -> bool:
    return bool(_IBAN.fullmatch(text)) and iban.is_valid(text, check_country=False)
