import hashlib
import json
import time
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import StudyError, UnreadableError
from benchproof.llm import health
from benchproof.llm.calls import Call
from benchproof.llm.chat import request_body
from benchproof.llm.completion import events
from support.faults import PASSING
from support.server import Raw, delta, error, event, stream

MODEL = {"model": "lab:one", "label": "one"}
CALL = Call("stage", MODEL, "Hello")


def script(server, *replies):
    server.respond = lambda request: replies[min(request.number, len(replies) - 1)]


def calls(count, model="one"):
    return [Call("stage", {"model": f"lab:{model}", "label": model}, "Hi", sample=n) for n in range(count)]


def test_the_key_of_a_call_never_changes():
    # Spelt out from the documented record. A new value would make users pay again.
    text = (
        '{"attempt": 0, "provider": "lab", "repeat": 0, "request": {"images": [], "model": "one", '
        '"prompt": "Hello", "schema": null, "settings": {"temperature": 0.0}}, "sample": 0}'
    )
    assert replace(CALL, defaults={"temperature": 0}).key == hashlib.sha256(text.encode()).hexdigest()


def test_a_stored_reply_needs_no_call_key_or_address(connect, server):
    script(server, "Ünï\u2028code ✅")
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
    script(server, PASSING[fault], PASSING[fault], "fine")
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
        (error(400), "rejected"),
        (error(422), "rejected"),
        (stream("Yes", finish="eos"), "ok"),
        (Raw([delta("Yes", "stop"), b'data: {"usa']), "ok"),
        (Raw([b"\n\n", b'{"choices": [{"message": {"content": "Yes"}, "finish_reason": null}]}']), "ok"),
    ],
)
def test_an_answer_is_stored_and_not_retried(connect, server, reply, status):
    script(server, reply)
    for _ in range(2):
        with connect() as client:
            assert client.ask(CALL).status == status
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        error(401),
        error(402),
        error(403, "region"),
        error(429, type="insufficient_quota"),
        error(200, code=401),
    ],
)
def test_a_fatal_error_stops_every_later_call(connect, server, reply):
    script(server, reply)
    with connect(max_concurrency=1) as client, pytest.raises(StudyError, match="run the same command again"):
        client.map(client.ask, calls(30))
    assert len(server.requests) == 1


def test_the_key_is_sent_but_never_written(connect, server, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "sk-very-secret")
    script(server, error(400, "Your key sk-very-secret is odd \x1b[2J"))
    with connect(api_key_env="LAB_API_KEY") as client:
        assert client.ask(CALL).detail == "HTTP 400: Your key [key] is odd [2J"
    assert server.requests[0].headers["Authorization"] == "Bearer sk-very-secret"
    assert not any(b"very-secret" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_keep_alive_bytes_do_not_put_off_the_deadline(connect, server):
    script(server, Raw([b": waiting\n\n", 0.05] * 200 + stream("late").pieces))
    with connect(timeout_s=0.5, retries=0) as client:
        assert client.ask(CALL).status == "unavailable"


@pytest.mark.parametrize("header", ["seconds", "milliseconds", "date"])
def test_retry_after_is_waited_out(connect, server, header):
    headers = {
        "seconds": {"Retry-After": "1"},
        "milliseconds": {"retry-after-ms": "1000"},
        "date": {"Retry-After": formatdate(time.time() + 2.5, usegmt=True)},
    }[header]
    started = time.monotonic()
    script(server, error(429, headers=headers), "fine")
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
    script(server, error(503))
    with connect(max_concurrency=1) as client:
        assert {reply.status for reply in client.map(client.ask, calls(50))} == {"unavailable"}
    assert len(server.requests) <= health.DOWN_AFTER_FAULTS + 2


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

    script(server, "bad", stream(""), stream("ba", finish="length"), "good")
    with connect() as client:
        assert client.ask_until(CALL, read, attempts=2).status == "empty"
        outcome = client.ask_until(CALL, read, attempts=6)
    assert [attempt["status"] for attempt in outcome.attempts] == ["bad", "empty", "cut_off", "ok"]
    assert len(server.requests) == 4


def test_a_price_stands_in_for_a_cost_that_the_server_does_not_give(connect, server):
    script(server, stream("fine", cost=None))
    priced = replace(CALL, model=MODEL | {"price": {"input": 1000, "output": 2000}}, sample=1)
    with connect() as client:
        assert client.ask(CALL).cost_usd is None
        assert client.ask(priced).cost_usd == pytest.approx(10 * 0.001 + 90 * 0.002)


def test_the_budget_outlives_the_loss_of_its_ledger(connect, server):
    with connect(budget_usd=0.1) as client:
        client.map(client.ask, calls(8))
    Path("store/ledger.json").write_text("{broken")
    with connect(budget_usd=0.1) as client:
        replies = client.map(client.ask, calls(30))
    assert sum(reply.status == "over_budget" for reply in replies) == 20
    assert len(server.requests) == 10


def test_a_budget_of_nothing_allows_no_call(connect, server):
    with connect(budget_usd=0) as client:
        assert client.ask(CALL).status == "over_budget"
    assert not server.requests


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:90], lambda _: "", lambda _: "[1]", lambda text: text.replace("fine", "fire")],
)
def test_a_damaged_record_is_named_and_not_paid_for_silently(connect, server, damage):
    script(server, "fine")
    with connect() as client:
        client.ask(CALL)
    (record,) = Path("store/replies").glob("*/*")
    record.write_text(damage(record.read_text()))
    with connect() as client, pytest.raises(StudyError, match=f"{record.name} is damaged"):
        client.ask(CALL)
    assert len(server.requests) == 1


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
