"""What the user reads in the terminal when a run ends."""

import os
import sys
from collections.abc import Iterable

from benchproof.report.findings import Findings
from benchproof.runtime.run import Run
from benchproof.runtime.step import ERRORS_SHOWN_LATER


def start(run: Run) -> None:
    os.environ[ERRORS_SHOWN_LATER] = "1"


def finish(run: Run, topics: Iterable[str]) -> None:
    for topic in topics:
        if (path := run.results / f"findings/{topic}.json").exists():
            print(*Findings.load(path).verdicts, sep="\n", file=sys.stderr)


def show_errors(run: Run) -> None:
    with run.state() as state:
        for message in state.get("errors", []):
            print(f"\nbenchproof: {message}", file=sys.stderr)
