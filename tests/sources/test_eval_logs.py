"""The dialects and traps of logs of graded answers, and the checks that are rebuilt from them."""

import json
import zipfile

import pytest

from benchproof.sources import rules
from benchproof.sources.read import read_logs
from benchproof.sources.rules import Rule, regrade
from support.logs import inspect_log, read, said, write


def promptfoo_row(assertion, **result):
    component = {"assertion": assertion, "pass": False} | result
    return {
        "provider": {"id": "m"},
        "prompt": {"raw": "p"},
        "vars": {"city": "Paris"},
        "response": {"output": "o"},
        "success": False,
        "gradingResult": {"componentResults": [component]},
    }


def test_an_old_inspect_grader_that_failed_is_not_a_wrong_answer(tmp_path):
    scores = [
        {"value": "I", "explanation": "Grade not found in model output: hm"},
        {"value": "P"},
        {"value": True},
    ]
    answers = read(tmp_path / "run.json", inspect_log(scores, scorer="model_graded_qa")).graded
    assert answers.select("status", "score", "tool_score").rows() == [
        ("grader_failed", None, 0),
        ("ok", 0.5, 0.5),
        ("ok", 1, 1),
    ]
    assert answers.select("prompt", "judge", "kind").row(0) == ("Question 0", "m", "criterion")


def test_each_answer_has_one_score_when_a_score_has_parts(tmp_path):
    data = read(tmp_path / "run.json", inspect_log([{"value": {"x": 1, "y": 0}}, None], scorer="own"))
    assert data.scored.select("check", "status").rows() == [("own/x", "ok"), ("own/x", "error")]
    assert data.grades["kind"].count() == 0


def test_runs_are_told_apart_by_their_settings_and_a_retry_replaces_its_run(tmp_path):
    runs = [("t1", "1", "low", "I"), ("t1", "2", "low", "C"), ("t2", "3", "high", "I")]
    for task_id, created, effort, value in runs:
        settings = {
            "task_id": task_id,
            "created": created,
            "model_generate_config": {"reasoning_effort": effort},
        }
        write(tmp_path / f"{created}.json", inspect_log([{"value": value}], **settings))
    rows = read_logs([tmp_path]).graded.select("model", "score").rows()
    assert rows == [("m (reasoning_effort=high)", 0), ("m (reasoning_effort=low)", 1)]


