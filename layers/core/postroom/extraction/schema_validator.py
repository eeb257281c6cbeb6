"""The JSON Schema library, set up for decimals. Importing it takes a tenth of a start, so do that on need."""

from datetime import datetime, time
from decimal import Decimal

from jsonschema import Draft202012Validator, FormatChecker, validators
from referencing import Registry

from postroom.extraction.plain_schemas import is_iban
from postroom.extraction.schema_walker import Schema, is_number


def _is_integer(_: object, value: object) -> bool:
    return is_number(value) and value == Decimal(value).to_integral_value()


SchemaValidator: type[Draft202012Validator] = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", _is_integer)
)

# Named one by one: the library's own list depends on which other packages are installed.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_FORMATS.checks("iban")(is_iban)


@_FORMATS.checks("date-time", raises=ValueError)
def _is_date_time(value: object) -> bool:
    return not isinstance(value, str) or (
        "T" in value.upper() and bool(datetime.fromisoformat(value.upper()))
    )


@_FORMATS.checks("time", raises=ValueError)
def _is_time(value: object) -> bool:
    return not isinstance(value, str) or bool(time.fromisoformat(value.upper()))


def validator_of(schema: Schema, *, with_formats: bool) -> Draft202012Validator:
    """Its registry is empty, so it fetches no remote schema."""
    return SchemaValidator(schema, format_checker=_FORMATS if with_formats else None, registry=Registry())
