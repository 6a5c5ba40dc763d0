"""Find the answer in a reply that also holds reasoning, prose or fences."""

import json
import re
from collections.abc import Collection
from typing import Any

from benchproof.core.errors import UnreadableError
from benchproof.files.rows import column_name

REASONING_TAG = re.compile(r"[<\[◁](/?)(?:think|thinking|thought|reasoning|scratchpad)[>\]▷]", re.IGNORECASE)
FINAL_CHANNEL = re.compile(r"<\|channel\|>final<\|message\|>|assistantfinal")
# Each try may read on to the end of the reply, so their number is capped.
MAX_OBJECTS = 200
READING_ATTEMPTS = 3


def without_reasoning(reply: str) -> str:
    """Drop reasoning blocks, also one that never closes or whose opening tag was in the chat template."""
    first, *rest = REASONING_TAG.split(FINAL_CHANNEL.split(reply)[-1])
    kept, inside = [first], False
    for closing, text in zip(rest[::2], rest[1::2], strict=True):
        if closing and not inside:
            kept.clear()
        inside = not closing
        if closing:
            kept.append(text)
    return "\n".join(kept)


def json_object(text: str, keys: Collection[str]) -> dict[str, Any]:
    """The values of `keys`, whatever their letter case, in the last JSON object that has them all."""
    answer, decoder, found = without_reasoning(text), json.JSONDecoder(strict=False), None
    wanted = {column_name(key): key for key in keys}
    for start in [match.start() for match in re.finditer(r'\{\s*"', answer)][-MAX_OBJECTS:]:
        try:
            value = {column_name(k): v for k, v in decoder.raw_decode(answer, start)[0].items()}
        except (ValueError, RecursionError):
            continue
        if value.keys() >= wanted.keys() or (found is None and value.keys() & wanted.keys()):
            found = value
    if found is None:
        raise UnreadableError("no_json", "the reply holds no JSON object with the keys asked for")
    if missing := [key for name, key in wanted.items() if name not in found]:
        raise UnreadableError("invalid_json", f"it lacks {', '.join(missing)}")
    return {key: found[name] for name, key in wanted.items()}


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """In the form that strict mode demands."""
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
