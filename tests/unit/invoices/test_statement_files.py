"""Reading camt and MT940: what a line says, and that a file is read whole or refused."""

import io
import logging
import random
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from postroom.errors import InvalidInput, LimitExceeded
from postroom.formats import limits
from postroom.invoices import sepa
from postroom.invoices.statements.files import read_statements
from postroom.invoices.statements.lines import Line
from postroom.invoices.transfers import Transfer
from tests.bank_statements import camt, debits_for, entry, mt940, one_line_for
from tests.integration.office import COMPANY, DUTCH, GERMAN

DAY, OWN = "2026-03-16", COMPANY["iban"]
ID, FILE = "9f86d081884c7d659a2feaa0c55ad015a3b", "60303ae22b998861bce3b28f33eec1be"
SAID = {
    "name": "Müller & Söhne Bürobedarf und Druck GmbH",
    "iban": GERMAN,
    "text": "Rechnung RE-2026-000417 vom 2. März für Bürostühle, abzüglich Gutschrift GS-2026-0033",
    "end_to_end_id": ID,
    "bank_ref": "B-1",
}
PAID = entry("-120.50", DAY, file_id=FILE, **SAID)
LINE = Line(DAY, Decimal("-120.50"), "EUR", file_ids=(FILE,), **SAID)
both_formats = pytest.mark.parametrize("write", [camt, mt940])


def lines(content):
    return [line for each in read_statements(content) for entry in each.entries for line in entry.lines]


def only(content):
    (line,) = lines(content)
    return line


def swapped(content, old, new):
    assert old.encode() in content
    return content.replace(old.encode(), new.encode())


def with_detail(xml, amount="-10", code=""):
    """A camt file whose one entry has this in its TxDtls."""
    content = re.sub("<TxDtls>.*</TxDtls>", f"<TxDtls>{xml}</TxDtls>", camt(entry(amount, DAY)).decode())
    return (re.sub("<BkTxCd>.*</BkTxCd>", f"<BkTxCd>{code}</BkTxCd>", content) if code else content).encode()


def swift(*fields, account=OWN, opening="F:C260313EUR100,00", closing="F:C260316EUR90,00"):
    return "\n".join([":20:X", f":25:{account}", f":60{opening}", *fields, f":62{closing}", "-\n"]).encode()


def told(details):
    return only(swift(":61:260316D10,00NTRFNONREF", f":86:{details}"))


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def payment_file():
    transfers = {
        "a1": Transfer(name="Alder Ltd", iban=GERMAN, amount=Decimal("10.00"), reference="A-1"),
        "b2": Transfer(name="Birch BV", iban=DUTCH, amount=Decimal("5.50"), reference="B-2"),
    }
    return sepa.credit_transfers(FILE, datetime(2026, 3, 15, tzinfo=UTC), DAY, COMPANY, transfers)


@pytest.mark.parametrize("kind", ["052", "053", "054"])
@pytest.mark.parametrize("version", ["02", "04", "08", "13"])
def test_every_kind_and_version_of_camt_gives_the_same_line(kind, version):
    content = camt(PAID, kind=kind, version=version, first_day="2026-03-01", last_day="2026-03-31")
    (statement,) = read_statements(content)
    assert (statement.format, statement.account, statement.warnings) == (f"camt.{kind}", OWN, ())
    assert (statement.first_day, statement.last_day) == (
        ("", "") if kind == "054" else ("2026-03-01", "2026-03-31")
    )
    assert only(content) == LINE


@both_formats
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_it_does_not_matter_how_a_file_was_saved(write, encoding, newline):
    assert only(newline.join(["", *write(PAID).decode().splitlines()]).encode(encoding)) == LINE


@both_formats
def test_ids_and_words_come_out_whole_wherever_they_are_cut(write):
    entries = [
        replace(PAID, end_to_end_id=ID[:size], text="x" * size + " " + PAID.text) for size in range(1, 36)
    ]
    assert [(each.end_to_end_id, each.text) for each in lines(write(*entries))] == [
        (each.end_to_end_id, each.text) for each in entries
    ]


