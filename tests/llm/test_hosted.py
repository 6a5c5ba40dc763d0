"""Servers that behave as hosted providers' documentation and bug reports describe."""

import json
import re
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
import urllib3
from pydantic import ValidationError

from benchproof.core.config import ModelEntry
from benchproof.core.errors import StudyError
from benchproof.llm.calls import Reply
from benchproof.llm.catalogue import Catalogue
from benchproof.llm.config import ProviderEntry
from benchproof.llm.faults import Action, FaultError, answer_in
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.runtime.spending.guards import warn_of_ignored_effort
from support.calls import calls, costs_of
from support.server import Raw, delta, error, event, stream

GREEDY = {"temperature": 0, "max_tokens": 256}
NO_TEMPERATURE = [
    error(400, "Only the default (1) value is supported.", param="temperature", code="unsupported_value"),
    error(400, "`temperature` is deprecated for this model.", type="invalid_request_error"),
    error(
        400, "Provider returned error", metadata={"raw": '{"error": {"message": "Temperature must be 1"}}'}
    ),
]
WRONG_DIALECT = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
MENDABLE = [
    "Your credit balance is too low to access the API.",
    "You have reached your specified API usage limits.",
    "API key not valid. Please pass a valid API key.",
    "one is not a valid model ID",
    "This model does not support image input.",
    WRONG_DIALECT,
]


def refusing(server, field, reply):
    server.respond = lambda request: reply if field in request.body else "fine"


@pytest.mark.parametrize("refusal", NO_TEMPERATURE)
def test_a_refused_default_is_left_out_under_the_same_key_and_reported(connect, server, refusal):
    refusing(server, "temperature", refusal)
    for _ in range(2):
        with connect(retries=0) as client:
            assert [client.ask(call).text for call in calls(3, defaults=GREEDY)] == ["fine"] * 3
    assert ["temperature" in request.body for request in server.requests] == [True, False, False, False]
    costs = costs_of(client)
    assert costs.tables["costs"]["settings_left_out"].item() == "temperature"
    assert re.fullmatch(r"Replies were collected on [\d-]{10} \(UTC\) from one\.", costs.methods[0])
    assert costs.methods[1:] == costs.limits
    assert "3 calls used the server's own temperature" in costs.limits[0]


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("max_tokens", WRONG_DIALECT),
        ("response_format", "This response_format type is unavailable now"),
        ("stream_options", "Unknown parameter: stream_options"),
    ],
)
def test_no_field_that_the_user_never_asked_for_stops_a_model(connect, server, field, message):
    refusing(server, field, error(400, message))
    with connect() as client:
        assert client.ask(replace(calls(1, defaults=GREEDY)[0], schema={"properties": {}})).text == "fine"
    assert 256 in server.requests[-1].body.values()


@pytest.mark.parametrize(
    ("field", "refusal", "cure"),
    [
        ("temperature", NO_TEMPERATURE[0], "Change or remove `temperature` for one"),
        ("max_tokens", error(400, WRONG_DIALECT), "Set `dialect: openai`"),
    ],
)
def test_a_refused_value_of_the_users_stops_that_model_with_the_cure(connect, server, field, refusal, cure):
    refusing(server, field, refusal)
    with connect() as client:
        replies = [client.ask(call) for call in calls(9, **{field: 2}) + calls(1, "other")]
    assert [reply.status for reply in replies] == ["unavailable"] * 9 + ["ok"]
    assert len(server.requests) == 2
    assert cure in costs_of(client).gaps[0]


@pytest.mark.parametrize(
    "fault",
    [
        *(error(400, message) for message in MENDABLE),
        error(400, "Words that no provider has used yet"),
        error(400, metadata={"error_type": "token_limit_exceeded"}),
        Raw([b'[{"error": {"code": 400, "details": [{"reason": "API_KEY_INVALID"}]}}]'], 400),
        error(429, details={"error_code": "enforced_spend_limit_reached"}),
    ],
)
def test_a_fault_of_the_account_or_settings_is_filled_once_it_is_mended(connect, server, fault):
    server.script(fault)
    with connect(retries=50) as client, suppress(StudyError):
        assert client.ask(calls(1, max_tokens=9)[0]).cure
    assert len(server.requests) == 1
    server.script("fine")
    with connect() as client:
        assert client.ask(calls(1, max_tokens=9)[0]).text == "fine"


