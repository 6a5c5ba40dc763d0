"""Whether each scorer agrees with the labelled checks."""

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.raters import least_agreement
from benchproof.core.results import Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.director.findings.cases import add_mislabelled
from benchproof.director.findings.next_steps import cost_of, more, other_scorer
from benchproof.director.rubric import SCORE, with_totals
from benchproof.report.wording import Columns, add_table, cell, ranged

QUESTION = "Does it agree with the labels?"
GOOD_ENOUGH = 0.8
MOST_ROWS = 120  # which twenty scorers fill


def add_accuracy(result: Result) -> None:
    for row in result.tables["scorer_accuracy"].rows(named=True):
        result.numbers[f"{row['scorer']} accuracy"] = percent(row["accuracy_when_decided"])
        result.add(_verdict(result, row))
        if row["scorer_failed"]:
            result.notes.append(
                f"The calls of {row['scorer']} failed on {counted(row['scorer_failed'], 'labelled check')}. "
                "Its accuracy leaves those out."
            )
    columns: Columns = {
        **{"Scorer": "scorer", "Check": "check", "Decided": "decided"},
        "Accuracy": ranged("accuracy_when_decided", percent, "decided"),
        "Always the most common label": cell("commonest", percent),
        **{"False passes": "false_passes", "False failures": "false_fails", "Abstained": "abstained"},
    }
    caption = "Each scorer's accuracy on the labelled checks that it decided, with exact 95% intervals."
    add_table(result, "scorer_accuracy", caption, with_totals(result.tables), columns, MOST_ROWS)


def _verdict(result: Result, row: Row) -> Verdict | Unchecked:
    """An abstention is no error. Many keep a scorer from being cleared: they may be the hard checks."""
    name, decided = row["scorer"], row["decided"]
    if not decided:
        return Unchecked(name, QUESTION, "a ruling. director/labelled_checks.csv says why it gave none")
    margin = max(GOOD_ENOUGH, least_agreement(row["commonest"]))
    accuracy = row["accuracy_when_decided"], row["decided_low"], row["decided_high"]
    estimate = Estimate("Accuracy on the labelled checks", *accuracy, margin, flaw="below")
    sentence = (
        f'The scorer "{name}" is right on {percent(estimate.value)} of {counted(decided, "labelled check")}: '
        f"it wrongly passes {row['false_passes']:,} and wrongly fails {row['false_fails']:,}. "
        f"Always giving the most common label would be right on {percent(row['commonest'])}."
    )
    sentence += f" The scorer abstains on {row['abstained']:,} more." * bool(row["abstained"])
    is_silent = row["abstained"] > (1 - margin) * row["rows"]
    outcome, step = decide(estimate, may_clear=not is_silent), ""
    if outcome == "fault" or is_silent:
        step = other_scorer(name)
    elif outcome == "open":
        step = (
            f'To tell whether the scorer "{name}" reaches an accuracy of {percent(margin)}, add '
            f"{more(estimate, row['rows'], 0.05)} rows to `labelled_checks`. {cost_of(name, 1)}"
        )
    rulings, evidence = result.tables["labelled_checks"].filter(scorer=name), ["scorer_accuracy"]
    for sample, verb, is_wrong in [
        ("false_passes", "passed", pl.col("expected") < SCORE),
        ("false_failures", "failed", pl.col("expected") > SCORE),
    ]:
        title = f'Labelled checks that the scorer "{name}" wrongly {verb}'
        evidence += add_mislabelled(result, sample, name, title, rulings.filter(is_wrong))
    return Verdict(name, QUESTION, outcome, sentence, step, estimate, evidence)
