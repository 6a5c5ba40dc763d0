"""Which of an export's columns say that an answer is right, where their headings leave that in doubt."""

import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError
from support.logs import write


def scores_in(tmp_path, text, **options):
    result = benchproof.audit(write(tmp_path / "t.csv", text), **options)
    return dict(result.tables["scores/leaderboard"]["model", "score"].rows())


def test_a_classifiers_label_is_its_target():
    truth, said = [0, 1] * 50, [0, 1] * 40 + [1, 0] * 10
    table = pl.DataFrame({"id": range(100), "label": truth, "prediction": said})
    result = benchproof.audit(table.with_columns(correct=pl.col("label") == pl.col("prediction")))
    assert result.tables["scores/leaderboard"]["method", "score"].rows() == [("raw", 0.8)]
    assert "label is read as the target" in " ".join(result.notes)


@pytest.mark.parametrize("classes", [(0, 1), ("negative", "positive")])
def test_a_classifiers_confidence_is_not_taken_for_its_score(classes):
    truth, said = ([classes[n] for n in each] for each in ([0, 1, 1, 0], [0, 1, 1, 1]))
    table = pl.DataFrame({"id": range(4), "label": truth, "prediction": said, "score": [0.9, 0.8, 0.9, 0.6]})
    with pytest.raises(StudyError, match="score may be a confidence"):
        benchproof.audit(table)
    assert "scores 75.0%" in benchproof.audit(table.rename({"score": "confidence"})).answers[0]
    if classes == (0, 1):
        assert "scores 80.0%" in benchproof.audit(table, columns={"label": "label"}).answers[0]


def predicted(**columns):
    """Of 40 items, half of each class, the first 30 are right."""
    truth = [n % 2 for n in range(40)]
    said = [str(each if n < 30 else 1 - each) for n, each in enumerate(truth)]
    return pl.DataFrame({"id": range(40), "label": truth, "prediction": said}).with_columns(**columns)


def test_one_answer_that_is_no_class_does_not_make_a_confidence_a_grade():
    odd = pl.when(pl.col("id") == 39).then(pl.lit("I cannot say")).otherwise("prediction")
    with pytest.raises(StudyError, match="score may be a confidence"):
        benchproof.audit(predicted(prediction=odd, score=0.5 + pl.col("id") / 100))


def test_a_confidence_is_seen_among_more_classes_than_items():
    table = pl.DataFrame({"id": range(40), "target": range(40), "prediction": [*range(20), *range(80, 100)]})
    with pytest.raises(StudyError, match="score may be a confidence"):
        benchproof.audit(table.with_columns(score=1 - pl.col("id") / 100))


@pytest.mark.parametrize(
    "change", [{}, {"judge": pl.lit("gpt")}, {"label": pl.when(pl.col("id") != 35).then("label")}]
)
def test_classes_are_not_peoples_grades_where_the_grader_passed_one_wrong_answer(change):
    table = predicted(score=pl.col("id") < 31, **change)
    with pytest.raises(StudyError, match="--columns target=label"):
        benchproof.audit(table)
    board = benchproof.audit(table, columns={"target": "label"}).tables["scores/leaderboard"]
    assert board["method", "score"].rows() == [("raw", 31 / 40)]


@pytest.mark.parametrize("words", [("0", "1"), ("fail", "pass")])
def test_peoples_grades_may_be_spelt_as_the_answers_are(words):
    grades = pl.Series([words[n < 31] for n in range(40)])
    board = benchproof.audit(predicted(score=grades, label=pl.col("id") < 30)).tables["scores/leaderboard"]
    assert board["method", "score"].rows() == [("raw", 0.775), ("labelled", 0.75)]


@pytest.mark.parametrize(("used", "rival"), [("score", "correct"), ("correct", "passed")])
def test_two_columns_that_order_the_answers_differently_need_a_choice(tmp_path, used, rival):
    text = f"id,{used.title()},{rival.title()}\n1,0.9,true\n2,0.6,true\n3,0.9,false\n4,0.8,true"
    with pytest.raises(StudyError, match=f"row 3: .* --columns score={rival}, or --columns score={used}"):
        scores_in(tmp_path, text)
    assert scores_in(tmp_path, text, columns={"score": rival}) == {"t": 0.75}
    assert scores_in(tmp_path, text, columns={"score": used}) == {"t": 0.8}


def test_a_key_that_is_headed_correct_can_be_read_either_way(tmp_path):
    text = "id,answer,correct\n1,1,1\n2,0,0\n3,0,0\n4,1,0"
    assert scores_in(tmp_path, text, columns={"target": "correct"}) == {"t": 0.75}
    assert scores_in(tmp_path, text, columns={"score": "correct"}) == {"t": 0.25}


