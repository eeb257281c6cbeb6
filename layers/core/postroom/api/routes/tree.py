"""The tree of sections, chunks, sheets and records that workflows such as `ingest` make of a document."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import ConfigDict, Field

from postroom.api.router import Call, route
from postroom.api.routes.content import VersionId
from postroom.api.shapes import Answer, Id, Label, Page, Request
from postroom.catalogue import lookups
from postroom.catalogue.tree_view import DocumentTree
from postroom.storage.pagination import Window
from postroom.teams.access import Action

Content = Annotated[str, Field(max_length=200_000)]


class Node(Answer):
    """It also has the fields of its kind, such as a record's `data`."""

    model_config = ConfigDict(extra="allow")

    id: str
    kind: str
    parent_id: str
    position: int
    title: str
    content: str
    produced_by: str | None = Field(description="The step that made it; null for what a person asserted.")
    run_id: str | None


class NewNode(Request):
    kind: str = Field("chunk", pattern=r"^[a-z][a-z0-9_]{0,39}$")
    parent_id: Id | None = None
    position: int = Field(0, ge=0, lt=10**12, strict=True)
    title: Label = ""
    content: Content


class NodeChange(Request):
    title: Label | None = None
    content: Content | None = None


def _tree(call: Call, id: str, version: str | None, action: Action = "files:read") -> DocumentTree:
    document = lookups.get_document(call.store, call.who, id, action)
    version_id = lookups.get_version(call.store, document, version).version_id
    return DocumentTree(call.store, call.who, document, version_id)


@route("GET", "/documents/<id>/tree")
def list_nodes(
    call: Call,
    window: Window,
    id: str,
    parent: Annotated[Id | None, Query(description="A node's id; by default the file itself.")] = None,
    version: VersionId = None,
) -> Page[Node]:
    """The nodes directly under the file, or under one node, in order"""
    found = _tree(call, id, version).children(parent, window)
    return Page(items=[Node(**fields) for fields in found.items], next=call.next(found))


@route("POST", "/documents/<id>/tree", 201)
def add_node(call: Call, id: str, body: NewNode) -> Node:
    """Assert a node of your own"""
    return Node(**_tree(call, id, None, "files:write").add(body.parent_id, body.model_dump()))


@route("GET", "/documents/<id>/tree/<node_id>")
def get_node(call: Call, id: str, node_id: str, version: VersionId = None) -> Node:
    """One node"""
    return Node(**_tree(call, id, version).get(node_id))


@route("PATCH", "/documents/<id>/tree/<node_id>")
def change_node(call: Call, id: str, node_id: str, body: NodeChange) -> Node:
    """Edit a node

    New content clears `produced_by`. No later run overwrites or removes an edited node.
    """
    return Node(**_tree(call, id, None, "files:write").change(node_id, body.model_dump(exclude_none=True)))
