"""Walk the checks' calls without making any."""

from itertools import product

from pydantic_core import to_jsonable_python

from benchproof.core.answers import GAPS
from benchproof.files.text import read_text
from benchproof.grid.config import GridConfig
from benchproof.grid.draw import draw
from benchproof.grid.judges.calls import STAGE, Planned, described, mirror, rated, rated_twins, subsample
from benchproof.llm.rehearsal import Rehearsal
from benchproof.svg.renderer import Renderer


def rehearse_checks(grid: GridConfig, client: Rehearsal, renderer: Renderer) -> None:
    models, judges, extractor = to_jsonable_python([grid.models, grid.judges, grid.extractor])
    checks, rubric, template = grid.checks, read_text(grid.rubric), read_text(grid.extractor_prompt)
    if checks.known_answers:
        rated_twins(client, renderer, judges, rubric, grid.picture_size)
    if not (checks.repeats or checks.mirror):
        return

    by_label = {model["label"]: model for model in models}
    prompts = [cell["prompt"] for cell in grid.cells().values()]
    design = product(prompts, by_label, range(1, grid.samples + 1))
    chosen = subsample(
        (Planned(label, prompt, sample) for prompt, label, sample in design), models, checks.drawings
    )
    for label, prompt, sample in sorted(chosen):
        drawing = draw(client, renderer, by_label[label], prompt, sample, grid.attempts, grid.picture_size)
        if drawing["status"] in GAPS:
            for judge in judges:
                client.expect(STAGE, judge, checks.repeats + checks.mirror, images=True)
            if checks.mirror and extractor:
                client.expect(STAGE, extractor, images=True)
        if drawing["status"] != "ok":
            continue
        png = renderer.render(drawing["svg"], grid.picture_size).png
        for judge, repeat in product(judges, range(1, checks.repeats + 1)):
            rated(client, judge, rubric, grid.names, prompt, png, repeat)
        if checks.mirror:
            png = mirror(renderer, png)
            for judge in judges:
                rated(client, judge, rubric, grid.names, prompt, png)
            if extractor:
                described(client, extractor, template, grid.names, png)
