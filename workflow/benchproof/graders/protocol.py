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
