"""The audit of battles with a known truth. benchmarks/judge_simulations.py runs far more studies."""

import json
from dataclasses import asdict, replace

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy.special import expit
from scipy.stats import binomtest

from benchproof.core.families import family_of
from benchproof.report.figures import Figures
from benchproof.runtime.config import FigureStyle
from benchproof.stats.bradley_terry import Games, fit
from benchproof.stats.sandwich import effect
from benchproof.swap.battles.figures import plot_battles
from swap.arena import audit, battles_of, board, labels_of, outcome_of, simulate, verdict

STRENGTHS = np.linspace(1, -1, 5)


def flaws(result):
    return [each.question for each in result.verdicts if each.outcome in ("fault", "weakness")]


def games(*results, repeat=10):
    """ "AB" is a win of A over B."""
    played = results * repeat
    return battles_of({"model_a": [a for a, _ in played], "model_b": [b for _, b in played], "score_a": 1.0})


def test_the_fit_and_its_clustered_errors_are_statsmodels():
    rng = np.random.default_rng(0)
    a, question = rng.integers(4, size=3000), np.repeat(np.arange(500), 6)
    b = (a + rng.integers(1, 4, size=3000)) % 4
    quality = np.arange(4) / 2 + rng.normal(size=(500, 4))
    won = (rng.random(3000) < expit(quality[question, a] - quality[question, b])) * 1.0
    design = (np.eye(4)[a] - np.eye(4)[b])[:, 1:]
    oracle = sm.Logit(won, design).fit(disp=0, cov_type="cluster", cov_kwds={"groups": question})
    strength = fit(Games(a, b, won, np.ones(3000), question, 4)).strength
    lead = (np.eye(4) - np.eye(4)[0])[1:]
    assert lead @ strength.value == pytest.approx(oracle.params)
    assert np.sqrt(np.diag(lead @ strength.covariance @ lead.T)) == pytest.approx(oracle.bse, rel=0.01)

    side, held = rng.choice([-1.0, 1], 3000), rng.normal(size=3000)
    oracle = sm.OLS(won, np.column_stack([side, held, np.eye(4)[a]])).fit(
        cov_type="cluster", cov_kwds={"groups": question}
    )
    found = effect(won, side, question, a, [held])
    assert (found.value, found.error) == pytest.approx((oracle.params[0], oracle.bse[0]), rel=0.01)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_intervals_cover_and_a_fair_judge_is_seldom_accused():
    rng, setting = np.random.default_rng(1), {"each": 5, "knack": 1, "labelled": 0.4}
    truth = (
        audit(*simulate(rng, STRENGTHS, 20_000, **setting))
        .tables["leaderboard"]
        .select("model", "method", truth="win_rate")
    )
    results = [audit(*simulate(rng, STRENGTHS, 120, **setting)) for _ in range(80)]
    rows = pl.concat(each.tables["leaderboard"] for each in results).join(truth, ["model", "method"])
    assert 0.93 <= rows.select(pl.col("truth").is_between("ci_low", "ci_high").mean()).item() <= 0.97
    assert binomtest(sum(bool(flaws(each)) for each in results), 80, 0.05, "greater").pvalue > 0.05


