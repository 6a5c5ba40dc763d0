"""The pairs, and how they are frozen: swap/pairs.csv holds them and swap/manifest.json their hashes."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from operator import itemgetter
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer
from benchproof.core.data import MODEL_FAILURES
from benchproof.core.errors import StudyError
from benchproof.core.records import digest, write_atomically
from benchproof.core.results import Tables
from benchproof.core.schemas import schemas
from benchproof.files.tables import load_table, table_of
from benchproof.replies.reading import without_reasoning

# `given` is the user's, whose ending is not known. With any other status, a pair is not judged.
JUDGEABLE = ("given", "ok", "cut_off")
FORFEITS = {*MODEL_FAILURES, "not_drawn"} - {*JUDGEABLE}  # The model is to blame, and loses the pair.
ABSENT = "absent"  # The model has fewer samples than its rival.
THINKS_ALOUD = re.compile(
    r"\W{0,4}(?:(?:here's a )?(?:thinking|thought) process\b|let me think\b"
    r"|(?:(?:okay|ok|alright|hmm),? (?:so,? )?)?the user (?:is asking|asks|asked|wants)\b"
    r"|(?:okay|alright|hmm), (?:so )?(?:i need to|let's see|let me)\b)",
    re.IGNORECASE,
)


def sha256(response: Answer) -> str:
    """A frozen picture is named after its content."""
    return response.picture.stem if response.picture else digest(response.text.encode())


def leaks_reasoning(response: Answer) -> bool:
    return without_reasoning(response.text) != response.text or bool(THINKS_ALOUD.match(response.text))


@dataclass(frozen=True)
class Pair:
    name: str
    prompt: str
    a: Answer
    b: Answer
    question: str = ""  # an id for the prompt, where it has one
    cluster: str = ""
    turn: int | None = None

    @property
    def judgeable(self) -> bool:
        return self.a.status in JUDGEABLE and self.b.status in JUDGEABLE

    @property
    def forfeit_score(self) -> float | None:
        """The score of `a` in a pair that is not judged. None if a call failed."""
        if not {self.a.status, self.b.status} <= {*JUDGEABLE, *FORFEITS}:
            return None
        return (1 + (self.b.status in FORFEITS) - (self.a.status in FORFEITS)) / 2

    @property
    def material(self) -> str:
        """Text that is no verdict if the judge copies it. A rubric's example is meant to be copied."""
        return "\n".join([self.prompt, self.a.text, self.b.text])

    @property
    def flags(self) -> dict[str, int]:
        """How many of its responses have each flaw; `identical` counts the pair once."""
        both = [response for response in (self.a, self.b) if response.status in JUDGEABLE]
        return {
            "cut_off": sum(response.status == "cut_off" for response in both),
            "leaks_reasoning": sum(leaks_reasoning(response) for response in both),
            "identical": int(self.judgeable and _gist(self.a) == _gist(self.b)),
            "empty": sum(not _gist(response) for response in both),
        }


def freeze(pairs: Sequence[Pair], manifest: Path) -> Tables:
    """Pictures are copied, so that a grid that draws again cannot change what was judged."""

    @cache
    def copy_of(picture: Path) -> Path:
        copy = Path("pictures", f"{digest(data := picture.read_bytes())}.png")
        write_atomically(manifest.parent / copy, data)
        return copy

    def copied(response: Answer) -> Answer:
        return response._replace(picture=copy_of(response.picture)) if response.picture else response

    frozen, rows = [replace(pair, a=copied(pair.a), b=copied(pair.b)) for pair in pairs], []
    for pair in frozen:
        row: dict[str, object] = {"pair": pair.name, "prompt": pair.prompt, **pair.flags}
        row |= {"question": pair.question or None, "cluster": pair.cluster or None, "turn": pair.turn}
        for side, response in {"a": pair.a, "b": pair.b}.items():
            row |= {f"response_{side}": response.text, f"status_{side}": response.status}
            row[f"picture_{side}"] = response.picture and response.picture.as_posix()
            row[f"model_{side}"] = response.model or None
            row[f"gaps_{side}"] = "; ".join(response.flags) or None
        rows.append(row)
    write_atomically(manifest, manifest_of(frozen))
    simulated = any(pair.a.simulated for pair in pairs)
    return {"pairs": table_of("swap/pairs", rows).with_columns(simulated=simulated)}


def pairs_in(table: pl.DataFrame, folder: Path) -> list[Pair]:
    """The paths of their pictures start from `folder`."""

    def response(row: dict[str, str], side: str) -> Answer:
        picture = folder / name if (name := row[f"picture_{side}"]) else None
        gaps = tuple(filter(None, row[f"gaps_{side}"].split("; ")))
        return Answer(
            row[f"response_{side}"], row[f"status_{side}"], picture, row[f"model_{side}"], flags=gaps
        )

    about = itemgetter("question", "cluster", "turn")
    rows = table.fill_null("").to_dicts()
    return [
        Pair(row["pair"], row["prompt"], response(row, "a"), response(row, "b"), *about(row)) for row in rows
    ]


def load_pairs(pairs: Path, manifest: Path) -> list[Pair]:
    # Damage is a change too.
    with suppress(pl.exceptions.PolarsError, FileNotFoundError, ValueError):
        loaded = pairs_in(load_table(pairs, schemas()["swap/pairs"]), pairs.parent)
        pictures = {side.picture for pair in loaded for side in (pair.a, pair.b) if side.picture}
        if manifest_of(loaded) == manifest.read_bytes() and all(
            digest(each.read_bytes()) == each.stem for each in pictures
        ):
            return loaded
    raise StudyError(
        f"{pairs}: the pairs were changed after they were frozen, and no longer match {manifest.name}. "
        "Delete both files to freeze them again; to judge edited pairs, give a copy as swap.pairs."
    )


def manifest_of(pairs: Iterable[Pair]) -> bytes:
    hashes = {
        pair.name: {
            "prompt": digest(pair.prompt.encode()),
            "response_a": sha256(pair.a),
            "response_b": sha256(pair.b),
        }
        for pair in pairs
    }
    return json.dumps(hashes, indent=1).encode()


def _gist(response: Answer) -> str:
    return sha256(response) if response.picture else " ".join(response.text.split())
