"""One try at one call, on any OpenAI-compatible server."""

import base64
import json
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import requests
import urllib3

from benchproof.core.errors import StudyError
from benchproof.llm.calls import Call, Provider, Reply
from benchproof.llm.completion import Completion, events
from benchproof.llm.faults import Action, FaultError, answer_in, quoted

CONNECT_TIMEOUT_S = 15
MAX_REPLY_BYTES = 128 * 2**20
BROKEN_LINK = (OSError, urllib3.exceptions.HTTPError)
BROKEN_REPLY = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


def api_key(provider: Provider) -> str:
    if not (name := provider["api_key_env"]):
        return ""
    key = (os.environ.get(name) or _dotenv().get(name) or "").strip()
    if not key:
        raise StudyError(
            f"Calls to {provider['name']} need a key. Set {name} in the environment, "
            f"or put the line {name}=... in {Path('.env').absolute()}."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise StudyError(f"{name} holds a space or a character that no key has. Copy the key again.")
    return key


@cache
def _dotenv() -> dict[str, str | None]:
    from dotenv import dotenv_values

    return dotenv_values(".env", encoding="utf-8-sig")


def send(provider: Provider, key: str, path: str, timeout_s: float, body: Any = None) -> requests.Response:
    # As a plain header, the key would lose to an entry in ~/.netrc.
    def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {key}"
        return request

    return requests.request(
        "GET" if body is None else "POST",
        provider["base_url"] + path,
        json=body,
        # A replayed answer would pass for a repeat that agrees.
        headers={"X-OpenRouter-Cache": "false"},
        auth=authorise if key else None,
        timeout=(min(CONNECT_TIMEOUT_S, timeout_s), timeout_s),
        stream=body is not None,
        allow_redirects=False,
    )


def request_body(call: Call, dialect: str) -> dict[str, Any]:
    body = call.settings
    extra, body["provider"] = body.pop("extra", {}), body.pop("routing", None)
    if dialect == "openai":
        body["max_completion_tokens"] = body.pop("max_tokens", None)
    if dialect == "openrouter" and (effort := body.pop("reasoning_effort", None)):
        body["reasoning"] = {"effort": effort}
    if call.schema:
        schema = {"name": "answer", "strict": True, "schema": call.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    pictures = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in call.images]
    content = [{"type": "text", "text": call.prompt}, *pictures] if pictures else call.prompt
    body |= {
        "model": call.model_id,
        "messages": [*call.earlier_messages, {"role": "user", "content": content}],
    }
    body |= {"stream": True, "stream_options": {"include_usage": True}} | extra
    return {name: value for name, value in body.items() if value is not None}


def _data_url(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def complete(provider: Provider, call: Call) -> Reply:
    """The model's answer. Anything else raises a FaultError."""
    key, limit = api_key(provider), provider["timeout_s"]
    deadline, completion, response, streamed = time.monotonic() + limit, Completion(), None, True
    try:
        response = send(provider, key, "/chat/completions", limit, request_body(call, provider["dialect"]))
        with response:
            # Keep-alive bytes restart the read time-out, so the deadline needs a clock of its own.
            clock = threading.Timer(deadline - time.monotonic(), _hang_up, [response])
            clock.start()
            try:
                streamed = _receive(response, completion)
            finally:
                clock.cancel()
    except (*BROKEN_LINK, *BROKEN_REPLY) as error:
        # An answer that had finished is kept, though the usage that follows it was lost.
        if not completion.finish and not completion.error:
            late = time.monotonic() >= deadline
            detail = f"no whole reply within {limit:g} s" if late else quoted(_cause(error), key)
            may_be_billed = late or response is not None
            raise FaultError(Action.RETRY, detail, cost_usd=None if may_be_billed else 0) from None
    assert response is not None
    if completion.error:
        answer = answer_in(completion.error, response.status_code, response.headers, key)
        return replace(answer, usage=completion.usage, cost_usd=completion.cost_usd or answer.cost_usd)
    if response.headers.get("X-OpenRouter-Cache-Status", "").upper() == "HIT":
        raise FaultError(Action.RETRY, "the server replayed an answer from its cache")
    return completion.reply(streamed)


def _receive(response: requests.Response, completion: Completion) -> bool:
    """Read the body into `completion`, and say whether it was a stream."""
    chunks = _chunks(response)
    if response.status_code != 200:
        completion.error = response.reason or "no reason given"
        body = b"".join(chunks).decode(errors="replace")
        completion.error = body.strip() or completion.error
        parsed = json.loads(body)
        completion.error = parsed.get("error") or parsed or completion.error
        return False
    first = next((chunk.lstrip() for chunk in chunks if chunk.strip()), b"")
    if first.startswith(b"{"):
        completion.add(json.loads(b"".join([first, *chunks]).decode(errors="replace")))
        return False
    for event in events(chain([first], chunks)):
        completion.add(event)
        if completion.error:
            break
    return True


def _chunks(response: requests.Response) -> Iterator[bytes]:
    size = 0
    while chunk := response.raw.read1(2**16, decode_content=True):
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise FaultError(Action.LEAVE, f"the reply passed {MAX_REPLY_BYTES // 2**20} MiB", cost_usd=None)
        yield chunk


def _hang_up(response: requests.Response) -> None:
    with suppress(OSError, ValueError, RuntimeError):  # It may just have closed.
        response.raw.shutdown()


def _cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"{type(error).__name__}: {error}"
