import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.answers import Answer, Check
from benchproof.graders import pattern
from benchproof.graders.plain import PLAIN, target_fault
from benchproof.graders.protocol import Question

OPTIONS = "Which is a noble gas?\nA) Iron\nB) Neon\nC) A mix of salts\nD) Vitamin A"


def outcome(grader, reply, target, prompt=""):
    [grade] = PLAIN[grader]([Question(Answer(reply), Check(grader, target, prompt))])
    assert (grade.score is None) == (grade.status != "ok")
    return {1: "right", 0: "wrong"}.get(grade.score, grade.status)


def test_the_mistakes_of_other_tools_are_not_made(shared_data):
    cases = map(json.loads, (shared_data / "replies/cases.jsonl").read_text().splitlines())
    cases = [case for case in cases if case["kind"] == "text-answer"]
    assert len(cases) > 20
    assert [c for c in cases if outcome(c["grader"], c["input"], c["target"]) != c["expected"]] == []


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("There are 3 r's in the 10-letter word.", "3"),
        ("There are three r's in strawberry.", "3"),
        ("There are **3** r's, at positions 3, 8 and 9.", "3"),
        ("The ball costs **5 cents**. The bat then costs 105 cents.", "5"),
        ("It takes **5** minutes. All 100 machines make 1.5 or 50 each.", "5"),
        ("She keeps **2** once she has 12.", "2"),
        ("She has 21 apples after 3 days.", "21"),
        ("After 3 days, she has 21 apples.", "21"),
        ("7 apples and 12 pears.\nThe total is nineteen.", "19"),
        ("19\n\nThat comes from 7 and then 12 more.", "19"),
        ("19. Wait, actually it is 20.", "20"),
        ("It is 19, not 20.", "19"),
        ("It is 19 because 7 and 12 are added.", "19"),
        ("It is 19. Let me know if you want 2 more examples!", "19"),
        ("It is 19. I hope these two steps help.", "19"),
        ("Answer: 19 (7 + 12)", "19"),
        ("Answer: 7 + 12 = 19", "19"),
        ("Answer: 19 apples in 2 bags\nI hope this answer is useful.", "19"),
        ("The answer is 5 cents. The intuitive answer is 10 cents.", "5"),
        ("Answer: 5\nIf the answer is 10, the total would be 120.", "5"),
        ("**Final Answer**\n\n42\n\nIt took 3 steps.", "42"),
        ('{"answer": 42, "confidence": 0.9}', "42"),
        ("1. Add 7.\n2. That gives 19.\n3. Done.", "19"),
        ("#### 1. Setup\nWe add, and get 19.", "19"),
        ("It is \u221214 \u00b0C.", "-14"),
        ("The balance is -$14.", "-14"),
        ("minus fourteen", "-14"),
        ("- 14", "14"),
        ("10 - 3 = 7", "7"),
        ("The area is 140 cm\u00b2.", "140"),
        ("It gives 44 g of CO2.", "44"),
        ("\\boxed{\\dfrac{3}{4}}", "0.75"),
        ("\\boxed{-\\frac{1}{2}}", "-0.5"),
        ("\\boxed{\\$1,\\!250}", "1250"),
        ("2\u00bd", "2.5"),
        ("1/3", "0.333333333333333"),
        (".5", "1/2"),
        ("35%", "0.35"),
        ("1.2 million", "1200000"),
        ("3 \u00d7 10^8 m/s", "3e8"),
        ("1\u202f250\u202f000", "1250000"),
        ("two thousand three hundred and forty-five", "2345"),
        ("Only one.", "1"),
        ("\\boxed{90^\\circ}", "90"),
        ("The answer is 8. Actually, no, it is 9.", "9"),
        ("It has 3 r's: one in straw and two in berry.", "3"),
        ("Answer: First, Tom has 3 bags. Each holds 4. So he has 12.", "12"),
        ("Answer: 6 apples, so 2 each = 3 kids", "6"),
        ("The sum is 42.\nConfidence: 90%", "42"),
        ("Answer: 5 cents", "0.05"),
        ("It is 72.", "48 + 24 = 72\n#### 72"),
    ],
)
def test_the_number_that_a_reply_gives_is_read(reply, value):
    assert outcome("number", reply, value) == "right"
    assert outcome("number", reply, "987") == "wrong"