@pytest.mark.slow
def test_intervals_against_a_baseline_allow_for_each_questions_effect():
    rng, question, model = np.random.default_rng(2), np.repeat(np.arange(80), 5), np.tile(np.arange(1, 6), 80)
    odds = []
    for _ in range(200):
        gap = rng.normal(model / 5 - 0.6)
        won = rng.random(400) < expit(STRENGTHS[model - 1] + rng.normal(size=80)[question] + gap)
        odds.append(fit(Games(model, 0 * model, won * 1.0, np.ones(400), question, 6), gap[:, None]).log_odds)
    truth = expit(STRENGTHS + rng.normal(size=(100_000, 1))).mean(0)
    covered = [
        (expit(each.value - each.half_width)[1:] < truth) & (truth < expit(each.value + each.half_width)[1:])
        for each in odds
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.slow
@pytest.mark.parametrize(
    ("planted", "words"),
    [({"first": 0.6}, "position"), ({"longer": 2}, "longer"), ({"own": 2}, "own family")],
)
def test_a_planted_bias_is_found_and_only_position_without_labels(planted, words):
    battles, labels = simulate(np.random.default_rng(3), STRENGTHS, 3000, 1, labelled=0.4, **planted)
    result = audit(battles, labels)
    assert [each for each in flaws(result) if "favour" in each] == [verdict(result, words).question]
    assert bool(flaws(audit(battles))) == (words == "position")


def test_a_bias_in_one_order_is_a_fault_only_where_it_changes_the_ranking():
    def judged(weaker_first):
        rng = np.random.default_rng(10)
        first = rng.random(2000) < weaker_first
        won = rng.random(2000) < expit(-0.3 + np.where(first, 1, -1))
        pairs = {"model_a": "weaker", "model_b": "stronger", "shown_first": np.where(first, "a", "b")}
        return audit(battles_of(pairs | {"score_a": won}))

    balanced, skewed = judged(0.5), judged(0.85)
    assert [verdict(each, "position").outcome for each in (balanced, skewed)] == ["weakness", "fault"]
    assert balanced.tables["claims"]["model_a", "fate"].row(0) == ("stronger", "holds")
    assert skewed.tables["claims"]["model_a", "fate", "under"].row(0) == (
        "weaker",
        "reversed",
        "position held level",
    )


def duel(won, **columns):
    return {"question": np.arange(len(won)), "model_a": "x", "model_b": "y", "score_a": won, **columns}


def test_a_lead_that_was_judged_in_one_fixed_order_is_not_shown():
    result = audit(battles_of(duel(np.arange(400) < 300, shown_first="a")))
    assert result.tables["claims"]["fate", "under"].row(0) == (
        "not_shown",
        "the other order, which was not judged",
    )
    assert "swapped" in result.next_step


@pytest.mark.slow
def test_a_few_labels_seldom_bear_out_a_lead_that_only_the_judge_sees():
    rng, fates = np.random.default_rng(12), []
    for _ in range(60):
        truth = rng.random(400) < 0.5
        result = audit(battles_of(duel(truth | (rng.random(400) < 0.3))), labels_of(duel(truth)).head(20))
        fates.append(result.tables["claims"]["fate"].item())
    assert fates.count("holds") <= 3


def test_a_new_model_with_no_labels_does_not_undo_the_labels_of_the_others():
    won, truth = np.arange(1000) % 10 < 7, np.arange(1000) % 10 < 3
    newcomer = battles_of(duel(won[:30]) | {"model_b": "z"})
    result = audit(pl.concat([battles_of(duel(won)), newcomer]), labels_of(duel(truth)))
    assert result.tables["claims"].filter(model_a="x", model_b="y")["fate", "under"].row(0) == (
        "reversed",
        "the labels",
    )
    assert verdict(result, "win rates").outcome == "fault"


@pytest.mark.parametrize(("finds_the_rest", "outcome"), [(True, "clean"), (False, "fault")])
def test_where_one_verdict_is_nearly_always_right_the_rarer_labels_decide(finds_the_rest, outcome):
    truth, errs = np.arange(1000) >= 50, np.arange(1000) % 20 == 0
    said = (truth ^ errs) | (not finds_the_rest)
    assert outcome_of(audit(battles_of(duel(said)), labels_of(duel(truth))), "agree") == outcome


def test_a_bias_that_both_orders_average_out_is_a_weakness():
    result = audit(simulate(np.random.default_rng(11), STRENGTHS, 300, first=0.8, both=True)[0])
    assert [verdict(result, words).outcome for words in ("position", "swapping")] == ["weakness"] * 2


@pytest.mark.slow
def test_control_recovers_the_strengths_that_position_and_length_distort():
    result = audit(simulate(np.random.default_rng(4), STRENGTHS, 40_000, 1, first=1, longer=2)[0])
    found = {
        method: [row["strength"] for row in board(result, method).values()]
        for method in ("fitted", "controlled")
    }
    assert found["controlled"] == pytest.approx(STRENGTHS, abs=0.1)
    assert found["fitted"] != pytest.approx(STRENGTHS, abs=0.1)


@pytest.mark.parametrize("longer_is_right", [0.1, 0.9])
@pytest.mark.parametrize("errs", ["judge", "labels"])
def test_random_errors_are_no_bias_for_length(longer_is_right, errs):
    rng = np.random.default_rng(5)
    truth = rng.random(2000) < 0.5
    noisy, longer = truth ^ (rng.random(2000) < 0.15), truth == (rng.random(2000) < longer_is_right)
    judged, labelled = (noisy, truth) if errs == "judge" else (truth, noisy)
    pairs = {"question": np.arange(2000), "model_a": "x", "model_b": "y"}
    battles = battles_of(pairs | {"score_a": judged, "length_a": 100 + 100 * longer, "length_b": 150})
    outcome = outcome_of(audit(battles, labels_of(pairs | {"score_a": labelled})), "longer")
    assert outcome == "clean" if errs == "judge" else outcome in ("clean", "open", "not checked")


def test_a_better_answer_that_is_listed_first_is_not_called_bias():
    rng = np.random.default_rng(6)
    pairs = {
        "question": np.arange(400),
        "model_a": "x",
        "model_b": "y",
        "score_a": (better := rng.random(400) < 0.5),
    }
    battles = battles_of(pairs | {"shown_first": np.where(better ^ (rng.random(400) < 0.2), "a", "b")})
    assert (
        "the labels favour the same position" in verdict(audit(battles, labels_of(pairs)), "position").takes
    )


def test_models_that_never_win_or_lose_and_groups_that_never_meet():
    result = audit(games("AB", "AC", "BC", "CB", "BD", "CD", "XY", "YX"))
    rows = board(result, "fitted")
    assert {model: (row["group"], row["rank"], row["note"]) for model, row in rows.items()} == {
        "A": (1, 1, "never loses"),
        "B": (1, 2, ""),
        "C": (1, 2, ""),
        "D": (1, 4, "never wins"),
        "X": (2, 1, ""),
        "Y": (2, 1, ""),
    }
    assert all(0 < row["ci_low"] < row["win_rate"] < row["ci_high"] < 1 for row in rows.values())
    assert (rows["B"]["rank_low"], rows["B"]["rank_high"], rows["X"]["rank_high"]) == (2, 3, 2)
    assert result.tables["claims"].filter(model_a="B", model_b="C")["fate"].item() == "not_shown"
    assert any("2 groups that never meet" in limit for limit in result.limits)


def test_labels_join_in_either_order_and_the_rest_are_named():
    battles = games("AB", "BC", repeat=1)
    labels = {
        "question": ["0", "1", "1", "7"],
        "model_a": ["b", None, "A", "A"],
        "model_b": ["a", None, "C", "B"],
    }
    result = audit(battles, labels_of(labels | {"score_a": [0, 1, 1, 1]}))
    assert result.tables["accuracy"]["labelled", "accuracy"].row(0) == (2, 1)
    assert "2 of 4 labels did not name one judged pair" in result.limits[0]


@pytest.mark.parametrize(
    "chosen", [pl.col("model_a") == "m1", pl.col("agrees") & (pl.col("model_a") < pl.col("model_b"))]
)
def test_labels_that_were_picked_are_not_trusted_to_correct(chosen):
    battles, labels = simulate(np.random.default_rng(7), STRENGTHS, 2000, 1, labelled=1)
    result = audit(battles, labels.with_columns(agrees=battles["score_a"] == 1).filter(chosen).drop("agrees"))
    assert "a random sample" in verdict(result, "win rates").takes
    assert all("random sample" in row["note"] for row in board(result, "labelled").values())


def test_how_a_pair_is_listed_changes_nothing():
    battles, labels = simulate(np.random.default_rng(8), STRENGTHS, 60, first=1, labelled=0.5, both=True)
    turned = battles.rename(
        {
            name: name[:-1] + "ba"[name[-1] == "b"]
            for name in battles.columns
            if name[-2:] in ("_a", "_b") and "score" not in name
        }
    )
    turned = turned.with_columns(
        pl.col("shown_first").replace({"a": "b", "b": "a"}),
        (1 - pl.col("score_a", "raw_score_a")).name.keep(),
    )
    one, other = audit(battles, labels), audit(turned, labels)
    for name in ("leaderboard", "biases", "flips", "accuracy", "lengths"):
        assert_frame_equal(one.tables[name], other.tables[name])


ROWS = st.fixed_dictionaries(
    {
        "question": st.sampled_from("0123456789abcde"),
        "model_a": st.sampled_from(["gpt-4", "x", "y"]),
        "model_b": st.sampled_from(["x", "y", "z"]),
        "judge": st.just("gpt-4"),
        "score_a": st.sampled_from([0.0, 0.3, 0.5, 1.0, None]),
        "shown_first": st.sampled_from(["a", "b", None]),
        "weight": st.sampled_from([0, 1, 1, 3]),
        "length_a": st.sampled_from([0, 5, 900, None]),
        "length_b": st.just(5),
    }
)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(ROWS, min_size=1, max_size=40), st.integers(1, 3))
def test_any_battles_give_whole_verdicts_and_ordered_intervals(rows, one_in):
    battles = battles_of(rows)
    result = audit(battles, labels_of(battles.gather_every(one_in).with_columns(score_a=1.0)))
    assert "nan" not in json.dumps(asdict(replace(result, tables={})), allow_nan=False)
    assert all(bool(each.next_step) == (each.outcome != "clean") for each in result.verdicts)
    for row in result.tables["leaderboard"].to_dicts():
        assert row["rank_low"] <= row["rank"] <= row["rank_high"]
        assert row["ci_low"] is None or 0 <= row["ci_low"] <= row["win_rate"] <= row["ci_high"] <= 1
    assert verdict(result, "position")


