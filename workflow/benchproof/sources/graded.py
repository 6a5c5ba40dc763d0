"""What the readers of graded answers share: a row's outcome, and an item's family."""

import json

from benchproof.files.rows import TRUTHS
from benchproof.sources.log import Log, Record, name_in, text_of

FAMOUS_VARIANTS = {"original", "famous"}
LONGEST_CAUSE = 300


def scored(score: float) -> Record:
    return {"status": "ok", "score": score, "tool_score": score}


def failed(log: Log, status: str, cause: object, tool_score: float | None) -> Record:
    """An error may quote the request, with its key."""
    log.reading.secrets.learn(cause)
    cause = log.reading.secrets.cause(text_of(cause or "")[: 100 * LONGEST_CAUSE])
    return {
        "status": status,
        "reason": log.shown(cause, LONGEST_CAUSE) or None,
        "tool_score": tool_score,
    }


def family_in(*places: object) -> Record:
    """From the first place that names a family, such as an item's metadata."""
    for place in places:
        if isinstance(place, dict) and (family := name_in(place, "family", default="")):
            variant = name_in(place, "variant", default="").lower()
            famous = TRUTHS.get(
                str(place.get("famous")).lower(), variant in FAMOUS_VARIANTS if variant else None
            )
            control_for = name_in(place, "control_for", default="") or None
            return {"family": family, "famous": famous, "control_for": control_for}
    return {}


def as_text(value: object) -> str | None:
    if value is None:
        return None
    return text_of(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
