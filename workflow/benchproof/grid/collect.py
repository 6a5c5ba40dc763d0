"""Join the cells' records into grid/scores.csv, and list every attempt in grid/attempts.csv."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchproof.core.answers import Attempts
from benchproof.core.records import read_json
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.grid.cells import Cell, load_drawings, picture_name
from benchproof.grid.columns import LIST_SEPARATOR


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
