"""What a step asks models through. It answers from the store whenever it can."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeVar

from benchproof.core.errors import UnreadableError
from benchproof.files.locks import locked
from benchproof.llm.calls import Call, Outcome, Reply, Value
from benchproof.llm.health import Health
from benchproof.llm.ledger import Ledger
from benchproof.llm.manual import Desk
from benchproof.llm.run import Run
from benchproof.llm.store import Store

# Each thread holds up to four open files, and many systems allow a process 1,024.
MAX_THREADS = 200

Item = TypeVar("Item")


class Client:
    def __init__(self, run: Run, preflight: Callable[[], None]) -> None:
        """`preflight` is called once in a run, before its first call to a server."""
        self.run, self._preflight = run, preflight
        self._store, self._desk = Store(run.store), Desk(run.study)
        self._receipts: dict[tuple[str, str, str], dict[str, Any]] = {}
        self._ask_server: Callable[[Call], Reply] | None = None
        self._connecting, self._stack = threading.Lock(), ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
        self._desk.export()

    def ask(self, call: Call) -> Reply:
        try:
            reply = self._known(call) or self._obtain(call)
        except Exception:
            Health(self.run).stop()
            raise
        self._receipts[call.stage, call.model["label"], call.key] = receipt(call, reply)
        return reply

    def ask_until(self, call: Call, read: Callable[[str], Value], attempts: int) -> Outcome[Value]:
        """Ask afresh while `read` raises UnreadableError."""
        history: list[dict[str, str]] = []
        for attempt in range(attempts):
            reply = self.ask(replace(call, attempt=attempt))
            if reply.is_gap:
                return Outcome(None, reply.status, history)
            status, detail = reply.status, reply.detail
            # A reply that met the token cap may have given its whole answer first.
            if status in {"ok", "cut_off"}:
                try:
                    return Outcome(read(reply.text), "ok", [*history, {"status": "ok", "detail": ""}])
                except UnreadableError as error:
                    status, detail = error.status if status == "ok" else status, error.detail
            history.append({"status": status, "detail": detail})
            if status == "rejected":
                break
        return Outcome(None, history[-1]["status"], history)

    def map(self, function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        with ThreadPoolExecutor(MAX_THREADS) as pool:
            return list(pool.map(function, items))

    @property
    def has_gaps(self) -> bool:
        return any(Reply(entry["status"]).is_gap for entry in self._receipts.values())

    def receipts(self) -> list[dict[str, Any]]:
        return [self._receipts[name] for name in sorted(self._receipts)]

    def _known(self, call: Call) -> Reply | None:
        stored = self._store.get(call.key)
        typed = self._desk.reply_to(call) if call.provider == "manual" else None
        if typed and typed != stored:  # The person may have corrected it.
            self._store.put(call, typed, self.run.study)
        return typed or stored or (self._known_gaps.get(call.key) if self.run.offline else None)

    @cached_property
    def _known_gaps(self) -> dict[str, Reply]:
        return self._store.known_gaps()

    def _obtain(self, call: Call) -> Reply:
        if self.run.offline:
            self._check_run()
            return Reply("not_asked")
        if call.provider == "manual":
            return self._desk.request(call)
        if call.provider == "simulated":
            from benchproof.llm.simulated.provider import answer

            self._store.put(call, reply := answer(call), self.run.study)
            return reply
        ask_server = self._connect()
        with self._store.claim(call.key):
            return self._store.get(call.key) or ask_server(call)

    def _connect(self) -> Callable[[Call], Reply]:
        with self._connecting:
            if not self._ask_server:
                from benchproof.llm.remote import Remote  # Importing requests takes longer than most jobs.

                if not self._check_run():
                    return lambda _: Reply("not_asked")
                ledger = Ledger(self.run, self._store)
                ledger.open(self._stack)
                self._ask_server = Remote(self.run, self._store, ledger).ask
            return self._ask_server

    def _check_run(self) -> bool:
        """Whether calls may start. One job makes the checks while the others wait for it."""
        with locked(self.run.results / "logs/preflight.lock"):
            with self.run.state() as state:
                if "progress" in state or state.get("stopped"):
                    return not state.get("stopped")
            try:
                self._preflight()
            except Exception:
                Health(self.run).stop()
                raise
        return True


def receipt(call: Call, reply: Reply) -> dict[str, Any]:
    return {
        "key": call.key,
        "stage": call.stage,
        "model": call.model["label"],
        "status": reply.status,
        "detail": reply.detail,
        "tokens": reply.tokens,
        "cost_usd": reply.cost_at(call.model.get("price")),
        "served_model": reply.served_model,
        "served_provider": reply.served_provider,
    }
