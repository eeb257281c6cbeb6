"""Role × scope × visibility × grant × route, against the rule as docs/admin/sharing.md states it."""

import itertools
import json
import re
from base64 import b64encode
from dataclasses import dataclass, field
from datetime import timedelta

import pytest

from postroom.errors import PostroomError
from postroom.storage.items import DocumentRow, Grant, Token
from postroom.storage.table import Put, revised
from postroom.teams import bootstrap
from postroom.teams.access import SCOPES
from tests.api_caller import Caller
from tests.bank_statements import camt, entry
from tests.integration.office import COMPANY, FIELDS, invoice
from tests.integration.postbox import Postbox

READ, RUNS = {"files:read"}, {"files:read", "workflows:read"}
EVERYONE, STAFF, ADMINS = (
    ("owner", "admin", "member", "auditor", "viewer"),
    ("owner", "admin", "member"),
    ("owner", "admin"),
)
WITH_AUDITORS = (*ADMINS, "auditor")
STATEMENT = camt(entry(-9, "2026-04-01", name="Town Bank", text="Fees"))
KIND = {"name": "Permit", "fields": [{"name": "holder", "title": "Holder"}]}
TRYING = READ | {"workflows:run", "workflows:write"}
LEVELS = [None, "view", "edit", "manage"]


@dataclass
class Route:
    method: str
    path: str
    roles: tuple
    scopes: set | None  # None: only a token without scopes
    level: str | None = None  # of sharing, on the document
    body: dict = field(default_factory=dict)


