"""Answers that are not in English get the grades and findings that their translations would."""

import json

import polars as pl
import pytest

import benchproof
from graders.test_plain_graders import OPTIONS, outcome
from support.logs import promptfoo_rows, write


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("答案是18。她每天卖9个鸡蛋。", "18"),
        ("她每天剩下9颗蛋。所以她每天赚18美元。", "18"),
        ("解答:\n她剩下9颗蛋。\n所以她赚18美元。", "18"),
        ("她有21个苹果在第3天。", "21"),
        ("残りは9個です。答えは18ドルです。", "18"),
        ("利润是7.5万美元。", "75000"),
        ("答案是70,000美元", "70000"),
        ("答案是负5", "-5"),
        ("温度为-5度", "-5"),
        ("答案是5千克", "5"),
        ("\\boxed{18}\n常见错误答案是26。", "18"),
        ("她每天赚**18**美元。", "18"),
        ("18美元。她卖出9个蛋。", "18"),
        ("มี 9 กล่อง รวมเป็น18บาท", "18"),
        ("Answer: \u0667\u0660\u066c\u0660\u0660\u0660", "70000"),
        ("Она продаёт 9 яиц. Она зарабатывает 18 долларов.", "18"),
        ("9개가 남습니다. 따라서 18달러를 법니다.", "18"),
    ],
)
def test_a_number_is_read_in_other_scripts(reply, value):
    assert outcome("number", reply, value, "16 - 3 - 4?") == "right"
    assert outcome("number", reply, "9", "16 - 3 - 4?") == "wrong"


@pytest.mark.parametrize("reply", ["答案是1万5000", "答案是3分之1", "答案是根号3", "答案是3千", "答案是3或1"])
def test_part_of_a_number_in_chinese_is_not_taken_for_it(reply):
    assert outcome("number", reply, "3") == "unreadable"


@pytest.mark.parametrize(
    "reply",
    [
        "A不对。答案是B。",
        "答案:B选项",
        "正解はBです。",
        "答案是**B**。",
        "정답: B",
        "Richtig ist B.",
    ],
)
def test_an_option_is_read_in_other_scripts(reply):
    assert [outcome("choice", reply, letter, OPTIONS) for letter in "AB"] == ["wrong", "right"]


@pytest.mark.parametrize(
    ("written", "value"), [("3,5", "3.5"), ("70.000", "70000"), ("1.234,56 €", "1234.56")]
)
def test_a_decimal_comma_is_read_only_where_the_language_is_not_english(written, value):
    assert outcome("number", f"Answer: {written}", value, "Wie viel kostet das Haus?") == "right"
    assert outcome("number", f"Answer: {written}", value, "Convert 1250 grams into kilograms.") != "right"


@pytest.mark.parametrize(
    ("reply", "target"),
    [("दिल्ली।", "दिल्ली"), ("「東京」", "東京"), ("istanbul", "İstanbul"), ("١٨", "18"), ("\u200fمصر", "مصر")],
)
def test_exact_ignores_the_case_stops_and_digits_of_other_scripts(reply, target):
    assert [outcome("exact", reply, each) for each in (target, "Rome")] == ["right", "wrong"]


def test_a_wide_comma_parts_two_numbers():
    assert outcome("contains", "总数是16\uff0c66是编号。", "16") == "right"


@pytest.mark.parametrize(
    ("target", "answers", "flagged"),
    [
        ("A", ["答案是C。"] * 3, 1),
        ("A", ["Für B", "Für C", "Für D"], 0),
        ("1000", ["2 000", "3 000", "4 000"], 0),
    ],
)
def test_a_key_is_suspect_only_if_the_models_give_the_same_answer(target, answers, flagged):
    rows = pl.DataFrame({"model": [*"abc"], "item": 0, "target": target, "answer": answers, "score": 0})
    result = benchproof.audit(
        pl.concat([rows, rows.with_columns(item=pl.col("item") + 1, score=pl.col("score") + 1)])
    )
    assert result.tables["scores/items"].filter(flag="wrong_key").height == flagged


def test_two_wordings_of_the_same_questions_are_rivals(tmp_path):
    topics = [chr(0x4E00 + 3 * n) + chr(0x5E00 + n) + chr(0x6E00 + n) for n in range(60)]
    for name, wording, right in [("v1", "解释{0}。", 30), ("v2", "请描述{0}的{0}。", 55)]:
        rows = {"item": range(60), "prompt": [*map(wording.format, topics)], "model": "m"}
        pl.DataFrame(rows).with_columns(score=pl.col("item") < right).write_csv(tmp_path / f"{name}.csv")
    assert "m (v2) is first" in benchproof.audit(tmp_path).answers[0]


def test_a_letter_within_a_sentence_is_not_picked():
    assert outcome("choice", "選択肢Bの説明は読みました。", "B", OPTIONS) == "unreadable"


@pytest.mark.parametrize(
    ("prompt", "target", "answer", "is_doubted"),
    [
        ("仓库{{n}}在哪里?", "北京", "它在北京。", True),
        ("请用JSON格式回答{{n}}", "张伟", "**张伟**", False),
        ("Où est le colis {{n}} ?", "la gare", "Il est à la poste.", False),
    ],
)
def test_a_failed_answer_is_doubted_only_if_it_may_be_right(tmp_path, prompt, target, answer, is_doubted):
    rows, check = promptfoo_rows([1, 0] * 5, prompt=prompt), {"type": "equals", "value": target}
    for row in rows:
        row["testCase"]["assert"] = [check]
        row["gradingResult"]["componentResults"][0]["assertion"] = check
        row["response"]["output"] = target if row["success"] else answer
    result = benchproof.audit(write(tmp_path / "log.json", json.dumps({"results": {"results": rows}})))
    assert len(result.tables.get("director/misgraded", [])) == 5 * is_doubted


@pytest.mark.parametrize(("reply", "target"), [("产值是120万元。", "120"), ("\\boxed{120}", "120万元")])
def test_a_myriad_may_be_left_out_only_if_the_question_asks_in_myriads(reply, target):
    assert [outcome("number", reply, target, asked) for asked in ("多少万元?", "多少元?")] == [
        "right",
        "wrong",
    ]
