"""The response store: one JSON record for each reply, saved the moment it arrives."""

import errno
import json
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from benchproof.core.errors import StudyError
from benchproof.core.records import digest, read_json, write_atomically
from benchproof.files.locks import locked
from benchproof.llm.bills import Bill, Payer
from benchproof.llm.calls import Call, Price, Reply

FORMAT = 1
# Rejected requests cost nothing, so they lie apart, where a user can delete them all to ask again.
FOLDERS = ("replies", "rejected")
# These lie beside `reply` in a record, so that earlier releases can still read it.
LATER_FIELDS = ("finish", "left_out")

Record = dict[str, Any]


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._damaged: list[Path] = []
        self._checking = threading.Lock()

    def find(self, key: str) -> Path | None:
        return next((path for folder in FOLDERS if (path := self._path(folder, key)).exists()), None)

    def record(self, key: str) -> Record | None:
        return self._read(path) if (path := self.find(key)) else None

    def get(self, key: str) -> Reply | None:
        return reply_in(record) if (record := self.record(key)) else None

    def put(self, call: Call, reply: Reply, study: str) -> None:
        fields = asdict(reply)
        del fields["cure"]
        later = {name: value for name in LATER_FIELDS if (value := fields.pop(name))}
        record = {"study": study, "stage": call.stage, **call.identity, "reply": fields, **later}
        path = self._path("rejected" if reply.status == "rejected" else "replies", call.key)
        _write(path, call.key, record, durable=call.provider != "simulated")

    def put_broken(self, key: str, by: Payer, bill: Bill, price: Price | None, why: str, text: str) -> None:
        """Keep a try that gave no answer and yet may have cost money, with the text that it got to."""
        path = self.root / "broken" / f"{key}.{os.urandom(4).hex()}.json"
        record = by._asdict() | {"bill": bill, "price": price, "detail": why, "text": text}
        _write(path, key, record, durable=True)

    def keys(self) -> set[str]:
        return {path.stem for path in self._files("replies/*")}

    def records(self) -> Iterator[Record]:
        return map(self._read, self._files("replies/*"))

    def broken(self) -> dict[str, dict[Path, Record]]:
        """By the key of the call that was tried."""
        tries: dict[str, dict[Path, Record]] = {}
        for path in sorted(self._files("broken")):
            record = self._read(path)
            tries.setdefault(record["key"], {})[path] = record
        return tries

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Be the only one, in any run, to make this call. Whoever waited then finds it in the store."""
        lock, record = self.root / "locks" / key, self._path("replies", key)
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(lock))
            except OSError as error:
                if error.errno != errno.ESTALE:  # Over NFS: its holder has stored the reply and deleted it.
                    raise
            # NFS goes on answering "no such file" from its cache until the folder is opened again.
            with suppress(FileNotFoundError):
                for folder in reversed(record.parents[:3]):
                    os.close(os.open(folder, os.O_RDONLY))
            yield
            if record.exists():
                lock.unlink(missing_ok=True)

    def known_gaps(self) -> dict[str, Reply]:
        """Calls that were unanswered when an archive was made, so that it replays as it was."""
        path = self.root / "gaps.json"
        return {key: Reply(**gap) for key, gap in read_json(path).items()} if path.exists() else {}

    def _path(self, folder: str, key: str) -> Path:
        return self.root.joinpath(folder, key[:2], f"{key}.json")

    def _files(self, folders: str) -> Iterator[Path]:
        return self.root.glob(f"{folders}/[!.]*.json")

    def _read(self, path: Path) -> Record:
        if record := _intact(path):
            return record
        with self._checking:
            if path not in self._damaged:
                files = chain.from_iterable(map(self._files, ("rejected/*", "replies/*", "broken")))
                self._damaged = sorted({path, *(file for file in files if not _intact(file))})
        named = "".join(f"  {file} is damaged.\n" for file in self._damaged)
        raise StudyError(
            f"The store has records that cannot be read:\n{named}Restore each from a backup, "
            "or delete it to pay for that one call again. Then run the same command."
        )


def reply_in(record: Record) -> Reply:
    return Reply(**record["reply"], **{name: record[name] for name in LATER_FIELDS if name in record})


def _write(path: Path, key: str, fields: Record, durable: bool) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    record = {"format": FORMAT, "key": key, "saved_at": now, **fields}
    write_atomically(path, json.dumps(record | {"sha256": digest(record)}, indent=1).encode(), durable)


def _intact(path: Path) -> Record | None:
    with suppress(ValueError, KeyError, TypeError):
        record: Record = dict(read_json(path))
        if record["format"] > FORMAT:
            raise StudyError(f"{path} was stored by a newer benchproof. Upgrade to read it.")
        if record.pop("sha256") == digest(record) and record["key"] == path.name.partition(".")[0]:
            return record
    return None
