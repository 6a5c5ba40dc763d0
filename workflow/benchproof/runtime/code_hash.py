"""Snakemake cannot see imports, so each rule is given a hash of the code that its step can reach."""

import re
from functools import cache
from pathlib import Path

from benchproof.core.records import digest
from benchproof.paths import PACKAGE

_IMPORT = re.compile(r"^ *from (benchproof[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_hash(module: str) -> str:
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _imports(name)
    return digest([_source(name) for name in sorted(reached)])[:16]


@cache
def _imports(module: str) -> list[str]:
    found = []
    for parent, names in _IMPORT.findall(_source(module)):
        found += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in found if _path(name).is_file()]


@cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")


def _path(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
