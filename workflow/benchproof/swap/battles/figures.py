"""The leaderboard, and every judge's win rates, agreement, biases and changes of verdict."""

import polars as pl

from benchproof.core.results import MARGIN, Tables
from benchproof.report.dot_plot import DotPlot, as_percent
from benchproof.report.figures import Figures
from benchproof.report.heat_map import HeatMap
from benchproof.report.wording import share
from benchproof.swap.battles.exhibits import (
    BIASES,
    IS_PANEL,
    METHODS,
    MOST_RANKED,
    one_correction,
    side_by_side,
)


def plot_battles(tables: Tables, figures: Figures, margin: float = MARGIN) -> None:
    _leaderboard(figures, tables["leaderboard"])
    _preferences(figures, tables["biases"].drop_nulls("excess"))
    _agreement(figures, tables["accuracy"], tables["biases"].filter(bias="position"))
    if "summary" in tables:  # Only a study's own calls have repeats and variants.
        _changes(figures, tables["summary"], tables["variants"], margin)


def _leaderboard(figures: Figures, board: pl.DataFrame) -> None:
    """A panel stands for its judges, which have a figure of their own."""
    ranked = side_by_side(board).select("judge", "model")
    by_panel = ranked.filter(IS_PANEL)["model"].implode()
    methods = one_correction(board).filter(pl.col("method") != "raw")
    rows = ranked.join(methods, ["judge", "model"], maintain_order="left_right")
    caption = "Each model's win rate, with its 95% interval, against the baseline or else a random opponent."
    series = pl.col("method").replace(METHODS)
    plot = DotPlot(
        ["model"], "win_rate", "Win rate", series=series, panel="judge", stacked=True, form=as_percent
    )
    is_member = ~IS_PANEL & pl.col("model").is_in(by_panel).all().over("judge")
    plot.draw(figures, "leaderboard", caption, rows.filter(~is_member))
    if ranked["judge"].n_unique() > 1:
        models = ranked["model"].unique(maintain_order=True)
        caption = "Each model's win rate in percent by each judge, before any correction."
        caption += f" These are the first {MOST_RANKED} models." * (len(models) > MOST_RANKED)
        rows = rows.filter(pl.col("model").is_in(models.head(MOST_RANKED).implode()), method="fitted")
        heat_map = HeatMap("model", "judge", "win_rate", "Win rate (%)", lambda rate: f"{100 * rate:.0f}")
        heat_map.draw(figures, "by_judge", caption, rows)


def _preferences(figures: Figures, biases: pl.DataFrame) -> None:
    rates = [
        f"\nwins {share(by_judge)}" + f", labels {share(by_labels)}" * (by_labels is not None)
        for by_judge, by_labels in biases["win_rate", "label_win_rate"].rows()
    ]
    caption = (
        "The extra wins that each judge gives one kind of answer, with 95% intervals. Under each name is "
        "that answer's win rate by the judge and by the labels. The bias can differ from the gap between "
        "the two, since it leaves out what the judge's random errors or the models' strength could explain. "
        "Without labels, it may be real quality."
    )
    DotPlot(
        ["judge", pl.col("bias").replace(BIASES)],
        "excess",
        "Bias, as a share of the pairs",
        ("excess_low", "excess_high"),
        suffix=pl.lit(pl.Series(rates, dtype=pl.String)),
        from_zero=True,
        form=as_percent,
    ).draw(figures, "preferences", caption, biases)


def _agreement(figures: Figures, accuracy: pl.DataFrame, position: pl.DataFrame) -> None:
    agrees = accuracy.select(
        "judge",
        "commonest",
        "labellers_agreement",
        measure=pl.lit("Agrees with the labels"),
        share="agreement",
        ci_low="agreement_low",
        ci_high="agreement_high",
    )
    leans = position.select(
        "judge",
        ((pl.col("ci_low", "ci_high") + 1) / 2).clip(0, 1).round(6),  # Saved tables hold fewer digits.
        measure=pl.lit("Picks the answer shown first"),
        share="win_rate",
    )
    rows = pl.concat([agrees.sort(-pl.col("share"), maintain_order=True), leans], how="diagonal")
    caption = "How often each judge picks the same winner as the labels. " * bool(agrees.height)
    caption += (
        "How often each judge picks the answer shown first, which should be half the time. Where pairs were "
        "shown in one order, that share compares pairs of the same two models. "
    ) * bool(leans["share"].count())
    caption += "Ties count as half, and the lines are 95% intervals."
    standard = {"Always the commonest verdict": "commonest"}
    if accuracy["gap"].count():
        standard = {"Another labeller": "labellers_agreement"}
    DotPlot(
        ["judge"],
        "share",
        "Share of verdicts",
        series="measure",
        beside=standard,
        guides={"A coin toss": 0.5},
        form=as_percent,
        limits=(0, 1),
    ).draw(figures, "agreement", caption, rows.drop_nulls("share"))


def _changes(figures: Figures, summary: pl.DataFrame, variants: pl.DataFrame, margin: float) -> None:
    rate = ("flip_rate", "ci_low", "ci_high")
    parts = [
        summary.select("judge", *rate, change=pl.lit("answers swapped")),
        summary.select("judge", **{name: f"repeat_{name}" for name in rate}, change=pl.lit("asked again")),
        variants.select("judge", *rate, change=pl.format("variant {}", "variant")),
    ]
    rows = summary.select("judge").join(pl.concat(parts), "judge", maintain_order="left_right")
    caption = (
        "How often a judge changed its verdict when the answers were swapped, when it was asked again, "
        "and under each variant of the rubric or layout, with 95% intervals."
    )
    guides = {"Margin": margin}
    DotPlot(
        ["judge", "change"], "flip_rate", "Verdicts changed", guides=guides, form=as_percent, limits=(0, 1)
    ).draw(figures, "flip_rates", caption, rows.drop_nulls("flip_rate"))
