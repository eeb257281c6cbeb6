"""Vendor lists as DATEV and Odoo save them."""

import csv
import io
from datetime import date

import pytest
import xlsxwriter

from postroom.errors import InvalidInput
from postroom.invoices.vendor_list import read_vendor_list
from tests.integration.office import DUTCH, GERMAN, LITHUANIAN

TODAY = date(2026, 3, 1)


def as_csv(rows):
    csv.writer(out := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
        ["" if cell is False else cell for cell in row + [""] * (len(rows[0]) - len(row))] for row in rows
    )
    return out.getvalue().encode()


def as_xlsx(rows):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def read(content):
    listed = read_vendor_list(content, TODAY)
    return {vendor.name: vendor.accounts for vendor in listed.vendors}, listed.warnings


def datev(*rows, kind="Adressattyp"):
    """Each row gives its cells by the start of their headings."""
    headings = ["Konto", f"Name ({kind} Unternehmen)", f"Name ({kind} natürl. Person)"]
    headings += [f"Vorname ({kind} natürl. Person)", f"Name ({kind} keine Angabe)", kind]
    headings += ["EU-Land", "EU-UStID", "Namensvorsatz", "Adresse Gültig bis", "Zahlungssperre bis"]
    for n in range(10, 0, -1):
        headings += [f"Bank-Kontonummer {n}", f"IBAN-Nr. {n}", f"IBAN{n} korrekt"]
        headings += [f"Bankverb {n} Gültig von", f"Bankverb {n} Gültig bis"]
    lines = [
        '"EXTF";700;16;"Debitoren/Kreditoren";5;20260301090000000;;"RE";"";"";1001;1;20260101;4',
        ";".join(headings),
    ]
    for first, more in rows:
        lines.append(";".join([*first, *(more.get(each, "") for each in headings[len(first) :])]))
    return "\r\n".join(lines).encode("cp1252")


@pytest.mark.parametrize("kind", ["Adressattyp", "Adressatentyp"])
def test_datev_gives_companies_and_sole_traders_but_no_customers(kind):
    content = datev(
        (["10.001", "Kunde AG"], {"IBAN-Nr. 1": GERMAN[:-1]}),
        (["70001", "Mühle BV", "Old", "", "", "2", "NL", "004495445B01"], {"IBAN-Nr. 10": DUTCH}),
        (["70002", "Old GmbH", "Ahrens", "Jörg", "", "1"], {"Namensvorsatz": "von", "IBAN-Nr. 1": GERMAN}),
        (["900003.0", "", "", "", "Hafenkasse", "0", "GR", "094259216"], {}),
        kind=kind,
    )

    assert read(content) == (
        {"Mühle BV": [DUTCH], "Jörg von Ahrens": [GERMAN], "Hafenkasse": []},
        ["Left out as a customer: row 3."],
    )
    assert [(each.number, each.vat_id) for each in read_vendor_list(content).vendors] == [
        ("70001", "NL004495445B01"),
        ("70002", ""),
        ("900003", "EL094259216"),
    ]


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ({"Bankverb 1 Gültig bis": "01032026", "Bankverb 1 Gültig von": "1032026"}, None),
        ({"Adresse Gültig bis": "01012020", "Bankverb 2 Gültig bis": "01012020"}, None),
        ({"Zahlungssperre bis": "28022026"}, None),
        ({"Bankverb 1 Gültig bis": "28022026"}, "was valid until 2026-02-28"),
        ({"Bankverb 1 Gültig bis": "1122025"}, "was valid until 2025-12-01"),
        ({"Bankverb 1 Gültig von": "02.03.2026"}, "is valid only from 2026-03-02"),
    ],
)
def test_only_the_datev_accounts_that_hold_today_are_taken(cells, why):
    content = datev((["70001", "Mühle"], {"IBAN-Nr. 1": GERMAN, "IBAN-Nr. 10": DUTCH} | cells))

    assert read(content) == (
        ({"Mühle": [DUTCH]}, [f"Row 3: {GERMAN} {why}, and was left out."])
        if why
        else ({"Mühle": [DUTCH, GERMAN]}, [])
    )


