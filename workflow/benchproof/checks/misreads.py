"""Answers that a rule failed, though they give the target."""

from dataclasses import replace

import polars as pl

from benchproof.checks.cases import TEXTS, cases_in, each_gets
from benchproof.checks.decide import decide
from benchproof.checks.failures import MATTERS, TABLE
from benchproof.core.answers import Answer, Check
from benchproof.core.data import ANSWER, OVERALL, TARGETS, Data
from benchproof.core.results import Estimate, Result, Row, Verdict
from benchproof.core.wording import counted
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Question
from benchproof.sources.rules import fails_for_bold, regrade

TITLE = "Failed answers that give the target"
QUESTION = "Does the grader find the answer that the model gave?"
STEP = "Read the failed answers that give the target. If they are right, correct the grader and grade again."
MOST_READ = 1_000  # of one model's failed answers, at first


def misread(data: Data) -> pl.DataFrame:
    """The failed answers that give the target. A model's are all read only if a sample shows enough."""
    grader = pl.coalesce(
        pl.when("by_rule", pl.col("target").str.contains(form)).then(pl.lit(name))
        for name, form in TARGETS.items()
    )
    failed = data.scored.with_columns(total=pl.len().over("model")).filter(
        pl.col("status").is_in(["ok", "unreadable"]),
        pl.col("answer").is_not_null(),
        "higher_is_better",
        score=0,
    )
    failed = failed.join(_failed_rules(data), ANSWER, "left", maintain_order="left")
    has_bold = pl.col("rules").is_not_null() & pl.col("answer").str.contains("**", literal=True)
    failed = failed.with_columns(grader=grader).filter(pl.col("grader").is_not_null() | has_bold)
    count = pl.len().over("model")
    failed = failed.with_columns(failed=count, read=count.clip(0, MOST_READ))
    failed = failed.sample(fraction=1, shuffle=True, seed=0)
    is_sampled = pl.int_range(pl.len()).over("model") < MOST_READ
    found = _giving_target(failed.filter(is_sampled))
    share = count / pl.col("read") * pl.col("failed") / pl.col("total")
    matters = pl.col("model").is_in(found.filter(share >= MATTERS)["model"].implode())
    found = pl.concat([found, _giving_target(failed.filter(~is_sampled, matters))])
    found = found.with_columns(read=pl.when(matters).then("failed").otherwise("read"))
    return found.sort("model", "task", "item", "sample")


def _giving_target(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.Series([*map(_gives_target, rows.iter_rows(named=True))], dtype=pl.Boolean))


def _failed_rules(data: Data) -> pl.DataFrame:
    """For each answer that failed only rules which look for something, those rules."""
    grades = data.grades if data.grades["rule"].count() else data.grades.clear()
    failed = grades.filter(pl.col("scorer") != OVERALL, score=0)
    looks = pl.col("rule").is_not_null() & pl.col("negated").ne_missing(True)
    return failed.filter(looks.all().over(ANSWER)).group_by(ANSWER).agg(rules="rule")


def _gives_target(row: Row) -> bool:
    text, prompt, rules = row["answer"], row["prompt"] or "", row["rules"] or []
    if rules and all(regrade(rule, text).score for rule in rules):
        return False  # It was failed for something that the log does not show.
    asked = Question(Answer(text), Check(row["grader"], row["target"], prompt))
    is_read = row["grader"] and PLAIN[row["grader"]]([asked])[0].score == 1
    return is_read or (bool(rules) and all(fails_for_bold(rule, text, prompt) for rule in rules))


def as_right(data: Data, found: pl.DataFrame) -> Data:
    """Had the answers that seem misread passed."""
    passed = found.select(*ANSWER, "check", score="scale_high", status=pl.lit("ok"))
    return replace(data, grades=data.grades.update(passed, [*ANSWER, "check"]))


def check_misreads(result: Result, found: pl.DataFrame) -> None:
    most = each_gets(found["model"].n_unique() or 1)
    for own in found.partition_by("model"):
        model, read, failed, total = own.select("model", "read", "failed", "total").row(0)
        estimate = Estimate(
            "Right answers marked wrong", own.height / read * failed / total, None, None, MATTERS
        )
        if (outcome := decide(estimate, is_real=False)) != "clean":
            sentence = (
                f"{own.height:,} of {counted(read, 'answer')} by {model} that the grader failed seem to give "
                "the target, so its score may be too low."
            )
            result.add(Verdict(model, QUESTION, outcome, sentence, STEP, estimate, ["misread"]))
            cases = cases_in(own, TEXTS | {"The grader's reason": "detail"}, lambda _: "marked wrong", most)
            result.add_sample("misread", model, TITLE, cases, own.height, TABLE)
