"""The config's `grid` section."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import DirectoryPath, Field, model_validator

from benchproof.core.config import Checksum, InputFile, ModelEntry, Models, Section, Source
from benchproof.core.records import slug
from benchproof.files.rows import column_name
from benchproof.grid.cells import Cell
from benchproof.grid.design import Factor, crossed_cells, listed_cells, too_large
from benchproof.grid.text.config import TextStudy, require
from benchproof.grid.text.items import Crossing
from benchproof.paths import RESOURCES, ROOT
from benchproof.sources.config import LogPaths
from benchproof.sources.given import rows_of

MAX_DRAWINGS = 200_000
RATINGS = (1, 5)
# What the judges rate in a drawing, where no factors name it.
ASPECTS = {"twins": ["subject", "object"], "plain": ["item", "setting"]}
FOR_JUDGING = ("judges", "extractor", "rubric", "extractor_prompt", "checks")
FOR_DRAWINGS = (*FOR_JUDGING, "attempts", "picture_size", "answers", "twins")
FOR_FAMOUS = ("factors", "prompt", "twins", "task", "scores", "famous_samples")
FOR_CROSSED = ("factors", "prompt", "extractor", "extractor_prompt", "checks", "twins", "labels")


class Checks(Section):
    """The checks on the judges that cost calls."""

    repeats: int = Field(
        0, ge=0, le=20, description="Further ratings of each drawing in a subsample, by each judge."
    )
    mirror: bool = Field(
        False, description="Show the subsample's mirror images to the judges and the extractor."
    )
    known_answers: bool = Field(
        False, description="Have each judge rate drawings with and without a planted defect."
    )
    drawings: int = Field(60, ge=1, description="The size of the subsample.")


class GridConfig(TextStudy):
    design: Literal["crossed", "twins", "plain"] = Field(
        "crossed",
        description="Two crossed factors; famous items with twins, which `logs` implies; or drawings with no "
        "famous prompt, which `items` with only `item` and `prompt` implies.",
    )
    task: Literal["svg", "text"] = Field(
        "svg",
        description="Drawings that judges rate, or text that a grader marks, which `logs` and twins' "
        "`scores` imply.",
    )
    factors: list[Factor] = Field([], max_length=2, description="The two factors of a crossed grid.")
    prompt: str = Field("", description="A crossed grid's prompt, with each factor's name in braces.")
    twins: TextStudy | None = Field(
        None,
        description="Text twins beside a crossed grid, with the keys from `items` to `rule_out_boost`.",
    )

    judges: Models = Field([], description="Who rates the drawings. A score is the mean over them.")
    extractor: ModelEntry | None = Field(
        None, description="Who describes each picture blind, for facing, elements and recognition."
    )
    attempts: int = Field(6, ge=1, le=20, description="The most times that one drawing is asked for.")
    picture_size: int = Field(800, ge=256, le=2048, description="Pixels on a picture's longer side.")
    rubric: InputFile = Field(
        RESOURCES / "grid/rubric.txt",
        description="The judges' instructions. A plain grid's default is `rubric_plain.txt`, beside that.",
    )
    extractor_prompt: InputFile = Field(
        RESOURCES / "grid/extractor.txt", description="The extractor's instructions."
    )
    checks: Checks = Checks()

    answers: DirectoryPath | None = Field(
        None, description="A folder of SVG files or raw replies, each named after its model and its levels."
    )
    scores: Source | None = Field(
        None,
        description="A table to analyse in place of asking: `model`, `score`, and the two factors or "
        "`family`, `item` and `famous`.",
    )
    scores_sha256: Checksum | None = Field(None, description="Its expected checksum.")
    logs: LogPaths = Field(
        [], description="Files or folders from Inspect AI, lm-evaluation-harness or promptfoo."
    )

    labels: InputFile | None = Field(
        None, description="People's ratings: `model`, `item` (such as pelican/bicycle), `sample` and `label`."
    )
    target_boost: float = Field(
        0.5,
        gt=0,
        description="The boost that the planner's design should detect; by default, as for `rule_out_boost`.",
    )
    simulated_studies: int = Field(
        2000, ge=10, le=100_000, description="Studies for each setting of the error-rate simulation."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._fill_defaults()
        self._refuse_unused()
        if self.design == "crossed":
            self._check_factors()
        if (self.famous_samples or self.samples) < self.samples:
            raise ValueError("grid.famous_samples cannot be fewer than grid.samples")
        if self.scores or self.logs:
            self._check_import()
        elif self.task == "text":
            self._check_text("grid")
        else:
            self._check_drawings()
        return self

    def _fill_defaults(self) -> None:
        given = set(self.model_fields_set)
        if "design" not in given and self.logs:
            self.design = "twins"
        elif "design" not in given and self.items and not self.factors and self.task == "svg":
            self.design = "twins" if "famous" in rows_of("grid_items", self.items)[0] else "plain"
        if "rubric" not in given and self.design == "plain" and self.task == "svg":
            self.rubric = RESOURCES / "grid/rubric_plain.txt"
        if "task" not in given and (self.logs or (self.scores and self.design == "twins")):
            self.task = "text"
        if "scale" not in given and self.task == "svg":
            self.scale = RATINGS
        if (span := self.scale[1] - self.scale[0]) <= 0:
            raise ValueError("scale: give the lowest score, then the highest")
        crossed = max(min(0.5, span / 8), span / 20)
        for key in {"rule_out_boost", "target_boost"} - given:
            setattr(self, key, span / 10 if self.design == "twins" else crossed)

    def _refuse_unused(self) -> None:
        """By value, since an archive's config spells out every default."""
        for keys, are_used, needs in [
            (FOR_DRAWINGS, self.task == "svg", "`task: svg`"),
            (FOR_FAMOUS, self.design != "plain", "a famous prompt"),
            (FOR_CROSSED, self.design != "twins", "`design: crossed`"),
            (["logs"], self.design == "twins", "`design: twins`"),
            (["grader"], self.task == "text", "`task: text`"),
            (["items"], self.task == "text" or self.design != "crossed", "`task: text` or `design: twins`"),
        ]:
            for key in [] if are_used else keys:
                value, default = getattr(self, key), type(self).model_fields[key].default
                is_archived_copy = isinstance(default, Path) and value == default.relative_to(ROOT)
                if value != default and not is_archived_copy:
                    raise ValueError(f"{key}: it is used only with {needs}. Set that, or remove the key")

    def _check_factors(self) -> None:
        if len(self.factors) != 2:
            raise ValueError(
                "factors: give two; or, for drawings with no famous prompt, give `items`, a table of `item` "
                "and `prompt`; or set `design: twins` for famous items with twins"
            )
        if column_name(self.names[0]) == column_name(self.names[1]):
            raise ValueError("factors: the two need different names")
        named = set(re.findall(r"\{(\w[^{}:]*)\}", self.prompt))
        if self.prompt and not self.scores and named != set(self.names):
            raise ValueError("grid.prompt must hold {{{}}} and {{{}}}, and no other name".format(*self.names))

    def _check_import(self) -> None:
        given = [key for key in ("scores", "logs", "models", "answers", "items") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"give `{given[0]}` to analyse what you have or `{given[1]}`, not both")
        if self.checks.repeats or self.checks.mirror or self.checks.known_answers:
            raise ValueError("checks: they ask the judges again, which imported `scores` do not allow")

    def _check_drawings(self) -> None:
        prompts = "prompt" if self.design == "crossed" else "items"
        needed = {f"grid.{prompts}": getattr(self, prompts)}
        needed |= {"grid.models": self.models or self.answers, "grid.judges": self.judges}
        needed |= {f"grid.factors[{index}].levels": each.levels for index, each in enumerate(self.factors)}
        require(needed, otherwise=["give grid.scores to analyse a table"])
        if self.scale != RATINGS:
            raise ValueError("grid.scale is for imported scores; judges rate from 1 to 5")
        cells = self.cells().values()
        if sum(cell["samples"] for cell in cells) * len(self.models) > MAX_DRAWINGS:
            raise ValueError(f"the study has more than {MAX_DRAWINGS:,} drawings, which is the limit")
        if self.design != "crossed":
            return
        if len({cell["prompt"] for cell in cells}) < len(cells):
            raise ValueError("grid.factors: two levels have the same text, so their prompts are the same")
        if reason := too_large(len(self.models), len(cells)):
            raise ValueError(reason)

    @property
    def names(self) -> list[str]:
        return [factor.name for factor in self.factors] or ASPECTS[self.design]

    @property
    def targets(self) -> list[str]:
        return [factor.target for factor in self.factors] or ["", ""]

    @property
    def draws(self) -> bool:
        return self.task == "svg" and not (self.scores or self.logs)

    @property
    def crossed_drawings(self) -> bool:
        """Whether its scores are of drawings by two factors, of which a plain grid leaves one empty."""
        return self.task == "svg" and self.design != "twins"

    @property
    def text_study(self) -> TextStudy | None:
        """The part that asks for text, if any does."""
        return self if self.task == "text" and self.items else self.twins

    @property
    def twins_study(self) -> TextStudy | None:
        return self if self.design == "twins" else self.twins

    @property
    def crossing(self) -> Crossing | None:
        texts = [{level.name: level.text for level in factor.levels} for factor in self.factors]
        return Crossing(self.names, self.targets, texts, self.prompt) if self.factors else None

    def cells(self) -> dict[str, Cell]:
        """Every prompt to draw, by the name of its files."""
        if self.design == "crossed":
            return crossed_cells(self.factors, self.prompt, self.samples_of)
        if self.design == "plain" and self.items:
            return listed_cells(self.items, self.samples)
        return {
            f"{slug(place.family)}-{slug(place.item)}{'-famous' * place.famous}": Cell(
                levels={"family": place.family, "item": place.item},
                prompt=prompt,
                samples=self.samples_of(place.famous),
            )
            for place, prompt, *_ in self.listed.items
        }
