"""See a paid call through: admission, retries, and saving the reply before its slot is freed."""

import logging
import random
import time
from contextlib import ExitStack
from dataclasses import replace

from benchproof.core.errors import IncompleteError, StudyError
from benchproof.llm.bills import Bill, Size
from benchproof.llm.calls import Call, Reply
from benchproof.llm.chat import complete
from benchproof.llm.faults import BLIND, CONTEXT_FULL, THIS_PROMPT, Action, FaultError
from benchproof.llm.health import Health
from benchproof.llm.keys import api_key
from benchproof.llm.ledger import Ledger
from benchproof.llm.run import Run
from benchproof.llm.store import Store

FIRST_BACKOFF_S = 0.5
LONGEST_BACKOFF_S = 30
# A server that asks for a longer wait is left for a later run.
LONGEST_WAIT_S = 300
WAKE_EVERY_S = 0.5
# How long an unexplained rejection waits for the model to answer some other call.
DOUBT_S = 1
# What we send unasked, and can do without. A default max_tokens goes under its other name instead.
DISPENSABLE = ("temperature", "max_tokens", "response_format", "stream_options", "stream", "plugins")
CONFIG_KEYS = {"max_completion_tokens": "max_tokens", "reasoning": "reasoning_effort", "provider": "routing"}
AGAIN = "then run the same command again."
NO_PRICE = "did not say what a call cost. Give it a `price`, or budget_usd cannot count it."
NO_USAGE = "did not report a call's tokens, so budget_usd counts the most that its max_tokens allows."
# For the faults that stop the whole run.
STOPS = {
    Action.STOP_FOR_KEY: (StudyError, "Check {key}, and what that key is allowed to do"),
    Action.STOP_FOR_CREDIT: (IncompleteError, "Add credit or raise the key's limit"),
}

log = logging.getLogger(__name__)


