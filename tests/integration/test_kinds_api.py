"""Kinds of document: listing them, making and editing one without JSON, and trying it on a sample."""

from decimal import Decimal

import pytest

from postroom import jsondata
from postroom.storage import objects
from tests.integration.faults import each_write_failing

PERMIT = {
    "title": "permit",
    "type": "object",
    "x-record": {"party": "holder"},
    "properties": {
        "holder": {"type": "string", "title": "Held by"},
        "valid_until": {"type": "string", "format": "date"},
        "fee": {"type": ["number", "null"], "x-money": "currency"},
        "bays": {"type": "integer"},
        "is_covered": {"type": "boolean"},
        "plates": {"type": "array", "items": {"type": "string"}},
        "site": {"type": "object"},
    },
}


def test_the_list_has_what_triggers_read_and_the_schemas_that_the_caller_can_read(olive):
    olive.upload("schemas/permit.json", jsondata.pack(PERMIT))
    olive.upload("schemas/secret.json", jsondata.pack(PERMIT | {"title": "secret"}), visibility="private")
    olive.upload("schemas/broken.json", b"{")
    olive.upload("elsewhere/lease.json", jsondata.pack(PERMIT | {"title": "lease"}))
    olive.post("/triggers", prefix="inbox/", input={"classes": {"receipt": {"schema": "receipt"}}})
    olive.post("/triggers", prefix="leases/", enabled=False, input={"schema": "elsewhere/lease.json"})
    olive.post("/triggers", prefix="notes/", input={"schema": PERMIT | {"title": "note"}})
    olive.post("/triggers", workflow="ingest")

    kinds = {each["name"]: each for each in olive.add("Vic", "viewer").items("/kinds", limit=2)}

    assert [(name, each["key"], each["folder"], each["payable"]) for name, each in kinds.items()] == [
        ("invoice", None, "inbox/", True),
        ("lease", "elsewhere/lease.json", None, False),
        ("note", None, "notes/", False),
        ("permit", "schemas/permit.json", None, False),
        ("receipt", None, "inbox/", True),
    ]
    assert kinds["permit"]["roles"] == {"party": "holder"}
    assert [(each["title"], each["type"]) for each in kinds["permit"]["fields"]] == [
        ("Held by", "text"),
        ("Valid until", "date"),
        ("Fee", "amount"),
        ("Bays", "number"),
        ("Is covered", "boolean"),
        ("Plates", "list"),
        ("Site", "other"),
    ]


SAMPLE = b"""Parking permit
Holder: Quillon Couriers Ltd
Permit no.: P-0417
Valid until: 31 March 2027
Fee: EUR 84.50
"""
FIELDS = [
    {"name": "holder", "title": "Held by", "labels": ["Holder"], "required": True},
    {"name": "permit_no", "title": "Permit no.", "required": True},
    {"name": "valid_until", "title": "Valid until", "type": "date"},
    {"name": "fee", "title": "Fee", "type": "amount"},
]
DRAFT = {
    "name": "Parking permit",
    "fields": FIELDS,
    "roles": {"party": "holder", "number": "permit_no", "date": "valid_until", "amount": "fee"},
    "folder": " inbox/permits",
}
KEY = "schemas/parking-permit.json"
BY_HAND = b"""{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "title": "weigh_slip", "description": "From the weighbridge.", "type": "object", "x-own": [1.50, 1E+3],
  "$defs": {"kilos": {"type": "number", "multipleOf": 0.10, "maximum": 12345678901234567890.50}},
  "x-checks": [{"sum": ["net", "tare"], "equals": "gross"}],
  "allOf": [{"properties": {"site": {"type": "string"}}, "required": ["site"]}],
  "required": ["slip", "driver"],
  "properties": {
    "slip": {"type": "string", "pattern": "^W[0-9]+$", "title": "Ticket", "description": "Top right."},
    "gross": {"$ref": "#/$defs/kilos"}, "net": {"$ref": "#/$defs/kilos"}, "tare": {"$ref": "#/$defs/kilos"},
    "axles": {"type": ["integer", "null"], "minimum": 2, "x-labels": ["Achsen"]},
    "driver": {"type": "object", "properties": {"name": {"type": "string"}}},
    "anything": true,
    "seals": {"type": "array", "items": {"type": "string"}},
    "loads": {"type": "array", "minItems": 1, "items": {"properties": {"what": {"enum": ["sand", "slag"]}}}}
  }
}"""
OPTIONS = {"schema": "schemas/slip.json", "locale": "de-DE", "extract": {"attempts": 3}}


