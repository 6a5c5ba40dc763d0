"""The manual provider: a person carries packets to a chat window, and brings the replies back."""

import threading
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path

from benchproof.core.records import digest, slug, write_atomically
from benchproof.files.locks import locked
from benchproof.files.reader import read_rows
from benchproof.files.rows import Row
from benchproof.files.text import read_text
from benchproof.llm.backends import Backend
from benchproof.llm.calls import Call, Reply
from benchproof.llm.run import Run

FOLDER = Path("manual")
SHEET_TYPES = {".csv", ".tsv", ".txt", ".xlsx", ".jsonl"}
INSTRUCTIONS = """\
Each file in packets/ is one message. Take them in the order of the reply sheet, which is shuffled.

1. Open a new chat, with memory and custom instructions off.
2. Paste the whole of packets/<id>.txt. Attach its pictures, if it has any, in their order.
3. Paste the whole reply beside the id in the sheet, or save it as packets/<id>.reply.txt.

Save the sheet in this folder, as CSV or xlsx, under a name that starts with "replies".
Then run the same command again. You may stop part of the way.
benchproof never writes to a sheet that you have changed: later packets get a new sheet.
"""


def packet_id(key: str) -> str:
    """Blind, and shuffled when sorted. The letter keeps a spreadsheet from reading it as a number."""
    return f"p{key[:11]}"


def sheets_digest(study: str) -> str:
    folders = sorted((FOLDER / study).glob("*"))
    return digest([digest(path.read_bytes()) for f in folders for path in [*_sheets(f), *_reply_files(f)]])


class Manual(Backend):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._reading = threading.Lock()
        self._typed = cache(_replies)
        self._wanted: dict[Path, set[str]] = {}

    def known(self, call: Call) -> Reply | None:
        with self._reading:
            text = self._typed(self._folder(call)).get(packet_id(call.key))
        stored = super().known(call)
        if text and stored != Reply("ok", text):  # The person may have corrected it.
            self.store.put(call, stored := Reply("ok", text), self.run.study)
        return stored

    def ask(self, call: Call) -> Reply:
        folder, name = self._folder(call), packet_id(call.key)
        earlier = "".join(f"[{said['role']}]\n{said['content']}\n\n" for said in call.earlier_messages)
        files = {f"{name}.txt": (f"{earlier}[user]\n{call.prompt}" if earlier else call.prompt).encode()}
        for number, image in enumerate(call.images, start=1):
            files[f"{name}-{number}.{'png' if image[1:4] == b'PNG' else 'jpg'}"] = image
        for file, data in files.items():
            if not (folder / "packets" / file).exists():
                write_atomically(folder / "packets" / file, data)
        self._wanted.setdefault(folder, set()).add(name)
        return Reply("awaiting_reply", detail=str(folder))

    def close(self) -> None:
        """Give every packet that was asked for a row in a reply sheet."""
        for folder, wanted in self._wanted.items():
            with locked(folder / ".lock"):
                listed = {sheet: _ids(sheet) for sheet in _sheets(folder)}
                if new := wanted.difference(*listed.values()):
                    untouched = (sheet for sheet, ids in listed.items() if sheet.read_bytes() == _blank(ids))
                    names = (folder / f"replies{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
                    sheet = next(untouched, None) or next(name for name in names if not name.exists())
                    write_atomically(sheet, _blank(new | listed.get(sheet, set())))
                    write_atomically(folder / "README.txt", INSTRUCTIONS.encode())

    def _folder(self, call: Call) -> Path:
        return FOLDER / self.run.study / slug(call.model_id)


def _sheets(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[Rr]eplies*") if path.suffix.lower() in SHEET_TYPES)


def _reply_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("packets/p*.reply.txt"))


def _blank(ids: set[str]) -> bytes:
    return "".join(["id,reply\r\n", *(f"{name},\r\n" for name in sorted(ids))]).encode("utf-8-sig")


def _ids(sheet: Path) -> set[str]:
    return {row["id"].strip().lower() for row in read_rows(sheet, ["id", "reply"])}


def _rows(folder: Path) -> Iterator[Row]:
    for sheet in _sheets(folder):
        yield from read_rows(sheet, ["id", "reply"])
    for path in _reply_files(folder):
        yield Row(path, "line 1", {"id": path.name.partition(".")[0], "reply": read_text(path)})


def _replies(folder: Path) -> dict[str, str]:
    filled: dict[str, Row] = {}
    packets = {path.stem for path in folder.glob("packets/*.txt")}
    for row in _rows(folder):
        if not row["reply"].strip():
            continue
        name = row.name("id").lower()
        if packets and name not in packets:
            raise row.error(f"there is no packet {name!r} in {folder / 'packets'}. Correct the id.")
        earlier = filled.setdefault(name, row)
        if earlier["reply"].split() != row["reply"].split():
            raise row.error(f"{name} has another reply in {earlier.path}, {earlier.place}. Keep only one.")
    return {name: row["reply"].strip() for name, row in filled.items()}
