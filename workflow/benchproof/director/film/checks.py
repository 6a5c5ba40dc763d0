"""The checks on one answer. The exact ones are settled here, and the rest go to a scorer."""

import re
from collections.abc import Iterator
from typing import Any

from benchproof.core.answers import Grade
from benchproof.director.film.items import SHOT_FIELDS, FilmItem, Frame, PromptCraft, ShotList
from benchproof.director.film.reading import as_text, read_inspection, read_prompt, read_shots, seconds
from benchproof.director.rulings import SubCheck, question

SHORTEST_SHOT_S, LONGEST_SHOT_S = 1, 10
BUDGET_TOLERANCE = 0.1
# From the cue to the end of its quotation or, failing that, its bracket or sentence.
VOICE_OVER = re.compile(
    r"(?P<denied>\b(?:no|without)\s(?:\w+\s){0,2})?\b(?:V\.O\b\.?|VO\b|voice.?over|narrat(?:or|ion)\b)"
    r"(?(denied)|(?:[^.\"\u201c\n]{0,40}[\"\u201c][^\"\u201d\n]*[\"\u201d]?|[^.;)\]\n]*))",
    re.I,
)
LANGUAGE_CHECK = re.compile(r"^(?:mentions:|avoids:|no_on_screen_text|promise)")
SOUND = re.compile(r"\b(?:audio|sound|sfx|music|dialog|voice|vo\b|narrat)")
DENIAL = re.compile(r"\W*(?:(?:none|no|n/?a|null|false)\b|$)", re.I)


def film_checks(item: FilmItem, answer: str) -> list[SubCheck]:
    # Copying from a chat window turns spaces into these, which JSON does not allow and the model never wrote.
    answer = answer.replace("\N{NO-BREAK SPACE}", " ")
    if isinstance(item, PromptCraft):
        return list(_promptcraft(item, answer))
    if isinstance(item, ShotList):
        return list(_shotlist(item, answer))
    return list(_qc(item, answer))


def _exact(name: str, passed: object, evidence: str, weight: float = 1.0) -> SubCheck:
    return SubCheck(name, Grade(float(bool(passed)), evidence), weight)


def _ask(name: str, kind: str, target: str | None, text: str) -> SubCheck:
    """Saying nothing must not pass for keeping the rules."""
    return SubCheck(name, question(kind, target, text) if text.strip() else Grade(0.0, "nothing to read"))


def _promptcraft(item: PromptCraft, answer: str) -> Iterator[SubCheck]:
    text, fault = read_prompt(answer)
    yield _exact("format", not fault, fault)
    if item.max_words:
        words = sum(any(map(str.isalnum, word)) for word in text.split())
        yield _exact("word_limit", 0 < words <= item.max_words, f"{words} of {item.max_words} words")
    for noun in item.mentions:
        yield _ask(f"mentions:{noun}", "mentions", noun, text)
    for constraint in item.constraints:
        yield _ask(f"avoids:{constraint.name}", "avoids", "|".join(constraint.avoids), text)


def _shotlist(item: ShotList, answer: str) -> Iterator[SubCheck]:
    shots, fault = read_shots(answer)
    yield _exact("format", not fault, fault)
    gaps = [f"shot {n} lacks {field}" for n, shot in enumerate(shots, 1) for field in _lacking(shot)]
    yield _exact("fields", shots and not gaps, "; ".join(gaps[:3]))

    durations = [seconds(shot.get("duration_s")) for shot in shots]
    lengths = [length for length in durations if length is not None]
    timed = bool(shots) and len(lengths) == len(shots)
    in_range = all(SHORTEST_SHOT_S <= length <= LONGEST_SHOT_S for length in lengths)
    listed = ", ".join("?" if length is None else f"{length:g} s" for length in durations)
    yield _exact("shot_lengths", timed and in_range, listed)
    # Rounded so that 16.5 s is within 10% of 15 s, whatever binary fractions make of it.
    on_budget = round(abs(sum(lengths) / item.budget_s - 1), 9) <= BUDGET_TOLERANCE
    yield _exact("budget", timed and on_budget, f"{sum(lengths):g} s of {item.budget_s:g} s")

    visuals = [_unspoken(as_text(shot.get("visual"))) for shot in shots]
    on_screen = _lines(visuals + [line for shot in shots for line in _additions(shot)])
    yield _ask("no_on_screen_text", "no_on_screen_text", None, on_screen)
    if item.promise:
        sounds = [_unspoken(as_text(shot.get("audio"))) for shot in shots if item.promise_is_heard]
        yield _ask("promise", "conveys", item.promise, _lines(visuals + sounds))


def _lacking(shot: dict[str, Any]) -> list[str]:
    """A shot may be silent, but it must show something."""
    return [f for f in SHOT_FIELDS if f not in shot or (f != "audio" and not as_text(shot[f]))]


def _additions(shot: dict[str, Any]) -> Iterator[str]:
    """A field of the model's own, such as "super", can put text on screen as well as the visual can."""
    for field, value in shot.items():
        name, text = as_text(field.replace("_", " ")), as_text(value)
        if field not in SHOT_FIELDS and text and not SOUND.search(name):
            yield _unspoken(text if DENIAL.match(text) else f"{name}: {text}")


def _unspoken(visual: str) -> str:
    """Voice-over written into a visual is still voice-over: it lands no promise and prints no text."""
    return VOICE_OVER.sub(lambda cue: cue[0] if cue["denied"] else "", visual).strip()


def _lines(passages: list[str]) -> str:
    return "\n".join(filter(None, passages))


def _qc(item: Frame, answer: str) -> Iterator[SubCheck]:
    verdict, codes = read_inspection(answer)
    # An unreadable answer already loses both checks below, and a readable one earns nothing for that alone.
    yield _exact("format", verdict, "" if verdict else "no verdict", weight=0.0)
    yield _exact("verdict", verdict == item.verdict, verdict or "")
    yield _exact("codes", verdict and codes == set(item.codes), ", ".join(sorted(codes)))
