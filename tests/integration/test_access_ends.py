"""Nothing reaches further, or lasts longer, than the right that it came from."""

from datetime import timedelta

import pytest

from tests.api_caller import INVOICE, Caller
from tests.integration.test_api_sharing import (  # noqa: F401
    ITS_OUTPUT,
    OUTPUT,
    SOURCE,
    gil,
    grant,
    keys,
    path_of,
    run,
    uma,
)
from tests.scripted_translator import translator

# ruff: noqa: F811


def signed_in(by, member):
    code = by.post("/sign-in-codes", member_id=member.id)["code"]
    return Caller(by.store, Caller(by.store, None).post("/sessions", code=code)["token"], member.id)


def all_that_it_can_make(admin, member):
    token = Caller(admin.store, admin.post("/tokens", member_id=member.id)["token"], member.id)
    session = signed_in(admin, member)
    return [token, session, signed_in(token, member), Caller(admin.store, session.post("/tokens")["token"])]


@pytest.mark.parametrize("how", ["removed", "demoted"])
def test_what_an_admin_made_for_a_member_stops_with_the_admin(olive, gil, how):
    ada = olive.add("Ada", "admin")
    made = all_that_it_can_make(ada, gil)
    unused = ada.post("/sign-in-codes", member_id=gil.id)["code"]
    if how == "removed":
        olive.delete(f"/members/{ada.id}")
        assert len(gil.items("/tokens")) == 1
    else:
        olive.patch(f"/members/{ada.id}", role="member")
    assert [each.send("GET", "/me").status for each in (gil, *made)] == [200, 401, 401, 401, 401]
    assert Caller(olive.store, None).send("POST", "/sessions", {"code": unused}).status == 401


@pytest.mark.parametrize("role", ["admin", "owner"])
def test_what_an_admin_made_for_a_member_does_not_grow_with_their_role(olive, gil, role):
    made = all_that_it_can_make(olive.add("Ada", "admin"), gil)
    olive.patch(f"/members/{gil.id}", role=role)
    made += [Caller(olive.store, made[0].post("/tokens")["token"]), signed_in(made[0], gil)]
    assert {(each.get("/me")["role"], each.send("GET", "/audit").status) for each in made} == {
        ("member", 403)
    }
    assert gil.get("/me")["role"] == signed_in(olive, gil).get("/me")["role"] == role


def test_a_token_that_may_only_run_learns_nothing_by_repeating_its_request(uma, pipeline):
    uma.upload("a.txt", b"Dear Zebedee, this is no invoice.")
    runner, request = uma.narrowed("workflows:run"), {"key": "a.txt", "idempotency_key": "once"}
    first = runner.post("/runs", **request)
    pipeline.settle()
    again, whole = runner.post("/runs", **request), uma.post("/runs", **request)
    assert whole["error"] and whole["steps"]
    assert (again["id"], again["error"], again["steps"], again["outputs"]) == (first["id"], None, [], [])


def test_a_token_that_may_not_read_runs_learns_nothing_by_cancelling_or_running_again(uma, pipeline):
    uma.upload(SOURCE)
    started = uma.post("/runs", key=SOURCE, workflow="loud", input={"shout": {"suffix": ".secret"}})
    runner = uma.narrowed("files:read", "workflows:run")
    for action in ("cancel", "rerun"):
        assert "secret" not in str(runner.post(f"/runs/{started['id']}/{action}"))


@pytest.mark.parametrize("how", ["made private", "deleted"])
def test_a_templates_wording_goes_from_the_teams_memory_with_the_template(
    uma, gil, olive, pipeline, configured_model, how
):
    configured_model.script(translator())
    template = uma.upload("forms/pay.md", b"Salaries are frozen.\n\n{{total}}")
    uma.upload("a.pdf", INVOICE, "application/pdf")
    fields = {"vendor": "Fenwick", "date": "2026-03-04", "total": 5}
    schema = {"type": "object", "properties": {name: {} for name in fields}}
    uma.post(
        "/runs",
        key="a.pdf",
        fields=fields,
        input={"schema": schema, "template": "forms/pay.md", "locales": ["nl"]},
    )
    pipeline.settle()
    [entry] = gil.items("/memory")
    assert entry["source"] == "Salaries are frozen."
    if how == "deleted":
        uma.delete(f"/documents/{template}")
    else:
        uma.patch(f"/documents/{template}", visibility="private")
    assert (gil.items("/memory"), uma.items("/memory")) == ([], [] if how == "deleted" else [entry])
    assert gil.send("DELETE", f"/memory/{entry['id']}").status == 404
    assert olive.send("DELETE", f"/memory/{entry['id']}").status == (404 if how == "deleted" else 204)


