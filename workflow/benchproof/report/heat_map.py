"""One value for each cell of a table, as a colour and, where there is room, a number."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from benchproof.report.dot_plot import Column
from benchproof.report.figures import VERMILION, Figures, depth

MOST_NUMBERS = 400


@dataclass(frozen=True)
class HeatMap:
    """How to draw a table. Rows, columns and panels keep the table's order."""

    down: Column
    across: Column
    value: Column
    heading: str
    form: Callable[[float], str]
    framed: Column | bool = False
    panel: Column | None = None
    limits: tuple[float, float] | None = None
    colours: str = "cividis_r"  # from light to dark

    def draw(self, figures: Figures, name: str, caption: str, table: pl.DataFrame) -> None:
        """Nothing, if the table has no value."""
        panel = pl.lit("") if self.panel is None else self.panel
        cells = table.with_columns(
            down=self.down, across=self.across, value=self.value, framed=self.framed, panel=panel
        )
        if not cells["value"].count():
            return
        panels, columns = cells.partition_by("panel"), cells["across"].unique(maintain_order=True)
        headings = [figures.clipped(each, 0.25) for each in columns]
        labels = [
            [figures.clipped(each, 0.35) for each in part["down"].unique(maintain_order=True)]
            for part in panels
        ]
        letter = figures.lines(0.42)
        width = (figures.width - (max(map(_letters, labels)) + 2) * letter) / len(columns)  # of a column
        is_level = _letters(headings) * letter < width
        stride = 1 if is_level else ceil(figures.lines(depth(headings)) * 0.72 / width)
        is_numbered = width > 4.5 * letter and len(cells) <= MOST_NUMBERS
        heights = [figures.lines(len(each) * max(depth(each), 1.3 if is_numbered else 1)) for each in labels]
        height = sum(heights) + figures.lines(4 + 2 * len(panels))
        height += figures.lines(depth(headings)) if is_level else _letters(headings) * letter
        limits = self.limits or cells.select(pl.min("value"), top=pl.max("value")).row(0)
        shades = ScalarMappable(Normalize(*limits), colormaps[self.colours].with_extremes(bad="white"))

        with figures.draw(name, f"{caption} A blank cell has no data.", table, height) as figure:
            plots = figure.subplots(len(panels), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
            for axes, part, own in zip(plots, panels, labels, strict=True):
                self._shade(axes, part, columns, shades, is_numbered)
                axes.set_yticks(range(len(own)), own)
                axes.set_title(figures.clipped(part["panel"][0], 0.55), loc="left")
            plots[-1].set_xticks(
                range(0, len(columns), stride), headings[::stride], rotation=0 if is_level else 90
            )
            bar = figure.colorbar(
                shades,
                ax=plots,
                label=figures.label(self.heading, 0.6),
                location="bottom",
                fraction=figures.lines(0.8) / sum(heights),
                pad=figures.lines(0.3) / sum(heights),
                aspect=40,
                ticks=MaxNLocator(4, steps=[1, 2, 5, 10]),
                format=FuncFormatter(lambda number, _: self.form(number)),
            )
            bar.ax.spines[:].set_visible(False)

    def _shade(
        self, axes: Axes, cells: pl.DataFrame, columns: pl.Series, shades: ScalarMappable, is_numbered: bool
    ) -> None:
        rows = cells["down"].unique(maintain_order=True)
        y, x = (
            cells[key].cast(pl.Enum(names)).to_physical().to_numpy()
            for key, names in [("down", rows), ("across", columns)]
        )
        values = np.full((len(rows), len(columns)), np.nan)
        values[y, x] = cells["value"].cast(pl.Float64).to_numpy()
        colours = shades.to_rgba(np.ma.masked_invalid(values))
        axes.imshow(colours, aspect="auto", interpolation="none")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        for row, column in np.argwhere(np.isfinite(values) & is_numbered):
            ink = "white" if colours[row, column, :3].mean() < 0.5 else "black"
            axes.text(
                column,
                row,
                self.form(values[row, column]),
                color=ink,
                ha="center",
                va="center",
                in_layout=False,
            )
        for place in cells["framed"].arg_true():
            for colour, thickness in (("white", 3), (VERMILION, 1.5)):
                corner = x[place] - 0.5, y[place] - 0.5
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=colour, lw=thickness, clip_on=False))


def _letters(labels: list[str]) -> int:
    return max(len(line) for label in labels for line in label.split("\n"))
