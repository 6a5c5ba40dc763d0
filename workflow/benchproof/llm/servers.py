"""The back end for OpenAI-compatible servers."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from benchproof.files.locks import shared_state
from benchproof.llm.backends import Backend
from benchproof.llm.calls import Call, Reply
from benchproof.llm.faults import can_be_mended
from benchproof.llm.run import Run

# In the store: the addresses that each model's replies came from. No address is part of a call's key.
ADDRESSES = "addresses.json"


class Servers(Backend):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._ask: Callable[[Call], Reply] | None = None
        self._connecting, self._stack = threading.Lock(), ExitStack()
        self._noted: set[tuple[str, bool]] = set()

    def known(self, call: Call) -> Reply | None:
        reply = super().known(call)
        if not reply or self.run.offline:
            return reply
        # The first release stored faults of the account and the settings as rejections.
        if reply.status == "rejected" and can_be_mended(reply.detail):
            return None
        self._note_address(call, is_new=False)
        return reply

    def ask(self, call: Call) -> Reply:
        with self._connecting:
            if not self._ask:
                from benchproof.llm.remote import Remote  # Importing requests takes longer than most jobs.

                self._ask = Remote(self.run, self.store, self._stack).ask
        with self.store.claim(call.key):
            if stored := self.known(call):
                return stored
            if not (reply := self._ask(call)).is_gap:
                self._note_address(call, is_new=True)
            return reply

    def close(self) -> None:
        self._stack.close()

    def _note_address(self, call: Call, is_new: bool) -> None:
        """Stored replies with no address are taken to have come from the present one."""
        if (model := call.model_name, is_new) in self._noted:
            return
        self._noted.add((model, is_new))
        address = self.run.providers[call.provider]["base_url"]
        with suppress(OSError), shared_state(self.store.root / ADDRESSES, dict) as addresses:  # If read-only.
            if address not in (noted := addresses.setdefault(model, [])) and (is_new or not noted):
                noted.append(address)
