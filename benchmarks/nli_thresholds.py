"""Choose nli_commercial's thresholds on the odd labelled checks, and measure it on the even ones.

Needs the `local` extra. With `--default`, it also measures nli on the same even rows.
"""

import sys
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from benchproof.director.film.items import FOLDER
from benchproof.director.labels import Labelled, read_labels
from benchproof.graders.language import nli
from benchproof.graders.language.entailment import COMMERCIAL, DEFAULT, Weights, log_odds

SHIFTS = np.arange(-8, 8.1, 0.25)


def margins(rows: Sequence[Labelled], weights: Weights) -> np.ndarray:
    """By how much each row's strongest claim passes the default model's threshold."""
    claims = [list(nli.CLAIMS[row.question.check.kind](*row.question)) for row in rows]
    odds = log_odds((pair for each in claims for claim in each for pair in claim.pairs), weights)
    return np.array(
        [max(fmean(map(odds.__getitem__, c.pairs)) - c.threshold for c in each) for each in claims]
    )


def main() -> None:
    labels = read_labels(FOLDER / "labelled_checks.jsonl")
    for kind in ("no_on_screen_text", "mentions", "conveys"):
        rows = [row for row in labels if row.question.check.kind == kind]
        holds = np.array([bool(row.expected) != (kind == "no_on_screen_text") for row in rows])
        right = (margins(rows, COMMERCIAL) > SHIFTS[:, None]) == holds
        on_odd = right[:, 0::2].sum(axis=1)
        best = np.flatnonzero(on_odd == on_odd.max())
        chosen = best[len(best) // 2]
        line = f"{kind}: shift {SHIFTS[chosen]}, odd {on_odd[chosen]}, even {right[chosen, 1::2].sum()}"
        if "--default" in sys.argv:
            line += f"; nli, even {((margins(rows[1::2], DEFAULT) > 0) == holds[1::2]).sum()}"
        print(f"{line} (of {len(rows) // 2}; {int(holds[1::2].sum())} of the even rows hold)", flush=True)


if __name__ == "__main__":
    main()
