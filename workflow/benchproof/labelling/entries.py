"""What a person is shown. Nothing here names a model or gives a judge's verdict."""

from collections.abc import Sequence
from typing import NamedTuple

PAIR, PASS_OR_FAIL, KEY = ("a", "b", "tie"), ("pass", "fail"), ("right", "wrong")


class Entry(NamedTuple):
    """One row of a sheet. It has one answer, or two to choose between; each is a text or a picture."""

    id: str
    ask: str  # such as "Which answer is better?"
    choices: Sequence[str]  # PAIR, PASS_OR_FAIL, KEY, or the points of a scale
    prompt: str
    answers: Sequence[str] = ()
    pictures: Sequence[str] = ()  # paths of PNG files
    target: str = ""
    rubric: str = ""
