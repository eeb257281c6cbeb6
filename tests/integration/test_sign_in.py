"""Signing in through a real provider on loopback. tests/e2e/test_sign_in.py has the browser."""

import re
import time
from types import SimpleNamespace

import pytest

from postroom.operations.erasure import erase_member
from postroom.storage import bulk
from postroom.teams import account_links, bootstrap
from postroom.teams.openid import GOOGLE, account_of
from tests.api_caller import Caller
from tests.identity_provider import CLIENT_ID, CLIENT_SECRET, identity_provider
from tests.integration.faults import each_write_failing

HOME = "https://postroom.acme.example/"
MIA = "mia@acme.example"


@pytest.fixture(scope="module")
def running():
    with identity_provider() as provider:
        provider.redirect_uris.append(HOME)
        yield provider


@pytest.fixture
def provider(running, store, monkeypatch):
    secret = store.client("secretsmanager").create_secret(Name="sign-in", SecretString=f"{CLIENT_SECRET}\n")
    variables = running.environment | {"POSTROOM_SIGN_IN_SECRET_ARN": secret["ARN"], "NO_PROXY": "127.0.0.1"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    running.wrong, running.forged = {}, False
    running.add("mia", MIA, name="Mia  Meyer")
    for name in ("okta", "other"):
        running.add(name, f"{name}@acme.example", email_verified=False)
    return running


class Door:
    def __init__(self, store, provider):
        self.store, self.provider, self.nobody = store, provider, Caller(store, None)

    def visit(self, subject):
        started = self.nobody.post("/sign-in/start", redirect_uri=HOME)
        back = self.provider.authorize(started["url"], subject)
        return {**back, "redirect_uri": HOME, "verifier": started["verifier"]}

    def finish(self, body):
        return self.nobody.send("POST", "/sign-in/finish", body)

    def knock(self, subject="mia", link=None):
        return self.finish(self.visit(subject) | {"link": link})

    def enter(self, subject="mia", link=None):
        [only] = self.knock(subject, link).json["teams"]
        return Caller(self.store, self.nobody.post("/sessions", code=only["code"])["token"])


@pytest.fixture
def door(store, provider):
    return Door(store, provider)


@pytest.fixture
def mia(olive):
    return olive.post("/members", name="Mia", email=" Mia <MIA@Acme.example> ")


def test_an_invited_member_signs_in_again_and_again_with_no_admin(door, olive, mia, clock):
    assert (mia["email"], mia["joined"]) == (MIA, False)
    first = door.enter()
    assert {"id": mia["id"], "role": "member", "joined": True}.items() <= first.get("/me").items()
    assert [entry["action"] for entry in olive.items("/audit")].count("member.joined") == 1

    clock.advance(hours=13)
    door.provider.wrong = {"exp": int(time.time()) + 14 * 3600}
    assert first.send("GET", "/me").status == 401
    assert door.enter().get("/me")["id"] == mia["id"]


def test_the_account_counts_once_it_is_tied_and_the_address_does_not(door, olive, mia):
    olive.post("/domains", domain="acme.example", role="member")
    door.enter()
    door.provider.add("mia", "mia.married@elsewhere.example")
    door.provider.add("successor", MIA)

    assert door.enter().get("/me")["id"] == mia["id"]
    assert door.knock("successor").status == 403


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"iss": "https://elsewhere.example"}, "iss"),
        ({"aud": "another-app"}, "aud"),
        ({"aud": "another-app", "azp": CLIENT_ID}, "aud"),
        ({"aud": [CLIENT_ID, "another-app"], "azp": "another-app"}, "azp"),
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"exp": 1_700_000_000}, "expired"),
        ({"exp": None}, "exp"),
        ({"sub": None}, "sub"),
    ],
    ids=str,
)
def test_a_token_with_a_wrong_claim_is_refused(door, olive, mia, wrong, cause):
    door.provider.wrong = wrong
    reply = door.knock()
    assert reply.status == 401 and cause in reply.json["message"]
    assert not olive.get(f"/members/{mia['id']}")["joined"]


def test_a_token_signed_with_another_key_is_refused(door, mia):
    door.provider.forged = True
    assert door.knock().status == 401


