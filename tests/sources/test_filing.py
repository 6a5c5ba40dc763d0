"""However a tool's rows are split, merged, reordered or copied among files, the scores stay the same."""

import random
import shutil
from collections import Counter
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest

import benchproof
from benchproof.files import streaming, unpacking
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


def table_run(chance, model):
    """No column names the judge, and a file's name says nothing."""
    rows = [f"q{n},base,{model},{chance.choice('ab')}\n" for n in range(ITEMS)]
    header = "question,model_a,model_b,winner\n"
    return rows, lambda folder, rows: write(folder / f"{chance.random()}.csv", header + "".join(rows))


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
@pytest.mark.parametrize(
    "make", [inspect_run, lm_eval_run, promptfoo_run, ratings_run, pairs_run, votes_run, table_run]
)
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


@pytest.mark.parametrize("make", [promptfoo_run, ratings_run, pairs_run, votes_run, table_run])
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


@pytest.mark.parametrize("make", [pairs_run, votes_run, table_run])
def test_parts_that_overlap_count_once(tmp_path, make):
    rows, save = make(random.Random(0), "first")
    save(tmp_path / "plain", rows)
    for name, part in {"early": rows[:15], "late": rows[9:]}.items():
        save(tmp_path / "filed" / name, part)
    assert figures(tmp_path / "filed") == figures(tmp_path / "plain")


@pytest.mark.parametrize(
    "cuts", [[(0, 90), (90, 200)], [(0, 140), (70, 200)], [(0, 200), (30, 110)], [(60, 200), (0, 120)]]
)
def test_parts_of_a_table_with_no_questions_count_once(tmp_path, cuts):
    chance = random.Random(0)
    rows = [f"{','.join(chance.sample('xyz', 2))},{chance.choice('ab')}\n" for _ in range(200)]
    for folder, parts in {"plain": [(0, 200)], "filed": cuts}.items():
        for name, (start, end) in zip(["may", "june"], parts, strict=False):
            write(tmp_path / folder / f"{name}.csv", "model_a,model_b,winner\n" + "".join(rows[start:end]))
    assert figures(tmp_path / "filed") == figures(tmp_path / "plain")


@pytest.mark.parametrize(
    ("tables", "judges"),
    [
        ({"strict": "1a 2a", "lenient": "1a 2b"}, {"strict", "lenient"}),
        ({"gpt-4": "1a", "claude": "2a"}, {"gpt-4", "claude"}),
        ({"votes_1": "1a", "votes_2": "2b"}, {"votes"}),
        ({"s_part1": "1a", "s_part2": "2a", "l_part1": "1b", "l_part2": "2a"}, {"s", "l"}),
    ],
)
def test_tables_that_name_no_judge_are_kept_apart_if_they_disagree_or_are_named_after_one(
    tmp_path, tables, judges
):
    for name, verdicts in tables.items():
        rows = (f"{question},x,y,{winner}\n" for question, winner in verdicts.split())
        write(tmp_path / f"{name}.csv", "question,model_a,model_b,winner\n" + "".join(rows))
    assert set(read_logs([tmp_path]).verdicts["judge"]) == judges


def annotations(answer, won):
    pair = {"generator_1": "base", "generator_2": "m", "output_1": "Hi", "output_2": answer, "annotator": "j"}
    return [pair | {"instruction": f"q{n}", "preference": 1 + (n < won)} for n in range(10)]


def ratings(answer, won):
    rated = {"model": "m", "judge": ["j"], "user_prompt": f"Rate this: {answer}"}
    return [rated | {"question_id": n, "score": 10 if n < won else 1} for n in range(10)]


@pytest.mark.parametrize("is_appended", [False, True])
@pytest.mark.parametrize(
    ("make", "column", "expected"), [(annotations, 3, {0.2, 0.7}), (ratings, 2, {2.8, 7.3})]
)
def test_new_answers_under_an_old_name_are_a_rival(tmp_path, make, column, expected, is_appended):
    runs = [make("Short", 2), make("A good deal longer", 7)]
    for number, rows in enumerate([runs[0] + runs[1]] if is_appended else runs):
        write(tmp_path / f"{number}/j_single.jsonl", rows)
    found = {row[0]: row[column] for row in figures(tmp_path) if row[1] in ("raw", 10) and row[0] != "base"}
    assert (set(found), set(found.values())) == ({"m (answers 1)", "m (answers 2)"}, expected)


def test_runs_on_datasets_of_different_names_are_rivals(tmp_path):
    for name, values in {"old": [1, 0], "new": [1, 1]}.items():
        write(tmp_path / f"{name}.json", inspect_log(values, dataset={"name": name}))
    assert [row[:3] for row in figures(tmp_path)] == [("m (dataset=new)", 2, 1), ("m (dataset=old)", 2, 0.5)]


def test_a_copy_of_a_table_with_answers_and_no_questions_counts_once(tmp_path):
    for name in ("votes.csv", "backup.csv"):
        write(tmp_path / name, "model_a,model_b,winner,answer_a,answer_b\nx,y,a,Yes,No\ny,x,a,No,Yes\n")
    assert read_logs([tmp_path]).verdicts.height == 2
