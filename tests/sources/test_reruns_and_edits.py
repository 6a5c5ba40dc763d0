"""What promptfoo, Inspect AI and lm-eval write when a run is repeated in part, edited or not graded."""

import pytest

import benchproof
from benchproof.core.errors import StudyError
from sources.test_tools_own_figures import doubts, scores
from support.logs import inspect_log, promptfoo_rows, write, write_lm_eval

HALF, MOST = [1, 0] * 30, [1, 1, 1, 1, 0, 1] * 10
EXCLUDED = {"value": float("nan"), "reason": "excluded"}


def evaluation(folder, day, rows, exported=None):
    about = {"timestamp": f"2026-01-0{day}", "results": rows}
    whole = {"evalId": f"eval-{day}", "results": about, "metadata": {"exportedAt": f"{exported or day}"}}
    for row in rows:
        row["id"] = f"{day}-{row['testIdx']}"
    return write(folder / f"{exported or day}.json", whole)


def with_errors(rows, which):
    return [
        row | {"error": "timeout", "failureReason": 2, "success": False, "response": {}}
        if n in which
        else row
        for n, row in enumerate(rows)
    ]


def answers(result):
    return result.tables["scores/leaderboard"]["answers"].to_list()


def edited(score):
    return score | {"history": [{"value": "I"}, score]}


@pytest.mark.parametrize(("finish", "score"), [("length", 0.5), ("stop", 0.5), (None, 1)])
def test_no_output_is_the_models_failure_if_its_call_finished(tmp_path, finish, score):
    nothing = {"error": "No output", "failureReason": 2, "response": {"finishReason": finish}}
    rows = [row if row["success"] else row | nothing for row in promptfoo_rows(HALF)]
    assert scores(benchproof.audit(write(tmp_path / "a.jsonl", rows))) == {"m": score}


@pytest.mark.parametrize(("is_cached", "count"), [(True, 70), (False, 130)])
def test_a_cached_reply_is_no_new_trial(tmp_path, is_cached, count):
    evaluation(tmp_path, 1, promptfoo_rows(HALF))
    again = promptfoo_rows(HALF + [1] * 10)
    for row in again[:60]:
        row["response"]["cached"] = is_cached
    evaluation(tmp_path, 2, again)
    result = benchproof.audit(tmp_path)
    assert (scores(result), answers(result)) == ({"m": 40 / 70}, [count])


def test_a_cached_reply_replaces_only_one_of_several_trials(tmp_path):
    for day, values in enumerate([MOST, MOST, HALF, MOST], start=1):
        rows = promptfoo_rows(values)
        for row in rows:
            row["response"]["cached"] = day == 4
        evaluation(tmp_path, day, rows)
    result = benchproof.audit(tmp_path)
    assert (scores(result), answers(result)) == ({"m": 130 / 180}, [180])


def test_a_cached_reply_has_its_latest_grade(tmp_path):
    for day, is_mended in [(1, False), (2, True)]:
        rows = promptfoo_rows(MOST)
        for row in rows:
            row["response"]["cached"], row["success"] = is_mended, row["success"] and is_mended
        evaluation(tmp_path, day, rows)
    assert scores(benchproof.audit(tmp_path)) == {"m": 5 / 6}


def test_errors_that_are_retried_in_place_are_replaced(tmp_path):
    evaluation(tmp_path, 1, with_errors(promptfoo_rows(HALF), range(10)))
    evaluation(tmp_path, 1, promptfoo_rows(HALF), exported=2)
    result = benchproof.audit(tmp_path)
    assert (scores(result), answers(result), doubts(result)) == ({"m": 0.5}, [60], [])


def test_a_rerun_of_the_failures_replaces_only_failed_calls_and_is_no_gain(tmp_path):
    old = evaluation(tmp_path, 1, with_errors(promptfoo_rows(HALF), {1, 3}))
    evaluation(tmp_path, 2, promptfoo_rows([1] * 60, "rival"))
    new = evaluation(tmp_path, 3, promptfoo_rows([1] * 60)[1::2])
    assert scores(benchproof.audit(tmp_path)) == {"m": 32 / 60, "rival": 1}
    assert benchproof.compare(old, new).verdicts[0].outcome == "open"


