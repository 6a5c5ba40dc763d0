"""Have the extractor say what each of one cell's pictures shows, without telling it the prompt."""

import json
from collections.abc import Sequence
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

STAGE = "grid_extract"
FACINGS = ["left", "right", "ambiguous"]


def describe(
    client: Client, extractor: Model, template: str, factors: Sequence[str], png: bytes, stage: str
) -> tuple[Row, Attempts]:
    """The extractor's columns of scores.csv, and the replies that they took."""
    properties: dict[str, Any] = {name: {"type": "string"} for name in factors}
    properties["facing"] = {"type": "string", "enum": FACINGS}
    properties["elements"] = {"type": "array", "items": {"type": "string"}}

    def read(reply: str) -> dict[str, str]:
        answer = json_object(reply, properties)
        seen = [_name(name, answer[name]) for name in (*factors, "facing")]
        if seen[-1] not in FACINGS:
            raise UnreadableError("invalid_json", f"facing is not one of {', '.join(FACINGS)}")
        elements = columns.list_cell("elements", answer["elements"]).lower()
        return dict(zip(columns.features(factors), [*seen, elements], strict=True))

    fields = [f'{json.dumps(name)}: "<name>"' for name in factors]
    form = "{" + ", ".join([*fields, '"facing": "<side>"', '"elements": ["<noun>", ...]']) + "}"
    text = fill(template, {"first": factors[0], "second": factors[1], "form": form})
    call = Call(stage, extractor, text, [png], object_schema(properties), defaults={"temperature": 0})
    outcome = client.ask_until(call, read, READING_ATTEMPTS)
    return {"feat_status": outcome.status, **(outcome.value or {})}, outcome.attempts


def _name(key: str, value: Any) -> str:
    if not isinstance(value, str | None):
        raise UnreadableError("invalid_json", f"{key} is not a name")
    return columns.list_cell(key, [value or ""]).lower() or "none"


def extract_cell(
    client: Client,
    drawings: Path,
    pictures: Path,
    features: Path,
    template: str,
    extractor: Model,
    factors: Sequence[str],
) -> None:
    def described(picture: Path) -> tuple[str, Row, Attempts]:
        return picture.name, *describe(client, extractor, template, factors, picture.read_bytes(), STAGE)

    client.expect(STAGE, extractor, awaited(drawings), images=True)
    write_json(features, client.map(described, sorted(pictures.glob("*.png"))))
