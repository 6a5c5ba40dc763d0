"""What the readers of graded answers share: a row's outcome, an item's family, and the names of runs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from benchproof.files.rows import TRUTHS
from benchproof.logs.log import Record, name_in, shown, text_of

FAMOUS_VARIANTS = {"original", "famous"}


def scored(score: float) -> Record:
    return {"status": "ok", "score": score, "tool_score": score}


def failed(status: str, detail: object, tool_score: float | None) -> Record:
    return {"status": status, "detail": shown(detail or "", 300) or None, "tool_score": tool_score}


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


def told_apart(runs: Sequence[tuple[str, Mapping[str, Any]]]) -> list[str]:
    """Each run's name, with the settings in which it differs from another of that name."""
    names = []
    for name, settings in runs:
        others = [other for other_name, other in runs if other_name == name and other != settings]
        differing = [
            key for key, value in settings.items() if any(other.get(key) != value for other in others)
        ]
        details = ", ".join(f"{shown(key)}={shown(settings[key], 80)}" for key in differing)
        names.append(f"{name} ({details})" if details else name)
    return names