@pytest.mark.parametrize("key", [OUTPUT, ITS_OUTPUT])
@pytest.mark.parametrize("source_is", ["there", "deleted"])
def test_someone_who_may_only_view_the_source_cannot_pass_its_outputs_on(
    olive, uma, gil, run, key, source_is
):
    source, ben = uma.upload(SOURCE, visibility="private"), olive.add("Ben")
    grant(uma, gil)
    run(gil), run(gil, OUTPUT)
    if source_is == "deleted":
        uma.delete(f"/documents/{source}")
    path = path_of(gil, key)
    assert {
        gil.send("PATCH", path, {"visibility": "team"}).status,
        gil.send("POST", f"{path}/grants", {"member_id": ben.id}).status,
        gil.send("POST", "/uploads", {"key": key, "visibility": "team"}).status,
    } == {403}
    assert keys(ben) == []
    gil.patch(path, visibility="private")
    grant(uma, ben, key)
    assert key in keys(ben)


def test_they_can_share_them_with_the_sources_readers_and_no_better(olive, uma, gil, run, clock):
    uma.upload(SOURCE, visibility="private")
    ben = olive.add("Ben")
    grant(uma, gil), grant(uma, ben, expires_at=clock() + timedelta(days=1))
    run(gil)
    gil.patch(path_of(gil, OUTPUT), visibility="private")
    grant(gil, ben, OUTPUT, capability="manage")
    assert ben.get(path_of(ben, OUTPUT))["capability"] == "view"
    clock.advance(days=2)
    assert keys(ben) == []


@pytest.mark.parametrize("capability", ["edit", "manage"])
@pytest.mark.parametrize("how", ["expired", "cut short", "revoked"])
def test_an_output_is_shared_no_longer_than_the_grant_behind_it(olive, uma, gil, run, clock, capability, how):
    uma.upload(SOURCE, visibility="private")
    ben, tomorrow = olive.add("Ben"), clock() + timedelta(days=1)
    granted = grant(uma, gil, capability=capability, expires_at=tomorrow if how == "expired" else None)
    run(gil)
    grant(gil, ben, OUTPUT)
    assert keys(ben) == [OUTPUT]
    widened = gil.send("PATCH", path_of(gil, OUTPUT), {"visibility": "team"})
    assert widened.status == (403 if how == "expired" else 200)
    if how == "cut short":
        grant(uma, gil, capability=capability, expires_at=tomorrow)
    elif how == "revoked":
        uma.delete(granted)
    clock.advance(days=2)
    assert keys(ben) == keys(gil) == []


def test_an_admin_is_told_beforehand_whose_access_a_new_role_or_a_removal_ends(olive, gil, postroom):
    ada = olive.add("Ada", "admin")
    signed_in(ada, gil)
    ada.post("/tokens", member_id=gil.id, name="Scanner")
    ada.post("/webhooks", url="https://ledger.example/hook")

    def told(member, which, **query):
        found = olive.get(f"/members/{member.id}/consequences", **query)[which]
        return sorted((each["member_name"], each["kind"], each["name"]) for each in found)

    gils = [("Gil", "session", "Console"), ("Gil", "token", "Scanner")]
    hook = ("Ada", "webhook", "ledger.example")
    assert told(ada, "ends", role="member") == [hook, *gils]
    assert told(ada, "ends") == [("Ada", "token", ""), hook, *gils]
    assert told(ada, "ends", role="owner") == told(gil, "keeps_old_role", role="viewer") == []
    assert told(gil, "keeps_old_role", role="admin") == gils
    assert gil.send("GET", f"/members/{ada.id}/consequences").status == 403
    assert "Gil's token 'Scanner' keeps the old role" in postroom("member role Gil admin")
    assert "Gil's token 'Scanner' has stopped" in postroom("member remove Ada")
