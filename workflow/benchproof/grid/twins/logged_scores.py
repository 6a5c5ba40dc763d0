"""What any evaluation's log can show, with or without twins: scores, differences and hidden failures."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from benchproof.core.results import Case, Estimate, Result, Verdict
from benchproof.core.wording import counted, decimal, p_value, percent
from benchproof.files.tables import table_of
from benchproof.grid.twins.cases import shortened
from benchproof.report.wording import Row, add_table, with_interval
from benchproof.stats.cells import Floats
from benchproof.stats.holm import holm
from benchproof.stats.intervals import clopper_pearson, mean
from benchproof.stats.student import two_sided_p

QUESTION = "Does the reported score hide failed calls or grades?"
MATTERS = 0.01  # so many failed answers can move a score by a point
FAILURES = {"errors": "error", "grader_failures": "grader_failed", "unreadable": "unreadable"}
FAILURES_SHOWN = 3
BY = ["task", "model"]


def describe_scores(answers: pl.DataFrame) -> Result:
    """`answers` has one row for each answer, with the tool's headline score."""
    items = answers.group_by(*BY, "item", maintain_order=True).agg(pl.col("score", "tool_score").mean())
    scores, differences = _scores(answers, items), table_of("grid/differences", _differences(items))
    differences = differences.with_columns(
        p_adjusted=pl.col("p")
        .map_batches(lambda p: pl.Series(holm(p)), pl.Float64)
        .over("task")
        .fill_nan(None)
    )
    result = Result(
        "grid", "Scores in the logs", tables={"logged_scores": scores, "differences": differences}
    )
    several = scores["task"].n_unique() > 1
    result.verdicts = [_verdict(row, several) for row in scores.iter_rows(named=True)]
    result.headlines = [*_leads(scores, differences)]
    result.cases_title, result.cases = "Answers that have no score", _failures(answers)
    result.methods.append(
        "Each score is the mean over items of the mean over an item's graded answers, with a 95% interval "
        "clustered by item. Failed calls, failed graders and unreadable answers were counted apart. Models "
        "were compared on the items that both answered, with Holm's adjustment."
    )
    _add_exhibits(result, scores, differences)
    return result