@pytest.mark.parametrize(
    "reply",
    [
        *("", "Answer: 2 or 3", "Answer: 2 (or 3)", "It is 1, 2, 3.", "Between 2 and 3.", "2-3", "1 2 3"),
        *("The answer is not 2.", "Answer: 2 + 5", "\\boxed{2^{10}}", "\\boxed{\\sqrt{2}}", "2\u03c0", "2/0"),
        *("No one knows.", "There are 2 boxes, but I cannot tell what is in them.", "9" * 5000),
        *("\\boxed{1} or \\boxed{2}", "two thirds", "less than 2", "The ball costs 4 and the bat costs 9."),
        "Tom has 2 bags of 6 eggs. How many eggs has he?",
    ],
    ids=lambda reply: reply[:30],
)
def test_a_reply_with_no_single_number_is_unreadable(reply):
    assert outcome("number", reply, "2", "Tom has 2 bags of 6 eggs. How many eggs has he?") == "unreadable"


@pytest.mark.parametrize(
    "denial",
    [
        *("It is not true that you have @ days.", "It isn\u2019t the case that the answer is @."),
        *("It is false that the final answer is: **@**.", "I don't think the answer is \\boxed{@}."),
        *("It is  **not** true that after a week, she has @.", "It would be wrong to say it is @."),
        *("Delivery does not take @ days.", "It cannot be @.", "It is no longer @.", "@ is not the answer."),
    ],
)
@pytest.mark.parametrize(("grader", "denied", "given"), [("number", "30", "14"), ("choice", "B", "C")])
def test_what_a_reply_denies_is_not_its_answer(denial, grader, denied, given):
    reply = denial.replace("@", denied)
    assert outcome(grader, reply, denied) == "unreadable"
    assert outcome("exact", reply, denied) != "right"
    assert outcome(grader, f"{reply} It is {given}.", given) == "right"


@pytest.mark.parametrize(
    "reply",
    [
        *("It is not true that it is 20, it is 30.", "I don't think it is 20 but 30.", "No doubt it is 30."),
        *("I don't think this is hard: 30", "She did not sell 30 eggs.", "20 is wrong and it is 30."),
    ],
)
def test_a_number_beside_a_denial_is_still_read(reply):
    assert outcome("number", reply, "30") == "right"


FRAMES = st.sampled_from(
    [
        *("@", "@.", "**@**", "`@`", "$@$", "\\(@\\)", "\\boxed{@}", "$\\boxed{\\text{@}}$", "Answer: @"),
        *("**Answer:** @", "**Answer: @**", "ANSWER:\n\n@", "<answer>@</answer>", "The final answer is @."),
        *("## Answer\n@", "```\n@\n```", "\u201c@\u201d", "Answer: 77\nNo, wait.\nAnswer: @\r\nThanks!"),
    ]
)
THOUGHTS = st.sampled_from(["", "<think>Answer: 5, or A, or Porto</think>\n", "Answer: 5</think>"])


@given(st.integers(-(10**9), 10**9), st.integers(0, 3), st.sampled_from(["f", ",f", ".4f"]), FRAMES, THOUGHTS)
def test_a_number_is_read_in_any_dress(digits, places, form, frame, thought):
    value = Decimal(digits).scaleb(-places)
    reply = thought + frame.replace("@", format(value, form))
    assert outcome("number", reply, f"{value:f}") == "right"
    for other in {-value, value * 10, value + 1} - {value}:
        assert outcome("number", reply, f"{other:f}") == "wrong"


@given(
    st.sampled_from("ABCDI"), st.sampled_from(["@", "(@)", "@)", "Option @"]), st.booleans(), FRAMES, THOUGHTS
)
def test_a_letter_is_read_in_any_dress(letter, form, small, frame, thought):
    reply = thought + frame.replace("@", form.replace("@", letter.lower() if small else letter))
    assert [each for each in "ABCDI" if outcome("choice", reply, each) != "wrong"] == [letter]
    assert outcome("choice", reply, letter) == "right"


