"""What `compare` pairs with what, and that both sides are scored alike."""

import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError
from scores.studies import run, tenths
from support.logs import fastchat_rows, inspect_log, lm_eval_rows, promptfoo_rows, write, write_lm_eval


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((("base", "v1"), "11"), (("base", "v2"), "22")),
        ((("v1", "base"), "22"), (("v2", "base"), "11")),
        ((("mine", "base"), "22"), (("mine", "base"), "11")),  # as FastChat lists a model and its baseline
    ],
)
def test_wins_over_one_baseline_are_compared(tmp_path, before, after):
    old, new = (
        write(tmp_path / f"{side}/j_pair.jsonl", fastchat_rows([games] * 30, models))
        for side, (models, games) in enumerate([before, after])
    )
    verdict, basis, *_ = benchproof.compare(old, new).answers
    assert "is better: it scores 100.0%, and the old run 0.0%" in verdict
    assert basis == "The new run's score is its share of wins over base."


def test_the_baseline_is_the_model_that_both_sources_have():
    def table(model, first):
        rows = pl.DataFrame({"question": range(40), "model_a": "base", "model_b": model, "winner": model})
        return rows.rename({"model_a": "model_b", "model_b": "model_a"}) if first else rows

    for old, new in [("v1", "v2"), ("mine", "mine")]:
        result = benchproof.compare(table(old, first=False), table(new, first=True))
        assert "it scores 100.0%, and the old run 100.0%" in result.answers[0]
    unclear = table("mine", first=False).with_columns(model_a=pl.lit("prod"))
    with pytest.raises(StudyError, match="on mine and prod, and either could be the baseline"):
        benchproof.compare(unclear, unclear)


@pytest.mark.parametrize(
    ("judges", "right", "outcome", "is_said"),
    [
        (["harsh", "kind"], 9, "open", True),
        (["harsh", "kind"], 3, "fault", True),
        (["openai/GPT-4o", "gpt-4o"], 9, "clean", False),
        (["openrouter/x-ai/grok-4", "grok/grok-4"], 9, "clean", False),
        (["harsh", None], 9, "clean", False),
        (["gpt-4o/v2", "claude/v2"], 9, "open", True),
        (["harsh/gpt-4o", "kind/gpt-4o"], 9, "open", True),
    ],
)
def test_another_judge_passes_no_run(judges, right, outcome, is_said):
    old, new = (run(tenths(n), judge=pl.Series([j] * 200)) for n, j in zip([6, right], judges, strict=True))
    result = benchproof.compare(old, new)
    (verdict,) = result.verdicts
    assert verdict.outcome == outcome
    assert (f"the judge ({judges[0]}, then {judges[1]})" in verdict.sentence) == is_said
    assert (result.rankings[0].places[0].holding == 1) != is_said


def test_labels_compare_runs_that_different_judges_graded():
    old, new = (run(tenths(n), label=tenths(n), judge=judge) for n, judge in [(6, "harsh"), (9, "kind")])
    assert benchproof.compare(old, new).answers[0].startswith("By the labels, the new run is better")


def test_panels_with_no_judge_in_common_pass_no_run():
    old, new = (pl.concat(run(tenths(n), judge=j) for j in judges) for n, judges in [(6, "ab"), (9, "cd")])
    assert "the judge (a and b, then c and d)" in benchproof.compare(old, new).answers[0]


def test_another_baseline_metric_or_reducer_passes_no_run(tmp_path):
    changes = {
        "metric (wins over strong, then wins over weak)": [
            [
                {"instruction": str(n), "generator_1": baseline, "generator_2": "m", "preference": preference}
                for n in range(30)
            ]
            for baseline, preference in [("strong", 1), ("weak", 2)]
        ],
        "metric (match, then includes)": [inspect_log(tenths(6)), inspect_log(tenths(9), scorer="includes")],
        "reducer (mean, then max)": [
            inspect_log(tenths(6)),
            inspect_log(tenths(9), config={"epochs_reducer": ["max"]}),
        ],
    }
    for words, logs in changes.items():
        files = (write(tmp_path / f"{n}/log.json", log) for n, log in enumerate(logs))
        (verdict,) = benchproof.compare(*files).verdicts
        assert (verdict.outcome, words in verdict.sentence) == ("open", True), verdict.sentence


def test_both_runs_are_scored_under_the_filter_that_the_audit_takes(tmp_path):
    """Read alone, the old run would go by its strict filter and the new by its flexible one."""
    for name, strict, flexible in [("old", 6, 9), ("new", 4, 7)]:
        rows = [
            row | {"filter": kind, "filtered_resps": ["[invalid]" if kind == "strict" and lost else "4"]}
            for kind, right in [("strict", strict), ("flexible", flexible)]
            for row in lm_eval_rows(tenths(right))
            for lost in [name == "new" and row["doc_id"] % 10 == 9]
        ]
        write(tmp_path / name / "samples_sums_2026-01-01T10-00-00.000001.jsonl", rows)
    result = benchproof.compare(tmp_path / "old", tmp_path / "new")
    assert "is worse: it scores 70.0%, and the old run 90.0%" in result.answers[0]
    scores = benchproof.audit(tmp_path).tables["scores/leaderboard"]["score"]
    assert scores.to_list() == pytest.approx([0.9, 0.7])


