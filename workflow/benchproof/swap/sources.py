"""Where pairs come from: the user's table, two candidate models, or a grid study's drawings."""

from collections.abc import Sequence
from pathlib import Path

from benchproof.core.answers import GAPS, Answer
from benchproof.core.errors import StudyError
from benchproof.core.results import Tables
from benchproof.files.reader import read_rows
from benchproof.files.rows import Row, column_name, refuse_duplicates
from benchproof.files.text import read_text
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client
from benchproof.swap.pairs import JUDGEABLE, Pair, freeze

MAX_PAIRS = 100_000
GREEDY = {"temperature": 0, "max_tokens": 256}
STATUSES = (*JUDGEABLE, "empty", "refused", "rejected", *GAPS)
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def import_pairs(table: Path, manifest: Path) -> Tables:
    return freeze(given_pairs(table), manifest)


def generate_pairs(prompts: Path, manifest: Path, candidates: list[Model], client: Client) -> Tables:
    return freeze(answered_pairs(prompts, candidates, client), manifest)


def pair_drawings(scores: Path, manifest: Path, pictures: Path, models: list[str]) -> Tables:
    pictures.mkdir(parents=True, exist_ok=True)
    return freeze(drawn_pairs(scores, models), manifest)


def given_pairs(table: Path) -> list[Pair]:
    def response(row: Row, side: str) -> Answer:
        status = column_name(row[f"status_{side}"])
        # Leading spaces are kept, since code may be indented.
        return Answer(
            row[f"response_{side}"].rstrip(),
            status if status in STATUSES else "given",
            simulated=row.simulated,
        )

    rows = _by_name(read_rows(table, ["prompt", "response_a", "response_b"]))
    return [Pair(name, _prompt(row), response(row, "a"), response(row, "b")) for name, row in rows.items()]


def answered_pairs(prompts: Path, candidates: Sequence[Model], client: Client) -> list[Pair]:
    rows = _prompt_rows(prompts)
    asked = {name: _prompt(row) for name, row in _by_name(rows).items()}
    calls = [
        Call("swap_answer", model, text, defaults=GREEDY) for model in candidates for text in asked.values()
    ]
    answers = [
        Answer(
            reply.text.rstrip(),
            reply.status if reply.text.strip() or reply.status not in JUDGEABLE else "empty",
        )
        for reply in client.map(client.ask, calls)
    ]
    return list(map(Pair, asked, asked.values(), answers[: len(asked)], answers[len(asked) :]))


def drawn_pairs(scores: Path, models: Sequence[str]) -> list[Pair]:
    """One pair for each prompt and sample. The table has a row per judge, and any of them will do."""
    rows = read_rows(scores, ["model", "sample", "prompt", "picture"])
    drawn = sorted({row.name("model") for row in rows if row["picture"].strip()})
    if not any(row["prompt"].strip() for row in rows):
        raise StudyError(f"{scores}: it holds scores without drawings. Give the table of a study that drew.")
    if unknown := set(models) - {row.name("model") for row in rows}:
        raise StudyError(
            f"{scores}: there is no model {min(unknown)!r}. Drawings are by: {', '.join(drawn)}."
        )
    cells: dict[tuple[str, str], dict[str, Answer]] = {}
    for row in rows:
        if row.name("model") in models:
            cells.setdefault((_prompt(row), row.name("sample")), {})[row.name("model")] = _drawing(row)
    _check_count(scores, len(cells))
    return [
        Pair(
            f"{prompt} #{sample}",
            prompt,
            *(cell.get(model, Answer(status="not_drawn")) for model in models),
        )
        for (prompt, sample), cell in cells.items()
    ]


def _drawing(row: Row) -> Answer:
    if not row["picture"].strip():
        return Answer(status=row["status"] if row["status"] in GAPS else "not_drawn")
    picture = row.path.parent / row["picture"].strip()
    if not picture.is_file() or not picture.read_bytes().startswith(PNG_SIGNATURE):
        raise row.error(f"{picture} is missing or is not a PNG picture. Run the grid study again.")
    return Answer(picture=picture, simulated=row.simulated)


def _prompt_rows(path: Path) -> list[Row]:
    """A table with a prompt column, or a .txt file with one prompt on each line."""
    lines = read_text(path).split("\n") if path.suffix.lower() == ".txt" else []
    rows = [Row(path, f"line {n}", {"prompt": line}) for n, line in enumerate(lines, start=1) if line.strip()]
    if not rows or "prompt" in map(column_name, rows[0]["prompt"].split("\t")):
        rows = read_rows(path, ["prompt"])
    refuse_duplicates(rows, ["prompt"])
    return rows


def _by_name(rows: Sequence[Row]) -> dict[str, Row]:
    _check_count(rows[0].path, len(rows))
    if not any("pair" in row for row in rows):
        return {f"P{number:03}": row for number, row in enumerate(rows, start=1)}
    named = {row.name("pair"): row for row in rows}
    refuse_duplicates(rows, ["pair"])
    return named


def _prompt(row: Row) -> str:
    row.name("prompt")  # Refuses an empty cell.
    return row["prompt"].strip()


def _check_count(path: Path, count: int) -> None:
    if count > MAX_PAIRS:
        raise StudyError(f"{path}: it gives {count:,} pairs, and the limit is {MAX_PAIRS:,}.")
