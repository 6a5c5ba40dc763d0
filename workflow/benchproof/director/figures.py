"""The audit's figures."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.core.wording import percent
from benchproof.director.film.items import QC_TASKS, TITLES
from benchproof.director.probes.catalogue import KIND_TITLES, PROBES
from benchproof.director.probes.rates import ORDER
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap

NON_ANSWER = "(best non-answer)"
MOST_SCORERS = 10
TITLE, IS_QC = pl.col("task").replace(TITLES), pl.col("task").is_in(QC_TASKS)


def draw_figures(tables: Tables, figures: Figures) -> None:
    summary = tables["summary"].drop_nulls("score")
    _probes(figures, tables["probes"].filter(pl.col("trials") > 0))
    _leaderboard(figures, "leaderboard", _with_empty_handed(summary.filter(~IS_QC), tables["empty_handed"]))
    # QC has exact checks only, so one scorer stands for all.
    inspected = summary.filter(IS_QC).with_columns(scorer=pl.lit("exact checks only"))
    _leaderboard(figures, "qc_leaderboard", inspected.unique(["task", "model"], maintain_order=True))
    DotPlot(
        ["check"],
        "accuracy_when_decided",
        "Accuracy on the checks that it decided",
        series="scorer",
        beside={"Abstained": pl.when(pl.col("abstained") > 0).then(pl.col("abstained") / pl.col("rows"))},
        form=as_percent,
        limits=(0, 1),
    ).draw(
        figures,
        "scorer_accuracy",
        "Each scorer's accuracy on the labelled checks that it decided, with exact 95% intervals.",
        tables["rubric_audit"]
        .filter(pl.col("decided") > 0)
        .with_columns(ci_low="decided_low", ci_high="decided_high"),
    )
    # A user's checks each have a name of their own, too many to set side by side.
    HeatMap(
        pl.format("{}, {}", "model", "scorer"),
        "check",
        "points_lost",
        "Points lost",
        "{:.0f}".format,
        panel=TITLE,
        colours="Blues",
    ).draw(
        figures,
        "points_lost",
        "Points of 100 lost to each sub-check, by model and scorer.",
        tables["points_lost"]
        .filter(~IS_QC, pl.col("task").is_in([*TITLES]))
        .sort("task", "model", "scorer", "check"),
    )
    errors = {"false_alarms": "False alarms on decoys", "misses": "Misses on twins"}
    DotPlot(
        ["model"],
        "rate",
        "Errors",
        series=pl.col("measure").replace(errors),
        panel=TITLE,
        form=as_percent,
        limits=(0, 1),
    ).draw(
        figures,
        "qc_errors",
        "Each model's errors as an inspector, with exact 95% intervals.",
        tables["qc"].filter(pl.col("measure").is_in([*errors])),
    )


def _with_empty_handed(summary: pl.DataFrame, empty_handed: pl.DataFrame) -> pl.DataFrame:
    best = empty_handed.group_by("task", "scorer", maintain_order=True).agg(
        pl.max("score"), model=pl.lit(NON_ANSWER)
    )
    return pl.concat(
        [summary, best.join(summary, ["task", "scorer"], "semi", maintain_order="left")], how="diagonal"
    )


def _leaderboard(figures: Figures, name: str, scores: pl.DataFrame) -> None:
    ranked = scores.sort("task", -pl.mean("score").round(9).over("model"), "model", "scorer")
    DotPlot(["model"], "score", "Score", series="scorer", panel=TITLE, limits=(0, 1)).draw(
        figures, name, "Each model's mean score on each task, with 95% intervals.", ranked
    )


def _probes(figures: Figures, probes: pl.DataFrame) -> None:
    """A grid of rates, since a scorer's faults are read from their pattern."""
    worst = probes.sort("rate", descending=True, maintain_order=True)["scorer"].unique(maintain_order=True)
    caption = "How often each probe fooled each scorer."
    caption += f" Only the {MOST_SCORERS} most often fooled are shown." * (len(worst) > MOST_SCORERS)
    shown = probes.filter(pl.col("scorer").is_in(worst.head(MOST_SCORERS).implode()))
    title = pl.col("probe").replace({name: probe.title for name, probe in PROBES.items()})
    kind = pl.col("kind").replace(KIND_TITLES)
    HeatMap(title, "scorer", "rate", "Fooled", percent, panel=kind, limits=(0, 1), colours="Oranges").draw(
        figures, "probes", caption, shown.sort(pl.col("kind").cast(pl.Enum([*KIND_TITLES])), ORDER, "scorer")
    )
