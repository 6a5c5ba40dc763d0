"""What the user reads in the terminal when a run ends."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from benchproof.core.results import Result
from benchproof.core.wording import counted, dollars
from benchproof.llm.health import cost_so_far
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.runtime.spending.receipts import gap_sentences, read_calls, warnings
from benchproof.runtime.step import ERRORS_SHOWN_LATER


def start(run: Run) -> None:
    os.environ[ERRORS_SHOWN_LATER] = "1"
    with run.state() as state:
        state["started"] = run.state_file.stat().st_mtime  # By the clock of the disk that holds the results.


def finish(run: Run, topics: Iterable[str], receipts: Iterable[str]) -> None:
    with run.state() as state:
        started: float = state["started"]

    def is_new(path: Path) -> bool:
        return path.exists() and path.stat().st_mtime >= started

    report, lines = run.results / "report.html", []
    if is_new(report):
        for findings in (Result.load(run.results / f"findings/{topic}.json") for topic in topics):
            if findings.verdicts:
                heading = findings.title + " (simulated)" * findings.simulated
                lines += [heading, *(f"  {verdict}" for verdict in findings.verdicts), ""]
    paths = [path for path in map(Path, receipts) if path.exists()]
    calls = read_calls(paths) if any(map(is_new, paths)) else []
    lines += _spending(run) + [f"Warning: {warning}" for warning in warnings(calls)]
    if gaps := gap_sentences(calls):
        lines += ["THE STUDY IS INCOMPLETE, so its results are provisional.", *(f"  {gap}" for gap in gaps)]
        lines.append("  Nothing that is stored will be paid for again.")
    _show(lines + [f"Report: {report}"] * is_new(report))


def show_errors(run: Run) -> None:
    with run.state() as state:
        errors = state.get("errors", [])
    _show([f"benchproof: {message}" for message in errors])


def _spending(run: Run) -> list[str]:
    with run.state() as state:
        progress = state.get("progress")
    if not progress:
        return []
    lines = [f"This run made {counted(progress['done'], 'call')}: {cost_so_far(progress)}."]
    if run.budget_usd is not None:
        account = Ledger(run, Store(run.store)).account()
        lines.append(f"The study has spent {dollars(account['spent'])} of its {dollars(run.budget_usd)}.")
        if account["presumed"]:
            lines[-1] += f" That includes {dollars(account['presumed'])} presumed for calls that broke off."
    return lines


def _show(lines: list[str]) -> None:
    # Names and errors come from models and servers, and must not steer the terminal.
    text = "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))
    if text:
        print(f"\n{text}\n", file=sys.stderr, flush=True)
