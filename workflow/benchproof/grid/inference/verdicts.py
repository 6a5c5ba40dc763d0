"""grid/verdicts.csv: each model's two answers in a few words, as LaTeX macros and the alarms quote them."""

import polars as pl

from benchproof.core.results import Tables, Verdict
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.terms import FOUND, INCONCLUSIVE

BLIND_SPOTS = (
    "Models are compared with each other, so this design cannot see a boost that all of them share, "
    "or training on the task at large. A boost is a higher score: it does not prove training on the prompt."
)


def verdicts_table(tests: Tables, verdicts: list[Verdict], settings: Settings) -> pl.DataFrame:
    margin, rows = f"{settings.rule_out_boost:g}", []
    for row in tests["overstatement"].to_dicts():
        model = row["model"]
        terms, own = tests["bounds"].filter(model=model), [each for each in verdicts if each.subject == model]
        reasons = {
            FOUND: terms["found"].any(),
            f"overstatement above {margin} found": row["overstated"],
            f"boost above {margin} ruled out": terms["ruled_out"].all(),
            f"overstatement above {margin} ruled out": row["cleared"],
        }
        verdict = next((words for words, holds in reasons.items() if holds), INCONCLUSIVE)
        said = [*(each.sentence for each in own), *(each.next_step for each in own if each.next_step)]
        sentence = " ".join([f"{model}: {verdict}.", *dict.fromkeys(said)])
        rows.append({"model": model, "verdict": verdict, "sentence": sentence, "blind_spots": BLIND_SPOTS})
    return pl.DataFrame(rows).sort(pl.col("verdict") != FOUND, maintain_order=True)
