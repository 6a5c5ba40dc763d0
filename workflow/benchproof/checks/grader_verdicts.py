"""Is the grader right? The verdicts, tables and cases that labels on single answers give."""

from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.checks import graders
from benchproof.checks.claims import Standing
from benchproof.checks.decide import decide
from benchproof.checks.graders import ERROR, FEWEST, PASSED
from benchproof.checks.label_plan import LABEL_MORE, LABELS, plan_labels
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

ALPHA = 0.0125  # for each of the four questions
LOPSIDED = 0.8
SHOWN = 10  # wrong grades of each judge, in each direction
CORRECT_THEM = "Report the scores corrected by the labels, and not the grader's own."


def check_graders(result: Result, data: Data, margin: float, standings: Sequence[Standing]) -> None:
    """And plan the labels that would settle what is left. `margin` is a share of the scale."""
    labelled, scored = data.scored.drop_nulls("score").select(pl.count("label"), pl.len()).row(0)
    rows = graders.labelled_grades(data) if labelled else pl.DataFrame()
    looks = data.rounds.looks if labelled < scored else 1
    judges, errors = list[Row](), list[Row]()
    for own in (
        rows.sort(~pl.col("main"), "judge", maintain_order=True).partition_by("judge") if rows.height else []
    ):
        judges.append(row := graders.agreement(own))
        errors += (by_model := graders.errors(own))
        if row["items"] < FEWEST:
            result.add(Unchecked(row["judge"], AGREES, LABELS))
            continue
        result.add(_agreement(row, margin, looks))
        result.add(*(_biases(row, by_model, margin, looks) if own["main"].any() else []))
        result.cases += _wrong_grades(own)
    for name, found in {"judges": judges, "grader_errors": errors}.items():
        result.tables[name] = table_of(f"scores/{name}", found).fill_nan(None)
    if rows.height:
        panel = rows.filter(~pl.col("main")).select(
            "judge", "cluster", case=pl.struct(ANSWER).hash(), value=graders.AGREED
        )
        result.answers += best_judge(panel, "answer")
        result.limits.append(
            "The labels are taken as the standard. Among one model's answers with a like grade, the labelled "
            "ones must be a random sample."
        )
    elif data.grades["judge"].count():
        result.add(Unchecked(graders.UNNAMED, AGREES, LABELS))
    has_text = bool(data.answers["answer"].count() or data.answers["picture"].count())
    span = data.runs.select((pl.col("scale_high") - pl.col("scale_low")).first()).item()
    plan_labels(result, standings, "answer", labelled, scored - labelled, data.rounds, has_text, span)


def _agreement(row: Row, margin: float, looks: int) -> Verdict:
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
    outcome = decide(estimate, looks=looks)

    # No grader can beat by much a label that is nearly always right. It must then find the other cases.
    rare = min(("sensitivity", "specificity"), key=lambda name: row.get(f"{name}_low", 0))
    if row["commonest"] > LOPSIDED and outcome != "clean" and rare in row:
        value, low, high = (row[f"{rare}{end}"] for end in ("", "_low", "_high"))
        on_rare = Estimate(rare.capitalize(), value, low, high, 0.5, flaw="below")
        if (found := decide(on_rare, may_clear=row["accuracy_low"] > LOPSIDED, looks=looks)) != "open":
            estimate, outcome = on_rare, found
    if row.get("labellers_accuracy") is not None:
        sentence += f" The labellers agree with each other on {percent(row['labellers_accuracy'], 1)}."
    if "gap" in row:  # Their agreement is the most that a grader could be asked for.
        gap = Estimate(
            "Agreement less the labellers'",
            row["gap"],
            row["gap_low"],
            row["gap_high"],
            -margin,
            "points",
            "below",
        )
        if (found := decide(gap, may_clear=row["accuracy_low"] > 0.5, looks=looks)) != "open":
            estimate, outcome = gap, found
    better = "Read the answers that it got wrong, in the report, and mend the grader or use another."
    step = {"fault": better, "open": LABEL_MORE}.get(outcome, "")
    return Verdict(row["judge"], AGREES, outcome, sentence, step, estimate, ["judges"])


def _biases(judge: Row, models: list[Row], margin: float, looks: int) -> Iterator[Verdict | Unchecked]:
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
        verdicts = [_bias(judge, row, name, question, words, margin, looks) for row in rows if name in row]
        if verdicts:
            yield min(
                verdicts,
                key=lambda each: (
                    OUTCOMES.index(each.outcome),
                    -abs(each.estimate.value) if each.estimate else 0,
                ),
            )
        elif rows:
            takes = "the text of the labelled answers" if question == LENGTH else LABELS
            yield Unchecked(judge["judge"], question, takes)


def _bias(judge: Row, row: Row, name: str, question: str, words: str, margin: float, looks: int) -> Verdict:
    value, low, high, p = (row[f"{name}{end}"] for end in ("", "_low", "_high", "_p"))
    estimate = Estimate("Grade less label", value, low, high, margin, "points", "either")
    size = f"{decimal(100 * abs(value), 1)} points {'higher' if value > 0 else 'lower'}"
    ending, step = {
        "fault": ("", CORRECT_THEM),
        "open": (
            ", a real error whose size is not settled" if p * looks < ALPHA else ", which may be luck",
            LABEL_MORE,
        ),
        "clean": (", too little to matter", ""),
    }[outcome := decide(estimate, p * looks < ALPHA, looks=looks)]
    sentence = (
        f"{_named(judge)} {words.replace('{size}', size).replace('{model}', row.get('model', ''))}{ending}."
    )
    return Verdict(judge["judge"], question, outcome, sentence, step, estimate, ["grader_errors", "judges"])


def _named(judge: Row) -> str:
    return "The grader" if judge["judge"] == graders.UNNAMED else f"The grader {judge['judge']}"


def _wrong_grades(rows: pl.DataFrame) -> Iterator[Case]:
    wrong = rows.filter(graders.AGREED < 0.5).sort(
        -ERROR.abs(), pl.struct(ANSWER).hash(), maintain_order=True
    )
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