def opened(caller, id):
    """What the console sends back if nothing is touched."""
    kind = caller.get(f"/kinds/{id}")
    for field in kind["fields"]:
        for each in (field, *field["columns"]):
            del each["fixed"]
    same = {name: kind[name] for name in ("name", "fields", "edition", "template", "languages", "uses_model")}
    roles = {part: name for part, name in kind["roles"].items() if part != "currency"}
    return same | {"roles": roles, "folder": kind["watched"]}


def field(draft, name):
    return next(each for each in draft["fields"] if each["name"] == name)


def refusal(reply):
    return reply.status, reply.json["message"]


@pytest.fixture
def slips(olive):
    id = olive.upload("schemas/slip.json", BY_HAND)
    olive.post("/triggers", prefix="slips", input=OPTIONS, max_tokens=900, content_types=["image/*"])
    return id


def test_a_new_kind_is_an_ordinary_schema_and_trigger_that_read_its_folder(pipeline, olive):
    olive.post("/kinds", **DRAFT)
    pipeline.settle()
    olive.upload("inbox/permits/a.txt", SAMPLE)
    pipeline.settle()

    schema, [trigger], [record] = pipeline.content(KEY), olive.items("/triggers"), olive.items("/records")
    assert jsondata.loads(schema)["x-record"] == DRAFT["roles"] | {"currency": "currency"}
    assert (trigger["prefix"], trigger["input"]) == ("inbox/permits/", {"schema": KEY})
    assert pipeline.document(KEY).visibility == "team"
    assert [record[part] for part in ("kind", "status", "party", "number", "date", "amount", "currency")] == [
        *("Parking permit", "ready", "Quillon Couriers Ltd", "P-0417", "2027-03-31", Decimal("84.50"), "EUR")
    ]


def test_a_renamed_kind_keeps_its_records_and_a_renamed_field_its_key(pipeline, olive):
    id = olive.post("/kinds", **DRAFT)["id"]
    olive.upload("inbox/permits/a.txt", SAMPLE)
    pipeline.settle()
    draft = opened(olive, id) | {"name": "Bay licence"}
    field(draft, "permit_no")["title"] = "Licence"
    olive.expect("PUT", f"/kinds/{id}", draft)
    olive.upload("inbox/permits/b.txt", SAMPLE.replace(b"0417", b"0418"))
    pipeline.settle()

    records = olive.items("/records", kind="Bay licence", sort="number")
    assert [each["fields"]["permit_no"] for each in records] == ["P-0417", "P-0418"]
    assert [each["name"] for each in olive.items("/triggers")] == ["Bay licence"]


def test_a_party_with_no_label_is_the_letterheads_name_even_after_renaming(pipeline, olive):
    fields = [{"name": "holder", "title": "Issuer of it", "labels": []}, *FIELDS[1:]]
    id = olive.post("/kinds", **DRAFT | {"fields": fields})["id"]
    draft = opened(olive, id)
    field(draft, "holder")["title"] = "Car park"
    olive.expect("PUT", f"/kinds/{id}", draft)
    olive.upload("inbox/permits/a.txt", b"Tollgate Parking Ltd\nPermit no.: P-1\n")
    pipeline.settle()

    assert [each["party"] for each in olive.items("/records")] == ["Tollgate Parking Ltd"]


def test_saving_an_untouched_kind_writes_nothing(pipeline, olive, slips):
    before = pipeline.audit
    olive.expect("PUT", f"/kinds/{slips}", opened(olive, slips))
    assert (pipeline.versions("schemas/slip.json"), pipeline.audit) == ([BY_HAND], before)


def test_an_edit_keeps_all_that_was_written_by_hand(pipeline, olive, slips):
    draft = opened(olive, slips) | {"roles": {"number": "slip"}, "uses_model": False}
    draft["fields"] = [each for each in draft["fields"] if each["type"] != "other" and each["name"] != "site"]
    field(draft, "slip")["title"] = "Slip number"
    field(draft, "gross").update(labels=["Brutto"], required=True)
    field(draft, "loads")["columns"].append({"name": "bay", "title": "Bay"})
    olive.expect("PUT", f"/kinds/{slips}", draft)

    wanted, written = jsondata.loads(BY_HAND), pipeline.content("schemas/slip.json")
    wanted |= {"x-record": {"number": "slip"}, "required": ["slip", "driver", "gross"]}
    wanted["properties"]["slip"] |= {"title": "Slip number", "x-labels": ["Ticket"]}
    wanted["properties"]["gross"]["x-labels"] = ["Brutto"]
    wanted["properties"]["loads"]["items"]["properties"]["bay"] = {"title": "Bay", "type": "string"}
    assert jsondata.dumps(jsondata.loads(written), sort_keys=True) == jsondata.dumps(wanted, sort_keys=True)
    assert b"12345678901234567890.50" in written
    [trigger] = olive.items("/triggers")
    assert trigger["input"] == OPTIONS | {"extract": {"attempts": 3, "readers": ["einvoice", "builtin"]}}
    assert (trigger["prefix"], trigger["max_tokens"], trigger["content_types"]) == ("slips", 900, ["image/*"])


