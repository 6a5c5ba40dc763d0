"""The calls in flight and the dollars spent, shared by every job of every run that uses a store."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, NamedTuple

from benchproof.core.records import slug
from benchproof.core.wording import dollars
from benchproof.files.locks import ProcessTurn, is_held, locked, shared_state
from benchproof.llm.backends import BACKENDS
from benchproof.llm.bills import Bill, Payer, Size, Spending
from benchproof.llm.calls import Call, Price, Reply
from benchproof.llm.run import Run
from benchproof.llm.store import Store, reply_in

SLOT_POLL_S = 0.01
MODEL_POLL_S = 0.05
SWEEP_EVERY_S = 1
# After a 429, a model's share of the slots doubles in this time.
RECOVERY_S = 10
# Under a budget, each reply from a model lets this many more of its calls fly at once.
SLOW_START = 3
ROUNDING_USD = 1e-9
MOST_UNPRICED = 3  # replies with no cost, since one may have lost its last line
NO_PRICE = "No reply of {} has reported a cost. Give it a `price`, and run the same command again."

Books = dict[str, Any]
# A flight is a list with these places, since the books are read many times a second.
MODEL, STAGE, STUDY, JOB, LIKELY, WORST, SIZE = range(7)
Admission = Literal["granted", "over_budget", "no_price", "no_slot", "not_yet"]


class Account(NamedTuple):
    """A study's dollars. The budget counts both."""

    known: float
    possible: float  # the worst case of the calls whose bill never came

    def sentence(self, budget_usd: float) -> str:
        spent = f"The study has spent {dollars(self.known)} of its budget of {dollars(budget_usd)}."
        more = f" The budget also counts {dollars(self.possible)} for calls whose cost was never reported."
        return spent + more * bool(self.possible)


