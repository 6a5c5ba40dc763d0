"""What Snakemake's own process does for the user's money, before any job deletes its old outputs."""

import os
import signal
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from types import FrameType
from typing import Any
from urllib.parse import urlsplit

from benchproof.core.answers import GAPS
from benchproof.core.config import ModelEntry
from benchproof.core.errors import StudyError
from benchproof.core.records import read_json
from benchproof.core.wording import listed
from benchproof.files.locks import locked
from benchproof.llm.run import Run, say
from benchproof.llm.servers import ADDRESSES
from benchproof.llm.store import Store
from benchproof.runtime.progress import EVENTS

ANTHROPIC = "api.anthropic.com"


def before_calls(run: Run, jobs: Iterable[Any]) -> None:
    """`jobs` are Snakemake's, and are about to run."""
    if not (due := [str(receipts) for job in jobs if (receipts := job.output.get("receipts"))]):
        return
    if problem := missing_store(run):  # Offline too, where a failed job would take its receipts with it.
        raise StudyError(problem)
    with run.state() as state:
        state["due"] = sorted({*due, *state.get("due", [])})
    _stop_calls_on_sigterm(run)
    if events := os.environ.get(EVENTS):
        Thread(target=_stop_calls_once_free, args=(run, Path(events)), daemon=True).start()


def missing_store(run: Run) -> str | None:
    """Deleting a few damaged records is no accident. Losing most of them is."""
    used: set[str] = set()
    for path in run.results.glob("receipts/**/*.json"):
        with suppress(ValueError, KeyError, TypeError):  # Its job will write it again.
            calls = [call for call in read_json(path)["calls"] if call["served_provider"] != "simulated"]
            used.update(call["key"] for call in calls if call["status"] not in {*GAPS, "rejected"})
    lacking = used - Store(run.store).keys() if used else used
    if len(lacking) <= max(1, len(used) / 2):
        return None
    return (
        f"The store {run.store} lacks {len(lacking):,} of the {len(used):,} replies that {run.results} "
        "rests on, and a run would pay for them again. If the store has moved, set `store` in the config to "
        f"where it is now. To go on without it, delete {run.results / 'receipts'} and run the same command."
    )


def warn_of_new_addresses(run: Run, models: Iterable[str]) -> None:
    noted: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        noted = read_json(run.store / ADDRESSES)
    moved = defaultdict[str, set[str]](set)
    for model in [] if run.offline else models:
        if provider := run.providers.get(model.partition(":")[0]):
            moved[provider["name"]] |= set(noted.get(model, ())) - {provider["base_url"]}
    for name, former in moved.items():
        if former:
            say(
                f"Warning: the base_url of {name} is now {run.providers[name]['base_url']}, but replies from "
                f"{listed(sorted(former))} are stored, and will be reused. If these are other models, give "
                f"the provider a new name. If they have only moved, delete {run.store / ADDRESSES}."
            )


def warn_of_ignored_effort(run: Run, entries: Iterable[ModelEntry]) -> None:
    for entry in entries:
        address = run.providers[entry.provider]["base_url"] if entry.provider in run.providers else ""
        if entry.reasoning_effort and urlsplit(address).hostname == ANTHROPIC and not run.offline:
            say(
                "Warning: Anthropic's compatible endpoint ignores reasoning_effort, so it has no effect on "
                f"{entry.label}. Ask for thinking under `extra`, or go through OpenRouter."
            )


def _stop_calls_on_sigterm(run: Run) -> None:
    """Snakemake would wait for its running jobs to make all their calls."""
    if not callable(snakemakes := signal.getsignal(signal.SIGTERM)):
        return  # The signal ends this process, which the jobs notice.

    def stop(number: int, frame: FrameType | None) -> None:
        run.stop()
        snakemakes(number, frame)

    signal.signal(signal.SIGTERM, stop)


def _stop_calls_once_free(run: Run, lock: Path) -> None:
    """`benchproof run` holds the lock until it ends, or is killed."""
    with locked(lock):
        run.stop()
