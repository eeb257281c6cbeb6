"""What every kind of index does. `TEST_OPENSEARCH_URL=http://127.0.0.1:9200` adds a real OpenSearch."""

import json
import os
import random
from decimal import Decimal

import httpx2
import pytest

from postroom.records.queries import RecordFilter
from postroom.search.bucket_index import BucketIndex
from postroom.search.index import Entry, tag
from postroom.search.opensearch_index import OpenSearchIndex
from postroom.search.query_parser import ORIGINAL, Question
from postroom.search.snippets import Highlighter
from tests.scripted_json import json_server

OPENSEARCH = os.getenv("TEST_OPENSEARCH_URL")


def entry(id, text="", key=None, tags=(), **more):
    return Entry(id, key or f"{id}.pdf", "v1", text, tags=[ORIGINAL, *tags], **more)


def add(index, *entries, removing=()):
    index.update([*removing, *(each.id for each in entries)], lambda: entries)


def found(index, typed, **filters):
    question = Question(typed)
    return (
        [each.id for each in index.search(question.clause(RecordFilter(**filters)), 0, 100)]
        if question.terms
        else []
    )


@pytest.fixture(params=["bucket", "opensearch"])
def index(request, store):
    if request.param == "bucket":
        index = BucketIndex(store, "acme")
    elif OPENSEARCH:
        index = OpenSearchIndex(store, "acme", OPENSEARCH)
    else:
        pytest.skip("TEST_OPENSEARCH_URL names no OpenSearch")
    index.clear()
    return index


SHELF = [
    entry("de", "Bürobedarf Müller GmbH, Hauptstraße 1\nRechnung RE-2026/0417\nTonerkartusche\t1.234,50 €"),
    entry("fr", "Société Générale d'Équipement\nFacture F2026118\nŒillets\t12 480,00\nFR76 3000 6000 0112"),
    entry(
        "ja",
        "請求書\n株式会社さくら商事\nプリンター用トナー、コピー\n用紙 ￥１２，８００",
        key="受信/請求書_三月.pdf",
    ),
    entry("en", "Harbour Lane\nToner\t234.50\nNL91ABNA0417164300", key="inbox/Scan (Q1)/Spring-BILL.v2.pdf"),
    entry("pl", "Łódź, Kraków", fields="vendor\tMueller Øresund\ntotal\t99.90", key="🧾.pdf"),
]
TYPED = {
    "MÜLLER": "de pl",
    "muller": "de",
    "mueller": "de pl",
    "hauptstrasse": "de",
    "societe generale": "fr",
    "socie\u0301te\u0301 oeillets": "fr",
    "lodz oresund": "pl",
    "toner": "de en",
    "toner harbour": "en",
    "toner & harbour, lane?": "en",
    '"lane harbour"': "",
    '"harbour lane"': "en",
    "RE-2026/0417": "de",
    "re20260417": "de",
    "RE 2026 0417": "de",
    "RE-2026/041": "",
    "F-2026-118": "fr",
    "1.234,50": "de",
    "1,234.50": "de",
    "1234.5": "de",
    "1 234,50": "de",
    "1234": "de",
    "€1234,50": "de",
    "234.50": "en",
    "234,50 €": "en",
    "123": "",
    "12480": "fr",
    "12 480,00": "fr",
    "99,9": "pl",
    "12,800": "ja",
    "NL91 ABNA 0417 1643 00": "en",
    "FR76300060000112": "fr",
    "トナー": "ja",
    "ﾄﾅｰ": "ja",
    "さくら 商事": "ja",
    "コピー用紙": "ja",
    "ドナー": "",
    "事商": "",
    "三月": "ja",
    "ring-bi": "en",
    "(q1)": "en",
    "v2": "en",
    "inbox/Scan (Q1)/Spring-BILL.v2.pdf": "en",
    "🧾": "pl",
    "vendor": "",
}


def test_a_document_is_found_as_people_type(index):
    add(index, *SHELF)

    assert {typed: " ".join(sorted(found(index, typed))) for typed in TYPED} == TYPED
    for typed, ids in TYPED.items():
        for snippet in (
            Highlighter(Question(typed)).snippet(each) for each in SHELF if each.id in ids.split()
        ):
            assert snippet.highlights or snippet.matched == "name", (typed, snippet)


def test_an_umlaut_is_found_by_either_spelling_in_names_and_in_text(index):
    shelf = [
        entry("a", "Steuerprüfung im März, Öl"),
        entry("b", "Steuerpruefung im Maerz, Oel"),
        entry("c", key="Steuerpru\u0308fung-Ma\u0308rz-O\u0308l.pdf"),
        entry("d", key="Steuerpruefung_Maerz_Oel.pdf"),
    ]
    add(index, *shelf, entry("other", "Steuer im April"))

    for typed in ("Maerz", "märz", "ÖL", "oel", "Steuerpruefung", "steuerprü", "steuerprue märz"):
        assert sorted(found(index, typed)) == ["a", "b", "c", "d"], typed
        assert all(Highlighter(Question(typed)).snippet(each).highlights for each in shelf), typed