def test_what_datev_blocks_or_has_no_iban_for_is_named_and_a_wrong_date_refuses_the_list():
    blocked = (["70001", "Mühle"], {"IBAN-Nr. 1": GERMAN, "Zahlungssperre bis": "01032026"})

    assert read(datev(blocked, (["70002", "Mühle"], {"Bank-Kontonummer 2": "532013"}))) == (
        {"Mühle": []},
        [
            f"Row 3: {GERMAN} is blocked for payments until 2026-03-01, and was left out.",
            "Row 4 has the name of vendor 70001, and was joined to it.",
            "Row 4: 532013 is no IBAN, and was left out.",
        ],
    )
    for wrong in ("311226", "20261231", "soon"):
        with pytest.raises(InvalidInput, match=f"row 3: {wrong} is no date"):
            read(datev((["70001", "Mühle"], {"IBAN-Nr. 1": GERMAN, "Bankverb 1 Gültig bis": wrong})))


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    "headings",
    [
        "company_id,name,vat,ref,bank_ids/acc_number,bank_ids/bank_id,child_ids/name,parent_id/id",
        "Company,Name,Tax ID,Reference,Banks/Account Number,Banks/Bank/Name,Contact/Name,Related Company",
        "Unternehmen,Name,USt-IdNr.,Referenz,Banken/Kontonummer,Banken/Bank,Kontakt/Name,Verbundenes Unternehmen",
        "Société,Nom,N° TVA,Référence,Banques/Numéro de compte,Banques/Banque,Contact/Nom,Société liée",
        "Bedrijf,Naam,Btw,Referentie,Banken/Rekeningnummer,Banken/Bank,Contact/Naam,Gekoppeld bedrijf",
    ],
    ids=lambda each: each.split(",")[0],
)
def test_odoo_gives_each_company_the_accounts_on_its_further_rows(headings, save):
    rows = [
        headings.split(","),
        ["Acme", "Mill BV", "NL004495445B01", "V-1", DUTCH, "Quay Bank", "Ann"],
        ["", "", "", "", "DE89 3704 0044 0532 0130 00", "Hill Bank", "Bob"],
        ["", "", "", "", "", "", "Cem"],
        ["Acme", "Ann", "NL004495445B01", "", LITHUANIAN, "", "", "Mill BV"],
        ["", "", "", "", "DE02120300000000202051"],
        ["Acme", "'+Ink", "/"],
    ]

    assert read(save(rows)) == (
        {"Mill BV": [DUTCH, GERMAN], "+Ink": []},
        ["Left out as a company's contact: rows 5, 6."],
    )
    mill = read_vendor_list(save(rows)).vendors[0]
    assert (mill.vat_id, mill.number) == ("NL004495445B01", "V-1")


@pytest.mark.parametrize(
    "rows",
    [
        [["Complete Name", "Banks"], ["Mill, Hill", f"{DUTCH} - Quay, Bank"], ["Mill, Hill, Ann", GERMAN]],
        [
            ["name", "bank_ids", "is_company", "vat"],
            ["Mill, Hill", DUTCH, True, "NL004495445B01"],
            ["Ann", GERMAN, False, "NL004495445B01"],
        ],
    ],
)
def test_a_contact_is_told_without_a_column_for_its_company(rows):
    assert read(as_csv(rows)) == ({"Mill, Hill": [DUTCH]}, ["Left out as a company's contact: row 3."])


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_an_account_that_odoo_does_not_pay_is_not_confirmed(save):
    rows = [
        ["Name", "Banks/Account Number", "Banks/Send Money", "Active", "Supplier Rank", "Customer Rank"],
        ["Mill", DUTCH, False, True, 2, 1],
        ["", GERMAN, True],
        ["Quay", LITHUANIAN, True, False, 0, 0],
        ["Buyer", LITHUANIAN, True, True, 0, 3],
    ]

    assert read(save(rows)) == (
        {"Mill": [GERMAN], "Quay": []},
        [
            "Left out as a customer: row 5.",
            f"Row 2: {DUTCH} is archived or not trusted in Odoo, and was left out.",
            f"Row 4: {LITHUANIAN} is that of an archived vendor, and was left out.",
        ],
    )


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_the_headings_of_odoos_groups_are_no_vendors(order):
    table = [
        ["Name", "Banks/Account Number", "City"],
        ["Mill", DUTCH, "Delft"],
        ["", GERMAN, ""],
        ["Ink (2)", "", "Kiel"],
    ]
    header, *rows = ([row[at] for at in order] for row in table)
    grouped = [
        header,
        ["Europe (2)"],
        ["    Holland (1)", "", 12.5],
        *rows[:2],
        ["    Undefined (1)"],
        rows[2],
    ]

    assert read(as_xlsx(grouped)) == (
        {"Mill": [DUTCH, GERMAN], "Ink (2)": []},
        ["Left out as the heading of a group: rows 2, 3, 6."],
    )