def test_an_error_that_keeps_its_score_is_named_without_its_key(tmp_path):
    text = f"id,score,error\n1,1,None\n2,0,**RateLimitError**\n3,0,bad key sk-{'a1B2' * 12}\n4,0,oops"
    notes = " ".join(benchproof.audit(write(tmp_path / "t.csv", text)).notes)
    assert "is 'bad key [hidden]' or the like keep their grades (2 in all)" in notes


def test_a_timeout_may_be_the_models_own_so_it_keeps_its_score_and_is_named(tmp_path):
    text = "id,score,status\n1,1,ok\n2,0,wrong\n3,0,Timed out\n4,0,timeout"
    assert scores_in(tmp_path, text) == {"t": 0.25}
    notes = " ".join(benchproof.audit(write(tmp_path / "t.csv", text)).notes)
    assert "is 'Timed out' or the like keep their grades (2 in all)" in notes


def classified(models, heading):
    """Half of the items are of each class, and a model is as good on both."""
    rows = [(model, n, n % 2, n < right) for model, right in models.items() for n in range(40)]
    return pl.DataFrame(rows, ["model", "id", "label", heading], orient="row")


@pytest.mark.parametrize(("models", "heading"), [({"x": 30}, "correct"), ({"x": 30, "y": 20}, "score")])
def test_a_datasets_classes_are_not_taken_for_peoples_grades(models, heading):
    table = classified(models, heading)
    with pytest.raises(StudyError, match="--columns target=label"):
        benchproof.audit(table)
    board = benchproof.audit(table, columns={"target": "label"}).tables["scores/leaderboard"]
    assert dict(board["model", "score"].rows()) == {model: right / 40 for model, right in models.items()}


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        ({}, {"label": "label"}),
        ({"judge": pl.lit("coin")}, None),
        ({"label": pl.when(pl.col("id") > 5).then("label")}, None),
        ({"label": pl.col("id") < 28}, None),
    ],
)
def test_labels_that_are_peoples_grades_are_still_read(change, columns):
    result = benchproof.audit(classified({"x": 30}, "correct").with_columns(**change), columns=columns)
    assert "labelled" in result.tables["scores/leaderboard"]["method"]


@pytest.mark.parametrize(
    "text",
    [
        "id,label,pred\n1,1,1\n2,0,0\n3,0,0\n4,0,1",
        "id,y_true,y_pred\n1,1,1\n2,0,0\n3,0,0\n4,0,1",
        "id,target,prediction\n1,1,1.0\n2,0,0.0\n3,2,2.0\n4,0,1.0",
        "id,target,prediction\n1,1,True\n2,0,False\n3,0,False\n4,0,True",
        "id,trial,answer,response\n1,1,4,4\n1,2,4,4\n2,1,7,7\n2,2,7,8",
        "id,score,passed\n1,1,true\n2,1,true\n3,0.5,true\n4,0.5,false",
        "id,task,score,passed\n1,a,0.8,true\n2,a,0.7,true\n1,b,0.7,false\n2,b,0.8,false",
        "id,score\n1,4\n2,-1\n3,0\n4,0",
        "id,score,correct\n1,1,I\n2,1,A\n3,1,B\n4,0,C",
        "id,target,answer,score\n1,1,1,1\n2,3,3,1\n3,2,1,0.5\n4,2,3,0.5",
        "id,answer,correct\n1,yes,true\n2,no,true\n3,no,true\n4,yes,false",
        "id,score,Error\n1,1,\n2,1,\n3,1,\n4,0,SyntaxError: bad\n5,0,openai.RateLimitError: slow down",
        "id,status,score,exception\n1,ok,1,\n2,ok,1,\n3,ok,1,\n4,cut off,,\n5,failed,0,APIConnectionError",
        "id,score,error\n1,1,\n2,1,\n3,1,\n4,0,\n5,0,Error code: 529\n6,0,Request timed out.",
        "id,score,error\n1,1,\n2,1,\n3,1,\n4,0,the tool call failed\n5,0,Error: rate limit exceeded",
        "id,score,error\n1,1,0\n2,1,3\n3,1,1\n4,0,450",
        "id,status,score\n1,200,1\n2,200,1\n3,200,1\n4,200,0\n5,429,0",
        "question,prompt,score\na,cot,1\nb,cot,1\nc,cot,1\nd,plain,0",
        "id,status,score\n1,ok,1\n2,OK,1\n3,passed,1\n4,failed,0\n5,API Error,0",
        "id,status,score\n1,ok,1\n2,ok,1\n3,ok,1\n4,cut off,",
        "id,status,score\n1,OK,1\n2,OK,1\n3,OK,1\n4,SyntaxError,0\n5,error,0",
    ],
)
def test_three_of_four_are_right_however_an_export_says_so(tmp_path, text):
    assert scores_in(tmp_path, text) == {"t": 0.75}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("id,model,response,answer,gold\n1,x,It is 4,4,4\n1,y,It is 5,5,4", "target=gold"),
        ("id,response,answer,correct_answer\n1,It is 4,4,4\n2,It is 5,5,4", "target=correct_answer"),
        ("id,response,answer\n1,It is 4,4\n2,It is 5,6", "target=answer"),
        ("id,answer,correct\n1,yes,yes\n2,no,no\n3,no,yes", "target=correct"),
        ("id,answer,correct\n1,A,A\n2,B,B\n3,B,C", "target=correct"),
        ("id,target,prediction,score\n1,cat,cat,0.7\n2,dog,cat,0.9", "score=score"),
        ("id,target,prediction,score\n1,cat,cat,0.9\n2,dog,dog,0.8\n3,dog,cat,0.6", "score=score"),
        ("id,answer,label\n1,18,1\n2,1,1\n3,40,0", "score=COLUMN"),
    ],
)
def test_a_column_that_may_not_hold_the_right_answers_is_not_taken_for_them(tmp_path, text, advice):
    with pytest.raises(StudyError, match=f"--columns {advice}"):
        scores_in(tmp_path, text)


