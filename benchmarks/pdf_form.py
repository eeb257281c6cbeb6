"""The shipped form as a PDF, with ten times the rows: `python -m benchmarks.pdf_form`."""

import time
from decimal import Decimal

from postroom.rendering import render
from postroom.workflows.assets import load_template
from tests.integration.office import FIELDS


def seconds(rows: int) -> float:
    lines = [{"description": f"Ruled notebook {n}", "quantity": 1, "amount": Decimal(4)} for n in range(rows)]
    fields = FIELDS | {"total": Decimal(4 * rows), "line_items": lines}
    started = time.process_time()
    render(load_template("purchase-approval", "pdf", str.encode), fields, format="pdf")
    return time.process_time() - started


if __name__ == "__main__":
    _, short, long = map(seconds, (1, 500, 5_000))
    print(f"500 rows: {short:.1f} CPU seconds; 5,000: {long:.1f}; {long / short:.1f}×")
