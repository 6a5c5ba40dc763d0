"""What the study says about the grades in another tool's log."""

from collections.abc import Iterator

import polars as pl

from benchproof.core.results import Result, Row, Unchecked
from benchproof.core.wording import counted, listed
from benchproof.director.findings.probes import QUESTION
from benchproof.director.probes.trials import CALLS_PER_CHECK
from benchproof.report.wording import Columns, add_table


def add_logged(result: Result, scorers: list[str]) -> None:
    rebuilt, written = result.tables["rebuilt"], result.tables["logged"].filter("written")
    # Where a model only ranks given options, there is no wording to score.
    on_text = rebuilt.join(written, ["task", "scorer"], "semi", maintain_order="left")
    result.add(*_unprobed(on_text, result.tables["rubric"], scorers))
    if (lost := rebuilt.filter(pl.col("grades") > pl.col("rebuilt") + pl.col("criteria"))).height:
        names = listed(sorted(set(lost["scorer"])))
        result.notes.append(f"These checks are more than plain data, so were not rebuilt or run: {names}.")
    if total := int(rebuilt["rebuilt"].sum()):
        same = int(rebuilt["reproduced"].sum())
        result.headlines.append(
            f"Rebuilt from the log, the checks reproduce {same:,} of {counted(total, 'logged grade')}."
        )
        if same < total:
            result.notes.append("A rebuilt check that differs from the log on any answer is not probed.")
    caption = "Each grader in the logs, and how many of its grades the checks rebuilt from them reproduce."
    columns: Columns = {"Task": "task", "Grader": "scorer", "Grades": "grades", "Reproduced": _reproduced}
    add_table(result, "rebuilt", caption, rebuilt, columns)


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
