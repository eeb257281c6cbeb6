"""Invented invoices in varied layouts, each with its truth. The same seed gives the same invoice.

An invoice is a grid of rows, each a dict from a column (0 to 5) to a cell's text. It can be saved in any format.
"""

import csv
import io
import random
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from html import escape
from itertools import zip_longest

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from tests.unit.invoices.wording import WORDING

COLUMNS = 6
NEW_PAGE = {0: ""}


class Large(str):
    """Set in large type."""


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def side_by_side(*blocks):
    """Each block is a list of rows."""
    return [{k: v for row in rows for k, v in row.items()} for rows in zip_longest(*blocks, fillvalue={})]


def at(column, lines):
    return [{column: line} for line in lines]


class Invoice:
    def __init__(self, seed, lines=None):
        self.random = random.Random(seed)
        wording = WORDING[self.random.choice(sorted(WORDING))]
        self.wording = wording
        self.say = {meaning: self.random.choice(choices) for meaning, choices in wording.items()}
        self.locale = self.say["locales"]
        currency = {"en_US": "USD", "en_GB": "GBP", "de_CH": "CHF"}.get(self.locale, "EUR")
        kind = "credit_note" if self.chance(0.15) else "invoice"
        self.sign = -1 if kind == "credit_note" and self.chance(0.5) else 1
        issued = date(2026, 1, 1) + timedelta(self.random.randrange(365))
        number = self.random.choice(["{}", "2026-{}", "RX-{}", "K/26/{}"]).format(
            self.random.randint(1000, 99999)
        )
        self.truth = {
            "vendor": self.say["sellers"],
            "invoice_number": number,
            "document_type": kind,
            "date": issued.isoformat(),
            "due_date": (issued + timedelta(21)).isoformat(),
            "currency": currency,
        }
        self.date_style = self.random.choice(["short", "medium", "long"])
        self.is_gross = self.chance(0.2)
        head, foot = self.parties(self.details(issued))
        count = lines or self.random.choice([1, 2, 3, 5, 8, 50])
        self.rows = [*head, {}, *self.table(count), {}, *self.totals(), {}, {}, *foot]

    def chance(self, probability):
        return self.random.random() < probability

    def money(self, amount, symbol=True):
        if symbol:
            return format_currency(amount, self.truth["currency"], locale=self.locale)
        return format_decimal(amount, "#,##0.00", locale=self.locale)

    def details(self, issued):
        """The labels and values of the header, among others that look like them."""
        say, truth = self.say, self.truth
        days = {"date": 0, "due_date": 21, "other_dates": -9}
        pairs = [
            (say[f"{truth['document_type']}_number"], truth["invoice_number"]),
            *(
                (say[k], format_date(issued + timedelta(n), self.date_style, self.locale))
                for k, n in days.items()
            ),
            (say["other_numbers"], str(self.random.randint(1000, 99999))),
        ]
        self.random.shuffle(pairs)
        return pairs

    def address(self, name):
        street = self.random.choice(self.wording["streets"]).format(n=self.random.randint(1, 99))
        return [name, street, self.random.choice(self.wording["towns"])]

    def parties(self, pairs):
        say = self.say
        seller, buyer = self.address(say["sellers"]), self.address(say["buyers"])
        phone, register = f"{say['phone']} 0555 014 277", say["register"].format(n=41)
        title = [{self.random.choice([0, 4]): Large(say[self.truth["document_type"]])}]
        details = self.random.choice(
            [
                [{3: label, 5: value} for label, value in pairs],
                [{3: f"{label}: {value}"} for label, value in pairs],
                [row for label, value in pairs for row in ({3: label}, {3: value}, {})],
            ]
        )
        wide = [dict(zip((0, 2, 3, 4, 5), texts, strict=True)) for texts in zip(*pairs, strict=True)]
        billed = at(0, [say["bill_to"], *buyer])
        footer = side_by_side(at(0, seller), at(3, [phone, register]))
        arrangements = [
            ([*at(0, [*seller, phone]), {}, *title, {}, *side_by_side(billed, details)], []),
            ([*at(4, seller), {}, *billed, {}, *title, *details], footer),
            ([{}, {}, {0: " · ".join(seller)}, *side_by_side(at(0, buyer), details), {}, *title], footer),
            ([*title, {}, *side_by_side(billed, at(3, [say["from"], *seller])), {}, *wide], []),
            ([*at(3, buyer), {}, *title, {}, *wide], [{0: " - ".join([*seller, register])}]),
        ]
        return self.random.choice(arrangements)

    def table(self, count):
        say, symbols = self.say, self.chance(0.5)
        quantity_at, price_at = self.random.choice([(3, 4), (4, 3)])
        heading = {
            0: say["description"],
            quantity_at: say["quantity"],
            price_at: say["price"],
            5: say["amount"],
        }
        rows, items = [heading], []
        for index in range(count):
            if index % 40 == 25:
                so_far = {3: say["carried"], 5: self.money(sum(item["amount"] for item in items))}
                rows += [so_far, NEW_PAGE, heading, so_far]
            quantity = Decimal(self.sign * self.random.randint(1, 12))
            price = Decimal(self.random.randint(500, 90_000)).scaleb(-2)
            item = {"description": self.random.choice(self.wording["goods"]), "quantity": quantity}
            items.append(item | {"unit_price": price, "amount": quantity * price})
            cells = {price_at: self.money(price, symbols), 5: self.money(quantity * price, symbols)}
            rows.append({0: item["description"], quantity_at: str(quantity), **cells})
        self.truth["line_items"] = items
        return rows

    def totals(self):
        say, truth = self.say, self.truth
        running = sum(item["amount"] for item in truth["line_items"])
        rows = []

        def show(label, amount):
            rows.append({3: label, 5: self.money(amount)})

        if not self.is_gross and self.chance(0.9):
            truth["subtotal"] = running
            show(say["subtotal"], running)
        if self.chance(0.25):
            truth["allowances"] = cents(running / 20)
            show(say["discount"], truth["allowances"] * self.random.choice([1, -1]))
        if self.chance(0.25):
            truth["charges"] = self.sign * Decimal("12.40")
            show(say["shipping"], truth["charges"])
        running += truth.get("charges", 0) - truth.get("allowances", 0)
        if self.is_gross:
            truth["tax"], truth["total"] = cents(running * 19 / 119), running
            show(say["total"], running)
            show(say["tax_included"].format(r=19), truth["tax"])
        else:
            shares = self.random.choice([{19: 1}, {21: 1}, {7: Decimal("0.4"), 20: Decimal("0.6")}])
            taxes = {rate: cents(running * share * rate / 100) for rate, share in shares.items()}
            for rate, tax in taxes.items():
                show(say["tax"].format(r=rate), tax)
            truth["tax"] = sum(taxes.values())
            truth["total"] = running + truth["tax"]
            show(say["total"], truth["total"])
        if self.sign > 0 and self.chance(0.25):
            truth["prepaid"] = cents(truth["total"] / 3)
            truth["amount_due"] = truth["total"] - truth["prepaid"]
            show(say["paid"], truth["prepaid"] * self.random.choice([1, -1]))
            show(say["due"], truth["amount_due"])
        return rows

    def grid(self):
        return [[row.get(column, "") for column in range(COLUMNS)] for row in self.rows]

    def pdf(self):
        from reportlab.pdfgen.canvas import Canvas

        file, choice = io.BytesIO(), random.Random(self.truth["invoice_number"]).choice
        font, size = choice(["Helvetica", "Times-Roman"]), choice([7.5, 8, 8.5])
        canvas, top, pitch = Canvas(file), 800, size * choice([1.2, 1.4, 1.6])
        for row in self.rows:
            if row is NEW_PAGE or top < 40:
                canvas.showPage()
                top = 800
            top -= pitch * (2 if any(isinstance(text, Large) for text in row.values()) else 1)
            for column, text in row.items():
                canvas.setFont(font, size * (1.8 if isinstance(text, Large) else 1))
                draw = canvas.drawRightString if column == 5 else canvas.drawString
                draw((30, 90, 150, 265, 370, 570)[column], top, text.replace("\u202f", " "))
        canvas.save()
        return file.getvalue()

    def text(self):
        lines = []
        for row in self.rows:
            line = ""
            for column, text in sorted(row.items()):
                line = f"{line}  ".ljust((2, 12, 26, 52, 78, 104)[column]) + text
            lines.append(line)
        return "\n".join(lines).encode()

    def csv(self):
        file = io.StringIO()
        csv.writer(file, delimiter=";").writerows(self.grid())
        return file.getvalue().encode()

    def html(self):
        rows = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in self.grid())
        return f"<!doctype html><meta charset=utf-8><table><tr>{'<tr>'.join(rows)}</table>".encode()

    def xlsx(self):
        from openpyxl import Workbook

        file, book = io.BytesIO(), Workbook()
        for row in self.grid():
            book.active.append([str(text) or None for text in row])
        book.save(file)
        return file.getvalue()

    def docx(self):
        from docx import Document

        file, document = io.BytesIO(), Document()
        table = document.add_table(0, COLUMNS)
        for row in self.grid():
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        document.save(file)
        return file.getvalue()
