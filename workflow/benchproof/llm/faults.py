"""What a server's error means, and what to do about it."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from benchproof.core.text import printable
from benchproof.llm.calls import Reply
from benchproof.llm.keys import without_key

DETAIL_LENGTH = 400
BAD_REQUEST = {400, 413, 415, 422}
CONTEXT_FULL = "Context size has been exceeded"  # llama.cpp's words. Its calls in flight share one context.


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Providers disagree on the status of each of these, so the words decide.
POLICY = _any_of("refusal", "content_policy", "content_filter", "moderation")
# The messages of Anthropic, Alibaba and DeepSeek, whose codes do not say so.
FILTERED = _any_of("content filtering policy", "may contain inappropriate content", "content exists risk")
# Enough to tell a spent account from a rate limit, which may speak of quotas and billing too.
SURELY_SPENT = _any_of(
    "insufficient.(quota|credit|balance|fund)",
    "credit.balance",
    "payment_required",
    "billing_",
    "spend(ing)?.limit",
    "token_limit_exceeded",
    "budget_exceeded|crossed budget",
    "arrearage",
    "credits.{0,20}depleted|depleted.{0,30}credits",
)
SPENT = _any_of(
    "credits?\\b(?!.card)",
    "balance",
    "billing",
    "payment",
    "\\bfunds\\b",
    "quota",
    "(?<!thinking )(?<!token )\\bbudget\\b",
    "(usage|spend|spending|key|monthly) (limit|cap)",
)
BAD_KEY = _any_of(
    "api.?key.{0,40}(invalid|not valid|expired|incorrect|missing|revoked|disabled|leaked|not found)",
    "(invalid|incorrect|missing|expired|valid|no) (x-)?(api.?key|token provided)",
    "invalid_api_key",
    "no connected db",  # LiteLLM's answer to any key but its master key
    "authenticat",
    "(account|organi[sz]ation).{0,30}(disabled|suspended|deactivated)",
)
BAD_MODEL = _any_of(
    "model_not_found",
    "(valid|unknown|such) model",
    "decommissioned",
    "\\bregion",
    "location is not",
    "country",
    "model.{0,80}(does not exist|not found|not available|not allowed|not permitted)",
    "access to (\\w+ )?model",
    "not a chat model",
)
BLIND = _any_of(
    "not support.{0,20}(image|vision|multi.?modal)(?! (format|type|size))",
    "not a (vision|multi.?modal)",
    "(image.?(url|input)s?|images|vision).{0,20}(not|only) supported",
    "variant .image_url",
)
THIS_PROMPT = _any_of(
    "context.(length|window|size|limit)",
    "(prompt|input|message|request|image|payload).{0,40}too (long|large|big)",
    "input.{0,40}exceed",
    "(invalid|corrupt|unsupported|process|decode).{0,10}image",
    "image.{0,40}exceed",
    "guardrail",
    "prompt.injection",
    "invalid_prompt",
    "HTTP 413",
)
REFUSES = _any_of(
    "support",
    "deprecated",
    "invalid",
    "not (be )?(allowed|permitted|available|valid|accept)",
    "only allowed",
    "unavailable",
    "unknown",
    "unrecogni[sz]ed",
    "(must|should|cannot|may only) ",
    "range",
    "too (large|high|low)",
    "exceed",
    "extra",
    "forbidden",
    "greater",
    "less than",
    "expected",
)
# Other names by which an error may call a field of the request.
ALIASES = {
    "response_format": ["json_schema", "response_?schema", "structured outputs?"],
    "reasoning_effort": ["effort", "thinking"],
    "max_tokens": ["max_?output_?tokens", "max_new_tokens"],
    "stream": ["streaming"],
}
SENT_BY_RELEASES = (
    *("temperature", "top_p", "max_tokens", "max_completion_tokens", "reasoning_effort", "reasoning"),
    *("provider", "response_format", "stream", "stream_options"),
)


class Action(Enum):
    RETRY = auto()
    SLOW_DOWN = auto()
    LEAVE = auto()  # for a later run
    FORBIDDEN = auto()  # perhaps for this prompt alone
    CHANGE_SETTINGS = auto()
    CHANGE_MODEL = auto()
    STOP_FOR_KEY = auto()
    STOP_FOR_CREDIT = auto()


@dataclass(eq=False)
class FaultError(Exception):
    """No answer came, through no fault of the model's."""

    action: Action
    detail: str
    wait_s: float = 0
    billed: Reply | None = None  # what came of a try that may have cost money
    fields: tuple[str, ...] = ()  # of the request, that the server objects to