@both_formats
def test_a_payment_file_as_single_debits_or_as_one_line(write):
    singly = lines(write(*debits_for(payment_file())))
    assert [(each.end_to_end_id, each.amount, each.iban) for each in singly] == [
        ("a1", Decimal("-10"), GERMAN),
        ("b2", Decimal("-5.5"), DUTCH),
    ]
    whole = only(write(one_line_for(payment_file())))
    assert (whole.amount, whole.count, whole.file_ids) == (Decimal("-15.5"), 2, (FILE,))


@both_formats
@pytest.mark.parametrize("amount", ["10", "-10"])
def test_a_return_names_the_other_party_and_the_reason(write, amount):
    line = only(write(entry(amount, DAY, name="Alder Ltd", iban=GERMAN, returned="AC04")))
    assert (line.is_return, line.return_reason, line.name, line.iban) == (True, "AC04", "Alder Ltd", GERMAN)


@both_formats
def test_the_amount_before_a_change_of_currency(write):
    assert only(write(entry("-92.10", DAY, instructed=("100", "USD")))).instructed == (100, "USD")


@both_formats
def test_balances_that_do_not_add_up_are_a_warning(write):
    (statement,) = read_statements(swapped(write(PAID), "49879", "49000"))
    assert "49,879.50 EUR, but its closing balance is 49,000.50 EUR" in statement.warnings[0]


@both_formats
def test_a_statement_with_no_entries_still_has_its_days(write):
    (statement,) = read_statements(write(first_day="2026-03-01", last_day=DAY))
    assert (statement.entries, statement.first_day, statement.last_day) == ((), "2026-03-01", DAY)


def test_camt_with_a_prefix_in_an_envelope():
    prefixed = re.sub(rb"<(/?)(?=\w)", rb"<\1c:", camt(PAID).partition(b"\n")[2]).replace(
        b"xmlns", b"xmlns:c"
    )
    assert only(b"<Envelope><AppHdr/>" + prefixed + b"</Envelope>") == LINE


def test_camt_keeps_the_banks_own_day():
    content = swapped(camt(PAID), f"<BookgDt><Dt>{DAY}</Dt>", f"<BookgDt><DtTm>{DAY}T00:30:00+02:00</DtTm>")
    assert only(content).day == DAY


def test_a_period_that_ends_at_midnight_does_not_claim_the_next_day():
    (statement,) = read_statements(swapped(camt(PAID), f"{DAY}T23:59:59", "2026-03-17T00:00:00"))
    assert statement.last_day == DAY


@pytest.mark.parametrize("status", ["PDNG", "INFO", "FUTR"])
def test_what_is_not_booked_needs_no_day_and_counts_for_no_balance(status):
    (statement,) = read_statements(swapped(camt(PAID, entry("-1", "", pending=True)), "PDNG", status))
    assert [each.is_booked for each in statement.entries] == [True, False]
    assert (statement.first_day, statement.warnings) == (DAY, ())


def test_camt_with_several_accounts():
    other = re.search("<Stmt>.*</Stmt>", camt(PAID, PAID, account=DUTCH).decode(), re.DOTALL)[0]
    statements = read_statements(swapped(camt(PAID), "</Stmt>", "</Stmt>" + other))
    assert [(each.account, len(each.entries)) for each in statements] == [(OWN, 1), (DUTCH, 2)]


@pytest.mark.parametrize("version", ["02", "08"])
def test_a_batch_is_split_only_if_its_transfers_add_up(version):
    details = [entry("-7", DAY, end_to_end_id="a", bank_ref="own"), entry("-3", DAY, name="Birch BV")]
    batch = entry("-10", DAY, file_id=FILE, bank_ref="B", details=details)
    assert lines(camt(batch, version=version)) == [
        Line(DAY, -7, "EUR", end_to_end_id="a", file_ids=(FILE,), bank_ref="own"),
        Line(DAY, -3, "EUR", name="Birch BV", file_ids=(FILE,), bank_ref="B"),
    ]
    whole = Line(DAY, -11, "EUR", file_ids=(FILE,), count=2, bank_ref="B")
    assert only(camt(replace(batch, amount=Decimal(-11)), version=version)) == whole


