"""A vendor's later invoices, after one correction on the local stack: `python -m benchmarks.second_invoice FOLDER`.

The folder has `NAME.pdf` with `NAME.truth.json`, and an `index.jsonl` that gives each `name` its `vendor` and `date`.
Each vendor has a team of its own. Its earliest invoice is corrected through the API, and then the others arrive.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from postroom import jsondata
from tests.e2e.harness import postroom_local
from training.corpus import is_same

Labelled = tuple[Path, dict[str, Any]]


def by_vendor(folder: Path) -> list[list[Labelled]]:
    vendors: dict[str, list[Labelled]] = defaultdict(list)
    rows = map(jsondata.loads, (folder / "index.jsonl").read_bytes().splitlines())
    for row in sorted((each for each in rows if each["vendor"]), key=lambda each: each["date"] or ""):
        path = folder / row["name"]
        truth = jsondata.loads(path.with_suffix(".truth.json").read_bytes())
        vendors[row["vendor"]].append(
            (path, truth | {name: row[name] for name in ("vendor", "date") if row[name]})
        )
    return [each for each in vendors.values() if len(each) > 1]


def receive(team: Any, path: Path) -> dict[str, Any]:
    count = len(team.finished_runs(0) if team.runs() else [])
    team.put(f"inbox/{path.name}", path.read_bytes())
    team.finished_runs(count + 1)
    records = jsondata.loads(team.api.get("/records", params={"key": f"inbox/{path.name}"}).content)
    record: dict[str, Any] = records["items"][0]
    return record


def verdict(record: dict[str, Any], truth: dict[str, Any]) -> str:
    if record["status"] != "ready":
        return "needs a person"
    return (
        "right" if all(is_same(name, record["fields"].get(name), truth[name]) for name in truth) else "wrong"
    )


def teach_and_read(team: Any, invoices: list[Labelled]) -> Counter[str]:
    (path, truth), *later = invoices
    first = receive(team, path)
    body = jsondata.pack({"revision": first["revision"], "fields": truth})
    reply = team.api.patch(
        f"/records/{first['id']}", content=body, headers={"Content-Type": "application/json"}
    )
    if reply.json().get("status") != "ready":
        print(f"{path.name} was not accepted: {reply.json().get('message') or reply.json()['flags']}")
    verdicts = Counter[str]()
    for path, truth in later:
        verdicts[said := verdict(record := receive(team, path), truth)] += 1
        if said != "right":
            print(said, path.name, [flag["message"] for flag in record["flags"] if flag["holds"]])
    return verdicts


def main(folder: Path) -> None:
    verdicts, vendors = Counter[str](), by_vendor(folder)
    with tempfile.TemporaryDirectory() as name, postroom_local(Path(name, "state")) as stack:
        for invoices in vendors:
            (team := stack.new_team(example_trigger=False)).add_trigger("inbox/")
            verdicts += teach_and_read(team, invoices)
    print(f"{verdicts.total()} later invoices of {len(vendors)} vendors: {dict(verdicts.most_common())}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
