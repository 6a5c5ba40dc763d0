"""The step that draws the figures of the grid's tests."""

from functools import partial

import numpy as np
import polars as pl
from matplotlib.ticker import EngFormatter, NullFormatter

from benchproof.core.results import Tables
from benchproof.core.scale import Scale
from benchproof.grid.inference.terms import METHOD_NAMES, by_design
from benchproof.report.dot_plot import DotPlot
from benchproof.report.figures import BLUE, GREEN, GREY, MARKERS, ORANGE, VERMILION, Figures
from benchproof.report.heat_map import HeatMap

SMALLEST_P = 1e-3
SINGLE_WAYS = {"samples": BLUE, "levels": GREEN, "models": ORANGE}
METHOD = pl.col("method").replace(METHOD_NAMES)


def draw_figures(
    tables: Tables,
    figures: Figures,
    targets: dict[str, str],
    alpha: float,
    target_boost: float,
    rule_out_boost: float,
    scale: tuple[float, float],
) -> None:
    units, famous = Scale(*scale), "-".join(targets.values())
    term = pl.col("term").replace(targets | {"cell": "both together"})
    plot = partial(
        DotPlot,
        ["model"],
        from_zero=True,
        form=units.tick,
        guides={"The size that would matter": rule_out_boost},
    )
    plot("boost", f"Boost, in {units.unit}", marked="found", panel=term).draw(
        figures,
        "boosts",
        f"Each model's boost over the other models: on all {' prompts, on all '.join(targets.values())} "
        f"prompts, and on {famous} beyond those. The intervals allow for luck and for difficulty. "
        "A diamond marks a boost beyond both.",
        tables["bounds"].select(
            "model", "term", "found", boost="lead", ci_low="boost_low", ci_high="boost_high"
        ),
    )
    plot("overstatement", f"Overstatement, in {units.unit}", marked="overstated").draw(
        figures,
        "overstatement",
        f"By how much {famous} overstates each model: how far it is ahead of the other models there, "
        "less how far on the controls. A diamond marks a fault.",
        tables["overstatement"].sort("overstatement", descending=True, nulls_last=True, maintain_order=True),
    )
    models = tables["effects"]["model"].n_unique()
    DotPlot(
        ["model"],
        "estimate",
        "Regression effect",
        series=METHOD,
        marked=pl.col("p_adjusted") < alpha,
        panel=term,
        from_zero=True,
    ).draw(
        figures,
        "effects",
        "For comparison, the published regression: each model's effect on the target's row and column, and "
        f"on {famous} beyond those, with {100 * (1 - alpha):g}% intervals. A filled mark is significant "
        "after Holm's adjustment. An effect is measured from the average model, "
        f"so it is {models - 1}/{models} of a boost, and one model's boost lowers the others' effects.",
        tables["effects"],
    )
    placebo_map(figures, tables["placebo_cells"])
    if len(designs := by_design(tables["planner"]).drop_nulls("detectable_lead")):
        planner_curves(figures, designs, target_boost, units)


def placebo_map(figures: Figures, cells: pl.DataFrame) -> None:
    # The factor with more levels runs down the page, which can grow.
    down, across = sorted(["first_level", "second_level"], key=lambda key: -cells[key].n_unique())
    p = (pl.col("smallest_p") * pl.col("tests")).clip(upper_bound=1)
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
    ).draw(
        figures,
        "placebo_map",
        "Placebo map: each cell taken in turn as the target, with the smallest of its p-values after "
        "Bonferroni's adjustment. The real target is framed.",
        cells.sort("method", down, across).with_columns(p_bonferroni=p),
    )


def _p_of(surprise: float) -> str:
    p = 10**-surprise
    return f"\u2264{SMALLEST_P:g}" if np.isclose(p, SMALLEST_P) else f"{p:.{1 if p < 0.1 else 2}g}"


def planner_curves(figures: Figures, designs: pl.DataFrame, target_boost: float, units: Scale) -> None:
    caption = (
        f"The smallest boost that larger studies would detect, in {units.unit}, on the term where that "
        "is hardest. Each curve follows the best designs of its kind."
    )
    keys = ["Best mix", *(f"More {way}" for way in SINGLE_WAYS), "Target", "This study", "Cheapest"]
    with figures.draw("planner", caption, designs, figures.lines(17), keys) as figure:
        axes = figure.subplots()
        axes.plot(*_frontier(designs), color=GREY, label="Best mix")
        for (way, colour), marker in zip(SINGLE_WAYS.items(), MARKERS, strict=False):
            if way in designs["grows"]:
                curve = _frontier(designs.filter(pl.col("grows").is_in(["nothing", way])))
                axes.plot(*curve, color=colour, marker=marker, label=f"More {way}")
        axes.axhline(target_boost, color=VERMILION, linestyle="--", label="Target")
        for chosen, marker, label in [
            (designs.filter(grows="nothing"), "D", "This study"),
            (designs.filter("reaches_target").head(1), "*", "Cheapest"),
        ]:
            if len(chosen):
                axes.plot(*_frontier(chosen), f"k{marker}", markersize=9 if marker == "*" else 4, label=label)
        axes.set(xscale="log", xlabel="Calls", ylabel="Detectable boost", ylim=(0, None))
        axes.yaxis.set_major_formatter(lambda size, _: units.tick(size))
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        if usd := designs.select(pl.sum("cost_usd") / pl.sum("calls")).item():
            top = axes.secondary_xaxis("top", (lambda x: np.multiply(x, usd), lambda x: np.divide(x, usd)))
            top.set_xlabel("Cost in US dollars")
            top.xaxis.set(major_formatter="{x:,.10g}", minor_formatter=NullFormatter())


def _frontier(designs: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The designs, given cheapest first, that beat every cheaper one."""
    best = designs.filter(pl.col("detectable_lead") == pl.col("detectable_lead").cum_min())
    return best["calls"], best["detectable_lead"]
