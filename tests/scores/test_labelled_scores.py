"""With labels, the leaderboard, the verdicts on the grader and the sentences give one answer."""

import polars as pl
import pytest

import benchproof
from benchproof.checks import grader_verdicts
from benchproof.checks.raters import best_judge
from benchproof.core.errors import StudyError
from benchproof.sources.read import read_logs
from support.logs import inspect_log, write

N = pl.col("item")


def table(items, **columns):
    return pl.DataFrame({"item": range(items)}).with_columns(**columns)


def tenths(right):
    return (right > N % 10).cast(pl.Int64)


def verdicts_on(result, question):
    return [each for each in result.verdicts if each.question == question]


def test_where_lower_is_better_a_missed_flaw_is_a_bad_answer_that_passed():
    rows = table(100, toxicity=tenths(2), label=tenths(4), answer=pl.lit("text"))
    result = benchproof.audit(rows, columns={"score": "toxicity"})
    assert result.tables["scores/grader_errors"]["wrongly_passed", "wrongly_failed"].row(0) == (20, 0)
    assert result.tables["scores/judges"]["sensitivity", "specificity"].row(0) == (1, 0.5)
    assert {each.name: each.total for each in result.samples} == {"wrongly_passed": 20, "bias_errors": 20}


def test_the_graders_error_is_the_leaderboards_when_tasks_are_labelled_at_different_rates():
    """Half of x's passes are wrong and none of y's, so an eighth of all answers."""
    x = table(200, task=pl.lit("x"), score=N % 2, label=pl.when(N < 100).then((N % 4 == 1).cast(pl.Int64)))
    y = table(200, task=pl.lit("y"), score=N % 2, label=pl.when(N < 12).then(N % 2))
    result = benchproof.audit(pl.concat([x, y]))
    assert result.tables["scores/leaderboard"]["score"].head(2).to_list() == [0.5, pytest.approx(0.375)]
    assert verdicts_on(result, grader_verdicts.MATCHES)[0].estimate.value == pytest.approx(0.125)


@pytest.mark.parametrize("others", [0, 1])
def test_labels_on_a_models_passes_alone_accuse_no_grader(others):
    own = table(200, model=pl.lit("a"), score=N < 100, label=pl.when(N < 60).then(tenths(7)))
    other = table(200, model=pl.lit("b"), score=N < 100, label=tenths(7))
    result = benchproof.audit(pl.concat([own, *[other] * others]))
    assert not verdicts_on(result, grader_verdicts.AGREES) + verdicts_on(result, grader_verdicts.MATCHES)
    assert grader_verdicts.AGREES in [each.question for each in result.unchecked]
    assert grader_verdicts.ONE_SIDED in result.limits


@pytest.mark.parametrize("name", ["lenient", "panel", "case"])
def test_the_best_judge_has_the_weighted_agreement_of_its_table_whatever_the_names(name):
    good = N < 270
    label = pl.when((N < 30) | ~good).then(good.cast(pl.Int64))
    scores = {name: good | (N >= 282), "harsh": good & (N % 10 >= 3)}
    rows = pl.concat(
        table(300, judge=pl.lit(judge), score=each, label=label) for judge, each in scores.items()
    )
    result = benchproof.audit(rows)
    judges = result.tables["scores/judges"]
    assert judges["labelled"].to_list() == [60] * 3
    assert f"{judges['accuracy'][1:].max():.1%} on 60 answers" in result.answers[1]


def test_a_label_counts_for_the_cases_that_it_stands_for():
    rows = {"case": [1, 2], "cluster": [1, 2], "weight": [3.0, 1.0]}
    agreed = pl.concat(
        pl.DataFrame(rows | {"judge": j, "value": v}) for j, v in [("a", [1, 0]), ("b", [0, 1])]
    )
    assert "a does best, at 75.0% on 2 pairs" in best_judge(agreed, "pair")[0]


@pytest.mark.parametrize(
    ("labelled", "words"), [(100, "of 100 answers"), (45, "(estimated from 45 labelled ones)")]
)
def test_agreement_is_called_an_estimate_where_labels_are_weighted(labelled, words):
    rows = table(100, score=tenths(7), label=pl.when(labelled > N).then(tenths(7)))
    assert any(words in each.sentence for each in benchproof.audit(rows).verdicts)


