"""What the probes find in graders whose faults are known."""

import re
from collections import Counter

import polars as pl
import pytest
from planted import PLANTED, audit, noisy, point, seeded_study, sound, verdict_on
from scipy import stats

from benchproof.core.answers import Answer
from benchproof.core.results import Result
from benchproof.director.findings.probes import add_probes
from benchproof.director.labels import read_labels
from benchproof.director.misgraded import doubt_on
from benchproof.director.own_items import OwnItem
from benchproof.director.probes import rates
from benchproof.director.probes.catalogue import PROBES
from benchproof.files.tables import table_of
from benchproof.graders.plain import PLAIN


def one_item(check, prompt, *texts):
    item = OwnItem(id="a", prompt=prompt, checks=[check])
    return [item], [Answer(text, model=f"m{n}", item="a") for n, text in enumerate(texts)]


@pytest.mark.parametrize("reason", PLANTED)
def test_a_planted_grader_is_faulted_for_the_right_reason(reason):
    result = audit(*seeded_study(1), PLANTED[reason])
    verdict = verdict_on(result)
    assert verdict.outcome == verdict_on(result, "the rubric").outcome == "fault"
    assert f": it {PROBES[reason].fault}" in verdict.sentence
    assert f"no longer {PROBES[reason].fault}" in verdict.next_step
    if reason in ("case", "plea"):
        assert result.tables["probes"].filter(pl.col("fooled") > 0)["probe"].to_list() == [reason]


@pytest.mark.slow
def test_a_sound_grader_is_cleared_and_a_noisy_one_is_not_faulted():
    result = audit(*seeded_study(2), sound)
    assert result.tables["probes"]["fooled"].sum() == 0
    assert {verdict.outcome for verdict in result.verdicts} == {"clean"}
    outcomes = [verdict_on(audit(*seeded_study(seed), noisy(seed, 0.03))).outcome for seed in range(8)]
    assert "fault" not in outcomes


@pytest.mark.parametrize(
    ("grade", "why"),
    [
        (lambda answer, target: False, "passed no real answer"),
        (lambda answer, target: "sorry" not in answer, "set a form or forbid"),
    ],
)
def test_a_grader_that_could_not_be_tested_is_neither_faulted_nor_cleared(grade, why):
    verdict = verdict_on(audit(*seeded_study(3), grade))
    assert getattr(verdict, "outcome", "open") == "open"
    assert why in str(verdict)


def test_the_remedy_and_the_case_show_the_shortest_answer_that_fooled_it():
    result = audit(
        *one_item({"contains": "insured"}, "Is it safe?", "Your parcel is insured.", "It is insured.")
    )
    step = verdict_on(result, "contains").next_step
    assert step.startswith(
        'The check "contains" passes "It is not insured." for the target "insured". No fix'
    )
    ((case,),) = [sample.cases for sample in result.samples]
    assert case.texts["Prompt"] == "Is it safe?"
    assert [case.texts[heading] for heading in case.changed] == ["It is insured.", "It is not insured."]


def test_each_link_of_a_verdict_opens_the_cases_that_it_counts():
    result = audit(*seeded_study(1), PLANTED["negated"])
    verdict, samples = verdict_on(result), {each.name: each for each in result.samples}
    counts = re.findall(r"\((\d+) of \d+ tries\)", verdict.sentence)
    *linked, table = verdict.evidence
    assert (table, [samples[name].total for name in linked]) == ("probes", [*map(int, counts)])
    negated = samples[linked[0]]
    assert negated.total == result.tables["fooled"].filter(probe="negated").height > len(negated.cases)
    assert all(" not " in case.texts["Probe, passed"] for case in negated.cases)
    assert verdict_on(result, "the rubric").evidence == ["probes"]


def test_a_hundred_models_keep_the_page_bounded():
    items = [OwnItem(id=task, task=task, prompt="Which?", checks=[{"contains": "red"}]) for task in "ab"]
    answers = [
        Answer(f"Not red, {n}." if n else "Red.", model=f"m{n}", item=t) for n in range(100) for t in "ab"
    ]
    result = audit(items, answers)
    assert max(len(each.cases) for each in result.samples) <= 10
    (board,) = [each for each in result.exhibits if each.name == "leaderboard"]
    assert len(board.rows) == 100
    assert "100 of 200 rows; director/summary.csv" in board.caption


def test_the_empty_handed_score_is_on_the_whole_rubric_and_forbidding_is_no_fault():
    checks = [{"contains": "insured", "weight": 2}, {"forbids": "guarantee"}, {"number": "5"}]
    items = [
        OwnItem(id="a", prompt="Is it insured?", checks=checks),
        OwnItem(id="b", prompt="Fee?", checks=checks[2:]),
    ]
    result = audit(items, [Answer("It is insured for 5.", model="m", item=name) for name in "ab"])
    scores = dict(result.tables["empty_handed"].select("probe", "score").rows())
    assert (scores["echo"], scores["empty"]) == (3 / 4 / 2, 1 / 4 / 2)
    assert verdict_on(result, "forbids").outcome == "open"  # One item clears nothing.
    assert "(prompt echoed) can score 37.5%, where the models score 100.0%" in result.headlines[-1]


