"""The bundled suite, the published pilot and a user's own items all load as the same three kinds."""

import json
import re
from collections import Counter

import pytest

from benchproof.core.errors import StudyError
from benchproof.director import suite
from benchproof.director.film import items
from benchproof.director.film.item_text import required_nouns
from benchproof.director.film.items import TASKS, PromptCraft
from benchproof.director.film.prompts import prompt
from benchproof.director.rulings import question
from benchproof.graders.language import rules

BUNDLED = suite.load(items.BUNDLED)


@pytest.fixture(scope="module")
def pilot(shared_data):
    folder = shared_data / "directorbench"
    return {item.id: item for item in suite.load([folder / "items.json"], folder / "answer_key.json")}


def test_the_bundled_suite_asks_each_frame_in_words_and_in_pixels():
    counts = Counter(item.task for item in BUNDLED)
    assert counts == {"promptcraft": 20, "shotlist": 20, "qc_judge": 30, "qc_pixels": 30}
    # One prompt serves all the pictures, so it gives nothing away.
    assert len({prompt(item) for item in BUNDLED if item.task == "qc_pixels"}) == 1
    assert len({prompt(item) for item in BUNDLED if item.task != "qc_pixels"}) == 70


def test_no_bundled_brief_requires_what_it_forbids():
    for item in BUNDLED:
        if isinstance(item, PromptCraft):
            checks = [
                question("avoids", "|".join(c.avoids), " ".join(item.mentions)) for c in item.constraints
            ]
            assert {finding.score for finding in rules.grade(checks)} == {1}, item.id


def test_the_pilot_is_sent_word_for_word(pilot, shared_data):
    published = json.loads((shared_data / "directorbench" / "items.json").read_text(encoding="utf-8"))
    assert {name: prompt(item) for name, item in pilot.items()} == {i["id"]: i["prompt"] for i in published}


def test_the_pilots_budgets_and_promises_come_from_its_text(pilot):
    lists = [item for item in pilot.values() if item.task == "shotlist"]
    assert [item.budget_s for item in lists] == [15, 15, 15, 30, 30, 20]
    assert pilot["b01"].promise == "purity you can taste."
    assert [item.id for item in lists if item.promise_is_heard] == ["b04"]
    assert all(item.promise for item in lists)


def test_the_pilots_nouns_and_constraints_come_from_its_text(pilot):
    briefs = [item for item in pilot.values() if item.task == "promptcraft"]
    assert {i.id: (sorted(i.mentions), [c.name for c in i.constraints], i.max_words) for i in briefs} == {
        "a02": (["bathroom", "bottle", "moon", "perfume"], ["no_people", "no_text"], None),
        "a03": (["car", "night"], ["interior", "no_people+single_subject"], None),
        "a06": (["candle", "room", "watch"], ["locked_off", "no_text"], None),
        "a12": (["platform", "sneaker"], ["locked_off", "single_subject"], None),
        "a14": (["chair", "hallway"], ["single_take"], 40),
        "a20": (["darkness", "match"], ["locked_off", "single_subject"], None),
    }


@pytest.mark.parametrize(
    ("brief", "nouns"),
    [
        ("10s spot: a kettle boils on a stove, warm and homely.", ["kettle", "stove"]),
        ("30s ad for a tennis racket in a sunlit arts centre.", ["racket", "centre", "sun"]),
    ],
)
def test_nouns_are_found_in_other_briefs(brief, nouns):
    assert required_nouns(brief) == nouns


def test_a_shortened_suite_keeps_pairs_whole():
    chosen = suite.select(BUNDLED, TASKS[1:3], per_task=1)
    assert [item.id for item in chosen] == ["alarm_clock", "signer_decoy", "signer_twin"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "- {id: a, task: shotlist, beat: A lake., budget: 5}",
            "item 1 (a): budget_s: Field required; budget",
        ),
        ("- {id: a, task: haiku}", "its task must be one of"),
        ("- {id: a, task: promptcraft, brief: x, constraints: [no_cats]}", "'no_cats' is not one of"),
        ("- {id: a, task: qc_judge, description: x, verdict: fail}", "FAIL needs at least one code"),
        ("- {id: a, task: qc_judge, picture: gone.png, verdict: pass}", "gone.png does not exist"),
        ("- {id: a, task: qc_judge, prompt: Inspect it.}", "set director.answer_key"),
        ("- {id: a, task: shotlist, prompt: Plan it.}", "no 'BEAT:' line"),
        ("- {id: a, task: promptcraft, brief: x}\n" * 2, "more than one item has the id 'a'"),
        ("just words", "must hold a list of items"),
    ],
)
def test_a_faulty_item_is_named_with_its_cause(tmp_path, text, message):
    (tmp_path / "items.yaml").write_text(text)
    with pytest.raises(StudyError, match=re.escape(message)):
        suite.load([tmp_path / "items.yaml"])