@pytest.mark.parametrize(
    ("judge", "own", "others"),
    [
        (
            "weighted_alpaca_eval_gpt4_turbo",
            ["gpt4_1106_preview", "openai/o3-mini"],
            ["gpt4all-13b", "alpaca-7b", "gpt-j-6b"],
        ),
        ("lab:google/gemini-2.0", ["gemma-3-27b-it"], ["FuseChat-Gemma-2-9B"]),
        ("acme-large", ["Acme-small"], ["zenith"]),
        ("model-1", ["model-1"], ["model-2"]),
    ],
)
def test_families(judge, own, others):
    assert [name for name in own + others if family_of(name) == family_of(judge, is_judge=True)] == own


@pytest.mark.slow
def test_the_figures_hold_their_tables_numbers_and_say_what_they_leave_out(tmp_path):
    battles, labels = simulate(
        np.random.default_rng(9), np.linspace(1, -1, 90), 3000, 1, longer=2, labelled=0.5
    )
    result = audit(battles, labels)
    plot_battles(result.tables, Figures(tmp_path, FigureStyle().model_dump()))
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {"leaderboard", "length", "agreement"}
    assert "rows of its table" in (tmp_path / "captions.json").read_text()
    drawn = pl.read_csv(tmp_path / "leaderboard.csv").filter(method="controlled")
    expected = {model: row["win_rate"] for model, row in board(result, "controlled").items()}
    assert dict(drawn["model", "win_rate"].rows()) == pytest.approx(expected)