def test_a_batch_with_a_credit_in_it_and_in_several_parts():
    content = camt(entry("-4", DAY, details=[entry("-7", DAY), entry("3", DAY)]))
    content = swapped(content, "</TxDtls><TxDtls>", "</TxDtls></NtryDtls><NtryDtls><TxDtls>")
    assert [each.amount for each in lines(content)] == [-7, 3]


def test_a_batch_that_shows_only_its_first_transfer_is_not_that_transfer():
    line = only(camt(entry("-500", DAY, count=3, details=[PAID])))
    assert (line.count, line.file_ids, line.end_to_end_id, line.iban) == (3, (FILE,), "", "")


def test_a_single_transfer_takes_the_amount_that_was_booked():
    line = only(camt(entry("-125.50", DAY, details=[PAID])))
    assert line == replace(LINE, amount=Decimal("-125.50"), instructed=(Decimal("120.50"), "EUR"))


def test_a_direct_debit_has_its_references_and_for_whom_it_is_collected():
    line = only(
        with_detail(
            "<RltdPties><Cdtr><Nm>Collect AG</Nm></Cdtr><UltmtCdtr><Nm>Alder Ltd</Nm></UltmtCdtr></RltdPties>"
            "<RmtInf><Ustrd>March</Ustrd><Strd><RfrdDocInf><Nb>A-1</Nb></RfrdDocInf></Strd><Strd><CdtrRefInf>"
            "<Ref>RF18539007547034</Ref></CdtrRefInf></Strd></RmtInf><AddtlTxInf>Core</AddtlTxInf>"
        )
    )
    assert (line.name, line.text) == ("Collect AG", "March RF18539007547034 A-1 Core Alder Ltd")


@pytest.mark.parametrize(
    ("code", "is_return"),
    [
        ("<Domn><Fmly><SubFmlyCd>UPDD</SubFmlyCd></Fmly></Domn>", True),
        ("<Prtry><Cd>NTRF+159+9310</Cd></Prtry>", True),
        ("<Prtry><Cd>109</Cd><Issr>DK</Issr></Prtry>", True),
        ("<Prtry><Cd>109</Cd><Issr>Another bank</Issr></Prtry>", False),
        ("<Prtry><Cd>NTRF+166+0159</Cd></Prtry>", False),
    ],
)
def test_a_return_is_known_by_its_code(code, is_return):
    assert only(with_detail("", "10", code)).is_return is is_return


def test_a_reversal_with_swapped_roles():
    content = camt(entry("10", DAY, name="Alder Ltd", iban=GERMAN))
    line = only(swapped(content, "<Sts>", "<RvslInd>true</RvslInd><Sts>"))
    assert (line.amount, line.is_return, line.name, line.iban) == (10, True, "Alder Ltd", GERMAN)


def test_pages_are_joined_and_one_alone_covers_no_days():
    def page(number, is_last):
        paging = f"<MsgPgntn><PgNb>{number}</PgNb><LastPgInd>{is_last}</LastPgInd></MsgPgntn></GrpHdr>"
        return swapped(swapped(camt(PAID), "</GrpHdr>", paging), "49879.50", "49759.00")

    first = swift(":61:260316D10,00NTRF", closing="M:C260316EUR90,00")
    second = swift(":61:260316D10,00NTRF", opening="M:C260316EUR90,00", closing="F:C260316EUR80,00")
    for content in (first + second, zipped(b=page(2, "true"), a=page(1, "false"))):
        (whole,) = read_statements(content)
        assert (len(whole.entries), whole.last_day, whole.warnings) == (2, DAY, ())
    for content in (first, second, page(1, "false"), page(2, "true")):
        (part,) = read_statements(content)
        assert not part.last_day
        assert "only a part" in part.warnings[0]


