"""Hand a job to the fork server and wait for its exit code, or else start it in the usual way.

This runs as a script under `python -S`, and every import would cost as much as the rest of it.
"""

import _socket
import os
import sys

SOCKET_VARIABLE = "BENCHPROOF_FORK_SERVER"


def main(log: str) -> int | str:
    server = _socket.socket(_socket.AF_UNIX)
    try:
        server.connect(os.environ[SOCKET_VARIABLE])
    except (KeyError, OSError):
        os.execv(sys.executable, [sys.executable, "-P", "-m", "benchproof.runtime.step", log])
    server.sendall(sys.stdin.buffer.readline() + os.fsencode(log).hex().encode() + b"\n")
    code = server.recv(1)
    return code[0] if code else "benchproof: a job was killed, perhaps for lack of memory."


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(1)
