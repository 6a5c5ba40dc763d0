"""DeepEval's test runs, HELM's run folders, and FastChat's ratings that name no judge."""

import json
import shutil

import pytest

import benchproof
from benchproof.core.data import OVERALL
from benchproof.core.errors import StudyError
from benchproof.sources.finding import all_that_is_read
from benchproof.sources.read import read_logs

SECRET = "planted0secret9value"
LATEST = ".deepeval/.latest_test_run.json"


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))
    return path


def cut(path):
    path.write_text(path.read_text()[: path.stat().st_size * 2 // 3])


def everything(data):
    tables = (data.runs, data.items, data.answers, data.grades)
    return " ".join([*(table.write_csv() for table in tables), *data.notes, *data.gaps])


def metric(success, name="Faithfulness", **more):
    return {
        "name": name,
        "threshold": 0.5,
        "success": success,
        "evaluationModel": "j",
        "reason": "why",
    } | more


def case(n, *metrics, **more):
    success = all(each["success"] for each in metrics if not each.get("flaky"))
    about = {"name": f"test_case_{n}", "input": f"q{n}", "actualOutput": f"a{n}"}
    return about | {"success": success, "metricsData": metrics} | more


def deepeval(cases=None, **more):
    cases = cases or [case(n, metric(n < 7)) for n in range(10)]
    passed = sum(each["success"] for each in cases)
    counts = {"testPassed": passed, "testFailed": len(cases) - passed, "runDuration": 1.25}
    return {"testCases": cases, "hyperparameters": {"Model": "m"}} | counts | more


@pytest.mark.parametrize("named", ["", ".deepeval", LATEST])
def test_deepevals_hidden_run_is_found_and_nothing_beside_it(tmp_path, named):
    write(tmp_path / LATEST, {"testRunData": deepeval()})
    for other in (".temp_test_run_data.json", ".deepeval-cache.json", ".deepeval", "a.json", "in/a.json"):
        write(tmp_path / ".deepeval" / other, deepeval(hyperparameters={"model": "other"}))
    write(tmp_path / ".deepeval/.latest_run_full.json", deepeval())
    data = read_logs([tmp_path / named])
    assert data.runs["model", "rows_found", "tool_score", "recomputed"].rows() == [("m", 10, 0.7, 0.7)]
    assert data.grades.filter(check="Faithfulness")["judge", "reason"].unique().rows() == [("j", "why")]
    assert set(data.grades.filter(check=OVERALL)["reason"]) == {"Faithfulness: why"}
    assert list(all_that_is_read(tmp_path / named)) == [tmp_path / LATEST]
    with pytest.raises(StudyError, match="working copy"):
        read_logs([tmp_path / ".deepeval/.temp_test_run_data.json"])


def test_tests_that_crashed_and_left_no_case_cannot_pass_the_gate(tmp_path):
    cases = [case(n, metric(n % 5 > 0)) for n in range(120)]
    runs = {"old": cases, "same": cases, "crashed": cases[24:]}
    old, *new = (write(tmp_path / f"{name}.json", deepeval(each)) for name, each in runs.items())
    assert [benchproof.compare(old, each).verdicts[0].outcome for each in new] == ["clean", "open"]


@pytest.mark.parametrize(
    ("name", "second", "items", "copies"),
    [("t[c{n}-{k}-2]", "F", 30, 0), ("t{k}[c{n}]", "F", 60, 30), ("t{k}[c{n}]", "G", 60, 0)],
)
def test_a_repeat_or_another_metric_makes_no_duplicate(tmp_path, name, second, items, copies):
    metrics = {1: "F", 2: second}
    cases = [
        case(n, metric(n < 20, metrics[k]), name=name.format(n=n, k=k)) for n in range(30) for k in metrics
    ]
    table = benchproof.audit(write(tmp_path / "run.json", deepeval(cases))).tables["scores/items"]
    assert (table.height, table["duplicate_of"].count()) == (items, copies)


def test_runs_with_different_metrics_are_no_rivals(tmp_path):
    for name, passes in {"F": 3, "G": 9}.items():
        write(tmp_path / f"{name}.json", deepeval([case(n, metric(n < passes, name)) for n in range(10)]))
    assert read_logs([tmp_path]).runs["task", "model"].rows() == [
        ("DeepEval (F)", "m"),
        ("DeepEval (G)", "m"),
    ]


def test_a_rare_metric_or_a_rerun_of_one_test_leaves_the_lead(tmp_path):
    for model, passes, seconds in [("a", 50, 1), ("b", 30, 2), ("b", 30, 3)]:
        cases = [case(n, metric(n < passes)) for n in range(60)]
        cases[0] = case(0, metric(True), *[metric(True, "Tool")] * (model == "b"))
        write(
            tmp_path / f"{seconds}.json",
            deepeval(cases, hyperparameters={"model": model}, runDuration=seconds),
        )
    again = deepeval([case(5, metric(True), actualOutput="again")], hyperparameters={"model": "a"})
    write(tmp_path / "again.json", again)
    assert benchproof.audit(tmp_path).tables["claims"]["fate"].to_list() == ["holds"]


def test_an_uploaded_run_is_read_from_its_full_copy(tmp_path):
    write(tmp_path / LATEST, {"testRunLink": "a link"})
    write(tmp_path / ".deepeval/.latest_run_full.json", deepeval())
    assert read_logs([tmp_path]).scored.height == 10


def test_a_metrics_error_voids_only_a_case_that_it_could_have_changed(tmp_path):
    broken = metric(False, "Bias", error="timed out")
    cases = [
        case(0, metric(True), broken, name="a"),
        case(1, metric(False), broken, name="b"),
        case(2, metric(True), broken | {"flaky": True}, name="c"),
        case(3, metric(False, flaky=True), broken, name="d"),
        case(4, broken, name="e", trace={"llmSpans": [{"metricsData": [metric(False)]}]}),
    ]
    data = read_logs([write(tmp_path / "run.json", deepeval(cases))])
    assert data.scored["score"].to_list() == [None, 0, 1, None, 0]
    assert data.scored["failure"][0] == "harness"
    assert data.runs["tool_score", "recomputed"].row(0) == (0.2, 0.2)


def test_conversations_are_cases(tmp_path):
    turns = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}]
    talk = {"name": "talk", "success": True, "metricsData": [metric(True)], "turns": turns}
    write(tmp_path / "20250101_120000", deepeval(conversationalTestCases=[talk], testPassed=8))
    data = read_logs([tmp_path])
    assert data.scored.filter(item="talk")["prompt", "answer", "score"].rows() == [("hi", "hello", 1)]
    assert data.grades.filter(check=OVERALL).height == 11


