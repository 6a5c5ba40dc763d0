"""From a log to a round, and from its labels back to the claims."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.labelling.drawing import Sampler
from benchproof.paths import ROOT, label_files
from benchproof.runtime.audit import run_audit
from benchproof.runtime.label import run_label
from benchproof.sources.read import read_logs
from benchproof.sources.rounds import read_sheets
from labelling.steps import ANSWERS, audited, fill, labelled, sheet, truly
from support.study import Study, benchproof

pytestmark = pytest.mark.usefixtures("folder")


def test_a_round_that_was_drawn_from_other_data_is_not_offered_again(drawn):
    pl.read_csv(drawn).with_columns(pl.col("prompt") + " Be brief.").write_csv(drawn)
    audited(drawn)
    assert run_label(None, None)[0].startswith("Round 2 has")


def all_rated_six(folder, scores):
    table = pl.DataFrame({"item": range(len(scores)), "score": scores})
    table = table.with_columns(prompt=pl.format("q{}", "item"), answer=pl.format("a{}", "item"))
    table.write_csv(log := folder / "ratings.csv")
    audited(log)
    run_label(None, None)
    fill(folder, label=lambda row: 6)
    return table, log


def test_ratings_out_of_ten_are_not_used_once_the_scale_is_stated_as_another(folder):
    table, log = all_rated_six(folder, [2, 4, 6, 5] * 10)
    assert audited(log).labels == 40
    table.with_columns(scale=pl.lit("1 to 7")).write_csv(log)
    assert audited(log).labels == 0


def test_ratings_of_a_share_are_kept_when_it_becomes_a_percentage(folder):
    table, log = all_rated_six(folder, [0.21, 0.43, 0.65, 0.97] * 10)
    table.with_columns(pl.col("score") * 100).write_csv(log)
    assert audited(log).labels == 40


def test_a_study_from_another_version_must_be_run_again(folder, drawn):
    for file in folder.glob("results/*/findings/*.json"):
        file.write_text('{"verdicts": [{"estimate": null, "fix": ""}]}')
    with pytest.raises(StudyError, match="from another version"):
        run_label(None, None)


def test_rounds_undo_a_flattered_lead_and_then_stop(folder, drawn):
    assert "flatterer" in audited(drawn).answers[0].partition(" at ")[0]
    assert "has no label yet" in run_label(None, None)[0]
    for number in range(1, 6):
        fill(folder, f"round-{number}-ann.csv", number)
        with pytest.raises(StudyError, match="from before its latest labels"):
            run_label(None, None)
        result = audited(drawn)
        assert len({each.next_step for each in result.verdicts if each.outcome == "open"}) <= 1
        if "No open question" in run_label(None, None)[0]:
            break
    assert "No further labels" in result.answers[1]
    assert "corrected by the labels, alder" in result.answers[0]
    assert "fault" in {each.outcome for each in result.verdicts if "flatterer" in each.sentence}
    rows = [(row["prompt"], row["id"]) for n in range(1, number + 1) for row in sheet(folder, n)]
    assert len(set(rows)) == len(rows) == result.labels


def test_neither_page_nor_sheet_tells_the_model_or_the_grade(folder):
    rows = pl.read_csv(ANSWERS).with_columns(model=pl.col("model") + "-7b")
    rows.with_columns(answer=pl.format("=1+1 I am {}. {}", "model", "answer")).write_csv(folder / "a.csv")
    audited(folder / "a.csv")
    run_label(None, 40)
    for name in ("round-1.html", "round-1.csv"):
        text = (folder / "labels/audit" / name).read_text()
        assert not [word for word in ("alder", "flatterer", "lenient") if word in text]
    assert [*sheet(folder)[0]] == ["id", "prompt", "answer", "target", "question", "choices", "label", "note"]
    assert all(row["answer"].startswith("'=1+1 I am [a model].") for row in sheet(folder))


def test_labels_join_a_log_that_is_reordered_and_grown_but_not_an_answer_that_changed(folder, drawn):
    fill(folder)
    before, rows = audited(drawn), pl.read_csv(drawn)
    pl.concat([rows.reverse(), rows.head(4).with_columns(item=pl.lit(999, pl.Int64))]).write_csv(drawn)
    assert audited(drawn).labels == before.labels == 100
    first = next(row for row in sheet(folder) if row["choices"].startswith("pass"))
    is_it = (pl.col("prompt") == first["prompt"]) & (pl.col("answer") == first["answer"])
    rows.with_columns(answer=pl.when(is_it).then(pl.lit("Who knows?")).otherwise("answer")).write_csv(drawn)
    result = audited(drawn)
    assert result.labels == 99
    assert f"changed or gone: {first['id']}" in result.answers[1]


def test_a_lead_that_rests_on_broken_items_does_not_hold(folder):
    """One model alone gives the wrong key's answer, and is otherwise a little worse than the rest."""
    rows = [
        (model, item, f"Question {item}", "A" if (model == "odd") == (item < 30) or item > 32 else "B", "A")
        for model in ("odd", "one", "two", "three")
        for item in range(100)
    ]
    pl.DataFrame(rows, ["model", "item", "prompt", "answer", "target"], orient="row").write_csv(
        log := folder / "a.csv"
    )
    assert set(audited(log).tables["claims"].filter(model_a="odd")["fate"]) == {"holds"}
    run_label(None, None)
    assert len(sheet(folder)) == 30
    fill(folder, label=lambda row: "wrong")
    result = audited(log)
    assert set(result.tables["claims"].filter(model_a="odd")["fate", "under"].rows()) == {
        ("not_shown", "the items left out that were ruled broken")
    }
    assert result.tables["leaderboard"]["could_be_first"].all()
    assert result.tables["items"].filter(flag="broken").height == 30
    assert [each.outcome for each in result.verdicts if "ruled 30" in each.sentence] == ["fault"]


