"""However a tool's rows are split, merged, reordered or copied among files, the scores stay the same."""

import random
import shutil
from collections import Counter
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest

import benchproof
from benchproof.sources import streaming, unpacking
from benchproof.sources.read import read_logs
from support.logs import (
    fastchat_rows,
    inspect_log,
    lm_eval_rows,
    promptfoo_rows,
    write,
    write_eval,
    write_every_format,
    write_lm_eval,
)

ITEMS = 24


def inspect_run(chance, model):
    values = chance.choices([0, 1, 1, None], k=ITEMS)
    graded = [value for value in values if value is not None]
    log = inspect_log(values, model, figure=sum(graded) / len(graded), task_id=chance.choice([None, model]))
    return log["samples"], lambda folder, rows: write_eval(folder / "run.eval", log | {"samples": rows})


def lm_eval_run(chance, model):
    values = chance.choices([0, 1], k=ITEMS)
    return lm_eval_rows(values), lambda folder, rows: write(
        write_lm_eval(folder, values, f"model={model}"), rows
    )


def promptfoo_run(chance, model):
    rows = promptfoo_rows(chance.choices([0, 1], k=ITEMS), model)
    return rows, lambda folder, rows: write(folder / "results.jsonl", rows)


def ratings_run(chance, model):
    rows = [
        {"question_id": n, "model": model, "judge": ["j"], "score": chance.randint(1, 10)}
        for n in range(ITEMS)
    ]
    return rows, lambda folder, rows: write(folder / "j_single.jsonl", rows)


def pairs_run(chance, model):
    rows = fastchat_rows(chance.choices(["11", "12", "22"], k=ITEMS), ("base", model))
    return rows, lambda folder, rows: write(folder / "j_pair.jsonl", rows)


def votes_run(chance, model):
    votes = [
        {"question_id": n, "model_a": "base", "model_b": model, "judge": "j", "winner": chance.choice("ab")}
        for n in range(ITEMS)
    ]
    return votes, lambda folder, rows: write(folder / "votes.jsonl", rows)


def figures(folder):
    result = benchproof.audit(folder)
    assert not result.gaps
    if "swap/leaderboard" in result.tables:
        table = result.tables["swap/leaderboard"].select("model", "method", "battles", "win_rate", "ci_low")
    else:
        table = result.tables["scores/leaderboard"].select(
            "model", "answers", "score", "ci_low", "tool_score"
        )
    return sorted(table.with_columns(pl.col(pl.Float64).round(7)).rows())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("make", [inspect_run, lm_eval_run, promptfoo_run, ratings_run, pairs_run, votes_run])
def test_splitting_reordering_and_copying_change_no_score(tmp_path, make, seed):
    chance = random.Random(seed)
    for model in ("first", "second"):
        rows, save = make(chance, model)
        save(tmp_path / "plain" / model, rows)
        rows = chance.sample(rows, len(rows))
        cuts = [0, *sorted(chance.sample(range(1, ITEMS), 2)), ITEMS]
        parts = [rows[start:end] for start, end in pairwise(cuts)]
        parts += chance.sample([*parts, rows], chance.randint(0, 3))
        for part in parts:
            save(tmp_path / "filed" / str(chance.random()), part)
    assert figures(tmp_path / "filed") == figures(tmp_path / "plain")


@pytest.mark.parametrize("make", [promptfoo_run, ratings_run, pairs_run, votes_run])
def test_merging_files_changes_no_score(tmp_path, make):
    chance, merged = random.Random(0), []
    for model in ("first", "second"):
        rows, save = make(chance, model)
        save(tmp_path / "plain" / model, rows)
        merged += rows
    save(tmp_path / "merged", chance.sample(merged, len(merged)))
    assert figures(tmp_path / "merged") == figures(tmp_path / "plain")


@pytest.mark.parametrize(
    "name", ["first.json", "second.eval", "first/samples_sums_*", "../judged/j_pair.jsonl.gz"]
)
def test_a_log_that_is_cut_off_is_named_and_the_rest_are_read(tmp_path, name):
    write_every_format(tmp_path)
    whole = read_logs([tmp_path / "graded", tmp_path / "judged"])
    (file,) = (tmp_path / "graded").glob(name)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    data = read_logs([tmp_path / "graded", tmp_path / "judged"])
    assert not whole.gaps
    assert file.name in data.gaps[0]
    assert data.runs.height >= whole.runs.height - 1


def test_a_task_whose_samples_are_lost_is_a_gap_unless_another_was_named(tmp_path):
    figures = {"sums": {"acc,none": 0.5}, "lost": {"acc,none": 0.25}}
    samples = write_lm_eval(tmp_path, [1, 0], results=figures)
    assert "on lost" in read_logs([tmp_path]).gaps[0]
    assert not read_logs([samples]).gaps


def test_each_file_is_read_once(tmp_path, monkeypatch, shared_data):
    write_every_format(tmp_path)
    shutil.copytree(
        shared_data / "judge-logs/arena_hard/ko",
        tmp_path / "ko",
        ignore=lambda *_: ["all_models.csv.gz", "published.csv"],
    )
    opened, plain_open = Counter(), Path.open
    monkeypatch.setattr(Path, "open", lambda path, *how: opened.update([path]) or plain_open(path, *how))
    monkeypatch.setattr(unpacking.gzip, "open", lambda path: opened.update([path]) or streaming.io.BytesIO())
    read_logs([tmp_path])
    assert opened == Counter(filter(Path.is_file, tmp_path.rglob("*")))
