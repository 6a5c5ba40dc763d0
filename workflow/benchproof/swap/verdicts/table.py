"""swap/verdicts.csv: one row per judge, pair and condition. Every analysis of the audit starts from it."""

from typing import Any

from benchproof.swap.verdicts.reader import read_verdict

Record = dict[str, Any]


def reading(reply: str, status: str, shown: str, pattern: str | None) -> Record:
    """The columns that follow from a reply. Whatever text a failed call carries is no verdict."""
    verdict = None
    if status in ("ok", "cut_off"):
        verdict = read_verdict(reply, shown=shown, cut_off=status == "cut_off", pattern=pattern)
    if status == "ok" and not verdict:
        status = "unreadable" if reply.strip() else "empty"
    return {"status": status, "verdict": verdict, "reply": reply}
