"""The step that fetches a file which the config names by URL."""

import os
from pathlib import Path

from benchproof.files.download import fetch
from benchproof.llm.run import Run


def variable_for(name: str) -> str:
    """A URL's password or query may be a key, so it travels as keys do and reaches no file or command."""
    return f"BENCHPROOF_URL_{name.partition('.')[0]}"


def download(run: Run, file: Path, download: dict[str, str]) -> None:
    url = os.environ.get(variable_for(file.name), download["address"])
    file.write_bytes(fetch(url, download["sha256"], run.store, run.offline))
