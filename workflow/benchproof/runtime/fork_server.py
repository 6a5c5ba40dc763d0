"""Start each job as a fork of one process, which imports each step's code only once.

Imports would be most of a small study's time. A job behaves the same with or without this server.
"""

import atexit
import gc
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from signal import SIG_DFL, SIGINT, signal

from benchproof.core.schemas import schemas
from benchproof.llm.backends import BACKENDS, HTTP
from benchproof.llm.run import Run
from benchproof.paths import PACKAGE
from benchproof.runtime.launch import SOCKET

CHECK_PARENT_EVERY_S = 1


def start(run: Run) -> None:
    """Jobs that find no server start by themselves."""
    if sys.platform != "linux" or run.file(SOCKET).exists():  # macOS's libraries do not survive a fork.
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(run.file(SOCKET)))
        run.file(SOCKET).chmod(0o600)
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, run.folder, str(os.getpid())],
            stdin=listener.fileno(),
            # Snakemake gives a job with one thread the same limits.
            env=os.environ
            | {"PYTHONPATH": str(PACKAGE.parent), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        atexit.register(run.file(SOCKET).absolute().unlink, missing_ok=True)
        atexit.register(server.wait)
        atexit.register(server.kill)


def serve(run: Run, parent: int) -> None:
    signal(SIGINT, SIG_DFL)
    gc.disable()  # Imports make many objects that live to the end.
    from benchproof.runtime.job import execute

    schemas()  # Read once here, and not by every job.
    listener = socket.socket(fileno=sys.stdin.fileno())
    listener.settimeout(CHECK_PARENT_EVERY_S)
    while os.getppid() == parent:
        with suppress(OSError, ValueError), listener.accept()[0] as launcher, launcher.makefile("rb") as file:
            request = json.loads(file.readline())
            _import(request["function"])
            if os.fork() == 0:
                try:
                    listener.close()
                    gc.enable()
                    threading.Thread(target=_end_with, args=[launcher], daemon=True).start()
                    code = execute(run, **request)
                    print(end="", flush=True)  # sys.stdout is None if it was closed.
                    launcher.sendall(bytes([code]))
                finally:
                    os._exit(0)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _import(function: str) -> None:
    """No module may compute with polars as it is imported: the threads that this starts survive no fork."""
    with suppress(Exception):  # The job will meet it too, and report it.
        if "client" in resolve_name(function).__annotations__:
            for name in ("benchproof.llm.remote", HTTP, *BACKENDS.values()):
                resolve_name(name)
    gc.freeze()


def _end_with(launcher: socket.socket) -> None:
    """Snakemake stops a job by killing its launcher, and the calls must stop too."""
    with suppress(OSError):
        launcher.recv(1)
    os._exit(0)


if __name__ == "__main__":
    serve(Run.load(Path(sys.argv[1])), int(sys.argv[2]))
