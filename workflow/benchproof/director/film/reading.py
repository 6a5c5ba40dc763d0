"""Read an answer as a model writes it. A malformed one is flagged, and what can be read of it is kept."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchproof.core.text import whole_characters
from benchproof.director.film.items import CODES, SHOT_FIELDS
from benchproof.replies.markup import without_markup
from benchproof.replies.near_json import json_values
from benchproof.replies.reading import is_set_aside, without_reasoning

FENCED = re.compile(r"```(?:[\w-]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.S)
PROMPT_LABEL = re.compile(r"(?<!negative.)\bprompt\W{0,4}:", re.I)
NEGATIVE_LABEL = re.compile(r"\bnegative(?:.prompt)?\W{0,4}:", re.I)
DURATION = re.compile(r"(-?\d{1,9}(?:\.\d+)?)\s*(?:s|secs?|seconds?)?")
# "PASS or FAIL" and "PASS/FAIL" repeat the instructions.
RULING = r"(PASS(?:ED|ES)?|FAIL(?:ED|S)?)\b(?!(?: ?[/|] ?| or )(?:PASS|FAIL)\b)"
# In "the verdict fails because", the ruling is a verb of the explanation.
VERDICT = re.compile(rf"\bverdict\b(?! (?-i:passes|fails))(?:\W{{1,12}}is)?\W{{0,20}}{RULING}", re.I)
BARE_VERDICT = re.compile(rf"^[^\w\n]{{0,9}}(?:(?:answer|result) ?: )?{RULING} ?(?:$|[^\w\s])", re.I | re.M)
CODES_LABEL = re.compile(r"\bcode(?:s|\(s\))?[\"' ]{0,3}(?:[:=|\uff1a\u2013\u2014]|- |$)", re.I | re.M)
CODE = rf"(?:{'|'.join(CODES)})\b"
# An invented code, such as ANATOMY, is kept so that it counts as wrong.
ANY_CODE = rf"(?:(?i:{CODE})|(?!NONE|EMPTY|NULL)[A-Z]{{4,}}\b)"
CODE_RUN = re.compile(rf"[\W\d]*(({ANY_CODE})(?:(?:[ ,;/&+|\"'\[\]]|and|AND){{1,8}}{ANY_CODE})*)")
MAX_LIST_CHARACTERS = 2000


class WrittenPrompt(NamedTuple):
    text: str
    fault: str = ""


class Shots(NamedTuple):
    shots: list[dict[str, Any]]
    fault: str = ""


class Inspection(NamedTuple):
    verdict: str | None
    codes: frozenset[str]


def read_prompt(answer: str) -> WrittenPrompt:
    """The prompt alone. The negative field is the right place for exclusions, so it is never scored."""
    answer = without_reasoning(answer)
    block = fenced[1] if (fenced := FENCED.search(answer)) else answer
    for source in (block, answer):
        for value, start, _, exact in json_values(source):
            prompt = value.get("prompt") if isinstance(value, dict) else None
            if isinstance(prompt, str) and not is_set_aside(source, start):
                text, fault = as_text(prompt), "" if exact else "not valid JSON"
                return WrittenPrompt(text, fault if text else "the prompt is empty")
    text = NEGATIVE_LABEL.split(PROMPT_LABEL.split(block, maxsplit=1)[-1])[0]
    return WrittenPrompt(as_text(text).strip(" \"',{}*\u201c\u201d"), "no JSON object with a prompt")


def read_shots(answer: str) -> Shots:
    """The last array of shots, since a model that corrects itself ends on the version that it means."""
    answer = without_reasoning(answer)
    shots: list[dict[str, Any]] = []
    is_valid, broken_until = False, 0
    for value, start, end, exact in json_values(answer):
        if shots and is_set_aside(answer, start):
            continue
        if value is None:
            if start >= broken_until and any(field in answer[start:end].lower() for field in SHOT_FIELDS):
                shots, is_valid, broken_until = [], False, end
        elif _is_shot_list(value):
            shots, is_valid = value, exact
        elif isinstance(value, dict) and not is_valid:
            shots += next(filter(_is_shot_list, [*value.values(), [value]]), [])
    return Shots(shots, "" if is_valid else "not a valid JSON array of shots")


def _is_shot_list(value: Any) -> bool:
    objects = isinstance(value, list) and all(isinstance(shot, dict) for shot in value)
    return objects and any(field in shot for shot in value for field in SHOT_FIELDS)


def as_text(value: Any) -> str:
    """The words of any JSON value on one line."""
    words, pending = [], [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
        elif value is not None:
            words += str(value).split()
    return whole_characters(" ".join(words))


def seconds(duration: Any) -> float | None:
    """A duration written as 3, 2.5, "3" or "3s"."""
    number = DURATION.fullmatch(str(duration).strip()) if isinstance(duration, str | int | float) else None
    return float(number[1]) if number else None


def read_inspection(answer: str) -> Inspection:
    """The last verdict given, and the codes under the label nearest to it, or else on its own line."""
    answer = without_markup(without_reasoning(answer))
    answer = re.sub(r"[^\S\n]+", " ", re.sub(r"[*_`#]|</?\w{1,9}>|\\boxed", " ", answer))
    verdicts = list(VERDICT.finditer(answer)) or list(BARE_VERDICT.finditer(answer))
    if not verdicts:
        return Inspection(None, frozenset())
    # A ruling that is only repeated, as in "My verdict is FAIL because", keeps its codes.
    rulings, labels = [each[1].upper()[:4] for each in verdicts], [*CODES_LABEL.finditer(answer)]
    has_codes = any(_listed_codes(answer[verdicts[-1].end() :].partition("\n")[0]))
    if "PASS" not in rulings and labels and not has_codes:
        verdicts = [each for each in verdicts if each.end() <= labels[-1].start()][-1:] or verdicts[:1]
    end = verdicts[-1].end(1)
    # Codes may come first. After a change of mind, though, earlier codes belong to the earlier verdict.
    label = CODES_LABEL.search(answer, end) or (len(verdicts) == 1 and CODES_LABEL.search(answer))
    listed = answer[label.end() :] if label else answer[end:].partition("\n")[0]
    return Inspection(rulings[-1], frozenset(code.upper() for code in _listed_codes(listed)))


def _listed_codes(listed: str) -> Iterator[str]:
    """Codes up to the end of the list. In the explanation after it, "hands" and "light" are only words."""
    listed = re.sub(r"(?<=\w) {0,2}\([^()]*\)", "", listed[:MAX_LIST_CHARACTERS])
    if brackets := re.match(r"\s*\[([^\]]*)\](?!\W{0,3}\[)", listed):
        listed = brackets[1]
    bulleted = re.match(r" *\n\s*[-\u2022\d\"]", listed)
    for number, line in enumerate(re.split(r"\n ?\n", listed.strip())[0].splitlines()):
        run = CODE_RUN.match(line)
        # Past the label's own line, a code is written in capitals or stands in a list of bullets.
        on_label_line = not number and not listed.lstrip(" ").startswith("\n")
        if not run or not (on_label_line or run[2] in CODES or (bulleted and run[2].upper() in CODES)):
            return
        if not (on_label_line or bulleted) and re.match(r" [a-z]", line[run.end() :]):
            return  # "HANDS are fine" opens the explanation.
        yield from re.findall(rf"\b{ANY_CODE}", run[1])
        yield from re.findall(rf"[,;]\W{{0,3}}({CODE})", line[run.end() :])
