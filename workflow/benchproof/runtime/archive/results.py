"""Which files are a study's tables and figures. The Snakefile imports this, so it stays light."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchproof.core.records import digest
from benchproof.paths import published

SUFFIXES = {".csv", ".tex", ".pdf", ".png", ".svg"}


def made_for(target: Any, rules: Iterable[Any]) -> list[str]:
    """The outputs of a rule and of those before it, less the per-cell ones.

    The rules are asked because the folder may also hold what an earlier config left behind.
    """
    makers = {str(file): rule for rule in rules if not rule.has_wildcards() for file in rule.output}
    found: set[str] = set()
    waiting = [*map(str, target.input)]
    while waiting:
        if (file := waiting.pop()) in makers and file not in found:
            found.update(map(str, makers[file].output))
            waiting += map(str, makers[file].input)
    return sorted(found)


def checksums(folder: Path, outputs: Sequence[Path]) -> dict[str, str]:
    files = [file for path in outputs for file in (path.rglob("*") if path.is_dir() else [published(path)])]
    return {
        published(file).relative_to(folder).as_posix(): digest(file.read_bytes())
        for file in sorted(files)
        if file.suffix in SUFFIXES and file.is_file() and not file.name.startswith(".")
    }