def compared(folder, old, new):
    return benchproof.compare(write(folder / "old.json", old), write(folder / "new.json", new))


def wins(right, **columns):
    winners = ["b" if each else "a" for each in tenths(right)]
    return pl.DataFrame(
        {"question": range(200), "model_a": "base", "model_b": "m", "winner": winners, **columns}
    )


def test_a_tables_judge_counts_and_its_files_name_does_not(tmp_path):
    assert benchproof.compare(wins(6, judge="harsh"), wins(9, judge="kind")).verdicts[0].outcome == "open"
    wins(6).write_csv(old := tmp_path / "old.csv")
    wins(9).write_csv(new := tmp_path / "new.csv")
    assert benchproof.compare(old, new).verdicts[0].outcome == "clean"


def test_a_strong_win_counts_three_times_as_in_arena_hard(tmp_path):
    def log(*scores):
        games = ([{"score": each}, {"score": each.replace(">", "<")}] for each in scores * 50)
        return [{"uid": n, "model": "m", "baseline": "base", "games": g} for n, g in enumerate(games)]

    result = compared(tmp_path, log("B>>A", "A>B"), log("B>A", "B>A", "A>>B", "B>A")[:100])
    assert "is worse: it scores 50.0%, and the old run 75.0%" in result.answers[0]


def test_groups_that_count_alike_in_the_log_do_so_here(tmp_path):
    def log(large, small, added=0):
        made = inspect_log(tenths(large, 900) + tenths(small, 100 + added))
        for sample in made["samples"]:
            sample["metadata"] = {"kind": sample["id"] < 900}
        metric = {"value": (large + small) / 20, "params": {"group_key": "kind", "all": "groups"}}
        made["results"]["scores"][0]["metrics"] = {"all": metric}
        return made

    result = compared(tmp_path, log(7, 9), log(8, 5))
    assert "is worse: it scores 65.0%, and the old run 80.0%" in result.answers[0]
    assert [place.score for place in result.rankings[0].places] == pytest.approx([0.8, 0.65])
    assert compared(tmp_path, log(7, 9), log(7, 9, added=300)).verdicts[0].estimate.value == 0


@pytest.mark.parametrize(
    ("new", "changes"),
    [({"B": 6, "A": 9}, [0, 0]), ({"C": 9, "A": 7, "B": 6}, [-0.2, 0]), ({"A": 9, "B edited": 3}, [-0.3, 0])],
)
def test_a_prompt_is_paired_by_its_words_and_else_by_its_place(tmp_path, new, changes):
    def log(prompts):
        long = "{} is a prompt that is too long to stand in a name: {{{{n}}}}".format
        columns = enumerate(prompts.items())
        return [
            row for n, (name, right) in columns for row in promptfoo_rows(tenths(right), "m", long(name), n)
        ]

    verdicts = compared(tmp_path, log({"A": 9, "B": 6}), log(new)).verdicts
    assert sorted(each.estimate.value for each in verdicts) == pytest.approx(changes)


def test_a_lower_threshold_passes_no_run(tmp_path):
    def log(threshold, right):
        metrics = (
            {"name": "Faithfulness", "threshold": threshold, "success": bool(x)} for x in tenths(right)
        )
        cases = [{"input": n, "success": m["success"], "metricsData": [m]} for n, m in enumerate(metrics)]
        return {"testCases": cases}

    (verdict,) = compared(tmp_path, log(0.7, 6), log(0.3, 9)).verdicts
    assert verdict.outcome == "open"
    assert "differ in the grader's settings" in verdict.sentence
    assert compared(tmp_path, log(0.7, 6), log(0.7, 9)).verdicts[0].outcome == "clean"


@pytest.mark.parametrize("option", ["model", "pass_threshold"])
def test_another_setting_of_ones_own_scorer_passes_no_run(tmp_path, option):
    old, new = (inspect_log(tenths(n), scorer="mine", options={option: f"0.{n}"}) for n in (6, 9))
    assert compared(tmp_path, old, new).verdicts[0].outcome == "open"


def test_a_task_that_cannot_be_paired_is_named_beside_the_verdict(tmp_path):
    write_lm_eval(tmp_path, tenths(6))
    write(tmp_path / "samples_wiki_2026-01-01T10-00-00.000001.jsonl", lm_eval_rows([-2.0] * 9, "perplexity"))
    assert "The score on wiki is no mean of items" in benchproof.compare(tmp_path, tmp_path).answers[1]


