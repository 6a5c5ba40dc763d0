"""All the tables of scores as core tables. They may hold thousands of runs, so all are handled at once."""

import json
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from benchproof.core.data import ANSWER, EXACT, MODEL_FAILURES, PLAIN_TABLE, RUN, TABLES, UNNAMED_TASK, Data
from benchproof.core.errors import StudyError
from benchproof.core.scale import Scale
from benchproof.core.secrets import Secrets
from benchproof.core.text import one_spelling
from benchproof.core.wording import some
from benchproof.sources.benchmarks import with_tasks
from benchproof.sources.filing import names_of_files
from benchproof.sources.frames import frame_of
from benchproof.sources.hiding import with_safe_names, with_safe_texts
from benchproof.sources.labels import with_labels
from benchproof.sources.log import ImportState, Log
from benchproof.sources.own import data_of, with_panel
from benchproof.sources.runs import agreeing
from benchproof.sources.scales import STATE_IT, is_capped, scale_of
from benchproof.sources.score_table import GRADE, IS_FAILED, SIDE, told_apart, without_retried

ALL_TASKS = "all tasks"
IS_RETRIABLE = IS_FAILED & pl.col("label_passes").is_null()
RIVALS = "Files that disagree on a model are ranked as rivals. If they are benchmarks, add a column task."


def with_tables(logged: Data, logs: Sequence[Log], secrets: Secrets) -> Data:
    if not (logs := [log for log in logs if log.scores is not None]):
        return logged
    rows = _named(logs)
    for column in ("task", "family", "item", "judge"):
        rows = _spelt_alike(rows, column)
    taken = {task: f"{task} (table)" for task in logged.runs["task"]}
    rows = rows.with_columns(pl.col("task").fill_null(UNNAMED_TASK).replace(taken))
    if rows.n_unique(["task", "item"]) < 2 and logged.runs.is_empty():
        raise StudyError(f"{logs[0].path}: it has only one item, too few to audit. Give a row for each item.")
    for column in ("model", "task", "item", "judge", "cluster"):
        rows = with_safe_names(rows, secrets, column)
    rows = with_safe_names(rows, secrets, "family", "control_for")
    rows = with_safe_texts(rows, secrets, "prompt", "target", "answer", "reason", "metric")
    sample = _numbered(rows["sample"].fill_null("0"), logs[0].state)
    # Where the table had no scores, no tool has left out the answers that could not be read.
    is_unread = (pl.col("judge") == EXACT) & pl.col("status").is_in([*MODEL_FAILURES])
    tool_score = pl.when(is_unread).then(0).otherwise("score")
    rows = rows.with_columns(sample=sample, tool_score=tool_score, content="target")
    data = data_of(with_panel(rows), (0, 1))
    data = replace(data, runs=_runs(data, rows, logs[0]))
    data = with_labels(data, rows.unique([*ANSWER, "label", "label_passes"], maintain_order=True), logs[0])
    joined = {name: pl.concat([getattr(logged, name), getattr(data, name)]) for name in TABLES}
    return replace(logged, **joined)


def _numbered(samples: pl.Series, state: ImportState) -> pl.Series:
    """Labels may name a sample, so numbered ones keep their numbers, and the state keeps the others'."""
    numbers = samples.cast(pl.Int64, strict=False)
    names = samples.filter(numbers.is_null()).unique().sort()
    first = max(numbers.drop_nulls().unique(), default=-1) + 1
    state.samples = {name: str(number) for number, name in enumerate(names, first)}
    return samples.replace(state.samples).cast(pl.Int64)


def _named(logs: Sequence[Log]) -> pl.DataFrame:
    """A model's parts are one run as long as they agree. If not, they are rivals, named after their files."""
    parts = [
        log.scores.with_columns(pl.col("model").fill_null(name.rpartition("/")[2]), part=pl.lit(name))
        for log, name in zip(logs, names_of_files(logs), strict=True)
        if log.scores is not None
    ]
    if len(parts) == 1:
        return parts[0]
    named, joined = [], pl.concat(parts, how="diagonal")
    joined = _apart_in_all_files(_apart_in_all_files(joined, "cluster"), "family")
    if not joined["famous"].has_nulls():
        joined = told_apart(joined, SIDE)  # The originals and their twins may come in a file each.
    for (model,), own in with_tasks(joined, logs[0]).group_by("model", maintain_order=True):
        files = own.partition_by("file")
        # Another file may hold a failed call's retry. Among rivals, nothing says whose that is.
        if (runs := agreeing(files, lambda rows: _grades(rows.filter(~IS_RETRIABLE))))[1:]:
            runs = agreeing(files, _grades)
            logs[0].note(RIVALS)
        for run in runs:
            rows = without_retried(logs[0], pl.concat(run), IS_RETRIABLE)
            rows = rows.unique(GRADE, keep="first", maintain_order=True)
            part, file = run[0]["part", "file"].row(0)
            told_by = part if sum(other[0]["part"][0] == part for other in runs) == 1 else file
            name = told_by if part.endswith(str(model)) else f"{model} ({told_by})"
            named.append(rows.with_columns(model=pl.lit(name if runs[1:] else model)))
    return pl.concat(named)


