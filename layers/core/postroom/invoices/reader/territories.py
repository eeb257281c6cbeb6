"""The folded names of countries and regions, from the Unicode CLDR. Babel has them too, but is slow to load them."""

from functools import cache
from importlib.resources import files


@cache
def territories(*languages: str) -> tuple[tuple[str, str], ...]:
    """Each name with its code, one language after another."""
    lines = files(__package__).joinpath("territories.tsv").read_text("utf-8").splitlines()
    heads, *rows = (line.split("\t") for line in lines)
    return tuple((row[column], row[0]) for column in map(heads.index, languages) for row in rows)
