"""What the user reads in the terminal when a run ends."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from textwrap import shorten

from benchproof.core.records import read_json
from benchproof.core.results import Result, overall
from benchproof.core.text import printable
from benchproof.core.wording import counted
from benchproof.llm.health import cost_so_far
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.paths import STAMPS
from benchproof.runtime.spending.receipts import gap_sentences, read_calls, warnings

MOST_VERDICT_LINES = 28
MOST_OF_A_KIND = 4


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
    lines = at_most(MOST_VERDICT_LINES, _verdicts(results), str(run.results / "verdicts.csv"))
    lines += at_most(MOST_OF_A_KIND, (each for result in results for each in result.headlines), "the report")
    lines += _spending(run) + at_most(
        MOST_OF_A_KIND, (f"Warning: {each}" for each in warnings(calls)), "the report"
    )
    if lacking := gaps(run, results, with_calls):
        lines.append("THE STUDY IS INCOMPLETE, so its results are provisional.")
        lines += [f"  {gap}" for gap in at_most(MOST_OF_A_KIND, lacking, "the report")]
        lines += ["  Nothing that is stored will be paid for again."] * bool(calls)
    return [*map(printable, lines + [f"Report: {run.results / 'report.html'}"] * bool(results))]


def gaps(run: Run, results: Sequence[Result], with_calls: bool) -> list[str]:
    """Calls that are unanswered, and logs that are partial."""
    unanswered = gap_sentences(read_calls(receipts_of(run))) if with_calls else []
    return [*dict.fromkeys([*unanswered, *(gap for result in results for gap in result.gaps)])]


def at_most(most: int, lines: Iterable[str], rest: str) -> list[str]:
    every = list(lines)
    return (
        every if len(every) <= most else [*every[: most - 1], f"... {len(every) - most + 1:,} more in {rest}"]
    )


def _verdicts(results: Sequence[Result]) -> Iterator[str]:
    """Faults come first. A next step that several share stands once, and clean verdicts only by name."""
    verdicts = [(result, verdict) for result in results for verdict in result.verdicts]
    if verdicts:
        yield overall(results)
    for outcome in ("fault", "open"):
        by_step: dict[str, list[str]] = {}
        for result, verdict in verdicts:
            if verdict.outcome == outcome:
                by_step.setdefault(verdict.next_step, []).append(
                    f"{outcome:6}{result.audit}: {verdict.sentence}"
                )
        for step, sentences in by_step.items():
            yield from [*sentences, f"      Next: {step}"]
    clean: dict[str, dict[str, None]] = {}
    for result, verdict in verdicts:
        if verdict.outcome == "clean":
            clean.setdefault(f"{result.audit}: {verdict.question}", {})[verdict.subject] = None
    yield from (f"clean {question} ({shorten(', '.join(names), 160)})" for question, names in clean.items())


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
