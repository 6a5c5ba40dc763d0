"""A call, its reply, and the key under which the store knows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

from benchproof.core.answers import GAPS
from benchproof.core.records import digest

SETTINGS = ("temperature", "top_p", "max_tokens", "reasoning_effort", "routing", "extra")

Value = TypeVar("Value")
# US dollars per million tokens, as `input` and `output`.
Price = Mapping[str, float]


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
    def model_name(self) -> str:
        """As `provider:id`."""
        return self.model["model"]

    @property
    def provider(self) -> str:
        return self.model_name.partition(":")[0]

    @property
    def model_id(self) -> str:
        return self.model_name.partition(":")[2]

    @property
    def kind(self) -> str:
        """Calls of one kind share their stage, model and settings."""
        return f"{self.stage} {self.model['label']}"

    def is_default(self, setting: str) -> bool:
        """Whether the user left this field of the request to us."""
        given: dict[str, Any] = dict(self.model)
        return setting not in given and setting not in (given.get("extra") or {})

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
    finish: str = ""  # the server's own finish reason
    left_out: Sequence[str] = ()  # fields of the request that the server did not take
    cure: str = ""  # for a gap that waiting will not fill

    @property
    def is_gap(self) -> bool:
        return self.status in GAPS

    @property
    def tokens(self) -> tuple[int, int] | None:
        """Input and output, if the server counted them. Some leave thinking out of all but the total."""
        sent, written, total = map(self.usage.get, ("prompt_tokens", "completion_tokens", "total_tokens"))
        if not isinstance(sent, int):
            return None
        outputs = [written, total - sent if isinstance(total, int) else None]
        received = max((count for count in outputs if isinstance(count, int)), default=-1)
        return (sent, received) if min(sent, received) >= 0 and sent + received else None

    @property
    def charge(self) -> float | None:
        """The cost, where it is the server's word and was not worked out from a price."""
        told = isinstance(self.usage.get("cost"), int | float) or self.served_provider == "simulated"
        return self.cost_usd if told or not self.tokens else None

    def cost_at(self, price: Price | None) -> float | None:
        """What the server charged or else the tokens at this price, so that a corrected price counts."""
        return priced(price, *self.tokens) if self.charge is None and price and self.tokens else self.cost_usd


def priced(price: Price, sent: float, received: float) -> float:
    return (sent * price["input"] + received * price["output"]) / 1e6


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    """The end of asking until a reply could be read."""

    value: Value | None
    status: str
    attempts: list[dict[str, str]]  # the status and detail of each answer; a gap is not an attempt
