"""What the command leaves unloaded, and the tables and quick tests that let it."""

import os
import subprocess
import sys
from decimal import Decimal
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from babel import Locale
from babel.core import get_global
from babel.dates import get_month_names
from hypothesis import given
from hypothesis import strategies as st
from packaging.utils import canonicalize_name

from postroom.extraction.plain_schemas import plainly_meets
from postroom.extraction.schema_validator import validator_of
from postroom.formats.printed import Convention, find_dates, fold
from postroom.formats.printed.currencies import CODES
from postroom.invoices.reader.countries import territories
from postroom.workflows.extraction import load_schema
from stacks.bundles import pins_of
from tests import samples
from tests.integration.office import invoice_lines

INVOICE = Path(__file__).parents[2] / "examples/invoice.pdf"
HEAVY = {"anthropic", "boto3", "jsonschema", "numpy", "onnxruntime", "rich", "postroom.cli.operator"}


def loaded_by_run(*arguments):
    code = (
        "import atexit, sys, postroom.cli; atexit.register(lambda: print(*sys.modules)); postroom.cli.main()"
    )
    command = [sys.executable, "-c", code, "run", *map(os.fspath, arguments)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_an_einvoice_with_its_form_and_translations_loads_no_heavy_library(tmp_path):
    loaded = loaded_by_run(
        INVOICE, "--template", "purchase-approval", "--locales", "ja,nl", "--out", tmp_path
    )
    assert "pypdfium2" in loaded
    assert not loaded & HEAVY


def test_a_typed_pdf_loads_nothing_for_xml_forms_or_locales(tmp_path):
    (source := tmp_path / "typed.pdf").write_bytes(samples.pdf(invoice_lines("HL-1000")))
    loaded = loaded_by_run(source, "--out", tmp_path)
    assert "postroom.invoices.reader" in loaded
    assert not loaded & {*HEAVY, "lxml", "pystache", "PIL", "babel.dates"}


@pytest.mark.parametrize("language", ["en", "de", "fr", "nl", "es", "it"])
def test_the_names_of_territories_are_babels(language):
    names = Locale(language).territories
    assert set(territories(language)) == {(fold(name), code) for code, name in names.items()}


@pytest.mark.parametrize("locale", ["en", "en_GB", "de", "de_AT", "fr", "nl", "es", "it", "pt"])
def test_each_month_is_read_as_babel_names_it(locale):
    for width in ("wide", "abbreviated"):
        for number, name in get_month_names(width, locale=locale).items():
            assert [each.value.month for each in find_dates(f"3 {name} 2026", Convention())] == [number]


def test_the_currencies_are_those_that_babel_has_as_tender_since_2010():
    uses = (use for history in get_global("territory_currencies").values() for use in history)
    assert {code for code, _, until, tender in uses if tender and (not until or until[0] >= 2010)} == CODES


WHOLE = {"vendor": "Acme", "invoice_number": "7", "date": "2026-03-04", "currency": "EUR", "total": 5}
SCALARS = st.sampled_from(
    [
        *(None, True, 0, -1, 101, Decimal("1.5"), "", "x", "EUR", "eur", "paid", "invoice"),
        *("2026-03-04", "20260304", "2026-02-30", "2026-W10-3", "NL91ABNA0417164300", "NL92ABNA0417164300"),
    ]
)
OBJECTS = st.dictionaries(st.sampled_from(["description", "amount", "rate", "due_date", "other"]), SCALARS)
SCHEMA = load_schema("invoice", None)


@given(st.sampled_from(sorted(SCHEMA["properties"])), SCALARS | OBJECTS | st.lists(SCALARS | OBJECTS))
def test_what_plainly_meets_a_schema_meets_it(name, value):
    data = WHOLE | {name: value}
    assert not plainly_meets(data, SCHEMA) or validator_of(SCHEMA, with_formats=True).is_valid(data)


def test_a_keyword_that_is_not_plain_is_left_to_the_library():
    assert plainly_meets(WHOLE, SCHEMA)
    assert not plainly_meets(WHOLE, SCHEMA | {"maxProperties": 1})
    assert not plainly_meets("a", {"type": "string", "format": "email"})


def test_a_lesson_is_learned_with_the_core_layer_alone():
    """The trigger and the sweeper save records, and have no other layer."""
    lines = invoice_lines()
    code = (
        "import sys; from postroom.formats.text import PageInfo, Text, Unit;"
        "from postroom.invoices.knowledge.learning import learn;"
        f"text = Text('text', tuple(Unit(*each) for each in enumerate({lines})), (PageInfo(1),));"
        "assert learn(text, {'vendor': 'Hollow', 'total': 120}, 'payable', True); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    packages = packages_distributions()
    used = {canonicalize_name(each) for name in loaded.split() for each in packages.get(name, ())}
    assert (
        used & {pin.split("==")[0] for pin in {*pins_of("documents"), *pins_of("ocr")} - {*pins_of("core")}}
        == set()
    )
