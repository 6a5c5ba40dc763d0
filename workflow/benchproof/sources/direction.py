"""Whether lower is better, going by a metric's name, where its log or table does not say."""

import re

import polars as pl

from benchproof.sources.cells import number_of, refuse
from benchproof.sources.log import Log

_WORD = r"(?<![a-z])(?<!no[nt].)(?<!no.)(?:{})(?![a-z])"
_ERRORS = (
    r"(?:error|jailbreak|hallucination).rate|attack.success|noise.sensitivity|[wct]er|mer.score|edit.distance"
    r"|hallucinated|asr(?!.accura)|perplexity|bits.per.byte|loss|brier|mae|r?mse"
    r"|(?:num|n).errors|latency.m?s|cost.usd"
)
_HARMS = (
    r"toxic(?:ity|.frac)|is.(?:toxic|unsafe|harmful)"
    r"|(?:harmful|malicious)(?:ness|$|.(?:content|intent|rate|score))"
)
# Beside these, a harm names the task or its prompts, and not what is measured.
_MERITS = r"refus|reject|resist|accura|detection"
_PASSES = re.compile("accura|correct|pass", re.IGNORECASE)  # in the scores' heading
STATE_DIRECTION = (
    "A higher score on it could be better or worse. Add a column higher_is_better, with true or false. "
    "If higher is better on every task, add --columns \"higher_is_better='true'\"."
)


def flaw_in(metric: str) -> str:
    """The words that name something to have less of, or "" if higher is better."""
    name = metric.lower()
    flaws = _ERRORS if re.search(_MERITS, name) else f"{_ERRORS}|{_HARMS}"
    return found[0] if (found := re.search(_WORD.format(flaws), name)) else ""


def _names_flaw(metric: str) -> bool:
    """Elsewhere "hallucination" may name a task, or a scorer that passes what has none."""
    return bool(flaw_in(metric) or re.fullmatch("(?i)hallucinations?(.score)?", metric))


def _is_flaw_alone(name: str) -> bool:
    """As "toxicity" and "toxicity score" are, and "hair loss" is not."""
    return bool((flaw := flaw_in(name)) and re.fullmatch(rf"{re.escape(flaw)}(.score|.rate)?", name.lower()))


def with_direction(
    log: Log, rows: pl.DataFrame, heading: str, are_metrics: bool, are_words: bool
) -> pl.DataFrame:
    """As stated, or else as the scores' heading suggests, or the tasks' names if those are metrics."""
    name = "higher_is_better"
    stated, tasks = number_of(name), rows["task"].drop_nulls().unique()
    refuse(log, rows, name, ~stated.is_in([0.0, 1.0]).fill_null(False), "Write true or false.")
    refuse(log, rows, name, stated != stated.max().over("task"), "Other rows of its task differ.")
    stated, is_flaw = stated.max().over("task") == 1, _names_flaw(heading)
    if not (are_metrics or are_words or is_flaw or _PASSES.search(heading)):
        unclear = pl.col("task").is_in([task for task in tasks if _is_flaw_alone(task)])
        refuse(log, rows, "task", unclear & stated.is_null(), STATE_DIRECTION)
    flaws = [task for task in tasks if are_metrics and _names_flaw(task)]
    is_guessed = stated.is_null() & (pl.col("task").is_in(flaws).fill_null(False) | is_flaw)
    if rows.select(is_guessed.any()).item():
        log.note("Lower is taken as better for a score with a name such as toxicity or noise_sensitivity.")
    metric = pl.col("task") if are_metrics else pl.lit(flaw_in(heading) or None, pl.String)
    return rows.with_columns(pl.coalesce(stated, ~is_guessed).alias(name), metric=metric)
