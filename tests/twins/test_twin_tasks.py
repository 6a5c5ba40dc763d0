"""A benchmark of twins with several tasks."""

import polars as pl
import pytest
from twin_studies import outcomes, simulated
from twin_tables import FAMOUS, FIRST, audited, benchmark, gap_in, with_unread

import benchproof
from benchproof.grid.twins.analysis import analyse
from benchproof.grid.twins.settings import DEFAULTS
from support.logs import inspect_log, write


@pytest.mark.parametrize("family", [None, "with no famous item"])
def test_another_tasks_scale_clears_no_leak(family):
    leaked = benchmark(boost=2)
    essays = benchmark("essays", 20).drop("famous")
    result = audited(leaked, essays.with_columns(score=100 * pl.col("score"), family=pl.lit(family)))
    assert outcomes(result)["m0"] == "fault"
    assert result.verdicts == audited(leaked).verdicts


@pytest.mark.parametrize("beside_another", [False, True])
def test_a_task_on_which_lower_is_better_is_left_unchecked_for_that_reason(tmp_path, beside_another):
    for task, scorer in [("slips", "error_rate"), ("sums", "match")][: 1 + beside_another]:
        log = inspect_log([0, 1] * 30, scorer=scorer, task=task)
        for number, sample in enumerate(log["samples"]):
            sample["metadata"] = {"family": number // 2, "famous": number % 2 == 0}
        write(tmp_path / f"{task}.json", log)
    unchecked = [each for each in benchproof.audit(tmp_path).unchecked if "famous wording" in each.question]
    assert [(each.subject, "higher is better" in each.takes) for each in unchecked] == [("slips", True)]


@pytest.mark.parametrize(("first_family", "top"), [(0, 1), (1000, 1), (0, 100)])
def test_a_sound_benchmark_does_not_dilute_the_leak_of_another(first_family, top):
    leaked = benchmark(families=300, boost=1.5)
    sound = benchmark("capitals", 3000, seed=2)
    result = audited(leaked, sound.with_columns(pl.col("family") + first_family, pl.col("score") * top))
    own = [each for each in result.verdicts if each.subject.startswith("m0")]
    assert "clean" not in {each.outcome for each in own}
    (verdict,) = (each for each in own if each.subject == "m0 on sums")
    assert (verdict.outcome, verdict.estimate) == ("fault", audited(leaked).verdicts[0].estimate)
    assert {outcomes(result)[f"m{n}"] for n in range(1, 8)} == {"clean"}
    gaps = dict(result.tables["grid/twin_tasks"].filter(FIRST).select("task", "gap").rows())
    assert gaps == pytest.approx({"sums": gap_in(leaked), "capitals": gap_in(sound)})


def test_ratings_up_to_five_keep_their_margin_beside_ratings_up_to_ten():
    leaked = benchmark(families=2000, boost=0.7).with_columns(score=1 + 4 * pl.col("score"))
    sound = benchmark("essays", seed=1).with_columns(score=1 + 9 * pl.col("score"))
    (verdict,) = (each for each in audited(leaked, sound).verdicts if each.subject == "m0 on sums")
    assert (verdict.outcome, verdict.estimate.margin) == ("fault", 0.1)  # of its own scale


def test_unread_answers_that_cancel_between_tasks_accuse_no_model_on_either():
    table = pl.concat([benchmark(), benchmark("capitals", seed=1)])
    lost = FIRST & ((pl.col("task") == "capitals") == FAMOUS) & (pl.col("family") < 350)
    assert outcomes(audited(with_unread(table, lost)))["m0 on sums"] == "open"


def test_a_lone_model_is_not_cleared_of_one_tasks_large_gap():
    result = audited(benchmark(boost=2, models=1), benchmark("capitals", 3000, models=1, seed=1))
    assert outcomes(result) == {"m0 on sums": "open"}


def test_a_benchmark_does_not_dilute_a_famous_prompt():
    prompt = simulated(8, boosts=[5], samples=40).select(
        "model", "family", "item", "famous", "sample", "score"
    )
    result = audited(
        prompt.with_columns(task=pl.lit("riddle")), benchmark(families=1500).with_columns(sample=0)
    )
    assert outcomes(audited(prompt))["m0 on f0"] == "fault"
    assert [subject for subject in outcomes(result) if subject.startswith("m0")] == ["m0 on f0"]
    assert outcomes(result)["m0 on f0"] != "clean"


@pytest.mark.parametrize("size", [2, 25])
def test_many_small_tasks_add_no_verdict(size):
    table = benchmark(families=1000, easier=1)
    result = audited(table.with_columns(task=pl.col("family") // size))
    assert outcomes(result) == outcomes(audited(table))
    assert outcomes(result)["m0"] == "clean"


def test_a_twin_that_lacks_its_original_joins_no_family_of_another_task():
    first, second = benchmark(families=30), benchmark("capitals", 30, seed=1)
    result = audited(first, second.filter(~FAMOUS | (pl.col("family") > 0)))
    assert result.tables["grid/twin_families"]["twins"].max() == 1


def test_small_families_do_not_dilute_famous_prompts_in_one_task():
    prompts = simulated(families=3, boosts=[5])
    small = simulated(families=100, twins=1, samples=2, seed=1).with_columns(family="b" + pl.col("family"))
    found = outcomes(analyse({"scores": pl.concat([prompts, small])}, DEFAULTS))
    assert "fault" in {outcome for subject, outcome in found.items() if subject.startswith("m0")}


def test_a_fourth_model_with_a_few_rows_does_not_replace_the_control_families():
    scores = simulated(models=3, families=200, controls=200, twins=1, samples=1, boosts=[2])
    few = scores.filter(model="m1").head(12).with_columns(model=pl.lit("few"))
    assert outcomes(analyse({"scores": pl.concat([scores, few])}, DEFAULTS))["m0"] == "fault"


def test_one_fuller_run_does_not_replace_the_other_models_by_a_few_control_families():
    scores = simulated(families=1000, controls=10, twins=1, samples=1, boosts=[2])
    family = pl.col("family").str.slice(1).cast(pl.Int64)
    partial = scores.filter((pl.col("model") == "m5") | ~family.is_between(450, 999))
    (verdict,) = (each for each in analyse({"scores": partial}, DEFAULTS).verdicts if each.subject == "m0")
    assert (verdict.outcome, "the other models" in verdict.sentence) == ("fault", True)
