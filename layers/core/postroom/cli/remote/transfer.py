"""`postroom put` and `postroom get`"""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from postroom.cli.options import JsonFlag
from postroom.cli.remote.common import AT_ONCE, connect, progress
from postroom.cli.remote.downloads import Saver, path_within, waves
from postroom.cli.remote.follower import DEFAULT_TIMEOUT, Follower, TimeoutFlag, WaitFlag, outcome_of
from postroom.cli.remote.share import Visibility
from postroom.cli.terminal import complain, print_json, say
from postroom.errors import InvalidInput, NotFound, PostroomError

if TYPE_CHECKING:
    from postroom.cli.remote.client import Client

GOOD = {"stored", "succeeded"}
# For S3's events to make documents of the uploads.
ARRIVAL_SECONDS = 300


def put(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or folders of them.")],
    to: Annotated[
        str, typer.Option("--to", "--prefix", help="The folder to put them in.")
    ] = "inbox/invoices/",
    key: Annotated[str | None, typer.Option(help="Instead of --to: the whole key, for one file.")] = None,
    visibility: Annotated[
        Visibility | None, typer.Option(help="A new document is the team's otherwise.")
    ] = None,
    wait: WaitFlag = False,
    timeout: TimeoutFlag = DEFAULT_TIMEOUT,
    as_json: JsonFlag = False,
) -> None:
    """Upload files. A folder is uploaded with its subfolders, and without hidden files."""
    planned = _keys_for(files, to, key)
    client = connect()
    client.get("/me")  # a bad token is said once, not for each file
    uploads = _upload_all(client, planned, visibility)
    follower, ended = Follower(client, timeout if wait else ARRIVAL_SECONDS), Counter[str]()
    with progress("Processing" if wait else "Storing", len(uploads)) as advance:
        for upload in uploads:
            if "id" in upload:
                upload |= follower.upload(upload["id"], with_runs=wait)
            for status, sentence in _outcomes(upload, wait):
                ended[status] += 1
                if status not in GOOD:
                    complain(f"{upload['key']}: {sentence}")
                elif not as_json:
                    say(f"{upload['key']}: {sentence}")
            advance()
    if as_json:
        print_json(uploads)
    elif len(uploads) > 1:
        say(", ".join(f"{count} {status}" for status, count in ended.items()))
    raise typer.Exit(0 if ended.keys() <= GOOD else 1)


def get(
    key: Annotated[
        str, typer.Argument(metavar="KEY", help="A key, an id, or a prefix that ends in a slash.")
    ],
    out: Annotated[
        str, typer.Option("--out", "-o", help="A folder; for one document also a file, or - for stdout.")
    ] = ".",
    outputs: Annotated[bool, typer.Option("--outputs", help="With what was derived from it.")] = False,
    version: Annotated[str | None, typer.Option(help="An earlier version; see `postroom info`.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Download a document, its outputs, or everything under a prefix. Exits 1 if it skipped any."""
    from concurrent.futures import ThreadPoolExecutor

    is_many = outputs or key.endswith("/")
    if is_many and (version or out == "-"):
        raise typer.BadParameter("--version and --out - are for one document")
    client = connect()
    documents, folder = _documents_for(client, key, outputs)
    if out == "-":
        client.download(documents[0]["id"], sys.stdout.buffer, version)
        return
    into_folder = is_many or out.endswith("/") or Path(out).is_dir()
    targets = [
        path_within(Path(out), each["key"].removeprefix(folder)) if into_folder else Path(out)
        for each in documents
    ]
    saver, skipped = Saver(client, version), dict[int, str]()

    def save(index: int) -> None:
        try:
            saver.save(documents[index]["id"], documents[index]["key"], targets[index])
        except PostroomError as error:
            if not is_many:
                raise
            skipped[index] = str(error)
        advance()

    with progress("Downloading", len(documents)) as advance, ThreadPoolExecutor(AT_ONCE) as pool:
        for wave in waves(targets):
            list(pool.map(save, wave))
    results = [
        each
        | ({"path": None, "skipped": skipped[index]} if index in skipped else {"path": str(targets[index])})
        for index, each in enumerate(documents)
    ]
    _report(results, as_json)
    if skipped:
        complain(
            f"{len(skipped)} of {len(documents)} skipped; `postroom get ID --out FILE` saves one by itself"
        )
        raise typer.Exit(1)


def _report(results: list[Any], as_json: bool) -> None:
    if as_json:
        print_json(results)
    for each in results:
        if not each["path"]:
            complain(f"skipped {each['key']} (id {each['id']}): {each['skipped']}")
            continue
        if each["stale"]:
            complain(f"{each['key']} is stale: its source has changed since", "warning")
        if not as_json:
            say(each["path"])


def _keys_for(files: Sequence[Path], to: str, key: str | None) -> dict[str, Path]:
    prefix = f"{to.strip('/')}/".lstrip("/")
    planned: dict[str, Path] = {}
    for given in files:
        if not given.exists():
            raise NotFound(f"there is no file {given}")
        for file in sorted(given.rglob("*")) if given.is_dir() else [given]:
            name = file.relative_to(given if given.is_dir() else given.parent)
            if file != given and (not file.is_file() or any(part.startswith(".") for part in name.parts)):
                continue
            if planned.setdefault(prefix + name.as_posix(), file) != file:
                raise InvalidInput(f"two files would have the key {prefix}{name}; upload them apart")
    if not planned:
        raise InvalidInput(f"there are no files in {files[0]}")
    if key and len(planned) > 1:
        raise typer.BadParameter("--key is for one file; several take --to")
    return {key: next(iter(planned.values()))} if key else planned


def _upload_all(client: "Client", planned: dict[str, Path], visibility: str | None) -> list[dict[str, Any]]:
    """One that fails does not stop the others."""
    import mimetypes
    from concurrent.futures import ThreadPoolExecutor

    def upload(key: str, file: Path) -> dict[str, Any]:
        content_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
        try:
            return {
                "key": key,
                "id": client.upload(file, key, content_type, visibility),
            }
        except (PostroomError, OSError) as error:
            return {"key": key, "status": "failed", "reason": str(error)}
        finally:
            advance()

    with progress("Uploading", len(planned)) as advance, ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(upload, planned.keys(), planned.values()))


def _outcomes(upload: dict[str, Any], waited: bool) -> list[tuple[str, str]]:
    if upload["status"] != "stored":
        return [(upload["status"], f"{upload['status']}: {upload['reason']}")]
    unstarted = [
        f"stored, but nothing ran: {fire['reason']}" for fire in upload["fires"] if not fire["run_id"]
    ]
    if not waited:
        started = [f"stored, run {run['id']}" for run in upload["runs"]]
        return [("stored", "; ".join(started + unstarted) or "stored")]
    ran = [
        (
            run["status"],
            outcome_of(run) if run["key"] == upload["key"] else f"{run['key']}: {outcome_of(run)}",
        )
        for run in upload["runs"]
    ]
    return [("not started", why) for why in unstarted] + ran or [("stored", "stored, with no run to follow")]


def _documents_for(client: "Client", key: str, outputs: bool) -> tuple[list[Any], str]:
    """With the part of their keys that local names leave out."""
    if key.endswith("/"):
        prefix = key.lstrip("/")
        if documents := list(client.items("/documents", prefix=prefix)):
            return documents, prefix
        raise NotFound(f"there is nothing under {key}")
    document = client.document(key)
    derived = client.get(f"/documents/{document['id']}/processing", limit=1)["derived"] if outputs else []
    return [document, *derived], "".join(document["key"].rpartition("/")[:2])
