import os

import pytest

from benchproof.llm import remote
from benchproof.llm.client import Client
from benchproof.llm.config import ProviderEntry
from benchproof.llm.health import start_progress
from benchproof.llm.run import Run


@pytest.fixture
def connect(server, tmp_path, monkeypatch):
    """Gives the client of a new run, on the test server and one store."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(remote, "FIRST_BACKOFF_S", 0.001)

    def client(budget_usd=None, **settings):
        provider = ProviderEntry(**server.provider(**{"retries": 3} | settings)).model_dump()
        run = Run(os.urandom(4).hex(), "study", "store", budget_usd, False, {"lab": provider})
        return Client(run, preflight=lambda: start_progress(run, total=0, prices={}))

    return client
