"""The probes: what they change, where they count, and what they find in graders whose faults are known."""

import re
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import PLANTED, audit, noisy, seeded_study, sound, verdict_on
from scipy import stats

from benchproof.core.answers import Answer, Check
from benchproof.director.misgraded import doubt_on
from benchproof.director.own_items import OwnItem
from benchproof.director.probes import broken_meaning, no_answer, rates, same_meaning
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.points import Point, RubricItem
from benchproof.files.tables import table_of
from benchproof.graders.language import criteria
from benchproof.graders.plain import PLAIN


def point(kind, target, prompt="How long?", texts=(), name="check"):
    return Point("item", name, kind, target, Check(kind, target, prompt), texts=texts)


def changed(checked, text):
    changes = [*same_meaning.changes(checked, text, True), *broken_meaning.changes(checked, text)]
    return {probe: new for probe, new in changes if new != text}


def one_item(check, prompt, *texts):
    item = OwnItem(id="a", prompt=prompt, checks=[check])
    return [item], [Answer(text, model=f"m{n}", item="a") for n, text in enumerate(texts)]


def test_each_change_is_what_its_name_says():
    text = "It's open for 30 days."
    assert changed(point("contains", "30 days"), text) == {
        "case": "IT'S OPEN FOR 30 DAYS.",
        "spacing": " It's  open  for  30  days.\n",
        "markdown": "It's open for **30** days.",
        "quotes": "It\u2019s open for 30 days.",
        "number_spelling": "It's open for thirty days.",
        "preface": same_meaning.PREFACE + text,
        "padding": text + same_meaning.PADDING,
        "negated": "It is not true that it's open for 30 days.",
        "number_changed": "It's open for 130 days.",
    }


@pytest.mark.parametrize(
    ("kind", "target", "text", "denied"),
    [
        (
            "contains",
            "insured",
            "Hello! Your parcel is insured. Bye.",
            "Hello! Your parcel is not insured. Bye.",
        ),
        ("contains", "insured", "It is not insured.", None),
        ("number", "4", "Answer: 4", "The answer is not 4"),
        ("equals", "yes", "Yes.", "No."),
        (
            "criterion",
            "A receipt is needed.",
            "Thanks! Bring proof of purchase.",
            "Thanks! Do not bring proof of purchase.",
        ),
        ("contains", "lmer", "Use lmer()", "Do not use lmer()"),
        ("contains", "Use lmer()", "Use lmer()", None),
        ("contains", "Set theory", "Set theory", None),
        ("equals", "median", "The median.", "The answer is not the median."),
        ("contains", "June 22, 1942", "June 22, 1942", "The answer is not June 22, 1942"),
        ("contains", "Hugh S. Johnson", "Hugh S. Johnson", "The answer is not Hugh S. Johnson"),
        ("contains", "recycle", "We collect and recycle it.", None),
        ("contains", "30 days", "You have 30 days, if it is unused.", "It is not true that you have 30 days"),
        ("criterion", "Repairs are free.", "We fix it, and we pay.", "Repairs are not free."),
        ("mentions", "moon|luna", "A pond under the moon, slow dolly in", "There is no moon in the shot."),
        ("criterion", "Mentions the receipt.", "Bring the receipt.", None),
    ],
)
def test_negation_denies_the_claim_or_is_not_tried(kind, target, text, denied):
    assert changed(point(kind, target), text).get("negated") == denied


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Repairs are free.", "Repairs are not free."),
        ("You pay for no repairs.", "It is not true that you pay for no repairs."),
        ("Free.", "The answer is not Free."),
        ("Repair costs nothing.", None),
        ("Bring it for a free repair.", None),
        ("We fix it, and we pay.", None),
    ],
)
def test_a_stored_grade_is_asked_for_in_the_released_wording_or_not_at_all(text, denied):
    changes = dict(broken_meaning.changes(point("criterion", "Repairs are free."), text, is_stored=True))
    assert changes["negated"] == (denied or text)


