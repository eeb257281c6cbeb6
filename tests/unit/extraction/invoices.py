"""Invented invoices, as text, PDF and XML, and the answers that are right for them."""

import re
from decimal import Decimal

from postroom.formats.text import PageInfo, Text, Unit
from postroom.workflows.extraction import load_schema
from tests import samples
from tests.scripted_model import prompt_of

INVOICE = load_schema("invoice", None)
HEADER = {
    "type": "object",
    "required": ["vendor", "invoice_number", "date", "currency", "total"],
    "properties": {
        "vendor": {"type": "string"},
        "invoice_number": {"type": "string"},
        "date": {"type": "string"},
        "currency": {"type": "string"},
        "total": {"type": "number"},
    },
}
LINES = [
    "Harbour Lane Stationers Ltd",
    "Bill to: Tidewater Surveys",
    "Invoice number\tHL-2041",
    "Invoice date\t14 March 2026",
    "Due date\t13 April 2026",
    "Description\tQuantity\tUnit price\tAmount",
    "Ruled notebooks\t12\t4.50\t54.00",
    "Fountain pen ink\t3\t8.25\t24.75",
    "Desk blotter\t1\t21.25\t21.25",
    "Subtotal\t\t\t100.00",
    "VAT 20%\t\t\t20.00",
    "Total\t\t\t£120.00",
]


def item(description, quantity, unit_price):
    price = Decimal(unit_price)
    return {"description": description, "quantity": quantity, "unit_price": price, "amount": quantity * price}


def answer(*without, **changes):
    right = {
        "vendor": "Harbour Lane Stationers Ltd",
        "invoice_number": "HL-2041",
        "date": "2026-03-14",
        "due_date": "2026-04-13",
        "currency": "GBP",
        "line_items": [
            item("Ruled notebooks", 12, "4.50"),
            item("Fountain pen ink", 3, "8.25"),
            item("Desk blotter", 1, "21.25"),
        ],
        "subtotal": Decimal("100.00"),
        "tax": Decimal("20.00"),
        "total": Decimal("120.00"),
    }
    return {key: value for key, value in (right | changes).items() if key not in without}


def text_of(*pages, ocr=False):
    lines = [(number, line) for number, page in enumerate(pages, start=1) for line in page]
    units = tuple(Unit(index, line, page=number) for index, (number, line) in enumerate(lines))
    return Text("pdf", units, tuple(PageInfo(number + 1, ocr=ocr) for number in range(len(pages))))


def first_problems(review):
    """Those of the first check that has any, details or not."""
    return review.shape() or review.sums() or review.grounding() or review.rows()


def long_invoice(rows, rows_per_page=34):
    """The lines of each page, with the sum carried between them, and the right answer."""
    items = [item(f"Part {n:04} bracket", n % 7 + 1, f"{n % 89 + 1}.{n % 4 * 25:02}") for n in range(rows)]
    pages, carried = [], Decimal("0.00")
    for start in range(0, rows, rows_per_page):
        page = [LINES[0], *LINES[2:4]] if start == 0 else ["Harbour Lane Stationers Ltd, continued"]
        page += [LINES[5], f"Brought forward\t\t\t{carried:,}"] if start else [LINES[5]]
        for each in items[start : start + rows_per_page]:
            page.append("\t".join(map(str, each.values())))
            carried += each["amount"]
        pages.append([*page, f"Carried forward\t\t\t{carried:,}"])
    tax = round(carried / 5, 2)
    pages[-1][-1:] = [f"Subtotal\t\t\t{carried:,}", f"VAT\t\t\t{tax:,}", f"Total\t\t\t£{carried + tax:,}"]
    return pages, answer("due_date", line_items=items, subtotal=carried, tax=tax, total=carried + tax)


def long_pdf(pages):
    return samples.pdf(
        *(lambda canvas, page=page: samples.draw_lines(canvas, page, size=8) for page in pages)
    )


def reading(whole):
    """A scripted model that reports, of a `long_invoice`, what it is shown."""

    def reply(request):
        shown = prompt_of(request)
        rows = [whole["line_items"][int(number)] for number in re.findall(r"Part (\d{4}) bracket\t", shown)]
        marks = {"vendor": "Ltd\nInvoice", "invoice_number": "HL-2041", "date": "14 March", "currency": "£"}
        marks |= {"subtotal": "Subtotal", "tax": "VAT", "total": "£"}
        return {key: whole[key] for key, mark in marks.items() if mark in shown} | {"line_items": rows}

    return reply