@pytest.mark.parametrize("parts", [[(0, 10), (0, 10)], [(0, 4), (4, 10)], [(0, 7), (3, 10)]])
def test_deepevals_copies_and_parts_count_once(tmp_path, parts):
    whole = deepeval()
    for name, (start, end) in zip([LATEST, "test_run_20250101_120000.json"], parts, strict=True):
        write(tmp_path / name, whole | {"testCases": whole["testCases"][start:end]})
    data = read_logs([tmp_path])
    assert (data.runs["rows_found", "recomputed"].rows(), data.gaps) == ([(10, 0.7)], [])


def test_hyperparameters_make_rivals_and_their_secrets_are_hidden(tmp_path):
    for n in "01":
        cases = [case(0, metric(True, reason=f"saw {SECRET}")), case(1, metric(False, error=f"bad {SECRET}"))]
        given = {"model": "m", "temperature": n, "api_key": SECRET}
        write(tmp_path / f"{n}.json", deepeval(cases, hyperparameters=given))
    data = read_logs([tmp_path])
    assert data.runs["model"].to_list() == ["m (temperature=0)", "m (temperature=1)"]
    assert SECRET not in everything(data)


def test_a_cut_off_or_partial_test_run_is_a_gap(tmp_path):
    cut(write(tmp_path / LATEST, {"testRunData": deepeval()}))
    write(tmp_path / "run.json", deepeval(testFailed=5))
    gaps = " ".join(read_logs([tmp_path]).gaps)
    assert "cut off" in gaps
    assert "10 of 12" in gaps


def stat(name, mean, split="test", count=1, **more):
    return {"name": {"name": name, "split": split} | more, "count": count, "mean": mean}


def record(n, *stats, **more):
    return {"instance_id": f"id{n}", "train_trial_index": 0, "stats": stats} | more


def helm(root, model="m", metrics=("quasi_exact_match", "exact_match"), **adapter):
    folder = root / f"flags:level=1,model={model}"
    adapter = {"model": model, "method": "multiple_choice_joint"} | adapter
    write(folder / "run_spec.json", {"name": folder.name, "adapter_spec": adapter, "groups": ["flags"]})
    write(folder / "scenario.json", {"name": "flags"})
    records = [record(n, stat("num_bytes", 9), stat(name, n < 6)) for name in metrics for n in range(10)]
    records += [record(10, stat(metrics[0], 1, "valid"))]
    records += [record(9, stat(metrics[0], 1), perturbation={"name": "typos"})]
    write(folder / "per_instance_stats.json", records)
    stats = [stat("num_instances", 10), *(stat(name, 0.6) for name in metrics)]
    stats += [stat(metrics[-1], 0.1, perturbation={"name": "typos"}), stat(metrics[-1], 1, "valid")]
    write(folder / "stats.json", stats)
    right = [{"output": {"text": "red"}, "tags": ["correct"]}, {"output": {"text": "blue"}, "tags": []}]
    states = [
        {
            "instance": {"id": f"id{n}", "input": {"text": f"q{n}"}, "references": right},
            "result": {"completions": [{"text": f"a{n} {adapter.get('api_key', '')}".strip()}]},
        }
        for n in range(10)
    ]
    write(folder / "scenario_state.json", {"request_states": states})
    return folder


