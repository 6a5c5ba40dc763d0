"""The audit's figures."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.core.wording import percent
from benchproof.director.film.findings import MEASURES
from benchproof.director.film.items import QC_TASKS, TITLES
from benchproof.director.probes import rates
from benchproof.director.probes.catalogue import KIND_TITLES
from benchproof.director.rubric import with_totals
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap

NON_ANSWER = "(best non-answer)"
MOST_SCORERS = 10
TASK, IS_QC = pl.col("task").replace(TITLES), pl.col("task").is_in(QC_TASKS)


def draw_figures(tables: Tables, figures: Figures) -> None:
    _probes(figures, tables["probes"].filter(pl.col("trials") > 0))
    _leaderboards(figures, tables["summary"].drop_nulls("score"), tables["empty_handed"])
    _accuracy(figures, with_totals(tables).filter(pl.col("decided") > 0))
    # A user's checks each have a name of their own, too many to set side by side.
    _points_lost(figures, tables["points_lost"].filter(~IS_QC, pl.col("task").is_in([*TITLES])))
    _inspections(figures, tables["qc"].filter(pl.col("measure").is_in(["false_alarms", "misses"])))


def _probes(figures: Figures, probes: pl.DataFrame) -> None:
    """A grid of rates, since a scorer's faults are read from their pattern."""
    worst = probes.sort("rate", descending=True, maintain_order=True)["scorer"].unique(maintain_order=True)
    caption = "How often each probe fooled each check or scorer."
    caption += f" Only the {MOST_SCORERS} most often fooled are shown." * (len(worst) > MOST_SCORERS)
    shown = probes.filter(pl.col("scorer").is_in(worst.head(MOST_SCORERS).implode()))
    shown = shown.sort(pl.col("kind").cast(pl.Enum([*KIND_TITLES])), rates.ORDER, "scorer")
    kind = pl.col("kind").replace(KIND_TITLES)
    plot = HeatMap(
        rates.TITLE, "scorer", "rate", "Fooled", percent, panel=kind, limits=(0, 1), colours="Oranges"
    )
    plot.draw(figures, "probes", caption, shown)


def _leaderboards(figures: Figures, summary: pl.DataFrame, non_answers: pl.DataFrame) -> None:
    best = non_answers.group_by("task", "scorer").agg(pl.max("score"), model=pl.lit(NON_ANSWER))
    graded = pl.concat(
        [summary.filter(~IS_QC), best.join(summary, ["task", "scorer"], "semi")], how="diagonal"
    )
    # QC has exact checks only, so one scorer stands for all.
    inspected = (
        summary.filter(IS_QC).with_columns(scorer=pl.lit("exact checks only")).unique(["task", "model"])
    )
    plot = DotPlot(["model"], "score", "Score", series="scorer", panel=TASK, form=as_percent, limits=(0, 1))
    for name, scores in {"leaderboard": graded, "qc_leaderboard": inspected}.items():
        ranked = scores.sort("task", -pl.mean("score").round(9).over("model"), "model", "scorer")
        plot.draw(figures, name, "Each model's mean score on each task, with 95% intervals.", ranked)


def _accuracy(figures: Figures, rows: pl.DataFrame) -> None:
    plot = DotPlot(
        ["check"],
        "accuracy_when_decided",
        "Accuracy on the checks that it decided",
        bounds=("decided_low", "decided_high"),
        series="scorer",
        beside={"Abstained": pl.when(pl.col("abstained") > 0).then(pl.col("abstained") / pl.col("rows"))},
        form=as_percent,
        limits=(0, 1),
    )
    caption = "Each scorer's accuracy on the labelled checks that it decided, with exact 95% intervals."
    plot.draw(figures, "scorer_accuracy", caption, rows)


def _points_lost(figures: Figures, rows: pl.DataFrame) -> None:
    run = pl.format("{}, {}", "model", "scorer")
    plot = HeatMap(run, "check", "points_lost", "Points lost", "{:.0f}".format, panel=TASK, colours="Blues")
    caption = "How many points of 100 each check cost each model, under each scorer."
    plot.draw(figures, "points_lost", caption, rows.sort("task", "model", "scorer", "check"))


def _inspections(figures: Figures, rows: pl.DataFrame) -> None:
    measure = pl.col("measure").replace(MEASURES)
    plot = DotPlot(["model"], "rate", "Errors", series=measure, panel=TASK, form=as_percent, limits=(0, 1))
    plot.draw(figures, "qc_errors", "Each model's errors in judging frames, with exact 95% intervals.", rows)
