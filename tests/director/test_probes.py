"""The probes: what they change, and where they count."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import point

from benchproof.director.probes import broken_meaning, no_answer, same_meaning
from benchproof.director.probes.catalogue import PROBES
from benchproof.director.probes.points import RubricItem
from benchproof.graders.language import criteria


def changed(checked, text):
    changes = [*same_meaning.changes(checked, text, True), *broken_meaning.changes(checked, text)]
    return {probe: new for probe, new in changes if new != text}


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
