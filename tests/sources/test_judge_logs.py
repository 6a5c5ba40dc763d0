"""The dialects and traps of logs of pairs."""

import random
import re
from collections import Counter

import pytest

from benchproof.core.errors import StudyError
from benchproof.sources.answer_styles import answers_shown, styles_shown
from benchproof.sources.read import read_logs
from benchproof.sources.style import style_of
from support.logs import challengers, read, said, write

TABLE = "question,model_a,model_b,winner\nq1,x,y,a\nq2,y,x,tie\nq3,x,z,b\n"


def fastchat(first, second, **more):
    return {"question_id": 1, "model_1": "x", "model_2": "y", "g1_winner": first, "g2_winner": second} | more


def test_fastchat_counts_a_flip_as_a_tie_and_drops_an_error_only_in_its_raw_score(tmp_path):
    rows = [fastchat("model_1", "model_2"), fastchat("model_2", "error") | {"question_id": 2}]
    battles = read(tmp_path / "j_pair.jsonl", rows).verdicts
    assert battles["score_a"].to_list() == [1, 0, 0, None]
    assert battles.select("raw_score_a", "raw_weight").rows() == [(0.5, 1), (0.5, 1), (None, 0), (None, 0)]


def test_fastchat_measures_the_judged_turn_in_the_answers_beside_it(tmp_path):
    for model, turns in {"x": ["1", "22"], "y": ["333", "# 44"]}.items():
        write(tmp_path / f"model_answer/{model}.jsonl", [{"question_id": 1, "choices": [{"turns": turns}]}])
    battles = read(tmp_path / "model_judgment/j_pair.jsonl", [fastchat("tie", "tie", turn=2)]).verdicts
    assert battles.select("length_a", "length_b", "headers_b").row(0) == (2, 4, 1)


def test_the_last_answers_are_found_in_a_prompt_of_two_conversations():
    def talk(side, answer):
        turns = "\n\n".join(f"### User:\nHi\n\n### Assistant {side}:\n{each}" for each in ("Hello", answer))
        return f"<|Begin {side}'s talk|>\n\n{turns}\n\n<|Finish {side}'s talk|>"

    shown = answers_shown(f"{talk('A', '[Plan A]')}\n\n\n{talk('B', 'two')}")
    assert [each.length for each in styles_shown(shown)] == [len("[Plan A]"), len("two")]
    assert answers_shown("[A note]\nwith no answers") is None


def test_marks_in_code_are_not_style():
    text = "## Title\n- one\n 2. **two**\n```\n# comment\n- __init__\n```"
    assert style_of(text) == (len(text), 1, 2, 1)


def test_arena_hard_v2_maps_scores_back_and_drops_a_row_with_a_null(tmp_path):
    rows = [
        {"uid": uid, "model": "m", "baseline": "base", "games": [one and {"score": one}, {"score": two}]}
        for uid, one, two in [("1", "A<<B", "A<B"), ("2", None, "A>B")]
    ]
    battles = read(tmp_path / "m.jsonl", rows).verdicts
    assert battles.select("score_a", "weight").rows() == [(0, 3), (1, 1), (None, 1), (0, 1)]
    assert challengers(battles) == {"m": 75}


@pytest.mark.parametrize(("completions", "order"), [(0, "assumed"), (30, "recovered"), (-30, "unknown")])
def test_alpaca_evals_seed_is_trusted_as_far_as_completions_bear_it_out(tmp_path, completions, order):
    rows, sides = [], []
    for number in range(40):
        switched = random.Random(f"is_switched_outputsq{number}0").choices([False, True])[0]
        word = "m" if switched == (completions > 0) else "M"
        completion = word if number < abs(completions) else None
        rows.append(
            {"instruction": f"q{number}", "output_1": "", "preference": 2, "raw_completion": completion}
        )
        sides.append(None if order == "unknown" else "ab"[switched])
    battles = read(tmp_path / "annotations.json", rows).verdicts
    assert (set(battles["order"][30:]), list(battles["shown_first"][30:])) == ({order}, sides[30:])


def test_alpaca_evals_old_tie_failure_and_labels_by_instruction(tmp_path):
    rows = [
        {"instruction": f"q{n}", "generator_1": "x", "generator_2": "y", "preference": preference}
        for n, preference in enumerate([0, None, float("nan"), -1, 1.25], start=1)
    ]
    logs = read_logs([write(tmp_path / "annotations.json", rows)], write(tmp_path / "labels.csv", TABLE))
    assert logs.verdicts["score_a"].to_list() == [0.5, None, None, None, 0.75]
    assert logs.labels["question"].to_list() == logs.verdicts["question"][:3].to_list()


def test_question_ids_that_passed_through_floats_still_join(tmp_path):
    battles = write(tmp_path / "judge.csv", TABLE.replace("\nq", "\n"))
    labels = write(tmp_path / "labels.csv", re.sub(r"q(\d)", r"\1.0", TABLE))
    assert read_logs([battles], labels).labels["question"].to_list() == ["1", "2", "3"]