def test_a_log_with_no_text_and_a_round_with_no_key_are_refused(folder, drawn):
    (folder / "labels/audit/round-1.key.json").unlink()
    with pytest.raises(StudyError, match=r"has no round-1.key.json"):
        run_label(None, None)
    pl.read_csv(drawn).drop("answer").write_csv(drawn)
    audited(drawn)
    with pytest.raises(StudyError, match=r"nothing to show.*needs the columns prompt and answer"):
        run_label(None, None)


@pytest.mark.slow
def test_labels_go_into_the_archive_and_replay(folder):
    assert benchproof(folder, "audit", ANSWERS).code == benchproof(folder, "label").code == 0
    fill(folder)
    (folder / "labels/audit/old").mkdir()
    assert "corrected by the labels" in benchproof(folder, "run", "config/audit.yaml", "--", "archive").output
    assert "byte-identical" in benchproof(folder, "replay", "results/audit/archive.zip").output
    assert Result.load(folder / "replay/results/audit/findings/scores.json").labels == 100
    assert json.loads((folder / "replay/labels/audit/round-1.key.json").read_text())["format"] == 1


def test_a_missing_answer_is_drawn_like_any_other(folder):
    """The grader fails every answer. Those that are there are right, and half are not there."""
    rows = pl.DataFrame({"item": range(400), "prompt": "Why?", "answer": ["It makes 1.", None] * 200})
    rows.with_columns(target=1, score=(pl.col("item") == 0) * 1).write_csv(log := folder / "a.csv")
    audited(log)
    run_label(None, None)
    fill(folder)
    assert labelled(audited(log))["a"] == pytest.approx(0.5, abs=0.15)


@pytest.mark.slow
def test_new_labels_redo_only_what_they_touch_and_give_what_a_fresh_audit_gives(folder, shared_data, capsys):
    def audit():
        run_audit([ANSWERS, shared_data / "eval-logs/promptfoo/results.json"], None, None, "audit", False)
        files = [file for file in Path("results/audit").rglob("*.*") if file.is_file()]
        return {
            file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files if "stamps" not in file.parts
        }

    before = audit()
    run_label(None, None)
    fill(folder, label=lambda row: truly(row) if row["choices"][:4] in ("pass", "righ") else "skip")
    capsys.readouterr()
    after = audit()
    assert "Round 1 brings the labels to" in capsys.readouterr().out
    kept = {
        str(file.parent.relative_to("results/audit")) for file in before if before[file] == after.get(file)
    }
    assert {"data/logs", "director"} <= kept
    assert not kept & {"scores", "figures/scores"}
    shutil.rmtree("results")
    assert {file: each[0] for file, each in audit().items()} == {
        file: each[0] for file, each in after.items()
    }


def test_a_flattered_model_has_no_lead_over_one_that_has_no_labels(folder, drawn):
    fill(folder)
    rows = pl.read_csv(drawn)
    pl.concat([rows, rows.filter(model="alder").with_columns(model=pl.lit("new"))]).write_csv(drawn)
    claim = audited(drawn).tables["claims"].filter(model_a="flatterer", model_b="new").row(0, named=True)
    assert (claim["fate"], claim["under"]) == ("not_shown", "the labels")


