"""Is the grader right? The verdicts, tables and cases that labels on single answers give."""

from collections.abc import Iterator

import polars as pl

from benchproof.checks import graders
from benchproof.checks.decide import decide, more_needed
from benchproof.checks.graders import ERROR, FEWEST, IS_GOOD, PASSED
from benchproof.checks.raters import best_judge
from benchproof.core.data import ANSWER, Data
from benchproof.core.results import OUTCOMES, Case, Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.text import shortened
from benchproof.core.wording import counted, decimal, percent
from benchproof.files.tables import table_of

AGREES = "Does the grader agree with the labels?"
MATCHES = "Do the grader's scores match the labels?"
FAVOURS = "Does the grader err more for one model?"
LENGTH = "Does the grader err with an answer's length?"
LABELS = "labels on a random sample of the answers"
ALPHA = 0.0125  # for each of the four questions
LOPSIDED = 0.8
SHOWN = 10  # wrong grades of each judge, in each direction
CORRECT_THEM = "Report the scores corrected by the labels, and not the grader's own."


def check_graders(result: Result, data: Data, margin: float) -> None:
    """`margin` is a share of the scale."""
    rows = graders.labelled_grades(data) if data.scored["label"].count() else pl.DataFrame()
    unlabelled = data.scored.select(pl.col("label").count() < 0.95 * pl.col("score").count()).item()
    judges, errors = list[Row](), list[Row]()
    for own in (
        rows.sort(~pl.col("main"), "judge", maintain_order=True).partition_by("judge") if rows.height else []
    ):
        judges.append(row := graders.agreement(own))
        errors += (by_model := graders.errors(own))
        if row["items"] < FEWEST:
            result.add(Unchecked(row["judge"], AGREES, f"labels on {FEWEST} items or more"))
            continue
        asked = [_agreement(row), *(_biases(row, by_model, margin) if own["main"].any() else [])]
        result.add(*(asked if unlabelled else map(_past_labels, asked)))
        result.cases += _wrong_grades(own)
    for name, found in {"judges": judges, "grader_errors": errors}.items():
        result.tables[name] = table_of(f"scores/{name}", found).fill_nan(None)
    if rows.height:
        panel = rows.filter(~pl.col("main")).select(
            "judge", "cluster", case=pl.struct(ANSWER).hash(), value=1.0 * (PASSED == IS_GOOD)
        )
        result.answers += best_judge(panel, "answer")
        result.limits.append(
            "The labels are taken as the standard. Among one model's answers with a like grade, the labelled "
            "ones must be a random sample."
        )


def _past_labels(found: Verdict | Unchecked) -> Verdict | Unchecked:
    if isinstance(found, Verdict) and found.outcome == "open":
        return Unchecked(found.subject, found.question, "more items, since nearly all of these have a label")
    return found


def label_more(estimate: Estimate, labelled: int, precision: float | None = None) -> str:
    return (
        f"Label about {counted(more_needed(estimate, labelled, precision), 'more answer')}, chosen at random."
    )


def _agreement(row: Row) -> Verdict:
    estimate = Estimate(
        "Agreement with the labels",
        row["accuracy"],
        row["accuracy_low"],
        row["accuracy_high"],
        row["to_beat"],
        flaw="below",
    )
    sentence = (
        f"{_named(row)} agrees with the labels on {percent(row['accuracy'], 1)} of "
        f"{counted(row['labelled'], 'answer')}, "
        f"where always giving the commonest label would on {percent(row['commonest'], 1)}."
    )
    if {"sensitivity", "specificity"} <= row.keys():
        good, bad = percent(row["sensitivity"]), percent(row["specificity"])
        sentence += f" It passes {good} of the good answers and fails {bad} of the bad ones."
    outcome = decide(estimate)
    # No grader can beat by much a label that is nearly always right. It must then find the other cases.
    rare = min(("sensitivity", "specificity"), key=lambda name: row.get(f"{name}_low", 0))
    if row["commonest"] > LOPSIDED and outcome != "clean" and rare in row:
        value, low, high = (row[f"{rare}{end}"] for end in ("", "_low", "_high"))
        on_rare = Estimate(rare.capitalize(), value, low, high, 0.5, flaw="below")
        if (found := decide(on_rare, may_clear=row["accuracy_low"] > LOPSIDED)) != "open":
            estimate, outcome = on_rare, found
    better = "Read the answers that it got wrong, in the report, and mend the grader or use another."
    step = {"fault": better, "open": label_more(estimate, row["labelled"], 0.05)}.get(outcome, "")
    return Verdict(row["judge"], AGREES, outcome, sentence, step, estimate, ["judges"])


