"""The figures of a study's own calls: those of its battles, and those of summary.csv and variants.csv."""

from dataclasses import replace

import polars as pl

from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap
from benchproof.swap.battles.figures import plot_battles

OUTCOMES = {
    "consistent": "Consistent",
    "first_both": "First position twice",
    "second_both": "Second position twice",
    "tie_one_order": "Tie in one order",
    "unparsed": "Unread",
}


def plot_swap(tables: Tables, figures: Figures, margin: float) -> None:
    plot_battles(tables, figures)
    judges = tables["summary"]
    counts = judges["judge", *OUTCOMES].unpivot(index="judge", variable_name="outcome", value_name="pairs")
    HeatMap(
        "judge", pl.col("outcome").replace(OUTCOMES), "pairs", "Pairs", "{:,.0f}".format, colours="Blues"
    ).draw(figures, "outcomes", "Each judge's pairs, by what reversing the order did to the verdict.", counts)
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