def test_the_arenas_own_votes_are_one_judges_with_the_lengths_of_their_answers(tmp_path):
    talk = [{"role": "user", "content": "hello"}, {"role": "assistant", "content": "hi"}]
    vote = {"question_id": "q", "model_a": "x", "model_b": "y", "anony": True, "conversation_a": talk}
    rows = [vote | {"winner": won, "judge": who} for won, who in [("model_a", "9f"), ("tie (bothbad)", "c4")]]
    battles = read(tmp_path / "battles.json", rows).verdicts
    assert battles.select("judge", "score_a", "length_a").rows() == [("human", 1, 2), ("human", 0.5, 2)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv.gz", TABLE),
        ("t.tsv", TABLE.replace(",", "\t")),
        ("t.csv", "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n")),
        ("t.csv", "Votes of May\n\n" + TABLE + ",,,\n\n"),
        ("t.csv", TABLE + "question,model_a,model_b,winner\n"),
        ("t.csv", "Question ID, Model A, Model B, Winner\nq1, x, y, Model A\nq2, y, X, Draw\nq3, x, z, Z\n"),
        ("t.csv", "id,model_1,model_2,winner\nq1,x,y,1\nq2,y,x,tie\nq3,x,z,2\n"),
        ("t.csv", 'question,model_a,model_b,score_a\nq1,x,y,1\nq2,y,x,"0,5"\nq3,x,z,0\n'),
        (
            "t.csv",
            "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\nq1,x,y,1,0,0\nq2,y,x,0,0,1\nq3,x,z,0,1,0",
        ),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, name, text):
    battles = read(tmp_path / name, text).verdicts.select("question", "model_a", "model_b", "score_a")
    assert battles.rows() == [("q1", "x", "y", 1), ("q2", "y", "x", 0.5), ("q3", "x", "z", 0)]


def test_battles_read_back_as_they_were_written(tmp_path):
    rows = [fastchat("model_1", "model_2", answer_1="- a", answer_2="b"), fastchat("model_2", "error")]
    battles = read(tmp_path / "j_pair.jsonl", rows).verdicts
    assert (
        read(tmp_path / "battles.csv", battles.write_csv()).verdicts.drop("file").equals(battles.drop("file"))
    )


def test_what_is_unread_skipped_or_unused_is_named(tmp_path):
    logs = read(
        tmp_path / "t.csv", "model_a,model_b,winner,mood\nx,y,a,ok\nx,y,error,\nx,y,,\nx,,a,\nx,x,a,\n"
    )
    assert logs.verdicts["score_a"].to_list() == [1, None, None]
    assert "t.csv (a plain table), and used 3 of 5 rows" in said(logs)
    for words in ["no model_b (t.csv, row 5)", "against itself", "not used: mood", "'error'", "2 failed"]:
        assert words in said(logs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model_a,model_b,winner\nx,y,1\nx,y,0\n", "winner holds 0 and 1, which is ambiguous"),
        ("model_a,model_b,score_a\nx,y,1\nx,y,7\n", "row 3: score_a is '7'"),
        ("model_a,model_b,winner,length_a\nx,y,a,long\n", "row 2: length_a is 'long'"),
        ("model_a,model_b,winner,shown_first\nx,y,a,top\n", "row 2: shown_first is 'top'"),
        ("model_a,model_b,mood\nx,y,ok\n", "no column says who won"),
        ("name,age\nx,1\n", "columns are name and age.*\\n.*FastChat, AlpacaEval"),
    ],
)
def test_a_slip_in_a_table_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(StudyError, match=f"t.csv.*{message}"):
        read(tmp_path / "t.csv", text)


def test_labels_may_name_only_the_pair_but_must_be_readable(tmp_path):
    labels = read_logs([], write(tmp_path / "labels.csv", "pair,winner\np1,B\np2,\np3,tie\n")).labels
    assert labels.select("question", "model_a", "score_a").rows() == [("p1", None, 0), ("p3", None, 0.5)]
    with pytest.raises(StudyError, match="row 3: winner is 'c'"):
        read_logs([], write(tmp_path / "labels.csv", "pair,winner\np1,B\np2,c\n"))


def test_labels_that_lie_among_the_logs_are_no_judge(tmp_path):
    write(tmp_path / "judge.csv", TABLE)
    logs = read_logs([tmp_path], write(tmp_path / "votes.csv", TABLE.replace("x", "X")))
    assert (set(logs.verdicts["judge"]), logs.labels["model_a"].to_list()) == ({"judge"}, ["x", "y", "x"])


def test_arena_hards_baseline_is_the_model_whose_answers_the_judge_saw_and_all_lengths_share_a_unit(tmp_path):
    def answer(model, n):
        return "x" * {"mine": 10 + n, "m": 50, "gpt-4-0314": 40 - n}[model]

    def prompt(n):
        marked = "[The Start of Assistant {0}'s Answer]\n{1}\n[The End of Assistant {0}'s Answer]".format
        return f"Question\n{marked('A', answer('mine', n))}\n{marked('B', answer('m', n))}"

    rows = [
        {
            "question_id": n,
            "model": "m",
            "games": [{"user_prompt": prompt(n), "score": "A>B"}, {"score": "B>A"}],
        }
        for n in range(20)
    ]
    for model in ("mine", "m", "gpt-4-0314"):
        tokens = {"conv_metadata": {"token_len": 3}} if model == "mine" else {}
        turns = ({"question_id": n, "choices": [{"turns": [answer(model, n)]}]} for n in range(20))
        write(tmp_path / f"model_answer/{model}.jsonl", [each | tokens for each in turns])
    battles = read(tmp_path / "model_judgment/j/m.jsonl", rows).battles
    assert battles["model_a", "length_a", "length_b"].row(0) == ("mine", 10, 50)


def test_llmbars_ratings_have_no_order_and_may_tie_or_fail(tmp_path):
    def rated(number, first, second):
        winners = {"swap = False": {"winner": first}, "swap = True": {"winner": second}}
        results = [{"score_1": ["7", "stop"], "score_2": ["7", "stop"], **winners}]
        return {"input": number, "output_1": "x", "output_2": "y", "label": 1, "results": results}

    data = read(tmp_path / "result.json", [rated(pair, *pair) for pair in ("11", "22", "21", "12")])
    assert Counter(data.verdicts["score_a"]) == {1: 1, 0: 1, 0.5: 1, None: 1}
    assert not data.verdicts["shown_first"].count()
