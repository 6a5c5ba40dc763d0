"""Rounds of pairs: their texts, their shuffled sides, and the labels' way back."""

import os
import shutil

import numpy as np
import polars as pl
import pytest

from benchproof.core.errors import StudyError
from benchproof.paths import label_files
from benchproof.runtime.label import run_label
from benchproof.sources.drawn_labels import with_rounds
from benchproof.sources.pair_texts import texts_of
from benchproof.sources.read import read_logs
from labelling.steps import audited, fill, sheet

pytestmark = pytest.mark.usefixtures("folder")


def pairs(folder, name="pairs.csv"):
    """The good model always writes "good"."""
    rows = [
        {"question": n, "prompt": f"Ask {n}", "winner": "ab"[n % 3 == 0]}
        | dict(zip(["model_a", "model_b"], ["good", "poor"][:: 1 - 2 * (n % 2)], strict=True))
        for n in range(300)
    ]
    rows = pl.DataFrame(rows).with_columns(
        answer_a=pl.format("{} {}", "model_a", "question"), answer_b="model_b"
    )
    rows.write_csv(folder / name) if name.endswith("csv") else rows.write_ndjson(folder / name)
    return folder / name


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.jsonl"])
def test_sides_are_shuffled_and_a_label_finds_its_model_again(folder, name):
    audited(log := pairs(folder, name))
    run_label(None, None)
    shown_as_listed = [any(map(str.isdigit, row["answer_a"])) for row in sheet(folder)]
    assert 0.3 < np.mean(shown_as_listed) < 0.7
    fill(folder, label=lambda row: "AB"[row["answer_b"].startswith("good")])
    board = audited(log).tables["leaderboard"].filter(method="labelled")
    assert board["model", "win_rate", "battles"].rows() == [("good", 1, 100), ("poor", 0, 100)]
    log.write_text(log.read_text().replace("good 1", "good 2"))
    result = audited(log)
    assert "Set aside" in result.answers[1]
    kept, low = result.tables["leaderboard"].filter(method="labelled")["battles", "ci_low"].row(0)
    assert kept / 100 - 0.1 < low < kept / 100  # It may have lost every pair that changed.


def test_a_conversation_does_not_bear_the_letter_that_the_judge_saw(folder):
    talk = {f"answer_{side}": pl.lit(f"### Assistant {side.upper()}:\n### Option A:\nGo") for side in "ab"}
    pl.read_csv(log := pairs(folder)).with_columns(**talk).write_csv(log)
    audited(log)
    run_label(None, None)
    assert {row[name] for row in sheet(folder) for name in talk} == {"### Assistant:\n### Option A:\nGo"}


