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
from benchproof.core.records import digest, write_atomically, write_json
from benchproof.core.text import public_address
from benchproof.files.download import file_type, verify
from benchproof.files.locks import locked
from benchproof.llm.run import Run
from benchproof.paths import ROOT, RUNS
from benchproof.runtime import launch
from benchproof.runtime.config import validate, with_default
from benchproof.runtime.downloads import variable_for
from benchproof.runtime.jobs import USERS_FILE, Planned, Step, UsersFile, jobs_for
from benchproof.runtime.spending.guards import warn_of_ignored_effort, warn_of_new_addresses

Command = Callable[..., str]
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
        self._declared: dict[Command, tuple[str, dict[str, Any]]] = {}
        self._steps: dict[Command, Step] = {}
        # An input of every job: newer than all outputs, and heeded only where the job is stale.
        self._trigger = RUNS / study.study / "settings_or_content_changed"

    def step(self, function: str, **settings: Any) -> dict[str, Command]:
        """Params that run `module:function` with the rule's named files and these settings as arguments."""

        # Snakemake does not track a param that reads the input, so Python may move without a rerun.
        def command(wildcards: Any, input: Any, threads: int) -> str:
            planned = Planned(self.run, self._steps[command], dict(wildcards))
            request = {**planned.job, "stamp": str(planned.stamp), "fingerprint": planned.fingerprint}
            request["log"] = planned.path(planned.step.rule.log[0])
            alone = [launch.ALONE] * bool(threads > 1 or planned.step.rule.benchmark)
            words = shlex.join([sys.executable, "-P", "-S", launch.__file__, self.run.folder, *alone])
            # On standard input, since settings may be longer than an argument can be.
            return f"{words} <<< {shlex.quote(_in_lines(request))}"

        self._declared[command] = function, settings
        return {"command": command}

    def source(self, source: str | Path, sha256: str | None = None) -> Any:
        """The input for a user's file, whose content counts and not its time, or for a URL's download."""
        if isinstance(source, Path):
            if sha256:
                verify(str(source), source.read_bytes(), sha256)
            imports = self.study.imports.values()
            own = UsersFile(source, is_log=any(source in (*each.logs, each.labels) for each in imports))
            return flag(ancient(str(_without_braces(source))), USERS_FILE, own)
        name, address = digest(source)[:8] + file_type(source), public_address(source)
        self._addresses[source] = f"{address}#{name}"
        if address != source:
            os.environ[variable_for(name)] = source
        self.downloads[name] = {"address": address, "sha256": sha256}
        return f"{self.run.results}/downloads/{name}"

    def finish(self, rules: Iterable[Any], topics: list[str], receipts: list[str]) -> None:
        """Give every step's rule what they all have in common, and open the run."""
        for rule in rules:
            if (command := rule.params.get("command")) in self._declared:
                self._steps[command] = self._wired(rule, *self._declared[command])
        if not self._starts_run:
            return
        if not self.run.is_alive():  # It may be, since a plan can be made while the study runs.
            shutil.rmtree(self.run.folder)
        _UNTIL_EXIT.enter_context(locked(self.run.file("alive"), shared=True))
        write_json(self.run.file("run.json"), asdict(self.run))
        write_json(self.run.file("config.json"), self._public(to_jsonable_python(self.config)))
        write_json(self.run.file("calling_jobs.json"), [each.job for each in self.jobs_for(receipts)])
        write_json(
            self.run.file("outline.json"), {"pid": os.getpid(), "topics": topics, "receipts": receipts}
        )
        write_atomically(self._trigger, os.urandom(16))
        entries = [entry for _, entry in self.study.parts(ModelEntry)]
        warn_of_new_addresses(self.run, [entry.model for entry in entries])
        warn_of_ignored_effort(self.run, entries)

    def jobs_for(self, files: Iterable[str]) -> Iterable[Planned]:
        return jobs_for(files, self._steps.values(), self.run)

    def _public(self, value: Any) -> Any:
        """A part of the config, in which a URL has lost its keys and ends in the name of its download."""
        if isinstance(value, dict):
            return {key: self._public(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [*map(self._public, value)]
        return self._addresses.get(value, value)

    def _wired(self, rule: Any, function: str, settings: dict[str, Any]) -> Step:
        audit = self.study.audits.get(function.partition(".")[0])
        step = Step(rule, f"benchproof.{function}", settings, simulated=bool(audit and audit.simulated))
        name = "/".join([rule.name, *(f"{{{wildcard}}}" for wildcard in sorted(rule.wildcard_names))])
        rule.log_modifier = rule.output_modifier
        rule.set_log(f"{self.run.results}/logs/{name}.log")
        # This only names the software: every step runs on the Python that runs Snakemake.
        rule.conda_env = str(ROOT / "environment.yml")
        trigger = str(self._trigger)
        rule.set_input(
            lambda given: trigger if Planned(self.run, step, dict(given)).is_stale else ancient(trigger)
        )
        return step


def _in_lines(value: Any, indent: str = "") -> str:
    """JSON with a line for each setting and each named file."""
    if not isinstance(value, dict) or not value or len(indent) > 2:
        return json.dumps(value)
    lines = [
        f"{indent}  {json.dumps(key)}: {_in_lines(inner, indent + '  ')}" for key, inner in value.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _without_braces(path: Path) -> Path:
    """Snakemake would take them for a wildcard, so it is shown a link. The step gets the path itself."""
    if not {"{", "}"} & set(str(path)):
        return path
    link = RUNS / "links" / digest(str(path.absolute()))[:16]
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(path.absolute())
    return link
