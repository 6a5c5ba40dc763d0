"""An item of any task, whose author lists its checks."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from benchproof.core.answers import Check
from benchproof.files.rows import column_name
from benchproof.graders.language.criteria import About
from benchproof.graders.plain import PLAIN, target_fault

# In the order of a row's checks, which ends with those that have no plain grader.
_FIRST = ("equals", "contains", "forbids", "pattern")
KINDS = (*_FIRST, *(name for name in PLAIN if name not in (*_FIRST, "exact")), "python", "criterion")
CHECK_KEYS = (*KINDS, "name", "kind", "target", "about", "weight")
MAX_CHECKS = 100

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
LOWER_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Declared(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class OwnCheck(Declared):
    name: Text
    kind: Annotated[str, LOWER_CASE]
    target: str = Field("", max_length=20_000)
    python: Text | None = None
    about: Annotated[About | None, LOWER_CASE] = None
    weight: float = Field(1.0, gt=0, le=1e6)

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, written: Any) -> Any:
        """`contains: 30 days` is short for a kind and its target."""
        if not isinstance(written, Mapping):
            raise ValueError("write a check as {name: period, contains: 30 days}")
        fields = {column_name(str(name)): value for name, value in written.items()}
        if "kind" not in fields:
            if len(kinds := [kind for kind in KINDS if kind in fields]) != 1:
                raise ValueError(f"a check takes one of {', '.join(KINDS)}, and this has {', '.join(fields)}")
            fields["kind"] = kind = kinds[0]
            if kind != "python" and "target" in fields:
                raise ValueError(f"{kind} gives the target itself, so remove `target`")
            if kind != "python":
                fields["target"] = fields.pop(kind) or ""
        if isinstance(fields.get("target"), list | dict):
            raise ValueError("it takes one text. Make a check of each, and quote any text with { or [ in it")
        return {"name": fields["kind"]} | fields

    @model_validator(mode="after")
    def _can_be_graded(self) -> Self:
        if self.kind not in KINDS:
            raise ValueError(f"its kind is {self.kind[:60]!r}. Write one of: {', '.join(KINDS)}")
        if (self.kind == "python") != bool(self.python):
            raise ValueError(
                "write a Python check as {python: file.py:function}, with a `target` if it has one"
            )
        if self.kind != "python" and not self.target.strip():
            raise ValueError(f"its {self.kind} is empty")
        if fault := target_fault(self.kind, self.target):
            raise ValueError(f"{self.kind} cannot use {self.target[:60]!r}: {fault}")
        return self

    @property
    def grader(self) -> str:
        """Empty for a criterion, which goes to every scorer."""
        if self.python:
            file, _, function = self.python.rpartition(":")
            return f"{PurePath(file.strip()).name}:{function.strip()}"
        return "" if self.kind == "criterion" else self.kind

    def put_to(self, prompt: str) -> Check:
        return Check(self.grader or self.kind, self.target or None, prompt)


class OwnItem(Declared):
    id: Text
    task: Text = "rubric"
    prompt: Text
    checks: list[OwnCheck] = Field(min_length=1, max_length=MAX_CHECKS)

    @model_validator(mode="after")
    def _checks_are_distinct(self) -> Self:
        """Checks that were given no name are called after their kind, and numbered."""
        seen: Counter[str] = Counter()
        for place, check in enumerate(self.checks):
            seen[check.name] += 1
            if seen[check.name] > 1 and check.name != check.kind:
                raise ValueError(f"two checks are called {check.name}")
            if seen[check.name] > 1:
                self.checks[place] = check.model_copy(update={"name": f"{check.name} {seen[check.name]}"})
        return self


class LoggedCheck(Declared):
    """Another tool's check, rebuilt from its log."""

    name: str
    kind: str
    target: str
    grader: str  # as the tool names it. Empty for a criterion, which goes to every scorer.
    rule: str | None = None  # what `sources.rules.regrade` takes; a criterion has none
    about: About | None = None
    weight: float = 1.0

    def put_to(self, prompt: str) -> Check:
        return Check("rule", self.rule, prompt) if self.rule else Check("criterion", self.target, prompt)


class LoggedItem(Declared):
    id: str
    task: str
    tool: str
    prompt: str
    checks: list[LoggedCheck]