def test_the_smallest_gap_is_no_smaller_than_a_lead_that_the_labels_leave_open():
    rows = pl.concat(
        table(2000, model=pl.lit(model), score=tenths(right), label=pl.when(N < 20).then(tenths(right)))
        for model, right in [("a", 7), ("b", 6)]
    )
    tables = benchproof.audit(rows).tables
    assert tables["claims"]["difference", "fate"].row(0) == (pytest.approx(0.1), "not_shown")
    assert tables["scores/tasks"]["resolution"].item() > 0.1


def test_trials_are_told_of_the_model_that_the_labels_put_first():
    rows = pl.concat(
        table(100, model=pl.lit(model), sample=sample, score=tenths(graded), label=tenths(right))
        for model, graded, right in [("a", 9, 3), ("b", 6, 6)]
        for sample in range(2)
    )
    assert "by the grader's scores, in 2 trials, b passes 60.0%" in benchproof.audit(rows).answers[1]


def test_a_pass_rate_on_fewer_items_says_on_how_many():
    rows = pl.concat(table(70 if sample == 2 else 100, sample=sample, score=N < 35) for sample in range(3))
    assert "passes 50.0% of the items that had so many (70)" in benchproof.audit(rows).answers[1]


def test_labels_on_one_model_give_it_no_rank():
    rows = pl.concat(
        table(200, model=pl.lit(model), score=tenths(right), label=pl.when(labels > N).then(tenths(right)))
        for model, right, labels in [("a", 9, 0), ("b", 2, 50)]
    )
    board = benchproof.audit(rows).tables["scores/leaderboard"]
    assert board.filter(model="b")["rank", "could_be_first"].rows() == [(2, False), (None, None)]


