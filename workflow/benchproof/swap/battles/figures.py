"""The leaderboard, and every judge's win rates, agreement, and pull to a position and to length."""

import polars as pl

from benchproof.core.data import PANEL
from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap
from benchproof.swap.battles.exhibits import MOST_RANKED, side_by_side

METHODS = {
    "fitted": "As judged",
    "labelled": "Corrected by the labels",
    "controlled": "Position, length and style level, where known",
}
IS_PANEL = pl.col("judge").str.contains(rf"^{PANEL}( \d+)?$")
MOST_IN_DETAIL = 2  # judges, each with every range of gaps in length


def plot_battles(tables: Tables, figures: Figures) -> None:
    _leaderboard(figures, tables["leaderboard"])
    _length(figures, tables["lengths"], tables["biases"].filter(bias="length"))
    _agreement(figures, tables["accuracy"], tables["biases"].filter(bias="position"))


def _leaderboard(figures: Figures, board: pl.DataFrame) -> None:
    """A panel stands for its judges, which have a figure of their own."""
    ranked = side_by_side(board).select("judge", "model")
    by_panel = ranked.filter(IS_PANEL)["model"].implode()
    rows = ranked.join(
        board.filter(pl.col("method").is_in([*METHODS])), ["judge", "model"], maintain_order="left_right"
    )
    series = pl.col("method").replace(METHODS)
    DotPlot(
        ["model"], "win_rate", "Win rate", series=series, panel="judge", stacked=True, form=as_percent
    ).draw(
        figures,
        "leaderboard",
        "Each model's win rate against the baseline or else a random rival, with its 95% interval."
        + " A corrected rate is against the rivals that it met." * ("labelled" in rows["method"]),
        rows.filter(IS_PANEL | ~pl.col("model").is_in(by_panel)),
    )
    if ranked["judge"].n_unique() > 1:
        models = ranked["model"].unique(maintain_order=True)
        caption = "Each model's win rate in percent by each judge, before any correction."
        HeatMap("model", "judge", "win_rate", "Win rate (%)", lambda rate: f"{100 * rate:.0f}").draw(
            figures,
            "by_judge",
            caption + f" These are the first {MOST_RANKED} models." * (len(models) > MOST_RANKED),
            rows.filter(pl.col("model").is_in(models.head(MOST_RANKED).implode()), method="fitted"),
        )


def _length(figures: Figures, lengths: pl.DataFrame, biases: pl.DataFrame) -> None:
    if lengths["judge"].n_unique() <= MOST_IN_DETAIL:
        DotPlot(
            [pl.format("Longer by {}", pl.col("gap").round().cast(int))],
            "win_rate",
            "Longer answer wins",
            series=pl.col("rater").str.to_titlecase(),
            panel="judge",
            stacked=True,
            guides={"Even": 0.5},
            form=as_percent,
            limits=(0, 1),
        ).draw(
            figures,
            "length",
            "How often the longer answer wins, by the typical gap in length, with a tie as half and 95% "
            "intervals. Lengths are characters, or tokens where a log counts those.",
            lengths,
        )
        return
    DotPlot(
        ["judge"],
        "excess",
        "Longer answer's extra wins",
        ("excess_low", "excess_high"),
        from_zero=True,
        form=as_percent,
    ).draw(
        figures,
        "length",
        "The share of pairs that each judge gives the longer answer beyond what the labels give it or, "
        "without labels, between the same two models, with 95% intervals.",
        biases,
    )


def _agreement(figures: Figures, accuracy: pl.DataFrame, position: pl.DataFrame) -> None:
    agrees = accuracy.select(
        "judge",
        "commonest",
        measure=pl.lit("Agrees with the labels"),
        share="agreement",
        ci_low="agreement_low",
        ci_high="agreement_high",
    )
    leans = position.select(
        "judge",
        ((pl.col("ci_low", "ci_high") + 1) / 2).clip(0, 1).round(6),  # Saved tables hold fewer digits.
        measure=pl.lit("Picks the first shown"),
        share="win_rate",
    )
    rows = pl.concat([agrees.sort(-pl.col("share"), maintain_order=True), leans], how="diagonal")
    DotPlot(
        ["judge"],
        "share",
        "Share of verdicts",
        series="measure",
        beside={"Always the commonest label": "commonest"},
        guides={"A coin": 0.5},
        form=as_percent,
        limits=(0, 1),
    ).draw(
        figures,
        "agreement",
        "Where each can be measured, how often a judge agrees with the labels on the winner, and how often "
        "it picks the answer shown first, with a tie as half and 95% intervals. A fair judge picks it half "
        "the time. Where pairs were shown in one order, that share compares like pairs of models.",
        rows.drop_nulls("share"),
    )