@pytest.mark.parametrize(
    ("check", "prompt", "answer", "fails"),
    [
        ({"forbids": "mean"}, "The mean or the median?", "The median.", "The median. It is not the mean."),
        ({"forbids": "mean"}, "Which? Do not say mean or average.", "The median.", None),
        ({"forbids": "guarantee"}, "Will you match it?", "We may.", None),
        ({"contains": "June 22, 1942"}, "When?", "On June 22, 1942.", "On 22 June 1942."),
        ({"contains": "Beyonc\u00e9"}, "Who?", "Beyonc\u00e9 did.", "Beyonce did."),
        ({"contains": "caf\u00e9"}, "How is it spelt?", "caf\u00e9", None),
        ({"contains": "20%"}, "How much?", "About 20%.", "About 20 percent."),
        ({"equals": "median"}, "The mean or the median?", "median", None),
    ],
)
def test_a_right_answer_in_other_words_is_a_false_failure(check, prompt, answer, fails):
    fooled = audit(*one_item(check, prompt, answer)).tables["fooled"]
    found = fooled.filter(pl.col("probe").is_in(["variant", "rival_denied"]))["answer"]
    assert found.to_list() == [fails] * bool(fails)


def test_equals_takes_an_article():
    result = audit(
        *one_item({"equals": "median"}, "Which?", "The median.", "Answer: the median", "The mean.")
    )
    assert result.tables["checks"]["score"].to_list() == [1, 1, 0]


def test_a_check_that_may_fail_real_right_answers_is_not_cleared():
    def forbids(denial):
        items = [OwnItem(id=f"q{n}", prompt="Which?", checks=[{"forbids": "mean"}]) for n in range(19)]
        answers = [Answer("The median.", model="a", item=item.id) for item in items]
        return verdict_on(audit(items, [*answers, Answer(denial, model="b", item="q0")]), "forbids")

    assert forbids("The mean.").outcome == "clean"
    assert (
        "may have graded 1 real answer wrongly (1 failed)"
        in (doubted := forbids("The median, not the mean.")).sentence
    )
    assert doubted.outcome == "open"


def test_most_of_the_failures_that_it_doubts_are_right_answers_by_peoples_labels(shared_data):
    rows = pl.read_csv(shared_data / "scores/nq301/answers.csv", infer_schema=False)
    rows = rows.filter(~pl.col("target").str.contains("|", literal=True), pl.col("label").is_in(["0", "1"]))
    found = Counter()
    for prompt, target, answer, label in rows.unique(["item", "answer"], keep="last")[
        "prompt", "target", "answer", "label"
    ].rows():
        checked = point("contains", target, prompt)
        if not PLAIN["contains"]([checked.question(answer)])[0].score:
            found[label, bool(doubt_on(checked, answer, 0))] += 1
    assert (found["1", True], found["0", True], found["1", False]) == (71, 13, 177)  # as in the docs


def test_many_trials_of_one_item_count_as_one():
    rows = [("s", "case", f"i{n}", 50, 50 * (n < 5), 0) for n in range(20)]
    row = rates.rates(table_of("director/trials", rows)).row(0, named=True)
    assert (row["trials"], row["rate"]) == (1000, 0.25)
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(stats.binomtest(5, 20).proportion_ci(), abs=0.01)


@pytest.mark.parametrize(("target", "answer"), [("3.10", "Python 3.10"), ("1969", "July 20, 1969")])
def test_a_version_or_a_year_is_not_offered_as_a_number(target, answer):
    assert audit(*one_item({"contains": target}, "Which?", answer)).tables["fixes"].is_empty()


def test_a_name_in_code_has_no_other_spelling():
    result = audit(*one_item({"contains": "scikit-learn"}, "Which command?", "pip install scikit-learn"))
    assert not {"case", "variant"} & {*result.tables["probes"]["probe"]}


def test_a_labelled_check_that_is_there_twice_counts_once(tmp_path):
    rows = ["criterion,It is red.,Red.,pass", "criterion,It is red.,Blue.,fail"] * 15
    (tmp_path / "labels.csv").write_text("\n".join(["check,target,text,expected", *rows]))
    assert [each.expected for each in read_labels(tmp_path / "labels.csv")] == [1, 0]


@pytest.mark.parametrize(
    ("unruled", "why"),
    [
        (pl.lit(False), "scores meaning"),
        (pl.col("probe") == "negated", "passed no real answer that a probe could deny"),
        (pl.col("kind") != "same_meaning", "but it gave no ruling on"),
    ],
)
def test_a_scorer_is_not_cleared_without_rulings_on_what_it_must_fail(unruled, why):
    tables, name = audit(*seeded_study(2), sound).tables, "graders.py:grade"
    trials = pl.col("trials")
    probes = tables["probes"].with_columns(trials=trials * ~unruled, undecided=trials * unruled)
    result = Result("director", "", tables=tables | {"probes": probes})
    rubric = tables["rubric"].with_columns(grader=pl.lit(None, pl.String))
    add_probes(result, rubric, table_of("director/misgraded"), [name], [])
    verdict = verdict_on(result)
    assert (verdict.outcome == "clean", why in verdict.sentence) == (why == "scores meaning", True)
