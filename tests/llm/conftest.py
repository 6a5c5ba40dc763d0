from contextlib import ExitStack
from itertools import count

import pytest

from benchproof.files.locks import locked
from benchproof.llm import remote
from benchproof.llm.client import Client
from benchproof.llm.config import ProviderEntry
from benchproof.llm.health import start_progress
from benchproof.llm.run import Run


@pytest.fixture
def snakemake():
    """Holds each run's `alive` lock, as Snakemake's process does, until it is closed."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(server, snakemake, tmp_path, monkeypatch):
    """Gives the client of a new run, on the test server and one store."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(remote, "FIRST_BACKOFF_S", 0.001)
    monkeypatch.setattr(remote, "DOUBT_S", 0.1)
    numbers = count()

    def client(budget_usd=None, **settings):
        provider = ProviderEntry(**server.provider(**{"retries": 3} | settings)).model_dump()
        run = Run(f"run-{next(numbers)}", "study", "store", budget_usd, False, {"lab": provider})
        snakemake.enter_context(locked(run.file("alive"), shared=True))
        return Client(run, preflight=lambda: start_progress(run, total=0))

    return client
