"""The local entailment model: loaded once, asked in batches."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from benchproof.core.errors import StudyError

# The thresholds in nli.py were measured with these weights and hold for no others.
MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
REVISION = "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"
BATCH_SIZE = 16

Pair = tuple[str, str]


def log_odds(pairs: Iterable[Pair]) -> dict[Pair, float]:
    """The log-odds that each premise entails its hypothesis. Nothing is truncated, so keep premises short."""
    # Pairs of like length share a batch, which saves padding.
    waiting = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    odds: dict[Pair, float] = {}
    for start in range(0, len(waiting), BATCH_SIZE):
        tokenizer, model = _load()
        batch = waiting[start : start + BATCH_SIZE]
        tokens = tokenizer(batch, padding=True, split_special_tokens=True, return_tensors="pt")
        entailed, not_entailed = model(**tokens).logits.T
        odds.update(zip(batch, (entailed - not_entailed).tolist(), strict=True))
    return odds


@cache
def _load() -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
    except ImportError as error:
        raise StudyError(
            f"director.scorers: nli needs the `local` extra ({error}). Run `pip install -e '.[local]'` in "
            "benchproof's folder, or take nli off the list."
        ) from error
    # Lets torch use oneDNN's matrix product, which halved the time on the CPU measured.
    torch.set_float32_matmul_precision("medium")
    try:
        tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
        model = AutoModelForSequenceClassification.from_pretrained(
            MODEL, revision=REVISION, dtype=torch.float32
        )
    except OSError as error:
        raise StudyError(
            f"director.scorers: nli could not load {MODEL}. Its first run needs to reach Hugging Face, or "
            f"HF_HOME set to a folder that holds the model. {error}"
        ) from error
    return tokenizer, model.requires_grad_(False)
