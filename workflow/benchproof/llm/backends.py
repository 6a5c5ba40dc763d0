"""Where a call goes when the store lacks its reply."""

from abc import ABC, abstractmethod

from benchproof.llm.calls import Call, Reply
from benchproof.llm.run import Run
from benchproof.llm.store import Store

# By provider. Named and not imported, since most jobs need only one.
BACKENDS = {
    "manual": "benchproof.llm.manual:Manual",
    "simulated": "benchproof.llm.simulated.provider:Simulated",
}
# For every provider in the config.
HTTP = "benchproof.llm.servers:Servers"


class Backend(ABC):
    """One job's way to a kind of model. Subclass it, and give `ask`."""

    def __init__(self, run: Run) -> None:
        self.run, self.store = run, Store(run.store)

    def known(self, call: Call) -> Reply | None:
        """The reply, if it can be had without asking."""
        return self.store.get(call.key)

    @abstractmethod
    def ask(self, call: Call) -> Reply:
        """An answer, which must be in the store by now, or else a gap. Many threads call this at once."""

    def close(self) -> None:
        return
