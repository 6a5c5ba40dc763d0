"""Scores, failures and leads in logs of graded answers."""

import json

import numpy as np
import pytest
from scipy import stats

import benchproof
from support.logs import fastchat_rows, inspect_log, lm_eval_rows, promptfoo_rows, write, write_lm_eval

FAILED = {"value": "I", "reason": "grader_failed"}


def audited(folder, **logs):
    for name, log in logs.items():
        write(folder / f"{name}.json", log)
    return benchproof.audit(folder)


def board(result, *columns):
    return result.tables["scores/leaderboard"].select(*columns).rows()


def test_a_failed_grade_is_left_out_and_the_tools_figure_is_shown_beside_ours(tmp_path):
    result = audited(tmp_path, run=inspect_log([1] * 6 + [0] * 2 + [FAILED] * 2, figure=0.6))
    ((score, tools, *interval),) = board(result, "score", "tool_score", "ci_low", "ci_high")
    assert (score, tools) == (0.75, 0.6)
    assert interval == pytest.approx(list(stats.binomtest(6, 8).proportion_ci()))
    assert result.verdicts[0].outcome == "fault"
    assert "reports 60.0%. The rest give 75.0%" in result.verdicts[0].sentence


def test_a_real_logs_failures_are_counted_as_its_rows_show_them(shared_data):
    file = shared_data / "eval-logs/promptfoo/results.json"
    own = [row for row in json.loads(file.read_text())["results"]["results"] if row["promptIdx"] == 5]
    graded = [row for row in own if row["failureReason"] != 2 and "graderError" not in json.dumps(row)]
    rows = board(benchproof.audit(file), "model", "score", "tool_score", "left_out")
    passed = sum(row["success"] for row in own)
    assert ("model-c (prompt 2)", passed / len(graded), passed / len(own), len(own) - len(graded)) in rows


def test_repeats_that_agree_do_not_narrow_an_interval(tmp_path):
    values = [1] * 30 + [0] * 20
    once = audited(tmp_path / "once", run=inspect_log(values))
    thrice = audited(
        tmp_path / "thrice", **{f"run{n}": inspect_log(values, task_id=f"t{n}") for n in range(3)}
    )
    assert board(thrice, "answers") == [(150,)]
    assert board(thrice, "ci_low", "ci_high") == board(once, "ci_low", "ci_high")


def test_a_lead_is_tested_as_mcnemar_would_and_stays_inside_the_scale(tmp_path):
    result = audited(tmp_path, a=inspect_log([1] * 12 + [0] * 2, "a"), b=inspect_log([0] * 12 + [1] * 2, "b"))
    claim = result.tables["claims"].row(0, named=True)
    assert claim["p_adjusted"] == pytest.approx(stats.binomtest(12, 14).pvalue)
    assert 0 < claim["ci_low"] < claim["difference"] < claim["ci_high"] < 1
    assert (claim["model_a"], claim["fate"]) == ("a", "holds")


def test_a_lead_must_hold_whichever_way_the_failures_would_have_gone(tmp_path):
    ahead = [1] * 10 + [None] * 20
    result = audited(tmp_path, a=inspect_log(ahead, "a"), b=inspect_log([0] * 10 + [1] * 20, "b"))
    assert result.tables["claims"].select("fate", "under").row(0) == (
        "not_shown",
        "failed calls and grades counted either way",
    )
    assert board(result, "could_be_first") == [(True,), (True,)]


def test_a_figure_that_the_rows_do_not_give_clears_nothing(tmp_path):
    result = audited(tmp_path, run=inspect_log([1, 0, 0, 0] * 5, figure=1.0))
    assert board(result, "score", "tool_score", "note") == [(0.25, 1.0, "the cause is unknown")]
    assert "clean" not in {verdict.outcome for verdict in result.verdicts}


def test_half_a_point_of_ten_is_half_a_point(tmp_path):
    rows = [
        {"question_id": n, "model": model, "judge": ["j", "single-v1"], "score": 7 + (n % 2) * (model == "a")}
        for model in "ab"
        for n in range(40)
    ]
    result = benchproof.audit(write(tmp_path / "j_single.jsonl", rows))
    assert next(each for each in result.exhibits if each.name == "claims").rows[0][3].startswith("+0.50 (")


def test_one_id_with_other_prompts_is_two_items_and_its_runs_are_rivals(tmp_path):
    old, new = inspect_log([1] * 8, task_id="old"), inspect_log([0] * 8, task_id="new")
    for sample in new["samples"]:
        sample["input"] += ", in other words"
    result = audited(tmp_path, old=old, new=new)
    assert sorted(board(result, "score")) == [(0,), (1,)]
    assert result.tables["claims"].select("items", "fate").row(0) == (0, "not_shown")


def test_a_changed_prompt_is_a_rival_on_the_same_items(tmp_path):
    write_lm_eval(tmp_path, [1] * 9 + [0])
    changed = write_lm_eval(tmp_path, [0] * 10, time="02")
    write(changed, lm_eval_rows([0] * 10, prompt="Be brief. Question"))
    result = benchproof.audit(tmp_path)
    assert result.tables["claims"].select("items", "difference", "fate").row(0) == (10, 0.9, "holds")


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("pretrained=m", "pretrained=m,load_in_4bit=True", ["m", "m (load_in_4bit=True)"]),
        ("pretrained=m,batch_size=1,seed=1", "pretrained=m,batch_size=8,seed=2", ["m"]),
    ],
)
def test_runs_are_named_by_the_settings_that_could_change_an_answer(tmp_path, old, new, names):
    write_lm_eval(tmp_path, [1, 1], old)
    write_lm_eval(tmp_path, [1, 0], new, time="02")
    assert [name for (name,) in board(benchproof.audit(tmp_path), "model")] == names


def test_a_check_of_no_weight_cannot_void_a_row(tmp_path):
    rows = promptfoo_rows([1, 1, 0])
    for row in rows:
        broken = {
            "assertion": {"type": "llm-rubric", "weight": 0},
            "pass": False,
            "metadata": {"graderError": True},
        }
        row["gradingResult"]["componentResults"].append(broken)
    assert board(benchproof.audit(write(tmp_path / "results.jsonl", rows)), "answers") == [(3,)]


def test_a_rerun_appended_to_a_file_is_not_set_against_the_first_run(tmp_path):
    first, second = ["12"] * 12 + ["11"] * 88, ["11"] * 50 + ["22"] * 34 + ["21"] * 16
    result = benchproof.audit(write(tmp_path / "j_pair.jsonl", fastchat_rows(first) + fastchat_rows(second)))
    assert result.tables["swap/flips"].select("pairs", "flip_rate").row(0) == (200, 0.14)


def test_twins_may_be_a_task_of_their_own_on_a_scale_of_its_own(tmp_path):
    chance = np.random.default_rng(0)
    for model in range(6):
        for task, ease in {"originals": 0.9 if model == 0 else 0.5, "twins": 0.5}.items():
            log = inspect_log((10 * (chance.random(400) < ease)).tolist(), f"m{model}", "own", task=task)
            for sample in log["samples"]:
                sample["metadata"] = {"family": sample["id"], "famous": task == "originals"}
            write(tmp_path / f"{model}-{task}.json", log)
    faults = [
        verdict.subject for verdict in benchproof.audit(tmp_path).verdicts if verdict.outcome == "fault"
    ]
    assert faults == ["m0"]
