import json
from decimal import Decimal

import pytest

from postroom.errors import InvalidInput, Rejected
from postroom.extraction.checks.conformance import schema_problems, without_nulls
from postroom.extraction.schema import first_foreign_field, parse_schema, partial, project
from postroom.workflows.assets import shipped
from postroom.workflows.extraction import load_schema
from tests.unit.extraction.invoices import HEADER, INVOICE, answer


def of(**properties):
    return {"type": "object", "properties": properties}


def faults(data, schema):
    return [str(problem) for problem in schema_problems(data, schema)]


NUMBER, STRING = {"type": "number"}, {"type": "string"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_schema_reads_the_same_in_any_encoding(encoding):
    schema = of(größe={"type": "string", "description": "Die Größe des Päckchens, für die Gebühr"})
    assert parse_schema(json.dumps(schema, ensure_ascii=False, indent=2).encode(encoding)) == schema


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ("", "not JSON"),
        ('{"type": "object",}', "not JSON"),
        ("[" * 100_000, "not JSON"),
        (" " * 300_000, "256 KiB"),
        ([], "must be a JSON object"),
        ({"vendor": "Harbour Lane"}, "must describe an object"),
        ({"type": "array"}, "must describe an object"),
        (of(total={"type": "money"}), r"at \$.properties.total.type"),
        (of(code={"pattern": "("}), "pattern"),
        (of(total=NUMBER) | {"required": ["totl"]}, "requires 'totl'"),
        (of(a={"$ref": "https://schemas.example/a.json"}), "remote"),
        (of(a={"$ref": "file:///a.json"}), "remote"),
        (of(a={"$ref": "#/$defs/absent"}), "leads to no schema"),
        (of(a=NUMBER) | {"$ref": "#"}, "leads back to itself"),
        (of(a={"x-inferred": "yes"}), "true or false"),
        (of(a=NUMBER) | {"x-checks": "a == a"}, "must be a list"),
        (of(a=NUMBER) | {"x-checks": [{"sum": ["a"]}]}, '"sum" and "equals"'),
        (of(a=NUMBER) | {"x-checks": [{"sum": ["a"], "equal": "a"}]}, "equal: Extra"),
        (of(a=NUMBER) | {"x-checks": [{"sum": ["b"], "equals": "a"}]}, "name 'b'"),
        (of(a=NUMBER, b=STRING) | {"x-checks": [{"sum": ["b"], "equals": "a"}]}, "not a number"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_schema_that_cannot_work_is_refused_with_the_cause(schema, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse_schema((schema if isinstance(schema, str) else json.dumps(schema)).encode())


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (answer(total="120.00"), "$.total: expected number, got string"),
        (answer(total=True), "$.total: expected number, got boolean"),
        (answer("total"), "$.total: missing"),
        (answer(line_items=[{"description": "Ink"}]), "$.line_items[0].amount: missing"),
        (answer(note="thanks"), "$.note: not in the schema"),
        (answer(date="14/03/2026"), '$.date: expected a date as YYYY-MM-DD, got "14/03/2026"'),
        (answer(date="2026-02-30"), '$.date: expected a date as YYYY-MM-DD, got "2026-02-30"'),
        (answer(iban="GB33BUKB20201555555556"), "$.iban: expected an IBAN with valid check digits"),
        (answer(document_type="quote"), '$.document_type: expected one of ["invoice", "credit_note"]'),
        (answer(total=Decimal("1e999999")), "$.total: a number of more than 24 digits"),
        ([], "$: expected object, got array"),
    ],
)
def test_a_fault_is_named_by_its_path(data, fault):
    [found] = faults(data, INVOICE)
    assert found.startswith(fault)


def test_a_right_answer_has_no_fault():
    assert faults(answer(iban="GB33BUKB20201555555555"), INVOICE) == []


def test_objects_are_closed_through_references_and_combinations():
    schema = of(party={"allOf": [{"$ref": "#/$defs/named"}, of(town=STRING)]}) | {
        "$defs": {"named": of(name=STRING)}
    }
    assert faults({"party": {"name": "Ada", "town": "Leith"}}, schema) == []
    assert faults({"party": {"name": "Ada", "age": 3}}, schema) == ["$.party.age: not in the schema"]


def test_an_object_may_say_that_it_is_open_or_closed():
    assert faults({"b": 1}, of(a=NUMBER) | {"additionalProperties": True}) == []
    assert faults({"b": 1}, of(a=NUMBER) | {"additionalProperties": False}) == ["$.b: not in the schema"]


def test_a_whole_decimal_is_an_integer():
    assert faults({"n": Decimal("2.00")}, of(n={"type": "integer"})) == []
    assert faults({"n": Decimal("2.5")}, of(n={"type": "integer"})) == ["$.n: expected integer, got number"]


def test_null_means_absent_unless_the_schema_wants_it_said():
    schema = of(a=NUMBER, b=STRING, c={"type": ["string", "null"]}) | {"required": ["c"]}
    assert without_nulls({"a": None, "b": ""}, schema) == {"c": None}


def test_an_answer_nested_past_all_use_is_refused():
    with pytest.raises(Rejected, match="nested more than 32"):
        without_nulls(json.loads('{"a":' * 300 + "1" + "}" * 300), HEADER)


def test_the_partial_schema_requires_nothing_but_keeps_a_field_named_required():
    schema = of(required=STRING, rows={"items": of(a=NUMBER) | {"required": ["a"]}}) | {"required": ["rows"]}
    assert partial(schema) == of(required=STRING, rows={"items": of(a=NUMBER)})


def test_a_subset_of_the_invoice_takes_only_its_own_fields():
    schema = of(total=NUMBER, line_items={"type": "array", "items": of(quantity=NUMBER)})
    assert first_foreign_field(schema, INVOICE) is None
    assert project(answer(), schema) == {"total": 120, "line_items": [{"quantity": n} for n in (12, 3, 1)]}
    assert first_foreign_field(of(line_items={"items": of(sku=STRING)}), INVOICE) == "$.line_items[0].sku"


@pytest.mark.parametrize("name", shipped("schemas", ".json"))
def test_a_shipped_schema_passes_the_checks_that_it_is_spared(name):
    assert parse_schema(shipped("schemas", ".json")[name].read_bytes()) == load_schema(name, None)


def test_an_older_drafts_definitions_reach_the_model_as_defs():
    schema = {
        "definitions": {"name": {"type": "string"}},
        "properties": {"to": {"$ref": "#/definitions/name"}},
    }
    assert partial(schema) == {"$defs": schema["definitions"], "properties": {"to": {"$ref": "#/$defs/name"}}}


def test_a_receipt_is_an_invoice_that_requires_less():
    invoice, receipt = (load_schema(name, None) for name in ("invoice", "receipt"))
    assert receipt["required"] == ["vendor", "date", "total"]
    assert [key for key in invoice if invoice[key] != receipt[key]] == ["title", "description", "required"]
