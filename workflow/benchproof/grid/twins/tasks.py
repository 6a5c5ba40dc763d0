"""A benchmark of several tasks is tested as a whole and task by task, since a sound task dilutes a leak."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from benchproof.checks.decide import stretch, urgency
from benchproof.core.grouping import by_key
from benchproof.core.results import Unchecked, Verdict
from benchproof.grid.twins.benchmark import FEWEST_FAMILIES, Benchmark
from benchproof.grid.twins.compare import BENCHMARK_FAMILIES, Gaps, TwinComparison, compare, studies_of
from benchproof.grid.twins.families import TESTED, families_of
from benchproof.grid.twins.next_steps import Steps, TwinDesign
from benchproof.grid.twins.settings import TwinSettings
from benchproof.grid.twins.verdicts import questions_in, verdict_on, verdicts_on


class BenchmarkPart(NamedTuple):
    """The whole study or one of its tasks, on its own scale."""

    scores: pl.DataFrame
    settings: TwinSettings
    comparisons: Sequence[TwinComparison]


def parts_of(scores: pl.DataFrame, models: Sequence[str], settings: TwinSettings) -> list[BenchmarkPart]:
    """The whole comes first. It has half of the error rate, and any tasks share the other half."""
    whole = settings.covering(scores)
    families = families_of(scores, models, whole.scale)
    famous = [family for family in families if not family.control_for]
    # Famous prompts have a verdict each already.
    is_benchmark = famous and isinstance(studies_of(famous)[0], Benchmark)
    tasks = _tasks(scores, settings) if is_benchmark else {}
    parts = [BenchmarkPart(scores, whole, compare(families, settings.alpha, 2 if tasks else 1))]
    for task, rows in tasks.items():
        own = settings.covering(rows)
        if found := compare(families_of(rows, models, own.scale), settings.alpha, 2 * len(tasks)):
            parts.append(BenchmarkPart(rows, own, [each._replace(task=task) for each in found]))
    return parts


def _tasks(scores: pl.DataFrame, settings: TwinSettings) -> dict[str, pl.DataFrame]:
    """Of two or more, those that are large enough to show a leak. A task of control families serves all."""
    if "task" not in scores or scores["task"].drop_nulls().n_unique() < 2:
        # A few famous prompts with many twins each would be lost among the other families.
        is_prompt = pl.n_unique("item").over("family") > settings.fewest_ranked
        is_few = pl.col("family").filter(is_prompt, "famous").n_unique() < BENCHMARK_FAMILIES
        names = pl.when(is_prompt, is_few).then(pl.lit("the large families")).otherwise(pl.lit("the rest"))
        scores = scores.with_columns(task=names)
    is_famous = pl.col("famous").any().over("task")
    controls = scores.filter(TESTED, ~is_famous)
    tasks = scores.filter(is_famous).partition_by("task", as_dict=True)
    if len(tasks) < 2:
        return {}
    return {
        task: own
        for (task,), rows in sorted(tasks.items())
        if (own := pl.concat([rows, controls]))["family"].n_unique() >= FEWEST_FAMILIES
        or own.n_unique(["family", "item"]) > settings.fewest_ranked
    }


def verdicts_of(parts: Sequence[BenchmarkPart], models: Sequence[str]) -> Iterator[Verdict | Unchecked]:
    """A task gets a verdict only if it is at fault, or is the strongest reason not to clear a model."""
    whole, *tasks = parts
    suspects = by_key(each for task in tasks for each in _suspects(task, models, len(tasks)))
    design = TwinDesign.of(whole.scores.filter(TESTED))
    for found in verdicts_on(whole.comparisons, models, whole.settings, design):
        outcome = found.outcome if isinstance(found, Verdict) else "open"
        own = suspects.pop(found.subject, [])
        faults: list[Verdict | Unchecked] = [each for each in own if each.outcome == "fault"]
        if outcome == "fault":
            yield from [found, *faults]
        elif outcome == "clean" and own:
            yield from faults or [min(own, key=urgency)]
        else:
            yield from faults or [found]


def _suspects(task: BenchmarkPart, models: Sequence[str], tasks: int) -> Iterator[tuple[str, Verdict]]:
    for each in task.comparisons:
        for model, gaps, index in questions_in(each, models):
            # That all models find a prompt easier than its twins may be the luck of one item.
            is_luck = gaps is each.shared and not isinstance(each.study, Benchmark)
            if gaps.found_alone[index] or (
                not is_luck and _is_large(gaps, index, task.settings.margin, tasks)
            ):
                steps = Steps(each, task.settings, TwinDesign.of(task.scores.filter(TESTED)))
                verdict = verdict_on(steps, model, gaps, index)
                if isinstance(verdict, Verdict) and verdict.outcome != "clean":
                    yield model, verdict


def _is_large(gaps: Gaps, index: int, margin: float, tasks: int) -> bool:
    """Past the margin, and above zero by more than luck with so many tasks explains."""
    effect = gaps.excess.effect if np.isfinite(gaps.excess.effect.value[index]) else gaps.gap
    value, low = effect.value[index], effect.low[index]
    return bool(value >= margin and value > (value - low) * stretch(tasks))
