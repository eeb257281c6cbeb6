"""Who may do what. `refusal` is the whole rule, and every route and every step asks it.

A role says what a member may ever do, scopes narrow that, and a document adds who may touch it.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self, get_args

from postroom.errors import Forbidden, NonRetryableError, NotFound
from postroom.storage.items import DocumentRow, Member

TokenScope = Literal[
    "files:read",
    "files:write",
    "files:delete",
    "files:manage",
    "workflows:read",
    "workflows:write",
    "workflows:run",
]
# No scope names the last four, so a token with scopes can neither widen itself nor change the team.
Action = TokenScope | Literal["tokens:own", "books:read", "team:manage", "team:budget"]

SCOPES: tuple[TokenScope, ...] = get_args(TokenScope)
ROLES: dict[str, frozenset[Action]] = {
    "owner": frozenset({*SCOPES, "tokens:own", "books:read", "team:manage", "team:budget"}),
    "admin": frozenset({*SCOPES, "tokens:own", "books:read", "team:manage"}),
    "member": frozenset({*(scope for scope in SCOPES if scope != "workflows:write"), "tokens:own"}),
    "auditor": frozenset({"files:read", "workflows:read", "tokens:own", "books:read"}),
    "viewer": frozenset({"files:read", "workflows:read", "tokens:own"}),
}
VISIBILITIES = ("private", "shared", "team")
CAPABILITIES = ("view", "edit", "manage")  # each includes those before it
_ALLOWS: dict[Action, str] = {
    "files:read": "read documents",
    "files:write": "upload or change documents",
    "files:delete": "delete documents",
    "files:manage": "share documents",
    "workflows:read": "see runs",
    "workflows:write": "change how documents are processed",
    "workflows:run": "run workflows",
    "tokens:own": "make or revoke tokens",
    "books:read": "see payments, hand-overs or the audit log",
    "team:manage": "do what is for admins",
    "team:budget": "change the budget",
}
_NEEDS: dict[Action, str] = {"files:write": "edit", "files:delete": "manage", "files:manage": "manage"}


@dataclass(frozen=True, slots=True)
class Principal:
    """A member, acting through a token, an IAM identity or a run. `scopes` of None narrows nothing."""

    team: str
    member_id: str
    role: str
    scopes: frozenset[str] | None = None
    makers: frozenset[str] = frozenset()  # other members who have seen the token's secret

    @property
    def hands(self) -> frozenset[str]:
        """Everyone who may be the one acting. None of them is a second person to another."""
        return self.makers | {self.member_id}

    @classmethod
    def of(cls, member: Member, scopes: Collection[str] | None = None) -> Self:
        return cls(member.team, member.id, member.role, None if scopes is None else frozenset(scopes))

    @property
    def scope_list(self) -> list[str] | None:
        return None if self.scopes is None else sorted(self.scopes)


def refusal(
    who: Principal, action: Action, document: DocumentRow | None, now: datetime
) -> NonRetryableError | None:
    """The error that forbids the action, or None. A document that the member cannot see is always `NotFound`."""
    held = capability(who, document, now) if document else "manage"
    if held is None:
        return NotFound("there is no such document")
    if action not in ROLES[who.role]:
        return Forbidden(f"the role {who.role} may not {_ALLOWS[action]}")
    if who.scopes is not None and action not in who.scopes:
        if action not in SCOPES:
            return Forbidden(f"to {_ALLOWS[action]} takes a token without scopes")
        return Forbidden(f"the token or identity lacks the scope {action}")
    if action == "workflows:run" and document and document.mail and not document.mail["is_clean"]:
        return Forbidden("this mail is not known to be free of viruses; ask its sender to send it again")
    needed = _NEEDS.get(action, "view")
    if CAPABILITIES.index(held) < CAPABILITIES.index(needed):
        return Forbidden(f"this takes the right to {needed} the document, and the member may only {held} it")
    return None


def may(who: Principal, action: Action, document: DocumentRow | None, now: datetime) -> bool:
    return refusal(who, action, document, now) is None


def may_edit(who: Principal, document: DocumentRow, now: datetime) -> bool:
    """Whether role and sharing allow editing. Scopes limit a token's requests, not the runs that it starts."""
    return may(replace(who, scopes=None), "files:write", document, now)


def require(who: Principal, action: Action, document: DocumentRow | None, now: datetime) -> None:
    if refused := refusal(who, action, document, now):
        raise refused


def require_rank(who: Principal, role: str) -> None:
    """Raises if `role` is above the member's own: nobody makes, changes or acts as a member with such a role."""
    if not ROLES[role] <= ROLES[who.role]:
        raise Forbidden(f"the role {role} is above your own, {who.role}")


def lesser_role(role: str, limit: str | None) -> str:
    """The role that allows just what both do. Neither a member nor an auditor is above the other."""
    both = ROLES[role] & ROLES[limit or role]
    return next(name for name, actions in ROLES.items() if actions == both)


def capability(who: Principal, document: DocumentRow, now: datetime) -> str | None:
    """The most that a document's sharing gives this member, before role and scopes narrow it."""
    if who.team != document.team or document.deleted:
        return None
    owns = who.member_id == document.owner and (document.owner_until is None or now < document.owner_until)
    if owns or who.member_id in document.stewards or who.role in ("owner", "admin"):
        return "manage"
    grants = [] if document.visibility == "private" else document.grants
    held = [each.capability for each in grants if each.member_id == who.member_id and each.live(now)]
    if document.visibility == "team":
        held.append("edit")
    if who.role == "auditor" and _is_in_the_books(document):
        held.append("view")
    return max(held, key=CAPABILITIES.index, default=None)


def _is_in_the_books(document: DocumentRow) -> bool:
    """Whether it has a record or shows one, was split into parts or is one, or is a payment file."""
    has_parts = document.part_count or document.is_part
    return bool(document.revisions or document.source_revisions or has_parts or document.sealed)
