"""The kinds of value that the config's sections are built from."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
    model_validator,
)

from benchproof.core.text import is_url
from benchproof.paths import ROOT

Part = TypeVar("Part")


class Section(BaseModel):
    """A misspelt key is an error, not a setting that silently does nothing."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    def parts(self, kind: type[Part]) -> Iterator[tuple[str, Part]]:
        """Every value of this kind, at any depth, with its config key."""
        return _parts(self, kind, "")

    @property
    def simulated(self) -> bool:
        return any(entry.provider == "simulated" for _, entry in self.parts(ModelEntry))


def _parts(value: object, kind: type[Part], key: str) -> Iterator[tuple[str, Part]]:
    if isinstance(value, kind):
        yield key.lstrip("."), value
    elif isinstance(value, BaseModel | dict):
        for name, inner in dict(value).items():
            yield from _parts(inner, kind, f"{key}.{name}")
    elif isinstance(value, list | tuple):
        for index, inner in enumerate(value):
            yield from _parts(inner, kind, f"{key}[{index}]")


def found_at(path: Path, is_there: Callable[[Path], bool] = Path.is_file, kind: str = "file") -> Path:
    path = path.expanduser()
    if is_there(path):
        return path
    if path.parts[:1] == ("resources",) and is_there(ROOT / path):
        return ROOT / path
    raise ValueError(f"there is no {kind} {path} (paths start from the working directory, {Path.cwd()})")


def _source(value: str | Path) -> str | Path:
    return value if isinstance(value, str) and is_url(value) else found_at(Path(value))


# One value may stand for a list of one.
ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Share = Annotated[float, Field(gt=0, lt=1)]
Checksum = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$")]
# The user's file or, for a path under resources/ that the user does not have, the bundled one.
InputFile = Annotated[Path, AfterValidator(found_at)]
# A URL as text, or an InputFile.
Source = Annotated[str | Path, AfterValidator(_source)]


class Price(Section):
    """US dollars per million tokens."""

    input: float = Field(ge=0, description="US dollars per million tokens sent.")
    output: float = Field(ge=0, description="US dollars per million tokens received, thinking included.")


class ModelEntry(Section):
    """`provider:id`, alone or in a mapping. Steps receive it as an `llm.calls.Model`."""

    model: Name = Field(description="The provider, a colon, and the provider's id for the model.")
    label: str = Field("", description="Its name in tables and figures; by default its id.")
    family: Name | None = Field(
        None, description="Its maker's line, to test whether a judge favours its own."
    )
    price: Price | None = Field(None, description="For a server that does not say what a call cost.")
    temperature: float | None = Field(
        None, ge=0, description="Replaces the stage's default; null sends none."
    )
    top_p: float | None = Field(
        None, gt=0, le=1, description="The share of probability that is sampled from."
    )
    max_tokens: int | None = Field(
        None, ge=1, description="The cap on a reply, thinking included, which also bounds its cost."
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = Field(
        None, description="none, minimal, low, medium, high, xhigh or max."
    )
    routing: dict[str, JsonValue] | None = Field(
        None, description="OpenRouter's `provider` preferences, which pin who serves the model."
    )
    extra: dict[str, JsonValue] | None = Field(
        None, description="Further fields for the request. One set to null is removed."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _labelled(self) -> "ModelEntry":
        provider, _, model_id = (part.strip() for part in self.model.partition(":"))
        if not provider or not model_id:
            raise ValueError(f"write a model as provider:id, such as openrouter:{self.model}")
        self.model, self.label = f"{provider}:{model_id}", self.label.strip() or model_id
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A setting left out takes the stage's default, while one set to null is not sent."""
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]


def _distinct(entries: list[ModelEntry]) -> list[ModelEntry]:
    labels = Counter(entry.label for entry in entries)
    for entry in entries:
        if labels[entry.label] > 1 and entry.model.endswith(f":{entry.label}"):
            entry.label = entry.model
    for index, entry in enumerate(entries):
        for other in entries[:index]:
            unsent = {"label", "family", "price"}
            if entry.model_dump(exclude=unsent) == other.model_dump(exclude=unsent):
                raise ValueError(f"{entry.model} is listed twice with the same settings")
            if entry.label == other.label:
                raise ValueError(f"two entries are called {entry.label}; give each its own `label`")
    return entries


Models = Annotated[list[ModelEntry], Field(max_length=200), AfterValidator(_distinct)]
