"""The JSON files that pass between steps and fill the store."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any


def digest(value: Any) -> str:
    """SHA-256 of bytes, or of a JSON value whatever the order of its keys."""
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()


def slug(name: str) -> str:
    """A file name for any text. Different texts stay apart, even where letter case is ignored."""
    plain = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40]
    return name if name == plain else f"{plain or 'x'}.{digest(name)[:6]}"


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=1).encode())


def write_atomically(path: Path, data: bytes, durable: bool = False) -> None:
    """No reader, on any node, sees half a file. A durable one also outlives a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
