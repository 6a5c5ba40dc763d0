"""The config's `swap` section."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from benchproof.core.config import InputFile, Models, Name, Section, Share, Source
from benchproof.files.text import read_text
from benchproof.paths import RESOURCES

PLACEHOLDER = re.compile(r"\{(?:prompt|question|instruction|(?:response|answer|output)_[ab12])\}", re.I)


def _plain_text(path: Path) -> Path:
    if not (text := read_text(path).strip()):
        raise ValueError(f"{path} is empty")
    if found := PLACEHOLDER.search(text):
        raise ValueError(f"delete {found[0]} from {path}; the prompt and the responses are added below it")
    return path


Rubric = Annotated[InputFile, AfterValidator(_plain_text)]


class Variant(Section):
    name: Name
    rubric: Rubric | None = None
    delimiters: tuple[Name, Name] | None = None
    around: Literal["both", "first", "second"] = "both"

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.rubric and not self.delimiters:
            raise ValueError("give it a `rubric`, `delimiters` or both")
        if self.around != "both" and not self.delimiters:
            raise ValueError("`around` says where the `delimiters` go, so give those too")
        return self


class Drawings(Section):
    models: tuple[Name, Name]
    scores: Path = Path()
    _is_own: bool = False

    @property
    def is_own(self) -> bool:
        """Whether this study's own grid will write the table."""
        return self._is_own

    def locate(self, own_scores: Path, own_models: list[str]) -> None:
        """The table is another study's, which must exist, or the one that this study's grid will write."""
        self.scores = self.scores.expanduser()
        if self.models[0] == self.models[1]:
            raise ValueError("swap.drawings.models: name two different models")
        if own_models and self.scores.resolve() in (Path.cwd(), own_scores.resolve()):
            self.scores, self._is_own = own_scores, True
            if not set(self.models) <= set(own_models):
                raise ValueError(f"swap.drawings.models: choose two of {', '.join(own_models)}")
        elif not self.scores.is_file():
            raise ValueError(
                "swap.drawings.scores: give the path of a finished study's grid/scores.csv, "
                "or add a grid section that draws"
            )


class SwapConfig(Section):
    pairs: InputFile | None = None
    prompts: InputFile | None = None
    candidates: Models = []
    drawings: Drawings | None = None

    judges: Models = []
    rubric: Rubric = RESOURCES / "swap/rubric.txt"
    repeats: int = Field(1, ge=0, le=100)
    variants: list[Variant] = Field([], max_length=50)
    verdicts: Source | None = None

    verdict_pattern: str | None = None
    margin: Share = 0.05

    @field_validator("verdict_pattern")
    @classmethod
    def _captures(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and not re.compile(pattern).groups:
                raise ValueError("put the verdict in a group, as in 'PICK=(A|B|TIE)'")
        except re.error as error:
            raise ValueError(f"it is not a regular expression ({error})") from None
        return pattern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.verdicts:
            self._check_design()
        elif unused := [
            key for key in ("judges", "candidates", "drawings", "variants") if getattr(self, key)
        ]:
            raise ValueError(f"`verdicts` analyses recorded replies and makes no call, so drop `{unused[0]}`")
        return self

    def _check_design(self) -> None:
        if not self.judges:
            raise ValueError("give swap.judges; or give swap.verdicts to analyse recorded replies")
        if sum(map(bool, [self.pairs, self.prompts or self.candidates, self.drawings])) > 1:
            raise ValueError("give one source of pairs: `pairs`, `prompts` with `candidates`, or `drawings`")
        if (self.prompts or self.candidates) and len(self.candidates) != 2:
            raise ValueError("swap.candidates: give exactly two models to answer the prompts")
        if len({variant.name.casefold() for variant in self.variants}) < len(self.variants):
            raise ValueError("swap.variants: two of them have the same name")
        if self.candidates:
            self.prompts = self.prompts or RESOURCES / "swap/prompts.csv"
        elif not self.drawings:
            self.pairs = self.pairs or RESOURCES / "swap/pairs.csv"

    def design(self) -> dict[str, Any]:
        """The arguments of `conditions_of`. Rubrics are text, so that touching their files reruns nothing."""
        variants = [
            {"variant": variant.name, "delimiters": variant.delimiters, "around": variant.around}
            | ({"rubric": read_text(variant.rubric).strip()} if variant.rubric else {})
            for variant in self.variants
        ]
        return {"rubric": read_text(self.rubric).strip(), "repeats": self.repeats, "variants": variants}

    @property
    def sides(self) -> list[str]:
        """What to call response_a and response_b."""
        models = self.drawings.models if self.drawings else [entry.label for entry in self.candidates]
        return list(models or ["Response A", "Response B"])
