"""The invented words, names and values from which a document is made. The same seed gives the same ones."""

import random
import re
import tomllib
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, get_territory_currencies
from faker import Faker

from training.amount_labels import phrase

T = TypeVar("T")
WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
_CODES = "# ### #### ###### ######## 2026-### INV-#### RE-2026-#### ?##### ??/##/#### ##/2026 FV_##/2026 ?##??###-000#"


@cache
def faker(locale: str) -> Faker:
    return Faker(locale)


class Invented:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.language = self.pick(*WORDING, *["en"] * 9, "de", "de", "fr")
        self.locale = self.say("locales")
        self.fake = faker(self.locale)
        for each in (self.fake, faker("en_US"), faker("de_DE")):
            each.seed_instance(seed)
        self.locale = self.locale.replace("no_", "nb_")
        self.currency = get_territory_currencies(Locale.parse(self.locale).territory or "")[0]
        self.issued = date(2020, 1, 1) + timedelta(self.random.randrange(2500))
        self.date_style = self.pick(
            "short", "medium", "long", "yyyy-MM-dd", *["d MMM yyyy"] * (self.language == "en")
        )
        self.is_local = self.chance(0.4)  # the run is given its locale
        self.seller, self.buyer = self.company(), self.company()
        # None means that the page does not give the field, so the reader must not.
        self.truth: dict[str, Any] = dict.fromkeys(
            ("vendor", "buyer", "invoice_number", "date", "due_date", "order_reference", "payment_reference")
        )

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def say(self, meaning: str) -> str:
        said: str = self.pick(*WORDING[self.language].get(meaning, WORDING["en"].get(meaning, "")).split("|"))
        if re.search(r"{(person|n|currency)}", said):
            return said.format(
                person=self.person(), n=self.random.randint(10**4, 10**8), currency=self.currency
            )
        return said

    def words(self, most: int = 2) -> str:
        """Words that the reader does not know."""
        return " ".join(phrase(self.random, "word") for _ in range(self.random.randint(1, most))).capitalize()

    def person(self) -> str:
        return f"{self.fake.first_name()} {self.fake.last_name()}"

    def company(self) -> str:
        stem, trade, form = self.fake.last_name(), self.say("trades"), self.say("forms")
        partners = f"{stem} & {self.fake.last_name()} {form}"
        names = [f"{stem} {trade} {form}", f"{stem} {form}", partners, f"{stem} {trade}", self.person(), stem]
        name = self.random.choices(names, [5, 3, 1, 3, 2, 1])[0]
        return name.upper() if self.chance(0.1) else name

    def address(self, *, abroad: bool = False) -> list[str]:
        fake = faker(self.pick("en_US", "de_DE")) if abroad else self.fake
        lines: list[str] = fake.address().split("\n")
        if self.chance(0.1):
            lines = [fake.street_address().split("\n")[0], fake.city()]
        if self.chance(0.15):
            return [", ".join(lines)[:52]]
        return lines + [Locale.parse(self.locale).territory_name or ""] * (not abroad and self.chance(0.25))

    def contacts(self, name: str, share: float) -> list[str]:
        own = re.sub(r"[^a-z]", "", "".join(name.lower().split()[: self.pick(1, 2)]))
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
        return str(self.fake.bothify(self.pick(*_CODES.split()).replace("_", " "), letters="ACFKMRTX"))

    def day(self, offset: int) -> str:
        return format_date(self.issued + timedelta(offset), self.date_style, self.locale).replace(
            "\u202f", " "
        )

    def figure(self, amount: Decimal) -> str:
        return format_decimal(amount, "#,##0.00", self.locale).replace("\u202f", " ")

    def money(self, amount: Decimal) -> str:
        return format_currency(amount, self.currency, locale=self.locale).replace("\u202f", " ")
