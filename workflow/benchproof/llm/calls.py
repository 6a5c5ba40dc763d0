"""A call, its reply, and the key under which the store knows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

from benchproof.core.answers import GAPS
from benchproof.core.records import digest

SETTINGS = ("temperature", "top_p", "max_tokens", "reasoning_effort", "routing", "extra")

Value = TypeVar("Value")


class Provider(TypedDict):
    name: str
    base_url: str
    api_key_env: str | None
    dialect: str
    max_concurrency: int
    timeout_s: float
    retries: int
    check_models: bool


class Model(TypedDict):
    """It may also hold any of SETTINGS."""

    model: str
    label: str
    family: NotRequired[str | None]
    price: NotRequired[dict[str, float] | None]


@dataclass(frozen=True)
class Call:
    stage: str
    model: Model
    prompt: str
    images: Sequence[bytes] = ()  # PNG or JPEG
    schema: Mapping[str, Any] | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)  # settings that the model's own override
    sample: int = 0
    attempt: int = 0
    repeat: int = 0
    system: str = ""
    turns: Sequence[tuple[str, str]] = ()  # earlier prompts, each with its reply

    @property
    def provider(self) -> str:
        return self.model["model"].partition(":")[0]

    @property
    def model_id(self) -> str:
        return self.model["model"].partition(":")[2]

    @property
    def settings(self) -> dict[str, Any]:
        given = {**self.defaults, **self.model}
        # 0 and 0.0 are one temperature, so they must give one key.
        return {
            name: float(value) if name in {"temperature", "top_p"} else value
            for name in SETTINGS
            if (value := given.get(name)) is not None
        }

    @property
    def earlier_messages(self) -> list[dict[str, str]]:
        said = [("system", self.system)] if self.system else []
        said += [each for turn in self.turns for each in zip(("user", "assistant"), turn, strict=True)]
        return [{"role": role, "content": text} for role, text in said]

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Everything that can change the answer. A change here would orphan every stored reply."""
        request: dict[str, Any] = {
            "model": self.model_id,
            "prompt": self.prompt,
            "images": [digest(image) for image in self.images],
            "schema": self.schema,
            "settings": self.settings,
        }
        if self.earlier_messages:
            request["messages"] = self.earlier_messages
        numbers = {"sample": self.sample, "attempt": self.attempt, "repeat": self.repeat}
        return {"provider": self.provider, "request": request, **numbers}

    @cached_property
    def key(self) -> str:
        return digest(self.identity)


@dataclass(frozen=True)
class Reply:
    status: str  # ok, cut_off, empty, refused, rejected, or one of GAPS
    text: str = ""
    detail: str = ""
    reasoning: str = ""
    usage: Mapping[str, Any] = field(default_factory=dict)
    cost_usd: float | None = None
    served_model: str = ""
    served_provider: str = ""
    fingerprint: str = ""

    @property
    def is_gap(self) -> bool:
        return self.status in GAPS

    @property
    def tokens(self) -> tuple[int, int] | None:
        """Input and output, if the server counted them."""
        counts = self.usage.get("prompt_tokens"), self.usage.get("completion_tokens")
        return (counts[0], counts[1]) if isinstance(counts[0], int) and isinstance(counts[1], int) else None

    def cost_at(self, price: Mapping[str, float] | None) -> float | None:
        """What the server charged or, if it did not say, the tokens at this price per million."""
        if self.cost_usd is not None or not price or not self.tokens:
            return self.cost_usd
        return (self.tokens[0] * price["input"] + self.tokens[1] * price["output"]) / 1e6


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    """The end of asking until a reply could be read."""

    value: Value | None
    status: str
    attempts: list[dict[str, str]]  # the status and detail of each answer; a gap is not an attempt
