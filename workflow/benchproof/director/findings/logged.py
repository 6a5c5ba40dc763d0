"""What the study says about the grades in another tool's log."""

from collections.abc import Iterator

import polars as pl

from benchproof.core.results import Estimate, Result, Tables, Verdict
from benchproof.core.wording import counted, listed, percent
from benchproof.director.failures import FAILURES
from benchproof.director.findings.probes import QUESTION
from benchproof.director.probes.trials import CALLS_PER_CHECK
from benchproof.logs.frames import OVERALL
from benchproof.report.wording import Row, add_table

COUNTED_WRONG = pl.sum_horizontal(FAILURES)
NOUNS = {"grader_failed": "grader failure", "error": "failed call", "unreadable": "unread answer"}


def add_logged(findings: Result, tables: Tables, scorers: list[str]) -> None:
    effects, rebuilt = tables["grader_failures"], tables["rebuilt"]
    for (tool,), rows in tables["logged"].group_by("tool", maintain_order=True):
        findings.verdicts.append(
            _failures(str(tool), effects.join(rows, on="task", how="semi", maintain_order="left"), rows)
        )
    # Where a model only ranks given options, there is no wording to score.
    on_text = rebuilt.join(
        tables["logged"].filter("written"), on=["task", "scorer"], how="semi", maintain_order="left"
    )
    findings.verdicts += _unprobed(on_text, tables["rubric"], scorers)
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
    add_table(
        findings,
        "grader_failures",
        "Scores and ranks as logged, and without the failures that were counted as wrong answers.",
        effects.with_columns(wrong=COUNTED_WRONG).filter(pl.col("wrong").sum().over("task", "scorer") > 0),
        {
            **{"Task": "task", "Grader": "scorer", "Model": "model", "Failures": "wrong"},
            "As logged": lambda row: percent(row["tool_score"], 1),
            "Without them": lambda row: percent(row["score"], 1),
            **{"Rank as logged": "tool_rank", "Rank without": "rank"},
        },
    )


def _reproduced(row: Row) -> str:
    if row["rebuilt"]:
        return f"{row['reproduced']:,} of {row['rebuilt']:,}"
    return "asks a model" if row["criteria"] else "cannot be rebuilt"


def _failures(tool: str, effects: pl.DataFrame, logged: pl.DataFrame) -> Verdict:
    subject, question = f"the {tool} log", "Are failures counted as wrong answers?"
    failed = logged.filter(pl.col("status") != "ok")
    # An answer that failed under several graders is one failure.
    wrong = failed.filter(tool_score=0).unique(["model", "item", "sample", "status"])
    if wrong.is_empty():
        left_out = failed.n_unique(["model", "item", "sample"]) if failed.height else 0
        aside = f": it leaves out those of {counted(left_out, 'answer')}" if left_out else ""
        return Verdict(
            subject, question, "clean", f"The {tool} log counts no failure as a wrong answer{aside}."
        )
    counts = {status: wrong.filter(status=status).height for status in FAILURES}
    sentence = (
        f"The {tool} log counts {listed(counted(n, NOUNS[s]) for s, n in counts.items() if n)} as wrong"
    )
    main = logged.filter("main").select("task", "scorer", "main").unique()
    moved = (
        effects.with_columns(gap=pl.col("score") - pl.col("tool_score"))
        .filter(pl.col("gap") > 0)
        .join(main, on=["task", "scorer"], how="left", maintain_order="left")
        .sort("main", "gap", descending=True, nulls_last=True, maintain_order=True)
    )
    estimate = None
    if moved.height:
        row = moved.row(0, named=True)
        by = "" if row["scorer"] == OVERALL else f" by {row['scorer']}"
        by += f" on {row['task']}" if logged["task"].n_unique() > 1 else ""
        board = effects.filter(task=row["task"], scorer=row["scorer"])
        ranks = board.filter(pl.col("rank") != pl.col("tool_rank")).height
        sentence += (
            f", which takes {row['model']} from {percent(row['score'])} to {percent(row['tool_score'])}{by} "
            f"and changes {'the rank of ' + counted(ranks, 'model') if ranks else 'no rank'}"
        )
        estimate = Estimate("score lost to failures", row["gap"], None, None, None, "points")
    answers = counted(wrong.n_unique(["model", "item", "sample"]), "answer")
    if counts["grader_failed"] or counts["error"]:
        step = f"Run those {answers} again, or report the scores in director/grader_failures.csv."
        return Verdict(subject, question, "fault", f"{sentence}.", step, estimate, ["grader_failures"])
    step = f"Read those {answers} in director/answers.csv: if some are right, widen the task's filter."
    return Verdict(subject, question, "open", f"{sentence}.", step, estimate, ["grader_failures"])


def _unprobed(rebuilt: pl.DataFrame, rubric: pl.DataFrame, scorers: list[str]) -> Iterator[Verdict]:
    for (scorer,), rows in rebuilt.sort("scorer").group_by("scorer", maintain_order=True):
        if scorer in rubric["grader"]:
            continue
        if rows["criteria"].sum():
            judge = next(filter(None, rows["judge"]), "the judge")
            if scorers:
                continue  # The scorers that were named stand in for it, and have verdicts of their own.
            checks = rubric.filter(pl.col("grader").is_null(), pl.col("task").is_in(rows["task"].implode()))
            sentence = f"{scorer} was not probed, since that takes calls to {judge}."
            step = (
                "Name that model in director.scorers, as provider:id, and set `probes: true`: "
                f"about {counted(CALLS_PER_CHECK * checks.height, 'call')}."
            )
        else:
            why = (
                "its rebuilt checks differ from the log" if rows["rebuilt"].sum() else "it cannot be rebuilt"
            )
            sentence = f"{scorer} was not probed, since {why}."
            step = (
                "If it grades written answers, declare it as a check in director.items, beside director.logs."
            )
        yield Verdict(str(scorer), QUESTION, "open", sentence, step, evidence=["rebuilt"])
