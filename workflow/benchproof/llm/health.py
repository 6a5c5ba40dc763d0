"""How this run's calls are going: which models are down, and how far it has come."""

import socket
import time
from datetime import timedelta

from benchproof.llm.calls import Call, Reply
from benchproof.llm.faults import Action, FaultError
from benchproof.llm.run import Run, say

# A model is down once it has given nothing but faults, this many and for this long.
DOWN_AFTER_FAULTS = 8
DOWN_AFTER_S = {Action.SLOW_DOWN: 120}
OTHERWISE_DOWN_AFTER_S = 20
SHORTEST_REST_S = 30
PROGRESS_EVERY_S = 10


class Health:
    def __init__(self, run: Run) -> None:
        self._run = run
        # On another node, a lock that looks free may only mean that locks are not shared.
        self._sees_snakemake, self._orphaned = run.host == socket.gethostname(), False

    def obstacle(self, call: Call) -> Reply | None:
        """The gap that this call must be left as, if it is not to be made now."""
        with self._run.state() as state:
            self._leave_if_orphaned()
            if state.get("stopped"):
                return Reply("not_asked")
            if barred := state.get("barred", {}).get(call.kind):
                return Reply("unavailable", **barred)
            outage = state.get("outages", {}).get(call.model_name)
            if outage and time.time() < outage["rests_until"]:
                return Reply("unavailable", detail=outage["detail"])
        return None

    def _leave_if_orphaned(self) -> None:
        """Once its calls in flight are stored, the job ends and writes nothing: a new run may have begun."""
        if not self._orphaned and self._run.is_alive():
            self._sees_snakemake = True
        elif self._sees_snakemake:
            self._orphaned = True
            raise SystemExit(1)

    def bar(self, call: Call, gap: Reply) -> None:
        """Make no more calls of this kind in this run."""
        with self._run.state() as state:
            if call.kind not in state.setdefault("barred", {}):
                state["barred"][call.kind] = {"detail": gap.detail, "cure": gap.cure}
                say(f"{call.model_name} cannot be used for {call.stage} ({gap.detail}). {gap.cure}")

    def warn_once(self, message: str) -> None:
        with self._run.state() as state:
            if message not in state.setdefault("said", []):
                state["said"].append(message)
                say(f"Warning: {message}")

    def note_fault(self, call: Call, fault: FaultError, started: float, drop: bool) -> None:
        now, model = time.time(), call.model_name
        with self._run.state() as state:
            since = max(started, state.get("last_answers", {}).get(model, 0))
            fresh = {"faults": 0, "since": since, "rests_until": 0}
            outage = state.setdefault("outages", {}).setdefault(model, fresh)
            outage |= {"faults": outage["faults"] + 1, "detail": fault.detail}
            lasted = now - outage["since"]
            patience = DOWN_AFTER_S.get(fault.action, OTHERWISE_DOWN_AFTER_S)
            if drop or (outage["faults"] >= DOWN_AFTER_FAULTS and lasted >= patience):
                if not outage["rests_until"]:
                    say(f"{model} is not answering ({fault.detail}). The other models go on.")
                rest = float("inf") if drop else max(SHORTEST_REST_S, 2 * lasted)
                outage["rests_until"] = max(outage["rests_until"], now + rest)

    def note_waste(self, broken: Reply) -> None:
        """A try that failed and was billed."""
        with self._run.state() as state:
            if progress := state.get("progress"):
                progress["cost_usd"] += broken.cost_usd or 0

    def note_answer(self, call: Call, reply: Reply) -> None:
        now, model = time.time(), call.model_name
        with self._run.state() as state:
            state.get("outages", {}).pop(model, None)
            state.setdefault("last_answers", {})[model] = now
            if not (progress := state.get("progress")):  # A new run has taken over the folder.
                return
            progress["done"] += 1
            progress["cost_usd"] += reply.cost_usd or 0
            progress["unpriced"] += reply.cost_usd is None
            if now - progress["shown"] >= PROGRESS_EVERY_S:
                progress["shown"] = now
                say(progress_line(progress, now))


def start_progress(run: Run, total: int) -> None:
    counts, now = {"total": total, "done": 0, "cost_usd": 0, "unpriced": 0}, time.time()
    with run.state() as state:
        state["progress"] = counts | {"started": now, "shown": now}


def progress_line(progress: dict[str, float], now: float) -> str:
    done, total = progress["done"], max(progress["total"], progress["done"])
    left = timedelta(seconds=round((now - progress["started"]) * (total - done) / done))
    return f"{done:,} of about {total:,} calls done, {cost_so_far(progress)}, about {left} left"


def cost_so_far(progress: dict[str, float]) -> str:
    if 0 < progress["unpriced"] == progress["done"]:
        return "cost unknown"
    unpriced = f" plus {progress['unpriced']:,} of unknown cost" if progress["unpriced"] else ""
    return f"${progress['cost_usd']:,.2f} spent{unpriced}"
