"""What a paper's methods say of the config. Snakemake imports this file, so it is light."""

from importlib import metadata
from pathlib import Path

from benchproof.core.records import digest
from benchproof.core.wording import counted, listed
from benchproof.files.text import read_text
from benchproof.graders.config import grader_name
from benchproof.grid.text.config import TextStudy
from benchproof.runtime.config import Study


def design_of(study: Study) -> list[str]:
    """From the config. It names no path, so that a replay gives the same words."""
    said, grid, swap, director = [], study.grid, study.swap, study.director
    if grid and grid.draws:
        if grid.models:
            tries = counted(grid.attempts, "attempt")
            said.append(f"Each model drew {_samples(grid)}, with up to {tries} at an SVG that rendered.")
        said.append(
            f"Drawings were rendered by resvg (resvg-py {metadata.version('resvg-py')}) on white, at "
            f"{grid.picture_size} pixels on the longer side, and rated from 1 to 5 under "
            f"{_rubric(grid.rubric)}. A drawing's score is the mean over its aspects and judges."
        )
    if grid and (text := grid.text_study) and text.grader:
        said.append(
            f"In the text task, each model gave {_samples(text)}. "
            f"The grader was {grader_name(text.grader)}, unless an item named its own."
        )
    if swap and swap.judges:
        said.append(
            f"Pairs were judged under {_rubric(swap.rubric)}, with "
            f"{counted(swap.repeats, 'repeat')} in the original order and "
            f"{counted(len(swap.variants), 'variant')} of the rubric or layout."
        )
    if director and director.scorer_names:
        said.append(f"The scorers of criteria were {listed(director.scorer_names)}.")
    return said


def _samples(study: TextStudy) -> str:
    more = study.famous_samples not in (None, study.samples)
    famous = f" and {study.famous_samples} of a famous one" if more else ""
    return f"{counted(study.samples, 'sample')} of each prompt{famous}"


def rubrics_of(study: Study) -> dict[str, str]:
    grid, swap = study.grid, study.swap
    files = {"grid": grid and grid.draws and grid.rubric, "swap": swap and swap.judges and swap.rubric}
    return {f"{audit} rubric": read_text(file) for audit, file in files.items() if isinstance(file, Path)}


def _rubric(file: Path) -> str:
    return f"a fixed rubric (SHA-256 {digest(file.read_bytes())[:12]})"