def test_a_code_works_once_and_only_in_the_browser_that_asked(door, mia):
    ours, theirs = door.visit("mia"), door.visit("mia")
    assert "another tab or browser" in door.finish(ours | {"verifier": theirs["verifier"]}).json["message"]
    assert door.finish(theirs | {"code": ours["code"]}).status == 401
    assert [door.finish(ours).status for _ in range(2)] == [200, 401]


def test_an_unverified_address_is_matched_to_nobody(door, olive, mia):
    olive.post("/domains", domain="acme.example")
    door.provider.add("mia", MIA, email_verified=False)
    reply = door.knock()
    assert reply.status == 403 and "not verified" in reply.json["message"]


def test_an_address_that_the_token_leaves_out_is_asked_for(door, mia):
    door.provider.wrong = {"email": None, "email_verified": None}
    assert door.enter().get("/me")["id"] == mia["id"]


@pytest.mark.parametrize(
    ("claims", "address", "domain"),
    [
        ({"xms_edov": True}, MIA, "acme.example"),
        ({"email_verified": "true"}, MIA, "acme.example"),
        ({"email_verified": "false"}, None, None),
        ({}, None, None),
        ({"email_verified": True, "iss": GOOGLE}, MIA, None),
        ({"email_verified": True, "iss": GOOGLE, "hd": "acme.example"}, MIA, "acme.example"),
        ({"email_verified": True, "email": "\N{KELVIN SIGN}ai@acme.example"}, None, None),
    ],
)
def test_each_providers_way_of_verifying_an_address(claims, address, domain):
    account = account_of({"iss": "https://login.example", "sub": "1", "email": MIA} | claims)
    assert (account.address, account.domain) == (address, domain)


def test_a_domain_lets_its_people_in_once_and_not_back_after_removal(door, olive):
    assert MIA in door.knock().json["message"]
    olive.post("/domains", domain="@ACME.example")
    door.provider.add("sub", "sam@eu.acme.example")
    me = door.enter().get("/me")

    assert (me["name"], me["role"], door.enter().get("/me")["id"]) == ("Mia Meyer", "viewer", me["id"])
    assert door.knock("sub").status == 403
    olive.delete(f"/members/{me['id']}")
    assert door.knock().status == 403
    again = olive.post("/members", name="Mia", email=MIA)
    assert door.enter().get("/me")["id"] == again["id"]


def test_two_first_sign_ins_at_once_make_one_member(door, olive, store):
    olive.post("/domains", domain="acme.example")
    slow, waiting = door.visit("mia"), [door.visit("mia")]

    def overtake(**_):
        if waiting:
            door.finish(waiting.pop())

    store.client("dynamodb").meta.events.register("before-call.dynamodb.TransactWriteItems", overtake)
    assert door.finish(slow).status == 200
    assert (waiting, len(olive.items("/members"))) == ([], 2)


@pytest.mark.parametrize("body", [None, {"email": "mina@acme.example"}], ids=["withdrawn", "corrected"])
def test_whoever_got_in_by_a_wrong_invitation_is_out_once_it_is_changed(door, olive, mia, body):
    session = door.enter()
    olive.expect("POST" if body else "DELETE", f"/members/{mia['id']}/invitation", body)
    assert (session.send("GET", "/me").status, door.knock().status) == (401, 403)


def test_a_member_of_two_teams_gets_a_code_for_each(door, mia, store):
    Caller.of(store, bootstrap.create_team(store, "holding")).post("/domains", domain="acme.example")
    assert [each["team"] for each in door.knock().json["teams"]] == ["acme", "holding"]


def test_what_an_admin_cannot_invite_is_named(olive, mia):
    admin = olive.add("Ada", "admin")
    for path, body, status, cause in [
        ("/members", {"name": "Twin", "email": MIA}, 409, "Mia's already"),
        ("/members", {"name": "Two", "email": "a@acme.example, b@acme.example"}, 400, "one mail address"),
        (f"/members/{olive.id}/invitation", {"email": "ada@acme.example"}, 403, "above your own"),
        ("/domains", {"domain": MIA}, 400, "expected a domain"),
    ]:
        reply = admin.send("POST", path, body)
        assert reply.status == status and cause in reply.json["message"]
    assert olive.send("POST", "/domains", {"domain": "acme.example", "role": "owner"}).status == 400


