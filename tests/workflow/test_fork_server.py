"""A forked job gives what a job of its own would, and ends when Snakemake ends it."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from itertools import takewhile

import psutil
import pytest

from support.server import error, plausible
from support.study import Study, small_grid

SCORES = "grid/scores.csv"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux only")


def running(process, program):
    return [child for child in psutil.Process(process.pid).children(True) if program in child.cmdline()]


@pytest.fixture
def waiting_run(study, server):
    """A run with a call in flight that the server does not answer."""
    called, answer = threading.Event(), threading.Event()
    server.respond = lambda request: called.set() or (answer.wait(120) and plausible(request))
    process = study.start(small_grid(server), SCORES, start_new_session=True)
    assert called.wait(120)
    yield process
    answer.set()
    process.communicate()


@pytest.mark.slow
def test_jobs_that_find_no_server_give_the_same_table(tmp_path, server, monkeypatch):
    forked, plain = Study(tmp_path / "forked"), Study(tmp_path / "plain")
    config = small_grid(server) | {"store": tmp_path / "store"}
    # Some file systems hold no socket.
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        (tmp_path / "sitecustomize.py").write_text(
            "import socket\ndef bind(*_): raise OSError\nsocket.socket.bind = bind"
        )
        plain.run(config, SCORES)
    forked.run(config, SCORES)
    assert [row["status"] for row in plain.table(SCORES)] == ["ok"] * 4
    assert forked.table(SCORES) == plain.table(SCORES)


@pytest.mark.exhaustive
def test_a_printed_command_can_be_read_and_run_again(study, server):
    judge = {"model": "lab:judge", "label": "Jo's $judge"}
    config = {"providers": [server.provider(retries=0)], "swap": {"judges": [judge], "repeats": 0}}
    server.respond = lambda request: error(503)
    printed = study.run(config, "swap/verdicts.csv", "--printshellcmds").output
    commands = re.findall(r"(?ms)^(?:Shell command: )?(\S+ -P -S .*?^}')$", printed)
    assert '\n  "function": "benchproof.swap.judge:judge_pairs",\n' in commands[1]
    assert '\n    "pairs": "results/study/swap/pairs.csv",\n' in commands[1]

    server.respond = lambda request: "WINNER: A"
    for command in commands[1:]:
        subprocess.run(["bash", "-c", command], cwd=study.folder, env={}, check=True)
    assert {(row["judge"], row["status"]) for row in study.table("swap/verdicts.csv")} == {
        ("Jo's $judge", "ok")
    }


def test_a_second_ctrl_c_leaves_no_job_behind(waiting_run):
    forks = running(waiting_run, "benchproof.runtime.fork_server")
    assert len(forks) > 1
    os.killpg(waiting_run.pid, signal.SIGINT)
    assert "Traceback" not in "".join(takewhile(lambda line: "Ctrl-C again" not in line, waiting_run.stdout))
    time.sleep(2)  # Two signals that a busy process has not yet seen are one.
    assert waiting_run.poll() is None
    os.killpg(waiting_run.pid, signal.SIGINT)
    # The output ends only when every process that could write to it has.
    waiting_run.communicate(timeout=60)
    assert waiting_run.returncode


def test_a_job_ends_when_its_launcher_is_killed(waiting_run):
    children = psutil.Process(waiting_run.pid).children(True)
    for launcher in [child for child in children if "-S" in child.cmdline()]:
        launcher.kill()
    assert "Error in rule draw_cell" in waiting_run.communicate(timeout=60)[0]
