"""Hold back the bulk of an audit's answers until each model that is to judge them has answered a real call.

The first answers go ahead at full speed. One of the calls that must wait makes the trial with them. It is
a call that the study needs anyway, so its reply is stored and used.
"""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchproof.files.locks import is_held, locked
from benchproof.llm.calls import Call, Reply
from benchproof.llm.run import Run, say

# This share of the answers, and at least this many, need not wait.
HEAD_START = 0.15
SMALLEST_HEAD_START = 4
# One rejection may be about its picture alone.
REJECTIONS_TO_FAIL = 3
POLL_S = 0.05

Ask = Callable[[Call], Reply]
# For each of these kinds, a call that the study still needs, if the stored replies allow one to be written.
FirstCalls = Callable[[Collection[str]], list[Call]]


def audit_of(stage: str) -> str:
    return stage.partition("_")[0]


def new_trial(answers: Mapping[str, int], judges: Mapping[str, str]) -> dict[str, Any] | None:
    """From the calls to make in each stage of answers, and each judge's label by kind. Too few need none."""
    allowance = max(SMALLEST_HEAD_START, round(HEAD_START * sum(answers.values())))
    if not judges or sum(answers.values()) <= allowance:
        return None
    counts = {"allowance": allowance, "step": allowance, "answered": 0, "looked_at": 0}
    return {"stages": list(answers), "untried": dict(judges), "rejections": {}, "failures": {}, **counts}


class JudgeTrial:
    def __init__(self, run: Run, first_calls: FirstCalls) -> None:
        self._run, self._first_calls = run, first_calls
        self._over: set[str] = set()
        self._turn = threading.Lock()

    def through(self, call: Call, ask: Ask) -> Reply:
        """Ask, once the trial allows it."""
        if audit_of(call.stage) in self._over:
            return ask(call)
        with ExitStack() as flying:
            if not (admitted := self._admit(call, flying)):
                with self._turn, locked(self._run.file(f"trial-{audit_of(call.stage)}.lock")):
                    while not (admitted := self._admit(call, flying)):
                        self._advance(call, ask)
            if isinstance(admitted, Reply):
                return admitted
            self._note(call, reply := ask(call))
            return reply

    @contextmanager
    def _trial(self, call: Call) -> Iterator[dict[str, Any] | None]:
        with self._run.state() as state:
            trial = state.get("trials", {}).get(audit_of(call.stage))
            if is_over := not trial or not trial["untried"] or state.get("stopped"):
                self._over.add(audit_of(call.stage))
            yield None if is_over else trial

    def _admit(self, call: Call, flying: ExitStack) -> bool | Reply:
        """Whether the call may go now, or else the gap that it must be left as."""
        with self._trial(call) as trial:
            if not trial or call.stage not in trial["stages"]:
                return True
            if trial["failures"]:
                return Reply("not_asked", **next(iter(trial["failures"].values())))
            if trial["allowance"] <= 0:
                return False
            trial["allowance"] -= 1
            flying.enter_context(locked(self._flying(call), shared=True))
            return True

    def _advance(self, call: Call, ask: Ask) -> None:
        with self._trial(call) as trial:
            if not trial:
                return
            untried, is_idle = list(trial["untried"]), not is_held(self._flying(call))
            # Looking runs the study's steps, so it is done ever less often.
            if is_due := is_idle or trial["answered"] > 2 * trial["looked_at"]:
                trial["looked_at"] = trial["answered"]
        if not is_due:
            time.sleep(POLL_S)
        elif calls := self._first_calls(untried):
            with ThreadPoolExecutor(len(calls)) as pool:
                list(pool.map(lambda first: self._note(first, ask(first)), calls))
        elif is_idle:  # No answer so far is fit to be judged.
            with self._trial(call) as trial:
                if trial:
                    trial["step"] *= 2
                    trial["allowance"] += trial["step"]

    def _note(self, call: Call, reply: Reply) -> None:
        with self._trial(call) as trial:
            if trial and call.stage in trial["stages"]:
                trial["allowance" if reply.is_gap else "answered"] += 1
            elif trial and call.kind in trial["untried"]:
                _weigh(trial, call, reply)

    def _flying(self, call: Call) -> Path:
        return self._run.file(f"trial-{audit_of(call.stage)}.flying")


def _weigh(trial: dict[str, Any], call: Call, reply: Reply) -> None:
    label, cure = call.model["label"], reply.cure
    if reply.status == "rejected":
        trial["rejections"][label] = trial["rejections"].get(label, 0) + 1
        if trial["rejections"][label] < REJECTIONS_TO_FAIL:
            return
        cure = f"Fix what the server reports, or replace {label} with another model, then run again."
    if not cure:  # It answered, or its fault will pass.
        trial["untried"] = {kind: other for kind, other in trial["untried"].items() if other != label}
        trial["failures"].pop(label, None)
    elif label not in trial["failures"]:
        detail = f"{label} could not judge the first answers ({reply.detail})"
        trial["failures"][label] = {"detail": detail, "cure": cure}
        say(f"{detail}, so the rest are not being paid for.")
