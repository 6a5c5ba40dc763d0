import os
from pathlib import Path

import pytest
from hypothesis import settings

from benchproof.files.locks import locked
from support.server import ChatServer
from support.study import Study

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published data is not in ../shared/data")
    return folder


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study")


@pytest.fixture(scope="session")
def control(tmp_path_factory):
    """The default study, run once for all tests. They may read it, but must change only a copy."""
    base = tmp_path_factory.getbasetemp()
    study = Study((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "control")
    study.name, output = "control", study.folder / "output.txt"
    with locked(study.folder / "lock"):
        if not output.exists():
            output.write_text(study.run().output)
    study.output = output.read_text()
    return study
