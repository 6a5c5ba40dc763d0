"""The local entailment model: loaded once, asked in batches."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from benchproof.core.errors import StudyError
from benchproof.graders.config import INSTALL_NLI


class Weights(NamedTuple):
    scorer: str
    model: str
    revision: str
    entailed: int  # the place of that label among its outputs


# The thresholds in nli.py were measured with these weights and hold for no others.
DEFAULT = Weights(
    "nli", "MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", 0
)
# Fine-tuned on SNLI and MultiNLI alone, neither of which has a non-commercial licence.
COMMERCIAL = Weights(
    "nli_commercial", "cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7", 1
)
BATCH_SIZE = 16

Pair = tuple[str, str]


def log_odds(pairs: Iterable[Pair], weights: Weights) -> dict[Pair, float]:
    """The log-odds that each premise entails its hypothesis. Nothing is truncated, so keep premises short."""
    # Pairs of like length share a batch, which saves padding.
    waiting = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    odds: dict[Pair, float] = {}
    for start in range(0, len(waiting), BATCH_SIZE):
        tokenizer, model = _load(weights)
        batch = waiting[start : start + BATCH_SIZE]
        tokens = tokenizer(batch, padding=True, split_special_tokens=True, return_tensors="pt")
        logits = model(**tokens).logits
        entailed = logits[:, weights.entailed]
        not_entailed = logits[:, [n for n in range(logits.shape[1]) if n != weights.entailed]].logsumexp(1)
        odds.update(zip(batch, (entailed - not_entailed).tolist(), strict=True))
    return odds


@cache
def _load(weights: Weights) -> tuple[Any, Any]:
    scorer, name, revision, _ = weights
    try:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
    except ImportError as error:
        raise StudyError(
            f"director.scorers: {scorer} needs the `local` extra ({error}). "
            f"Run `{INSTALL_NLI}`, or take {scorer} off the list."
        ) from error
    # Lets torch use oneDNN's matrix product, which halved the time on the CPU measured.
    torch.set_float32_matmul_precision("medium")
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        model = AutoModelForSequenceClassification.from_pretrained(
            name, revision=revision, dtype=torch.float32
        )
    except OSError as error:
        raise StudyError(
            f"director.scorers: {scorer} could not load {name}. Its first run needs to reach Hugging "
            f"Face, or HF_HOME set to a folder that holds the model. {error}"
        ) from error
    return tokenizer, model.requires_grad_(False)
