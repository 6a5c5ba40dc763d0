"""Several judges' mean, against least squares on the whole design matrix."""

import numpy as np
import polars as pl
import pytest

import benchproof
from benchproof.stats.panel import panel_mean


def levels_of(rows):
    rows = rows.with_columns(model=pl.lit("m"))
    return rows.select(panel_mean(rows, "score", ["model", "answer"]))["score"]


@pytest.mark.parametrize("seed", range(40))
def test_the_mean_is_the_answers_level_in_a_fit_of_judge_and_answer(seed):
    rng = np.random.default_rng(seed)
    judges, answers = rng.integers(1, 9), rng.integers(1, 30)
    judge, answer = np.indices((judges, answers)).reshape(2, -1)
    score, given = rng.integers(1, 6, judge.size) * 1.0, rng.random(judge.size) < rng.random()
    rows = pl.DataFrame({"judge": judge, "answer": answer, "score": np.where(given, score, np.nan)})
    rows = rows.fill_nan(None)
    # A further judge's two answers widen the range, so that no level leaves it.
    wide = pl.concat([rows, pl.DataFrame({"judge": [9, 9], "answer": [30, 31], "score": [-99.0, 99.0]})])
    found = levels_of(wide).to_numpy()[:answers]

    # A slight penalty on the judges alone picks the fit in which linked judges' weighted effects add up to 0.
    design = np.hstack([np.eye(answers)[answer], np.eye(judges)[judge]])[given]
    graded = given.reshape(judges, answers) * 1.0
    linked, grades = np.linalg.matrix_power(graded @ graded.T, judges) > 0, graded.sum(1)
    weight = np.minimum(grades, (linked * grades).max(1) / 4)
    penalty = 1e-5 * np.sqrt(weight)[:, None] * np.eye(answers + judges)[answers:]
    fit = np.linalg.lstsq(np.vstack([design, penalty]), np.r_[score[given], np.zeros(judges)])[0]
    expected = np.where(np.bincount(answer, given), fit[:answers], np.nan)
    assert found == pytest.approx(expected, abs=1e-4, nan_ok=True)
    assert levels_of(rows).drop_nulls().is_between(1, 5).all()


@pytest.mark.parametrize("judges", [3, 7])
def test_judges_who_agree_give_exactly_their_score(judges):
    scores = np.random.default_rng(0).integers(0, 11, 2_000) / 10
    rows = pl.DataFrame({"score": scores}).with_row_index("answer")
    rows = rows.join(pl.DataFrame({"judge": range(judges)}), how="cross")
    assert levels_of(rows).equals(rows["score"])


def test_equal_models_stay_equal_when_each_has_two_of_three_judges():
    leniency = {"harsh": -0.2, "fair": 0, "kind": 0.2}
    rows = [
        {"model": model, "item": item, "judge": judge, "score": 0.3 + item % 5 / 10 + leniency[judge]}
        for model, judges in {"x": ["harsh", "fair"], "y": ["fair", "kind"]}.items()
        for judge in judges
        for item in range(20)
    ]
    board = benchproof.audit(pl.DataFrame(rows)).tables["scores/leaderboard"]
    assert board["score"].to_list() == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(("kept", "rate"), [("kind", 0.4), ("harsh", 0.1)])
def test_passes_and_fails_keep_their_mean_without_one_of_the_judges(kept, rate):
    rows = [
        {"item": item, "judge": judge, "score": int(item % 10 < tenths)}
        for judge, tenths in {"kind": 4, "harsh": 1}.items()
        for item in range(400)
    ]
    result = benchproof.compare(both := pl.DataFrame(rows), both.filter(judge=kept))
    assert result.tables["compare/changes"].select("old", "new").row(0) == pytest.approx((rate, rate))
    assert result.verdicts[0].outcome == "clean"
    models = pl.concat(
        [both.with_columns(model=pl.lit("a")), both.filter(judge=kept).with_columns(model=pl.lit("b"))]
    )
    assert benchproof.audit(models).tables["scores/leaderboard"]["score"].to_list() == pytest.approx(
        [0.25] * 2
    )


def passes(model, items, **rates):
    """The first items pass for one model, and the last for the other."""
    order = np.arange(items)[:: 1 if model == "a" else -1]
    return pl.concat(
        pl.DataFrame(
            {"model": model, "item": order, "judge": judge, "score": np.arange(items) < rate * items}
        )
        for judge, rate in rates.items()
    )


@pytest.mark.parametrize(("rate", "holds"), [(0.45, False), (0.52, True)])
def test_a_lead_over_a_model_that_a_judge_missed_is_the_lead_by_the_other_judge(rate, holds):
    a, b = passes("a", 400, kind=rate, harsh=0.1), passes("b", 400, kind=0.37)
    for rows in (a, a.filter(judge="kind")):
        assert (benchproof.audit(pl.concat([rows, b])).tables["claims"]["fate"][0] == "holds") == holds
        assert (benchproof.compare(rows, b).verdicts[0].outcome == "fault") == holds


@pytest.mark.parametrize(("other", "under"), [("k", None), ("m", "different judges")])
def test_a_lead_between_two_panels_takes_a_judge_in_common(other, under):
    rows = pl.concat([passes("a", 200, j=0.8, k=0.8), passes("b", 200, n=0.4, **{other: 0.4})])
    assert benchproof.audit(rows).tables["claims"]["under"].to_list() == [under]


def test_a_lead_holds_where_linked_raters_were_given_batches():
    def batches(model, rate, pairs):
        parts = (passes(model, 400, **dict.fromkeys(pair, rate)) for pair in pairs)
        return pl.concat(part.filter(pl.col("item") % 2 == n) for n, part in enumerate(parts))

    rows = pl.concat([batches("a", 0.8, ["jk", "km"]), batches("b", 0.4, ["mn", "nj"])])
    assert benchproof.audit(rows).tables["claims"]["fate"].to_list() == ["holds"]


@pytest.mark.parametrize("link", ["one answer", "a weak model"])
def test_a_thin_link_between_two_judges_shows_no_lead(link):
    both = passes("a", 1, harsh=0) if link == "one answer" else passes("c", 400, kind=0.02, harsh=0.01)
    rows = pl.concat([passes("a", 400, kind=0.7), passes("b", 400, harsh=0.4), both])
    claims = (
        benchproof.audit(rows).tables["claims"].filter(pl.all_horizontal(pl.col("model_a", "model_b") != "c"))
    )
    assert "holds" not in claims["fate"]
