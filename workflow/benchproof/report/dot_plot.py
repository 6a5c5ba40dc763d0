"""Estimates with their intervals, one named row each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from benchproof.report.figures import BLUE, GREY, MARKERS, PALETTE, VERMILION, Figures, depth

Column = str | pl.Expr
# The tables hold whatever a figure leaves out.
MOST_ROWS, MOST_ABREAST, MOST_STACKED = 80, 4, 6


@dataclass(frozen=True)
class DotPlot:
    """How to draw a table. Rows, series and panels keep the table's order."""

    names: Sequence[Column]  # one or two, which name a row
    value: Column
    axis: str
    bounds: tuple[Column, Column] = ("ci_low", "ci_high")
    suffix: Column | None = None  # follows a row's name
    series: Column | None = None
    marked: Column | None = None  # drawn as a diamond or, among series, filled
    beside: Mapping[str, Column] = field(default_factory=dict)  # crosses, by their labels
    panel: Column | None = None
    stacked: bool = False  # whether each panel has rows and an axis of its own
    guides: Mapping[str, float] = field(default_factory=dict)  # dashed lines, by their labels
    from_zero: bool = False
    form: Callable[[float], str] | None = None  # of a tick
    limits: tuple[float, float] | None = None

    def draw(self, figures: Figures, name: str, caption: str, table: pl.DataFrame) -> None:
        """Nothing, if the table has no value."""
        rows = self._rows(figures, table)
        if not rows["value"].count():
            return
        panels = rows.partition_by("panel")[: MOST_STACKED if self.stacked else MOST_ABREAST]
        labels = [
            (each if self.stacked else pl.concat(panels))["label"].unique(maintain_order=True)
            for each in panels
        ]
        panels = [
            each.filter(pl.col("label").is_in(own.head(MOST_ROWS).implode()))
            for each, own in zip(panels, labels, strict=True)
        ]
        if (shown := sum(map(len, panels))) < len(rows):
            caption += f" These are {shown:,} of the {len(rows):,} rows of its table."
        names = [each.head(MOST_ROWS).to_list() for each in labels]
        series = rows["series"].unique(maintain_order=True).to_list()
        keys = [figures.label(each, 0.8) for each in [*series, *self.beside, *self.guides] if each]
        heights = [len(each) * max(0.9 * depth(each) + 0.2, 0.7 * len(series)) + 0.5 for each in names]
        lines = (sum(heights) + 4.5 * len(panels) if self.stacked else heights[0] + 5) + 2
        with figures.draw(name, caption, table, figures.lines(lines), keys) as figure:
            if self.stacked:
                plots = figure.subplots(len(panels), squeeze=False, height_ratios=heights).flat
            else:
                plots = figure.subplots(1, len(panels), squeeze=False, sharex=True, sharey=True).flat
            for axes, panel, own in zip(plots, panels, names, strict=True):
                for number, each in enumerate(series):
                    self._dots(axes, panel.filter(series=each), own, number, series, figures)
                self._frame(axes, own, 1 if self.stacked else len(panels), figures)
                axes.set_title(
                    figures.clipped(panel["panel"][0], 0.55 / (1 if self.stacked else len(panels)))
                )
            # One label under the last of a stack, or under the middle one or two of a row.
            for place in [-1] if self.stacked else {(len(panels) - 1) // 2, len(panels) // 2}:
                figure.axes[place].set_xlabel(
                    figures.label(self.axis, 0.6 if self.stacked or len(panels) % 2 else 0.3)
                )

    def _rows(self, figures: Figures, table: pl.DataFrame) -> pl.DataFrame:
        def given(column: Column | None, otherwise: str | bool) -> pl.Expr:
            return pl.coalesce(column, pl.lit(otherwise)) if column is not None else pl.lit(otherwise)

        named = table.with_columns(
            **{f"name {n}": each for n, each in enumerate([*self.names, given(self.suffix, "")])}
        )
        labels = [_label(figures, names) + suffix for *names, suffix in named.select("^name \\d$").rows()]
        numbers = dict(zip(["value", "low", "high"], [self.value, *self.bounds], strict=True))
        numbers |= {f"beside {label}": column for label, column in self.beside.items()}
        return table.with_columns(
            **numbers,
            label=pl.Series(labels, dtype=pl.String),
            series=given(self.series, ""),
            panel=given(self.panel, ""),
            marked=given(self.marked, False),
        ).cast(dict.fromkeys(numbers, pl.Float64))

    def _dots(
        self,
        axes: Axes,
        rows: pl.DataFrame,
        names: list[str],
        number: int,
        series: list[str],
        figures: Figures,
    ) -> None:
        """Shapes tell things apart in black and white. They shift by one each time the colours run out."""
        count, key = len(series), figures.label(series[number], 0.8)
        colour = PALETTE[number % len(PALETTE)]
        shape = MARKERS[(number + number // len(PALETTE)) % len(MARKERS)]
        looks = [(BLUE, "o", BLUE), (VERMILION, "D", VERMILION)]
        if key:
            looks = [(colour, shape, colour if self.marked is None else "white"), (colour, shape, colour)]
        heights = np.array([names.index(label) for label in rows["label"]]) + 0.7 * (
            (number + 0.5) / count - 0.5
        )
        value, low, high = rows["value", "low", "high"].to_numpy().T
        for is_marked, (colour, shape, face) in enumerate(looks):
            chosen = rows["marked"].to_numpy() == is_marked
            axes.hlines(heights[chosen], low[chosen], high[chosen], colour, linewidth=0.9)
            axes.plot(
                value[chosen], heights[chosen], shape, color=colour, mfc=face, label="" if is_marked else key
            )
        for label in self.beside:
            if (other := rows[f"beside {label}"]).count():
                axes.plot(
                    other.to_numpy(),
                    heights,
                    "x",
                    color="black",
                    markersize=4,
                    label=figures.label(label, 0.8),
                )

    def _frame(self, axes: Axes, names: Sequence[str], abreast: int, figures: Figures) -> None:
        _name_rows(axes, names)
        axes.xaxis.set_major_locator(
            MaxNLocator("auto" if abreast == 1 else 3 if abreast < 4 else 2, steps=[1, 2, 5, 10])
        )
        if form := self.form:
            axes.xaxis.set_major_formatter(lambda value, _: form(value))
        if self.limits:
            room = 0.03 * (self.limits[1] - self.limits[0])
            axes.set_xlim(self.limits[0] - room, self.limits[1] + room)
        if self.from_zero:
            axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
        for label, value in self.guides.items():
            axes.axvline(
                value, color=GREY, linestyle="--", linewidth=0.8, zorder=1, label=figures.label(label, 0.8)
            )


def as_percent(share: float) -> str:
    return f"{100 * share:z.4g}%"


def _name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labeltop=len(labels) > MOST_ROWS / 2)  # The foot is a screen away.
    axes.grid(color="0.93", linewidth=0.5)
    axes.set_axisbelow(True)


def _label(figures: Figures, names: Sequence[str]) -> str:
    return figures.pair(names, 0.4) if names[1:] else figures.clipped(names[0], 0.35)
