"""The scored drawings as arrays, with the names that the arrays stand for, and the study's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.scale import Scale
from benchproof.grid.design import too_large
from benchproof.grid.drawings.table import LEVELS, DrawingTable
from benchproof.stats.cells import Cells, Codes, Floats, Target
from benchproof.stats.power import GridSize
from benchproof.stats.tuning import Standard


@dataclass(frozen=True)
class GridSettings(Standard):
    power: float
    targets: dict[str, str]  # by factor
    target_boost: float = 0.5
    source: str | None = None  # of scores that were not collected here
    asks_models: bool = False  # so that a setting would add samples
    task: str = "svg"

    @property
    def famous(self) -> str:
        return "-".join(self.targets.values())

    @property
    def places(self) -> dict[str, str]:
        """Each term in words."""
        first, second = self.targets.values()
        words = [f"the {first} prompts", f"the {second} prompts", f"the {self.famous} prompt alone"]
        return dict(zip([*self.targets, "cell"], words, strict=True))

    @property
    def units(self) -> Scale:
        return Scale(*self.scale)

    @property
    def answer(self) -> str:
        return "drawing" if self.task == "svg" else "answer"


@dataclass(frozen=True)
class Grid:
    factors: list[str]
    models: list[str]
    levels: list[list[str]]  # of each factor
    target: Target
    codes: Codes  # model, row and column of each scored drawing
    score: Floats

    @classmethod
    def of(cls, drawings: DrawingTable) -> Self:
        """Models and levels whose every call failed keep their place, as empty cells."""
        names = {key: drawings.rows[key].unique().sort().to_list() for key in ["model", *LEVELS]}
        models, *levels = names.values()
        scored = drawings.rows.drop_nulls("score")
        if reason := too_large(len(models), len(levels[0]) * len(levels[1])):
            raise StudyError(f"grid.scores: {reason}. Check that grid.factors names the right columns.")
        codes = np.array([scored[key].cast(pl.Enum(names[key])).to_physical() for key in names], np.int64)
        target = levels[0].index(drawings.targets[0]), levels[1].index(drawings.targets[1])
        return cls(drawings.factors, models, levels, target, codes, scored["score"].to_numpy())

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.models), len(self.levels[0]), len(self.levels[1])

    @property
    def terms(self) -> list[str]:
        return [*self.factors, "cell"]

    @cached_property
    def cells(self) -> Cells:
        return Cells.of(self.codes, self.score, self.shape)

    @cached_property
    def size(self) -> GridSize:
        """The study as run: its models and levels with any score, and its usual number of samples."""
        count = self.cells.count
        models, rows, columns = (int(count.any(axes).sum()) for axes in [(1, 2), (0, 2), (0, 1)])
        size = GridSize(models, rows, columns, int(np.quantile(count[count > 0], 0.75, method="higher")))
        return replace(size, missing=1 - np.minimum(count, size.samples).sum() / size.drawings)

    def by_term_and_model(self, **columns: np.ndarray) -> pl.DataFrame:
        """Arrays of terms x models as a table."""
        names = {"model": self.models * 3, "term": np.repeat(self.terms, len(self.models))}
        return with_blanks(names | {name: values.ravel() for name, values in columns.items()})


def with_blanks(columns: Mapping[str, Any]) -> pl.DataFrame:
    """A table in which NaN, and a `note` with no text, are left empty."""
    return pl.DataFrame(columns).fill_nan(None).with_columns(pl.col("note").replace("", None))
