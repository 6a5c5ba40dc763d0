"""Time and memory from a table of scores to the report, for 30 models and 5 items in each family.

python benchmarks/twins_speed.py [FAMILIES ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import measured
from scipy.special import expit

MODELS, ITEMS = 30, 5
CONFIG = "{study: speed, grid: {design: twins, scores: scores.csv}}"


def scores(families: int) -> pl.DataFrame:
    """The twins are harder for every model, and the first model is tuned."""
    rng = np.random.default_rng(0)
    model, family, item = np.indices((MODELS, families, ITEMS)).reshape(3, -1)
    logit = rng.normal(size=MODELS)[model] + rng.normal(size=(families, ITEMS))[family, item]
    logit += (item == 0) * (0.7 + (model == 0))
    table = pl.DataFrame({"model": model, "family": family, "item": item, "famous": item == 0})
    return table.with_columns(model=pl.format("model-{}", "model"), score=rng.binomial(1, expit(logit)))


def measure(families: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scores(families).write_csv(folder / "scores.csv")
        (folder / "study.yaml").write_text(CONFIG)
        cost = measured(folder, "run", "study.yaml")
        faults = pl.read_csv(folder / "results/speed/verdicts.csv").filter(outcome="fault")["subject"]
        return f"{families:,} families: {cost}. Found: {', '.join(faults)}"


if __name__ == "__main__":
    for size in sys.argv[1:] or ["325", "1300", "2600"]:
        print(measure(int(size)), flush=True)