def ubl(data=None, root="Invoice", extra=""):
    data = data or answer()
    line, quantity = f"{root}Line", "InvoicedQuantity" if root == "Invoice" else "CreditedQuantity"
    lines = "".join(
        f"<a:{line}><b:ID>{number}</b:ID><b:{quantity}>{each['quantity']}</b:{quantity}>"
        f"<b:LineExtensionAmount>{each['amount']}</b:LineExtensionAmount>"
        f"<a:Item><b:Name>{each['description']}</b:Name></a:Item>"
        f"<a:Price><b:PriceAmount>{each['unit_price']}</b:PriceAmount></a:Price></a:{line}>"
        for number, each in enumerate(data["line_items"], start=1)
    )
    space = "urn:oasis:names:specification:ubl:schema:xsd:"
    return f"""<{root} xmlns="{space}{root}-2"
      xmlns:a="{space}CommonAggregateComponents-2" xmlns:b="{space}CommonBasicComponents-2">
    <b:ID>{data["invoice_number"]}</b:ID><b:IssueDate>{data["date"]}</b:IssueDate>
    <b:DueDate>{data["due_date"]}</b:DueDate><b:DocumentCurrencyCode>GBP</b:DocumentCurrencyCode>
    <a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>Harbour Lane</b:Name></a:PartyName>
      <a:PartyLegalEntity><b:RegistrationName>{data["vendor"]}</b:RegistrationName></a:PartyLegalEntity>
    </a:Party></a:AccountingSupplierParty>{extra}
    <a:TaxTotal><b:TaxAmount currencyID="EUR">23.10</b:TaxAmount></a:TaxTotal>
    <a:TaxTotal><b:TaxAmount currencyID="GBP">{data["tax"]}</b:TaxAmount></a:TaxTotal>
    <a:LegalMonetaryTotal><b:LineExtensionAmount>{data["subtotal"]}</b:LineExtensionAmount>
      <b:TaxInclusiveAmount>{data["total"]}</b:TaxInclusiveAmount></a:LegalMonetaryTotal>
    {lines}</{root}>""".encode()


def cii(data=None, *, version=2, profile="en16931", type_code=380):
    """ZUGFeRD 1 or 2. Fields that the data lacks are left out, as in the minimal profiles."""
    data = data or answer()
    root, document, trade, header, line, sums, line_sums = {
        1: ("Document", "HeaderExchanged", "SpecifiedSupplyChain", "SupplyChain", "SupplyChain", "", ""),
        2: ("Invoice", "Exchanged", "SupplyChain", "Header", "Line", "Header", "Line"),
    }[version]

    def tag(path, value):
        first, _, rest = path.partition("/")
        return "" if value is None else f"<{first}>{tag(rest, value) if rest else value}</{first}>"

    def day(key):
        return data[key].replace("-", "") if key in data else None

    lines = "".join(
        tag(
            "IncludedSupplyChainTradeLineItem",
            tag("SpecifiedTradeProduct/Name", each["description"])
            + tag(
                f"Specified{line}TradeAgreement/NetPriceProductTradePrice",
                tag("ChargeAmount", each["unit_price"]) + tag("BasisQuantity", each.get("per")),
            )
            + tag(f"Specified{line}TradeDelivery/BilledQuantity", each["quantity"])
            + tag(
                f"Specified{line}TradeSettlement/SpecifiedTradeSettlement{line_sums}MonetarySummation",
                tag("LineTotalAmount", each["amount"]),
            ),
        )
        for each in data.get("line_items", ())
    )
    names = {"subtotal": "LineTotal", "tax": "TaxTotal", "total": "GrandTotal", "amount_due": "DuePayable"}
    totals = "".join(tag(f"{name}Amount", data.get(key)) for key, name in names.items())
    settlement = (
        tag("InvoiceCurrencyCode", data["currency"])
        + tag(
            "SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID", data.get("iban")
        )
        + tag("SpecifiedTradePaymentTerms/DueDateDateTime/DateTimeString", day("due_date"))
        + tag(f"SpecifiedTradeSettlement{sums}MonetarySummation", totals)
    )
    body = (
        tag(
            "ExchangedDocumentContext/GuidelineSpecifiedDocumentContextParameter/ID", f"urn:example:{profile}"
        )
        + tag(
            f"{document}Document",
            tag("ID", data["invoice_number"])
            + tag("TypeCode", type_code)
            + tag("IssueDateTime/DateTimeString", day("date")),
        )
        + tag(
            f"{trade}TradeTransaction",
            lines
            + tag(f"Applicable{header}TradeAgreement/SellerTradeParty/Name", data["vendor"])
            + tag(f"Applicable{header}TradeSettlement", settlement),
        )
    )
    return f'<CrossIndustry{root} xmlns="urn:example:cii">{body}</CrossIndustry{root}>'.encode()


def hybrid(xml, lines=LINES):
    return samples.with_attachments(samples.pdf(lines), {"factur-x.xml": xml})