def _grades(rows: pl.DataFrame) -> dict[int, float | None]:
    return dict(zip(rows[GRADE].hash_rows(), rows["score"], strict=True))


def _apart_in_all_files(rows: pl.DataFrame, part: str) -> pl.DataFrame:
    """A cluster or family that has a file to itself may number its items anew, which no one file shows."""
    is_apart = pl.format("/{}", "item").str.contains(pl.format("/{}/", part), literal=True)
    alone = rows.filter(pl.n_unique(part).over("file") == 1).drop_nulls(part)
    clashes = alone.n_unique([*RUN, "item"]) < alone.n_unique([*RUN, "item", part])
    if not (clashes or (alone.height and rows.select(is_apart.any()).item())):
        return rows
    return rows.with_columns(item=pl.when(~is_apart).then(pl.format("{}/{}", part, "item")).otherwise("item"))


def _spelt_alike(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Names that differ only in letter case are one, unless a model has the same grade under both."""
    names = rows[column].drop_nulls().unique(maintain_order=True)
    if not names.str.to_lowercase().is_duplicated().any():
        return rows
    alike = rows.with_columns(pl.col(column).replace(names, one_spelling(names.to_list())))
    return alike if alike.n_unique(GRADE) == rows.n_unique(GRADE) else rows


def _runs(data: Data, rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """With each task's scale and each run's plain mean, and a group of all the tasks if they are alike."""
    for task in rows.filter(pl.n_unique("higher_is_better").over("task") > 1)["task"].head(1):
        files = some(rows.filter(task=task)["file"].unique().sort().to_list())
        raise StudyError(f"{files}: they differ in higher_is_better on {task}. Give all of them the same.")
    tasks = rows.group_by("task").agg(
        pl.col("higher_is_better", "pooled").all(),
        pl.first("metric"),
        grading=pl.format("{} to {}", "low", "high").first(),
    )
    by_task = rows.select("task", "score", "label", "low", "high").partition_by("task", as_dict=True)
    scales, whole = [scale_of(by_task[task,]) for task in tasks["task"]], scale_of(rows)
    # An easy or a hard task need not reach the ends of the scale that all share.
    is_alike = tasks["pooled"].all() and len({each.in_shares for each in scales}) == 1
    for task, top in zip(tasks["task"], (Scale.holding(*each).high for each in scales), strict=True):
        is_alike &= whole.high <= top or (whole.high <= 2 * top and not is_capped(by_task[task,], top))
    is_alike &= tasks.n_unique(["grading", "higher_is_better"]) == 1
    scales = [whole] * len(scales) if is_alike else scales
    guesses = [f"{each.low:g} to {each.high:g}" for each in sorted({*scales}) if not each.in_shares]
    if guesses and rows["low"].has_nulls():
        advice = "add a column scale." if scales[1:] else STATE_IT  # That flag sets every task's.
        log.note(f"The scale is taken as {some(guesses)}. If not, {advice}")
    ends = frame_of(scales, {"scale_low": float, "scale_high": float})
    means = data.grades.filter(check="score").group_by(RUN).agg(pl.mean("tool_score"))
    runs = (
        data.runs.update(tasks.drop("pooled").hstack(ends), "task")
        .update(means, [*RUN])
        .with_columns(tool=pl.lit(PLAIN_TABLE), files=pl.lit(some(rows["file"].unique().sort().to_list())))
    )
    if not is_alike or tasks.height < 2:
        return runs
    groups = [
        own.row(0, named=True)
        | {"task": ALL_TASKS, "members": json.dumps(own.select(RUN).rows()), "tool_score": None}
        | dict.fromkeys(["rows_expected", "rows_found"], own["rows_found"].sum())
        for own in runs.partition_by("model")
        if own.height == tasks.height
    ]
    return pl.concat([runs, pl.DataFrame(groups, runs.schema)])
