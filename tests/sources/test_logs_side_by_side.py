"""A log gives the same numbers whatever lies beside it: another tool's, a copy or a retry."""

import random
import shutil

import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError
from benchproof.sources.read import read_logs
from scores.studies import run, tenths
from support.logs import fastchat_rows, inspect_log, said, write

N = pl.col("question")


def wins(right):
    return fastchat_rows(["11" if each else "22" for each in tenths(right)], ("m", "baseline"))


def battles(a="x", b="y", judge="j", **columns):
    table = pl.DataFrame({"question": range(200), "model_a": a, "model_b": b, "judge": judge})
    return table.with_columns(**{"winner": pl.lit("a")} | columns)


def outcomes(folder):
    return {each.outcome for each in benchproof.compare(folder / "old", folder / "new").verdicts}


def test_a_drop_in_wins_is_found_beside_graded_answers(tmp_path):
    for side, right in [("old", 8), ("new", 3)]:
        write(tmp_path / side / "j_pair.jsonl", wins(right))
        write(tmp_path / side / "log.json", inspect_log(tenths(7)))
    assert outcomes(tmp_path) == {"fault", "clean"}


def test_unchanged_wins_hide_no_drop_of_a_renamed_models_grades(tmp_path):
    for side, right in [("old", 8), ("new", 6)]:
        write(tmp_path / side / "j_pair.jsonl", wins(5))
        write(tmp_path / side / "log.json", inspect_log(tenths(right), side))
    assert outcomes(tmp_path) == {"fault", "clean"}


def test_a_rival_on_one_task_hides_no_drop_there(tmp_path):
    for side, right in [("old", 9), ("new", 6)]:
        write(tmp_path / side / "a.json", inspect_log(tenths(right), task_args={"shots": 5}))
        write(tmp_path / side / "b.json", inspect_log(tenths(7), task="other"))
    write(tmp_path / "new/z.json", inspect_log(tenths(7), "z", task_args={"shots": 0}))
    assert "fault" in outcomes(tmp_path)


def test_a_duplicate_question_leaves_shuffled_runs_paired(tmp_path):
    for side, order in [("old", 1), ("new", -1)]:
        log = inspect_log(tenths(7), side)
        log["samples"][1]["input"] = log["samples"][0]["input"]
        log["samples"] = [each | {"id": n} for n, each in enumerate(log["samples"][::order])]
        write(tmp_path / side / "log.json", log)
    assert outcomes(tmp_path) == {"clean"}
    assert read_logs([tmp_path]).items.height == 200


def test_a_copy_without_the_answers_is_a_copy(tmp_path, shared_data):
    logs = shared_data / "judge-logs/arena_hard/ko"
    whole = [logs / "model_judgment", logs / "model_answer"]
    copy = shutil.copytree(whole[0], tmp_path / "model_judgment")
    assert read_logs([copy, *whole]).battles.select(pl.len(), pl.count("length_a")).row(0) == (3000, 3000)


def test_battles_of_unknown_length_do_not_dilute_the_control():
    is_longer = N % 4 > 0
    known = battles(
        length_a=pl.when(is_longer).then(300).otherwise(100),
        length_b=200,
        winner=pl.when(is_longer == (N % 10 > 0)).then(pl.lit("a")).otherwise(pl.lit("b")),
    )
    unknown = known.with_columns(N + 200).drop("length_a", "length_b")
    alone, beside = (
        benchproof.audit(each).tables["swap/leaderboard"].filter(method="controlled", model="x")
        for each in (known, pl.concat([known, unknown], how="diagonal"))
    )
    assert beside["win_rate"].item() == pytest.approx(alone["win_rate"].item())


def test_fastchats_benchmarks_are_ranked_apart(tmp_path):
    for bench, right in [("mt_bench", 8), ("vicuna_bench", 3)]:
        write(tmp_path / bench / "model_judgment/j_pair.jsonl", wins(right))
    board = benchproof.audit(tmp_path).tables["swap/leaderboard"].filter(method="raw", model="m")
    assert board["judge", "win_rate"].rows() == [("j", 0.8), ("j on vicuna_bench", 0.3)]


def test_another_logs_clusters_stay_its_own():
    found = read_logs([battles(), battles("p", "q", "k", cluster=N % 4)]).verdicts
    assert found.filter(judge="j")["cluster"].count() == 0


def test_a_failed_verdict_that_was_tried_again_is_not_missing():
    failed = battles(winner=pl.when(N >= 60).then(pl.lit("a")))
    data = read_logs([pl.concat([failed, battles().head(50)])])
    assert data.verdicts["score_a"].null_count() == 10
    assert "Left out: 50 failed verdicts" in said(data)


def test_a_failed_verdict_on_one_of_several_samples_stays_missing():
    failed = battles(winner=pl.when(N >= 60).then(pl.lit("a")))
    assert read_logs([pl.concat([failed, battles()])]).verdicts["score_a"].null_count() == 60


