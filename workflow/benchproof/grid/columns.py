"""The columns of grid/scores.csv, whose names follow the two factors."""

from collections.abc import Sequence

from benchproof.core.errors import UnreadableError
from benchproof.core.text import whole_characters

LIST_SEPARATOR, UNNAMED_JUDGE = "; ", "unnamed"
NOTHING = {"", "none", "n/a", "no defect", "no defects"}
# No factor may take one of these names, or its columns would collide with others.
RESERVED = {
    *("model", "sample", "judge", "status", "attempts", "score", "overall", "prompt", "picture"),
    *("action", "facing", "elements", "cell", "simulated", "renderer_gaps", "repeat"),
    *("stage", "attempt", "detail"),
}


def aspects(factors: Sequence[str]) -> list[str]:
    return [*factors, "action"]


def ratings(factors: Sequence[str]) -> list[str]:
    return [f"{aspect}_rating" for aspect in aspects(factors)]


def defects(factors: Sequence[str]) -> list[str]:
    return [f"{aspect}_defects" for aspect in aspects(factors)]


def features(factors: Sequence[str]) -> list[str]:
    return [f"feat_{name}" for name in (*factors, "facing", "elements")]


def list_cell(name: str, items: object) -> str:
    """A model's list as one cell. Asked for an empty list, models often write ["none"]."""
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise UnreadableError("invalid_json", f"{name} is not a list of texts")
    texts = (" ".join(whole_characters(item).replace(";", ",").split()) for item in items)
    return LIST_SEPARATOR.join(dict.fromkeys(t for t in texts if t.lower().rstrip(".") not in NOTHING))
