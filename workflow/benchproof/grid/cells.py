"""What passes between the steps of one cell of the grid."""

from pathlib import Path
from typing import TypedDict

from benchproof.core.answers import GAPS, Answer
from benchproof.core.records import read_json, slug


class Cell(TypedDict):
    levels: dict[str, str]  # by factor
    prompt: str
    samples: int  # of each model


def load_drawings(path: Path) -> list[Answer]:
    return [Answer(**drawing) for drawing in read_json(path)]


def awaited(path: Path) -> int:
    """How many of the cell's drawings are still to come."""
    return sum(drawing.status in GAPS for drawing in load_drawings(path))


def picture_name(drawing: Answer) -> str:
    return f"{slug(drawing.model)}-{drawing.sample}.png"
