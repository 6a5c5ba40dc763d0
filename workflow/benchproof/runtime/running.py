"""`benchproof run`: Snakemake with its log put aside, one line of progress, and then the verdicts."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from signal import SIGINT, SIGTERM, default_int_handler, signal
from tempfile import NamedTemporaryFile
from typing import IO

from snakemake_interface_logger_plugins.common import LogEvent

from benchproof.core.errors import Exit, IncompleteError, StudyError
from benchproof.core.text import printable
from benchproof.core.wording import at_most
from benchproof.files.locks import is_held, locked
from benchproof.llm.run import WAITING
from benchproof.paths import PACKAGE, RUNS, SNAKEFILE
from benchproof.runtime.console import Ending
from benchproof.runtime.progress import EVENTS, Progress

LOOK_EVERY_S = 0.1
MOST_ERROR_LINES = 30
DEFAULTS = ("--logger", "benchproof", "--cores", "8", "--rerun-incomplete", "--scheduler", "greedy")
# Snakemake's options under which it makes only part of a study, or none of it.
PARTIAL = ("until", "omit_from", "dryrun", "unlock", "delete_all_output")
INFORMING = ("lint", "list_rules", "summary", "dag", "rulegraph")


def run_study(config: Path | None, strict: bool, flags: Sequence[str] = ()) -> Exit:
    if config and not config.is_file():
        raise StudyError(f"There is no config file {config}.")
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(SNAKEFILE)]
    command += [*(["--configfile", str(config.absolute())] if config else []), *DEFAULTS, *flags]
    folder, is_whole = _asked_for(flags)
    ended = _follow(command)
    if any(error["exception"] == "LockException" for error in ended.events[LogEvent.ERROR]):
        if any(map(is_held, (folder / RUNS).glob("*/alive"))):
            raise IncompleteError("Another run is in progress in this folder. Wait for it, or stop it.")
        _follow([*command, "--unlock"])
        ended = _follow(command)
    os.chdir(folder)
    if ended.code:
        raise _failure(ended)
    if not ended.run:  # It was only asked for its help or version.
        return Exit.COMPLETE
    ending = Ending(ended.run, with_verdicts=is_whole)
    print(*map(printable, ending.lines()), sep="\n")
    if ending.gaps or ending.summary.gaps:
        return Exit.INCOMPLETE
    return Exit.FAULT if strict and ending.summary.of("fault") else Exit.COMPLETE


def _asked_for(flags: Sequence[str]) -> tuple[Path, bool]:
    """The working directory, and whether these flags bring the verdicts up to date."""
    if not flags:
        return Path(), True
    from snakemake.cli import get_argument_parser

    asked = vars(get_argument_parser().parse_args(flags))
    wanted = not asked["targets"] or {"all", "archive"} & set(asked["targets"])
    is_whole = bool(wanted) and not any(map(asked.get, PARTIAL + INFORMING))
    return Path(asked["directory"] or "").absolute(), is_whole


def _follow(command: list[str]) -> Progress:
    progress = Progress()
    path = [str(PACKAGE.parent), str(PACKAGE / "runtime/plugins"), os.environ.get("PYTHONPATH")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, path))}
    signal(SIGTERM, default_int_handler)
    with (
        NamedTemporaryFile() as events,
        locked(Path(events.name)),  # Snakemake sees by it that this process lives.
        NamedTemporaryFile() as stderr,
        Path(stderr.name).open("ab") as written,
        subprocess.Popen(command, stderr=written, env=environment | {EVENTS: events.name}) as snakemake,
    ):
        try:
            while snakemake.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    progress.code = snakemake.wait(LOOK_EVERY_S)
                progress.hear(_new_lines(events))
                for line in _new_lines(stderr):
                    progress.pass_on(line)
                progress.show()
        except KeyboardInterrupt:
            progress.hear(_new_lines(events))
            if progress.run:
                progress.run.stop()  # Snakemake would wait for its running jobs to make all their calls.
                if "progress" in progress.run.read_state():
                    progress.pass_on(f"benchproof: {WAITING}")
            snakemake.send_signal(SIGINT)
            raise IncompleteError("Stopped. Run the same command to go on from the stored replies.") from None
        finally:
            progress.replace_line()
    return progress


def _new_lines(file: IO[bytes]) -> Iterator[str]:
    """A line that is still being written is left for the next look."""
    while (line := file.readline()).endswith(b"\n"):
        yield line.decode(errors="replace").rstrip()
    file.seek(-len(line), os.SEEK_CUR)


def _failure(ended: Progress) -> StudyError:
    state = ended.run.read_state() if ended.run else {}
    if errors := state.get("errors"):
        lines, is_bad_input = "\n".join(errors).splitlines(), state.get("bad_input")
    else:
        lines, is_bad_input = _snakemakes_words(ended), not state.get("started")
    shown = at_most(MOST_ERROR_LINES, lines or ["Snakemake was killed."], ".snakemake/log/")
    return (StudyError if is_bad_input else IncompleteError)("\n".join(shown))


def _snakemakes_words(ended: Progress) -> list[str]:
    if failed := {event["rule_name"] for event in ended.events[LogEvent.JOB_ERROR]}:
        own = {line for line in ended.stderr if line.startswith("benchproof: a job")}
        return [*own, *(f"A job of {rule} failed. See .snakemake/log/." for rule in sorted(failed))]
    lines = "\n".join(error["message"] for error in ended.events[LogEvent.ERROR]).splitlines()
    # Only for the eye: the place in our rules tells a user nothing.
    lines = [line for line in lines if line and not line.startswith(("WorkflowError", '  File "'))]
    return lines or ([*filter(None, ended.stderr)][-MOST_ERROR_LINES:] if ended.code > 0 else [])
