"""Kinds of document: listing them, making and editing one without JSON, and trying it on a sample."""

from postroom import jsondata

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