class Remote:
    def __init__(self, run: Run, store: Store, stack: ExitStack) -> None:
        state = run.read_state()
        self._ledger = Ledger(run, store, state.get("prices"))
        self._ignored: dict[str, list[str]] = state.get("ignored", {})
        self._run, self._store, self._health = run, store, Health(run)
        self._refused: dict[str, frozenset[str]] = {}  # by kind of call
        self._ledger.open(stack)

    def ask(self, call: Call) -> Reply:
        provider = self._run.providers[call.provider]
        api_key(provider)
        for retry in range(provider["retries"] + 1):
            started = time.time()
            try:
                return self._as_taken(call)
            except FaultError as fault:
                log.info("%s, call %s: %s", call.model_name, call.key[:12], fault.detail)
                cure = _cure(call, fault)
                gap = Reply("unavailable", detail=fault.detail, cure=cure and f"{cure}, {AGAIN}")
                if not self._worth_retrying(call, fault, gap, started) or retry == provider["retries"]:
                    break
                backoff = min(LONGEST_BACKOFF_S, FIRST_BACKOFF_S * 2**retry) * random.uniform(0.5, 1)
                wake = time.monotonic() + fault.wait_s + backoff
            while (left := wake - time.monotonic()) > 0 and not self._health.obstacle(call):
                time.sleep(min(left, WAKE_EVERY_S))
        return gap

    def _as_taken(self, call: Call) -> Reply:
        """Ask without each default that the server objects to. Its refusals cost nothing."""
        left_out = self._refused.get(call.kind, frozenset())
        while True:
            try:
                reply = self._once(call, left_out)
            except FaultError as fault:
                spare = {name for name in fault.fields if _is_dispensable(call, name, fault)} - left_out
                if fault.action is not Action.CHANGE_SETTINGS or not spare:
                    raise
                left_out |= spare
                continue
            if left_out and not reply.is_gap and reply.status != "rejected":
                self._refused[call.kind] = left_out
            return reply

    def _once(self, call: Call, left_out: frozenset[str]) -> Reply:
        if price := call.model.get("price"):
            self._ledger.prices.setdefault(call.model_name, price)
        if gap := self._ledger.admit(call, self._health.obstacle):
            return gap
        size, bill = Size.of(call.identity["request"]), None
        try:
            if gap := self._health.obstacle(call):
                return gap
            try:
                reply = self._priced(call, complete(self._run.providers[call.provider], call, left_out))
            except FaultError as fault:
                if fault.billed:
                    broken = self._priced(call, replace(fault.billed, status="unavailable"))
                    bill = Bill.of(broken, size)
                    self._health.note_waste(broken)
                    payer, booked = self._ledger.payer(call), self._ledger.prices.get(call.model_name)
                    self._store.put_broken(call.key, payer, bill, booked, fault.detail, fault.billed.text)
                self._stop_if_fatal(call, fault)
                raise
            if reply.status != "rejected":
                ignored = call.settings.keys() & self._ignored.get(call.model_name, [])
                bill = Bill.of(reply := replace(reply, left_out=sorted(left_out | ignored)), size)
                self._store.put(call, reply, self._run.study)
        except OSError:
            self._run.stop()  # Before the slot is free: the next reply could not be saved either.
            raise
        finally:
            self._ledger.settle(call, bill)
        if reply.status == "rejected":
            self._accept_rejection(call, reply)
        self._health.note_answer(call, reply)
        if reply.cost_usd is None and self._run.budget_usd is not None:
            warning = NO_USAGE if call.model_name in self._ledger.prices else NO_PRICE
            self._health.warn_once(f"{call.model_name} {warning}")
        return reply

    def _priced(self, call: Call, reply: Reply) -> Reply:
        price = call.model.get("price") or self._ledger.prices.get(call.model_name)
        return replace(reply, cost_usd=reply.cost_at(price))

    def _accept_rejection(self, call: Call, reply: Reply) -> None:
        """A model that rejects every call has a fault in its account or settings, whatever its words."""
        patience = time.monotonic() + DOUBT_S
        while not THIS_PROMPT.search(reply.detail) and not (standing := self._ledger.standing(call))[0]:
            if not standing[1] and time.monotonic() > patience:
                raise FaultError(Action.FORBIDDEN, reply.detail)
            time.sleep(DOUBT_S / 4)
        self._store.put(call, reply, self._run.study)

    def _stop_if_fatal(self, call: Call, fault: FaultError) -> None:
        if fault.action in STOPS and self._run.stop():
            error, advice = STOPS[fault.action]
            key = self._run.providers[call.provider]["api_key_env"] or "the provider's api_key_env"
            raise error(
                f"{call.provider} refused a call to {call.model_id} ({fault.detail}). "
                f"{advice.format(key=key)}, {AGAIN} The replies stored so far will not be paid for twice."
            )

    def _worth_retrying(self, call: Call, fault: FaultError, gap: Reply, started: float) -> bool:
        if fault.action in {Action.CHANGE_MODEL, Action.CHANGE_SETTINGS}:
            self._health.bar(call, gap)
        if fault.action not in {Action.RETRY, Action.SLOW_DOWN, Action.LEAVE}:
            return False
        drop = fault.wait_s > LONGEST_WAIT_S
        self._health.note_fault(call, fault, started + min(fault.wait_s, LONGEST_WAIT_S), drop)
        if fault.action is Action.SLOW_DOWN and not drop:
            self._ledger.slow_down(call, fault.wait_s)
        return not drop and fault.action is not Action.LEAVE


def _wants_other_name(fault: FaultError) -> bool:
    return "max_tokens" in fault.fields and "max_completion_tokens" in fault.detail


def _is_dispensable(call: Call, name: str, fault: FaultError) -> bool:
    is_optional = name in DISPENSABLE and call.is_default(name)
    return is_optional and (name != "max_tokens" or _wants_other_name(fault))


def _cure(call: Call, fault: FaultError) -> str:
    """What the user must change, where waiting will not help."""
    label = call.model["label"]
    match fault.action:
        case Action.CHANGE_MODEL if BLIND.search(fault.detail):
            return f"Replace {label} with a model that takes pictures, or serve it with vision turned on"
        case Action.CHANGE_MODEL:
            return f"Check the provider's base_url, and that your account may use {label}"
        case Action.SLOW_DOWN | Action.LEAVE if CONTEXT_FULL in fault.detail:
            return f"Serve {label} with a larger context, or lower its provider's max_concurrency"
        case Action.FORBIDDEN:
            return f"Fix what the server reports, in your account or in the settings of {label}"
        case Action.CHANGE_SETTINGS if _wants_other_name(fault):
            return f"Set `dialect: openai` for the provider {call.provider}"
        case Action.CHANGE_SETTINGS:
            names = " or ".join(f"`{CONFIG_KEYS.get(name, name)}`" for name in fault.fields)
            dialect = ", or correct the provider's dialect" if CONFIG_KEYS.keys() & set(fault.fields) else ""
            return f"Change or remove {names} for {label}{dialect}"
    return ""
