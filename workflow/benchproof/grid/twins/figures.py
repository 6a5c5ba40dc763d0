"""The figures of a study of twins."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from benchproof.core.data import Data
from benchproof.core.results import Tables
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.view import twin_scores
from benchproof.report.dot_plot import DotPlot, name_rows
from benchproof.report.figures import BLUE, GREY, VERMILION, Figures, depth

MOST_MODELS = 40
MOST_PROMPTS = 4


def draw_figures(figures: Figures, tables: Tables, data: Data, settings: Criteria) -> None:
    tables = tables | twin_scores(data)
    table = tables["twins"].drop_nulls("gap")
    if table.is_empty():
        return
    settings = settings.covering(tables["scores"])
    table = table.sort("excess", "gap", descending=True, nulls_last=True, maintain_order=True)
    table = table.with_columns(
        found=((pl.col("p_adjusted") <= settings.alpha) & (pl.col("excess") > 0)).fill_null(False)
    )
    _gaps(figures, table, settings)
    families = tables["twin_families"].filter(pl.col("control_for").is_null())
    if families["family"].n_unique() <= MOST_PROMPTS:
        _among_twins(figures, tables["scores"], families, table.head(MOST_MODELS), settings)
    else:
        _against_twins(figures, table, settings)


def _gaps(figures: Figures, table: pl.DataFrame, criteria: Criteria) -> None:
    parts = [
        table.select(
            "model",
            "found",
            measure=pl.lit(name.capitalize()),
            estimate=name,
            ci_low=f"{name}_low",
            ci_high=f"{name}_high",
        )
        for name in ("gap", "excess")
        if table[name].count()
    ]
    DotPlot(
        ["model"],
        "estimate",
        criteria.units.unit.capitalize(),
        marked="found",
        panel="measure",
        guides={"The size that would matter": criteria.rule_out_boost},
        from_zero=True,
        form=criteria.units.tick,
    ).draw(
        figures,
        "twin_gaps",
        "Each model's gap (its famous score less the twins') and excess (the part that the twins' difficulty "
        "does not explain), with 95% intervals. A diamond marks an excess beyond luck.",
        pl.concat(parts),
    )


def _among_twins(
    figures: Figures, scores: pl.DataFrame, families: pl.DataFrame, table: pl.DataFrame, criteria: Criteria
) -> None:
    models, names = table["model"].to_list(), families["family"].unique(maintain_order=True).to_list()
    items = (
        scores.drop_nulls("score")
        .filter(pl.col("family").is_in(names), pl.col("model").is_in(models))
        .group_by("family", "model", "famous", item=pl.when(~pl.col("famous")).then("item"))
        .agg(pl.col("score").mean())
        .sort("family", "model", "famous", "item")
    )
    labels = [figures.clipped(model) for model in models]
    caption = "Each model's mean score on the famous prompt (a diamond) and on each of its twins (dots)."
    with figures.draw(
        "twin_scores",
        caption,
        items,
        figures.lines(len(labels) * depth(labels) * 1.6 + 5),
        ["Twin", "Famous prompt"],
    ) as figure:
        panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
        for axes, name in zip(panels, names, strict=True):
            own = items.filter(family=name).with_columns(
                row=pl.col("model").cast(pl.Enum(models)).to_physical()
            )
            famous, twins = own.filter("famous"), own.filter(~pl.col("famous"))
            rows = twins["row"].to_numpy() + np.random.default_rng(0).uniform(-0.25, 0.25, len(twins))
            axes.plot(twins["score"], rows, "o", color=BLUE, alpha=0.45, markeredgewidth=0, label="Twin")
            axes.plot(famous["score"], famous["row"], "D", color="black", markersize=5, label="Famous prompt")
            name_rows(axes, labels)
            axes.set_title(figures.clipped(name, 0.7 / len(names), 2))
            _score_axis(axes, criteria)
            axes.set_xticks(np.linspace(*criteria.scale, 5 if len(names) < 3 else 3))


def _against_twins(figures: Figures, table: pl.DataFrame, criteria: Criteria) -> None:
    data = table.select(
        "model", "twin_score", "famous_score", "found", expected=pl.col("famous_score") - pl.col("excess")
    )
    caption = (
        "Each model's score on the famous items against its score on the twins. On the dotted line they "
        "are equal."
    )
    if data["expected"].count():
        caption += (
            " A grey bar marks what the study predicts for the model, and the stem from it is the excess."
        )
    with figures.draw("twin_scores", caption, data, figures.width * 0.65) as figure:
        axes = figure.subplots()
        axes.axline((criteria.scale[0],) * 2, slope=1, color=GREY, linestyle=":", linewidth=0.8)
        known = data.drop_nulls("expected")
        axes.vlines(known["twin_score"], known["expected"], known["famous_score"], color=GREY, linewidth=0.6)
        axes.plot(known["twin_score"], known["expected"], "_", color=GREY, markersize=7)
        for found, marker, colour in ((False, "o", BLUE), (True, "D", VERMILION)):
            axes.plot(*data.filter(found=found).select("twin_score", "famous_score"), marker, color=colour)
        for model, twins, famous, *_ in data.filter("found").head(5).rows():
            axes.annotate(
                figures.clipped(model),
                (twins, famous),
                (0, 5),
                textcoords="offset points",
                ha="center",
                color=VERMILION,
            )
        _score_axis(axes, criteria)
        axes.set(xlabel="Score on the twins", ylabel="Score on the famous items", ylim=axes.get_xlim())
        axes.yaxis.set_major_formatter(PercentFormatter(1) if criteria.units.in_shares else "{x:g}")


def _score_axis(axes: Axes, criteria: Criteria) -> None:
    axes.set_xlim(criteria.scale[0] - criteria.units.span / 25, criteria.scale[1] + criteria.units.span / 25)
    axes.xaxis.set_major_formatter(PercentFormatter(1) if criteria.units.in_shares else "{x:g}")
