"""DATEV's posting batch: EXTF 700, category 21 (Buchungsstapel), format version 13."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal

from anyascii import anyascii

from postroom.invoices.ledgers.parcels import Booking, Lack, Parcel, csv_files
from postroom.invoices.ledgers.postings import Line, Posting, Settings, amount, cell

NAME = "DATEV"
TAKES_VENDOR_NUMBERS = True
HOW_TO_IMPORT = (
    "Import each EXTF file as a Buchungsstapel. It is not locked. A row is gross, from the creditor to the account. "
    "One with no BU-Schlüssel gets its input tax only from an automatic account. Beleginfo 1 names its original."
)
ENCODING, CURRENCY = "cp1252", "EUR"
MAX_ROWS, MAX_AMOUNT, YEARS = 99_999, 10**10, range(2000, 2100)
ANY_ACCOUNT = "(?!0+$)[0-9]{1,9}"  # what Konto and Gegenkonto can hold
ANY_CONSULTANT, ANY_CLIENT = 1001, 1  # the lowest that are valid
# The keys for German input tax by rate, in their short and their long form.
INPUT_TAX_KEYS: list[dict[Decimal | None, str]] = [
    {Decimal(19): "9", Decimal(7): "8"},
    {Decimal(19): "401", Decimal(7): "402"},
]


def _pairs(first: str, second: str, count: int) -> str:
    return "".join(f"'{first} {number};'{second} {number};" for number in range(1, count + 1))


# An apostrophe marks a column of text, which is quoted even when it is empty.
_COLUMNS = (
    "Umsatz (ohne Soll/Haben-Kz);'Soll/Haben-Kennzeichen;'WKZ Umsatz;Kurs;Basis-Umsatz;'WKZ Basis-Umsatz;Konto;"
    "Gegenkonto (ohne BU-Schlüssel);'BU-Schlüssel;Belegdatum;'Belegfeld 1;'Belegfeld 2;Skonto;'Buchungstext;"
    "Postensperre;'Diverse Adressnummer;Geschäftspartnerbank;Sachverhalt;Zinssperre;'Beleglink;"
    f"{_pairs('Beleginfo - Art', 'Beleginfo - Inhalt', 8)}"
    "'KOST1 - Kostenstelle;'KOST2 - Kostenstelle;Kost-Menge;'EU-Land u. UStID (Bestimmung);"
    "EU-Steuersatz (Bestimmung);'Abw. Versteuerungsart;Sachverhalt L+L;Funktionsergänzung L+L;"
    "BU 49 Hauptfunktionstyp;BU 49 Hauptfunktionsnummer;BU 49 Funktionsergänzung;"
    f"{_pairs('Zusatzinformation - Art', 'Zusatzinformation- Inhalt', 20)}"
    "Stück;Gewicht;Zahlweise;'Forderungsart;Veranlagungsjahr;Zugeordnete Fälligkeit;Skontotyp;'Auftragsnummer;"
    "'Buchungstyp;USt-Schlüssel (Anzahlungen);'EU-Land (Anzahlungen);Sachverhalt L+L (Anzahlungen);"
    "EU-Steuersatz (Anzahlungen);Erlöskonto (Anzahlungen);'Herkunft-Kz;'Buchungs GUID;KOST-Datum;"
    "'SEPA-Mandatsreferenz;Skontosperre;'Gesellschaftername;Beteiligtennummer;'Identifikationsnummer;"
    "'Zeichnernummer;Postensperre bis;'Bezeichnung SoBil-Sachverhalt;Kennzeichen SoBil-Buchung;Festschreibung;"
    "Leistungsdatum;Datum Zuord. Steuerperiode;Fälligkeit;'Generalumkehr (GU);Steuersatz;'Land;"
    "'Abrechnungsreferenz;BVV-Position;'EU-Land u. UStID (Ursprung);EU-Steuersatz (Ursprung);Abw. Skontokonto"
)
IS_TEXT = {each.lstrip("'"): each.startswith("'") for each in _COLUMNS.split(";")}


def completed(
    settings: Settings, numbers: Iterable[str], last: Settings | None
) -> tuple[Settings, list[str]]:
    """The settings with a stand-in for each that is missing, and a warning of those.

    The account length stays that of the `last` hand-over. For the first, all the vendors' `numbers` give it.
    """
    # A creditor's number has one digit more than an account's.
    lengths = Counter(len(each) - 1 for each in numbers if re.fullmatch("[1-9][0-9]{4,8}", each))
    stand_ins = {
        "consultant_number": ANY_CONSULTANT,
        "client_number": ANY_CLIENT,
        "account_length": last.account_length
        if last
        else max(sorted(lengths), key=lengths.__getitem__, default=4),
    }
    missing = {name: value for name, value in stand_ins.items() if getattr(settings, name) is None}
    return settings.model_copy(update=missing | {"is_length_guessed": "account_length" in missing}), [
        f"The policy has no {name.replace('_', ' ')}, so the batch says {value}. Ask the accountant for it, and "
        "enter it in the policy."
        for name, value in missing.items()
    ]


def faults(posting: Posting, settings: Settings) -> Iterator[tuple[Lack, str]]:
    """What a person has to mend before it can have a row."""
    if not posting.creditor:
        yield "vendor_number", "Its vendor has no number."
    elif not re.fullmatch(ANY_ACCOUNT, posting.creditor):
        yield "vendor_number", f"Its vendor's number, {posting.creditor}, is not one of up to 9 digits."
    if posting.account and not re.fullmatch(ANY_ACCOUNT, posting.account):
        yield "coding", f"The account in its coding, {posting.account}, is not one of up to 9 digits."
    if not settings.is_length_guessed:
        yield from _misfits(posting, settings)
    if not re.fullmatch("[0-9]{0,4}", posting.tax_key):
        yield "coding", f"The tax key in its coding, {posting.tax_key}, is not one of up to 4 digits."
    if _text(posting.cost_centre, 36) != posting.cost_centre:
        yield "coding", f"DATEV cannot take the cost centre in its coding, {posting.cost_centre}."


def _misfits(posting: Posting, settings: Settings) -> Iterator[tuple[Lack, str]]:
    """The numbers that a row can hold, but that do not fit the account length."""
    length, creditor, account = settings.account_length or 0, posting.creditor, posting.account
    whose = "Postroom's guess at the" if settings.is_length_guessed else "The policy's"
    why = f"{whose} account length is {length}"
    if re.fullmatch(ANY_ACCOUNT, creditor) and not re.fullmatch(f"[1-9][0-9]{{{length}}}", creditor):
        wrong = f"Its vendor's number, {creditor}, is not one of {length + 1} digits."
        yield "vendor_number", f"{wrong} {why}, and a vendor's number has one digit more."
    if re.fullmatch(ANY_ACCOUNT, account) and len(account) > length:
        yield "coding", f"The account in its coding, {account}, is not one of up to {length} digits. {why}."


def by_hand(posting: Posting) -> str:
    """Why the format has no row for it, whatever is mended."""
    if posting.currency != CURRENCY:
        return f"A row in {posting.currency} needs an exchange rate, which Postroom does not know."
    if _day(posting).year not in YEARS or any(abs(each.gross) >= MAX_AMOUNT for each in posting.lines):
        return "Its date or its amount is beyond what a row can hold."
    return ""


def remarks(posting: Posting, settings: Settings) -> Iterator[str]:
    """What the accountant has to look at in its rows."""
    keys, rate = _keys_like(posting), posting.lines[0].rate
    if len(posting.lines) > 1:
        if keyless := [each for each in posting.lines if each.rate and not _tax_key(posting, each)]:
            rates = " and ".join(f"{each.rate}%" for each in keyless)
            yield f"It has several rates, and no tax key for {rates}. Check the tax of each row."
        elif not all(each.rate for each in posting.lines):
            yield "Its row at 0% has no tax key. An automatic account would take tax from it."
    elif keys and rate is not None and keys.get(rate) != posting.tax_key:
        yield f"The tax key in its coding, {posting.tax_key}, is not that of its rate, {rate}%."
    misfits = dict(_misfits(posting, settings))
    yield from misfits.values()
    if "vendor_number" not in misfits and posting.creditor[0] < "7":
        yield f"Its vendor's number, {posting.creditor}, is in the range of debtors."


def files(parcel: Parcel) -> dict[str, bytes]:
    """A row's date has no year, so a batch keeps within one fiscal year, and one calendar year too."""
    years: dict[tuple[date, int], list[Booking]] = defaultdict(list)
    for each in parcel.in_rows:
        day = _day(each.posting)
        years[_fiscal_year(day, parcel.settings), day.year].append(each)
    batches = [batch for year in sorted(years) for batch in _batches(years[year])] or [[]]
    return csv_files(f"EXTF_Buchungsstapel_{parcel.id}", [_file(parcel, batch) for batch in batches])


