"""Start a grid's many short jobs as forks of one process that has already imported their code.

Imports were a third of the processor time of a paid run. A job behaves the same with or without this server.
"""

import atexit
import gc
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from signal import SIG_DFL, SIGINT, signal

from benchproof.paths import PACKAGE
from benchproof.runtime.launch import SOCKET_VARIABLE
from benchproof.runtime.step import execute

# None of these starts a thread when imported, so forking is safe. That is not true of polars or numpy.
STEPS = [f"benchproof.grid.{name}" for name in ("draw", "render", "judge", "extract")]
CHECK_PARENT_EVERY_S = 1


def start() -> None:
    """For the jobs of this process. Jobs that find no server start by themselves."""
    if sys.platform != "linux" or SOCKET_VARIABLE in os.environ:  # macOS's libraries do not survive a fork.
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        folder = tempfile.TemporaryDirectory()  # Only its owner may enter, and so connect.
        atexit.register(folder.cleanup)
        listener.bind(address := f"{folder.name}/jobs")
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=listener.fileno(),
            env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        )
        atexit.register(server.wait)
        atexit.register(server.kill)
        os.environ[SOCKET_VARIABLE] = address


def serve(parent: int) -> None:
    signal(SIGINT, SIG_DFL)
    for module in [*STEPS, "benchproof.llm.remote"]:
        import_module(module)
    gc.freeze()
    listener = socket.socket(fileno=sys.stdin.fileno())
    listener.settimeout(CHECK_PARENT_EVERY_S)
    while os.getppid() == parent:
        with suppress(TimeoutError), listener.accept()[0] as launcher:
            if os.fork() == 0:
                listener.close()
                _run_for(launcher)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _run_for(launcher: socket.socket) -> None:
    try:
        with launcher.makefile("rb") as request:
            job, log = json.loads(request.readline()), bytes.fromhex(request.readline().decode())
        threading.Thread(target=_end_with, args=[launcher], daemon=True).start()
        launcher.sendall(bytes([execute(job, os.fsdecode(log))]))
    finally:
        os._exit(0)


def _end_with(launcher: socket.socket) -> None:
    """Snakemake stops a job by killing its launcher, and the calls must stop too."""
    with suppress(OSError):
        launcher.recv(1)
    os._exit(0)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
