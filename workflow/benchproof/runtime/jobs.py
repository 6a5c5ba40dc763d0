"""A study's jobs, read off its rules, and whether each is stale.

Snakemake goes by file times, which miss a file that was replaced by an older one, and by its own records,
which may be switched off or deleted. So a job is judged here, by the stamps that it left.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic_core import to_jsonable_python
from snakemake.io import strip_wildcard_constraints

from benchproof.core.records import digest
from benchproof.core.schemas import schemas
from benchproof.core.text import fill
from benchproof.llm.manual import sheets_digest
from benchproof.llm.run import Run
from benchproof.paths import published
from benchproof.runtime.code_hash import code_hash
from benchproof.runtime.stamps import new_stamp, stamped
from benchproof.runtime.step import Job, each_file, functions_of
from benchproof.sources.finding import all_that_is_read

USERS_FILE = "users_file"  # the flag of such an input


class UsersFile(NamedTuple):
    """An input whose content counts, and not its time."""

    path: Path
    is_log: bool


@dataclass(frozen=True)
class RuleJob:
    """A rule with the function that it runs, for some wildcards. A setting may be a function of those."""

    run: Run
    rule: Any
    function: str
    settings: Mapping[str, Any]
    simulated: bool
    wildcards: Mapping[str, str] = field(default_factory=dict)

    def at(self, wildcards: Any) -> Self:
        return replace(self, wildcards=dict(wildcards))

    @cached_property
    def job(self) -> Job:
        values = {k: v(self.wildcards) if callable(v) else v for k, v in self.settings.items()}
        return Job(
            function=self.function,
            settings=to_jsonable_python(values),
            simulated=self.simulated,
            results=str(self.run.results),
            inputs=each_file(self.rule.input, self.path),
            outputs=each_file(self.rule.output, self.path),
        )

    @cached_property
    def fingerprint(self) -> str:
        """Of its settings, its code, and the name and content of the user's files, wherever they lie."""
        files = [_content(*own) if (own := each.flags.get(USERS_FILE)) else str(each) for each in self.inputs]
        settings = json.dumps([self.job["settings"], self.job["simulated"], self.job["outputs"]])
        sheets = _sheets(self.run.study) if '"manual:' in settings else ""
        return digest([settings, files, sheets, *map(code_hash, functions_of(self.job))])

    @property
    def is_stale(self) -> bool:
        if {*stamped(self.job, self.job["outputs"])} != {new_stamp(self.job, self.fingerprint)}:
            return True
        return any(_has_lost_copy(Path(self.path(file))) for file in self.rule.output)

    @property
    def inputs(self) -> list[Any]:
        return [file for file in self.rule.input if isinstance(file, str)]

    def path(self, file: Any) -> str:
        own = file.flags.get(USERS_FILE)
        return str(own.path) if own else fill(strip_wildcard_constraints(str(file)), self.wildcards)


def jobs_for(files: Iterable[str], steps: Iterable[RuleJob]) -> Iterator[RuleJob]:
    """The jobs that lead to these files, each after those that it needs."""
    makers = [(file, step) for step in steps for file in step.rule.output]
    fixed = {str(file): step for file, step in makers if not step.rule.has_wildcards()}
    patterns = [(file, step) for file, step in makers if step.rule.has_wildcards()]
    seen = set()

    def visit(file: str) -> Iterator[RuleJob]:
        matches = (step.at(match.groupdict()) for each, step in patterns if (match := each.match(file)))
        job = fixed.get(file) or next(matches, None)
        if job and (name := (job.rule.name, *job.wildcards.values())) not in seen:
            seen.add(name)
            for needed in job.inputs:
                yield from visit(job.path(needed))
            yield job

    for file in files:
        yield from visit(str(file))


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


def leftovers(results: Path, rules: Iterable[Any]) -> list[str]:
    """Figures and tables that no rule makes now. They are not deleted, since a config may name them."""
    made = {published(Path(file)) for rule in rules for file in rule.output}
    files = [*results.glob("figures/*/"), *(results / f"{name}.csv" for name in schemas())]
    return sorted(str(file.relative_to(results)) for file in files if file.exists() and file not in made)


def _has_lost_copy(output: Path) -> bool:
    copy = published(output)
    if copy.exists() or not output.exists():
        return False
    return output.is_dir() or output.read_bytes().count(b"\n") > 1


_sheets = cache(sheets_digest)


@cache
def _content(path: Path, is_log: bool = False) -> str:
    if is_log:  # A folder may also hold this study's results, and a log may be explained by files beside it.
        return digest([(name, _content(file)) for file, name in all_that_is_read(path).items()])
    if path.is_dir():
        return digest([_content(file) for file in sorted(path.iterdir())])
    with path.open("rb") as file:
        return path.name + file_digest(file, "sha256").hexdigest()
