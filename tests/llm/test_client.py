import errno
import fcntl
import hashlib
import json
import os
import time
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import StudyError, UnreadableError
from benchproof.llm import health
from benchproof.llm.calls import Call, Reply
from benchproof.llm.chat import request_body
from benchproof.llm.completion import events
from benchproof.llm.store import Store
from support.calls import calls
from support.faults import PASSING
from support.server import Raw, delta, error, event, stream

MODEL = {"model": "lab:one", "label": "one"}
CALL = Call("stage", MODEL, "Hello")


def test_the_key_of_a_call_never_changes():
    # Spelt out from the documented record. A new value would make users pay again.
    text = (
        '{"attempt": 0, "provider": "lab", "repeat": 0, "request": {"images": [], "model": "one", '
        '"prompt": "Hello", "schema": null, "settings": {"temperature": 0.0}}, "sample": 0}'
    )
    assert replace(CALL, defaults={"temperature": 0}).key == hashlib.sha256(text.encode()).hexdigest()


def test_a_stored_reply_needs_no_call_key_or_address(connect, server):
    server.script("Ünï\u2028code ✅")
    with connect() as client:
        assert client.ask(CALL).text == "Ünï\u2028code ✅"
    with connect(base_url="http://127.0.0.1:9/v1", api_key_env="UNSET_API_KEY") as client:
        assert client.ask(replace(CALL, model=MODEL | {"label": "renamed"})).text == "Ünï\u2028code ✅"
    assert len(server.requests) == 1


@pytest.mark.parametrize("change", [{"sample": 1}, {"attempt": 1}, {"repeat": 1}, {"images": [b"\x89PNG"]}])
def test_another_number_or_picture_is_a_new_call(connect, server, change):
    with connect() as client:
        client.map(client.ask, [CALL, replace(CALL, **change), CALL, CALL])
    assert len(server.requests) == 2


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_and_never_stored(connect, server, fault):
    server.script(PASSING[fault], PASSING[fault], "fine")
    with connect(retries=0) as client:
        assert client.ask_until(CALL, str, attempts=3).attempts == []
        assert client.has_gaps
    assert not list(Path("store").glob("re*/*/*"))
    with connect() as client:
        assert client.ask(CALL).text == "fine"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (stream(""), "empty"),
        (stream("", finish="length"), "cut_off"),
        (stream("No.", finish="content_filter"), "refused"),
        (Raw([event({"choices": [{"delta": {"refusal": "No."}, "finish_reason": "stop"}]})]), "refused"),
        (error(403, "flagged", metadata={"reasons": ["violence"]}), "refused"),
        (error(400, metadata={"error_type": "content_policy_violation"}), "refused"),
        (error(400, metadata={"error_type": "max_tokens_exceeded"}), "cut_off"),
        (error(400, "This model's maximum context length is 8 tokens. Lower max_tokens."), "rejected"),
        (error(400, "Output data may contain inappropriate content."), "refused"),
        (error(413), "rejected"),
        (error(422, "Could not process image"), "rejected"),
        (error(403, "Request blocked by a guardrail: credit card number detected"), "rejected"),
        (stream("Ye", finish="model_length"), "cut_off"),
        (stream("Yes yes yes", finish="repetition"), "cut_off"),
        (stream("Yes", finish="a_reason_of_tomorrow"), "cut_off"),
        (stream("Yes", finish="RECITATION"), "refused"),
        (stream("Yes", finish="content_filter: PROHIBITED_CONTENT"), "refused"),
        (stream("Yes", finish="eos"), "ok"),
        (Raw([delta("Yes", "stop"), b'data: {"usa']), "ok"),
        (Raw([b"\n\n", b'{"choices": [{"message": {"content": "Yes"}, "finish_reason": null}]}']), "ok"),
    ],
)
def test_an_answer_is_stored_and_not_retried(connect, server, reply, status):
    server.script(reply)
    for _ in range(2):
        with connect() as client:
            assert client.ask(CALL).status == status
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        error(401),
        error(402),
        error(403, "Key limit exceeded"),
        error(429, type="insufficient_quota"),
        error(200, code=401),
    ],
)
def test_a_fatal_error_stops_every_later_call(connect, server, reply):
    server.script(reply)
    with connect(max_concurrency=1) as client, pytest.raises(StudyError, match="run the same command again"):
        client.map(client.ask, calls(30))
    assert len(server.requests) == 1


def test_the_key_is_sent_but_never_written(connect, server, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "sk-very-secret")
    server.script(error(413, "Your key sk-very-secret is odd \x1b[2J"))
    with connect(api_key_env="LAB_API_KEY") as client:
        assert client.ask(CALL).detail == "HTTP 413: Your key [key] is odd [2J"
    assert server.requests[0].headers["Authorization"] == "Bearer sk-very-secret"
    assert not any(b"very-secret" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        Raw([b": waiting\n\n", 0.05] * 200 + stream("late").pieces),
        Raw([b"HTTP/1.1 200 OK\r\nX-Slow: ", *[b"x", 0.05] * 200, b"\r\n\r\n", *stream("late").pieces], None),
    ],
    ids=["body", "headers"],
)
def test_trickled_bytes_do_not_put_off_the_deadline(connect, server, reply):
    server.script(reply)
    with connect(timeout_s=0.5, retries=0) as client:
        assert client.ask(CALL).detail == "no whole reply within 0.5 s"


