"""What a model gave, what is asked of it, and how it fared."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

# No model answered. Such a reply is never stored, and a later run asks again.
GAPS = ("unavailable", "over_budget", "awaiting_reply", "not_asked")

# The status and detail of each reply that an answer or a grade took.
Attempts = Sequence[Mapping[str, str]]


class Answer(NamedTuple):
    """A drawing's text is its SVG. Where there is no answer, the status says why."""

    text: str = ""
    status: str = "ok"
    picture: Path | None = None
    model: str = ""
    item: str = ""
    sample: int = 0
    flags: Sequence[str] = ()  # what may have it marked down unfairly, such as a gap in the renderer
    attempts: Attempts = ()
    simulated: bool = False


class Check(NamedTuple):
    """What an answer must do: the kind of check, what it looks for, and the prompt that was answered."""

    kind: str
    target: str | None = None
    prompt: str = ""


class Grade(NamedTuple):
    """Only the status `ok` has a score. Pass is 1 and fail is 0, unless the grader has a scale of its own."""

    score: float | None
    evidence: str = ""  # the words relied on, verbatim; empty where the grade rests on an absence
    status: str = "ok"
    cause: str = ""
    parts: Mapping[str, Any] | None = None  # what the score is made of, by column
    attempts: Attempts = ()
