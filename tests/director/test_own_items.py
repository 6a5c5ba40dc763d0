"""A user's own items, in each form that they may take."""

import json
import re

import pytest

from benchproof.core.answers import Answer, Check
from benchproof.core.errors import StudyError
from benchproof.director import exact, suite
from benchproof.director.checks import rubric_of
from benchproof.director.item_files import notes_on
from benchproof.graders.language import keyword, rules
from benchproof.graders.protocol import Question

YAML = """
- id: 007
  task: support
  prompt: How long?
  checks:
    - {name: price, contains: 4.50}
    - {name: reply, equals: no}
    - {name: receipt, criterion: A receipt is needed.}
"""
CHECKS = (
    '[{"name": "price", "contains": 4.50}, {"name": "reply", "equals": "no"}, '
    '{"name": "receipt", "criterion": "A receipt is needed."}]'
)
ITEM = f'{{"id": "007", "task": "support", "prompt": "How long?", "checks": {CHECKS}}}'
FORMS = {
    "items.json": f"[{ITEM}]",
    "wide.csv": "Our rubric\n\nID;Task;Prompt;Name;Contains;Equals;Criterion\n"
    "007;support;How long?;price;4.50;;\n;;;reply;;no;\n007;;;receipt;;;A receipt is needed.\n",
    "long.csv": "item,task,prompt,check,kind,target\n007,support,How long?,price,Contains,4.50\n"
    "007,support,How long?,reply,equals,no\n007,support,How long?,receipt,criterion,A receipt is needed.\n",
    "items.jsonl": ITEM.replace("4.50", '"4.50"'),
}


def load(folder, name, text):
    (folder / name).write_text(text)
    return suite.load([folder / name])


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_items_with_their_text_as_typed(tmp_path, name):
    (item,) = load(tmp_path, "items.yaml", YAML)
    assert (item.id, [check.target for check in item.checks]) == (
        "007",
        ["4.50", "no", "A receipt is needed."],
    )
    assert load(tmp_path, name, FORMS[name]) == [item]


def test_a_column_that_is_not_used_is_named(tmp_path):
    (item,) = load(tmp_path, "items.csv", "id,prompt,contains,number,owner\na,How long?,days,30,Sam\n")
    assert [check.name for check in item.checks] == ["contains", "number"]
    assert list(notes_on(tmp_path / "items.csv")) == ["Columns of items.csv that were not used: owner."]


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ([{"kind": "contain", "target": "x"}], "its kind is 'contain'. Write one of: equals"),
        ([{"contain": "x"}], "item 1 (a): check 1: a check takes one of equals"),
        ([{"contains": "x"}, {"pattern": "(x"}], "check 2: pattern cannot use '(x': it is not a regular"),
        ([{"number": "many"}], "number cannot use 'many'"),
        ([{"contains": ["x", "y"]}], "it takes one text"),
        ([{"criterion": None}], "its criterion is empty"),
        ([{"contains": "x", "wieght": 2}], "check 1.wieght: Extra inputs"),
        ([{"name": "n", "contains": "x"}, {"name": "n", "equals": "y"}], "two checks are called n"),
        (["contains x"], "write a check as"),
    ],
)
def test_a_bad_check_is_refused_with_its_place_and_cause(tmp_path, checks, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        load(tmp_path, "items.json", json.dumps([{"id": "a", "prompt": "?", "checks": checks}]))


def test_deep_nesting_and_a_missing_function_are_refused(tmp_path):
    with pytest.raises(StudyError, match="nested more than"):
        load(tmp_path, "deep.yaml", "[" * 500 + "]" * 500)
    (tmp_path / "mine.py").write_text("def other(answer): ...")
    load(tmp_path, "items.yaml", "- {id: a, prompt: Why, checks: [{python: 'mine.py:grade'}]}")
    with pytest.raises(StudyError, match="has no function grade"):
        suite.dependencies([tmp_path / "items.yaml"])


def test_a_pattern_that_runs_away_leaves_a_status_and_no_score(tmp_path, monkeypatch):
    monkeypatch.setattr("benchproof.graders.pattern.TIME_LIMIT_S", 0.02)
    items = load(tmp_path, "items.yaml", "- {id: a, prompt: Why, checks: [{pattern: '^(a|aa)+$'}]}")
    ruled, _ = exact.examine(rubric_of(items, [Answer("a" * 80 + "!", item="a")]), {}, True, {})
    assert [grade[:4] for grade in ruled.values()] == [(None, "", "scorer_failed", "timeout")]


@pytest.mark.parametrize(
    ("criterion", "text", "scores"),
    [
        ("A receipt is needed.", "A receipt is needed.", (1, 1)),
        ("A receipt is needed.", "It is not true that a receipt is needed.", (1, None)),
        ("Says that delivery is free.", "Bring proof.", (0, None)),
        ("Does not promise a refund.", "We promise a refund.", (None, None)),
        ("is correct", "That is correct.", (None, None)),
    ],
)
def test_word_matchers_abstain_on_a_criterion_that_they_cannot_read(criterion, text, scores):
    asked = [Question(Answer(text), Check("criterion", criterion))]
    assert (keyword.grade(asked)[0].score, rules.grade(asked)[0].score) == scores
