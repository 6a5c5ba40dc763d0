"""The back end for OpenAI-compatible servers."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

from benchproof.llm.backends import Backend
from benchproof.llm.calls import Call, Reply
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store


class Servers(Backend):
    def __init__(self, run: Run, store: Store, may_start: Callable[[], bool]) -> None:
        super().__init__(run, store, may_start)
        self._ask: Callable[[Call], Reply] | None = None
        self._connecting, self._stack = threading.Lock(), ExitStack()

    def ask(self, call: Call) -> Reply:
        with self._connecting:
            if not self._ask:
                from benchproof.llm.remote import Remote  # Importing requests takes longer than most jobs.

                if not self.may_start():
                    return Reply("not_asked")
                ledger = Ledger(self.run, self.store)
                ledger.open(self._stack)
                self._ask = Remote(self.run, self.store, ledger).ask
        with self.store.claim(call.key):
            return self.store.get(call.key) or self._ask(call)

    def close(self) -> None:
        self._stack.close()
