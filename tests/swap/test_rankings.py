"""Leaderboards of battles, and which of their leads hold."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import benchproof
from swap.arena import STRENGTHS, audit, battles_of, board, duel, games, labels_of, simulate, verdict


@pytest.mark.parametrize("judges", ["j", "jk"])
def test_a_lead_that_was_judged_in_one_fixed_order_is_not_shown(judges):
    won = np.arange(400) < 300
    result = audit(pl.concat(battles_of(duel(won, shown_first="a", judge=judge)) for judge in judges))
    assert result.tables["claims"]["fate", "under"].row(0) == (
        "not_shown",
        "the other order, which was not judged",
    )
    assert "swapped" in result.next_step
    ranks = result.tables["leaderboard"].filter(method="fitted")["rank_low", "rank_high"]
    assert set(ranks.rows()) == {(1, 2)}


@pytest.mark.parametrize("heading", ["prompt", "Instruction", "question", "cluster"])
def test_an_id_for_each_pair_does_not_part_the_pairs_on_one_prompt(heading):
    """b wins all ten pairs on 24 of 40 prompts, which a sign test puts down to luck."""
    number = pl.int_range(400)
    table = pl.select(
        **{"question_id": number, heading: pl.format("ask {}", number % 40)},
        model_a=pl.lit("baseline"),
        model_b=pl.lit("mine"),
        winner=pl.when(number % 40 < 24).then(pl.lit("b")).otherwise(pl.lit("a")),
    )
    together, apart = (benchproof.audit(each) for each in (table, table.drop(heading)))
    assert [each.tables["claims"]["fate"].item() for each in (together, apart)] == ["not_shown", "holds"]
    assert "not used" not in " ".join(together.notes)
    assert "400 items in 40 clusters" in benchproof.compare(table, table).answers[0]


@pytest.mark.exhaustive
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


@pytest.mark.parametrize(
    "chosen",
    [
        pl.col("model_a") == "m1",
        pl.col("agrees") & (pl.col("model_a") < pl.col("model_b")),
        # Every matchup has enough, and one model's are also picked by their verdicts.
        (pl.int_range(pl.len()) % 4 == 0) | ((pl.col("model_a") == "m1") & pl.col("agrees")),
    ],
)
def test_labels_that_were_picked_are_not_trusted_to_correct(chosen):
    battles, labels = simulate(np.random.default_rng(7), STRENGTHS, 2000, 1, labelled=1)
    result = audit(battles, labels.with_columns(agrees=battles["score_a"] == 1).filter(chosen).drop("agrees"))
    assert "a random sample" in verdict(result, "win rates").takes
    assert all("random sample" in row["note"] for row in board(result, "labelled").values())
    assert "The labels do not correct them" in result.answers[0]
    assert not any("PPI" in sentence for sentence in result.methods)


def test_a_judge_called_panel_keeps_its_own_verdicts():
    wins = {"panel": 180, "second": 20}
    result = audit(pl.concat(battles_of(duel(np.arange(200) < n, judge=judge)) for judge, n in wins.items()))
    rates = result.tables["leaderboard"].filter(method="raw", model="x")["judge", "win_rate"]
    assert dict(rates.rows()) == pytest.approx({"panel": 0.9, "second": 0.1, "panel 1": 0.5})


def test_the_table_follows_the_labels_in_each_group_as_the_answer_does():
    def meetings(a, b, wins, start):
        return {"question": start + np.arange(200), "model_a": a, "model_b": b, "score_a": 1.0 * wins}

    wins = np.arange(200) < 160
    battles = pl.concat([battles_of(meetings("a", "b", wins, 0)), battles_of(meetings("y", "z", wins, 200))])
    result = audit(battles, labels_of(meetings("a", "b", ~wins, 0)))
    table = next(each for each in result.exhibits if each.name == "leaderboard")
    assert "b is first at 80%" in result.answers[0]
    assert [row[table.columns.index("Model")] for row in table.rows] == ["b", "a", "y", "z"]


@pytest.mark.parametrize(("wins", "pairs"), [(10, 10), (11, 12), (16, 20), (14, 20)])
def test_two_models_get_their_share_of_wins_and_an_exact_test(wins, pairs):
    table = pl.DataFrame({"model_a": "x", "model_b": "y", "winner": [*"a" * wins, *"b" * (pairs - wins)]})
    result, exact = benchproof.audit(table), stats.binomtest(wins, pairs)
    rate = result.tables["swap/leaderboard"].filter(method="fitted")["win_rate", "ci_low", "ci_high"].row(0)
    assert rate == pytest.approx((wins / pairs, *exact.proportion_ci()))
    fate = "holds" if exact.pvalue < 0.05 else "not_shown"
    assert result.tables["claims"]["p_adjusted", "fate"].row(0) == (pytest.approx(exact.pvalue), fate)


def test_a_judge_that_gives_both_orders_alike_is_not_doubted_for_its_position():
    won = np.arange(10) < 9
    result = audit(pl.concat(battles_of(duel(won, shown_first=first)) for first in "ab"))
    assert result.tables["claims"]["fate"].item() == "holds"


def test_raters_who_shared_out_the_pairs_give_one_ranking():
    rows = {"winner": [*"aab" * 30], "evaluator": [f"name {n // 9}" for n in range(90)]}
    (answer,) = benchproof.audit(pl.DataFrame({"model_a": "x", "model_b": "y"} | rows)).answers
    assert "x is first at 67%" in answer


def test_a_label_speaks_for_its_own_criterion():
    rows = {"question": np.arange(80) // 2, "criterion": ["help", "safe"] * 40, "winner": [*"abba" * 20]}
    result = benchproof.audit(pl.DataFrame({"model_a": "x", "model_b": "y", "human": rows["winner"]} | rows))
    assert result.tables["swap/accuracy"]["accuracy"].to_list() == [1, 1]


def test_agreement_is_weighted_where_people_labelled_one_matchup_far_more():
    """The judge tosses a coin between A and B, and is right on the others."""
    rng, matchup = np.random.default_rng(0), np.arange(6000) % 3
    a, b = np.array([[*"AAB"], [*"BCC"]])[:, matchup]
    pairs = {"question": range(6000), "model_a": a, "model_b": b}
    truth, coin = rng.random((2, 6000)) < 0.5
    labels = labels_of(pairs | {"score_a": truth}).filter(rng.random(6000) < np.where(matchup, 0.05, 0.6))
    result = audit(battles_of(pairs | {"score_a": np.where(matchup, truth, coin)}), labels)
    assert result.tables["accuracy"]["agreement"].item() == pytest.approx(5 / 6, abs=0.02)


def test_missing_verdicts_in_one_order_do_not_reverse_a_lead():
    """The judge is never wrong, but gives no verdict when the better answer is shown second."""
    rows = [
        {"question": n, "shown_first": first, "winner": first if (first == "a") == (n % 4 > 0) else None}
        | {"model_a": "new", "model_b": "old"}
        for n in range(80)
        for first in "ab"
    ]
    claim = benchproof.audit(pl.DataFrame(rows)).tables["claims"]["model_a", "fate", "under"].row(0)
    assert claim == ("new", "not_shown", "missing verdicts counted either way")


def test_an_unrelated_log_changes_neither_the_labels_that_a_judge_needs_nor_the_headline():
    def log(judge, size, a, b):
        rows = pl.DataFrame({"question": range(size), "judge": judge, "model_a": a, "model_b": b})
        side = pl.when(pl.col("question") % 3 > 0).then(pl.lit("a")).otherwise(pl.lit("b"))
        return rows.with_columns(winner=side, human=side.shift(fill_value="a"))

    def asked(result):
        return [each.takes for each in result.unchecked if each.subject == "small" and "about" in each.takes]

    small, large = log("small", 12, "x", "y"), log("large", 900, "v", "w")
    both = benchproof.audit([small, large])
    assert asked(both) == asked(benchproof.audit(small)) != []
    assert both.answers[0] == benchproof.audit(large).answers[0]


def test_a_few_verdicts_of_unknown_order_say_nothing_of_the_model_that_is_listed_first():
    rows = pl.DataFrame({"question": range(40), "model_a": "x", "model_b": "y", "winner": "b"})
    ordered = rows.with_columns(shown_first=pl.when(pl.col("question") > 0).then(pl.lit("a")))
    told = [any("lists first" in note for note in benchproof.audit(each).notes) for each in (rows, ordered)]
    assert told == [True, False]


def test_the_ranks_in_the_table_follow_the_leads_that_hold():
    result = audit(battles_of(duel(np.arange(400) < 300, shown_first="a")))
    (table,) = [each for each in result.exhibits if each.name == "leaderboard"]
    assert [row[1] for row in table.rows] == ["1 (1 to 2)", "2 (1 to 2)"]


def test_a_winner_with_few_verdicts_is_said_to_have_few():
    result = audit(pl.concat([games("AB", "BA", "BC", "CB", "AC", "CA"), games("DA", "DB", "DC", repeat=2)]))
    assert "D has only 6 verdicts, where the typical model has 42." in result.answers[0]
