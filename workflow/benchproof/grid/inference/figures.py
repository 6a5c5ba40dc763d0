"""The step that draws the figures of the grid's tests."""

from functools import partial

import numpy as np
import polars as pl
from matplotlib.ticker import EngFormatter, NullFormatter

from benchproof.core.results import Tables
from benchproof.grid.drawings.table import LEVELS
from benchproof.grid.inference.grid import GridSettings
from benchproof.grid.inference.planner import by_design
from benchproof.grid.inference.regressions import METHOD_NAMES
from benchproof.report.dot_plot import DotPlot
from benchproof.report.figures import BLUE, GREEN, GREY, MARKERS, ORANGE, VERMILION, Figures
from benchproof.report.heat_map import HeatMap

SMALLEST_P = 1e-3
SINGLE_WAYS = {"samples": BLUE, "levels": GREEN, "models": ORANGE}
METHOD = pl.col("method").replace(METHOD_NAMES)


def draw_figures(tables: Tables, figures: Figures, settings: GridSettings) -> None:
    units, famous, places = settings.units, settings.famous, ", on ".join(settings.places.values())
    term = pl.col("term").replace(settings.targets | {"cell": "both together"})
    plot = partial(DotPlot, ["model"], from_zero=True, form=units.tick)
    margin = {"The size that would matter": settings.rule_out_boost}

    caption = (
        f"Each model's boost, or how much further ahead of the other models it is than usual: on {places}. "
        "The intervals allow for luck and for difficulty, and a diamond marks a boost that neither explains."
    )
    boosts = tables["bounds"].select(
        "model", "term", "found", boost="lead", ci_low="boost_low", ci_high="boost_high"
    )
    dots = plot("boost", f"Boost, in {units.unit}", marked="found", panel=term, guides=margin)
    dots.draw(figures, "boosts", caption, boosts)

    caption = (
        f"By how much {famous} overstates each model: how much further ahead of the other models it is there "
        "than on the control prompts. A diamond marks a fault."
    )
    ranked = tables["overstatement"].sort(
        "overstatement", descending=True, nulls_last=True, maintain_order=True
    )
    dots = plot("overstatement", f"Overstatement, in {units.unit}", marked="overstated", guides=margin)
    dots.draw(figures, "overstatement", caption, ranked)

    caption = (
        f"For comparison, the published regression: each model's effect on {places}, with "
        f"{100 * (1 - settings.alpha):g}% intervals. A filled mark is significant after Holm's adjustment. "
        "An effect is measured from the average model, so one model's boost lowers the others' effects."
    )
    is_significant = pl.col("p_adjusted") < settings.alpha
    dots = plot("estimate", "Regression effect", series=METHOD, marked=is_significant, panel=term)
    dots.draw(figures, "effects", caption, tables["effects"])

    _placebo_map(figures, tables["placebo_cells"])
    if len(designs := by_design(tables["planner"]).drop_nulls("detectable_lead")):
        _planner_curves(figures, designs, settings)


def _placebo_map(figures: Figures, cells: pl.DataFrame) -> None:
    # The factor with more levels runs down the page, which can grow.
    down, across = sorted(LEVELS, key=lambda key: -cells[key].n_unique())
    p = (pl.col("smallest_p") * pl.col("tests")).clip(upper_bound=1)
    caption = (
        "Placebo tests: each prompt is treated in turn as the famous one, and shows the smallest of its "
        "p-values after Bonferroni's adjustment. The famous prompt itself is framed."
    )
    HeatMap(
        down,
        across,
        -pl.col("p_bonferroni").clip(SMALLEST_P).log10(),
        "Smallest adjusted p",
        _p_of,
        framed="is_target",
        panel=pl.format("{}: {} flagged", METHOD, pl.sum("flagged").over("method")),
        limits=(0, -np.log10(SMALLEST_P)),
        colours="Blues",
    ).draw(figures, "placebo_map", caption, cells.sort("method", down, across).with_columns(p_bonferroni=p))


def _p_of(negative_log: float) -> str:
    p = 10**-negative_log
    return f"\u2264{SMALLEST_P:g}" if np.isclose(p, SMALLEST_P) else f"{p:.{1 if p < 0.1 else 2}g}"


def _planner_curves(figures: Figures, designs: pl.DataFrame, settings: GridSettings) -> None:
    caption = (
        f"The smallest boost that larger studies would detect, in {settings.units.unit}, wherever it lies. "
        "Each curve follows the best designs of its kind, and planner.csv lists them all."
    )
    keys = ["Best mix", *(f"More {way}" for way in SINGLE_WAYS), "Goal", "This study", "Cheapest"]
    with figures.draw("planner", caption, designs, figures.lines(17), keys) as figure:
        axes = figure.subplots()
        axes.plot(*_frontier(designs), color=GREY, label="Best mix")
        for (way, colour), marker in zip(SINGLE_WAYS.items(), MARKERS, strict=False):
            if way in designs["grows"]:
                curve = _frontier(designs.filter(pl.col("grows").is_in(["nothing", way])))
                axes.plot(*curve, color=colour, marker=marker, label=f"More {way}")
        axes.axhline(settings.target_boost, color=VERMILION, linestyle="--", label="Goal")
        if len(present := designs.filter(grows="nothing")):
            axes.plot(*_frontier(present), "kD", markersize=4, label="This study")
        if len(cheapest := designs.filter("reaches_target").head(1)):
            axes.plot(*_frontier(cheapest), "k*", markersize=9, label="Cheapest")
        axes.set(xscale="log", xlabel="Calls", ylabel="Detectable boost", ylim=(0, None))
        axes.yaxis.set_major_formatter(lambda size, _: settings.units.tick(size))
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        if usd := designs.select(pl.sum("cost_usd") / pl.sum("calls")).item():
            top = axes.secondary_xaxis("top", (lambda x: np.multiply(x, usd), lambda x: np.divide(x, usd)))
            top.set_xlabel("Cost in US dollars")
            top.xaxis.set(major_formatter="{x:,.10g}", minor_formatter=NullFormatter())


def _frontier(designs: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The designs, given cheapest first, that beat every cheaper one."""
    best = designs.filter(pl.col("detectable_lead") == pl.col("detectable_lead").cum_min())
    return best["calls"], best["detectable_lead"]
