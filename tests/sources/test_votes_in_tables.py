"""Each of people's votes counts once, however a table of battles repeats or parts them."""

import re

import polars as pl
import pytest

import benchproof
from benchproof.sources.read import read_logs
from support.logs import read, write

HEAD = "question,model_a,model_b,winner"


@pytest.mark.parametrize(
    ("rows", "votes"),
    [
        ("1,x,y,a,j,a,a\n1,y,x,a,j,a,b\n1,x,y,b,k,a,a", [1]),
        ("1,x,y,a,j,,a\n1,x,y,a,j,,a\n1,x,y,a,j,,b\n1,x,y,b,k,,a", [1, 1, 0]),
        ("1,x,y,a,j,,X\n2,x,y,a,j,,y\n3,x,y,a,j,,tie", [1, 0, 0.5]),
    ],
)
def test_a_persons_vote_beside_the_judges_counts_once(tmp_path, rows, votes):
    data = read(tmp_path / "log.csv", f"{HEAD},judge,shown_first,human\n{rows}\n")
    assert data.labels["score_a"].to_list() == votes


@pytest.mark.parametrize("verdicts", ["winner", "gpt-4"])
@pytest.mark.parametrize("swapped", ["1,x,y,b,a,a", "1,y,x,a,b,b"])
@pytest.mark.parametrize("files", [1, 2])
def test_a_vote_beside_both_orders_counts_once_in_any_layout(tmp_path, verdicts, swapped, files):
    rows, head = ["1,x,y,a,a,a", swapped], f"question,model_a,model_b,shown_first,{verdicts},human"
    for n in range(files):
        write(tmp_path / f"part-{n}.csv", "\n".join([head, *rows[n::files]]))
    data = read_logs([tmp_path])
    assert (data.verdicts.height, data.labels.height) == (2, 1)


def test_two_people_who_fill_in_a_copy_each_give_two_votes(tmp_path):
    for name, vote in [("ann", "a"), ("bo", "b")]:
        write(tmp_path / f"{name}.csv", f"{HEAD},shown_first,human\n1,x,y,a,a,a\n2,x,y,a,a,{vote}\n")
    assert read_logs([tmp_path]).labels.height == 4


def test_the_votes_in_parts_that_name_no_questions_all_count(tmp_path):
    for n, second in enumerate("ab"):
        write(tmp_path / f"part-{n}.csv", f"model_a,model_b,winner,human\nx,y,a,a\nx,z{n},a,{second}\n")
    assert read_logs([tmp_path]).labels.height == 4


def test_a_pair_that_is_listed_both_ways_has_no_commonest_place(tmp_path):
    rows = "".join(f"{n},m{n % 3},o{n % 2},a,a,a\n{n},o{n % 2},m{n % 3},b,a,b\n" for n in range(30))
    result = benchproof.audit(write(tmp_path / "log.csv", f"{HEAD},shown_first,human\n{rows}"))
    assert result.tables["swap/accuracy"]["commonest"].item() == 0.5


@pytest.mark.parametrize(
    ("columns", "rows", "votes"),
    [
        ("status,human", "1,x,y,a,j,error,a\n1,x,y,a,k,ok,a", 1),
        ("shown_first,annotator,human", "1,x,y,a,j,a,ann,a\n1,x,y,a,j,b,bob,a", 2),
        ("author", "1,x,y,a,j,x\n2,y,x,a,j,x", 0),
    ],
)
def test_votes_are_neither_lost_nor_made_up(tmp_path, columns, rows, votes):
    assert read(tmp_path / "log.csv", f"{HEAD},judge,{columns}\n{rows}\n").labels.height == votes


@pytest.mark.parametrize("heading", ["winner", None])
def test_a_vote_in_each_judges_own_file_counts_once(tmp_path, heading):
    for judge in ("gpt-4", "claude-3"):
        write(tmp_path / f"{judge}.csv", f"question,model_a,model_b,{heading or judge},human\n1,x,y,a,a\n")
    data = read_logs([tmp_path])
    assert (data.verdicts.height, data.labels.height) == (2, 1)