@pytest.mark.parametrize("message", [*MENDABLE, "Unsupported value: 'temperature' does not support 0"])
def test_such_a_fault_that_the_release_stored_as_rejected_is_asked_again(connect, server, message):
    (call,) = calls(1)
    Store(Path("store")).put(call, Reply("rejected", detail=f"HTTP 400: {message}", cost_usd=0), "study")
    for _ in range(2):
        with connect() as client:
            assert client.ask(call).status == "ok"
    assert len(server.requests) == 1


def test_an_unexplained_rejection_stands_once_the_model_answers_other_calls(connect, server):
    server.respond = lambda request: error(400) if request.number == 0 else time.sleep(0.3) or "fine"
    for _ in range(2):
        with connect() as client:
            assert sorted(reply.status for reply in client.map(client.ask, calls(3))) == [
                "ok",
                "ok",
                "rejected",
            ]
    assert len(server.requests) == 3


@pytest.mark.parametrize("message", ["This model is not available in your region.", "Forbidden"])
def test_a_403_about_one_model_stops_no_other(connect, server, message):
    server.respond = lambda request: error(403, message) if request.model == "one" else "fine"
    with connect() as client:
        assert [client.ask(call).status for call in calls(1) + calls(1, "other")] == ["unavailable", "ok"]
    assert message in costs_of(client).gaps[0]


@pytest.mark.parametrize("kind", ["max_tokens_exceeded", "context_length_exceeded"])
def test_text_before_an_error_in_mid_stream_is_kept(connect, server, kind):
    failure = {
        "code": 400,
        "message": "Provider returned error",
        "metadata": {"error_type": kind, "raw": "Too long"},
    }
    server.script(Raw([delta("All of it"), event({"error": failure})]))
    with connect() as client:
        reply = client.ask(calls(1)[0])
    assert (reply.status, reply.text, reply.detail) == ("cut_off", "All of it", "HTTP 400: Too long")


def test_the_finish_reason_is_stored(connect, server):
    server.script(stream("Yes", finish="repetition"))
    with connect() as client:
        client.ask(calls(1)[0])
    assert Store(Path("store")).get(calls(1)[0].key).finish == "repetition"


@pytest.mark.parametrize(
    ("listed", "model", "is_accepted"),
    [
        ({"id": "models/gemini-x"}, "gemini-x", True),
        ({"id": "models/gemini-x"}, "gemini-y", False),
        ({"id": "gpt-x", "lifecycle_status": "generally-available"}, "my-deployment", True),
        ({"id": "lab/one"}, "@preset/mine", True),
        ({"id": "lab/one"}, "lab/one@preset/mine", True),
        ({"id": "lab/one"}, "lab/two@preset/mine", False),
    ],
)
def test_ids_that_a_provider_takes_but_does_not_list(connect, server, listed, model, is_accepted):
    server.pages = {"/v1/models": {"data": [listed]}}
    catalogue = Catalogue(connect().run.providers["lab"], "")
    assert (catalogue.objection(model, sends_images=False) is None) == is_accepted


def test_the_default_cap_is_named_when_it_bites(connect, server):
    server.script(stream("", finish="length"))
    with connect() as client:
        client.map(client.ask, calls(2, defaults=GREEDY) + calls(1, "own", defaults=GREEDY, max_tokens=9))
    (limit,) = costs_of(client).limits
    assert limit.startswith("The default cap of 256 tokens cut off 2 answers by one. It reasons")


