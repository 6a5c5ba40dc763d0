"""The pairs, and how they are frozen: swap/pairs.csv holds them and swap/manifest.json their hashes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.records import digest, read_json, write_atomically, write_json
from benchproof.files.tables import load_table, write_table
from benchproof.llm.reading import FINAL_CHANNEL, REASONING_TAG

# A response with any other status is a failed call, and its pair is not judged.
JUDGEABLE = ("given", "ok", "cut_off")
FLAGS = ("cut_off", "leaks_reasoning", "identical", "empty")
TEXT_COLUMNS = (
    *("pair", "prompt", "response_a", "response_b"),
    *("status_a", "status_b", "picture_a", "picture_b"),
)
THINKS_ALOUD = re.compile(
    r"\W{0,4}(?:(?:here's a )?(?:thinking|thought) process\b|let me think\b"
    r"|(?:(?:okay|ok|alright|hmm),? (?:so,? )?)?the user (?:is asking|asks|asked|wants)\b"
    r"|(?:okay|alright|hmm), (?:so )?(?:i need to|let's see|let me)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Response:
    text: str = ""
    status: str = "given"  # by the user, so how it ended is not known
    picture: Path | None = None

    @cached_property
    def sha256(self) -> str:
        return digest(self.picture.read_bytes() if self.picture else self.text.encode())

    @property
    def leaks_reasoning(self) -> bool:
        tagged = REASONING_TAG.search(self.text) or FINAL_CHANNEL.search(self.text)
        return bool(tagged or THINKS_ALOUD.match(self.text))


@dataclass(frozen=True)
class Pair:
    name: str
    prompt: str
    a: Response
    b: Response

    @property
    def judgeable(self) -> bool:
        return self.a.status in JUDGEABLE and self.b.status in JUDGEABLE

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
            "leaks_reasoning": sum(response.leaks_reasoning for response in both),
            "identical": int(self.judgeable and _gist(self.a) == _gist(self.b)),
            "empty": sum(not _gist(response) for response in both),
        }

    @property
    def longer(self) -> str | None:
        """By characters, which also suits scripts that are written without spaces."""
        excess = len(self.a.text) - len(self.b.text)
        return None if excess == 0 else "response_a" if excess > 0 else "response_b"


def freeze(frozen: Sequence[Pair], pairs: Path, manifest: Path) -> None:
    """Pictures are copied, so that a grid that draws again cannot change what was judged."""
    rows = []
    for pair in frozen:
        row: dict[str, str | int] = {"pair": pair.name, "prompt": pair.prompt, **pair.flags}
        for side, response in {"a": pair.a, "b": pair.b}.items():
            row |= {f"response_{side}": response.text, f"status_{side}": response.status}
            if response.picture:
                row[f"picture_{side}"] = copy = f"pictures/{response.sha256}.png"
                write_atomically(pairs.parent / copy, response.picture.read_bytes())
        rows.append(row)
    schema = dict.fromkeys(TEXT_COLUMNS, pl.String) | dict.fromkeys(FLAGS, pl.Int64)
    write_table(pairs, pl.DataFrame(rows, schema=schema))
    write_json(manifest, _manifest(frozen))


def load_pairs(pairs: Path, manifest: Path) -> list[Pair]:
    def response(row: dict[str, str], side: str) -> Response:
        picture = pairs.parent / name if (name := row[f"picture_{side}"]) else None
        return Response(row[f"response_{side}"], row[f"status_{side}"], picture)

    try:
        rows = load_table(pairs, text=TEXT_COLUMNS).select(TEXT_COLUMNS).fill_null("").to_dicts()
        loaded = [Pair(row["pair"], row["prompt"], response(row, "a"), response(row, "b")) for row in rows]
        if _manifest(loaded) == read_json(manifest):
            return loaded
    except (pl.exceptions.PolarsError, FileNotFoundError, ValueError):
        pass  # Damage is a change too.
    raise StudyError(
        f"{pairs}: the pairs were changed after they were frozen, and no longer match {manifest.name}. "
        "Delete both files to freeze them again; to judge edited pairs, give a copy as swap.pairs."
    )


def _manifest(pairs: Sequence[Pair]) -> dict[str, dict[str, str]]:
    return {
        pair.name: {
            "prompt": digest(pair.prompt.encode()),
            "response_a": pair.a.sha256,
            "response_b": pair.b.sha256,
        }
        for pair in pairs
    }


def _gist(response: Response) -> str:
    return response.sha256 if response.picture else " ".join(response.text.split())
