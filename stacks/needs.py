"""What each function needs, and so all that it gets: memory, time, layers and rights."""

from dataclasses import dataclass

from postroom.search.embedding_pace import LONGEST_TURN

READ = ("GetObject", "GetObjectVersion")
# Every function has these. None may scan the table or change its settings.
TABLE = (
    "GetItem",
    "BatchGetItem",
    "Query",
    "PutItem",
    "UpdateItem",
    "DeleteItem",
    "BatchWriteItem",
    "ConditionCheckItem",
)
INDEX_DISK = 4096  # search keeps the segments that it has read
EXPORT_DISK = 4096  # an export is written to disk first


@dataclass(frozen=True, kw_only=True)
class Needs:
    megabytes: int
    seconds: int
    disk_megabytes: int = 512
    # Besides `core`. Those that the settings turn off are left out.
    layers: tuple[str, ...] = ()
    # Actions on each bucket and Step Functions.
    documents: tuple[str, ...] = ()
    work: tuple[str, ...]
    states: tuple[str, ...]
    # The functions that it may invoke.
    calls: tuple[str, ...] = ()
    # Whether it may run modules, or search, and so ask for embeddings and transcripts.
    infers: bool = False
    # A run that ends without fields may set an earlier version apart, which writes one kind of key.
    ends_runs: bool = False


# Without the right to list, a missing key is a 403 instead of a 404.
def _tool(*layers: str) -> Needs:
    return Needs(
        megabytes=1769,  # one whole processor
        seconds=900,
        layers=("documents", *layers),
        documents=(*READ, "PutObject", "ListBucket"),
        work=("GetObject", "PutObject", "ListBucket"),
        states=("DescribeExecution",),
        infers=True,
    )


NEEDS = {
    "trigger": Needs(
        megabytes=512,
        seconds=120,
        # It deletes only what has expired in the trash, and an output that lands after its document was deleted.
        documents=(*READ, "DeleteObjectVersion", "ListBucket", "ListBucketVersions"),
        work=(
            "GetObject",
            "PutObject",
            "DeleteObject",
            "ListBucket",
        ),  # a run that cannot start leaves a record
        states=("StartExecution",),
        ends_runs=True,
    ),
    "dispatch": Needs(
        megabytes=512,
        seconds=120,
        documents=(*READ, "ListBucket"),  # the fields that earlier releases wrote become records
        work=("GetObject", "PutObject", "ListBucket"),
        states=("StartExecution", "DescribeExecution"),
        ends_runs=True,
    ),
    "api": Needs(
        megabytes=1769,
        seconds=29,
        disk_megabytes=INDEX_DISK,
        layers=(
            "documents",
            "search",
            "ocr",
            "signin",
        ),  # OCR turns a page's picture the way up that its boxes are
        documents=(*READ, "PutObject", "DeleteObjectVersion", "ListBucket", "ListBucketVersions"),
        work=("GetObject", "PutObject", "DeleteObject", "ListBucket"),
        states=("StartExecution", "DescribeExecution", "StopExecution"),
        infers=True,
        calls=("doc_text", "doc_extract_fields", "jobs"),
    ),
    "jobs": Needs(
        megabytes=3008,  # the most that a new account may have
        seconds=900,
        disk_megabytes=EXPORT_DISK,
        layers=("documents",),
        documents=(*READ, "ListBucket"),  # as `dispatch`: it waits for an upgrade by helping
        work=("GetObject", "PutObject", "ListBucket"),
        states=(),
    ),
    "search": Needs(
        megabytes=1769,
        seconds=300,
        disk_megabytes=INDEX_DISK,
        layers=("search",),
        work=("GetObject", "PutObject", "DeleteObject", "ListBucket"),
        states=(),
        calls=("doc_text",),
    ),
    "meanings": Needs(
        megabytes=1769,
        seconds=LONGEST_TURN.seconds,
        disk_megabytes=INDEX_DISK,
        layers=("embed",),
        work=("GetObject", "PutObject", "DeleteObject", "ListBucket"),
        states=(),
    ),
    "webhooks": Needs(
        megabytes=512,
        seconds=120,
        work=("GetObject", "ListBucket"),
        states=(),
        calls=("webhooks",),
    ),
    "doc_text": _tool("ocr", "model"),
    "doc_extract_fields": _tool("ocr", "model"),
    "doc_render": _tool("pdf"),
    "doc_translate": _tool("model", "pdf"),
    "custom_step": _tool("ocr", "model", "steps"),
}