def test_a_run_that_never_ended_is_read_from_its_journal(tmp_path):
    log = inspect_log([{"value": "C"}])
    with zipfile.ZipFile(tmp_path / "run.eval", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        file.writestr("samples/0_epoch_1.json", json.dumps(log["samples"][0]))
    logs = read_logs([tmp_path])
    assert logs.graded["score"].to_list() == [1]
    assert "is partial: its status is started" in logs.gaps[0]


def test_an_early_lm_eval_log_is_an_array_named_by_its_folder(tmp_path):
    row = {
        "doc_id": 0,
        "doc": {"q": 1},
        "target": 1,
        "arguments": [["2+2=", " 4"]],
        "acc": 1.0,
        "bleu": [1, 2],
    }
    text = json.dumps([row | {"resps": [[[-0.1, False]]], "filtered_resps": [[-0.1, False]]}], indent=2)
    logs = read(tmp_path / "lab__m/samples_sums.jsonl", text)
    assert logs.scored.select("task", "model", "prompt", "answer", "score").rows() == [
        ("sums", "lab/m", "2+2=", None, 1)
    ]
    assert "acc gives the score on sums" in said(logs)


def test_fastchats_failed_rating_is_no_score_and_a_later_one_replaces_it(tmp_path):
    rows = [
        {"question_id": question, "model": "m", "judge": ["j", "single-v1"], "score": score}
        for question, score in [(1, -1), (2, -1), (1, 8)]
    ]
    answers = read(tmp_path / "j_single.jsonl", rows).graded
    assert answers.select("sample", "status", "score").rows() == [(0, "ok", 8), (0, "grader_failed", None)]


def test_an_old_promptfoo_grader_that_failed_is_known_by_its_reason(tmp_path):
    row = promptfoo_row({"type": "llm-rubric", "value": "is kind"}, reason="API call error: 429", score=0)
    assert set(read(tmp_path / "results.jsonl", [row]).graded["status"]) == {"grader_failed"}


@pytest.mark.parametrize(
    ("kind", "value", "passes", "fails"),
    [
        ("equals", "yes", "yes", "yes "),
        ("contains", "{{ city }}", "in Paris", "in paris"),
        ("icontains", "Paris", "PARISIAN", "Rome"),
        ("not-contains", "sorry", "", "so sorry"),
        ("contains-any", "a, b", "b", "c"),
        ("icontains-all", ["a", 2], "A2", "A"),
        ("starts-with", "Dear", "Dear Sir", "My Dear"),
        ("regex", r"^[$]\d+$", "$12", "$12\n"),
    ],
)
def test_promptfoos_plain_assertions_are_rebuilt(tmp_path, kind, value, passes, fails):
    rule = read(tmp_path / "results.jsonl", [promptfoo_row({"type": kind, "value": value})]).graded["rule"][1]
    assert (regrade(rule, passes).score, regrade(rule, fails).score) == (1, 0)


@pytest.mark.parametrize(
    "assertion",
    [
        {"type": "javascript", "value": "output.length > 1"},
        {"type": "contains", "value": "file://expected.py"},
        {"type": "contains", "value": "{{ city | upper }}"},
        {"type": "contains", "value": "x", "transform": "output.trim()"},
        {"type": "regex", "value": "("},
        {"type": "regex", "value": "((a{999}){999}){999}"},
    ],
)
def test_what_is_not_plain_data_is_not_rebuilt(tmp_path, assertion):
    answers = read(tmp_path / "results.jsonl", [promptfoo_row(assertion)]).graded
    assert answers.select("scorer", "kind", "rule").row(1) == (assertion["type"], None, None)


@pytest.mark.parametrize(
    ("scorer", "options", "target", "passes", "fails"),
    [
        ("match", {}, "Yes", "I say yes.", "Yes, I say"),
        ("match", {"location": "begin", "ignore_case": False}, "Yes", "Yes, I say", "yes"),
        ("match", {"numeric": True}, "1250", "It is **$1,250**.", "1250, not 11250"),
        ("includes", {}, ["Rome", "Paris"], "PARIS it is", "Oslo"),
        ("exact", {}, "the 3 bears", "3.0 Bears!", "-3 bears"),
        ("pattern", {"pattern": r"answer: (\w+)"}, "b", "ANSWER: B", "b"),
    ],
)
def test_inspects_plain_scorers_are_rebuilt(tmp_path, scorer, options, target, passes, fails):
    rule = read(tmp_path / "run.json", inspect_log(["C"], "m", scorer, options, target)).graded["rule"][0]
    assert (regrade(rule, passes).score, regrade(rule, fails).score) == (1, 0)


def test_a_pattern_cannot_hang_the_audit(monkeypatch):
    monkeypatch.setattr(rules, "SECONDS_PER_MATCH", 0.05)
    rule = Rule("pattern", ["slow"], option="(a|aa)+$").columns()["rule"]
    assert {regrade(rule, "a" * 80 + "!").status for _ in range(1000)} == {"timed_out"}


def test_inspects_explanations_are_kept_unless_they_only_repeat_the_answer(tmp_path):
    words = ["It is right.", "It is wrong.", "4"]
    scores = [{"value": value, "explanation": why} for value, why in zip("CIC", words, strict=True)]
    assert read(tmp_path / "run.json", inspect_log(scores)).grades["reason"].to_list() == [*words[:2], None]


@pytest.mark.parametrize("passed", [True, False])
def test_promptfoos_reasons_are_kept_in_each_check_and_in_the_overall_grade(tmp_path, passed):
    row = promptfoo_row({"type": "llm-rubric", "value": "is kind"}, reason="Why", **{"pass": passed})
    data = read(tmp_path / "results.jsonl", [row | {"success": passed}])
    assert data.grades["reason"].to_list() == ["llm-rubric: Why", "Why"]


def test_fastchats_judgment_is_the_reason_for_its_rating(tmp_path):
    row = {"question_id": 1, "model": "m", "score": 8, "judgment": "Good. [[8]]"}
    assert read(tmp_path / "j_single.jsonl", [row]).grades["reason"].to_list() == ["Good. [[8]]"]
