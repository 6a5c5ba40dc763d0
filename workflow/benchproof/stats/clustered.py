"""Means and shares with 95% intervals that allow for likeness among the rows of one cluster."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from benchproof.stats.intervals import clopper_pearson
from benchproof.stats.student import critical, two_sided_p


def clustered_means(rows: pl.DataFrame, by: Sequence[str], value: pl.Expr) -> pl.DataFrame:
    """For each group: n, mean, and Student's interval and p (against 0) from the sandwich variance."""
    groups = _summarise(rows, by, value)
    mean, error, df = groups["mean"], groups["variance"].sqrt(), groups["df"].to_numpy()
    margin = error * pl.Series(critical(0.05, df)).fill_nan(None)
    p = pl.Series(two_sided_p((mean / error).fill_nan(0), df)).fill_nan(None)
    return groups.select(*by, "n", "mean").with_columns(ci_low=mean - margin, ci_high=mean + margin, p=p)


def clustered_shares(
    rows: pl.DataFrame, by: Sequence[str], event: pl.Expr, alpha: float = 0.05
) -> pl.DataFrame:
    """For each group: n, count, share, and Clopper and Pearson's interval at the effective sample size."""
    groups = _summarise(rows, by, event.cast(pl.Float64))
    share, size = groups["mean"].to_numpy(), groups["n"].to_numpy()
    variance = groups["variance"].fill_null(0).to_numpy()
    # Unanimous rows, or one cluster, say nothing about likeness, so each cluster then counts once.
    unknown = (share * (1 - share) == 0) | (groups["df"].to_numpy() == 0)
    worth = np.minimum(size, share * (1 - share) / np.maximum(variance, 1e-300))
    worth = np.where(unknown, groups["df"].to_numpy() + 1, worth)
    low, high = clopper_pearson(share * worth, (1 - share) * worth, alpha)
    return groups.select(
        *by,
        "n",
        count=(pl.col("mean") * pl.col("n")).round().cast(pl.Int64),
        share="mean",
        ci_low=low,
        ci_high=high,
    )


def _summarise(rows: pl.DataFrame, by: Sequence[str], value: pl.Expr) -> pl.DataFrame:
    size, total, clusters = pl.col("size"), pl.col("total"), pl.len()
    mean = total.sum() / size.sum()
    variance = ((total - size * mean) ** 2).sum() / size.sum() ** 2 * clusters / (clusters - 1)
    return (
        rows.select(*by, "cluster", value=value)
        .drop_nulls("value")
        .group_by(*by, "cluster", maintain_order=True)
        .agg(size=pl.len(), total=pl.col("value").sum())
        .group_by(*by, maintain_order=True)
        # Rounded, so that neither ties nor a table's bytes depend on the order of a sum.
        .agg(n=size.sum(), mean=mean.round(12), variance=variance.round(15).fill_nan(None), df=clusters - 1)
        .sort(*by)
    )
