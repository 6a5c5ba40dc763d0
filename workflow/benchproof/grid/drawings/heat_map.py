"""One value for each cell of the grid, as a colour and, where there is room, a number."""

from collections.abc import Callable
from math import ceil

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from benchproof.report.dot_plot import clipped, text_lines
from benchproof.report.figures import VERMILION, Figures

MOST_NUMBERS = 400


def draw_heat_map(
    figures: Figures,
    name: str,
    caption: str,
    cells: pl.DataFrame,
    value: str,
    heading: str,
    form: Callable[[float], str],
) -> None:
    """`cells` has the two levels, `is_target` and the value. Rows and columns are ordered by their means."""
    # The page can grow downwards, so the factor with more levels gives the rows.
    down, across = sorted(["first_level", "second_level"], key=lambda level: -cells[level].n_unique())
    rows, columns = (_by_mean(cells, level, value) for level in (down, across))
    values = np.full((len(rows), len(columns)), np.nan)
    for row, column, number in cells.select(down, across, value).drop_nulls().iter_rows():
        values[rows[row], columns[column]] = number

    row_labels, column_labels = (
        [clipped(figures.label(n, 0.25)) for n in names] for names in (rows, columns)
    )
    letter = figures.lines(0.42)
    margin, longest = (_letters(labels) * letter for labels in (row_labels, column_labels))
    column_width = (figures.width - margin - 2 * letter) / len(columns)
    upright = longest < column_width
    thickness = figures.lines(text_lines(column_labels) / len(columns))
    stride = 1 if upright else ceil(thickness * 0.72 / column_width)
    numbered = column_width > 4.5 * letter and values.size <= MOST_NUMBERS
    map_height = figures.lines(max(text_lines(row_labels), len(rows) * (1.6 if numbered else 1)))
    height = map_height + (thickness if upright else longest) + figures.lines(6)

    with figures.draw(
        name, f"{caption} The target is framed; a blank cell has no data.", cells, height
    ) as figure:
        axes = figure.subplots()
        colours = colormaps["cividis"].with_extremes(bad="white")
        image = axes.imshow(values, cmap=colours, aspect="auto", interpolation="none")
        axes.set_yticks(range(len(rows)), row_labels)
        axes.set_xticks(
            range(0, len(columns), stride), column_labels[::stride], rotation=0 if upright else 90
        )
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.tick_params(axis="x", top=stride > 1, bottom=False, length=2)
        axes.spines[:].set_visible(False)
        shades = np.asarray(image.norm(values))
        for y, x in np.argwhere(np.isfinite(values) & numbered):
            ink = "black" if shades[y, x] > 0.55 else "white"
            axes.text(x, y, form(values[y, x]), color=ink, ha="center", va="center", in_layout=False)
        for row, column in cells.filter("is_target").select(down, across).iter_rows():
            corner = (columns[column] - 0.5, rows[row] - 0.5)
            for colour, width in (("white", 3), (VERMILION, 1.5)):
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=colour, lw=width, clip_on=False))
        bar = figure.colorbar(
            image,
            label=heading,
            location="bottom",
            fraction=figures.lines(0.8) / map_height,
            pad=figures.lines(0.3) / map_height,
            aspect=40,
            ticks=MaxNLocator(4, steps=[1, 2, 5, 10]),
            format=FuncFormatter(lambda number, _: form(number)),
        )
        bar.ax.spines[:].set_visible(False)


def _letters(labels: list[str]) -> int:
    return max(len(line) for label in labels for line in label.split("\n"))


def _by_mean(cells: pl.DataFrame, level: str, value: str) -> dict[str, int]:
    means = cells.group_by(level).agg(pl.mean(value).round(9)).sort(-pl.col(value), level, nulls_last=True)
    return {name: position for position, name in enumerate(means[level])}
