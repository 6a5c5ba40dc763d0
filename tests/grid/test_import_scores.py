"""A user's table of scores: the forms that are read, and the faults that are named."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import StudyError
from benchproof.grid.import_scores import import_scores

HEADER = "model,animal,vehicle,sample,score\n"
ROWS = "a,pelican,bicycle,0,4.5\na,otter,boat,0,3\n"


def imported(folder, text, name="table.csv", animals=(), scale=(1, 5)):
    (folder / name).write_text(text, encoding="utf-8")
    factors = [
        {"name": "animal", "target": "pelican", "levels": list(animals)},
        {"name": "vehicle", "target": "bicycle", "levels": []},
    ]
    return import_scores(folder / name, folder / "notes.json", factors, scale)["scores"]


@pytest.mark.parametrize(
    "text",
    [
        "Mine\nModel;Animal;Vehicle;Sample;Overall\na; Pelican ;BICYCLE;0,0;4,5\n;;\na;otter;boat;00;3\n",
        "vehicle\tscore\tanimal\tmodel\nbicycle\t4.5\tpelican\ta\nboat\t3\totter\tA\n",
        "model,animal,vehicle,sample,status,score\na,pelican,bicycle,first,OK,4.5\na,otter,boat,First,,3\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    clean = imported(tmp_path, HEADER + ROWS)
    assert clean["model", "animal", "sample", "status", "score"].rows() == [
        ("a", "pelican", 0, "ok", 4.5),
        ("a", "otter", 0, "ok", 3),
    ]
    assert imported(tmp_path, text).equals(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS + "A,Otter,boat,0.0,2\n", "row 4: it is a duplicate of row 3"),
        (HEADER + ROWS + "a,\uff4ftter,boat,0,2\n", "row 4: it is a duplicate of row 3"),
        (HEADER + ROWS + "a,otter,boat,1,45\n", "row 4: score is 45, outside the range 1 to 5.*grid.scale"),
        (HEADER + ROWS + "a,otter,boat,1,good\n", "row 4: score is 'good', which is not a number"),
        (HEADER + ROWS + "a,otter,boat,,4\n", "row 4: sample is empty"),
        (HEADER + ROWS + "Average,,,,3.75\n", "row 4: animal is empty"),
        (
            HEADER + ROWS.replace("pelican", "pelicans"),
            "no row has the animal 'pelican'.*'pelicans', in row 2",
        ),
        ("model,animal,score\na,pelican,4\n", "Missing: vehicle"),
        ("model,animal,vehicle,judge,score\na,pelican,bicycle,j,4\na,cat,boat,,4\n", "row 3: judge is empty"),
    ],
)
def test_a_fault_names_its_row_and_cause(tmp_path, text, message):
    with pytest.raises(StudyError, match=f"table.csv.*{message}"):
        imported(tmp_path, text)


def test_a_level_that_the_config_does_not_list_is_refused(tmp_path):
    with pytest.raises(StudyError, match="row 3: the animal 'otter' is not among the levels"):
        imported(tmp_path, HEADER + ROWS, animals=["pelican", "cat"])


def test_another_scale_admits_its_own_scores(tmp_path):
    assert imported(tmp_path, HEADER + "a,pelican,bicycle,0,87\n", scale=(0, 100))["score"].to_list() == [87]


def test_a_failed_drawing_is_a_row_with_a_status_and_no_score(tmp_path):
    ends = [
        "ok,true,4",
        "cut_off,,0",
        ",False,1",
        ",,NA",
        "done,,2",
        "timeout,,-1",
        "Cut off,,3",
        "HTTP error,,3",
    ]
    text = "model,animal,vehicle,status,rendered,score\n" + "".join(f"a,pelican,bicycle,{e}\n" for e in ends)
    assert imported(tmp_path, text)["sample", "status", "score"].rows() == [
        (0, "ok", 4),
        (1, "cut_off", None),
        (2, "not_rendered", None),
        (3, "no_score", None),
        (4, "ok", 2),
        (5, "timeout", None),
        (6, "ok", 3),
        (7, "error", None),
    ]


def test_each_judge_counts_the_samples_afresh(tmp_path):
    text = "model,animal,vehicle,judge,score\n" + "".join(f"a,pelican,bicycle,{j},4\n" for j in "xyxy")
    assert imported(tmp_path, text)["judge", "sample"].rows() == [("x", 0), ("y", 0), ("x", 1), ("y", 1)]


@pytest.mark.parametrize(
    "elements",
    [["sun", "red scarf"], "['sun', 'red scarf']", "[sun, red scarf]", "sun;red scarf", "sun, red scarf"],
)
def test_lists_are_read_in_their_usual_spellings(tmp_path, elements):
    record = {"model": "a", "animal": "pelican", "vehicle": "bicycle", "score": 4, "feat_elements": elements}
    assert imported(tmp_path, json.dumps(record), "table.jsonl")["feat_elements"][0] == "sun; red scarf"


def test_a_feature_that_says_none_is_an_answer_and_an_empty_one_is_not(tmp_path):
    lines = [f"a,pelican,bicycle,4,{seen}\n" for seen in ("Bicycle.", "None", "N/A", "")]
    scores = imported(tmp_path, "model,animal,vehicle,score,feat_vehicle\n" + "".join(lines))
    assert scores["feat_vehicle"].to_list() == ["bicycle", "none", None, None]


@given(st.text(min_size=1), st.text("[]{}'\",;\\ud8 1"))
def test_any_text_is_kept_or_refused_with_a_cause(tmp_path_factory, model, elements):
    record = {"model": model, "animal": "pelican", "vehicle": "bicycle", "score": 4}
    line = json.dumps(record | {"feat_elements": f"[{elements}]"})
    if name := " ".join(model.split()):
        assert imported(tmp_path_factory.mktemp("table"), line, "table.jsonl")["model"].to_list() == [name]
    else:
        with pytest.raises(StudyError, match="line 1: model is empty"):
            imported(tmp_path_factory.mktemp("table"), line, "table.jsonl")


def test_ratings_that_cannot_be_paired_are_refused(tmp_path):
    rows = [f"m,pelican,bicycle,{judge},3" for judge in "aab"]
    with pytest.raises(StudyError, match="Add a column `sample`"):
        imported(tmp_path, "\n".join(["model,animal,vehicle,judge,score", *rows]))


def test_a_failed_drawing_with_no_judge_is_no_second_judge(tmp_path):
    rows = ["m,pelican,bicycle,a,3,true", "m,pelican,bicycle,a,4,true", "m,pelican,bicycle,,,false"]
    table = imported(tmp_path, "\n".join(["model,animal,vehicle,judge,score,rendered", *rows]))
    assert sorted(table["score"].drop_nulls()) == [3, 4]


def test_a_failed_call_has_no_score_and_unused_columns_are_named(tmp_path):
    rows = ["a,pelican,bicycle,4,,1", "a,otter,boat,0,RateLimitError: slow down,2", "a,otter,car,2,Oops,3"]
    scores = imported(tmp_path, "\n".join(["model,animal,vehicle,score,Error,seed", *rows]))
    assert scores["status", "score"].rows() == [("ok", 4), ("error", None), ("ok", 2)]
    unused, unknown = json.loads((tmp_path / "notes.json").read_text())
    assert unused == "Columns of table.csv that were not used: seed."
    assert "is 'Oops' or the like keep their grades (1 in all)" in unknown
