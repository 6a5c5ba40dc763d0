"""Turn a rule's declaration into the command that runs its step. Only the rule files use this."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from benchproof.core.records import digest
from benchproof.files.download import file_type, verify
from benchproof.llm.manual import sheets_digest
from benchproof.llm.run import Run
from benchproof.paths import PACKAGE
from benchproof.runtime import fork_server, launch
from benchproof.runtime.code_hash import code_hash
from benchproof.runtime.config import Study, validate, with_default


class Wiring:
    def __init__(self, config: dict[str, Any], starts_run: bool) -> None:
        config = with_default(config)
        self.study: Study = validate(config)
        self.run = Run(
            id=os.urandom(8).hex(),
            study=self.study.study,
            store_path=str(self.study.store),
            budget_usd=self.study.budget_usd,
            offline=self.study.offline,
            providers={entry.name: to_jsonable_python(entry) for entry in self.study.providers},
            config=config,
        )
        self.run.export(replace=starts_run)
        os.environ.pop(launch.SOCKET_VARIABLE, None)  # The server of a run that started this one.
        self.downloads: dict[str, dict[str, str | None]] = {}
        # Read once: a job that leaves a new mark must differ from it in the next run, not in this one.
        self._retries = {path.name: path.read_text() for path in self.run.results.glob("logs/retry/*")}
        self._sheets = sheets_digest(self.study.study)

    def step(self, function: str, **settings: Any) -> dict[str, Callable[..., str]]:
        """Params that run `module:function` with the rule's named files and these settings as arguments.

        A setting may be a function of the wildcards. The job is stale when a setting or the step's code
        changes, or when it ended with calls unanswered.
        """
        module = f"benchproof.{function.partition(':')[0]}"
        audit = self.study.audits.get(function.partition(".")[0])
        simulated = audit is not None and audit.simulated

        def describe(wildcards: Any) -> dict[str, Any]:
            values = {
                name: value(wildcards) if callable(value) else value for name, value in settings.items()
            }
            return {
                "study": self.study.study,
                "id": digest([function, dict(wildcards)])[:16],
                "function": f"benchproof.{function}",
                "simulated": simulated,
                "settings": to_jsonable_python(values),
            }

        def fingerprint(wildcards: Any) -> str:
            job = describe(wildcards)
            text = json.dumps(job)
            sheets = self._sheets if '"manual:' in text else ""
            return digest([text, code_hash(module), self._retries.get(job["id"]), sheets])[:16]

        # Snakemake does not track a param that reads input or output, so Python may move without a rerun.
        def command(wildcards: Any, input: Any, output: Any) -> str:
            files = {name: _paths(value) for name, value in [*input.items(), *output.items()]}
            job = json.dumps(describe(wildcards) | {"files": files})
            python = f"PYTHONPATH={shlex.quote(str(PACKAGE.parent))} {shlex.quote(sys.executable)} -P"
            launcher = f"-S {shlex.quote(launch.__file__)}"
            program = launcher if module in fork_server.STEPS else "-m benchproof.runtime.step"
            return f"{python} {program} <<< {shlex.quote(job)}"

        return {"fingerprint": fingerprint, "command": command}

    def source(self, source: str | Path, sha256: str | None = None) -> str:
        """The local path of a config `Source`. A URL is fetched by the `download` rule."""
        if isinstance(source, Path):
            if sha256:
                verify(str(source), source.read_bytes(), sha256)
            return str(source)
        file = digest(source)[:8] + file_type(source)
        self.downloads[file] = {"url": source, "sha256": sha256}
        return f"{self.run.results}/downloads/{file}"


def _paths(value: str | list[str]) -> str | list[str]:
    return str(value) if isinstance(value, str) else [str(path) for path in value]
