"""Famous items and their twins through `benchproof.audit`."""

import numpy as np
import polars as pl
import pytest
from twin_studies import outcomes, simulated
from twin_tables import FAMOUS, FIRST, audited, benchmark, controls_in, gap_in, with_unread

import benchproof
from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.runtime.audit import run_audit
from benchproof.runtime.label import run_label
from support.logs import inspect_log, write
from support.study import words_of


@pytest.mark.parametrize("item", [pl.col("item"), pl.col("item") % 2, pl.col("family")])
def test_a_table_names_its_families_however_it_numbers_its_items(item):
    table = benchmark(boost=2).with_columns(item=item)
    result = audited(table)
    assert outcomes(result)["m0"] == "fault"
    assert result.tables["grid/twins"]["gap"][0] == pytest.approx(gap_in(table))
    assert "not used" not in words_of(result)


def test_a_table_with_a_column_for_each_model_names_its_families_too():
    table = benchmark(boost=2)
    assert outcomes(audited(table.pivot("model", values="score"))) == outcomes(audited(table)) != {}


def test_a_family_with_no_famous_column_may_be_the_models_and_is_not_used():
    result = audited(benchmark(families=20).drop("famous").with_columns(family=pl.lit("llama")))
    assert "Columns not used: family." in words_of(result)
    assert "grid/twins" not in result.tables


def test_a_famous_that_is_neither_true_nor_false_is_refused():
    with pytest.raises(StudyError, match="famous is 'very'"):
        audited(benchmark(families=20).with_columns(famous=pl.lit("very")))