def test_an_inline_schema_is_edited_in_its_trigger(olive):
    olive.post("/triggers", prefix="permits/", input={"schema": PERMIT})
    [id] = [each["id"] for each in olive.items("/kinds")]
    draft = opened(olive, id)
    field(draft, "bays")["labels"] = ["Spaces"]

    assert olive.send("PUT", f"/kinds/{id}", draft | {"name": "Other"}).status == 400
    olive.expect("PUT", f"/kinds/{id}", draft)

    properties = olive.items("/triggers")[0]["input"]["schema"]["properties"]
    assert properties == PERMIT["properties"] | {"bays": {"type": "integer", "x-labels": ["Spaces"]}}


def test_an_edit_that_would_break_a_check_or_a_template_is_refused_whole(pipeline, olive, slips):
    olive.upload("templates/slip.md", b"{{axles}}")
    olive.expect("PUT", f"/kinds/{slips}", opened(olive, slips) | {"template": "templates/slip.md"})
    for name, words in [("tare", "tare"), ("axles", "the template does not match")]:
        draft = opened(olive, slips)
        draft["fields"].remove(field(draft, name))
        status, message = refusal(olive.send("PUT", f"/kinds/{slips}", draft))
        assert status == 400 and words in message
    assert pipeline.versions("schemas/slip.json") == [BY_HAND]


@pytest.mark.parametrize("first", [{"name": "Bay licence"}, {"folder": "bays/"}])
def test_the_second_of_two_admins_is_told(olive, first):
    id, adam = olive.post("/kinds", **DRAFT)["id"], olive.colleague("Adam")
    draft = opened(adam, id)
    olive.expect("PUT", f"/kinds/{id}", opened(olive, id) | first)
    after = opened(olive, id)

    reply = adam.send("PUT", f"/kinds/{id}", draft | {"folder": "lots/"})

    assert (reply.status, reply.json["code"], opened(olive, id)) == (409, "changed_meanwhile", after)


def test_a_schema_that_is_put_by_hand_during_a_save_is_not_overwritten(pipeline, olive, slips):
    draft = opened(olive, slips) | {"name": "Weighing"}
    pipeline.before("PutObject", lambda: pipeline.upload("schemas/slip.json", BY_HAND + b" "))

    assert olive.send("PUT", f"/kinds/{slips}", draft).status == 409
    assert pipeline.versions("schemas/slip.json") == [BY_HAND, BY_HAND + b" "]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"name": " INVOICE"}, 409, "built-in"),
        ({"name": "Intake"}, 409, "built-in"),
        ({"name": "Weigh slip"}, 409, "a kind called “weigh_slip”"),
        ({"folder": "slips/north"}, 409, "read as two kinds"),
        ({"folder": "inbox"}, 409, "“Bills” already reads inbox/bills/"),
        ({"folder": "samples"}, 409, "is for samples"),
        ({"folder": "/"}, 400, "a folder of its own"),
        ({"template": "purchase-approval"}, 400, "the template does not match"),
        ({"languages": ["jp"]}, 400, "no known language"),
        ({"fields": [*FIELDS, {"name": "fee_2", "title": "fee"}]}, 400, "two fields are called"),
        ({"fields": [*FIELDS, {"name": "t", "title": "T", "type": "list"}]}, 400, "at least one column"),
        ({"roles": {"amount": "holder"}}, 400, "“Held by” is the amount"),
    ],
)
def test_a_kind_that_cannot_work_is_refused_before_anything_is_written(olive, slips, change, status, words):
    olive.post("/triggers", name="Bills", prefix="inbox/bills/")
    olive.post("/triggers", workflow="ingest")

    found, message = refusal(olive.send("POST", "/kinds", DRAFT | change))

    assert found == status and words in message
    assert (len(olive.items("/documents")), len(olive.items("/triggers"))) == (1, 3)


def test_saving_again_mends_a_failure_at_any_write_and_makes_one_kind(store, olive):
    for number, failing in enumerate(each_write_failing(store)):
        name = f"Permit {number}"
        draft = DRAFT | {"name": name, "folder": f"p{number}/", "idempotency_key": name}
        with failing:
            olive.send("POST", "/kinds", draft)
        kind = olive.post("/kinds", **draft)

        assert len(objects.version_ids(store, "acme", kind["key"])) == 1
        [trigger] = olive.items("/triggers")
        assert trigger["input"] == {"schema": f"schemas/permit-{number}.json"}
        assert [each["subject"] for each in olive.items("/audit") if each["action"] == "kind.saved"].count(
            kind["id"]
        ) == 1
        olive.delete(f"/triggers/{trigger['id']}")
        olive.delete(f"/documents/{kind['id']}")


