"""What comes before every grader: failed calls keep their status, and reasoning is not the answer."""

from collections.abc import Sequence
from functools import cache

from benchproof.core.answers import Answer, Grade
from benchproof.graders.protocol import NO_ANSWER, Grader, Question
from benchproof.replies.reading import without_reasoning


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
