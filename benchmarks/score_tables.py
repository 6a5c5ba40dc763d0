"""The audit of scores: its speed beside truescore's, its growth, and its error rates.

Run: python benchmarks/score_tables.py speed NQ301_CSV TRUESCORE | growth | errors NQ301_CSV | shared | judges
"""

import shutil
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from measuring import measured

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from benchproof.checks.comparison import boards_in
from benchproof.checks.corrected import corrected
from benchproof.sources.read import read_logs
from scores.studies import (
    corrected_rates,
    gate_rates,
    labelled_gate_rates,
    missed_judge_rates,
    shared_item_rates,
    weighted_gate_rates,
)

SEED = 2027


def speed(folder: Path, answers: str, rival: str) -> None:
    """Two of the models, with labels on a third of the items. The commands take turns."""
    rows = pl.read_csv(answers).with_columns(label=pl.when(pl.col("item") % 3 == 0).then("label"))
    old, new = rows.partition_by("model")[:2]
    for name, table in {"old": old, "new": new, "both": old.join(new, "item")}.items():
        table.write_csv(folder / f"{name}.csv")
    ours = str(Path(sys.executable).with_name("benchproof"))
    commands = {
        "benchproof compare": [ours, "compare", "old.csv", "new.csv"],
        "truescore compare": [rival, "compare", "both.csv", "--judge-a", "score", "--judge-b", "score_right"],
        "benchproof audit": [ours, "audit", "old.csv"],
        "truescore audit": [
            rival,
            "audit",
            "old.csv",
            "--judge",
            "score",
            "--gold",
            "label",
            "--html",
            "r.html",
        ],
    }
    times = {name: [] for name in commands}
    for _, (name, command) in product(range(7), commands.items()):
        shutil.rmtree(folder / "results", ignore_errors=True)
        start = time.monotonic()
        ran = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        times[name].append(time.monotonic() - start)
        assert ran.stdout, ran.stderr
    print(*(f"{name}: {median(each):.2f} s" for name, each in times.items()), sep="\n")


def growth(folder: Path) -> None:
    rng = np.random.default_rng(SEED)
    for items in (14_000, 140_000):
        model, item = np.indices((30, items)).reshape(2, -1)
        right = rng.logistic(size=len(item)) < model / 15 + rng.normal(size=items)[item]
        pl.DataFrame({"model": model, "task": item % 57, "item": item, "score": 1 * right}).write_csv(
            folder / "t.csv"
        )
        print(f"30 models by {items:,} items in 57 tasks:", measured(folder, "audit", "t.csv"), flush=True)


def errors(_: Path, answers: str) -> None:
    rng = np.random.default_rng(SEED)
    print("items, discordant | passes a drop of the margin | fails an equal run")
    for items, share in product((20, 50, 100, 200, 500, 1000), (0.05, 0.1, 0.3)):
        passes, fails = (
            gate_rates(rng, 4000, items, share, 0.05)[0],
            gate_rates(rng, 4000, items, share, 0)[1],
        )
        print(items, share, f"| {passes:.1%} | {fails:.1%}", flush=True)
    print("items with weights | passes a drop of the margin | fails an equal run")
    own = np.random.default_rng(20261231)
    for items in (20, 100, 500, 2000):
        passes, fails = (weighted_gate_rates(own, 1000, items, drop) for drop in (0.05, 0))
        print(items, f"| {passes[0]:.1%} | {fails[1]:.1%}", flush=True)
    print("labelled items, true rate | coverage | false leads")
    for labelled, rate in product((30, 100, 300), (0.1, 0.5, 0.8, 0.95)):
        print(
            labelled,
            rate,
            "| {:.1%} | {:.1%}".format(*corrected_rates(rng, 1000, labelled, rate)),
            flush=True,
        )
    print("labelled items of 500, the grader's gift | passes a drop of the margin | fails an equal run")
    for labelled, gift in product((20, 100, 300), (0, 0.3)):
        passes, fails = (labelled_gate_rates(rng, 400, labelled, drop, gift) for drop in (0.05, 0))
        print(labelled, gift, f"| {passes[0]:.1%} | {fails[1]:.1%}", flush=True)
    rows, covered = pl.read_csv(answers).select("model", "item", "score", "label"), []
    truth = dict(rows.group_by("model").agg(pl.mean("label")).rows())
    for seed in range(200):
        chosen = pl.col("item").is_in(rows["item"].unique().sort().sample(100, seed=SEED + seed).implode())
        (board,) = boards_in(read_logs([rows.with_columns(label=pl.when(chosen).then("label"))]))
        ends = corrected(board).table(board)["model", "ci_low", "ci_high"].rows()
        covered += [low <= truth[model] <= high for model, low, high in ends]
    print(f"NQ301, 100 labelled items: {np.mean(covered):.1%} of intervals hold people's full rate")


def shared(_: Path) -> None:
    rng = np.random.default_rng(SEED + 1)
    print("items, tasks, likeness | coverage | fails an equal run | ids taken for the same item")
    for (items, tasks), likeness in product([(5, 40), (20, 2), (60, 4), (100, 10)], (0, 0.2, 0.8)):
        rates = shared_item_rates(rng, 400, items, tasks, likeness)
        print(items, tasks, likeness, "| {:.1%} | {:.1%} | {:.1%}".format(*rates), flush=True)


def judges(_: Path) -> None:
    rng = np.random.default_rng(SEED + 3)
    print("share that the harsh judge missed | coverage | false leads")
    for missed in (0, 0.5, 0.9, 1):
        print(missed, "| {:.1%} | {:.1%}".format(*missed_judge_rates(rng, 1000, missed)), flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        jobs = {"speed": speed, "growth": growth, "errors": errors, "shared": shared, "judges": judges}
        jobs[sys.argv[1]](Path(scratch), *sys.argv[2:])
