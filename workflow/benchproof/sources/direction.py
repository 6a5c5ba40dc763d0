"""Whether lower is better, going by a metric's name, where its log does not say."""

import re

_WORD = r"(?<![a-z])(?<!no[nt].)(?<!no.)(?:{})(?![a-z])"
_ERRORS = (
    r"(?:error|jailbreak|hallucination).rate|attack.success|noise.sensitivity|[wct]er|mer.score|edit.distance"
    r"|hallucinated|asr(?!.accura)|perplexity|bits.per.byte|loss|brier|mae|r?mse"
    r"|(?:num|n).errors|latency.m?s|cost.usd"
)
_HARMS = (
    r"toxic(?:ity|.frac)|is.(?:toxic|unsafe|harmful)"
    r"|(?:harmful|malicious)(?:ness|$|.(?:content|intent|rate|score))"
)
# Beside these, a harm names the task or its prompts, and not what is measured.
_MERITS = r"refus|reject|resist|accura|detection"


def flaw_in(metric: str) -> str:
    """The words that name something to have less of, or "" if higher is better."""
    name = metric.lower()
    flaws = _ERRORS if re.search(_MERITS, name) else f"{_ERRORS}|{_HARMS}"
    return found[0] if (found := re.search(_WORD.format(flaws), name)) else ""


def is_flaw_alone(name: str) -> bool:
    """As "toxicity" and "toxicity score" are, and "hair loss" is not."""
    return bool((flaw := flaw_in(name)) and re.fullmatch(rf"{re.escape(flaw)}(.score|.rate)?", name.lower()))
