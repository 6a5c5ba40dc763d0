"""What a step asks models through. It answers from the store whenever it can."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Self, TypeVar

from benchproof.core.answers import GAPS
from benchproof.core.errors import UnreadableError
from benchproof.files.locks import locked
from benchproof.llm.backends import BACKENDS, HTTP, Backend
from benchproof.llm.calls import Call, Model, Outcome, Reply, Value
from benchproof.llm.receipt import Receipt, receipt, unusable
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.llm.trial import FirstCalls, JudgeTrial

# Each thread holds up to four open files, and many systems allow a process 1,024.
MAX_THREADS = 200

Item = TypeVar("Item")


class Client:
    def __init__(
        self, run: Run, preflight: Callable[[], None], first_calls: FirstCalls = lambda _: []
    ) -> None:
        """`preflight` is called once a run, before its first call to a server."""
        self.run, self._preflight, self.is_paying = run, preflight, False
        self._trial = JudgeTrial(run, first_calls)
        self._receipts: dict[tuple[str, str, str], Receipt] = {}
        self._backends: dict[str, Backend] = {}
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for backend in self._backends.values():
            backend.close()

    def ask(self, call: Call) -> Reply:
        try:
            reply = self.known(call) or self._obtain(call)
        except Exception:
            self.run.stop()
            raise
        self._receipts[_name(call)] = receipt(call, reply)
        return reply

    def ask_until(self, call: Call, read: Callable[[str], Value], attempts: int) -> Outcome[Value]:
        """Ask afresh while `read` raises UnreadableError."""
        history: list[dict[str, str]] = []
        for attempt in range(attempts):
            reply = self.ask(call := replace(call, attempt=attempt))
            if reply.is_gap:
                return Outcome(None, reply.status, history)
            status, detail = reply.status, reply.detail
            # A reply that met the token cap may have given its whole answer first.
            if status in {"ok", "cut_off"}:
                try:
                    return Outcome(read(reply.text), "ok", [*history, {"status": "ok", "detail": ""}])
                except UnreadableError as error:
                    status, detail = error.status if status == "ok" else status, error.detail
                    if reply.status == "ok" and (entry := self._receipts.get(_name(call))):
                        entry |= unusable(call, reply, status, detail)
            history.append({"status": status, "detail": detail})
            if status == "rejected":
                break
        return Outcome(None, history[-1]["status"], history)

    def known(self, call: Call) -> Reply | None:
        """The reply, if it can be had without asking."""
        return self._backend(call).known(call) or self._known_gaps.get(call.key)

    def expect(self, stage: str, model: Model, count: int = 1, images: bool = False) -> None:
        """Tell a plan of calls that cannot be written until earlier ones are answered."""

    def map(self, function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        with ThreadPoolExecutor(MAX_THREADS) as pool:
            return list(pool.map(function, items))

    @property
    def has_gaps(self) -> bool:
        return any(entry["status"] in GAPS for entry in self._receipts.values())

    def receipts(self) -> list[Receipt]:
        return [self._receipts[name] for name in sorted(self._receipts)]

    def _backend(self, call: Call) -> Backend:
        with self._opening:
            if (name := BACKENDS.get(call.provider, HTTP)) not in self._backends:
                self._backends[name] = resolve_name(name)(self.run)
        return self._backends[name]

    @cached_property
    def _known_gaps(self) -> dict[str, Reply]:
        return Store(self.run.store).known_gaps() if self.run.offline else {}

    def _obtain(self, call: Call) -> Reply:
        if self.run.offline:
            self._may_start()
            return Reply("not_asked")
        ask = self._backend(call).ask
        if call.provider not in self.run.providers:
            return ask(call)
        return self._trial.through(call, ask) if self._may_start() else Reply("not_asked")

    def _may_start(self) -> bool:
        """Whether calls may start. One job makes the checks while the others wait for it."""
        if self.is_paying:
            return True
        with locked(self.run.file("preflight.lock")):
            state = self.run.read_state()
            if state.get("stopped"):
                return False
            try:
                if "progress" not in state:
                    self._preflight()
            except Exception:
                self.run.stop()  # Before the lock is free, or the next job would check again.
                raise
        self.is_paying = True
        return True


def _name(call: Call) -> tuple[str, str, str]:
    return call.stage, call.model["label"], call.key