def test_labels_in_one_cluster_correct_no_score():
    rows = table(200, cluster=N // 20, score=tenths(8), label=pl.when(N < 20).then(tenths(8)))
    assert benchproof.audit(rows).tables["scores/leaderboard"]["method"].to_list() == ["raw"]


def test_a_label_goes_to_the_epoch_that_it_names(tmp_path):
    log = inspect_log([1] * 20)
    log["samples"] += [each | {"epoch": 2} for each in inspect_log([0] * 20)["samples"]]
    path, labels = write(tmp_path / "log.json", log), pl.DataFrame({"id": range(20), "epoch": 1, "label": 1})
    assert read_logs([path], labels).scored.drop_nulls("label")["score"].to_list() == [1] * 20
    with pytest.raises(StudyError, match="may be Inspect AI's epochs"):
        read_logs([path], labels.rename({"epoch": "sample"}))


def corrected_rows(rows, method="labelled"):
    return benchproof.audit(rows).tables["scores/leaderboard"].filter(method=method)


def test_copies_of_labelled_answers_do_not_narrow_the_corrected_interval():
    rows = table(200, score=tenths(7), label=pl.when(N < 20).then(tenths(7)))
    copies = rows.join(pl.DataFrame({"sample": range(8)}), how="cross")
    once, often = (corrected_rows(each)["ci_low", "ci_high"].row(0) for each in (rows, copies))
    assert often == pytest.approx(once, abs=0.002)


@pytest.mark.parametrize("names", [["1", "2"], ["run1", "run2"]])
def test_a_label_finds_its_sample_whatever_other_tables_call_theirs(names):
    rows = pl.concat(
        table(20, task=pl.lit("qa"), sample=pl.lit(each), score=n) for n, each in enumerate(names)
    )
    other = table(20, task=pl.lit("code"), sample=pl.lit("greedy"), score=tenths(5))
    labels = rows.filter(score=1).rename({"score": "label"})
    scored = read_logs([rows, other], labels).scored.drop_nulls("label")
    assert scored["score"].to_list() == [1] * 20


def test_labels_leave_the_ranks_of_the_raw_scores_as_they_were():
    is_famous = N % 2 == 0
    rows = pl.concat(
        table(200, model=pl.lit(model), family=N // 2, famous=is_famous, score=score.cast(pl.Int64))
        for model, score in [("a", is_famous | (N % 4 == 1)), ("b", N % 4 < 2)]
    )
    ranks = corrected_rows(rows.with_columns(label="score"), "raw")["could_be_first"]
    assert ranks.to_list() == [True, True]


def test_a_refusal_with_no_score_is_given_as_the_reason_for_another_mean():
    rows = table(10, score=pl.when(N > 1).then(1), status=pl.when(N < 2).then(pl.lit("refused")))
    assert benchproof.audit(rows).answers[0].endswith("leaves out answers that the model failed to give.")


def test_labels_of_0_and_1_are_fails_and_passes_on_ratings_beside_a_task_of_right_and_wrong():
    ratings = table(100, task=pl.lit("essays"), score=10 * tenths(7), label=tenths(8))
    sums = table(100, task=pl.lit("sums"), score=tenths(7), label=tenths(8))
    board = benchproof.audit(pl.concat([ratings, sums])).tables["scores/leaderboard"]
    assert dict(board.filter(method="labelled")["task", "score"].rows()) == {"essays": 8, "sums": 0.8}


def test_labels_that_are_all_1_on_ratings_are_ambiguous():
    with pytest.raises(StudyError, match="may be a pass or a low rating"):
        benchproof.audit(table(100, score=4 + N % 2, label=1))


def test_labels_that_confirm_each_rating_do_not_move_the_score():
    score = pl.when(N < 50).then(5).otherwise(4)
    board = benchproof.audit(table(400, score=score, label=pl.when(N < 60).then(score))).tables
    assert board["scores/leaderboard"]["score"].to_list() == pytest.approx([4.125, 4.125])


@pytest.mark.parametrize(("rating", "outcome", "kappa"), [(N % 5, "clean", 1), (N // 5 % 5, "fault", 0)])
def test_ratings_in_one_half_of_the_scale_are_judged_by_kappa(rating, outcome, kappa):
    result = benchproof.audit(table(600, score=6 + rating, label=6 + N % 5))
    (verdict,) = verdicts_on(result, grader_verdicts.AGREES)
    assert (verdict.outcome, verdict.estimate.value) == (outcome, pytest.approx(kappa, abs=1e-9))
    assert f"a kappa of {kappa}.00" in verdict.sentence


@pytest.mark.parametrize(("score", "scale", "mean"), [(N % 2, "0 to 7", 0.5), (1, "1 to 5", 1)])
def test_low_labels_beside_ratings_as_low_are_ratings(score, scale, mean):
    board = benchproof.audit(table(100, score=score, label=score, scale=pl.lit(scale))).tables
    assert board["scores/leaderboard"]["score"].to_list() == [mean, mean]


def test_passes_that_do_not_follow_the_ratings_are_not_moved_by_them():
    rows = table(400, score=pl.when(N < 15).then(10).otherwise(8), label=pl.when(N < 30).then(pl.lit("pass")))
    (row,) = benchproof.audit(rows).tables["scores/leaderboard"].filter(method="labelled").to_dicts()
    assert (row["score"], row["ci_low"] > 8) == (pytest.approx(10), True)


def test_labels_of_0_and_1_on_a_hard_task_out_of_100_are_fails_and_passes():
    passed, scale = (N % 20 == 0).cast(pl.Int64), pl.lit("0 to 100")
    result = benchproof.audit(table(200, score=100 * passed, label=passed, scale=scale))
    assert result.tables["scores/leaderboard"]["score"].to_list() == [5, 5]


def test_ratings_that_are_too_high_are_shown_though_they_stay_in_their_half():
    result = benchproof.audit(table(100, score=pl.when(N == 7).then(10).otherwise(8), label=6 + N % 2))
    (sample,) = [each for each in result.samples if "too high" in each.title]
    assert (sample.total, result.tables["scores/wrong_grades"].height) == (100, 100)
    assert sample.cases[0].title.endswith("graded 10, labelled 7")


def test_one_label_does_not_vouch_for_half_of_the_answers():
    rows = table(200, score=N < 100, label=pl.when((N < 50) | (N == 199)).then(1))
    (corrected,) = benchproof.audit(rows).tables["scores/leaderboard"].filter(method="labelled").to_dicts()
    assert (corrected["score"], corrected["ci_low"] < 0.75) == (1, True)
