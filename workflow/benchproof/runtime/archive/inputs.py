"""Give each file that a study reads a place in the archive, and write the config that finds it there."""

import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from benchproof.core.errors import StudyError
from benchproof.core.records import slug
from benchproof.core.text import is_url, public_address
from benchproof.director import suite
from benchproof.director.item_files import read_entries
from benchproof.files.reader import read_rows
from benchproof.graders.config import PythonFunction
from benchproof.grid.saved import SUFFIXES, files_in
from benchproof.llm.simulated.scenes import PARTS
from benchproof.paths import DATA_INDEX, RESOURCES, label_files, resource
from benchproof.runtime.archive.manifest import STORE, is_plain
from benchproof.runtime.config import Study, each_value
from benchproof.runtime.making import ORIGIN
from benchproof.swap.pictures import pair_rows

Entries = list[dict[str, Any]]


def naming_pictures(study: Study) -> dict[Path, Entries]:
    """The files that name pictures, each with its entries. A picture's path starts from its file's folder."""
    items = study.director.items if study.director else []
    files = {file: read_entries(file) for file in items if isinstance(file, Path)}
    if study.swap and study.swap.drawings and not study.swap.drawings.is_own:
        scores, models = study.swap.drawings.scores, study.swap.drawings.models
        rows = read_rows(scores, ["model", "picture"])
        files[scores] = [row.cells for row in rows if row.name("model") in models]
    if study.swap and study.swap.pairs:
        files[study.swap.pairs] = [row.cells for row in pair_rows(study.swap.pairs)]
    return files


def pictures_of(entry: Mapping[str, Any]) -> dict[str, str]:
    """By the key that names each."""
    keys = ("picture_a", "picture_b") if is_pair(entry) else ("picture",)
    return {key: name for key in keys if (name := str(entry.get(key) or "").strip())}


def is_pair(entry: Mapping[str, Any]) -> bool:
    return "response_a" in entry or "picture_a" in entry


def _plain_name(file: Path) -> str:
    return file.name if is_plain(file.name) else slug(file.stem) + file.suffix


class Inputs:
    def __init__(self, study: Study, downloads: Mapping[str, Path], results: Path) -> None:
        self.members: dict[str, Path | bytes] = {}
        self.origins: dict[str, str] = {}
        self._downloads, self._entries = downloads, naming_pictures(study)
        self._places: dict[Path, str] = {}
        self._code = {grader.python: grader for _, grader in study.parts(PythonFunction)}

        # Every default is spelt out, since a later release may have others.
        config = study.model_dump(exclude={"store", "offline", "calls_on_submit_host"})
        if study.swap and study.swap.drawings and study.swap.drawings.is_own:
            del config["swap"]["drawings"]["scores"]  # The replay writes this table itself.
        if study.director:
            del config["director"]["items_sha256"]  # The archive's copy may name its pictures anew.
        self._place_imports(study, config, results)
        kept = {key: value for key, value in config.items() if value is not None}
        self.config: dict[str, Any] = each_value(kept, self._relocated) | {"store": STORE, "offline": True}

        for grader in suite.dependencies(study.director.items).functions.values() if study.director else []:
            self._place_code(grader)
        for file in filter(Path.is_file, label_files(study.study)):
            self.members[(file.parent / _plain_name(file)).as_posix()] = file
        unnamed = ["director/constraints.yaml", "director/prompts"] if study.director else []
        unnamed += [PARTS] if study.grid and study.grid.checks.known_answers else []
        for name in unnamed:
            for file in filter(Path.is_file, [root := resource(name), *sorted(root.rglob("*"))]):
                self.members[str("resources" / (name / file.relative_to(root)))] = file

    def _place_imports(self, study: Study, config: dict[str, Any], results: Path) -> None:
        """What was read from the logs stands in their place, since a log may hold keys."""
        for audit, (name, logs, *_) in study.imports.items():
            place = f"inputs/{name}"
            self.members |= {f"{place}/{file.name}": file for file in (results / "data" / name).glob("[!.]*")}
            if logs:
                config[audit]["logs"] = [place]
            if audit in ("scores", "swap"):
                config[audit]["labels"] = None if logs else f"{place}/{DATA_INDEX}"

    def _relocated(self, value: Any) -> Any:
        if not isinstance(value, str):
            return self._place(value) if isinstance(value, Path) else value
        if is_url(value) and (file := self._downloads.get(value.rpartition("#")[2])):
            self.origins[name := self._place(file)] = public_address(value)
            self.members[name + ORIGIN] = self.origins[name].encode()
            return name
        return self._place_code(self._code[value]) if value in self._code else value

    def _place_code(self, grader: PythonFunction) -> str:
        """For a reader, with the modules beside it. A replay does not run it."""
        place = PurePosixPath(self._place(grader.file))
        for file in grader.files():
            self.members[str(place.parent / file.relative_to(grader.file.parent))] = file
        return f"{place}:{grader.function}"

    def _place(self, file: Path) -> str:
        """A user's file gets a numbered folder, so that the archive shows no path of the author's."""
        if file not in self._places:
            place = PurePosixPath("inputs", str(len(self._places) + 1), _plain_name(file))
            if file.resolve().is_relative_to(RESOURCES):
                place = PurePosixPath("resources", file.resolve().relative_to(RESOURCES))
            self._places[file] = self._add_drawings(file, place) if file.is_dir() else self._add(file, place)
        return self._places[file]

    def _add_drawings(self, folder: Path, place: PurePosixPath) -> str:
        for file in files_in(folder):
            name = file.relative_to(folder).as_posix()
            if file.suffix.lower() in SUFFIXES and "/." not in f"/{name}":
                if not is_plain(name):
                    raise StudyError(f"{file}: not every system allows this name, so no archive can hold it.")
                self.members[str(place / name)] = file
        return str(place)

    def _add(self, file: Path, place: PurePosixPath) -> str:
        entries = self._entries.get(file, [])
        pictures = {name: name for entry in entries for name in pictures_of(entry).values()}
        content: Path | bytes = file
        if not all(map(is_plain, pictures)):
            # Some lie above the file or elsewhere, so the archive has a copy of it that names them anew.
            folder = f"{place.name}.pictures"
            pictures = {name: f"{folder}/{n}{Path(name).suffix}" for n, name in enumerate(pictures, start=1)}
            moved = [e | {key: pictures[name] for key, name in pictures_of(e).items()} for e in entries]
            lines = [json.dumps(entry, ensure_ascii=False, default=str) for entry in moved]
            is_items = "task" in entries[0] and not is_pair(entries[0])
            place = place.with_name(place.name + (".json" if is_items else ".jsonl"))
            content = ("[\n" + ",\n".join(lines) + "\n]" if is_items else "\n".join(lines)).encode()
        self.members |= {str(place.parent / new): file.parent / old for old, new in pictures.items()}
        self.members[str(place)] = content
        return str(place)
