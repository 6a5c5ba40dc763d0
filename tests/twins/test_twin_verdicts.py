import polars as pl
import pytest
from twin_studies import as_scores, faults, outcomes, result_of, simulated

from benchproof.grid.twins.figures import draw_figures
from benchproof.report.figures import DEFAULT_STYLE, Figures
from support.study import words_of

FAMOUS = pl.col("famous")


def without_score(scores, where, status):
    return scores.with_columns(
        status=pl.when(where).then(pl.lit(status)).otherwise("status"), score=pl.when(~where).then("score")
    )


def test_one_famous_prompt_shows_the_tuned_model_though_the_twins_are_harder():
    scores = simulated(easier=0.5, boosts=[5], samples=40)
    result = result_of(scores)
    assert faults(result) == ["m0 on f0"]
    row = result.tables["twins"].row(0, named=True)
    own = scores.filter(model="m0")
    assert row["gap"] == pytest.approx(
        own.filter(FAMOUS)["score"].mean() - own.filter(~FAMOUS)["score"].mean()
    )
    assert row["excess_low"] < 0.987 - 0.426 < row["excess_high"]  # expit(4.7) less expit(-0.3)
    assert result.verdicts[0].estimate.value == row["excess"]


@pytest.mark.parametrize("models", [1, 4])
def test_each_famous_prompt_has_its_own_verdict_row_and_point(models, tmp_path):
    design = {"models": models, "families": 3, "controls": 19 * (models == 1), "samples": 40}
    plain, boosted = simulated(**design), simulated(**design, boosts=[8])
    is_learnt = pl.col("family") == "f1"
    scores = pl.concat([plain.filter(~is_learnt), boosted.filter(is_learnt)])
    result = result_of(scores)
    assert faults(result) == ["m0 on f1"]
    assert {f"m{m} on f{f}" for m in range(models) for f in range(3)} <= outcomes(result).keys()
    rows = result.tables["twin_families"].filter(model="m0").drop_nulls("excess")
    estimates = [each.estimate.value for each in result.verdicts if each.subject.startswith("m0")]
    assert rows["excess"].to_list() == estimates
    assert result.tables["twins"]["excess"][0] == pytest.approx(sum(estimates) / 3)

    draw_figures(Figures(tmp_path, DEFAULT_STYLE), result.tables | {"twin_scores": scores})
    points = pl.read_csv(tmp_path / "twin_gaps.csv").filter(measure="Excess")
    assert (len(points), points.filter("found")["family"].to_list()) == (3 * models, ["f1"])


@pytest.mark.slow
def test_a_boost_too_small_for_any_one_prompt_is_found_on_all_together():
    result = result_of(simulated(1, families=4, samples=40, boosts=[1.7], controls=19))
    assert faults(result) == ["m0"]
    verdict = next(each for each in result.verdicts if each.subject == "m0")
    assert verdict.estimate.value == result.tables["twins"]["excess"][0]
    assert result.exhibits[0].name == verdict.evidence[0]
    assert f"{100 * verdict.estimate.value:+.1f}" in result.exhibits[0].rows[0][4]


@pytest.mark.slow
def test_a_benchmark_tells_two_tuned_models_from_harder_twins():
    result = result_of(simulated(8, 1000, 1, 1, easier=1, boosts=[1.5, 1.5]))
    assert outcomes(result) == {"m0": "fault", "m1": "fault", "all models": "open"} | {
        f"m{n}": "clean" for n in range(2, 8)
    }
    honest = result.tables["twins"][2:]
    assert (honest["gap_low"] > 0.1).all()
    assert (honest["excess"].abs() < 0.05).all()


@pytest.mark.parametrize("models", [1, 2, 3])
def test_too_few_models_get_a_gap_and_no_accusation(models):
    result = result_of(simulated(models, 300, 1, 1, easier=1, boosts=[2]))
    assert set(outcomes(result).values()) == {"open"}
    assert result.tables["twins"]["excess"].count() == 0
    assert result.verdicts[0].estimate.name == "Gap"
    assert f"at least {4 - models} more model" in result.verdicts[0].next_step


@pytest.mark.slow
@pytest.mark.parametrize(("models", "subject"), [(1, "m0"), (5, "all models")])
@pytest.mark.parametrize(
    "design", [{"twins": 4, "controls": 19}, {"families": 200, "twins": 1, "samples": 2, "controls": 200}]
)
def test_only_control_families_show_a_shared_boost(models, subject, design):
    scores = simulated(models, boosts=[6] * models, **design)
    assert faults(result_of(scores)) == [subject + " on f0" * ("families" not in design)]
    assert faults(result_of(scores.filter(FAMOUS.any().over("family")))) == []
    assert faults(result_of(simulated(models, easier=2, **design))) == []


def test_a_perfect_model_is_cleared():
    result = result_of(simulated().with_columns(score=1.0))
    assert set(outcomes(result).values()) == {"clean"}


