"""Where pairs come from: the user's table, candidate models, or a grid study's drawings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, combinations
from math import comb
from pathlib import Path
from tempfile import TemporaryDirectory

from benchproof.core.answers import GAPS, Answer
from benchproof.core.data import MODEL_FAILURES
from benchproof.core.errors import StudyError
from benchproof.core.records import digest
from benchproof.core.results import Tables
from benchproof.core.text import one_spelling
from benchproof.files.reader import read_rows
from benchproof.files.rows import Row, column_name, refuse_duplicates
from benchproof.files.text import read_text
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client
from benchproof.sources.failed_calls import HARNESS_FAILURE
from benchproof.sources.given import rows_of
from benchproof.svg.renderer import Renderer
from benchproof.swap.pairs import ABSENT, JUDGEABLE, Pair, freeze
from benchproof.swap.pictures import PNG_SIGNATURE, as_shown, pair_rows, picture_file

MAX_PAIRS = 100_000
GREEDY = {"temperature": 0, "max_tokens": 256}
STATUSES = (*JUDGEABLE, "empty", "refused", "rejected", ABSENT, *GAPS)


def import_pairs(table: Path, manifest: Path, renderer: Renderer, pictures: Path | None = None) -> Tables:
    if pictures:
        pictures.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        shown = cache(lambda file: as_shown(file, renderer, Path(folder, digest(str(file)))))
        return freeze(given_pairs(table, shown), manifest)


def given_pairs(table: Path, shown: Callable[[Path], Answer]) -> list[Pair]:
    rows = _by_name(pair_rows(table))
    is_named = any(row[f"model_{side}"].strip() for row in rows.values() for side in "ab")
    written = [row.name(f"model_{side}") for row in rows.values() for side in "ab" if is_named]
    models = dict(zip(written, one_spelling(written), strict=True))

    def response(row: Row, side: str, other: str) -> Answer:
        # Leading spaces are kept, since code may be indented.
        text, status = row[f"response_{side}"].rstrip(), column_name(row[f"status_{side}"])
        otherwise = "error" if re.search(HARNESS_FAILURE, status) else "given"
        answer = Answer(text, status if status in STATUSES else otherwise)
        if file := picture_file(row, side):
            answer = shown(file)
        elif picture_file(row, other):
            if text:
                raise row.error(
                    f"response_{other} is a picture and response_{side} is text. Give two of a kind."
                )
            answer = Answer(status="not_drawn") if answer.status in JUDGEABLE else answer
        return answer._replace(
            model=models[row.name(f"model_{side}")] if is_named else "", simulated=row.simulated
        )

    def pair(name: str, row: Row) -> Pair:
        a, b = response(row, "a", "b"), response(row, "b", "a")
        number = re.fullmatch(r"(\d{1,6})([.,]0)?", row["turn"].strip())
        turn = int(number[1]) if number else None
        return Pair(name, _prompt(row), a, b, row["question"].strip(), row.given("cluster"), turn)

    return [pair(name, row) for name, row in rows.items()]


def generate_pairs(prompts: Path, manifest: Path, candidates: list[Model], client: Client) -> Tables:
    asked = {name: _prompt(row) for name, row in _by_name(_prompt_rows(prompts)).items()}
    _check_count(prompts, len(asked) * comb(len(candidates), 2))
    calls = [
        Call("swap_answer", model, text, defaults=GREEDY) for model in candidates for text in asked.values()
    ]
    answers: dict[str, dict[str, Answer]] = {text: {} for text in asked.values()}
    for call, reply in zip(calls, client.map(client.ask, calls), strict=True):
        status = reply.status if reply.text.strip() or reply.status not in JUDGEABLE else "empty"
        answers[call.prompt][call.model["label"]] = Answer(reply.text.rstrip(), status)
    pairs = (_each_against_each(name, name, text, answers[text]) for name, text in asked.items())
    return freeze([*chain.from_iterable(pairs)], manifest)


def pair_drawings(scores: Path, manifest: Path, pictures: Path, models: list[str]) -> Tables:
    """Pairs for each prompt and sample. The table has a row per judge, and any of them will do."""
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
            undrawn = dict.fromkeys(models, Answer(status=ABSENT))
            cells.setdefault((_prompt(row), row.name("sample")), undrawn)[row.name("model")] = _drawing(row)
    _check_count(scores, len(cells) * comb(len(models), 2))
    pairs: list[Pair] = []
    for (prompt, sample), cell in cells.items():
        pairs += _each_against_each(f"{prompt} #{sample}", prompt, prompt, cell)
    pictures.mkdir(parents=True, exist_ok=True)
    return freeze(pairs, manifest)


def _each_against_each(
    name: str, question: str, prompt: str, answers: Mapping[str, Answer]
) -> Iterator[Pair]:
    """Two models keep their order when a third is added, so no verdict on them is paid for again."""
    for a, b in combinations([answer._replace(model=model) for model, answer in answers.items()], 2):
        yield Pair(name if len(answers) == 2 else f"{name}: {a.model} v {b.model}", prompt, a, b, question)


def _drawing(row: Row) -> Answer:
    if not row["picture"].strip():
        otherwise = "not_drawn" if row["status"] in MODEL_FAILURES else "error"
        return Answer(status=row["status"] if row["status"] in GAPS else otherwise)
    picture = row.path.parent / row["picture"].strip()
    if not picture.is_file() or not picture.read_bytes().startswith(PNG_SIGNATURE):
        raise row.error(f"{picture} is missing or is not a PNG picture. Run the grid study again.")
    return Answer(picture=picture, simulated=row.simulated)


def _prompt_rows(path: Path) -> list[Row]:
    """A table with a prompt column, or a .txt file with one prompt on each line."""
    lines = read_text(path).split("\n") if path.suffix.lower() == ".txt" else []
    rows = [Row(path, f"line {n}", {"prompt": line}) for n, line in enumerate(lines, start=1) if line.strip()]
    if not rows or "prompt" in map(column_name, rows[0]["prompt"].split("\t")):
        rows = rows_of("swap_prompts", path)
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
