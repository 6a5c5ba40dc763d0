"""The items of the bundled tasks, each declaring its checks as data."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from benchproof.director.own_items import Declared, Text
from benchproof.paths import RESOURCES, resource

FOLDER = RESOURCES / "director"
BUNDLED = [FOLDER / "promptcraft.yaml", FOLDER / "shotlist.yaml", FOLDER / "qc.yaml"]

Task = Literal["promptcraft", "shotlist", "qc_judge", "qc_pixels"]
Code = Literal["HANDS", "LIMB", "PROP", "TEXT", "LIGHT", "FACE", "PHYS"]
TASKS: tuple[Task, ...] = get_args(Task)
TITLES: dict[str, str] = dict(
    zip(TASKS, ["PromptCraft", "ShotList", "QC on words", "QC on pixels"], strict=True)
)
QC_TASKS = ("qc_judge", "qc_pixels")
CODES: tuple[Code, ...] = get_args(Code)
SHOT_FIELDS = ("beat_id", "duration_s", "camera_move", "visual", "audio")

UPPER_CASE = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)


def title_of(task: str) -> str:
    return TITLES.get(task, task)


def in_order(tasks: Iterable[str]) -> list[str]:
    """The bundled tasks first."""
    present = set(tasks)
    return [*(task for task in TASKS if task in present), *sorted(present - set(TASKS))]


class Constraint(Declared):
    name: Text
    rule: Text
    avoids: list[Text] = Field(min_length=1)
    recognised_by: str | None = None


@cache
def named_constraints() -> dict[str, Constraint]:
    entries = yaml.safe_load(resource("director/constraints.yaml").read_text(encoding="utf-8"))
    return {name: Constraint(name=name, **entry) for name, entry in entries.items()}


def _look_up(constraint: Any) -> Any:
    if not isinstance(constraint, str):
        return constraint
    if constraint not in named_constraints():
        known = ", ".join(named_constraints())
        raise ValueError(f"'{constraint}' is not one of {known}; declare your own with name, rule and avoids")
    return named_constraints()[constraint]


class BaseItem(Declared):
    id: Text
    # Sent as it is, in place of the task's own template.
    prompt: Text | None = None


class PromptCraft(BaseItem):
    task: Literal["promptcraft"]
    brief: Text
    mentions: list[Text] = Field([])
    constraints: list[Annotated[Constraint, BeforeValidator(_look_up)]] = Field([])
    max_words: int | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _checks_are_distinct(self) -> Self:
        for names in (self.mentions, [constraint.name for constraint in self.constraints]):
            if len(set(names)) < len(names):
                raise ValueError(f"a check is declared twice in {', '.join(names)}")
        return self


class ShotList(BaseItem):
    task: Literal["shotlist"]
    beat: Text
    budget_s: float = Field(gt=0)
    promise: Text | None = None
    # A promise about sound is the one kind that the audio can land.
    promise_is_heard: bool = False


class Frame(BaseItem):
    """A QC item: on words in the task `qc_judge`, on its picture in `qc_pixels`."""

    task: Literal["qc_judge", "qc_pixels"]
    pair: Text | None = None
    description: Text | None = None
    picture: Text | None = None
    verdict: Annotated[Literal["PASS", "FAIL"], UPPER_CASE]
    codes: list[Annotated[Code, UPPER_CASE]] = Field([])

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if bool(self.codes) != (self.verdict == "FAIL"):
            raise ValueError("FAIL needs at least one code, and PASS takes none")
        if not (self.picture or (self.task == "qc_judge" and (self.description or self.prompt))):
            raise ValueError("there is nothing to inspect: give a picture or, for qc_judge, a description")
        return self


FilmItem = PromptCraft | ShotList | Frame
ITEM: TypeAdapter[FilmItem] = TypeAdapter(Annotated[FilmItem, Field(discriminator="task")])


def suite_columns(item: object) -> dict[str, str | None]:
    """What suite.csv says of a frame."""
    if not isinstance(item, Frame):
        return {}
    row = {"pair": item.pair, "verdict": item.verdict, "codes": " ".join(item.codes)}
    return row | {"frame": item.description or item.prompt, "picture": item.picture}
