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


def test_an_admin_invites_and_only_a_sound_answer_of_the_provider_signs_in(visitor, provider, stack, team):
    domain, page = f"{uuid.uuid4().hex}.example", visitor.page
    provider.add("mia", f"mia@{domain}")
    page.goto(f"{visitor.home}#code={team.api.post('/sign-in-codes', json={}).json()['code']}")
    visitor.follow("Settings")
    visitor.go("/settings/members")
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
