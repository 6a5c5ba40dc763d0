"""The leaderboard as people are shown it: one row for each judge and model."""

import polars as pl


def fairest(board: pl.DataFrame) -> pl.DataFrame:
    """Each judge's controlled rows, or else its fitted ones, with the other methods' numbers beside them."""
    best = (
        pl.when((pl.col("method") == "controlled").any().over("judge"))
        .then(pl.lit("controlled"))
        .otherwise(pl.lit("fitted"))
    )
    rows = board.filter(pl.col("method") == best)
    for method in ("raw", "fitted", "labelled"):
        names = {
            "win_rate": method,
            "rank": f"{method}_rank",
            "ci_low": f"{method}_low",
            "ci_high": f"{method}_high",
        }
        beside = board.filter(method=method).select("judge", "model", *names).rename(names)
        rows = rows.join(beside, ["judge", "model"], "left", maintain_order="left")
    return rows


def moved(rows: pl.DataFrame) -> pl.DataFrame:
    """Those of the fairest rows whose controlled rank is not the raw one."""
    return rows.filter(pl.col("method") == "controlled", pl.col("raw_rank") != pl.col("rank"))
