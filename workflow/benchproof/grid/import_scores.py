"""A user's own table of scores, checked and written as grid/scores.csv or grid/twin_scores.csv."""

import ast
import re
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import Any

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.core.data import MODEL_FAILURES
from benchproof.core.records import write_json
from benchproof.core.results import Tables
from benchproof.core.text import folded, one_spelling, whole_characters
from benchproof.files.reader import Required, read_rows
from benchproof.files.rows import (
    ERRORS,
    NOT_GIVEN,
    TRUTHS,
    Row,
    column_name,
    refuse_duplicates,
    unused_columns,
)
from benchproof.files.tables import table_of
from benchproof.grid import columns
from benchproof.grid.collect import over_judges
from benchproof.grid.columns import UNNAMED_JUDGE
from benchproof.grid.design import Factor
from benchproof.grid.twins.places import PLACE_COLUMNS, levels_in, places_of
from benchproof.sources.failed_calls import mark_errors

# Whatever number stands in a row with such a status, it is no score.
NO_SCORE = {*GAPS, *MODEL_FAILURES, "error", "rejected", "render_failed", "render_timeout"}
NO_SCORE -= {"cut_off", "limit", "refused"}  # Such an answer may still have been graded.
MAX_LIST_LENGTH = 20_000  # characters
MAX_COUNT = 10**15
TEXTS = ("prompt", "target", "answer", "detail")


def import_scores(
    table: Path, import_notes: Path, factors: list[dict[str, Any]], scale: tuple[float, float]
) -> Tables:
    first, second = map(Factor.model_validate, factors)
    names = [first.name, second.name]
    known = table_of("grid/scores", first=first.name, second=second.name).drop("picture").columns
    rows = _read(table, ["model", *names, ("score", "overall")], [*known, "overall"], import_notes)
    results = [_result(row, scale, columns.ratings(names)) for row in rows]
    keys: dict[str, list[Any]] = {"model": one_spelling([row.name("model") for row in rows])}
    for factor in (first, second):
        keys[factor.name] = levels_in(rows, factor.name, factor.target, [each.name for each in factor.levels])
    keys["judge"] = _judges(rows, results)
    keys["sample"] = _samples(rows, keys)
    # A path to a picture is not read, so that a table cannot name a local file.
    records = (result | _description(row, names) for row, result in zip(rows, results, strict=True))
    scores = table_of("grid/scores", records, first=first.name, second=second.name)
    return {"scores": _with_keys(scores, keys, rows)}


def import_twin_scores(table: Path, import_notes: Path, scale: tuple[float, float]) -> Tables:
    known = table_of("grid/twin_scores").drop("picture").columns
    rows = _read(table, ["model", "family", "item", "famous", "score"], [*known, "judge"], import_notes)
    results = [_result(row, scale) | {name: row[name] or None for name in TEXTS} for row in rows]
    if 2 * sum(bool(row["answer"].strip()) for row in rows) > len(rows):
        for row, result in zip(rows, results, strict=True):
            if result.get("score") == scale[0] and not row["answer"].strip():
                result |= {"status": "empty", "score": None}
    keys: dict[str, list[Any]] = {"model": one_spelling([row.name("model") for row in rows])}
    keys |= dict(zip(PLACE_COLUMNS, map(list, zip(*places_of(rows), strict=True)), strict=True))
    keys["judge"] = _judges(rows, results)
    keys["sample"] = _samples(rows, {key: keys[key] for key in keys if key != "control_for"})
    keys["cluster"] = [row.given("cluster") or None for row in rows]
    grades = table_of("grid/twin_scores", results).with_columns(judge=pl.lit(""))
    return {"scores": over_judges(_with_keys(grades, keys, rows))}


def _read(table: Path, required: Required, known: Sequence[str], import_notes: Path) -> list[Row]:
    rows = read_rows(table, required)
    unused = unused_columns(rows, [*known, "rendered", *ERRORS])
    write_json(import_notes, [*unused, *mark_errors(rows, "status")])
    return rows


def _with_keys(scores: pl.DataFrame, keys: dict[str, list[Any]], rows: list[Row]) -> pl.DataFrame:
    named = (pl.Series(name, values, scores.schema[name]) for name, values in keys.items())
    return scores.with_columns(*named, simulated=any(row.simulated for row in rows))


def _status(row: Row, scale: tuple[float, float]) -> str:
    """As in any table of scores, a word such as "wrong" leaves the score as it is."""
    status, cell = column_name(row.given("status")) or "ok", row[_score_column(row)]
    if row.truth("rendered") is False:
        return "not_rendered" if status == "ok" else status
    if status == "ok" or status in NO_SCORE or status.startswith("judge_") or folded(cell) in NOT_GIVEN:
        return status
    score = _rating(row, _score_column(row), (-inf, inf)) or 0
    # A model's failure stands unless it earned something all the same. A number below the scale is a mark.
    return "ok" if score > scale[0] or (score == scale[0] and status not in MODEL_FAILURES) else status