def _biases(judge: Row, models: list[Row], margin: float) -> Iterator[Verdict | Unchecked]:
    """One for each question, on the model that fares worst."""
    questions = {
        MATCHES: ("bias", models, "scores {model} {size} than the labels do"),
        FAVOURS: (
            "favour",
            models if models[1:] else [],
            "marks {model}'s answers {size} than others' with the same label",
        ),
        LENGTH: ("length_bias", [judge], "marks long answers {size} than short ones with the same label"),
    }
    for question, (name, rows, words) in questions.items():
        verdicts = [_bias(judge, row, name, question, words, margin) for row in rows if name in row]
        if verdicts:
            yield min(
                verdicts,
                key=lambda each: (
                    OUTCOMES.index(each.outcome),
                    -abs(each.estimate.value) if each.estimate else 0,
                ),
            )
        elif rows:
            takes = (
                "the text of the labelled answers"
                if question == LENGTH
                else f"labels on {FEWEST} items for each model"
            )
            yield Unchecked(judge["judge"], question, takes)


def _bias(judge: Row, row: Row, name: str, question: str, words: str, margin: float) -> Verdict:
    value, low, high, p = (row[f"{name}{end}"] for end in ("", "_low", "_high", "_p"))
    estimate = Estimate("Grade less label", value, low, high, margin, "points", "either")
    size = f"{decimal(100 * abs(value), 1)} points {'higher' if value > 0 else 'lower'}"
    ending, step = {
        "fault": ("", CORRECT_THEM),
        "open": (
            ", a real error whose size is not settled" if p < ALPHA else ", which may be luck",
            label_more(estimate, judge["labelled"], margin),
        ),
        "clean": (", too little to matter", ""),
    }[outcome := decide(estimate, p < ALPHA)]
    sentence = (
        f"{_named(judge)} {words.replace('{size}', size).replace('{model}', row.get('model', ''))}{ending}."
    )
    return Verdict(judge["judge"], question, outcome, sentence, step, estimate, ["grader_errors", "judges"])


def _named(judge: Row) -> str:
    return "The grader" if judge["judge"] == graders.UNNAMED else f"The grader {judge['judge']}"


def _wrong_grades(rows: pl.DataFrame) -> Iterator[Case]:
    wrong = rows.filter(PASSED != IS_GOOD).sort(-ERROR.abs(), pl.struct(ANSWER).hash(), maintain_order=True)
    for (passed,), own in wrong.group_by(PASSED, maintain_order=True):
        for number, row in enumerate(own.head(SHOWN).iter_rows(named=True), start=1):
            texts = {
                "Prompt": "prompt",
                "Target": "target",
                "Answer": "answer",
                "The grader's reason": "reason",
            }
            yield Case(
                f"Wrongly {'passed' if passed else 'failed'} by {row['judge']} ({number} of {own.height:,}): "
                f"{row['model']}, item {shortened(row['item'], 80)}",
                {heading: shortened(row[name]) for heading, name in texts.items() if row[name]}
                | {"Grade and label": f"{row['given']:g} and {row['truth']:g}"},
                {"Answer": row["picture"]} if row["picture"] else {},
                row["judge"],
            )
