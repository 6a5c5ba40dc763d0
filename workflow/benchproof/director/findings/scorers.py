"""What the study says about its own rubric."""

from collections.abc import Iterator, Sequence

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.raters import least_agreement
from benchproof.core.results import Case, Estimate, Result, Row, Tables, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.director.config import BUILT_IN_SCORERS, WORD_MATCHERS
from benchproof.director.film.findings import ASKS
from benchproof.director.film.items import title_of
from benchproof.director.findings.remedies import cost_of, more, other_scorer
from benchproof.director.rubric import PLACE
from benchproof.report.wording import Columns, add_table, out_of

QUESTION = "Does it agree with the labels?"
EXACT = "exact"
GOOD_ENOUGH = 0.8
METHODS = {"keyword": "It matches words.", "rules": "It matches word forms, and minds negation."}


def exact_tasks(checks: pl.DataFrame) -> list[str]:
    """Those with no check for a scorer, so that every scorer's leaderboard is the same."""
    texts = checks.group_by("task").agg(pl.col("text").count())
    return texts.filter(text=0)["task"].to_list()


def or_exact(tables: Tables) -> pl.Expr:
    return (
        pl.when(pl.col("task").is_in(exact_tasks(tables["checks"]))).then(pl.lit(EXACT)).otherwise("scorer")
    )


def lead_scorer(tables: Tables, scorers: list[str], verdicts: Sequence[Verdict] = ()) -> str:
    """The one that the headlines quote: the most accurate on the labels, or else the soundest."""
    accuracy = dict(tables["scorer_accuracy"].select("scorer", "accuracy").rows())
    faulted = {verdict.subject for verdict in verdicts if verdict.outcome == "fault"}

    def merit(name: str) -> tuple[float, ...]:
        board = tables["summary"].filter(scorer=name)
        return (
            not board["scorer_failed"].sum(),
            name != "keyword",
            accuracy.get(name) or 0,
            name not in WORD_MATCHERS,
            name not in faulted,
            -int(board["abstained"].sum()),
        )

    return max(reversed(scorers), key=merit, default="")


def add_accuracy(findings: Result, tables: Tables) -> None:
    for row in tables["scorer_accuracy"].rows(named=True):
        name = row["scorer"]
        findings.numbers[f"{name} accuracy"] = percent(row["accuracy"])
        findings.add(_accuracy_verdict(row))
        if row["scorer_failed"]:
            findings.notes.append(
                f"The calls of {name} failed on {counted(row['scorer_failed'], 'labelled check')}. "
                "Its accuracy leaves those out."
            )
    columns: Columns = {
        "Scorer": "scorer",
        "Check": "check",
        "Right, of those decided": lambda row: out_of(row, "correct", "decided"),
    }
    errors = {"Abstained": "abstained", "False failures": "false_fails", "False passes": "false_passes"}
    caption = "Each scorer on the labelled checks, with exact 95% intervals."
    add_table(findings, "scorer_accuracy", caption, tables["rubric_audit"], {**columns, **errors}, most=100)


def _accuracy_verdict(row: Row) -> Verdict | Unchecked:
    """An abstention is no error. Many keep a scorer from being cleared: they may be the hard checks."""
    name, decided = row["scorer"], row["decided"]
    if not decided:
        return Unchecked(name, QUESTION, "a ruling. director/labelled_checks.csv says why it gave none")
    margin = max(GOOD_ENOUGH, least_agreement(row["commonest"]))
    ends = row["decided_low"], row["decided_high"]
    estimate = Estimate("accuracy", row["accuracy_when_decided"], *ends, margin, flaw="below")
    sentence = f"{name} is right on {percent(estimate.value)} of {counted(decided, 'labelled check')}"
    sentence += f", where always giving the commonest label is right on {percent(row['commonest'])}."
    sentence += f" It abstains on {row['abstained']:,} more." * bool(row["abstained"])
    is_silent = row["abstained"] > (1 - margin) * row["rows"]
    outcome, step = decide(estimate, may_clear=not is_silent), ""
    if outcome == "fault" or is_silent:
        step = other_scorer(name)
    elif outcome == "open":
        step = (
            f"To tell whether it reaches {percent(margin)}, add {more(estimate, row['rows'], 0.05)} rows to "
            f"`labelled_checks`: {cost_of(name, 1)}."
        )
    return Verdict(name, QUESTION, outcome, sentence, step, estimate, ["scorer_accuracy"])


def add_disputes(findings: Result, tables: Tables) -> None:
    decided = tables["checks"].drop_nulls("text").group_by(PLACE).agg(pl.col("score").count())
    if shared := decided.filter(pl.col("score") > 1).height:
        disputed = tables["disputes"].select(PLACE).unique().height
        findings.numbers |= {"checks compared": str(shared), "checks disputed": str(disputed)}
        findings.headlines.append(
            f"The scorers disagree on {disputed:,} of {counted(shared, 'check')} that two decide."
        )


def disputed_checks(tables: Tables) -> Iterator[Case]:
    bundled = set(tables["rubric"].filter("bundled")["task"])
    for (task, model, item, check), rulings in tables["disputes"].group_by(PLACE, maintain_order=True):
        rows = rulings.rows(named=True)
        target = next((row["target"] for row in rows if row["target"]), "")
        asks = (
            ASKS[str(check).partition(":")[0]].format(target.replace("|", ", "))
            if task in bundled
            else target
        )
        texts = {"Criterion": asks, "Text": rows[0]["text"]}
        texts |= {f"Scorer {row['scorer']}": _reason(row) for row in rows}
        title = f"{title_of(str(task))} {item}, {check}: {model}"
        yield Case(title, {heading: text for heading, text in texts.items() if text}, subject="the rubric")


def _reason(row: Row) -> str:
    if row["score"] is None:
        return str(row["status"]).replace("_", " ")
    ruling = {1: "Passed", 0: "Failed"}.get(row["score"], f"Gave {row['score']:g}")
    if row["evidence"]:
        return (
            f"{ruling}, on the words \u201c{row['evidence']}\u201d. {METHODS.get(row['scorer'], '')}".strip()
        )
    if row["evidence"] is None:
        return f"{ruling}, as logged."
    if row["scorer"] not in BUILT_IN_SCORERS:
        return f"{ruling}, and quoted nothing."
    found = "breaks" if row["score"] else "meets"
    return f"{ruling}: it found nothing that {found} the criterion. {METHODS.get(row['scorer'], '')}".strip()
