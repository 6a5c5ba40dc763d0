"""Rebuild an archived study offline, and compare its tables and figures with the author's."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.paths import PACKAGE
from benchproof.runtime.archive.grades import graders_not_run, not_run_sentence
from benchproof.runtime.archive.manifest import LIBRARIES, LOCAL_LIBRARIES
from benchproof.runtime.archive.results import checksums
from benchproof.runtime.archive.unpack import unpack
from benchproof.runtime.making import versions

MOST_NAMED = 30
# By the code's hash in an archive's manifest.
RELEASES = {"3b129fab0922": "commit 5440634", "d5ca89028d4d": "commit e0aa76b"}


@dataclass(frozen=True)
class Comparison:
    folder: Path
    total: int
    differences: list[str]
    archived: dict[str, str]  # the versions that made it
    graders_not_run: Sequence[str] = ()

    @property
    def is_of_other_release(self) -> bool:
        return self.archived.get("benchproof") != versions([])["benchproof"]

    @property
    def is_sound(self) -> bool:
        """Every member has passed its checksum by now, so another release's differences are not damage."""
        return not self.differences or self.is_of_other_release

    def __str__(self) -> str:
        files = f"{self.total:,} files of tables and figures in {self.folder}"
        lines = [f"All {files} are byte-identical to the author's."]
        if self.differences:
            lines = [f"Of the {files}, {len(self.differences):,} did NOT come out the same:"]
            lines += self.differences[:MOST_NAMED] + ["..."] * (len(self.differences) > MOST_NAMED)
        sentences = ["\n  ".join(lines), _other_versions(self.archived)]
        if self.graders_not_run:
            sentences.append(not_run_sentence(self.graders_not_run))
        if self.differences and self.is_sound:
            made = self.archived.get("benchproof", "")
            commit = next((f", which is {commit}" for code, commit in RELEASES.items() if code in made), "")
            sentences.append(
                "The archive is whole, and these differences are not damage: another release made it, "
                "and releases correct results, retire tables and redraw figures. "
                f"For the exact bytes, replay it with benchproof {made}{commit}."
            )
        return "\n".join(sentences)


def replay(archive: Path, folder: Path, cores: int) -> Comparison:
    manifest, study = unpack(archive, folder)
    command = [sys.executable, "-P", "-m", "snakemake", "--cores", str(cores), "--quiet", "rules", "host"]
    # A profile of the user's might send the jobs to a cluster.
    environment = {name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"}
    environment["PYTHONPATH"] = str(PACKAGE.parent)
    if subprocess.run(command, cwd=folder, env=environment, check=False).returncode:
        raise StudyError(
            f"The workflow in {folder} failed, for the reason above.\n{_other_versions(manifest.versions)}"
        )

    results = folder / "results" / study.study
    found = checksums(results, [results / name for name in manifest.results])
    differences = [
        f"{name} {'differs' if name in found else 'was not made'}"
        for name, checksum in sorted(
            manifest.results.items(), key=lambda item: item[0].startswith("figures/")
        )
        if found.get(name) != checksum
    ]
    return Comparison(results, len(manifest.results), differences, manifest.versions, graders_not_run(folder))


def _other_versions(archived: dict[str, str]) -> str:
    here = versions(LIBRARIES + LOCAL_LIBRARIES)
    lines = [
        f"{name}: {version} in the archive, {here.get(name, 'none')} here"
        for name, version in archived.items()
        if here.get(name) != version
    ]
    return "\n  ".join(["These versions differ:", *lines]) if lines else "The versions are the archive's."
