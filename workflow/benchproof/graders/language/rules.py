"""Deterministic rules that know negation and word forms, and abstain where only meaning could decide."""

import re

from benchproof.core.answers import Answer, Check, Grade
from benchproof.graders.language import criteria
from benchproof.graders.language.words import alternatives, clauses, occurrences, sentences
from benchproof.graders.protocol import ABSTAINED, one_by_one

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


@one_by_one
def grade(answer: Answer, check: Check) -> Grade:
    if check.kind == "criterion":
        stated = criteria.statement(check.target or "")
        return _conveys(answer, check._replace(target=stated)) if stated else ABSTAINED
    rule = {"no_on_screen_text": _no_text, "mentions": _mentions, "conveys": _conveys, "avoids": avoids}
    return rule[check.kind](answer, check)


def avoids(answer: Answer, check: Check) -> Grade:
    for span in occurrences(alternatives(check), answer.text):
        return Grade(0.0, answer.text[span])
    return Grade(1.0, "")


def _no_text(answer: Answer, check: Check) -> Grade:
    exclusion = ""
    for sentence in sentences(answer.text):
        signs = [LETTERING, LEGIBLE] if SPEECH.search(sentence) else [LETTERING, LEGIBLE, QUOTATION]
        for clause in clauses(sentence):
            for match in (match for sign in signs for match in sign.finditer(clause)):
                if not _negated(clause, slice(*match.span())):
                    return Grade(0.0, clause)
                exclusion = exclusion or clause
    return Grade(1.0, exclusion)


def _mentions(answer: Answer, check: Check) -> Grade:
    denial = ""
    for clause in (clause for sentence in sentences(answer.text) for clause in clauses(sentence)):
        for span in occurrences(alternatives(check), clause, derived=True):
            if not _negated(clause, span):
                return Grade(1.0, clause[span])
            denial = denial or clause
    return Grade(0.0, denial)


def _conveys(answer: Answer, check: Check) -> Grade:
    """Only a promise restated word for word can be recognised. Anything else may be a paraphrase."""
    for sentence in sentences(answer.text):
        for span in occurrences([check.target or ""], sentence):
            if not _negated(sentence, span):
                return Grade(1.0, sentence[span])
    return ABSTAINED if answer.text.strip() else Grade(0.0)


def _negated(clause: str, span: slice) -> bool:
    before = clause[max(0, span.start - REACH) : span.start]
    after = clause[span.stop : span.stop + REACH].partition(",")[0]
    return bool(NEGATION_BEFORE.search(before) or NEGATION_AFTER.search(after))
