"""Answers that a rule failed, though they give the target."""

import polars as pl

from benchproof.checks.cases import TEXTS, cases_in, each_gets, with_reason
from benchproof.checks.decide import decide
from benchproof.checks.failures import MATTERS, TABLE
from benchproof.core.answers import Answer, Check
from benchproof.core.results import Estimate, Result, Verdict
from benchproof.core.wording import counted
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Question

QUESTION = "Does the grader find the answer that the model gave?"
STEP = "Read the failed answers that give the target. If they are right, correct the grader and grade again."
MOST_READ = 1_000  # of one model's failed answers
# The targets that benchproof's own graders read with care.
TARGETS = {"number": r"^\s*-?\d[\d,]*(\.\d+)?\s*$", "choice": r"^\s*\(?[A-J]\)?\s*$"}


def misread(scored: pl.DataFrame) -> pl.DataFrame:
    """Of a fixed sample of each model's failed answers, the ones that give the target."""
    grader = pl.coalesce(
        pl.when(pl.col("target").str.contains(form)).then(pl.lit(name)) for name, form in TARGETS.items()
    )
    failed = scored.with_columns(grader=grader, total=pl.len().over("model")).filter(
        pl.col("score") == 0,
        pl.col("status").is_in(["ok", "unreadable"]),
        pl.all_horizontal("by_rule", pl.col("answer", "grader").is_not_null()),
    )
    sample = failed.with_columns(failed=pl.len().over("model")).sample(fraction=1, shuffle=True, seed=0)
    sample = sample.group_by("model").head(MOST_READ).sort("model", "task", "item", "sample")
    passes = [
        PLAIN[grader]([Question(Answer(text), Check(grader, target, prompt or ""))])[0].score == 1
        for grader, text, target, prompt in sample.select("grader", "answer", "target", "prompt").iter_rows()
    ]
    return sample.filter(pl.Series(passes, dtype=pl.Boolean))


def check_misreads(result: Result, found: pl.DataFrame) -> None:
    for own in found.partition_by("model"):
        model, failed, total = own.select("model", "failed", "total").row(0)
        read = min(failed, MOST_READ)
        estimate = Estimate(
            "Right answers marked wrong", own.height / read * failed / total, None, None, MATTERS
        )
        if (outcome := decide(estimate, is_real=False)) != "clean":
            sentence = (
                f"{own.height:,} of {counted(read, 'answer')} by {model} that the grader failed seem to give "
                "the target, so its score may be too low."
            )
            result.add(Verdict(model, QUESTION, outcome, sentence, STEP, estimate, ["misread"]))
            shown = own.head(each_gets(found["model"].n_unique())).with_columns(with_reason("detail"))
            cases = cases_in(shown, TEXTS | {"The grader's reason": "detail"}, lambda _: "marked wrong")
            result.add_sample(
                "misread", model, "Failed answers that give the target", cases, own.height, TABLE
            )
