"""What the user is shown of the calls that failed."""

import re
from pathlib import Path

from benchproof.core.errors import UnreadableError
from benchproof.llm.store import Store
from support.calls import calls, costs_of
from support.server import stream


def test_failed_attempts_are_counted_and_open_to_view(connect, server):
    def read(text):
        if "<svg" not in text:
            raise UnreadableError("no_svg", "it holds no SVG")

    server.script("I would rather not.", stream("Let me", finish="length"), "<svg/>")
    with connect() as client:
        assert client.ask_until(calls(1)[0], read, attempts=3).status == "ok"
    costs = costs_of(client)
    assert re.fullmatch(r"2 calls gave an unusable reply.*: 1 cut off and 1 no svg\.", costs.notes[-1])
    assert costs.tables["costs"].select("calls", "failed_calls").row(0) == (3, 2)
    shown = {sample.name: [case.texts["Reply"] for case in sample.cases] for sample in costs.samples}
    assert shown == {"failed_no_svg": ["I would rather not."], "failed_cut_off": ["Let me"]}


def test_a_sample_of_failures_spans_the_models_and_says_where_the_rest_are(connect, server):
    server.script(stream(""))
    with connect() as client:
        client.map(client.ask, calls(20) + calls(1, "two"))
    costs = costs_of(client)
    (sample,) = costs.samples
    assert (len(sample.cases), sample.total, sample.rest) == (6, 21, "failed_calls.csv")
    assert {case.title for case in sample.cases} == {"one, stage", "two, stage"}
    assert sample.cases[0].texts["Reply"] == "(It has no text.)"
    listed = costs.tables["failed_calls"]
    assert [Store(Path("store")).get(key).status for key in listed["key"]] == ["empty"] * 21
