"""Where a call goes when the store lacks its reply."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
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


class Backend(Protocol):
    """One job's way to a kind of model. Subclass it, and give `ask`."""

    run: "Run"
    store: "Store"
    # Checks the run's keys and models once, and says whether calls that cost money may start.
    may_start: Callable[[], bool]

    def __init__(self, run: "Run", store: "Store", may_start: Callable[[], bool]) -> None:
        self.run, self.store, self.may_start = run, store, may_start

    def known(self, call: "Call") -> "Reply | None":
        """The reply, if it can be had without asking."""
        return self.store.get(call.key)

    def ask(self, call: "Call") -> "Reply":
        """An answer, which must be in the store by now, or else a gap. Many threads call this at once."""

    def close(self) -> None:
        return


def backend_of(provider: str) -> type[Backend]:
    found: type[Backend] = resolve_name(BACKENDS.get(provider, HTTP))
    return found
