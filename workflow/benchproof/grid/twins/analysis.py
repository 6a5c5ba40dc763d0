"""From the scores of famous items and their twins to verdicts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from benchproof.checks.comparison import boards_in
from benchproof.checks.failures import ADD_ROWS, withhold_clean
from benchproof.core.answers import GAPS
from benchproof.core.data import Data
from benchproof.core.results import ALL_MODELS, MARGIN, Result, Tables, Unchecked, Verdict
from benchproof.core.wording import counted, some
from benchproof.files.tables import table_of
from benchproof.grid.ranking import add_ranking
from benchproof.grid.tested_scores import MAKE_READABLE, UNREAD, by_labels
from benchproof.grid.twins.cases import add_cases, add_unread_cases
from benchproof.grid.twins.findings import UNEVEN, describe
from benchproof.grid.twins.settings import DEFAULTS, TwinSettings
from benchproof.grid.twins.tables import FAILED, tables_of, unread_table
from benchproof.grid.twins.tasks import BenchmarkPart, parts_of, verdicts_of
from benchproof.grid.twins.verdicts import QUESTION, SCORED_TWIN, subject_of
from benchproof.grid.twins.view import twin_answers

ADD_TWINS = (
    "a twin for each item, which needs the same skill in other words, with the same `family` and with "
    "`famous` true for the original. Some 300 pairs on 8 models show an excess of 25 points"
)
RISING = "a score on which higher is better, such as the share that is right in place of an error rate"


def analyse_study(data: Data, settings: TwinSettings = DEFAULTS) -> Result:
    result = analyse({"scores": (rows := twin_answers(data, settings.scale))}, settings)
    result.tables["twin_scores"] = rows.select(table_of("grid/twin_scores").columns)
    if rows["rescaled"].any():
        low, high = settings.scale
        result.notes.append(f"The tasks' scales differ, so each was put on one of {low:g} to {high:g}.")
    falling = data.scored.filter(~pl.col("higher_is_better")).drop_nulls("family")["task"].unique().sort()
    if len(falling) and not rows["family"].count():
        result.unchecked.clear()  # It has twins, so it must not be asked for them.
    result.add(*(Unchecked(task, QUESTION, RISING) for task in falling))
    withhold_clean(result, data)
    if any(each.outcome == "fault" for each in result.verdicts):
        for model in _lacking_famous_rows(data):
            result.verdicts = [_excused(each, model) for each in result.verdicts]
    answers = [_answer(result.verdicts)] if result.verdicts else []
    if settings.ranks:
        add_ranking(result, data, "items")
    result.answers = answers + result.answers
    if settings.source:
        result.methods.append(f"The scores were taken from {settings.source}.")
    return result


def analyse(tables: Tables, settings: TwinSettings) -> Result:
    result, everything = Result("grid", "Famous items and their twins"), tables["scores"]
    scores = everything.drop_nulls("family").with_columns(pl.col("famous").fill_null(False))
    if "label" in scores:
        scores = scores.with_columns(by_labels(result, scores, "the famous wording", "answer", "grader"))
    lowest = settings.covering(scores).scale[0]
    scores = scores.with_columns(score=pl.coalesce("score", pl.when(UNREAD).then(lowest)))
    models = sorted(scores["model"].unique())
    whole, *tasks = parts = parts_of(scores, models, settings)
    result.tables = tables_of(whole.comparisons, models, whole.settings)
    result.tables |= {"twin_tasks": _by_task(tasks, models), "unread": unread_table(scores, models)}
    if waiting := scores["status"].is_in(GAPS).sum():
        result.gaps.append(f"{counted(int(waiting), 'answer')} to famous items and twins still to come.")
    if not scores["famous"].any():
        result.add(Unchecked(ALL_MODELS, QUESTION, ADD_TWINS))
    elif not whole.comparisons:
        result.add(*(Unchecked(model, QUESTION, SCORED_TWIN) for model in models))
    else:
        result.add(*verdicts_of(parts, models))
        for uneven, score in _readings(scores, _uneven(result.tables["unread"], tasks, models), lowest):
            again = verdicts_of(parts_of(scores.with_columns(score=score), models, settings), models)
            outcomes = {each.subject: each.outcome for each in again if isinstance(each, Verdict)}
            result.verdicts = [
                each if each.outcome in ("open", outcomes.get(each.subject)) else _withheld(each, uneven)
                for each in result.verdicts
            ]
        for part in parts:
            add_cases(result, part.scores, part.settings.units, part.comparisons[0].task)
        add_unread_cases(result, scores)
        describe(result, everything, whole.comparisons, whole.settings)
    return result


def _readings(scores: pl.DataFrame, unread: list[str], lowest: float) -> Iterator[tuple[list[str], pl.Expr]]:
    """Where one side has more answers without a grade, a verdict must hold however those are taken."""
    model, famous, is_lost = pl.col("model"), pl.col("famous"), FAILED & ~pl.col("status").is_in(GAPS)
    if unread:
        yield unread, pl.when(~(UNREAD & model.is_in(unread))).then("score")
    # A grader fails most on the worst answers.
    gap = is_lost.filter(famous).mean() - is_lost.filter(~famous).mean()
    error = (is_lost.var() * (1 / famous.sum() + 1 / (~famous).sum())).sqrt()
    models = scores.group_by(model).agg(is_uneven=gap.abs() >= (3 * error).clip(MARGIN))
    if lost := sorted(models.filter("is_uneven")["model"]):
        yield lost, pl.when(is_lost & model.is_in(lost)).then(lowest).otherwise("score")


def _uneven(unread: pl.DataFrame, tasks: Sequence[BenchmarkPart], models: Sequence[str]) -> list[str]:
    """The models whose unread answers fall unevenly on the whole, or on a task that shows an excess."""
    accused = [task for task in tasks if any(each.models.found.any() for each in task.comparisons)]
    tables = [unread, *(unread_table(task.scores, models) for task in accused)]
    return sorted({model for table in tables for model in table.filter(UNEVEN)["model"]})


def _lacking_famous_rows(data: Data) -> Iterator[str]:
    """The models that lost far more of their rows on the famous items than on the twins."""
    for board in boards_in(data):
        if board.lost.any() and 0 < (is_famous := board.is_famous).mean() < 1:
            more = board.lost[:, is_famous].mean(1) - board.lost[:, ~is_famous].mean(1)
            yield from board.runs["model"].filter(more > MARGIN)


def _excused(verdict: Verdict, model: str) -> Verdict:
    if verdict.outcome != "fault" or not f"{verdict.subject} on ".startswith(subject_of(model, "")):
        return verdict
    return replace(
        verdict,
        outcome="open",
        sentence=f"{model} lacks many rows on famous items. If it failed on those, its gain may be false.",
        next_step=ADD_ROWS.format(model),
    )


def _by_task(tasks: Sequence[BenchmarkPart], models: Sequence[str]) -> pl.DataFrame:
    tables = [table_of("grid/twin_tasks")]
    for _, settings, comparisons in tasks:
        table = tables_of(comparisons, models, settings)["twins"].drop_nulls("gap")
        tables.append(table.with_columns(task=pl.lit(comparisons[0].task)))
    return pl.concat(tables, how="diagonal_relaxed")


def _answer(verdicts: Sequence[Verdict]) -> str:
    if faults := [each.subject for each in verdicts if each.outcome == "fault"]:
        # A model that gains on the whole is not named again for each task.
        within = tuple(subject_of(fault, "") for fault in faults)
        names = [fault for fault in faults if not fault.startswith(within)]
        return f"The famous wording raises the score of {some(names, 3)}."
    undecided = [each.subject for each in verdicts if each.outcome == "open"]
    doubt = f" A gain is not ruled out for {some(undecided, 3)}." if undecided else ""
    return f"No model is shown to gain from the famous wording.{doubt}"


def _withheld(verdict: Verdict, uneven: Sequence[str]) -> Verdict:
    models = some(uneven, 3)
    return replace(
        verdict,
        outcome="open",
        sentence=f"The verdict on {verdict.subject} depends on the answers of {models} that could not be "
        "read or graded, which fall unevenly on famous items and twins.",
        next_step=f"Read the answers of {models} that could not be graded. {MAKE_READABLE}",
        evidence=["unread", "unread_answers"],
    )
