"""The scores table as arrays, with the names that the arrays stand for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from benchproof.errors import StudyError
from benchproof.stats.cells import Cells, Codes, Floats, Target
from benchproof.stats.twoway import two_way

# Numbers in the regression's design matrix, which is drawings x (prompts + 4 x models).
MAX_DESIGN_SIZE = 30_000_000


@dataclass(frozen=True)
class Criteria:
    alpha: float
    power: float
    rule_out_boost: float
    scale: tuple[float, float]


@dataclass(frozen=True)
class Grid:
    factors: list[str]
    targets: list[str]
    models: list[str]
    levels: list[list[str]]  # of each factor
    codes: Codes  # model, row and column of each scored drawing
    score: Floats
    judges_overlap: bool  # whether shared drawings link every judge to the others

    @classmethod
    def of(cls, scores: pl.DataFrame, targets: dict[str, str]) -> Self:
        """Models and levels whose every call failed keep their place, as empty cells."""
        keys = ["model", *targets]
        names = [sorted(scores[key].unique()) for key in keys]
        scored = scores.filter(pl.col("status") == "ok", pl.col("score").is_not_null())
        models, prompts = len(names[0]), len(names[1]) * len(names[2])
        places = [
            scored[key].cast(pl.Enum(each)).to_physical() for key, each in zip(keys, names, strict=True)
        ]
        drawings, drawing = np.unique(
            np.array([*places, scored["sample"].rank("dense")], dtype=np.int64), axis=1, return_inverse=True
        )
        if max(drawings.shape[1], models * prompts) * (prompts + 4 * models) > MAX_DESIGN_SIZE:
            raise StudyError(
                f"The grid is too large to analyse: {drawings.shape[1]:,} drawings, {prompts:,} prompts and "
                f"{models:,} models. Drawings x (prompts + 4 x models) may be at most {MAX_DESIGN_SIZE:,}, "
                "counting at least one drawing per model and prompt."
            )
        score, overlap = _one_score_each(scored, drawing, drawings.shape[1])
        return cls(list(targets), list(targets.values()), names[0], names[1:], drawings[:3], score, overlap)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.models), len(self.levels[0]), len(self.levels[1])

    @property
    def target(self) -> Target:
        return self.levels[0].index(self.targets[0]), self.levels[1].index(self.targets[1])

    @cached_property
    def cells(self) -> Cells:
        return Cells.of(self.codes, self.score, self.shape)

    @property
    def terms(self) -> list[str]:
        return [*self.factors, "cell"]

    def by_term_and_model(self, **columns: np.ndarray) -> pl.DataFrame:
        """Arrays of terms x models as a table, with NaN left empty."""
        names = {"model": self.models * 3, "term": np.repeat(self.terms, len(self.models))}
        return pl.DataFrame(names | {name: values.ravel() for name, values in columns.items()}).fill_nan(None)


def _one_score_each(scored: pl.DataFrame, drawing: Codes, drawings: int) -> tuple[Floats, bool]:
    """The judges' mean for each drawing, less the harshness of whichever judges rated it."""
    if scored.is_empty():
        return np.zeros(0), True
    judge = scored["judge"].rank("dense").to_numpy() - 1
    rated, values = np.zeros((2, judge.max() + 1, drawings))
    rated[judge, drawing], values[judge, drawing] = 1, scored["score"].to_numpy()
    panel = two_way(rated)
    return (panel.share * (values - panel.effects(values)[:, None])).sum(0), not panel.group.any()