def _result(row: Row, scale: tuple[float, float], ratings: Sequence[str] = ()) -> dict[str, Any]:
    """The status and ratings."""
    if (status := _status(row, scale)) != "ok":
        return {"status": status}
    score = _rating(row, _score_column(row), scale)
    if score is None:
        return {"status": "no_score"}
    return {"status": status, "score": score} | {name: _rating(row, name, scale) for name in ratings}


def _score_column(row: Row) -> str:
    return "score" if "score" in row else "overall"


def _rating(row: Row, column: str, scale: tuple[float, float]) -> float | None:
    is_right = TRUTHS.get(row[column].strip().casefold())
    value = row.number(column) if is_right is None else float(is_right)
    if value is not None and not scale[0] <= value <= scale[1]:
        raise row.error(
            f"{column} is {row[column].strip()}, outside the range {scale[0]:g} to {scale[1]:g}. "
            "Correct it, leave it empty if the answer has no score, or set grid.scale."
        )
    return value


def _judges(rows: list[Row], results: list[dict[str, Any]]) -> list[str]:
    """Where judges are named, only a row with no score may go without one."""
    named = any(row.given("judge") for row in rows)
    judges = [
        row.name("judge") if named and "score" in result else row.given("judge") or UNNAMED_JUDGE
        for row, result in zip(rows, results, strict=True)
    ]
    return one_spelling(judges)


def _samples(rows: list[Row], keys: dict[str, list[Any]]) -> list[int]:
    """With no sample column, a model's rows for one prompt and judge are its samples, in order."""
    if not any(row.given("sample") for row in rows):
        table, prompt = pl.DataFrame(keys), [key for key in keys if key != "judge"]
        named = pl.col("judge") != UNNAMED_JUDGE
        counts = table.with_columns(count=pl.when(named).then(pl.len().over(*keys)))
        for index in counts.select(pl.col("count") < pl.max("count").over(prompt)).to_series().arg_true():
            raise rows[index].error(
                "the judges have different numbers of rows for this model and prompt, so their ratings "
                "cannot be paired. Add a column `sample` that numbers the drawings."
            )
        return table.select(pl.int_range(pl.len()).over(*keys)).to_series().to_list()
    for index, row in enumerate(rows):
        row.cells |= {column_name(key): str(values[index]) for key, values in keys.items() if key in row}
        whole = re.fullmatch(r"(\d{1,15})([.,]0*)?", row.name("sample"))
        row.cells["sample"] = str(int(whole[1])) if whole else row.name("sample").casefold()
    refuse_duplicates(rows, [*keys, "sample"])
    names = [row["sample"] for row in rows]
    if all(re.fullmatch(r"\d{1,15}", name) for name in names):
        return [int(name) for name in names]
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return [numbers[name] for name in names]


def _description(row: Row, factors: list[str]) -> dict[str, Any]:
    *seen, elements = columns.features(factors)
    attempts = row.number("attempts", 0, MAX_COUNT)
    return {
        "attempts": None if attempts is None else round(attempts),
        **{name: _seen(row, name) for name in seen},
        **{name: _items(row, name) for name in (elements, *columns.defects(factors), "renderer_gaps")},
        "feat_status": row.given("feat_status").casefold() or None,
        "prompt": row["prompt"].strip() or None,
    }


def _seen(row: Row, column: str) -> str | None:
    """An extractor's "none" is an answer, not a gap."""
    text = folded(row[column]).removesuffix(".")
    return None if text in NOT_GIVEN - {"none"} else text


def _items(row: Row, column: str) -> str | None:
    """A list as Python or JSON writes it, or with semicolons. Elements may also be parted by commas."""
    text = row.given(column)
    if len(text) > MAX_LIST_LENGTH:
        raise row.error(f"{column} is longer than {MAX_LIST_LENGTH:,} characters, the limit for a list.")
    if not text:
        return None
    if text.startswith("[") and text.endswith("]"):
        try:
            items = [str(item).replace(";", ",") for item in ast.literal_eval(text)]
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            items = [item.strip(" '\"\u2018\u2019\u201c\u201d") for item in re.split("[,;]", text[1:-1])]
    else:
        items = text.split("," if column == "feat_elements" and ";" not in text else ";")
    return whole_characters(columns.LIST_SEPARATOR.join(item.strip() for item in items if item.strip()))
