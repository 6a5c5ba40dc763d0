"""The scorers that need no model, and the parts of nli that come before its model."""

import json
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.answers import Grade
from benchproof.core.errors import StudyError
from benchproof.director.film.items import FOLDER
from benchproof.director.rulings import question
from benchproof.graders.language import entailment, keyword, nli, rules
from benchproof.graders.language.words import windows
from benchproof.graders.protocol import ABSTAINED

HEARD = "The call is heard, never printed."
PUNISHED_BY_THE_PILOT = [
    ("no_on_screen_text", None, "no visible logo or markings"),
    ("no_on_screen_text", None, "plain dial with no numbers"),
    ("no_on_screen_text", None, "no signage, no readable marks"),
    ("mentions", "moon", "moonlight"),
    ("mentions", "moon", "moonlit"),
    ("mentions", "candle", "candlelight"),
]
PARAPHRASES = ["Split is heard, not seen", "coach calls out in Hindi, stopwatch face turned away"]
PIECES = ["no", "logo", "Moon", "moonlit", "not", "seen", "the", ",", ".", "\n", '"', "é", "(", " ", " ", " "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text()


def ruling(scorer, kind, target, text):
    [finding] = scorer.grade([question(kind, target, text)])
    return finding


@pytest.mark.parametrize("check", PUNISHED_BY_THE_PILOT, ids=lambda check: check[2])
def test_keyword_punishes_exclusions_and_word_forms_and_rules_do_not(check):
    assert ruling(keyword, *check).score == 0
    assert ruling(rules, *check).score == 1


@pytest.mark.parametrize("text", PARAPHRASES)
def test_keyword_punishes_a_paraphrase_and_rules_abstain(text):
    assert ruling(keyword, "conveys", HEARD, text).score == 0
    assert ruling(rules, "conveys", HEARD, text).score is None


def test_keyword_passes_an_exclusion_only_by_missing_it_and_rules_see_it():
    text = "blank cream pages, no writing, no print"
    assert ruling(keyword, "no_on_screen_text", None, text) == Grade(1, "")
    assert ruling(rules, "no_on_screen_text", None, text) == Grade(1, "no writing")


def test_keyword_credits_shared_words_whatever_they_say():
    text = "A wet road.\nThe tyres lose their grip."
    assert ruling(keyword, "conveys", "The tyres grip.", text) == Grade(1, "The tyres lose their grip.")


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("dial with large numbers", "dial with large numbers"),
        ("No people, just a logo on the wall.", "just a logo on the wall."),
        ("No captions. A slogan fades in.", "A slogan fades in."),
        ("The label is never hidden.", "The label is never hidden."),
        ("The hashtag does not move.", "The hashtag does not move."),
        ("A door\n\u201cHalf price\u201d slides in", "\u201cHalf price\u201d slides in"),
    ],
)
def test_rules_fail_real_lettering(text, evidence):
    assert ruling(rules, "no_on_screen_text", None, text) == Grade(0, evidence)


@pytest.mark.parametrize(
    "text",
    [
        "A tin with no logos, labels or captions.",
        "A logo-free cap.",
        "The label isn\u2019t visible.",
        "Jars, labels turned away.",
        "Subtitles: none.",
        'The coach shouts, "Faster!"',
        "A super-slow-motion splash, the first sign of rain.",
    ],
)
def test_rules_pass_exclusions_speech_and_other_senses(text):
    assert ruling(rules, "no_on_screen_text", None, text).score == 1


@pytest.mark.parametrize(
    ("target", "text", "score"),
    [
        ("leaf", "Leaves fall.", 1),
        ("child", "CHILDREN run.", 1),
        ("fog", "A foggy pier.", 1),
        ("sea|ocean", "The ocean at dawn.", 1),
        ("roller coaster", "Two roller-coasters.", 1),
        ("caf\u00e9", "A cafe\u0301 at night.", 1),
        ("moon", "No clouds, the moon does not move.", 1),
        ("moon", "A honeymoon suite.", 0),
        ("moon", "A moonless night.", 0),
        ("moon", "A sky with no moon.", 0),
        ("bird", "The bird is gone.", 0),
    ],
)
def test_rules_know_word_forms_and_negation(target, text, score):
    assert ruling(rules, "mentions", target, text).score == score


def test_rules_credit_a_promise_restated_but_not_one_denied():
    assert ruling(rules, "conveys", "The lock holds.", "He pulls; the lock holds.").score == 1
    assert ruling(rules, "conveys", "The lock holds.", "No sign that the lock holds.").score is None


@pytest.mark.parametrize("scorer", [keyword, rules, nli])
def test_a_prompt_may_not_name_what_it_avoids_even_to_deny_it(scorer):
    assert ruling(scorer, "avoids", "zoom|pan", "Static, no panning.") == Grade(0, "panning")
    assert ruling(scorer, "avoids", "zoom|pan", "A panther at a window.") == Grade(1, "")


@given(st.sampled_from(["no_on_screen_text", "mentions", "conveys", "avoids"]), TEXTS)
def test_evidence_is_verbatim(kind, text):
    for scorer in (keyword, rules):
        assert ruling(scorer, kind, "moon", text).evidence in text


@given(st.lists(st.sampled_from([" ", ", ", ". ", "\n"]), max_size=200), st.integers(60, 300))
def test_windows_are_short_and_leave_no_two_neighbouring_words_apart(gaps, size):
    words = [f"w{n}x" for n in range(len(gaps))]
    text = "".join(word + gap for word, gap in zip(words, gaps, strict=True))
    passages = windows(text, size)
    assert all(len(passage) <= size and passage in text for passage in passages)
    for n in range(len(words)):
        assert any(all(word in passage for word in words[n : n + 2]) for passage in passages)


def test_windows_cover_text_with_no_spaces():
    text = "".join(map(chr, range(0x4E00, 0x5200)))
    assert set("".join(windows(text, 100))) == set(text)


def test_nli_without_the_local_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    entailment._load.cache_clear()
    with pytest.raises(StudyError, match=r"pip install .*transformers"):
        ruling(nli, "mentions", "moon", "A moonlit yard.")


def test_nli_abstains_on_a_runaway_answer_and_refuses_an_endless_promise():
    assert ruling(nli, "no_on_screen_text", None, "A wall. " * 20_000) == ABSTAINED
    with pytest.raises(StudyError, match="up to 500 characters"):
        ruling(nli, "conveys", "It lasts and lasts. " * 30, "A wall.")


def test_the_bundled_labels_are_balanced_and_share_no_text_with_the_tuning_set(shared_data):
    bundled, tuning = (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for path in (FOLDER / "labelled_checks.jsonl", shared_data / "rubric" / "checks.jsonl")
    )
    assert list(Counter((row["check"], row["expected"]) for row in bundled).values()) == [25] * 6
    assert not {row["text"] for row in bundled} & {row["text"] for row in tuning}
