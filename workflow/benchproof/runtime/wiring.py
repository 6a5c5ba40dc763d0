"""Turn the rules' declarations into the commands that run their steps. Only the rule files use this."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from snakemake.io import ancient, flag

from benchproof.core.config import ModelEntry
from benchproof.core.records import digest, slug, write_atomically, write_json
from benchproof.core.text import public_address
from benchproof.files.download import file_type, verify
from benchproof.files.locks import locked
from benchproof.llm.run import Run
from benchproof.paths import PACKAGE, ROOT, RUNS
from benchproof.runtime import launch
from benchproof.runtime.config import each_value, validate, with_default
from benchproof.runtime.downloads import variable_for
from benchproof.runtime.jobs import USERS_FILE, RuleJob, UsersFile, jobs_for, leftovers
from benchproof.runtime.progress import announce
from benchproof.runtime.spending.guards import warn_of_ignored_effort, warn_of_new_addresses

Function = Callable[..., Any]  # of a rule's input or params
_UNTIL_EXIT = ExitStack()


class Wiring:
    def __init__(self, config: dict[str, Any], starts_run: bool) -> None:
        os.environ[launch.BY_SNAKEMAKE] = "1"
        self.config = with_default(config)
        self.study = study = validate(self.config)
        # Named after the config, so that a job on another node finds it too.
        folder = str(RUNS / digest(study.model_dump_json())[:16])
        providers = {entry.name: to_jsonable_python(entry) for entry in study.providers}
        self.run = Run(folder, study.study, str(study.store), study.budget_usd, study.offline, providers)
        self.downloads: dict[str, dict[str, str | None]] = {}
        self._addresses: dict[str, str] = {}
        self._starts_run = starts_run or not self.run.file("run.json").exists()
        self._declared: dict[Function, tuple[str, dict[str, Any]]] = {}
        self._steps: dict[Function, RuleJob] = {}
        self._rules: Iterable[Any] = ()  # with those that a parent workflow adds later
        # An input of every job: newer than all outputs, and heeded only where the job is stale.
        self._trigger = RUNS / study.study / "settings_or_content_changed"

    def step(self, function: str, **settings: Any) -> dict[str, Function]:
        """Params that run `module:function` with the rule's named files and these settings as arguments."""

        # Snakemake does not track a param that reads the input, so Python may move without a rerun.
        def command(wildcards: Any, input: Any, threads: int) -> str:
            planned = self._steps[command].at(wildcards)
            request = {**planned.job, "fingerprint": planned.fingerprint}
            request["log"] = planned.path(planned.rule.log[0])
            alone = [launch.ALONE] * bool(threads > 1 or planned.rule.benchmark)
            words = shlex.join([sys.executable, "-P", "-S", launch.__file__, self.run.folder, *alone])
            # On standard input, since settings may be longer than an argument can be.
            return f"{words} <<< {shlex.quote(_in_lines(request))}"

        self._declared[command] = function, settings
        return {"command": command}

    def reruns(self) -> Function:
        """An input of every step's rule, through which a stale job runs again."""

        def marks(wildcards: Any) -> Any:
            job = self._steps[marks].at(wildcards)
            trigger = str(self._trigger) if job.is_stale else ancient(str(self._trigger))
            # A file that a parent workflow makes may change during this run, so its time counts too.
            own = (str(file) for file in job.inputs if file.flags.get(USERS_FILE))
            return [trigger, *(file for file in own if any(rule.is_producer(file) for rule in self._rules))]

        return marks

    def source(self, source: str | Path, sha256: str | None = None) -> Any:
        """The input for a user's file, whose content counts and not its time, or for a URL's download."""
        if isinstance(source, Path):
            if sha256:
                verify(str(source), source.read_bytes(), sha256)
            imports = self.study.imports.values()
            own = UsersFile(source, is_log=any(source in (*each.logs, each.labels) for each in imports))
            return flag(ancient(str(_as_input(source))), USERS_FILE, own)
        name, address = digest(source)[:8] + file_type(source), public_address(source)
        self._addresses[source] = f"{address}#{name}"
        if address != source:
            os.environ[variable_for(name)] = source
        self.downloads[name] = {"address": address, "sha256": sha256}
        return f"{self.run.results}/downloads/{name}"

    def own(self, rules: Iterable[Any]) -> list[Any]:
        """The rules that run a step. A user's Snakefile may have others."""
        return [rule for rule in rules if rule.params.get("command") in self._declared]

    def finish(self, rules: Iterable[Any], topics: list[str], receipts: list[str]) -> None:
        """Learn which rule each step belongs to, and open the run. No rule is changed."""
        self._rules = rules
        for rule in self.own(rules):
            function, settings = self._declared[rule.params.command]
            audit = self.study.audits.get(function.partition(".")[0])
            step = RuleJob(
                self.run, rule, f"benchproof.{function}", settings, bool(audit and audit.simulated)
            )
            self._steps |= dict.fromkeys([rule.params.command, *filter(callable, rule.input)], step)
        if not self._starts_run:
            return
        with locked(RUNS / ".start"):  # Of two that start at once, one would clear the other's folder.
            if not self.run.is_alive():  # It may be, since a plan can be made while the study runs.
                shutil.rmtree(self.run.folder)
            _UNTIL_EXIT.enter_context(locked(self.run.file("alive"), shared=True))
        write_json(self.run.file("run.json"), asdict(self.run))
        _date_back(self.run.results, self.run.file("run.json").stat().st_mtime)
        # Each URL loses its keys, and ends in the name of its download.
        public = each_value(to_jsonable_python(self.config), lambda value: self._addresses.get(value, value))
        write_json(self.run.file("config.json"), public)
        calling = [each.job for each in jobs_for(receipts, self._steps.values())]
        write_json(self.run.file("calling_jobs.json"), calling)
        outline = {"topics": topics, "receipts": receipts, "leftovers": leftovers(self.run.results, rules)}
        write_json(self.run.file("outline.json"), outline)
        announce(self.run)
        write_atomically(self._trigger, os.urandom(16))
        entries = [entry for _, entry in self.study.parts(ModelEntry)]
        warn_of_new_addresses(self.run, [entry.model for entry in entries])
        warn_of_ignored_effort(self.run, entries)


def _date_back(results: Path, now: float) -> None:
    """An output from a machine whose clock was ahead would never be older than the trigger."""
    for file in results.rglob("*"):
        with suppress(FileNotFoundError):  # The study may be running.
            if file.lstat().st_mtime > now + 1:
                os.utime(file, (now - 1, now - 1), follow_symlinks=False)


def _in_lines(value: Any, indent: str = "") -> str:
    """JSON with a line for each setting and each named file."""
    if not isinstance(value, dict) or not value or len(indent) > 2:
        return json.dumps(value)
    deeper = indent + "  "
    lines = [f"{deeper}{json.dumps(key)}: {_in_lines(inner, deeper)}" for key, inner in value.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _as_input(path: Path) -> Path:
    """The name that Snakemake is shown. The step gets the path itself.

    A link stands for a path with braces, which would be taken for a wildcard, and for a bundled file, which
    would be taken for a new one if the install moved.
    """
    install = next(filter(path.is_relative_to, [PACKAGE, ROOT]), None)
    if not install and not {"{", "}"} & set(str(path)):
        return path
    link = RUNS / "links" / slug(str(path.relative_to(install) if install else path.absolute()))
    if link.resolve() != path.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        draft = link.with_name(os.urandom(8).hex())
        draft.symlink_to(path.absolute())
        draft.replace(link)
    return link
