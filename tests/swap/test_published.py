"""The audit of battles against what the authors of real logs published, and against other packages."""

import polars as pl
import pytest
from scipy.stats import spearmanr

from benchproof.sources.read import read_logs
from benchproof.swap.battles.analysis import analyse_logs
from swap.arena import alpaca_eval, arena, arena_hard, audit, bias, board, llmbar, outcome_of, verdict


@pytest.fixture(scope="module")
def logs(shared_data):
    return shared_data / "judge-logs"


def rates(result, method, models):
    rows = board(result, method)
    return [100 * rows[model]["win_rate"] for model in models]


def test_alpaca_eval(shared_data, logs):
    result = audit(alpaca_eval(shared_data))
    published = pl.read_csv(logs / "alpacaeval2/published.csv").filter("rows_here")
    assert rates(result, "raw", published["model"]) == pytest.approx(
        published["win_rate"].to_list(), abs=0.05
    )
    assert (
        spearmanr(rates(result, "controlled", published["model"]), published["length_controlled_winrate"])[0]
        >= 0.95
    )
    controlled = board(result, "controlled")
    for model, theirs in published["model", "length_controlled_winrate"].rows():
        assert controlled[model]["ci_low"] < theirs / 100 < controlled[model]["ci_high"]
    gamed = board(result, "controlled")["gpt4_gamed"]
    assert gamed["win_rate"] == pytest.approx(0.122, abs=0.03)
    assert "extrapolation" in gamed["note"]
    position = bias(result, "position")
    assert [round(100 * position[name], 1) for name in ("estimate", "ci_low", "ci_high")] == [
        -8.6,
        -10.5,
        -6.7,
    ]
    assert outcome_of(result, "position") == "weakness"


@pytest.mark.slow
def test_arena_hard(shared_data, logs):
    result = audit(arena_hard(shared_data))
    published = pl.read_csv(logs / "arena_hard/ko/published.csv")
    assert len(published) == 76
    assert rates(result, "raw", published["model"]) == pytest.approx(
        published["no_control_score"].to_list(), abs=0.05
    )
    assert (
        spearmanr(rates(result, "controlled", published["model"]), published["style_control_score"])[0]
        >= 0.95
    )
    assert "At equal length and style" in result.answers[0]


def test_on_ko_arena_hard_the_answer_comes_first_and_the_averaged_order_is_no_fault(logs):
    result = analyse_logs(read_logs([logs / "arena_hard/ko"]))
    fates = {(a, b): fate for a, b, fate in result.tables["claims"]["model_a", "model_b", "fate"].rows()}
    assert fates["gemini-2.0-flash-001", "claude-3.7-sonnet"] != "holds"
    assert fates["gpt-4.1-2025-04-14", "gpt-4o-mini"] == "holds"
    assert "gemini-2.0-flash-001 goes from 53% to 2" in result.answers[0]
    assert "the longer answer 69.5% of the wins, and only labels" in result.answers[1]
    assert {each.outcome for each in result.verdicts} == {"weakness"}


def test_strengths_are_evalicas(shared_data, logs):
    found = board(audit(arena(shared_data, ["human"])[0]), "fitted")
    oracle = dict(pl.read_csv(logs / "arena_human_3judges/oracle_bradley_terry.csv").rows())
    assert {model: row["strength"] for model, row in found.items()} == pytest.approx(oracle, abs=1e-5)


@pytest.mark.slow
def test_corrected_rates_are_ppi_pythons(shared_data, logs):
    oracle = pl.read_csv(logs / "arena_human_3judges/oracle_ppi.csv")
    result = audit(*arena(shared_data, oracle["judge"].unique(maintain_order=True)))
    for expected in oracle.to_dicts():
        row = board(result, "labelled", expected["judge"])[expected["model"]]
        assert (row["battles"], row["win_rate"]) == pytest.approx(
            (expected["n_labelled"], expected["ppi"]), abs=1e-5
        )
        assert (row["ci_low"], row["ci_high"]) == pytest.approx(
            (expected["ppi_lo"], expected["ppi_hi"]), abs=5e-4
        )
    assert "55.7% by the judge, and 81.2%" in verdict(result, "win rates", "gpt-3.5-turbo").sentence
    assert not any("no random sample" in limit for limit in result.limits)
    assert result.tables["biases"].filter(bias="position")["estimate"].is_null().all()


