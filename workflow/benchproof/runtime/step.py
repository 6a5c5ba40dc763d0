"""Run one job: its description comes on standard input, and its log is the one argument."""

import errno
import gc
import json
import logging
import os
import sys
import traceback
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

from benchproof.core.errors import StudyError
from benchproof.core.records import write_atomically, write_json
from benchproof.llm.run import Run
from benchproof.provenance import SIMULATED

# Set by the process that will show the errors when the run ends.
ERRORS_SHOWN_LATER = "BENCHPROOF_SHOWS_ERRORS"


def run_job(job: dict[str, Any], run: Run) -> None:
    """Call the step. One that has a parameter `run`, `client` or `renderer` is given it."""
    module, _, name = job["function"].partition(":")
    # Imports make many objects that live to the end, so searching them for garbage is wasted time.
    gc.set_threshold(100_000)
    function = getattr(import_module(module), name)
    gc.freeze()
    wanted = function.__annotations__
    files = job["files"].items()
    arguments = job["settings"] | {k: Path(v) if isinstance(v, str) else [*map(Path, v)] for k, v in files}
    receipts = arguments.pop("receipts", None)
    SIMULATED.set(job["simulated"])

    with ExitStack() as stack:
        client = renderer = None
        if "run" in wanted:
            arguments["run"] = run
        if "client" in wanted:
            from benchproof.llm.client import Client

            client = arguments["client"] = stack.enter_context(Client(run, lambda: _preflight(run)))
        if "renderer" in wanted:
            from benchproof.svg.renderer import Renderer

            renderer = arguments["renderer"] = stack.enter_context(Renderer(run.store))
        function(**arguments)

    if client and client.has_gaps:
        write_atomically(run.results / "logs/retry" / job["id"], run.id.encode())
    if receipts:
        calls, renders = client.receipts() if client else [], sorted(renderer.used) if renderer else []
        write_json(receipts, {"calls": calls, "renders": renders})


def _preflight(run: Run) -> None:
    from benchproof.runtime.spending.preflight import (
        check,  # Loads every audit, which only one job needs to do.
    )

    check(run)


def _fail(run: Run, message: str) -> None:
    logging.error(message)
    try:
        with run.state() as state:
            is_new = message not in state.setdefault("errors", [])
            state["errors"] += [message] * is_new
        show = is_new and ERRORS_SHOWN_LATER not in os.environ
    except OSError:
        show = True
    if show:
        print(f"benchproof: {message}", file=sys.stderr)


def execute(job: dict[str, Any], log: str) -> int:
    """The job's exit code."""
    run = Run.inherited(job["study"])
    if run.offline:
        os.environ["HF_HUB_OFFLINE"] = "1"  # A local model must then be on disk already.
    try:
        logging.basicConfig(filename=log, format="%(asctime)s %(message)s", encoding="utf-8")
        logging.getLogger("benchproof").setLevel(logging.INFO)
        logging.captureWarnings(True)
        logging.raiseExceptions = False
        run_job(job, run)
        return 0
    except StudyError as error:
        _fail(run, str(error))
    except OSError as error:
        if error.errno in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
            _fail(
                run,
                f"The disk is full ({error.strerror}). Make room for {run.store} and {run.results}, "
                "then run the same command again. The replies stored so far are safe.",
            )
        else:
            logging.exception("The step failed.")
            _fail(run, f"A file could not be read or written: {error}")
    except Exception:
        logging.exception("The step failed.")
        traceback.print_exc()
    return 1


if __name__ == "__main__":
    sys.exit(execute(json.load(sys.stdin), sys.argv[1]))
