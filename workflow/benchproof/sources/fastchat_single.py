"""FastChat's `<judge>_single.jsonl`: one answer, rated out of 10."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from benchproof.sources.fastchat import TOOL, judge_in, prompt_in
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import failed, scored
from benchproof.sources.log import Format, Log, Record, count_of, has, name_in
from benchproof.sources.run import Run, figure_of, settings_of

WORST, BEST = 1, 10
CHECK = "rating"


def read(log: Log) -> None:
    rows = frame_of(log.each(partial(_rating, log)), GRADED)
    # FastChat appends a rerun to the same file. Under another prompt, that is a rival.
    turn = "judge", "model", "item"
    contested = (pl.col("category").n_unique().over(turn) > 1).any().over("judge", "category")
    rows = rows.with_columns(category=pl.when(contested).then("category"))
    rows = rows.with_columns(sample=pl.int_range(pl.len()).over(*turn, "category"))
    for (judge, model, prompt), own in rows.group_by("judge", "model", "category", maintain_order=True):
        run = Run(TOOL, f"ratings by {judge}", str(model), own, [log.name], check=CHECK, metric=CHECK)
        run.design, run.counts_rows, run.scale = settings_of({"grader": prompt}), True, (WORST, BEST)
        log.runs.append(run)


def _rating(log: Log, record: Record) -> Iterator[Record]:
    log.refuse_copy(record, "question_id", "turn", "model", "judge", "score")
    question, turn = name_in(record, "question_id"), count_of(record.get("turn") or 1)
    rating = figure_of(record["score"])
    if rating is None or rating == -1:
        outcome = failed(log, "grader_failed", "no rating could be read", None)
    elif record.get("judgment") == "":
        outcome = failed(log, "grader_failed", "the judgment is empty, so its rating is a default", rating)
    elif not 0 <= rating <= BEST:
        outcome = failed(log, "out_of_range", f"the rating is {rating:g}", rating)
    else:
        outcome = scored(rating)
    yield outcome | {
        "model": name_in(record, "model"),
        "item": question if turn == 1 else f"{question}, turn {turn}",
        "cluster": question,
        "uid": id_of(record),
        "scorer": CHECK,
        "check": CHECK,
        "judge": judge_in(record, log.stem),
        "category": prompt_in(record),
    }


FORMAT = Format(TOOL, has("question_id", "model", "judge", "score"), read)
