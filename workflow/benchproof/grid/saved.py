"""A user's folder of SVG files or raw replies, and whose drawing of which prompt each path names."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import file_digest
from itertools import islice, product
from pathlib import Path
from typing import TypedDict

from benchproof.core.errors import StudyError
from benchproof.core.grouping import by_key
from benchproof.core.text import folded
from benchproof.core.wording import counted, some
from benchproof.grid.cells import Cell

# Of two files that differ only in these, the first is used: a reply and the SVG cut from it are one drawing.
SUFFIXES = (".svg", ".txt", ".md")
MAX_FILES = 200_000
MOST_NAMED = 10
SEPARATORS = " -_./+,"


class SavedFile(TypedDict):
    model: str
    sample: int
    path: str
    sha256: str  # so that a changed file reruns its own cell alone


@dataclass(frozen=True)
class Saved:
    by_cell: dict[str, list[tuple[str, Path]]]  # each with its model
    unused: dict[str, str]  # why, by path within the folder

    def files(self, cell: str) -> list[SavedFile]:
        seen: Counter[str] = Counter()
        files = []
        for model, path in self.by_cell.get(cell, []):
            seen[model] += 1
            with path.open("rb") as file:
                sha256 = file_digest(file, "sha256").hexdigest()
            files.append(SavedFile(model=model, sample=seen[model], path=str(path), sha256=sha256))
        return files

    def notes(self) -> list[str]:
        """A sentence for each reason to leave a file out."""
        by_reason = by_key((why, name) for name, why in self.unused.items())
        return [
            f"In grid.answers, {counted(len(names), 'file')} could not be used, because {why}: "
            f"{some(names, MOST_NAMED)}."
            for why, names in by_reason.items()
        ]


def sort_folder(
    folder: Path, cells: Mapping[str, Cell], famous: Mapping[str, str], drawn: Sequence[str]
) -> Saved:
    """`famous` gives levels that some file must have; `drawn` names the models that are asked as well."""
    names = {tuple(map(as_in_a_path, cell["levels"].values())): name for name, cell in cells.items()}
    patterns = [_any_of(list(dict.fromkeys(each))) for each in zip(*names, strict=True)]
    by_cell, unused, stems, spellings = defaultdict(list), {}, set(), dict[str, str]()
    for path in files_in(folder):
        name = path.relative_to(folder).as_posix()
        stem = name.removesuffix(path.suffix)
        model, cell = _by_levels(stem, patterns, names) if patterns[1:] else _by_item(stem, names)
        if path.suffix.lower() not in SUFFIXES or "/." in f"/{name}":
            unused[name] = f"the file is hidden, or is not one of {', '.join(SUFFIXES)}"
        elif stem in stems:
            unused[name] = "a file of the same name and another type is used"
        elif cell is None:
            unused[name] = f"the path does not name {'a level of each factor' if patterns[1:] else 'an item'}"
        elif not model:
            unused[name] = "the path names no model"
        elif model in drawn:
            raise StudyError(f"{path}: {model} is also in grid.models. Give one of the two another name.")
        else:
            by_cell[cell].append((spellings.setdefault(folded(model), model), path))
            stems.add(stem)
    if not drawn and not any(famous.items() <= cells[cell]["levels"].items() for cell in by_cell):
        first = "".join(f" {name} is not used: {why}." for name, why in list(unused.items())[:1])
        example = "-".join((famous or next(iter(cells.values()))["levels"]).values())
        raise StudyError(
            f"grid.answers: no file in {folder} is a drawing of {'the famous' if famous else 'a'} prompt. "
            f"Name each after its model and its prompt, as in my-model/{example}-1.svg.{first}"
        )
    return Saved(dict(by_cell), unused)


def _by_item(stem: str, names: Mapping[tuple[str, ...], str]) -> tuple[str, str | None]:
    """Only as <model>/<item>, perhaps with a sample's number: an item may be any word of a model's name."""
    model, _, item = stem.rpartition("/")
    unnumbered = re.sub(r"[-_ ]+\(?\d+\)?$", "", item)
    return model, names.get((as_in_a_path(item),)) or names.get((as_in_a_path(unnumbered),))


def _by_levels(
    stem: str, patterns: list[re.Pattern[str]], names: Mapping[tuple[str, ...], str]
) -> tuple[str, str | None]:
    found = _closest(stem, patterns)
    return _model(stem, found) if found else "", names.get(tuple(as_in_a_path(match[0]) for match in found))


def files_in(folder: Path) -> list[Path]:
    """In the order of their numbers, so that a tenth sample comes after the ninth."""
    if not folder.is_dir():
        raise StudyError(f"grid.answers: {folder} is not a folder.")
    files = list(islice(filter(Path.is_file, folder.rglob("*")), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise StudyError(f"grid.answers: {folder} holds more than {MAX_FILES:,} files, which is the limit.")

    def order(path: Path) -> tuple[str, int, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(12), str(path.with_suffix("")))
        return padded, (*SUFFIXES, path.suffix.lower()).index(path.suffix.lower()), path.name

    return sorted(files, key=order)


def as_in_a_path(level: str) -> str:
    return " ".join(re.split(r"[-_ ]+", level.lower()))


def _any_of(levels: list[str]) -> re.Pattern[str]:
    """Whole words, and the longest first, so that a sea lion is no lion."""
    words = (
        "[-_ ]+".join(map(re.escape, level.split(" "))) for level in sorted(levels, key=len, reverse=True)
    )
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(words)})(?![^\W\d_]|(?<=\d)\d)", re.IGNORECASE)


def _closest(stem: str, patterns: list[re.Pattern[str]]) -> Sequence[re.Match[str]]:
    """One match of each pattern, as near together as can be: llama may name a model as well as an animal."""

    def distance(found: Sequence[re.Match[str]]) -> tuple[int, int, bool]:
        between = stem[min(m.end() for m in found) : max(m.start() for m in found)]
        return between.count("/"), len(between), found[0].start() > found[-1].start()

    choices = product(*(pattern.finditer(stem) for pattern in patterns))
    return min(
        (each for each in choices if len({m.start() for m in each}) == len(each)), key=distance, default=()
    )


def _model(stem: str, found: Sequence[re.Match[str]]) -> str:
    """The folders before the levels; or else the words before them; or else the next folder or file."""
    before, after = stem[: min(m.start() for m in found)], stem[max(m.end() for m in found) :]
    return before.rpartition("/")[0] or before.strip(SEPARATORS) or "".join(after.split("/")[1:2])
