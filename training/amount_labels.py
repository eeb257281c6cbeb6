"""Invented labels of amounts, with their roles."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random

from faker import Faker

from postroom.formats.printed import fold

PATTERNS = {
    role: [each.strip() for each in choices.split("|")]
    for role, choices in tomllib.loads(
        Path(__file__).with_name("amount_labels.toml").read_text("utf-8")
    ).items()
}
_ALIKE = ("total", "subtotal", "tax", "due", "paid", "allowance", "charge", "rounding", "carried", "tendered")


@cache
def _phrases() -> dict[str, list[list[str]]]:
    """For each meaning, each language's phrases."""
    tables = tomllib.loads(files("postroom.invoices.reader").joinpath("vocabulary.toml").read_text("utf-8"))
    phrases = {meaning: [each.split(", ") for each in table.values()] for meaning, table in tables.items()}
    known = {phrase.strip("*") for table in phrases.values() for each in table for phrase in each}
    words = []
    for locale in ("en_US", "en_US", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_BE", "pl_PL", "cs_CZ", "da_DK"):
        (fake := Faker(locale)).seed_instance(0)
        said = [
            *fake.words(900),
            *(each() for each in (fake.bs, fake.job, fake.last_name, fake.city) for _ in range(300)),
        ]
        words.append([each for each in re.findall(r"[^\W\d]+", " ".join(said)) if fold(each) not in known])
    return phrases | {"word": words}


def phrase(random: Random, meaning: str, rate: object = 19) -> str:
    if meaning == "rate":
        return f"{rate}%"
    choices = random.choice(_phrases()[meaning])
    if meaning == "word":
        word = random.choice(choices)
        # A word that only begins or ends like a known one means nothing.
        like = re.sub(r"\W", "", phrase(random, random.choice(_ALIKE))) if random.random() < 0.3 else ""
        return random.choice([like[:4] + word, word + like[-4:]])
    # The commonest are listed first.
    return choices[int(len(choices) * random.random() ** 1.5)].strip("*")


def label(random: Random, role: str, rate: object = 19) -> str:
    said = re.sub(r"{(\w+)}", lambda each: phrase(random, each[1], rate), random.choice(PATTERNS[role]))
    if random.random() < 0.2:
        said = " ".join(random.sample([said, phrase(random, "filler")], 2))
    return said
