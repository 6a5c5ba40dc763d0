"""Scores by meaning, with a local entailment model.

Thresholds are log-odds of entailment. docs/scorers.md says how they and the hypotheses were chosen.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from benchproof.director.scorers import rules
from benchproof.director.scorers.entailment import Pair, log_odds
from benchproof.director.scorers.interface import Check, Finding
from benchproof.director.scorers.words import sentences, windows
from benchproof.errors import StudyError

# On a longer text the scorer abstains, so that one runaway answer cannot hold up a study.
MAX_TEXT_CHARACTERS = 100_000
MAX_TARGET_CHARACTERS = 500
# Characters read at once. The longer is about 400 tokens; the model was trained on up to 512.
SENTENCE_WINDOW, STORY_WINDOW = 400, 1600

PRESENT, PRESENT_ABOVE = "There is {} in the scene.", 1.0
LEGIBLE, LEGIBLE_ABOVE = ("The viewer can read something.", "Text, numbers or a logo can be seen."), -2.1
LETTERING, LETTERING_ABOVE = "There is {} on screen.", 0.0
LANDED, LANDED_ABOVE = "This advert successfully demonstrates that {}.", -0.6
# The bar rises for a promise that the model would believe of any shot, and with the number of shots.
ANY_SHOT, PRIOR_WEIGHT, SHOTS_WEIGHT = "A shot from an advert.", 0.7, 0.85


class Probe(NamedTuple):
    """It holds when the passage's mean log-odds for the hypotheses exceed the threshold."""

    passage: str
    hypotheses: tuple[str, ...]
    threshold: float


def score_checks(checks: Sequence[Check]) -> list[Finding]:
    for check in checks:
        if check.kind != "avoids" and len(check.target or "") > MAX_TARGET_CHARACTERS:
            raise StudyError(
                f"director.scorers: nli takes a promise or noun of up to {MAX_TARGET_CHARACTERS} "
                f"characters. Shorten the one that begins '{check.target:.60}'."
            )
    # In `avoids`, naming the thing is the violation, whatever is meant, so the model has nothing to weigh.
    findings = {check: rules.avoids(check) for check in checks if check.kind == "avoids"}
    asked = [check for check in checks if check not in findings and len(check.text) <= MAX_TEXT_CHARACTERS]
    priors = log_odds((ANY_SHOT, check.target or "") for check in asked if check.kind == "conveys")
    found = _strongest({check: _probes(check, priors) for check in asked})
    # A promise is judged on the whole story. Its evidence is the sentence that does most to land it.
    found |= _strongest(
        {
            check: [Probe(sentence, (check.target or "",), -math.inf) for sentence in sentences(story)]
            for check, story in found.items()
            if check.kind == "conveys"
        }
    )
    findings |= {check: _finding(check, found.get(check, "")) for check in asked}
    return [findings.get(check, Finding(None, "")) for check in checks]


def _probes(check: Check, priors: dict[Pair, float]) -> list[Probe]:
    if check.kind == "conveys":
        promise = check.target or ""
        claim = LANDED.format(promise[:1].lower() + promise[1:].rstrip(". "))
        bar = LANDED_ABOVE + PRIOR_WEIGHT * priors[ANY_SHOT, promise]
        stories = windows(check.text, STORY_WINDOW)
        return [Probe(story, (claim,), bar + SHOTS_WEIGHT * math.log(_shots(story))) for story in stories]
    passages = [part for whole in sentences(check.text) for part in windows(whole, SENTENCE_WINDOW)]
    if check.kind == "mentions":
        claims = [PRESENT.format(name) for name in check.alternatives]
        return [Probe(passage, (claim,), PRESENT_ABOVE) for passage in passages for claim in claims]
    # Asked about text at large, the model can overlook a logo beside another negation. So ask by name too.
    return [Probe(passage, LEGIBLE, LEGIBLE_ABOVE) for passage in passages] + [
        Probe(passage, (LETTERING.format(word.lower()),), LETTERING_ABOVE)
        for passage in passages
        for word in rules.LETTERING.findall(passage)
    ]


def _shots(story: str) -> int:
    return sum(bool(line.strip()) for line in story.splitlines())


def _strongest(probes: dict[Check, list[Probe]]) -> dict[Check, str]:
    """The passage of the probe that holds best, for each check in which one holds."""
    odds = log_odds((p.passage, claim) for group in probes.values() for p in group for claim in p.hypotheses)

    def support(probe: Probe) -> float:
        return fmean(odds[probe.passage, claim] for claim in probe.hypotheses)

    holding = {check: [p for p in group if support(p) > p.threshold] for check, group in probes.items()}
    return {check: max(group, key=support).passage for check, group in holding.items() if group}


def _finding(check: Check, passage: str) -> Finding:
    if check.kind != "no_on_screen_text":
        return Finding(float(bool(passage)), passage)
    if passage:
        return Finding(0.0, passage)
    exclusion = next(filter(rules.LETTERING.search, sentences(check.text)), "")
    return Finding(1.0, exclusion)
