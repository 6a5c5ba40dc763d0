"""Real scores give their published figures, and planted faults are found."""

import numpy as np
import polars as pl
import pytest

import benchproof
from benchproof.checks import grader_verdicts
from benchproof.checks.comparison import boards_in
from benchproof.checks.corrected import corrected
from benchproof.core.errors import StudyError
from benchproof.scores import tasks
from benchproof.scores.analysis import analyse
from benchproof.sources.read import read_logs
from scores.studies import corrected_rates
from support.study import ROOT


def test_nq301s_judge_has_its_counted_figures(shared_data):
    rows = pl.read_csv(shared_data / "scores/nq301/answers.csv")
    result = benchproof.audit(shared_data / "scores/nq301")
    judge = result.tables["scores/judges"].row(0, named=True)
    assert [round(judge[name], 3) for name in ("accuracy", "sensitivity", "specificity")] == [
        0.857,
        0.87,
        0.826,
    ]
    passed, good = rows["score"].mean(), rows["label"].mean()
    chance = passed * good + (1 - passed) * (1 - good)
    assert judge["kappa"] == pytest.approx((judge["accuracy"] - chance) / (1 - chance))
    found = result.tables["scores/leaderboard"].filter(method="labelled")["model", "score"]
    assert dict(found.rows()) == pytest.approx(dict(rows.group_by("model").agg(pl.mean("label")).rows()))
    totals = {each.name: each.total for each in analyse(read_logs([shared_data / "scores/nq301"])).samples}
    assert totals["wrongly_passed"] == (rows["score"] > rows["label"]).sum()
    assert totals["wrongly_failed"] == (rows["score"] < rows["label"]).sum()


@pytest.mark.slow
def test_corrected_intervals_cover_peoples_rates_from_100_items(shared_data):
    rows = pl.read_csv(shared_data / "scores/nq301/answers.csv").select("model", "item", "score", "label")
    truth, covered = dict(rows.group_by("model").agg(pl.mean("label")).rows()), []
    for seed in range(15):
        chosen = rows["item"].unique().sort().sample(100, seed=seed).implode()
        (board,) = boards_in(
            read_logs([rows.with_columns(label=pl.when(pl.col("item").is_in(chosen)).then("label"))])
        )
        covered += [
            low <= truth[model] <= high
            for model, low, high in corrected(board).table(board)["model", "ci_low", "ci_high"].rows()
        ]
    assert np.mean(covered) >= 0.93


def test_tau_bench_gives_the_published_pass_rates(shared_data):
    result = benchproof.audit(
        shared_data / "scores/tau_bench", columns={"item": "task_id", "score": "reward"}
    )
    trials = result.tables["scores/trials"]
    assert trials["pass_all"].round(3).to_list() == [0.42, 0.273, 0.22, 0.2]
    rows = (
        pl.read_json(shared_data / "scores/tau_bench/gpt-4o-airline.json").group_by("task_id").agg("reward")
    )
    rewards = np.array(rows["reward"].to_list())
    assert trials["pass_any"][-1] == rewards.max(1).mean()
    noise = rewards.var(1, ddof=1).mean() / 4 / rewards.mean(1).var(ddof=1)
    assert result.tables["scores/noise"]["noise_from_trials"][0] == pytest.approx(noise)


@pytest.mark.slow
def test_mmlus_first_suspects_are_broken(shared_data):
    file = shared_data / "scores/mmlu_redux/answers.csv"
    found = benchproof.audit(file, columns={"item": "row", "task": "subject", "target": "key"}).tables[
        "scores/items"
    ]
    known = pl.read_csv(file, infer_schema=False).select("error_type", task="subject", item="row")
    kinds = found.head(50).join(known, ["task", "item"])["error_type"]
    assert (~kinds.is_in(["ok", "expert"])).sum() >= 17
    assert found.filter(task="abstract_algebra", item="1")["flag", "rival_answer"].row(0) == (
        "wrong_key",
        "C",
    )


def test_the_example_shows_each_planted_fault():
    result = benchproof.audit(ROOT / "resources/scores/example.csv")
    outcomes = {each.question: each.outcome for each in result.verdicts}
    planted = [
        *(getattr(grader_verdicts, name) for name in ("AGREES", "MATCHES", "FAVOURS", "LENGTH")),
        tasks.LETTER,
        tasks.DUPLICATES,
    ]
    assert [outcomes[question] for question in [*planted, tasks.KEY]] == ["fault"] * 6 + ["open"]
    fates = result.tables["claims"].filter(task="sums", model_a="flatterer", model_b="alder")["fate", "under"]
    assert fates.row(0) == ("reversed", "the labels")


def test_a_saturated_benchmark_is_a_weakness_and_tiers_follow_the_leads():
    rights = {"a": 99, "b": 98, "c": 60, "d": 58, "e": 20}
    rows = pl.DataFrame(
        [
            {"model": model, "item": n, "score": n < right}
            for model, right in rights.items()
            for n in range(100)
        ]
    )
    result = benchproof.audit(rows)
    assert result.tables["scores/leaderboard"]["tier"].to_list() == [1, 1, 2, 2, 3]
    assert [each.outcome for each in result.verdicts if each.question == tasks.ROOM] == ["weakness"]
    assert result.tables["scores/tasks"]["solved_by_all", "solved_by_none"].row(0) == (20, 1)


def test_labels_drawn_by_the_grade_are_weighted_back():
    """Half of the fails are good answers, and only the fails were labelled in full."""
    score, label = [1] * 180 + [0] * 20, [1] * 20 + [None] * 160 + [1, 0] * 10
    tables = benchproof.audit(pl.DataFrame({"item": range(200), "score": score, "label": label})).tables
    assert tables["scores/leaderboard"]["score"].to_list() == pytest.approx([0.9, 0.95])
    assert tables["scores/judges"]["accuracy", "sensitivity"].row(0) == pytest.approx((0.95, 180 / 190))


def test_a_second_table_of_labels_is_not_passed_over():
    scores = pl.DataFrame({"item": range(4), "score": [0, 1, 1, 1]})
    labels = [pl.DataFrame({"item": [item], "label": [1]}) for item in range(2)]
    with pytest.raises(StudyError, match="one file or data frame"):
        benchproof.audit(scores, labels)


@pytest.mark.parametrize(("labelled", "rate"), [(30, 0.5), (100, 0.92)])
def test_a_grader_that_favours_one_of_two_equal_models_gives_no_lead_once_corrected(labelled, rate):
    covered, leads = corrected_rates(np.random.default_rng(0), 200, labelled, rate)
    assert (covered >= 0.93, leads <= 0.05) == (True, True)
