"""Calls to the test server's models, and what the report makes of them."""

from pathlib import Path

from benchproof.core.records import write_json
from benchproof.llm.calls import Call
from benchproof.runtime.spending.costs import total_costs


def calls(count, model="one", stage="stage", defaults=None, **settings):
    entry = {"model": f"lab:{model}", "label": model, **settings}
    return [Call(stage, entry, "Hi", defaults=defaults or {}, sample=n) for n in range(count)]


def costs_of(client):
    receipts = Path("results/study/receipts/job.json")
    write_json(receipts, {"calls": client.receipts()})
    return total_costs(client.run, [receipts])