@pytest.mark.parametrize(
    ("main", "scores"),
    [("quasi_exact_match", {"quasi_exact_match": 0.6}), ("macro_f1", {"exact_match": 0.6, "macro_f1": 0.45})],
)
def test_helms_schema_names_the_main_metric(tmp_path, main, scores):
    stats = helm(tmp_path) / "stats.json"
    write(stats, [*json.loads(stats.read_text()), stat("macro_f1", 0.45)])
    groups = [("other", "exact_match"), ("flags", main)]
    schema = [{"name": name, "environment": {"main_name": own, "main_split": "test"}} for name, own in groups]
    write(tmp_path / "schema.json", {"run_groups": schema})
    data = read_logs([tmp_path])
    assert (dict(data.runs["check", "tool_score"].rows()), data.gaps) == (scores, [])


@pytest.mark.parametrize("named", ["", "per_instance_stats.json"])
def test_helm_is_scored_on_the_unperturbed_test_split(tmp_path, named):
    folder = helm(tmp_path)
    data = read_logs([folder / named])
    assert data.runs["task", "model", "check"].rows() == [("flags:level=1", "m", "exact_match")]
    assert data.runs["rows_found", "tool_score", "recomputed"].rows() == [(10, 0.6, 0.6)]
    assert data.scored["prompt", "target", "answer"].row(0) == ("q0", "red", "a0")
    assert set(data.grades["check"]) == {"exact_match", "quasi_exact_match"}
    assert "test split, without 1 of its instances" in everything(data)
    assert "Passed over" not in everything(data)
    assert set(all_that_is_read(folder / named)) == set(folder.iterdir())


@pytest.mark.parametrize("own", ["flags_execution_accuracy", "flags_f1", "ruler_string_match_part"])
def test_a_scenarios_own_metric_outranks_the_generic_ones(tmp_path, own):
    helm(tmp_path, metrics=("f1_score", "flags_precision", own))
    assert read_logs([tmp_path]).runs["check"].to_list() == [own]


def test_runs_of_a_task_share_a_metric_and_their_items(tmp_path):
    helm(tmp_path, api_key=SECRET)
    (helm(tmp_path, "n", ["quasi_exact_match"]) / "scenario_state.json").unlink()
    data = read_logs([tmp_path])
    assert data.runs["check"].to_list() == ["quasi_exact_match"] * 2
    assert data.items.height == 10
    assert SECRET not in everything(data)


def test_trials_are_samples_and_sub_splits_weigh_alike(tmp_path):
    records = [
        record(n, stat("exact_match", n == 0, sub_split=str(n == 0)), train_trial_index=trial)
        for n in range(4)
        for trial in range(2)
    ]
    folder = write(tmp_path / "flags:model=m/per_instance_stats.json", records).parent
    write(folder / "instances.json", [{"id": "id0", "input": {"text": "q"}}])
    shown = {"instance_id": "id0", "train_trial_index": 1, "predicted_text": "a", "stats": {}}
    write(folder / "display_predictions.json", [shown])
    data = read_logs([tmp_path])
    assert data.runs["task", "model", "rows_found", "recomputed"].rows() == [("flags", "m", 8, 0.5)]
    assert data.scored.filter(item="id0")["answer"].to_list() == [None, "a"]


def test_helms_copies_and_parts_count_once(tmp_path):
    folder = helm(tmp_path / "a")
    shutil.copytree(folder, tmp_path / "b" / folder.name)
    records = json.loads((folder / "per_instance_stats.json").read_text())
    write(folder / "per_instance_stats.json", records[:15])
    write(folder / "per_instance_stats_2.json", records[12:])
    for path in (tmp_path, folder):
        data = read_logs([path])
        assert (data.runs["rows_found", "recomputed"].rows(), data.gaps) == ([(10, 0.6)], [])
        assert data.grades.height == 20


@pytest.mark.parametrize("name", ["per_instance_stats", "run_spec", "stats", "scenario_state"])
def test_a_cut_off_file_of_helms_is_told(tmp_path, name):
    helm(tmp_path)
    cut(helm(tmp_path, "n") / f"{name}.json")
    data = read_logs([tmp_path])
    assert "cut off" in " ".join(data.notes if name == "scenario_state" else data.gaps)
    assert "Passed over" not in everything(data)


def test_a_run_without_its_scores_is_a_gap(tmp_path):
    helm(tmp_path)
    (helm(tmp_path, "n") / "per_instance_stats.json").unlink()
    assert "no per_instance_stats.json" in read_logs([tmp_path]).gaps[0]


def test_ratings_with_no_judge_share_a_task_and_need_a_key_of_fastchats(tmp_path):
    for model in "mn":
        rating = {"question_id": 1, "model": model, "score": 8}
        write(tmp_path / f"{model}.json", [rating | {"judgment": "[[8]]"}])
    write(tmp_path / "plain.json", [{"question_id": 1, "model": "o", "score": 8}])
    runs = read_logs([tmp_path]).runs.filter(tool="FastChat")
    assert runs["task", "model"].rows() == [("ratings by an unnamed judge", model) for model in "mn"]


def test_a_rating_in_quotes_is_a_number(tmp_path):
    write(tmp_path / "j_single.json", [{"question_id": 1, "model": "m", "score": "8", "judgment": "[[8]]"}])
    assert read_logs([tmp_path]).runs["task", "tool_score"].rows() == [("ratings by j", 8)]
