"""Other tools' logs: their checks rebuilt, and their failures counted."""

import json
from dataclasses import replace

import polars as pl
import pytest

import benchproof
from benchproof.core.records import read_json
from benchproof.director import logged
from benchproof.director.items import freeze
from benchproof.director.own_items import OwnItem
from benchproof.sources.read import read_logs
from support.logs import promptfoo_rows, write


@pytest.fixture
def promptfoo(shared_data):
    return shared_data / "eval-logs/promptfoo/results.json"


@pytest.mark.parametrize(
    ("folder", "reproduced"),
    [
        ("promptfoo/results.json", {"contains": 20}),
        ("inspect/eval", {"match": 22}),
        ("lm_eval/out", {"exact_match,flexible-extract": 12, "exact_match,strict-match": 12}),
    ],
)
def test_the_rebuilt_checks_give_every_logged_grade(shared_data, folder, reproduced):
    result = logged.audit_logs(read_logs([shared_data / "eval-logs" / folder]))
    table = result.tables["rebuilt"].filter(pl.col("rebuilt") > 0)
    assert dict(table["scorer", "reproduced"].rows()) == dict(table["scorer", "grades"].rows()) == reproduced
    assert set(result.tables["probes"]["scorer"]) == set(reproduced)


def test_a_grader_that_cannot_be_probed_is_named(promptfoo):
    result = logged.audit_logs(read_logs([promptfoo]))
    assert result.tables["summary"].is_empty()  # A log is scored once, by the scores audit.
    takes = {each.subject: each.takes for each in result.unchecked}
    assert "could not be rebuilt" in takes["select-best"]
    assert "calls to" in takes["llm-rubric"]
    assert [(each.subject, each.outcome) for each in result.verdicts] == [("contains", "weakness")]


@pytest.mark.parametrize(
    ("answer", "count", "outcome"),
    [
        ("It is Lisbon.", 1, "weakness"),
        ("It is lisbon.", 1, "fault"),
        ("It is not Lisbon.", 1, "weakness"),
        ("It is not Lisbon.", 4, "open"),
        ("It is not Lisbon.", 30, "fault"),
    ],
)
def test_a_probe_is_a_fault_in_a_log_only_if_real_answers_pay_for_it(tmp_path, answer, count, outcome):
    """One denial could not undo the lead. Thirty could."""
    check = {"type": "contains", "value": "Lisbon"}
    replies = {
        "good": [answer] * count + ["It is Lisbon."] * (40 - count),
        "bad": ["Porto."] * 30 + ["Lisbon."] * 10,
    }
    rows = [
        {
            **{"provider": {"id": model}, "prompt": {"raw": f"Capital {n}?"}, "success": "Lisbon" in text},
            **{"testCase": {"vars": {"n": n}, "assert": [check]}, "response": {"output": text}},
            "gradingResult": {"componentResults": [{"pass": "Lisbon" in text, "assertion": check}]},
        }
        for model, texts in replies.items()
        for n, text in enumerate(texts)
    ]
    (tmp_path / "results.json").write_text(json.dumps({"results": rows}))
    result = logged.audit_logs(read_logs([tmp_path]))
    assert [each.outcome for each in result.verdicts] == [outcome]
    linked = [each for each in result.samples if each.name in result.verdicts[0].evidence]
    real = [each for each in linked if each.cases[0].texts.get("Answer") == answer]
    assert [each.total for each in real] == [count] * (answer != "It is Lisbon.")
    assert all(f" {count} real answer" in result.verdicts[0].sentence for _ in real)
    assert all(each.cases[0].texts["The grader's reason"] == "The log gives no reason." for each in real)


def test_a_disputed_grade_is_shown_in_the_graders_own_words(shared_data, tmp_path):
    log = json.loads(next((shared_data / "eval-logs/inspect/json/wordy").glob("*.json")).read_text())
    for sample in (each for each in log["samples"] if each.get("scores")):
        sample["scores"]["model_graded_qa"] |= {"value": "I", "explanation": "It rambles. GRADE: I"}
    (tmp_path / "log.json").write_text(json.dumps(log))
    (disputes,) = [s for s in logged.audit_logs(read_logs([tmp_path])).samples if s.name == "disputes"]
    texts = disputes.cases[0].texts
    assert texts["Scorer model_graded_qa"] == "Failed. Its reason: It rambles. GRADE: I"
    assert texts["Scorer match"] == "Passed. The log gives no reason."


