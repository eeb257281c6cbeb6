"""A value as a form prints it. The schema says what is money or a date; nothing is guessed from a name."""

import re
from datetime import date, datetime
from decimal import Decimal, localcontext

from postroom.formats.locales import conventions
from postroom.patterns import lazy_pattern
from postroom.rendering.schema_shape import Shape

MAX_DIGITS = 100
_CURRENCY_CODE = lazy_pattern("[A-Z]{3}")


def as_given(value: object) -> str:
    """A value as text, with no locale. Raises `ValueError`, with the reason, if it is not one printable value."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float | Decimal):
        return format(_decimal(value), "f")
    if isinstance(value, list):
        raise ValueError("it is a list; print its items with {{#each}}")
    if isinstance(value, dict):
        raise ValueError(f"it is a group of fields; name one of them ({', '.join(list(value)[:10])})")
    return str(value)


def localized(value: object, shape: Shape, locale: str, currency: object) -> str:
    """A value formatted for the locale. It never rounds: a unit price of 0.00125 keeps its digits."""
    if isinstance(value, bool):
        return "☑" if value else "☐"
    if isinstance(value, int | float | Decimal):
        return _number(_decimal(value), shape, locale, currency)
    if isinstance(value, str) and shape.get("format") in ("date", "date-time"):
        return _moment(value, shape.get("format"), locale)
    return as_given(value)


def _decimal(value: int | float | Decimal) -> Decimal:
    number = Decimal(str(value)) if isinstance(value, float) else Decimal(value)
    if not number.is_finite() or abs(number.adjusted()) + len(number.as_tuple().digits) > MAX_DIGITS:
        raise ValueError(f"it is not a number of at most {MAX_DIGITS} digits")
    return number


def _number(number: Decimal, shape: Shape, locale: str, currency: object) -> str:
    from babel.numbers import format_currency, format_decimal

    number = number or abs(number)  # no "-0.00"
    is_money = bool(shape.get("x-money"))
    if shape.types == {"integer"} and not is_money:
        return format(number, "f")  # a year or an order number, which "2,026" would spoil
    with localcontext(prec=2 * MAX_DIGITS):
        if not is_money:
            return format_decimal(number, locale=conventions(locale), decimal_quantization=False)
        if isinstance(currency, str) and _CURRENCY_CODE.fullmatch(currency.upper()):
            amount = format_currency(
                number, currency.upper(), locale=conventions(locale), decimal_quantization=False
            )
            # The locale data asks for a space between a code and a digit, and babel leaves it out.
            return re.sub(r"(?<=[A-Z])(?=[0-9])", "\xa0", amount)
        amount = format_decimal(number, "#,##0.00", locale=conventions(locale), decimal_quantization=False)
    return f"{amount}\xa0{currency}" if currency else amount


def _moment(text: str, kind: str, locale: str) -> str:
    from babel.dates import format_date, format_datetime

    try:
        if kind == "date":
            return format_date(date.fromisoformat(text), "long", conventions(locale))
        moment = datetime.fromisoformat(text)
    except ValueError:
        return text
    return format_datetime(moment, "long" if moment.tzinfo else "medium", locale=conventions(locale))
