"""Invented documents that are no invoices, each with its truth. The same kind, style and seed give the same one."""

import io
import random
from datetime import date, timedelta
from decimal import Decimal
from html import escape
from typing import NamedTuple

import pypdfium2 as pdfium
from babel.dates import format_date
from babel.numbers import format_decimal
from docx import Document
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

from tests import samples

WORDS = {
    "company": [
        "Orvane Mill Ltd",
        "Tessel Marine GmbH",
        "Quill & Anvil B.V.",
        "Brindle Foods Ltd",
        "Ostrow SARL",
    ],
    "person": ["Anna Vesk", "Tom Oyelar", "Mirja Halloway", "Piet de Rook", "Anna Lindqvar", "J. Marwick"],
    "word": ["Eastmere", "North yard", "Maintenance", "Dock side", "Stores", "Night shift"],
    "goods": [
        *("Oat sacks", "Hemp rope 12 mm", "Total protection gloves", "Brass hinge", "Pine tar", "Chalk"),
        "Galvanised mooring chain with two shackles and a swivel, cut to length at the works",
        "Canvas awning, Harbour Blue, with Brass Eyelets And Reinforced Corners For Winter Use",
    ],
}
TYPES = {
    "date": {"type": "string", "format": "date"},
    "answer": {"type": "boolean"},
    "count": {"type": "integer"},
}
TYPES |= {each: {"type": "number"} for each in ("amount", "weight", "hours")}
ANSWERS = {
    "en": ("No", "Yes"),
    "de": ("Nein", "Ja"),
    "fr": ("Non", "Oui"),
    "nl": ("Nee", "Ja"),
    "es": ("No", "Sí"),
}


class Kind(NamedTuple):
    """Fields and columns are `name=sort=label`, and a name with `?` is sometimes left blank."""

    title: str
    locale: str
    fields: str
    columns: str = ""
    prose: str = ""  # with the fields that no label has


KINDS = [
    Kind(
        "Delivery note",
        "en_GB",
        "party=company=Supplier|number=code=Note no.|date=date=Delivered on|order?=code=Your order"
        "|weight=weight=Gross weight|damaged=answer=Damaged",
        "sku=code=Article|text=goods=Description|ordered=count=Ordered|sent?=count=Sent",
    ),
    Kind(
        "Lieferschein",
        "de_DE",
        "number=code=Lieferschein-Nr.|date=date=Lieferdatum|party=company=Absender|driver?=person=Fahrer",
        "at=count=Pos.|text=goods=Bezeichnung|lot?=code=Charge|sent=count=Gelieferte Menge",
    ),
    Kind(
        "Bon de livraison",
        "fr_FR",
        "party=company=Expéditeur|number=code=N° de bon|date=date=Livré le|site=word=Chantier",
        "text=goods=Désignation|sent=count=Qté|weight=weight=Poids",
    ),
    Kind(
        "Timesheet",
        "en_US",
        "party=person=Employee|team=word=Department|date=date=Week ending|checker?=person=Approved by",
        "day=date=Day|task=word=Task|hours=hours=Hours|more?=hours=Overtime",
    ),
    Kind(
        "Urenstaat",
        "nl_NL",
        "party=person=Medewerker|number=code=Project|date=date=Ingediend op",
        "day=date=Dag|hours=hours=Uren|note?=word=Opmerking",
    ),
    Kind(
        "Service agreement",
        "en_GB",
        "party=company=Counterparty|number=code=Agreement ref|date=date=Start date|ends?=date=End date"
        "|total=amount=Contract value|renews=answer=Renews",
    ),
    Kind(
        "Wartungsvertrag",
        "de_DE",
        "party=company=Vertragspartner|date=date=Beginn|total=amount=Jahresentgelt|site?=word=Standort"
        "|visits=count=Besuche pro Jahr",
    ),
    Kind(
        "Lease",
        "en_GB",
        "number=code=Lease no.",
        prose="This lease is made between Wharf Estates Ltd and {party:company}, who takes the premises. The term"
        " commences on {date:date} and it shall expire on {ends:date}. The tenant pays a yearly rent of"
        " {total:amount} in equal parts, each on the first day of the month.",
    ),
    Kind(
        "Certificate of training",
        "en_GB",
        "number=code=Certificate no.|ends=date=Valid until",
        prose="This is to certify that {party:person} has completed the course in safe lifting, which was held on"
        " {date:date} at our yard.",
    ),
    Kind(
        "Certificado de calibración",
        "es_ES",
        "number=code=Certificado n.º|party=company=Cliente|date=date=Fecha de ensayo|passed=answer=Conforme",
        "nominal=weight=Valor nominal|measured=weight=Valor medido",
    ),
    Kind(
        "Leave request",
        "en_GB",
        "party=person=Name|team=word=Team|cover?=person=Cover|site=word=Location|date=date=First day"
        "|days=count=Working days|paid=answer=Paid leave|checker=person=Manager",
    ),
    Kind(
        "Visitor list",
        "en_US",
        "date=date=Date of visit|party=person=Host",
        "guest=person=Visitor|firm=company=Company|area?=word=Area",
    ),
]
PDF_STYLES = ("inline", "beside", "bare", "twice", "above", "stacked")
STYLES = (*PDF_STYLES, "docx inline", "docx bare", "docx above", "html twice", "txt beside")


