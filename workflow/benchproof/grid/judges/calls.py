"""The calls that check the judges: repeats, mirror images and control twins."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from io import BytesIO
from itertools import product
from typing import NamedTuple

from PIL import Image

from benchproof.core.records import digest
from benchproof.core.results import Row
from benchproof.grid import columns
from benchproof.grid.extract import describe
from benchproof.grid.judge import rate
from benchproof.llm.calls import Model
from benchproof.llm.client import Client
from benchproof.llm.simulated.scenes import ControlTwin, control_twins
from benchproof.svg.renderer import Renderer

STAGE = "grid_checks"
# What the control twins show, whatever the study's own factors are.
TWIN_FACTORS = ["animal", "vehicle"]
PLANTED_IN = dict(zip(["subject", "object", "action"], columns.ratings(TWIN_FACTORS), strict=True))


class Planned(NamedTuple):
    model: str  # its label
    prompt: str
    sample: int


def subsample(drawings: Iterable[Planned], models: Sequence[Model], size: int) -> set[Planned]:
    """The drawings that hash lowest, made yet or not, so that a resumed or grown study wastes no call."""
    ids = {model["label"]: model["model"] for model in models}
    return set(
        nsmallest(
            size,
            drawings,
            key=lambda each: digest([ids.get(each.model, each.model), each.prompt, each.sample]),
        )
    )


def mirror(renderer: Renderer, png: bytes) -> bytes:
    """Through the renderer, whose store keeps the bytes: another PNG encoder would change the calls' keys."""
    width, height = Image.open(BytesIO(png)).size
    image = (
        f'<image width="{width}" height="{height}" transform="matrix(-1 0 0 1 {width} 0)" '
        f'image-rendering="optimizeSpeed" href="data:image/png;base64,{b64encode(png).decode()}"/>'
    )
    return renderer.render(f'<svg viewBox="0 0 {width} {height}">{image}</svg>', max(width, height)).png


def rated(
    client: Client,
    judge: Model,
    rubric: str,
    factors: Sequence[str],
    prompt: str,
    png: bytes,
    repeat: int = 0,
) -> Row:
    grade = rate(client, judge, rubric, factors, prompt, png, repeat, STAGE)
    return {"judge": judge["label"], "status": grade.status, **(grade.parts or {})}


def described(client: Client, extractor: Model, template: str, factors: Sequence[str], png: bytes) -> Row:
    outcome = describe(client, extractor, template, factors, png, STAGE)
    return {"feat_status": outcome.status, **(outcome.value or {})}


def rated_twins(
    client: Client, renderer: Renderer, judges: Sequence[Model], rubric: str, size: int
) -> list[Row]:
    """One row for each judge and pair, with the rating of the aspect in which the two differ."""

    def compared(job: tuple[Model, ControlTwin]) -> Row:
        judge, twin = job
        row: Row = {"judge": judge["label"], "twin": twin.name, "defect": twin.defect}
        for which, svg in (("clean", twin.clean), ("flawed", twin.flawed)):
            verdict = rated(client, judge, rubric, TWIN_FACTORS, twin.prompt, renderer.render(svg, size).png)
            row |= {
                f"{which}_status": verdict["status"],
                f"{which}_rating": verdict.get(PLANTED_IN[twin.aspect]),
            }
        return row

    return client.map(compared, product(judges, control_twins()))