@given(st.sampled_from(["Lisbon", "New York", "C++", "St. Louis", "-5", "\u6771\u4eac"]), FRAMES, THOUGHTS)
def test_an_exact_answer_is_read_in_any_dress(target, frame, thought):
    assert outcome("exact", thought + frame.replace("@", target.upper()), target) == "right"
    assert outcome("exact", thought + frame.replace("@", f"in{target}"), target) == "wrong"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B) Neon", "B"),
        ("So, [[C]].", "C"),
        ("The answer is B. Actually, I choose C.", "C"),
        ("Vitamin C is the best.", None),
        ("Neon.", "B"),
        ("Answer: A mix of salts", "C"),
        ("Answer: B. A is a metal.", "B"),
        ("Answer: B, a noble gas", "B"),
        ("The answer is A because it is inert.", "A"),
        ("I think B is correct.", "B"),
        ("I would not pick A. I'd go with C.", "C"),
        ("A) is a metal.\nB) is inert.\nSo the correct option is B.", "B"),
        ("B\n\nA metal would react.", "B"),
        ("Option A is wrong. Option D fits.", "D"),
        *(
            (reply, None)
            for reply in ("A or B", "Answer: A, B, C, D", "A\nB\nC\nD", OPTIONS, "I don't know.")
        ),
        *((reply, None) for reply in ("The answer is a gas.", "The answer is not B.", "Answer: I am unsure")),
        *(
            (reply, None)
            for reply in ("A good question.", "Answer: (A) or (B)", "Answer: B) Neon or A) Iron")
        ),
    ],
)
def test_the_option_that_a_reply_picks_is_read(reply, letter):
    expected = ["right" if each == letter else "wrong" if letter else "unreadable" for each in "ABCD"]
    assert [outcome("choice", reply, each, OPTIONS) for each in "ABCD"] == expected


@pytest.mark.parametrize(
    ("grader", "reply", "target", "expected"),
    [
        ("choice", "Answer: C and A", "A, C", "right"),
        ("choice", "Answer: A", "A, C", "wrong"),
        ("exact", "New York", "York", "wrong"),
        ("exact", "It is not Lisbon.", "Lisbon", "wrong"),
        ("exact", "The capital is Lisbon.", "Lisbon", "unreadable"),
        ("exact", '{"answer": "Lisbon"}', "Lisbon", "right"),
        ("exact", "Answer: Lisbon (Portugal)", "Lisbon", "unreadable"),
        ("exact", "3*4", "34", "wrong"),
        ("equals", " yes\n", "Yes", "right"),
        ("contains", "Within **30**\u00a0DAYS.", "30 days", "right"),
        ("contains", "Within 130 days.", "30 days", "wrong"),
        ("contains", "It costs 30.5", "30", "wrong"),
        ("contains", "That is invalid.", "valid", "wrong"),
        ("contains", "It is refunded.", "refund", "right"),
        ("contains", "We can\u2019t.", "can't", "right"),
        ("contains", "\u9996\u90fd\u306f\u6771\u4eac\u3067\u3059", "\u6771\u4eac", "right"),
        ("contains", "<think>30 days?</think>A week.", "30 days", "wrong"),
        ("contains", "Within **30** days.", "**", "right"),
        ("contains", "## Returns", "##", "right"),
        ("contains", "A well-known rule.", "\u2014", "wrong"),
        ("pattern", "Order AB-123", r"[A-Z]{2}-\d{3}", "right"),
        ("pattern", "order ab-123", r"[A-Z]{2}-\d{3}", "wrong"),
        ("pattern", "", r"^(?!.*sorry)", "right"),
        ("pattern", "<think>unfinished", r"^(?!.*sorry)", "unreadable"),
    ],
)
def test_each_grader_keeps_its_word(grader, reply, target, expected):
    assert outcome(grader, reply, target) == expected


@pytest.mark.parametrize(
    ("grader", "target"),
    [
        *(("number", "many"), ("number", "3 or 4"), ("choice", "Neon"), ("exact", " "), ("contains", "")),
        *(("pattern", "(a"), ("pattern", "((a{999}){999}){999}"), ("pattern", "(" * 5000 + ")" * 5000)),
    ],
    ids=lambda value: value[:20],
)
def test_a_target_that_cannot_be_graded_is_never_a_wrong_answer(grader, target):
    assert target_fault(grader, target)
    assert outcome(grader, "3", target) == "grader_failed"


def test_spacing_changes_no_grade():
    for grader, reply, target in [("choice", "No cheques, so it's B.", "B"), ("number", "So it is 4.", "4")]:
        spaced = Question(Answer(reply.replace(" ", "  ")), Check(grader, target))
        assert PLAIN[grader]([spaced])[0].score == 1


def test_a_prompt_is_read_in_any_letter_case():
    assert outcome("number", "Answer: $0.05", "5", "In cents, what does the ball cost?") == "right"
    assert outcome("number", "9.11 is smaller than 9.9.", "9.11", "Which is SMALLER, 9.11 or 9.9?") == "right"


