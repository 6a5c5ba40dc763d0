"""Time and memory from a table of scores to the report, for 30 models and 5 items in each family.

python benchmarks/twins_speed.py [FAMILIES ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from scipy.special import expit

MODELS, ITEMS = 30, 5
CONFIG = "{study: speed, grid: {design: twins, scores: scores.csv}}"
WORKFLOW = Path(__file__).parents[1] / "workflow"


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
        start, memory, seconds = time.monotonic(), 0, {}
        run = psutil.Popen(
            [sys.executable, "-m", "benchproof.cli", "run", "study.yaml"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(WORKFLOW)},
            stdout=subprocess.DEVNULL,
        )
        while run.poll() is None:
            with suppress(psutil.Error):
                processes = [run, *run.children(recursive=True)]
                memory = max(memory, sum(each.memory_full_info().pss for each in processes))
                seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in processes}
            time.sleep(0.1)
        faults = pl.read_csv(folder / "results/speed/verdicts.csv").filter(outcome="fault")["subject"]
        figures = f"{time.monotonic() - start:.0f} s | {sum(seconds.values()):.0f} s | {memory / 1e6:.0f} MB"
        return f"| {families:,} | {MODELS * ITEMS * families:,} | {figures} | {', '.join(faults)} |"


if __name__ == "__main__":
    print("| Families | Rows | Wall | CPU | Memory, all processes | Found |\n" + "| --- " * 6 + "|")
    for size in sys.argv[1:] or ["325", "1300", "2600"]:
        print(measure(int(size)), flush=True)