@pytest.mark.parametrize(
    ("prompts", "outcome"),
    [(["single-v1", "math-v1"], "clean"), (["single-v1"], "clean"), (["single-v1", "math-v2"], "open")],
)
def test_another_prompt_for_fastchats_judge_passes_no_run(tmp_path, prompts, outcome):
    """The prompt varies with a question's category, and the new run may lack a category."""

    def log(prompts, rating):
        rows = [{"judge": ["rater", prompt], "score": rating} for prompt in prompts for _ in range(40)]
        return [row | {"question_id": n, "model": "m"} for n, row in enumerate(rows)]

    (verdict,) = compared(tmp_path, log(["single-v1", "math-v1"], 5), log(prompts, 8)).verdicts
    assert verdict.outcome == outcome
    assert ("the grader (math-v1, then math-v2)" in verdict.sentence) == (outcome == "open")


@pytest.mark.parametrize(("new", "outcome"), [([2, 6, 8, 10], "open"), ([2, 4, 5, 5] * 9 + [6] * 4, "clean")])
def test_ratings_out_of_ten_are_no_gain_on_ratings_out_of_five(new, outcome):
    (verdict,) = benchproof.compare(run([1, 3, 4, 5] * 50), run(new * (200 // len(new)))).verdicts
    is_said = "differ in the scale (1 to 5, then 1 to 10)" in verdict.sentence
    assert (verdict.outcome, is_said) == (outcome, outcome == "open")


def graded_by(judges, right):
    return run(tenths(right, 400), judge=judges)


@pytest.mark.parametrize(
    ("by_the_old_judge", "outcome"), [(1, "open"), (200, "open"), (340, "clean"), (395, "clean")]
)
def test_a_run_that_another_judge_mostly_graded_is_not_better(by_the_old_judge, outcome):
    judges = ["Strict"] * by_the_old_judge + ["kind"] * (400 - by_the_old_judge)
    result = benchproof.compare(graded_by(["strict"] * 400, 5), graded_by(judges, 8))
    assert result.verdicts[0].outcome == outcome
    assert ("how many answers each judge graded" in result.answers[0]) == (outcome == "open")


@pytest.mark.parametrize(
    ("first", "second", "under"),
    [("j", "k", "different judges"), ("j", "j", None), ("jk", "kj", None), ("j", "jjjjk", None)],
)
def test_a_lead_does_not_hold_if_each_model_had_its_own_judge(first, second, under):
    runs = {"a": graded_by([*first * 400][:400], 8), "b": graded_by([*second * 400][:400], 5)}
    result = benchproof.audit(pl.concat(each.with_columns(model=pl.lit(name)) for name, each in runs.items()))
    assert result.tables["claims"]["under"].to_list() == [under]
    assert (result.next_step == "Have the same judge grade a and b.") == bool(under)


def test_models_are_paired_whatever_the_letter_case_of_their_names():
    def source(**right):
        return pl.concat(run(tenths(n, 300)).with_columns(model=pl.lit(name)) for name, n in right.items())

    result = benchproof.compare(source(GPT=8, Claude=8, same=8), source(gpt=2, claude=8, same=8))
    outcomes = {each.subject: each.outcome for each in result.verdicts}
    assert outcomes == {"gpt": "fault", "claude": "clean", "same": "clean"}


def test_trials_by_two_judges_are_alike_in_any_order():
    def trials(model, right):
        parts = (graded_by([judge] * 400, right).with_columns(sample=n) for n, judge in enumerate("jk"))
        return pl.concat(parts).with_columns(model=pl.lit(model))

    claims = benchproof.audit(pl.concat([trials("a", 8), trials("b", 5).reverse()])).tables["claims"]
    assert claims["fate"].to_list() == ["holds"]


def test_more_trials_by_the_same_judges_are_no_change_of_judge():
    old = graded_by([*"jk"] * 200, 7)
    new = pl.concat(graded_by([judge] * 400, 7).with_columns(sample=n) for n, judge in enumerate("jk"))
    assert benchproof.compare(old, new).verdicts[0].outcome == "clean"


def test_a_judge_is_the_same_with_or_without_its_provider():
    old, new = graded_by(["gpt-4o"] * 400, 5), graded_by(["openai:gpt-4o", "openai/GPT-4o"] * 200, 8)
    assert benchproof.compare(old, new).verdicts[0].outcome == "clean"


@pytest.mark.parametrize(("baseline", "said"), [("Terse", "is worse"), ("Thorough", "looks worse")])
def test_another_unnamed_baseline_is_no_drop_of_the_model(tmp_path, baseline, said):
    def log(first, second, opponent):
        answers = "<|The Start of Assistant {0}'s Answer|>\n{1}\n<|The End of Assistant {0}'s Answer|>\n"
        prompt = "<|User Prompt|>\nWhy?\n\n" + answers.format("A", opponent) + answers.format("B", "Because")
        games = [{"score": first, "user_prompt": prompt}, {"score": second}]
        return [{"question_id": n, "model": "m", "games": games} for n in range(50)]

    answer = compared(tmp_path, log("B>A", "A>B", "Terse"), log("A>B", "B>A", baseline)).answers[0]
    assert said in answer
    assert ("differ in the baseline's answers" in answer) == (baseline != "Terse")
