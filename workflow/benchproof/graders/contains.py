"""The target's words occur in the answer. This cannot see that they are denied."""

import re
from functools import lru_cache

from benchproof.core.answers import Answer, Check, Grade
from benchproof.graders.protocol import BAD_TARGET, one_by_one
from benchproof.replies.markup import comparable
from benchproof.replies.scripts import UNSPACED

LETTER = rf"[^\W\d_{UNSPACED}]"
SHORTEST_STEM = 4


@one_by_one
def grade(answer: Answer, check: Check) -> Grade:
    if target_fault(target := (check.target or "").strip()):
        return BAD_TARGET
    wanted, inner = comparable(target), re.sub(r"^([`*])([^`*]+)\1$", r"\2", target)  # code or italics
    if any(map(str.isalnum, wanted)) and all(mark in wanted for mark in "`#*_" if mark in inner):
        found = occurrence(wanted, comparable(answer.text))
    else:  # Such as a dash, ## Summary or __init__: the dress itself is asked about.
        found = target * (target.casefold() in answer.text.casefold())
    return Grade(float(bool(found)), found)


def target_fault(target: str) -> str | None:
    return None if target.strip() else "it is empty"


def occurrence(wanted: str, text: str) -> str:
    """Both are `comparable`. "Refunded" holds "refund"; "invalid" and "130" do not hold "valid" and "30"."""
    start = -1
    while (start := text.find(wanted, start + 1)) >= 0:
        before, after = _edges(wanted)
        if before.match(text, start) and (ending := after.match(text, start + len(wanted))):
            return wanted + ending[0]
    return ""


@lru_cache(maxsize=4096)
def _edges(wanted: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The target is in neither pattern, since LETTER is slow to compile again for each."""
    before = after = ""
    if wanted[0].isdigit():
        before = r"(?<!\d)(?<!\d[.,])"
    elif re.match(LETTER, wanted[0]):
        before = rf"(?<!{LETTER})"
    if wanted[-1].isdigit():
        after = r"(?:\.0+)?(?![.,]?\d)"
    elif re.match(LETTER, wanted[-1]):
        ending = "(?:e?s|e?d|ing)?" if len(wanted) >= SHORTEST_STEM else ""
        after = rf"{ending}(?!{LETTER})"
    return re.compile(before), re.compile(after)
