"""See a paid call through: admission, retries, and saving the reply before its slot is freed."""

import logging
import random
import time
from dataclasses import replace

from benchproof.core.errors import IncompleteError, StudyError
from benchproof.llm.calls import Call, Reply
from benchproof.llm.chat import api_key, complete
from benchproof.llm.faults import Action, FaultError
from benchproof.llm.health import Health
from benchproof.llm.ledger import Admission, Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store

FIRST_BACKOFF_S = 0.5
LONGEST_BACKOFF_S = 30
# A server that asks for a longer wait is left for a later run.
LONGEST_WAIT_S = 300
WAKE_EVERY_S = 0.5

log = logging.getLogger(__name__)


class Remote:
    def __init__(self, run: Run, store: Store, ledger: Ledger) -> None:
        self._run, self._store, self._ledger, self._health = run, store, ledger, Health(run)
        with run.state() as state:
            self._prices = state.get("prices", {})

    def ask(self, call: Call) -> Reply:
        provider = self._run.providers[call.provider]
        api_key(provider)
        for retry in range(provider["retries"] + 1):
            started = time.time()
            try:
                return self._once(call)
            except FaultError as fault:
                log.info("%s, call %s: %s", call.model["model"], call.key[:12], fault.detail)
                gap = Reply("unavailable", detail=fault.detail)
                if not self._worth_retrying(call, fault, started) or retry == provider["retries"]:
                    break
                backoff = min(LONGEST_BACKOFF_S, FIRST_BACKOFF_S * 2**retry) * random.uniform(0.5, 1)
                wake = time.monotonic() + fault.wait_s + backoff
            while (left := wake - time.monotonic()) > 0 and not self._health.obstacle(call):
                time.sleep(min(left, WAKE_EVERY_S))
        return gap

    def _once(self, call: Call) -> Reply:
        admission = self._ledger.admit(call, lambda: self._health.obstacle(call))
        if admission is Admission.OVER_BUDGET:
            return Reply("over_budget")
        if admission is Admission.CALLED_OFF:
            return self._health.obstacle(call) or Reply("not_asked")
        if obstacle := self._health.obstacle(call):
            self._ledger.settle(call, 0, answered=False)
            return obstacle
        try:
            reply = complete(self._run.providers[call.provider], call)
        except FaultError as fault:
            self._stop_if_fatal(call, fault)
            self._ledger.settle(call, fault.cost_usd, answered=False)
            raise
        price = call.model.get("price") or self._prices.get(call.model["model"])
        reply = replace(reply, cost_usd=reply.cost_at(price))
        try:
            self._store.put(call, reply, self._run.study)
        except OSError:
            self._health.stop()  # Before the slot is free: the next reply could not be saved either.
            raise
        finally:
            self._ledger.settle(call, reply.cost_usd, answered=bool(reply.text or reply.cost_usd))
        self._health.note_answer(call, reply)
        return reply

    def _stop_if_fatal(self, call: Call, fault: FaultError) -> None:
        key = self._run.providers[call.provider]["api_key_env"] or "the provider's api_key_env"
        advice = {
            Action.STOP_FOR_KEY: f"Check {key}, and what that key is allowed to do",
            Action.STOP_FOR_CREDIT: "Add credit or raise the key's limit",
        }.get(fault.action)
        if advice and self._health.stop():
            self._ledger.settle(call, 0, answered=False)
            raise (StudyError if fault.action is Action.STOP_FOR_KEY else IncompleteError)(
                f"{call.provider} refused a call to {call.model_id} ({fault.detail}). {advice}, "
                "then run the same command again. The replies stored so far will not be paid for twice."
            )

    def _worth_retrying(self, call: Call, fault: FaultError, started: float) -> bool:
        if fault.action in {Action.STOP_FOR_KEY, Action.STOP_FOR_CREDIT}:
            return False
        drop = fault.action is Action.DROP_MODEL or fault.wait_s > LONGEST_WAIT_S
        self._health.note_fault(call, fault, started + min(fault.wait_s, LONGEST_WAIT_S), drop)
        if fault.action is Action.SLOW_DOWN and not drop:
            self._ledger.slow_down(call, fault.wait_s)
        return not drop and fault.action is not Action.LEAVE
