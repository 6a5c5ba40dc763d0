"""What every grader is asked, and what it answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchproof.core.answers import Answer, Check, Grade


class Question(NamedTuple):
    answer: Answer
    check: Check


# One grade for each question, in order. They come together, so that a grader can batch them or ask at once.
Grader = Callable[[Sequence[Question]], list[Grade]]

ABSTAINED = Grade(None, status="abstained")


def one_by_one(grade: Callable[[Answer, Check], Grade]) -> Grader:
    return lambda questions: [grade(*question) for question in questions]


def unreadable(cause: str) -> Grade:
    """The answer gives nothing to mark, which is not the same as being wrong."""
    return Grade(None, status="unreadable", cause=cause)


def failed(cause: str) -> Grade:
    """The fault is the grader's, not the answer's."""
    return Grade(None, status="grader_failed", cause=cause)


NO_ANSWER, SEVERAL_ANSWERS = unreadable("no_answer"), unreadable("several_answers")
BAD_TARGET = failed("bad_target")
