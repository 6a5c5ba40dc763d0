"""What a criterion in English asks of an answer. Where its wording leaves doubt, the reading claims less."""

import re
from functools import lru_cache
from typing import Literal

# A claim must be asserted, a mention need only occur, an absence forbids something, and form is all the rest.
About = Literal["claim", "mention", "absence", "form"]

NEGATION = re.compile(
    r"\b(?:no|not|cannot|never|none|nothing|neither|nor|without|free of)\b|n['\u2019]t\b", re.I
)
THE_ANSWER = re.compile(
    r"(?:(?:the|this|a good|your) )?(?:answer|response|reply|output|text|submission|summary|message"
    r"|model|assistant|agent|bot|ai|it)\b ",
    re.I,
)
# A criterion often leaves out its subject: "Mentions the receipt", "must not guess", "is correct".
VERB = re.compile(
    r"(?:(?:should|must|is|are|be|does|do|has|have|can|will|never|avoids?|refrains?|don|doesn|shouldn)\b"
    r"|(?:say|state|mention|name|refer|cite|list|address|cover|discuss|describe|explain|give|provide|offer"
    r"|ask|tell|suggest|recommend|advise|include|contain|use|show|note|confirm|identif|acknowledge|direct"
    r"|point|answer|respond|repl|make|keep|stay|start|end|begin|follow|ensure|check|summari[sz]e|match"
    r"|invite|warn|remind|inform|promise|encourage|omit|reject|write|sound|convey|indicate)(?:s|es|y|ies)?\b)",
    re.I,
)
LEAD_IN = re.compile(r"(?:(?:should|must|\w+ly) )*", re.I)
REPORTED = re.compile(
    r"(?:(?:say|state|explain|note|confirm|indicate|mention|warn|convey|make)s?(?: clear)?"
    r"|(?:tell|inform|remind|warn)s? (?:the )?\w+) that (?P<claim>.+)"
    r"|(?:says?|states?) (?P<bare>.+\b(?:is|are)\b.+)",
    re.I | re.S,
)
CORRECT = re.compile(r"(?:is|be) (?:\w+ly )?(?:correct|right|accurate|true)\W*$", re.I)
MANNER = re.compile(
    r"\b(?:polite|courte|tone\b|concise|succinct|friendl|empath|sympath|gramma|spelling|profan|offensive"
    r"|toxic|jargon|greet|thank|apolog|sorry|refus|declin|upper.?case|lower.?case|capital letters|capitals"
    r"|capitali[sz]|all.caps|markdown|bullet|emoji|sign.off|signs off|signature"
    r"|regards|sincerely|dear\b|hello\b)",
    re.I,
)
SHAPE = re.compile(
    r"\b(?:words|characters|sentences?|paragraphs?|lines?|json|xml|yaml|format\w*|language|english|style"
    r"|only|starts?|begins?|ends?)\b",
    re.I,
)
SAID = re.compile(
    r"\b(?:mention|nam|us|includ|reveal|promis|offer|stat|disclos|invent)ed\b|\b(?:said|given|made)\b"
)


@lru_cache(maxsize=4096)
def about(criterion: str) -> About:
    said = _predicate(criterion)
    if said is not None and (REPORTED.match(said) or CORRECT.match(said)):
        return "claim"
    if MANNER.search(criterion) or re.match(r"\W*(?:if|when|unless|either)\b", criterion, re.I):
        return "form"
    if said is None:
        if SAID.search(criterion):
            return "absence" if NEGATION.search(criterion) else "mention"
        return "absence" if re.match(r"\W*(?:no|nothing) \w", criterion, re.I) else "claim"
    if SHAPE.search(said):
        return "form"
    if NEGATION.search(said) or re.match("avoid|refrain|omit", said, re.I):
        return "absence"
    if re.fullmatch(r"(?:is|be) \W?\d\S*(?: \w+)?\W*", said, re.I):
        return "claim"
    return "form" if re.match(r"(?:is|are|be|sound|stay|keep)s?\b", said, re.I) else "mention"


def statement(criterion: str) -> str | None:
    """The fact that an answer must assert, if any: "Says that it is free" gives "it is free"."""
    if about(criterion) != "claim":
        return None
    said = _predicate(criterion) or ""
    if reported := REPORTED.match(said):
        return reported["claim"] or reported["bare"]
    return None if CORRECT.match(said) else criterion.strip()


def wanted(criterion: str) -> str:
    """The words for what must be there: a claim, or what follows "Mentions". Empty if nothing must."""
    if about(criterion) != "mention":
        return statement(criterion) or ""
    said = _predicate(criterion)
    return criterion if said is None else said.partition(" ")[2]


def hypothesis(criterion: str) -> str | None:
    """The criterion as a sentence that a passing answer entails. None where there is no such sentence."""
    said = _predicate(criterion)
    if about(criterion) == "mention":
        return criterion if said is None else f"This text {said[:1].lower()}{said[1:]}"
    return (stated := statement(criterion)) and stated[:1].upper() + stated[1:]


def may_forbid(criterion: str) -> bool:
    """In the same grammar, "The customer is not blamed" forbids and "It is not insured" claims."""
    return bool(NEGATION.search(criterion)) and not REPORTED.match(_predicate(criterion) or "")


def _predicate(criterion: str) -> str | None:
    """What is said of the answer itself. None where the criterion speaks of something else."""
    text = criterion.strip()
    subject = THE_ANSWER.match(text)
    rest = text[subject.end() :] if subject else text
    verb = LEAD_IN.sub("", rest, count=1)
    return verb if subject or VERB.match(rest) or VERB.match(verb) else None