def test_a_wrong_setting_is_named_and_links_keep_working(door, olive, store, monkeypatch):
    store.client("secretsmanager").put_secret_value(SecretId="sign-in", SecretString="outdated")
    reply = door.knock()
    assert reply.status == 502 and "client id and secret" in reply.json["message"]

    monkeypatch.setenv("POSTROOM_SIGN_IN_ISSUER", f"{door.provider.url}/tenant")
    assert (
        "check its issuer"
        in door.nobody.send("POST", "/sign-in/start", {"redirect_uri": HOME}).json["message"]
    )
    assert door.nobody.post("/sessions", code=olive.post("/sign-in-codes")["code"])["member_id"] == olive.id


def test_a_stack_without_a_provider_offers_none(store):
    nobody = Caller(store, None)
    assert nobody.get("/sign-in") == {"provider": None}
    assert nobody.send("POST", "/sign-in/start", {"redirect_uri": HOME}).status == 404


def link_for(admin, member):
    return admin.post(f"/members/{member['id']}/account-link")["code"]


def test_an_unverified_account_is_told_to_ask_for_a_link_which_ties_it_once(door, olive, mia, store):
    door.provider.add("okta", MIA, email_verified=False)
    assert "ask an admin of your team for an account link" in door.knock("okta").json["message"]
    link = link_for(olive, mia)

    offer = door.nobody.post("/sign-in/link", link=link)
    assert (offer["team"], offer["member_name"], offer["role"]) == ("acme", "Mia", "member")
    assert link not in str(list(bulk.scan(store)))
    assert door.enter("okta", link).get("/me")["id"] == door.enter("okta").get("/me")["id"] == mia["id"]
    assert [door.knock("other", link).status, door.knock("other").status, door.knock().status] == [
        401,
        403,
        403,
    ]
    assert {"member.link_created", "member.joined"} <= {each["action"] for each in olive.items("/audit")}


VOIDING = {
    "expiry": lambda it: it.clock.advance(days=3),
    "a newer link": lambda it: link_for(it.olive, it.mia),
    "withdrawal": lambda it: it.olive.delete(f"/members/{it.mia['id']}/invitation"),
    "removal": lambda it: it.olive.delete(f"/members/{it.mia['id']}"),
    "promotion": lambda it: it.olive.patch(f"/members/{it.mia['id']}", role="owner"),
    "its maker's demotion": lambda it: it.olive.patch(f"/members/{it.ada.id}", role="member"),
    "a sign-in by address": lambda it: it.door.enter(),
}


@pytest.mark.parametrize("cause", VOIDING)
def test_what_voids_a_link(door, olive, mia, clock, cause):
    link = link_for(ada := olive.colleague("Ada"), mia)
    VOIDING[cause](SimpleNamespace(door=door, olive=olive, mia=mia, clock=clock, ada=ada))
    door.provider.wrong = {"exp": int(time.time()) + 4 * 86400}

    for reply in (door.nobody.send("POST", "/sign-in/link", {"link": link}), door.knock("okta", link)):
        assert reply.status == 401 and "ask an admin for a new one" in reply.json["message"]


def test_a_link_with_another_secret_or_member_ties_nobody(door, olive, mia):
    link, own = link_for(olive, mia), link_for(olive, {"id": olive.id})
    for wrong in (link[:-1], link.replace(mia["id"], olive.id), "acme..", "nonsense"):
        assert door.knock("okta", wrong).status == 401
    assert door.enter("okta", own).get("/me")["makers"] == []


def test_of_two_uses_at_once_one_ties(door, olive, mia, store):
    link = link_for(olive, mia)
    waiting = [door.visit("other") | {"link": link}]

    def overtake(**_):
        if waiting:
            assert door.finish(waiting.pop()).status == 200

    store.client("dynamodb").meta.events.register("before-call.dynamodb.TransactWriteItems", overtake)
    assert door.knock("okta", link).status == 401
    assert [door.knock(each).status for each in ("okta", "other")] == [403, 200]


def test_another_browsers_answer_does_not_spend_the_link(door, olive, mia):
    link, ours = link_for(olive, mia), door.visit("okta")
    assert door.finish(door.visit("other") | {"verifier": ours["verifier"], "link": link}).status == 401
    assert door.finish(ours | {"link": link}).status == 200


