"""What passes between the steps of one cell of the grid."""

from typing import TypedDict

from benchproof.core.records import slug


class Cell(TypedDict):
    levels: dict[str, str]  # by factor
    prompt: str


class Drawing(TypedDict):
    model: str
    sample: int
    status: str
    attempts: list[dict[str, str]]  # each one's status and detail
    svg: str
    renderer_gaps: list[str]


def picture_name(drawing: Drawing) -> str:
    return f"{slug(drawing['model'])}-{drawing['sample']}.png"
