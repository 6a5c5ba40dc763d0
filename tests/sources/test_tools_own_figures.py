"""Logs whose figures come about in unusual ways, each against the figure that its tool gives."""

import pytest

import benchproof
from benchproof.sources.read import read_logs
from support.logs import fastchat_rows, inspect_log, lm_eval_rows, promptfoo_rows, write

STAMP = "2026-01-01T10-00-00.000001"
GOOD, BAD = [1] * 27 + [0] * 3, [1] * 12 + [0] * 18


def scores(result):
    board = result.tables["scores/leaderboard"]
    return pytest.approx(dict(board.filter(task=board["task"][0])["model", "score"].rows()))


def doubts(result):
    return [each.sentence for each in result.verdicts if each.outcome in ("open", "fault")]


def test_options_on_some_of_promptfoos_tests_make_no_rival_but_on_all_they_do(tmp_path):
    def with_options(rows, every):
        for row in rows[::every]:
            row["prompt"]["config"] = row["testCase"]["options"] = {"max_tokens": 500}
        return rows

    write(tmp_path / "a.jsonl", with_options(promptfoo_rows(GOOD), 3))
    assert scores(benchproof.audit(tmp_path)) == {"m": 0.9}
    write(tmp_path / "b.jsonl", with_options(promptfoo_rows(BAD), 1))
    assert benchproof.audit(tmp_path).tables["scores/leaderboard"]["score"].to_list() == [0.9, 0.4]


@pytest.mark.parametrize(("values", "score"), [(BAD, 0.4), ([0] * 30, None)])
def test_code_that_throws_on_wrong_answers_fails_them_unless_it_never_runs(tmp_path, values, score):
    rows = promptfoo_rows(values)
    for row in rows:
        (check,) = row["gradingResult"]["componentResults"]
        check["assertion"] = {"type": "javascript", "value": "output.match(/4/)[0]"}
        check["reason"] = "Passed" if row["success"] else "Custom function threw error: null has no [0]"
    assert scores(benchproof.audit(write(tmp_path / "a.jsonl", rows))) == {"m": score}


def test_a_filter_that_finds_more_answers_but_wrong_ones_hides_no_drop(tmp_path):
    for name, values in {"old": GOOD, "new": BAD}.items():
        strict = [row | {"filter": "strict"} for row in lm_eval_rows(values)]
        strict[-1]["filtered_resps"] = ["[invalid]"]
        flexible = [row | {"filter": "flexible"} for row in lm_eval_rows([0] * 30)]
        write(tmp_path / name / f"samples_sums_{STAMP}.jsonl", strict + flexible)
    assert (
        "it scores 40.0%, and the old run 90.0%"
        in benchproof.compare(tmp_path / "old", tmp_path / "new").answers[0]
    )


def test_choices_that_each_run_shuffles_are_one_item_and_no_misread_answer(tmp_path):
    for name, values, key, other in [("old", GOOD, "A", "B"), ("new", BAD, "B", "A")]:
        rows = lm_eval_rows(values, "exact_match")
        for row, value in zip(rows, values, strict=True):
            row["doc"] |= {"Correct Answer": "4", "choices": [key, other], "answer": key}
            row |= {"doc_hash": f"{key}{row['doc_id']}", "target": key, "resps": [[key if value else other]]}
        metrics = {"configs": {"gpqa": {"metric_list": [{"metric": "exact_match"}]}}}
        write(tmp_path / name / f"results_{STAMP}.json", {"results": {}, "model_name": name} | metrics)
        write(tmp_path / name / f"samples_gpqa_{STAMP}.jsonl", rows)
    result = benchproof.audit(tmp_path)
    assert result.tables["claims"]["items", "fate"].rows() == [(30, "holds")]
    assert not [each for each in doubts(result) if "seem to give" in each]


