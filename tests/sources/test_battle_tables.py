"""Who won, who said so, and which pair it was, where a plain table could be read in two ways."""

import pytest

import benchproof
from benchproof.core.errors import StudyError
from benchproof.core.families import are_related
from benchproof.sources.read import read_logs
from support.logs import read, said, write

HEAD = "question,model_a,model_b,winner"


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        ("1,model_2,model_1,model_1\n2,model_3,model_1,model_3", [0, 1]),
        ("1,Model B,Model A,Model A\n2,Model C,Model A,Model C", [0, 1]),
        ("1,B,A,A\n2,C,A,C", [0, 1]),
        ("1,model_2,model_1,model_1\n2,x,y,model_2", [1, 0]),
        ("1,B,A,a\n2,A,B,b", [1, 0]),
    ],
)
def test_a_model_whose_name_is_also_a_side(tmp_path, rows, scores):
    assert read(tmp_path / "log.csv", f"{HEAD}\n{rows}\n").verdicts["score_a"].to_list() == scores


@pytest.mark.parametrize("column", ["winner", "shown_first"])
def test_a_name_that_may_as_well_be_a_side_is_refused(tmp_path, column):
    cells = "model_1,a" if column == "winner" else "a,model_1"
    with pytest.raises(StudyError, match=rf"log\.csv: {column} holds 'model_1', which is ambiguous"):
        read(tmp_path / "log.csv", f"{HEAD},shown_first\n1,model_2,model_1,{cells}\n")


@pytest.mark.parametrize(
    ("labels", "raters"),
    [
        (f"{HEAD},human\n1,x,y,a,b", ["human"]),
        (f"{HEAD},gold\n1,x,y,b,b", ["labels", "gold"]),
        (f"{HEAD},rater\n1,x,y,b,alice\n1,x,y,b,annotator 2\n1,x,y,b,", ["alice", "annotator 2", "labels"]),
        (f"{HEAD},Labeller\n1,x,y,b,A\n1,x,y,b,B", ["A", "B"]),
        (f"{HEAD},rater\n1,x,y,b,expert_1\n1,x,y,a,gpt-4o\n1,x,y,a,log", ["expert_1"]),
        (f"{HEAD},rater\n1,x,y,b,human\n1,x,y,a,our reward model", ["human"]),
    ],
)
def test_labels_are_all_the_peoples_and_none_of_a_judges(tmp_path, labels, raters):
    write(tmp_path / "log.csv", f"{HEAD}\n1,x,y,a\n")
    write(tmp_path / "labels.csv", f"{labels}\n")
    data = read_logs([tmp_path / "log.csv"], tmp_path / "labels.csv")
    assert data.labels["rater", "score_a"].rows() == [(rater, 0) for rater in raters]
    assert ("taken as a judge's" in said(data)) == (",y,a," in labels)


def test_several_pairs_of_answers_to_one_question_stay_apart(tmp_path):
    rows = [
        f"{question},x,y,{winner},x says {sample},y says {sample},{winner}"
        for question in range(40)
        for sample, winner in enumerate("ab")
    ]
    write(log := tmp_path / "log.csv", "\n".join([f"{HEAD},response_a,response_b,human", *rows]))
    assert benchproof.audit(log).tables["swap/accuracy"]["labelled", "accuracy"].row(0) == (80, 1)
    write(tmp_path / "labels.csv", f"{HEAD}\n0,x,y,b\n")
    data = read_logs([log], tmp_path / "labels.csv")
    assert data.labels["turn"].item() not in data.verdicts["turn"]
    assert "add that column to the log and to the labels" in said(data)


def test_a_pair_of_answers_is_known_by_its_texts_in_either_order_and_for_any_judge(tmp_path):
    rows = ["1,x,y,b,j,,why", "1,y,x,a,j,why,", "1,x,y,a,k,one,two", "1,x,y,a,k,,why"]
    data = read(tmp_path / "log.csv", "\n".join([f"{HEAD},judge,response_a,response_b", *rows]))
    assert data.verdicts["turn"].to_list() == [1, 1, 2, 1]
    data = read(tmp_path / "log.csv", "\n".join([f"{HEAD},judge,response_a,response_b", *rows[1:3]]))
    assert data.verdicts["turn"].to_list() == [1, 2]


def test_a_cluster_that_only_a_skipped_row_has_is_as_good_as_none(tmp_path):
    bare = read(tmp_path / "log.csv", f"{HEAD}\n1,x,y,a\n2,x,y,b\n")
    empty = read(tmp_path / "log.csv", f"{HEAD},cluster\n1,x,y,a,\n2,x,y,b,\n3,x,,a,one\n")
    assert empty.verdicts.schema == bare.verdicts.schema
    assert empty.verdicts.equals(bare.verdicts)


def test_rows_with_no_question_are_not_said_to_stand_alone_where_they_share_a_cluster(tmp_path):
    data = read(tmp_path / "log.csv", "model_a,model_b,winner,cluster\nx,y,a,one\nx,y,b,one\n")
    assert "unless rows share a cluster" in said(data)


def test_a_bare_number_does_not_say_which_answer_was_shown_first(tmp_path):
    with pytest.raises(StudyError, match="shown_first is '1'"):
        read(tmp_path / "log.csv", f"{HEAD},shown_first\n1,x,y,a,1\n")


def test_a_copy_of_the_log_with_votes_under_an_unknown_heading_does_not_label_itself(tmp_path):
    write(tmp_path / "log.csv", f"{HEAD}\n1,x,y,a\n")
    write(tmp_path / "labels.csv", f"{HEAD},ground_truth\n1,x,y,a,b\n")
    with pytest.raises(StudyError, match="both winner and ground_truth hold verdicts"):
        read_logs([tmp_path / "log.csv"], tmp_path / "labels.csv")