def test_the_order_of_rows_and_the_scale_change_no_outcome():
    scores = simulated(boosts=[5], samples=30)
    plain = result_of(scores)
    moved = scores.sample(fraction=1, shuffle=True, seed=1).with_columns(score=1 + 4 * pl.col("score"))
    moved = result_of(moved, scale=(1, 5), rule_out_boost=0.4)
    assert outcomes(moved) == outcomes(plain)
    for column in ("gap_low", "excess", "excess_high"):
        assert moved.tables["twins"].sort("model")[column].to_list() == pytest.approx(
            (4 * plain.tables["twins"][column]).to_list()
        )


def test_unread_answers_are_no_wrong_answers_and_their_rates_are_compared():
    scores = simulated(6, 400, 1, 1)
    unread = (pl.col("model") == "m5") & ~FAMOUS & (pl.col("family").hash(0) % 2 == 0)
    result = result_of(without_score(scores, unread, "unreadable"))
    assert faults(result) == []
    row = result.tables["unread"].row(5, named=True)
    assert (row["famous_unread"], row["twin_unread"]) == (0, len(scores.filter(unread)))
    assert row["ci_high"] < 0
    assert "The two rates differ for m5." in words_of(result)


def test_a_fault_that_unread_answers_could_explain_is_withheld():
    lost = (pl.col("model") == "m0") & ~FAMOUS & (pl.int_range(pl.len()) % 4 > 0)
    verdict = result_of(without_score(simulated(samples=40), lost, "unreadable")).verdicts[0]
    assert verdict.outcome == "open"
    assert "could not be read" in verdict.sentence


@pytest.mark.parametrize("lost", [pl.lit(True), FAMOUS, ~FAMOUS, pl.col("model") == "m0"])
@pytest.mark.parametrize("design", [{}, {"families": 30, "twins": 1}, {"twins": 4, "controls": 3}])
def test_missing_answers_leave_it_unchecked(lost, design):
    result = result_of(without_score(simulated(samples=2, **design), lost, "unavailable"))
    assert not any(subject.startswith("m0") for subject in outcomes(result))
    assert "m0" in {each.subject[:2] for each in result.unchecked}
    assert result.gaps
    assert "nan" not in words_of(result).split()


def test_a_case_shows_the_famous_answer_beside_its_twins():
    scores = simulated(boosts=[5]).with_columns(
        prompt=pl.format("prompt {}", "item"), answer=pl.format("said {}", "score")
    )
    result = result_of(scores)
    verdict = result.verdicts[0]
    (sample,) = (each for each in result.samples if each.subject == verdict.subject == "m0 on f0")
    assert sample.name in verdict.evidence
    (case,) = sample.cases
    assert [*case.texts.values()][:2] == ["prompt 0", "said 1.0"]
    assert [case.texts[heading] != "prompt 0" for heading in case.changed] == [False, True]


@pytest.mark.parametrize("task", ["sets_original", "linda_variant_four", "math_original"])
def test_token_bias_shows_sensitivity_to_wording_and_claims_no_more(shared_data, task):
    rows = pl.read_csv(shared_data / "twins/token_bias/results.csv").filter(task=task)
    family, item = (pl.lit("horses"), "item") if task == "math_original" else ("item", "variant")
    scores = rows.select(
        "model", family=family, item=item, famous=pl.col("variant") == "original", score="correct"
    )
    result = result_of(as_scores(scores))
    row = result.tables["twins"].filter(model="gpt-4-turbo").row(0, named=True)
    published = {
        "sets_original": (0.995, 0.715),
        "linda_variant_four": (0.43, 0.59),
        "math_original": (1, 0.53),
    }
    assert (row["famous_score"], row["twin_score"]) == pytest.approx(published[task])
    assert "sensitivity to wording" in words_of(result)
    assert not any(word in words_of(result) for word in ("contaminat", "memoris"))
    assert ("A higher score on famous items" in words_of(result)) == (task != "linda_variant_four")


def test_a_benchmark_with_controls_and_one_sample_may_lack_a_famous_answer():
    scores = simulated(models=4, families=30, twins=1, samples=1, controls=5)[1:]
    assert result_of(scores).tables["twins"]["excess"].count() == 4


def test_ratings_get_the_scale_that_the_scores_audit_gives_them():
    ratings = simulated(models=4, families=30, twins=1, samples=1).with_columns(score=1 + 4 * pl.col("score"))
    assert {verdict.estimate.margin for verdict in result_of(ratings).verdicts} == {0.4}


def test_a_model_that_is_tuned_to_every_prompt_is_no_reference_for_the_others():
    scores = simulated(models=5, families=10, boosts=(3, 0.7))
    beside, alone = (result_of(each) for each in (scores, scores.filter(pl.col("model") != "m0")))
    excess = [each.tables["twins"].filter(model="m1")["excess"].item() for each in (beside, alone)]
    assert excess[1] > 0.1
    assert excess[0] == pytest.approx(excess[1], abs=0.02)