ON_A_DOCUMENT = [
    Route("GET", "/documents/{document}", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/content", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/text", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/pages", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/pages/1", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/pages/1/words", EVERYONE, READ, "view"),
    Route("POST", "/documents/{document}/suggestions", EVERYONE, READ, "view", {"quote": "Hello"}),
    Route("POST", "/documents/{document}/trials", ADMINS, TRYING, "view", KIND),
    Route("GET", "/documents/{document}/trials/g", ADMINS, TRYING, "view"),
    Route("GET", "/documents/{document}/versions", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/evidence", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/processing", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/parts", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/grants", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/tree", EVERYONE, READ, "view"),
    Route("GET", "/documents/{document}/tree/{node}", EVERYONE, READ, "view"),
    Route("GET", "/memory?document_id={document}", EVERYONE, READ, "view"),
    Route("GET", "/runs?document_id={document}", EVERYONE, RUNS, "view"),
    Route("GET", "/runs/{run}", EVERYONE, RUNS, "view"),
    Route("GET", "/runs/{run}/manifest", EVERYONE, RUNS, "view"),
    Route("GET", "/runs/{run}/rejections", EVERYONE, RUNS, "view"),
    Route("GET", "/runs/{run}/schema", EVERYONE, RUNS, "view"),
    Route("POST", "/explain", EVERYONE, RUNS, "view", {"document_id": "{document}", "workflow": "ingest"}),
    Route(
        "POST", "/runs", STAFF, {"workflows:run"}, "view", {"document_id": "{document}", "workflow": "ingest"}
    ),
    Route("POST", "/runs/{run}/rerun", STAFF, READ | {"workflows:run"}, "view"),
    Route("POST", "/runs/{run}/cancel", STAFF, READ | {"workflows:run"}, "edit"),
    Route("GET", "/records/{record}", EVERYONE, READ, "view"),
    Route("GET", "/records/{record}/approval", EVERYONE, READ, "view"),
    Route("GET", "/records/{record}/history", EVERYONE, READ, "view"),
    Route(
        "PATCH",
        "/records/{record}",
        STAFF,
        {"files:write"},
        "edit",
        {"revision": 1, "fields": {"buyer": "B"}},
    ),
    Route(
        "PUT", "/documents/{document}/parts", STAFF, {"files:write", "workflows:run"}, "edit", {"pages": None}
    ),
    *(
        Route("POST", f"/documents/{{document}}/{verb}", STAFF, {"files:delete"}, "manage")
        for verb in ("trash", "restore")
    ),
    *(Route(method, "/documents/{document}/hold", ADMINS, None, "view") for method in ("POST", "DELETE")),
    Route("POST", "/records/{record}/check", STAFF, {"files:write"}, "edit", {"fields": {}}),
    Route("POST", "/records/{record}/accept", STAFF, {"files:write"}, "edit", {"revision": 1}),
    Route("POST", "/records/{record}/approve", ADMINS, None, "edit", {"revision": 1}),
    Route("POST", "/records/{record}/dismiss", STAFF, {"files:write"}, "edit"),
    Route("POST", "/records/{record}/reopen", STAFF, {"files:write"}, "edit"),
    Route("POST", "/records/{record}/paid", ADMINS, None, "view", {"date": "2026-04-01"}),
    Route("DELETE", "/records/{record}/paid", ADMINS, None, "view"),
    Route("PUT", "/records/{record}/coding", STAFF, {"files:write"}, "edit", {"account": "4930"}),
    Route("DELETE", "/records/{record}/coding", STAFF, {"files:write"}, "edit"),
    Route("POST", "/records/coding", STAFF, {"files:write"}, "edit", {"record_ids": ["{record}"]}),
    Route("POST", "/runs", STAFF, {"workflows:run"}, "edit", {"document_id": "{document}", "fields": {}}),
    Route("PATCH", "/memory/{entry}", STAFF, READ | {"files:write"}, "edit", {"translation": "Dag"}),
    Route("DELETE", "/memory/{entry}", STAFF, READ | {"files:write"}, "edit"),
    Route("POST", "/documents/{document}/tree", STAFF, {"files:write"}, "edit", {"content": "New"}),
    Route("PATCH", "/documents/{document}/tree/{node}", STAFF, {"files:write"}, "edit", {"content": "New"}),
    Route("PATCH", "/documents/{document}", STAFF, {"files:manage"}, "manage", {"visibility": "team"}),
    Route(
        "POST", "/documents/{document}/grants", STAFF, {"files:manage"}, "manage", {"member_id": "{member}"}
    ),
    Route("DELETE", "/documents/{document}/grants/g", STAFF, {"files:manage"}, "manage"),
    Route("DELETE", "/documents/{document}", STAFF, {"files:delete"}, "manage"),
]
WRITE = {"workflows:write"}
ON_THE_TEAM = [
    Route("POST", "/uploads", STAFF, {"files:write"}, body={"key": "new.txt"}),
    Route("GET", "/documents", EVERYONE, READ),
    Route("GET", "/browse", EVERYONE, READ),
    *(
        Route("GET", path, EVERYONE, READ)
        for path in ("/records", "/records/totals", "/records/open", "/records/export", "/policy")
    ),
    Route("GET", "/records/news", EVERYONE, READ),
    Route("GET", "/records/totals?by=tax_rate", EVERYONE, READ),
    Route("PATCH", "/policy", ADMINS, None, body={"approval_above": 1}),
    Route("GET", "/search?q=a", EVERYONE, READ),
    Route("GET", "/vendors", EVERYONE, READ),
    Route("GET", "/trash", EVERYONE, READ),
    *(Route("GET", path, EVERYONE, READ) for path in ("/kinds", "/kinds/{kind}")),
    Route("POST", "/kinds", ADMINS, WRITE | READ | {"files:write"}, body=KIND | {"name": "Pass"}),
    Route("PUT", "/kinds/{kind}", ADMINS, WRITE | READ | {"files:write"}, body=KIND | {"edition": "e"}),
    Route("GET", "/wording", EVERYONE, {"workflows:read"}),
    Route("GET", "/retention/expired", ADMINS, None),
    Route("GET", "/lessons", EVERYONE, READ),
    Route("DELETE", "/lessons/{lesson}", ADMINS, {"workflows:write"}),
    Route("GET", "/vendors/{vendor}", EVERYONE, READ),
    Route(
        "POST", "/vendors/import", ADMINS, None, body={"content": b64encode(b"Name,No\nNew Ltd,1").decode()}
    ),
    Route("POST", "/vendors/{vendor}/merge", ADMINS, None, body={"vendor_id": "{other_vendor}"}),
    Route("POST", "/vendors/{other_vendor}/withdraw", ADMINS, None, body={"iban": "NL91ABNA0417164300"}),
    Route("GET", "/payments", WITH_AUDITORS, None),
    Route("POST", "/payments", ADMINS, None, body={"record_ids": ["{payable}"]}),
    Route("POST", "/payments/preview", ADMINS, None, body={"record_ids": ["{payable}"]}),
    Route("POST", "/payments/resume", ADMINS, None),
    Route("GET", "/payments/{payment}", WITH_AUDITORS, None),
    Route("POST", "/payments/{payment}/cancel", ADMINS, None),
    Route("POST", "/payments/{payment}/paid", ADMINS, None, body={"date": "2026-04-01"}),
    Route("DELETE", "/payments/{payment}/paid", ADMINS, None),
    Route("POST", "/payments/{payment}/refused", ADMINS, None, body={"record_id": "{refused}"}),
    *(Route("GET", f"/statements{path}", ADMINS, None) for path in ("", "/lines", "/lines/{line}")),
    *(
        Route("POST", f"/statements{path}", ADMINS, None, body={"content": b64encode(STATEMENT).decode()})
        for path in ("", "/parts")
    ),
    *(
        Route("POST", f"/statements/{path}", ADMINS, None)
        for path in ("match", "lines/{line}/ignore", "lines/{line}/reopen")
    ),
    *(
        Route(
            "POST",
            "/statements/lines/{line}/match",
            ADMINS,
            None,
            body={"record_ids": ["{payable}"], how: True},
        )
        for how in ("in_full", "in_part")
    ),
    *(
        Route("GET", f"/handovers{path}", WITH_AUDITORS, None)
        for path in ("", "/preview?format=xero", "/{handover}", "/{handover}/content")
    ),
    Route("POST", "/handovers", ADMINS, None, body={"format": "xero"}),
    Route("POST", "/handovers/{handover}/cancel", ADMINS, None),
    Route("GET", "/records/export?format=datev", ADMINS, None),
    Route("PATCH", "/vendors/{vendor}", ADMINS, None, body={"number": "70001"}),
    Route("GET", "/members", EVERYONE, READ),
    Route("GET", "/members/{member}", EVERYONE, READ),
    Route("GET", "/triggers/{trigger}/fires", EVERYONE, RUNS),
    *(
        Route("GET", path, EVERYONE, {"workflows:read"})
        for path in "/triggers /triggers/{trigger} /workflows /workflows/ingest /usage /usage/days /glossary".split()  # noqa: SIM905
    ),
    Route("POST", "/triggers", ADMINS, WRITE, body={"workflow": "ingest"}),
    Route("PATCH", "/triggers/{trigger}", ADMINS, WRITE, body={"enabled": False}),
    Route("DELETE", "/triggers/{trigger}", ADMINS, WRITE),
    Route("POST", "/triggers/{trigger}/backfill", ADMINS, WRITE | READ | {"workflows:run"}),
    Route("POST", "/glossary", ADMINS, WRITE, body={"source": "a", "target": "b"}),
    Route("DELETE", "/glossary/{term}", ADMINS, WRITE),
    Route("POST", "/memory", ADMINS, WRITE, body={"source": "Hi", "translation": "Hoi", "locale": "nl"}),
    Route("GET", "/tokens", EVERYONE, None),
    Route("POST", "/tokens", EVERYONE, None),
    Route("POST", "/sign-in-codes", EVERYONE, None),
    Route("POST", "/tokens", ADMINS, None, body={"member_id": "{member}"}),
    Route("POST", "/sign-in-codes", ADMINS, None, body={"member_id": "{member}"}),
    Route("DELETE", "/tokens/{token}", ADMINS, None),
    Route("POST", "/members", ADMINS, None, body={"name": "New"}),
    Route("PATCH", "/members/{member}", ADMINS, None, body={"role": "viewer"}),
    Route("GET", "/members/{member}/consequences", ADMINS, None),
    Route("DELETE", "/members/{member}", ADMINS, None),
    Route("POST", "/members/{member}/invitation", ADMINS, None, body={"email": "ben@acme.example"}),
    Route("DELETE", "/members/{member}/invitation", ADMINS, None),
    Route("POST", "/members/{member}/account-link", ADMINS, None),
    Route("GET", "/mail", ADMINS, None),
    Route("GET", "/mail/{mail}", ADMINS, None),
    Route("POST", "/mail/{mail}/let-in", ADMINS, None),
    Route("POST", "/mail/{mail}/let-in", ADMINS, None, body={"for_sender": True}),
    Route("POST", "/mail/{mail}/turn-away", ADMINS, None),
    Route("GET", "/domains", ADMINS, None),
    Route("POST", "/domains", ADMINS, None, body={"domain": "new.example"}),
    Route("DELETE", "/domains/{domain}", ADMINS, None),
    Route("GET", "/identities", ADMINS, None),
    Route("POST", "/identities", ADMINS, None, body={"principal_id": "AIDANEW", "member_id": "{member}"}),
    Route("DELETE", "/identities/{identity}", ADMINS, None),
    Route("GET", "/webhooks", ADMINS, None),
    Route("GET", "/webhook-events", ADMINS, None),
    Route("POST", "/webhooks", ADMINS, None, body={"url": "https://example.com/"}),
    *(Route(method, "/webhooks/{webhook}", ADMINS, None) for method in ("GET", "PATCH", "DELETE")),
    *(Route("POST", f"/webhooks/{{webhook}}/{verb}", ADMINS, None) for verb in ("rotate", "test", "resend")),
    Route("GET", "/webhooks/{webhook}/deliveries", ADMINS, None),
    Route("GET", "/webhooks/{webhook}/deliveries/{delivery}", ADMINS, None),
    Route("POST", "/webhooks/{webhook}/deliveries/{delivery}/resend", ADMINS, None),
    Route("GET", "/audit", WITH_AUDITORS, None),
    Route("PATCH", "/budget", ("owner",), None, body={"concurrency": 2}),
]
# Public, or about the caller alone; test_api_people, test_api_documents and test_sign_in have them.
ELSEWHERE = {"GET /openapi.json", "POST /sessions", "GET /me", "GET /uploads/*"}
ELSEWHERE |= {"GET /sign-in", *(f"POST /sign-in/{step}" for step in ("start", "link", "finish"))}


class Allowed(PostroomError):
    code = "allowed"


class World:
    """A team with one of everything. Once frozen, a request that gets as far as a write or to bytes is allowed."""

    def __init__(self, store, office, olive, add_member):
        self.store, self.members = store, {role: add_member(role, role) for role in EVERYONE}
        uploader, bystander = olive.add("Uma"), olive.add("Ben")
        document = uploader.upload("desk/a.txt")
        self.ids = self._books(office, olive) | {
            "document": document,
            "member": bystander.id,
            "mail": Postbox(office.pipeline).receive(),
            "run": uploader.post("/runs", document_id=document, fields=FIELDS)["id"],
            "record": f"{document}-main",
            "node": uploader.post(f"/documents/{document}/tree", content="Old")["id"],
            "entry": uploader.post(
                "/memory", source="Hi", translation="Hoi", locale="nl", document_id=document
            )["id"],
            "trigger": olive.post("/triggers", workflow="ingest", prefix="inbox/")["id"],
            "kind": olive.post("/kinds", **KIND)["id"],
            "term": olive.post("/glossary", source="a", target="b")["id"],
            "domain": olive.post("/domains", domain="acme.example")["id"],
            "token": bystander.get("/me")["token_id"],
            "identity": olive.post("/identities", principal_id="AIDABEN", member_id=bystander.id)["id"],
        }
        hook = olive.post("/webhooks", url="https://example.com/")["id"]  # nothing here runs the sender
        self.ids |= {"webhook": hook, "delivery": olive.post(f"/webhooks/{hook}/test")["id"]}
        self._callers, self._reads, self._frozen = {}, {}, False
        for service in ("dynamodb", "s3"):
            store.client(service).meta.events.register("before-parameter-build", self._stop_short)
        dynamodb = store.client("dynamodb")
        for name in ("get_item", "batch_get_item", "query"):
            setattr(dynamodb, name, self._remembered(getattr(dynamodb, name)))

    @staticmethod
    def _books(office, olive):
        olive.patch("/policy", company=COMPANY)
        paid = office.receive("paid.txt", invoice("P-7", vendor="Paid Ltd"))
        due = office.receive("due.txt", invoice("M-1", vendor="Mill Ltd", iban="NL91ABNA0417164300"))
        payment = office.pay("paid.txt").json["id"]
        office.import_vendors(("Mill Ltd", "", "NL91ABNA0417164300"))
        vendors = {"vendor": paid["vendor_id"], "other_vendor": due["vendor_id"]}
        office.correct("due.txt", buyer=COMPANY["name"])
        lesson = olive.items("/lessons")[0]
        office.import_statement(STATEMENT)
        olive.expect("PUT", f"/records/{paid['id']}/coding", {"account": "429"})
        closing = {
            "refused": paid["id"],
            "line": office.lines()[0]["id"],
            "handover": olive.post("/handovers", format="xero")["id"],
        }
        olive.expect("PUT", f"/records/{due['id']}/coding", {"account": "429"})
        return {"lesson": lesson["id"], "payment": payment, "payable": due["id"], **vendors, **closing}

    def _remembered(self, read):
        """Thousands of requests read the same few items, and moto is slow."""

        def remembered(**request):
            name = json.dumps(request)
            if not self._frozen:
                return read(**request)
            if name not in self._reads:
                self._reads[name] = read(**request)
            return self._reads[name]

        return remembered

    def _stop_short(self, model, **_):
        if self._frozen and model.name not in ("GetItem", "BatchGetItem", "Query"):
            raise Allowed

    def share(self, visibility, capability, ends_in=None):
        self._frozen = False
        document = self.store.table.get(DocumentRow.at("acme", self.ids["document"]))
        until = ends_in and self.store.clock() + ends_in
        document.visibility, document.grants = visibility, [Grant("g", self.ids["member"], "view")]
        document.grants += [
            Grant(each.id, each.id, capability, until) for each in self.members.values() if capability
        ]
        self.store.table.write(revised(document))
        self._reads.clear()

    def caller(self, role, scopes):
        if (name := (role, scopes and frozenset(scopes))) not in self._callers:
            self._frozen = False
            token, secret = Token.mint(self.members[role], scopes=scopes and sorted(scopes))
            self.store.table.write(Put(token))
            self._callers[name] = Caller(self.store, secret)
        return self._callers[name]

    def verdict(self, caller, route):
        self._frozen = True
        filled = json.loads(re.sub(r"\{(\w+)\}", lambda name: self.ids[name[1]], json.dumps(route.body)))
        reply = caller.send(route.method, route.path.format(**self.ids), filled)
        # The run and the payment are left unfinished so that they can be cancelled, which rules out two routes.
        got_past = reply.status < 400 or reply.json["code"] == "allowed"
        is_too_early = reply.status == 409 and re.search(
            "being processed|import its statement", reply.json["message"]
        )
        return "allowed" if got_past or is_too_early else reply.status


@pytest.fixture
def world(store, office, olive, add_member):
    return World(store, office, olive, add_member)


def scope_sets(route):
    """No scopes, just those that it needs, and all but each one of those."""
    if route.scopes is None:
        return [None, set(SCOPES)]
    return [None, route.scopes, *(set(SCOPES) - {scope} for scope in route.scopes)]


def expected(route, role, scopes, level="manage"):
    if level is None:
        return 404
    scoped_out = scopes is not None and (route.scopes is None or not route.scopes <= scopes)
    shared_enough = LEVELS.index(level) >= LEVELS.index(route.level)
    return "allowed" if role in route.roles and not scoped_out and shared_enough else 403


def level_of(role, visibility, grant):
    if role in ADMINS:
        return "manage"
    shared = {"private": None, "shared": grant, "team": "manage" if grant == "manage" else "edit"}[visibility]
    return shared or ("view" if role == "auditor" else None)  # the document has a record


def test_role_scopes_visibility_and_grant_decide_every_route_on_a_document(world):
    wrong = []
    for visibility, grant in itertools.product(["private", "shared", "team"], [*LEVELS, "expired"]):
        if grant == "expired":
            world.share(visibility, "manage", timedelta(seconds=-1))
        else:
            world.share(visibility, grant, timedelta(hours=1))
        for route, role in itertools.product(ON_A_DOCUMENT, EVERYONE):
            level = level_of(role, visibility, None if grant == "expired" else grant)
            for scopes in scope_sets(route):
                verdict = world.verdict(world.caller(role, scopes), route)
                if verdict != expected(route, role, scopes, level):
                    wrong.append((route.method, route.path, role, scopes, visibility, grant, verdict))
    assert wrong == []


def test_role_and_scopes_decide_every_route_on_the_team(world):
    cases = [
        (route, role, scopes) for route in ON_THE_TEAM for role in EVERYONE for scopes in scope_sets(route)
    ]
    verdicts = [world.verdict(world.caller(role, scopes), route) for route, role, scopes in cases]
    assert [
        (case, verdict) for case, verdict in zip(cases, verdicts, strict=True) if verdict != expected(*case)
    ] == []


def test_another_teams_owner_finds_nothing_anywhere(world, store):
    stranger = Caller.of(store, bootstrap.create_team(store, "rival"))
    for path in (
        "/documents",
        "/browse",
        "/records",
        "/runs",
        "/triggers",
        "/glossary",
        "/memory",
        "/identities",
        "/webhooks",
        "/vendors",
        "/lessons",
        "/kinds",
        "/mail",
        "/payments",
    ):
        assert stranger.items(path) == []
    assert [len(stranger.items(path)) for path in ("/members", "/tokens")] == [1, 1]
    assert not any(id in str(stranger.items("/audit")) for id in world.ids.values() if len(id) > 1)
    world.share("team", None)
    naming_ours = [
        route for route in ON_A_DOCUMENT + ON_THE_TEAM if re.search(r"\{\w+\}", f"{route.path}{route.body}")
    ]
    assert {world.verdict(stranger, route) for route in naming_ours} == {404}


def test_without_a_good_token_every_route_is_a_401(world, store, olive):
    revoked = olive.post("/tokens")
    olive.delete(f"/tokens/{revoked['id']}")
    for token in (None, "nonsense", revoked["token"], olive.token[:-4], olive.token.replace("acme", "rival")):
        assert {world.verdict(Caller(store, token), route) for route in ON_A_DOCUMENT + ON_THE_TEAM} == {401}


def test_the_table_has_every_route(olive):
    def plain(method, path):
        return f"{method.upper()} " + re.sub(
            r"\{\w+\}|(?<=/)(1|g|ingest)(?=/|$)", "*", path.partition("?")[0]
        )

    documented = olive.get("/openapi.json")["paths"]
    routes = {plain(method, path.removeprefix("/api")) for path in documented for method in documented[path]}
    assert routes - ELSEWHERE == {plain(route.method, route.path) for route in ON_A_DOCUMENT + ON_THE_TEAM}
