"""The steps that make the checks' calls, each into one table."""

from collections.abc import Sequence
from itertools import chain, product
from pathlib import Path

import polars as pl

from benchproof.core.answers import GAPS
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.grid.judges.calls import STAGE, Planned, described, mirror, rated, rated_twins, subsample
from benchproof.llm.calls import Model
from benchproof.llm.client import Client
from benchproof.svg.renderer import Renderer


def repeat_ratings(
    client: Client,
    tables: Tables,
    scores: Path,
    models: list[Model],
    drawings: int,
    factors: list[str],
    judges: list[Model],
    rubric: str,
    repeats: int,
) -> Tables:
    def again(job: tuple[Row, Model, int]) -> Row:
        drawing, judge, repeat = job
        png = (scores.parent / drawing["picture"]).read_bytes()
        return (
            drawing
            | {"repeat": repeat}
            | rated(client, judge, rubric, factors, drawing["prompt"], png, repeat)
        )

    drawn, awaited = _chosen(tables["scores"], factors, models, drawings)
    for judge in judges:
        client.expect(STAGE, judge, awaited * repeats, images=True)
    rows = client.map(again, product(drawn, judges, range(1, repeats + 1)))
    return {"repeated_scores": table_of("grid/repeated_scores", rows, first=factors[0], second=factors[1])}


def rate_mirror_images(
    client: Client,
    renderer: Renderer,
    tables: Tables,
    scores: Path,
    models: list[Model],
    drawings: int,
    factors: list[str],
    judges: list[Model],
    rubric: str,
    extractor: Model | None,
    template: str,
) -> Tables:
    def in_mirror(drawing: Row) -> list[Row]:
        png = mirror(renderer, (scores.parent / drawing["picture"]).read_bytes())
        row = drawing | (described(client, extractor, template, factors, png) if extractor else {})
        return [row | rated(client, judge, rubric, factors, drawing["prompt"], png) for judge in judges]

    drawn, awaited = _chosen(tables["scores"], factors, models, drawings)
    for model in filter(None, [*judges, extractor]):
        client.expect(STAGE, model, awaited, images=True)
    rows = chain.from_iterable(client.map(in_mirror, drawn))
    return {"mirrored_scores": table_of("grid/scores", rows, first=factors[0], second=factors[1])}


def rate_control_twins(
    client: Client, renderer: Renderer, judges: list[Model], rubric: str, size: int
) -> Tables:
    return {
        "control_twins": table_of("grid/control_twins", rated_twins(client, renderer, judges, rubric, size))
    }


def _chosen(
    scores: pl.DataFrame, factors: Sequence[str], models: Sequence[Model], size: int
) -> tuple[list[Row], int]:
    """The subsample's drawings that have a picture, and how many more are still to be drawn."""
    rows = scores.select("model", *factors, "sample", "prompt", "picture", "status").iter_rows(named=True)
    drawings = {Planned(row["model"], row["prompt"], row["sample"]): row for row in rows}
    chosen = subsample(drawings, models, size)
    kept = [row for planned, row in drawings.items() if planned in chosen]
    return [row for row in kept if row["picture"]], sum(row["status"] in GAPS for row in kept)
