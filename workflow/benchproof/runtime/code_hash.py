"""Snakemake cannot see imports, so each job's fingerprint has a hash of the code that its step can reach."""

import re
from functools import cache

from benchproof.core.records import digest
from benchproof.paths import PACKAGE

_IMPORT = re.compile(
    r'^ *from (benchproof[\w.]*) import (\([^)]*\)|.*)|"(benchproof[\w.]*):\w+"', re.MULTILINE
)


@cache
def code_hash(function: str) -> str:
    reached, waiting = set(), [function.partition(":")[0]]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _imports(name)
    return digest([_source(name) for name in sorted(reached)])[:16]


@cache
def _imports(module: str) -> list[str]:
    found = []
    for parent, names, named in _IMPORT.findall(_source(module)):
        found += [parent or named, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in found if _source(name)]


@cache
def _source(module: str) -> str:
    """A package's own is its __init__.py, with the data files beside it."""
    path = PACKAGE.joinpath(*module.split(".")[1:])
    files = [path.with_suffix(".py"), path / "__init__.py", *sorted(path.glob("*.yaml"))]
    return "".join(file.read_text(encoding="utf-8") for file in files if file.is_file())
