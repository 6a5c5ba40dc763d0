"""What the user reads in the terminal when a run ends."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchproof.core.records import read_json
from benchproof.core.results import Result
from benchproof.core.summary import Summary, incomplete
from benchproof.core.text import printable
from benchproof.core.wording import at_most, counted
from benchproof.llm.health import cost_so_far
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.paths import STAMPS
from benchproof.runtime.spending.receipts import gap_sentences, read_calls, warnings

MOST_WARNINGS = 4


def start(run: Run) -> None:
    (run.results / STAMPS).mkdir(parents=True, exist_ok=True)  # Readers of logs pass over such a folder.
    with run.state() as state:
        state["shows_errors"] = True
        state["started"] = run.file("outline.json").stat().st_mtime  # By the clock of the shared disk.


def finish(run: Run) -> None:
    """Say only what this run has made anew."""
    with run.state() as state:
        started: float = state["started"]

    def is_new(path: Path) -> bool:
        return path.exists() and path.stat().st_mtime >= started

    results = results_of(run) if is_new(run.results / "report.html") else []
    _show(summary(run, results, any(map(is_new, receipts_of(run)))))


def show_errors(run: Run) -> None:
    with run.state() as state:
        errors = state.get("errors", [])
    _show(line for message in errors for line in f"benchproof: {message}".splitlines())


def results_of(run: Run) -> list[Result]:
    topics = read_json(run.file("outline.json"))["topics"]
    return [Result.load(run.results / f"findings/{topic}.json") for topic in topics]


def receipts_of(run: Run) -> list[Path]:
    return [path for path in map(Path, read_json(run.file("outline.json"))["receipts"]) if path.exists()]


def summary(run: Run, results: Sequence[Result], with_calls: bool) -> list[str]:
    calls = read_calls(receipts_of(run)) if with_calls else []
    lines = [*Summary(results).lines()] if results else incomplete(gap_sentences(calls))
    lines += ["  Nothing that is stored will be paid for again."] * bool(gap_sentences(calls))
    lines += _spending(run) + at_most(
        MOST_WARNINGS, (f"Warning: {each}" for each in warnings(calls)), "the report"
    )
    return [*map(printable, lines + [f"Report: {run.results / 'report.html'}"] * bool(results))]


def is_incomplete(run: Run, results: Sequence[Result], with_calls: bool) -> bool:
    return bool(Summary(results).gaps or (with_calls and gap_sentences(read_calls(receipts_of(run)))))


def _spending(run: Run) -> list[str]:
    with run.state() as state:
        progress = state.get("progress")
    if not progress:
        return []
    lines = [f"This run made {counted(progress['done'], 'call')}: {cost_so_far(progress)}."]
    if run.budget_usd is not None:
        lines.append(Ledger(run, Store(run.store)).account().sentence(run.budget_usd))
    return lines


def _show(lines: Iterable[str]) -> None:
    if text := "\n".join(map(printable, lines)):
        print(f"\n{text}\n", file=sys.stderr, flush=True)
