"""A right answer in any disguise is read as itself, and a broken one as no answer."""

import json
from contextlib import suppress
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchproof.core.errors import UnreadableError
from benchproof.grid.judge import read_ratings
from benchproof.replies.near_json import json_values
from benchproof.replies.reading import json_object, without_reasoning
from benchproof.svg.find import find_svg
from benchproof.swap.verdicts.reader import read_verdict

ASPECTS = ["animal", "vehicle", "action"]
SPELLINGS = [
    ("<think>", "</think>"),
    ("<mm:think>", "</mm:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("analysisWe begin. ", "assistantfinal"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
]
TAGS = [tag.strip() for pair in SPELLINGS for tag in pair]
MENTIONS = ["One has a stray {} in it.", "It prints `{}`.", 'I saw "so {}" there.', "{} tags leak."]
JSON_DISGUISES = [
    lambda text: text,
    lambda text: text.replace('"', "'"),
    lambda text: text[:-1] + ",}",
    lambda text: text.replace(', "action_rating"', ', // not "action_rating": 1}\n"action_rating"'),
    lambda text: text.replace("{", "{ /* as asked */ ", 1),
    lambda text: text.replace('"vehicle_rating"', "vehicleRating"),
    lambda text: text.replace(', "vehicle_rating"', '/5\n"vehicle_rating"'),
    lambda text: text.replace("_", r"\_"),
    lambda text: f'{{"result": {text}}}',
    lambda text: f"Here:\n```json\n{text}\n```",
]

spellings = st.sampled_from(SPELLINGS)
ratings = st.tuples(*[st.integers(1, 5)] * 3)
mentions = st.builds(str.format, st.sampled_from(MENTIONS), st.sampled_from(TAGS))
musings = st.lists(st.sampled_from(["Hm.", "so", "\n", "it's", '5"', "{", "```", "maybe "])).map(" ".join)


def form(numbers, defect="the bird's beak, {sic}"):
    fields = {f"{aspect}_defects": [defect] for aspect in ASPECTS}
    return json.dumps(fields | {f"{aspect}_rating": n for aspect, n in zip(ASPECTS, numbers, strict=True)})


def scored(reply):
    with suppress(UnreadableError):
        parts = read_ratings(ASPECTS[:2], reply)
        return tuple(parts[f"{aspect}_rating"] for aspect in ASPECTS)
    return None


def test_the_shared_cases(shared_data):
    cases = [*map(json.loads, (shared_data / "replies/cases.jsonl").read_text().splitlines())]
    readers = {"verdict": read_verdict, "score": scored}
    cases = [case for case in cases if case["kind"] in readers]
    assert len(cases) >= 20
    for case in cases:
        right = case["expected"]["any_of"][0] if isinstance(case["expected"], dict) else case["expected"]
        right = tuple(right) if isinstance(right, list) else None if right == "unreadable" else right
        assert readers[case["kind"]](case["input"]) == right, case["input"]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Perhaps 3\n</think>\n\n4", "4"),
        ("Sure. <think>3?</think> 4", "Sure. \n 4"),
        ("<think>perhaps three </think> four", "four"),
        ("<think>It has <think>x</think> in it. 3?</think>4", "4"),
        ("<think>The form is <reasoning>x</reasoning> 3, or", ""),
        ("<think>It has a stray </think> tag, so 3, or", ""),
        ("<think>3?</think>4\n</think>", "4"),
        ("4\n<think>Or 3", "4"),
        ("Okay <think>3, or", "Okay"),
        ("<think>I compare it with </think>4", "4"),
        ("<|channel|>final <|constrain|>json<|message|>{}<|return|>", "{}"),
    ],
)
def test_reasoning_is_dropped(reply, answer):
    assert without_reasoning(reply) == answer


@pytest.mark.parametrize(
    "reply",
    [
        *(f"4\n{mention.format(tag)}\n5" for mention, tag in product(MENTIONS, ["<think>", "</think>"])),
        "B wins. A has this:\n```\nHm.\n</think>\n```",
        "B wins. A shows its <think>notes</think> first.",
        "B wins, as A prints </think>",
        "B wins.\n</think> is visible in A.",
        "B wins, given **</think>** in A.",
        "[Reasoning]\nA errs.\n[Verdict]\nB",
        "<svg><text>[THINK]</text><!-- <think> --></svg>",
        "回答A包含</think>标签",
    ],
)
def test_a_tag_that_is_only_named_is_kept(reply):
    assert without_reasoning(reply) == reply


