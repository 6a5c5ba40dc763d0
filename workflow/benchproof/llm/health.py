"""How this run's calls are going: what has stopped it, which models are down, and how far it has come."""

import sys
import time
from datetime import timedelta

from benchproof.llm.calls import Call, Reply
from benchproof.llm.faults import Action, FaultError
from benchproof.llm.run import Run

# A model is down once it has given nothing but faults, this many and for this long.
DOWN_AFTER_FAULTS = 8
DOWN_AFTER_S = {Action.SLOW_DOWN: 120}
OTHERWISE_DOWN_AFTER_S = 20
SHORTEST_REST_S = 30
PROGRESS_EVERY_S = 10


class Health:
    def __init__(self, run: Run) -> None:
        self._run = run

    def obstacle(self, call: Call) -> Reply | None:
        """The gap that this call must be left as, if it is not to be made now."""
        with self._run.state() as state:
            if state.get("stopped"):
                return Reply("not_asked")
            outage = state.get("outages", {}).get(call.model["model"])
            if outage and time.time() < outage["rests_until"]:
                return Reply("unavailable", detail=outage["detail"])
        return None

    def stop(self) -> bool:
        """Let no more calls start. True for the one caller that is to say why."""
        with self._run.state() as state:
            first, state["stopped"] = not state.get("stopped"), True
        return first

    def note_fault(self, call: Call, fault: FaultError, started: float, drop: bool) -> None:
        now, model = time.time(), call.model["model"]
        with self._run.state() as state:
            since = max(started, state.get("last_answers", {}).get(model, 0))
            fresh = {"faults": 0, "since": since, "rests_until": 0}
            outage = state.setdefault("outages", {}).setdefault(model, fresh)
            outage |= {"faults": outage["faults"] + 1, "detail": fault.detail}
            lasted = now - outage["since"]
            patience = DOWN_AFTER_S.get(fault.action, OTHERWISE_DOWN_AFTER_S)
            if drop or (outage["faults"] >= DOWN_AFTER_FAULTS and lasted >= patience):
                if not outage["rests_until"]:
                    _say(f"{model} is not answering ({fault.detail}). The other models go on.")
                rest = float("inf") if drop else max(SHORTEST_REST_S, 2 * lasted)
                outage["rests_until"] = max(outage["rests_until"], now + rest)

    def note_answer(self, call: Call, reply: Reply) -> None:
        now, model = time.time(), call.model["model"]
        with self._run.state() as state:
            state.get("outages", {}).pop(model, None)
            state.setdefault("last_answers", {})[model] = now
            progress = state["progress"]
            progress["done"] += 1
            progress["cost_usd"] += reply.cost_usd or 0
            if reply.cost_usd is None:
                progress["unpriced"] += 1
                if self._run.budget_usd is not None:
                    self._warn_unpriced(state.setdefault("unpriced", []), model)
            if now - progress["shown"] >= PROGRESS_EVERY_S:
                progress["shown"] = now
                _say(progress_line(progress, now))

    def _warn_unpriced(self, warned: list[str], model: str) -> None:
        if model not in warned:
            warned.append(model)
            _say(f"{model} did not say what a call cost. Give it a `price`, or budget_usd cannot count it.")


def start_progress(run: Run, total: int, prices: dict[str, dict[str, float] | None]) -> None:
    now = time.time()
    with run.state() as state:
        state["prices"] = prices
        state["progress"] = {
            "total": total,
            "done": 0,
            "cost_usd": 0,
            "unpriced": 0,
            "started": now,
            "shown": now,
        }


def progress_line(progress: dict[str, float], now: float) -> str:
    done, total = progress["done"], max(progress["total"], progress["done"])
    left = timedelta(seconds=round((now - progress["started"]) * (total - done) / done))
    return f"{done:,} of about {total:,} calls done, {cost_so_far(progress)}, about {left} left"


def cost_so_far(progress: dict[str, float]) -> str:
    if 0 < progress["unpriced"] == progress["done"]:
        return "cost unknown"
    unpriced = f" plus {progress['unpriced']:,} of unknown cost" if progress["unpriced"] else ""
    return f"${progress['cost_usd']:,.2f} spent{unpriced}"


def _say(message: str) -> None:
    sys.stderr.write(f"benchproof: {message}\n")
