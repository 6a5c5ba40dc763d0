"""Gather the audit's findings, with what is missing and what they cannot show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer
from benchproof.core.results import Result
from benchproof.core.wording import counted, listed
from benchproof.director import results
from benchproof.director.answers import load_answers
from benchproof.director.findings import models
from benchproof.director.findings.scorers import add_accuracy, add_dependence, disputed_checks, lead_scorer
from benchproof.director.items import frozen_items

MAX_CASES = 300


def write_findings(
    items_file: Path,
    answers: list[Path],
    tables: list[Path],
    findings: Path,
    scorers: list[str],
    bundled_items: bool,
    bundled_labels: bool,
) -> None:
    loaded, given = results.load(tables), load_answers(answers)
    found = Result("Director: does the rubric score meaning or wording?")
    add_accuracy(found, loaded)
    if any(answer.status == "ok" for answer in given):
        add_dependence(found, loaded)
        models.add_leaderboards(found, loaded, lead_scorer(loaded, scorers))
        models.add_inspections(found, loaded)
        found.notes += _undecided(loaded["checks"])
        found.cases_title = "Disputed checks and wrong inspections"
        for cases in (
            disputed_checks(loaded),
            models.wrong_inspections(loaded, frozen_items(items_file), given),
        ):
            found.cases += islice(cases, MAX_CASES)
            if next(cases, None):
                found.notes.append(
                    f"Only {MAX_CASES} cases of a kind are shown; director/checks.csv has all."
                )
    found.verdicts += _missing(given)
    found.notes += _provenance(given)
    found.limits += _limits(loaded, bundled_items, bundled_labels)
    found.save(findings)


def _causes(causes: Counter[str]) -> str:
    return ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in sorted(causes.items()))


def _missing(answers: Sequence[Answer]) -> Iterator[str]:
    if causes := Counter(answer.status for answer in answers if answer.status != "ok"):
        advice = " Raise max_tokens for the answers that were cut off." if "cut_off" in causes else ""
        yield (
            f"No score includes the {causes.total()} of {counted(len(answers), 'answer')} "
            f"that are missing ({_causes(causes)}).{advice}"
        )


def _undecided(checks: pl.DataFrame) -> Iterator[str]:
    consequences = {
        "abstained": "Its scores leave them out; director/summary.csv bounds what these could change.",
        "scorer_failed": "Their items are missing from its scores.",
    }
    undecided = checks.filter(pl.col("status").is_in([*consequences])).sort("scorer", "status")
    for (scorer, status), rows in undecided.group_by("scorer", "status", maintain_order=True):
        causes = _causes(Counter(cause or status for cause in rows["cause"]))
        yield f"{scorer} left {counted(rows.height, 'check')} undecided ({causes}). {consequences[status]}"


def _provenance(answers: Sequence[Answer]) -> Iterator[str]:
    if written := sorted({answer.model for answer in answers if answer.simulated}):
        real = sorted({answer.model for answer in answers} - set(written))
        others = f" Those of {listed(real)} are not simulated." if real else ""
        yield f"The answers of {listed(written)} are simulated: no real model gave them.{others}"


def _limits(tables: results.Tables, bundled_items: bool, bundled_labels: bool) -> Iterator[str]:
    tasks = set(tables["summary"].drop_nulls("score")["task"])
    if tasks:
        yield "Each item is answered once. Intervals allow for the choice of items, not a scorer's errors."
    if tasks and bundled_items:
        yield "The bundled items are model-written, and their answer key is model-labelled."
    if "qc_pixels" in tasks and bundled_items:
        yield "The bundled frames are flat illustrations, not photographs or a video model's output."
    if tables["scorer_accuracy"].is_empty():
        yield "No scorer's accuracy was measured. Set director.labelled_checks to audit them."
    elif bundled_labels:
        yield "The labelled checks are model-labelled, and harder on purpose than everyday text."
