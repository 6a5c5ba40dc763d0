"""A reply that goes wrong in an unusual way is neither paid for again nor lost from the books."""

from benchproof.llm.ledger import Ledger
from benchproof.llm.store import Store
from support.calls import calls
from support.server import Raw, delta, error, event, stream


def ask(connect, **settings):
    with connect(**settings) as client:
        return client.ask(calls(1)[0])


def test_an_error_after_the_answer_has_finished_does_not_lose_it(connect, server):
    server.script(Raw([delta("Whole", "stop"), event({"error": {"code": 502, "message": "lost"}})]))
    reply = ask(connect)
    assert (reply.status, reply.text, len(server.requests)) == ("ok", "Whole", 1)


def test_an_error_beside_the_finish_reason_is_retried(connect, server):
    choice = {"delta": {"content": "Half"}, "finish_reason": "stop"}
    server.script(Raw([event({"choices": [choice], "error": {"code": 502}})]), stream("Whole"))
    assert ask(connect).text == "Whole"


def test_text_that_cannot_be_read_is_charged_and_asked_for_again(connect, server):
    choice = {"delta": {"content": [{"text": {"value": "Hi"}}]}, "finish_reason": "stop"}
    server.script(Raw([event({"choices": [choice], "usage": {"cost": 0.5}})]), stream("Whole"))
    with connect(budget_usd=10) as client:
        assert client.ask(calls(1)[0]).text == "Whole"
    assert Ledger(client.run, Store(client.run.store)).account()[0] >= 0.5


def test_hiding_a_placeholder_key_does_not_hide_the_cause_of_an_error(connect, server, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "x")
    server.script(error(400, "The maximum context length is 8 tokens for key x."))
    reply = ask(connect, api_key_env="LAB_API_KEY")
    assert reply.status == "rejected"
    assert reply.detail.endswith("maximum context length is 8 tokens for key [key].")
