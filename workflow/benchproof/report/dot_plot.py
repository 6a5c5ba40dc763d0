"""Estimates with their intervals, one named row each."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from benchproof.report.figures import BLUE, VERMILION, Figures

LONGEST_NAME = 3  # lines
# Real model ids are shorter than this, and any part of one may be what tells it from the next.
WHOLE_NAME = 50  # letters


def clipped(label: str, lines: int = LONGEST_NAME) -> str:
    """A very long wrapped label in so many lines. The end stays, since such names often differ only there."""
    parts = label.split("\n")
    if len(parts) <= lines or sum(map(len, parts)) <= WHOLE_NAME:
        return label
    return "\n".join([*parts[: lines - 1], f"…{parts[-1]}"])


def pair_label(figures: Figures, names: Sequence[str], share: float) -> str:
    """Two names on one line if they fit in this share of the width, or else one above the other."""
    first, second = (figures.label(name, share) for name in names)
    together = f"{first}, {second}"
    fits = "\n" not in together + figures.label(together, share)
    return together if fits else f"{clipped(first, 2)},\n{clipped(second, 2)}"


def depth(labels: Sequence[str]) -> int:
    """The lines of the tallest label."""
    return max((label.count("\n") + 1 for label in labels), default=1)


def text_lines(labels: Sequence[str]) -> int:
    """The height of evenly spaced rows with these labels, in lines of text."""
    return len(labels) * depth(labels)


def dots(axes: Axes, table: pl.DataFrame, value: str, rows: Sequence[float], marked: bool = False) -> None:
    """Draw a table's `value`, `ci_low` and `ci_high` at these rows. Shape tells marked dots apart too."""
    centre, low, high = table.select(value, "ci_low", "ci_high").cast(pl.Float64).to_numpy().T
    colour = VERMILION if marked else BLUE
    axes.hlines(rows, low, high, color=colour, linewidth=0.9, zorder=2 + marked)
    axes.plot(centre, rows, "D" if marked else "o", color=colour, zorder=2 + marked)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.grid(axis="x", color="0.9", linewidth=0.5)


def dot_plot(axes: Axes, table: pl.DataFrame, value: str, labels: Sequence[str], marked: pl.Series) -> None:
    """One row for each of the table's, from the top down, with the marked ones in another colour."""
    for is_marked in (False, True):
        chosen = marked == is_marked
        dots(axes, table.filter(chosen), value, np.flatnonzero(chosen).tolist(), is_marked)
    name_rows(axes, labels)
    for tick, is_marked in zip(axes.yaxis.get_major_ticks(len(labels)), marked, strict=True):
        tick.label1.set_color(VERMILION if is_marked else "black")
