"""What the readers of graded answers share: a row's outcome, and an item's family."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from benchproof.core.data import OVERALL
from benchproof.files.rows import TRUTHS
from benchproof.sources.log import Log, Record, name_in, text_of

FAMOUS_VARIANTS = {"original", "famous"}
LONGEST_CAUSE = 300


def scored(score: float, reason: object = None) -> Record:
    """`reason` is the grader's own words."""
    return {"status": "ok", "score": score, "tool_score": score, "reason": as_text(reason or None)}


def failed(log: Log, status: str, cause: object, tool_score: float | None) -> Record:
    """An error may quote the request, with its key."""
    log.state.secrets.learn(cause)
    cause = log.state.secrets.cause(text_of(cause or "")[: 100 * LONGEST_CAUSE])
    return {"status": status, "reason": log.shown(cause, LONGEST_CAUSE) or None, "tool_score": tool_score}


def with_checks(answer: Record, overall: Record, checks: Sequence[Record]) -> Iterator[Record]:
    """An answer's overall grade, with the reasons of its checks unless it has its own; then each check."""
    reasons = "\n".join(f"{each['scorer']}: {each['reason']}" for each in checks if each["reason"])
    reason = overall["reason"] or reasons or None
    yield answer | overall | {"scorer": OVERALL, "check": OVERALL, "reason": reason}
    seen = Counter[str]()
    for check in checks:
        seen[scorer := check["scorer"]] += 1
        yield answer | check | {"check": scorer if seen[scorer] == 1 else f"{scorer} {seen[scorer]}"}


def status_of(answer: str | None) -> str:
    """A log that keeps no text does not show that the answer was empty."""
    return "empty" if answer is not None and not answer.strip() else "ok"


def family_in(*places: object) -> Record:
    """From the first place that names a family, such as an item's metadata."""
    for place in places:
        if isinstance(place, dict) and (family := name_in(place, "family", default="")):
            variant = name_in(place, "variant", default="").lower()
            by_variant = variant in FAMOUS_VARIANTS if variant else None
            famous = TRUTHS.get(str(place.get("famous")).lower(), by_variant)
            control_for = name_in(place, "control_for", default="") or None
            return {"family": family, "famous": famous, "control_for": control_for}
    return {}


def as_text(value: object) -> str | None:
    if value is None:
        return None
    return text_of(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
