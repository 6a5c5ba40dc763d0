"""Each output's stamp says what it was made from: its job's fingerprint, and the stamps of its inputs."""

from pathlib import Path

from benchproof.core.records import digest
from benchproof.paths import STAMPS
from benchproof.runtime.step import Files, Job


def stamps_of(job: Job, files: Files) -> list[Path]:
    """By the file, since under another config another rule may write it."""
    names = (name for own in files.values() for name in ([own] if isinstance(own, str) else own))
    return [Path(job["results"], STAMPS, digest(name)[:24]) for name in names]


def stamped(job: Job, files: Files) -> list[str]:
    return [stamp.read_text() if stamp.exists() else "" for stamp in stamps_of(job, files)]


def new_stamp(job: Job, fingerprint: str) -> str:
    return digest([fingerprint, stamped(job, job["inputs"])])
