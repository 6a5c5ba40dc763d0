"""A regular expression is found in the answer, exactly as it is written. No pattern can hang the run."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import regex

from benchproof.core.answers import Grade
from benchproof.graders.protocol import BAD_TARGET, Question, failed

TIME_LIMIT_S = 1.0
# A pattern that has run out of time this often is not tried on the rest of the batch.
MOST_TIMEOUTS = 3
# Compiling has no time limit, and writes out each counted repeat in full.
LARGEST_PATTERN = 100_000
PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\s*(\d{1,18})[\d,\s]*\}|.", re.DOTALL)
LONGEST_EVIDENCE = 200
TIMED_OUT = failed("timeout")


def grade(questions: Sequence[Question]) -> list[Grade]:
    grades = []
    timeouts: Counter[str] = Counter()
    for answer, check in questions:
        pattern = check.target or ""
        grades.append(search(pattern, answer.text) if timeouts[pattern] < MOST_TIMEOUTS else TIMED_OUT)
        timeouts[pattern] += grades[-1] is TIMED_OUT
    return grades


def search(pattern: str, text: str) -> Grade:
    if isinstance(compiled := _compiled(pattern), str):
        return BAD_TARGET
    try:
        match = compiled.search(text, timeout=TIME_LIMIT_S)
    except (TimeoutError, MemoryError):
        return TIMED_OUT
    return Grade(1.0, match[0][:LONGEST_EVIDENCE]) if match else Grade(0.0)


def target_fault(target: str) -> str | None:
    return compiled if isinstance(compiled := _compiled(target), str) else None


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> regex.Pattern[str] | str:
    """Or else why it cannot be."""
    if not pattern:
        return "it is empty"
    if len(pattern) > LARGEST_PATTERN or _size(pattern) > LARGEST_PATTERN:
        return f"with its repeats written out it has over {LARGEST_PATTERN:,} parts, which is the limit"
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        return f"it is not a regular expression ({error})"


def _size(pattern: str) -> int:
    open_groups, last = [0], 0
    for piece in PIECE.finditer(pattern):
        if piece[0] == "(":
            open_groups.append(0)
        elif piece[0] == ")" and len(open_groups) > 1:
            last = open_groups.pop()
            open_groups[-1] += last
        elif piece[1]:
            repeated = min(last * max(int(piece[1]), 1), LARGEST_PATTERN + 1)
            open_groups[-1], last = open_groups[-1] + repeated - last, repeated
        elif not piece[0].isspace():
            open_groups[-1], last = open_groups[-1] + 1, 1
    return sum(open_groups)