def test_the_file_of_that_name_comes_first(index):
    keys = ["in/Scan_1.pdf", "in/scan 1 (2).pdf", "in/scan 10.pdf", "in/scan 21.pdf"]
    shelf = [entry(key, "1 box " * at, key=key) for at, key in enumerate(keys)]
    add(index, entry("text", "scan 1 " * 9), *reversed(shelf))

    assert found(index, "scan 1")[:3] == keys[:3] and len(found(index, "scan 1")) == 5
    assert found(index, "scan 1.pdf")[0] == keys[0]
    snippet = Highlighter(Question("scan 1")).snippet(shelf[2])
    assert (snippet.matched, snippet.highlights) == ("name", ((3, 7), (8, 9)))


def test_no_input_is_an_error(index):
    add(index, *SHELF)
    dice = random.Random(1)
    pieces = [
        *"\"'()[]{}*?+-!^~:\\/|&<>=.,$ \t\n\f%#́ßİ请۳²½🧾",
        "AND",
        "OR",
        "NOT",
        "words:",
        "1",
        "0.",
        "a" * 300,
    ]

    for typed in [
        "",
        " ",
        "a " * 5000,
        *("".join(dice.choices(pieces, k=dice.randint(1, 9))) for _ in range(150)),
    ]:
        assert set(found(index, typed, prefix=typed[:3], vendor=typed[3:6])) <= {each.id for each in SHELF}
        for each in SHELF:
            Highlighter(Question(typed)).snippet(each)


def test_filters_narrow_it(index):
    march = entry(
        "a", "toner", tags=[tag("status", "ready")], dates=[20260314], totals=[120], vendors=["harbour lane"]
    )
    credit = entry("b", "toner", key="old/b.pdf", dates=[20251231], totals=[-5])
    add(index, march, credit)

    assert found(index, "toner", status="ready") == found(index, "toner", vendor="bour La") == ["a"]
    assert found(index, "toner", since="2026-03-14") == found(index, "toner", min_total=Decimal(0)) == ["a"]
    assert found(index, "toner", until="2026-03-13") == found(index, "toner", max_total=Decimal(-5)) == ["b"]
    assert found(index, "toner", prefix="old/") == ["b"]


def test_an_entry_is_replaced_removed_and_cleared(index):
    assert (found(index, "first"), index.ids()) == ([], set())
    add(index, entry("a", "first"), entry("b", "first"), entry("c", "first"))

    add(index, entry("a", "second"), removing=["b", "never there"])
    index.erase_leftovers()

    assert (found(index, "first"), found(index, "second"), index.ids()) == (["c"], ["a"], {"a", "c"})
    index.clear()
    assert (found(index, "second"), index.ids()) == ([], set())


@pytest.mark.parametrize("later", [[entry("a", "first")], []], ids=["changed back", "removed"])
def test_a_slow_update_does_not_undo_a_later_one(index, later):
    add(index, entry("a", "first"))
    truth = [entry("a", "second")]

    def slowly():
        seen = list(truth)
        if truth != later:
            truth[:] = later
            index.update(["a"], lambda: truth)
        return seen

    index.update(["a"], slowly)

    assert (found(index, "second"), len(found(index, "first"))) == ([], len(later))


def test_pages_of_hits_follow_one_another(index):
    add(index, *(entry(f"d{number}", "toner " * (1 + number % 3)) for number in range(25)))
    clause = Question("toner").clause(RecordFilter())

    ids = [each.id for start in (0, 10, 20) for each in index.search(clause, start, 10)]

    assert len(ids) == len(set(ids)) == 25


@pytest.mark.skipif(not OPENSEARCH, reason="TEST_OPENSEARCH_URL names no OpenSearch")
@pytest.mark.parametrize(("zones", "replicas"), [("a", "0-1"), ("a,b", "0-1"), ("a,b,c", "0-2")])
def test_a_cluster_that_balances_its_zones_takes_the_index(store, zones, replicas):
    """The node needs `node.attr.zone: a`."""
    balancing = {"balance": True, "attributes": "zone", "force.zone.values": zones}
    settings = {f"cluster.routing.allocation.awareness.{name}": value for name, value in balancing.items()}
    with httpx2.Client(base_url=OPENSEARCH, trust_env=False) as cluster:
        cluster.put("/_cluster/settings", json={"transient": settings}).raise_for_status()
        try:
            (index := OpenSearchIndex(store, "acme", OPENSEARCH)).clear()
            add(index, entry("a", "toner"))
            [made] = cluster.get(f"/{store.table_name}.acme/_settings").json().values()
            assert (found(index, "toner"), made["settings"]["index"]["auto_expand_replicas"]) == (
                ["a"],
                replicas,
            )
        finally:
            cluster.put("/_cluster/settings", json={"transient": dict.fromkeys(settings)})


def test_a_domain_with_standby_gets_a_copy_for_each_zone(store):
    made = []

    def standby(path, headers, body):
        replicas = json.loads(body)["settings"]["auto_expand_replicas"] if body else None
        if replicas and (int(replicas[2:]) + 1) % 3:
            reason = "expected max cap on auto expand to be a multiple of total awareness attributes [3];"
            return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}
        made.append(replicas)
        return 200, {}

    with json_server(standby) as url:
        OpenSearchIndex(store, "acme", url).clear()

    assert made == [None, "0-2"]
