"""The drawings of one cell: asked of every model or read from the user's files, and saved as pictures."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError, UnreadableError
from benchproof.core.records import write_json
from benchproof.files.text import read_text
from benchproof.grid.cells import load_drawings, picture_name
from benchproof.grid.saved import SavedFile
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client
from benchproof.replies.reading import without_reasoning
from benchproof.svg.find import find_svg
from benchproof.svg.renderer import Renderer


def read_saved(renderer: Renderer, file: SavedFile, size: int) -> Answer:
    """A file that gives no picture has a status, as a reply would. Nobody can be asked again."""
    svg, status, detail, gaps = "", "ok", "", list[str]()
    try:
        svg, gaps = _drawing_in(read_text(Path(file["path"])), renderer, size)
    except UnreadableError as error:
        status, detail = error.status, error.detail
    except StudyError:
        status, detail = "malformed", "the file is not text, or is too large to read"
    attempts = [{"status": status, "detail": detail}]
    return Answer(svg, status, model=file["model"], sample=file["sample"], flags=gaps, attempts=attempts)


def _drawing_in(reply: str, renderer: Renderer, size: int) -> tuple[str, list[str]]:
    """Only a render shows whether a reply is broken or blank, and so whether to ask again."""
    svg = find_svg(without_reasoning(reply))
    return svg, renderer.render(svg, size).gaps


def draw_cell(
    client: Client,
    renderer: Renderer,
    drawings: Path,
    prompt: str,
    models: Sequence[Model],
    samples: int,
    attempts: int,
    size: int,
    saved: Sequence[SavedFile] = (),
) -> None:
    def drawn(job: tuple[Model, int]) -> Answer:
        model, sample = job
        call = Call("grid_draw", model, prompt, defaults={"temperature": 1}, sample=sample)
        asked = client.ask_until(call, lambda reply: _drawing_in(reply, renderer, size), attempts)
        svg, gaps = asked.value or ("", [])
        return Answer(
            svg, asked.status, model=model["label"], sample=sample, flags=gaps, attempts=asked.attempts
        )

    made = client.map(drawn, product(models, range(1, samples + 1)))
    made += [read_saved(renderer, file, size) for file in saved]
    write_json(drawings, [drawing._asdict() for drawing in made])


def render_cell(renderer: Renderer, drawings: Path, pictures: Path, size: int) -> None:
    pictures.mkdir(parents=True, exist_ok=True)
    for drawing in load_drawings(drawings):
        if drawing.status == "ok":
            (pictures / picture_name(drawing)).write_bytes(renderer.render(drawing.text, size).png)
