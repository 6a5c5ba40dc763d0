"""Drawings that were lost or may have been marked down unfairly: retries, failures and renderer gaps."""

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import decimal
from benchproof.grid.drawings.table import DRAWING, DrawingTable, items
from benchproof.report.wording import Columns, add_table, cell


def add_failures(result: Result, drawings: DrawingTable) -> None:
    retries, failures, gaps = retries_table(drawings), failures_table(drawings), renderer_gaps_table(drawings)
    result.tables |= {"retries": retries, "failures": failures, "renderer_gaps": gaps}
    total, unscored = retries["drawings", "unscored"].sum().row(0)
    result.numbers |= {"drawings": f"{total:,}", "drawings unscored": f"{unscored:,}"}
    result.notes.append(f"Drawings with a score: {total - unscored:,} of {total:,}.")
    if retries["retries"].count():
        result.numbers["retries"] = f"{retries['retries'].sum():,}"
        result.notes[-1] += f" Retries after an unusable reply: {result.numbers['retries']}."
    if unscored:
        result.limits.append(
            "Drawings with no score are left out of the tests, which flatters a model that often fails."
        )
    if len(gaps):
        result.limits.append("Some drawings may be marked down for features that the renderer draws wrongly.")

    columns: Columns = {
        "Model": "model",
        "Drawings": "drawings",
        "No score": "unscored",
        "Retries": "retries",
    }
    add_table(result, "retries", "Retries and drawings with no score, by model.", retries, columns)
    columns = {name.capitalize(): name for name in failures.columns}
    add_table(result, "failures", "Drawings that could not be made, rated or described.", failures, columns)
    caption = "Features that the renderer draws wrongly, and the model's mean score with and without them."
    scores = {"With": cell("score_with", decimal), "Without any": cell("score_without_any", decimal)}
    columns = {"Model": "model", "Feature": "feature", "Drawings": "count", **scores}
    add_table(result, "renderer_gaps", caption, gaps, columns)


def retries_table(drawings: DrawingTable) -> pl.DataFrame:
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


def failures_table(drawings: DrawingTable) -> pl.DataFrame:
    """Drawings that a stage gave up on, by model and cause. A lost drawing counts only once."""
    rows, status = drawings.rows, pl.col("status")
    verdicts = drawings.verdicts.filter(status != "ok")
    # A table with no pictures at all cannot say at which stage a drawing was lost.
    first_stage = "drawing" if rows["picture"].is_not_null().any() else "drawing or judging"
    drawn = (pl.col("picture").fill_null("") != "") | (status == "ok")
    judged = verdicts.join(rows.filter(drawn), DRAWING, how="semi")
    nobody = pl.lit(None, pl.String)
    stages = [
        rows.filter(~drawn).select("model", stage=pl.lit(first_stage), judge=nobody, cause=status),
        judged.select("model", stage=pl.lit("judging"), judge="judge", cause=status),
        rows.filter(drawn, pl.col("feat_status").is_in(["ok", ""]).not_()).select(
            "model", stage=pl.lit("extraction"), judge=nobody, cause="feat_status"
        ),
    ]
    return pl.concat(stages).group_by(pl.all()).len("drawings").sort("model", "stage", "judge", "cause")


def renderer_gaps_table(drawings: DrawingTable) -> pl.DataFrame:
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
