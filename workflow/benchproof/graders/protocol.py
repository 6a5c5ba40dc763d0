"""What every grader is asked, and what it answers. A failed call and a reply's reasoning never reach one."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from benchproof.core.answers import Answer, Check, Grade
from benchproof.replies.reading import without_reasoning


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


def on_replies(grader: Grader) -> Grader:
    """The grader is shown each distinct question once, and never who answered it."""

    def grade(questions: Sequence[Question]) -> list[Grade]:
        visible = cache(_visible)
        places: dict[Question, int] = {}
        slots: list[Grade | int] = []
        for answer, check in questions:
            if answer.status != "ok":
                slots.append(Grade(None, status=answer.status))
            elif shown := visible(answer.text):
                slots.append(places.setdefault(Question(shown, check), len(places)))
            else:
                slots.append(NO_ANSWER)
        grades = grader(list(places))
        return [grades[slot] if isinstance(slot, int) else slot for slot in slots]

    return grade


def _visible(reply: str) -> Answer | None:
    """None if it is all reasoning. A blank reply is graded: it passes a check that forbids something."""
    text = without_reasoning(reply).strip()
    return Answer(text) if text or not reply.strip() else None
