"""Count a study's calls by running its own steps, in a scratch folder, against the store alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchproof.core.records import read_json
from benchproof.llm.rehearsal import Rehearsal, Tally
from benchproof.llm.run import Run
from benchproof.runtime.step import Files, Job, run_step


def tally_calls(run: Run) -> list[Tally]:
    client = Rehearsal(run)
    jobs: list[Job] = read_json(run.file("calling_jobs.json"))
    with TemporaryDirectory(dir=run.folder) as scratch:

        def moved(path: str) -> str:
            if Path(path).is_relative_to(run.results):
                path = str(scratch / Path(path).relative_to(run.results))
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            return path

        def all_moved(files: Files) -> Files:
            return {k: moved(v) if isinstance(v, str) else [*map(moved, v)] for k, v in files.items()}

        for job in jobs:
            job["results"] = scratch
            job["inputs"], job["outputs"] = all_moved(job["inputs"]), all_moved(job["outputs"])
            run_step(job, run, client)
    return list(client.tallies.values())
