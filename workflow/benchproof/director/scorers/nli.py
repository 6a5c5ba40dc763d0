"""Scores by meaning: a local entailment model reads each sentence against a hypothesis."""

from collections.abc import Sequence

from benchproof.director.scorers import rules
from benchproof.director.scorers.entailment import Pair, entailment
from benchproof.director.scorers.interface import Check, Finding
from benchproof.director.scorers.words import sentences


def score_checks(checks: Sequence[Check]) -> list[Finding]:
    support = entailment(pair for check in checks for pair in _pairs(check))
    return [rules.avoids(check) if check.kind == "avoids" else _finding(check, support) for check in checks]


def _pairs(check: Check) -> list[Pair]:
    hypotheses = {
        "no_on_screen_text": ["Text or a logo is visible."],
        "mentions": [f"There is {name}." for name in check.alternatives],
        "conveys": [check.target or ""],
        "avoids": [],
    }[check.kind]
    return [(sentence, hypothesis) for sentence in sentences(check.text) for hypothesis in hypotheses]


def _finding(check: Check, support: dict[Pair, float]) -> Finding:
    found = next((pair[0] for pair in _pairs(check) if support[pair] > 0.5), "")
    return Finding(float(bool(found) != (check.kind == "no_on_screen_text")), found)
