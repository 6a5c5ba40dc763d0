"""From checks to scores, ranks and paired comparisons. A check without a score counts as neither 0 nor 1."""

from collections.abc import Sequence
from statistics import fmean

import polars as pl

from benchproof.director.uncertainty import ALPHA, mean_interval, paired_interval, sign_flip_p, smallest_p

BOARD = ["task", "scorer"]
ENTRY = ["model", *BOARD]
SCORE, WEIGHT = pl.col("score"), pl.col("weight")
# Where a call failed, the model's or the judge's, the item has no score: its exact checks would flatter it.
COMPLETE = ~pl.col("status").is_in(["missing", "scorer_failed"]).any()


def _weighted(score: pl.Expr) -> pl.Expr:
    # Rounded, since the order of a sum must not break a tie.
    return ((score * WEIGHT).sum() / WEIGHT.filter(score.is_not_null()).sum()).fill_nan(None).round(12)


def item_scores(checks: pl.DataFrame) -> pl.DataFrame:
    """An item is the mean of its decided checks. The bounds put the undecided ones at 0 and at 1."""
    return checks.group_by(*ENTRY, "item", maintain_order=True).agg(
        score=pl.when(COMPLETE).then(_weighted(SCORE)),
        score_min=pl.when(COMPLETE).then(_weighted(SCORE.fill_null(0))),
        score_max=pl.when(COMPLETE).then(_weighted(SCORE.fill_null(1))),
        abstained=(pl.col("status") == "abstained").sum(),
        scorer_failed=(pl.col("status") == "scorer_failed").sum(),
    )


def summary(checks: pl.DataFrame) -> pl.DataFrame:
    table = (
        item_scores(checks)
        .group_by(ENTRY)
        .agg(
            SCORE.count().alias("items"),
            pl.col("score", "score_min", "score_max").mean().round(10),
            pl.col("abstained", "scorer_failed").sum(),
            missing=SCORE.null_count(),
            scores=SCORE.drop_nulls(),
        )
        .sort(*BOARD, "model")
    )
    limits = [mean_interval(scores) if scores else (None, None) for scores in table["scores"].to_list()]
    interval = pl.DataFrame(limits, schema={"ci_low": pl.Float64, "ci_high": pl.Float64}, orient="row")
    return table.hstack(interval).select(
        *ENTRY,
        *("items", "score", "ci_low", "ci_high"),
        SCORE.rank("min", descending=True).over(BOARD).alias("rank"),
        *("missing", "abstained", "scorer_failed", "score_min", "score_max"),
    )


def points_lost(checks: pl.DataFrame) -> pl.DataFrame:
    """What each kind of sub-check cost, in points of 100. A model's rows add up to 100 x (1 - score)."""
    share = WEIGHT / WEIGHT.filter(SCORE.is_not_null()).sum().over(*ENTRY, "item")
    return (
        checks.filter(COMPLETE.over(*ENTRY, "item"))
        .with_columns(
            lost=100
            * (1 - SCORE)
            * share
            / pl.col("item").filter(SCORE.is_not_null()).n_unique().over(ENTRY),
            check=pl.col("check").str.split(":").list.first(),
        )
        .group_by(*ENTRY, "check")
        .agg(
            rows=pl.len(),
            failed=(SCORE == 0).sum(),
            undecided=SCORE.null_count(),
            points_lost=pl.when(SCORE.count() > 0).then(pl.col("lost").sum().round(10)),
        )
        .sort(*BOARD, "model", "check")
    )


def decided(checks: pl.DataFrame) -> pl.DataFrame:
    return checks.filter(COMPLETE.over(*ENTRY, "item")).drop_nulls("score")


def comparisons(
    checks: pl.DataFrame, between: str = "model", within: Sequence[str] = BOARD, family: Sequence[str] = BOARD
) -> pl.DataFrame:
    """Each two models on the checks decided for both, with Bonferroni's correction within a family."""
    pair = [f"{between}_a", f"{between}_b"]
    scored = decided(checks).select(between, *within, "item", "check", "score", "weight")
    differences = (
        scored.join(scored.drop("weight"), on=[*within, "item", "check"], suffix="_b")
        .rename({between: pair[0]})
        .filter(pl.col(pair[0]) < pl.col(pair[1]))
        .group_by(*within, *pair, "item")
        .agg(difference=_weighted(SCORE - pl.col("score_b")))
        .drop_nulls("difference")
        .group_by(*within, *pair)
        .agg(pl.col("difference").sort())
        .sort(*within, *pair)
    )
    rows = [
        (*names, *_compare(sample, tests))
        for *names, sample, tests in differences.with_columns(pl.len().over(family)).rows()
    ]
    schema = (
        dict.fromkeys([*within, *pair], pl.String)
        | dict.fromkeys(["items", "items_differing"], pl.Int64)
        | dict.fromkeys(["difference", "ci_low", "ci_high", "p", "p_adjusted"], pl.Float64)
        | {"outcome": pl.String}
    )
    return pl.DataFrame(rows, schema=schema, orient="row")


def _compare(differences: list[float], tests: int) -> tuple[float | str | None, ...]:
    mean, differing = round(fmean(differences), 10), sum(map(bool, differences))
    p = sign_flip_p(differences)
    if p * tests < ALPHA:
        outcome = "a_ahead" if mean > 0 else "b_ahead"
    else:
        outcome = "too_few_items" if smallest_p(differing) * tests >= ALPHA else "not_separated"
    return (
        len(differences),
        differing,
        mean,
        *paired_interval(differences, p),
        p,
        min(1.0, p * tests),
        outcome,
    )
