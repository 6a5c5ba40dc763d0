"""What a running Snakemake has told, and the one line that shows how far it has come."""

import json
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from benchproof.core.text import printable
from benchproof.llm.health import progress_line
from benchproof.llm.run import Run

# A pipe gets few lines: each wait is six times the one before.
FIRST_LINE_AFTER_S = 20
MOST_LINES = 3
EVENTS = "BENCHPROOF_EVENTS"  # In Snakemake's environment, it names a file with a line for each event.

Event = dict[str, Any]  # as the logger plugin writes it


def announce(run: Run) -> None:
    """Tell `benchproof run`, if it started this Snakemake, which of the folder's runs is its own."""
    if events := os.environ.get(EVENTS):
        event = {"event": "run", "run": asdict(run) | {"folder": str(Path(run.folder).absolute())}}
        with Path(events).open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")


class Progress:
    def __init__(self) -> None:
        self.events = defaultdict[str, list[Event]](list)  # by kind
        self.stderr: list[str] = []
        self.run: Run | None = None  # if the config was good enough to start one
        self.code = 0
        self._started, self._lines = time.time(), 0

    def hear(self, lines: Iterable[str]) -> None:
        for event in map(json.loads, lines):
            self.events[event["event"]].append(event)
            if event["event"] == "run":
                self.run = self.run or Run(**event["run"])

    def pass_on(self, line: str) -> None:
        """Keep a line of standard error, and show it if it is a job's own."""
        self.stderr.append(line)
        wanted = "benchproof: " if sys.stderr.isatty() else "benchproof: Warning"
        if line.startswith(wanted) and "calls done" not in line:
            self.replace_line()
            print(printable(line.strip()), file=sys.stderr)

    def show(self) -> None:
        jobs, now = self.events[LogEvent.JOB_INFO], time.time()
        parts = [jobs[-1]["rule_name"].replace("_", " ") if jobs else "starting"]
        if steps := self.events[LogEvent.PROGRESS]:
            parts.append(f"step {steps[-1]['done']} of {steps[-1]['total']}")
        if self.run and (calls := self.run.read_state().get("progress", {})).get("done"):
            parts.append(progress_line(calls, now))
        line = " | ".join([*parts, f"{now - self._started:.0f} s"])
        if sys.stderr.isatty():
            self.replace_line(line[: shutil.get_terminal_size().columns - 1])
        elif self._lines < MOST_LINES and now - self._started > FIRST_LINE_AFTER_S * 6**self._lines:
            self._lines += 1
            print(line, file=sys.stderr, flush=True)

    def replace_line(self, text: str = "") -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
