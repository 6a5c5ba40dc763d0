"""The steps that make the checks' calls: repeats, mirror images and drawings with planted defects."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from io import BytesIO
from itertools import chain, product
from pathlib import Path

import polars as pl
from PIL import Image

from benchproof.core.answers import GAPS
from benchproof.core.records import digest
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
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

Name = tuple[str, str, int]  # of a drawing: its model's label, its prompt and its sample


@dataclass(frozen=True)
class SecondLook:
    """Who sees a subsample of the drawings again."""

    models: list[Model]
    drawings: int
    factors: list[str]
    judges: list[Model]
    rubric: str
    repeats: int = 0
    extractor: Model | None = None
    template: str = ""

    def chosen(self, scores: pl.DataFrame) -> tuple[list[Row], int]:
        """The subsample's drawings that have a picture, and how many more are still to be drawn."""
        rows = scores.select("model", *self.factors, "sample", "prompt", "picture", "status").to_dicts()
        by_name = {(row["model"], row["prompt"], row["sample"]): row for row in rows}
        names = subsample(by_name, self.models, self.drawings)
        kept = [row for name, row in by_name.items() if name in names]
        return [row for row in kept if row["picture"]], sum(row["status"] in GAPS for row in kept)

    def rated(self, client: Client, judge: Model, drawing: Row, png: bytes, repeat: int = 0) -> Row:
        rating, _ = rate(client, judge, self.rubric, self.factors, drawing["prompt"], png, repeat, STAGE)
        return drawing | rating | {"repeat": repeat}

    def table(self, name: str, rows: Iterable[Row]) -> pl.DataFrame:
        return table_of(name, rows, first=self.factors[0], second=self.factors[1])


def repeat_ratings(client: Client, tables: Tables, scores: Path, settings: SecondLook) -> Tables:
    def again(job: tuple[Row, Model, int]) -> Row:
        drawing, judge, repeat = job
        return settings.rated(
            client, judge, drawing, (scores.parent / drawing["picture"]).read_bytes(), repeat
        )

    drawn, awaited = settings.chosen(tables["scores"])
    for judge in settings.judges:
        client.expect(STAGE, judge, awaited * settings.repeats, images=True)
    rows = client.map(again, product(drawn, settings.judges, range(1, settings.repeats + 1)))
    return {"repeated_scores": settings.table("grid/repeated_scores", rows)}


def rate_mirror_images(
    client: Client, renderer: Renderer, tables: Tables, scores: Path, settings: SecondLook
) -> Tables:
    def in_mirror(drawing: Row) -> list[Row]:
        png = mirror(renderer, (scores.parent / drawing["picture"]).read_bytes())
        if settings.extractor:
            seen, _ = describe(client, settings.extractor, settings.template, settings.factors, png, STAGE)
            drawing |= seen
        return [settings.rated(client, judge, drawing, png) for judge in settings.judges]

    drawn, awaited = settings.chosen(tables["scores"])
    for model in filter(None, [*settings.judges, settings.extractor]):
        client.expect(STAGE, model, awaited, images=True)
    return {"mirrored_scores": settings.table("grid/scores", chain(*client.map(in_mirror, drawn)))}


def rate_control_twins(
    client: Client, renderer: Renderer, judges: list[Model], rubric: str, size: int
) -> Tables:
    """One row for each judge and pair, with the rating of the aspect in which the two differ."""

    def compared(job: tuple[Model, ControlTwin]) -> Row:
        judge, twin = job
        row: Row = {"judge": judge["label"], "twin": twin.name, "defect": twin.defect}
        for which, svg in (("clean", twin.clean), ("flawed", twin.flawed)):
            png = renderer.render(svg, size).png
            rating, _ = rate(client, judge, rubric, TWIN_FACTORS, twin.prompt, png, stage=STAGE)
            row |= {
                f"{which}_status": rating["status"],
                f"{which}_rating": rating.get(PLANTED_IN[twin.aspect]),
            }
        return row

    rows = client.map(compared, product(judges, control_twins()))
    return {"control_twins": table_of("grid/control_twins", rows)}


def subsample(drawings: Iterable[Name], models: Sequence[Model], size: int) -> set[Name]:
    """The drawings that hash lowest, made yet or not, so that a resumed or grown study wastes no call."""
    ids = {model["label"]: model["model"] for model in models}
    return set(nsmallest(size, drawings, key=lambda name: digest([ids.get(name[0], name[0]), *name[1:]])))


def mirror(renderer: Renderer, png: bytes) -> bytes:
    """Through the renderer, whose store keeps the bytes: another PNG encoder would change the calls' keys."""
    width, height = Image.open(BytesIO(png)).size
    image = (
        f'<image width="{width}" height="{height}" transform="matrix(-1 0 0 1 {width} 0)" '
        f'image-rendering="optimizeSpeed" href="data:image/png;base64,{b64encode(png).decode()}"/>'
    )
    return renderer.render(f'<svg viewBox="0 0 {width} {height}">{image}</svg>', max(width, height)).png
