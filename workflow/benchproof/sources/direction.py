"""Whether lower is better, going by a metric's name, where its log does not say."""

import re

_LOWER = re.compile(
    r"(?<![a-z])(?<!no[nt].)(?<!no.)"
    r"(?:toxic(?:ity|.frac)|(?:harmful|malicious)(?:ness|.content|$)|attack.success|asr|noise.sensitivity"
    r"|(?:error|jailbreak|hallucination).rate|[wct]er|mer.score|edit.distance"
    r"|perplexity|bits.per.byte|loss|brier|mae|r?mse)"
    r"(?![a-z])"
)


def flaw_in(metric: str) -> str:
    """The words that name something to have less of, or "" if higher is better."""
    return found[0] if (found := _LOWER.search(metric.lower())) else ""
