"""Hand a job to its run's fork server and wait for its exit code, or else start it in the usual way.

This runs as a script under `python -S`, and every import would cost as much as the rest of it.
"""

import _socket
import os
import sys

SOCKET = "jobs.socket"
ALONE = "--no-fork"
BY_SNAKEMAKE = "BENCHPROOF_UNDER_SNAKEMAKE"  # In the environment of every job but one that a person starts.


def main(folder: str, *flags: str) -> int | str:
    server = _socket.socket(_socket.AF_UNIX)
    if ALONE in flags or server.connect_ex(f"{folder}/{SOCKET}"):
        os.environ["PYTHONPATH"] = __file__.rsplit(os.sep, 3)[0]  # the package that this file is part of
        os.execv(sys.executable, [sys.executable, "-P", "-m", "benchproof.runtime.job", folder])
    server.sendall(sys.stdin.buffer.read().replace(b"\n", b" ") + b"\n")
    try:
        code = server.recv(1)
    except KeyboardInterrupt:
        server.recv(1)  # The job stores its calls in flight.
        raise
    return code[0] if code else "benchproof: a job was killed, perhaps for lack of memory."


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(1)
