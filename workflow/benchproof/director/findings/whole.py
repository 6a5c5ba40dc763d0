"""Gather the audit's findings, with what is missing and what they cannot show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl

from benchproof.core.data import MODEL_FAILURES
from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, listed, tallied
from benchproof.director.film import findings as film
from benchproof.director.findings import models
from benchproof.director.findings.logged import add_logged
from benchproof.director.findings.probes import add_probes, fooling_answers
from benchproof.director.findings.rubric import add_empty_handed, add_rubric
from benchproof.director.findings.scorers import add_accuracy, add_disputes, disputed_checks, lead_scorer
from benchproof.director.rubric import PLACE
from benchproof.files.tables import table_of

MAX_CASES = 300


@dataclass(frozen=True)
class Settings:
    scorers: list[str]
    bundled_items: bool = False
    bundled_labels: bool = False
    probes: bool | None = None
    judges: Sequence[str] = ()  # the scorers whose probes cost money


def describe(tables: Tables, settings: Settings) -> Result:
    found = Result("director", "Director: does the rubric score meaning or wording?", tables=tables)
    if settings.probes is not False:
        probed = tables["rubric"].filter(~pl.col("bundled") | bool(settings.probes))
        add_probes(found, tables, probed, settings.scorers, () if settings.probes else settings.judges)
    add_accuracy(found, tables)
    if "logged" in tables:
        add_logged(found, tables, settings.scorers)
    else:
        has_criteria = tables["rubric"]["grader"].has_nulls() or tables["labelled_checks"].height
        add_rubric(found, settings.scorers if has_criteria else [])
    tables["claims"] = table_of("claims")
    found.cases_title = "Answers that fooled a scorer, disputed checks and wrong inspections"
    found.cases += fooling_answers(tables)
    if tables["checks"]["score"].count():
        lead = lead_scorer(tables, settings.scorers, found.verdicts)
        add_disputes(found, tables)
        models.add_leaderboards(found, tables, lead)
        add_empty_handed(found, tables, lead)
        film.add_inspections(found, tables)
        for cases in (disputed_checks(tables), film.wrong_inspections(tables)):
            found.cases += islice(cases, MAX_CASES)
            if next(cases, None):
                found.notes.append(
                    f"Only {MAX_CASES} cases of a kind are shown; director/checks.csv has all."
                )
    if "logged" not in tables:  # The scores audit accounts for a log's failures.
        found.headlines += _missing(tables["answers"])
    own = tables["checks"].filter(pl.col("scorer").is_in(settings.scorers))
    found.notes += [*_undecided(own), *_provenance(tables["answers"]), *tables["notes"]["note"]]
    found.limits += _limits(tables, settings.bundled_labels)
    found.methods += _methods(tables)
    film.add_provenance(found, tables, settings.bundled_items)
    return found


def _missing(answers: pl.DataFrame) -> Iterator[str]:
    failed = Counter(status for status in answers["call_status"] if status not in ("ok", "nothing_written"))
    wrong = Counter({status: count for status, count in failed.items() if status in MODEL_FAILURES})
    total = counted(len(answers), "answer")
    if wrong:
        advice = " Raise max_tokens for the answers that were cut off." if "cut_off" in wrong else ""
        yield (
            f"The models failed to give {wrong.total()} of {total} ({tallied(wrong)}), "
            f"which count as wrong.{advice}"
        )
    if lost := failed - wrong:
        yield f"No score includes the {lost.total()} of {total} that are missing ({tallied(lost)})."


def _undecided(checks: pl.DataFrame) -> Iterator[str]:
    consequences = {
        "abstained": "Its scores leave them out; director/summary.csv bounds what these could change.",
        "scorer_failed": "Their items are missing from its scores.",
    }
    undecided = (
        checks.filter(pl.col("status").is_in([*consequences]))
        .with_columns(
            scorer=pl.when(pl.col("text").is_null()).then(pl.lit("The exact grading")).otherwise("scorer")
        )
        .unique([*PLACE, "scorer"])
        .sort("scorer", "status")
    )
    for (scorer, status), rows in undecided.group_by("scorer", "status", maintain_order=True):
        causes = tallied(Counter(cause or status for cause in rows["cause"]))
        yield f"{scorer} left {counted(rows.height, 'check')} undecided ({causes}). {consequences[status]}"


def _provenance(answers: pl.DataFrame) -> Iterator[str]:
    if written := sorted(set(answers.filter("made_up")["model"])):
        real = sorted(set(answers["model"]) - set(written))
        others = f" Those of {listed(real)} are not simulated." if real else ""
        yield f"The answers of {listed(written)} are simulated: no real model gave them.{others}"


def _methods(tables: Tables) -> Iterator[str]:
    if tables["summary"]["score"].count():
        yield (
            "An item's score was the weighted mean of its decided checks, and a task's the mean of its "
            "items, with Gaffke's 95% interval. Models were compared by a sign-flip test over items, with "
            "Holm's adjustment within each leaderboard, and a lead had to hold with undecided checks "
            "counted either way."
        )


def _limits(tables: Tables, bundled_labels: bool) -> Iterator[str]:
    tasks = set(tables["summary"].drop_nulls("score")["task"])
    if tasks:
        once = (
            ""
            if tables["answers"].select("model", "item").is_duplicated().any()
            else "Each item is answered once. "
        )
        yield f"{once}Intervals allow for the choice of items, not a scorer's errors."
    if tables["scorer_accuracy"].is_empty():
        if tables["rubric"]["grader"].has_nulls():
            yield "No scorer's accuracy was measured. Set director.labelled_checks to audit them."
    elif bundled_labels:
        yield "The labelled checks are model-labelled, and harder on purpose than everyday text."
