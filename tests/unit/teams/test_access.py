from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postroom.errors import Forbidden, NotFound
from postroom.storage.items import DocumentRow, Grant
from postroom.teams.access import CAPABILITIES, ROLES, SCOPES, VISIBILITIES, Principal, may, refusal

NOW = datetime(2026, 3, 2, tzinfo=UTC)
ON_DOCUMENTS = {
    "r": "files:read",
    "x": "workflows:run",
    "w": "files:write",
    "d": "files:delete",
    "m": "files:manage",
}


def document(visibility="shared", grant=None, expires_at=None, **fields):
    grants = [Grant("1", "me", grant, expires_at)] if grant else []
    return DocumentRow(team="acme", visibility=visibility, grants=grants, **{"owner": "other", **fields})


def me(role="member", scopes=None, team="acme"):
    return Principal(team, "me", role, scopes)


def rights(who, document):
    """As `rxwdm`: read, run, write, delete, manage."""
    return "".join(letter for letter, action in ON_DOCUMENTS.items() if may(who, action, document, NOW))


@pytest.mark.parametrize(
    ("role", "it", "expected"),
    [
        ("owner", document("private"), "rxwdm"),
        ("admin", document("private"), "rxwdm"),
        ("member", document("private", owner="me"), "rxwdm"),
        ("member", document("private"), ""),
        ("member", document("private", "manage"), ""),
        ("member", document("shared"), ""),
        ("member", document("shared", "view"), "rx"),
        ("member", document("shared", "edit"), "rxw"),
        ("member", document("shared", "manage"), "rxwdm"),
        ("member", document("shared", "manage", NOW + timedelta(seconds=1)), "rxwdm"),
        ("member", document("shared", "manage", NOW), ""),
        ("member", document("team"), "rxw"),
        ("member", document("team", "view"), "rxw"),
        ("member", document("team", "manage"), "rxwdm"),
        ("member", document("private", stewards=["me"]), "rxwdm"),
        ("member", document("shared", owner="me", owner_until=NOW), ""),
        ("owner", document("team", deleted=True), ""),
        ("viewer", document("team"), "r"),
        ("viewer", document("shared", "manage"), "r"),
        ("viewer", document("private", owner="me"), "r"),
    ],
)
def test_what_a_role_may_do_with_a_document(role, it, expected):
    assert rights(me(role), it) == expected


def test_who_may_change_the_team():
    def allowed(action, scopes=None):
        return [role for role in ROLES if may(me(role, scopes), action, None, NOW)]

    assert allowed("team:budget") == ["owner"]
    assert allowed("team:manage") == allowed("workflows:write") == ["owner", "admin"]
    assert allowed("team:manage", frozenset(SCOPES)) == allowed("tokens:own", frozenset(SCOPES)) == []


def test_what_cannot_be_seen_is_not_found_and_the_rest_is_forbidden():
    assert isinstance(refusal(me("viewer"), "files:delete", document("private"), NOW), NotFound)
    assert isinstance(refusal(me(), "files:delete", document("team"), NOW), Forbidden)


documents = st.builds(
    document,
    st.sampled_from(VISIBILITIES),
    st.sampled_from([None, *CAPABILITIES]),
    owner=st.sampled_from(["me", "other"]),
)
roles = st.sampled_from(list(ROLES))


@given(roles, st.frozensets(st.sampled_from(SCOPES)), documents)
def test_scopes_only_narrow(role, scopes, it):
    for action in SCOPES:
        assert may(me(role, scopes), action, it, NOW) == (action in scopes and may(me(role), action, it, NOW))


@given(roles, st.sampled_from(SCOPES), documents)
def test_another_team_finds_nothing(role, action, it):
    assert isinstance(refusal(me(role, team="other"), action, it, NOW), NotFound)
