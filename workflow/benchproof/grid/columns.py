"""The columns of grid/scores.csv, whose names follow the two factors."""

from collections.abc import Sequence

LIST_SEPARATOR = "; "
# No factor may take one of these names, or its columns would collide with others.
RESERVED = {
    *("model", "sample", "judge", "status", "attempts", "score", "overall", "prompt", "picture"),
    *("action", "facing", "elements", "cell", "simulated", "renderer_gaps", "repeat"),
}


def aspects(factors: Sequence[str]) -> list[str]:
    return [*factors, "action"]


def ratings(factors: Sequence[str]) -> list[str]:
    return [f"{aspect}_rating" for aspect in aspects(factors)]


def defects(factors: Sequence[str]) -> list[str]:
    return [f"{aspect}_defects" for aspect in aspects(factors)]


def features(factors: Sequence[str]) -> list[str]:
    return [f"feat_{name}" for name in (*factors, "facing", "elements")]
