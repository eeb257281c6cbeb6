"""The words of an MT940 entry (:86:): German subfields, Dutch codes between slashes, or free text."""

import re
from dataclasses import replace
from decimal import Decimal

from postroom.invoices.statements.lines import Line
from postroom.invoices.statements.pages import (
    GERMAN_RETURNS,
    MAX_TEXT,
    account_number,
    cleaned,
    reference,
    references,
)
from postroom.patterns import lazy_pattern

_LINE, _SUBFIELD, _LONGEST_ID = 65, 27, 35
_GERMAN = lazy_pattern(r"\s*(\d{3})([?>~<^])\d\d")
_PURPOSE = frozenset(map(str, (*range(20, 30), *range(60, 66))))
_KEYWORD = lazy_pattern(r"(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE|OAMT|COAM|IBAN|BIC|PURP|SQTP|MDAT)\+")
_CODE = lazy_pattern(
    r"/(ACCW|ADDR|BENM|BIC|BBAN|CDTRREF|CDTRREFTP|CHGS|CNTP|CSID|EREF|EXCH|IBAN|ID|INIT|IREF|ISDT|KREF|MARF|MREF"
    r"|NAME|NRTX|OCMT|ORDP|PREF|PURP|REMI|RTRN|RTYP|SVCL|SWOC|TRCD|TRTP|ULTB|ULTC|ULTD)(?=/)"
)
_ULTIMATE = ("ULTB", "ULTC", "ULTD")
_DUTCH_COUNT = lazy_pattern(r"(?:/NRTX/ ?|/TOTAAL +(?=\d+ (?:VZ|POSTEN)))(\d{1,7})\b")
_REMITTANCE_KIND = lazy_pattern(r"^(?:USTD//|STRD/(?:CUR|ISO|BBA)?/)")
# What some banks write into the words, in place of a keyword.
_LABELLED_ID = lazy_pattern(r"(?i)\b(?:EREF|End-to-End-Ref\.?|Kenmerk): ?(\S{1,35})(?!\S)")
_LABELLED_IBAN = lazy_pattern(r"IBAN: ?([A-Z]{2}\d\d[A-Z\d]{11,30})\b")
_LABELLED_NAME = lazy_pattern(r"(?i)\bNaam: ?(.{1,70}?) *(?:Omschrijving:|Machtiging:|Kenmerk:|IBAN:|$)")
_COUNT = lazy_pattern(
    r"(?i)\b(?:ANZAHL|ANZ\.?)(?: POSTEN)?[ :]{0,9}(\d{1,7})\b|\b(\d{1,7}) "
    r"(?:POSTEN|ZAHLUNGEN|(?:UE|Ü)BERWEISUNGEN)"
)
_GERMAN_BATCHES = frozenset({"188", "189", "191", "192", "194", "195", "196", "197"})
_GERMAN_REASONS = {
    **{"901": "AC01", "902": "AC04", "903": "AC06", "904": "AG01", "905": "AG02", "906": "AM04"},
    **{
        "907": "AM05",
        "908": "BE04",
        "909": "MD01",
        "910": "MD02",
        "912": "MD06",
        "913": "MD07",
        "915": "RC01",
    },
}
_HYPHEN = lazy_pattern(r"\w-$")
_MONEY = lazy_pattern(r"([A-Z]{3})? ?(\d{1,15}(?:[,.]\d{0,3})?)(?![\d,.])", re.ASCII)
_ORIGINAL = lazy_pattern(r"/OCMT/([^/]*)")


def with_details(line: Line, details: str, supplement: str) -> Line:
    """The line with what its :86: says. `supplement` is the second line of its :61:."""
    joined = details.replace("\n", "")
    if german := _GERMAN.match(joined):
        line = _german(line, joined, german[1], german[2])
    elif _CODE.match(joined.lstrip()) or "/EREF/" in joined or "/REMI/" in joined:
        line = _dutch(line, joined)
    else:
        line = _with_purpose(line, _unwrapped(details))
    if line.count > 1:  # what a bank puts there is the account's owner, or a word such as SEPA
        line = replace(line, name="", iban="", end_to_end_id="")
    original = _ORIGINAL.search(f"{supplement}/{joined}")
    return _with_instructed(line, original[1]) if original else line


def _german(line: Line, details: str, code: str, separator: str) -> Line:
    _, *pieces = re.split(re.escape(separator) + r"(\d\d)", details)
    subfields = list(zip(pieces[::2], pieces[1::2], strict=True))
    said = dict(subfields)
    purpose = _rejoined([text for number, text in subfields if number in _PURPOSE], _SUBFIELD)
    line = _with_purpose(line, purpose)
    name = _rejoined([said.get("32", ""), said.get("33", "")], _SUBFIELD)
    is_return = line.is_return or code in GERMAN_RETURNS
    is_batch = code in _GERMAN_BATCHES or "SAMM" in said.get("00", "").upper()
    count = _COUNT.search(cleaned(said.get("00", ""), purpose, name, most=MAX_TEXT)) if is_batch else None
    return replace(
        line,
        name=cleaned(name) or line.name,
        iban=account_number(said.get("38") or said.get("31", "")) or line.iban,
        text=line.text or cleaned(said.get("00", "")),
        count=int(count[1] or count[2]) if count else 0,
        is_return=is_return,
        return_reason=_GERMAN_REASONS.get(reason := cleaned(said.get("34", "")), reason) if is_return else "",
    )


