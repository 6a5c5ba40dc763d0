"""What the user reads in the terminal when a run ends."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchproof.core.records import read_json
from benchproof.core.results import Result
from benchproof.core.summary import Summary, incomplete
from benchproof.core.text import printable
from benchproof.core.wording import at_most, counted, some
from benchproof.llm.health import cost_so_far
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.paths import STAMPS
from benchproof.runtime.making import where_to_look
from benchproof.runtime.spending.receipts import gap_sentences, read_calls, warnings

MOST_WARNINGS = 4


class Ending:
    """What a run has found and spent. Only a whole run has verdicts."""

    def __init__(self, run: Run, with_verdicts: bool) -> None:
        outline = read_json(run.file("outline.json"))
        topics = outline["topics"] if with_verdicts else []
        self.summary = Summary([Result.load(run.results / f"findings/{topic}.json") for topic in topics])
        receipts = [path for path in map(Path, outline["receipts"]) if path.exists()]
        # A plan, or a figure, says nothing of the calls that an earlier run left unanswered.
        self._run, self._calls = run, read_calls(receipts if topics or _any_new(run, receipts) else [])
        self.gaps, self._leftovers = gap_sentences(self._calls), outline["leftovers"]

    def lines(self) -> Iterator[str]:
        run = self._run
        yield from self.summary.lines() if self.summary.results else incomplete(self.gaps)
        if self.gaps:
            yield "  Nothing that is stored will be paid for again."
        if progress := run.read_state().get("progress"):
            yield f"This run made {counted(progress['done'], 'call')}: {cost_so_far(progress)}."
            if run.budget_usd is not None:
                yield Ledger(run, Store(run.store)).account().sentence(run.budget_usd)
        warned = (f"Warning: {each}" for each in warnings(self._calls))
        yield from at_most(MOST_WARNINGS, warned, "the report")
        if self.summary.results:
            if self._leftovers:
                yield f"Warning: an earlier config left {some(self._leftovers)} in {run.results}."
            yield from where_to_look(run.results)


def start(run: Run) -> None:
    (run.results / STAMPS).mkdir(parents=True, exist_ok=True)  # Readers of logs pass over such a folder.
    with run.state() as state:
        state["started"] = run.file("outline.json").stat().st_mtime  # By the clock of the shared disk.


def finish(run: Run) -> None:
    """Say only what this run has made anew."""
    _show(Ending(run, with_verdicts=_any_new(run, [run.results / "report.html"])).lines())


def show_errors(run: Run) -> None:
    errors = run.read_state().get("errors", [])
    _show(line for message in errors for line in f"benchproof: {message}".splitlines())


def _any_new(run: Run, files: Iterable[Path]) -> bool:
    started = run.read_state().get("started", float("inf"))
    return any(file.exists() and file.stat().st_mtime >= started for file in files)


def _show(lines: Iterable[str]) -> None:
    if text := "\n".join(map(printable, lines)):
        print(f"\n{text}\n", file=sys.stderr, flush=True)