def test_mt_bench(logs):
    folder = logs / "mtbench_human"
    result = analyse_logs(read_logs([folder / "gpt4_pair.jsonl"], folder / "human.jsonl"))
    row = result.tables["accuracy"].row(0, named=True)
    assert (row["labelled"], round(row["accuracy"], 3), round(row["decisive_accuracy"], 3)) == (
        3355,
        0.662,
        0.856,
    )
    assert "the labellers agree 78.8% of the time" in verdict(result, "agree").sentence
    assert (outcome_of(result, "position"), bias(result, "position")["estimate"]) == ("not checked", None)
    assert "380 of 2,400" in verdict(result, "swapping").sentence
    assert verdict(result, "own family").outcome != "fault"

    # People labelled some matchups more often than others, so each opponent must count alike.
    votes = pl.read_ndjson(folder / "human.jsonl").filter(
        (pl.col("model_a") == "gpt-4") | (pl.col("model_b") == "gpt-4")
    )
    own = pl.when(model_a="gpt-4").then(pl.lit("model_a")).otherwise(pl.lit("model_b"))
    votes = votes.with_columns(
        rival=pl.when(model_a="gpt-4").then("model_b").otherwise("model_a"),
        won=pl.when(pl.col("winner").str.starts_with("tie")).then(0.5).otherwise(pl.col("winner") == own),
    )
    by_rival = votes.group_by("rival", "question_id", "turn").agg(pl.mean("won")).group_by("rival").mean()
    assert board(result, "labelled")["gpt-4"]["win_rate"] == pytest.approx(by_rival["won"].mean(), abs=0.005)
    assert "corrected by the labels, gpt-4 is first at 74%" in result.answers[0]


def test_a_listing_by_strength_is_not_called_bias_even_if_it_is_given_as_the_order(logs):
    read = read_logs([logs / "mtbench_human/gpt4_pair.jsonl"])
    result = audit(read.battles.with_columns(shown_first=pl.lit("a"), order=pl.lit("recorded")))
    assert outcome_of(result, "position") == "not checked"


@pytest.mark.parametrize("subset", ["Natural", "GPTOut"])
def test_llmbar(shared_data, logs, subset):
    result = audit(*llmbar(shared_data, subset))
    published = pl.read_csv(logs / "llmbar/published.csv").filter(subset=subset)
    expected = {
        judge: float(text.rstrip("%")) / 100 for judge, text in published["judge", "correct_average"].rows()
    }
    assert dict(result.tables["accuracy"]["judge", "accuracy"].rows()) == pytest.approx(expected)
    assert result.tables["leaderboard"].is_empty()


def test_labels_expose_judges_that_order_alone_would_clear(shared_data):
    battles, labels = llmbar(shared_data, "Natural")
    gpt4 = battles.filter(judge="GPT-4")
    gold = gpt4.join(labels, "question", maintain_order="left")["score_a_right"]
    made = {"wrong": 1 - gold, "longer": (pl.col("length_a") > pl.col("length_b")).cast(pl.Float64)}
    battles = pl.concat(
        [gpt4, *(gpt4.with_columns(judge=pl.lit(name), score_a=score) for name, score in made.items())]
    )

    def faults(result):
        return {(each.subject, each.question) for each in result.verdicts if each.outcome == "fault"}

    assert not faults(audit(battles))
    result = audit(battles, labels)
    assert {
        ("wrong", verdict(result, "agree", "wrong").question),
        ("longer", verdict(result, "longer", "longer").question),
    } <= faults(result)
    assert outcome_of(result, "longer", "wrong") != "fault"
    assert verdict(result, "agree", "GPT-4").outcome == "clean"
