"""The figures behind the verdicts. They show the verdicts' own numbers."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from benchproof.grid.inference.units import Units
from benchproof.report.dot_plot import clipped, depth, dots, name_rows, text_lines
from benchproof.report.figures import GREY, Figures

MARGIN = "The dashed line is the size that would matter, and a diamond marks a fault."


def boosts_figure(
    figures: Figures, bounds: pl.DataFrame, targets: dict[str, str], units: Units, margin: float
) -> None:
    shown = bounds.select("model", "term", "found", boost="lead", ci_low="boost_low", ci_high="boost_high")
    labels = [clipped(figures.label(model, 0.3)) for model in shown["model"].unique(maintain_order=True)]
    titles = [figures.label(level, 0.19) for level in [*targets.values(), "both together"]]
    caption = (
        f"Each model's boost over the other models: on all {' prompts, on all '.join(targets.values())} "
        f"prompts, and on {'-'.join(targets.values())} beyond those. The intervals allow for luck and for "
        f"difficulty. {MARGIN}"
    )
    with figures.draw(
        "boosts", caption, shown, figures.lines(1.6 * text_lines(labels) + depth(titles) + 5)
    ) as figure:
        panels = figure.subplots(1, 3, sharex=True, sharey=True)
        for axes, term, title in zip(panels, [*targets, "cell"], titles, strict=True):
            _panel(axes, shown.filter(term=term), "boost", "found", labels, units, margin)
            axes.set_title(title)
            axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        figure.supxlabel(figures.label(f"Boost, in {units.name}", 0.9), size="medium")


def overstatement_figure(
    figures: Figures, table: pl.DataFrame, famous: str, units: Units, margin: float
) -> None:
    table = table.sort("overstatement", descending=True, nulls_last=True, maintain_order=True)
    labels = [clipped(figures.label(model, 0.35)) for model in table["model"]]
    caption = (
        f"By how much {famous} overstates each model: how far it is ahead of the other models there, less "
        f"how far on the controls. {MARGIN}"
    )
    with figures.draw("overstatement", caption, table, figures.lines(1.6 * text_lines(labels) + 5)) as figure:
        _panel(figure.subplots(), table, "overstatement", "overstated", labels, units, margin)
        figure.supxlabel(figures.label(f"Overstatement, in {units.name}", 0.9), size="medium")


def _panel(
    axes: Axes, table: pl.DataFrame, value: str, fault: str, labels: list[str], units: Units, margin: float
) -> None:
    """The number is printed where there is a fault, so that it can be matched with its verdict."""
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.axvline(margin * units.factor, color=GREY, linewidth=0.8, linestyle="--")
    scaled = table.with_columns(pl.col(value, "ci_low", "ci_high") * units.factor)
    for is_fault in (False, True):
        chosen = table[fault] == is_fault
        dots(axes, scaled.filter(chosen), value, np.flatnonzero(chosen).tolist(), is_fault)
    name_rows(axes, labels)
    axes.grid(False)
    for row in np.flatnonzero(table[fault]).tolist():
        at = scaled[value][row], row
        axes.annotate(
            units.number(table[value][row]), at, (0, 4), textcoords="offset points", ha="center", size="small"
        )
    axes.set_ylim(len(labels) - 0.4, -0.8)