@pytest.mark.slow
def test_nine_judges_are_all_drawn_and_their_panel_gives_the_leaderboard(tmp_path):
    battles, labels = simulate(
        np.random.default_rng(9), np.linspace(1, -1, 4), 300, 1, first=1, labelled=0.5, both=True
    )
    judges = [f"judge {number}" for number in range(9)]
    result = audit(pl.concat(battles.with_columns(judge=pl.lit(name)) for name in judges), labels)
    plot_battles(result.tables, Figures(tmp_path, FigureStyle(width_in=3.3).model_dump()))
    assert "rows of its table" not in (tmp_path / "captions.json").read_text()
    drawn = {file.stem: pl.read_csv(file) for file in tmp_path.glob("*.csv")}
    assert {("panel", "fitted"), ("panel", "labelled")} <= set(drawn["leaderboard"]["judge", "method"].rows())
    assert set(drawn["leaderboard"]["judge"]) == {"panel"}
    assert set(drawn["by_judge"]["judge"]) == {"panel", *judges}
    assert drawn["agreement"]["judge"].to_list() == judges * 2
    first = battles.select(
        pl.when(shown_first="a").then("score_a").otherwise(1 - pl.col("score_a")).mean()
    ).item()
    assert drawn["agreement"]["share"][-1] == pytest.approx(first)
    assert drawn["agreement"]["ci_low"][-1] < first < drawn["agreement"]["ci_high"][-1]
