"""Real logs give the figures that their tools or authors published."""

import json
import math
from collections import Counter

import polars as pl
import pytest

from benchproof.sources.read import read_logs
from benchproof.sources.rules import regrade
from support.logs import challengers, said, write


@pytest.fixture
def judged(shared_data):
    return shared_data / "judge-logs"


@pytest.fixture
def graded(shared_data):
    return shared_data / "eval-logs"


def test_alpaca_eval_gives_ten_win_rates_and_the_hidden_order(judged, tmp_path):
    rows = pl.read_csv(judged / "alpacaeval2/annotations.csv")

    def annotation(row):
        won = row["preference"] - 1
        first = max(1e-12, min(1 - 1e-12, won if row["shown_first"] == "model" else 1 - won))
        tokens = [{"token": "m", "logprob": math.log(first)}, {"token": "M", "logprob": math.log(1 - first)}]
        return {
            "instruction": str(row["instruction_id"]),
            "generator_1": "gpt4",
            "generator_2": row["model"],
            "annotator": "judge",
            "preference": row["preference"],
            "raw_completion": row["shown_first"] and {"logprobs": {"content": [{"top_logprobs": tokens}]}},
        }

    for (model,), own in rows.group_by("model"):
        write(tmp_path / model / "annotations.json", [*map(annotation, own.iter_rows(named=True))])
    battles = read_logs([tmp_path]).verdicts
    published = pl.read_csv(judged / "alpacaeval2/published.csv").filter("rows_here")
    assert challengers(battles) == pytest.approx(dict(published.select("model", "win_rate").rows()), abs=1e-6)
    logged = battles.filter(~pl.col("model_b").str.starts_with("FuseChat"), pl.col("score_a") != 0.5)
    first, second = (1 - logged.filter(shown_first=side)["score_a"].mean() for side in "ba")
    assert (first, second) == pytest.approx((0.029, 0.115), abs=0.001)


def test_a_model_with_no_completions_takes_its_order_from_the_others(judged):
    battles = read_logs([judged / "alpacaeval2/sample"]).verdicts
    known = battles.filter(order="recovered")
    assert known.group_by("model_b").len()["len"].to_list() == [10, 10, 10]
    assert known.select("question", "shown_first").n_unique() == 10
    assert battles.filter(score_a=0.5)["shown_first"].count() == 0
    assert battles.filter(model_b="gpt-3.5-turbo-1106").select("length_a", "length_b").row(0) == (2104, 213)


@pytest.mark.slow
def test_arena_hard_gives_75_published_scores(judged, tmp_path):
    rows = pl.read_csv(judged / "arena_hard/ko/all_models.csv.gz").select(
        "question", "model", "game1", "game2"
    )
    records = [
        {"question_id": question, "model": model, "games": [{"score": one}, {"score": two}]}
        for question, model, one, two in rows.iter_rows()
    ]
    scores = challengers(read_logs([write(tmp_path / "all.jsonl", records)]).verdicts)
    published = dict(pl.read_csv(judged / "arena_hard/ko/published.csv")[:, :2].rows())
    del published["claude-3.7-sonnet"]
    assert len(scores) == 75
    assert scores == pytest.approx(published, abs=0.05)


@pytest.mark.parametrize("folder", ["", "model_judgment/ensemble"])
def test_arena_hard_finds_its_baseline_and_its_style_counts(judged, folder):
    battles = read_logs([judged / "arena_hard/ko" / folder]).verdicts
    assert set(battles["model_a"]) == {"claude-3.7-sonnet"}
    row = battles.filter(question="0122ab60646b4961bc39e9c03bdf6bcc", model_b="gpt-4o-mini")
    assert row.select("length_b", "headers_b", "lists_b", "bold_b").row(0) == (1400, 7, 3, 3)


def test_a_broken_arena_hard_run_has_no_ties(judged):
    logs = read_logs([judged / "arena_hard/v0.1_full_rows.jsonl"])
    assert logs.verdicts["score_a"].null_count() == logs.verdicts.height == 20
    assert "'[A=B]'" in said(logs)


def test_fastchat_keeps_both_orders_and_finds_the_answers_in_japanese_prompts(judged):
    battles = read_logs([judged / "fastchat_pairwise/gpt-4_pair.jsonl"]).verdicts
    games = Counter(zip(*(battles.filter(shown_first=side)["score_a"] for side in "ab"), strict=True))
    assert [games[each] for each in [(0, 0), (1, 1), (0, 1), (1, 0), (0.5, 0.5)]] == [310, 52, 11, 3, 5]
    assert battles["raw_weight"].sum() == 798
    fork = read_logs([judged / "fastchat_pairwise/fork_dialect.jsonl"]).verdicts
    davinci = battles.filter(model_b="openai--text-davinci-003").select("question", length_a="length_b")
    assert set(fork.select("question", "length_a").rows()) <= set(davinci.rows())