def answer_in(
    error: Any, status: int, headers: Mapping[str, str], key: str, sent: Iterable[str]
) -> tuple[str, str]:
    """The status and detail of the lasting answer that an error amounts to. A fault is raised instead."""
    fields = error if isinstance(error, dict) else {"message": error}
    metadata = inner if isinstance(inner := fields.get("metadata"), dict) else {}
    if status == 200 and re.fullmatch(r"[45]\d\d", str(fields.get("code"))):
        status = int(fields["code"])
    codes = [metadata.get("error_type"), *map(fields.get, ("type", "code", "details"))]
    if isinstance(upstream := fields.get("provider_specific_fields"), dict):  # where LiteLLM puts the code
        codes.append(upstream.get("code"))
    kind = " ".join(str(code)[:DETAIL_LENGTH] for code in codes)
    detail = f"HTTP {status}: {quoted(_message(error), key)}"
    wait_s = _retry_after(headers, fields.get("details"))

    if "max_tokens_exceeded" in kind:
        return "cut_off", detail
    flagged = status == 403 and ("reasons" in metadata or re.search("flagged|moderation", detail, re.I))
    if flagged or POLICY.search(kind) or (status in {200, 400} and FILTERED.search(detail)):
        return "refused", detail
    says_wait = wait_s is not None or "in_flight" in str(metadata.get("limit_source"))
    named = _objected_to(sent, detail, str(fields.get("param")))
    action = _action(status, kind, detail, says_wait, bool(named))
    match fields.get("availability"), action:
        case {"retryable": True}, None | Action.CHANGE_MODEL:
            action = Action.RETRY
        case {"retryable": False}, Action.RETRY | Action.SLOW_DOWN:
            action = Action.LEAVE
    if action is None:
        return "rejected", detail
    raise FaultError(action, detail, wait_s or 0, fields=named)


def can_be_mended(rejection: str) -> bool:
    """Whether the detail of a stored rejection shows a fault of the account or the settings."""
    return _action(400, "", rejection, False, bool(_objected_to(SENT_BY_RELEASES, rejection, ""))) is not None


def refuses_key(status: int, body: str) -> bool:
    return status == 401 or (status == 400 and bool(BAD_KEY.search(body[:DETAIL_LENGTH])))


def quoted(message: str, key: str) -> str:
    """A server's words, fit for a terminal and a file. Some servers echo the key."""
    # A placeholder such as x is left inside words, which the cause of an error is read from.
    alone = rf"(?<![A-Za-z]){re.escape(key)}(?![A-Za-z])"
    safe = re.sub(alone, "[key]", without_key(message, key)) if key else message
    return " ".join(printable(safe[: 4 * DETAIL_LENGTH]).split())[:DETAIL_LENGTH]


def _message(error: Any) -> str:
    """In the provider's own words, which a router keeps under `raw`."""
    match error:
        case {"metadata": {"raw": raw}} if raw:
            with suppress(ValueError, TypeError, RecursionError):
                raw = json.loads(raw)
            return _message(raw)
        case {"message": inner} | {"error": inner} | [{"error": inner}] if inner:
            return _message(inner)
    return error if isinstance(error, str) else json.dumps(error)


def _objected_to(sent: Iterable[str], detail: str, param: str) -> tuple[str, ...]:
    def is_named(field: str) -> bool:
        # Too common a word to mean the field, unless it is quoted.
        own = f"(?<=['\"`]){field}" if field in {"provider", "reasoning"} else re.escape(field)
        return bool(re.search(rf"\b({'|'.join([own, *ALIASES.get(field, [])])})\b", detail, re.IGNORECASE))

    if (exact := param.partition(".")[0]) in sent:
        return (exact,)
    return tuple(sorted(filter(is_named, sent))) if REFUSES.search(detail) else ()


def _action(status: int, kind: str, detail: str, says_wait: bool, names_field: bool) -> Action | None:
    """None where the server rejects this one request."""
    words = f"{kind} {detail}"
    if status == 402 and says_wait:
        return Action.SLOW_DOWN
    if status == 402 or SURELY_SPENT.search(words):
        return Action.STOP_FOR_CREDIT
    if status == 401 or BAD_KEY.search(kind):
        return Action.STOP_FOR_KEY
    if status == 429 or re.search(f"rate.limit|{CONTEXT_FULL}", words, re.IGNORECASE):
        return Action.SLOW_DOWN
    if status in {404, 405, 410} or 300 <= status < 400 or "model_not_found" in kind:
        return Action.CHANGE_MODEL
    if BLIND.search(words):  # llama.cpp says so with a 500.
        return Action.CHANGE_MODEL
    passing = re.search("overloaded|unavailable|timeout|server_error", kind)
    if status in {*BAD_REQUEST, 403} and not passing:
        return _by_words(words, names_field, otherwise=Action.FORBIDDEN if status == 403 else None)
    return _by_words(words, False, otherwise=Action.RETRY) if status == 200 and not passing else Action.RETRY


def _by_words(words: str, names_field: bool, otherwise: Action | None) -> Action | None:
    if SPENT.search(words) and not names_field:
        return Action.STOP_FOR_CREDIT
    if BAD_KEY.search(words):
        return Action.STOP_FOR_KEY
    if THIS_PROMPT.search(words) and not BAD_MODEL.search(words):
        return None
    if names_field:
        return Action.CHANGE_SETTINGS
    return Action.CHANGE_MODEL if BAD_MODEL.search(words) else otherwise


def _retry_after(headers: Mapping[str, str], details: Any) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    with suppress(TypeError, ValueError, AttributeError, StopIteration):  # Gemini says it in the body.
        return max(0, float(next(each["retryDelay"] for each in details if "retryDelay" in each).rstrip("s")))
    return None
