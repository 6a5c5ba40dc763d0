"""What a server's error means, and what to do about it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from benchproof.core.text import printable
from benchproof.llm.calls import Reply

DETAIL_LENGTH = 300
REFUSAL_TYPES = re.compile(r"refusal|content_policy|content_filter|moderation")
SPENT_TYPES = re.compile(r"insufficient_quota|credit_balance|payment_required|billing_hard_limit")


class Action(Enum):
    RETRY = auto()
    SLOW_DOWN = auto()
    LEAVE = auto()  # for a later run
    DROP_MODEL = auto()
    STOP_FOR_KEY = auto()
    STOP_FOR_CREDIT = auto()


class FaultError(Exception):
    """No answer came, through no fault of the model's."""

    def __init__(self, action: Action, detail: str, wait_s: float = 0, cost_usd: float | None = 0) -> None:
        """A cost of None means that the call may have been billed in full."""
        super().__init__(detail)
        self.action, self.detail, self.wait_s, self.cost_usd = action, detail, wait_s, cost_usd


def answer_in(error: Any, status: int, headers: Mapping[str, str], key: str) -> Reply:
    """The lasting answer that an error amounts to. If it is a fault instead, raise it."""
    fields = error if isinstance(error, dict) else {"message": error}
    metadata = inner if isinstance(inner := fields.get("metadata"), dict) else {}
    if status == 200 and re.fullmatch(r"[45]\d\d", str(fields.get("code"))):
        status = int(fields["code"])
    kind = f"{metadata.get('error_type')} {fields.get('type')} {fields.get('code')}"
    message = str(fields.get("message") or json.dumps(error))
    detail = f"HTTP {status}: {quoted(message, key)}"
    wait_s = _retry_after(headers)

    if "max_tokens_exceeded" in kind:
        return Reply("cut_off", detail=detail)
    flagged = status == 403 and ("reasons" in metadata or re.search("flagged|moderation", message, re.I))
    if flagged or REFUSAL_TYPES.search(kind):
        return Reply("refused", detail=detail)
    action = _action(status, kind, wait_s is not None or "in_flight" in str(metadata.get("limit_source")))
    match fields.get("availability"), action:
        case {"retryable": True}, None | Action.DROP_MODEL:
            action = Action.RETRY
        case {"retryable": False}, Action.RETRY | Action.SLOW_DOWN:
            action = Action.LEAVE
    if action is None:
        return Reply("rejected", detail=detail, cost_usd=0)
    raise FaultError(action, detail, wait_s or 0)


def quoted(message: str, key: str) -> str:
    """A server's words, fit for a terminal and a file. Some servers echo the key."""
    safe = message.replace(key, "[key]") if key else message
    return " ".join(printable(safe[:DETAIL_LENGTH]).split())


def _action(status: int, kind: str, says_wait: bool) -> Action | None:
    if status == 402 and says_wait:
        return Action.SLOW_DOWN
    if status == 402 or SPENT_TYPES.search(kind):
        return Action.STOP_FOR_CREDIT
    if status in {401, 403} or re.search("invalid_api_key|authentication", kind):
        return Action.STOP_FOR_KEY
    if status == 429 or "rate_limit" in kind:
        return Action.SLOW_DOWN
    if status in {404, 405, 410} or 300 <= status < 400 or "model_not_found" in kind:
        return Action.DROP_MODEL
    passing = re.search("overloaded|unavailable|timeout|server_error", kind)
    return None if status in {400, 413, 415, 422} and not passing else Action.RETRY


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