def test_all_of_mt_benchs_votes_join_and_its_listing_is_no_order(judged):
    logs = read_logs([judged / "mtbench_human"])
    pairs = [
        frame.select("question", "turn", pair=pl.concat_list("model_a", "model_b").list.sort().list.join("|"))
        for frame in (logs.labels, logs.verdicts)
    ]
    assert pairs[0].join(pairs[1], on=pairs[0].columns).height == logs.labels.height == 3355
    assert logs.verdicts.select("order", "shown_first").unique().rows() == [("merged", None)]
    assert logs.verdicts.filter(status="flipped").height == 380


def test_a_column_for_each_judge_gives_battles_and_labels(judged):
    logs = read_logs([judged / "arena_human_3judges/votes.csv"])
    decisive = logs.verdicts.filter(pl.col("score_a") != 0.5).group_by("judge").agg(pl.col("score_a").mean())
    shares = {"gpt-4-0125-preview": 0.551, "claude-3-opus-20240229": 0.395, "gpt-3.5-turbo": 0.863}
    assert dict(decisive.rows()) == pytest.approx(shares, abs=0.001)
    assert (logs.labels.height, set(logs.verdicts["order"])) == (26_919, {"unknown"})


def test_llmbar_gives_each_gold_label_once(judged, tmp_path):
    records = json.loads((judged / "llmbar/Natural.GPT-4.Vanilla.result.json").read_text())
    for judge in ("GPT-4", "Falcon"):
        write(tmp_path / "Natural/evaluators" / judge / "Vanilla/result.json", records)
    logs = read_logs([tmp_path])
    assert set(logs.verdicts["judge"]) == {"GPT-4/Vanilla", "Falcon/Vanilla"}
    assert logs.labels["score_a"].to_list() == [2 - record["label"] for record in records]
    swapped = [2 - int(record["results"][-1]["swap = True"]["winner"]) for record in records]
    assert logs.verdicts.filter(judge="GPT-4/Vanilla", shown_first="b")["score_a"].to_list() == swapped


def test_inspect_gives_its_own_scores_in_both_formats(graded):
    packed, plain = (read_logs([graded / "inspect" / folder]).graded for folder in ("eval", "json"))
    assert packed.equals(plain)
    wordy = packed.filter(model="mockllm/wordy")
    assert dict(wordy.group_by("scorer").agg(pl.col("score").mean()).rows()) == {
        "match": 0.8,
        "model_graded_qa": 1,
    }
    assert Counter(wordy["status"]) == {"ok": 18, "error": 4, "grader_failed": 2}
    assert packed.filter(item="q3").select("family", "famous").unique().rows() == [("f1", False)]


def test_inspects_older_runs_are_read_though_cancelled_or_never_scored(graded):
    logs = read_logs([graded / "inspect/older"])
    assert Counter(logs.graded["status"]) == {"ungraded": 10, "ok": 3}
    assert ["its status is cancelled" in gap for gap in logs.gaps] == [True, True]


def test_lm_eval_gives_its_own_figure_for_every_metric_and_filter(graded):
    answers = read_logs([graded / "lm_eval/out"]).graded
    assert answers.filter("main").height == 24
    for file in (graded / "lm_eval/out").rglob("results_*.json"):
        run = json.loads(file.read_text())
        figures = (
            answers.filter(model=run["model_name"])
            .group_by("task", "scorer")
            .agg(pl.col("tool_score").mean())
        )
        assert figures.height == 4
        for task, scorer, score in figures.rows():
            assert score == pytest.approx(run["results"][task][scorer if "," in scorer else f"{scorer},none"])


def test_promptfoo_counts_failed_graders_apart_and_its_two_exports_once(graded):
    whole = read_logs([graded / "promptfoo"]).graded.filter("main")
    assert Counter(whole["status"]) == {"ok": 32, "grader_failed": 12, "error": 4}
    assert (whole["tool_score"].sum(), whole["item"].n_unique(), set(whole["sample"])) == (8, 4, {0, 1})


def test_every_rebuilt_check_gives_the_logged_grade(graded):
    rebuilt = read_logs([graded]).graded.drop_nulls(["rule", "answer", "tool_score"])
    assert rebuilt["tool"].n_unique() == 3
    assert [regrade(*row).score for row in rebuilt.select("rule", "answer").rows()] == list(
        rebuilt["tool_score"]
    )
