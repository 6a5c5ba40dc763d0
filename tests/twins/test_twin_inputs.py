import json

import polars as pl
import pytest

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError
from benchproof.core.records import write_json
from benchproof.grid.collect import collect_drawings
from benchproof.grid.import_scores import import_twin_scores
from benchproof.runtime.config import validate

ITEMS = "family,item,famous,prompt,target,control_for\nsum,a,true,1+1?,2,\nsum,b,false,1+2?,3,\n"
SCORES = "model,family,item,famous,score\nm,sum,a,true,1\nm,sum,a,true,0\nm,sum,b,false,0\n"
FACTORS = [{"name": "letter", "target": "r"}, {"name": "word", "target": "berry"}]


@pytest.fixture
def grid(tmp_path):
    def checked(table=ITEMS, **settings):
        (tmp_path / "items.csv").write_text(table)
        usual = {"design": "twins", "task": "text", "items": tmp_path / "items.csv", "grader": "number"}
        return validate({"grid": usual | {"models": ["simulated:a"]} | settings}).grid

    return checked


@pytest.fixture
def imported(tmp_path):
    def read(table):
        (tmp_path / "scores.csv").write_text(table)
        scores = import_twin_scores(tmp_path / "scores.csv", tmp_path / "notes.json", (0, 1))["scores"]
        return scores, json.loads((tmp_path / "notes.json").read_text())

    return read


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("sum,B,false,2+2?,4,", "row 4: it is a duplicate of row 3"),
        ("sum,c,false,1+1?,2,", "row 4: its prompt is that of row 2"),
        ("sum,c,maybe,2+2?,4,", "row 4: famous is 'maybe'"),
        ("sum,c,false,2+2?,many,", "row 4: .*many"),
        ("sum,c,false,,4,", "row 4: prompt is empty"),
        ("sum,c,false,2+2?,4,sum", "row 4: control_for is filled in"),
        ("other,a,true,2+2?,4,", "row 4: the family 'other' has no twin"),
        ("other,a,false,2+2?,4,", "row 4: the family 'other' has no famous item"),
        ("other,a,false,2+2?,4,sun", "row 4: control_for is 'sun'"),
    ],
)
def test_a_bad_item_is_refused_before_any_call(grid, rows, message):
    with pytest.raises(StudyError, match=message):
        grid(ITEMS + rows)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grader": None}, "give grid.grader"),
        ({"judges": ["simulated:steady"]}, "judges: it is used only with `task: svg`"),
        ({"task": "svg"}, "grader: it is used only with `task: text`"),
        ({"factors": FACTORS}, "factors: it is used only with `design: crossed`"),
        ({"design": "crossed"}, "factors: give two"),
        ({"scale": [0, 10]}, "graders give 0 to 1"),
        ({"samples": 5, "famous_samples": 4}, "cannot be fewer"),
    ],
)
def test_a_key_that_would_do_nothing_is_named(grid, settings, message):
    with pytest.raises(StudyError, match=message):
        grid(**settings)


def test_a_config_with_its_defaults_spelt_out_is_the_same_study(grid):
    first = grid(famous_samples=10)
    assert (first.scale, first.rule_out_boost, first.answer_count) == ((0, 1), 0.1, 13)
    assert validate({"grid": first.model_dump()}).grid.model_dump() == first.model_dump()


def test_crossed_items_take_their_prompt_from_the_config(grid):
    table = "Letter,word,target,source\nR,berry,2,me\ne,berry,1,me\n"
    listed = grid(table, design="crossed", factors=FACTORS, prompt="{letter} in {word}?").listed
    assert [(item.prompt, item.place.famous) for item in listed.items] == [
        ("r in berry?", True),
        ("e in berry?", False),
    ]
    assert listed.notes == ["Columns of items.csv that were not used: source."]


def test_scores_as_a_spreadsheet_saves_them_are_the_same_scores(imported):
    saved = (
        "My results\n\nModel;Family;Item;Famous;Score;Cost\nm;sum;a;TRUE;TRUE;3\nM;Sum "
        ";a;yes;0,0;3\n;;;;;\nm;sum;b;0;false;3\n"
    )
    scores, notes = imported(saved)
    assert scores.equals(imported(SCORES)[0])
    assert scores.select("sample", "score").rows() == [(0, 1), (1, 0), (0, 0)]
    assert notes == ["Columns of scores.csv that were not used: cost."]


def test_a_failed_call_has_no_score_whatever_its_row_says(imported):
    scores, _ = imported(
        "model,family,item,famous,status,score\nm,f,a,true,error,0\nm,f,b,false,,1\nm,f,c,false,,\n"
    )
    assert scores.select("status", "score").rows() == [("error", None), ("ok", 1), ("no_score", None)]
    assert scores.filter(pl.col("picture").is_not_null()).is_empty()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SCORES + "m,sum,b,false,5", "row 5: score is 5, outside the range 0 to 1"),
        (SCORES.replace("true", "false"), "no row is famous"),
        (
            "model,family,item,famous,score,sample\nm,f,a,true,1,1\nm,f,a,true,0,1.0",
            "row 3: it is a duplicate",
        ),
    ],
)
def test_a_bad_table_of_scores_names_the_place(imported, table, message):
    with pytest.raises(StudyError, match=message):
        imported(table)


def test_a_drawing_that_the_harsh_judge_missed_gets_no_higher_score_than_its_equal(tmp_path):
    (items := tmp_path / "items.csv").write_text("family,item,famous,prompt\nf,a,true,One\nf,b,false,Two")
    kind, harsh = ({"judge": name, "status": "ok", "score": n} for name, n in [("kind", 5), ("harsh", 3)])
    lost = [{"judge": name, "status": "no_json"} for name in ("harsh", "kind")]
    for cell, panels in {"a": [[kind, harsh], [lost[0], kind]], "b": [lost, []]}.items():
        drawn = [Answer("", "ok" if own else "blank", model="m", sample=n) for n, own in enumerate(panels)]
        write_json(tmp_path / f"{cell}.json", [each._asdict() for each in drawn])
        rated = [(f"m-{n}.png", rating, []) for n, own in enumerate(panels) for rating in own]
        write_json(tmp_path / f"{cell}.ratings", rated)
    files = ([tmp_path / f"{cell}.{suffix}" for cell in "ab"] for suffix in ("json", "ratings"))
    assert collect_drawings(items, *files)["scores"]["status", "score", "detail"].rows() == [
        ("ok", 4, None),
        ("ok", 4, None),
        ("judge_no_json", None, "harsh"),
        ("blank", None, None),
    ]


def test_a_table_of_twins_reads_as_it_does_in_an_audit(imported):
    header = "model,family,item,famous,answer,judge,status,error,score"
    rows = ["a,true,2,j,ok,0,1", "a,true,2,k,wrong,0,0", "b,false,,j,ok,0,0", "c,false,3,j,ok,429,0"]
    scores, notes = imported("\n".join([header, *(f"m,f,{row}" for row in rows)]))
    assert scores["item", "status", "score"].rows() == [
        ("a", "ok", 0.5),
        ("b", "empty", None),
        ("c", "error", None),
    ]
    assert not notes
