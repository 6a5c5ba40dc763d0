"""One invocation of Snakemake, as its jobs see it.

These settings travel in the environment and not in params, because they change no result:
a new address, cap or time-out must not make a job stale.
"""

import json
import os
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from benchproof.core.records import digest
from benchproof.files.locks import shared_state
from benchproof.llm.calls import Provider


@dataclass(frozen=True)
class Run:
    id: str
    study: str
    store_path: str
    budget_usd: float | None
    offline: bool
    providers: dict[str, Provider]
    config: dict[str, Any]

    @property
    def store(self) -> Path:
        return Path(self.store_path)

    @property
    def results(self) -> Path:
        return Path("results", self.study)

    def export(self, replace: bool) -> None:
        if replace or _variable(self.study) not in os.environ:
            os.environ[_variable(self.study)] = json.dumps(asdict(self), default=str)

    @classmethod
    def inherited(cls, study: str) -> Self:
        return cls(**json.loads(os.environ[_variable(study)]))

    @property
    def state_file(self) -> Path:
        """Each run has its own, since a plan may be made while the study runs."""
        return self.results / f"logs/runs/{self.id}.json"

    def state(self) -> AbstractContextManager[dict[str, Any]]:
        """What this run's jobs tell one another."""
        return shared_state(self.state_file, dict)


def _variable(study: str) -> str:
    # One Snakefile may load several studies as modules.
    return f"BENCHPROOF_RUN_{digest(study)[:8]}"