class Ledger:
    def __init__(self, run: Run, store: Store, prices: Mapping[str, Price] | None = None) -> None:
        self._run, self._store = run, store
        self.prices = dict(prices or {})  # by model; they replace those in the books
        self._locks = store.root / "locks"
        self._job = f"job-{os.urandom(6).hex()}"
        self._turns = {name: ProcessTurn(self._locks / f"queue-{slug(name)}") for name in run.providers}

    def open(self, stack: ExitStack) -> None:
        """Hold a lock for as long as this job lives, by which others can tell that its calls still fly."""
        stack.enter_context(locked(self._locks / self._job))
        stack.callback((self._locks / self._job).unlink, missing_ok=True)

    def account(self) -> Account:
        with self._books() as books:
            self._sweep(books)
            return _account(books, self._run.study)

    def payer(self, call: Call) -> Payer:
        return Payer(call.model_name, call.stage, self._run.study)

    def standing(self, call: Call) -> tuple[int, int]:
        """How many replies this model has given in this stage of the study, and how many it owes."""
        with self._books() as books:
            self._sweep(books)
            return _spending(books, payer := self.payer(call)).replies, _in_flight(books, payer)

    def admit(self, call: Call, obstacle: Callable[[Call], Reply | None]) -> Reply | None:
        """Wait for a slot and for room in the budget. If it returns a gap, the call is not to be made.

        Only the head of each queue polls. A model that must wait does so outside its provider's queue.
        """
        if gap := obstacle(call):
            return gap
        if (admission := self._wait_for_slot(call)) == "not_yet":
            with locked(self._locks / f"queue-{slug(call.model_name)}"):
                while not (gap := obstacle(call)) and (admission := self._wait_for_slot(call)) == "not_yet":
                    time.sleep(MODEL_POLL_S)
        if admission == "no_price":
            return Reply("over_budget", cure=NO_PRICE.format(call.model["label"]))
        return Reply("over_budget") if admission == "over_budget" else gap

    def settle(self, call: Call, bill: Bill | None) -> None:
        """Free the slot. A try that was surely free has no bill."""
        with self._books() as books:
            # The flight is gone if the books were rebuilt meanwhile.
            if books["flights"].pop(call.key, None) and bill:
                _enter(books, self.payer(call), bill)

    def slow_down(self, call: Call, wait_s: float) -> None:
        """After a 429, fly no more of this model's calls than the server is taking."""
        model, now = call.model_name, time.time()
        with self._books() as books:
            flying = sum(flight[MODEL] == model for flight in books["flights"].values())
            paused_until = books["eased"].get(model, {}).get("paused_until", 0)
            books["eased"][model] = {
                "limit": max(1, flying, self._limit(books, call) // 2),
                "since": now,
                "paused_until": max(paused_until, now + wait_s),
            }

    def _wait_for_slot(self, call: Call) -> Admission:
        # Served job by job, the first jobs end early and make way. Interleaved, they would all end together.
        with self._turns[call.provider].take():
            while (admission := self._try(call)) == "no_slot":
                time.sleep(SLOT_POLL_S)
        return admission

    def _try(self, call: Call) -> Admission:
        model, budget_usd = call.model_name, self._run.budget_usd
        provider = self._run.providers[call.provider]
        slots, prefix = provider["max_concurrency"], f"{call.provider}:"
        with self._books() as books:
            if call.key in books["flights"] or abs(time.time() - books["swept"]) > SWEEP_EVERY_S:
                self._sweep(books)
            flying = [flight[MODEL] for flight in books["flights"].values()]
            if sum(each.startswith(prefix) for each in flying) >= slots:
                return "no_slot"
            if flying.count(model) >= self._limit(books, call):
                return "not_yet"
            flight = [*self.payer(call), self._job, 0, 0, Size.of(call.identity["request"])]
            may_bill = bool(provider["api_key_env"])
            admission = "granted" if budget_usd is None else _reserve(books, flight, budget_usd, may_bill)
            if admission == "granted":
                books["flights"][call.key] = flight
            return admission

    def _limit(self, books: Books, call: Call) -> int:
        most = self._run.providers[call.provider]["max_concurrency"]
        if not (eased := books["eased"].get(call.model_name)):
            return most
        if time.time() < eased["paused_until"]:
            return 0
        doublings = (time.time() - max(eased["since"], eased["paused_until"])) / RECOVERY_S
        return min(most, round(eased["limit"] * 2 ** min(max(doublings, 0), 16)))

    def _sweep(self, books: Books) -> None:
        """Settle the calls of jobs that were killed."""
        books["swept"] = time.time()
        dead = {job for job in {f[JOB] for f in books["flights"].values()} if not is_held(self._locks / job)}
        for key, flight in [each for each in books["flights"].items() if each[1][JOB] in dead]:
            payer, reply, size = Payer(*flight[:JOB]), self._store.get(key), Size(*flight[SIZE])
            if reply and reply.status != "rejected":
                bill = Bill.of(reply, size)
            else:
                bill, price = Bill(size), books["prices"].get(payer.model)
                self._store.put_broken(key, payer, bill, price, "its job was killed", text="")
            _enter(books, payer, bill)
            del books["flights"][key]
        for job in dead:
            (self._locks / job).unlink(missing_ok=True)

    @contextmanager
    def _books(self) -> Iterator[Books]:
        with shared_state(self._store.root / "ledger.json", dict) as books:
            if "tabs" not in books:
                self._rebuild(books)
            books["prices"] |= self.prices
            yield books

    def _rebuild(self, books: Books) -> None:
        """From the records. The first release's books also knew what it presumed for lost calls."""
        presumed = {study: account["presumed"] for study, account in books.get("accounts", {}).items()}
        books.clear()
        books |= {"flights": {}, "tabs": {}, "prices": {}, "eased": {}, "swept": 0, "presumed": presumed}
        for record in self._store.records():
            if record["provider"] not in BACKENDS:
                model = f"{record['provider']}:{record['request']['model']}"
                bill = Bill.of(reply_in(record), Size.of(record["request"]))
                _enter(books, Payer(model, record["stage"], record["study"]), bill)
        for record in (record for tries in self._store.broken().values() for record in tries.values()):
            _enter(books, Payer(record["model"], record["stage"], record["study"]), Bill.load(record["bill"]))
            books["prices"] |= {record["model"]: record["price"]} if record["price"] else {}


def _reserve(books: Books, flight: list[Any], budget_usd: float, may_bill: bool) -> Admission:
    """Calls fly together only if their worst cases fit, so the cap is passed by at most one of each model."""
    payer = Payer(*flight[:JOB])
    spending, price = _spending(books, payer), books["prices"].get(payer.model)
    if may_bill and not price and spending.replies >= MOST_UNPRICED and spending.dearest is None:
        return "no_price"
    flight[LIKELY], flight[WORST] = spending.likely(price) or 0, spending.worst(flight[SIZE], price)
    if flight[WORST]:  # A free model needs no room.
        room = budget_usd - sum(_account(books, payer.study)) + ROUNDING_USD
        if room < max(flight[LIKELY], 2 * ROUNDING_USD):
            return "over_budget"
        ours = [other for other in books["flights"].values() if other[STUDY] == payer.study]
        cost = WORST if any(other[MODEL] == payer.model for other in ours) else LIKELY
        if sum(each[cost] for each in ours) + flight[cost] > room:
            return "not_yet"
    return "not_yet" if _in_flight(books, payer) > SLOW_START * spending.replies else "granted"


def _in_flight(books: Books, payer: Payer) -> int:
    return sum(tuple(flight[:JOB]) == payer for flight in books["flights"].values())


def _spending(books: Books, payer: Payer) -> Spending:
    return Spending(**books["tabs"].get(payer.study, {}).get(payer.model, {}).get(payer.stage, {}))


def _enter(books: Books, payer: Payer, bill: Bill) -> None:
    spending = _spending(books, payer)
    spending.add(bill)
    books["tabs"].setdefault(payer.study, {}).setdefault(payer.model, {})[payer.stage] = vars(spending)


def _account(books: Books, study: str) -> Account:
    known, possible = 0.0, books["presumed"].get(study, 0)
    for model, stages in books["tabs"].get(study, {}).items():
        for spending in (Spending(**saved) for saved in stages.values()):
            known += spending.known(price := books["prices"].get(model))
            possible += spending.possible(price)
    return Account(known, possible)
