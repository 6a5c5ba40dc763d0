"""The figures of a study's own calls: those of its battles, and those of summary.csv and variants.csv."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator, PercentFormatter

from benchproof.core.results import Tables
from benchproof.report.dot_plot import depth, name_rows
from benchproof.report.figures import BLUE, GREY, MARKERS, ORANGE, PALETTE, PURPLE, VERMILION, Figures
from benchproof.swap.battles.figures import plot_battles

# Hatching keeps the parts apart in black and white.
OUTCOME_STYLES = {
    "consistent": ("Consistent", BLUE, ""),
    "first_both": ("First position twice", VERMILION, "////"),
    "second_both": ("Second position twice", ORANGE, "\\\\\\\\"),
    "tie_one_order": ("Tie in one order", PURPLE, "...."),
    "unparsed": ("Unread", "#CCCCCC", ""),
}
WIDE_INCHES = 4.5


def plot_swap(tables: Tables, figures: Figures, sides: list[str]) -> None:
    plot_battles(tables, figures)
    judges, changes = tables["summary"], tables["variants"]
    margin = {"Margin": judges["margin"][0]}
    _outcomes(figures, judges.select("judge", *OUTCOME_STYLES))
    _shares(
        figures,
        "flip_rates",
        "How often a verdict changed when the order was reversed, and when the same order was repeated.",
        _estimates(judges, {"Reversed": ("flip_rate", "ci"), "Repeated": ("repeat_flip_rate", "repeat_ci")}),
        "Verdicts changed",
        margin,
    )
    if sides:
        winners = {
            f"{figures.label(sides[0], 0.6)}, corrected for order": ("win_rate", "win_ci"),
            "The longer answer": ("longer_rate", "longer_ci"),
        }
        _shares(
            figures,
            "win_rates",
            f"How often {sides[0]} beats {sides[1]} over both orders, a tie counting as half, and how often "
            "the winner of both orders is the longer answer.",
            _estimates(judges, winners),
            "Win rate",
            {"Even": 0.5},
        )
    _shares(
        figures,
        "variants",
        "How often a variant changed the verdict given under the original rubric and layout.",
        _estimates(changes, {"Variant": ("flip_rate", "ci")}, names=["judge", "variant"]),
        "Verdicts changed",
        margin,
    )


def _estimates(
    table: pl.DataFrame, series: Mapping[str, tuple[str, str]], names: Sequence[str] = ("judge",)
) -> pl.DataFrame:
    def number(column: str) -> pl.Expr:
        return pl.col(column).cast(pl.Float64)

    return pl.concat(
        table.select(
            *names,
            series=pl.lit(label),
            share=number(share),
            low=number(f"{ci}_low"),
            high=number(f"{ci}_high"),
        )
        for label, (share, ci) in series.items()
    )


def _outcomes(figures: Figures, counts: pl.DataFrame) -> None:
    labels = [figures.label(judge) for judge in counts["judge"]]
    caption = "Each judge's pairs, by what reversing the order did to the verdict."
    with figures.draw("outcomes", caption, counts, _height(figures, labels, len(OUTCOME_STYLES))) as figure:
        axes = figure.subplots()
        name_rows(axes, labels)
        start = np.zeros(len(labels))
        for outcome, (label, colour, hatch) in OUTCOME_STYLES.items():
            widths = counts[outcome].to_numpy()
            axes.barh(
                range(len(labels)), widths, 0.6, start, label=label, fc=colour, hatch=hatch, ec="w", lw=0
            )
            start = start + widths
        axes.set(axisbelow=True, xlabel=figures.label("Pairs", 0.6), xlim=(0, max(start.max(), 1)))
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        figure.legend(loc="outside lower center", ncols=_legend_columns(figures))


def _shares(
    figures: Figures, name: str, caption: str, data: pl.DataFrame, axis: str, guide: Mapping[str, float]
) -> None:
    """One row per judge, or per judge and variant, with a point and an interval for each series."""
    known = data.drop_nulls("share")
    if known.is_empty():
        return
    keys = data.drop("series", "share", "low", "high").columns
    places = {key: row for row, key in enumerate(data.select(keys).unique(maintain_order=True).rows())}
    labels = ["\n".join(map(figures.label, key)) for key in places]
    series = known.partition_by("series")
    legend_lines = len(series) + len(guide) + known["series"][0].count("\n")
    caption += " Bars are 95% Clopper-Pearson intervals."
    with figures.draw(name, caption, data, _height(figures, labels, legend_lines)) as figure:
        axes = figure.subplots()
        name_rows(axes, labels)
        for number, part in enumerate(series):
            rows = np.array([places[key] for key in part.select(keys).rows()])
            rows = rows + 0.3 * (number - (len(series) - 1) / 2)
            axes.hlines(rows, part["low"], part["high"], color=PALETTE[number])
            look = {"color": PALETTE[number], "label": part["series"][0], "clip_on": False, "zorder": 3}
            axes.plot(part["share"], rows, MARKERS[number], **look)
        for label, value in guide.items():
            axes.axvline(value, color=GREY, linestyle="--", linewidth=0.8, label=label)
        axes.set(xlabel=figures.label(axis, 0.6), xlim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        wraps = max(map(len, known["series"])) > 36
        figure.legend(loc="outside lower center", ncols=1 if wraps else _legend_columns(figures))


def _legend_columns(figures: Figures) -> int:
    return 3 if figures.width * 8 / figures.font_size >= WIDE_INCHES else 1


def _height(figures: Figures, labels: Sequence[str], legend_lines: int) -> float:
    tallest = max(2, depth(labels) + 0.4)
    return figures.lines(tallest * len(labels) + 5 + legend_lines / min(_legend_columns(figures), 2))