def table_with(winners, head=HEAD):
    return "\n".join([head, *(f"{n},x,y,{winner}" for n, winner in enumerate(winners))])


@pytest.mark.parametrize(
    ("winners", "message"),
    [
        (["x", "y-chat"] * 5, "row 3: winner is 'y-chat'"),
        (["A", "B is better"] * 5, "row 3: winner is 'B is better'"),
        (["tie", *["win", "lose"] * 5], "row 3: winner is 'win'"),
        (["1", "2", "3"], "winner holds 1, 2 and 3, which is ambiguous"),
    ],
)
def test_a_sides_wins_are_not_taken_for_failed_verdicts(tmp_path, winners, message):
    with pytest.raises(StudyError, match=message):
        read(tmp_path / "log.csv", table_with(winners))


@pytest.mark.parametrize(
    "winners", [["a", "b", "no idea"], ["a", "a", "parse error"], ["x", "x", "N/A"], ["1.0", "2.0", ""]]
)
def test_a_judge_may_fail_often(tmp_path, winners):
    assert read(tmp_path / "log.csv", table_with(winners * 5)).verdicts["score_a"].null_count() == 5


@pytest.mark.parametrize(("column", "cell"), [("status", "error"), ("Error", "RateLimitError: slow down")])
def test_the_tie_that_a_script_gave_a_failed_call_is_no_verdict(tmp_path, column, cell):
    data = read(tmp_path / "log.csv", table_with(["a,", "tie,", f"tie,{cell}"], f"{HEAD},{column}"))
    assert data.verdicts["score_a", "status"].rows() == [(1, "ok"), (0.5, "ok"), (None, "unread")]


@pytest.mark.parametrize(("column", "cell"), [("rejected", "b"), ("Position", "left"), ("order", "ba")])
def test_a_column_of_sides_need_not_be_a_judge(tmp_path, column, cell):
    data = read(tmp_path / "log.csv", table_with([f"a,{cell}"], f"question,model_a,model_b,gpt,{column}"))
    assert data.verdicts["judge"].to_list() == ["gpt"]
    assert f"Columns not used: {column}." in data.notes


def test_a_tally_is_not_read_as_one_verdict_a_row(tmp_path):
    with pytest.raises(StudyError, match="Give each verdict a row of its own"):
        read(tmp_path / "log.csv", "model_a,model_b,winner,Count\nx,y,a,140\nx,y,b,60")


@pytest.mark.parametrize("word", ["unknown", "fail"])
def test_a_label_that_cannot_be_read_is_refused(tmp_path, word):
    log = write(tmp_path / "log.csv", table_with("ab"))
    with pytest.raises(StudyError, match=f"row 3: winner is '{word}'"):
        read_logs([log], write(tmp_path / "labels.csv", table_with(["a", word])))


@pytest.mark.parametrize(
    ("heading", "judges"), [("Evaluator", ["p", "q"]), ("criterion", ["log (p)", "log (q)"])]
)
def test_two_judges_or_criteria_are_not_pooled(tmp_path, heading, judges):
    data = read(tmp_path / "log.csv", f"{HEAD},{heading}\n1,x,y,a,p\n1,x,y,b,q\n")
    assert data.verdicts["judge"].to_list() == judges


def test_a_side_is_ambiguous_in_a_row_that_is_marked_as_swapped(tmp_path):
    with pytest.raises(StudyError, match=r"row 3: it is marked Swapped"):
        read(tmp_path / "log.csv", f"{HEAD},Swapped\n1,x,y,a,False\n1,x,y,b,True\n")


@pytest.mark.parametrize(("rows", "scores"), [("x,0\n1,x,y,x", [1, 1]), ("a,0\n1,y,x,b", [1, 0])])
def test_a_swapped_row_is_clear_if_it_names_the_winner_or_swaps_the_models(tmp_path, rows, scores):
    data = read(tmp_path / "log.csv", f"{HEAD},swapped\n1,x,y,{rows},1\n")
    assert data.verdicts["score_a"].to_list() == scores


def test_a_column_headed_judge_may_hold_its_verdicts(tmp_path):
    data = read(tmp_path / "log.csv", "question,model_a,model_b,judge,human\n1,x,y,a,b\n")
    assert (data.verdicts["score_a"].item(), data.labels["score_a"].item()) == (1, 0)


@pytest.mark.parametrize(
    ("columns", "cells", "score"),
    [
        ("winner", "[[C]]", 0.5),
        ("winner", "No preference", 0.5),
        ("winner_model_a,winner_model_b,winner_tie", "0.0,1.0,0.0", 0),
        ("first,choice", "a,b", 0),
    ],
)
def test_other_ways_to_write_a_verdict(tmp_path, columns, cells, score):
    lines = [f"question,model_a,model_b,{columns}", *(f"{n},x,y,{cells}" for n in range(5))]
    assert read(tmp_path / "log.csv", "\n".join(lines)).verdicts["score_a"].to_list() == [score] * 5


def test_a_file_named_after_its_matchup_is_no_relative_of_either_model():
    assert [are_related(judge, "llama-3", {}) for judge in ("llama-3_vs_ours", "llama-3-70b")] == [
        False,
        True,
    ]


def test_two_scores_with_no_winner_must_be_shares_of_one_win(tmp_path):
    header = "question,model_a,model_b,score_a,score_b\n"
    shares = read(tmp_path / "t.csv", header + "1,x,y,0.75,0.25\n2,x,y,0,1\n")
    assert shares.battles["score_a"].to_list() == [0.75, 0]
    with pytest.raises(StudyError, match="they may be ratings"):
        read(tmp_path / "t.csv", header + "1,x,y,1,1\n2,x,y,0,1\n")