@pytest.mark.slow
@settings(max_examples=300)
@given(ratings, ratings, spellings, musings, mentions, st.sampled_from(JSON_DISGUISES))
def test_a_disguised_score_is_read(right, draft, tags, musing, mention, disguise):
    reasoning = f"{tags[0]}{form(draft)} {musing}\nDone.{tags[1]}"
    assert scored(f"{reasoning}{disguise(form(right))}\n{mention}") == right
    assert scored(f"{form(draft)}\nOn second thought: {disguise(form(right))}") == right
    assert scored(form(right, defect=mention)) == right
    assert scored(f"{tags[0]}{form(draft)} {musing}") is None


@settings(max_examples=300)
@given(ratings, st.sampled_from(JSON_DISGUISES), st.integers(1, 300))
def test_a_draft_never_stands_in_for_a_score_that_breaks_off(right, disguise, length):
    final = disguise(form(right))
    assert scored(f"{form((5, 5, 5))}\nNo: {final[: final.index('{') + length]}") in {right, None}


@pytest.mark.parametrize(
    ("reply", "numbers"),
    [
        (f"{form((4, 3, 2))} A perfect picture would get {form((5, 5, 5))}.", (4, 3, 2)),
        (f'{form((4, 3, 2))} I gave {{"animal_rating": 4}}, and action_rating: 2.', (4, 3, 2)),
        (f"{form((4, 3, 2))} That fits {form(['<1 to 5>'] * 3, '<defect>')}", (4, 3, 2)),
        (f"It is not perfect, so: {form(('4/5', '3 out of 5', 2.0))}", (4, 3, 2)),
        (f"For example: {form((5, 5, 5))}\nThis one gets 4, 3 and 2.", None),
        (f'{{"final": {form((4, 3, 2))}, "example": {form((5, 5, 5))}}}', (4, 3, 2)),
        (form((4, 3, 2), "none").replace('["none"]', "null"), (4, 3, 2)),
        (f"{form((4, 3, 2))}\nHad it been flawless: {form((5, 5, 5))}", None),
        (f"{form((5, 5, 5))}\nCorrected:\n```json\n", None),
        (f'{form((5, 5, 5))} Correction: {{"animal_rating": 2}}', None),
        (f"{form((5, 5, 5))} Correction: **animal rating**: 2", None),
        *(
            (f"{form((5, 5, 5))} {form((4, 3, 9)).replace('9', bad)}", None)
            for bad in ["2 or 3", "2,5", "2/10"]
        ),
        (form((4, 3, 2))[:-1] + ', "action_rating": 5}', None),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_only_a_final_answer_with_one_meaning_is_a_score(reply, numbers):
    assert scored(reply) == numbers


@settings(max_examples=300)
@given(
    st.permutations("AB"),
    spellings,
    mentions,
    st.sampled_from(["WINNER: {}", "**Verdict:** {}", "<p>Winner: {}</p>", '{{"winner": "{}",}}']),
    st.sampled_from(["{}", "<b>{}</b>", "<em>{}</em>", r"\({}\)", r"$\mathbf{{{}}}$", "__{}__", "[[{}]]"]),
)
def test_a_disguised_verdict_is_read(letters, tags, mention, statement, dress):
    right, wrong = letters
    reasoning = f"{tags[0]}WINNER: {wrong}\nNo."
    assert read_verdict(f"{reasoning}{tags[1]}{statement.format(dress.format(right))}\n{mention}") == right
    assert read_verdict(reasoning) is None


@given(spellings, musings, mentions)
def test_a_disguised_drawing_is_found(tags, musing, mention):
    right, draft = '<svg><circle r="4"/></svg>', '<svg><rect width="1"/></svg>'
    assert find_svg(without_reasoning(f"{tags[0]}{draft}{musing}.{tags[1]}{right}\n{mention}")) == right


@settings(max_examples=200)
@given(st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3)))
def test_valid_json_keeps_its_value_with_or_without_a_comma_to_spare(value):
    text = json.dumps({"a": value})
    assert json_object(text, ["a"]) == json_object(text[:-1] + ",}", ["a"]) == {"a": value}
    assert [found.exact for found in json_values(text + text[:-1] + ",}")] == [True, False]


@pytest.mark.parametrize("junk", ['{"a":', "{'", "{/*", '{"a":[', "[ ", "</think>", "a <think>x", '{"b":1}'])
def test_a_runaway_reply_is_unreadable(junk):
    with pytest.raises(UnreadableError):
        json_object(junk * 5000, ["a"])