@pytest.mark.slow
@pytest.mark.parametrize("header", ["seconds", "milliseconds", "date"])
def test_retry_after_is_waited_out(connect, server, header):
    headers = {
        "seconds": {"Retry-After": "1"},
        "milliseconds": {"retry-after-ms": "1000"},
        "date": {"Retry-After": formatdate(time.time() + 2.5, usegmt=True)},
    }[header]
    started = time.monotonic()
    server.script(error(429, headers=headers), "fine")
    with connect() as client:
        assert client.ask(CALL).text == "fine"
    assert server.requests[1].arrived - started >= 1


def test_a_retired_model_is_dropped_and_the_others_go_on(connect, server):
    server.respond = lambda request: error(404) if request.model == "gone" else "fine"
    with connect(max_concurrency=1) as client:
        replies = client.map(client.ask, calls(20, "gone") + calls(5))
    assert [reply.status for reply in replies] == ["unavailable"] * 20 + ["ok"] * 5
    assert len(server.requests) <= 2 + 5


def test_a_model_that_is_down_is_left_alone(connect, server, monkeypatch):
    monkeypatch.setattr(health, "OTHERWISE_DOWN_AFTER_S", 0)
    server.script(error(503))
    with connect(max_concurrency=1) as client:
        assert {reply.status for reply in client.map(client.ask, calls(50))} == {"unavailable"}
    assert len(server.requests) <= health.DOWN_AFTER_FAULTS + 2


@pytest.mark.slow
def test_concurrency_eases_off_under_429s(connect, server):
    def respond(request):
        if server.flying > 4:
            return error(429)
        time.sleep(0.05)
        return "fine"

    server.respond = respond
    with connect(max_concurrency=32, retries=20) as client:
        assert {reply.text for reply in client.map(client.ask, calls(120))} == {"fine"}
    assert len(server.requests) < 120 + 80


def test_unreadable_replies_are_asked_again_up_to_the_limit(connect, server):
    def read(text):
        if text != "good":
            raise UnreadableError("bad")
        return text

    server.script("bad", stream(""), stream("ba", finish="length"), "good")
    with connect() as client:
        assert client.ask_until(CALL, read, attempts=2).status == "empty"
        outcome = client.ask_until(CALL, read, attempts=6)
    assert [attempt["status"] for attempt in outcome.attempts] == ["bad", "empty", "cut_off", "ok"]
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:90], lambda _: "", lambda _: "[1]", lambda text: text.replace("fine", "fire")],
)
def test_all_damaged_records_are_named_at_once_and_none_is_paid_for_silently(connect, server, damage):
    server.script("fine")
    with connect() as client:
        client.map(client.ask, calls(3))
    *damaged, whole = (Store(Path("store")).find(call.key) for call in calls(3))
    for record in damaged:
        record.write_text(damage(record.read_text()))
    with connect() as client, pytest.raises(StudyError) as raised:
        client.ask(calls(1)[0])
    assert all(f"{record} is damaged" in str(raised.value) for record in damaged)
    assert whole.name not in str(raised.value)
    assert len(server.requests) == 3


def test_a_claim_looks_past_what_nfs_has_cached(tmp_path, monkeypatch):
    """NFS repeats "no such file" until the folder is opened, as nfs(5) describes under lookupcache."""
    store, absent, exists, open_path = Store(tmp_path), set(), Path.exists, os.open

    def cached(path):
        absent.update([] if exists(path) else [path])
        return path not in absent

    def revalidating(path, *flags):
        absent.difference_update([file for file in absent if file.parent == path])
        return open_path(path, *flags)

    monkeypatch.setattr(Path, "exists", cached)
    monkeypatch.setattr(os, "open", revalidating)
    assert store.get(CALL.key) is None
    store.put(CALL, Reply("ok", "from another node"), "study")
    assert store.get(CALL.key) is None
    with store.claim(CALL.key):
        assert store.get(CALL.key).text == "from another node"


def test_a_file_system_without_locks_is_named(connect, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with pytest.raises(StudyError, match="has no file locks"):
        connect()


def test_each_dialect_gets_its_own_field_names():
    model = MODEL | {
        "max_tokens": 9,
        "reasoning_effort": "low",
        "routing": {"only": ["a"]},
        "temperature": None,
    }
    call = replace(CALL, model=model, defaults={"temperature": 1})
    assert request_body(call, "openai")["max_completion_tokens"] == 9
    routed = request_body(call, "openrouter")
    assert (routed["reasoning"], routed["provider"], routed["max_tokens"]) == (
        {"effort": "low"},
        {"only": ["a"]},
        9,
    )
    assert "temperature" not in routed


@given(st.lists(st.text(), max_size=4), st.integers(1, 30), st.sampled_from([b"\n", b"\r\n"]))
def test_events_survive_any_split_of_the_bytes(texts, size, newline):
    lines = [b": ping", b""]
    for text in texts:
        lines += [b'data: {"text":', b"data: " + json.dumps(text, ensure_ascii=False).encode() + b"}", b""]
    body = newline.join([*lines, b"data: [DONE]", b"", b"data: rubbish"])
    chunks = [body[start : start + size] for start in range(0, len(body), size)]
    assert [each["text"] for each in events(chunks)] == texts