def test_mt940_in_envelopes_with_several_accounts():
    def message(account):
        return b"\x01{1:F01BANKDEFFXXXX}{2:O940}{4:" + mt940(PAID, account=account).rstrip() + b"}{5:}\x03"

    content = message(f"{DUTCH} EUR") + message(f"BANKDEFF/{OWN}") + message("12030000/202051")
    assert [each.account for each in read_statements(content)] == [DUTCH, OWN, "12030000/202051"]
    assert lines(content) == [LINE] * 3


@pytest.mark.parametrize(
    ("field", "day", "amount", "is_return"),
    [
        ("260316RC10,NTRFNONREF", DAY, -10, True),
        ("260316RDR10,NTRFNONREF", DAY, 10, True),
        ("260316CR10,00NRTINONREF", DAY, 10, True),
        ("2601021231D10,NTRF", "2025-12-31", -10, False),
        ("2512310102D10,NTRF", "2026-01-02", -10, False),
        ("2511150105D10,NTRF", "2026-01-05", -10, False),
        ("2602300302D10,NTRF", "2026-03-02", -10, False),
        ("260230D10,NTRF", "2026-02-28", -10, False),
        ("260316    D000000000010,00N102EREF   ", DAY, -10, False),
        ("260316DR\n10,00NTRFKREF+", DAY, -10, False),
        ("260316D10,00", DAY, -10, False),
    ],
)
def test_an_mt940_entrys_day_and_sign(field, day, amount, is_return):
    assert lines(swift(f":61:{field}", f":61:{field}")) == [Line(day, amount, "EUR", is_return=is_return)] * 2


def test_the_references_and_the_account_in_an_entrys_own_line():
    line = only(swift(f":61:260316D10,00NTRF{FILE[:16]}//B-1", DUTCH))
    assert line == Line(DAY, -10, "EUR", iban=DUTCH, file_ids=(FILE[:16],), bank_ref="B-1")


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        (
            f"105?00LASTSCHRIFT?20EREF+{ID[:9]}?2\n1{ID[9:]}?22MREF+M-1?23SVWZ+Strom?24ABWA+Werk?32Inkasso",
            {"end_to_end_id": ID, "text": "Strom Werk", "name": "Inkasso"},
        ),
        ("116?20Rechnung 17?2118. Mai?22RE-?232026", {"text": "Rechnung 17 18. Mai RE-2026"}),
        ("116?20EREF+NOTPROVIDED?21Miete Mai", {"text": "Miete Mai"}),
        ("116?20Miete EREF: ab12", {"text": "Miete EREF: ab12", "end_to_end_id": "ab12"}),
        ("191?20KREF+F1?21Anzahl: 12?32SEPA", {"text": "Anzahl: 12", "file_ids": ("F1",), "count": 12}),
        ("105?20SVWZ+Anzahl 12", {"text": "Anzahl 12"}),
        (
            f"/EREF/{ID[:20]}\n{ID[20:]}//CNTP/{DUTCH}/ABNANL2A/Birch BV///RE\nMI/USTD//26/ID/4/",
            {"end_to_end_id": ID, "iban": DUTCH, "name": "Birch BV", "text": "26/ID/4"},
        ),
        (
            f"/RTRN/AC04/IBAN/{DUTCH}/ULTC//NAME/Alder/BENM//NAME/Birch BV/REMI/B-2/EREF/NOTPROVIDED",
            {
                "is_return": True,
                "return_reason": "AC04",
                "iban": DUTCH,
                "name": "Birch BV",
                "text": "B-2 Alder",
            },
        ),
        ("/TRTP/SEPA BATCH/PREF/F1/NRTX/0000003", {"file_ids": ("F1",), "count": 3}),
        ("/PREF/F1//REMI/USTD//TOTAAL 3 VZ/", {"file_ids": ("F1",), "count": 3, "text": "TOTAAL 3 VZ"}),
        (
            text := f"IBAN: {DUTCH} NAAM: Birch BV KENMERK: b2",
            {"text": text, "iban": DUTCH, "name": "Birch BV", "end_to_end_id": "b2"},
        ),
        ("x" * 55 + " INV-2\n026-1\nCard\0", {"text": "x" * 55 + " INV-2026-1 Card"}),
        ("x" * 58 + " 14\n:20:05", {"text": "x" * 58 + " 14:20:05"}),
    ],
)
def test_the_words_of_an_mt940_entry(details, expected):
    assert told(details) == Line(DAY, -10, "EUR", **expected)


