"""Signing in through a provider, in a real browser, against the deployed stack."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.e2e.browser import Visitor, chromium

pytestmark = pytest.mark.browser


@pytest.fixture
def visitor(stack, provider):
    provider.wrong, provider.redirect_uris[:] = {}, [f"{stack.api_url}/"]
    with chromium() as browser:
        yield (visitor := Visitor(browser, stack))
        assert [fault for fault in visitor.faults if not str(fault).startswith(provider.url)] == []


def sign_in(visitor, subject):
    visitor.press("Sign in with Acme ID")
    visitor.page.get_by_label("Account").fill(subject)
    visitor.press("Continue")


def open_members_as_owner(visitor, team):
    visitor.page.goto(f"{visitor.home}#code={team.api.post('/sign-in-codes', json={}).json()['code']}")
    # The first screen writes its filters into the address as it appears.
    expect(visitor.page.get_by_role("heading", name="Invoices", exact=True)).to_be_visible()
    visitor.follow("Settings")


def test_an_admin_invites_and_only_a_sound_answer_of_the_provider_signs_in(visitor, provider, stack, team):
    domain, page = f"{uuid.uuid4().hex}.example", visitor.page
    provider.add("mia", f"mia@{domain}")
    open_members_as_owner(visitor, team)
    visitor.press("Add member")
    visitor.submit("Add", Name="Mia", Mail_address=f"Mia@{domain}")
    expect(visitor.row("Mia")).to_contain_text("Invited")
    visitor.press("Allow a domain")
    visitor.submit("Allow", Domain="@partner.example")
    expect(visitor.card("Allowed domains")).to_contain_text("partner.example")
    visitor.press("Sign out")
    expect(visitor.button("Sign in with Acme ID")).to_be_visible()
    visitor.go("/settings/tokens")

    for cause, provider.wrong in {
        "'iss'": {"iss": "https://elsewhere.example"},
        "'aud'": {"aud": "another-app"},
        "'nonce'": {"nonce": "another"},
        "expired": {"exp": 1_700_000_000},
    }.items():
        sign_in(visitor, "mia")
        visitor.sees(cause)

    provider.wrong = {}
    with (other := stack.new_team()).api:
        other.api.post("/domains", json={"domain": domain}).raise_for_status()
    sign_in(visitor, "mia")
    expect(visitor.button(other.name)).to_be_visible()
    visitor.press(team.name)

    expect(visitor.card("Tokens")).to_be_visible()
    assert page.url == f"{visitor.home}#/settings/tokens"
    assert [each["name"] for each in team.api.get("/members").json()["items"] if each["joined"]] == ["Mia"]


def test_an_unverified_account_gets_in_by_a_link_that_asks_first(visitor, provider, team):
    provider.add(subject := uuid.uuid4().hex, "mia@acme.example", email_verified=False)
    page = visitor.page
    team.api.post("/members", json={"name": "Mia"}).raise_for_status()
    page.goto(visitor.home)
    sign_in(visitor, subject)
    visitor.sees("ask an admin of your team for an account link")

    open_members_as_owner(visitor, team)
    visitor.press("Account link: Mia")
    link = visitor.dialog.get_by_label("Link").input_value()
    visitor.press("Done")
    expect(visitor.row("Mia")).to_contain_text("Account link open until")

    # Opening it changes nothing, not even for someone who is signed in.
    page.goto(link)
    visitor.sees(f"becomes Mia, member of {team.name}")
    assert (page.url, visitor.barriers()) == (visitor.home, [])
    visitor.press("Stay signed in as before")
    visitor.sees(f"owner of {team.name}")

    page.goto(link)
    sign_in(visitor, subject)
    expect(page.locator(".account")).to_contain_text("Mia")
    visitor.press("Sign out")
    expect(visitor.button("Sign in with Acme ID")).to_be_visible()
    page.goto(link)
    visitor.sees("has been used")
    sign_in(visitor, subject)
    expect(page.locator(".account")).to_contain_text("Mia")

    open_members_as_owner(visitor, team)
    expect(visitor.row("Mia")).to_contain_text("Account tied through Owner")
    visitor.press("Untie: Mia")
    visitor.submit("Untie")
    expect(visitor.button("Account link: Mia")).to_be_visible()


def test_the_operators_link_ties_an_account_that_no_colleague_chose(visitor, provider, stack, team, postroom):
    provider.add(subject := uuid.uuid4().hex, "ada@acme.example", email_verified=False)
    ada = team.api.post("/members", json={"name": "Ada", "role": "admin"}).json()
    printed = postroom("init", "--state", stack.state, "--team", team.name, "--member", "Ada", "--link")

    visitor.page.goto(printed.stdout.strip())
    sign_in(visitor, subject)

    visitor.sees(f"admin of {team.name}")
    assert team.api.get(f"/members/{ada['id']}").json()["makers"] == []
