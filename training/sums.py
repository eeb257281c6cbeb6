"""The lines and the sums of an invented invoice or till receipt, as rows of cells."""

from decimal import Decimal

from babel import Locale

from training import amount_labels
from training.invented import WORDING, Invented, faker

Row = list[str]
_WORDED = {"SUBTOTAL": "subtotal", "TAX": "tax", "TOTAL": "total", "PAID": "paid", "DUE": "left"}
_WORDED |= {"ALLOWANCE": "discount", "CHARGE": "shipping"}


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"))


class Sums:
    """Sets the truth of the total and the currency."""

    def __init__(self, made: Invented, *, is_till: bool = False, sign: int = 1) -> None:
        self._made, self._is_till, self._sign, chance = made, is_till, sign, made.chance
        self.rate = made.pick(0, 0, 5, 6, 7, 10, 19, 20, 21, 23, 25)
        self._is_gross, self._is_foreign = chance(0.6 if is_till else 0.2), chance(0.06)
        self._sign_style = made.random.choices(
            ["sign", "last", "code", "heading", "note", "none"], [55, 15, 12, 8, 6, 4]
        )[0]
        self.notes: list[str] = []  # for the foot of the page
        self.ladder: list[Row] = []  # a label and an amount each
        self.grid: list[Row] = []
        self._choose_currency()
        self.lines, running = self._lines()
        total = self._to_total(running)
        self.due = self._to_due(total)
        self._clutter(total)

    def amount(self, value: Decimal, *, is_last: bool = False) -> str:
        made, style = self._made, self._sign_style
        if style == "code" and (is_last or self._is_foreign):
            return f"{made.figure(value)} {self._code}"
        return made.money(value) if style == "sign" or (style == "last" and is_last) else made.figure(value)

    def _choose_currency(self) -> None:
        made = self._made
        self._code = made.currency
        if made.currency in ("CAD", "AUD", "NZD", "SGD"):
            self.notes += [Locale.parse(made.locale).get_territory_name("en") or ""] * (not made.is_local)
            if (
                not self.rate and not made.is_local and made.chance(0.5)
            ):  # an exporter may bill in US dollars, under the same sign
                self._code = "USD"
        elif made.currency == "USD" and made.chance(0.04):
            self.notes.append(made.pick("Toronto, Canada", "Sydney, Australia", "Singapore"))
        if self._sign_style == "note" or made.chance(0.1 if self._code == made.currency else 0.4):
            self.notes.append(
                made.pick("All amounts in {}", "Currency: {}", "Währung: {}", "Prices in {}").format(
                    "US dollars" if self._code == "USD" and made.chance(0.3) else self._code
                )
            )
        elif self._sign_style == "none":
            self._code = ""
        if made.chance(0.1):
            other = made.pick(*sorted({"EUR", "USD", "GBP", "CAD", "CHF"} - {self._code}))
            self.notes.append(
                made.pick(
                    "Account ({}): 4410",
                    "{} drawings are enclosed",
                    "IBAN {}",
                    "Bank fee 15.00 {}" if self._sign_style == "sign" else "",
                ).format(other)
            )
        made.truth["currency"] = self._code or None

    def _label(self, role: str) -> str:
        made = self._made
        if made.chance(0.5 if self._is_foreign else 0.03):
            return made.words() + f" {self.rate}%" * (role == "TAX")
        if _WORDED.get(role) in WORDING[made.language] and made.chance(0.55):
            return made.say(_WORDED[role]).format(self.rate)
        return amount_labels.label(made.random, role, self.rate)

    def _show(self, role: str, value: Decimal, label: str | None = None) -> None:
        self.ladder.append(
            [
                self._label(role) if label is None else label,
                self.amount(value, is_last=role in ("TOTAL", "DUE")),
            ]
        )

    def _lines(self) -> tuple[list[Row], Decimal]:
        made, rows, total = self._made, [], Decimal(0)
        heading = made.say("columns").split(";")
        heading[-1] += f" {self._code}" * (self._sign_style == "heading")
        is_plain, is_round = made.chance(0.25), made.chance(0.3)
        for _ in range(made.pick(1, 1, 1, 2, 2, 3, 4, 7)):
            count = self._sign * made.pick(1, 1, 1, 2, 3, 5, 8)
            price = Decimal(
                made.random.randint(1, 90) * 500
                if is_round
                else made.random.randint(80, 2500 if self._is_till else 90_000)
            ).scaleb(-2)
            name = (
                made.words(3) if made.chance(0.5) else " ".join(faker("en_US").bs().split()[1:]).capitalize()
            )
            rows.append([name, str(count), self.amount(price), self.amount(count * price)])
            total += count * price
        rows[:0] = [[made.words(1) for _ in heading] if made.chance(0.1) else heading] * (
            self._sign_style == "heading" or made.chance(0.9)
        )
        if self._sign_style == "heading":
            rows[0] = heading
        return [[row[0], "", "", row[3]] if is_plain else row for row in rows], total

    def _to_total(self, running: Decimal) -> Decimal:
        made, chance = self._made, self._made.chance
        steps = [
            ("ALLOWANCE", -cents(running / made.pick(4, 10, 20))),
            ("CHARGE", self._sign * Decimal(made.pick("4.90", "12.40", "15.00"))),
        ]
        steps = [each for each in steps if chance(0.18)]
        is_added = bool(self.rate) and not self._is_gross
        if chance(0.9 if steps or is_added else 0.45):
            self._show("TOTAL" if (steps or is_added) and chance(0.15) else "SUBTOTAL", running)
        for role, value in steps:
            self._show(role, made.pick(value, abs(value)) if self._sign > 0 else value)
            running += value
        if steps and is_added and chance(0.4):
            self._show("SUBTOTAL", running)
        tax = cents(running * self.rate / (100 + self.rate * self._is_gross))
        if is_added or (not self.rate and chance(0.3)):
            self._show("TAX", tax)
        total = running + tax * is_added
        self._tax_grid(total - tax, tax)
        self._late = (
            cents((total * 20).quantize(Decimal(1)) / 20) - total if self._is_till and chance(0.1) else None
        )
        if self._late is None and chance(0.5 if self._is_till else 0.05):
            rounded = cents((total * 20).quantize(Decimal(1)) / 20)
            if chance(0.7):
                self._show(made.pick("TOTAL", "SUBTOTAL"), total)
            self._show("ROUNDING", rounded - total)
            total = rounded
        made.truth["total"] = total
        if chance(0.04) and (is_added or steps):
            made.truth["total"] = None  # it is not printed
        else:
            self._show(made.pick(*["TOTAL"] * 5, "DUE"), total, "" if chance(0.02) else None)
            made.truth["total"] = total
        if self._is_gross and self.rate and chance(0.7):
            self._show("TAX", tax, f"{made.pick('incl.', 'Includes', 'davon', '')} {self._label('TAX')}")
            if chance(0.3):
                self._show("SUBTOTAL", total - tax)
        return total

    def _to_due(self, total: Decimal) -> Decimal:
        made, chance = self._made, self._made.chance
        if self._is_till:
            given = total if chance(0.4) else (total // 10 + made.pick(1, 1, 4)) * 10
            self._show(made.pick("TENDERED", "TENDERED", "PAID"), cents(Decimal(given)))
            if self._late is not None:  # only the change is rounded
                self._show("ROUNDING", self._late)
            if given != total or chance(0.5):
                self._show("CHANGE", given - total - (self._late or 0))
            return Decimal(0)
        kind = made.random.choices(
            ["none", "same", "part", "whole", "withheld", "earlier", "either"], [55, 10, 10, 12, 4, 6, 5]
        )[0]
        if kind == "none" or self._sign < 0:
            return total
        taken = {"same": Decimal("0.00"), "whole": total}.get(kind, cents(total / made.pick(2, 3, 5, 10)))
        if kind == "earlier":
            before = cents(total * Decimal(made.random.uniform(0.3, 1.6)))
            paid, ladder, self.ladder = (
                made.pick(before, before, cents(before / 2), Decimal(0)),
                self.ladder,
                [],
            )
            self._show("EARLIER_BALANCE", before)
            if paid:
                self._show("PAID", -paid)
            self.ladder, taken = made.pick(self.ladder + ladder, ladder + self.ladder), paid - before
        elif kind == "either":  # a payment or a discount: nothing on the page says which
            self._show("NONE", made.pick(taken, -taken), made.pick(made.words(), "Credits", "Voucher"))
            made.truth["total"] = made.pick(made.truth["total"], total - taken)
            self._show(made.pick("DUE", "SUBTOTAL", "TOTAL"), total - taken)
            return total - taken
        elif kind == "withheld":
            self._show("ALLOWANCE", -taken, amount_labels.phrase(made.random, "withheld"))
        elif taken or chance(0.5):
            self._show(
                made.pick("PAID", "PAID", "TENDERED") if kind == "whole" else "PAID", made.pick(taken, -taken)
            )
        if kind != "whole" or chance(0.8):
            self._show(made.pick(*["DUE"] * 9, "TOTAL") if kind == "whole" else "DUE", total - taken)
        if made.truth["total"] is None and (not taken or kind == "whole"):
            made.truth["total"] = total
        return total - taken

    def _tax_grid(self, net: Decimal, tax: Decimal) -> None:
        made = self._made
        if not self.rate or not made.chance(0.5 if self._is_till else 0.25):
            return
        part = cents(net * Decimal(made.random.uniform(0.2, 0.8))) * made.chance(0.4)
        rows = [
            (net - part, tax - cents(part * self.rate / 100)),
            *[(part, cents(part * self.rate / 100))] * bool(part),
        ]
        self.grid = [
            [
                "",
                *(
                    amount_labels.phrase(made.random, each)
                    for each in ("net", "tax", made.pick("gross", "total"))
                ),
            ]
        ]
        named = [(f"{made.pick('', 'VAT', 'SR')} {self.rate}%", *row) for row in rows]
        for name, base, own in named + [(made.pick("", made.say("total")), net, tax)] * made.chance(0.5):
            self.grid.append([name, *map(made.figure, (base, own, base + own))])
        width = made.pick(3, 4)
        self.grid = [row[:width] for row in self.grid]

    def _clutter(self, total: Decimal) -> None:
        """Amounts that are no part of the sum."""
        made, chance = self._made, self._made.chance
        if chance(0.06):
            self._show("ASIDE", cents(total * Decimal(made.pick("0.98", "0.97", "1.05"))))
        if chance(0.1):
            self._show("NONE", cents(total * Decimal(made.random.uniform(0.05, 4))))
        if chance(0.05) and self._sign_style in ("sign", "code", "last"):
            other = "EUR" if self._code != "EUR" else "USD"
            value = made.figure(cents(total * Decimal(made.pick("0.04", "0.2", "0.9", "1.1"))))
            self.ladder.append(
                [
                    made.pick(
                        f"{self._label('TAX')} {other}", "Equivalent", f"(1 {other} = 1.1)", "For information"
                    ),
                    f"{value} {other}",
                ]
            )
        if chance(0.1) and made.truth["total"]:
            self.notes.append(
                made.pick(
                    "Please pay {} within 14 days.",
                    "Bitte überweisen Sie {} auf unser Konto.",
                    "{} due on receipt",
                ).format(self.amount(self.due, is_last=True))
            )