def test_an_account_and_a_member_are_each_tied_once_until_they_are_untied(door, olive, mia):
    session, ben = door.enter("okta", link_for(olive, mia)), olive.post("/members", name="Ben")
    bens = link_for(olive, ben)
    assert "Mia's in this team already" in door.knock("okta", bens).json["message"]
    assert olive.send("POST", f"/members/{mia['id']}/account-link").status == 409

    olive.delete(f"/members/{mia['id']}/invitation")
    assert (session.send("GET", "/me").status, door.knock("okta").status) == (401, 403)
    assert door.enter("okta", bens).get("/me")["id"] == ben["id"]


def test_a_colleague_who_is_invited_anew_in_two_steps_is_no_second_person(door, olive, books):
    olive.patch("/policy", approval_above=5)
    books.enter("own.txt")
    ada = olive.post("/members", name="Ada", role="admin", email=MIA)
    door.enter()
    door.provider.add("second", "olive2@acme.example")
    for address in (MIA, "olive2@acme.example"):
        olive.post(f"/members/{ada['id']}/invitation", email=address)
    assert books.decide("own.txt", "approve", door.enter("second")).status == 403


def test_a_removed_members_account_stays_out_and_its_name_can_be_erased(door, olive, mia, store):
    door.enter("okta", link_for(olive, mia))
    olive.delete(f"/members/{mia['id']}")
    assert door.knock("okta").status == 403
    assert "okta@acme.example" in str(olive.items("/audit"))
    erase_member(store, "acme", "Mia")
    assert "okta@acme.example" not in str(list(bulk.scan(store)))


def test_an_account_tied_by_the_uploaders_link_is_no_second_person_but_by_the_operators_it_is(
    door, olive, books, store
):
    olive.patch("/policy", approval_above=5)
    books.enter("own.txt")
    ada = olive.post("/members", name="Ada", role="admin")
    first = door.enter("okta", link_for(olive, ada))
    assert books.decide("own.txt", "approve", first).status == 403
    # Neither a link that the account makes for itself nor an invitation washes that out.
    door.enter("other", link_for(first, ada))
    assert books.decide("own.txt", "approve", door.enter("other")).status == 403
    for _ in range(2):
        olive.post(f"/members/{ada['id']}/invitation", email=MIA)
        assert books.decide("own.txt", "approve", second := door.enter()).status == 403

    link = account_links.create_as_operator(store, bootstrap.member_named(store, "acme", "Ada"))
    assert books.decide("own.txt", "approve", door.enter("okta", link)).status == 200
    assert (second.send("GET", "/me").status, door.knock().status) == (401, 403)


def test_an_account_that_the_uploader_put_in_the_place_of_a_colleagues_is_no_second_person(
    door, olive, books
):
    olive.patch("/policy", approval_above=5)
    books.enter("own.txt")
    ada = olive.post("/members", name="Ada", role="admin", email=MIA)
    assert door.enter().get("/me")["makers"] == []
    door.provider.add("second", "olive2@acme.example")
    olive.delete(f"/members/{ada['id']}/invitation")
    olive.post(f"/members/{ada['id']}/invitation", email="olive2@acme.example")

    assert books.decide("own.txt", "approve", door.enter("second")).status == 403


def test_after_a_failure_at_any_write_the_link_still_works_or_the_account_is_tied(door, olive, store):
    for number, failing in enumerate(each_write_failing(store)):
        member, subject = olive.post("/members", name=f"M{number}"), f"s{number}"
        door.provider.add(subject, MIA, email_verified=False)
        link = link_for(olive, member)
        with failing:
            door.knock(subject, link)
        door.knock(subject, link)
        assert door.enter(subject).get("/me")["id"] == member["id"]
    assert [each["action"] for each in olive.items("/audit")].count("member.joined") == number + 1


def test_the_command_prints_a_link_and_shows_who_is_tied(door, postroom):
    postroom("member add Ada --role admin")
    printed = postroom("member link Ada")
    assert "cannot then approve what you upload" in printed and "link not used" in postroom("member list")
    door.enter("okta", re.search(r"/#link=(\S+)", printed)[1])
    assert "tied by a link" in postroom("member list")
    assert "untie that first" in postroom("member link Ada", code=1)
