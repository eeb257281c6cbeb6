"""Invented invoices in varied layouts and thirteen languages. The same seed gives the same invoice."""

import re
from datetime import timedelta

from training.corpus import Sample
from training.invented import WORDING, Invented, faker
from training.page import Page
from training.sums import Sums

LEFT, MIDDLE, RIGHT = 50, 330, 550
Pairs = list[tuple[str, str]]


class Invoice(Invented):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.page = Page(self.random.uniform(8, 10), self.random.uniform(1.2, 1.6))
        self.kind = self.random.choices(["invoice", "credit_note", "other"], [77, 9, 14])[0]
        self.sums = Sums(self, sign=-1 if self.kind == "credit_note" and self.chance(0.5) else 1)
        self.closing = list(self.sums.notes)

    def sample(self, seed: int) -> Sample:
        y = self.head()
        y = self.table(y + self.random.uniform(15, 40))
        self.foot(y + 25)
        self.truth["document_type"] = self.kind
        has_boxes = self.chance(0.85) or not self.truth["vendor"]  # a logo takes a page
        text = self.page.text(self.random if has_boxes and self.chance(0.2) else None, boxes=has_boxes)
        return Sample(f"generated-{seed}", text, self.truth, self.locale if self.is_local else None)

    def title(self) -> str:
        if self.kind == "other":
            return self.pick(self.words(), self.words(3).upper(), "", *[self.say("other_paper")] * 4)
        return "" if self.kind == "invoice" and self.chance(0.07) else self.say(self.kind)

    def details(self) -> tuple[str, Pairs]:
        """The title, and the labelled values of the head."""
        truth, title, pairs = self.truth, self.title(), []
        is_credit = self.kind == "credit_note"
        own, is_plain = WORDING[self.language], self.chance(0.2)  # a credit note may use an invoice's labels
        if self.chance(0.93) or not title:
            truth["invoice_number"] = number = self.code()
            if title and (self.chance(0.3) or (is_credit and "credit_number" not in own)):
                title += self.pick(" {}", " #{}", " No. {}", " {}", "\n#{}", "\n{}", "\nNr. {}").format(
                    number
                )
            elif not title and self.kind == "invoice":
                pairs.append((f"{self.say('invoice')} {self.pick('No.', '#', 'Nr.')}", number))
            elif self.kind == "other":
                pairs.append(
                    (self.pick(f"{title} No.", "Number", "No.", *[self.say("number")] * bool(title)), number)
                )
            else:
                pairs.append((self.say("credit_number" if is_credit and not is_plain else "number"), number))
        if is_credit and "cited" in own and not is_plain and self.chance(0.6):
            label = self.say("cited")
            if truth["invoice_number"] or not re.search("No|nummer", label):
                pairs += [(label, self.code()), *[(self.say("cited_date"), self.day(-20))] * self.chance(0.4)]
        if self.chance(0.94):
            truth["date"] = self.issued.isoformat()
            if "dated" in own and title[-1:].isdigit() and self.chance(0.5):
                title += f" {self.say('dated')} {self.day(0)}"
            elif self.chance(0.1):
                pairs.append(("", self.pick("", f"{self.fake.city()}, ") + self.day(0)))
            else:
                is_bare = self.kind != "invoice" and not is_plain
                pairs.append((self.pick("Date", "Datum") if is_bare else self.say("date"), self.day(0)))
        return title, pairs + self.other_details()

    def other_details(self) -> Pairs:
        pairs, wait = [], self.pick(0, 7, 14, 30, 30)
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
        pairs += [(self.say("left"), self.sums.amount(self.sums.due, is_last=True))] * self.chance(0.1)
        pairs += [(self.words(), self.pick(self.code(), self.day(-9)))] * self.chance(0.15)
        terms = [
            (each[0], each[2])
            for _ in range(self.random.randrange(2))
            if (each := self.say("terms").partition(": "))[2]
        ]
        if not self.truth["due_date"] and any(value in ("Net 30", "14 days") for _, value in terms):
            del self.truth["due_date"]  # the terms give it, and not the ranker
        return pairs + terms

    def put_details(self, x: float, y: float, pairs: Pairs, style: str) -> float:
        page, colon = self.page, self.pick("", ":", ":", " :")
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
            *self.address(abroad=self.chance(0.15)),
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
        y = self.page.put(x, y, label) + self.pick(0, 0, 5) if label else y
        return self.page.block(x, y, lines)

    def seller_lines(self) -> list[str]:
        self.truth["vendor"] = self.seller
        more = [self.vat_id()] * self.chance(0.35) + [self.say("register")] * self.chance(0.15)
        return [self.seller, *self.address(), *self.contacts(self.seller, 0.55), *more]

    def letterhead(self, y: float, *, reachable: bool) -> tuple[float, float]:
        """Where it ends, and the side that it leaves free."""
        x, align = self.pick((LEFT, 0), (LEFT, 0), (RIGHT, 1), (380, 0), (300, 0.5))
        name, *rest = self.seller_lines()
        rest += self.contacts(name, 1)[:1] * reachable  # a bare address that stands alone is the buyer's
        shape = self.random.choices(["block", "name", "line", "logo"], [11, 4, 2, 2])[0]
        if shape == "block" and self.chance(0.1) and re.search(r"Ltd|LLC|GmbH|Inc|SARL|B\.V", name):
            headline = " ".join(
                faker("en_US").catch_phrase().split()[-2:]
            ).title()  # a slogan, or an unknown title
            y = self.page.put(x, y, headline, self.pick(1, 1.5), align)
        if shape == "logo":
            y = self.page.put(x, y, name.split()[0], 2, align) + 8
        y = self.page.put(x, y, name, self.pick(1, 1, 1.2, 1.6, 2) if shape != "logo" else 1, align)
        if self.chance(0.07):
            y = self.page.put(x, y, self.pick(self.person(), faker("en_US").catch_phrase()), 1, align)
        rest = [] if shape == "name" else [" · ".join(rest[:3])[:70]] if shape == "line" else rest
        return self.page.block(
            x, y, rest, 1, align
        ), 0 if align == 0.5 or shape == "line" else 400 if x == LEFT else LEFT

    def head(self) -> float:
        page, (title, pairs) = self.page, self.details()
        scale = self.random.choice([1, 1.3, 1.6, 2, 2.5] if len(title) < 22 else [1, 1.4])
        scale = max(scale, 1.6) if self.kind == "other" and self.chance(0.7) else scale
        style = self.pick("inline", "inline", "columns", "flush", "stacked", "wide")
        plan = self.random.choices(
            ["letterhead", "window", "labelled", "beside", "logo"], [40, 24, 16, 8, 14]
        )[0]
        y, titled = self.random.uniform(25, 75), False
        is_left_out = plan == "letterhead" and self.chance(0.15)  # the buyer

        def put_title(x: float, y: float) -> float:
            first, *more = title.split("\n")
            return page.block(x, page.put(x, y, first, scale), more) + self.pick(2, 12)

        if plan in ("labelled", "beside") or (plan != "window" and self.chance(0.25)):
            y, titled = put_title(self.pick(LEFT, 250, MIDDLE), y) + 10, True
        if plan == "letterhead" or (plan == "window" and self.chance(0.6)):
            end, free = self.letterhead(y, reachable=is_left_out)
            if free and not titled and len(title) < 18 and self.chance(0.5):
                end, titled = max(end, put_title(free, y)), True
            y = end + self.random.uniform(15, 35)
        if plan in ("labelled", "beside"):
            if style != "wide" and self.chance(0.5):
                y, pairs = self.put_details(self.pick(LEFT, MIDDLE), y, pairs, style) + 20, []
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
            x = self.pick(LEFT, LEFT, LEFT, MIDDLE)
            if plan == "window" and self.chance(0.75):
                self.truth["vendor"] = self.seller
                line = self.pick(" · ", " - ", ", ", " | ").join([self.seller, *self.address()[:2]])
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
        page, sums = self.page, self.sums

        def rows(y: float, cells: list[list[str]], edges: tuple[int, ...]) -> float:
            for row in cells:
                for at, (x, cell) in enumerate(zip(edges, row, strict=False)):
                    page.put(x, y, cell, align=at > 0)
                y += page.pitch + 3
            return y + 8 * bool(cells)

        y, is_grid_first = rows(y, sums.lines, (LEFT, 340, 445, RIGHT)), self.chance(0.4)
        y = rows(y, sums.grid * is_grid_first, (250, 390, 470, RIGHT))
        if len(sums.ladder) < 5 and self.chance(0.12):  # side by side, under their labels
            edges = (-1, 160, 290, 420, RIGHT)
            blanks = [""] * (5 - len(sums.ladder))
            y = rows(
                y,
                [[*blanks, *(cell[:24] for cell in each)] for each in zip(*sums.ladder, strict=True)],
                edges,
            )
        else:
            y = rows(y, sums.ladder, (self.pick(MIDDLE, MIDDLE, 280, LEFT), RIGHT))
        return rows(y, sums.grid * (not is_grid_first), (LEFT, 190, 270, 350))

    def foot(self, y: float) -> None:
        page, bank = (
            self.page,
            f"{self.fake.last_name()} {self.pick('Bank', 'Bank AG', 'Bank plc', 'Savings')}",
        )
        lines = [*self.closing, *(self.say("prose") for _ in range(self.random.randrange(3)))]
        lines += [self.person()] * self.chance(0.1)
        y = page.block(LEFT, y, lines) + 15
        if self.chance(0.4):  # a heading that no vocabulary has
            heading = " ".join(self.fake.words(self.random.randint(1, 3))).title()
            y = page.block(LEFT, y, [heading, *self.contacts("", 0.2)]) + 15
        if self.truth["vendor"] and self.chance(0.25):
            holder = self.seller if self.chance(0.75) else self.pick(self.person, self.company)()
            page.block(LEFT, y, [bank, f"{self.say('payee')}: {holder}", f"IBAN {faker('de_DE').iban()}"])
        elif self.truth["vendor"] and self.chance(0.08):  # a factor
            page.put(LEFT, y, f"{self.say('payee')}: {self.company()}")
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
                parts = [self.seller, *self.address()[: self.pick(0, 2, 2)], own[0]]
                page.put(300, 790, self.pick(" · ", " - ", ", ", " | ").join(parts), 0.8, 0.5)


def invoice(seed: int) -> Sample:
    return Invoice(seed).sample(seed)
