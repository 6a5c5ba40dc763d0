"""Find the answer in a reply that also holds reasoning, prose, examples or drafts."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from benchproof.core.errors import UnreadableError
from benchproof.replies.near_json import Found, json_values
from benchproof.replies.reasoning import without_reasoning

__all__ = ["READING_ATTEMPTS", "is_set_aside", "json_object", "object_schema", "without_reasoning"]

READING_ATTEMPTS = 3

_SET_ASIDE = re.compile(
    r"(?:(?:^|[.!?] )[^\w\n]{0,6}(?:(?:my|an?|the|first|rough|for|here is|here's) ){0,3}"
    r"(?:example|instance|e\.g\.|draft|template|provisional(?:ly)?|preliminary|format is)"
    r"(?: (?!final)\w+){0,2}"
    r"|\ban? (?:perfect|ideal|flawless) [\w ]{0,30}would[\w ]{0,30}|\bform(?:at)? looks like)"
    r"[\s:,*(]{0,8}(?:```\w*\s*)?\Z",
    re.IGNORECASE | re.MULTILINE,
)
_SUPPOSED = re.compile(
    r"\b(?:perfect|ideal|flawless|comparison|example|had|if)\b[^.\n]*\s*(?:```\w*\s*)?\Z", re.I
)
_ANNOUNCES = re.compile(r"\b(?:final|correct|revis|updat)[^.\n]{0,40}:[\s*]*(?:```\w*\s*)?\Z", re.IGNORECASE)
_NOT_ANSWERS = {"example", "draft", "template"}
_INTRODUCTION = 120
_STATED_NUMBER = re.compile(r"""[:=][ *"']{0,4}(\d+(?:\.\d+)?)""")


def json_object(text: str, keys: Collection[str]) -> dict[str, Any]:
    """The values of `keys`, however they are spelt, in the reply's final object.

    An object that is followed by a broken or contradicting one was a draft, and then there is no answer.
    """
    answer, wanted = without_reasoning(text), {_name(key): key for key in keys}
    final: dict[str, Any] = {}
    afterwards: list[str] = []
    end, fault = 0, None
    for found in sorted(json_values(answer), key=lambda found: found.end):
        afterwards.append(introduction := answer[end : found.start])
        end = found.end
        if is_set_aside(answer, found.start):
            continue
        if found.value is None and _was_an_answer(answer, found, wanted):
            final, fault = {}, UnreadableError("no_json", "its last JSON object is broken")
        for fields in _objects(found.value, wanted):
            if missing := [key for key in keys if key not in fields]:
                if any(key not in final or final[key] != value for key, value in fields.items()):
                    final, fault = {}, UnreadableError("invalid_json", f"it lacks {', '.join(missing)}")
            elif final and fields != final and _SUPPOSED.search(introduction[-_INTRODUCTION:]):
                raise UnreadableError("invalid_json", "it gives two answers")
            else:
                final, afterwards = fields, []
    if not final:
        raise fault or UnreadableError("no_json", "the reply holds no JSON object with the keys asked for")
    _refuse_revised(final, "\n".join([*afterwards, answer[end:]]))
    return {key: final[key] for key in keys}


def is_set_aside(text: str, position: int) -> bool:
    """Whether what starts here is introduced as an example or a draft."""
    return bool(_SET_ASIDE.search(text, max(0, position - _INTRODUCTION), position))


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """In the form that strict mode demands."""
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _name(key: str) -> str:
    return re.sub(r"[\W_]+", "", key.casefold())


def _was_an_answer(text: str, broken: Found, names: Collection[str]) -> bool:
    written = _name(text[broken.start : broken.end + _INTRODUCTION].partition("}")[0])
    return text.find("}", broken.end) < 0 or any(name in written for name in names)


def _objects(value: Any, wanted: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """The wanted fields of each object that has some. Those of a whole answer are not searched further."""
    if isinstance(value, dict):
        if fields := {wanted[_name(key)]: each for key, each in value.items() if _name(key) in wanted}:
            yield fields
        inner = [each for key, each in value.items() if key not in _NOT_ANSWERS]
        value = [] if len(fields) == len(wanted) else inner
    for each in value if isinstance(value, list) else []:
        yield from _objects(each, wanted)


def _refuse_revised(fields: Mapping[str, Any], afterwards: str) -> None:
    """As by "Correction: animal_rating: 2"."""
    if _ANNOUNCES.search(afterwards[-_INTRODUCTION:]):
        raise UnreadableError("no_json", "it breaks off before its final answer")
    numbers = {key: value for key, value in fields.items() if isinstance(value, int | float)}
    for stated in _STATED_NUMBER.finditer(afterwards) if numbers else []:
        label = _name(afterwards[max(0, stated.start() - _INTRODUCTION) : stated.start()])
        for key, value in numbers.items():
            if label.endswith(_name(key)) and float(stated[1]) != value:
                raise UnreadableError("invalid_json", f"it goes on to give another {key}")