def _batches(bookings: list[Booking]) -> Iterator[list[Booking]]:
    batch, rows = list[Booking](), 0
    for each in bookings:
        if rows + len(each.posting.lines) > MAX_ROWS:
            yield batch
            batch, rows = [], 0
        batch.append(each)
        rows += len(each.posting.lines)
    yield batch


def _file(parcel: Parcel, bookings: list[Booking]) -> bytes:
    settings, made_at = parcel.settings, parcel.made_at
    days = [_day(each.posting) for each in bookings] or [made_at.date()]
    header = (
        f'"EXTF";700;21;"Buchungsstapel";13;{made_at:%Y%m%d%H%M%S}{made_at.microsecond // 1000:03};;"RE";'
        f'"Postroom";"";{settings.consultant_number};{settings.client_number};'
        f"{_fiscal_year(days[0], settings):%Y%m%d};{settings.account_length};{min(days):%Y%m%d};{max(days):%Y%m%d};"
        f'"Postroom {parcel.id}";"";1;0;0;"{CURRENCY}";;"";;;"";;;"";""'
    )
    rows = (_row(each, line) for each in bookings for line in each.posting.lines)
    return "".join(f"{each}\r\n" for each in [header, ";".join(IS_TEXT), *rows]).encode(ENCODING)


