"""The whole config, and errors that name the key."""

from collections import Counter
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args

import yaml
from pydantic import Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from benchproof.core.config import ModelEntry, Name, Section
from benchproof.core.errors import StudyError
from benchproof.director.config import DirectorConfig
from benchproof.files.text import read_text
from benchproof.grid.config import GridConfig
from benchproof.llm.backends import BACKENDS
from benchproof.llm.config import BUILT_IN, ProviderEntry
from benchproof.paths import DEFAULT_CONFIG, ROOT, STUDY_NAME
from benchproof.scores.config import ScoresConfig
from benchproof.swap.config import SwapConfig

AUDITS = ("scores", "grid", "swap", "director")


class FigureStyle(Section):
    """Steps receive it as a `report.figures.Style`."""

    width_in: float = Field(5.5, ge=2.5, le=20, description="The width of every figure, in inches.")
    font: Name = Field("DejaVu Sans", description="An installed font.")
    font_size: float = Field(8, ge=4, le=24, description="In points.")
    labels: dict[str, str] = Field({}, description="What to print for a name: `{x-ai/grok-4.5: Grok}`.")


class Import(NamedTuple):
    """One reading of logs, which fills the folder data/<name> of the results."""

    name: str
    logs: list[Path]
    labels: Path | None
    columns: dict[str, str]

    def covers(self, other: "Import") -> bool:
        adds_nothing = other.labels in (None, self.labels) and other.columns in ({}, self.columns)
        return other.logs == self.logs and adds_nothing


class Study(Section):
    study: str = Field(
        "study",
        pattern=STUDY_NAME,
        max_length=100,
        description="Its name. Results go to `results/<study>/`, and the budget is counted under it.",
    )
    store: Path = Field(Path("resources/responses"), description="Where replies are kept. It may be shared.")
    budget_usd: float | None = Field(None, ge=0, description="The most that it may spend, over all its runs.")
    offline: bool = Field(False, description="Forbid every call and download, and name what the store lacks.")
    calls_on_submit_host: bool = Field(False, description="On a cluster, keep calls off the compute nodes.")
    providers: list[ProviderEntry] = Field([], description="A list of OpenAI-compatible servers.")
    figures: FigureStyle = FigureStyle()
    scores: ScoresConfig | None = None
    grid: GridConfig | None = None
    swap: SwapConfig | None = None
    director: DirectorConfig | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.store = self.store.expanduser()
        if self.store.resolve().is_relative_to(Path("results").resolve()):
            raise ValueError("store: it holds what you paid for, so keep it out of results/")
        named = Counter(provider.name for provider in self.providers)
        if twice := [name for name, count in named.items() if count > 1]:
            raise ValueError(f"providers: {twice[0]} is listed twice")
        self.providers += [ProviderEntry.model_validate({"name": n}) for n in BUILT_IN if n not in named]
        known = sorted([*(provider.name for provider in self.providers), *BACKENDS])
        for key, entry in self.parts(ModelEntry):
            if entry.provider not in known:
                raise ValueError(
                    f"{key}: there is no provider {entry.provider!r}. "
                    f"Add it under `providers`, or use one of: {', '.join(known)}"
                )
        return self

    @model_validator(mode="after")
    def _drawings_found(self) -> Self:
        if self.swap and self.swap.drawings:
            models = [model.label for model in self.grid.models] if self.grid else []
            self.swap.drawings.locate(Path("results", self.study, "grid/scores.csv"), models)
        return self

    @model_validator(mode="after")
    def _logs_scored(self) -> Self:
        graded = [*(self.grid.logs if self.grid else [])]
        graded += self.director.logs if self.director and not self.director.items else []
        if graded and not self.scores:
            self.scores = ScoresConfig(logs=[*dict.fromkeys(graded)])
        return self

    @property
    def audits(self) -> dict[str, Section]:
        return {name: section for name in AUDITS if (section := getattr(self, name, None))}

    @property
    def imports(self) -> dict[str, Import]:
        """By the audit that reads it. Audits that name the same logs share one, if they can."""
        found: dict[str, Import] = {}
        for name in ("swap", "scores", "grid", "director"):
            audit = self.audits.get(name)
            logs, columns = getattr(audit, "logs", []), getattr(audit, "columns", {})
            labels = None if name == "grid" else getattr(audit, "labels", None)  # The grid reads its own.
            if logs:
                folder = f"logs_of_{name}" if any(each.logs for each in found.values()) else "logs"
                own = Import(folder, logs, labels, columns)
                found[name] = next((each for each in found.values() if each.covers(own)), own)
            elif labels:
                found[name] = Import("labels", logs, labels, columns)
        return found


def with_default(config: dict[str, Any]) -> dict[str, Any]:
    """config/config.yaml, the folder's own or else the bundled one, applies only if no audit is named."""
    if any(audit in config for audit in AUDITS):
        return dict(config)
    path = DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else ROOT / DEFAULT_CONFIG
    try:
        default = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise StudyError(f"{path}: it is not valid YAML. {error}") from None
    return (default if isinstance(default, dict) else {}) | config


def validate(config: dict[str, Any]) -> Study:
    # `swap:` with nothing under it asks for that audit with its defaults.
    config = config | {audit: {} for audit in AUDITS if config.get(audit, ...) is None}
    try:
        study = Study.model_validate(config)
    except ValidationError as error:
        problems = dict.fromkeys(_explain(problem) for problem in error.errors())
        raise StudyError("\n  ".join(["The config needs a change:", *problems])) from None
    if not study.audits:
        raise StudyError(f"The config names no audit. Add one of the sections: {', '.join(AUDITS)}.")
    return study


def each_value(part: Any, change: Callable[[Any], Any]) -> Any:
    """A part of the config, with every value in it changed, at any depth."""
    if isinstance(part, dict):
        return {key: each_value(inner, change) for key, inner in part.items()}
    return [each_value(inner, change) for inner in part] if isinstance(part, list | tuple) else change(part)


def _explain(problem: ErrorDetails) -> str:
    """Never quotes the value given, which might be a key pasted into the wrong place."""
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        cause = f"unknown key; {_hint(*problem['loc'])}"
    return f"{key}: {cause}" if key else cause


def _hint(*place: str | int) -> str:
    """For an unknown key: a key of its section that is spelt alike, or else the sections that have it."""
    section = "".join(f"{part}." for part in place[:-1] if isinstance(part, str))
    name, keys = str(place[-1]), dict(_keys(Study))
    if near := get_close_matches(name, [own for path, own in keys.items() if path == section + own], 1):
        return f"did you mean {near[0]}?"
    homes = [path for path, own in keys.items() if own == name]
    return f"it goes at {' or '.join(homes[:3])}" if homes else "see config/README.md"


def _keys(kind: Any, above: str = "") -> Iterator[tuple[str, str]]:
    """The path and the name of every key in a value of this type."""
    for inner in get_args(kind):
        yield from _keys(inner, above)
    if isinstance(kind, type) and issubclass(kind, Section):
        for name, field in kind.model_fields.items():
            yield above + name, name
            yield from _keys(field.annotation, f"{above}{name}.")
