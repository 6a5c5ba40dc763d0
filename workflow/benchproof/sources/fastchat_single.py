"""FastChat's `<judge>_single.jsonl`: one answer, rated out of 10."""

import re
from collections.abc import Iterator
from functools import partial

import polars as pl

from benchproof.sources.fastchat import TOOL, judge_in
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import failed, scored
from benchproof.sources.log import Format, Log, Record, count_of, has, name_in
from benchproof.sources.run import LoggedRun, figure_of, settings_of

WORST, BEST = 1, 10
CHECK = "rating"


def read(log: Log) -> None:
    rows = frame_of(log.each(partial(_rating, log)), GRADED)
    beyond = pl.col("status") == "out_of_range"
    # The judge may have been asked for another scale.
    is_rescaled = rows.select(beyond.mean() > 0.5).item()
    if is_rescaled:
        rows = rows.with_columns(
            pl.col("status").replace("out_of_range", "ok"),
            score=pl.when(beyond).then("tool_score").otherwise("score"),
        )
    # FastChat appends a rerun to the same file. Under another prompt, that is a rival.
    turn = "judge", "model", "item"
    contested = (pl.col("category").n_unique().over(turn) > 1).any().over("judge", "category")
    rows = rows.with_columns(category=pl.when(contested).then("category"))
    is_rated = pl.col("score").is_not_null()
    tried_again = ~is_rated & is_rated.any().over(*turn, "category")
    log.skip("a failed rating that was retried", count=rows.select(tried_again.sum()).item())
    rows = rows.filter(~tried_again).with_columns(sample=pl.int_range(pl.len()).over(*turn, "category"))
    # So is one that rates other answers, since the log does not say what else changed.
    rows = rows.with_columns(rerun=pl.col("sample").min().over(*turn, "category", "preamble"))
    # Some of the newest run's answers may be the same as before.
    newest = pl.max("rerun").over("judge", "model", "category")
    rows = rows.with_columns(rerun=pl.when(sample=newest).then(newest).otherwise("rerun"))
    runs = rows.group_by("judge", "model", "category", "rerun", maintain_order=True)
    for (judge, model, prompt, rerun), own in runs:
        run = LoggedRun(TOOL, f"ratings by {judge}", str(model), own, [log.name], check=CHECK, metric=CHECK)
        run.design, run.counts_rows, run.unlogged = settings_of({"grader": prompt}), True, "answers"
        run.scale, run.order = None if is_rescaled else (WORST, BEST), (f"{rerun:09}",)
        log.runs.append(run)
        if own["item"].is_duplicated().any():
            log.note("An answer that was rated more than once counts once, with its mean rating.")


def _rating(log: Log, record: Record) -> Iterator[Record]:
    log.refuse_copy(record, "question_id", "turn", "model", "judge", "score")
    question, turn = name_in(record, "question_id"), count_of(record.get("turn") or 1)
    score = record["score"]
    is_quoted = isinstance(score, str) and re.fullmatch(r"-?\d+(\.\d+)?", score.strip())
    rating = figure_of(float(score) if is_quoted else score)
    if rating is None or rating == -1:
        outcome = failed(log, "grader_failed", "no rating could be read", None)
    elif record.get("judgment") == "":
        outcome = failed(log, "grader_failed", "the judgment is empty, so its rating is a default", rating)
    elif not 0 <= rating <= BEST:
        outcome = failed(log, "out_of_range", f"the rating is {rating:g}", rating)
    else:
        outcome = scored(rating, record.get("judgment"))
    # Only FastChat's own file name holds the judge. Others may be named after the model that was rated.
    by_name = log.stem.removesuffix("_single") if log.stem.endswith("_single") else "an unnamed judge"
    judge, prompt = judge_in(record, by_name)
    yield outcome | {
        "model": name_in(record, "model"),
        "item": question if turn == 1 else f"{question}, turn {turn}",
        "cluster": question,
        "uid": id_of(record),
        "preamble": id_of(record.get("user_prompt")),  # It holds the answer.
        "scorer": prompt or CHECK,
        "check": CHECK,
        "judge": judge,
        "category": prompt,
    }


def _recognises(record: Record) -> bool:
    """Any table of scores may have the first three keys."""
    is_fastchats = any(key in record for key in ("judge", "judgment", "user_prompt"))
    return has("question_id", "model", "score")(record) and is_fastchats


FORMAT = Format(TOOL, _recognises, read)
