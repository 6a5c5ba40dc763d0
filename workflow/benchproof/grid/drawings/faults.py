"""recognition.csv and defects.csv: how well each level was drawn."""

from collections.abc import Sequence

import polars as pl

from benchproof.grid.drawings.table import LEVELS, DrawingTable, even_weight

LOST_PART = (
    r"(?i)\b(missing|absent|lacks?|lacking|detached|disconnected|unattached|not (attached|connected))\b"
)


def recognition_table(drawings: DrawingTable) -> pl.DataFrame:
    """For each level, whether the blind extractor named it, something else or nothing."""
    seen, asked = _words(pl.col("seen")), _words(pl.col("level"))
    nothing = seen.is_in(["", "none"])
    # A sailboat is a boat, and "car" will do for a racing car.
    named = ~nothing & (seen.str.contains(asked, literal=True) | asked.str.contains(seen, literal=True))
    return (
        _by_level(drawings.rows, drawings.factors, ["seen"])
        .group_by("factor", "level", maintain_order=True)
        .agg(
            drawings=pl.len(),
            named=named.sum(),
            something_else=(~named & ~nothing).sum(),
            nothing=nothing.sum(),
            share_named=named.mean(),
            most_often_instead=seen.filter(~named & ~nothing).mode().min(),
        )
    )


def defects_table(drawings: DrawingTable, scale: Sequence[float]) -> pl.DataFrame:
    """For each level and judge, the share of low ratings, of any defect, and of missing or detached parts."""
    has_lists = pl.lit(drawings.verdicts.select(pl.any_horizontal(pl.col("^.*_defects$") != "").any()).item())
    defects = pl.col("defects").fill_null("").str.strip_chars()

    def share(event: pl.Expr) -> pl.Expr:
        return ((event * pl.col("weight")).sum() / pl.sum("weight")).round(12)

    return (
        _by_level(
            drawings.verdicts.sort("judge"),
            drawings.factors,
            ["rating", "defects"],
            "judge",
            "model",
            *LEVELS,
        )
        .with_columns(weight=even_weight("rating", "factor", "judge"))
        .group_by("factor", "level", "judge", maintain_order=True)
        .agg(
            drawings=pl.len(),
            share_rated_low=share(pl.col("rating") <= low_rating(scale)),
            share_with_defect=pl.when(has_lists).then(share(defects != "")),
            share_missing_or_detached=pl.when(has_lists).then(share(defects.str.contains(LOST_PART))),
        )
    )


def low_rating(scale: Sequence[float]) -> float:
    """The top of the scale's lowest quarter: 2 on a scale from 1 to 5."""
    return scale[0] + (scale[1] - scale[0]) / 4


def _words(name: pl.Expr) -> pl.Expr:
    return name.str.to_lowercase().str.replace_all(r"[\s_-]+", " ").str.strip_chars()


def _by_level(rows: pl.DataFrame, factors: list[str], columns: list[str], *shared: str) -> pl.DataFrame:
    """Each row once for each factor, with that factor's level and columns, of which the first is known."""
    return pl.concat(
        rows.select(
            *shared, factor=pl.lit(factor), **{name: f"{place}_{name}" for name in ["level", *columns]}
        )
        .drop_nulls(columns[0])
        .sort("level", maintain_order=True)
        for factor, place in zip(factors, ["first", "second"], strict=True)
    )
