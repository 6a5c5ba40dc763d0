"""What LiteLLM's proxy and llama.cpp's server really send."""

from dataclasses import replace

import pytest

from benchproof.core.errors import StudyError
from support.calls import calls
from support.server import Raw, error, stream

[CALL] = calls(1)


def test_a_reply_from_litellms_cache_is_asked_for_afresh(connect, server):
    replayed = Raw(stream("old").pieces, headers={"x-litellm-cache-key": "eadf"})
    server.respond = lambda request: "new" if request.body.get("cache") == {"no-cache": True} else replayed
    with connect() as client:
        assert (client.ask(CALL).text, len(server.requests)) == ("new", 2)


def test_an_outage_of_litellms_database_is_waited_out(connect, server):
    server.script(error(503, "Please retry shortly.", type="no_db_connection"), "fine")
    with connect() as client:
        assert client.ask(CALL).text == "fine"


def test_a_content_filter_behind_litellm_is_a_refusal(connect, server):
    server.script(
        error(400, "It was filtered.", code="400", provider_specific_fields={"code": "content_filter"})
    )
    with connect() as client:
        assert client.ask(CALL).status == "refused"


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(429, "RateLimitError", provider_specific_fields={"code": "insufficient_quota"}), "Add credit"),
        (error(429, "No deployments available - crossed budget"), "Add credit"),
        (error(400, "No connected db.", type="no_db_connection"), "what that key is allowed to do"),
    ],
)
def test_a_fault_of_the_account_behind_litellm_stops_the_run(connect, server, reply, advice):
    server.script(reply)
    with connect() as client, pytest.raises(StudyError, match=advice):
        client.ask(CALL)


@pytest.mark.parametrize(("cap", "status", "asked"), [(300, "unavailable", 2), (90, "cut_off", 1)])
def test_a_reply_that_filled_llama_cpps_context_is_not_the_models_failure(
    connect, server, cap, status, asked
):
    head = b"HTTP/1.0 200 OK\r\nServer: llama.cpp\r\n\r\n"
    server.script(Raw([head, *stream("Ninety tokens", "length").pieces], None))
    for _ in range(2):
        with connect() as client:
            reply = client.ask(replace(CALL, defaults={"max_tokens": cap}))
    assert (reply.status, len(server.requests)) == (status, asked)
    assert ("larger context" in reply.cure) == (status == "unavailable")