class Printed(NamedTuple):
    name: str
    sort: str
    label: str
    is_optional: bool


def parts_of(spec):
    parts = (each.split("=") for each in spec.split("|") if each)
    return [Printed(name.rstrip("?"), sort, label, name.endswith("?")) for name, sort, label in parts]


class Sample:
    """One of a series. The first has every field, and a later one may have a table of several pages."""

    def __init__(self, kind, style, seed):
        self.kind, self.style, self.seed = kind, style, seed
        self.look, self.random = (random.Random(f"{kind.title} {style} {each}") for each in ("look", seed))
        self.fields, self.columns = parts_of(kind.fields), parts_of(kind.columns)
        self.dates = self.look.choice(["long", "medium", "yyyy-MM-dd"])
        self.truth, self.printed = self.filled(self.fields)
        self.prose = kind.prose
        for piece in kind.prose.split("{")[1:]:
            name, sort = piece.partition("}")[0].split(":")
            self.fields.append(Printed(name, sort, "", False))
            self.truth[name], self.printed[name] = self.value(sort)
            self.prose = self.prose.replace(f"{{{name}:{sort}}}", self.printed[name])
        rows = [self.filled(self.columns) for _ in range([3, 1, 5, 45][seed % 4] if self.columns else 0)]
        self.rows = [[printed[each.name] for each in self.columns] for _, printed in rows]
        self.truth |= {"items": [truth for truth, _ in rows]} if rows else {}
        self.truth |= {"currency": "EUR"} if "total" in self.truth else {}

    def filled(self, parts):
        given = (
            each for each in parts if not (each.is_optional and self.seed and self.random.random() < 0.4)
        )
        values = {each.name: self.value(each.sort) for each in given}
        printed = {each.name: values.get(each.name, (None, ""))[1] for each in parts}
        return {name: value for name, (value, _) in values.items()}, printed

    def value(self, sort):
        pick, locale = self.random, self.kind.locale
        if sort == "date":
            day = date(2026, 1, 1) + timedelta(pick.randrange(365))
            return day.isoformat(), format_date(day, self.dates, locale).replace("\u202f", " ")
        if sort == "answer":
            return (said := pick.random() < 0.5), ANSWERS[locale[:2]][said]
        if sort == "count":
            return (count := pick.randint(1, 60)), str(count)
        if sort in TYPES:
            number = Decimal(pick.randint(101, 999_999 if sort == "amount" else 999)) / 100
            printed = format_decimal(number, "#,##0.00", locale).replace("\u202f", " ")
            return number, {"amount": "EUR {}", "weight": "{} kg"}.get(sort, "{}").format(printed)
        text = (
            pick.choice(WORDS[sort]) if sort in WORDS else f"{pick.choice('DKP')}X-{pick.randint(100, 99999)}"
        )
        return text, text

    def schema(self, label_of):
        """`label_of` gives the labels of a field or column, by its name."""

        def described(parts):
            own = {each.name: TYPES.get(each.sort, {"type": "string"}) for each in parts}
            properties = {name: each | label_of(name, parts is self.columns) for name, each in own.items()}
            required = [each.name for each in parts if not each.is_optional]
            return {"type": "object", "properties": properties, "required": required}

        schema = described(self.fields) | {"title": self.kind.title}
        more = {"items": {"type": "array", "items": described(self.columns)}} if self.columns else {}
        more |= {"currency": {"type": "string"}} if "currency" in self.truth else {}
        schema["properties"] |= more
        schema["required"] += more
        return schema | {"x-record": {"party": "party"}}

    def grid(self):
        """The labelled fields, as rows of cells."""
        pairs = [(each.label, self.printed[each.name]) for each in self.fields if each.label]
        way = self.style.split()[-1]
        if way == "inline":
            return [[f"{label}: {value}"] for label, value in pairs]
        if way == "stacked":
            return [[each] for pair in pairs for each in pair]
        if way == "above":
            lines = (pairs[at : at + 3] for at in range(0, len(pairs), 3))
            return [list(row) for line in lines for row in zip(*line, strict=True)]
        cells = [each for label, value in pairs for each in (label + ":" * (way == "beside"), value)]
        width = 4 if way == "twice" else 2
        return [cells[at : at + width] for at in range(0, len(cells), width)]

    def content(self):
        head = ["Larkspur Works", "Ulm Wharf 4, 40213 Eastmere", self.kind.title]
        table = [[each.label for each in self.columns], *self.rows] if self.rows else []
        foot = ["Please keep this paper for your records."]
        blocks = [head, self.grid(), [self.prose] * bool(self.prose), table, foot]
        form = self.style.split()[0] if " " in self.style else "pdf"
        return getattr(self, form)([each for each in blocks if each])

    def pdf(self, blocks):
        look, story, out = self.look, [], io.BytesIO()
        size, padding, top = (
            look.choice([9, 10]),
            look.choice([0, 2, 4]),
            look.choice(["TOP", "TOP", "MIDDLE"]),
        )
        is_small, repeats = self.style in ("above", "stacked") and look.random() < 0.6, look.randint(0, 1)

        def text(said, size=size, **style):
            return Paragraph(escape(said), ParagraphStyle("", fontSize=size, leading=1.2 * size, **style))

        for block in blocks:
            if isinstance(block[0], str):
                story += [text(each, 16 if each == self.kind.title else size) for each in block]
            elif block[1:] == self.rows and self.rows:
                right = [2 * (each.sort in TYPES and each.sort != "date") for each in self.columns]
                widths = [{"goods": 190, "count": 60}.get(each.sort, 110) for each in self.columns]
                cells = [[text(a, alignment=b) for a, b in zip(row, right, strict=True)] for row in block]
                style = [("VALIGN", (0, 0), (-1, -1), top), ("TOPPADDING", (0, 0), (-1, -1), padding)]
                story.append(Table(cells, widths, style=style, repeatRows=repeats, hAlign="LEFT"))
            else:
                sizes = [size - 2 * (is_small and at % 2 == 0) for at in range(len(block))]
                cells = [
                    [text(each or "\xa0", own) for each in row] for row, own in zip(block, sizes, strict=True)
                ]
                width = {1: 400, 4: 120}.get(len(block[0]), 150)
                story.append(Table(cells, width, style=[("TOPPADDING", (0, 0), (-1, -1), 0)], hAlign="LEFT"))
            story.append(Spacer(1, 20))

        def footer(canvas, _):
            canvas.drawString(60, 30, f"Larkspur Works, sheet {canvas.getPageNumber()}")

        pages = SimpleDocTemplate(out, leftMargin=50, rightMargin=40, invariant=True)
        pages.build(story, onFirstPage=footer, onLaterPages=footer)
        return out.getvalue()

    def scan(self, blocks):
        with pdfium.PdfDocument(self.pdf(blocks)) as pages:
            return samples.pdf(*(page.render(200 / 72).to_pil().convert("L") for page in pages))

    def docx(self, blocks):
        document = Document()
        for block in blocks:
            if isinstance(block[0], str) or len(block[0]) == 1:
                for each in block:
                    document.add_paragraph("".join(each))
                continue
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=False):
                    cell.text = text
            document.add_paragraph()
        return samples.saved(document)

    def html(self, blocks):
        def written(block):
            if isinstance(block[0], str):
                return "".join(f"<p>{escape(each)}</p>" for each in block)
            rows = ("".join(f"<td>{escape(each)}</td>" for each in row) for row in block)
            return f"<table>{''.join(f'<tr>{each}</tr>' for each in rows)}</table>"

        return f"<html><meta charset=utf-8><body>{''.join(map(written, blocks))}</body></html>".encode()

    def txt(self, blocks):
        def written(block):
            if isinstance(block[0], str):
                return block
            widths = [max(map(len, column)) + 3 for column in zip(*block, strict=True)]
            return ["".join(map(str.ljust, row, widths)) for row in block]

        return "\n\n".join("\n".join(written(each)) for each in blocks).encode()
