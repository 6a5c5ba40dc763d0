"""The gate: better, worse, no worse than the margin, or undecided."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import benchproof
from benchproof.core.errors import StudyError
from benchproof.scores.compare import compare
from benchproof.sources.read import read_logs
from scores.studies import gate_rates, run, tenths
from support import study
from support.logs import inspect_log, write


@pytest.mark.parametrize(
    ("old", "new", "outcome", "words"),
    [
        ([0] * 30 + [1] * 70, [1] * 100, "clean", "is better: it scores 100.0%, and the old run 70.0%"),
        ([1] * 100, [0] * 30 + [1] * 70, "fault", "a loss of 30.0 points"),
        ([1, 0] * 50, [1, 0] * 50, "clean", "no worse than the margin"),
        ([1, 0] * 20, [1, 0] * 20, "open", "undecided"),
        ([1] * 200, [None] * 30 + [1] * 170, "open", "missing could hide a drop"),
        ([5] * 50 + [1], [3] * 50 + [1], "fault", "a loss of 1.96"),
    ],
)
def test_the_verdict(old, new, outcome, words):
    (verdict,) = benchproof.compare(run(old), run(new)).verdicts
    assert (verdict.outcome, words in verdict.sentence) == (outcome, True), verdict.sentence


@pytest.mark.parametrize(("shift", "wording"), [(1, "question"), (0, "reworded")])
def test_tables_are_paired_by_their_prompts_where_the_ids_have_moved(shift, wording):
    old = run([1, 0] * 50, prompt=[f"question {n}" for n in range(100)])
    prompts = pl.Series(f"{wording if n % 2 else 'question'} {n}" for n in range(100))
    result = benchproof.compare(old, old.with_columns(pl.col("item") + shift, prompt=prompts))
    assert "On 100 items" in result.answers[0]
    assert "Of the items, 0 broke and 0 were fixed." in result.answers


def test_the_items_asked_for_decide_it():
    more = int(benchproof.compare(run([1, 0] * 20), run([1, 0] * 20)).next_step.split()[4])
    assert benchproof.compare(run([1] * (40 + more)), run([1] * (40 + more))).verdicts[0].outcome == "clean"


def test_it_names_what_broke_what_moved_and_what_one_side_lacks():
    tasks = [f"t{n // 20}" for n in range(100)]
    old = run([1] * 99 + [0], task=tasks, answer=["before"] * 100)
    new = run([0] * 15 + [1] * 85, task=tasks, answer=["after"] * 100).filter(pl.col("item") != 50)
    result = compare(read_logs([old]), read_logs([new]), 0.05)
    assert dict(result.tables["items"]["change"].value_counts().rows()) == {
        "broke": 15,
        "fixed": 1,
        "only_old": 1,
    }
    assert result.tables["changes"].filter(part="task")["name", "p_adjusted"].row(0) == (
        "t0",
        pytest.approx(5 * 2 * 0.5**15),
    )
    assert "t0 (-75.0 points) changed" in result.answers[1]
    assert result.answers[3].endswith("run has (50).")
    broke, fixed = result.samples
    assert [(each.name, each.total) for each in (broke, fixed)] == [("broke", 15), ("fixed", 1)]
    assert {broke.name, fixed.name} <= {*result.verdicts[0].evidence}
    assert [*broke.cases[0].texts.values()] == ["before", "after", "The log gives no reason."]


@pytest.mark.parametrize(("right", "first", "holding"), [(70, "The old run", 1), (92, "The new run", 0)])
def test_the_two_runs_are_a_leaderboard(right, first, holding):
    old, new = (read_logs([run([1] * count + [0] * (100 - count))]) for count in (90, right))
    (ranking,) = compare(old, new, 0.05).rankings
    best, other = ranking.places
    assert (best.model, best.holding, other.could_be_first) == (first, holding, not holding)
    assert (best.low, best.high) == pytest.approx(stats.binomtest(max(right, 90), 100).proportion_ci())


def test_logs_are_paired_by_what_they_ask_and_lower_may_be_better(tmp_path):
    old, new = inspect_log([0] * 40, scorer="toxicity"), inspect_log([1] * 20 + [0] * 20, "other", "toxicity")
    for sample in new["samples"]:
        sample["id"] = 39 - sample["id"]
    result = benchproof.compare(write(tmp_path / "old.json", old), write(tmp_path / "new.json", new))
    assert (result.verdicts[0].outcome, result.verdicts[0].estimate.value) == ("fault", -0.5)
    assert "Lower is better here, so a rise in the score is a loss." in result.answers
    assert "Gain" in result.exhibits[0].columns
    assert (result.numbers["old score"], result.numbers["new score"]) == ("0.0%", "50.0%")


@pytest.mark.parametrize(
    ("labelled", "graded", "truth", "outcome", "words"),
    [
        (200, 9, 3, "fault", "By the labels, the new run is worse: it scores 30.0%, and the old run 60.0%"),
        (100, 9, 6, "open", "By the labels, the new run is undecided"),
        (100, 3, 6, "open", "By the grader's scores, the change is -30.0"),
        (7, 3, 3, "fault", "By the labels, which are too few to decide"),
        (4, 9, 3, "clean", "are not used"),
    ],
)
def test_labels_decide_but_a_few_do_not_open_the_gate(labelled, graded, truth, outcome, words):
    unlabelled = [None] * (200 - labelled)
    old, new = (run(tenths(n), label=tenths(m, labelled) + unlabelled) for n, m in [(6, 6), (graded, truth)])
    result = benchproof.compare(old, new)
    assert result.verdicts[0].outcome == outcome
    assert words in " ".join(result.answers + result.limits)


@pytest.mark.parametrize("last", [0, None])
def test_labels_pass_no_run_on_fewer_items_than_grades_would(last):
    same = run([1, 0] * 30, label=[1, 0] * 29 + [1, last])
    assert benchproof.compare(same, same).verdicts[0].outcome == "open"


@pytest.mark.parametrize("labelled", [60, 200])
def test_the_change_by_the_labels_is_the_audits(labelled):
    labels = [tenths(right, labelled) + [None] * (200 - labelled) for right in (6, 3)]
    old, new = run(tenths(6), label=labels[0], model="old"), run(tenths(9), label=labels[1], model="new")
    change = benchproof.compare(old, new).tables["compare/changes"].filter(part="labelled")
    claims, columns = (
        benchproof.audit(pl.concat([old, new])).tables["claims"],
        ["difference", "ci_low", "ci_high"],
    )
    assert change[columns].row(0) == pytest.approx(claims[columns].row(0))


def test_five_labels_show_no_drop_and_their_interval_stays_on_the_scale():
    old, new = (run([1] * 400, label=five + [None] * 395) for five in ([1] * 5, [1, 1, 0, 0, 0]))
    (loss,), (gain,) = benchproof.compare(old, new).verdicts, benchproof.compare(new, old).verdicts
    assert (loss.outcome, loss.estimate.low, gain.estimate.high) == ("open", -1, 1)
    assert loss.estimate.high == pytest.approx(-gain.estimate.low)


def test_labels_on_one_of_several_trials_count():
    old, new = (
        pl.concat(
            run(tenths(n), sample=s, label=[None if s else each for each in tenths(m)]).cast({"label": int})
            for s in range(3)
        )
        for n, m in [(6, 6), (9, 3)]
    )
    result = benchproof.compare(old, new)
    assert (result.verdicts[0].outcome, result.verdicts[0].estimate.value) == ("fault", pytest.approx(-0.3))
    assert result.answers[2] == "By the grader's scores, of the items, 0 broke and 60 were fixed."


def test_a_label_settles_an_answer_whose_grade_failed():
    old, new = run([1] * 200, label=1), run([1] * 160 + [None] * 40, label=[1] * 160 + [0] * 40)
    assert "is worse: it scores 80.0%, and the old run 100.0%" in benchproof.compare(old, new).answers[0]


@pytest.mark.parametrize("labelled", [50, 100])
def test_labels_on_tasks_with_different_scales_are_taken_as_shares(labelled):
    def tasks(right):
        labels = pl.Series(tenths(right, labelled) + [None] * (100 - labelled))
        return pl.concat(run([top, 0] * 50, task=str(top), label=labels * top) for top in (1, 100))

    assert benchproof.compare(tasks(6), tasks(3)).verdicts[0].estimate.value == pytest.approx(-0.3)


@pytest.mark.parametrize("harsh", [[None] * 100, []])
def test_a_run_gains_nothing_when_a_harsh_judge_misses_it(harsh):
    kind = run([4, 5] * 50, judge="kind")
    old = pl.concat([kind, run([2, 3] * 50, judge="harsh")])
    new = pl.concat([kind, run(harsh, judge="harsh")]) if harsh else kind
    assert benchproof.compare(old, new).verdicts[0].estimate.value == 0


def test_a_drop_that_failed_grades_could_make_up_is_no_lead():
    result = benchproof.compare(run(tenths(8, 100) + [None] * 40), run(tenths(6, 100) + [1] * 40))
    assert (result.verdicts[0].outcome, result.rankings[0].places[0].holding) == ("fault", 0)
    assert "could make up for it" in result.answers[0]


def test_scores_over_tasks_of_both_directions_differ_by_the_gain():
    old, new = (
        pl.DataFrame({"user_input": map(str, range(60)), "faithfulness": good, "noise_sensitivity": bad})
        for good, bad in [(0.7, 0.6), (0.8, 0.2)]
    )
    sentence = (
        "it scores 80.0%, and the old run 55.0%. On 120 items in 60 clusters, that is a gain of 25.0 points"
    )
    assert sentence in benchproof.compare(old, new).answers[0]


def test_where_lower_is_better_the_trial_that_broke_is_shown():
    old, new = (
        pl.concat(run([s] * 30, sample=n, answer=["clean", "toxic"][s]) for n, s in enumerate([0, last]))
        for last in (0, 1)
    )
    named = (each.rename({"score": "toxicity"}) for each in (old, new))
    items = benchproof.compare(*named, columns={"score": "toxicity"}).tables["compare/items"]
    assert items["change", "old_answer", "new_answer"].row(0) == ("broke", "clean", "toxic")


def test_an_interval_that_is_widened_for_several_models_says_so():
    old, new = (pl.concat(run(tenths(right), model=model) for model in "ab") for right in (8, 7))
    assert "(95% interval for 2 models at once, " in benchproof.compare(old, new).answers[0]


def test_columns_may_fit_one_side_only():
    old, new = run([1, 0] * 50), run([1, 0] * 50).rename({"score": "reward"})
    assert benchproof.compare(old, new, columns={"score": "reward"}).verdicts[0].outcome == "clean"
    with pytest.raises(StudyError, match="score=rewrad names no column"):
        benchproof.compare(old, old, columns={"score": "rewrad"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (run([1, 0]), run([1, 0]).with_columns(pl.col("item") + 5), "share fewer than two items"),
        (run([0.5, 0.7]), run([50, 70]), "scales are mixed"),
        (run([1, 0], model=["a", "b"]), run([1, 0], model=["c", "d"]), "No run of the old source"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused(old, new, message):
    with pytest.raises(StudyError, match=message):
        benchproof.compare(old, new)


@pytest.mark.slow
def test_the_exit_code_gates_and_the_summary_keeps_answers_as_text(tmp_path):
    run([1] * 30, answer=["fine"] * 30).write_csv(tmp_path / "old.csv")
    run([0] * 15 + [1] * 15, answer=["| <b>@everyone</b>\n# no"] * 30).write_csv(tmp_path / "new.csv")
    commands = [["old.csv"], ["old.csv", "--strict"], ["nothing.csv"], ["new.csv"]]
    assert [study.benchproof(tmp_path, "compare", "old.csv", *each).code for each in commands] == [0, 1, 2, 1]
    summary = (tmp_path / "results/compare/summary.md").read_text()
    assert summary.startswith("### The new run is worse")
    assert "| fine | \\| \\<b\\>@\u2060everyone" in summary


@pytest.mark.exhaustive
@pytest.mark.parametrize(("items", "discordant"), [(20, 0.2), (100, 0.06), (300, 0.06)])
def test_the_gate_seldom_passes_a_drop_of_the_margin_or_fails_an_equal_run(items, discordant):
    rng = np.random.default_rng(items)
    assert gate_rates(rng, 4000, items, discordant, drop=0.05)[0] <= 0.03
    assert gate_rates(rng, 4000, items, discordant, drop=0)[1] <= 0.03


@pytest.mark.parametrize("are_pairs", [False, True])
@pytest.mark.parametrize("confirmed", [[], [1, 9]])
def test_a_reviewers_corrections_are_not_taken_for_a_random_sample(are_pairs, confirmed):
    def corrected(right):
        table = pl.DataFrame({"item": range(200), "model": "m", "score": tenths(right)})
        label = pl.when(pl.col("item") % 7 == 0).then(1 - pl.col("score"))
        table = table.with_columns(label=label.when(pl.col("item").is_in(confirmed)).then("score"))
        side = pl.col("score", "label").replace_strict({0: "b", 1: "a"})
        pairs = table.select(side, question="item", model_a="model", model_b=pl.lit("baseline"))
        return pairs.rename({"score": "winner", "label": "human"}) if are_pairs else table

    with pytest.raises(StudyError, match="reviewer's corrections"):
        benchproof.compare(corrected(8), corrected(5))
    if are_pairs:
        assert "The labels do not correct them" in benchproof.audit(corrected(5)).answers[0]


def test_peoples_votes_on_pairs_overrule_the_judge():
    def pairs(judged, voted):
        table = pl.DataFrame({"question": range(200), "model_a": "m", "model_b": "baseline", "judge": "j"})
        sides = {"winner": tenths(judged), "human": tenths(voted)}
        return table.with_columns(
            pl.Series(name, ["ba"[won] for won in wins]) for name, wins in sides.items()
        )

    (verdict,) = compare(read_logs([pairs(6, 6)]), read_logs([pairs(8, 3)]), 0.05).verdicts
    assert (verdict.outcome, verdict.estimate.value) == ("fault", pytest.approx(-0.3))
