"""A study's jobs, read off its rules, and whether each is stale.

Snakemake goes by file times, which miss a file that was replaced by an older one, and by its own records,
which may be switched off or deleted. So a job is judged here, by the fingerprint in the stamp that it left.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from snakemake.io import strip_wildcard_constraints

from benchproof.core.records import digest
from benchproof.core.text import fill
from benchproof.llm.manual import sheets_digest
from benchproof.llm.run import Run
from benchproof.paths import STAMPS, published
from benchproof.runtime.code_hash import code_hash
from benchproof.runtime.step import Files, Job
from benchproof.sources.finding import all_that_is_read

USERS_FILE = "users_file"  # the flag of such an input


@dataclass(frozen=True)
class UsersFile:
    """An input whose content counts, and not its time."""

    path: Path
    is_log: bool

    @property
    def content(self) -> str:
        return _logs_content(self.path) if self.is_log else _content(self.path)


@dataclass(frozen=True)
class Step:
    """A rule, with the function that it runs. A setting may be a function of the wildcards."""

    rule: Any
    function: str
    settings: Mapping[str, Any]
    simulated: bool


@dataclass(frozen=True)
class Planned:
    run: Run
    step: Step
    wildcards: dict[str, str]

    @cached_property
    def job(self) -> Job:
        values = {k: v(self.wildcards) if callable(v) else v for k, v in self.step.settings.items()}
        return Job(
            function=self.step.function,
            settings=to_jsonable_python(values),
            simulated=self.step.simulated,
            results=str(self.run.results),
            inputs=self._paths(self.step.rule.input),
            outputs=self._paths(self.step.rule.output),
        )

    @property
    def stamp(self) -> Path:
        return self.run.results.joinpath(
            STAMPS, self.step.rule.name, "-".join(["job", *self.wildcards.values()])
        )

    @cached_property
    def fingerprint(self) -> str:
        """Of its settings, its code, and the content of the user's files wherever they lie."""
        files = _files(self.step.rule)
        inputs = [own.content if (own := file.flags.get(USERS_FILE)) else str(file) for file in files]
        settings = json.dumps([self.job["settings"], self.job["simulated"], self.job["outputs"]])
        sheets = _sheets(self.run.study) if '"manual:' in settings else ""
        return digest([settings, inputs, sheets, code_hash(self.step.function)])

    @property
    def is_stale(self) -> bool:
        if not self.stamp.exists() or self.stamp.read_text() != self.fingerprint:
            return True
        return any(_has_lost_copy(Path(self.path(file))) for file in self.step.rule.output)

    @property
    def needs(self) -> list[str]:
        return [self.path(file) for file in _files(self.step.rule)]

    def _paths(self, files: Any) -> Files:
        return {
            name: self.path(value) if isinstance(value, str) else [*map(self.path, value)]
            for name, value in files.items()
        }

    def path(self, file: Any) -> str:
        own = file.flags.get(USERS_FILE)
        return str(own.path) if own else fill(strip_wildcard_constraints(str(file)), self.wildcards)


def jobs_for(files: Iterable[str], steps: Iterable[Step], run: Run) -> Iterator[Planned]:
    """The jobs that lead to these files, each after those that it needs."""
    makers = [(file, step) for step in steps for file in step.rule.output]
    fixed = {str(file): step for file, step in makers if not step.rule.has_wildcards()}
    patterns = [(file, step) for file, step in makers if step.rule.has_wildcards()]
    seen = set()

    def visit(file: str) -> Iterator[Planned]:
        matches = (Planned(run, step, m.groupdict()) for each, step in patterns if (m := each.match(file)))
        planned = Planned(run, fixed[file], {}) if file in fixed else next(matches, None)
        if planned and planned.stamp not in seen:
            seen.add(planned.stamp)
            for needed in planned.needs:
                yield from visit(needed)
            yield planned

    for file in files:
        yield from visit(str(file))


def _has_lost_copy(output: Path) -> bool:
    copy = published(output)
    if copy.exists() or not output.exists():
        return False
    return output.is_dir() or output.read_bytes().count(b"\n") > 1


def _files(rule: Any) -> list[Any]:
    return [file for file in rule.input if isinstance(file, str)]


_sheets = cache(sheets_digest)


@cache
def _content(path: Path) -> str:
    if path.is_dir():
        return digest([(file.name, _content(file)) for file in sorted(path.iterdir())])
    with path.open("rb") as file:
        return path.suffix + file_digest(file, "sha256").hexdigest()


@cache
def _logs_content(path: Path) -> str:
    """A folder may also hold this study's results, and a log may be explained by files beside it."""
    return digest([(name, _content(file)) for file, name in all_that_is_read(path).items()])
