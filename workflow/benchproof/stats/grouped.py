"""A table's columns as arrays, and the intervals of `bounded` for each group of its rows, by `cluster`."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl

from benchproof.stats.bounded import ALPHA, Sampling, bounded_mean, paired_mean, share_interval
from benchproof.stats.cells import Codes, Floats

ENDS = ["ci_low", "ci_high"]


def floats(rows: pl.DataFrame, column: str | pl.Expr) -> Floats:
    """With NaN for null."""
    return rows.select(column).to_series().cast(pl.Float64).to_numpy()


def codes(rows: pl.DataFrame, column: str | pl.Expr) -> Codes:
    """The column's values, numbered from 0 in order."""
    return (rows.select(column).to_series().rank("dense").cast(pl.Int64) - 1).to_numpy()


def means_by(
    rows: pl.DataFrame,
    by: Sequence[str],
    value: pl.Expr,
    scale: tuple[float, float] = (0, 1),
    alpha: float = ALPHA,
    weight: pl.Expr | float = 1.0,
) -> pl.DataFrame:
    """For each group: `n`, and the `mean` of a value that lies on the scale, with its interval."""
    return _by(
        rows, by, value, ["mean", *ENDS], lambda row, design: bounded_mean(row, scale, design, alpha), weight
    )


def shares_by(rows: pl.DataFrame, by: Sequence[str], event: pl.Expr, alpha: float = ALPHA) -> pl.DataFrame:
    """For each group: `n`, the `count` of an event, and its `share`, with its interval."""
    count = (pl.col("mean") * pl.col("n")).round().cast(pl.Int64)
    means = means_by(rows, by, event, alpha=alpha)
    return means.select(*by, "n", count.alias("count"), pl.col("mean").alias("share"), *ENDS)


def differences_by(rows: pl.DataFrame, by: Sequence[str], difference: pl.Expr, span: float) -> pl.DataFrame:
    """For each group: `n`, the `mean` of differences on a scale this wide, its interval and `p`."""

    def estimate(row: Floats, design: Sampling) -> Iterable[Floats]:
        interval, p = paired_mean(row, span, design)
        return *interval, p

    return _by(rows, by, difference, ["mean", *ENDS, "p"], estimate)


def with_rate(table: pl.DataFrame, count: str, total: str, name: str) -> pl.DataFrame:
    """Add the share that each row's two counts of independent things give, with its interval."""
    rates = [share_interval(np.arange(whole) < part)[:3] for part, whole in table.select(count, total).rows()]
    return table.hstack(_numbers(rates, [name, *ENDS]))


def _by(
    rows: pl.DataFrame,
    by: Sequence[str],
    value: pl.Expr,
    names: Sequence[str],
    estimate: Callable[[Floats, Sampling], Iterable[Floats]],
    weight: pl.Expr | float = 1.0,
) -> pl.DataFrame:
    known = rows.select(*by, "cluster", value=value.cast(pl.Float64), weight=weight).drop_nulls("value")
    groups = (
        known.group_by(by).agg("value", "weight", pl.col("cluster").rank("dense") - 1, n=pl.len()).sort(by)
    )
    found = [
        [
            each[0]
            for each in estimate(np.array([values]), Sampling(np.array(cluster), weight=np.array(weights)))
        ]
        for values, cluster, weights in groups.select("value", "cluster", "weight").iter_rows()
    ]
    return groups.select(*by, "n").hstack(_numbers(found, names))


def _numbers(rows: Sequence[Sequence[float]], names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(names, pl.Float64), orient="row").fill_nan(None)
