"""The step that draws the figures of the grid's tests."""

from math import ceil

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter

from benchproof.core.results import Tables
from benchproof.grid.inference.terms import METHOD_NAMES, by_design
from benchproof.grid.inference.units import Units
from benchproof.grid.inference.verdict_figures import boosts_figure, overstatement_figure
from benchproof.report.dot_plot import depth
from benchproof.report.figures import BLUE, GREEN, GREY, MARKERS, ORANGE, VERMILION, Figures

# In a figure narrower than this many font sizes, nothing else fits beside a panel.
NARROW = 42
METHOD_COLOURS = {"calibrated": BLUE, "hc3": ORANGE}
SMALLEST_P = 1e-3
SINGLE_WAYS = {"samples": BLUE, "levels": GREEN, "models": ORANGE}


def draw_figures(
    tables: Tables,
    figures: Figures,
    targets: dict[str, str],
    alpha: float,
    target_boost: float,
    rule_out_boost: float,
    scale: tuple[float, float],
) -> None:
    units = Units(*scale)
    if tables["bounds"]["lead"].count():
        boosts_figure(figures, tables["bounds"], targets, units, rule_out_boost)
    if tables["overstatement"]["overstatement"].count():
        overstatement_figure(
            figures, tables["overstatement"], "-".join(targets.values()), units, rule_out_boost
        )
    if len(designs := by_design(tables["planner"]).drop_nulls("detectable_lead")):
        planner_curves(figures, designs, target_boost, units)
    forest_plot(figures, tables["effects"], targets, alpha)
    if tables["placebo_cells"]["tests"].sum():
        placebo_map(figures, tables["placebo_cells"], alpha)


def forest_plot(figures: Figures, effects: pl.DataFrame, targets: dict[str, str], alpha: float) -> None:
    models = effects["model"].unique(maintain_order=True).to_list()
    # A narrow figure has no room for names at the side, so each stands above its model's marks.
    above = _is_narrow(figures)
    labels = [figures.label(model, 0.95 if above else 0.32) for model in models]
    titles = [figures.label(level, 0.3 if above else 0.19) for level in [*targets.values(), "both together"]]
    pitch = 0.9 * depth(labels) + 1.4 if above else max(0.9 * depth(labels) + 0.3, 1.5)  # lines to a model
    below = 0.7 / pitch if above else 0.5
    caption = (
        "For comparison, the published regression: each model's effect on the target's row and column, and "
        f"on {'-'.join(targets.values())} beyond those, with {100 * (1 - alpha):g}% intervals. A filled "
        "mark is significant after Holm's adjustment. An effect is measured from the average model, so it "
        f"is {len(models) - 1}/{len(models)} of a boost, and one model's boost lowers the others' effects."
    )
    with figures.draw(
        "effects", caption, effects, figures.lines(pitch * len(models) + depth(titles) + 6)
    ) as figure:
        panels = figure.subplots(1, 3, sharex=True, sharey=True)
        for axes, term, title in zip(panels, [*targets, "cell"], titles, strict=True):
            _forest_panel(axes, effects.filter(term=term), alpha, 0.26 / pitch)
            axes.set(title=title, ylim=(len(models) - 1 + below, below - 1))
        if above:
            panels[0].set(yticks=[], zorder=1)
            look = {"va": "bottom", "in_layout": False, "bbox": {"color": "white", "pad": 0.5}}
            for row, label in enumerate(labels):
                panels[0].text(0, row - 0.6 / pitch, label, look, transform=panels[0].get_yaxis_transform())
        else:
            panels[0].set_yticks(range(len(models)), labels)
        panels[1].set_xlabel("Regression effect")
        keys = [
            Line2D([], [], color=METHOD_COLOURS[method], marker=marker, mfc="white", label=name)
            for (method, name), marker in zip(METHOD_NAMES.items(), MARKERS, strict=False)
        ]
        figure.legend(handles=keys, loc="outside lower center", ncols=2)