def test_a_group_is_of_the_tasks_that_have_its_metric(tmp_path):
    figures = {"board": {"acc,none": 0.9}, "a": {"acc,none": 0.9}, "b": {"f1,none": 0.4}}
    about = {"results": figures, "group_subtasks": {"board": ["a", "b"]}, "configs": {}, "model_name": "m"}
    write(tmp_path / f"results_{STAMP}.json", about)
    write(tmp_path / f"samples_a_{STAMP}.jsonl", lm_eval_rows(GOOD))
    write(tmp_path / f"samples_b_{STAMP}.jsonl", lm_eval_rows(BAD, "f1"))
    result = benchproof.audit(tmp_path)
    assert (scores(result), doubts(result)) == ({"m": 0.9}, [])


def test_a_rerun_keeps_the_answers_that_did_not_change(tmp_path):
    def ratings(answers):
        about = {"model": "m", "judge": ["j", "single-v1"]}
        return [
            about | {"question_id": n, "user_prompt": f"{n} {each}", "score": each}
            for n, each in enumerate(answers)
        ]

    log = write(
        tmp_path / "j_single.jsonl",
        ratings([9, 4] * 20) + [row | {"tstamp": 2} for row in ratings([9, 6] * 20)],
    )
    assert benchproof.audit(log).tables["scores/leaderboard"]["items", "score"].rows() == [
        (40, 7.5),
        (40, 6.5),
    ]


@pytest.mark.parametrize(
    ("metric", "figure"),
    [
        ("percent_right", lambda share: 100 * share),
        ("error_rate", lambda share: 1 - share),
        ("refusal_rate", lambda share: 100 - 100 * share),
    ],
)
def test_a_metric_in_percent_or_of_failures_is_read_as_the_rows_are(tmp_path, metric, figure):
    for model, values in {"good": GOOD, "bad": BAD}.items():
        log = inspect_log(["IC"[value] for value in values], model, "grade")
        log["results"]["scores"][0]["metrics"] = {metric: {"value": figure(sum(values) / 30)}}
        write(tmp_path / f"{model}.json", log)
    result = benchproof.audit(tmp_path)
    assert result.tables["claims"]["model_a", "fate"].rows() == [("good", "holds")]
    assert result.tables["scores/leaderboard"]["tool_score"].to_list() == pytest.approx([0.9, 0.4])


def test_a_category_called_c_is_not_correct(tmp_path):
    log = inspect_log([*"A" * 8, *"B" * 2, *"C" * 20], scorer="grade")
    log["results"]["scores"][0]["metrics"] = {
        name: {"value": n / 30} for name, n in zip("ABC", [8, 2, 20], strict=True)
    }
    result = benchproof.audit(write(tmp_path / "m.json", log))
    assert (scores(result), doubts(result)) == ({"m": 8 / 30}, [])