def _with_purpose(line: Line, purpose: str) -> Line:
    """Reads the keywords, such as EREF+, out of the words. A line break in them is where the bank made one."""
    start, *pieces = _KEYWORD.split(purpose)
    said: dict[str, str] = {}
    for keyword, value in zip(pieces[::2], pieces[1::2], strict=True):
        # The payer writes what follows SVWZ+, and it may hold anything.
        if keyword in said:
            said["SVWZ"] = f"{said.get('SVWZ', '')} {keyword}+{value}"
        said.setdefault(keyword, value)
    (id, after_id), (file_id, after_file_id) = _id(said.get("EREF", "")), _id(said.get("KREF", ""))
    words = (said.get(keyword, "") for keyword in ("SVWZ", "ABWA", "ABWE"))
    text = cleaned(start, after_id, after_file_id, *words, most=MAX_TEXT)
    line = replace(
        line,
        name=_labelled(_LABELLED_NAME, text),
        iban=account_number(_id(said.get("IBAN", ""))[0]) or _labelled(_LABELLED_IBAN, text),
        text=text,
        end_to_end_id=reference(id or _labelled(_LABELLED_ID, text)),
        file_ids=references([file_id]),
    )
    return _with_instructed(line, said.get("OAMT", ""))


def _dutch(line: Line, details: str) -> Line:
    start, *pieces = _CODE.split(details)
    said: dict[str, str] = {}
    last = ""
    for code, value in zip(pieces[::2], pieces[1::2], strict=True):
        if last == "REMI" and code in (
            "ID",
            "ADDR",
        ):  # these follow a party, so here they are the payer's words
            said[last] += f"/{code}{value.rstrip('/ ')}"
            continue
        if code == "NAME" and last in ("INIT", *_ULTIMATE) and not said[last]:
            code = last
        said[code] = said.get(code) or value[1:].rstrip("/ ")
        last = code
    # ING's /CNTP/ has the account, the bank, the name and the town.
    account, _, name, *_ = (*said.get("CNTP", "").split("/"), "", "")
    words = (said.get(code, "") for code in ("CDTRREF", *_ULTIMATE))
    count = _DUTCH_COUNT.search(details)
    return replace(
        line,
        name=cleaned(said.get("NAME") or name),
        iban=account_number(said.get("IBAN") or account or said.get("ACCW", "").partition(",")[0]),
        text=cleaned(start, _REMITTANCE_KIND.sub("", said.get("REMI", "")), *words, most=MAX_TEXT),
        end_to_end_id=reference(said.get("EREF", "")),
        file_ids=references((said.get("PREF", ""), said.get("KREF", ""))),
        count=int(count[1]) if count else 0,
        is_return=line.is_return or bool(said.get("RTRN") or said.get("RTYP")),
        return_reason=cleaned(said.get("RTRN", "")),
    )


def _unwrapped(details: str) -> str:
    """Some banks count the tag among a first line's characters, and some do not."""
    first, _, rest = details.partition("\n")
    is_full = len(first) == _LINE - len(":86:") or len(first) >= _LINE
    return first + ("" if is_full else "\n") + _rejoined(rest.split("\n"), _LINE)


def _rejoined(pieces: list[str], width: int) -> str:
    """A piece that fills its width was cut, perhaps within a word. A shorter one ends a line."""
    return "".join(
        piece if len(piece) >= width or _HYPHEN.search(piece) else piece + "\n" for piece in pieces
    )


def _id(value: str) -> tuple[str, str]:
    """An id, which may go on in the next line, and the words after it."""
    id, *rest = value.strip().split("\n")
    if len(id) > _LONGEST_ID:
        id, _, words = id.partition(" ")
        return id, " ".join((words, *rest))
    for place, more in enumerate(map(str.rstrip, rest)):
        if " " in more or len(id.rstrip() + more) > _LONGEST_ID:
            return id, " ".join(rest[place:])
        id = id.rstrip() + more
    return id, ""


def _labelled(label: re.Pattern[str], text: str) -> str:
    return found[1] if (found := label.search(text)) else ""


def _with_instructed(line: Line, text: str) -> Line:
    if not (found := _MONEY.match(text.strip())):
        return line
    money = Decimal(found[2].replace(",", ".")), found[1] or line.currency
    return line if money == (abs(line.amount), line.currency) else replace(line, instructed=money)
