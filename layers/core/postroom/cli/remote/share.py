"""`postroom share`"""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import DocumentArgument, ExpiresFlag, connect, expiry, show_list
from postroom.cli.terminal import complain, print_json, say
from postroom.errors import NotFound

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client


class Visibility(StrEnum):
    private = "private"
    team = "team"
    shared = "shared"


class Capability(StrEnum):
    view = "view"
    edit = "edit"
    manage = "manage"


def share(
    key: DocumentArgument,
    member: Annotated[str | None, typer.Argument(metavar="[MEMBER]", help="A member's name or id.")] = None,
    can: Annotated[Capability, typer.Option(help="What the member may do.")] = Capability.view,
    expires: ExpiresFlag = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the member's grant away.")] = False,
    visibility: Annotated[Visibility | None, typer.Option(help="Who sees it without a grant.")] = None,
    keep_derived: Annotated[
        bool, typer.Option("--keep-derived", help="Leave what was derived from it shared as it is.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show or change who can reach a document and its outputs."""
    if revoke and not member:
        raise typer.BadParameter("--revoke needs the MEMBER whose grant to take away")
    expires_at, client = expiry(expires), connect()
    document = client.document(key)
    path = f"/documents/{document['id']}"
    grantee = client.member(member) if member else None
    if visibility:
        document = client.patch(path, {"visibility": visibility, "cascade": not keep_derived})
    if grantee and revoke:
        _revoke(client, path, grantee, cascade=not keep_derived)
    elif grantee:
        client.post(
            f"{path}/grants",
            member_id=grantee["id"],
            capability=can,
            expires_at=expires_at,
            cascade=not keep_derived,
        )
        document = client.get(path)
    if document["capability"] != "manage" and not as_json:
        complain("only those who manage a document see everyone's grants", "note")
    grants = list(client.items(f"{path}/grants"))
    if as_json:
        print_json({"document": document, "grants": grants})
        return
    say(f"{document['key']}: {document['visibility']}")
    show_list(
        grants, {"Member": "member_name", "May": "capability", "Until": "expires_at"}, False, "No grants."
    )


def _revoke(client: "Client", path: str, member: Any, cascade: bool) -> None:
    for grant in client.items(f"{path}/grants"):
        if grant["member_id"] == member["id"]:
            client.delete(f"{path}/grants/{grant['id']}", cascade=cascade)
            return
    raise NotFound(f"{member['name']} has no grant on this document")
