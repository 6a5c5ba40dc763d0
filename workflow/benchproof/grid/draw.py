"""Ask every model for its drawings of one cell."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from benchproof.core.answers import Answer
from benchproof.core.records import write_json
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client
from benchproof.llm.reading import without_reasoning
from benchproof.svg.find import find_svg
from benchproof.svg.renderer import Renderer


def draw(
    client: Client, renderer: Renderer, model: Model, prompt: str, sample: int, attempts: int, size: int
) -> Answer:
    # Only a render shows whether a reply is broken or blank, and so whether to ask again.
    def read(reply: str) -> tuple[str, list[str]]:
        svg = find_svg(without_reasoning(reply))
        return svg, renderer.render(svg, size).gaps

    call = Call("grid_draw", model, prompt, defaults={"temperature": 1}, sample=sample)
    outcome = client.ask_until(call, read, attempts)
    svg, gaps = outcome.value or ("", [])
    return Answer(
        svg, outcome.status, model=model["label"], sample=sample, flags=gaps, attempts=outcome.attempts
    )


def draw_cell(
    client: Client,
    renderer: Renderer,
    drawings: Path,
    prompt: str,
    models: Sequence[Model],
    samples: int,
    attempts: int,
    size: int,
) -> None:
    made = client.map(
        lambda job: draw(client, renderer, job[0], prompt, job[1], attempts, size),
        product(models, range(1, samples + 1)),
    )
    write_json(drawings, [drawing._asdict() for drawing in made])
