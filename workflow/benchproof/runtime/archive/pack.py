"""Write a study's archive."""

import json
import zipfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import yaml

from benchproof.core.answers import GAPS
from benchproof.core.errors import StudyError
from benchproof.core.records import digest, read_json
from benchproof.files.text import check_size
from benchproof.graders.python import ARCHIVED_GRADES, Grades
from benchproof.llm.keys import api_key
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.runtime.archive.inputs import Inputs
from benchproof.runtime.archive.manifest import CONFIG, MANIFEST, MAX_MEMBERS, STORE, Manifest, checksums
from benchproof.runtime.config import validate
from benchproof.runtime.making import ARCHIVED_MAKING, LIBRARIES, LOCAL_LIBRARIES, versions
from benchproof.runtime.spending.receipts import read_calls
from benchproof.svg.renderer import render_path

# Local servers take placeholders such as EMPTY, which any reply might hold.
SHORTEST_KEY = 12
README = """\
This is a study made with benchproof: its config, its inputs and the replies of its models.
To rebuild its tables and figures, with no key and no network, install benchproof and run:

    benchproof replay archive.zip

manifest.json gives the versions that made it, and the SHA-256 of each file and of each result.
"""


def pack(
    run: Run, results: list[Path], bills: list[Path], downloads: list[Path], archive: Path, config: str
) -> None:
    study = validate(read_json(Path(config)))
    inputs = Inputs(study, {file.name: file for file in downloads}, run.results)
    written = yaml.safe_dump(inputs.config, sort_keys=False, allow_unicode=True, width=110).encode()
    members = {CONFIG: written} | inputs.members | _stored(run.store, bills) | grades_member(bills)
    members[ARCHIVED_MAKING] = run.results / "making.json"
    if len(members) > MAX_MEMBERS:
        raise StudyError(f"The study has {len(members):,} files, but an archive's limit is {MAX_MEMBERS:,}.")
    is_local = study.director and "nli" in study.director.built_in_scorers
    used, made = versions(LIBRARIES + (LOCAL_LIBRARIES if is_local else ())), checksums(run.results, results)
    manifest = Manifest(versions=used, downloads=inputs.origins, results=made, members={})
    keys = _keys(run)
    with zipfile.ZipFile(archive, "w") as file:
        _write(file, "README.txt", README.encode())
        for name, content in sorted(members.items()):
            data = content.read_bytes() if isinstance(content, Path) else content
            where = content if isinstance(content, Path) else name
            check_size(where, len(data))
            texts = [data, *_packed_in(content)] if isinstance(content, Path) and keys else [data]
            if leaked := [variable for variable, key in keys.items() if any(key in each for each in texts)]:
                raise StudyError(f"No archive was made: {where} holds the key in {leaked[0]}. Take it out.")
            _write(file, name, data)
            manifest.members[name] = digest(data)
        _write(file, MANIFEST, manifest.model_dump_json(indent=1).encode())


def _stored(root: Path, bills: list[Path]) -> dict[str, Path | bytes]:
    store, gaps = Store(root), {}
    files: list[Path] = []
    broken = store.broken()
    for call in read_calls(bills):
        files += broken.get(call["key"], {})
        if call["status"] in GAPS:
            gaps[call["key"]] = {name: call[name] for name in ("status", "detail", "cure")}
        elif (file := store.find(call["key"])) and store.get(call["key"]):  # Reading it checks it.
            files.append(file)
        else:
            raise StudyError(
                f"{root} no longer holds a reply that the results rest on ({call['stage']}, {call['model']}, "
                f"{call['key']}). Restore the store from a backup, or set `store` to where it is now."
            )
    # A render that was deleted is free to make again.
    renders = (root / render_path(key) for bill in bills for key in read_json(bill)["renders"])
    files += filter(Path.exists, renders)
    members: dict[str, Path | bytes] = {f"{STORE}/{f.relative_to(root).as_posix()}": f for f in files}
    return members | {f"{STORE}/gaps.json": json.dumps(gaps, indent=1, sort_keys=True).encode()}


def grades_member(bills: list[Path]) -> dict[str, Path | bytes]:
    """A replay runs no Python grader, so the archive holds what each of them decided."""
    merged: dict[str, Grades] = defaultdict(dict)
    for bill in bills:
        for label, grades in read_json(bill).get("grades", {}).items():
            if any(merged[label].setdefault(key, grade) != grade for key, grade in grades.items()):
                raise StudyError(
                    f"No archive was made: {label} gave one answer two different grades. If two files have "
                    "that name, rename one. Otherwise run with --forceall, which repeats no paid call."
                )
    return {f"{STORE}/{ARCHIVED_GRADES}": json.dumps(merged, sort_keys=True).encode()} if merged else {}


def _keys(run: Run) -> dict[str | None, bytes]:
    keys = {}
    for provider in run.providers.values():
        with suppress(StudyError):  # It is not set.
            keys[provider["api_key_env"]] = api_key(provider).encode()
    return {variable: key for variable, key in keys.items() if len(key) >= SHORTEST_KEY}


def _packed_in(file: Path) -> list[bytes]:
    """A workbook is a ZIP, in whose bytes no key can be seen."""
    if file.suffix.lower() not in (".xlsx", ".xlsm"):
        return []
    with zipfile.ZipFile(file) as packed:
        return [*map(packed.read, packed.namelist())]


def _write(file: zipfile.ZipFile, name: str, data: bytes) -> None:
    """With no date on its members, one study gives one archive."""
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o644 << 16
    is_packed = name.startswith(f"{STORE}/renders/")
    file.writestr(member, data, zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED)
