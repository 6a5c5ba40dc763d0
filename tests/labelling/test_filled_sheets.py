"""Filled sheets are read however they were saved, copied or corrected."""

import random

import openpyxl
import polars as pl
import pytest

from benchproof.checks.label_plan import LABEL_SKIPS
from benchproof.core.errors import StudyError
from benchproof.paths import label_files
from benchproof.runtime.label import run_label
from benchproof.sources.rounds import read_sheets
from labelling.steps import audited, fill, labelled, sheet, truly

pytestmark = pytest.mark.usefixtures("folder")


def test_a_sheet_is_read_however_it_was_saved(folder, drawn):
    fill(folder)
    clean = labelled(audited(drawn))
    (folder / "labels/audit/round-1-ann.csv").unlink()
    rows = [
        [row["id"].upper(), row["answer"], {"pass": " Yes", "fail": "F"}.get(truly(row), "r")]
        for row in sheet(folder)
    ]
    book = openpyxl.Workbook()
    for row in [["My labels"], [], ["ID", "Answer", "Label"], *rows[::-1]]:
        book.active.append(row)
    book.save(saved := folder / "labels/audit/round-1.xlsx")
    (folder / "labels/audit/~$round-1.xlsx").write_text("locked")
    assert labelled(audited(drawn)) == clean
    saved.unlink()
    lines = [";".join(row) for row in [["Id", "answer", "LABEL"], *rows, ["", "", ""]]]
    (folder / "labels/audit/round-1.csv").write_text("\r\n".join(lines), encoding="utf-16")
    assert labelled(audited(drawn)) == clean


def test_half_a_round_is_used_and_skips_are_counted(folder, drawn):
    skipped = {row["id"] for row in sheet(folder)[:3]}
    fill(folder, label=lambda row: "skip" if row["id"] in skipped else truly(row), rows=slice(60))
    result = audited(drawn)
    assert (result.labels, len(labelled(result))) == (57, 4)
    assert "skipped 3 rows" in result.answers[1]


def test_skipping_the_graders_errors_does_not_confirm_its_winner(folder, drawn):
    def flatterer(result):
        return result.tables["leaderboard"].filter(model="flatterer", method="labelled").row(0, named=True)

    run_label(None, 400)
    rows = pl.read_csv(drawn).with_columns(
        truth=pl.col("answer").str.contains(pl.format("makes {}.", "target"), literal=True)
    )
    hard = set(rows.filter(score=1, truth=False)["answer"])
    for number in (1, 2):
        fill(folder, f"round-{number}-ann.csv", number, lambda r: "skip" if r["answer"] in hard else truly(r))
    before, truth = audited(drawn), rows.filter(model="flatterer")["truth"].mean()
    assert flatterer(before)["ci_low"] < truth < flatterer(before)["ci_high"]
    assert "holds" not in before.tables["claims"].filter(model_a="flatterer")["fate"]
    assert LABEL_SKIPS in [verdict.next_step for verdict in before.verdicts]
    for number in (1, 2):
        fill(folder, f"round-{number}-bob.csv", number)
    after = audited(drawn)
    assert flatterer(after)["ci_low"] < truth < flatterer(after)["ci_high"] < flatterer(before)["ci_high"]
    assert LABEL_SKIPS not in [verdict.next_step for verdict in after.verdicts]


def test_two_labellers_are_the_yardstick_and_one_who_saves_twice_is_one(folder, drawn):
    fill(folder, "round-1-labels.csv", rows=slice(40))
    fill(folder, "round-1-ann.csv", rows=slice(70))
    fill(folder, "round-1-ann (1).csv")
    fill(folder, "round-1-ann_backup.csv")
    assert audited(drawn).tables["judges"]["overlapping"].to_list() == [0]
    chance = random.Random(0)
    fill(folder, "round-1-bo.csv", label=lambda row: chance.choice(row["choices"].split(" / ")[:2]))
    result = audited(drawn)
    (row,) = result.tables["judges"].to_dicts()
    assert 0.35 < row["labellers_accuracy"] < 0.65
    assert row["gap"] == pytest.approx(row["accuracy"] - row["labellers_accuracy"])
    assert any("The labellers agree with each other on" in each.sentence for each in result.verdicts)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "theirs.csv",
            "id,label\nr1-0123456789,pass",
            "theirs.csv, row 2: no round of this study.*another study",
        ),
        ("mine.csv", "id,label\n{id},perhaps", "mine.csv, row 2: the label is 'perhaps'. Write .* or skip"),
        ("round-2.key.json", '{{"format": 2}}', "a newer benchproof"),
    ],
)
def test_a_sheet_that_does_not_fit_is_named(folder, drawn, name, content, message):
    (folder / "labels/audit" / name).write_text(content.format(id=sheet(folder)[0]["id"]))
    with pytest.raises(StudyError, match=message):
        audited(drawn)


@pytest.mark.parametrize("name", ["round-1-ann-corrected.csv", "Round 1 Ann v2.csv", "corrections.csv"])
def test_a_sheet_of_corrections_overrules_and_is_no_second_person(folder, drawn, name):
    fill(folder, "round-1-ann.csv", label=lambda row: "fail")
    fill(folder, name, label=lambda row: "pass", rows=slice(10))
    labels = read_sheets(label_files("audit")).labels.values()
    assert [[*labels].count({"ann": choice}) for choice in ("pass", "fail")] == [10, 90]


@pytest.mark.parametrize(
    ("names", "rows", "raters"),
    [
        (["ann-corrected"], 10, 1),
        (["ann-corrected"], 100, 2),
        (["ann-final"], 10, 2),
        (["ann-revised", "bob-revised"], 10, 3),
    ],
)
def test_a_few_corrections_under_a_name_overrule_a_first_sheet_that_had_none(
    folder, drawn, names, rows, raters
):
    fill(folder, "round-1-labels.csv", label=lambda row: "fail")
    for name in names:
        fill(folder, f"round-1-{name}.csv", label=lambda row: "pass", rows=slice(rows))
    labels = read_sheets(label_files("audit")).labels.values()
    assert [len(each) for each in labels if "pass" in each.values()] == [raters] * rows


def test_one_who_agrees_with_each_of_two_others_by_half_is_a_third_person(folder, drawn):
    ids = [row["id"] for row in sheet(folder)]
    team = [f"{each},{label},{rater}" for each in ids for rater, label in [("ada", "pass"), ("bo", "fail")]]
    (folder / "labels/audit/round-1-team.csv").write_text("\n".join(["id,label,rater", *team]))
    fill(folder, label=lambda row: ["pass", "fail"][ids.index(row["id"]) % 2])
    assert {len(each) for each in read_sheets(label_files("audit")).labels.values()} == {3}


def test_a_folder_among_the_sheets_is_named(folder, drawn):
    (folder / "labels/audit/round-1-bob").mkdir()
    fill(folder)
    fill(folder, "round-1-bob/round-1.csv")
    assert "round-1-bob is no sheet, and was not read." in audited(drawn).answers[1]


def test_corrections_that_concede_to_another_labeller_are_not_that_labellers(folder, drawn):
    fill(folder, "round-1-done.csv", label=lambda row: "fail")
    fill(folder, "round-1-bob.csv", label=lambda row: "pass")
    fill(folder, "round-1-corrected.csv", label=lambda row: "pass", rows=slice(10))
    labels = read_sheets(label_files("audit")).labels.values()
    assert sum(each["the labeller"] == "pass" for each in labels) == 10
