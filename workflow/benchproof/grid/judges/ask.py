"""The steps that make the checks' calls, each into one table."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import polars as pl

from benchproof.files.tables import write_table
from benchproof.grid.judges.calls import Planned, Row, described, mirror, rated, rated_twins, subsample
from benchproof.grid.scores import load_scores, schema
from benchproof.llm.calls import Model
from benchproof.llm.client import Client
from benchproof.svg.renderer import Renderer


def repeat_ratings(
    client: Client,
    scores: Path,
    table: Path,
    models: list[Model],
    drawings: int,
    factors: list[str],
    judges: list[Model],
    rubric: str,
    repeats: int,
) -> None:
    def again(job: tuple[Row, Model, int]) -> Row:
        drawing, judge, repeat = job
        png = (scores.parent / drawing["picture"]).read_bytes()
        return (
            drawing
            | {"repeat": repeat}
            | rated(client, judge, rubric, factors, drawing["prompt"], png, repeat)
        )

    jobs = product(_chosen(scores, factors, models, drawings), judges, range(1, repeats + 1))
    write_table(table, pl.DataFrame(client.map(again, jobs), schema(factors) | {"repeat": pl.Int64}))


def rate_mirror_images(
    client: Client,
    renderer: Renderer,
    scores: Path,
    table: Path,
    models: list[Model],
    drawings: int,
    factors: list[str],
    judges: list[Model],
    rubric: str,
    extractor: Model | None,
    template: str,
) -> None:
    def in_mirror(drawing: Row) -> list[Row]:
        png = mirror(renderer, (scores.parent / drawing["picture"]).read_bytes())
        row = drawing | (described(client, extractor, template, factors, png) if extractor else {})
        return [row | rated(client, judge, rubric, factors, drawing["prompt"], png) for judge in judges]

    results = client.map(in_mirror, _chosen(scores, factors, models, drawings))
    write_table(table, pl.DataFrame([row for rows in results for row in rows], schema(factors)))


def rate_control_twins(
    client: Client, renderer: Renderer, table: Path, judges: list[Model], rubric: str, size: int
) -> None:
    write_table(
        table, pl.DataFrame(rated_twins(client, renderer, judges, rubric, size), infer_schema_length=None)
    )


def _chosen(scores: Path, factors: Sequence[str], models: Sequence[Model], size: int) -> list[Row]:
    """The subsample's drawings that have a picture."""
    rows = load_scores(scores, factors).select("model", *factors, "sample", "prompt", "picture")
    drawings = {
        Planned(row["model"], row["prompt"], row["sample"]): row for row in rows.iter_rows(named=True)
    }
    chosen = subsample(drawings, models, size)
    return [row for planned, row in drawings.items() if planned in chosen and row["picture"]]
