"""Put a chat completion together from its bytes, streamed or whole."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from urllib3.exceptions import ProtocolError

from benchproof.core.text import whole_characters
from benchproof.llm.calls import Reply
from benchproof.llm.faults import Action, FaultError
from benchproof.llm.keys import without_key

PARTS = ("content", "reasoning", "refusal")  # of a message
# Any other finish reason leaves the answer `cut_off`.
WHOLE = re.compile(r"stop(_sequence)?|eos(_token)?|end(_turn)?|completed?|finished|normal", re.IGNORECASE)
FILTERED = re.compile(
    r"content_filter|refusal|recitation|safety|prohibited|blocklist|spii|sensitive", re.IGNORECASE
)
GIVEN_UP = re.compile(r"error|abort|cancel|insufficient_system_resource|time_?out", re.IGNORECASE)


@contextmanager
def parsing() -> Iterator[None]:
    """Only round code that takes the server's data apart. Anywhere else, such an error is a bug of ours."""
    try:
        yield
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
        raise ProtocolError("What the server sent is no chat completion.") from error


def events(chunks: Iterable[bytes]) -> Iterator[Any]:
    """The JSON in each server-sent event."""
    data: list[bytes] = []
    for line in chain(_lines(chunks), [b""]):
        if line.startswith(b"data:"):
            data.append(line[5:].strip())
        elif not line and data:
            event, data = b"\n".join(data), []
            if event == b"[DONE]":
                return
            if event:
                yield parsed(event)


@parsing()
def parsed(body: bytes) -> Any:
    """Gemini puts its errors in a list."""
    value = json.loads(body.decode(errors="replace"), strict=False)
    return dict(value[0] if isinstance(value, list) else value)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # Bytes are split before they are decoded: as text, U+2028 inside a reply would end a line.
    rest: list[bytes] = []
    for chunk in chunks:
        *whole, last = chunk.split(b"\n")
        for line in whole:
            yield b"".join([*rest, line]).rstrip(b"\r")
            rest = []
        rest.append(last)
    yield b"".join(rest)


@dataclass
class Completion:
    parts: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in PARTS})
    about: dict[str, str] = field(default_factory=dict)
    usage: dict[str, Any] = field(default_factory=dict)
    finish: str = ""
    streamed: bool = True
    error: Any = None

    @parsing()
    def add(self, event: dict[str, Any]) -> None:
        choice = (event.get("choices") or [{}])[0]
        message = choice.get("delta") or choice.get("message") or {}
        if not WHOLE.fullmatch(self.finish):  # An answer that had finished is not paid for again.
            self.error = self.error or event.get("error") or choice.get("error")
        self.usage = event["usage"] if isinstance(event.get("usage"), dict) and event["usage"] else self.usage
        for name in ("model", "provider", "system_fingerprint"):
            if event.get(name):
                self.about[name] = str(event[name])
        for name, parts in self.parts.items():
            if part := message.get(name) or message.get(f"{name}_content"):
                parts.append(part if isinstance(part, str) else "".join(p.get("text") or "" for p in part))
        # Last, so that an event whose text cannot be read does not finish the answer.
        if finish := choice.get("finish_reason"):
            # A router may tidy a provider's failure into `stop`.
            native = str(choice.get("native_finish_reason"))
            self.finish = native if FILTERED.search(native) or GIVEN_UP.search(native) else str(finish)

    @property
    def cost_usd(self) -> float | None:
        cost = self.usage.get("cost")
        if not isinstance(cost, int | float) or not 0 <= cost < float("inf"):
            return None
        match self.usage:
            case {"is_byok": True, "cost_details": {"upstream_inference_cost": float(upstream)}}:
                return cost + upstream
        return cost

    def so_far(self, key: str) -> Reply:
        """All that has come, whole or not, as text that any file can hold."""

        def clean(text: str) -> str:
            return without_key(whole_characters(text.replace("\0", "")), key)

        text, reasoning, refusal = (clean("".join(parts)) for parts in self.parts.values())
        return Reply(
            "cut_off",
            text,
            detail=refusal,
            reasoning=reasoning,
            usage=_numbers(self.usage),
            cost_usd=self.cost_usd,
            served_model=clean(self.about.get("model", "")),
            served_provider=clean(self.about.get("provider", "")),
            fingerprint=clean(self.about.get("system_fingerprint", "")),
            finish=clean(self.finish),
        )

    def reply(self, key: str) -> Reply:
        reply = self.so_far(key)
        if GIVEN_UP.search(reply.finish):
            raise FaultError(Action.RETRY, f"the server gave up in mid-reply ({reply.finish})", billed=reply)
        if not reply.finish and (self.streamed or not (reply.text.strip() or reply.detail)):
            raise FaultError(Action.RETRY, "the reply ended with no finish reason", billed=reply)
        if reply.detail or FILTERED.search(reply.finish):
            return replace(reply, status="refused")
        if reply.finish and not WHOLE.fullmatch(reply.finish):
            return reply
        return replace(reply, status="ok" if reply.text.strip() else "empty")


def _numbers(usage: dict[str, Any]) -> dict[str, Any]:
    """Only the counts and costs, since a text among them could echo the key."""
    return {
        name: _numbers(value) if isinstance(value, dict) else value
        for name, value in usage.items()
        if isinstance(value, int | float | dict)
    }
