"""Count a study's calls by running its own steps, in a scratch folder, against the store alone."""

from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchproof.core.records import read_json
from benchproof.llm.calls import Call
from benchproof.llm.rehearsal import Rehearsal, Tally
from benchproof.llm.run import Run
from benchproof.runtime.step import Job, each_file, run_step


def tally_calls(run: Run, this_run_only: bool = False) -> list[Tally]:
    *_, tallies = [], *_rehearse(run, this_run_only)
    return tallies


def first_calls(run: Run, kinds: Collection[str]) -> list[Call]:
    """For each kind, a call that is still to be made, if one can be written yet."""
    found: list[Call] = []
    for tallies in _rehearse(run, this_run_only=True):
        found = [tally.first for tally in tallies if tally.first and tally.call.kind in kinds]
        if len(found) == len(kinds):
            break
    return found


def _rehearse(run: Run, this_run_only: bool) -> Iterator[list[Tally]]:
    """The tallies so far, after each job."""
    client = Rehearsal(run)
    state = run.read_state()
    due = set(state["due"]) if this_run_only and "due" in state else None
    jobs: list[Job] = read_json(run.file("calling_jobs.json"))
    with TemporaryDirectory(dir=run.folder) as scratch:

        def moved(path: str) -> str:
            if Path(path).is_relative_to(run.results):
                path = str(scratch / Path(path).relative_to(run.results))
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            return path

        for job in jobs:
            client.counting = due is None or str(job["outputs"].get("receipts")) in due
            job["results"] = scratch
            job["inputs"], job["outputs"] = each_file(job["inputs"], moved), each_file(job["outputs"], moved)
            run_step(job, run, client)
            yield list(client.tallies.values())
