"""How often invented kinds are read right, held or read wrong with no model: `python -m benchmarks.own_kinds`.

Each kind is laid out in each style four times. The first document is the one that is pointed at, or corrected.
"""

from collections import Counter

from tests.unit.invoices.own_kinds import KINDS, STYLES
from tests.unit.invoices.own_readings import outcomes

if __name__ == "__main__":
    for name, styles in (("typed", STYLES), ("scanned", ["scan beside"])):
        found = (each for kind in KINDS for style in styles for each in outcomes(kind, style))
        counts = Counter((way, outcome) for way, outcome, *_ in found)
        for way in ("labels", "pointing", "lesson"):
            said = ", ".join(f"{counts[way, each]} {each}" for each in ("right", "held", "wrong"))
            print(f"{name}, by {way}: {said}", flush=True)
