"""One try at one call, on any OpenAI-compatible server."""

import base64
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import requests

from benchproof.llm.calls import Call, Provider, Reply
from benchproof.llm.completion import Completion, events, parsed
from benchproof.llm.faults import CONTEXT_FULL, Action, FaultError, answer_in, quoted
from benchproof.llm.keys import api_key
from benchproof.llm.request import BROKEN_LINK, TimedRequest, never_connected

MAX_REPLY_BYTES = 128 * 2**20
# A gateway gave up waiting, and the model behind it may have gone on.
GATEWAY_TIMEOUTS = {504, 524}


def request_body(call: Call, dialect: str, left_out: Collection[str] = ()) -> dict[str, Any]:
    body = call.settings
    extra, body["provider"] = body.pop("extra", {}), body.pop("routing", None)
    if dialect == "openai" or "max_tokens" in left_out:
        body["max_completion_tokens"] = body.pop("max_tokens", None)
    if dialect == "openrouter" and (effort := body.pop("reasoning_effort", None)):
        body["reasoning"] = {"effort": effort}
    if dialect == "openrouter":  # It would otherwise cut the middle out of a long prompt.
        body["plugins"] = [{"id": "context-compression", "enabled": False}]
    if call.schema:
        schema = {"name": "answer", "strict": True, "schema": call.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    pictures = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in call.images]
    content = [{"type": "text", "text": call.prompt}, *pictures] if pictures else call.prompt
    body["model"] = call.model_id
    body["messages"] = [*call.earlier_messages, {"role": "user", "content": content}]
    if "stream" not in left_out:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    body = {name: value for name, value in body.items() if name not in left_out} | extra
    return {name: value for name, value in body.items() if value is not None}


def _data_url(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def complete(provider: Provider, call: Call, left_out: Collection[str], is_afresh: bool = False) -> Reply:
    """The model's answer. Anything else raises a FaultError."""
    key, limit = api_key(provider), provider["timeout_s"]
    body, completion, broke = request_body(call, provider["dialect"], left_out), Completion(), None
    body |= {"cache": {"no-cache": True}} if is_afresh else {}  # Only LiteLLM takes this.
    with TimedRequest(provider, key, limit) as request:
        try:
            _receive(request.open("/chat/completions", body), completion)
        except Exception as error:
            # Once the clock has hung up, a read fails in whatever way.
            if not isinstance(error, BROKEN_LINK) and not request.is_late:
                raise
            broke = error
    if request.response is not None and completion.error:
        return _despite_error(completion, request.response, key, fields=body.keys() - {"model", "messages"})
    # An answer that had finished is kept, though the usage that follows it was lost.
    if not completion.finish and (broke or request.is_late):
        late = f"no whole reply within {limit:g} s"
        detail = quoted(_cause(broke), key) if broke and not request.is_late else late
        billed = None if never_connected(broke) else completion.so_far(key)
        raise FaultError(Action.RETRY, detail, billed=billed)
    assert request.response is not None
    headers = request.response.headers
    if "X-LiteLLM-Cache-Key" in headers and not is_afresh:
        return complete(provider, call, left_out, is_afresh=True)
    if "X-LiteLLM-Cache-Key" in headers or headers.get("X-OpenRouter-Cache-Status", "").upper() == "HIT":
        raise FaultError(Action.RETRY, "the server replayed an answer from its cache")
    reply = completion.reply(key)
    # Elsewhere a reply that stops short of the cap may have spent the rest on uncounted thinking.
    is_short = reply.tokens and reply.tokens[1] < body.get("max_tokens", body.get("max_completion_tokens", 0))
    if reply.status == "cut_off" and is_short and headers.get("Server") == "llama.cpp":
        raise FaultError(Action.LEAVE, f"{CONTEXT_FULL} in mid-reply", billed=reply)
    return reply


def _despite_error(completion: Completion, response: requests.Response, key: str, fields: set[str]) -> Reply:
    so_far = completion.so_far(key)
    began = bool(so_far.text or so_far.reasoning or so_far.usage)
    try:
        status, detail = answer_in(completion.error, response.status_code, response.headers, key, fields)
    except FaultError as fault:
        # A model that thinks in silence has cost money before its stream shows a word.
        unseen = completion.streamed or response.status_code in GATEWAY_TIMEOUTS
        fault.billed = so_far if began or (unseen and fault.action is Action.RETRY) else None
        raise
    if not began and status != "cut_off":
        return Reply(status, detail=detail, cost_usd=0)
    return replace(so_far, status="cut_off" if status == "rejected" else status, detail=detail)


def _receive(response: requests.Response, completion: Completion) -> None:
    chunks = _chunks(response)
    if response.status_code != 200:
        # Each step may fail, and leaves the best account of the error so far.
        completion.streamed, completion.error = False, response.reason or "no reason given"
        body = b"".join(chunks)
        completion.error = body.decode(errors="replace").strip() or completion.error
        if whole := parsed(body):
            completion.error = whole["error"] if isinstance(whole.get("error"), dict) else whole
        return
    first = next((chunk.lstrip() for chunk in chunks if chunk.strip()), b"")
    if first.startswith((b"{", b"[")):
        completion.streamed = False
        completion.add(parsed(b"".join([first, *chunks])))
        return
    for event in events(chain([first], chunks)):
        completion.add(event)
        if completion.error:
            break


def _chunks(response: requests.Response) -> Iterator[bytes]:
    size = 0
    while chunk := response.raw.read1(2**16, decode_content=True):
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            detail = f"the reply passed {MAX_REPLY_BYTES // 2**20} MiB"
            raise FaultError(Action.LEAVE, detail, billed=Reply("cut_off"))
        yield chunk


def _cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"{type(error).__name__}: {error}"