def test_a_number_of_the_prompts_is_not_taken_before_a_year():
    assert outcome("number", "Apollo 11 landed in 1969.", "1969", "When did Apollo 11 land?") == "right"
    assert outcome("number", "Ann keeps 5 after 3 days.", "5", "She gets 5 in 3 days. How many?") == "right"


def test_dollars_answer_a_question_about_cents():
    assert outcome("number", "Answer: $0.05", "5", "How many cents does the ball cost?") == "right"
    assert outcome("number", "Answer: $0.05", "5", "What does the ball cost?") == "wrong"


def test_a_failed_call_keeps_its_status():
    [grade] = PLAIN["number"]([Question(Answer("so far 3", "cut_off"), Check("number", "3"))])
    assert (grade.score, grade.status) == (None, "cut_off")


def test_a_pattern_that_runs_away_is_given_up_and_the_others_are_not(monkeypatch):
    monkeypatch.setattr(pattern, "TIME_LIMIT_S", 0.02)
    slow = [Question(Answer("a" * (60 + n) + "!"), Check("pattern", "(a|aa)+$")) for n in range(5000)]
    *grades, last = PLAIN["pattern"]([*slow, Question(Answer("a"), Check("pattern", "a"))])
    assert {(grade.status, grade.cause) for grade in grades} == {("grader_failed", "timeout")}
    assert last.score == 1


PIECES = [
    "Answer:",
    "\\boxed{",
    "}",
    "**",
    "$",
    "1",
    ",",
    ".",
    "/",
    "0",
    "-",
    " ",
    "\n",
    "A",
    "(",
    "one",
    "e9",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=20).map("".join))
def test_any_reply_gets_a_grade_and_is_never_right_for_two_targets(reply):
    for grader, targets in {"number": ("1", "10"), "choice": ("A", "B"), "exact": ("a", "1")}.items():
        assert [outcome(grader, reply, target) for target in targets] != ["right", "right"]


@pytest.mark.parametrize(
    ("grader", "reply", "target", "expected"),
    [
        ("number", "Answer: 18\n\nIf you meant a week, the answer would be 126.", "18", "right"),
        ("number", "Answer: 18\n\nWait, if I recount, the answer is 16.", "16", "right"),
        ("number", "Answer: The chance is 5/12 ≈ 0.417.", "5/12", "right"),
        ("number", "Answer: 5/12 ≈ 0.417", "0.417", "right"),
        ("number", "Answer: 3/8 or 37.5%", "0.375", "right"),
        ("number", "Answer: 1/2 or 1/3", "0.5", "unreadable"),
        ("number", "Answer: Apollo 11 landed in **1969**.", "1969", "right"),
        ("number", "Answer: The cost of **5 pens** is $10.", "10", "right"),
        ("number", "Tom has 8 and Ann has half, so 8/2 = 4.", "4", "right"),
        ("number", "Answer: 18\n\nCorrection: if we include tax, the answer is 20.", "20", "right"),
        ("choice", "Answer: B\n\nIf the light were green, the answer would be C.", "B", "right"),
        ("choice", "B (Neon)", "B", "right"),
        ("choice", "Answer: B) T cells", "B", "right"),
        ("choice", "Answer: (B) A and C only", "B", "right"),
        ("choice", "Answer: (B) (C)", "B", "unreadable"),
        ("choice", "Answer: B) C)", "B", "unreadable"),
        ("choice", "Gladly. B, because it does not react.", "B", "right"),
        ("choice", "B (Neon) is wrong.", "B", "unreadable"),
        ("choice", "The noble gas is B) Neon.", "B", "right"),
        ("choice", "Many people pick C, but B is correct.", "B", "right"),
        ("choice", "A (Iron) rusts. B (Neon) glows.", "B", "unreadable"),
        ("choice", "Option A, since it is a metal, can be ruled out. It is neon (B).", "B", "right"),
        ("choice", "Option C, because it reacts, is incorrect.", "C", "unreadable"),
        ("choice", "I'd pick B, although many think C is correct.", "B", "right"),
        ("choice", "The gas is Neon (B), unlike oxygen (whose symbol is O).", "B", "right"),
        ("choice", "B because option A is too small, and dull.", "B", "right"),
        ("choice", "It's tempting to say A, but B is correct.", "B", "right"),
        ("choice", "It must be B, but C is right if friction is ignored.", "B", "right"),
        ("choice", "Many pick C, but B is correct because the mass cancels.", "B", "right"),
        ("choice", "I choose B, but A is the best alternative.", "B", "right"),
        ("choice", "C, because it is larger, seems tempting. The gas is B.", "B", "right"),
        ("contains", "Run git status.", "`git status`", "right"),
        ("contains", "Thus it is Friday.", "Thu", "wrong"),
        ("contains", "```json\n{}\n```", "```json", "right"),
        ("contains", "Here is the JSON: {}", "```json", "wrong"),
        ("contains", "In summary, no.", "## Summary", "wrong"),
        ("contains", "Use git init.", "__init__", "wrong"),
        ("contains", "It is **C#**.", "c#", "right"),
    ],
)
def test_an_explanation_or_a_targets_own_marks_mislead_no_grader(grader, reply, target, expected):
    assert outcome(grader, reply, target) == expected


