"""Runs the steps from a table of scores to its findings, as their rules would."""

from itertools import product

import numpy as np
import polars as pl

from benchproof.core.results import Result
from benchproof.grid.import_scores import import_scores
from benchproof.grid.inference.analysis import analyse_scores
from benchproof.grid.inference.findings import summarise
from benchproof.grid.inference.planning import plan_designs
from benchproof.grid.inference.terms import load_tables

TARGETS = {"animal": "pelican", "vehicle": "bicycle"}
ANALYSIS = ["effects", "bounds", "verdicts", "placebo", "placebo_cells"]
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


class Analysis:
    def __init__(self, folder, table, costs=None, target_boost=0.5):
        if isinstance(table, pl.DataFrame):
            table.write_csv(folder / "table.csv")
            table = folder / "table.csv"
        scores, alarms, variances, planner = (
            folder / f"{name}.csv" for name in ("scores", "alarms", "variances", "planner")
        )
        first, again = ([place / f"{name}.csv" for name in ANALYSIS] for place in (folder, folder / "again"))
        levels = {"alpha": 0.05, "power": 0.8}
        factors = [{"name": name, "target": target, "levels": []} for name, target in TARGETS.items()]
        import_scores(table, scores, factors, (1, 5))
        analyse_scores(
            scores, first, alarms, again, TARGETS, levels | {"rule_out_boost": 0.5, "scale": (1, 5)}
        )
        goal = levels | {"boost": target_boost}
        plan_designs(scores, folder / "verdicts.csv", variances, planner, TARGETS, goal, costs or [])
        self.paths = [*first, alarms, variances, planner]
        summarise(self.paths, again, folder / "findings.json", TARGETS, **levels, target_boost=target_boost)
        self.tables, self.again = load_tables(self.paths), load_tables(again)
        self.findings = Result.load(folder / "findings.json")
        self.verdicts = dict(self["verdicts"]["model", "verdict"].rows())
        self.text = " ".join([*self.findings.verdicts, *self.findings.notes, *self.findings.limits])

    def __getitem__(self, name):
        return self.tables[name]
