"""Answers that a rule failed, though they give the target."""

from collections.abc import Iterator

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.failures import MATTERS
from benchproof.core.answers import Answer, Check
from benchproof.core.results import Estimate, Verdict
from benchproof.core.wording import counted
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Question

QUESTION = "Does the grader find the answer that the model gave?"
MOST_READ = 1_000  # of one model's failed answers
TARGETS = {"number": r"^\s*-?\d[\d,]*(\.\d+)?\s*$", "choice": r"^\s*\(?[A-J]\)?\s*$"}


def failed_by_rule(scored: pl.DataFrame) -> pl.DataFrame:
    """Those whose target is a number or a letter, which benchproof's own graders read with care."""
    grader = pl.coalesce(
        pl.when(pl.col("target").str.contains(form)).then(pl.lit(name)) for name, form in TARGETS.items()
    )
    return scored.with_columns(grader=grader, total=pl.len().over("model")).filter(
        pl.col("score") == 0,
        pl.col("status").is_in(["ok", "unreadable"]),
        pl.all_horizontal(pl.col("rule", "answer", "grader").is_not_null()),
    )


def misread(failed: pl.DataFrame) -> pl.DataFrame:
    """Of a fixed sample of each model's, the ones that give the target."""
    sample = failed.with_columns(failed=pl.len().over("model")).sample(fraction=1, shuffle=True, seed=0)
    sample = sample.group_by("model").head(MOST_READ).sort("model", "task", "item", "sample")
    passes = [
        PLAIN[grader]([Question(Answer(text), Check(grader, target, prompt or ""))])[0].score == 1
        for grader, text, target, prompt in sample.select("grader", "answer", "target", "prompt").iter_rows()
    ]
    return sample.filter(pl.Series(passes, dtype=pl.Boolean))


def verdicts_on(found: pl.DataFrame) -> Iterator[Verdict]:
    for (model,), own in found.group_by("model", maintain_order=True):
        failed, total = own.select("failed", "total").row(0)
        read = min(failed, MOST_READ)
        if (share := own.height / read * failed / total) >= MATTERS:
            sentence = (
                f"{own.height:,} of {counted(read, 'answer')} by {model} that the tool failed give "
                "the target, "
                "as benchproof reads them, so its score may be too low."
            )
            step = "Read them in the report. If they are right, correct the task's filter and grade again."
            estimate = Estimate("misread answers", share, None, None, MATTERS)
            yield Verdict(str(model), QUESTION, decide(estimate, is_real=False), sentence, step, estimate)
