"""What happens to money and replies when a run meets a cap, a fault or a kill."""

import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
import yaml

from support.faults import PASSING
from support.server import error, plausible, stream
from support.study import ROOT, Study, benchproof, small_grid

SCORES = "grid/scores.csv"
BENCHPROOF_RUN = [
    sys.executable,
    "-m",
    "benchproof.cli",
    "run",
    "study.yaml",
    "--",
    f"results/study/{SCORES}",
]
IMAGES = {"architecture": {"input_modalities": ["text", "image"]}}


def statuses(study):
    return Counter(row["status"] for row in study.table(SCORES))


def slowly(seconds, respond=plausible):
    return lambda request: time.sleep(seconds) or respond(request)


def test_a_cap_holds_with_128_slots_and_raising_it_pays_for_nothing_twice(study, server):
    server.respond = slowly(0.2)
    config = small_grid(server, provider={"max_concurrency": 128}, models=["lab:a", "lab:b"], samples=20)
    assert "Raise budget_usd" in study.run(config | {"budget_usd": 1.5}, SCORES).output
    assert 140 <= len(server.requests) <= 150

    assert "INCOMPLETE" not in study.run(config | {"budget_usd": 5}, SCORES, "costs.csv").output
    assert statuses(study) == {"ok": 160}
    assert len(server.requests) == 480
    assert sum(float(row["cost_usd"]) for row in study.table("costs.csv")) == pytest.approx(4.8)


@pytest.mark.slow
def test_two_runs_share_a_store_and_its_slots(tmp_path, server):
    server.respond = slowly(0.1)
    config = small_grid(server, provider={"max_concurrency": 5}, samples=8) | {"store": tmp_path / "store"}
    studies = [Study(tmp_path / name) for name in ("first", "second")]
    for process in [study.start(config, SCORES) for study in studies]:
        assert "Complete log" in process.communicate()[0]
    assert studies[0].table(SCORES) == studies[1].table(SCORES)
    assert len(server.requests) == 96
    assert server.most_flying == 5


def test_faults_and_kills_lose_only_the_calls_in_flight(study, server):
    dice, answered, kill_now = random.Random(1), [], threading.Event()

    def respond(request):
        if dice.random() < 0.2:
            return dice.choice(list(PASSING.values()))
        answered.append(request)
        if len(answered) in {15, 50, 90}:
            kill_now.set()
        return plausible(request)

    server.respond = slowly(0.05, respond)
    config = small_grid(server, provider={"max_concurrency": 4}, samples=12) | {"budget_usd": 10}
    for _ in range(3):
        kill_now.clear()
        process = study.start(config, SCORES, start_new_session=True)
        assert kill_now.wait(120)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        study.run(config, "--unlock")
    study.run(config, SCORES)
    assert statuses(study) == {"ok": 48}
    assert {row["attempts"] for row in study.table(SCORES)} == {"1"}
    assert 144 <= len(answered) <= 144 + 3 * 4


def test_an_outage_is_a_gap_that_a_later_run_fills(study, server):
    server.respond = lambda request: error(503) if request.model == "down" else plausible(request)
    config = small_grid(server, provider={"retries": 1}, models=["lab:up", "lab:down"])
    ran = study.run(config)
    assert "down left 4 calls unanswered (HTTP 503" in ran.output
    assert statuses(study) == {"ok": 4, "unavailable": 4}
    assert {row["attempts"] for row in study.table(SCORES) if row["model"] == "down"} == {"0"}

    server.respond = plausible
    server.take()
    study.run(config, SCORES)
    assert statuses(study) == {"ok": 8}
    assert len(server.take()) == 12
    assert "Nothing to be done" in study.run(config, SCORES).output


def test_spent_credit_stops_the_run_with_one_message(study, server):
    server.respond = lambda request: plausible(request) if request.number < 6 else error(402, "No credit")
    ran = study.run(small_grid(server, provider={"max_concurrency": 2}, samples=10), SCORES, fails=True)
    assert ran.output.count("No credit") == 1
    assert "Traceback" not in ran.output
    assert len(server.requests) <= 8


def test_the_paper_study_without_a_key_says_what_to_set(study):
    config = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    assert study.run(config, fails=True).output.count("Set OPENROUTER_API_KEY") == 1


def test_wrong_models_and_keys_are_caught_before_any_call(study, server):
    blind = {"architecture": {"input_modalities": ["text"]}}
    listed = [{"id": "one-v2"}, {"id": "judge", **blind}, {"id": "extractor", **IMAGES}]
    server.pages = {"/v1/models": {"data": listed}, "/v1/key": error(401)}
    config = small_grid(server, provider={"dialect": "openrouter", "api_key_env": "LAB_API_KEY"})
    output = study.run(config, SCORES, env={"LAB_API_KEY": "wrong"}, fails=True).output
    for problem in ("no model one. Did you mean one-v2?", "judge takes no images", "the key in LAB_API_KEY"):
        assert output.count(problem) == 1
    assert not server.requests