def _scores(answers: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    counts = answers.group_by(*BY, maintain_order=True).agg(
        pl.col("scorer").first(),
        answers=pl.len(),
        **{name: (pl.col("status") == status).sum() for name, status in FAILURES.items()},
    )
    parts, rows = items.partition_by(BY, as_dict=True), []
    for row in counts.iter_rows(named=True):
        part = parts[row["task"], row["model"]]
        graded, tools = (part[column].drop_nulls().to_numpy() for column in ("score", "tool_score"))
        score, low, high = _bounded_mean(graded)
        tool_score = mean(tools).value
        difference = None if score is None or tool_score is None else round(score - tool_score, 12)
        rows.append(row | {"items": len(graded), "score": score, "ci_low": low, "ci_high": high})
        rows[-1] |= {"tool_score": tool_score, "difference": difference}
    return table_of("grid/logged_scores", rows).sort(
        "task", "score", descending=[False, True], nulls_last=True, maintain_order=True
    )


def _bounded_mean(scores: Floats) -> tuple[float | None, float | None, float | None]:
    """For shares, Clopper and Pearson's interval at the effective size, which holds near 0 and 1."""
    if not len(scores) or scores.min() < 0 or scores.max() > 1:
        return mean(scores)
    share, variance = float(scores.mean()), scores.var()
    worth = len(scores) * (share * (1 - share) / variance if variance > 1e-12 else 1)
    low, high = clopper_pearson(share * worth, (1 - share) * worth)
    return share, float(low), float(high)


def _differences(items: pl.DataFrame) -> Iterator[dict[str, Any]]:
    for (task,), part in items.partition_by("task", as_dict=True).items():
        models = part["model"].unique(maintain_order=True)
        row, column = part["model"].cast(pl.Enum(models)).to_physical(), part["item"].rank("dense") - 1
        scores = np.full((len(models), part["item"].n_unique()), np.nan)
        scores[row.to_numpy(), column.to_numpy()] = part["score"].to_numpy()
        for a, b in combinations(range(len(models)), 2):
            paired = scores[a] - scores[b]
            paired = paired[np.isfinite(paired)]
            if len(paired):
                names = (models[a], models[b])[:: 1 if paired.mean() >= 0 else -1]
                pair = {"task": task, "model_a": names[0], "model_b": names[1], "items": len(paired)}
                yield pair | _paired(paired if paired.mean() >= 0 else -paired)


def _paired(differences: Floats) -> dict[str, float | None]:
    """Student's t with one differing item added, since a few items that all agree may do so by luck."""
    value, size = float(differences.mean()), len(differences)
    if size < 2:
        return {"difference": value}
    step = np.abs(differences).max() or 1
    error = np.sqrt((((differences - value) ** 2).sum() + step**2) / (size - 1) / size)
    margin = float(special.stdtrit(size - 1, 0.975) * error)
    p = float(two_sided_p(value / error, size - 1))
    return {"difference": value, "ci_low": value - margin, "ci_high": value + margin, "p": p}


def _verdict(row: Row, several_tasks: bool) -> Verdict:
    model, failed = row["model"], sum(row[name] for name in FAILURES)
    whose = f"{model}'s {counted(row['answers'], 'answer')}" + (f" to {row['task']}" if several_tasks else "")
    estimate = Estimate("failed answers", failed / row["answers"], None, None, MATTERS)
    about: dict[str, Any] = {"estimate": estimate, "evidence": ("logged_scores",)}
    if estimate.value < MATTERS:
        graded = f"All but {failed}" if failed else "All"
        return Verdict(
            model,
            QUESTION,
            "clean",
            f"{graded} of {whose} were graded, for a score of {_shown(row)(row['score'])}.",
            **about,
        )
    score, tools = (_shown(row)(row[name]) for name in ("score", "tool_score"))
    if row["score"] is None:
        effect = "so it has no score"
    elif row["difference"]:
        effect = f"and the tool's score of {tools} becomes {score} without them"
    else:
        effect = f"so its score of {score} rests on the rest"
    return Verdict(
        model,
        QUESTION,
        "open",
        f"{failed:,} of {whose} failed or could not be graded, {effect}.",
        f"Run or grade {'that answer' if failed == 1 else f'those {failed:,} answers'} again before quoting "
        "the score.",
        **about,
    )


def _shown(row: Row, signed: bool = False) -> Any:
    """How to print this row's numbers: in per cent, unless the scorer has another scale."""
    is_share = all(abs(row.get(name) or 0) <= 1 for name in ("score", "tool_score", "difference"))
    if not is_share:
        return lambda value: decimal(value, signed=signed)
    return (
        (lambda value: decimal(value and 100 * value, 1, signed=True))
        if signed
        else (lambda value: percent(value, 1))
    )


def _leads(scores: pl.DataFrame, differences: pl.DataFrame) -> Iterator[str]:
    for (task,), part in scores.drop_nulls("score").partition_by("task", as_dict=True).items():
        best = part.row(0, named=True)
        sentence = f"On {task}, {best['model']} scores {with_interval(best, 'score', _shown(best))}"
        behind = differences.filter(pl.col("p_adjusted") <= 0.05, task=task, model_a=best["model"])
        if len(part) == 2:
            sentence += f", {'clearly' if len(behind) else 'not clearly'} ahead of {part['model'][1]}"
        elif len(part) > 2:
            sentence += f", clearly ahead of {len(behind) or 'none'} of the other {len(part) - 1} models"
        yield f"{sentence}."


def _failures(answers: pl.DataFrame) -> list[Case]:
    failed = (
        answers.filter(pl.col("status") != "ok")
        .group_by(*BY, "status", maintain_order=True)
        .head(FAILURES_SHOWN)
    )
    texts = {"Prompt": "prompt", "Answer": "answer", "Cause": "detail"}
    return [
        Case(
            f"{row['model']} on {row['task']}, item {row['item']}: {row['status'].replace('_', ' ')}",
            {heading: shortened(row[column]) for heading, column in texts.items() if row[column]},
            subject=row["model"],
        )
        for row in failed.iter_rows(named=True)
    ]


def _add_exhibits(result: Result, scores: pl.DataFrame, differences: pl.DataFrame) -> None:
    add_table(
        result,
        "logged_scores",
        "Each model's score on its graded answers, with a 95% interval, beside the tool's own figure.",
        scores,
        {
            "Task": "task",
            "Model": "model",
            "Score": lambda row: with_interval(row, "score", _shown(row)),
            "Tool's score": lambda row: _shown(row)(row["tool_score"]),
            "Difference": lambda row: _shown(row, signed=True)(row["difference"]),
            "Answers": "answers",
            "Failed calls": "errors",
            "Failed grades": "grader_failures",
            "Unreadable": "unreadable",
        },
    )
    add_table(
        result,
        "differences",
        "How far one model is ahead of another on the items that both answered, in points, with a 95% "
        "interval. "
        "The p-value allows for the number of pairs.",
        differences,
        {
            "Task": "task",
            "Model": "model_a",
            "Ahead of": "model_b",
            "Items": "items",
            "By": lambda row: with_interval(row, "difference", _shown(row, signed=True)),
            "p": lambda row: p_value(row["p_adjusted"]),
        },
    )
