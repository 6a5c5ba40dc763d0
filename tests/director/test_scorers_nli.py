"""The nli scorer with its real model."""

import json

import pytest

from benchproof.core.answers import Grade
from benchproof.director.film.items import FOLDER
from benchproof.director.rulings import question
from benchproof.graders.language import nli

pytestmark = pytest.mark.local_models

HEARD = "The call is heard, never printed."


def scores(kind, cases):
    return [finding.score for finding in nli.grade([question(kind, *case) for case in cases])]


def test_exclusions_pass_and_real_lettering_fails():
    expected = {
        "no visible logo or markings": 1,
        "plain dial with no numbers": 1,
        "no signage, no readable marks": 1,
        "blank cream pages, no writing, no print": 1,
        "MS: her hand lifts the lamp.": 1,
        "a visible logo": 0,
        "dial with large numbers": 0,
        "neon signage": 0,
        "No people in the hall, just the bank's logo glowing above the door.": 0,
    }
    assert scores("no_on_screen_text", [(None, text) for text in expected]) == list(expected.values())


def test_word_forms_and_synonyms_count_and_lookalikes_do_not():
    present = [("moon", "moonlight"), ("moon", "moonlit"), ("candle", "candlelight"), ("cat|dog", "A puppy.")]
    absent = [("moon", "honeymoon"), ("moon", "A sky with no moon."), ("moon", "...")]
    assert scores("mentions", present + absent) == [1] * 4 + [0] * 3


def test_the_pilots_paraphrases_fare_as_the_docs_say():
    texts = [
        "Split is heard, not seen",
        "coach calls out in Hindi, stopwatch face turned away",
        "The split time is printed across the screen.",
    ]
    assert scores("conveys", [(HEARD, text) for text in texts]) == [1, 0, 0]


def test_the_evidence_for_a_promise_is_one_shot_only_if_that_shot_is_enough():
    setup = "Ketchup lands on a white shirt.\nThe shirt goes in the drum.\nSuds churn.\n"
    implied, shown = "He holds it up to the window, spotless.", "He pulls the shirt out, perfectly clean."
    checks = [
        question("conveys", "The shirt comes out clean.", setup + payoff) for payoff in (implied, shown)
    ]
    assert nli.grade(checks) == [Grade(1, setup + implied), Grade(1, shown)]


def test_the_end_of_a_long_answer_is_read():
    caption, filler = "A caption names the town.", "Waves roll over the sand.\n" * 200
    run_on = "waves roll over the sand, " * 200 + "a lighthouse stands on the point"
    lettering, clean, mention = nli.grade(
        [
            question("no_on_screen_text", None, filler + caption),
            question("no_on_screen_text", None, filler),
            question("mentions", "lighthouse", run_on),
        ]
    )
    assert (lettering, clean) == (Grade(0, caption), Grade(1, ""))
    assert mention.score == 1
    assert mention.evidence.endswith("a lighthouse stands on the point")


def test_accuracy_on_checks_it_was_not_tuned_on():
    lines = (FOLDER / "labelled_checks.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    findings = nli.grade([question(row["check"], row["target"], row["text"]) for row in rows])
    ruled = list(zip(rows, findings, strict=True))
    assert sum(finding.score == (row["expected"] == "pass") for row, finding in ruled) >= 0.88 * len(rows)
    assert all(finding.evidence in row["text"] for row, finding in ruled)
