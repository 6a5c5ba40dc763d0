"""From an item's samples to its score, and from the items' scores to a run's, by the rules of the tools."""

import re

import numpy as np
import polars as pl

MOST_TRIALS = 1000


def reducer_named(name: str, score: pl.Expr) -> pl.Expr | None:
    """An aggregation over one item's samples, under Inspect AI's name for it. None if it is not known.

    `pass_at_k` is the unbiased estimator of Chen et al. (2021), and `pass_k_k` that of Yao et al. (2024).
    """
    known, right = score.count(), (score >= 1).sum()
    plain = {"mean": score.mean(), "min": score.min(), "max": score.max(), "median": score.median()}
    plain["mode"] = score.filter(score.is_in(score.drop_nulls().mode().implode())).first()
    plain["majority"] = pl.when(2 * (score == plain["mode"]).sum() > known).then(plain["mode"])
    if name in plain:
        return plain[name]
    found = re.fullmatch(r"(pass_at|pass_k|at_least)_(\d{1,4})", name)
    if not found or not 0 < (k := int(found[2])) <= MOST_TRIALS:
        return None

    def all_from(count: pl.Expr) -> pl.Expr:
        """The chance that k draws without replacement all come from these."""
        draws = pl.int_range(k).cast(pl.Float64)
        return ((count - draws).clip(0) / (known - draws)).product()

    value = {
        "pass_at": 1 - all_from(known - right),
        "pass_k": all_from(right),
        "at_least": (right >= k).cast(pl.Float64),
    }[found[1]]
    return pl.when(known >= (1 if found[1] == "at_least" else k)).then(value)


def item_scores(answers: pl.DataFrame, reducer: str, **scores: pl.Expr) -> pl.DataFrame:
    """One row for each model and item. Repeated runs are each reduced, and then averaged."""
    item = "model", "item"
    reduced = {name: reducer_named(reducer, pl.col(name)) for name in scores}
    by_run = (
        answers.select(*item, "rerun", "cluster", "stratum", **scores)
        .group_by(*item, "rerun", maintain_order=True)
        .agg(
            pl.col("cluster", "stratum").first(),
            **{name: pl.col(name).mean() if each is None else each for name, each in reduced.items()},
        )
    )
    return by_run.group_by(item, maintain_order=True).agg(
        pl.col("cluster", "stratum").first(), pl.col(*scores).mean()
    )


def aggregate(items: pl.DataFrame, score: str, aggregation: str) -> float | None:
    """One run's score, from the rows of `item_scores`."""
    if aggregation == "groups":
        items = items.group_by("stratum", maintain_order=True).agg(pl.col(score).mean())
    mean: float | None = items.select(pl.col(score).mean()).item()
    return float(np.exp(-max(mean, -700))) if aggregation == "perplexity" and mean is not None else mean
