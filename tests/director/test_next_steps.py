"""Each kind of next step, followed to the letter."""

import json
import random
import re

import polars as pl
import pytest
import yaml
from planted import PLANTED, audit, seeded_study, sound, verdict_on

from benchproof.core.answers import Answer
from benchproof.core.results import Result
from benchproof.director import logged, rubric
from benchproof.director.findings.scorers import add_accuracy
from benchproof.director.own_items import OwnItem
from benchproof.sources.read import read_logs


def audited(check, *texts):
    item = OwnItem(id="a", prompt="How long?", checks=[check])
    return audit([item], [Answer(text, model=f"m{n}", item="a") for n, text in enumerate(texts)])


def range_in(step):
    return [int(size.replace(",", "")) for size in re.search(r"([\d,]+) to ([\d,]+)", step).groups()]


@pytest.mark.parametrize(
    ("check", "texts", "scores"),
    [
        ({"pattern": "3 days"}, ["It is 3 days.", "It is 13 days.", "It is 3 DAYS."], [1, 0, 1]),
        ({"contains": "30 days"}, ["It is 30 days.", "It is thirty days.", "It is 30 weeks."], [1, 1, 0]),
        ({"contains": "30"}, ["It is 30.", "It is 8.", "It is thirty."], [1, 0, 1]),
    ],
)
def test_the_fix_that_is_offered_grades_the_real_answers_rightly(check, texts, scores):
    step = verdict_on(audited(check, *texts), *check).next_step
    fixed = audited(yaml.safe_load(re.search("`(.*)`", step)[1]), *texts)
    assert fixed.tables["checks"]["score"].to_list() == scores


def test_a_fix_that_would_fail_a_right_answer_is_not_offered():
    result = audited({"contains": "30"}, "It is 30.", "You get 30 days. Our fee is 5.")
    ((fix, before, after, offered),) = result.tables["fixes"][
        "fix", "errors_before", "errors_after", "offered"
    ].rows()
    assert (fix, after < before, offered) == ("number: '30'", True, False)
    assert "No fix is known" in verdict_on(result, "contains").next_step


def test_a_number_check_is_not_sent_to_a_criterion():
    verdict = verdict_on(audited({"number": "30"}, "It is true for 30 days.", "You have 30 days."), "number")
    assert verdict.outcome == "fault"
    assert "criterion" not in verdict.next_step


def test_a_logs_check_is_told_to_ignore_case_after_a_trial(tmp_path):
    def result(kind, passes):
        check = {"type": kind, "value": "Lisbon"}
        rows = [
            {
                **{"provider": {"id": text}, "prompt": {"raw": "Capital?"}, "success": passes(text)},
                **{"testCase": {"assert": [check]}, "response": {"output": text}},
                "gradingResult": {"componentResults": [{"pass": passes(text), "assertion": check}]},
            }
            for text in ("It is Lisbon.", "Surely lisbon.")
        ]
        (tmp_path / "results.json").write_text(json.dumps({"results": rows}))
        return logged.audit_logs(read_logs([tmp_path])).verdicts[0]

    before = result("contains", lambda text: "Lisbon" in text)
    assert (before.outcome, "ignore case" in before.next_step) == ("fault", True)
    assert result("icontains", lambda text: True).outcome == "weakness"


def test_the_items_that_are_asked_for_decide_the_verdict():
    verdict = verdict_on(audit(*seeded_study(4, items=6), sound))
    fewest, most = range_in(verdict.next_step)
    assert (verdict.outcome, fewest) == ("open", 17 - 6)
    assert verdict_on(audit(*seeded_study(4, items=6 + most), sound)).outcome == "clean"


def test_declaring_what_a_check_is_about_has_it_probed_or_not():
    def verdict(about, grade):
        items, answers = seeded_study(5)
        declared = [
            item.model_copy(update={"checks": [item.checks[0].model_copy(update={"about": about})]})
            for item in items
        ]
        return verdict_on(audit(declared, answers, grade))

    assert "`about: claim`" in verdict(None, lambda answer, target: True).takes
    assert verdict("claim", lambda answer, target: True).outcome == "fault"
    assert "`about: form`" in verdict(None, PLANTED["case"]).next_step
    assert not hasattr(verdict("form", PLANTED["case"]), "outcome")


def on_labels(rights):
    """For each label: 1 if the scorer is right, 0 if it is wrong, None if it abstains."""
    rows = [
        (
            "rules",
            n % 2,
            None if right is None else float(n % 2 == right),
            "abstained" if right is None else "ok",
        )
        for n, right in enumerate(rights)
    ]
    rulings = pl.DataFrame(
        rows, {"scorer": str, "expected": float, "score": float, "status": str}, orient="row"
    )
    table = rubric.accuracy(rulings, ["scorer"])
    add_accuracy(
        result := Result("director", ""),
        {"scorer_accuracy": table, "rubric_audit": table.with_columns(check="scorer")},
    )
    return [*result.verdicts, *result.unchecked][0]


def test_abstaining_is_no_error_but_clears_nothing():
    verdict = on_labels([1] * 50 + [None] * 100)
    assert (verdict.outcome, verdict.estimate.value) == ("open", 1)
    assert "abstains on 100" in verdict.sentence
    assert "`scorers: [nli]`" in verdict.next_step
    assert on_labels([1] * 50 + [None]).outcome == "clean"
    assert not hasattr(on_labels([None] * 5), "outcome")


@pytest.mark.parametrize("accuracy", [0.7, 0.9])
def test_the_labels_that_are_asked_for_mostly_decide_the_verdict(accuracy):
    rng, outcomes = random.Random(1), []
    while len(outcomes) < 20:
        rights = [rng.random() < accuracy for _ in range(30)]
        if (verdict := on_labels(rights)).outcome == "open":
            rights += [rng.random() < accuracy for _ in range(range_in(verdict.next_step)[1])]
            outcomes.append(on_labels(rights).outcome)
    assert outcomes.count("clean" if accuracy > 0.8 else "fault") >= 14
