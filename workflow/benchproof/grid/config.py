"""The config's `grid` section."""

import re
from itertools import product
from typing import Any, Self

from pydantic import DirectoryPath, Field, model_validator

from benchproof.core.config import Checksum, InputFile, ModelEntry, Models, Name, Section, Share, Source
from benchproof.core.records import slug
from benchproof.core.text import fill
from benchproof.files.rows import column_name
from benchproof.grid.cells import Cell
from benchproof.grid.columns import RESERVED
from benchproof.grid.inference.size import too_large
from benchproof.paths import RESOURCES

MAX_DRAWINGS = 200_000


class Level(Section):
    name: Name
    text: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | int | float) else value


class Factor(Section):
    name: Name
    target: Name
    levels: list[Level] = Field([], max_length=200)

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


class Checks(Section):
    """The checks on the judges that cost calls."""

    repeats: int = Field(0, ge=0, le=20)
    mirror: bool = False
    known_answers: bool = False
    drawings: int = Field(60, ge=1)


class GridConfig(Section):
    factors: list[Factor] = Field(min_length=2, max_length=2)
    prompt: str = ""
    samples: int = Field(3, ge=1, le=1000)
    famous_samples: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Samples of the famous prompt, if it should have more than `samples`.",
    )
    answers: DirectoryPath | None = Field(
        None, description="A folder of SVG files or raw replies, each named after its model and its levels."
    )
    models: Models = []
    judges: Models = []
    extractor: ModelEntry | None = None
    attempts: int = Field(6, ge=1, le=20)
    picture_size: int = Field(800, ge=256, le=2048)
    rubric: InputFile = RESOURCES / "grid/rubric.txt"
    extractor_prompt: InputFile = RESOURCES / "grid/extractor.txt"
    checks: Checks = Checks()

    scores: Source | None = None
    scores_sha256: Checksum | None = None
    scale: tuple[float, float] = (1, 5)

    alpha: Share = 0.05
    power: Share = 0.8
    rule_out_boost: float = Field(0.5, gt=0)
    target_boost: float = Field(0.5, gt=0)
    simulated_studies: int = Field(2000, ge=10, le=100_000)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if column_name(self.names[0]) == column_name(self.names[1]):
            raise ValueError("factors: the two need different names")
        if self.scale[0] >= self.scale[1]:
            raise ValueError("scale: give the lowest score, then the highest")
        if not self.scores:
            self._check_design()
        elif self.models or self.answers:
            raise ValueError(
                "give `scores` to analyse a table or `models` (or `answers`) to be judged, not both"
            )
        elif self.checks.repeats or self.checks.mirror or self.checks.known_answers:
            raise ValueError(
                "checks: they ask the judges again, which a study of imported `scores` cannot do"
            )
        return self

    def _check_design(self) -> None:
        needed: dict[str, object] = {
            "prompt": self.prompt,
            "models": self.models or self.answers,
            "judges": self.judges,
        }
        needed |= {f"factors[{index}].levels": factor.levels for index, factor in enumerate(self.factors)}
        if missing := [f"grid.{key}" for key, value in needed.items() if not value]:
            raise ValueError(f"give {', '.join(missing)}; or give grid.scores to analyse a table")
        if set(re.findall(r"\{(\w[^{}:]*)\}", self.prompt)) != set(self.names):
            raise ValueError("grid.prompt must hold {{{}}} and {{{}}}, and no other name".format(*self.names))
        if self.scale != (1, 5):
            raise ValueError("grid.scale is for imported scores; judges rate from 1 to 5")
        cells = self.cells().values()
        if len({cell["prompt"] for cell in cells}) < len(cells):
            raise ValueError("grid.factors: two levels have the same text, so their prompts are the same")
        if (self.famous_samples or self.samples) < self.samples:
            raise ValueError("grid.famous_samples cannot be fewer than grid.samples")
        if sum(cell["samples"] for cell in cells) * len(self.models) > MAX_DRAWINGS:
            raise ValueError(f"the study has more than {MAX_DRAWINGS:,} drawings, which is the limit")
        if reason := too_large(len(self.models), len(cells)):
            raise ValueError(reason)

    @property
    def names(self) -> list[str]:
        return [factor.name for factor in self.factors]

    @property
    def targets(self) -> list[str]:
        return [factor.target for factor in self.factors]

    def cells(self) -> dict[str, Cell]:
        """Every cell, by the name of its files."""
        return {
            "-".join(slug(level.name) for level in pair): Cell(
                levels={name: level.name for name, level in zip(self.names, pair, strict=True)},
                prompt=fill(
                    self.prompt, {n: v.text or v.name for n, v in zip(self.names, pair, strict=True)}
                ),
                samples=([v.name for v in pair] == self.targets and self.famous_samples) or self.samples,
            )
            for pair in product(*(factor.levels for factor in self.factors))
        }
