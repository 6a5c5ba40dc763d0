"""Deterministic rules that know negation and word forms, and abstain where only meaning could decide."""

import re
from collections.abc import Sequence

from benchproof.director.scorers.interface import Check, Finding
from benchproof.director.scorers.words import clauses, occurrences, sentences

LETTERING = re.compile(
    r"\b(?:(?:text|caption|subtitle|title|lower.third|(?:end|timer).card|logo|lockup|tagline|slogan|cta|url"
    r"|hashtag|callout|label|headline|inscription|engraving|numeral|digit|word|watermark"
    r"|(?:brand|product).name)s?|signage|branding|lettering|(?:hand)?writing|handwritten|credits"
    r"|numbers?(?! of\b)|supers?(?![- ](?:slow|wide|close|\d))"
    r"|signs?(?! (?:of|to|an?|the|his|her|language)\b))\b",
    re.I,
)
LEGIBLE = re.compile(r"\b(?:legible|readable|spells)\b|\b(?:reads|reading|says):? (?-i:[A-Z\d])", re.I)
QUOTATION = re.compile(r"[\"\u201c][^\"\u201c\u201d]+[\"\u201d]")
SPEECH = re.compile(r"\b(?:call|shout|yell|whisper|ask|sing)(?:s|ing|ed)?\b", re.I)
NEGATION_BEFORE = re.compile(
    r"\b(?:no|not|never|nothing|neither|without|zero|blank|avoid(?:s|ing)?|illegible|unreadable"
    r"|(?:free|clear|cleared|devoid|empty|stripped|instead) of)\b|n['\u2019]t\b",
    re.I,
)
# "Is not visible" and "is hidden" exclude a thing. "Does not move" and "is never hidden" do not.
NEGATION_AFTER = re.compile(
    r"^.free\b|(?:\bnot|\bnever|\bno longer|n['\u2019]t) (?:\w+ )?"
    r"(?:visible|seen|show[ns]?|appears?|present|there|used|legible|readable|in (?:frame|shot|sight|view))\b"
    r"|(?<!not )(?<!n['\u2019]t )(?<!never )(?<!no longer )\b(?:nowhere|none|absent|gone|omitted|removed"
    r"|hidden|blurred|illegible|unreadable|(?:turned|angled|faces|facing) away"
    r"|out of (?:sight|frame|focus))\b",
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
    for sentence in sentences(check.text):
        signs = [LETTERING, LEGIBLE] if SPEECH.search(sentence) else [LETTERING, LEGIBLE, QUOTATION]
        for clause in clauses(sentence):
            for match in (match for sign in signs for match in sign.finditer(clause)):
                if not _negated(clause, slice(*match.span())):
                    return Finding(0.0, clause)
                exclusion = exclusion or clause
    return Finding(1.0, exclusion)


def _mentions(check: Check) -> Finding:
    denial = ""
    for clause in (clause for sentence in sentences(check.text) for clause in clauses(sentence)):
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


def _negated(clause: str, span: slice) -> bool:
    before = clause[max(0, span.start - REACH) : span.start]
    after = clause[span.stop : span.stop + REACH].partition(",")[0]
    return bool(NEGATION_BEFORE.search(before) or NEGATION_AFTER.search(after))
