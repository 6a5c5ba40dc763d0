"""Rebuild an archived study offline, and compare its tables and figures with the author's."""

import os
import subprocess
import sys
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.core.text import printable
from benchproof.core.wording import listed
from benchproof.graders.python import archived_grades
from benchproof.paths import PACKAGE
from benchproof.runtime.archive.manifest import STORE, checksums
from benchproof.runtime.archive.unpack import unpack
from benchproof.runtime.making import LIBRARIES, LOCAL_LIBRARIES, versions

MOST_NAMED = 30
# By the code's hash in an archive's manifest.
RELEASES = {"3b129fab0922": "commit 5440634", "d5ca89028d4d": "commit e0aa76b"}


def replay(archive: Path, folder: Path, cores: int) -> int:
    """The exit code is 1 if the release that made the archive gives other results here."""
    manifest, study = unpack(archive, folder)
    here = versions(LIBRARIES + LOCAL_LIBRARIES)
    other_versions = _other_versions(manifest.versions, here)
    command = [sys.executable, "-P", "-m", "snakemake", "--cores", str(cores), "--quiet", "rules", "host"]
    # A profile of the user's might send the jobs to a cluster.
    environment = {name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"}
    environment["PYTHONPATH"] = str(PACKAGE.parent)
    if subprocess.run(command, cwd=folder, env=environment, check=False).returncode:
        raise StudyError(f"The workflow in {folder} failed, for the reason above.\n{other_versions}")

    results = folder / "results" / study.study
    is_identical = _compare(results, manifest.results)
    print(other_versions, f"Replayed report: {results / 'report.html'}", sep="\n")
    if graders := sorted(map(printable, archived_grades(folder / STORE))):
        names = listed(graders)
        print(f"Code in an archive is never run: the replay used the author's stored grades for {names}.")
    if is_identical or (release := manifest.versions.get("benchproof", "")) == here["benchproof"]:
        return 0 if is_identical else 1
    commit = next((f", which is {commit}" for code, commit in RELEASES.items() if code in release), "")
    print(
        "The archive passed its checksums, so these differences are not damage: another release made it, "
        "and releases correct results, retire tables and redraw figures. "
        f"For the exact bytes, replay it with benchproof {release}{commit}."
    )
    return 0


def _compare(results: Path, archived: dict[str, str]) -> bool:
    """Print which files differ, the tables first, and give whether none does."""
    found = checksums(results, [results / name for name in archived])
    names = sorted(archived, key=lambda name: name.startswith("figures/"))
    changed = [name for name in names if found.get(name) != archived[name]]
    files = f"{len(archived):,} files of tables and figures in {results}"
    if not changed:
        print(f"All {files} are byte-identical to the author's.")
        return True
    lines = [f"{name} {'differs' if name in found else 'was not made'}" for name in changed[:MOST_NAMED]]
    lines += ["..."] if len(changed) > MOST_NAMED else []
    print(f"Of the {files}, {len(changed):,} did NOT come out the same:", *lines, sep="\n  ")
    return False


def _other_versions(archived: dict[str, str], here: dict[str, str]) -> str:
    lines = [
        f"{name}: {version} in the archive, {here.get(name, 'none')} here"
        for name, version in archived.items()
        if here.get(name) != version
    ]
    return "\n  ".join(["These versions differ:", *lines]) if lines else "All versions match the archive's."
