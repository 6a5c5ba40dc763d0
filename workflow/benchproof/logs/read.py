"""The way in: files and folders of any known format, as one set of frames."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.text import folded
from benchproof.core.wording import counted
from benchproof.logs.account import files_table, sentences
from benchproof.logs.frames import ANSWERS, BATTLES, LABELS, Logs, id_of
from benchproof.logs.log import Log
from benchproof.logs.recognising import read_all
from benchproof.logs.winners import is_person

MODELS = ["model_a", "model_b"]
ANSWER = ["task", "model", "item"]


def read_logs(paths: Sequence[Path], labels: Path | None = None) -> Logs:
    """People's votes among the logs are the labels, unless `labels` names others."""
    found = read_all(paths, but=labels)
    logs = found.logs
    for log in logs:
        _drop_self_battles(log)
    _drop_copies(logs)
    _set_votes_apart(logs, unwanted=labels is not None)
    given = _labels_in(labels) if labels else []
    battles = pl.concat([pl.DataFrame(schema=BATTLES), *(log.battles for log in logs)])
    # Each judge's log repeats the gold labels.
    votes = pl.concat(log.labels for log in given or logs)
    gold = pl.col("rater").eq_missing("gold")
    votes = votes.filter(~gold | pl.struct(*LABELS).is_first_distinct())
    battles, votes = _spelt_alike(battles, _with_ids(votes, battles), logs[0])
    answers = _numbered(logs)
    notes = sentences([*logs, *given], found.passed_over)
    if battles.is_empty() and answers.is_empty():
        raise StudyError(f"{paths[0]}: the logs hold no verdict or answer to audit. {' '.join(notes)}")
    simulated = any(log.simulated for log in [*logs, *given])
    return Logs(battles, votes, answers, files_table([*logs, *given]), notes, simulated)


def read_labels(path: Path) -> pl.DataFrame:
    return pl.concat(log.labels for log in _labels_in(path))


def _labels_in(path: Path) -> list[Log]:
    logs = read_all([path], holds_labels=True).logs
    # Where people's votes stand beside a judge's, only the people's are meant.
    people = [judge for log in logs for judge in log.battles["judge"].unique() if is_person(judge)]
    in_columns = any(log.labels.height for log in logs)
    for log in logs:
        votes = log.battles.filter(pl.col("judge").is_in(people)) if people or in_columns else log.battles
        if votes.height == log.battles.height == log.used:
            log.skip("with no winner", count=votes["score_a"].null_count())
        log.labels, log.battles = pl.concat([log.labels, _as_labels(votes)]), log.battles.clear()
    if not any(log.labels.height for log in logs):
        raise StudyError(
            f"{path}: it holds no label. Give question, model_a, model_b and winner (a, b or tie)."
        )
    return logs


def _as_labels(battles: pl.DataFrame) -> pl.DataFrame:
    return battles.rename({"judge": "rater"}).select(*LABELS).drop_nulls("score_a")


def _drop_self_battles(log: Log) -> None:
    itself = pl.col("model_a") == pl.col("model_b")
    if count := log.battles.select(itself.sum()).item():
        log.skip("a model against itself", count=round(count * log.used / log.battles.height))
        log.battles = log.battles.filter(~itself)


def _drop_copies(logs: Sequence[Log]) -> None:
    """Such as a log beside its gzipped self, or one run exported in two formats."""
    seen: set[object] = set()
    for log in logs if len(logs) > 1 else []:
        rows = log.battles if log.battles.height else log.answers.drop("task")
        content = rows.height, rows.hash_rows().sum()
        if rows.height and content in seen:
            log.discard("a copy of another file's")
        seen.add(content)


def _set_votes_apart(logs: Sequence[Log], unwanted: bool) -> None:
    """With no judge to hold them against, people's votes are ranked as one judge's."""
    judges = {judge for log in logs for judge in log.battles["judge"].unique()}
    people = sorted(filter(is_person, judges))
    by_people = pl.col("judge").is_in(people)
    for log in logs:
        if not (count := log.battles.select(by_people.sum()).item()):
            continue
        if len(people) == len(judges):
            log.battles = log.battles.with_columns(judge=pl.lit("human"))
            log.note('The logs hold only people\'s votes, which count as those of one judge, "human".')
            continue
        log.labels = pl.concat([log.labels, _as_labels(log.battles.filter(by_people))])
        log.battles = log.battles.filter(~by_people)
        fate = "are not used, since other labels were given" if unwanted else "serve as labels"
        log.note(f"People's votes in {log.name} ({counted(count, 'vote')}) {fate}.")


def _with_ids(labels: pl.DataFrame, battles: pl.DataFrame) -> pl.DataFrame:
    """A label may give the words of a question that the log knows by their hash."""
    if labels.is_empty():
        return labels
    known = set(battles["question"].unique())
    ids = {words: id_of(words) for words in labels["question"].unique() if words not in known}
    return labels.with_columns(
        pl.col("question").replace({words: id_ for words, id_ in ids.items() if id_ in known})
    )


def _spelt_alike(battles: pl.DataFrame, labels: pl.DataFrame, log: Log) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Names that differ only in letter case or spacing are spelt as they first were."""
    for columns in (MODELS, ["judge"]):
        spellings: dict[str, str] = {}
        present = [frame[column] for frame in (battles, labels) for column in columns if column in frame]
        names = [name for column in present for name in column.unique(maintain_order=True).drop_nulls()]
        if changes := {
            name: first for name in names if (first := spellings.setdefault(folded(name), name)) != name
        }:
            battles = battles.with_columns(pl.col(columns).replace(changes))
            labels = labels.with_columns(
                pl.col(column).replace(changes) for column in columns if column in labels
            )
            for name, first in list(changes.items())[:5]:
                log.note(f"{name!r} is taken to be {first!r}.")
            battles = battles.filter(pl.col("model_a") != pl.col("model_b"))
    return battles, labels


def _numbered(logs: Sequence[Log]) -> pl.DataFrame:
    """An item's samples count from 0, through all the runs that had it."""
    answers = pl.concat(log.answers.with_columns(run=run) for run, log in enumerate(logs))
    if answers.select((pl.col("run").n_unique().over(ANSWER) > 1).any()).item():
        logs[0].note("Several runs put the same items to the same model. They count as repeats.")
    sample = (pl.col("run").cast(pl.Int64) * 2**32 + pl.col("sample")).rank("dense").over(ANSWER) - 1
    return answers.with_columns(sample=sample.cast(pl.Int64)).select(*ANSWERS)