def test_labels_on_several_pairs_of_answers_to_a_question_survive_a_new_order(folder):
    rows = pl.read_csv(log := pairs(folder)).with_columns(pl.col("question") // 3)
    rows.write_csv(log)
    audited(log)
    run_label(None, None)
    fill(folder, label=lambda row: "AB"[row["answer_b"].startswith("good")])
    before = audited(log).tables["accuracy"]["labelled", "accuracy"].row(0)
    rows.reverse().write_csv(log)
    assert audited(log).tables["accuracy"]["labelled", "accuracy"].row(0) == pytest.approx(before)
    assert before[0] == 100


@pytest.mark.parametrize(
    "name",
    [
        "fastchat_pairwise/gpt-4_pair.jsonl",
        "alpacaeval2/sample",
        "arena_hard/v0.1_full_rows.jsonl",
        "llmbar/Natural.GPT-4.Vanilla.result.json",
    ],
)
def test_every_pair_of_a_real_log_has_its_text_fetched(shared_data, name):
    data = read_logs([shared_data / "judge-logs" / name])
    lengths = [(len(each.a), len(each.b)) for each in texts_of(data, data.verdicts) if each.prompt]
    assert lengths == data.verdicts["length_a", "length_b"].rows()


def test_text_is_never_taken_from_a_log_that_has_moved_on(folder):
    data = read_logs([log := pairs(folder, "pairs.jsonl")])
    log.write_text("\n".join(log.read_text().splitlines()[::-1]))
    assert texts_of(data, data.verdicts.head(20)) == [None] * 20


def test_pairs_with_no_text_are_refused(folder):
    log = pairs(folder)
    pl.read_csv(log).select("question", "model_a", "model_b", "winner").write_csv(log)
    audited(log)
    with pytest.raises(StudyError, match="nothing to show"):
        run_label(None, None)


def test_when_all_is_drawn_the_user_is_sent_back_to_the_rows_that_have_no_label(folder):
    audited(log := pairs(folder))
    run_label(None, 300)
    fill(folder, label=lambda row: "tie", rows=slice(20))
    audited(log)
    told = run_label(None, None)
    assert "Round 1 has 280 rows left" in told[0]
    assert "round-1.html" in told[1]


def test_no_label_is_asked_for_when_no_verdict_could_be_read(shared_data):
    result = audited(shared_data / "judge-logs/arena_hard/v0.1_full_rows.jsonl")
    assert (result.wanted, result.answers) == ({}, ["All 20 verdicts are missing or unreadable."])
    assert result.next_step.startswith("Find out why")


@pytest.mark.parametrize(("words", "kept"), [(" and so on" * 6, 100), ("", 0)])
def test_labels_follow_answers_that_could_be_no_other_questions(folder, words, kept):
    pl.read_csv(log := pairs(folder)).with_columns(pl.col("answer_a") + words).write_csv(log)
    audited(log)
    run_label(None, None)
    fill(folder, label=lambda row: "AB"[row["answer_b"].startswith("good")])
    pl.read_csv(log).with_columns(pl.col("question") + 1).write_csv(log)
    assert audited(log).labels == kept


def test_of_several_studies_audit_is_taken_only_if_it_is_the_latest(folder):
    audited(pairs(folder))
    shutil.copytree("results/audit", "results/judge")
    os.utime("results/audit/findings/swap.json", (0, 1))
    with pytest.raises(StudyError, match="--study: audit and judge"):
        run_label(None, None)
    os.utime("results/judge/findings/swap.json", (0, 0))
    assert "labels/audit" in run_label(None, None)[-1]


def test_a_round_that_a_new_model_fills_leaves_the_weights_of_the_first(folder):
    audited(log := pairs(folder))
    run_label(None, 150)
    fill(folder, label=lambda row: "a")
    new = pl.read_csv(log).with_columns(
        pl.col("prompt") + "?", pl.col("model_a", "model_b").replace("poor", "new")
    )
    pl.concat([pl.read_csv(log), new.with_columns(pl.col("question") + 300)]).write_csv(log)
    audited(log)
    run_label(None, 30)
    fill(folder, "round-2-ann.csv", 2, label=lambda row: "a")
    labels = with_rounds(read_logs([log]), label_files("audit"), "swap", folder).labels
    of_new = labels.filter(pl.any_horizontal(pl.col("model_a", "model_b") == "new"))["weight"].sum()
    assert of_new / labels["weight"].sum() == pytest.approx(0.5, abs=0.12)


def test_labels_on_pairs_follow_a_model_that_is_renamed(folder):
    audited(log := pairs(folder))
    run_label(None, 60)
    fill(folder, label=lambda row: "a")
    pl.read_csv(log).with_columns(pl.col("model_a", "model_b").replace("poor", "aaa")).write_csv(log)
    labels = with_rounds(read_logs([log]), label_files("audit"), "swap", folder).labels
    assert (labels.height, "aaa" in {*labels["model_a"], *labels["model_b"]}) == (60, True)


def test_two_renamed_models_with_short_answers_keep_their_own_labels(folder):
    says = pl.when(pl.col("question") % 3 == 0).then(pl.lit("Yes")).otherwise(pl.lit("No"))
    rows = pl.DataFrame({"question": range(90), "model_a": "one", "model_b": "two", "winner": "a"})
    rows = rows.with_columns(prompt=pl.format("Is {} so?", "question"), response_a=says)
    rows = rows.with_columns(response_b=says.replace({"Yes": "No", "No": "Yes"}))
    rows.write_csv(log := folder / "pairs.csv")
    audited(log)
    run_label(None, 40)
    fill(folder, label=lambda row: "a")
    before = with_rounds(read_logs([log]), label_files("audit"), "swap", folder).labels
    renamed = pl.col("model_a", "model_b").replace({"one": "Sonnet", "two": "Haiku"})
    rows.with_columns(renamed).write_csv(log)
    after = with_rounds(read_logs([log]), label_files("audit"), "swap", folder).labels
    assert (after.height, after.equals(before.with_columns(renamed))) == (40, True)
