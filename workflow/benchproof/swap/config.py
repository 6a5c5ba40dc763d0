"""The config's `swap` section."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from benchproof.core.config import InputFile, Models, Name, Section, Share, Source
from benchproof.files.text import read_text
from benchproof.paths import RESOURCES
from benchproof.sources.config import Columns, LogPaths

PLACEHOLDER = re.compile(r"\{(?:prompt|question|instruction|(?:response|answer|output)_[ab12])\}", re.I)


def _plain_text(path: Path) -> Path:
    if not (text := read_text(path).strip()):
        raise ValueError(f"{path} is empty")
    if found := PLACEHOLDER.search(text):
        raise ValueError(f"delete {found[0]} from {path}; the prompt and the responses are added below it")
    return path


Rubric = Annotated[InputFile, AfterValidator(_plain_text)]


class Variant(Section):
    name: Name = Field(description="What the variant is called in the results.")
    rubric: Rubric | None = Field(None, description="A rubric to use in place of the study's.")
    delimiters: tuple[Name, Name] | None = Field(
        None, description="Lines to put before and after a response."
    )
    around: Literal["both", "first", "second"] = Field(
        "both", description="Which responses get the delimiters."
    )

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.rubric and not self.delimiters:
            raise ValueError("give it a `rubric`, `delimiters` or both")
        if self.around != "both" and not self.delimiters:
            raise ValueError("`around` says where the `delimiters` go, so give those too")
        return self


class Drawings(Section):
    models: list[Name] = Field(
        min_length=2, max_length=200, description="Two or more models, each set against each."
    )
    scores: Path = Field(Path(), description="A finished study's grid/scores.csv; by default, this study's.")
    _is_own: bool = False

    @property
    def is_own(self) -> bool:
        """Whether this study's own grid will write the table."""
        return self._is_own

    def locate(self, own_scores: Path, own_models: list[str]) -> None:
        """The table is another study's, which must exist, or the one that this study's grid will write."""
        self.scores = self.scores.expanduser()
        if len(set(self.models)) < len(self.models):
            raise ValueError("swap.drawings.models: name each model once")
        if own_models and self.scores.resolve() in (Path.cwd(), own_scores.resolve()):
            self.scores, self._is_own = own_scores, True
            if not set(self.models) <= set(own_models):
                raise ValueError(f"swap.drawings.models: choose from {', '.join(own_models)}")
        elif not self.scores.is_file():
            raise ValueError(
                "swap.drawings.scores: give the path of a finished study's grid/scores.csv, "
                "or add a grid section that draws"
            )


class SwapConfig(Section):
    logs: LogPaths = Field(
        [], description="Files or folders of another tool's verdicts, audited with no call."
    )
    labels: InputFile | None = Field(
        None, description="People's or gold verdicts on a random sample of the pairs."
    )

    columns: Columns = Field(
        {}, description="For `logs`, a table's own names for ours, or `{shown_first: a}`."
    )
    pairs: InputFile | None = Field(
        None, description="A table of prompt, response_a and response_b, as text or as SVG or PNG files."
    )
    prompts: InputFile | None = Field(
        None, description="A table or a .txt file of prompts for the candidates."
    )
    candidates: Models = Field(
        [], description="Two or more models that answer the prompts, each set against each."
    )
    drawings: Drawings | None = Field(None, description="Takes the pairs from a grid's drawings.")

    judges: Models = Field([], description="The judges to audit. Each sees every pair in both orders.")
    rubric: Rubric = Field(
        RESOURCES / "swap/rubric.txt", description="The judge's instructions, as a text file."
    )
    repeats: int = Field(
        1, ge=0, le=100, description="Further showings in the original order, to measure noise."
    )
    variants: list[Variant] = Field([], max_length=50, description="Other rubrics or layouts to compare.")
    verdicts: Source | None = Field(
        None, description="A table of recorded replies (pair, judge, order, reply), audited with no call."
    )

    verdict_pattern: str | None = Field(
        None, description="A regular expression that captures a reply's verdict."
    )
    margin: Share = Field(0.05, description="The flip rate, or the shift in a win rate, that would matter.")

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
        calls = ["judges", "candidates", "drawings", "variants"]
        if self.logs:
            others = [*calls, "pairs", "prompts", "verdicts", "verdict_pattern"]
            if unused := [key for key in others if getattr(self, key)]:
                raise ValueError(
                    f"`logs` audits another tool's verdicts and makes no call, so drop `{unused[0]}`"
                )
        elif not self.verdicts:
            self._check_design()
        elif unused := [key for key in calls if getattr(self, key)]:
            raise ValueError(f"`verdicts` analyses recorded replies and makes no call, so drop `{unused[0]}`")
        return self

    def _check_design(self) -> None:
        if not self.judges:
            raise ValueError("give swap.judges; or, to make no call, swap.logs or swap.verdicts")
        if sum(map(bool, [self.pairs, self.prompts or self.candidates, self.drawings])) > 1:
            raise ValueError("give one source of pairs: `pairs`, `prompts` with `candidates`, or `drawings`")
        if (self.prompts or self.candidates) and len(self.candidates) < 2:
            raise ValueError("swap.candidates: give two models or more to answer the prompts")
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
