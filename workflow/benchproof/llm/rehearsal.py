"""A client that makes no call, but counts the ones that a run would make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from benchproof.llm.calls import Call, Model, Reply, Value
from benchproof.llm.client import Client, Item
from benchproof.llm.run import Run
from benchproof.svg.renderer import earlier_picture


@dataclass
class Tally:
    """One model's calls in one stage."""

    call: Call  # any one of them; it has no prompt while none can be written
    stored: dict[str, tuple[float | None, tuple[int, int] | None]] = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)
    first: Call | None = None  # of the missing
    again: set[str] = field(default_factory=set)  # of the missing, those answered for an earlier render
    expected: int = 0
    sends_images: bool = False
    prompt_length: int = 0

    @property
    def outstanding(self) -> int:
        return len(self.missing) + self.expected


class Rehearsal(Client):
    def __init__(self, run: Run) -> None:
        super().__init__(run, preflight=lambda: None)
        self.tallies: dict[tuple[str, str], Tally] = {}
        self.counting = True  # False for a job that is run only for the files that later ones read

    def ask(self, call: Call) -> Reply:
        tally, reply = self._tally(call.stage, call.model), self.known(call)
        tally.sends_images |= bool(call.images)
        tally.prompt_length = max(tally.prompt_length, len(call.prompt))
        tally.call = call
        if reply:
            tally.stored[call.key] = reply.cost_at(call.model.get("price")), reply.tokens
        else:
            tally.missing.add(call.key)
            tally.first = tally.first or call
            earlier = [earlier_picture(self.run.store, png) or png for png in call.images]
            if earlier != [*call.images] and self.known(replace(call, images=earlier)):
                tally.again.add(call.key)
        return reply or Reply("not_asked")

    def expect(self, stage: str, model: Model, count: int = 1, images: bool = False) -> None:
        tally = self._tally(stage, model)
        tally.expected += count
        tally.sends_images |= images

    def map(self, function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        return [function(item) for item in items]

    def _tally(self, stage: str, model: Model) -> Tally:
        fresh = Tally(Call(stage, model, ""))
        return self.tallies.setdefault((stage, model["label"]), fresh) if self.counting else fresh
