"""The formats that benchproof reads, and which of them a file is in."""

from itertools import islice
from pathlib import Path

from benchproof.logs import (
    alpaca_eval,
    arena,
    arena_hard,
    fastchat,
    fastchat_single,
    inspect_ai,
    llmbar,
    lm_eval,
    promptfoo,
    table,
)
from benchproof.logs.finding import JSON, suffix_of
from benchproof.logs.log import Format, naming_faults
from benchproof.logs.streaming import values_in
from benchproof.logs.unpacking import unpacked

# The first that recognises a file reads it.
FORMATS = [
    fastchat.FORMAT,
    alpaca_eval.FORMAT,
    arena_hard.FORMAT,
    llmbar.FORMAT,
    fastchat_single.FORMAT,
    inspect_ai.FORMAT,
    lm_eval.FORMAT,
    promptfoo.FORMAT,
    arena.FORMAT,
    table.FORMAT,
]
KNOWN_FORMATS = (
    "benchproof reads the logs of FastChat, AlpacaEval, Arena-Hard, Arena, MT-bench, LLMBar, Inspect AI, "
    "lm-evaluation-harness (run with --log_samples) and promptfoo, "
    "and a table with the columns model_a, model_b and winner."
)
RECORDS_TRIED = 5


def format_of(file: Path) -> Format | None:
    """Raises a StudyError if the file is damaged, or past a limit."""
    suffix = suffix_of(file)
    if by_name := next((each for each in FORMATS if suffix in each.suffixes), None):
        return by_name
    if suffix not in JSON and not _starts_as_json(file):
        return table.FORMAT if suffix == ".txt" else None
    with naming_faults(file):
        for record in islice(values_in(file, lambda line: None), RECORDS_TRIED):
            if isinstance(record, dict) and (
                found := next((f for f in FORMATS if f.recognises(record)), None)
            ):
                return found
    return None


def _starts_as_json(file: Path) -> bool:
    with unpacked(file) as stream:
        return stream.read(1024).lstrip()[:1] in {b"{", b"["}
