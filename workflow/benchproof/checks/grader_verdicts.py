"""Is the grader right? The verdicts, tables and cases that labels on single answers give."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from benchproof.checks import graders
from benchproof.checks.cases import TEXTS, cases_in
from benchproof.checks.claims import Standing
from benchproof.checks.decide import decide, urgency
from benchproof.checks.graders import AGREED, ERROR, FEWEST, IS_WRONG, PASSED
from benchproof.checks.label_plan import LABEL_MORE, LABELS, LabelCounts, plan_labels
from benchproof.checks.raters import LEAST_GAIN, LOPSIDED, best_judge
from benchproof.core.data import ANSWER, SPAN, Data
from benchproof.core.results import Estimate, Result, Row, Unchecked, Verdict
from benchproof.core.wording import decimal, percent
from benchproof.files.tables import table_of

AGREES = "Does the grader agree with the labels?"
MATCHES = "Do the grader's scores match the labels?"
FAVOURS = "Does the grader err more for one model?"
LENGTH = "Does the grader err with an answer's length?"
# For each question on a bias: its column, the name of its estimate, and what the grader does.
BIASES = {
    MATCHES: ("bias", "The grader's error in a score", "scores {model} {size} than the labels do"),
    FAVOURS: (
        "favour",
        "The extra score for one model",
        "marks {model}'s answers {size} than other models' answers with the same label",
    ),
    LENGTH: (
        "length_bias",
        "The extra score for long answers",
        "marks long answers {size} than short ones with the same label",
    ),
}
KAPPA, POINTS = "Kappa", " points"
ALPHA = 0.0125  # for each of the four questions
MEND = "Read the answers that the grader got wrong, and then correct its prompt or use another grader."
ONE_SIDED = "The labels leave out all answers with some grades, so they cannot show how good the grader is."
LONG_AND_SHORT = f"the text of labelled answers, with long ones and short ones on {FEWEST} items each"
CORRECTION = (
    "Where every model had people's labels, the scores and leads reported are those of the labels. If only "
    "some answers had one, they were taken as a random sample, post-stratified on the grades, and compared "
    "by a t test."
)
CORRECT_THEM = "Report the scores corrected by the labels, and not the grader's own."


def check_graders(result: Result, data: Data, margin: float, standings: Sequence[Standing]) -> None:
    """And plan the labels that would settle what is left. `margin` is a share of the scale."""
    labelled, scored = data.scored.drop_nulls("score").select(pl.count("label"), pl.len()).row(0)
    rows = graders.labelled_grades(data) if labelled else pl.DataFrame()
    looks = data.rounds.looks if labelled < scored else 1
    judges, errors, wrong = list[Row](), list[Row](), list[Row]()
    if rows.height:
        for own in rows.sort(~pl.col("main"), "judge", maintain_order=True).partition_by("judge"):
            judges.append(judge := graders.agreement(own, margin))
            errors += (models := graders.errors(own))
            wrong += own.filter(IS_WRONG).with_columns(score="given", label="truth").to_dicts()
            _check(result, own, judge, models, margin, looks)
        panel = rows.filter(main=False).select(
            "judge", "cluster", "weight", case=pl.struct(ANSWER).hash(), value=AGREED
        )
        result.answers += best_judge(panel, "answer")
        result.limits.append(
            "The labels are taken as the truth. Among one model's answers with a similar grade, the labelled "
            "ones must be a random sample."
        )
        result.limits += [ONE_SIDED] * rows["is_one_sided"].any()
    elif data.grades["judge"].count():
        whose = " of the drawings" * bool(data.answers["picture"].count())
        result.add(Unchecked(graders.UNNAMED + whose, AGREES, LABELS))
    result.methods += [CORRECTION] * any(standing.before for standing in standings)
    for name, found in {"judges": judges, "grader_errors": errors, "wrong_grades": wrong}.items():
        result.tables[name] = table_of(f"scores/{name}", found).fill_nan(None)
    has_text = bool(data.answers["answer"].count() or data.answers["picture"].count())
    counts, span = LabelCounts(labelled, scored - labelled), data.runs.select(SPAN.first()).item()
    plan_labels(result, standings, "answer", counts, data.rounds, has_text, span)


def _check(
    result: Result, rows: pl.DataFrame, judge: Row, models: list[Row], margin: float, looks: int
) -> None:
    """A question on a bias gets one verdict, on the model that fares worst."""
    name = judge["judge"]
    more = LABELS if (rows["weight"] > 1).any() else f"labels on {FEWEST} or more items for each model"
    if judge["items"] < FEWEST or rows["is_one_sided"].any():
        result.add(Unchecked(name, AGREES, LABELS if rows["is_one_sided"].any() else more))
        return
    result.add(_agreement(judge, looks, is_weighted=rows["weight"].n_unique() > 1))
    _add_wrong(result, rows.filter(PASSED, AGREED < 0.5), "wrongly_passed", "Bad answers that were passed")
    _add_wrong(result, rows.filter(~PASSED, AGREED < 0.5), "wrongly_failed", "Good answers that were failed")
    unit = POINTS if (rows["span"] == 1).all() else "% of the scale"
    where = "" if rows["in_all_tasks"].all() else " on the labelled tasks"
    asked = {MATCHES: models, FAVOURS: models if models[1:] else [], LENGTH: [judge]}
    samples: dict[str, str] = {}  # Two questions may rest on the same errors.
    for question, candidates in asked.items() if rows["main"].any() else []:
        column = BIASES[question][0]
        measured = [row for row in candidates if column in row]
        if found := [(_bias(row, question, margin, looks, unit, where), row) for row in measured]:
            verdict, row = min(found, key=lambda pair: urgency(pair[0]))
            # The errors that pull the way of the bias.
            is_favoured = pl.col("is_long") if question == LENGTH else pl.lit(True)
            own = rows.filter((is_favoured == (row[column] > 0)) == (ERROR > 0))
            if question == LENGTH:
                title = "Wrong grades that go with an answer's length"
            else:
                own = own.filter(model=row["model"])
                title = f"Grades that are too {'high' if row[column] > 0 else 'low'} for {row['model']}"
            if (sample := samples.setdefault(title, column)) == column:
                _add_wrong(result, own, f"{column}_errors", title)
            result.add(replace(verdict, evidence=[*verdict.evidence, f"{sample}_errors"]))
        elif candidates:
            result.add(Unchecked(name, question, LONG_AND_SHORT if question == LENGTH else more))


def _add_wrong(result: Result, rows: pl.DataFrame, name: str, title: str) -> None:
    wrong = rows.filter(IS_WRONG).sort(-ERROR.abs(), pl.struct(ANSWER).hash(), maintain_order=True)
    texts = TEXTS | {"The grader's reason": "reason"}
    cases = cases_in(wrong, texts, lambda row: f"graded {row['given']:g}, labelled {row['truth']:g}")
    rest = "scores/wrong_grades.csv" if result.audit == "scores" else "grid/scores.csv"
    result.add_sample(name, rows["judge"][0] if rows.height else "", title, cases, wrong.height, rest)


def _agreement(row: Row, looks: int, is_weighted: bool) -> Verdict:
    estimate = Estimate("Agreement with the labels", *_ends(row, "accuracy"), row["to_beat"], flaw="below")
    outcome = decide(estimate, looks=looks)
    answers = "the answers (estimated from {:,} labelled ones)" if is_weighted else "{:,} answers"
    sentence = (
        f"{_named(row)} agrees with the labels on {percent(row['accuracy'], 1)} of "
        f"{answers.format(row['labelled'])}, where giving every answer the same grade would reach "
        f"{percent(row['commonest'], 1)}."
    )
    if {"sensitivity", "specificity"} <= row.keys():
        good, bad = percent(row["sensitivity"]), percent(row["specificity"])
        sentence += f" The grader passes {good} of the good answers and catches {bad} of the bad ones."
    sentence += " A rating counts as good if it is in the better half of its scale." * row["is_rating"]
    if row.get("labellers_accuracy") is not None:
        sentence += f" The labellers agree with each other on {percent(row['labellers_accuracy'], 1)}."

    # A rival question replaces this one if it is decided. Each has the least agreement that lets it clear.
    rivals = []
    if row["is_rating"] and outcome == "open" and row["commonest"] > LOPSIDED:
        rivals.append((Estimate(KAPPA, *_ends(row, "kappa"), LEAST_GAIN, "out of 1", "below"), LOPSIDED))
    # No grader can beat by much a label that is nearly always right. It must then find the other cases.
    rare = min(("sensitivity", "specificity"), key=lambda name: row.get(f"{name}_low", 0))
    if row["commonest"] > LOPSIDED and outcome != "clean" and rare in row:
        rivals.append((Estimate(rare.capitalize(), *_ends(row, rare), 0.5, flaw="below"), LOPSIDED))
    if "against_labellers" in row:
        rivals.append((row["against_labellers"], 0.5))
    for rival, least in rivals:
        if (found := decide(rival, may_clear=row["accuracy_low"] > least, looks=looks)) != "open":
            estimate, outcome = rival, found
    if estimate.name == KAPPA:
        sentence = (
            f"{_named(row)} agrees with the ratings of {row['labelled']:,} labelled answers with a kappa of "
            f"{decimal(row['kappa'], 2)}, where 0 is chance and 1 is perfect."
        )
    step = {"fault": MEND, "open": LABEL_MORE}.get(outcome, "")
    evidence = ["judges", "wrongly_passed", "wrongly_failed"]
    return Verdict(row["judge"], AGREES, outcome, sentence, step, estimate, evidence)


def _bias(row: Row, question: str, margin: float, looks: int, unit: str, where: str) -> Verdict:
    column, name, words = BIASES[question]
    name += "" if unit == POINTS else ", with the scale as 100 points,"
    estimate = Estimate(name, *_ends(row, column), margin, "points", "either")
    is_real = row[f"{column}_p"] * looks < ALPHA
    outcome = decide(estimate, is_real, looks=looks)
    size = f"{decimal(100 * abs(estimate.value), 1)}{unit} {'higher' if estimate.value > 0 else 'lower'}"
    doubt = ", a real error whose size is not settled" if is_real else ", which may be luck"
    if not is_real and not row[f"{column}_low"] <= 0 <= row[f"{column}_high"]:
        doubt += ", since several errors were tested"
    ending = {"open": doubt, "clean": ", too little to matter"}.get(outcome, "")
    sentence = f"{_named(row)} {words.format(size=size, model=row.get('model'))}{where}{ending}."
    step = {"fault": CORRECT_THEM, "open": LABEL_MORE}.get(outcome, "")
    evidence = ["judges" if question == LENGTH else "grader_errors"]
    return Verdict(row["judge"], question, outcome, sentence, step, estimate, evidence)


def _ends(row: Row, column: str) -> tuple[float, float, float]:
    return row[column], row[f"{column}_low"], row[f"{column}_high"]


def _named(row: Row) -> str:
    return "The grader" if row["judge"] == graders.UNNAMED else f"The grader {row['judge']}"
