"""Declaring a route on Powertools' resolver, which matches it, checks its parameters and documents it."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, TypeVar, get_args

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic import BaseModel

from postroom import jsondata
from postroom.api.shapes import Error
from postroom.errors import InvalidInput, LimitExceeded, did_you_mean
from postroom.records.queries import Pace, unhurried
from postroom.storage.items import digest
from postroom.storage.pagination import Found, Window, leave_bookmark, open_bookmark
from postroom.storage.store import Store
from postroom.teams.access import Principal
from postroom.teams.tokens import Bearer, Unauthorized, authenticate

F = TypeVar("F", bound=Callable[..., Any])

JSON = "application/json"
# Lambda returns 6 MB at most, in which the answer's quotes are escaped once more.
MAX_ANSWER_BYTES = 4_500_000
COMPRESS_FROM_BYTES = 50_000
PUBLIC_PATHS: set[str] = set()

resolver = APIGatewayHttpResolver(enable_validation=True, json_body_deserializer=jsondata.loads)

_PAGING = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
    for name, annotation, default in [
        ("limit", Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")], 100),
        ("cursor", Annotated[str | None, Query(description="The `next` of the page before.")], None),
    ]
]


@dataclass
class Call:
    """One request, and who is making it."""

    store: Store
    event: APIGatewayProxyEventV2
    pace: Pace = unhurried  # a route that may read very many records passes this on; see `jobs`
    is_timed: bool = False  # it is a request with a time limit, which a job may take over
    asker: Principal | None = None  # of a job, which has no token

    @cached_property
    def bearer(self) -> Bearer:
        scheme, _, secret = self.event.headers.get("authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorized("send a token, as `Authorization: Bearer TOKEN`")
        return authenticate(self.store, secret.strip())

    @property
    def who(self) -> Principal:
        return self.asker or self.bearer.principal

    def window(self, limit: int, cursor: str | None) -> Window:
        return Window(
            limit, open_bookmark(self.store, self.who.team, self._list_id, cursor) if cursor else None
        )

    def next(self, found: Found[Any]) -> str | None:
        return found.position and leave_bookmark(self.store, self.who.team, self._list_id, found.position)

    @property
    def _list_id(self) -> str:
        """A cursor works only for the member, the list and the filters that it came from."""
        query = self.event.query_string_parameters
        filters = [f"{name}={query[name]}" for name in sorted(query.keys() - {"limit", "cursor"})]
        return digest(self.who.member_id, self.event.path, *filters)


def route(
    method: str, path: str, status: int = 200, *, public: bool = False, other: dict[int, Any] | None = None
) -> Callable[[F], F]:
    """The function takes the `Call`, then its parameters; one named `window` stands for `limit` and `cursor`.
    One named `filters` is a model, whose fields come from the query.

    Its docstring and return annotation go into the OpenAPI document, with `other` responses. Powertools is not
    shown the return annotation, since it would write each Decimal as a string.
    """

    def register(function: F) -> F:
        signature = inspect.signature(function)
        paged = "window" in signature.parameters

        filters = signature.parameters["filters"].annotation if "filters" in signature.parameters else None

        def endpoint(**arguments: Any) -> Response[Any]:
            call = resolver.context["call"]
            _refuse_unknown(call, known, getattr(filters, "open_prefix", None))
            if filters:
                arguments["filters"] = filters.model_construct(
                    **{name: arguments.pop(name) for name in filters.model_fields}
                )
            if paged:
                arguments["window"] = call.window(arguments.pop("limit"), arguments.pop("cursor"))
            result = function(call, **arguments)
            return result if isinstance(result, Response) else answer(result, status)

        own = [
            each for name, each in signature.parameters.items() if name not in ("call", "window", "filters")
        ]
        own += _in_query(filters) if filters else []
        own += _PAGING * paged
        known = [_query_name(each) for each in own if each.name != "body" and f"<{each.name}>" not in path]
        endpoint.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        summary, _, description = inspect.cleandoc(function.__doc__ or "").partition("\n\n")
        done, refused = _documented("Done.", signature.return_annotation), _documented("Refused.", Error)
        responses: dict[int, Any] = {status: done, 400: refused, **(other or {})}
        resolver.route(
            f"/api{path}",
            method,
            summary=summary,
            description=description,
            operation_id=function.__name__,
            tags=[function.__module__.rpartition(".")[2]],
            responses=responses,
            status_code=status,
            security=[{}] if public else None,
        )(endpoint)
        if public:
            PUBLIC_PATHS.add(f"/api{path}")
        return function

    return register


def _query_name(parameter: inspect.Parameter) -> str:
    aliases = (each.alias for each in get_args(parameter.annotation) if isinstance(each, Query))
    return next(filter(None, aliases), parameter.name)


def _refuse_unknown(call: Call, known: list[str], open_prefix: str | None) -> None:
    """A misspelt filter that was ignored would give more than was asked for, to be added up or paid."""
    for name in call.event.query_string_parameters:
        if name not in known and not (open_prefix and name.startswith(open_prefix)):
            near = did_you_mean(name, known, least=0) or "; this route takes none"
            fields = f" A field's filter is written {open_prefix}NAME" if open_prefix else ""
            raise InvalidInput(f"there is no parameter {name[:100]!r}{near}{fields}")


def _in_query(model: type[BaseModel]) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=Annotated[field.annotation, Query(alias=field.alias, description=field.description)],
            default=field.default,
        )
        for name, field in model.model_fields.items()
    ]


@cache
def openapi_document() -> Any:
    from aws_lambda_powertools.event_handler.openapi.models import HTTPBearer

    text = resolver.get_openapi_json_schema(
        title="Postroom",
        version="1",
        security_schemes={"token": HTTPBearer()},
        security=[{"token": []}],
    )
    # Powertools refers to a model that one answer has twice by a name that it does not define.
    document = jsondata.loads(re.sub(r"postroom__\w+__(\w+)-Input__1", r"\1", text))
    # Powertools lists its own answer to a request that is not valid; ours is a 400 like any other refusal.
    for operations in document["paths"].values():
        for operation in operations.values():
            del operation["responses"]["422"]
            operation["responses"]["4XX"] = operation["responses"].pop("400")
    for unused in ("HTTPValidationError", "ValidationError", "ResponseValidationError"):
        del document["components"]["schemas"][unused]
    return document


def answer(value: object, status: int = 200) -> Response[str]:
    if value is None:
        return Response(status, body="")
    content = jsondata.pack(value.model_dump() if isinstance(value, BaseModel) else value)
    if len(content) > MAX_ANSWER_BYTES:
        raise LimitExceeded(f"the answer would be over {MAX_ANSWER_BYTES:,} bytes; ask for less at a time")
    return Response(status, JSON, content.decode(), compress=len(content) > COMPRESS_FROM_BYTES)


def _documented(description: str, returned: Any) -> dict[str, Any]:
    models = [each for each in get_args(returned) or [returned] if isinstance(each, type(BaseModel))]
    return {"description": description, "content": {JSON: {"model": models[0]}} if models else {}}
