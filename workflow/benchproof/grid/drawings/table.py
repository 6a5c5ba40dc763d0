"""The scores table with one row per drawing, under column names that do not depend on the factors'."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Self

import polars as pl

from benchproof.core.data import JUDGE, Data, panel_names
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.sources.own import SCORE, data_of
from benchproof.sources.read import add_labels
from benchproof.stats.panel import panel_mean

LEVELS = ["first_level", "second_level"]
DRAWING = ["model", *LEVELS, "sample"]
RATINGS = ["first_rating", "second_rating", "action_rating"]
MEASURES = [*RATINGS, "score"]
FEATURES = ["first_seen", "second_seen", "facing", "elements"]
DETAILS = ["attempts", "feat_status", "renderer_gaps", "prompt", "picture"]
ITEM = pl.concat_str(pl.col(LEVELS).replace("", None), separator="/", ignore_nulls=True)


@dataclass(frozen=True)
class DrawingTable:
    factors: list[str]
    targets: list[str]
    verdicts: pl.DataFrame  # one row per drawing and judge
    rows: pl.DataFrame  # one row per drawing

    @classmethod
    def of(cls, scores: pl.DataFrame, targets: dict[str, str]) -> Self:
        verdicts = with_fixed_names(scores, list(targets))
        return cls(list(targets), list(targets.values()), verdicts, _one_row_each(verdicts))

    def with_score(self, score: pl.Expr) -> Self:
        return replace(self, rows=self.rows.with_columns(score=score))

    @property
    def is_target(self) -> pl.Expr:
        return (pl.col(LEVELS[0]) == self.targets[0]) & (pl.col(LEVELS[1]) == self.targets[1])

    @property
    def target_name(self) -> str:
        return "-".join(self.targets)

    @property
    def target_levels(self) -> dict[str, str]:
        return dict(zip(self.factors, self.targets, strict=True))

    @property
    def measure_names(self) -> dict[str, str]:
        """From the fixed names back to those in scores.csv."""
        names = [f"{aspect}_rating" for aspect in (*self.factors, "action")]
        return dict(zip(MEASURES, [*names, "score"], strict=True))


def import_grid(
    tables: Tables, targets: dict[str, str], scale: tuple[float, float], labels: Sequence[Path] = ()
) -> Data:
    """Each judge's score is a grade, and so is the panel's mean, which is a drawing's score."""
    drawings = DrawingTable.of(tables["scores"], targets)
    judges = drawings.verdicts["judge"].unique()
    panel = judges[0] if len(judges) == 1 else next(panel_names(set(judges)))
    graded = [
        drawings.rows.with_columns(check=pl.lit(SCORE), judge=pl.lit(panel, pl.String)),
        drawings.verdicts.filter(len(judges) > 1).with_columns(check=JUDGE + pl.col("judge")),
    ]
    rows = pl.concat(graded, how="diagonal_relaxed").select(
        *("model", "sample", "status", "score", "check", "judge", "prompt"),
        task=pl.lit("the grid"),
        item=ITEM,
        famous=drawings.is_target,
        picture="grid/" + pl.col("picture"),
    )
    return reduce(add_labels, labels, data_of(rows.drop_nulls("check"), scale))


def with_fixed_names(scores: pl.DataFrame, factors: list[str]) -> pl.DataFrame:
    """Every column is there, though perhaps empty, and a failed call has left no value behind."""

    def rated(name: str) -> pl.Expr:
        return pl.when(pl.col("status") == "ok").then(name)

    def seen(name: str) -> pl.Expr:
        return pl.when(pl.col("feat_status").fill_null("ok") == "ok").then(pl.col(name).str.to_lowercase())

    columns = {name: rated(name) for name in ("score", "action_rating", "action_defects")}
    columns["facing"] = seen("feat_facing").str.strip_chars().replace("", None)
    columns["elements"] = seen("feat_elements")
    for place, factor in zip(("first", "second"), factors, strict=True):
        columns[f"{place}_level"] = pl.col(factor).fill_null("")  # A plain grid has no second level.
        columns[f"{place}_rating"] = rated(f"{factor}_rating")
        columns[f"{place}_defects"] = rated(f"{factor}_defects")
        columns[f"{place}_seen"] = seen(f"feat_{factor}").str.strip_chars()
    empty = table_of("grid/repeated_scores", first=factors[0], second=factors[1])
    whole = pl.concat([empty, scores], how="diagonal_relaxed")
    verdicts = whole.select("model", "sample", "judge", "repeat", "status", *DETAILS, **columns)
    # One model's drawings of one prompt are alike. With a single model they are all there is to vary.
    cluster = DRAWING if verdicts["model"].n_unique() == 1 else ["model", *LEVELS]
    return verdicts.sort(*DRAWING, "judge").with_columns(cluster=pl.struct(cluster).rle_id())


def even_weight(column: str, *within: str) -> pl.Expr:
    """Each model and prompt counts once, or the famous prompt's extra samples would outweigh the others."""
    return 1 / pl.col(column).count().over("model", *LEVELS, *within)


def items(column: str) -> pl.Expr:
    """A "; "-joined column as a sorted list without blanks or repeats."""
    item = pl.element().str.strip_chars()
    return pl.col(column).fill_null("").str.split(";").list.eval(item.filter(item != "").unique().sort())


def _one_row_each(verdicts: pl.DataFrame) -> pl.DataFrame:
    verdicts = verdicts.with_columns(panel_mean(verdicts, name, DRAWING) for name in MEASURES)
    rows = verdicts.group_by(DRAWING, maintain_order=True).agg(
        pl.col(*FEATURES, *DETAILS, "cluster", *MEASURES).drop_nulls().first(),
        status=pl.when((pl.col("status") == "ok").any()).then(pl.lit("ok")).otherwise(pl.first("status")),
    )
    anything_seen = pl.any_horizontal(pl.col(FEATURES).is_not_null())
    return rows.with_columns(
        # In a described drawing, an empty field says that nothing was seen, unless it is empty throughout.
        *(
            pl.when(anything_seen & (pl.col(name) != "").any()).then(pl.col(name).fill_null("")).alias(name)
            for name in ("first_seen", "second_seen", "elements")
        ),
    )
