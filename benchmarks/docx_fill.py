"""Filling a Word table, beside docxtpl: `python -m benchmarks.docx_fill`.

Each side goes from the template's bytes to the filled file's bytes. A figure is the least CPU time of several
alternating rounds, after one round that is not timed and whose results are compared.
"""

import io
import time
from collections.abc import Callable
from functools import partial

import docx
from docxtpl import DocxTemplate

from postroom.rendering import Template, render

COLUMNS = ("description", "quantity", "unit_price", "amount")


def template(opening: str, closing: str, prefix: str) -> bytes:
    document = docx.Document()
    document.add_heading("Purchase approval")
    document.add_paragraph("Vendor: {{vendor}}")
    table = document.add_table(rows=4, cols=len(COLUMNS))
    table.cell(1, 0).text, table.cell(3, 0).text = opening, closing
    for index, column in enumerate(COLUMNS):
        table.cell(0, index).text, table.cell(2, index).text = column, f"{{{{{prefix}{column}}}}}"
    document.add_paragraph("Total: {{total}}")
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def invoice(rows: int) -> dict[str, object]:
    lines = [
        dict(zip(COLUMNS, (f"Nuts & bolts {n}", n, "2.50", f"{2.5 * n:.2f}"), strict=True))
        for n in range(rows)
    ]
    return {"vendor": "Fenwick Supplies", "total": "1.00", "lines": lines}


def with_postroom(content: bytes, data: dict[str, object]) -> bytes:
    return render(Template.of(content, "form.docx"), data).content


def with_docxtpl(content: bytes, data: dict[str, object]) -> bytes:
    document = DocxTemplate(io.BytesIO(content))
    document.render(data, autoescape=True)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def words(content: bytes) -> list[str]:
    return [text for text in docx.Document(io.BytesIO(content)).element.xpath("//w:t/text()") if text]


def best_times(fills: list[Callable[[], bytes]], rounds: int) -> list[float]:
    best = [float("inf")] * len(fills)
    for _ in range(rounds):
        for index, fill in enumerate(fills):
            started = time.process_time()
            fill()
            best[index] = min(best[index], time.process_time() - started)
    return best


def main() -> None:
    ours = template("{{#each lines}}", "{{/each}}", "")
    theirs = template("{%tr for line in lines %}", "{%tr endfor %}", "line.")
    times = {}
    print(f"{'rows':>7} {'postroom':>11} {'docxtpl':>11} {'speed-up':>9}")
    for rows, rounds in ((20, 20), (2_000, 7), (20_000, 3)):
        data = invoice(rows)
        fills: list[Callable[[], bytes]] = [
            partial(with_postroom, ours, data),
            partial(with_docxtpl, theirs, data),
        ]
        if words(fills[0]()) != words(fills[1]()):
            raise SystemExit(f"the two files differ at {rows} rows")
        own, peer = times[rows] = best_times(fills, rounds)
        print(f"{rows:>7,} {own * 1000:>8.1f} ms {peer * 1000:>8.1f} ms {peer / own:>8.1f}x")
    own, peer = (large / small for large, small in zip(times[20_000], times[2_000], strict=True))
    print(f"20,000 rows against 2,000: postroom {own:.1f}x, docxtpl {peer:.1f}x")


if __name__ == "__main__":
    main()
