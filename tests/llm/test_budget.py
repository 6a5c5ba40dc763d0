"""The cap holds whatever the server does. Each test counts what the server would have billed."""

import json
import random
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest

from benchproof.llm.client import Client
from benchproof.llm.health import start_progress
from benchproof.llm.ledger import Ledger
from benchproof.llm.store import Store
from benchproof.runtime.spending.guards import missing_store, warn_of_new_addresses
from benchproof.runtime.spending.receipts import gap_sentences
from support.calls import calls, costs_of
from support.server import Raw, delta, error, event, stream

# The test server's 10 + 90 tokens then cost a cent.
PRICE = {"input": 100, "output": 100}
NO_BILL = {
    "timed out": Raw([1.0]),
    "cut": Raw([delta("<svg")]),
    "cut while thinking": Raw([b": thinking\n\n"]),
    "hung up": Raw([], status=None),
    "error in mid-stream": Raw([delta("<svg"), event({"error": {"code": 502, "message": "lost"}})]),
    "gateway time-out": error(504),
}


def account(client):
    return Ledger(client.run, Store(client.run.store)).account()


def ask_all(client, asked):
    with client:
        return client.map(client.ask, asked)


@pytest.mark.parametrize("settings", [{}, {"price": PRICE}, {"price": PRICE, "max_tokens": 99}])
@pytest.mark.parametrize("fault", NO_BILL)
def test_first_calls_with_no_bill_count_at_their_worst(connect, server, fault, settings):
    server.script(NO_BILL[fault])
    for _ in range(2):
        ask_all(connect(budget_usd=0.03, timeout_s=0.1, retries=8), calls(20, **settings))
    assert 1 <= len(server.requests) <= (3 if "max_tokens" in settings else 1)


def test_a_refused_connection_costs_nothing(connect, server):
    server.__exit__()
    ask_all(client := connect(budget_usd=0.03, retries=0), calls(3))
    assert account(client) == (0, 0)


def test_known_and_possible_spending_are_kept_apart(connect, server):
    server.script(NO_BILL["cut"], NO_BILL["cut"], stream("fine", cost=None))
    ask_all(client := connect(budget_usd=5, max_concurrency=1), calls(4, price=PRICE, max_tokens=999))
    (row,) = costs_of(client).tables["costs"].to_dicts()
    # A try may have taken the 1 token of its prompt and given all 999.
    expected = pytest.approx((4 * 0.01, 2 * 1000 * 100 / 1e6))
    assert (row["cost_usd"], row["possible_extra_usd"]) == expected
    assert row["broken_tries"] == 2
    assert account(client) == expected
    Path("store/ledger.json").unlink()
    assert account(client) == expected
    assert {json.loads(path.read_text())["text"] for path in Path("store/broken").iterdir()} == {"<svg"}


def test_thinking_that_only_the_total_shows_is_counted(connect, server):
    server.script(
        stream("fine", cost=None, usage={"prompt_tokens": 10, "completion_tokens": 90, "total_tokens": 2100})
    )
    ask_all(client := connect(budget_usd=1.26), calls(30, price=PRICE))
    assert len(server.requests) == 6
    assert costs_of(client).tables["costs"].select("cost_usd", "output_tokens").row(0) == pytest.approx(
        (1.26, 6 * 2090)
    )


def test_a_price_added_after_a_pilot_counts_the_pilot_too(connect, server, capsys):
    server.script(stream("fine", cost=None))
    ask_all(connect(budget_usd=0.05), calls(3))
    assert capsys.readouterr().err.count("Give it a `price`") == 1
    ask_all(client := connect(budget_usd=0.05), calls(31, price=PRICE))
    assert len(server.requests) == 5
    assert costs_of(client).tables["costs"]["cost_usd"].item() == pytest.approx(0.05)


def test_a_server_that_takes_a_key_and_reports_no_cost_needs_a_price(connect, server, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "sk-0123456789")
    server.script(stream("fine", cost=None))
    for _ in range(2):
        ask_all(client := connect(budget_usd=5, api_key_env="LAB_KEY", max_concurrency=1), calls(30))
    assert len(server.requests) == 3
    (gap,) = gap_sentences(client.receipts())
    assert gap.startswith("The budget stopped 27 calls. No reply of ")
    ask_all(connect(budget_usd=5, api_key_env="LAB_KEY"), calls(30, price={"input": 0, "output": 0}))
    assert len(server.requests) == 30


