"""A scanner's batch of ten times the pages: `python -m benchmarks.splitting`."""

import time

from postroom.formats.readers import read
from postroom.splitting.boundaries import find_boundaries
from postroom.splitting.paged_files import divide_pages
from tests import samples
from tests.integration.office import invoice_lines


def seconds(pages: int) -> float:
    content = samples.pdf(*(invoice_lines(f"HL-{1000 + number}") for number in range(pages)))
    started = time.process_time()
    text = read(content)
    assert len(divide_pages(content, text, [], find_boundaries(text)).pieces) == pages
    return time.process_time() - started


if __name__ == "__main__":
    _, short, long = map(seconds, (2, 20, 200))
    print(f"Reading and splitting 20 pages: {short:.2f} s; 200: {long:.2f} s; {long / short:.1f}×")