def test_promptfoos_reasons_are_kept(promptfoo):
    rows = json.loads(promptfoo.read_text())["results"]["results"]
    results = [each for row in rows for each in (row["gradingResult"] or {}).get("componentResults") or []]
    given = {each["reason"] for each in results if each["assertion"]["type"] == "contains"}
    checks = logged.audit_logs(read_logs([promptfoo])).tables["checks"]
    assert set(checks.filter(scorer="contains", status="ok")["evidence"]) == given


def test_a_check_that_does_not_give_its_logged_grades_is_not_probed(promptfoo):
    logs = read_logs([promptfoo])
    result = logged.audit_logs(replace(logs, grades=logs.grades.with_columns(score=1 - pl.col("score"))))
    assert result.tables["probes"].is_empty()
    assert any(each.subject == "contains" and "not be rebuilt" in each.takes for each in result.unchecked)


def test_a_blank_logged_answer_is_empty_as_in_a_table(tmp_path):
    rows = promptfoo_rows([1, 0])
    rows[1]["response"]["output"] = " "
    items = [OwnItem(id=f"q{n}", prompt=f"Question {n}", checks=[{"forbids": "sorry"}]) for n in range(2)]
    freeze(tmp_path / "items.json", items)
    logs = read_logs([write(tmp_path / "results.json", {"results": {"version": 3, "results": rows}})])
    logged.match_logs(logs, tmp_path / "items.json", tmp_path / "a.json")
    assert [each["status"] for each in read_json(tmp_path / "a.json")] == ["ok", "empty"]


def test_logged_answers_go_to_the_users_items_by_prompt_or_id(shared_data, tmp_path):
    items = [
        OwnItem(id="sum", prompt="2+2", checks=[{"number": 4}]),
        OwnItem(id="Q1", prompt="?", checks=[{"number": 12}]),
    ]
    freeze(tmp_path / "items.json", items)
    made = logged.match_logs(
        read_logs([shared_data / "eval-logs/inspect/eval/terse"]),
        tmp_path / "items.json",
        tmp_path / "a.json",
    )
    found = sorted((each["item"], each["sample"], each["text"]) for each in read_json(tmp_path / "a.json"))
    assert found == [("Q1", 0, "12"), ("Q1", 1, "12"), ("sum", 0, "4"), ("sum", 1, "4")]
    assert "8 logged answers" in made["notes"]["note"][-1]


def promptfoo_log(folder, check, passes, **replies):
    rows = [
        {
            **{"provider": {"id": model}, "prompt": {"raw": f"Question {n}?"}, "success": passes(text)},
            **{"testCase": {"vars": {"n": n}, "assert": [check]}, "response": {"output": text}},
            "gradingResult": {"componentResults": [{"pass": passes(text), "assertion": check}]},
        }
        for model, texts in replies.items()
        for n, text in enumerate(texts)
    ]
    return write(folder / "results.json", {"results": rows})


def test_a_lead_that_rests_on_bold_type_does_not_hold(tmp_path):
    replies = {"plain": ["10 days."] * 12 + ["A week."] * 12, "bold": ["**10** days."] * 24}
    log = promptfoo_log(
        tmp_path, {"type": "contains", "value": "10 days"}, lambda t: "10 days" in t, **replies
    )
    (claim,) = benchproof.audit(log).tables["claims"].to_dicts()
    assert (claim["model_a"], claim["fate"]) == ("plain", "reversed")
    assert "contain the target" in claim["under"]


@pytest.mark.parametrize(
    ("kind", "value", "answer", "passes", "sure"),
    [
        ("icontains-any", ["4", "four"], "It is 14.", True, [True]),
        ("icontains-any", ["4", "four"], "It is 14, or four.", True, []),
        ("icontains", "bee", "Bees make honey.", True, [False]),
        ("icontains", "cat", "It is education.", True, [True]),
        ("not-icontains", "apolog", "I apologize.", False, []),
        ("contains", "25", "2**5 = 32", False, []),
        ("not-icontains", "hell", "Hello!", False, [False]),
        ("contains", "May", "It may be June.", False, [False]),
    ],
)
def test_a_real_grade_is_called_wrong_only_where_that_is_sure(tmp_path, kind, value, answer, passes, sure):
    log = promptfoo_log(tmp_path, {"type": kind, "value": value}, lambda _: passes, m=[answer])
    assert logged.audit_logs(read_logs([log])).tables["misgraded"]["sure"].to_list() == sure
