"""What a grader made of each question, as it passes from one step to the next."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchproof.core.answers import Answer, Check, Grade
from benchproof.core.records import read_json, write_json
from benchproof.graders.protocol import NO_ANSWER, SEVERAL_ANSWERS, Grader, Question

Rulings = dict[Question, Grade]
# The judge did reply. These count as abstentions, so that a judge cannot gain accuracy by them.
UNUSABLE = ("no_json", "invalid_json", "no_verdict", "no_evidence", "invented_evidence")


class SubCheck(NamedTuple):
    """A grade that is already settled, or the question that a scorer is to settle."""

    name: str
    outcome: Grade | Question
    weight: float = 1.0
    grader: str = ""  # where one grader is to settle it, and not every scorer


def question(kind: str, target: str | None, text: str) -> Question:
    """About a passage alone, whoever wrote it, so that equal passages are ruled on once."""
    return Question(Answer(text), Check(kind, target))


def as_scorer(grader: Grader) -> Grader:
    """Under the statuses of checks.csv: a grader either declined to rule, or failed to."""

    def ruling(grade: Grade) -> Grade:
        cause = grade.cause or grade.status
        if grade in (NO_ANSWER, SEVERAL_ANSWERS):  # That is the model's failure, and so wrong.
            return Grade(0.0, cause.replace("_", " "))
        declined = grade.status == "unreadable" or cause in UNUSABLE
        return Grade(None, "", "abstained" if declined else "scorer_failed", cause)

    return lambda questions: [grade if grade.status == "ok" else ruling(grade) for grade in grader(questions)]


def rulings_of(grader: Grader, questions: Iterable[Question]) -> Rulings:
    distinct = list(dict.fromkeys(questions))
    return dict(zip(distinct, grader(distinct), strict=True))


def save_rulings(path: Path, rulings: Rulings) -> None:
    write_json(path, [[check, answer.text, grade[:4]] for (answer, check), grade in rulings.items()])


def load_rulings(path: Path) -> Rulings:
    return {Question(Answer(text), Check(*check)): Grade(*grade) for check, text, grade in read_json(path)}
