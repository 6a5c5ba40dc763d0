"""Gather the audit's findings, with what is missing and what they cannot show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, listed
from benchproof.director.findings import models
from benchproof.director.findings.scorers import add_accuracy, add_dependence, disputed_checks, lead_scorer

MAX_CASES = 300


@dataclass(frozen=True)
class Settings:
    scorers: list[str]
    bundled_items: bool = False
    bundled_labels: bool = False


def describe(tables: Tables, settings: Settings) -> Result:
    found = Result("director", "Director: does the rubric score meaning or wording?", tables=tables)
    add_accuracy(found, tables)
    if "ok" in tables["answers"]["call_status"]:
        add_dependence(found, tables)
        models.add_leaderboards(found, tables, lead_scorer(tables, settings.scorers))
        models.add_inspections(found, tables)
        found.notes += _undecided(tables["checks"])
        found.cases_title = "Disputed checks and wrong inspections"
        for cases in (
            disputed_checks(tables),
            models.wrong_inspections(tables),
        ):
            found.cases += islice(cases, MAX_CASES)
            if next(cases, None):
                found.notes.append(
                    f"Only {MAX_CASES} cases of a kind are shown; director/checks.csv has all."
                )
    found.headlines += _missing(tables["answers"])
    found.notes += _provenance(tables["answers"])
    found.limits += _limits(tables, settings.bundled_items, settings.bundled_labels)
    return found


def _causes(causes: Counter[str]) -> str:
    return ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in sorted(causes.items()))


def _missing(answers: pl.DataFrame) -> Iterator[str]:
    if causes := Counter(status for status in answers["call_status"] if status != "ok"):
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


def _provenance(answers: pl.DataFrame) -> Iterator[str]:
    if written := sorted(set(answers.filter("made_up")["model"])):
        real = sorted(set(answers["model"]) - set(written))
        others = f" Those of {listed(real)} are not simulated." if real else ""
        yield f"The answers of {listed(written)} are simulated: no real model gave them.{others}"


def _limits(tables: Tables, bundled_items: bool, bundled_labels: bool) -> Iterator[str]:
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