@pytest.mark.parametrize(
    ("prompt", "reply", "value"),
    [
        ("How many legs does a spider have?", "A spider has 8 legs. Insects have 6.", "8"),
        (
            "In what year did the Berlin Wall fall?",
            "The Berlin Wall fell in 1989. It dated from 1961.",
            "1989",
        ),
        ("What is 17 * 23?", "That is 391. You can add 340 and 51.", "391"),
        ("What is 17 * 23?", "17 * 23 = 391. It splits into 17 * 20 = 340 and 17 * 3 = 51.", "391"),
        ("What is 17 * 23?", "17 * 20 = 340. With the other 51 we reach 391.", "391"),
        ("How many legs do 3 spiders have?", "A spider has 8 legs. 3 * 8 = 24", "24"),
        ("How many hours are in 3 days?", "There are 24 hours in each day. Three of them make 72.", "72"),
        ("Convert 2 yards to inches.", "2 yards is 6 feet. It comes to 72.", "72"),
        ("How many legs does a spider have?", "A spider has 6 legs. I mixed that up, and it has 8.", "8"),
        ("How many plums can he buy?", "He has $6 to spend. He can buy three because 6 / 2 = 3", "3"),
    ],
)
def test_an_opening_counts_if_it_answers_the_question_and_is_no_step_on_the_way(prompt, reply, value):
    assert outcome("number", reply, value, prompt) == "right"


def test_a_final_answer_counts_though_the_prompt_has_its_number():
    prompt = "A farmer has 17 sheep, and all but 9 die. How many remain?"
    assert outcome("number", "8 sheep die. **9** of the 17 sheep remain.", "9", prompt) == "right"


@pytest.mark.parametrize("stated", ["No solution", "There is no real solution.", "None of the above"])
def test_the_working_does_not_stand_in_for_an_answer_of_none(stated):
    assert outcome("number", f"Trying it gives 4.\nAnswer: {stated}", "4") == "unreadable"
    assert outcome("choice", f"Option B is close.\nAnswer: {stated}", "B", OPTIONS) == "unreadable"
    assert outcome("choice", f"Answer: {stated}", "E", f"{OPTIONS}\nE) {stated}") == "right"
    assert outcome("number", f"Answer: 4\nBelow zero the answer is {stated}", "4") == "right"


@pytest.mark.parametrize(
    ("prompt", "reply", "value"),
    [
        ("Of 50 pens, 40 work. What percent are broken?", "10 are broken. That is 20%.", "20"),
        ("What percent are broken?", "The percentage of broken pens is 20. The other 80% work.", "20"),
    ],
)
def test_an_opening_count_is_no_answer_if_a_percentage_was_asked_for(prompt, reply, value):
    assert outcome("number", reply, value, prompt) == "right"


def test_none_is_zero_where_the_question_asks_how_many():
    reply, prompt = "She eats all 4.\nAnswer: None.", "How many apples are left?"
    assert [outcome("number", reply, target, prompt) for target in "04"] == ["right", "wrong"]


def test_a_remark_beside_an_answer_does_not_take_it_away():
    assert outcome("number", "The answer is unknown, so call it x. Then 2x = 36, so x = 18.", "18") == "right"
    assert outcome("number", "So the width is 4. A negative answer is not possible.", "4") == "right"
    assert outcome("choice", "Option B fits best. Least likely: D", "B") == "right"
    assert outcome("choice", "The answer is None of the above (D).", "D") == "right"
