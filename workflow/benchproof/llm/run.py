"""One invocation of Snakemake, as its jobs see it.

These settings change no result: a new address, cap or time-out must not make a job stale.
"""

import socket
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchproof.core.records import read_json
from benchproof.files.locks import is_held, shared_state
from benchproof.llm.calls import Provider

WAITING = "Warning: waiting for the replies on their way. Ctrl-C again gives them up, though they are billed."


@dataclass(frozen=True)
class Run:
    folder: str  # holds these settings, and the files below
    study: str
    store_path: str
    budget_usd: float | None
    offline: bool
    providers: dict[str, Provider]
    host: str = field(default_factory=socket.gethostname)  # where Snakemake runs

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "run.json"))

    @property
    def store(self) -> Path:
        return Path(self.store_path)

    @property
    def results(self) -> Path:
        return Path("results", self.study)

    def file(self, name: str) -> Path:
        return Path(self.folder, name)

    def is_alive(self) -> bool:
        """Whether the Snakemake that started this run still lives."""
        return is_held(self.file("alive"))

    def state(self) -> AbstractContextManager[dict[str, Any]]:
        """What this run's jobs tell one another."""
        return shared_state(self.file("state.json"), dict)

    def read_state(self) -> dict[str, Any]:
        with self.state() as state:
            return state

    def stop(self) -> bool:
        """Let no more calls start. True for the one caller that is to say why."""
        with self.state() as state:
            first, state["stopped"] = not state.get("stopped"), True
        return first


def say(message: str) -> None:
    sys.stderr.write(f"benchproof: {message}\n")
