"""What the planner says a larger grid would cost, and show."""

import polars as pl
import pytest

from grid.inference_steps import Analysis, made_up_scores


@pytest.mark.slow
@pytest.mark.parametrize(("judging", "usd"), [(1.5, 6.0), (None, None)])
def test_the_planner_prices_designs_from_the_studys_own_costs(tmp_path, judging, usd):
    spent = [("grid_draw", 500, 4.5), ("grid_judge", 450, judging), ("other", 9, 9.0)]
    costs = pl.DataFrame(spent, ["stage", "calls", "cost_usd"], orient="row")
    planner = Analysis(tmp_path, made_up_scores(), costs)["planner"].filter(term="cell")
    assert planner.filter(grows="nothing")["calls", "cost_usd"].row(0) == (950, usd)
    assert planner.filter(grows="samples", samples=6)["calls", "cost_usd"].row(0) == (1900, usd and 2 * usd)


@pytest.mark.slow
def test_the_planner_names_the_cheapest_design_or_says_that_none_will_do(tmp_path):
    scores = made_up_scores(sd=0.4)
    result = Analysis(tmp_path, scores)
    worst = (
        result["planner"]
        .group_by("models", "first_levels", "second_levels", "samples", "calls")
        .agg(pl.col("detectable_lead").fill_null(9).max())
    )
    calls = worst.filter(pl.col("detectable_lead") <= 0.5)["calls"].min()
    assert calls > worst["calls"].min()
    assert f"({calls:,} calls in all)" in result.text
    assert "power is the present one" in Analysis(tmp_path, scores, target_boost=3).text
    assert "None of" in Analysis(tmp_path, scores, target_boost=0.01).text


@pytest.mark.slow
def test_with_one_sample_the_planner_promises_nothing_from_more(tmp_path):
    result = Analysis(tmp_path, made_up_scores(samples=1))
    assert set(result["planner"]["samples"]) == {1}
    assert "cannot say what more samples would do" in result.text
