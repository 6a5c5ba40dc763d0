"""Check an archive and lay it out as a study's folder. It may come from anyone, so it gives only data."""

import json
import zipfile
import zlib
from contextlib import chdir
from pathlib import Path

import yaml
from pydantic import ValidationError

from benchproof.core.errors import StudyError
from benchproof.core.records import digest, write_atomically
from benchproof.files.text import MAX_BYTES
from benchproof.graders.config import ARCHIVE_MARK, PythonFunction
from benchproof.paths import RESOURCES
from benchproof.runtime.archive.inputs import naming_pictures, pictures_of
from benchproof.runtime.archive.manifest import CONFIG, FORMAT, MANIFEST, MAX_MEMBERS, STORE, Manifest
from benchproof.runtime.config import Study, validate
from benchproof.runtime.scaffold import TEMPLATES

# A large archive may grow this many times as it is unpacked; any archive may grow to ALWAYS_ALLOWED.
MAX_GROWTH = 100
ALWAYS_ALLOWED = 2**30
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
MARK_TEXT = """\
This folder was unpacked from an archive, which may come from anyone. While this file is here, benchproof
runs no Python grader in it, and uses the grades that the author stored.
Delete this file only if you have read the code that the config and the items name, and trust it.
"""


def unpack(archive: Path, folder: Path) -> tuple[Manifest, Study]:
    if folder.exists() and any(folder.iterdir()):
        raise StudyError(f"{folder} is not empty. Name a new folder: benchproof replay {archive} FOLDER")
    try:
        with zipfile.ZipFile(archive) as file:
            manifest = _verified(file, archive.stat().st_size)
            write_atomically(folder / ARCHIVE_MARK, MARK_TEXT.encode())
            for name in manifest.members:
                write_atomically(folder / name, file.read(name))
        with chdir(folder):
            study = _confined_study()
    except DAMAGE as error:
        raise StudyError(f"{archive}: it is damaged, or is not a zip file ({error}).") from None
    except StudyError as error:
        raise StudyError(f"{archive}: {error}") from None
    (folder / "Snakefile").write_text((TEMPLATES / "Snakefile").read_text())
    return manifest, study


def _verified(file: zipfile.ZipFile, size: int) -> Manifest:
    """Nothing is written until all of it has been checked. What the manifest does not list is ignored."""
    members = file.infolist()
    if len(members) > MAX_MEMBERS + 2:
        raise StudyError(f"it has more than {MAX_MEMBERS:,} members, which is the limit.")
    # Under the other methods, zipfile does not stop at the size that a member declares.
    if any(member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED} for member in members):
        raise StudyError("it has been compressed by another method than deflate. Ask for the original.")
    if any(member.file_size > MAX_BYTES for member in members):
        raise StudyError(f"a member holds more than {MAX_BYTES // 2**20} MiB, the limit for one file.")
    if sum(member.file_size for member in members) > max(MAX_GROWTH * size, ALWAYS_ALLOWED):
        raise StudyError(f"it would unpack to more than {MAX_GROWTH} times its size, which no study does.")
    manifest, names = _manifest(file), set(file.namelist())
    for name, checksum in manifest.members.items():
        if name not in names or digest(file.read(name)) != checksum:
            raise StudyError(f"{name} is missing, or has changed since the archive was made.")
    return manifest


def _manifest(file: zipfile.ZipFile) -> Manifest:
    try:
        fields = json.loads(file.read(MANIFEST))
        if fields["format"] > FORMAT:
            raise StudyError("it was made by a newer benchproof. Upgrade to replay it.")
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise StudyError(f"its {MANIFEST} is not valid: {cause}.") from None
    except (KeyError, TypeError):
        raise StudyError(f"it has no {MANIFEST} of benchproof's. Give the archive.zip itself.") from None
    if CONFIG not in manifest.members or not manifest.results:
        raise StudyError(f"its {MANIFEST} lists no config or no results.")
    return manifest


def _confined_study() -> Study:
    """The study in the working directory, made offline, provided that it names no file outside."""
    text = Path(CONFIG).read_bytes()
    Path(CONFIG).unlink()  # Snakemake runs templates in a config, so only one that has passed stays here.
    try:
        config = yaml.safe_load(text) | {"store": STORE, "offline": True}
    except (yaml.YAMLError, TypeError):
        raise StudyError(f"{CONFIG} is not a config.") from None
    if isinstance(director := config.get("director"), dict):
        director.setdefault("scorers", ["keyword", "rules"])  # To choose a default, the items would be read.
    study = validate(config)
    _refuse_outside([path for _, path in study.parts(Path)])
    _refuse_outside([grader.file for _, grader in study.parts(PythonFunction)])
    for file, entries in naming_pictures(study).items():
        _refuse_outside([file.parent / name for entry in entries for name in pictures_of(entry).values()])
    Path(CONFIG).write_text(yaml.safe_dump(config, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return study


def _refuse_outside(paths: list[Path]) -> None:
    for path in paths:
        if not any(map(path.resolve().is_relative_to, [Path.cwd(), RESOURCES])):
            raise StudyError(f"it names a file outside itself, {str(path)!r}.")
