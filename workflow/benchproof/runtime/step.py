"""Call one step with what its parameters name, and save what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypedDict, TypeVar

from benchproof.core.records import write_atomically, write_json
from benchproof.core.results import Result, Tables
from benchproof.core.schemas import Schema, schema_at
from benchproof.files.copies import copy_folder
from benchproof.llm.client import Client
from benchproof.llm.run import Run
from benchproof.paths import published
from benchproof.sources.given import notes_on
from benchproof.svg.renderer import Renderer

# Named and not imported, since they are slow to import and most jobs need none of them.
LOAD_DATA = "benchproof.files.core_tables:load_data"
SAVE_DATA = "benchproof.files.core_tables:save_data"
WITH_ROUNDS = "benchproof.sources.drawn_labels:with_rounds"
GRADERS = "benchproof.graders.factory:Graders"
FIGURES = "benchproof.report.figures:Figures"

Files = Mapping[str, str | list[str]]
Place = TypeVar("Place")


class Job(TypedDict):
    function: str  # module:name
    settings: dict[str, Any]
    simulated: bool  # its audit has a simulated model
    results: str
    inputs: Files
    outputs: Files


def each_file(files: Files, change: Callable[[str], Place]) -> dict[str, Place | list[Place]]:
    return {name: change(own) if isinstance(own, str) else [*map(change, own)] for name, own in files.items()}


def functions_of(job: Job) -> list[str]:
    """The step, and those that prepare its `data`, which it does not import."""
    return [job["function"], *[LOAD_DATA, WITH_ROUNDS] * ("data" in job["inputs"])]


def run_step(job: Job, run: Run, client: Client) -> None:
    function = resolve_name(job["function"])
    wanted, settings = function.__annotations__, dict(job["settings"])
    notes = settings.pop("notes", [])  # on a user's table that was read with the config
    sources, targets = _tables(job, job["inputs"]), _tables(job, job["outputs"])
    simulated = job["simulated"] or any(_is_marked(path) for each in sources.values() for path in each)
    files: dict[str, Any] = each_file({**job["outputs"], **job["inputs"]}, Path)
    by_python: dict[str, Any] = {}
    if "data" in job["inputs"]:
        files["data"] = resolve_name(LOAD_DATA)(files["data"])
        simulated |= files["data"].simulated
    if sheets := files.get("sheets"):
        topic = files["result"].stem
        files["data"] = resolve_name(WITH_ROUNDS)(files["data"], sheets, topic, Path(job["results"]))
    with Renderer(run.store, offline=run.offline) as renderer:
        supplied: dict[str, Callable[[], Any]] = {
            "run": lambda: run,
            "client": lambda: client,
            "renderer": lambda: renderer,
            "graders": lambda: resolve_name(GRADERS)(client, by_python),
            "tables": lambda: _load(sources),
            "figures": lambda: resolve_name(FIGURES)(files["figures"], settings.pop("style"), simulated),
            "settings": lambda: wanted["settings"](**settings),
        }
        arguments = {name: path for name, path in files.items() if name in wanted}
        arguments |= {name: supply() for name, supply in supplied.items() if name in wanted}
        made = function(**arguments, **{name: value for name, value in settings.items() if name in wanted})

    if isinstance(made, Result):
        made.data = Path(str(job["inputs"].get("data", ""))).name
        made.notes += [*notes, *notes_on(files)]
        made.simulated |= _save(made.tables, targets, simulated or made.simulated)
        if "result" in files:
            made.save(files["result"])
    elif made is not None and "imported" in files:
        resolve_name(SAVE_DATA)(files["imported"], replace(made, simulated=simulated or made.simulated))
    elif made is not None:
        _save(made, targets, simulated)
    for kept in (files[name] for name in job["outputs"]):
        if isinstance(kept, Path) and kept.is_dir() and published(kept) != kept:
            copy_folder(kept, published(kept))
    if "receipts" in files:
        used = {"calls": client.receipts(), "renders": sorted(renderer.used), "grades": by_python}
        write_json(files["receipts"], used)


def _tables(job: Job, files: Files) -> dict[str, dict[Path, Schema]]:
    """Those of the files that are declared tables."""
    found: dict[str, dict[Path, Schema]] = {}
    for name, value in files.items():
        for path in [value] if isinstance(value, str) else value:
            if (inside := path.removeprefix(f"{job['results']}/")) != path and (schema := schema_at(inside)):
                found.setdefault(name, {})[Path(path)] = schema
    return found


def _is_marked(table: Path) -> bool:
    with table.open("rb") as file:
        return file.readline().endswith(b",simulated\n")


def _load(sources: Mapping[str, Mapping[Path, Schema]]) -> Tables:
    import polars as pl  # Most jobs are a cell's, and handle no table.

    from benchproof.files.tables import load_table

    return {name: pl.concat(map(load_table, parts, parts.values())) for name, parts in sources.items()}


def _save(tables: Tables, targets: Mapping[str, Mapping[Path, Schema]], simulated: bool) -> bool:
    """Whether they were marked as simulated. A step that read a user's mark hands it on in that column."""
    from benchproof.files.tables import write_table

    simulated |= any("simulated" in table.columns and table["simulated"].any() for table in tables.values())
    for name, parts in targets.items():
        for path, schema in parts.items():
            # Snakemake keeps some names, such as `items`, for itself. Such a table goes by its file's name.
            table = tables[name if name in tables else path.stem]
            write_table(path, table, schema, simulated)
            if (copy := published(path)) != path:
                copy.unlink(missing_ok=True)
                if table.height:
                    write_atomically(copy, path.read_bytes())
    return simulated
