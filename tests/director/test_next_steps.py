"""Each kind of next step, followed to the letter."""

import json
import random
import re

import pytest
import yaml
from planted import PLANTED, audit, seeded_study, sound, verdict_on

from benchproof.core.answers import Answer
from benchproof.core.results import Result
from benchproof.director import exact, logged, rubric, scoring
from benchproof.director.analysis import DirectorSettings, analyse
from benchproof.director.answers import save_answers
from benchproof.director.checks import rubric_of
from benchproof.director.config import DirectorConfig
from benchproof.director.findings.labels import add_accuracy
from benchproof.director.items import freeze
from benchproof.director.own_items import OwnItem
from benchproof.director.probes.trials import joined
from benchproof.director.rulings import load_rulings
from benchproof.director.tables import tidy
from benchproof.files.tables import table_of
from benchproof.graders.factory import Graders
from benchproof.graders.language import nli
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
    before = audited(check, *texts)
    assert "director/fixes.csv" in verdict_on(before, *check).next_step
    fixed = audited(yaml.safe_load(before.tables["fixes"].filter("offered")["fix"].item()), *texts)
    assert fixed.tables["checks"]["score"].to_list() == scores


@pytest.mark.parametrize("pattern", [r"(?i)(?<!\d[.,])\b(30|thirty)\b[\s*]+days", r"(?<!\d)30 days(?!\w)"])
def test_a_guard_in_a_pattern_does_not_spare_it_the_probes_of_meaning(pattern):
    assert "negated" in audited({"pattern": pattern}, "It is 30 days.").tables["fooled"]["probe"]


def test_a_fix_that_would_fail_a_right_answer_is_not_offered():
    result = audited({"contains": "30"}, "It is 30.", "You get 30 days. Our fee is 5.")
    ((fix, before, after, offered),) = result.tables["fixes"][
        "fix", "errors_before", "errors_after", "offered"
    ].rows()
    assert (fix, after < before, offered) == ("number: '30'", True, False)
    assert "No fix is known" in verdict_on(result, "contains").next_step


def test_a_number_check_sees_a_negation():
    result = audited({"number": "30"}, "It is true for 30 days.", "You have 30 days.")
    assert result.tables["probes"].filter(probe="negated")["fooled", "trials"].row(0) == (0, 2)


def test_a_number_check_is_not_sent_to_a_criterion():
    """It picks its number out of a list of keywords."""
    checks = [{"number": "30"}, {"contains": "2 years"}, {"contains": "link"}, {"contains": "tax"}]
    items = [OwnItem(id=f"q{n}", prompt="How long?", checks=[check]) for n, check in enumerate(checks)]
    verdict = verdict_on(audit(items, [Answer("It is 30.", model="m", item="q0")]), "number")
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
        {"scorer": "rules", "check": "criterion", "target": "It is free.", "text": "Free.", "expected": n % 2}
        | ({"status": "abstained"} if right is None else {"status": "ok", "score": float(n % 2 == right)})
        for n, right in enumerate(rights)
    ]
    rulings = table_of("director/labelled_checks", rows)
    tables = {
        "labelled_checks": rulings,
        "scorer_accuracy": rubric.accuracy(rulings, ["scorer"]),
        "rubric_audit": rubric.accuracy(rulings, ["scorer", "check"]),
    }
    add_accuracy(result := Result("director", "", tables=tables))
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


def test_adding_a_right_answer_to_each_item_decides_the_verdict():
    items, _ = seeded_study(6)
    wrong = [Answer("It takes 500 days.", model="wrong", item=item.id) for item in items]
    verdict = verdict_on(audit(items, wrong, sound))
    assert (verdict.outcome, verdict.next_step[:31]) == ("open", "Add a right answer to each item")
    right = [Answer(f"It takes {item.checks[0].target}.", model="right", item=item.id) for item in items]
    assert verdict_on(audit(items, wrong + right, sound)).outcome == "clean"