@pytest.mark.parametrize("first", ["question", "unused"])
def test_copies_that_differ_only_in_peoples_votes_hold_one_judges_verdicts(tmp_path, first):
    for name, vote in [("ann", "a"), ("bo", "b")]:
        rows = f"1,x,y,a,a\n2,x,y,b,{vote}\n3,x,y,a,\n"
        write(tmp_path / f"{name}.csv", f"{first},model_a,model_b,winner,human\n{rows}")
    data = read_logs([tmp_path])
    assert (data.verdicts.height, data.verdicts["judge"].n_unique()) == (3, 1)
    assert sorted(data.labels["question"]) == ["1", "1", "2", "2"]
    assert "used 5 of 6 rows" in data.notes[0]


@pytest.mark.parametrize("has_votes", [False, True])
def test_a_second_judge_on_pairs_with_no_question_does_not_narrow_the_interval(tmp_path, has_votes):
    pairs = pl.DataFrame({"model_a": "x", "model_b": "y", "winner": [*"aaab" * 50]})
    pairs = pairs.with_columns(human="winner") if has_votes else pairs
    both = pl.concat(pairs.with_columns(judge=pl.lit(name)) for name in ("gpt-4", "claude"))
    for judge in ("gpt-4", "claude"):
        pairs.write_csv(tmp_path / f"{judge}.csv")
    shifted = both.sample(fraction=1, shuffle=True, seed=0)[1:]  # in another order, and one row short
    for source in (pairs, both, shifted, tmp_path):
        # Wilson's interval for 150 of 200 is 68.6% to 80.5%. For 300 of 400 it would begin at 70.5%.
        assert re.search(r"at 75% \(6[89]% to 81%\)", benchproof.audit(source).answers[0])


def test_votes_that_are_repeated_beside_two_judges_who_disagree_do_not_narrow_the_interval():
    pairs = pl.DataFrame({"model_a": "x", "model_b": "y", "human": [*"aaab" * 50]})
    verdicts = {"gpt-4": [*"aabb" * 50], "claude": [*"bbaa" * 50]}
    both = pl.concat(pairs.with_columns(judge=pl.lit(j), winner=pl.Series(w)) for j, w in verdicts.items())
    assert re.search(r"at 75% \(6[89]% to 81%\)", benchproof.audit(both).answers[0])


def test_unnamed_votes_that_agree_by_chance_are_no_copies(tmp_path):
    for name, rows in {"a": "1,a 2,a 3,a 4,a", "b": "1,a 5,a", "c": "2,b 6,a", "copy": "3,a 4,a"}.items():
        lines = "".join(f"{row},x,y,human\n" for row in rows.split())
        write(tmp_path / f"{name}.csv", f"question,winner,model_a,model_b,judge\n{lines}")
    assert sorted(read_logs([tmp_path]).verdicts["question"]) == [*"11223456"]


@pytest.mark.parametrize("rater", ["gold", "human"])
def test_a_label_beside_several_seeds_counts_once(tmp_path, rater):
    data = read(tmp_path / "log.csv", f"{HEAD},seed,{rater}\n1,x,y,a,0,a\n1,x,y,b,1,a\n2,x,y,a,0,b\n")
    assert data.labels["score_a"].to_list() == [1, 0]


def test_one_corrected_gold_label_does_not_double_the_others(tmp_path):
    for judge, gold in [("gpt-4", "a"), ("claude", "b")]:
        write(tmp_path / f"{judge}.csv", f"{HEAD},gold\n1,x,y,a,a\n2,x,y,a,b\n3,x,y,b,{gold}\n")
    assert sorted(read_logs([tmp_path]).labels["question"]) == ["1", "2", "3", "3"]


def test_votes_that_each_judges_file_repeats_count_once_beside_others_that_disagree(tmp_path):
    for judge in ("gpt-4", "claude-3"):
        write(tmp_path / f"{judge}.csv", f"{HEAD},human\n1,x,y,a,a\n2,x,y,a,b\n3,x,y,a,\n")
    write(tmp_path / "more.csv", f"{HEAD},judge\n1,x,y,b,human\n")
    assert read_logs([tmp_path]).labels.height == 3
