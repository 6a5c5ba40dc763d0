"""The time and memory of a whole `benchproof` command."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measured(folder: Path, *arguments: object) -> str:
    start, memory = time.monotonic(), 0
    command = [sys.executable, "-m", "benchproof.cli", *map(str, arguments)]
    run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error):
            processes = [run, *run.children(recursive=True)]
            memory = max(memory, sum(each.memory_full_info().pss for each in processes))
        time.sleep(0.2)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return f"{time.monotonic() - start:.1f} s, {memory / 1e6:.0f} MB in all processes"
