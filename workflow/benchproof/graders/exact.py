"""The answer is the target and nothing else, apart from dress, letter case, spacing, "the" and a stop."""

import re

from benchproof.core.answers import Answer, Check, Grade
from benchproof.graders.contains import occurrence
from benchproof.graders.protocol import BAD_TARGET, NO_ANSWER, one_by_one, unreadable
from benchproof.graders.statements import sentences, statements
from benchproof.replies.markup import comparable

LONGEST_EVIDENCE = 200
JSON_END = re.compile(r'(?<=")\s?[,}].*')
PAUSE = re.compile(r"[,.!:;] | \(")
DENIES = re.compile(r"\b(?:not|no|never|neither)\b|n't\b")


@one_by_one
def grade(answer: Answer, check: Check) -> Grade:
    if not (wanted := bare(check.target or "")):
        return BAD_TARGET
    stated, whole = next(statements(answer.text), ""), bare(answer.text)
    evidence = (stated or answer.text)[:LONGEST_EVIDENCE]
    right = (wanted, f"the {wanted}")
    readings = [stated, sentences(stated)[0], JSON_END.sub("", stated)] if stated else []
    if whole in right or any(bare(reading) in right for reading in readings):
        return Grade(1.0, evidence)
    if not (given := bare(stated) if stated else whole):
        return NO_ANSWER
    # "The capital is Lisbon" is not wrong, but only a reader could tell it from "Lisbon is a poor guess".
    if occurrence(wanted, given):
        before, _, after = given.partition(wanted)
        is_prose = (before + after).count(" ") >= 2 or PAUSE.search(before + after)
        if is_prose and not DENIES.search(before):
            return unreadable("not_stated_alone")
    return Grade(0.0, evidence)


def target_fault(target: str) -> str | None:
    return None if bare(target) else "it is empty"


def bare(text: str) -> str:
    """A text that is all punctuation keeps it."""
    words = comparable(text)
    return words.rstrip("\"'.!。।\u06d4」』》 ").lstrip("\"'¡「『《 ") or words
