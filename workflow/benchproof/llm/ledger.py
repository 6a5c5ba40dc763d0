"""The calls in flight and the dollars spent, shared by every job of every run that uses a store."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from enum import Enum, auto
from typing import Any, NamedTuple

from benchproof.core.records import slug
from benchproof.core.wording import dollars
from benchproof.files.locks import ProcessTurn, is_held, locked, shared_state
from benchproof.llm.backends import BACKENDS
from benchproof.llm.bills import Bill, Size, Tab
from benchproof.llm.calls import Call, Price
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

Books = dict[str, Any]
# A flight is a list with these places, since the books are read many times a second.
MODEL, STAGE, STUDY, JOB, LIKELY, WORST, SIZE = range(7)


class Admission(Enum):
    GRANTED = auto()
    OVER_BUDGET = auto()
    CALLED_OFF = auto()
    NO_SLOT = auto()
    NOT_YET = auto()


class Account(NamedTuple):
    """A study's dollars. The budget counts both."""

    known: float
    possible: float  # the worst case of the calls whose bill never came

    def sentence(self, budget_usd: float) -> str:
        spent = f"The study has spent {dollars(self.known)} of its {dollars(budget_usd)}."
        more = f" Calls whose bill never came may have cost {dollars(self.possible)} more, which counts too."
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

    def standing(self, call: Call) -> tuple[int, int]:
        """How many replies this model has given in this stage of the study, and how many it owes."""
        kind = [call.model["model"], call.stage, self._run.study]
        with self._books() as books:
            self._sweep(books)
            return _tab(books, *kind).replies, sum(f[:JOB] == kind for f in books["flights"].values())

    def admit(self, call: Call, called_off: Callable[[], object]) -> Admission:
        """Wait for a slot and for room in the budget.

        Only the head of each queue polls. A model that must wait does so outside its provider's queue.
        """
        if called_off():
            return Admission.CALLED_OFF
        if (admission := self._wait_for_slot(call)) is not Admission.NOT_YET:
            return admission
        with locked(self._locks / f"queue-{slug(call.model['model'])}"):
            while not called_off():
                if (admission := self._wait_for_slot(call)) is not Admission.NOT_YET:
                    return admission
                time.sleep(MODEL_POLL_S)
        return Admission.CALLED_OFF

    def settle(self, call: Call, bill: Bill | None) -> None:
        """Free the slot. A try that was surely free has no bill."""
        with self._books() as books:
            # The flight is gone if the books were rebuilt meanwhile.
            if (flight := books["flights"].pop(call.key, None)) and bill:
                _enter(books, flight[MODEL], flight[STAGE], flight[STUDY], bill)

    def slow_down(self, call: Call, wait_s: float) -> None:
        """After a 429, fly no more of this model's calls than the server is taking."""
        model, now = call.model["model"], time.time()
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
            while (admission := self._try(call)) is Admission.NO_SLOT:
                time.sleep(SLOT_POLL_S)
        return admission

    def _try(self, call: Call) -> Admission:
        run, model, prefix = self._run, call.model["model"], f"{call.provider}:"
        with self._books() as books:
            if call.key in books["flights"] or abs(time.time() - books["swept"]) > SWEEP_EVERY_S:
                self._sweep(books)
            flying = [flight[MODEL] for flight in books["flights"].values()]
            if (
                sum(each.startswith(prefix) for each in flying)
                >= run.providers[call.provider]["max_concurrency"]
            ):
                return Admission.NO_SLOT
            if model in books["eased"] and flying.count(model) >= self._limit(books, call):
                return Admission.NOT_YET
            flight: list[Any] = [
                model,
                call.stage,
                run.study,
                self._job,
                0,
                0,
                Size.of(call.identity["request"]),
            ]
            if run.budget_usd is not None and (refusal := _reserve(books, flight, run.budget_usd)):
                return refusal
            books["flights"][call.key] = flight
            return Admission.GRANTED

    def _limit(self, books: Books, call: Call) -> int:
        most = self._run.providers[call.provider]["max_concurrency"]
        if not (eased := books["eased"].get(call.model["model"])):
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
            model, stage, study = flight[:JOB]
            reply, size = self._store.get(key), Size(*flight[SIZE])
            if reply and reply.status != "rejected":
                bill = Bill.of(reply, size)
            else:
                bill, price = Bill(size), books["prices"].get(model)
                self._store.put_broken(key, model, stage, study, bill, price, "its job was killed")
            _enter(books, model, stage, study, bill)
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
                _enter(books, model, record["stage"], record["study"], bill)
        for record in (record for tries in self._store.broken().values() for record in tries.values()):
            _enter(books, record["model"], record["stage"], record["study"], Bill.load(record["bill"]))
            books["prices"] |= {record["model"]: record["price"]} if record["price"] else {}


def _reserve(books: Books, flight: list[Any], budget_usd: float) -> Admission | None:
    """Calls fly together only if their worst cases fit, so the cap is passed by at most one of each model."""
    tab, price = _tab(books, *flight[:JOB]), books["prices"].get(flight[MODEL])
    likely, worst = tab.likely(price) or 0, tab.worst(flight[SIZE], price)
    ours = [other for other in books["flights"].values() if other[STUDY] == flight[STUDY]]
    if worst:  # A free model needs no room.
        room = budget_usd - sum(_account(books, flight[STUDY])) + ROUNDING_USD
        if room < max(likely, 2 * ROUNDING_USD):
            return Admission.OVER_BUDGET
        is_alone = all(other[MODEL] != flight[MODEL] for other in ours)
        if (
            sum(other[LIKELY if is_alone else WORST] for other in ours) + (likely if is_alone else worst)
            > room
        ):
            return Admission.NOT_YET
    if sum(other[:JOB] == flight[:JOB] for other in ours) > SLOW_START * tab.replies:
        return Admission.NOT_YET
    flight[LIKELY], flight[WORST] = likely, worst
    return None


def _tab(books: Books, model: str, stage: str, study: str) -> Tab:
    return Tab(**books["tabs"].get(study, {}).get(model, {}).get(stage, {}))


def _enter(books: Books, model: str, stage: str, study: str, bill: Bill) -> None:
    tab = _tab(books, model, stage, study)
    tab.add(bill)
    books["tabs"].setdefault(study, {}).setdefault(model, {})[stage] = vars(tab)


def _account(books: Books, study: str) -> Account:
    tabs = [
        (Tab(**tab), books["prices"].get(model))
        for model, stages in books["tabs"].get(study, {}).items()
        for tab in stages.values()
    ]
    possible = sum(tab.possible(price) for tab, price in tabs) + books["presumed"].get(study, 0)
    return Account(sum(tab.known(price) for tab, price in tabs), possible)