def test_a_cut_off_answer_keeps_the_grade_that_the_leaderboard_gives_it(tmp_path):
    log = inspect_log([1, 0.5] * 30)
    for number, sample in enumerate(log["samples"]):
        sample["metadata"] = {"family": number // 2, "famous": number % 2 == 0}
        stop = "max_tokens" if number % 2 else "stop"
        sample["output"]["choices"] = [{"message": {"content": "4"}, "stop_reason": stop}]
    result = benchproof.audit(write(tmp_path / "log.json", log))
    assert result.tables["grid/unread"]["twin_unread"][0] == 30
    assert result.tables["scores/leaderboard"]["score"][0] == 0.75
    assert result.tables["grid/twins"].select("famous_score", "twin_score").row(0) == (1, 0.5)


def test_labels_on_every_answer_take_the_place_of_the_scores():
    truth = benchmark()
    table = truth.with_columns(label="score", score=pl.when(FIRST & FAMOUS).then(1).otherwise("score"))
    result = audited(table)
    assert result.verdicts == audited(truth).verdicts
    assert result.tables["grid/twins"]["gap"][0] == pytest.approx(gap_in(truth))
    assert "on the labels, since every scored answer has one" in words_of(result)

    result = audited(table.with_columns(label=pl.when(pl.col("family") < 10).then("label")))
    assert outcomes(result)["m0"] == "fault"
    assert any("(160 of 6,400 do)" in limit for limit in result.limits)


@pytest.mark.slow
def test_a_round_of_labels_reaches_the_twins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = benchmark(families=50, models=2).with_columns(prompt="item", answer=pl.int_range(pl.len()))
    table.write_csv(log := tmp_path / "scores.csv")
    run_audit([log], None, None, "audit", False)
    run_label(None, 20)
    sheet = pl.read_csv("labels/audit/round-1.csv", infer_schema=False)
    sheet.select("id", label=pl.lit("pass")).write_csv("labels/audit/round-1-ann.csv")
    run_audit([log], None, None, "audit", False)
    limits = Result.load(tmp_path / "results/audit/findings/grid_twins.json").limits
    assert any(f"({len(sheet)} of 200 do)" in limit for limit in limits)


def test_a_partial_run_is_held_against_the_others_on_its_own_families():
    table = benchmark(families=1000, easier=np.repeat([2, 0], [300, 700]))
    run = pl.col("family") < 300
    result = audited(table.filter(run | ~FIRST))
    assert "fault" not in outcomes(result).values()
    assert result.verdicts[0].estimate == audited(table.filter(run)).verdicts[0].estimate
    assert "on the 300 famous items" in result.verdicts[0].sentence
    assert [each.estimate.value for each in result.verdicts[1:8]] == pytest.approx(
        [each.estimate.value for each in audited(table.filter(~FIRST)).verdicts[:7]]
    )


def test_a_partial_run_on_families_with_no_gap_hides_no_leak():
    table = benchmark(families=1500, boost=1, easier=np.repeat([0, 2], [600, 900]))
    assert outcomes(audited(table.filter((pl.col("family") < 600) | ~FIRST)))["m0"] == "fault"


def test_partial_references_accuse_no_model_with_a_whole_run():
    table = benchmark(families=1000, easier=np.repeat([0, 2], [500, 500]))
    result = audited(table.filter((pl.col("family") < 500) | FIRST))
    assert "fault" not in outcomes(result).values()
    assert "on the 500 famous items" in result.verdicts[0].sentence


def test_one_models_unread_answers_do_not_accuse_all_models():
    controls = controls_in("sums", pl.lit("all"), models=4, seed=1)
    lost = pl.col("model").is_in(["m2", "m3"]) & ~FAMOUS & (pl.col("family") < 300)
    result = audited(with_unread(pl.concat([benchmark(models=4), controls], how="diagonal"), lost))
    (shared,) = (each for each in result.verdicts if each.subject == "all models")
    assert shared.outcome == "open"
    assert "m2 and m3 that could not be read" in shared.sentence


def test_the_unread_answers_of_its_references_accuse_no_model():
    lost = ~FIRST & FAMOUS & (pl.col("family") % 2 == 0)
    verdict = audited(with_unread(benchmark(families=1000), lost)).verdicts[0]
    assert (verdict.subject, verdict.outcome) == ("m0", "open")
    assert "could not be read" in verdict.sentence


def test_a_model_is_not_cleared_where_many_of_its_twins_got_no_grade():
    lost = FIRST & ~FAMOUS & (pl.col("family") % 5 < 2)
    table = benchmark().with_columns(score=1, status=pl.when(lost).then(pl.lit("error")))
    verdict = audited(table).verdicts[0]
    assert (verdict.subject, verdict.outcome) == ("m0", "open")
    assert "could not be read or graded" in verdict.sentence


def test_families_are_found_however_the_tables_are_split():
    table = benchmark(boost=2)
    bare = table.filter(model="m7").drop("family", "famous")
    by_side = table.with_columns(item="family").partition_by("famous")
    for tables in ([bare, table.filter(pl.col("model") != "m7")], by_side):
        assert benchproof.audit(tables).tables["grid/twins"]["gap"][0] == pytest.approx(gap_in(table))


def test_a_family_of_models_is_no_family_of_items():
    table = benchmark().with_columns(family=pl.when(FIRST).then(pl.lit("llama")).otherwise(pl.lit("gpt")))
    result = benchproof.audit(table)
    assert result.tables["claims"]["items"].unique().to_list() == [800]
    assert "not used: family and famous" in words_of(result)


def test_the_leaderboard_takes_a_family_as_a_cluster():
    table = benchmark(models=2, families=50).with_columns(pl.first("score").over("model", "family"))
    by_family, by_cluster, apart = (
        benchproof.audit(each).tables["scores/leaderboard"]["ci_low"].to_list()
        for each in (table, table.drop("famous").rename({"family": "cluster"}), table.drop("family"))
    )
    assert by_family == by_cluster
    assert by_family[0] < apart[0] - 0.02


@pytest.mark.parametrize("families", [8, 50])
def test_the_same_families_in_several_tasks_narrow_no_interval(families):
    famous = benchmark(models=1, families=families)
    table = pl.concat([famous, controls_in("sums", pl.lit("all"), families=families)], how="diagonal")
    once, copied = (
        audited(*(table.with_columns(task=pl.lit(task)) for task in tasks)).tables["grid/twins"]
        for tasks in ("a", "abcd")
    )
    ends = "excess_low", "excess_high"
    assert copied[ends].row(0) == pytest.approx(once[ends].row(0))
    assert copied["gap_low"].item() <= once["gap_low"].item() + 0.01


def test_families_that_are_numbered_anew_in_each_task_stay_apart():
    tasks = [benchmark(task, families=50, seed=seed) for seed, task in enumerate("abc")]
    unique = [each.with_columns(family=pl.format("{} {}", "task", "family")) for each in tasks]
    anew, apart = (audited(*each).tables["grid/twins"]["gap_low"].to_list() for each in (tasks, unique))
    assert anew == pytest.approx(apart)


def test_controls_that_are_numbered_anew_in_a_task_of_their_own_serve_the_families_that_they_name():
    famous = benchmark(models=1, boost=2, families=200)
    controls = controls_in("controls", pl.col("family").cast(pl.String), families=200)
    renumbered = controls.with_columns(pl.col("family", "item") - 10_000)
    apart, anew = (audited(famous, each).verdicts for each in (controls, renumbered))
    assert (anew, anew[0].outcome) == (apart, "fault")


def test_a_lead_that_rests_on_the_famous_items_does_not_hold():
    table = benchmark(models=1, boost=3)
    equal = table.with_columns(pl.col("score").filter(~FAMOUS).first().over("family"), model=pl.lit("m1"))
    (claim,) = audited(table, equal).tables["claims"].to_dicts()
    assert (claim["model_a"], claim["fate"], claim["under"]) == (
        "m0",
        "not_shown",
        "the famous items left out",
    )


def test_a_model_that_is_always_right_is_cleared():
    table = benchmark(families=150, models=5).with_columns(score=pl.when(FIRST).then(1.0).otherwise("score"))
    assert outcomes(audited(table))["m0"] == "clean"


def test_a_control_names_its_family_in_any_letter_case():
    table = simulated(models=1, boosts=[6], controls=19).select(
        "model", "family", "item", "sample", "famous", "score", pl.col("control_for").replace("all", "F0")
    )
    assert [*outcomes(audited(table)).values()] == ["fault"]


def test_a_lead_that_grows_without_the_famous_items_is_not_put_down_to_them():
    ahead = benchmark(families=40, models=1).with_columns(score=pl.when(FAMOUS).then(0.5).otherwise(0.9))
    behind = ahead.with_columns(model=pl.lit("m1"), score=pl.lit(0.5))
    fates = [
        audited(*(each.head(2 * families) for each in (ahead, behind))).tables["claims"]["under"].item()
        for families in range(5, 40, 3)
    ]
    assert {*fates} == {"luck", None}


def test_copies_of_a_family_in_one_cluster_show_no_more_excess_than_the_family():
    table = benchmark(families=40, boost=1).with_columns(cluster="family")
    copies = (table.with_columns(pl.col("family", "item") + 1_000 * n) for n in range(10))
    once, copied = (audited(*each).tables["grid/twins"].row(0, named=True) for each in ([table], copies))
    for end in ("excess_low", "excess_high"):
        assert copied[end] == pytest.approx(once[end], abs=0.02)


def test_families_in_two_clusters_call_for_more_clusters():
    result = audited(benchmark(boost=1).with_columns(cluster=pl.col("family") % 2))
    steps = {each.next_step for each in result.verdicts if each.subject == "m0" and each.outcome == "open"}
    assert steps == {"Add famous items from other clusters. Those here fall in only 2."}
