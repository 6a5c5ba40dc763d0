"""From a user's table of scores to its findings."""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchproof.grid.import_scores import import_scores
from benchproof.grid.inference.analysis import analyse
from benchproof.grid.inference.grid import GridSettings
from benchproof.grid.inference.questions import TUNED
from support.study import words_of

TARGETS = {"animal": "pelican", "vehicle": "bicycle"}
ON_TARGET = (pl.col("animal") == "pelican") & (pl.col("vehicle") == "bicycle")


def made_up_scores(models=5, animals=6, vehicles=5, samples=3, mean=3.0, sd=0.15, seed=0):
    """Models m0, m1, ..., none better than another at anything."""
    names = {
        "model": [f"m{n}" for n in range(models)],
        "animal": ["pelican", *(f"a{n}" for n in range(1, animals))],
        "vehicle": ["bicycle", *(f"v{n}" for n in range(1, vehicles))],
        "sample": range(samples),
    }
    table = pl.DataFrame(list(product(*names.values())), list(names), orient="row")
    return table.with_columns(score=np.random.default_rng(seed).normal(mean, sd, len(table)).clip(1, 5))


def shifted(scores, by, *where, **equal):
    return scores.with_columns(
        pl.when(*where, **equal).then(pl.col("score") + by).otherwise("score").clip(1, 5).alias("score")
    )


def imported(table):
    factors = [{"name": name, "target": target, "levels": []} for name, target in TARGETS.items()]
    with TemporaryDirectory() as folder:
        scores = import_scores(table, Path(folder, "notes.json"), factors, (1, 5))["scores"]
    return {"scores": scores.drop("simulated")}


class Analysis:
    def __init__(self, folder, table, costs=None, target_boost=0.5):
        if isinstance(table, pl.DataFrame):
            table.write_csv(folder / "table.csv")
            table = folder / "table.csv"
        tables = imported(table) | ({} if costs is None else {"costs": costs})
        self.findings = analyse(tables, GridSettings((1, 5), 0.5, 0.05, 0.8, TARGETS, target_boost))
        self.tables = self.findings.tables
        self.verdicts = {
            each.subject: each.outcome for each in self.findings.verdicts if each.question == TUNED
        }
        self.text = words_of(self.findings)

    def __getitem__(self, name):
        return self.tables[name]