def test_a_rerun_of_failed_gradings_leaves_none_missing(tmp_path):
    rows = promptfoo_rows([0] * 12 + MOST[12:])
    for row in rows[:12]:
        row["gradingResult"]["componentResults"][0]["reason"] = "API error: 429"
    evaluation(tmp_path, 1, rows)
    evaluation(tmp_path, 2, promptfoo_rows(MOST[:12]))
    result = benchproof.audit(tmp_path)
    assert (scores(result), answers(result), doubts(result)) == ({"m": 5 / 6}, [60], [])


def test_a_new_prompt_that_ran_on_the_failures_alone_has_no_lead(tmp_path):
    evaluation(tmp_path, 1, promptfoo_rows(HALF))
    evaluation(tmp_path, 2, promptfoo_rows([1] * 60, prompt="Think. {{n}}")[1::2])
    result = benchproof.audit(tmp_path)
    assert result.tables["claims"]["fate"].to_list() == ["not_shown"]
    assert "holds 30 of its 60 answers" in doubts(result)[0]


def test_a_rerun_of_the_first_tests_is_a_repeat(tmp_path):
    old = evaluation(tmp_path, 1, promptfoo_rows(HALF))
    new = evaluation(tmp_path, 2, promptfoo_rows([1] * 30))
    assert scores(benchproof.audit(tmp_path)) == {"m": 0.625}
    assert benchproof.compare(old, new).verdicts[0].outcome == "clean"


@pytest.mark.parametrize("count", [2, 4, 6, 8])
def test_an_edited_copy_overrules_its_original(tmp_path, count):
    write(tmp_path / "b.json", inspect_log(HALF, task_id="t"))
    write(tmp_path / "a.json", inspect_log([edited({"value": 1})] * count + HALF[count:], task_id="t"))
    assert scores(benchproof.audit(tmp_path)) == {"m": (30 + count / 2) / 60}


@pytest.mark.parametrize(("excluding", "fate"), [("xy", "holds"), ("x", "not_shown")])
def test_excluded_items_cast_doubt_unless_every_run_excludes_them(tmp_path, excluding, fate):
    for model, values in {"x": MOST, "y": HALF}.items():
        write(tmp_path / f"{model}.json", inspect_log(values, model, task_id=model))
        if model in excluding:
            log = inspect_log([edited(EXCLUDED)] * 24 + values[24:], model, task_id=model)
            write(tmp_path / f"{model}-edited.json", log)
    result = benchproof.audit(tmp_path)
    assert (result.tables["claims"]["fate"].to_list(), result.gaps) == ([fate], [])
    assert answers(result) == [36, 36 if fate == "holds" else 60]


def test_an_exclusion_by_another_scorer_leaves_the_score(tmp_path):
    for model in "xy":
        log = inspect_log(HALF, model)
        log["samples"][1]["scores"]["style"] = EXCLUDED
        write(tmp_path / f"{model}.json", log)
    assert scores(benchproof.audit(tmp_path)) == {"x": 0.5, "y": 0.5}


def test_any_limit_makes_a_rival(tmp_path):
    for turns, values in {1: HALF, 5: MOST}.items():
        write(tmp_path / f"{turns}.json", inspect_log(values, config={"turn_limit": turns}))
    assert scores(benchproof.audit(tmp_path)) == {"m (turn_limit=1)": 0.5, "m (turn_limit=5)": 5 / 6}


def test_neither_early_stops_nor_an_intervals_ends_put_a_log_in_doubt(tmp_path):
    log = inspect_log(HALF)
    log["results"] |= {"total_samples": 62, "early_stopping": {"early_stops": [{"id": 60}, {"id": 61}]}}
    figures = {"lower": 0.38, "upper": 0.62, "accuracy": 0.5}
    log["results"]["scores"][0]["metrics"] = {name: {"value": value} for name, value in figures.items()}
    result = benchproof.audit(write(tmp_path / "a.json", log))
    assert (doubts(result), result.gaps) == ([], [])


def test_a_run_that_only_predicts_has_no_score(tmp_path):
    with pytest.raises(StudyError, match="without --predict_only"):
        benchproof.audit(write_lm_eval(tmp_path, [999], metric="bypass"))
