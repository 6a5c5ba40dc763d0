"""Have the judges rate one cell's pictures."""

import json
import re
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from benchproof.core.answers import Attempts
from benchproof.core.errors import UnreadableError
from benchproof.core.records import write_json
from benchproof.core.results import Row
from benchproof.core.text import fill
from benchproof.grid import columns
from benchproof.grid.cells import awaited
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client
from benchproof.replies.reading import READING_ATTEMPTS, json_object, object_schema

RATINGS = [1, 2, 3, 4, 5]
_RATING = re.compile(r"([1-5])(?:\.0+)?(?: ?(?:/|out of|of) ?5)?")


def rate(
    client: Client,
    judge: Model,
    rubric: str,
    factors: Sequence[str],
    prompt: str,
    png: bytes,
    repeat: int = 0,
    stage: str = "grid_judge",
) -> tuple[Row, Attempts]:
    """The judge's columns of scores.csv, and the replies that they took."""
    defects, ratings = columns.defects(factors), columns.ratings(factors)
    # Defects come first, or ratings pile up at the top of the scale.
    schema = object_schema(
        {name: {"type": "array", "items": {"type": "string"}} for name in defects}
        | {name: {"type": "integer", "enum": RATINGS} for name in ratings}
    )
    fields = [f'{json.dumps(name)}: ["<defect>", ...]' for name in defects]
    fields += [f"{json.dumps(name)}: <1 to 5>" for name in ratings]
    form = "{" + ", ".join(fields) + "}"
    text = fill(rubric, {"prompt": prompt, "first": factors[0], "second": factors[1], "form": form})
    call = Call(stage, judge, text, [png], schema, defaults={"temperature": 0}, repeat=repeat)
    outcome = client.ask_until(call, partial(read_ratings, factors), READING_ATTEMPTS)
    return {"judge": judge["label"], "status": outcome.status, **(outcome.value or {})}, outcome.attempts


def read_ratings(factors: Sequence[str], reply: str) -> Row:
    defects, ratings = columns.defects(factors), columns.ratings(factors)
    answer = json_object(reply, [*defects, *ratings])
    rated = {name: _rating(name, answer[name]) for name in ratings}
    listed = {name: columns.list_cell(name, _as_list(answer[name])) for name in defects}
    return rated | listed | {"score": sum(rated.values()) / len(rated)}


def _as_list(defects: Any) -> Any:
    return [defects or ""] if isinstance(defects, str | None) else defects


def _rating(name: str, value: Any) -> int:
    if not (rating := _RATING.fullmatch(str(value).strip("* \n"))):
        raise UnreadableError("invalid_json", f"{name} is not a whole number from 1 to 5")
    return int(rating[1])


def judge_cell(
    client: Client,
    drawings: Path,
    pictures: Path,
    ratings: Path,
    rubric: str,
    judges: Sequence[Model],
    factors: Sequence[str],
    prompt: str,
) -> None:
    def judged(job: tuple[Path, Model]) -> tuple[str, Row, Attempts]:
        picture, judge = job
        return picture.name, *rate(client, judge, rubric, factors, prompt, picture.read_bytes())

    for judge in judges:
        client.expect("grid_judge", judge, awaited(drawings), images=True)
    write_json(ratings, client.map(judged, product(sorted(pictures.glob("*.png")), judges)))