def _forest_panel(axes: Axes, effects: pl.DataFrame, alpha: float, gap: float) -> None:
    axes.axvline(0, color=GREY, linewidth=0.6)
    for (method, colour), marker, shift in zip(METHOD_COLOURS.items(), MARKERS, (-gap, gap), strict=False):
        rows = effects.filter(method=method)
        y = np.arange(len(rows)) + shift
        estimate, low, high, p = rows["estimate", "ci_low", "ci_high", "p_adjusted"].to_numpy().T
        axes.hlines(y, low, high, color=colour)
        for chosen, face in [(p < alpha, colour), (~(p < alpha), "white")]:
            axes.plot(estimate[chosen], y[chosen], marker, color=colour, mfc=face)
    for row in np.flatnonzero(effects.filter(method="calibrated")["estimate"].is_null()).tolist():
        middle = axes.get_yaxis_transform()
        axes.text(0.5, row, "no estimate", transform=middle, color=GREY, ha="center", va="center").set_bbox(
            {"color": "white", "pad": 1}
        )
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def placebo_map(figures: Figures, cells: pl.DataFrame, alpha: float) -> None:
    # The factor with more levels runs down the page, which can grow.
    down, across = sorted(["first_level", "second_level"], key=lambda key: -cells[key].n_unique())
    cells = cells.sort("method", down, across).with_columns(
        p_bonferroni=(pl.col("smallest_p") * pl.col("tests")).clip(upper_bound=1)
    )
    rows, columns = (cells[key].unique(maintain_order=True).to_list() for key in (down, across))
    row_labels = [figures.label(name, 0.33) for name in rows]
    column_labels = [figures.label(name, 0.6) for name in columns]
    room = figures.width * 0.6 / figures.lines(depth(column_labels) * 0.85)  # for so many upright labels
    stacked = _is_narrow(figures) or 2 * len(columns) > room
    every = ceil(len(columns) / room)
    below = 0.45 * max(len(line) for label in column_labels for line in label.splitlines())
    panel = len(rows) * (depth(row_labels) * 0.9 + 0.3) + 2
    caption = (
        "Placebo map: each cell taken in turn as the target, coloured by the smallest of its p-values after "
        f"Bonferroni's adjustment. A dot marks p < {alpha:g}, a frame the real target, and grey no test."
    )
    height = figures.lines(panel * (2 if stacked else 1) + below + 5)
    with figures.draw("placebo_map", caption, cells, height) as figure:
        panels = figure.subplots(*((2, 1) if stacked else (1, 2)), sharex=True, sharey=True)
        for axes, (method, name) in zip(panels, METHOD_NAMES.items(), strict=True):
            p, flagged, target = (
                cells.filter(method=method)[key].to_numpy().reshape(len(rows), -1)
                for key in ("p_bonferroni", "flagged", "is_target")
            )
            edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
            mesh = axes.pcolormesh(*edges, p.clip(SMALLEST_P), cmap="Blues_r", norm=LogNorm(SMALLEST_P, 1))
            axes.plot(*np.nonzero(flagged)[::-1], "o", color="black", mfc="white", mew=0.6)
            for y, x in np.argwhere(target) - 0.5:
                axes.add_patch(Rectangle((x, y), 1, 1, fill=False, color=VERMILION, lw=1.5, clip_on=False))
            axes.set(title=f"{name}: {flagged.sum()} flagged", facecolor="0.8", ylim=(len(rows) - 0.5, -0.5))
            axes.set_yticks(range(len(rows)), row_labels)
            axes.set_xticks(range(0, len(columns), every), column_labels[::every], rotation=90)
            axes.tick_params(length=0)
            axes.spines[:].set_visible(False)
        bar = figure.colorbar(
            mesh, ax=panels, location="bottom", shrink=0.7, fraction=0.2 / height, pad=0.15 / height
        )
        bar.set_label("Smallest adjusted p")
        bar.set_ticks([SMALLEST_P, 0.01, 0.1, 1], labels=[f"\u2264{SMALLEST_P:g}", "0.01", "0.1", "1"])
        bar.minorticks_off()


def planner_curves(figures: Figures, designs: pl.DataFrame, target_boost: float, units: Units) -> None:
    caption = (
        f"The smallest boost that larger studies would detect, in {units.name}, on the term where that "
        "is hardest. Each curve follows the best designs of its kind."
    )
    with figures.draw("planner", caption, designs, figures.lines(20)) as figure:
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
        axes.yaxis.set_major_formatter(lambda size, _: f"{size * units.factor:.3g}")
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        if usd := designs.select(pl.sum("cost_usd") / pl.sum("calls")).item():
            top = axes.secondary_xaxis("top", (lambda x: np.multiply(x, usd), lambda x: np.divide(x, usd)))
            top.set_xlabel("Cost in US dollars")
            top.xaxis.set(major_formatter="{x:,.10g}", minor_formatter=NullFormatter())
        figure.legend(loc="outside lower center", ncols=2 if _is_narrow(figures) else 4)


def _frontier(designs: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The designs, given cheapest first, that beat every cheaper one."""
    best = designs.filter(pl.col("detectable_lead") == pl.col("detectable_lead").cum_min())
    return best["calls"], best["detectable_lead"]


def _is_narrow(figures: Figures) -> bool:
    return figures.width * 72 / figures.font_size < NARROW
