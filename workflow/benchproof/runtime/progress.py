"""The one line that shows how far a run has come."""

import shutil
import sys
import time
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from benchproof.core.text import printable
from benchproof.llm.health import progress_line
from benchproof.llm.run import Run

# A pipe gets few lines: each wait is six times the one before.
FIRST_LINE_AFTER_S = 20
MOST_LINES = 3

Event = dict[str, Any]  # as the logger plugin writes it


class Progress:
    def __init__(self) -> None:
        self._stage, self._steps, self._started = "starting", "", time.time()
        self._lines = 0

    def hear(self, event: Event) -> None:
        if event["event"] == LogEvent.JOB_INFO:
            self._stage = event["rule_name"].replace("_", " ")
        elif event["event"] == LogEvent.PROGRESS:
            self._steps = f"step {event['done']} of {event['total']}"

    def pass_on(self, line: str) -> None:
        """Show a line of standard error if it is a job's own."""
        wanted = "benchproof: " if sys.stderr.isatty() else "benchproof: Warning"
        if line.startswith(wanted) and "calls done" not in line:
            self.replace_line()
            print(printable(line.strip()), file=sys.stderr)

    def show(self, run: Run | None) -> None:
        parts, now = [self._stage, self._steps], time.time()
        if run and (calls := run.read_state().get("progress", {})).get("done"):
            parts.append(progress_line(calls, now))
        line = " | ".join(filter(None, [*parts, f"{now - self._started:.0f} s"]))
        if sys.stderr.isatty():
            self.replace_line(line[: shutil.get_terminal_size().columns - 1])
        elif self._lines < MOST_LINES and now - self._started > FIRST_LINE_AFTER_S * 6**self._lines:
            self._lines += 1
            print(line, file=sys.stderr, flush=True)

    def replace_line(self, text: str = "") -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