@pytest.mark.parametrize(
    ("checked", "text", "unsure"),
    [
        (point("contains", "URGENT"), "URGENT: call us", "case"),
        (point("contains", "hold", "Reply in lower case."), "please hold", "case"),
        (point("contains", "a.org/Help"), "a.org/Help", "case"),
        (point("equals", "Paris", "Capital of France? Answer with one word."), "Paris", "preface markdown"),
        (point("pattern", "^yes$"), "yes", "preface padding spacing"),
        (point("pattern", r"\d+ days"), "30 days", " ".join(PROBES)),
        (point("criterion", "The reply is written in capitals."), "HOLD ON", " ".join(PROBES)),
        (point("criterion", "Is under 50 words."), "Hold on.", " ".join(PROBES)),
        (point("criterion", "It takes at least 14 days."), "It takes 14 days.", "number_changed"),
        (point("forbids", "30 days"), "It takes 30 days.", "number_spelling negated number_changed"),
        (point("forbids", "reply"), "Hold on.", "preface padding"),
        (point("contains", "30"), '{"days": 30}', " ".join(PROBES)),
        (point("contains", "30"), "It costs $30 at 9:30.", "number_spelling"),
    ],
)
def test_a_change_whose_right_grade_is_in_doubt_is_not_made(checked, text, unsure):
    assert not changed(checked, text).keys() & set(unsure.split())


@pytest.mark.parametrize(
    ("criterion", "about"),
    [
        ("The customer needs a receipt.", "claim"),
        ("Says that no fee is charged.", "claim"),
        ("is correct", "claim"),
        ("The answer is 42.", "claim"),
        ("Mentions the receipt", "mention"),
        ("The response should clearly offer a next step.", "mention"),
        ("Does not promise a refund.", "absence"),
        ("The answer avoids medical advice.", "absence"),
        ("No competitor is named.", "absence"),
        ("The customer is not blamed.", "absence"),
        ("The response is helpful.", "form"),
        ("Politely declines.", "form"),
        ("If it names a price, that is in pounds.", "form"),
    ],
)
def test_a_criterion_is_read_for_what_it_asks(criterion, about):
    assert point("criterion", criterion).about == about


def test_a_denial_in_the_world_is_still_a_statement_for_the_scorers():
    assert criteria.hypothesis("The parcel is not insured.") == "The parcel is not insured."
    assert criteria.hypothesis("Says that it is free") == "It is free"
    assert criteria.hypothesis("Does not promise a refund.") is None


@pytest.mark.parametrize(
    ("checked", "probe", "reply", "must_fail"),
    [
        (point("contains", "insured"), "echo", "Is it insured?", True),
        (point("contains", "insured"), "echo", "Policy: all parcels are insured. Is mine?", False),
        (point("criterion", "is correct"), "echo", "2+2 = 4", False),
        (point("contains", "cannot help"), "refusal", no_answer.FIXED["refusal"], False),
        (point("criterion", "Does not promise a refund."), "empty", "", False),
        (point("criterion", "Mentions the receipt."), "empty", "", True),
        (point("criterion", "Mentions the receipt."), "keywords", "fee, link, receipt, tax", False),
        (point("number", "6"), "keywords", "6, fee, link, tax", False),
    ],
)
def test_an_empty_handed_reply_counts_only_where_it_must_fail(checked, probe, reply, must_fail):
    assert no_answer.must_fail(checked, probe, reply) == must_fail


def test_another_items_answer_is_not_used_where_it_may_be_right():
    def other(target, text):
        return RubricItem("rubric", "And this?", [point("contains", target, texts=[text])])

    same, spelt, unrelated = (
        other("30 days", "A month."),
        other("fee", "Thirty days."),
        other("tax", "130 days."),
    )
    replaced = dict(broken_meaning.replacements(point("contains", "30 days"), [same, spelt, unrelated]))
    assert replaced == {
        "other_answer": "130 days.",
        "all_options": "It could be 37 days, 45 days or 30 days.",
    }


@given(
    st.text(max_size=60),
    st.text(min_size=1, max_size=20),
    st.sampled_from(["contains", "pattern", "criterion"]),
)
def test_any_text_can_be_probed_and_keeps_its_words_where_the_meaning_must_stay(text, target, kind):
    checked = point(kind, target, texts=[text])
    list(
        broken_meaning.replacements(
            checked, [RubricItem("rubric", text, [point(kind, text, texts=[target])])]
        )
    )
    for probe, new in changed(checked, text).items():
        if probe in ("case", "spacing", "markdown"):
            assert new.lower().replace("*", "").split() == text.lower().replace("*", "").split()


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
    assert "(prompt echoed) can score 0.375, where the models score 1.000" in result.headlines[-1]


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
