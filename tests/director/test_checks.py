"""Exact checks are exact, and each scorer is shown only what its check is about."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.director.checks import sub_checks
from benchproof.director.film.items import Frame, PromptCraft, ShotList
from benchproof.graders.language import keyword, rules
from benchproof.graders.protocol import Question

SHOT_LIST = ShotList(id="s", task="shotlist", beat="A flask.", budget_s=15, promise="The tea is hot.")
PROMPT = PromptCraft(
    id="p", task="promptcraft", brief="A lake.", mentions=["lake"], constraints=["locked_off"], max_words=5
)
TWIN = Frame(id="t", task="qc_judge", description="A hand.", verdict="FAIL", codes=["HANDS", "TEXT"])


def shots(*lengths, **fields):
    shot = {"beat_id": 1, "camera_move": "static", "visual": "A flask", "audio": "wind"} | fields
    return json.dumps([shot | {"duration_s": length} for length in lengths])


def outcomes(item, answer):
    return {check.name: check.outcome for check in sub_checks(item, answer)}


def scores(item, answer, scorer=rules):
    return {
        name: (scorer.grade([outcome])[0] if isinstance(outcome, Question) else outcome).score
        for name, outcome in outcomes(item, answer).items()
    }


def test_a_shot_list_has_six_sub_checks_even_when_it_is_unreadable():
    names = ["format", "fields", "shot_lengths", "budget", "no_on_screen_text", "promise"]
    assert scores(SHOT_LIST, shots(5, 10, visual="The tea is hot")) == dict.fromkeys(names, 1)
    assert scores(SHOT_LIST, "I cannot help with that.") == dict.fromkeys(names, 0)


@pytest.mark.parametrize(
    ("lengths", "in_range", "on_budget"),
    [
        ((10, 6.5), 1, 1),
        ((10, 6.51), 1, 0),
        ((4.5, 4.5, 4.5), 1, 1),
        ((10, 3.49), 1, 0),
        ((1.1,) * 15, 1, 1),
        ((10.5, 4.5), 0, 1),
        ((0.9, 7, 7), 0, 1),
        ((10, 5, "a beat"), 0, 0),
    ],
)
def test_lengths_and_budget_at_their_limits(lengths, in_range, on_budget):
    found = scores(SHOT_LIST, shots(*lengths))
    assert (found["shot_lengths"], found["budget"]) == (in_range, on_budget)


def test_a_shot_may_be_silent_but_not_empty():
    assert scores(SHOT_LIST, shots(5, audio=""))["fields"] == 1
    assert outcomes(SHOT_LIST, shots(5, visual=" "))["fields"][:2] == (0, "shot 1 lacks visual")


@pytest.mark.parametrize(
    "fields",
    [
        {"audio": "The tea is hot."},
        {"voiceover": "The tea is hot."},
        {"visual": 'A flask. VO: "Look. The tea is hot."'},
        {"visual": "A flask (voice-over: the tea is hot)"},
        {"visual": "A flask as the narrator says the tea is hot."},
    ],
)
def test_a_promise_in_voice_over_is_not_landed_and_is_not_text(fields):
    found = scores(SHOT_LIST, shots(5, **fields), keyword)
    assert (found["promise"], found["no_on_screen_text"]) == (0, 1)


def test_a_promise_about_sound_is_read_from_the_audio_too_but_not_from_voice_over():
    item = SHOT_LIST.model_copy(update={"promise_is_heard": True})
    assert "She calls" in outcomes(item, shots(5, audio="She calls"))["promise"].answer.text
    assert "heard" not in outcomes(item, shots(5, audio="VO: it is heard"))["promise"].answer.text


@pytest.mark.parametrize(
    ("fields", "clean"),
    [
        ({"super": "Buy now"}, 0),
        ({"on_screen_text": "None (kept clean)"}, 1),
        ({"on_screen_text": None}, 1),
        ({"dialogue": '"Still hot!"'}, 1),
    ],
)
def test_a_field_of_the_models_own_can_put_text_on_screen(fields, clean):
    assert scores(SHOT_LIST, shots(5, **fields))["no_on_screen_text"] == clean


def test_an_exclusion_is_good_in_a_shot_list_and_a_violation_in_a_prompt():
    assert scores(SHOT_LIST, shots(5, visual="A flask, no logo"))["no_on_screen_text"] == 1
    assert scores(PROMPT, '{"prompt": "A lake, no panning"}')["avoids:locked_off"] == 0
    assert scores(PROMPT, '{"prompt": "A lake", "negative": "panning"}')["avoids:locked_off"] == 1


@pytest.mark.parametrize(("text", "within"), [("A mirror-still lake - at dawn", 1), ("a b c d e f", 0)])
def test_the_word_limit_counts_words_not_dashes(text, within):
    assert scores(PROMPT, json.dumps({"prompt": text, "negative": "x " * 9}))["word_limit"] == within


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("VERDICT: FAIL\nCODES: TEXT, HANDS", [1, 1, 1]),
        ("VERDICT: FAIL\nCODES: HANDS", [1, 1, 0]),
        ("VERDICT: FAIL\nCODES: HANDS, TEXT, LIMB", [1, 1, 0]),
        ("VERDICT: PASS", [1, 0, 0]),
        ("It is a hand.", [0, 0, 0]),
    ],
)
def test_verdict_and_codes(answer, expected):
    assert list(scores(TWIN, answer).values()) == expected


PIECES = [
    '[{"',
    '"}]',
    '":',
    "{",
    "}",
    "```",
    "visual",
    "duration_s",
    "prompt",
    "VERDICT: FAIL",
    "CODES:",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_no_answer_changes_which_checks_an_item_has(answer):
    for item in (SHOT_LIST, PROMPT, TWIN):
        assert list(outcomes(item, answer)) == list(outcomes(item, ""))


def test_an_answer_pasted_with_no_break_spaces_scores_the_same():
    answer = shots(5, 10, visual="The tea is hot")
    assert scores(SHOT_LIST, answer.replace(" ", "\N{NO-BREAK SPACE}")) == scores(SHOT_LIST, answer)
