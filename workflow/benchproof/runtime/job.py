"""Run one job: its description comes on standard input, and its run's folder is the one argument."""

import errno
import gc
import json
import logging
import os
import sys
import traceback
from functools import partial
from pathlib import Path
from signal import SIG_DFL, SIGINT, raise_signal, signal
from threading import Thread
from typing import Any, Unpack

from benchproof.core.errors import IncompleteError, StudyError
from benchproof.core.records import write_atomically
from benchproof.core.text import printable
from benchproof.files.locks import locked
from benchproof.llm.client import Client
from benchproof.llm.run import WAITING, Run, say
from benchproof.runtime.launch import BY_SNAKEMAKE
from benchproof.runtime.spending.rehearsal import first_calls
from benchproof.runtime.stamps import new_stamp, stamps_of
from benchproof.runtime.step import Job, run_step


def execute(run: Run, log: str, fingerprint: str, **job: Unpack[Job]) -> int:
    """The exit code. A job that ends with every call answered leaves stamps, without which it is stale."""
    if run.offline:
        os.environ["HF_HUB_OFFLINE"] = "1"  # A local model must then be on disk already.
    try:
        stamps, made_from = stamps_of(job, job["outputs"]), new_stamp(job, fingerprint)
        for stamp in stamps:
            stamp.unlink(missing_ok=True)
        logging.basicConfig(filename=log, format="%(asctime)s %(message)s", encoding="utf-8")
        logging.getLogger("benchproof").setLevel(logging.INFO)
        logging.captureWarnings(True)
        logging.raiseExceptions = False
        with Client(run, partial(_preflight, run), partial(first_calls, run)) as client:
            signal(SIGINT, partial(_on_ctrl_c, client))
            run_step(job, run, client)
        for stamp in [] if client.has_gaps else stamps:
            write_atomically(stamp, made_from.encode())
        return 0
    except SystemExit:
        pass  # Its Snakemake has died.
    except StudyError as error:
        _fail(run, str(error), bad_input=not isinstance(error, IncompleteError))
    except Exception as error:
        logging.exception("The step failed.")
        if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
            _fail(
                run,
                f"The disk is full ({error.strerror}). Make room for {run.store} and {run.results}, "
                "then run the same command again. The replies stored so far are safe.",
            )
        elif isinstance(error, OSError):
            _fail(run, f"A file could not be read or written: {error}")
        else:
            traceback.print_exc()
            _fail(run, f"A step failed with {printable(repr(error))[:200]}, which is a bug. See {log}.")
    return 1


def _on_ctrl_c(client: Client, *_: object) -> None:
    """A job that pays for calls first stores those in flight. A second Ctrl-C ends it."""
    signal(SIGINT, SIG_DFL)
    if not client.is_paying:
        raise_signal(SIGINT)
    Thread(target=_stop, args=[client.run]).start()  # The code that was interrupted may hold the run's lock.


def _stop(run: Run) -> None:
    if run.stop():
        say(WAITING)


def _by_hand(run: Run, request: dict[str, Any]) -> int:
    """A printed command is a run of its own. As part of one that has ended, it would make no call."""
    Path(request["log"]).parent.mkdir(parents=True, exist_ok=True)
    if not run.is_alive():
        with run.state() as state:
            state.clear()
            state["due"] = [request["outputs"].get("receipts")]
    with locked(run.file("alive"), shared=True):
        request["fingerprint"] = ""  # The user's files may have changed since it was printed.
        return execute(run, **request)


def _preflight(run: Run) -> None:
    from benchproof.runtime.spending.preflight import check  # Slow, and only one job needs it.

    check(run)


def _fail(run: Run, message: str, bad_input: bool = False) -> None:
    logging.error(message)
    try:
        with run.state() as state:
            is_new = message not in state.setdefault("errors", [])
            state["errors"] += [message] * is_new
            state["bad_input"] = state.get("bad_input") or bad_input
        show = is_new and "started" not in state  # Snakemake's own process shows them at the end.
    except OSError:
        show = True
    if show:
        say(message)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # Imports make many objects that live to the end.
    run, request = Run.load(Path(sys.argv[1])), json.load(sys.stdin)
    sys.exit(execute(run, **request) if BY_SNAKEMAKE in os.environ else _by_hand(run, request))
