"""A grid with no famous prompt: draw or read, judge, and rank."""

import json

import polars as pl
import pytest

from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.grid.drawings.table import import_grid
from benchproof.grid.plain import analyse
from benchproof.grid.saved import sort_folder
from benchproof.runtime.config import validate
from support.study import benchproof

JUDGED = {"models": ["simulated:alder"], "judges": ["simulated:steady"]}


def test_a_folder_and_a_table_of_prompts_give_a_leaderboard_and_claims(study, server):
    # The judge cannot tell the pictures apart, so only the prompt sets a score. `poor` draws nothing.
    ratings = {"a map": 5, "a kite": 4}

    def judge(request):
        (rating,) = (rating for prompt, rating in ratings.items() if f"Draw {prompt}" in request.prompt)
        form = {"defects": [], "rating": rating}
        return json.dumps({f"{a}_{key}": form[key] for a in ("item", "setting", "action") for key in form})

    server.respond = judge
    (study.folder / "prompts.csv").write_text("item,prompt\nWorld map,Draw a map\n4,Draw a kite\n")
    square = '<svg viewBox="0 0 9 9"><rect width="4" height="4"/></svg>'
    files = {"gpt-4/world-map.svg": square, "gpt-4/4.svg": square, "gpt-4/notes.svg": square}
    for name, text in (files | {"poor/world_map.svg": "No.", "poor/4.svg": square}).items():
        (study.folder / "svg" / name).parent.mkdir(parents=True, exist_ok=True)
        (study.folder / "svg" / name).write_text(text)
    (study.folder / "labels.csv").write_text("model,item,sample,label\ngpt-4,World map,1,5\n")
    grid = {"items": "prompts.csv", "answers": "svg", "judges": ["lab:judge"], "labels": "labels.csv"}
    study.run({"providers": [server.provider()], "grid": grid}, "archive")
    assert "byte-identical" in benchproof(study.folder, "replay", study.results / "archive.zip").output

    board = [row for row in study.table("grid/leaderboard.csv") if row["method"] == "raw"]
    assert [(row["model"], float(row["score"])) for row in board] == [("gpt-4", 4.5), ("poor", 2.5)]
    (claim,) = study.table("claims.csv")
    assert (claim["model_a"], float(claim["difference"]), claim["fate"]) == ("gpt-4", 2, "not_shown")
    result = Result.load(study.results / "findings/grid.json")
    assert "gpt-4 does best" in result.answers[0]
    assert "gpt-4/notes.svg" in result.headlines[-1]
    assert "famous" not in (study.results / "summary.md").read_text()
    assert (study.results / "figures/grid/leaderboard.pdf").exists()


@pytest.mark.parametrize(
    ("scores", "answer"),
    [([None, None], "No drawing has a score (2 judge no json)"), ([3.0, None], "On the grid, a scores 3.00")],
)
def test_a_study_that_cannot_rank_says_why(scores, answer):
    table = pl.DataFrame({"model": ["a", "b"], "item": "map", "sample": 1, "judge": "j"}).with_columns(
        score=pl.Series(scores, dtype=pl.Float64),
        status=pl.Series(["ok" if score else "judge_no_json" for score in scores]),
    )
    tables, targets = {"scores": table}, {"item": "", "setting": ""}
    assert analyse(tables, import_grid(tables, targets, (1, 5)), targets).answers[0].startswith(answer)


def test_a_files_name_is_its_item_with_or_without_a_number(tmp_path):
    names = ["llama-4/cat.svg", "llama-4/cat-2.svg", "llama-4/cat-3.svg", "a/b/llama (2).svg", "cat.svg"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    cells = {item: {"levels": {"item": item}} for item in ("cat", "cat 2", "llama", "4")}
    saved = sort_folder(tmp_path, cells, {}, [])
    models = {cell: [model for model, _ in files] for cell, files in saved.by_cell.items()}
    assert models == {"cat": ["llama-4"] * 2, "cat 2": ["llama-4"], "llama": ["a/b"]}
    assert saved.unused == {"cat.svg": "the path names no model"}
    with pytest.raises(StudyError, match=r"as in my-model/dog-1\.svg"):
        sort_folder(tmp_path, {"dog": {"levels": {"item": "dog"}}}, {}, [])


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ("item,prompt\na-b,x\nA b,y", {}, "its item is that of"),
        ("item,prompt\na,x\nb,x", {}, "its prompt is that of"),
        ("item,prompt\na,", {}, "prompt is empty"),
        ("name,prompt\na,x", {}, "item"),
        ("item,prompt\na,x", {"famous_samples": 9}, "famous_samples: it is used only with a famous prompt"),
        ("", {"items": None}, "a table of `item` and `prompt`"),
    ],
)
def test_what_cannot_be_a_plain_grid_is_refused_with_the_cause(tmp_path, table, keys, message):
    (tmp_path / "items.csv").write_text(table)
    with pytest.raises(StudyError, match=message):
        validate({"grid": JUDGED | {"items": str(tmp_path / "items.csv")} | keys})
