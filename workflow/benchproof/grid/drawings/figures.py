"""The step that draws the descriptive tables. A table with no data gets no figure."""

from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator, PercentFormatter

from benchproof.core.results import Tables
from benchproof.core.wording import decimal, percent
from benchproof.grid.drawings.contact_sheets import draw_contact_sheets
from benchproof.grid.drawings.heat_map import draw_heat_map
from benchproof.report.dot_plot import clipped, dot_plot, dots, name_rows, pair_label, text_lines
from benchproof.report.figures import VERMILION, Figures

LEVELS = ["first_level", "second_level"]
MOST_NAMED_CELLS = 60


def plot_drawings(tables: Tables, figures: Figures, drawings: Path, targets: dict[str, str]) -> None:
    first, second = (pl.col(level) == name for level, name in zip(LEVELS, targets.values(), strict=True))
    is_target = first & second

    if len(cells := tables["cell_ranking"].drop_nulls("mean")):
        _rankings(figures, tables["rankings"].drop_nulls("mean"))
        _cell_ranking(figures, cells)
        caption = "The mean score of each cell, over all models."
        draw_heat_map(
            figures,
            "heat_map",
            caption,
            tables["cell_ranking"],
            "mean",
            figures.label("Mean score", 1),
            decimal,
        )
    if len(facing := tables["facing"]):
        _facing(figures, facing.with_columns(is_target=(first | second).fill_null(False)), list(targets))
        cells = facing.filter(by="cell").drop("by", "model").with_columns(is_target=is_target)
        caption = "The share of each cell's drawings that face right."
        draw_heat_map(
            figures,
            "facing_by_cell",
            caption,
            cells,
            "share_right",
            figures.label("Facing right", 1),
            percent,
        )
    if len(tables["top_elements"]):
        _top_elements(figures, tables["top_elements"], pair_label(figures, list(targets.values()), 0.4))
    draw_contact_sheets(figures, tables["drawings"].with_columns(is_target=is_target), drawings.parent)


def _rankings(figures: Figures, levels: pl.DataFrame) -> None:
    panels = levels.partition_by("factor")
    labels = [[_ranked(row, clipped(figures.label(row["level"]))) for row in p.to_dicts()] for p in panels]
    heights = [text_lines(names) + 0.5 for names in labels]
    caption = "Each factor's levels, ranked, with 95% intervals. The diamond is the target; = marks a tie."
    with figures.draw("rankings", caption, levels, figures.lines(sum(heights) + 8)) as figure:
        plots = figure.subplots(len(panels), squeeze=False, height_ratios=heights).flat
        for axes, panel, names in zip(plots, panels, labels, strict=True):
            dot_plot(axes, panel, "mean", names, panel["is_target"])
            axes.set_xlabel(clipped(figures.label(f"Mean {panel['measure'][0].replace('_', ' ')}", 0.55), 2))


def _cell_ranking(figures: Figures, cells: pl.DataFrame) -> None:
    named = len(cells) <= MOST_NAMED_CELLS
    shown = (cells if named else cells.filter("is_target")).to_dicts()
    labels = [_ranked(row, pair_label(figures, [row[level] for level in LEVELS], 0.4)) for row in shown]
    height = figures.lines((0.85 * text_lines(labels) if named else 20) + 5)
    caption = "All cells, ranked by mean score, with 95% intervals. The diamond is the target; = marks a tie."
    with figures.draw("cell_ranking", caption, cells, height) as figure:
        axes = figure.subplots()
        axes.set_xlabel(figures.label("Mean score", 0.5))
        if named:
            dot_plot(axes, cells, "mean", labels, cells["is_target"])
            return
        mean, low, high = cells.select("mean", "ci_low", "ci_high").cast(pl.Float64).to_numpy().T
        places, target = np.arange(1, len(cells) + 1), np.flatnonzero(cells["is_target"]) + 1
        axes.fill_betweenx(places, low, high, step="mid", alpha=0.25, linewidth=0)
        axes.plot(mean, places)
        dots(axes, cells.filter("is_target"), "mean", target.tolist(), marked=True)
        axes.set(ylim=(len(cells) * 1.02, -len(cells) * 0.02), ylabel=figures.label("Rank"))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        beside = axes.secondary_yaxis("right")
        beside.set_yticks(target, labels, color=VERMILION)


def _facing(figures: Figures, facing: pl.DataFrame, factors: list[str]) -> None:
    panels = [facing.filter(by=by).sort(-pl.col("share_right"), by) for by in LEVELS]
    labels = [
        [clipped(figures.label(n)) for n in panel[by]] for panel, by in zip(panels, LEVELS, strict=True)
    ]
    heights = [text_lines(names) + 0.5 for names in labels]
    caption = (
        "The share of drawings that face right, by level, with 95% intervals. The diamond is the target."
    )
    with figures.draw("facing", caption, pl.concat(panels), figures.lines(sum(heights) + 8)) as figure:
        plots = figure.subplots(2, sharex=True, height_ratios=heights)
        for axes, panel, names, factor in zip(plots, panels, labels, factors, strict=True):
            dot_plot(axes, panel, "share_right", names, panel["is_target"])
            axes.set_title(clipped(figures.label(factor, 0.55), 2), loc="left")
        plots[1].set(xlim=(-0.02, 1.02), xlabel=figures.label("Facing right", 0.5))
        plots[1].xaxis.set_major_formatter(PercentFormatter(1))


def _top_elements(figures: Figures, elements: pl.DataFrame, target: str) -> None:
    names = elements["element"].unique(maintain_order=True).to_list()
    labels = [clipped(figures.label(name), 2) for name in names]
    height = figures.lines(max(text_lines(labels), 1.4 * len(names)) + 7 + target.count("\n"))
    caption = "The commonest scene elements, in the target and in the other cells, with 95% intervals."
    with figures.draw("top_elements", caption, elements, height) as figure:
        axes, legend = figure.subplots(), []
        for (is_target,), group in elements.sort("is_target").partition_by("is_target", as_dict=True).items():
            rows = [names.index(name) + (0.16 if is_target else -0.16) for name in group["element"]]
            dots(axes, group, "share", rows, bool(is_target))
            legend.append(target if is_target else figures.label("Other cells"))
        name_rows(axes, labels)
        axes.set_xlabel(figures.label("Drawings that show it", 0.55))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        figure.legend(axes.lines, legend, loc="outside lower center", ncols=2)


def _ranked(row: dict[str, int], label: str) -> str:
    return f"{label} ({'=' if row['rank'] < row['rank_last'] else ''}{row['rank']})"
