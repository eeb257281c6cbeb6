"""Writes statements as a bank would, in camt and MT940, with balances that add up."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from xml.sax.saxutils import escape

from lxml import etree

from tests.integration.office import COMPANY

OPENING = Decimal("50000.00")
_ROOTS = {
    "052": ("BkToCstmrAcctRpt", "Rpt"),
    "053": ("BkToCstmrStmt", "Stmt"),
    "054": ("BkToCstmrDbtCdtNtfctn", "Ntfctn"),
}
_GERMAN_REASONS = {"AC01": "901", "AC04": "902", "AC06": "903", "AM04": "906", "MD01": "909", "MD06": "912"}


@dataclass(frozen=True)
class Booking:
    amount: Decimal
    day: str
    name: str = ""
    iban: str = ""
    text: str = ""
    end_to_end_id: str = ""
    file_id: str = ""
    count: int = 0
    bank_ref: str = ""
    returned: str = ""  # the reason's code
    pending: bool = False
    currency: str = "EUR"
    instructed: tuple | None = None  # an amount and its currency
    details: tuple = ()  # a batch's bookings


def entry(amount, day, **more):
    """A negative amount is a debit."""
    return Booking(Decimal(amount), str(day), **more)


def debits_for(payment_file, day=None):
    """One entry for each transfer of a pain.001 file, by default on the day that it asks for."""
    root = etree.fromstring(payment_file)

    def text(element, path):
        return element.findtext(f".//{path}", "", root.nsmap)

    return [
        entry(
            -Decimal(text(each, "InstdAmt")),
            day or text(root, "ReqdExctnDt/Dt"),
            name=text(each, "Cdtr/Nm"),
            iban=text(each, "IBAN"),
            text=text(each, "Ustrd") or text(each, "Ref"),
            end_to_end_id=text(each, "EndToEndId"),
            file_id=text(root, "PmtInfId"),
        )
        for each in root.iterfind(".//CdtTrfTxInf", root.nsmap)
    ]


def one_line_for(payment_file, day=None):
    """The one entry of a bank that books a whole file at once."""
    debits = debits_for(payment_file, day)
    total = sum(each.amount for each in debits)
    return entry(total, debits[0].day, file_id=debits[0].file_id, count=len(debits))


def camt(*entries, account=COMPANY["iban"], kind="053", version="08", first_day=None, last_day=None):
    first_day, last_day, currency, closing = _summary(entries, first_day, last_day)
    message, statement = _ROOTS[kind]
    made = _tag("CreDtTm", f"{last_day}T23:00:00+01:00")
    balances = [
        _tag("Bal", _tag("Tp/CdOrPrtry/Cd", code), _signed(amount, currency), _tag("Dt/Dt", day))
        for code, amount, day in [("OPBD", OPENING, first_day), ("CLBD", closing, last_day)]
    ]
    body = _tag(
        statement,
        _tag("Id", f"S-{last_day}"),
        made,
        _tag("FrToDt", _tag("FrDtTm", f"{first_day}T00:00:00"), _tag("ToDtTm", f"{last_day}T23:59:59")),
        _tag("Acct", _tag("Id/IBAN", account), _tag("Ccy", currency)),
        *(balances if kind != "054" else []),
        *(_camt_entry(each, account, int(version)) + "\n" for each in entries),
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.{kind}.001.{version}">'
        f"{_tag(message, _tag('GrpHdr', _tag('MsgId', f'M-{last_day}'), made), body)}</Document>\n"
    ).encode()


def mt940(*entries, account=COMPANY["iban"], first_day=None, last_day=None):
    """In the German banks' style. MT940 has no pending entries, and lists no batch's transfers."""
    first_day, last_day, currency, closing = _summary(entries, first_day, last_day)
    before = date.fromisoformat(first_day) - timedelta(days=1)
    lines = [
        ":20:STARTUMS",
        f":25:{account}",
        ":28C:1/1",
        f":60F:C{_short(before)}{currency}{_comma(OPENING)}",
        *(line for each in entries if not each.pending for line in _mt940_entry(each)),
        f":62F:{'D' if closing < 0 else 'C'}{_short(last_day)}{currency}{_comma(closing)}",
        "-",
    ]
    return "".join(line + "\r\n" for line in lines).encode()


def _summary(entries, first_day, last_day):
    booked = [each for each in entries if not each.pending]
    days = [each.day for each in booked or entries if each.day] or [first_day or last_day or "2026-03-31"]
    currency = entries[0].currency if entries else "EUR"
    closing = OPENING + sum(each.amount for each in booked)
    return str(first_day or min(days)), str(last_day or max(days)), currency, closing


def _tag(path, *content):
    """Nothing, if there is no content."""
    xml = "".join(content)
    for name in reversed(path.split("/")):
        xml = xml and f"<{name}>{xml}</{name}>"
    return xml


def _amount(amount, currency):
    return f'<Amt Ccy="{currency}">{abs(Decimal(amount)):f}</Amt>'


def _signed(amount, currency):
    return _amount(amount, currency) + _tag("CdtDbtInd", "DBIT" if amount < 0 else "CRDT")


def _camt_entry(booking, account, version):
    family = "ICDT" if (booking.amount < 0) != bool(booking.returned) else "RCDT"
    code = _tag("Fmly", _tag("Cd", family), _tag("SubFmlyCd", "RRTN" if booking.returned else "ESCT"))
    count = booking.count or len(booking.details)
    batch = (
        _tag("Btch", _tag("PmtInfId", escape(booking.file_id)), _tag("NbOfTxs", str(count))) if count else ""
    )
    details = booking.details or ([] if count else [booking])
    return _tag(
        "Ntry",
        _signed(booking.amount, booking.currency),
        _tag("Sts/Cd" if version >= 7 else "Sts", "PDNG" if booking.pending else "BOOK"),
        _tag("BookgDt/Dt", booking.day),
        _tag("AcctSvcrRef", escape(booking.bank_ref)),
        _tag("BkTxCd/Domn", _tag("Cd", "PMNT"), code),
        _tag("NtryDtls", batch, *(_camt_detail(each, account, version) for each in details)),
        _tag("AddtlNtryInf", escape(booking.text) if count else ""),
    )


def _camt_detail(booking, account, version):
    parties = [(COMPANY["name"], account), (booking.name, booking.iban)]
    if (booking.amount < 0) == bool(booking.returned):  # a return keeps the roles of what it undoes
        parties.reverse()
    named = (
        _tag(f"{role}/Pty/Nm" if version >= 7 else f"{role}/Nm", escape(name))
        + _tag(f"{role}Acct/Id/IBAN", iban)
        for role, (name, iban) in zip(("Dbtr", "Cdtr"), parties, strict=True)
    )
    return _tag(
        "TxDtls",
        _tag(
            "Refs",
            _tag("AcctSvcrRef", escape(booking.bank_ref)),
            _tag("PmtInfId", escape(booking.file_id)),
            _tag("EndToEndId", escape(booking.end_to_end_id) or "NOTPROVIDED"),
        ),
        _signed(booking.amount, booking.currency) if version > 2 else "",
        _tag(
            "AmtDtls",
            _tag("InstdAmt", _amount(*booking.instructed) if booking.instructed else ""),
            _tag("TxAmt", _amount(booking.amount, booking.currency) if version == 2 else ""),
        ),
        _tag("RltdPties", *named),
        _tag("RmtInf/Ustrd", escape(booking.text)),
        _tag("RtrInf/Rsn/Cd", booking.returned),
    )


def _mt940_entry(booking):
    is_debit, count = booking.amount < 0, booking.count or len(booking.details)
    bank_ref = booking.bank_ref and f"//{booking.bank_ref}"
    day = _short(booking.day)
    yield f":61:{day}{day[2:]}{'D' if is_debit else 'C'}R{_comma(booking.amount)}NTRFNONREF{bank_ref}"
    if booking.instructed:
        yield f"/OCMT/{booking.instructed[1]}{_comma(Decimal(booking.instructed[0]))}/"
    code = "191" if count else (("166", "116"), ("159", "109"))[bool(booking.returned)][is_debit]
    said = {"EREF+": booking.end_to_end_id, "KREF+": booking.file_id, "SVWZ+": booking.text}
    purpose = [piece for keyword, value in said.items() if value for piece in _cut(keyword + value, 27)]
    subfields = [
        *([("00", f"SAMMLER ANZAHL {count}")] if count else []),
        *zip((*range(20, 30), *range(60, 66)), purpose, strict=False),
        ("31", booking.iban),
        *zip((32, 33), _cut(booking.name, 27), strict=False),
        ("34", _GERMAN_REASONS.get(booking.returned, booking.returned)),
    ]
    if details := "".join(f"?{number}{text}" for number, text in subfields if text):
        yield from _cut(f":86:{code}{details}", 65)


def _cut(text, width):
    return [text[start : start + width] for start in range(0, len(text), width)]


def _short(day):
    return str(day).replace("-", "")[2:]


def _comma(amount):
    return f"{abs(amount):.2f}".replace(".", ",")
