"""Have the extractor say what each of one cell's pictures shows, without telling it the prompt."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchproof.core.errors import UnreadableError
from benchproof.core.records import write_json
from benchproof.core.text import fill
from benchproof.grid import columns
from benchproof.grid.cells import awaited
from benchproof.llm.calls import Call, Model, Outcome
from benchproof.llm.client import Client
from benchproof.replies.reading import READING_ATTEMPTS, json_object, object_schema

FACINGS = ["left", "right", "ambiguous"]


def describe(
    client: Client,
    extractor: Model,
    template: str,
    factors: Sequence[str],
    png: bytes,
    stage: str = "grid_extract",
) -> Outcome[dict[str, str]]:
    """The value is keyed by the columns of scores.csv."""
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
    return client.ask_until(call, read, READING_ATTEMPTS)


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
    def described(picture: Path) -> dict[str, Any]:
        outcome = describe(client, extractor, template, factors, picture.read_bytes())
        about = {"picture": picture.name, "status": outcome.status, "attempts": outcome.attempts}
        return about | {"parts": outcome.value}

    client.expect("grid_extract", extractor, awaited(drawings), images=True)
    write_json(features, client.map(described, sorted(pictures.glob("*.png"))))
