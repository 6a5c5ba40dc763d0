"""Hand a job to its run's fork server and wait for its exit code, or else start it in the usual way.

This runs as a script under `python -S`, and every import would cost as much as the rest of it.
"""

import _socket
import os
import sys

SOCKET = "jobs.socket"


def main(folder: str) -> int | str:
    server = _socket.socket(_socket.AF_UNIX)
    try:
        server.connect(f"{folder}/{SOCKET}")
    except OSError:
        os.execv(sys.executable, [sys.executable, "-P", "-m", "benchproof.runtime.job", folder])
    server.sendall(sys.stdin.buffer.readline())
    code = server.recv(1)
    return code[0] if code else "benchproof: a job was killed, perhaps for lack of memory."


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(1)
