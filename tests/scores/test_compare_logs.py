"""What a tool's logs can hide from a comparison: weights, reducers, rewordings, renamings and reruns."""

import pytest

import benchproof
from support.logs import inspect_log, lm_eval_rows, write


def logged(folder, **logs):
    for name, log in logs.items():
        write(folder / f"{name}.json", log)
    return folder


def lm_eval_group(folder, big, small):
    tasks, stamp = {"big": big, "small": small}, "2026-01-01T10-00-00.000001"
    means = {name: sum(values) / len(values) for name, values in tasks.items()}
    means["suite"] = sum(means.values()) / 2
    results = {
        "results": {name: {"acc,none": mean} for name, mean in means.items()},
        "groups": {"suite": {"acc,none": means["suite"]}},
        "group_subtasks": {"suite": [*tasks]},
        "config": {"model": "hf", "model_args": "pretrained=m"},
    }
    write(folder / f"results_{stamp}.json", results)
    for name, values in tasks.items():
        write(folder / f"samples_{name}_{stamp}.jsonl", lm_eval_rows(values, prompt=name))
    return folder


def test_a_groups_tasks_count_as_they_do_in_its_log(tmp_path):
    old = lm_eval_group(tmp_path / "old", [1] * 240 + [0] * 160, [1] * 40)
    new = lm_eval_group(tmp_path / "new", [1] * 280 + [0] * 120, [1] * 20 + [0] * 20)
    (verdict,) = benchproof.compare(old, new).verdicts
    assert (verdict.outcome, verdict.estimate.value) == ("fault", pytest.approx(0.6 - 0.8))


def test_the_best_of_five_is_not_compared_with_the_best_of_one(tmp_path):
    old, new = (
        logged(tmp_path / str(n), m=inspect_log([1] * 100, config={"epochs": n, "epochs_reducer": ["max"]}))
        for n in (1, 5)
    )
    assert "differ in the grader's settings" in benchproof.compare(old, new).verdicts[0].sentence


def test_reworded_items_that_now_fail_do_not_pass_the_gate(tmp_path):
    worse = inspect_log([0] * 30 + [1] * 120)
    for sample in worse["samples"][:30]:
        sample["input"] += ", in other words"
    old, new = logged(tmp_path / "old", m=inspect_log([1] * 150)), logged(tmp_path / "new", m=worse)
    (verdict,) = benchproof.compare(old, new).verdicts
    assert verdict.outcome == "open"
    assert "cost it 20.0 points more" in verdict.sentence


def test_a_renamed_model_is_compared_and_a_lost_task_is_named(tmp_path):
    same = inspect_log([1] * 100, "a")
    old = logged(tmp_path / "old", a=same, b=inspect_log([1] * 100, "b"), c=inspect_log([1], "a", task="u"))
    new = logged(tmp_path / "new", a=same, b=inspect_log([0] * 100, "b2"))
    result = benchproof.compare(old, new)
    assert [(each.subject, each.outcome) for each in result.verdicts] == [("a", "clean"), ("b2", "fault")]
    assert "Left out: 1 task that only the old run has (u)." in result.answers


def test_calls_that_failed_and_were_made_again_cast_no_doubt(tmp_path):
    tries = {f"a{n}": inspect_log([value] * 40, "a", created=str(n)) for n, value in enumerate([None, 1])}
    result = benchproof.audit(logged(tmp_path, b=inspect_log([0, 1] * 20, "b"), **tries))
    assert result.tables["claims"]["model_a", "fate"].rows() == [("a", "holds")]


def test_another_reference_model_is_no_new_run_of_the_last(tmp_path):
    ours = inspect_log([1] * 100, "ours")
    old = logged(tmp_path / "old", a=ours, b=inspect_log([1] * 100, "gpt-4o"))
    new = logged(tmp_path / "new", a=ours, b=inspect_log([0] * 100, "llama-8b"))
    assert [(each.subject, each.outcome) for each in benchproof.compare(old, new).verdicts] == [
        ("ours", "clean")
    ]


def test_a_task_that_was_wholly_reworded_keeps_its_weight_in_its_group(tmp_path):
    old = lm_eval_group(tmp_path / "old", [1] * 400, [1] * 40)
    new = lm_eval_group(tmp_path / "new", [1] * 400, [1] * 28 + [0] * 12)
    reworded = [row | {"doc": {"m": row["doc_id"]}} for row in lm_eval_rows([1] * 28 + [0] * 12)]
    write(next(new.glob("samples_small*")), reworded)
    assert "cost it 15.0 points more" in benchproof.compare(old, new).verdicts[0].sentence


def test_a_lead_that_rests_on_failed_calls_asks_for_them_first(tmp_path):
    logs = {
        "a": inspect_log([1] * 30 + [0] * 10, "a"),
        "b": inspect_log([None] * 12 + [1] * 18 + [0] * 10, "b"),
    }
    assert benchproof.audit(logged(tmp_path, **logs)).next_step.startswith("Repeat the failed calls")
