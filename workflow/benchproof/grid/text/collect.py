"""Join the batches' answers into one table of scores."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.results import Tables
from benchproof.files.tables import table_of


def collect_answers(tables: Tables, models: Sequence[str], factors: Sequence[str], grader: str) -> Tables:
    """In an order that does not depend on the batches. With `factors`, in the crossed grid's columns."""
    scores = tables["answers"].sort(
        pl.col("model").cast(pl.Enum(models)), "family", ~pl.col("famous"), "item", "sample"
    )
    if factors:
        empty = table_of("grid/scores", first=factors[0], second=factors[1])
        levels = [
            pl.col(column).alias(name) for column, name in zip(["family", "item"], factors, strict=True)
        ]
        scores = scores.select("model", *levels, "sample", "status", "score", "prompt", judge=pl.lit(grader))
        scores = pl.concat([empty, scores], how="diagonal")
    return {"scores": scores}
