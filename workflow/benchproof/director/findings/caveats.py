"""What is missing from the scores, and what they cannot show."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.failures import HARNESS, MATTERS, MODEL, RAISE_CAP
from benchproof.core.data import MODEL_FAILURES
from benchproof.core.results import ALL_MODELS, Estimate, Result, Verdict
from benchproof.core.wording import counted, listed, tallied
from benchproof.director.rubric import PLACE

GET_THEM = "Get the missing answers before you quote a score."
CONSEQUENCES = {
    "abstained": "Its scores leave them out; director/summary.csv shows how much they could change.",
    "scorer_failed": "Their items are missing from its scores.",
}


def add_missing(result: Result, answers: pl.DataFrame) -> None:
    failed = Counter(status for status in answers["call_status"] if status not in ("ok", "nothing_written"))
    if not failed:
        return
    wrong = Counter({status: count for status, count in failed.items() if status in MODEL_FAILURES})
    total = counted(len(answers), "answer")
    lost = failed - wrong
    sentence = f"Of {total}, {wrong.total()} count as wrong since the model failed ({tallied(wrong)})."
    step = RAISE_CAP * (wrong["cut_off"] >= MATTERS * len(answers))
    _add_share(result, wrong.total() / len(answers), MODEL, sentence, step)
    sentence = f"No score includes the {lost.total()} of {total} that are missing ({tallied(lost)})."
    _add_share(result, lost.total() / len(answers), HARNESS, sentence, GET_THEM)


def _add_share(result: Result, share: float, question: str, sentence: str, step: str) -> None:
    """It is a verdict if it could move a score, and the user can do something about it."""
    estimate = Estimate("Answers with no grade", share, None, None, MATTERS)
    if step and (outcome := decide(estimate, is_real=False)) != "clean":
        result.add(Verdict(ALL_MODELS, question, outcome, sentence, step, estimate, ["leaderboard"]))
    elif share:
        result.headlines.append(sentence)


def add_caveats(result: Result, checks: pl.DataFrame, are_labels_bundled: bool) -> None:
    tables, answers = result.tables, result.tables["answers"]
    result.notes += _undecided(checks)
    if written := sorted(set(answers.filter("made_up")["model"])):
        real = sorted(set(answers["model"]) - set(written))
        others = f" Those of {listed(real)} are not simulated." if real else ""
        result.notes.append(
            f"The answers of {listed(written)} are simulated: no real model gave them.{others}"
        )
    result.notes += tables["notes"]["note"].to_list()
    if tables["summary"]["score"].count():
        once = "" if answers.select("model", "item").is_duplicated().any() else "Each item is answered once. "
        result.limits.append(f"{once}Intervals allow for the choice of items, but not for a scorer's errors.")
        result.methods.append(
            "An item's score was the weighted mean of its decided checks, and a task's the mean of its "
            "items, with Gaffke's 95% interval. Models were compared by a sign-flip test over items, with "
            "Holm's adjustment within each leaderboard, and a lead had to hold with undecided checks "
            "counted either way."
        )
    if tables["scorer_accuracy"].is_empty() and tables["rubric"]["grader"].has_nulls():
        result.limits.append("No scorer's accuracy was measured. Set director.labelled_checks to measure it.")
    if tables["scorer_accuracy"].height and are_labels_bundled:
        result.limits.append("The labelled checks are model-labelled, and were made harder than usual text.")


def _undecided(checks: pl.DataFrame) -> Iterator[str]:
    scorer = pl.format('The scorer "{}"', "scorer")
    who = pl.when(pl.col("text").is_null()).then(pl.lit("The exact grading")).otherwise(scorer)
    undecided = checks.filter(pl.col("status").is_in([*CONSEQUENCES])).with_columns(who=who)
    undecided = undecided.unique([*PLACE, "who"]).sort("who", "status")
    for (name, status), rows in undecided.group_by("who", "status", maintain_order=True):
        causes = tallied(Counter(cause or status for cause in rows["cause"]))
        yield f"{name} left {counted(rows.height, 'check')} undecided ({causes}). {CONSEQUENCES[status]}"