def test_long_values_are_cut():
    line = only(camt(entry("-1", DAY, name="n" * 500, text="t" * 5_000, end_to_end_id="e" * 500)))
    assert (len(line.name), len(line.text), len(line.end_to_end_id)) == (140, 1_000, 140)
    assert len(told("t" * 50_000).text) == 1_000


def test_a_zip_is_read_whole_or_not_at_all():
    files = {"2.sta": mt940(PAID), "1.xml": camt(PAID), "__MACOSX/._1.xml": b"\0\5"}
    assert [each.format for each in read_statements(zipped(**files))] == ["camt.053", "MT940"]
    with pytest.raises(InvalidInput, match="third, in the ZIP file: The statement is damaged"):
        read_statements(zipped(**files, third=camt(PAID)[:-40]))
    with pytest.raises(InvalidInput, match="damaged or incomplete"):
        read_statements(zipped(**files)[:-40])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n", "is empty"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b"Day;Amount;Name\n2026-03-16;1,00;A\n2026-03-17;2,00;B\n", "is a CSV file"),
        (b'"EXTF";700;21;"Buchungsstapel"\n', "is a DATEV file"),
        (payment_file(), r"is a payment file \(pain.001\)"),
        (b"<Invoice><ID>1</ID></Invoice>", "holds no bank statement"),
        (b"Dear Sir", "not a bank statement"),
        (b":20:X\n:25:1/2\n:34F:EUR0,\n:61:260316D1,NTRF\n", "MT942"),
        (camt(PAID).replace(b"<Document", b'<!DOCTYPE d [<!ENTITY a "b">]><Document'), "DTD"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_told_what_is_wanted(content, message):
    with pytest.raises(InvalidInput, match=f"{message}.*camt.053"):
        read_statements(content)


@pytest.mark.parametrize(
    ("write", "old", "new", "message"),
    [
        *(
            (camt, ">120.50<", f">{bad}<", "amount")
            for bad in ("NaN", "1e3", "-120.50", "120,50", "", "9" * 16)
        ),
        (camt, ' Ccy="EUR">120', ">120", "currency"),
        (camt, "DBIT", "D", "debit or credit"),
        (camt, f"<BookgDt><Dt>{DAY}", "<BookgDt><Dt>2026-02-30", "entry 1 has no readable day"),
        (camt, f"<BookgDt><Dt>{DAY}</Dt></BookgDt>", "", "entry 1 has no readable day"),
        (camt, f"<Acct><Id><IBAN>{OWN}", "<Acct><Id><IBAN>", "no account"),
        (camt, "&amp;", "&nbsp;", "broken"),
        (camt, "Stmt>", "Other>", "out of place"),
        *(
            (mt940, "120,50N", f"{bad}N", "amount")
            for bad in ("120.50", "1O000,50", "1,2,0", "", "12\x000,50")
        ),
        (mt940, ":61:260316", ":61:261316", "day"),
        (mt940, ":61:2603160316", ":61:2603160332", "day"),
        *((mt940, "\r\n:61:", bad, "mangled") for bad in (":61:", "\r\n:6l:", "\r\n61:", "\r\n:16:")),
        (mt940, ":60F:", ":6OF:", "no opening balance"),
        (mt940, ":62F:C", ":62F:X", "balance cannot be read"),
        (mt940, ":25:", ":52:", "no account"),
    ],
)
def test_a_damaged_value_refuses_the_file(write, old, new, message):
    with pytest.raises(InvalidInput, match=f"damaged.*{message}"):
        read_statements(swapped(write(PAID), old, new))


@pytest.mark.parametrize(("write", "end"), [(camt, b">"), (mt940, b",")])
def test_a_file_that_is_cut_off_anywhere_is_refused(write, end):
    content = write(PAID, PAID)
    for size in range(content.rindex(end) - 1):
        with pytest.raises(InvalidInput):
            read_statements(content[:size])


def test_an_mt940_statement_that_is_cut_off_is_refused_beside_a_whole_one():
    whole = mt940(PAID)
    cut = whole[: whole.index(b":62F:")]
    for content in (cut + whole, whole + cut, whole + b":20:X", whole + b":2"):
        with pytest.raises(InvalidInput, match="cut off"):
            read_statements(content)


@pytest.mark.parametrize("write", [camt, mt940, lambda *entries: zipped(a=camt(*entries))])
def test_damaged_bytes_are_refused_or_lose_no_money_unseen(write, caplog):
    caplog.set_level(logging.DEBUG, "mt940")
    batch = entry("-3", DAY, details=[entry("-1", DAY), entry("-2", DAY)])
    content, chance = write(PAID, batch, entry("8", DAY, returned="AC04")), random.Random(1)
    for _ in range(600):
        start = chance.randrange(len(content))
        junk = bytes(chance.choices(b"0,.:/?<>&-\n\0\xffRCD", k=chance.randrange(3)))
        try:
            (statement,) = read_statements(
                content[:start] + junk + content[start + chance.choice([0, 1, 9]) :]
            )
        except (InvalidInput, LimitExceeded):
            continue
        booked = sum(line.amount for each in statement.entries if each.is_booked for line in each.lines)
        assert len(statement.entries) == 3 or statement.warnings
        assert booked == Decimal("-115.50") or statement.warnings
    assert not [each for each in caplog.records if each.name.startswith("mt940")]


@pytest.mark.parametrize("one", [b"<Ntry></Ntry>", b"<c:Ntry></c:Ntry>", b"\n:61:"])
def test_too_many_entries_are_refused_before_any_is_read(one):
    with pytest.raises(LimitExceeded, match="100,000 entries"):
        read_statements(one * 100_001, tick=pytest.fail)


def test_the_limit_counts_a_batchs_transfers_and_all_of_a_zip(monkeypatch):
    monkeypatch.setattr(limits, "STATEMENT_ENTRIES", limits.STATEMENT_ENTRIES._replace(most=3))
    assert len(lines(zipped(a=camt(PAID, PAID), b=mt940(PAID)))) == 3
    for content in (
        camt(entry("-482", DAY, details=[PAID] * 4)),
        zipped(a=camt(PAID, PAID), b=mt940(PAID, PAID)),
    ):
        with pytest.raises(LimitExceeded):
            read_statements(content)


def test_the_limit_on_tags_is_on_those_that_are_held_at_once(monkeypatch):
    monkeypatch.setattr(limits, "XML_TAGS", limits.XML_TAGS._replace(most=5_000))
    assert len(lines(camt(*[PAID] * 300, entry(PAID.amount * 300, DAY, details=[PAID] * 300)))) == 600
    with pytest.raises(LimitExceeded):
        read_statements(with_detail("<a/>" * 5_000))


@both_formats
def test_the_caller_can_stop_the_work(write):
    stop, ticks = ValueError(), []

    def tick():
        ticks.append(None)
        if len(ticks) == 3:
            raise stop

    with pytest.raises(ValueError) as raised:
        read_statements(write(*[PAID] * 600), tick)
    assert raised.value is stop


def test_the_lines_are_imported_without_the_readers():
    code = "import sys, postroom.invoices.statements.lines; sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_zip_whose_directory_hides_a_file_is_refused():
    content = bytearray(zipped(a=camt(PAID), b=camt(PAID)))
    content[content.index(b"PK\x01\x02") + 32] = 255  # the first one's comment takes in the second
    with pytest.raises(InvalidInput, match="damaged"):
        read_statements(bytes(content))
