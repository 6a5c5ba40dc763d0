"""Answers are read as models write them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.director.film.items import CODES
from benchproof.director.film.reading import as_text, read_inspection, read_prompt, read_shots, seconds

SHOTS = [{"beat_id": 1, "visual": "A [red] ball {rolls}"}, {"beat_id": 2, "visual": "It stops"}]
ARRAY = json.dumps(SHOTS, indent=2)


@pytest.mark.parametrize(
    ("answer", "verdict", "codes"),
    [
        ("VERDICT: PASS\nCODES: []", "PASS", ""),
        ("VERDICT: PASS\r\nCODES: [empty]\r\n", "PASS", ""),
        ("VERDICT: PASS\nCODES: NONE", "PASS", ""),
        ("VERDICT: PASS\nCODES: N/A", "PASS", ""),
        ("VERDICT: PASS\nCODES:\n\nHands and face look right.", "PASS", ""),
        ("VERDICT: PASS\nCODES: None (HANDS and FACE are fine)", "PASS", ""),
        ("**VERDICT:** FAIL\n**CODES:** [TEXT, HANDS]", "FAIL", "HANDS TEXT"),
        ("**Verdict**: **Fail**\n**Codes**: `hands` and `limb`", "FAIL", "HANDS LIMB"),
        ("VERDICT: FAIL CODES: [PROP], [PHYS]", "FAIL", "PHYS PROP"),
        ("### Verdict\nFAIL\n### Codes\n- Hands: six fingers\n- Text: garbled", "FAIL", "HANDS TEXT"),
        ("VERDICT: FAIL\nCODES:\n1. LIGHT\n2. FACE\n\nPROP was considered.", "FAIL", "FACE LIGHT"),
        ("VERDICT: FAIL\nCODES: HANDS (six fingers, light is fine), TEXT (garbled)", "FAIL", "HANDS TEXT"),
        ("VERDICT: FAIL\nCODES: HANDS\n- Face is fine.\nNo other codes: TEXT is clean.", "FAIL", "HANDS"),
        ("VERDICT: FAIL\nCODES: LIGHT - face is lit from behind", "FAIL", "LIGHT"),
        ("VERDICT: FAIL\nCODES: [ANATOMY, HANDS]", "FAIL", "ANATOMY HANDS"),
        ("CODES: [FACE]\nVERDICT: FAIL", "FAIL", "FACE"),
        ('```json\n{"verdict": "FAIL", "codes": [\n "LIMB",\n "FACE"\n]}\n```', "FAIL", "FACE LIMB"),
        ("| Verdict | FAIL |\n| Codes | PROP |", "FAIL", "PROP"),
        ("<verdict>FAIL</verdict>\nCodes: PROP", "FAIL", "PROP"),
        ("FAIL (HANDS)", "FAIL", "HANDS"),
        ("Pass.", "PASS", ""),
        ("The hands could fail a check, but my verdict is PASS.", "PASS", ""),
        ("<think>VERDICT: FAIL\nCODES: LIMB</think>VERDICT: PASS", "PASS", ""),
        ("VERDICT: FAIL\nCODES: LIMB\n\nNo, that is tradition.\nVERDICT: PASS\nCODES: []", "PASS", ""),
        ("VERDICT: FAIL\nCODES: LIMB\n\nNo, that is tradition.\nVERDICT: PASS", "PASS", ""),
        ("VERDICT: PASS or FAIL\nCODES: [list of violated codes]", None, ""),
        ("VERDICT: PASS/FAIL", None, ""),
        ("People pass by the temple.", None, ""),
        ("", None, ""),
        ("VERDICT: FAIL\nCODES: [HANDS]\n\nThe verdict fails it for a sixth finger.", "FAIL", "HANDS"),
        ("VERDICT: PASS\nCODES:\n\nHANDS are fine here.", "PASS", ""),
        ("VERDICT\uff1aFAIL\nCODES\uff1aHANDS", "FAIL", "HANDS"),
    ],
)
def test_rulings(answer, verdict, codes):
    assert read_inspection(answer) == (verdict, frozenset(codes.split()))


@given(
    st.lists(st.sampled_from(CODES), min_size=1, unique=True),
    st.sampled_from([", ", " ", "; ", " and ", "/", '", "', "\n- "]),
    st.sampled_from(["{}", "[{}]", "**{}**", "{}\n\nThe hands, face and light were checked."]),
)
def test_codes_are_read_in_any_order_and_dress(codes, separator, dress):
    assert read_inspection(f"Verdict: FAIL\nCodes: {dress.format(separator.join(codes))}").codes == set(codes)


@pytest.mark.parametrize(
    "answer",
    [
        ARRAY,
        f"```json\n{ARRAY}\n```",
        f"Here it is [15 s]:\n```\n{ARRAY}\n```\nNote {{this}}.",
        f'<think>[{{"beat_id": 9}}]</think>{ARRAY}',
        f'A draft: [{{"beat_id": 9}}]. Better:\n{ARRAY}',
        f'{ARRAY}\nKept out of frame: [{{"prop": "label"}}]',
        ARRAY.replace('"visual"', '"Visual"'),
        f'{ARRAY}\nThat fits [{{"beat_id": N, "duration_s": <1-10>, "visual": "<what is seen>"}}].',
    ],
)
def test_a_well_formed_shot_list_is_found(answer):
    assert read_shots(answer) == (SHOTS, "")


@pytest.mark.parametrize(
    "answer",
    [json.dumps({"shots": SHOTS}), ARRAY[:-1] + ",]", ARRAY[:-1] + ', {"beat_id": 3, "visual": "cut o'],
)
def test_a_malformed_shot_list_is_flagged_and_its_shots_are_kept(answer):
    assert read_shots(answer) == (SHOTS, "not a valid JSON array of shots")


def test_a_draft_does_not_stand_in_for_a_broken_shot_list():
    assert read_shots(f'[{{"beat_id": 9}}] Better: {ARRAY[:-1]}') == (
        SHOTS,
        "not a valid JSON array of shots",
    )


@pytest.mark.parametrize(
    ("answer", "well_formed"),
    [
        ('{"prompt": "A still lake.", "negative": "pan"}', True),
        ('Sure, no pan!\n```json\n{"negative": "pan", "Prompt": "A still lake."}\n```\nNo zoom.', True),
        ('```json\n{"prompt": "A still lake."}\n```\nOr:\n```json\n{"prompt": "A pan."}\n```', True),
        ("I avoided a pan.\n```text\nA still lake.\n```", False),
        ("**Prompt:** A still lake.\n\n**Negative prompt:** pan", False),
        ("A still lake.\nNegative: pan", False),
        ("{'prompt': 'A still lake.', 'negative': 'pan'}", False),
        ('{"prompt": "A still lake.", "negative": "pa', False),
    ],
)
def test_only_the_prompt_is_read_never_the_negative(answer, well_formed):
    text, fault = read_prompt(answer)
    assert (text, not fault) == ("A still lake.", well_formed)


@pytest.mark.parametrize(
    ("written", "length"),
    [
        (3, 3),
        (2.5, 2.5),
        ("3", 3),
        ("3 s", 3),
        ("3-4", None),
        (True, None),
        (float("nan"), None),
        ([3], None),
    ],
)
def test_durations(written, length):
    assert seconds(written) == length


def test_half_an_emoji_and_deep_nesting_still_give_text():
    assert read_prompt('{"prompt": "A lake \\ud83d"}').text == "A lake \ufffd"
    nested = ["lake"]
    for _ in range(5000):
        nested = [nested]
    assert as_text(nested) == "lake"
    assert read_shots('[{"a":' * 20_000).fault


def test_a_verdict_that_is_repeated_keeps_its_codes():
    answer = "VERDICT: FAIL\nCODES: HANDS\n\nMy verdict is FAIL because one hand has six fingers."
    assert read_inspection(answer) == ("FAIL", {"HANDS"})
    assert read_inspection(f"{answer}\nFinal verdict: FAIL (TEXT)") == ("FAIL", {"TEXT"})
