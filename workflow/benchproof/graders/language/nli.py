"""Scores by meaning, with a local entailment model.

Thresholds are log-odds of entailment. docs/methods/director.md says how they were chosen.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from benchproof.core.answers import Answer, Check, Grade
from benchproof.core.errors import StudyError
from benchproof.graders.language import criteria, rules
from benchproof.graders.language.entailment import COMMERCIAL, DEFAULT, Pair, Weights, log_odds
from benchproof.graders.language.words import alternatives, sentences, windows
from benchproof.graders.protocol import ABSTAINED, Question

# On a longer text the scorer abstains, so that one runaway answer cannot hold up a study.
MAX_TEXT_CHARACTERS = 100_000
MAX_TARGET_CHARACTERS = 500
# Characters read at once. The longer is about 400 tokens, and the model was trained on up to 512.
SENTENCE_WINDOW, STORY_WINDOW = 400, 1600

# Without this frame, the model does not take a bare phrase as saying that the thing is there.
IN_SHOT = "In this shot: {}"
PRESENT = "There is {} in the scene."
PRESENT_ABOVE = 1.5

LEGIBLE = ("The viewer can read something.", "Text, numbers or a logo can be seen.")
ON_SCREEN = "There is {} on screen."
LEGIBLE_ABOVE = -1.75
# The model would take "ECU" or "MS" for letters on screen.
SHOT_SIZE = re.compile(r"\b(?:[EM]?CU|[EM]?[WL]S|MS|OTS|POV)\b")

LANDED = (
    "The message of this advert is that {}.",
    "This advert successfully demonstrates that {}.",
    "This demonstrates how well a product works.",
)
LANDED_ABOVE = -4.4
# More shots give more chances of a stray match, so the threshold rises with the log of their number.
SHOTS_WEIGHT = 0.55

# More likely entailed than not. It was not tuned.
MET_ABOVE = 0.0
# The thresholds above are the default model's. Another's lie this much higher.
SHIFTS: dict[Weights, dict[str, float]] = {
    DEFAULT: {},
    COMMERCIAL: {"no_on_screen_text": 2.25, "mentions": 2.0, "conveys": -2.5},
}


class Claim(NamedTuple):
    """A claim about a passage. It holds when the mean log-odds of its pairs exceed the threshold."""

    passage: str
    pairs: list[Pair]
    threshold: float


def grade(questions: Sequence[Question], weights: Weights = DEFAULT) -> list[Grade]:
    # In `avoids`, naming the thing is the violation, whatever is meant, so the model has nothing to weigh.
    grades = {each: rules.avoids(*each) for each in questions if each.check.kind == "avoids"}
    asked = [each for each in questions if each not in grades and _within_limits(*each)]
    found = _strongest({each: CLAIMS[each.check.kind](*each) for each in asked}, weights)
    stories = {each: story for each, story in found.items() if each.check.kind == "conveys"}
    found |= _strongest({each: _key_sentence(each.check, story) for each, story in stories.items()}, weights)
    grades |= {each: _grade(*each, found.get(each, "")) for each in asked}
    return [grades.get(each, ABSTAINED) for each in questions]


def grade_commercially(questions: Sequence[Question]) -> list[Grade]:
    return grade(questions, COMMERCIAL)


def _within_limits(answer: Answer, check: Check) -> bool:
    if (
        check.kind == "criterion"
        and not 0 < len(criteria.hypothesis(check.target or "") or "") <= MAX_TARGET_CHARACTERS
    ):
        return False
    if len(check.target or "") > MAX_TARGET_CHARACTERS:
        raise StudyError(
            f"director.scorers: nli takes a promise or noun of up to {MAX_TARGET_CHARACTERS} characters. "
            f"Shorten the one that begins '{check.target:.60}'."
        )
    return len(answer.text) <= MAX_TEXT_CHARACTERS


def _presence(answer: Answer, check: Check) -> Iterator[Claim]:
    for passage in _passages(answer.text):
        for name in alternatives(check):
            yield Claim(passage, [(IN_SHOT.format(_stopped(passage)), PRESENT.format(name))], PRESENT_ABOVE)


def _lettering(answer: Answer, check: Check) -> Iterator[Claim]:
    for passage in _passages(answer.text):
        premise = _stopped(SHOT_SIZE.sub("shot", passage))
        pairs = [(premise[:1].upper() + premise[1:], hypothesis) for hypothesis in LEGIBLE]
        yield Claim(passage, pairs, LEGIBLE_ABOVE)
        # Asked about text at large, the model can overlook a logo beside another negation.
        for word in rules.LETTERING.findall(passage):
            by_name = (IN_SHOT.format(premise), ON_SCREEN.format(word.lower()))
            yield Claim(passage, [*pairs, by_name], LEGIBLE_ABOVE)


def _promise(answer: Answer, check: Check) -> Iterator[Claim]:
    """One shot often sets up what another pays off, so the shots are read together."""
    promise = (check.target or "").strip().rstrip(".")
    hypotheses = [template.format(promise[:1].lower() + promise[1:]) for template in LANDED]
    for story in windows(answer.text, STORY_WINDOW):
        shots = sum(bool(line.strip()) for line in story.splitlines())
        pairs = [(story, hypothesis) for hypothesis in hypotheses]
        yield Claim(story, pairs, LANDED_ABOVE + SHOTS_WEIGHT * math.log(shots))


def _criterion(answer: Answer, check: Check) -> Iterator[Claim]:
    """The answer is read whole, since one sentence can take back another."""
    hypothesis = _stopped(criteria.hypothesis(check.target or "") or "")
    for passage in windows(answer.text, STORY_WINDOW):
        yield Claim(passage, [(passage, hypothesis)], MET_ABOVE)


CLAIMS = {
    "mentions": _presence,
    "no_on_screen_text": _lettering,
    "conveys": _promise,
    "criterion": _criterion,
}


def _key_sentence(check: Check, story: str) -> list[Claim]:
    """Where one sentence lands the promise by itself, it is better evidence than the whole story."""
    parts = sentences(story)
    return [Claim(part, [(part, check.target or "")], 0.0) for part in parts if len(parts) > 1]


def _passages(text: str) -> list[str]:
    return [passage for sentence in sentences(text) for passage in windows(sentence, SENTENCE_WINDOW)]


def _stopped(passage: str) -> str:
    return passage if passage.rstrip('"\u201d').endswith((".", "!", "?")) else passage.rstrip(" ;,:") + "."


def _strongest(claims: Mapping[Question, Iterable[Claim]], weights: Weights) -> dict[Question, str]:
    """The passage of the claim that holds best, for each check in which one holds."""
    groups = {check: list(group) for check, group in claims.items()}
    odds = log_odds((pair for group in groups.values() for claim in group for pair in claim.pairs), weights)

    def support(claim: Claim) -> float:
        return fmean(odds[pair] for pair in claim.pairs)

    holding = {
        asked: [c for c in group if support(c) > c.threshold + SHIFTS[weights].get(asked.check.kind, 0)]
        for asked, group in groups.items()
    }
    return {check: max(group, key=support).passage for check, group in holding.items() if group}


def _grade(answer: Answer, check: Check, passage: str) -> Grade:
    if check.kind != "no_on_screen_text":
        return Grade(float(bool(passage)), passage)
    if passage:
        return Grade(0.0, passage)
    exclusion = next(filter(rules.LETTERING.search, _passages(answer.text)), "")
    return Grade(1.0, exclusion)
