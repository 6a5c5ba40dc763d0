"""Deterministic rules that know negation and word forms, and abstain where only meaning could decide."""

import re
from collections.abc import Iterator, Sequence

from benchproof.director.scorers.interface import Check, Finding
from benchproof.director.scorers.words import clauses, occurrences, sentences

LETTERING = re.compile(
    r"\b(?:(?:text|super|caption|subtitle|title|lower.third|end.card|logo|lockup|tagline|slogan|cta|url"
    r"|hashtag|callout|label|headline|inscription|engraving|numeral|digit|word)s?"
    r"|signage|branding|lettering|(?:hand)?writing|handwritten|legible|readable|spells)\b"
    r"|[\"\u201c][^\"\u201c\u201d]+[\"\u201d]",
    re.I,
)
NEGATION_BEFORE = re.compile(
    r"\b(?:no|not|never|nothing|neither|without|zero|blank|(?:free|clear|cleared|devoid) of)\b|n['\u2019]t\b",
    re.I,
)
NEGATION_AFTER = re.compile(
    r"^.free\b|\b(?:not|never|no longer|nowhere|absent|gone|removed|hidden|blurred|illegible|unreadable"
    r"|turned away|out of (?:sight|frame|focus))\b",
    re.I,
)
# Characters either side of a word within which a negation can govern it.
REACH = 80


def score_checks(checks: Sequence[Check]) -> list[Finding]:
    rule = {"no_on_screen_text": _no_text, "mentions": _mentions, "conveys": _conveys, "avoids": avoids}
    return [rule[check.kind](check) for check in checks]


def avoids(check: Check) -> Finding:
    for span in occurrences(check.alternatives, check.text):
        return Finding(0.0, check.text[span])
    return Finding(1.0, "")


def _no_text(check: Check) -> Finding:
    exclusion = ""
    for clause in _clauses(check.text):
        for match in LETTERING.finditer(clause):
            if not _negated(clause, slice(*match.span())):
                return Finding(0.0, clause)
            exclusion = exclusion or clause
    return Finding(1.0, exclusion)


def _mentions(check: Check) -> Finding:
    denial = ""
    for clause in _clauses(check.text):
        for span in occurrences(check.alternatives, clause, derived=True):
            if not _negated(clause, span):
                return Finding(1.0, clause[span])
            denial = denial or clause
    return Finding(0.0, denial)


def _conveys(check: Check) -> Finding:
    """Only a promise restated word for word can be recognised. Anything else may be a paraphrase."""
    for sentence in sentences(check.text):
        for span in occurrences([check.target or ""], sentence):
            if not _negated(sentence, span):
                return Finding(1.0, sentence[span])
    return Finding(None if check.text.strip() else 0.0, "")


def _clauses(text: str) -> Iterator[str]:
    return (clause for sentence in sentences(text) for clause in clauses(sentence))


def _negated(clause: str, span: slice) -> bool:
    """Two negations after a word cancel, as in "the logo is never hidden"."""
    before = clause[max(0, span.start - REACH) : span.start]
    after = clause[span.stop : span.stop + REACH].partition(",")[0]
    return bool(NEGATION_BEFORE.search(before)) or len(NEGATION_AFTER.findall(after)) % 2 == 1
