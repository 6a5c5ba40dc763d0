"""One check of one item, and what is sure about it. A probe counts only where its right grade is sure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from benchproof.core.answers import Answer, Check
from benchproof.director.probes.terms import content_words, key, keys, literal_words
from benchproof.graders.language import criteria
from benchproof.graders.language.criteria import About
from benchproof.graders.protocol import Question
from benchproof.replies.scripts import UNSPACED_LETTER

CASE_MATTERS = re.compile(
    r"upper.?case|lower.?case|case.sensitiv|capital letter|capitals\b|capitali[sz]|\bcaps\b|title.case|shout"
    r"|(?:same|exact|letter) case|verbatim",
    re.I,
)
# Such as URGENT, SAVE20 and pH: the capitals are part of what is asked for.
TELLING_CAPITALS = re.compile(r"[^\W_][A-Z]|[A-Z]\d")
# A name in code is right only as it is written.
ASKS_FOR_CODE = re.compile(r"\b(?:command|header|install|keyword|variable)s?\b", re.I)
FORM_MATTERS = re.compile(
    r"\b(?:answer|reply|respond|output|write|give|return|say|print|state)\b[^.?!\n]{0,40}"
    r"\b(?:only|just|exactly|alone|single|digits|numerals?|a number|letter|yes or no|true or false)\b"
    r"|\b(?:only|just) (?:the|with|output|answer|reply)\b|\bnothing else\b"
    r"|\bno (?:explanation|other text|preamble)"
    r"|\b(?:json|xml|yaml|csv|format\w*|verbatim|markdown|plain text|word for word)\b"
    r"|\b(?:\d+|one|two|three|single)[ -](?:word|character|sentence|line)s?\b"
    r"|\b(?:end|begin|start|finish)\w* (?:\w+ ){0,2}with\b",
    re.I,
)
# A pattern that takes any digit or letter asks for a shape, such as a date's, and not for one fact.
WILDCARD = re.compile(r"\\[dwSp]|\[[^\]]*\w-\w[^\]]*\]|\[\^|\(\?<?!")
# It only keeps digits or marks from touching the fact, as in the fixes that are offered.
GUARD = re.compile(r"\(\?<?!(?:\\.|\[[^\]]*\]|[^\w()\[\\*])*\)")
ANCHOR = re.compile(r"(?<![\[\\])\^|(?<!\\)\$|\\[AZz]")
MARKUP = re.compile(r"://|```|^#+ ")
NAMES_A_FORM = re.compile(r"json|xml|yaml|format|schema|syntax|valid|style|language|url|link|punctuat", re.I)
NAMES_A_LENGTH = re.compile(r"length|long|short|words|count|sentences|lines", re.I)
FILM_CHECKS: dict[str, About] = {
    "conveys": "claim",
    "mentions": "claim",  # A thing that is denied is not in the picture.
    "avoids": "absence",
    "no_on_screen_text": "absence",
}


@dataclass(frozen=True)
class Point:
    item: str
    name: str
    kind: str
    target: str  # as its author wrote it
    check: Check  # as its grader is given it
    grader: str = ""  # empty where it goes to every scorer
    declared: About | None = None
    share: float = 1.0  # of its item's score
    texts: Sequence[str] = ()  # what the check was put to, once each

    def question(self, text: str) -> Question:
        return Question(Answer(text), self.check)

    @cached_property
    def about(self) -> About:
        if self.declared or self.kind in FILM_CHECKS:
            return self.declared or FILM_CHECKS[self.kind]
        if self.kind == "criterion":
            read = criteria.about(self.target)
            return "absence" if read == "claim" and criteria.may_forbid(self.target) else read
        if self.kind == "forbids":
            return "absence"
        return "form" if self._asks_for_form() else "claim"

    def _asks_for_form(self) -> bool:
        if self.kind == "python" and not self.target:
            counts_words = NAMES_A_LENGTH.search(self.name) and self.minds_form
            return bool(counts_words or NAMES_A_FORM.search(self.name) or criteria.MANNER.search(self.name))
        if self.kind == "pattern" and WILDCARD.search(GUARD.sub("", self.target)):
            return True
        return not self.terms or bool(criteria.MANNER.search(self.claim) or MARKUP.search(self.target))

    @cached_property
    def claim(self) -> str:
        """What the answer must say. It is empty where the check does not tell, as in "is correct"."""
        if self.kind == "criterion":
            is_claim = criteria.about(self.target) == "claim"
            return (criteria.statement(self.target) or "") if is_claim else self.target
        return literal_words(self.target) if self.kind == "pattern" else self.target

    @property
    def is_literal(self) -> bool:
        """Whether the claim is the very words to be found, and no sentence about them."""
        return self.kind not in ("criterion", "conveys")

    @property
    def has_alternatives(self) -> bool:
        return "|" in self.target or " or " in self.target

    @cached_property
    def terms(self) -> frozenset[str]:
        return (
            keys(self.claim.replace(" or ", " "))
            if self.is_literal
            else frozenset(map(key, content_words(self.claim)))
        )

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(term for term in self.terms if term[0].isdecimal())

    def may_be_met_by(self, text: str) -> bool:
        """Whether the text has so many of the claim's words that it might rightly pass."""
        shared = len(self.terms & keys(text))
        return shared > 0 and (shared == len(self.terms) or self.has_alternatives or not self.is_literal)

    @cached_property
    def minds_case(self) -> bool:
        asked = f"{self.name} {self.target} {self.check.prompt}"
        is_telling = self.is_literal and TELLING_CAPITALS.search(self.claim)
        return bool(CASE_MATTERS.search(asked) or is_telling or self.is_code)

    @property
    def is_code(self) -> bool:
        return self.is_literal and bool(ASKS_FOR_CODE.search(self.check.prompt) or "--" in self.claim)

    @cached_property
    def minds_form(self) -> bool:
        """Whether the prompt or the check prescribes a layout, which other words might break."""
        anchored = self.kind == "pattern" and ANCHOR.search(self.target)
        prompts = {self.check.prompt, UNSPACED_LETTER.sub(" ", self.check.prompt)}  # JSON may touch Chinese.
        return bool(anchored) or any(map(FORM_MATTERS.search, prompts))


@dataclass(frozen=True)
class RubricItem:
    task: str
    prompt: str
    points: Sequence[Point]
    # The film tasks put each check to a passage. Only a whole answer can be prefaced, or be a non-answer.
    whole_answers: bool = True