def test_the_plan_counts_and_prices_what_is_left_without_a_call(study, server):
    priced = {"id": "one", "pricing": {"prompt": "0", "completion": "0.00001"}}
    server.pages = {"/v1/models": {"data": [priced, {"id": "judge"}, {"id": "extractor"}]}}
    config = small_grid(server)

    def plan():
        output = study.run(config, "plan").output
        return output, {
            r["stage"]: (r["stored"], r["to_make"], r["cost_usd"]) for r in study.table("plan.csv")
        }

    output, planned = plan()
    assert planned == {
        "grid_draw": ("0", "4", "0.24"),
        "grid_judge": ("0", "4", ""),
        "grid_extract": ("0", "4", ""),
    }
    assert "about $0.24, plus 8 calls of unknown cost" in output
    assert not server.requests

    study.run(config, SCORES)
    config["grid"]["samples"] = 3
    assert set(plan()[1].values()) == {("4", "8", "0.08")}
    assert len(server.requests) == 12


def test_a_change_of_serving_provider_is_a_warning(study, server):
    server.respond = lambda request: stream(plausible(request), provider="AB"[request.number == 1])
    output = study.run(small_grid(server), SCORES).output
    assert "The provider that served one changed within the study: A (3) and B (1)" in output


@pytest.mark.exhaustive
def test_a_disk_that_takes_no_more_stops_the_run_and_says_so(study, server):
    server.respond = lambda request: plausible(request) + " " * 600_000
    config = small_grid(server, provider={"max_concurrency": 1}, samples=5)

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    assert study.run(config, SCORES, preexec_fn=cap_files, fails=True).output.count("The disk is full") == 1
    assert len(server.requests) == 1
    study.run(config, SCORES)
    assert statuses(study) == {"ok": 20}


@pytest.mark.exhaustive
def test_a_judge_is_tried_first_and_the_study_replays_with_its_possible_costs(study, server):
    def respond(request):
        if request.number == 0:
            return PASSING["cut stream"]
        if "temperature" in request.body and request.stage != "draw":
            return error(400, "Unsupported value", param="temperature")
        return plausible(request)

    server.respond = respond
    config = small_grid(server, samples=10, judges=[{"model": "lab:judge", "temperature": 0.5}])
    assert "Change or remove `temperature` for judge" in study.run(config, SCORES).output
    assert statuses(study)["not_asked"] == 34

    config["grid"]["judges"] = ["lab:judge"]
    study.run(config, "archive")
    assert statuses(study) == {"ok": 40}
    assert sum(request.stage == "draw" for request in server.take()) == 41
    costs = {row["stage"]: row for row in study.table("costs.csv")}
    assert (costs["grid_draw"]["cost_usd"], costs["grid_draw"]["possible_extra_usd"]) == ("0.4", "0.02")
    assert costs["grid_judge"]["settings_left_out"] == "temperature"
    assert "byte-identical" in benchproof(study.folder, "replay", study.results / "archive.zip").output


@pytest.mark.exhaustive
def test_a_signal_to_snakemake_alone_or_a_moved_store_costs_nothing(study, server):
    config, stop_now = small_grid(server, provider={"max_concurrency": 2}, samples=20), threading.Event()
    server.respond = lambda request: stop_now.set() or time.sleep(0.5) or plausible(request)
    for number in (signal.SIGKILL, signal.SIGTERM):
        stop_now.clear()
        process = study.start(config, SCORES, "--nolock")
        assert stop_now.wait(120)
        process.send_signal(number)
        process.communicate()  # The jobs share its output, so this waits for them too.
        assert len(server.take()) <= 2 + 2

    (study.folder / "resources/responses").rename(study.folder / "moved")
    assert "set `store` in the config" in study.run(config, SCORES, fails=True).output
    assert not server.take()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_call_starts_once_the_command_is_killed(study, server, number):
    config, stop_now = small_grid(server, provider={"max_concurrency": 2}, samples=20), threading.Event()
    server.respond = lambda request: stop_now.set() or time.sleep(0.5) or plausible(request)
    study.command(config)  # This writes study.yaml.
    with subprocess.Popen(BENCHPROOF_RUN, cwd=study.folder, stdout=subprocess.PIPE) as process:
        assert stop_now.wait(120)
        process.send_signal(number)
        process.communicate()  # Snakemake shares its output, so this waits for that too.
    assert len(server.take()) <= 2 + 2


@pytest.mark.parametrize("through", ["snakemake", "benchproof"])
def test_ctrl_c_stores_the_replies_in_flight_so_that_none_is_paid_for_twice(study, server, through):
    config, stop_now = small_grid(server, provider={"max_concurrency": 2}, samples=3), threading.Event()
    server.respond = lambda request: stop_now.set() or time.sleep(2) or plausible(request)
    command = study.command(config, SCORES)
    command = BENCHPROOF_RUN if through == "benchproof" else command
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=study.folder, start_new_session=True, **pipes) as process:
        assert stop_now.wait(120)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate()[0]
    assert process.returncode
    assert len(server.requests) <= 2 + 2

    server.respond = plausible
    study.run(config, SCORES)
    assert statuses(study) == {"ok": 12}
    assert sum(request.stage == "draw" for request in server.requests) == 12
