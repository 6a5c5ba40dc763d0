"""The calls of a whole study, stored and still to be made."""

from importlib import import_module

from benchproof.llm.rehearsal import Rehearsal, Tally
from benchproof.llm.run import Run
from benchproof.runtime.config import validate


def tally_calls(run: Run) -> list[Tally]:
    client = Rehearsal(run)
    for name, section in validate(run.config).audits.items():
        import_module(f"benchproof.{name}.rehearse").rehearse(section, client)
    return list(client.tallies.values())