@pytest.mark.parametrize(("answer", "target"), [("(B)", "B"), ("B", "1"), ("yes", "true"), ("0.93", "1")])
def test_answers_that_are_written_unlike_their_targets_do_not_score_zero(tmp_path, answer, target):
    text = "id,prediction,target\n" + "\n".join(f"{n},{answer},{target}" for n in range(20))
    with pytest.raises(StudyError, match=r"row 2: the answer is .* Almost no answer equals its target"):
        scores_in(tmp_path, text)
    assert scores_in(tmp_path, text, columns={"judge": "'exact'"}) == {"t": 0}


def test_a_model_may_get_every_sum_wrong():
    result = benchproof.audit(pl.DataFrame({"id": range(30), "answer": range(30), "target": range(1, 31)}))
    assert "scores 0.0%" in result.answers[0]
    assert "an answer counts as right if it states exactly its target" in " ".join(result.notes)


def test_an_exact_match_that_fails_one_models_style_is_reported():
    table = pl.DataFrame({"id": range(40), "target": "B", "model": "x", "answer": "B"})
    result = benchproof.audit(pl.concat([table, table.with_columns(model=pl.lit("y"), answer=pl.lit("(B)"))]))
    assert [each.outcome for each in result.verdicts if "40 of 40 answers by y" in each.sentence] == ["open"]


def asked_twice(heading, trials=1):
    """The first half of the rows are right, and `heading` tells the halves apart."""
    rows = [(f"question {n}", side, int(side == "x")) for side in "xy" for n in [*range(20)] * trials]
    return pl.DataFrame(rows, ["prompt", heading, "score"], orient="row")


@pytest.mark.parametrize(
    "table", [asked_twice("arm"), asked_twice("arm", 3), asked_twice("System").with_row_index("id")]
)
def test_two_models_under_an_unknown_heading_are_not_pooled(table):
    heading = table.columns[-2]
    with pytest.raises(StudyError, match=f"--columns model={heading}"):
        benchproof.audit(table)
    board = benchproof.audit(table, columns={"model": heading}).tables["scores/leaderboard"]
    assert board["model", "score"].rows() == [("x", 1), ("y", 0)]


@pytest.mark.parametrize(
    "table",
    [
        asked_twice("seed"),
        asked_twice("seed").with_row_index("latency"),
        asked_twice("picture").with_row_index("id"),
        asked_twice("seed").with_row_index("id").with_columns(prompt=pl.lit("Name it."), model_output="id"),
    ],
)
def test_trials_and_items_may_share_a_prompt(table):
    assert benchproof.audit(table).tables["scores/leaderboard"]["score"].to_list() == [0.5]


def test_zeros_and_ones_in_a_column_for_each_model_are_scores_unless_they_could_be_classes(tmp_path):
    table = "id,{},x,y\n1,1,1,0\n2,{},1,1\n3,0,1,0\n4,0,0,0".format
    assert scores_in(tmp_path, table("target", 3)) == {"x": 0.75, "y": 0.25}
    with pytest.raises(StudyError, match=r"--columns answer=x\+y, or --columns score=x\+y"):
        scores_in(tmp_path, table("target", 0))
    with pytest.raises(StudyError, match=r"--columns target=label,answer=x\+y"):
        scores_in(tmp_path, table("label", 0))
    columns = {"target": "label", "answer": "x+y"}
    assert scores_in(tmp_path, table("label", 0), columns=columns) == {"x": 0.5, "y": 0.5}
