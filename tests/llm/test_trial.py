"""A judge is tried before the bulk of the answers is paid for."""

from dataclasses import replace

import pytest

from benchproof.llm.client import Client
from benchproof.llm.health import start_progress
from benchproof.llm.store import Store
from benchproof.llm.trial import new_trial
from support.calls import calls, costs_of
from support.server import error

ANSWERS = calls(100, "painter", "grid_draw")
(JUDGE,) = calls(1, "judge", "grid_judge")


@pytest.fixture
def draw(connect):
    def run_study():
        run = connect(retries=0).run
        store = Store(run.store)

        def preflight():
            with run.state() as state:
                state["trials"] = {"grid": new_trial({"grid_draw": len(ANSWERS)}, {JUDGE.kind: "judge"})}
            start_progress(run, 0)

        def first_calls(_):
            drawn = [call for call in ANSWERS if (reply := store.get(call.key)) and reply.text]
            ratings = [replace(JUDGE, prompt=call.key) for call in drawn]
            return [call for call in ratings if not store.find(call.key)][:1]

        with Client(run, preflight, first_calls) as client:
            client.map(client.ask, ANSWERS)
        return costs_of(client)

    return run_study


def asked(server, model):
    return sum(request.model == model for request in server.requests)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["It does not support images", "Words unknown", "Could not process image"])
def test_a_judge_that_cannot_work_holds_back_the_bulk(draw, server, fault):
    server.respond = lambda request: error(400, fault) if request.model == "judge" else "a drawing"
    (gap,) = draw().gaps
    assert gap.startswith(
        f"The run held back 85 calls, because judge could not judge the first answers (HTTP 400: {fault}"
    )
    assert asked(server, "painter") == 15

    server.script("fine")
    assert not draw().gaps
    assert asked(server, "painter") == 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("drawing", "rating", "tries"), [("a drawing", "5", 1), ("a drawing", error(503), 1), ("", "5", 0)]
)
def test_nothing_else_holds_it_back(draw, server, drawing, rating, tries):
    server.respond = lambda request: rating if request.model == "judge" else drawing
    assert not draw().gaps
    assert (asked(server, "painter"), asked(server, "judge")) == (100, tries)
