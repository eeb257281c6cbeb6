"""Invented invoices in varied layouts and thirteen languages. The same seed gives the same invoice.

A truth of None means that the page does not give the field, so the reader must not.
"""

import random
import re
import tomllib
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, get_territory_currencies
from faker import Faker

from training.corpus import Sample
from training.page import Page

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
LEFT, MIDDLE, RIGHT = 50, 330, 550
Pairs = list[tuple[str, str]]


@cache
def faker(locale: str) -> Faker:
    return Faker(locale)


class Invoice:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.language = self.random.choice([*WORDING, *["en"] * 6, "de", "de", "fr"])
        self.locale = self.say("locales")
        self.fake = faker(self.locale)
        self.fake.seed_instance(seed)
        self.locale = self.locale.replace("no_", "nb_")
        self.currency = get_territory_currencies(Locale.parse(self.locale).territory or "")[0]
        self.page = Page(self.random.uniform(8, 10), self.random.uniform(1.2, 1.6))
        self.kind = self.random.choices(["invoice", "credit_note", "other_paper"], [86, 9, 5])[0]
        self.issued = date(2020, 1, 1) + timedelta(self.random.randrange(2500))
        self.date_style = self.random.choice(
            ["short", "medium", "long", "yyyy-MM-dd", "d MMM yyyy"][: 5 if self.language == "en" else 4]
        )
        self.seller, self.buyer = self.company(), self.company()
        self.truth: dict[str, Any] = dict.fromkeys(
            ("vendor", "buyer", "invoice_number", "date", "due_date", "order_reference", "payment_reference")
        )
        self.closing: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def say(self, meaning: str) -> str:
        said: str = self.random.choice(
            WORDING[self.language].get(meaning, WORDING["en"].get(meaning, "")).split("|")
        )
        if re.search(r"{(person|n|currency)}", said):
            return said.format(
                person=self.person(), n=self.random.randint(10**4, 10**8), currency=self.currency
            )
        return said

    def person(self) -> str:
        return f"{self.fake.first_name()} {self.fake.last_name()}"

    def company(self) -> str:
        stem, trade, form = self.fake.last_name(), self.say("trades"), self.say("forms")
        names = [
            f"{stem} {trade} {form}",
            f"{stem} {form}",
            f"{stem} & {self.fake.last_name()} {form}",
            f"{stem} {trade}",
            self.person(),
            stem,
        ]
        name = self.random.choices(names, [5, 3, 1, 3, 2, 1])[0]
        return name.upper() if self.chance(0.1) else name

    def address(self) -> list[str]:
        lines: list[str] = self.fake.address().split("\n")
        if self.chance(0.1):
            lines = [self.fake.street_address().split("\n")[0], self.fake.city()]
        if self.chance(0.15):
            return [", ".join(lines)[:52]]
        return lines + ([Locale.parse(self.locale).territory_name or ""] if self.chance(0.25) else [])

    def contacts(self, name: str, share: float) -> list[str]:
        own = re.sub(r"[^a-z]", "", "".join(name.lower().split()[: self.random.choice([1, 2])]))
        domain = f"{own if self.chance(0.7) else self.fake.domain_word()}.example"
        lines = [
            f"{self.say('phone') if self.chance(0.7) else ''} {self.fake.phone_number()}",
            f"office@{domain}",
        ]
        return [line for line in lines if self.chance(share)] + [f"www.{domain}"] * self.chance(
            share**2 * 0.7
        )

    def vat_id(self) -> str:
        return f"{self.say('vat_id')} {self.locale[-2:]}{self.random.randrange(10**8, 10**9)}"

    def code(self) -> str:
        shape = self.random.choice(
            [
                "#",
                "###",
                "####",
                "######",
                "########",
                "2026-###",
                "INV-####",
                "RE-2026-####",
                "?#####",
                "??/##/####",
                "##/2026",
                "FV ##/2026",
                "?##??###-000#",
            ]
        )
        return str(self.fake.bothify(shape, letters="ACFKMRTX"))

    def day(self, offset: int) -> str:
        return format_date(self.issued + timedelta(offset), self.date_style, self.locale).replace(
            "\u202f", " "
        )

    def sample(self, seed: int) -> Sample:
        y = self.head()
        y = self.table(y + self.random.uniform(15, 40))
        self.foot(y + 25)
        self.truth["document_type"] = self.kind
        text = self.page.text(boxes=self.chance(0.85) or not self.truth["vendor"])  # a logo takes a page
        return Sample(f"generated-{seed}", text, self.truth, self.locale)

    def details(self) -> tuple[str, Pairs]:
        """The title, and the labelled values of the head."""
        truth, title, pairs = self.truth, self.say(self.kind), []
        is_credit = self.kind == "credit_note"
        own = WORDING[self.language]
        if self.chance(0.93):
            truth["invoice_number"] = number = self.code()
            if self.chance(0.3) or (is_credit and "credit_number" not in own):
                title += self.random.choice(
                    [" {}", " #{}", " No. {}", " {}", "\n#{}", "\n{}", "\nNr. {}"]
                ).format(number)
            else:
                pairs.append((self.say("credit_number" if is_credit else "number"), number))
        if is_credit and "cited" in own and self.chance(0.6):
            label = self.say("cited")
            if truth["invoice_number"] or not re.search("No|nummer", label):
                pairs += [(label, self.code()), *[(self.say("cited_date"), self.day(-20))] * self.chance(0.4)]
        if self.chance(0.94):
            truth["date"] = self.issued.isoformat()
            if "dated" in own and title[-1].isdigit() and self.chance(0.5):
                title += f" {self.say('dated')} {self.day(0)}"
            elif self.chance(0.1):
                pairs.append(("", self.random.choice(["", f"{self.fake.city()}, "]) + self.day(0)))
            else:
                pairs.append(
                    (self.random.choice(["Date", "Datum"]) if is_credit else self.say("date"), self.day(0))
                )
        return title, pairs + self.other_details()

    def other_details(self) -> Pairs:
        pairs, wait = [], self.random.choice([0, 7, 14, 30, 30])
        if self.chance(0.6):
            self.truth["due_date"] = (self.issued + timedelta(wait)).isoformat()
            if self.chance(0.2):
                self.closing.append(
                    self.say("due_sentence").format(self.day(wait), early=self.day(wait // 3))
                )
            else:
                pairs.append((self.say("due"), self.day(wait)))
        for field, meaning, share in (
            ("order_reference", "order", 0.3),
            ("payment_reference", "reference", 0.15),
        ):
            if self.chance(share):
                self.truth[field] = self.code()
                pairs.append((self.say(meaning), self.truth[field]))
        pairs += [(self.say("other_number"), self.code()) for _ in range(self.random.randrange(3))]
        pairs += [
            (self.say("other_date"), self.day(self.random.randint(-30, 20))) for _ in range(self.chance(0.4))
        ]
        pairs += [(self.say("period"), f"{self.day(-31)} - {self.day(-1)}")] * self.chance(0.12)
        terms = [
            (each[0], each[2])
            for _ in range(self.random.randrange(2))
            if (each := self.say("terms").partition(": "))[2]
        ]
        if not self.truth["due_date"] and any(value in ("Net 30", "14 days") for _, value in terms):
            del self.truth["due_date"]  # the terms give it, and not the ranker
        return pairs + terms

    def put_details(self, x: float, y: float, pairs: Pairs, style: str) -> float:
        page, colon = self.page, self.random.choice(["", ":", ":", " :"])
        if self.chance(0.4):
            self.random.shuffle(pairs)
        for index, (label, value) in enumerate(pairs):
            if style == "wide":
                page.block(LEFT + index % 4 * 130, y + index // 4 * 3 * page.pitch, [label[:26], value])
            elif style == "stacked":
                y = page.block(x, y, [label and label + colon, value]) + 4
            elif style == "inline" or not label:
                y = page.put(x, y, f"{label}{colon} {value}" if label else value)
            else:
                page.put(x, y, label + colon)
                y = page.put(x + 220, y, value, align=1) if style == "flush" else page.put(x + 135, y, value)
        return y + (len(pairs) + 3) // 4 * 3 * page.pitch if style == "wide" else y

    def put_buyer(self, x: float, y: float, labelled: bool) -> float:
        self.truth["buyer"] = self.buyer
        lines = [
            self.buyer,
            *[self.say("attention")] * self.chance(0.25),
            *self.address(),
            *self.contacts(self.buyer, 0.3 if labelled else 0.04),
        ]
        lines += [self.vat_id()] * self.chance(0.2)
        return self.put_party(
            x, y, self.say("buyer") if labelled else "", lines[: 1 if labelled and self.chance(0.1) else None]
        )

    def put_party(self, x: float, y: float, label: str, lines: list[str]) -> float:
        if label and self.chance(0.15):
            self.page.put(x, y, label.rstrip(": ") + ":")
            return self.page.block(x + 12 + 4.8 * len(label), y, lines)
        y = self.page.put(x, y, label) + self.random.choice([0, 0, 5]) if label else y
        return self.page.block(x, y, lines)

    def seller_lines(self) -> list[str]:
        self.truth["vendor"] = self.seller
        more = [self.vat_id()] * self.chance(0.35) + [self.say("register")] * self.chance(0.15)
        return [self.seller, *self.address(), *self.contacts(self.seller, 0.55), *more]

    def letterhead(self, y: float, *, reachable: bool) -> tuple[float, float]:
        """Where it ends, and the side that it leaves free."""
        x, align = self.random.choice([(LEFT, 0), (LEFT, 0), (RIGHT, 1), (380, 0), (300, 0.5)])
        name, *rest = self.seller_lines()
        rest += self.contacts(name, 1)[:1] * reachable  # a bare address that stands alone is the buyer's
        shape = self.random.choices(["block", "name", "line", "logo"], [11, 4, 2, 2])[0]
        if shape == "block" and self.chance(0.1) and re.search(r"Ltd|LLC|GmbH|Inc|SARL|B\.V", name):
            headline = " ".join(
                faker("en_US").catch_phrase().split()[-2:]
            ).title()  # a slogan, or an unknown title
            y = self.page.put(x, y, headline, self.random.choice([1, 1.5]), align)
        if shape == "logo":
            y = self.page.put(x, y, name.split()[0], 2, align) + 8
        y = self.page.put(
            x, y, name, self.random.choice([1, 1, 1.2, 1.6, 2]) if shape != "logo" else 1, align
        )
        if self.chance(0.07):
            y = self.page.put(
                x, y, self.random.choice([self.person(), faker("en_US").catch_phrase()]), 1, align
            )
        rest = [] if shape == "name" else [" · ".join(rest[:3])[:70]] if shape == "line" else rest
        return self.page.block(
            x, y, rest, 1, align
        ), 0 if align == 0.5 or shape == "line" else 400 if x == LEFT else LEFT

    def head(self) -> float:
        page, (title, pairs) = self.page, self.details()
        scale = self.random.choice([1, 1.3, 1.6, 2, 2.5] if len(title) < 22 else [1, 1.4])
        style = self.random.choice(["inline", "inline", "columns", "flush", "stacked", "wide"])
        plan = self.random.choices(
            ["letterhead", "window", "labelled", "beside", "logo"], [40, 24, 18, 10, 8]
        )[0]
        y, titled = self.random.uniform(25, 75), False
        is_left_out = plan == "letterhead" and self.chance(0.15)  # the buyer

        def put_title(x: float, y: float) -> float:
            first, *more = title.split("\n")
            return page.block(x, page.put(x, y, first, scale), more) + self.random.choice([2, 12])

        if plan in ("labelled", "beside") or (plan != "window" and self.chance(0.25)):
            y, titled = put_title(self.random.choice([LEFT, 250, MIDDLE]), y) + 10, True
        if plan == "letterhead" or (plan == "window" and self.chance(0.6)):
            end, free = self.letterhead(y, reachable=is_left_out)
            if free and not titled and len(title) < 18 and self.chance(0.5):
                end, titled = max(end, put_title(free, y)), True
            y = end + self.random.uniform(15, 35)
        if plan in ("labelled", "beside"):
            if style != "wide" and self.chance(0.5):
                y, pairs = self.put_details(self.random.choice([LEFT, MIDDLE]), y, pairs, style) + 20, []
            labelled = plan == "labelled" or self.chance(0.7)
            one, other = (
                self.random.sample([LEFT, MIDDLE], 2) if labelled or self.chance(0.6) else (LEFT, MIDDLE)
            )
            label = self.say("seller") if plan == "labelled" else ""
            y = (
                max(self.put_party(one, y, label, self.seller_lines()), self.put_buyer(other, y, labelled))
                + 20
            )
        else:
            y = (
                max(y, self.random.uniform(105, 160) if self.chance(0.8) else y)
                if plan != "letterhead"
                else y
            )
            x = self.random.choice([LEFT, LEFT, LEFT, MIDDLE])
            if plan == "window" and self.chance(0.75):
                self.truth["vendor"] = self.seller
                line = self.random.choice([" · ", " - ", ", ", " | "]).join(
                    [self.seller, *self.address()[:2]]
                )
                y = page.put(x, y, line, 0.7) + self.random.uniform(0, 12)
            end = (
                y
                if is_left_out
                else self.put_buyer(x, y, self.chance({"letterhead": 0.7, "window": 0.05, "logo": 0.5}[plan]))
            )
            if x == LEFT and self.chance(0.15):
                end = max(
                    end, self.put_party(MIDDLE, y, self.say("consignee"), [self.company(), *self.address()])
                )
            elif style != "wide" and self.chance(0.6):
                end, pairs = max(end, self.put_details(LEFT + MIDDLE - x, y, pairs, style)), []
            y = end + 25
        y = y if titled else put_title(LEFT, y)
        return self.put_details(LEFT, y, pairs, style)

    def table(self, y: float) -> float:
        page, truth = self.page, self.truth

        def money(amount: Decimal) -> str:
            return format_currency(amount, self.currency, locale=self.locale).replace("\u202f", " ")

        def row(y: float, cells: list[str]) -> float:
            for x, cell in zip((LEFT, 340, 445, RIGHT), cells, strict=True):
                page.put(x, y, cell, align=x > LEFT)
            return y + page.pitch + 3

        y, net = row(y, self.say("columns").split(";")), Decimal(0)
        for _ in range(self.random.randint(1, 4)):
            count, price = self.random.randint(1, 9), Decimal(self.random.randint(300, 90_000)).scaleb(-2)
            cells = [
                format_decimal(each, "#,##0.00", self.locale).replace("\u202f", " ")
                for each in (price, count * price)
            ]
            y, net = (
                row(y, [" ".join(faker("en_US").bs().split()[1:]).capitalize(), str(count), *cells]),
                net + count * price,
            )
        rate = self.random.choice([5, 7, 10, 19, 20, 21, 23, 25])
        tax = (net * rate / 100).quantize(Decimal("0.01"))
        truth |= {"total": net + tax, "tax": tax, "currency": self.currency}
        rows = [
            (self.say("subtotal"), net),
            (self.say("tax").format(rate), tax),
            (self.say("total"), net + tax),
        ]
        if self.chance(0.12):
            truth["amount_due"] = net + tax - tax * 2
            rows += [
                (self.say("paid"), tax * self.random.choice([2, -2])),
                (self.say("left"), truth["amount_due"]),
            ]
        for label, amount in rows:
            page.put(MIDDLE, y + 10, label)
            y = page.put(RIGHT, y + 10, money(amount), align=1) - 8
        return y

    def foot(self, y: float) -> None:
        page, bank = (
            self.page,
            f"{self.fake.last_name()} {self.random.choice(['Bank', 'Bank AG', 'Bank plc', 'Savings'])}",
        )
        lines = [*self.closing, *(self.say("prose") for _ in range(self.random.randrange(3)))]
        lines += [self.person()] * self.chance(0.1)
        y = page.block(LEFT, y, lines) + 15
        if self.chance(0.4):  # a heading that no vocabulary has
            heading = " ".join(self.fake.words(self.random.randint(1, 3))).title()
            y = page.block(LEFT, y, [heading, *self.contacts("", 0.2)]) + 15
        if self.truth["vendor"] and self.chance(0.25):
            holder = self.seller if self.chance(0.75) else self.random.choice([self.person, self.company])()
            page.block(LEFT, y, [bank, f"{self.say('payee')}: {holder}", f"IBAN {faker('de_DE').iban()}"])
        if self.chance(0.08):
            page.put(RIGHT, 825, f"Powered by {self.fake.last_name()} Inc.", 0.7, 1)
        if self.chance(0.45):
            self.truth["vendor"] = self.seller
            own = [self.say("register"), self.vat_id()]
            if self.chance(0.5):
                columns = [
                    [self.seller, *self.address()],
                    self.contacts(self.seller, 0.9),
                    own,
                    [bank, "BIC ABCDDEFF"],
                ]
                for index, column in enumerate(columns):
                    page.block(LEFT + 135 * index, 775, [line[:34] for line in column], 0.75)
            else:
                parts = [self.seller, *self.address()[: self.random.choice([0, 2, 2])], own[0]]
                page.put(300, 790, self.random.choice([" · ", " - ", ", ", " | "]).join(parts), 0.8, 0.5)


def invoice(seed: int) -> Sample:
    faker("en_US").seed_instance(seed)
    faker("de_DE").seed_instance(seed)
    return Invoice(seed).sample(seed)
