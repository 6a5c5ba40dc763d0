"""The keys that say who is asked what, and how the answers are judged. Every grid study has them."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil
from typing import Any, Self

from pydantic import Field, model_validator

from benchproof.core.config import InputFile, Models, Section, Share
from benchproof.graders.config import GraderEntry, grader_name
from benchproof.grid.text.items import Crossing, Items, read_items

MAX_ANSWERS, MAX_SAMPLES, MAX_FAMOUS_SAMPLES = 1_000_000, 1000, 10_000
# A job keeps many calls in flight, so more jobs would only add their own cost.
ANSWERS_IN_A_BATCH = 5000
MAX_BATCHES = 32


class TextStudy(Section):
    """By itself, a text study of twins."""

    items: InputFile | None = Field(
        None,
        description="A table of `family`, `item`, `famous`, `prompt` and `target`; when crossed, of the "
        "two factors and `target`.",
    )
    grader: GraderEntry | None = Field(
        None,
        description="For text: exact, number, choice, pattern, contains, a chat model, or a Python function.",
    )
    models: Models = Field(
        [], description="Who draws or answers, at temperature 1 unless they set their own."
    )
    samples: int = Field(3, ge=1, le=MAX_SAMPLES, description="Answers from each model to each prompt.")
    famous_samples: int | None = Field(
        None,
        ge=1,
        le=MAX_FAMOUS_SAMPLES,
        description="Samples of a famous prompt, if it should have more than `samples`.",
    )
    scale: tuple[float, float] = Field(
        (0, 1),
        description="The lowest and highest score: 1 to 5 for drawings, and 0 to 1 for text and for twins' "
        "`scores`.",
    )
    alpha: Share = Field(0.05, description="The most that the chance of a false accusation may be.")
    power: Share = Field(0.8, description="The chance of deciding for which next steps are sized.")
    rule_out_boost: float = Field(
        0.1,
        gt=0,
        description="A model is cleared when a boost this large is ruled out: for twins a tenth of the "
        "scale. When crossed it is 0.5, but at most an eighth of the scale and at least a twentieth.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._check_text("grid.twins")
        return self

    def _check_text(self, key: str) -> None:
        require({f"{key}.items": self.items, f"{key}.grader": self.grader, f"{key}.models": self.models})
        if self.scale != (0, 1):
            raise ValueError(f"{key}.scale is for imported scores; graders give 0 to 1")
        if self.answer_count > MAX_ANSWERS:
            raise ValueError(f"the study has more than {MAX_ANSWERS:,} answers, which is the limit")

    @property
    def crossing(self) -> Crossing | None:
        return None

    @cached_property
    def listed(self) -> Items:
        """What `items` holds."""
        name = grader_name(self.grader) if self.grader else ""
        return read_items(self.items, name, self.crossing) if self.items else Items([], [])

    def samples_of(self, famous: bool) -> int:
        return (famous and self.famous_samples) or self.samples

    @property
    def answer_count(self) -> int:
        return len(self.models) * sum(self.samples_of(item.place.famous) for item in self.listed.items)

    @property
    def batches(self) -> int:
        return min(ceil(self.answer_count / ANSWERS_IN_A_BATCH), MAX_BATCHES, len(self.listed.items))


def require(values: dict[str, Any], otherwise: Sequence[str] = ()) -> None:
    if missing := [key for key, value in values.items() if not value]:
        raise ValueError("; or ".join([f"give {', '.join(missing)}", *otherwise]))
