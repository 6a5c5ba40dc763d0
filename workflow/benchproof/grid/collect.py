"""Join the records of a study's cells, or of its batches, into its table of scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Attempts
from benchproof.core.grouping import by_key
from benchproof.core.records import read_json
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.grid.cells import Cell, load_drawings, picture_name
from benchproof.grid.columns import LIST_SEPARATOR
from benchproof.grid.text.items import read_items
from benchproof.stats.panel import panel_mean

HAS_FAILED = pl.col("status") != "ok"


def collect(
    drawings: Sequence[Path],
    ratings: Sequence[Path],
    features: Sequence[Path],
    cells: Mapping[str, Cell],
    judges: Sequence[str],
    factors: Sequence[str],
) -> Tables:
    scores: list[Row] = []
    replies: list[Row] = []
    for index, (name, cell) in enumerate(cells.items()):
        rated, described = _by_picture(ratings[index]), _by_picture(features[index]) if features else {}
        for drawing in load_drawings(drawings[index]):
            which = {"model": drawing.model, **cell["levels"], "sample": drawing.sample}
            row = which | {"prompt": cell["prompt"], "attempts": len(drawing.attempts)}
            replies += _attempts(which, "grid_draw", drawing.attempts)
            if drawing.status != "ok":
                scores += [row | {"judge": judge, "status": drawing.status} for judge in judges]
                continue
            picture = picture_name(drawing)
            row["picture"] = f"pictures/{name}/{picture}"
            row["renderer_gaps"] = LIST_SEPARATOR.join(drawing.flags)
            for seen, attempts in described.get(picture, []):
                row |= seen
                replies += _attempts(which, "grid_extract", attempts)
            for rating, attempts in rated[picture]:
                scores.append(row | _judged(rating))
                replies += _attempts(which | {"judge": rating["judge"]}, "grid_judge", attempts)
    rows = {"scores": scores, "attempts": replies}
    return {name: table_of(f"grid/{name}", rows[name], first=factors[0], second=factors[1]) for name in rows}


def _by_picture(path: Path) -> dict[str, list[tuple[Row, Attempts]]]:
    """What each judge, or the extractor, said of each picture of a cell."""
    return by_key((picture, (row, attempts)) for picture, row, attempts in read_json(path))


def _attempts(which: Row, stage: str, attempts: Attempts) -> list[Row]:
    return [which | {"stage": stage, "attempt": number, **each} for number, each in enumerate(attempts, 1)]


def collect_drawings(items_table: Path, drawings: Sequence[Path], ratings: Sequence[Path]) -> Tables:
    """A drawing's score is its judges' mean, as in a crossed grid."""
    rows = []
    for item, drawn, rated in zip(
        read_items(items_table, "").items, drawings, map(_by_picture, ratings), strict=True
    ):
        for drawing in load_drawings(drawn):
            row = item.place._asdict() | {"prompt": item.prompt, "status": drawing.status}
            row |= {"model": drawing.model, "sample": drawing.sample}
            if drawing.status != "ok":
                rows.append(row)
                continue
            row["picture"] = f"pictures/{drawn.stem}/{picture_name(drawing)}"
            rows += [row | _judged(rating) for rating, _ in rated[picture_name(drawing)]]
    grades = table_of("grid/twin_scores", rows).hstack(pl.DataFrame(rows, {"judge": str}))
    return {"scores": over_judges(grades.with_columns(detail=pl.when(HAS_FAILED).then("judge")))}


def over_judges(grades: pl.DataFrame) -> pl.DataFrame:
    """The scores of twins, from a row for each answer and judge."""
    key = ["model", "family", "item", "famous", "sample"]
    answers = grades.with_columns(panel_mean(grades, "score", key)).group_by(key, maintain_order=True)
    return answers.agg(pl.all().sort_by(HAS_FAILED, maintain_order=True).first()).drop("judge")


def _judged(rating: Row) -> Row:
    """With the drawing's status, which names the judge if that is what failed."""
    return rating | {"status": "ok" if rating["status"] == "ok" else f"judge_{rating['status']}"}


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
