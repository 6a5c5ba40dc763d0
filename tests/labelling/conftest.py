import shutil

import pytest

from benchproof.runtime.label import run_label
from labelling.steps import ANSWERS, audited


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def drawn(folder):
    shutil.copy(ANSWERS, log := folder / "answers.csv")
    audited(log)
    run_label(None, None)
    return log
