"""What the study says about the grades in another tool's log."""

from collections.abc import Iterator

import polars as pl

from benchproof.core.results import Result, Row, Tables, Unchecked
from benchproof.core.wording import counted, listed
from benchproof.director.findings.probes import QUESTION
from benchproof.director.probes.trials import CALLS_PER_CHECK
from benchproof.report.wording import add_table


def add_logged(findings: Result, tables: Tables, scorers: list[str]) -> None:
    rebuilt = tables["rebuilt"]
    # Where a model only ranks given options, there is no wording to score.
    on_text = rebuilt.join(
        tables["logged"].filter("written"), on=["task", "scorer"], how="semi", maintain_order="left"
    )
    findings.add(*_unprobed(on_text, tables["rubric"], scorers))
    if lost := sorted(
        set(rebuilt.filter(pl.col("grades") > pl.col("rebuilt") + pl.col("criteria"))["scorer"])
    ):
        findings.notes.append(
            f"Checks that are not plain data cannot be rebuilt, and are never run: {listed(lost)}."
        )
    if total := int(rebuilt["rebuilt"].sum()):
        same = int(rebuilt["reproduced"].sum())
        findings.headlines.append(
            f"The rebuilt checks give {same:,} of their {counted(total, 'logged grade')}."
        )
        if same < total:
            findings.notes.append("A rebuilt check that differs from the log on any answer is not probed.")
    add_table(
        findings,
        "rebuilt",
        "Each grader in the logs, and how many of its grades its rebuilt checks give again.",
        rebuilt,
        {"Task": "task", "Grader": "scorer", "Grades": "grades", "Reproduced": _reproduced},
    )


def _reproduced(row: Row) -> str:
    if row["rebuilt"]:
        return f"{row['reproduced']:,} of {row['rebuilt']:,}"
    return "asks a model" if row["criteria"] else "cannot be rebuilt"


def _unprobed(rebuilt: pl.DataFrame, rubric: pl.DataFrame, scorers: list[str]) -> Iterator[Unchecked]:
    """Scorers that were named stand in for a model that graded the log, and have verdicts of their own."""
    for (scorer,), rows in rebuilt.sort("scorer").group_by("scorer", maintain_order=True):
        if scorer in rubric["grader"] or (rows["criteria"].sum() and scorers):
            continue
        takes = "a check in director.items that grades as it does, since it could not be rebuilt from the log"
        if rows["criteria"].sum():
            checks = rubric.filter(pl.col("grader").is_null(), pl.col("task").is_in(rows["task"].implode()))
            takes = (
                f"about {counted(CALLS_PER_CHECK * checks.height, 'call')} to "
                f"{next(filter(None, rows['judge']), 'its judge')}: name that model in director.scorers, "
                "as provider:id, and set `probes: true`"
            )
        yield Unchecked(str(scorer), QUESTION, takes)
