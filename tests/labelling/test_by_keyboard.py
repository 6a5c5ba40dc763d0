"""A person labels real pairs, real answers and drawings in Chromium, and the next audit uses the labels."""

import shutil

import polars as pl
import pytest

from support.study import Study, benchproof


@pytest.fixture
def label(visit, barriers):
    def by_keyboard(folder, study, keys):
        """Half of the keys come before a reload, and half after."""
        ran = benchproof(folder, "label", "--study", study, "--size", len(keys))
        assert ran.code == 0, ran.output
        tab = visit(folder / f"labels/{study}/round-1.html")
        tab.on("dialog", lambda dialog: dialog.accept())
        assert barriers(tab) == {}
        for place, choices in enumerate(keys):
            if place == len(keys) // 2:
                tab.reload()
            offered = tab.locator("#choices kbd").all_inner_texts()
            tab.keyboard.press(next(key for key in choices if key in offered))
        with tab.expect_download() as started:
            tab.click("#save")
        started.value.save_as(folder / "labels" / study / started.value.suggested_filename)

    return by_keyboard


def labelled(results, table):
    return pl.read_csv(results / table).filter(method="labelled")


def test_pairs(tmp_path, shared_data, label):
    log = shared_data / "judge-logs/fastchat_pairwise/gpt-4_pair.jsonl"
    assert benchproof(tmp_path, "audit", log).code == 0
    label(tmp_path, "audit", "t" * 50)
    assert "Round 1 brings the labels to 50" in benchproof(tmp_path, "audit", log).output
    assert set(labelled(tmp_path / "results/audit", "swap/leaderboard.csv")["win_rate"]) == {0.5}


def test_answers(tmp_path, shared_data, label):
    rows = pl.read_csv(shared_data / "scores/nq301/answers.csv").drop("label")
    rows.filter(pl.col("model").is_in(["DPR", "FiD"])).write_csv(tmp_path / "answers.csv")
    assert benchproof(tmp_path, "audit", "answers.csv").code == 0
    label(tmp_path, "audit", "f" * 30)
    assert "Round 1 brings the labels to 30" in benchproof(tmp_path, "audit", "answers.csv").output
    assert labelled(tmp_path / "results/audit", "scores/leaderboard.csv")["score"].to_list() == [0, 0]


def test_the_drawings_of_the_control_study(tmp_path, control, label):
    study = Study(shutil.copytree(control.folder, tmp_path / "copy"))
    for topic in ("scores", "swap"):  # so that the round is all drawings
        (study.folder / f"results/control/findings/{topic}.json").rename(tmp_path / topic)
    label(study.folder, "control", "3" * 40)
    for topic in ("scores", "swap"):
        (tmp_path / topic).rename(study.folder / f"results/control/findings/{topic}.json")
    ran = study.run(None, "findings/grid.json")
    assert [*ran.jobs] == ["analyse_scores"]
    scores = labelled(study.results, "grid/leaderboard.csv")["score"]
    assert scores.is_between(2.9, 3.1).sum() == scores.len() > 1  # A rare grade may have had no label.