def test_an_account_is_never_given_to_a_row_that_may_not_own_it():
    with pytest.raises(InvalidInput, match="row 4: whose account"):
        read(as_csv([["name", "bank_ids/acc_number"], ["Mill", DUTCH], ["Quay"], ["", GERMAN]]))
    assert read(as_csv([["Name", "IBAN"], ["Mill", DUTCH], ["", GERMAN]])) == (
        {"Mill": [DUTCH]},
        ["Row 3 has no name, and was left out."],
    )


@pytest.mark.parametrize(
    "total", ["Total", "Grand total:", "Summe Kreditoren", "Total (3 vendors)", "Totaal"]
)
def test_a_row_of_totals_is_no_vendor_but_a_company_may_be_called_so(total):
    rows = [["Name", "IBAN", "Balance"], ["TOTAL", DUTCH, 5], ["Total Care Ltd", "", 7], [total, "", 12]]

    assert read(as_csv(rows)) == ({"TOTAL": [DUTCH], "Total Care Ltd": []}, ["Left out as a total: row 4."])


def test_accounts_under_another_heading_are_named_and_not_confirmed():
    assert read(
        as_csv(
            [["Name", "IBAN", "Old IBAN", "Pankit"], ["Mill", DUTCH, GERMAN], ["Quay", "", "", LITHUANIAN]]
        )
    ) == (
        {"Mill": [DUTCH], "Quay": []},
        [
            "Column 3 (Old IBAN) has an IBAN in row 2, and was not read.",
            "Column 4 (Pankit) has an IBAN in row 3, and was not read.",
        ],
    )


@pytest.mark.parametrize(
    "listed",
    [
        f"Company;Name;Activities;IBAN\nMill GmbH;Jo Doe;Paper;{GERMAN}",
        f"Name;Parent Name;Is Company;Active;IBAN\nMill GmbH;Mill Holding;Y;Y;{GERMAN}\nTotal EUR;;;;",
        f"Name (Adressattyp Unternehmen);IBAN-Nr. 1;Bankverb. 1 Gültig von;Zahlungssperre bis\n"
        f"Mill GmbH;{GERMAN};01.01.20;0",
    ],
)
def test_a_heading_that_odoo_has_too_or_a_blank_date_costs_no_vendor(listed):
    assert [(each.name, each.accounts) for each in read_vendor_list(listed.encode()).vendors] == [
        ("Mill GmbH", [GERMAN])
    ]


def test_odoo_may_have_several_accounts_in_one_cell():
    listed = f'Display Name,Banks\nMill,"{GERMAN} - Bank, North,{DUTCH} - Other"'
    assert read_vendor_list(listed.encode()).vendors[0].accounts == [GERMAN, DUTCH]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Name,Kreditor\nAlder Tools,70001", "70001"),
        ("ID,Creditor,Name\n3,70001,Alder Tools", "70001"),
        ("Kreditor,Konto\nAlder Tools,70001", "70001"),
        ("Creditor,IBAN\nAlder Tools,", ""),
    ],
)
def test_a_column_of_creditors_holds_their_names_or_their_numbers(text, number):
    [vendor] = read_vendor_list(text.encode()).vendors
    assert (vendor.name, vendor.number) == ("Alder Tools", number)


def test_datevs_first_line_gives_the_settings_that_are_valid():
    content = datev((["70001", "Alder Tools"], {}))
    assert read_vendor_list(content).ledger == {
        "consultant_number": 1001,
        "client_number": 1,
        "account_length": 4,
    }
    assert read_vendor_list(content.replace(b";1001;1;", b";7;x;")).ledger == {"account_length": 4}
