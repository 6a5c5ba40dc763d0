"""`benchproof run`: Snakemake with its log put aside, one line of progress, and then the verdicts."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from signal import SIGINT, SIGTERM, default_int_handler, signal
from tempfile import NamedTemporaryFile

from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.records import read_json
from benchproof.core.wording import at_most
from benchproof.files.locks import is_held
from benchproof.llm.run import Run
from benchproof.paths import PACKAGE, RUNS, SNAKEFILE
from benchproof.runtime import console
from benchproof.runtime.progress import Progress

LOOK_EVERY_S = 0.1
MOST_ERROR_LINES = 30
DEFAULTS = ("--cores", "8", "--rerun-incomplete", "--scheduler", "greedy")


def run_study(config: Path | None, strict: bool, flags: Sequence[str] = ()) -> Exit:
    if config and not config.is_file():
        raise StudyError(f"There is no config file {config}.")
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(SNAKEFILE)]
    command += [*(["--configfile", str(config.absolute())] if config else []), *DEFAULTS, *flags]
    folder, is_whole = _asked_for(flags)
    code, log, run = _follow(command, folder)
    if code and "LockException" in log:
        if any(map(is_held, (folder / RUNS).glob("*/alive"))):
            raise IncompleteError("Another run is at work in this folder. Wait for it, or stop it.")
        shutil.rmtree(folder / ".snakemake/locks")
        code, log, run = _follow(command, folder)
    os.chdir(folder)
    if code:
        raise _failure(log, run)
    if not run:  # It was only asked for its help or version.
        return Exit.COMPLETE
    results = console.results_of(run) if is_whole else []
    made_calls = is_whole or "Finished jobid" in log
    print(*console.summary(run, results, made_calls), sep="\n")
    if console.is_incomplete(run, results, made_calls):
        return Exit.INCOMPLETE
    faulty = any(verdict.outcome == "fault" for result in results for verdict in result.verdicts)
    return Exit.FAULT if strict and faulty else Exit.COMPLETE


def _asked_for(flags: Sequence[str]) -> tuple[Path, bool]:
    """The working directory, and whether these flags bring the verdicts up to date."""
    if not flags:
        return Path(), True
    from snakemake.cli import get_argument_parser

    asked = vars(get_argument_parser().parse_args(flags))
    instead = (
        "dryrun",
        "until",
        "omit_from",
        "unlock",
        "lint",
        "list_rules",
        "summary",
        "dag",
        "rulegraph",
        "delete_all_output",
    )
    wanted = not asked["targets"] or {"all", "archive"} & set(asked["targets"])
    return Path(asked["directory"] or "").absolute(), bool(wanted) and not any(map(asked.get, instead))


def _follow(command: list[str], folder: Path) -> tuple[int, str, Run | None]:
    """The exit code, the log, and the run if the config was good enough to start one."""
    progress, run, log = Progress(), None, []
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), os.environ.get("PYTHONPATH", "")]).rstrip(
            os.pathsep
        )
    }
    signal(SIGTERM, default_int_handler)
    with (
        NamedTemporaryFile() as written,
        Path(written.name).open(encoding="utf-8", errors="replace") as read,
        subprocess.Popen(command, stderr=written, env=environment) as snakemake,
    ):
        try:
            while snakemake.poll() is None:
                time.sleep(LOOK_EVERY_S)
                for line in read:
                    log.append(line)
                    progress.hear(line)
                run = run or _run_of(snakemake.pid, folder)
                progress.show(run)
        except KeyboardInterrupt:
            snakemake.send_signal(SIGINT)
            raise IncompleteError(
                "Stopped. Run the same command to go on; no stored reply is paid for again."
            ) from None
        finally:
            progress.clear()
        return snakemake.returncode, "".join([*log, *read]), run or _run_of(snakemake.pid, folder)


def _run_of(pid: int, folder: Path) -> Run | None:
    for outline in (folder / RUNS).glob("*/outline.json"):
        with suppress(FileNotFoundError):
            if read_json(outline)["pid"] == pid:
                return replace(Run.load(outline.parent), folder=str(outline.parent))
    return None


def _failure(log: str, run: Run | None) -> StudyError:
    state = {}
    if run:
        with run.state() as state:
            pass
    if errors := state.get("errors"):
        lines, error = (
            "\n".join(errors).splitlines(),
            StudyError if state.get("bad_input") else IncompleteError,
        )
    else:
        # A job's command is long and tells a user nothing.
        lines = [line for line in log.splitlines() if line.strip() and "<<<" not in line]
        heading = next((n for n, line in enumerate(lines) if re.match(r"\w*(Error|Exception)\b", line)), 0)
        lines = [line for line in lines[heading:] if not re.match(r"WorkflowError|\s+File \"", line)] or lines
        error = IncompleteError if state.get("started") else StudyError
    return error("\n".join(at_most(MOST_ERROR_LINES, lines or ["Snakemake was killed."], ".snakemake/log/")))
