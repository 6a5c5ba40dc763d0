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
from benchproof.llm.faults import BLIND, THIS_PROMPT, Action, FaultError
from benchproof.llm.health import Health
from benchproof.llm.keys import api_key
from benchproof.llm.ledger import Admission, Ledger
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

log = logging.getLogger(__name__)


class Remote:
    def __init__(self, run: Run, store: Store, stack: ExitStack) -> None:
        with run.state() as state:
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
                log.info("%s, call %s: %s", call.model["model"], call.key[:12], fault.detail)
                gap = Reply("unavailable", detail=fault.detail, cure=_cure(call, fault))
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
        model = call.model["model"]
        if (price := call.model.get("price")) and model not in self._ledger.prices:
            self._ledger.prices[model] = price
        admission = self._ledger.admit(call, lambda: self._health.obstacle(call))
        if admission is Admission.OVER_BUDGET:
            return Reply("over_budget")
        if admission is Admission.CALLED_OFF:
            return self._health.obstacle(call) or Reply("not_asked")
        bill = None
        try:
            if obstacle := self._health.obstacle(call):
                return obstacle
            try:
                reply = self._priced(call, complete(self._run.providers[call.provider], call, left_out))
            except FaultError as fault:
                if fault.billed:
                    bill = _bill(call, self._priced(call, replace(fault.billed, status="unavailable")))
                    about = call.key, model, call.stage, self._run.study
                    self._store.put_broken(
                        *about, bill, self._ledger.prices.get(model), fault.detail, fault.billed.text
                    )
                self._stop_if_fatal(call, fault)
                raise
            if reply.status != "rejected":
                ignored = call.settings.keys() & self._ignored.get(model, [])
                bill = _bill(call, reply := replace(reply, left_out=sorted(left_out | ignored)))
                self._store.put(call, reply, self._run.study)
        except OSError:
            self._health.stop()  # Before the slot is free: the next reply could not be saved either.
            raise
        finally:
            self._ledger.settle(call, bill)
        if reply.status == "rejected":
            self._accept_rejection(call, reply)
        self._health.note_answer(call, reply)
        self._warn_if_uncounted(call, reply)
        return reply

    def _priced(self, call: Call, reply: Reply) -> Reply:
        price = call.model.get("price") or self._ledger.prices.get(call.model["model"])
        return replace(reply, cost_usd=reply.cost_at(price))

    def _accept_rejection(self, call: Call, reply: Reply) -> None:
        """A model that rejects every call has a fault in its account or settings, whatever its words."""
        patience = time.monotonic() + DOUBT_S
        while not THIS_PROMPT.search(reply.detail) and not (standing := self._ledger.standing(call))[0]:
            if not standing[1] and time.monotonic() > patience:
                raise FaultError(Action.FORBIDDEN, reply.detail)
            time.sleep(DOUBT_S / 4)
        self._store.put(call, reply, self._run.study)

    def _warn_if_uncounted(self, call: Call, reply: Reply) -> None:
        if reply.cost_usd is None and self._run.budget_usd is not None:
            model = call.model["model"]
            self._health.warn_once(
                f"{model} did not count a call's tokens, so budget_usd counts its worst case. "
                "A lower max_tokens lowers that."
                if model in self._ledger.prices
                else (
                    f"{model} did not say what a call cost. Give it a `price`, or budget_usd cannot count it."
                )
            )

    def _stop_if_fatal(self, call: Call, fault: FaultError) -> None:
        key = self._run.providers[call.provider]["api_key_env"] or "the provider's api_key_env"
        advice = {
            Action.STOP_FOR_KEY: f"Check {key}, and what that key is allowed to do",
            Action.STOP_FOR_CREDIT: "Add credit or raise the key's limit",
        }.get(fault.action)
        if advice and self._health.stop():
            raise (StudyError if fault.action is Action.STOP_FOR_KEY else IncompleteError)(
                f"{call.provider} refused a call to {call.model_id} ({fault.detail}). {advice}, "
                f"{AGAIN} The replies stored so far will not be paid for twice."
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


def _bill(call: Call, reply: Reply) -> Bill:
    return Bill.of(reply, Size.of(call.identity["request"]))


def _wants_other_name(fault: FaultError) -> bool:
    return "max_tokens" in fault.fields and "max_completion_tokens" in fault.detail


def _is_dispensable(call: Call, name: str, fault: FaultError) -> bool:
    return (
        name in DISPENSABLE and call.is_default(name) and (name != "max_tokens" or _wants_other_name(fault))
    )


def _cure(call: Call, fault: FaultError) -> str:
    """What the user must change, where waiting will not help."""
    label = call.model["label"]
    if fault.action is Action.CHANGE_MODEL and BLIND.search(fault.detail):
        return (
            f"Put a model that takes pictures in place of {label}, or serve it with its vision part, {AGAIN}"
        )
    if fault.action is Action.CHANGE_MODEL:
        return f"Check the provider's base_url and that your account may use {label} for this, {AGAIN}"
    if fault.action is Action.FORBIDDEN:
        return f"Mend what the server names, in your account or the settings of {label}, {AGAIN}"
    if fault.action is not Action.CHANGE_SETTINGS:
        return ""
    if _wants_other_name(fault):
        return f"Set `dialect: openai` for the provider {call.provider}, {AGAIN}"
    names = " or ".join(f"`{CONFIG_KEYS.get(name, name)}`" for name in fault.fields)
    dialect = ", or correct the provider's dialect" if CONFIG_KEYS.keys() & set(fault.fields) else ""
    return f"Change or remove {names} for {label}{dialect}, {AGAIN}"
