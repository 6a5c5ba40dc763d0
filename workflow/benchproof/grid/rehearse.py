"""Walk the grid's calls without making any."""

from itertools import product

from pydantic_core import to_jsonable_python

from benchproof.core.answers import GAPS
from benchproof.files.text import read_text
from benchproof.grid.config import GridConfig
from benchproof.grid.draw import draw
from benchproof.grid.extract import describe
from benchproof.grid.judge import rate
from benchproof.grid.judges.rehearse import rehearse_checks
from benchproof.llm.rehearsal import Rehearsal
from benchproof.svg.renderer import Renderer


def rehearse(grid: GridConfig, client: Rehearsal) -> None:
    if grid.scores:
        return
    models, judges, extractor = to_jsonable_python([grid.models, grid.judges, grid.extractor])
    rubric, template = read_text(grid.rubric), read_text(grid.extractor_prompt)
    with Renderer(client.run.store) as renderer:
        rehearse_checks(grid, client, renderer)
        for cell, model, sample in product(grid.cells().values(), models, range(1, grid.samples + 1)):
            drawing = draw(client, renderer, model, cell["prompt"], sample, grid.attempts, grid.picture_size)
            if drawing["status"] == "ok":
                png = renderer.render(drawing["svg"], grid.picture_size).png
                for judge in judges:
                    rate(client, judge, rubric, grid.names, cell["prompt"], png)
                if extractor:
                    describe(client, extractor, template, grid.names, png)
            elif drawing["status"] in GAPS:
                for judge in judges:
                    client.expect("grid_judge", judge, images=True)
                if extractor:
                    client.expect("grid_extract", extractor, images=True)
