"""One run as its log records it: what was set up, the tool's own figure, and the graded rows."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from benchproof.sources.frames import GRADED
from benchproof.stats.reducers import aggregate, item_scores

Setup = dict[str, str]  # flat, with each value as JSON
# These change how fast the answers come, or which of equally likely ones come, and so make no rival.
INCIDENTAL = {
    *("seed", "batch_size", "max_batch_size", "device", "device_map", "parallelize", "trust_remote_code"),
    *("max_retries", "timeout", "attempt_timeout", "max_connections", "num_concurrent", "delay", "cache"),
    *("cache_dir", "tensor_parallel_size", "data_parallel_size", "gpu_memory_utilization", "batch"),
}
TOLERANCE = 5e-4  # Some tools round their figures.
EXCLUDED = "excluded"  # the status of a grade that a person struck out, until the runs are set side by side


@dataclass(eq=False)
class LoggedRun:
    tool: str
    task: str
    model: str
    rows: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=GRADED))
    files: list[str] = field(default_factory=list)
    # The model's own settings, and those that say how the task was put, which matter between models too.
    setup: Setup = field(default_factory=dict)
    design: Setup = field(default_factory=dict)
    origin: str = ""  # What the parts of one run share, however they are filed.
    retried: bool = False  # Whether a later log of the same origin is a later try, which replaces it.
    order: tuple[str, ...] = ()  # the earliest first
    unlogged: str = "wording"  # what differs from a run with the same settings and other rows
    title: str = ""  # a better name for the task
    members: list[str] = field(default_factory=list)  # of a group, the tasks in it
    check: str = ""
    metric: str = ""
    reducer: str = "mean"
    aggregation: str = "mean"
    counts_rows: bool = False  # The tool averages over answers, and not over items.
    higher_is_better: bool = True
    scale: tuple[float, float] | None = None
    figure: float | None = None
    expected: int | None = None
    unfinished: str = ""

    @property
    def settings(self) -> Setup:
        return self.setup | self.design

    @property
    def found(self) -> int:
        return self.rows.filter(~pl.col("spare").fill_null(False)).n_unique(["item", "sample"])

    def recomputed(self, check: str | None = None) -> float | None:
        """The tool's figure, worked out again from the rows by the tool's own rule."""
        rows = self.rows.filter(check=check or self.check)
        if not self.counts_rows:
            rows = item_scores(rows, self.reducer, tool_score=pl.col("tool_score"))
        return aggregate(rows, "tool_score", self.aggregation)


def agree(first: float | None, second: float | None) -> bool:
    if first is None or second is None:
        return False
    return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def figure_of(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def settings_of(*parts: Mapping[str, Any] | None) -> Setup:
    """Later parts overrule earlier ones. A setting that is empty was not set."""
    return {key: value for part in parts for key, value in _flat(part or {}, "")}


def _flat(settings: Mapping[str, Any], above: str) -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if key in INCIDENTAL or value in (None, "", []):
            continue
        if isinstance(value, dict):
            yield from _flat(value, f"{above}{key}.")
        else:
            yield f"{above}{key}", json.dumps(value, sort_keys=True)
