"""Tables as pandas, MLflow, pydantic-evals and Phoenix save them."""

import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError
from sources.test_tools_own_figures import doubts, scores
from support.logs import fastchat_rows, write

MAPPING = {"item": "name", "score": "reward"}
ROWS = [{"name": f"q{n}", "reward": n % 4 > 0} for n in range(8)]


@pytest.mark.parametrize("folders", [("a", "b"), ("batch1", "batch2")])
def test_files_of_one_name_are_both_read(tmp_path, folders):
    files = [
        write(tmp_path / folder / "results.csv", f"item,score\n1,1\n2,{score}\n")
        for folder, score in zip(folders, (1, 0), strict=True)
    ]
    board = benchproof.audit(files).tables["scores/leaderboard"]
    assert [(model.partition("/")[0], score) for model, score in board["model", "score"].rows()] == [
        (folders[0], 1),
        (folders[1], 0.5),
    ]


def test_a_table_of_answers_may_stand_beside_one_of_scores(tmp_path):
    write(tmp_path / "a.csv", "item,score\n1,1\n2,1\n")
    write(tmp_path / "b.csv", "item,answer,target\n1,x,x\n2,x,y\n")
    assert scores(benchproof.audit(tmp_path)) == {"a": 1, "b": 0.5}


@pytest.mark.parametrize(
    "document",
    [
        {column: {str(n): row[column] for n, row in enumerate(ROWS)} for column in ROWS[0]},
        {"columns": [*ROWS[0]], "data": [[*row.values()] for row in ROWS]},
    ],
)
def test_json_may_be_laid_out_by_column(tmp_path, document):
    assert scores(benchproof.audit(write(tmp_path / "m.json", document), columns=MAPPING)) == {"m": 0.75}


def test_cases_that_crashed_are_missing_grades(tmp_path):
    report = {"cases": ROWS, "failures": [{"name": f"x{n}", "error_message": "Odd"} for n in range(12)]}
    result = benchproof.audit(write(tmp_path / "m.json", report), columns=MAPPING)
    assert "Of the 20 answers of m, 12 never got a grade" in doubts(result)[0]
    assert "keep their grades" not in str(result.notes)


def test_a_score_inside_a_cell_is_not_passed_over_for_exact_matching(tmp_path):
    graded = [repr({"name": "right", "score": float(row["reward"]), "metadata": {}}) for row in ROWS]
    table = pl.DataFrame(
        {"item": range(8), "answer": "It is 4, I think", "target": "4", "right_score": graded}
    )
    file = write(tmp_path / "m.csv", table.write_csv())
    with pytest.raises(StudyError, match=r"--columns score=right_score\.score"):
        benchproof.audit(file)
    assert scores(benchproof.audit(file, columns={"score": "right_score.score"})) == {"m": 0.75}


def test_a_pair_that_was_judged_again_in_both_orders_is_in_no_one_order(tmp_path):
    rows = fastchat_rows(["11"] * 30)
    failed = [row | {"g2_winner": "error"} for row in rows[:10]]
    battles = benchproof.audit(write(tmp_path / "j_pair.jsonl", failed + rows)).tables["swap/battles"]
    assert battles["shown_first"].value_counts()["count"].to_list() == [30, 30]


def test_appended_answers_are_numbered_in_turn_and_cannot_pass_the_gate_unseen(tmp_path):
    def ratings(model, score):
        about = {"model": model, "judge": ["j", "single-v1"], "score": score}
        return [about | {"question_id": n, "user_prompt": f"{n} {score}"} for n in range(20)]

    first = ratings("a", 7) + ratings("b", 5)
    old = write(tmp_path / "old/j_single.jsonl", first)
    for score in (2, 3, 4):
        new = write(tmp_path / "new/j_single.jsonl", first + ratings("b", score))
        assert scores(benchproof.audit(new)) == {"a": 7, "b (answers 1)": 5, "b (answers 2)": score}
    with pytest.raises(StudyError, match="b has several sets of answers"):
        benchproof.compare(old, new)
