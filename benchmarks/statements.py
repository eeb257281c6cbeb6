"""Importing a statement on the local stack, by the command: `python -m benchmarks.statements`.

Every tenth entry pays an invoice by its reference, account and amount. The others are of other parties.
"""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.books import postroom
from tests.bank_statements import camt, entry, mt940
from tests.e2e.harness import postroom_local
from tests.e2e.ledger import enter
from tests.integration.office import COMPANY, DUTCH, GERMAN, VENDOR

SIZES = (1_000, 10_000)


def booking(number: int) -> Any:
    day = date(2026, 4, 1) + timedelta(number % 30)
    if number % 10:
        return entry(-number, day, name=f"Payee {number}", iban=DUTCH, text=f"Wages for April, no. {number}")
    return entry(-120, day, name=VENDOR, iban=GERMAN, text=f"Invoice A-{number} of 14.03.2026")


def measure(stack: Any, file: Path, write: Any, size: int) -> tuple[float, float]:
    """The seconds of an import, and of the same again."""
    team = stack.new_team(example_trigger=False)
    team.api.patch("/policy", json={"company": COMPANY}).raise_for_status()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda number: enter(team, f"A-{number}"), range(0, size, 10)))
    file.write_bytes(write(*map(booking, range(size))))
    os.environ.update(POSTROOM_API_URL=stack.api_url, POSTROOM_TOKEN=team.token)
    first, again = (postroom("statements", "import", file)[0] for _ in range(2))
    [counts] = team.api.get("/statements").json()["items"]
    assert (counts["entries"], counts["matched"]) == (size, size // 10), counts
    return first, again


def main(folder: Path) -> None:
    for write in (camt, mt940):
        with postroom_local(folder / write.__name__) as stack:
            few, many = (measure(stack, folder / "statement", write, size) for size in SIZES)
        for what, small, large in zip(("import", "repeat"), few, many, strict=True):
            print(
                f"{write.__name__}, {what}: {small:.1f} s and {large:.1f} s; {large / small:.1f}×", flush=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
