"""Put a chat completion together from its bytes, streamed or whole."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from benchproof.core.text import whole_characters
from benchproof.llm.calls import Reply
from benchproof.llm.faults import Action, FaultError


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
                yield json.loads(event.decode(errors="replace"), strict=False)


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
    parts: dict[str, list[str]] = field(
        default_factory=lambda: {"content": [], "reasoning": [], "refusal": []}
    )
    about: dict[str, str] = field(default_factory=dict)
    usage: dict[str, Any] = field(default_factory=dict)
    finish: str | None = None
    error: Any = None

    def add(self, event: dict[str, Any]) -> None:
        choice = (event.get("choices") or [{}])[0]
        message = choice.get("delta") or choice.get("message") or {}
        self.error = self.error or event.get("error") or choice.get("error")
        self.finish = choice.get("finish_reason") or self.finish
        self.usage = dict(event.get("usage") or self.usage)
        for name in ("model", "provider", "system_fingerprint"):
            if event.get(name):
                self.about[name] = str(event[name])
        for name, parts in self.parts.items():
            if part := message.get(name) or message.get(f"{name}_content"):
                parts += [part] if isinstance(part, str) else [piece.get("text") or "" for piece in part]

    @property
    def cost_usd(self) -> float | None:
        cost = self.usage.get("cost")
        if not isinstance(cost, int | float) or not 0 <= cost < float("inf"):
            return None
        match self.usage:
            case {"is_byok": True, "cost_details": {"upstream_inference_cost": float(upstream)}}:
                return cost + upstream
        return cost

    def reply(self, streamed: bool) -> Reply:
        text, reasoning, refusal = (whole_characters("".join(parts)) for parts in self.parts.values())
        if self.finish == "error":
            raise FaultError(Action.RETRY, "the server gave up in mid-reply", cost_usd=self.cost_usd or 0)
        if self.finish is None and (streamed or not (text.strip() or refusal)):
            cost = self.cost_usd if text or reasoning else self.cost_usd or 0
            raise FaultError(Action.RETRY, "the reply ended with no finish reason", cost_usd=cost)
        if refusal or self.finish == "content_filter":
            status = "refused"
        elif re.fullmatch("length|max_tokens", str(self.finish), re.IGNORECASE):
            status = "cut_off"
        else:
            status = "ok" if text.strip() else "empty"
        return Reply(
            status,
            text,
            detail=refusal,
            reasoning=reasoning,
            usage=self.usage,
            cost_usd=self.cost_usd,
            served_model=self.about.get("model", ""),
            served_provider=self.about.get("provider", ""),
            fingerprint=self.about.get("system_fingerprint", ""),
        )
