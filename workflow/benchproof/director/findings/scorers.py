"""What the study says about its own rubric."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from benchproof.core.results import Case, Estimate, Exhibit, Result, Tables, Verdict
from benchproof.core.wording import counted, percent
from benchproof.director.checks import LANGUAGE_CHECK
from benchproof.director.items import TITLES
from benchproof.director.rubric import PLACE
from benchproof.report.wording import Row, out_of

GOOD_ENOUGH = 0.8


def lead_scorer(tables: Tables, scorers: list[str]) -> str:
    """The one that the verdicts quote: the most accurate on the labels, or else the most decisive."""
    accuracy = dict(tables["scorer_accuracy"].select("scorer", "accuracy").rows())

    def merit(name: str) -> tuple[float, ...]:
        board = tables["summary"].filter(scorer=name)
        return (
            not board["scorer_failed"].sum(),
            name != "keyword",
            accuracy.get(name) or 0,
            -int(board["abstained"].sum()),
        )

    return max(reversed(scorers), key=merit)


def add_accuracy(findings: Result, tables: Tables) -> None:
    overall = tables["scorer_accuracy"].rows(named=True)
    if not overall:
        return
    for row in overall:
        name = row["scorer"]
        findings.numbers[f"{name} accuracy"] = percent(row["accuracy"])
        findings.verdicts.append(_accuracy_verdict(row))
        if row["scorer_failed"]:
            findings.notes.append(
                f"The calls of {name} failed on {counted(row['scorer_failed'], 'labelled check')}. "
                "Its accuracy leaves those out."
            )
    findings.exhibits.append(
        Exhibit(
            "scorer_accuracy",
            "Each scorer on the labelled checks, with exact 95% intervals. Abstaining is not right.",
            ["Scorer", "Check", "Right", "Abstained", "Good text failed", "Bad text passed"],
            [
                [
                    *(row["scorer"], row["check"], out_of(row, "correct", "rows")),
                    *(str(row[name]) for name in ("abstained", "false_fails", "false_passes")),
                ]
                for row in tables["rubric_audit"].rows(named=True)
            ],
        )
    )


def _accuracy_verdict(row: Row) -> Verdict:
    name, low, high = row["scorer"], row["ci_low"], row["ci_high"]
    verdict = partial(Verdict, name, "Does it score meaning?", evidence=["scorer_accuracy"])
    if not row["rows"]:
        return verdict("open", f"{name} gave no ruling.", "See the causes in director/labelled_checks.csv.")
    estimate = Estimate("accuracy", row["accuracy"], low, high, GOOD_ENOUGH)
    sentence = f"{name} is right on {percent(row['accuracy'])} of {counted(row['rows'], 'labelled check')}."
    if low >= GOOD_ENOUGH:
        return verdict("clean", sentence, estimate=estimate)
    if high < GOOD_ENOUGH:
        return verdict("fault", sentence, "Add `nli` or a chat model to director.scorers.", estimate)
    return verdict(
        "open", sentence, f"Label {counted(3 * row['rows'], 'more check')} to halve the doubt.", estimate
    )


def add_dependence(findings: Result, tables: Tables) -> None:
    """Whether the choice of scorer changes any ruling, and any ranking."""
    language = tables["checks"].filter(pl.col("check").str.contains(LANGUAGE_CHECK.pattern))
    shared = language.group_by(PLACE).agg(pl.col("score").count()).filter(pl.col("score") > 1)
    if shared.is_empty():
        return
    disputed = tables["disputes"].n_unique(PLACE) if tables["disputes"].height else 0
    findings.numbers |= {"checks compared": str(shared.height), "checks disputed": str(disputed)}
    sentence = f"The scorers disagree on {disputed} of {counted(shared.height, 'check')} that need language."
    if shared["model"].n_unique() > 1:
        sentence += f" {_ranking(tables['rank_changes'])}"
    findings.headlines.append(sentence)


def _ranking(changes: pl.DataFrame) -> str:
    if changes.is_empty():
        return "On the checks that they decide in common, they rank the models alike."
    reversals = changes.filter(change="reversed").sort(
        "established", -pl.col("gap") * pl.col("gap_other"), descending=True, maintain_order=True
    )
    if reversals.is_empty():
        return "None reverses another's ranking, though one ties models that another tells apart."
    row = reversals.row(0, named=True)
    first, second = (row["model_a"], row["model_b"])[:: 1 if row["gap"] > 0 else -1]
    depends, evidence = (
        ("depends", "Each order passes its paired test")
        if row["established"]
        else ("may depend", "Other items might not show this")
    )
    return (
        f"The ranking {depends} on the scorer. On the {TITLES[row['task']]} checks that both decide, "
        f"{row['scorer']} puts {first} above {second} and {row['scorer_other']} puts it below. {evidence}."
    )


def disputed_checks(tables: Tables) -> Iterator[Case]:
    for (task, model, item, check), rulings in tables["disputes"].group_by(PLACE, maintain_order=True):
        rows = rulings.rows(named=True)
        texts = {"Looked for": rows[0]["target"], "Text": rows[0]["text"]}
        for row in rows:
            ruling = {1: "pass", 0: "fail"}.get(row["score"], row["status"].replace("_", " "))
            texts[f"Scorer {row['scorer']}"] = f"{ruling}: {row['evidence']}" if row["evidence"] else ruling
        title = f"{TITLES[task]} {item}, {check}: {model}"
        yield Case(title, {heading: text for heading, text in texts.items() if text})