@pytest.mark.parametrize(("context", "cut"), [(200, 6), (600, 3), (4096, 0)])
def test_a_cut_prompt_is_a_warning(connect, server, context, cut):
    def respond(request):
        tokens = min(context, len(request.prompt) // 4)
        return stream("A", usage={"prompt_tokens": tokens, "completion_tokens": 1})

    server.respond = respond
    with connect() as client:
        client.map(client.ask, [replace(calls(1)[0], prompt="word " * n) for n in range(100, 800, 100)] * 2)
        client.ask(replace(calls(1)[0], prompt="word " * 5))
    expected = [f"The server seems to have cut {cut} prompts to one short, at {context} tokens"] * bool(cut)
    assert [limit.partition(".")[0] for limit in costs_of(client).limits] == expected


def test_a_reply_holds_no_key_and_nothing_that_a_file_cannot(connect, server, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", key := "sk-very-secret")
    about = {"model": f"m\ud83d{key}", "usage": {"note": key}}
    pieces = [
        delta("a\0b sk-very"),
        b"data: " + json.dumps(about).encode() + b"\n\n",
        delta("-secret", "stop"),
    ]
    server.script(Raw(pieces))
    with connect(api_key_env="LAB_API_KEY") as client:
        assert client.ask(calls(1)[0]).text == "ab [key]"
    assert costs_of(client).tables["costs"]["served_models"].item() == "m\ufffd[key]"
    assert not any(key.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "pasted", ["sk-or-v1-0a1b", "gsk_a1B2c3D4e5F6g7H8i9", "AIzaSyA1b2C3_d4E5f6G7_h8I9j0", "fe12" * 8]
)
def test_a_key_is_not_taken_for_its_variable(server, pasted):
    with pytest.raises(ValidationError, match="never the key itself"):
        ProviderEntry(**server.provider(api_key_env=pasted))
    assert ProviderEntry(**server.provider(api_key_env="AZURE_OPENAI_GPT4O_EASTUS2_API_KEY"))


def test_a_bug_of_ours_is_not_retried_as_the_servers_fault(connect, server, monkeypatch):
    monkeypatch.setattr(urllib3.HTTPResponse, "read1", None)
    with connect() as client, pytest.raises(TypeError):
        client.ask(calls(1)[0])
    assert len(server.requests) == 1


def gemini_error(status, message, **fields):
    return Raw([json.dumps([{"error": {"code": status, "message": message, **fields}}]).encode()], status, {})


def test_geminis_empty_credit_stops_the_run(connect, server):
    server.respond = lambda request: gemini_error(429, "Your prepayment credits are depleted.")
    with connect() as client, pytest.raises(StudyError, match="Add credit"):
        client.ask(calls(1)[0])
    assert len(server.requests) == 1


def test_geminis_wait_is_read_from_the_body():
    details = [{"@type": "QuotaFailure"}, {"@type": "RetryInfo", "retryDelay": "34.5s"}]
    with pytest.raises(FaultError) as raised:
        answer_in({"message": "You exceeded your current quota.", "details": details}, 429, {}, "", [])
    assert (raised.value.action, raised.value.wait_s) == (Action.SLOW_DOWN, 34.5)


def test_a_schema_that_gemini_refuses_is_left_out_and_the_key_stays(connect, server):
    refusal = gemini_error(
        400, "generation_config.response_schema.properties[rating].enum: only allowed for STRING"
    )
    refusing(server, "response_format", refusal)
    call = replace(calls(1)[0], schema={"properties": {"rating": {"enum": [1, 2]}}})
    with connect() as client:
        assert client.ask(call).left_out == ["response_format"]
    assert Store(Path("store")).get(call.key).status == "ok"


def test_llama_cpp_without_vision_is_not_asked_again(connect, server):
    server.respond = lambda request: error(
        500, "image input is not supported - hint: mmproj", type="server_error"
    )
    with connect() as client:
        assert "takes pictures" in client.ask(calls(1)[0]).cure
    assert len(server.requests) == 1


@pytest.mark.parametrize(("host", "is_warned"), [("api.anthropic.com", True), ("example.org", False)])
def test_an_effort_that_anthropic_would_ignore_is_warned_of(capsys, host, is_warned):
    run = Run("run", "study", "store", None, False, {"lab": {"base_url": f"https://{host}/v1"}})
    warn_of_ignored_effort(run, [ModelEntry(model="lab:claude", reasoning_effort="high")])
    assert ("ignores reasoning_effort" in capsys.readouterr().err) == is_warned
