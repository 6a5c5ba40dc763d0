"""What went wrong: unrecognised subjects, defects, retries, failures and gaps in the renderer."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.results import Tables
from benchproof.grid.drawings.table import LEVELS, NOTHING_SEEN, Drawings, items

PLACES = ("first", "second")
LOST_PART = (
    r"(?i)\b(missing|absent|lacks?|lacking|detached|disconnected|unattached|not (attached|connected))\b"
)


def recognition_table(drawings: Drawings) -> pl.DataFrame:
    """For each level, whether the blind extractor named it, something else or nothing."""
    tables = []
    for factor, place in zip(drawings.factors, PLACES, strict=True):
        seen, asked = (_words(pl.col(name)) for name in (f"{place}_seen", "level"))
        nothing = seen.is_in(NOTHING_SEEN)
        # A sailboat is a boat, and "car" will do for a racing car.
        named = ~nothing & (seen.str.contains(asked, literal=True) | asked.str.contains(seen, literal=True))
        tables.append(
            _by_level(drawings.rows.filter(seen.is_not_null()), factor, place)
            .with_columns(nothing=nothing, named=named)
            .group_by("factor", "level")
            .agg(
                drawings=pl.len(),
                named=pl.sum("named"),
                something_else=(~pl.col("named") & ~pl.col("nothing")).sum(),
                nothing=pl.sum("nothing"),
                share_named=pl.mean("named"),
                most_often_instead=seen.filter(~pl.col("named") & ~pl.col("nothing")).mode().min(),
            )
            .sort("level")
        )
    return pl.concat(tables)


def defects_table(drawings: Drawings, scale: Sequence[float]) -> pl.DataFrame:
    """For each level and judge, the share of low ratings, of any defect, and of missing or detached parts."""
    low = low_rating(scale)
    lists = drawings.verdicts.select(pl.any_horizontal(pl.col("^.*_defects$") != "").any()).item()
    tables = []
    for factor, place in zip(drawings.factors, PLACES, strict=True):
        rating = pl.col(f"{place}_rating")
        defects = pl.col(f"{place}_defects").fill_null("" if lists else pl.lit(None)).str.strip_chars()
        tables.append(
            _by_level(drawings.verdicts.filter(rating.is_not_null()), factor, place)
            .group_by("factor", "level", "judge")
            .agg(
                drawings=pl.len(),
                share_rated_low=(rating <= low).mean(),
                share_with_defect=pl.when(pl.lit(lists)).then((defects != "").mean()),
                share_missing_or_detached=pl.when(pl.lit(lists)).then(defects.str.contains(LOST_PART).mean()),
            )
            .sort("level", "judge")
        )
    return pl.concat(tables)


def low_rating(scale: Sequence[float]) -> float:
    """The top of the scale's lowest quarter: 2 on a scale from 1 to 5."""
    return scale[0] + (scale[1] - scale[0]) / 4


def failure_tables(drawings: Drawings) -> Tables:
    made = {"retries": retries_table, "failures": failures_table, "renderer_gaps": renderer_gaps_table}
    return {name: table(drawings) for name, table in made.items()}


def retries_table(drawings: Drawings) -> pl.DataFrame:
    attempts = pl.col("attempts")
    return (
        drawings.rows.group_by("model")
        .agg(
            drawings=pl.len(),
            unscored=pl.col("score").null_count(),
            retries=pl.when(attempts.count() > 0).then((attempts - 1).clip(0).sum()),
            most_attempts=attempts.max(),
        )
        .sort("model")
    )


def failures_table(drawings: Drawings) -> pl.DataFrame:
    """Drawings that a stage gave up on, by model and cause. A lost drawing counts only once."""
    rows, status = drawings.rows, pl.col("status")
    verdicts = drawings.verdicts.filter(status != "ok")
    # A table with no pictures at all cannot say at which stage a drawing was lost.
    first_stage = "drawing" if rows["picture"].is_not_null().any() else "drawing or judging"
    drawn = (pl.col("picture").fill_null("") != "") | (status == "ok")
    judged = verdicts.join(rows.filter(drawn), ["model", *LEVELS, "sample"], how="semi")
    nobody = pl.lit(None, pl.String)
    stages = [
        rows.filter(~drawn).select("model", stage=pl.lit(first_stage), judge=nobody, cause=status),
        judged.select("model", stage=pl.lit("judging"), judge="judge", cause=status),
        rows.filter(drawn, pl.col("feat_status").is_in(["ok", ""]).not_()).select(
            "model", stage=pl.lit("extraction"), judge=nobody, cause="feat_status"
        ),
    ]
    return pl.concat(stages).group_by(pl.all()).len("drawings").sort("model", "stage", "judge", "cause")


def renderer_gaps_table(drawings: Drawings) -> pl.DataFrame:
    """How often each model uses what the renderer draws wrongly, and its mean score with and without."""
    rows = drawings.rows.filter(pl.col("score").is_not_null()).with_columns(feature=items("renderer_gaps"))
    models = rows.group_by("model").agg(
        drawings=pl.len(), score_without_any=pl.col("score").filter(pl.col("feature").list.len() == 0).mean()
    )
    return (
        rows.explode("feature")
        .drop_nulls("feature")
        .group_by("model", "feature")
        .agg(count=pl.len(), score_with=pl.mean("score"))
        .join(models, "model")
        .with_columns(pl.col("^score_.*$").round(9), share=pl.col("count") / pl.col("drawings"))
        .select("model", "feature", "drawings", "count", "share", "score_with", "score_without_any")
        .sort("model", "feature")
    )


def _words(name: pl.Expr) -> pl.Expr:
    return name.str.to_lowercase().str.replace_all(r"[\s_-]+", " ").str.strip_chars()


def _by_level(rows: pl.DataFrame, factor: str, place: str) -> pl.DataFrame:
    return rows.with_columns(factor=pl.lit(factor), level=pl.col(f"{place}_level"))
