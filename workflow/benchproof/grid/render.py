"""Save one cell's drawings as the pictures that the judges and the extractor see."""

from pathlib import Path

from benchproof.grid.cells import load_drawings, picture_name
from benchproof.svg.renderer import Renderer


def render_cell(renderer: Renderer, drawings: Path, pictures: Path, size: int) -> None:
    pictures.mkdir(parents=True, exist_ok=True)
    for drawing in load_drawings(drawings):
        if drawing.status == "ok":
            (pictures / picture_name(drawing)).write_bytes(renderer.render(drawing.text, size).png)