def test_a_reply_with_no_usage_counts_at_its_worst(connect, server):
    server.script(stream("fine", cost=None, usage={}))
    ask_all(client := connect(budget_usd=0.05), calls(30, price=PRICE, max_tokens=99))
    assert len(server.requests) == 5
    assert costs_of(client).tables["costs"].select("cost_usd", "possible_extra_usd").row(0) == (
        None,
        pytest.approx(0.05),
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_costs_and_faults_passes_the_cap_by_at_most_a_call_of_each_model(connect, server, seed):
    dice, billed = random.Random(seed), []

    def respond(request):
        # Cheap replies come first, to lull whatever goes by the costs so far.
        tokens = dice.randint(1, 999 if request.number > 12 else 20)
        billed.append((1 + tokens) * 100 / 1e6)
        time.sleep(0.01)
        whole = stream("fine", cost=None, usage={"prompt_tokens": 1, "total_tokens": 1 + tokens})
        return dice.choice([whole] * 8 + [NO_BILL["cut"], NO_BILL["hung up"]])

    server.respond = respond
    asked = [call for model in "ab" for call in calls(60, model, price=PRICE, max_tokens=999)]
    ask_all(connect(budget_usd=2, max_concurrency=64), asked)
    assert 0.5 < sum(billed) <= 2 + 2 * 0.1


def test_a_budget_of_nothing_allows_only_what_is_free(connect, server):
    asked = calls(1) + calls(1, "free", price={"input": 0, "output": 0})
    assert [reply.status for reply in ask_all(connect(budget_usd=0), asked)] == ["over_budget", "ok"]


@pytest.mark.parametrize(
    "books", ["{broken", json.dumps({"accounts": {"study": {"spent": 0.08, "presumed": 0}}})]
)
def test_the_budget_outlives_a_lost_ledger_or_the_first_releases(connect, server, books):
    ask_all(connect(budget_usd=0.1), calls(8))
    Path("store/ledger.json").write_text(books)
    replies = ask_all(connect(budget_usd=0.1), calls(30))
    assert sum(reply.status == "over_budget" for reply in replies) == 20
    assert len(server.requests) == 10


@pytest.mark.parametrize("host", [{}, {"host": "another node"}])
def test_only_calls_in_flight_finish_once_snakemake_is_dead(connect, server, snakemake, host):
    server.respond = lambda request: (request.number == 4 and snakemake.close()) or "fine"
    run = replace(connect(max_concurrency=2).run, **host)
    with pytest.raises(SystemExit):
        ask_all(Client(run, lambda: start_progress(run, 0)), calls(50))
    assert len(Store(run.store).keys()) == len(server.requests) <= 5 + 2


def test_a_node_that_shares_no_locks_goes_on(connect, snakemake):
    run = replace(connect().run, host="another node")
    snakemake.close()
    assert {reply.status for reply in ask_all(Client(run, lambda: start_progress(run, 0)), calls(3))} == {
        "ok"
    }


def test_a_missing_store_is_noticed_but_a_few_deleted_records_are_not(connect):
    ask_all(client := connect(), calls(10))
    costs_of(client)
    for call in calls(3):
        Store(client.run.store).find(call.key).unlink()
    assert missing_store(client.run) is None
    shutil.move("store", "elsewhere")
    assert "lacks 10 of the 10 replies" in missing_store(client.run)


@pytest.mark.parametrize("stored_by_the_release", [False, True])
def test_a_new_address_is_a_warning_and_keeps_the_keys(connect, server, capsys, stored_by_the_release):
    ask_all(client := connect(), calls(2))
    if stored_by_the_release:
        Path("store/addresses.json").unlink()
        ask_all(connect(), calls(2))
    warn_of_new_addresses(client.run, ["lab:one"])
    assert not capsys.readouterr().err
    ask_all(client := connect(base_url=f"{server.url}/other"), calls(2))
    warn_of_new_addresses(client.run, ["lab:one"])
    assert f"replies from {server.url} are stored" in capsys.readouterr().err
    assert len(server.requests) == 2


def test_what_a_run_has_spent_includes_the_tries_that_failed(connect, server):
    replies = iter([stream("half", finish="error", cost=0.25), stream("whole", cost=0.5)])
    server.respond = lambda request: next(replies)
    client = connect()
    assert [client.ask(call).text for call in calls(1)] == ["whole"]
    assert client.run.read_state()["progress"]["cost_usd"] == 0.75
