"""Every benchmark, each in a process of its own: `make bench`, or `python -m benchmarks NAME...`."""

import subprocess
import sys

NAMES = (
    "command_line",
    "pdf_text",
    "docx_fill",
    "pdf_form",
    "splitting",
    "own_kinds",
    "search",
    "books",
    "statements",
    "scale",
    "stack",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
