"""The answer and the verdict on a whole rubric, where answers, calls or probes are lacking."""

import pytest
from planted import audit, verdict_on

from benchproof.core.answers import Answer, Grade
from benchproof.core.results import Unchecked
from benchproof.director import exact
from benchproof.director.analysis import DirectorSettings, analyse
from benchproof.director.checks import rubric_of
from benchproof.director.labels import Labelled
from benchproof.director.own_items import OwnItem
from benchproof.director.probes.trials import Prober
from benchproof.director.rulings import question, rulings_of
from benchproof.director.scoring import BUILT_IN
from benchproof.director.tables import tidy
from benchproof.graders.protocol import one_by_one

CRITERION = "The customer needs a receipt."
RIGHT, WRONG = "Order {}: bring proof of purchase.", "Order {}: the customer needs no receipt."


def items_with(*checks):
    return [OwnItem(id=str(n), prompt=f"What about order {n}?", checks=[*checks]) for n in range(30)]


def answers_of(**models):
    return [Answer(text.format(n), model=m, item=str(n)) for m, text in models.items() for n in range(30)]


def judged(items, failures=0, probes=None):
    """By `keyword`, and by a judge that is always right but whose first calls fail."""
    failing = {RIGHT.format(n) for n in range(failures)}

    @one_by_one
    def judge(answer, check):
        failed = Grade(None, "", "scorer_failed", "error")
        return failed if answer.text in failing else Grade(float("proof" in answer.text))

    answers = answers_of(right=RIGHT, wrong=WRONG)
    rubric = rubric_of(items, answers)
    labels = [
        Labelled(str(n), question("criterion", CRITERION, [WRONG, RIGHT][n % 2].format(n)), n % 2, "")
        for n in range(100, 160)
    ]
    asked = [p.question(text) for item in rubric for p in item.points if not p.grader for text in p.texts]
    asked += [each.question for each in labels]
    ruled, probed = exact.examine(rubric, {}, probes is not False, {})
    scorers = {"keyword": BUILT_IN["keyword"], "judge": judge}
    rulings = {name: rulings_of(grader, asked) | ruled for name, grader in scorers.items()}
    settings = DirectorSettings([*scorers], probes=probes, judges=["judge"])
    return analyse(tidy(items, answers, rulings, probed, labels), settings)


def test_a_reply_with_no_number_fails_that_check():
    result = audit(
        items_with({"number": 99}, {"forbids": "stupid"}), answers_of(a="It is 99.", b="I cannot.")
    )
    assert dict(result.tables["summary"]["model", "score"].rows()) == {"a": 1, "b": 0.5}


def test_a_ban_on_markdown_is_seen_and_is_no_fault():
    result = audit(items_with({"forbids": "**"}), answers_of(plain=RIGHT, bold=f"**{RIGHT}**"))
    assert dict(result.tables["summary"]["model", "score"].rows()) == {"plain": 1, "bold": 0}
    assert "fault" not in [each.outcome for each in result.verdicts]


@pytest.mark.parametrize(("failures", "scorer"), [(1, "judge"), (30, "keyword")])
def test_a_sound_scorer_keeps_the_answer_unless_many_of_its_calls_fail(failures, scorer):
    assert f'The scorer is "{scorer}"' in judged(items_with({"criterion": CRITERION}), failures).answers[0]


def test_a_rubric_is_not_cleared_while_its_exact_checks_are_untried():
    criteria = judged(items_with({"criterion": CRITERION}), probes=False)
    mixed = judged(items_with({"criterion": CRITERION}, {"contains": "proof"}), probes=False)
    assert verdict_on(criteria, "the rubric").outcome == "clean"
    assert isinstance(verdict_on(mixed, "the rubric"), Unchecked)


def test_a_scorer_that_passes_everything_is_not_cleared_on_bans():
    items = items_with({"criterion": "Does not promise a refund."})
    answers = answers_of(a="I promise you a refund for order {}.")
    rubric, passes = rubric_of(items, answers), one_by_one(lambda answer, check: Grade(1.0))
    ruled = rulings_of(passes, [p.question(text) for item in rubric for p in item.points for text in p.texts])
    probed = Prober("yes", passes, ruled, lambda point, text: []).run(rubric)
    result = analyse(tidy(items, answers, {"yes": ruled}, probed), DirectorSettings(["yes"]))
    assert not result.verdicts
    assert "an answer that it fails" in result.unchecked[0].takes
