"""The figures of a study's own calls: those of its battles, and those of summary.csv and variants.csv."""

from dataclasses import replace

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator

from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent, name_rows
from benchproof.report.figures import BLUE, ORANGE, PURPLE, VERMILION, Figures, depth
from benchproof.swap.battles.figures import plot_battles

# Hatching keeps the parts apart in black and white.
OUTCOME_STYLES = {
    "consistent": ("Consistent", BLUE, ""),
    "first_both": ("First position twice", VERMILION, "////"),
    "second_both": ("Second position twice", ORANGE, "\\\\\\\\"),
    "tie_one_order": ("Tie in one order", PURPLE, "...."),
    "unparsed": ("Unread", "#CCCCCC", ""),
}


def plot_swap(tables: Tables, figures: Figures, margin: float) -> None:
    plot_battles(tables, figures)
    judges = tables["summary"]
    _outcomes(figures, judges.select("judge", *OUTCOME_STYLES))
    changes = pl.concat(
        judges.select(
            "judge",
            order=pl.lit(order),
            **{name: prefix + name for name in ("flip_rate", "ci_low", "ci_high")},
        )
        for order, prefix in [("Reversed", ""), ("Repeated", "repeat_")]
    )
    plot = DotPlot(
        ["judge"], "flip_rate", "Verdicts changed", guides={"Margin": margin}, form=as_percent, limits=(0, 1)
    )
    caption = (
        "How often a verdict changed when the order was reversed, and when it was repeated, "
        "with 95% intervals."
    )
    replace(plot, series="order").draw(figures, "flip_rates", caption, changes.drop_nulls("flip_rate"))
    caption = (
        "How often a variant changed the verdict under the original rubric and layout, with 95% intervals."
    )
    replace(plot, names=["judge", "variant"]).draw(figures, "variants", caption, tables["variants"])


def _outcomes(figures: Figures, counts: pl.DataFrame) -> None:
    labels = [figures.label(judge) for judge in counts["judge"]]
    caption = "Each judge's pairs, by what reversing the order did to the verdict."
    height = figures.lines(max(2, depth(labels) + 0.4) * len(labels) + 5)
    with figures.draw(
        "outcomes", caption, counts, height, [key for key, *_ in OUTCOME_STYLES.values()]
    ) as figure:
        axes = figure.subplots()
        name_rows(axes, labels)
        start = np.zeros(len(labels))
        for outcome, (label, colour, hatch) in OUTCOME_STYLES.items():
            widths = counts[outcome].to_numpy()
            axes.barh(
                range(len(labels)), widths, 0.6, start, label=label, fc=colour, hatch=hatch, ec="w", lw=0
            )
            start = start + widths
        axes.set(xlabel=figures.label("Pairs", 0.6), xlim=(0, max(start.max(), 1)))
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
