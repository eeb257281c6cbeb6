"""The references that banks check and carry in a field of their own."""

import re
from collections.abc import Callable
from itertools import cycle
from typing import NamedTuple


class Scheme(NamedTuple):
    name: str
    countries: tuple[str, ...]  # of the accounts that take it; none for all
    shape: str  # without spaces
    is_valid: Callable[[str], bool]
    issuer: str | None  # as a SEPA file names it, if at all; None if such a file has no place for it


class Reference(NamedTuple):
    scheme: Scheme
    code: str

    @property
    def is_valid(self) -> bool:
        return self.scheme.is_valid(self.code)


def _is_rf(code: str) -> bool:
    from stdnum import iso11649

    return bool(iso11649.is_valid(code))


def _is_belgian(code: str) -> bool:
    from stdnum.be import ogm_vcs

    return bool(ogm_vcs.is_valid(code))


def _is_swiss(code: str) -> bool:
    from stdnum.ch import esr

    return bool(esr.is_valid(code))


def _weighed(digits: str, weights: tuple[int, ...]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(reversed(digits), cycle(weights)))


def _is_dutch(code: str) -> bool:
    check = 11 - _weighed(code[1:], (2, 4, 8, 5, 10, 9, 7, 3, 6, 1)) % 11
    return int(code[0]) == {10: 1, 11: 0}.get(check, check)


def _is_finnish(code: str) -> bool:
    return int(code[-1]) == -_weighed(code[:-1], (7, 3, 1)) % 10


RF = Scheme("RF", (), r"RF[0-9]{2}[A-Z0-9]{1,21}", _is_rf, "ISO")
BELGIAN = Scheme("Belgian", ("BE",), r"[+*]*[0-9]{3}/?[0-9]{4}/?[0-9]{5}[+*]*", _is_belgian, "BBA")
DUTCH = Scheme("Dutch", ("NL",), r"(?:[0-9]{4}\.?){3}[0-9]{4}", _is_dutch, "CUR")
FINNISH = Scheme("Finnish", ("FI",), r"[0-9]{4,20}", _is_finnish, "")
SWISS = Scheme("Swiss", ("CH", "LI"), r"[0-9]{27}", _is_swiss, None)


def in_scheme(printed: str, scheme: Scheme) -> Reference | None:
    """The reference, if it has the scheme's shape. Its check digits may still be wrong."""
    code = "".join(printed.split()).upper()
    return Reference(scheme, re.sub(r"[+*/.]", "", code)) if re.fullmatch(scheme.shape, code) else None


def structured(printed: str, iban: str) -> Reference | None:
    """The reference by a scheme that the account's bank knows. A national one means nothing abroad."""
    schemes = (each for each in (RF, BELGIAN, DUTCH, FINNISH, SWISS) if iban.startswith(each.countries or ""))
    return next(filter(None, (in_scheme(printed, each) for each in schemes)), None)
