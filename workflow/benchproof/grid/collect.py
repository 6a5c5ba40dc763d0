"""Join the records of a study's cells, or of its batches, into its table of scores."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import polars as pl

from benchproof.core.answers import Attempts
from benchproof.core.records import read_json
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.grid.cells import Cell, load_drawings, picture_name
from benchproof.grid.columns import LIST_SEPARATOR
from benchproof.grid.text.items import read_items


def collect(
    drawings: Sequence[Path],
    ratings: Sequence[Path],
    features: Sequence[Path],
    cells: Mapping[str, Cell],
    judges: Sequence[str],
    factors: Sequence[str],
) -> Tables:
    score_rows: list[Row] = []
    attempt_rows: list[Row] = []
    for index, (name, cell) in enumerate(cells.items()):
        rated = {(entry["picture"], entry["judge"]): entry for entry in read_json(ratings[index])}
        described = {entry["picture"]: entry for entry in read_json(features[index])} if features else {}
        for drawing in load_drawings(drawings[index]):
            which = {"model": drawing.model, **cell["levels"], "sample": drawing.sample}
            row = which | {"prompt": cell["prompt"], "attempts": len(drawing.attempts)}
            attempt_rows += _attempts(which, "grid_draw", drawing.attempts)
            if drawing.status != "ok":
                score_rows += [row | {"judge": judge, "status": drawing.status} for judge in judges]
                continue
            picture = picture_name(drawing)
            row["picture"] = f"pictures/{name}/{picture}"
            row["renderer_gaps"] = LIST_SEPARATOR.join(drawing.flags)
            if seen := described.get(picture):
                row |= (seen["parts"] or {}) | {"feat_status": seen["status"]}
                attempt_rows += _attempts(which, "grid_extract", seen["attempts"])
            for judge in judges:
                rating = rated[picture, judge]
                status = "ok" if rating["status"] == "ok" else f"judge_{rating['status']}"
                score_rows.append(row | (rating["parts"] or {}) | {"judge": judge, "status": status})
                attempt_rows += _attempts(which | {"judge": judge}, "grid_judge", rating["attempts"])

    names = {"first": factors[0], "second": factors[1]}
    return {
        "scores": table_of("grid/scores", score_rows, **names),
        "attempts": table_of("grid/attempts", attempt_rows, **names),
    }


def _attempts(which: Row, stage: str, attempts: Attempts) -> Iterator[Row]:
    for number, attempt in enumerate(attempts, start=1):
        yield which | {"stage": stage, "attempt": number, **attempt}


def collect_drawings(items_table: Path, drawings: Sequence[Path], ratings: Sequence[Path]) -> Tables:
    rows = []
    for item, drawn, rated in zip(read_items(items_table, "").items, drawings, ratings, strict=True):
        by_picture = defaultdict(list)
        for rating in read_json(rated):
            by_picture[rating["picture"]].append(rating)
        for drawing in load_drawings(drawn):
            row = item.place._asdict() | {
                "model": drawing.model,
                "sample": drawing.sample,
                "prompt": item.prompt,
            }
            if drawing.status == "ok":
                picture = picture_name(drawing)
                row |= _panel(by_picture[picture]) | {"picture": f"pictures/{drawn.stem}/{picture}"}
            rows.append({"status": drawing.status} | row)
    return {"scores": table_of("grid/twin_scores", rows)}


def _panel(ratings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Only the whole panel gives a score, since a missing harsh judge would raise it."""
    for rating in ratings:
        if rating["status"] != "ok":
            return {"status": f"judge_{rating['status']}", "detail": rating["judge"]}
    return {"score": fmean(rating["score"] for rating in ratings)}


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
