import csv
import io
import json

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import StudyError
from benchproof.core.schemas import Schema
from benchproof.files.reader import read_rows
from benchproof.files.rows import refuse_duplicates
from benchproof.files.tables import load_table, write_table

ROWS = [["café", 'He said "no",\nthen; left', "4.5"], ["007", "=1+1", "3"]]


def read(path):
    rows = read_rows(path, ["model", "response_a", "score"])
    refuse_duplicates(rows, ["model"])
    return [[row.name("model"), row["response_a"], row.number("score", 1, 5)] for row in rows]


EXPECTED = [[model, text, float(score)] for model, text, score in ROWS]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_spreadsheets_save_it(tmp_path, separator, encoding):
    text = io.StringIO()
    rows = [
        [model, answer, score.replace(".", "," if separator == ";" else ".")] for model, answer, score in ROWS
    ]
    above = [["My results, March"], [], [" Model", "Response A", "SCORE", ""]]
    csv.writer(text, delimiter=separator).writerows([*above, rows[0], ["", "", ""], rows[1], []])
    (path := tmp_path / "table.csv").write_bytes(text.getvalue().encode(encoding))
    assert read(path) == EXPECTED


def test_a_workbook_and_json_lines_give_the_same_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the first sheet"])
    sheet = book.create_sheet("data")
    for row in [["Title"], ["model", "response_a", "score"], *EXPECTED]:
        sheet.append(row)
    sheet["B4"].data_type = "s"
    book.save(tmp_path / "table.xlsx")
    lines = [json.dumps(dict(zip(["Model", "response_a", "score"], row, strict=True))) for row in EXPECTED]
    (tmp_path / "table.jsonl").write_text("\n\n".join(lines))
    assert read(tmp_path / "table.xlsx") == read(tmp_path / "table.jsonl") == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "model,response_a,score\na,x,9", "row 2: score is 9, outside the range 1 to 5"),
        ("t.csv", "model,response_a,score\na,x,good", "row 2: score is 'good', which is not a number"),
        ("t.csv", "model,response_a,score\na,x,1\nA ,y,2", "row 3: it is a duplicate of row 2"),
        ("t.csv", "model,response_a,score\n,x,1", "row 2: model is empty"),
        ("t.csv", "model,response_a,score\na,x,y,1", "row 2: it has 4 cells under 3 headings"),
        ("t.csv", 'model,response_a,score\na,"x,1\nb,y,2', "line 2: a double quote"),
        ("t.csv", "model,response_a,score,Score\na,x,1,2", "the column score stands twice"),
        ("t.csv", "model,answer,score\na,x,1", "Missing: response_a"),
        ("t.csv", "model,response_a,score\n", "no rows"),
        ("t.jsonl", '{"model": "a"', "line 1: it is not JSON"),
        ("t.xlsx", "not a workbook", "cannot be read as a workbook"),
    ],
)
def test_a_fault_names_the_file_the_place_and_the_cause(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(StudyError, match=f"{name}.*{message}"):
        read(path)


@given(st.lists(st.text("=+-@' \t\r\na1,\"") | st.text(), min_size=1, max_size=5))
def test_written_text_comes_back_whole_and_is_never_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, pl.DataFrame({"n": range(len(texts)), "text": texts}), None, simulated=False)
    assert (
        load_table(path, Schema("written", "text", {"n": "count", "text": "text"}))["text"].to_list() == texts
    )
    with path.open(newline="", encoding="utf-8") as file:
        for _, cell in csv.reader(file):
            assert not cell.lstrip().startswith(("=", "+", "-", "@")) or cell.lstrip("+-").isdigit()
