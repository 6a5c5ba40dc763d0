"""Call one step with what its parameters name, and save what it returns."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypedDict

from benchproof.core.records import write_atomically, write_json
from benchproof.core.results import Result, Tables
from benchproof.core.schemas import Schema, schema_at
from benchproof.files.copies import copy_folder
from benchproof.llm.client import Client
from benchproof.llm.run import Run
from benchproof.paths import published
from benchproof.svg.renderer import Renderer

Files = Mapping[str, str | list[str]]


class Job(TypedDict):
    function: str  # module:name
    settings: dict[str, Any]
    simulated: bool  # its audit has a simulated model
    results: str
    inputs: Files
    outputs: Files


def run_step(job: Job, run: Run, client: Client) -> None:
    function = resolve_name(job["function"])
    wanted, settings = function.__annotations__, dict(job["settings"])
    sources, targets = _tables(job, job["inputs"]), _tables(job, job["outputs"])
    simulated = job["simulated"] or any(_is_marked(path) for each in sources.values() for path in each)
    files: dict[str, Any] = {
        name: Path(value) if isinstance(value, str) else [*map(Path, value)]
        for name, value in {**job["outputs"], **job["inputs"]}.items()
    }
    by_python: dict[str, Any] = {}
    if "data" in job["inputs"]:
        files["data"] = _load_data(files["data"])
        simulated |= files["data"].simulated
    if files.get("sheets"):
        files["data"] = _with_rounds(
            files["data"], files["sheets"], files["result"].stem, Path(job["results"])
        )
    with ExitStack() as stack:
        renderer = stack.enter_context(Renderer(run.store, offline=run.offline))
        supplied: dict[str, Callable[[], Any]] = {
            "run": lambda: run,
            "client": lambda: client,
            "renderer": lambda: renderer,
            "graders": lambda: _graders(client, by_python),
            "tables": lambda: _load(sources),
            "figures": lambda: _figures(files["figures"], settings.pop("style"), simulated),
            "settings": lambda: wanted["settings"](**settings),
        }
        arguments = {name: path for name, path in files.items() if name in wanted}
        arguments |= {name: supply() for name, supply in supplied.items() if name in wanted}
        made = function(**arguments, **{name: value for name, value in settings.items() if name in wanted})

    if isinstance(made, Result):
        made.simulated |= _save(made.tables, targets, simulated or made.simulated)
        if "result" in files:
            made.save(files["result"])
    elif made is not None and "imported" in files:
        _save_data(files["imported"], made, simulated)
    elif made is not None:
        _save(made, targets, simulated)
    for kept in (files[name] for name in job["outputs"]):
        if isinstance(kept, Path) and kept.is_dir() and published(kept) != kept:
            copy_folder(kept, published(kept))
    if "receipts" in files:
        write_json(
            files["receipts"],
            {"calls": client.receipts(), "renders": sorted(renderer.used), "grades": by_python},
        )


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


def _load_data(folder: Path) -> Any:
    from benchproof.files.core_tables import load_data

    return load_data(folder)


def _with_rounds(data: Any, sheets: list[Path], topic: str, results: Path) -> Any:
    from benchproof.sources.rounds import with_rounds

    return with_rounds(data, sheets, topic, results)


def _save_data(folder: Path, data: Any, simulated: bool) -> None:
    from benchproof.files.core_tables import save_data

    save_data(folder, replace(data, simulated=simulated or data.simulated))


def _graders(client: Client, by_python: dict[str, Any]) -> object:
    from benchproof.graders.factory import Graders

    return Graders(client, by_python)


def _figures(folder: Path, style: Any, simulated: bool) -> object:
    from benchproof.report.figures import Figures

    return Figures(folder, style, simulated)