def _row(booking: Booking, line: Line) -> str:
    posting = booking.posting
    rate = f" {line.rate}%" if len(posting.lines) > 1 else ""
    values = {
        "Umsatz (ohne Soll/Haben-Kz)": amount(abs(line.gross)).replace(".", ","),
        "Soll/Haben-Kennzeichen": "H" if line.gross > 0 else "S",  # of Konto, the creditor
        "WKZ Umsatz": posting.currency,
        "Konto": posting.creditor,
        "Gegenkonto (ohne BU-Schlüssel)": posting.account,
        "BU-Schlüssel": _tax_key(posting, line),
        "Belegdatum": f"{posting.day:%d%m}",
        # Long numbers differ at their end.
        "Belegfeld 1": re.sub(r"[^A-Za-z0-9$&%*+/-]+", "-", anyascii(posting.number))[-36:].strip("+-"),
        "Buchungstext": _text(posting.vendor, 60 - len(rate)) + rate,
        "Beleginfo - Art 1": "Beleg",
        "Beleginfo - Inhalt 1": booking.file,
        "KOST1 - Kostenstelle": posting.cost_centre,
        "Festschreibung": "0",
        "Fälligkeit": f"{posting.due:%d%m%Y}" if posting.due and posting.due.year in YEARS else "",
    }
    cells = ((values.get(name, ""), is_text) for name, is_text in IS_TEXT.items())
    return ";".join('"' + value.replace('"', '""') + '"' if is_text else value for value, is_text in cells)


def _tax_key(posting: Posting, line: Line) -> str:
    """A key for German input tax says that all the invoice's tax is that, so each of several rates gets its own."""
    keys = _keys_like(posting)
    return keys.get(line.rate, "") if keys and len(posting.lines) > 1 else posting.tax_key_of(line)


def _keys_like(posting: Posting) -> dict[Decimal | None, str]:
    return next((keys for keys in INPUT_TAX_KEYS if posting.tax_key in keys.values()), {})


def _text(text: str, length: int) -> str:
    composed = unicodedata.normalize("NFC", text)
    return cell(
        "".join(char if char.encode(ENCODING, "ignore") else anyascii(char) for char in composed), length
    )


def _day(posting: Posting) -> date:
    assert posting.day  # one with no date is left out
    return posting.day


def _fiscal_year(day: date, settings: Settings) -> date:
    """The first day of the one that `day` is in."""
    start = date.fromisoformat(f"{day.year}-{settings.fiscal_year_start}")
    return start if start <= day else start.replace(year=day.year - 1)