def repeats(folder, *runs):
    for day, values in enumerate(runs, start=1):
        write(folder / f"{day}.json", inspect_log(values, task_id=str(day), created=f"2026-01-0{day}"))
    return folder


def test_a_rating_that_was_tried_again_in_another_file_is_not_missing(tmp_path):
    for name, scores in [("z", [-1] * 5 + [7] * 15), ("a", [8] * 5)]:
        about = {"model": "m", "judge": ["j", "single-v1"], "user_prompt": "The same answer"}
        write(
            tmp_path / f"{name}.jsonl", [about | {"question_id": n, "score": s} for n, s in enumerate(scores)]
        )
    assert read_logs([tmp_path]).scored.select(pl.len(), pl.count("failure")).row(0) == (20, 0)


def test_an_epoch_that_several_runs_have_is_refused(tmp_path):
    labels = pl.DataFrame({"item": range(20), "epoch": 1, "label": 1})
    with pytest.raises(StudyError, match="Audit only the run that was labelled"):
        read_logs([repeats(tmp_path, tenths(7), tenths(6))], labels)


def test_labels_find_a_tables_epoch_beside_other_logs(tmp_path):
    table = pl.DataFrame(
        [(n, e, e - 1) for n in range(20) for e in (1, 2)], ["item", "epoch", "score"], orient="row"
    )
    labels = table.filter(epoch=2).select("item", "epoch", label="score", model=pl.lit("table"))
    write(tmp_path / "log.json", inspect_log(tenths(7)))
    write(tmp_path / "j_pair.jsonl", wins(5))
    assert read_logs([table, tmp_path], labels).scored.drop_nulls("label")["score"].to_list() == [1] * 20


def board_of(folder):
    board = benchproof.audit(folder).tables["scores/leaderboard"]
    return {(task, model): score for task, model, score in board["task", "model", "score"].rows()}


def test_a_table_of_retries_completes_the_first_table(tmp_path):
    whole, failed = run(tenths(7), model="m"), pl.col("item") < 30
    whole.with_columns(pl.when(~failed).then("score")).write_csv(tmp_path / "results.csv")
    whole.filter(failed).write_csv(tmp_path / "retry.csv")
    assert board_of(tmp_path) == {("the items", "m"): 0.7}


def test_retried_pairs_are_no_second_judge(tmp_path):
    whole = battles().drop("judge")
    whole.with_columns(pl.when(N >= 30).then("winner")).write_csv(tmp_path / "results.csv")
    whole.filter(N < 30).write_csv(tmp_path / "retry.csv")
    assert read_logs([tmp_path]).verdicts["judge"].to_list() == ["judge"] * 200


@pytest.mark.parametrize("name", ["{}_vs_y.csv", "{}/results.csv"])
def test_files_named_after_the_models_that_they_compare_are_one_judges(tmp_path, name):
    for model in ("gpt-4o", "llama-3"):
        write(tmp_path / name.format(model), battles(model).drop("judge").write_csv())
    assert read_logs([tmp_path]).verdicts["judge"].n_unique() == 1


@pytest.mark.parametrize(
    ("second", "tasks"),
    [
        (lambda first, other: other, {"first", "second", "all tasks"}),
        (lambda first, _: [each.replace("Add", f"Sum {n}:") for n, each in enumerate(first)], {"the items"}),
        (lambda first, _: [f"Think. {each}" for each in first[::-1]], {"the items"}),
    ],
)
@pytest.mark.parametrize("models", ["m", "mn"])
def test_files_are_tasks_if_their_questions_are_unrelated_and_else_rivals(tmp_path, second, tasks, models):
    chance = random.Random(0)
    first, other = ([f"Add {chance.sample(range(999), 4)}." for _ in range(200)] for _ in "ab")
    for name, right, prompts in [("first", 7, first), ("second", 3, second(first, other))]:
        rows = pl.concat(run(tenths(right), model=model, prompt=prompts) for model in models)
        rows.write_csv(tmp_path / f"{name}.csv")
    assert {task for task, _ in board_of(tmp_path)} == tasks


def test_rivals_whose_files_look_like_parts_keep_their_names(tmp_path):
    for size, right in [(256, 7), (512, 3)]:
        run(tenths(right)).write_csv(tmp_path / f"chunk_{size}.csv")
    assert board_of(tmp_path) == {("the items", "chunk_256.csv"): 0.7, ("the items", "chunk_512.csv"): 0.3}


def test_a_run_whose_answers_were_cut_off_is_not_completed_by_its_rival(tmp_path):
    whole, is_cut = run(tenths(7), model="m"), pl.col("item") < 100
    whole.write_csv(tmp_path / "long.csv")
    cut = whole.with_columns(pl.when(~is_cut).then("score"), status=pl.when(is_cut).then(pl.lit("cut_off")))
    cut.write_csv(tmp_path / "short.csv")
    assert board_of(tmp_path) == {("the items", "m (long)"): 0.7, ("the items", "m (short)"): 0.35}
