"""The calls in flight and the dollars spent, shared by every job of every run that uses a store."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from enum import Enum, auto
from typing import Any

from benchproof.core.records import slug
from benchproof.files.locks import ProcessTurn, is_held, locked, shared_state
from benchproof.llm.calls import Call
from benchproof.llm.run import Run
from benchproof.llm.store import Store

SLOT_POLL_S = 0.01
MODEL_POLL_S = 0.05
SWEEP_EVERY_S = 1
# After a 429, a model's share of the slots doubles in this time.
RECOVERY_S = 10
# Under a budget, each reply from a model lets this many more of its calls fly at once.
SLOW_START = 3
ROUNDING_USD = 1e-9

Books = dict[str, Any]


class Admission(Enum):
    GRANTED = auto()
    OVER_BUDGET = auto()
    CALLED_OFF = auto()
    NO_SLOT = auto()
    NOT_YET = auto()


class Ledger:
    def __init__(self, run: Run, store: Store) -> None:
        self._run, self._store = run, store
        self._locks = store.root / "locks"
        self._job = f"job-{os.urandom(6).hex()}"
        self._turns = {name: ProcessTurn(self._locks / f"queue-{slug(name)}") for name in run.providers}

    def open(self, stack: ExitStack) -> None:
        """Hold a lock for as long as this job lives, by which others can tell that its calls still fly."""
        stack.enter_context(locked(self._locks / self._job))
        stack.callback((self._locks / self._job).unlink, missing_ok=True)

    def account(self) -> dict[str, float]:
        """This study's total, and the part of it presumed spent on calls whose bill never came."""
        with self._books() as books:
            return dict(_account(books, self._run.study))

    def admit(self, call: Call, called_off: Callable[[], object]) -> Admission:
        """Wait for a slot and reserve the expected cost.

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

    def settle(self, call: Call, cost_usd: float | None, answered: bool) -> None:
        """Free the slot. An unknown cost is taken to be what was reserved."""
        with self._books() as books:
            _settle(books, call.key, cost_usd, answered)

    def slow_down(self, call: Call, wait_s: float) -> None:
        """After a 429, fly no more of this model's calls than the server is taking."""
        model, now = call.model["model"], time.time()
        with self._books() as books:
            flying = sum(flight[0] == model for flight in books["flights"].values())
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
        run, model = self._run, call.model["model"]
        with self._books() as books:
            if call.key in books["flights"] or abs(time.time() - books["swept"]) > SWEEP_EVERY_S:
                self._sweep(books)
            flights = books["flights"].values()
            prefix = f"{call.provider}:"
            if (
                sum(f[0].startswith(prefix) for f in flights)
                >= run.providers[call.provider]["max_concurrency"]
            ):
                return Admission.NO_SLOT
            if model in books["eased"] and sum(f[0] == model for f in flights) >= self._limit(books, call):
                return Admission.NOT_YET
            replies, expected = books["costs"].get(f"{call.stage} {model}", (0, 0))
            if run.budget_usd is not None:
                room = run.budget_usd - _account(books, run.study)["spent"] + ROUNDING_USD
                # A model's first call may cost anything, so it needs some room; a free model needs none.
                if (expected or not replies) and room < max(expected, 2 * ROUNDING_USD):
                    return Admission.OVER_BUDGET
                ours = [f for f in flights if f[2] == run.study]
                alike = sum(f[:2] == [model, call.stage] for f in ours)
                crowded = (expected or not replies) and sum(f[3] for f in ours) + expected > room
                if crowded or alike > SLOW_START * replies:
                    return Admission.NOT_YET
            books["flights"][call.key] = [model, call.stage, run.study, expected, self._job]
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
        dead = {job for job in {f[4] for f in books["flights"].values()} if not is_held(self._locks / job)}
        for key in [key for key, flight in books["flights"].items() if flight[4] in dead]:
            reply = self._store.get(key)
            _settle(books, key, reply.cost_usd if reply else None, answered=reply is not None)
        for job in dead:
            (self._locks / job).unlink(missing_ok=True)

    def _books(self) -> AbstractContextManager[Books]:
        return shared_state(self._store.root / "ledger.json", self._from_records)

    def _from_records(self) -> Books:
        # flights: key -> [model, stage, study, dollars reserved, job]; costs: kind -> [replies, highest cost]
        books: Books = {"flights": {}, "accounts": {}, "costs": {}, "eased": {}, "swept": 0}
        for record in self._store.records():
            model = f"{record['provider']}:{record['request']['model']}"
            books["flights"][record["key"]] = [model, record["stage"], record["study"], 0, ""]
            _settle(books, record["key"], record["reply"]["cost_usd"], answered=True)
        return books


def _account(books: Books, study: str) -> dict[str, float]:
    account: dict[str, float] = books["accounts"].setdefault(study, {"spent": 0, "presumed": 0})
    return account


def _settle(books: Books, key: str, cost_usd: float | None, answered: bool) -> None:
    if key not in books["flights"]:  # The ledger was rebuilt meanwhile.
        return
    model, stage, study, reserved, _ = books["flights"].pop(key)
    account = _account(books, study)
    account["spent"] += reserved if cost_usd is None else cost_usd
    account["presumed"] += reserved if cost_usd is None else 0
    if answered:
        replies, highest = books["costs"].get(f"{stage} {model}", (0, 0))
        books["costs"][f"{stage} {model}"] = [replies + 1, max(highest, cost_usd or 0)]