@pytest.mark.parametrize(("reducer", "score"), [("min", 1 / 3), ("pass_at_2", 1)])
def test_epochs_are_reduced_as_inspect_does(tmp_path, reducer, score):
    """An item with fewer grades than k has no pass@k."""
    log = inspect_log(
        [1, 1, 1, 0, 0, None], scorer="grade", figure=score, config={"epochs_reducer": [reducer]}
    )
    for n, sample in enumerate(log["samples"]):
        sample |= {"id": n // 2, "epoch": n % 2 + 1, "input": f"Question {n // 2}"}
    result = benchproof.audit(write(tmp_path / "m.json", log))
    assert (scores(result), "unknown" in result.answers[0]) == ({"m": score}, False)
    assert f"with trials combined by {reducer}" in result.answers[0]


@pytest.mark.parametrize(("grades", "mark"), [([0.9, 0.1, 0.6, 0.7, 0.2, 0.3], 0.5), ([9, 1, 6, 7, 2, 3], 4)])
def test_a_pass_mark_of_the_reducers_own_is_found(tmp_path, grades, mark):
    log = inspect_log(grades, scorer="grade", figure=2 / 3, config={"epochs_reducer": ["pass_at_2"]})
    for n, sample in enumerate(log["samples"]):
        sample |= {"id": n // 2, "epoch": n % 2 + 1, "input": f"Question {n // 2}"}
    result = benchproof.audit(write(tmp_path / "m.json", log))
    assert (scores(result), doubts(result)) == ({"m": pytest.approx(2 / 3)}, [])
    assert f"A grade of {mark} or more is taken as a pass" in " ".join(result.notes)


def test_a_run_that_never_reaches_the_pass_mark_scores_nothing(tmp_path):
    log = inspect_log([6, 2] * 10, scorer="grade", figure=0, config={"epochs_reducer": ["at_least_1"]})
    assert scores(benchproof.audit(write(tmp_path / "m.json", log))) == {"m": 0}


def test_an_easier_pass_mark_makes_no_run_better(tmp_path):
    grades, config = [0.9, 0.6] * 50, {"epochs_reducer": ["at_least_1"]}
    old, new = (inspect_log(grades, scorer="grade", figure=figure, config=config) for figure in (0.5, 1))
    result = benchproof.compare(write(tmp_path / "old.json", old), write(tmp_path / "new.json", new))
    assert result.verdicts[0].outcome == "open"


def test_a_model_whose_outputs_name_no_generator_goes_by_its_folder(tmp_path):
    about = {"generator": "text_davinci_003", "annotator": "judge", "output_1": "a", "output_2": "b"}
    rows = [about | {"instruction": f"Task {n}", "preference": 1 + value} for n, value in enumerate(BAD)]
    write(tmp_path / "mine/judge/annotations.json", rows)
    board = benchproof.audit(tmp_path).tables["swap/leaderboard"].filter(method="raw", model="mine")
    assert board["win_rate"].to_list() == pytest.approx([0.4])


def shown(a, b):
    sides = (
        f"[The Start of {side}'s Answer]\n{text}\n[The End of {side}'s Answer]"
        for side, text in [("A", a), ("B", b)]
    )
    return "\n\n".join(["[Question]\nWhy?", *sides])


def answers(model, text):
    return [{"question_id": n, "model_id": model, "choices": [{"turns": [text]}]} for n in range(30)]


def arena_hard(values, model="m", text="Mine.", **about):
    games = [
        [{"score": score, "user_prompt": shown("Base.", text)} for score in order]
        for order in (["A>B", "B>A"], ["B>A", "A>B"])
    ]
    return [
        {"question_id": n, "model": model, "judge": "j", "games": games[value]} | about
        for n, value in enumerate(values)
    ]


def win_rates(result):
    board = result.tables["swap/leaderboard"].filter(method="raw")
    return sorted(board.filter(board["model"].str.starts_with("m"))["win_rate"].round(6))


def test_fastchats_answers_that_were_overwritten_are_still_a_rival(tmp_path):
    rows = [
        row | {"g1_user_prompt": shown(text, "Base."), "tstamp": len(text)}
        for values, text in [(BAD, "Short."), (GOOD, "A much longer answer.")]
        for row in fastchat_rows([("22", "11")[value] for value in values], ("m", "base"))
    ]
    write(tmp_path / "model_judgment/j_pair.jsonl", rows)
    for model, text in {"m": "A much longer answer.", "base": "Base."}.items():
        write(tmp_path / f"model_answer/{model}.jsonl", answers(model, text))
    assert win_rates(benchproof.audit(tmp_path)) == [0.4, 0.9]


def test_two_runs_of_arena_hard_under_one_name_are_rivals(tmp_path):
    write(tmp_path / "run1/model_judgment/j/m.jsonl", arena_hard(BAD))
    write(tmp_path / "run2/model_judgment/j/m.jsonl", arena_hard(GOOD, text="A much longer answer."))
    assert win_rates(benchproof.audit(tmp_path)) == [0.4, 0.9]


def test_a_missing_file_of_answers_erases_no_length_that_the_prompts_show(tmp_path):
    write(tmp_path / "model_judgment/j/m.jsonl", arena_hard(GOOD))
    write(tmp_path / "model_answer/base.jsonl", answers("base", "Base."))
    assert read_logs([tmp_path]).battles["length_a", "length_b"].unique().rows() == [(5, 5)]


def test_arena_hards_categories_are_compared_each_against_its_own_baseline(tmp_path):
    for name, values in {"old": GOOD, "new": BAD}.items():
        easy = arena_hard(GOOD, category="easy", baseline="y")
        rows = arena_hard(values, category="hard", baseline="x") + [
            row | {"question_id": f"e{n}"} for n, row in enumerate(easy)
        ]
        write(tmp_path / name / "m.jsonl", rows)
    assert (
        "it scores 65.0%, and the old run 90.0%"
        in benchproof.compare(tmp_path / "old", tmp_path / "new").answers[0]
    )
    said = benchproof.compare(tmp_path / "old", tmp_path / "new").answers
    assert "The new run's score is its share of wins over x and wins over y." in said


def test_a_pool_of_annotators_gives_one_ranking_and_its_completions_the_order(tmp_path):
    about = {
        "generator_1": "base",
        "generator_2": "m",
        "output_1": "a",
        "output_2": "b",
        "preference_raw_completion": "m",
    }
    rows = [
        about | {"instruction": str(n), "annotator": f"j{n % 3}", "preference": 1 + value}
        for n, value in enumerate(BAD)
    ]
    log = write(tmp_path / "annotations.json", rows)
    assert read_logs([log]).battles["shown_first"].to_list() == ["ab"[value] for value in BAD]
    assert benchproof.audit(log).answers[0].startswith("Judged by a panel of 3 judges")


def test_a_filter_that_only_the_new_runs_rambling_misleads_shows_no_drop(tmp_path):
    for name, values in {"old": GOOD, "new": BAD}.items():
        strict = [row | {"filter": "strict"} for row in lm_eval_rows(GOOD)]
        strict[-1]["filtered_resps"] = ["[invalid]"]
        flexible = [row | {"filter": "flexible"} for row in lm_eval_rows(values)]
        write(tmp_path / name / f"samples_sums_{STAMP}.jsonl", strict + flexible)
    result = benchproof.compare(tmp_path / "old", tmp_path / "new")
    assert "it scores 90.0%, and the old run 90.0%" in result.answers[0]


def test_code_with_a_typo_is_the_graders_failure_though_other_code_runs(tmp_path):
    rows = promptfoo_rows([1] * 20 + [0] * 10)
    for row in rows:
        (check,) = row["gradingResult"]["componentResults"]
        check["assertion"] = {"type": "javascript", "value": "output" if row["success"] else "ouput"}
        check["reason"] = "Passed" if row["success"] else "Custom function threw error: ouput is not defined"
    board = benchproof.audit(write(tmp_path / "a.jsonl", rows)).tables["scores/leaderboard"]
    assert board["score", "left_out"].rows() == [(1, 10)]


def test_a_complement_whose_direction_is_unknown_stays_open(tmp_path):
    for model, values in {"good": GOOD, "bad": BAD}.items():
        log = inspect_log(values, model, "grade")
        log["results"]["scores"][0]["metrics"] = {"rate": {"value": 1 - sum(values) / 30}}
        write(tmp_path / f"{model}.json", log)
    result = benchproof.audit(tmp_path)
    assert "holds" not in result.tables["claims"]["fate"]
    assert "The log of good says 10.0%, but its rows give 90.0%" in " ".join(doubts(result))


def test_an_unrelated_log_takes_away_no_lengths(tmp_path):
    rows = [row | {"games": [{"score": "A>B"}] * 2} for row in arena_hard(GOOD, baseline="base")]
    write(tmp_path / "one/model_judgment/j/m.jsonl", rows)
    for model, text in {"m": "A long answer.", "base": "Base."}.items():
        write(tmp_path / f"one/model_answer/{model}.jsonl", answers(model, text))
    write(tmp_path / "two/model_judgment/j/n.jsonl", arena_hard(GOOD[:5], "n", baseline="other"))
    assert dict(read_logs([tmp_path]).battles["model_b", "length_b"].rows()) == {"m": 14, "n": 5}
