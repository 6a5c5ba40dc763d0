"""The leaderboard, its moves under control, the pull of length, and the judge against the labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from benchproof.core.results import Tables
from benchproof.report.dot_plot import clipped, name_rows
from benchproof.report.figures import BLUE, GREY, VERMILION, Figures
from benchproof.swap.battles.bouts import floats
from benchproof.swap.battles.fairest import fairest, moved

# One panel for each judge. The tables hold whatever a figure leaves out.
MOST_PANELS, MOST_MODELS, MOST_MOVES = 4, 80, 20
TIGHT_FROM = 30  # rows, from which names are set small and on one line
HOLLOW: dict[str, Any] = {"markerfacecolor": "white", "color": GREY}


def plot_battles(tables: Tables, figures: Figures) -> None:
    board = fairest(tables["leaderboard"])
    _leaderboard(figures, board)
    _moves(figures, moved(board))
    _length(figures, tables["lengths"])
    if board["labelled"].is_not_null().any():
        _corrected(figures, board.drop_nulls(["labelled", "raw"]))
    else:
        _agreement(figures, tables["accuracy"].drop_nulls("agreement"))


def _leaderboard(figures: Figures, board: pl.DataFrame) -> None:
    if board.is_empty():
        return
    board, cut = _first_judges(board)
    models = board["model"].unique(maintain_order=True)
    if len(models) > MOST_MODELS:
        cut += f" The first {MOST_MODELS} of {len(models):,} models."
    models = models.head(MOST_MODELS)
    data = board.filter(pl.col("model").is_in(models.implode())).select(
        "judge", "model", "method", "win_rate", "ci_low", "ci_high", "raw", "group", "note"
    )
    caption = (
        "Each model's fitted win rate with its 95% interval, against the baseline or else a random rival. "
        f"Position, length and style are held level where they are known.{cut}"
    )
    labels, lines, size = _names(figures, models.to_list())
    with figures.draw("leaderboard", caption, data, figures.lines(lines + 7)) as figure:
        for axes, part in _panels(figures, figure, data, 0.6):
            rows = part["model"].replace_strict(models, range(len(models))).to_numpy()
            doubted = part["note"].str.contains("extrapolation|never|unknown").to_numpy()
            rate = floats(part, "win_rate")
            axes.plot(floats(part, "raw"), rows, "o", label="Raw", **HOLLOW)
            for chosen, look, colour, label in [
                (~doubted, "o", BLUE, part["method"][0].title()),
                (doubted, "D", VERMILION, "Extrapolated, or not level"),
            ]:
                if chosen.any():
                    axes.hlines(
                        rows[chosen], floats(part, "ci_low")[chosen], floats(part, "ci_high")[chosen], colour
                    )
                    axes.plot(rate[chosen], rows[chosen], look, color=colour, label=label)
            for edge in np.flatnonzero(np.diff(part["group"])):
                axes.axhline(rows[edge] + 0.5, color="black", linewidth=0.6)
            _rows(axes, labels, size)
            axes.set_xlabel("Win rate")
            axes.xaxis.set_major_locator(
                MaxNLocator(max(7 // len(figure.axes), 2) + 1, steps=[1, 2, 2.5, 5, 10])
            )
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.tick_params(axis="x", labeltop=len(labels) > TIGHT_FROM, labelsize="small")
        _legend(figure)


def _moves(figures: Figures, moves: pl.DataFrame) -> None:
    if moves.is_empty():
        return
    distance = (pl.col("rank") - pl.col("raw_rank")).abs()
    data = (
        moves.sort(distance, descending=True, maintain_order=True)
        .head(MOST_MOVES)
        .sort("judge", "rank", maintain_order=True)
        .select("judge", "model", "raw_rank", "rank", "rank_low", "rank_high")
    )
    several = moves["judge"].n_unique() > 1
    names = [
        f"{model} ({judge})" if several else model for judge, model in data.select("judge", "model").rows()
    ]
    caption = (
        "Moves from the raw rank to the controlled one. Grey bars are the controlled ranks that the battles "
        "leave possible." + f" The {MOST_MOVES} largest of {len(moves):,} moves." * (len(moves) > MOST_MOVES)
    )
    labels, lines, size = _names(figures, names)
    with figures.draw("moves", caption, data, figures.lines(lines + 6)) as figure:
        axes, rows = figure.subplots(), np.arange(len(data))
        before, after = floats(data, "raw_rank"), floats(data, "rank")
        axes.hlines(
            rows, floats(data, "rank_low") - 0.2, floats(data, "rank_high") + 0.2, "0.87", linewidth=6
        )
        axes.hlines(rows, before, after, np.where(after < before, BLUE, VERMILION).tolist())
        axes.plot(before, rows, "o", label="Raw", **HOLLOW)
        for chosen, look, colour, label in [
            (after < before, "<", BLUE, "Rises"),
            (after > before, ">", VERMILION, "Falls"),
        ]:
            axes.plot(
                after[chosen], rows[chosen], look, color=colour, label=f"{label} under control", markersize=5
            )
        _rows(axes, labels, size)
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.set(xlabel="Rank (1 is best)", xlim=(0.4, None))
        _legend(figure)


def _length(figures: Figures, lengths: pl.DataFrame) -> None:
    if lengths.is_empty():
        return
    data, cut = _first_judges(lengths)
    caption = (
        "How often the longer answer wins as the gap in length grows, with a tie as half and 95% intervals. "
        f"Lengths are characters, or tokens where a log counts those.{cut}"
    )
    decades = np.log10(floats(data, "gap"))
    reach = 10 ** np.floor(decades.min() - 0.01), 10 ** np.ceil(decades.max() + 0.03)
    with figures.draw("length", caption, data, figures.lines(15)) as figure:
        for axes, part in _panels(figures, figure, data, 0.9):
            for rater, look, colour, shift in [("judge", "o-", BLUE, 1), ("labels", "s--", VERMILION, 1.04)]:
                if len(rated := part.filter(rater=rater)):
                    gap = floats(rated, "gap") * shift
                    axes.vlines(gap, floats(rated, "ci_low"), floats(rated, "ci_high"), colour, linewidth=0.8)
                    axes.plot(
                        gap, floats(rated, "win_rate"), look, color=colour, label=rater.title(), clip_on=False
                    )
            axes.axhline(0.5, color=GREY, linestyle=":", linewidth=0.8)
            axes.set(xlabel="Gap in length", xscale="log", xlim=reach, ylim=(0, 1))
            axes.xaxis.set_major_formatter("{x:,g}")
            axes.xaxis.set_minor_locator(NullLocator())
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.axes[0].set_ylabel("Longer answer wins")
        _legend(figure)


def _corrected(figures: Figures, board: pl.DataFrame) -> None:
    data, cut = _first_judges(
        board.select("judge", "model", "raw", "labelled", "labelled_low", "labelled_high")
    )
    caption = (
        "Each model's raw win rate against the rate corrected by the labels, with its 95% interval. "
        f"A judge that matches the labels lies on the line.{cut}"
    )
    side = min(figures.width / data["judge"].n_unique(), 3)
    with figures.draw("agreement", caption, data, side + figures.lines(3)) as figure:
        for axes, part in _panels(figures, figure, data, 0.9):
            axes.axline((0, 0), (1, 1), color=GREY, linestyle=":", linewidth=0.8)
            axes.hlines(
                floats(part, "raw"),
                floats(part, "labelled_low"),
                floats(part, "labelled_high"),
                BLUE,
                linewidth=0.6,
            )
            axes.plot(floats(part, "labelled"), floats(part, "raw"), "o", color=BLUE, markersize=2.5)
            axes.set(
                xlabel="By the labels",
                xlim=(-0.02, 1.02),
                ylim=(-0.02, 1.02),
                xticks=[0, 0.5, 1],
                yticks=[0, 0.5, 1],
            )
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.axes[0].set_ylabel("By the judge")


def _agreement(figures: Figures, accuracy: pl.DataFrame) -> None:
    """For labels on pairs that name no models, or too few labels to correct a rate."""
    if accuracy.is_empty():
        return
    data = accuracy.select(
        "judge", "agreement", "agreement_low", "agreement_high", "labellers_agreement"
    ).head(MOST_MODELS)
    caption = "How often each judge agrees with the labels on the winner, with its 95% interval."
    labels, lines, size = _names(figures, data["judge"].to_list())
    with figures.draw("agreement", caption, data, figures.lines(1.3 * lines + 6)) as figure:
        axes, rows = figure.subplots(), np.arange(len(data))
        axes.hlines(rows, floats(data, "agreement_low"), floats(data, "agreement_high"), BLUE)
        axes.plot(floats(data, "agreement"), rows, "o", color=BLUE, label="Judge", clip_on=False)
        if data["labellers_agreement"].is_not_null().any():
            axes.plot(
                floats(data, "labellers_agreement"), rows, "s", color=VERMILION, label="Another labeller"
            )
        axes.axvline(0.5, color=GREY, linestyle=":", linewidth=0.8, label="A coin")
        _rows(axes, labels, size)
        axes.set(xlabel="Agreement on the winner", xlim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        _legend(figure)


def _first_judges(table: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    judges = table["judge"].unique(maintain_order=True)
    cut = f" The first {MOST_PANELS} of {len(judges):,} judges." * (len(judges) > MOST_PANELS)
    return table.filter(pl.col("judge").is_in(judges.head(MOST_PANELS).implode())), cut


def _panels(
    figures: Figures, figure: Figure, data: pl.DataFrame, share: float
) -> list[tuple[Axes, pl.DataFrame]]:
    """`share` is the part of the figure's width that the panels have."""
    parts = data.partition_by("judge")
    panels = figure.subplots(1, len(parts), sharex=True, sharey=True, squeeze=False)[0]
    for axes, part in zip(panels, parts, strict=True):
        axes.set_title(clipped(figures.label(part["judge"][0], share / len(parts))))
    return list(zip(panels, parts, strict=True))


def _names(figures: Figures, names: Sequence[str]) -> tuple[list[str], float, str]:
    """The rows' labels, their height in lines, and their size."""
    if len(names) <= TIGHT_FROM:
        labels = [clipped(figures.label(name, 0.42), 2) for name in names]
        return labels, len(labels) * (1.7 if any("\n" in label for label in labels) else 1), "medium"
    wrapped = [figures.label(name, 0.6).split("\n") for name in names]
    labels = [first if not rest else f"{first[:-12]}…{rest[-1][-11:]}" for first, *rest in wrapped]
    return labels, 0.7 * len(labels), "small"


def _rows(axes: Axes, labels: Sequence[str], size: str) -> None:
    name_rows(axes, labels)
    axes.tick_params(axis="y", labelsize=size, left=False)
    axes.hlines(
        range(len(labels)), 0, 1, "0.93", linewidth=0.5, zorder=0, transform=axes.get_yaxis_transform()
    )


def _legend(figure: Figure) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=3 if figure.get_figwidth() > 4.5 else 1
    )
