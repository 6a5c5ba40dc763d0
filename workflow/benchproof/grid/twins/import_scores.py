"""A user's own table of scores on famous items and twins, checked and written as grid/scores.csv."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchproof.core.records import write_json
from benchproof.core.results import Tables
from benchproof.core.text import folded, one_spelling
from benchproof.files.reader import read_rows
from benchproof.files.rows import NOT_GIVEN, TRUTHS, Row
from benchproof.files.tables import table_of
from benchproof.grid.twins.places import PLACE_COLUMNS, Place, places_of, unused_columns

TEXTS = ("prompt", "target", "answer", "detail")


def import_scores(table: Path, notes: Path, scale: tuple[float, float]) -> Tables:
    rows = read_rows(table, ["model", "family", "item", "famous", "score"])
    models, places = one_spelling([row.name("model") for row in rows]), places_of(rows)
    results = [_result(row, scale) for row in rows]
    if all(score is None for _, score in results):
        _refuse_unknown_success(rows)
    # Paths to pictures are left behind, so that a table cannot name a local file.
    answers = zip(rows, models, places, _samples(rows, models, places), results, strict=True)
    scores = table_of(
        "grid/twin_scores",
        (
            (model, *place, sample, *result, *(row.cells.get(name) or None for name in TEXTS), None)
            for row, model, place, sample, result in answers
        ),
    )
    write_json(notes, unused_columns(rows, ["model", *PLACE_COLUMNS, "sample", "status", "score", *TEXTS]))
    return {"scores": scores.with_columns(simulated=any(row.simulated for row in rows))}


def _result(row: Row, scale: tuple[float, float]) -> tuple[str, float | None]:
    """Whatever number stands in the row of a failed call, it is no score."""
    status = folded(row["status"])
    if status != "ok" and status not in NOT_GIVEN:
        return status, None
    right = TRUTHS.get(row["score"].strip().casefold())
    score = row.number("score") if right is None else float(right)
    if score is not None and not scale[0] <= score <= scale[1]:
        raise row.error(
            f"score is {row['score'].strip()}, outside the range {scale[0]:g} to {scale[1]:g}. "
            "Correct it, leave it empty if the answer has no score, or set grid.scale."
        )
    return ("no_score", None) if score is None else ("ok", score)


def _refuse_unknown_success(rows: Sequence[Row]) -> None:
    """A table that calls success by another word would otherwise lose all its scores in silence."""
    for row in rows:
        if folded(row["score"]) not in NOT_GIVEN:
            raise row.error(
                f"it has a score, but its status is {row['status'].strip()!r}, and no scored row has the "
                "status ok. Write ok where the score counts, or remove the status column."
            )


def _samples(rows: Sequence[Row], models: Sequence[str], places: Sequence[Place]) -> list[int]:
    """With no sample column, a model's rows for one item are its samples, in order."""
    seen: Counter[tuple[str, Place]] = Counter()
    first: dict[tuple[str, Place, str], Row] = {}
    samples = []
    for row, model, place in zip(rows, models, places, strict=True):
        seen[model, place] += 1
        name = row["sample"].strip().casefold().removesuffix(".0")
        if name and (earlier := first.setdefault((model, place, name), row)) is not row:
            raise row.error(
                f"it is a duplicate of {earlier.place} (model {model!r}, family {place.family!r}, "
                f"item {place.item!r}, sample {name!r}). Delete one of them."
            )
        samples.append(
            int(name) if name.isascii() and name.isdigit() and len(name) < 16 else seen[model, place]
        )
    return samples
