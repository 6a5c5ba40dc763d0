"""The prompts of a grid: the levels of two factors crossed, or the rows of a table."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from benchproof.core.config import Name, Section
from benchproof.core.records import slug
from benchproof.core.text import fill
from benchproof.files.rows import Row, column_name
from benchproof.grid.cells import Cell
from benchproof.grid.columns import RESERVED
from benchproof.grid.saved import as_in_a_path
from benchproof.sources.given import rows_of

# The placebo tests fit the whole grid once per prompt, so their time grows with the square of this.
MAX_CELLS = 20_000


class Level(Section):
    name: Name = Field(description="Its name in tables and figures. A level may be just this.")
    text: str = Field("", description="What goes into the prompt, if not the name.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | int | float) else value


class Factor(Section):
    name: Name = Field(description="What stands in braces in the prompt, and heads a column of the tables.")
    target: Name = Field(description="The famous prompt's level.")
    levels: list[Level] = Field([], max_length=200, description="Optional where a table gives the levels.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [level.name for level in self.levels]
        if column_name(self.name) in RESERVED:
            raise ValueError(f"the name {self.name!r} is taken by a column of the tables; choose another")
        if len({name.casefold() for name in names}) < len(names):
            raise ValueError("two of the levels have the same name")
        if names and self.target not in names:
            raise ValueError(f"the target {self.target!r} is not one of the levels ({', '.join(names)})")
        return self


def crossed_cells(
    factors: Sequence[Factor], prompt: str, samples_of: Callable[[bool], int]
) -> dict[str, Cell]:
    cells = {}
    for pair in product(*(factor.levels for factor in factors)):
        levels = {factor.name: level for factor, level in zip(factors, pair, strict=True)}
        cells["-".join(slug(level.name) for level in pair)] = Cell(
            levels={name: level.name for name, level in levels.items()},
            prompt=fill(prompt, {name: level.text or level.name for name, level in levels.items()}),
            samples=samples_of(all(levels[factor.name].name == factor.target for factor in factors)),
        )
    return cells


def listed_cells(table: Path, samples: int) -> dict[str, Cell]:
    first: dict[tuple[str, str], Row] = {}
    cells = {}
    for row in rows_of("grid_items", table):
        item, prompt = row.name("item"), row["prompt"].strip()
        for column, value in {"item": as_in_a_path(item), "prompt": prompt}.items():
            if not value:
                raise row.error(f"{column} is empty. Fill it in, or delete the row.")
            if (earlier := first.setdefault((column, value), row)) is not row:
                raise row.error(f"its {column} is that of {earlier.place}. Change or delete one.")
        cells[slug(item)] = Cell(levels={"item": item}, prompt=prompt, samples=samples)
    return cells


def too_large(models: int, prompts: int) -> str:
    """The reason to refuse to analyse a grid, or an empty text. The config asks too, before anyone pays."""
    if models * prompts <= MAX_CELLS:
        return ""
    return (
        f"a grid of {models:,} models and {prompts:,} prompts is too large to analyse: "
        f"models x prompts may be at most {MAX_CELLS:,}"
    )
