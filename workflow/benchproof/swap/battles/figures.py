"""The leaderboard, the pull of length, and the judge against the labels."""

import polars as pl

from benchproof.core.results import Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.swap.battles.exhibits import side_by_side

METHODS = {
    "fitted": "By the judge",
    "labelled": "Corrected by the labels",
    "controlled": "Position, length and style level, where known",
}


def plot_battles(tables: Tables, figures: Figures) -> None:
    board = tables["leaderboard"]
    ranked = side_by_side(board).select("judge", "model")
    is_shared = ranked.height == ranked["judge"].n_unique() * ranked["model"].n_unique()
    DotPlot(
        ["model"],
        "win_rate",
        "Win rate",
        series=pl.col("method").replace(METHODS),
        panel="judge",
        stacked=not is_shared,
        form=as_percent,
    ).draw(
        figures,
        "leaderboard",
        "Each model's win rate against the baseline or else a random rival, with its 95% interval.",
        ranked.join(
            board.filter(pl.col("method").is_in([*METHODS])), ["judge", "model"], maintain_order="left_right"
        ),
    )
    DotPlot(
        [pl.format("Longer by about {} characters or tokens", pl.col("gap").round().cast(int))],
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
        "How often the longer answer wins, by the typical gap in length, "
        "with a tie as half and 95% intervals. "
        "Lengths are characters, or tokens where a log counts those.",
        tables["lengths"],
    )
    DotPlot(
        ["judge"],
        "agreement",
        "Agreement on the winner",
        ("agreement_low", "agreement_high"),
        beside={"Always the commonest verdict": "commonest"},
        form=as_percent,
        limits=(0, 1),
    ).draw(
        figures,
        "agreement",
        "How often each judge agrees with the labels on the winner, with its 95% interval.",
        tables["accuracy"].drop_nulls("agreement"),
    )