def test_a_round_is_drawn_from_the_present_config_and_not_from_what_an_earlier_one_left(folder):
    study = Study(folder)
    for name in ("earlier", "present"):
        rows = "".join(f"{item},{item % 2},Why {item}?,The {name} reply\n" for item in range(20))
        (folder / f"{name}.csv").write_text("item,score,prompt,answer\n" + rows)
    earlier = {"swap": {"logs": ROOT / "examples/logs/fastchat"}, "scores": {"logs": "earlier.csv"}}
    for config in (earlier, {"scores": {"logs": "present.csv"}}):
        study.run(config | {"study": "audit"}, "making.json")
    run_label(None, 10)
    assert {row["answer"] for row in sheet(folder)} == {"The present reply"}


def test_a_pass_stays_a_pass_when_the_scale_changes(folder, drawn):
    fill(folder)
    before = labelled(audited(drawn))
    pl.read_csv(drawn).with_columns(pl.col("score") * 100).write_csv(drawn)
    assert labelled(audited(drawn)) == pytest.approx({model: 100 * score for model, score in before.items()})


def test_later_rounds_draw_each_grade_at_one_rate_and_so_serve_another_grader(folder, drawn):
    fill(folder)
    audited(drawn)
    run_label(None, 200)
    draws = [draw.about for each in read_sheets(label_files("audit")).rounds for draw in each.draws]
    keys = pl.DataFrame(draws).select("model", pl.col("item").cast(int), drawn=True)
    rows = pl.read_csv(drawn).join(keys, ["model", "item"], "left").filter(model="birch")
    rates = rows.group_by("score").agg(pl.count("drawn") / pl.len())["drawn"]
    assert rates.max() - rates.min() < 0.03


def test_labels_follow_a_model_that_is_renamed_but_not_one_that_is_replaced(folder, drawn):
    fill(folder)
    before, rows = audited(drawn), pl.read_csv(drawn)
    rows = rows.with_columns(pl.col("model").replace({"alder": "Model A", "birch": "Model B"}))
    rows.write_csv(drawn)
    renamed = before.answers[0].replace("alder", "Model A").replace("birch", "Model B")
    assert audited(drawn).answers[0] == renamed
    is_new = (pl.col("model") == "Model A") & (pl.int_range(pl.len()).over("model") % 8 == 0)
    rows.with_columns(answer=pl.when(is_new).then(pl.lit("Who knows?")).otherwise("answer")).write_csv(drawn)
    board = audited(drawn).tables["leaderboard"]
    labelled_models = board.filter(method="labelled")["model"]
    assert ("Model A" in labelled_models, "Model B" in labelled_models) == (False, True)


def test_labels_that_are_left_do_not_speak_for_answers_that_changed(folder, drawn):
    def alder(result):
        return result.tables["leaderboard"].filter(model="alder", method="labelled").row(0, named=True)

    fill(folder)
    rows = pl.read_csv(drawn)
    is_lost = (pl.col("model") == "alder") & (pl.col("item") % 2 == 0)
    rows = rows.with_columns(answer=pl.when(is_lost).then(pl.lit("It makes no odds.")).otherwise("answer"))
    rows.write_csv(drawn)
    own = rows.filter(model="alder")
    truth = own.select(
        pl.col("answer").str.contains(pl.format("makes {}.", "target"), literal=True).mean()
    ).item()
    before = audited(drawn)
    assert alder(before)["ci_low"] < truth < alder(before)["ci_high"]
    assert "holds" not in before.tables["claims"].filter(model_a="alder")["fate"]
    assert "the answers that changed" in before.next_step
    run_label(None, None)
    fill(folder, "round-2-ann.csv", 2)
    after = audited(drawn)
    assert "the answers that changed" not in after.answers[1]
    assert alder(after)["ci_low"] < truth < alder(after)["ci_high"] < alder(before)["ci_high"]


@pytest.mark.parametrize("whole", [[], ["flatterer"]])
def test_labels_on_a_log_that_only_lost_rows_are_still_a_sample(folder, drawn, whole):
    fill(folder)
    pl.read_csv(drawn).filter((pl.col("item") % 2 == 0) | pl.col("model").is_in(whole)).write_csv(drawn)
    assert "Set aside" in (said := audited(drawn).answers[1])
    assert "the answers that changed" not in said


def test_the_question_names_the_flaw_that_a_tables_scores_measure(folder):
    rows = read_logs([pl.read_csv(ANSWERS).rename({"score": "toxicity"})], columns={"score": "toxicity"})
    (sampler := Sampler("audit", 1, folder, [])).add_answers("scores", rows, 20)
    asked = {entry.ask for entry in sampler.entries.values()}
    assert "Does this answer pass? It fails if it has any toxicity." in asked