@pytest.mark.slow
def test_saving_again_mends_a_failure_at_any_write_of_an_edit(store, olive):
    id = olive.post("/kinds", **DRAFT)["id"]
    for number, failing in enumerate(each_write_failing(store)):
        draft = opened(olive, id) | {
            "name": f"P{number}",
            "folder": f"p{number}/",
            "idempotency_key": f"{number}",
        }
        with failing:
            olive.send("PUT", f"/kinds/{id}", draft)
        kind = olive.expect("PUT", f"/kinds/{id}", draft)

        assert (kind["name"], kind["folder"]) == (draft["name"], draft["folder"])
        assert len(objects.version_ids(store, "acme", KEY)) == number + 2


def test_languages_with_no_model_are_saved_with_a_warning(olive):
    assert "model" in olive.post("/kinds", **DRAFT, languages=["nl"])["warning"]


def test_a_quoted_value_gives_its_label_and_type(olive):
    path = f"/documents/{olive.upload('samples/a.txt', SAMPLE)}/suggestions"
    suggested = olive.post(path, quote="march")
    assert suggested == {"value": "31 March 2027", "label": "Valid until", "type": "date", "columns": []}
    assert refusal(olive.send("POST", path, {"quote": "April"})) == (404, "“April” is not in the document")


def tried(caller, sample, **change):
    path = f"/documents/{sample}/trials"
    return caller.get(f"{path}/{caller.post(path, **DRAFT | change)['id']}")


@pytest.mark.parametrize(("required", "status"), [(False, "read"), (True, "held")])
def test_a_trial_says_what_was_found_and_why_not_and_leaves_nothing(pipeline, olive, required, status):
    sample = olive.upload("samples/a.txt", SAMPLE)

    absent = [{"name": "zone", "title": "Zone", "required": required}, {"name": "bay", "title": "Bay"}]
    trial = tried(olive, sample, fields=[*FIELDS, *absent])
    pipeline.settle()

    values = {each["name"]: each for each in trial["values"]}
    assert (trial["status"], trial["notes"], values["fee"]["value"]) == (status, [], Decimal("84.50"))
    assert values["holder"]["place"]["quote"] == "Quillon Couriers Ltd"
    assert [(values[name]["value"], values[name]["notes"]) for name in ("zone", "bay")] == [
        (None, ["nothing is labelled 'Zone'"]),
        (None, ["nothing is labelled 'Bay'"]),
    ]
    assert pipeline.keys == ["samples/a.txt"]
    assert [olive.items(path) for path in ("/records", "/runs", "/lessons")] == [[], [], []]


def test_a_trial_asks_the_model_only_if_wanted_and_within_the_budget(pipeline, olive, configured_model):
    sample = olive.upload("samples/a.txt", SAMPLE)
    read = {"holder": "Quillon Couriers Ltd", "permit_no": "P-0417"}
    configured_model.script(read)
    fields = {"fields": FIELDS[:2], "roles": {}}

    assert tried(olive, sample, **fields, uses_model=False)["reader"] == "builtin"
    trial = tried(olive, sample, **fields)
    assert (trial["reader"], trial["tokens"]) == ("model", olive.get("/usage")["used_tokens"]) and trial[
        "tokens"
    ]

    olive.patch("/budget", daily_tokens=1)
    trial = tried(olive, sample, **fields)
    assert (trial["status"], len(configured_model.requests)) == ("failed", 1) and "budget" in trial["notes"][
        0
    ]


def test_a_record_can_still_be_corrected_after_one_of_its_fields_is_removed(pipeline, olive):
    id = olive.post("/kinds", **DRAFT)["id"]
    olive.upload("inbox/permits/a.txt", SAMPLE)
    pipeline.settle()
    [record] = olive.items("/records")
    olive.patch(f"/records/{record['id']}", revision=1, fields={"permit_no": "P-8"})
    pipeline.settle()
    draft = opened(olive, id)
    draft["fields"].remove(field(draft, "valid_until"))
    del draft["roles"]["date"]
    olive.expect("PUT", f"/kinds/{id}", draft)

    run = olive.post("/runs", document_id=record["document_id"], input={"schema": KEY})
    pipeline.settle()
    assert olive.get(f"/runs/{run['id']}")["status"] == "succeeded"
    [record] = olive.items("/records")
    olive.patch(f"/records/{record['id']}", revision=record["revision"], fields={"permit_no": "P-9"})
    pipeline.settle()

    [record] = olive.items("/records")
    assert (record["number"], record["status"], record["flags"]) == ("P-9", "ready", [])
