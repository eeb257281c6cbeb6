"""moto with the same answers, sooner. It reaches into private code, so a new version of moto may need a new look."""

import base64
import copy
import json
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from botocore import xform_name
from moto import backend_index, mock_aws
from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.exceptions import HTTPException, ServiceException
from moto.dynamodb.models import DynamoDBBackend, Table
from moto.dynamodb.models.dynamo_type import DynamoType, Item, LimitedSizeDict
from moto.dynamodb.responses import DynamoHandler
from moto.s3 import urls as s3_urls
from moto.s3.models import S3Backend

SERVICES = {"dynamodb", "s3", "stepfunctions", "sqs", "secretsmanager", "awslambda", "cloudformation"}
SERVICES |= {"ses", "sts"}
ON_ITEMS = {"GetItem", "PutItem", "UpdateItem", "DeleteItem", "Query", "Scan"}
ON_ITEMS |= {"BatchGetItem", "BatchWriteItem", "TransactWriteItems"}


@contextmanager
def quick_moto(session):
    """An empty AWS for the clients of this session."""
    session.events.register_last("before-call", _answer_without_http, unique_id=__name__)
    with pytest.MonkeyPatch.context() as patch:
        # Each start and each request goes through the addresses of all its services.
        ours = [each for each in backend_index.backend_url_patterns if each[0] in SERVICES]
        patch.setattr(backend_index, "backend_url_patterns", ours)
        # It copies the table for each write of a transaction.
        patch.setattr(Table, "__deepcopy__", lambda table, _: table, raising=False)
        patch.setattr(DynamoDBBackend, "transact_write_items", _transact)
        patch.setattr(Item, "__init__", _measured_once)
        # It loads this module again for each request.
        patch.setattr(S3Backend, "_url_module", s3_urls)
        with mock_aws(config={"core": {"reset_boto3_session": False}}):
            yield


def _answer_without_http(model, params, context, **_):
    """Hands a request for items, which botocore has checked, straight to moto's handler.

    Signing, routing and serializing would take three times as long as the answer.
    """
    if model.service_model.service_name != "dynamodb" or model.name not in ON_ITEMS:
        return None
    handler = DynamoHandler()
    handler.current_account, handler.region = DEFAULT_ACCOUNT_ID, context["client_region"]
    handler.body = json.loads(params["body"], object_hook=_with_bytes)
    try:
        result = getattr(handler, xform_name(model.name))().result
    except (HTTPException, ServiceException):
        return None  # nothing has changed, so it is asked again the long way, which words the error
    answer = {name: result[name] for name in model.output_shape.members if result.get(name) is not None}
    return SimpleNamespace(status_code=200), answer


def _with_bytes(value):
    return {"B": base64.b64decode(value["B"])} if isinstance(value.get("B"), str) else value


def _measured_once(item, hash_key, range_key, attrs):
    """moto measures the whole item again as it adds each attribute. The last time is enough to refuse it."""
    item.hash_key, item.range_key, item.attrs = hash_key, range_key, LimitedSizeDict()
    typed = [(name, DynamoType(value)) for name, value in attrs.items()]
    item.attrs.update(typed[:-1])
    for name, last in typed[-1:]:
        item.attrs[name] = last


def _transact(backend, writes, without_rollback=DynamoDBBackend.transact_write_items):
    """Rolls back from copies of just the items that it names."""
    before = []
    for write in (each for kinds in writes for each in kinds.values()):
        key = write.get("Key") or write["Item"]
        rows, sk = backend.tables[write["TableName"]].items[DynamoType(key["pk"])], DynamoType(key["sk"])
        before.append((rows, sk, copy.deepcopy(rows.get(sk))))
    try:
        without_rollback(backend, writes)
    except Exception:
        for rows, sk, item in before:
            rows.pop(sk, None)
            rows.update({sk: item} if item else {})
        raise