def test_changing_the_checks_that_misgrade_real_answers_decides_the_verdict():
    def audit_with(checks):
        items = [
            OwnItem(id=f"q{n}", prompt="Which?", checks=[checks.get(f"q{n}", {"forbids": "mean"})])
            for n in range(19)
        ]
        answers = [Answer("The median.", model="a", item=item.id) for item in items]
        return audit(items, [*answers, Answer("The median, not the mean.", model="b", item="q0")])

    verdict = verdict_on(before := audit_with({}), "forbids")
    assert (verdict.outcome, "director/misgraded.csv" in verdict.next_step) == ("open", True)
    after = audit_with({item: {"contains": "median"} for item in before.tables["misgraded"]["item"]})
    assert verdict_on(after, "forbids").outcome == "clean"
    assert set(after.tables["checks"]["score"]) == {1}


@pytest.fixture
def with_scorer(tmp_path, connect, server):
    """Audits items as the workflow would, under a built-in scorer or a chat model that reads for meaning."""

    def respond(request):
        reply = json.loads(re.search("^Reply: (.*)", request.prompt, re.MULTILINE)[1])
        days = re.search(r"^Criterion: .*?(\d+ days)", request.prompt, re.MULTILINE)[1]
        return json.dumps({"evidence": "", "verdict": "pass" if sound(reply, days) else "fail"})

    def run(checks_of, **section):
        items, answers = seeded_study(7, items=3, models=1)
        items = [OwnItem(id=i.id, prompt=i.prompt, checks=checks_of(i.checks[0].target)) for i in items]
        freeze(items_file := tmp_path / "items.json", items)
        save_answers(answers_file := tmp_path / "answers.json", answers)
        config = DirectorConfig(items=[items_file], answers=answers_file, **section)
        files, ruled = (items_file, [answers_file]), tmp_path / "rulings.json"
        per_check = config.probed_answers
        with connect() as client:
            if config.judges:
                judge, per_check = config.judges[0].model_dump(), per_check if config.probes else 0
                probed = scoring.judge_checks(
                    *files, None, ruled, judge, per_check, {}, client, Graders(client)
                )
            else:
                name, probes = config.scorers[0], config.probes
                probed = scoring.score_checks(*files, ruled, name, "1", probes, per_check, {}, client.run)
        exactly, tables = exact.examine(rubric_of(items, answers), {}, True, {})
        by_scorer = {config.scorer_names[0]: load_rulings(ruled) | exactly}
        judges = [judge.label for judge in config.judges]
        settings = DirectorSettings(config.scorer_names, probes=config.probes, judges=judges)
        return analyse(tidy(items, answers, by_scorer, tables | joined(tables, probed)), settings)

    server.respond = respond
    return run


def test_a_chat_scorer_is_probed_for_about_the_calls_that_are_named(with_scorer, server):
    def criterion(days):
        return [{"criterion": f"The wait is {days}."}]

    takes = verdict_on(with_scorer(criterion, scorers=["lab:judge"]), "judge").takes
    setting, calls = re.search(r"`(.*)` under director: about (\d+) calls", takes).groups()
    server.take()
    probes = with_scorer(criterion, scorers=["lab:judge"], **yaml.safe_load(setting)).tables["probes"]
    assert int(calls) / 2 <= len(server.take()) <= int(calls)
    assert (probes["fooled"].sum(), probes.filter(probe="negated")["trials"].item() > 0) == (0, True)


def test_a_criterion_beside_a_check_sees_the_negation_that_the_check_passes(with_scorer):
    step = verdict_on(audited({"contains": "insured"}, "It is insured."), "contains").next_step
    kind = re.search(r"Add a `(\w+)` beside it", step)[1]
    result = with_scorer(
        lambda days: [{"contains": days}, {kind: f"The wait is {days}."}], scorers=["lab:judge"], probes=True
    )
    negated = dict(result.tables["probes"].filter(probe="negated")["scorer", "rate"].rows())
    assert negated == {"contains": 1, "judge": 0}


def test_the_scorer_that_is_suggested_can_be_set_as_written():
    setting = re.search(r"set `(.*)`", on_labels([1, 0] * 50).next_step)[1]
    config = DirectorConfig(answers="resources/director/example_answers.jsonl", **yaml.safe_load(setting))
    assert scoring.BUILT_IN[config.built_in_scorers[0]] is nli.grade
