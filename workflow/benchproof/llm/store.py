"""The response store: one JSON record for each reply, saved the moment it arrives."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchproof.core.errors import StudyError
from benchproof.core.records import digest, read_json, write_atomically
from benchproof.files.locks import locked
from benchproof.llm.calls import Call, Reply

FORMAT = 1
# Rejected requests cost nothing, so they lie apart, where a user can delete them all to ask again.
FOLDERS = ("replies", "rejected")


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def find(self, key: str) -> Path | None:
        return next((path for folder in FOLDERS if (path := self._path(folder, key)).exists()), None)

    def get(self, key: str) -> Reply | None:
        path = self.find(key)
        return Reply(**_read(path)["reply"]) if path else None

    def put(self, call: Call, reply: Reply, study: str) -> None:
        record = {
            "format": FORMAT,
            "key": call.key,
            "study": study,
            "stage": call.stage,
            "saved_at": datetime.now(UTC).isoformat(timespec="seconds"),
            **call.identity,
            "reply": asdict(reply),
        }
        path = self._path("rejected" if reply.status == "rejected" else "replies", call.key)
        data = json.dumps(record | {"sha256": digest(record)}, indent=1).encode()
        write_atomically(path, data, durable=call.provider != "simulated")

    def records(self) -> Iterator[dict[str, Any]]:
        return map(_read, self.root.glob("replies/*/[!.]*.json"))

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Be the only one, in any run, to make this call. Whoever waited then finds it in the store."""
        lock = self.root / "locks" / key
        with locked(lock):
            yield
            if self.find(key):
                lock.unlink(missing_ok=True)

    def known_gaps(self) -> dict[str, Reply]:
        """Calls that were unanswered when an archive was made, so that it replays as it was."""
        path = self.root / "gaps.json"
        return {key: Reply(**gap) for key, gap in read_json(path).items()} if path.exists() else {}

    def _path(self, folder: str, key: str) -> Path:
        return self.root.joinpath(folder, key[:2], f"{key}.json")


def _read(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = dict(read_json(path))
        if record["format"] > FORMAT:
            raise StudyError(f"{path} was stored by a newer benchproof. Upgrade to read it.")
        if record.pop("sha256") == digest(record) and record["key"] == path.stem:
            return record
    except (ValueError, KeyError, TypeError):
        pass
    raise StudyError(
        f"The stored reply {path} is damaged. Restore it from a backup, "
        "or delete it to pay for that one call again; then run the same command."
    )
