"""Join the cells' records into grid/scores.csv, and list every attempt in grid/attempts.csv."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.core.records import read_json
from benchproof.files.tables import write_table
from benchproof.grid.cells import Cell, picture_name
from benchproof.grid.columns import LIST_SEPARATOR
from benchproof.grid.scores import write_scores

Row = dict[str, Any]


def collect(
    drawings: Sequence[Path],
    ratings: Sequence[Path],
    features: Sequence[Path],
    scores: Path,
    attempts: Path,
    cells: Mapping[str, Cell],
    judges: Sequence[str],
    factors: Sequence[str],
) -> None:
    score_rows: list[Row] = []
    attempt_rows: list[Row] = []
    for index, (name, cell) in enumerate(cells.items()):
        rated = {(entry["picture"], entry["judge"]): entry for entry in read_json(ratings[index])}
        described = {entry["picture"]: entry for entry in read_json(features[index])} if features else {}
        for drawing in read_json(drawings[index]):
            which = {"model": drawing["model"], **cell["levels"], "sample": drawing["sample"]}
            row = which | {"prompt": cell["prompt"], "attempts": len(drawing["attempts"])}
            attempt_rows += _attempts(which, "grid_draw", drawing)
            if drawing["status"] != "ok":
                score_rows += [row | {"judge": judge, "status": drawing["status"]} for judge in judges]
                continue
            picture = picture_name(drawing)
            row["picture"] = f"pictures/{name}/{picture}"
            row["renderer_gaps"] = LIST_SEPARATOR.join(drawing["renderer_gaps"])
            if seen := described.get(picture):
                row |= seen["values"] | {"feat_status": seen["status"]}
                attempt_rows += _attempts(which, "grid_extract", seen)
            for judge in judges:
                rating = rated[picture, judge]
                status = "ok" if rating["status"] == "ok" else f"judge_{rating['status']}"
                score_rows.append(row | rating["values"] | {"judge": judge, "status": status})
                attempt_rows += _attempts(which | {"judge": judge}, "grid_judge", rating)

    write_scores(scores, score_rows, factors)
    names = ["model", *factors, "sample", "stage", "judge", "attempt", "status", "detail"]
    schema = {name: pl.Int64 if name in {"sample", "attempt"} else pl.String for name in names}
    write_table(attempts, pl.DataFrame(attempt_rows, schema=schema))


def _attempts(which: Row, stage: str, record: Row) -> Iterator[Row]:
    for number, attempt in enumerate(record["attempts"], start=1):
        yield which | {"stage": stage, "attempt": number} | attempt
