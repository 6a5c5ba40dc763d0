"""The local entailment model: loaded once, asked in batches."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from benchproof.errors import StudyError

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
BATCH = 32

Pair = tuple[str, str]


def entailment(pairs: Iterable[Pair]) -> dict[Pair, float]:
    """The probability that each premise entails its hypothesis."""
    tokenizer, model = _load()
    waiting = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    found: dict[Pair, float] = {}
    for start in range(0, len(waiting), BATCH):
        batch = waiting[start : start + BATCH]
        logits = model(**tokenizer(batch, padding=True, return_tensors="pt")).logits
        found.update(
            zip(batch, logits.softmax(-1)[:, model.config.label2id["entailment"]].tolist(), strict=True)
        )
    return found


@cache
def _load() -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
    except ImportError as error:
        raise StudyError(
            "director.scorers: nli needs the `local` extra. Install it with `pip install -e '.[local]'`, "
            "or take nli off the list."
        ) from error
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, revision=REVISION, dtype=torch.float32)
    return tokenizer, model.requires_grad_(False)
