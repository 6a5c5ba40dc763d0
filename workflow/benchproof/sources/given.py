"""The columns that are read from each kind of user's table, so that the others can be named."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from benchproof.core.records import read_json
from benchproof.files.reader import Required, read_rows
from benchproof.files.rows import ERRORS, Row, unused_columns

SIDES = [f"{name}_{side}" for name in ("response", "picture", "model", "status") for side in "ab"]
# By config key: the columns that it must have, and the others that are read.
COLUMNS: dict[str, tuple[Required, list[str]]] = {
    "grid_items": (["item", "prompt"], []),
    "swap_pairs": (
        ["prompt", ("response_a", "picture_a"), ("response_b", "picture_b")],
        ["pair", "question", "cluster", "turn", *SIDES],
    ),
    "swap_prompts": (["prompt"], ["pair"]),
    "swap_verdicts": (
        ["pair", "judge", "order", "reply"],
        ["repeat", "variant", "status", "served_model", "first_sha256", "second_sha256", *ERRORS],
    ),
    "director_answers": (
        ["model", ("item", "id"), "answer"],
        ["item", "id", "call_status", "status", *ERRORS],
    ),
    "director_labelled_checks": (["check", "text", "expected"], ["id", "target", "kind"]),
}
# For tables of calls: the columns of the status and of the reply.
CALLS = {"swap_verdicts": ("status", "reply"), "director_answers": ("call_status", "answer")}


def rows_of(key: str, path: Path) -> list[Row]:
    rows = read_rows(path, COLUMNS[key][0])
    _mark_failed_calls(key, rows)
    return rows


def notes_on(files: Mapping[str, Path]) -> Iterator[str]:
    if "import_notes" in files:  # A table of scores is too large to read again.
        yield from read_json(files["import_notes"])
    for key in filter(files.get, COLUMNS):
        if (key, files[key].suffix.lower()) != ("swap_prompts", ".txt"):  # Those may be plain lines.
            rows = read_rows(files[key], COLUMNS[key][0])
            used = [name for names in COLUMNS[key] for name in names if isinstance(name, str)]
            yield from unused_columns(rows, used)
            yield from _mark_failed_calls(key, rows)


def _mark_failed_calls(key: str, rows: list[Row]) -> list[str]:
    if key not in CALLS:
        return []
    from benchproof.sources.failed_calls import mark_errors  # It loads polars, which most jobs do without.

    return mark_errors(rows, *CALLS[key])
