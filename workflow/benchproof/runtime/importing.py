"""The step that reads logs into the core tables."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from benchproof.core.data import Data
from benchproof.core.records import digest
from benchproof.llm.run import Run
from benchproof.paths import RUNS
from benchproof.sources.finding import all_that_is_read


def read_ahead(study: str, logs: Sequence[Path], labels: Path | None) -> Path:
    """Where `benchproof audit` leaves what it has read. The name changes if a file does."""
    files = [file for path in [*logs, *filter(None, [labels])] for file in all_that_is_read(path)]
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return RUNS / study / f"read-{digest([states, str(labels)])[:16]}"


def import_logs(run: Run, logs: list[Path], labels: list[Path], imported: Path) -> Data | None:
    label_file = labels[0] if labels else None
    if (ready := read_ahead(run.study, logs, label_file)).is_dir():
        imported.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(ready, imported)
        return None
    from benchproof.sources.read import read_logs

    return read_logs(logs, label_file)
