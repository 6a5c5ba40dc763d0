"""What a scorer made of each question, as it passes from one step to the next."""

from collections.abc import Mapping
from pathlib import Path

from benchproof.core.answers import Answer, Check, Grade
from benchproof.core.records import read_json, write_json
from benchproof.graders.protocol import Question


def question(kind: str, target: str | None, text: str) -> Question:
    """About a passage alone, whoever wrote it, so that equal passages are ruled on once."""
    return Question(Answer(text), Check(kind, target))


def save_rulings(path: Path, rulings: Mapping[Question, Grade]) -> None:
    write_json(path, [[*check[:2], answer.text, grade[:4]] for (answer, check), grade in rulings.items()])


def load_rulings(path: Path) -> dict[Question, Grade]:
    return {question(*asked): Grade(*grade) for *asked, grade in read_json(path)}
