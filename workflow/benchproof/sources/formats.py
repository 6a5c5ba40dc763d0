"""The formats that benchproof reads, and which of them a file is in."""

from pathlib import Path

from benchproof.files.unpacking import unpacked
from benchproof.sources import (
    alpaca_eval,
    arena,
    arena_hard,
    deepeval,
    fastchat,
    fastchat_single,
    helm,
    inspect_ai,
    llmbar,
    lm_eval,
    promptfoo,
    table,
)
from benchproof.sources.finding import JSON, suffix_of
from benchproof.sources.log import Format, Log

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
    deepeval.FORMAT,
    helm.FORMAT,
    arena.FORMAT,
    table.FORMAT,
]
KNOWN_FORMATS = (
    "benchproof reads the logs of FastChat, AlpacaEval, Arena-Hard, Arena, MT-bench, LLMBar, Inspect AI, "
    "lm-evaluation-harness (run with --log_samples), promptfoo, DeepEval, HELM and Ragas, "
    "and a table of item and score, or of model_a, model_b and winner."
)


def format_of(log: Log) -> Format | None:
    """Raises a StudyError if the file is damaged, or past a limit."""
    suffix = suffix_of(log.path)
    if by_name := next((each for each in FORMATS if suffix in each.suffixes), None):
        return by_name
    if suffix not in JSON and not _starts_as_json(log.path):
        return table.FORMAT if suffix == ".txt" else None
    known = (each for record in log.first_records() for each in FORMATS if each.recognises(record))
    # Read as a table, an export that the user named or mapped gets a message that lists its fields.
    return next(known, table.FORMAT if suffix in JSON and (log.is_named or log.state.columns) else None)


def _starts_as_json(file: Path) -> bool:
    with unpacked(file) as stream:
        return stream.read(1024).lstrip()[:1] in {b"{", b"["}
