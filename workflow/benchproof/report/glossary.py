"""Statistical terms in plain words. The page explains each where it first appears."""

import re
from collections.abc import Iterator

# By the pattern that finds the term.
TERMS = {
    r"\d% (interval|CI)|[Ii]ntervals?\b": (
        "Interval",
        "the values that the data leave plausible. A 95% interval misses the truth one time in twenty.",
    ),
    r"\bp\b|p-value": (
        "p",
        "how often chance alone would give a result this striking. A small p speaks against chance.",
    ),
    r"Holm|Bonferroni|[Aa]djusted p": (
        "Adjusted p (Holm, Bonferroni)",
        "a p made larger to allow for having tried many tests.",
    ),
    r"\bpower\b": ("Power", "the chance that a study of this size finds an effect that is really there."),
    r"HC3": ("HC3", "a regression whose errors allow some scores to be noisier than others."),
    r"[Pp]lacebo": ("Placebo", "the same test aimed at an ordinary prompt, where it should find nothing."),
    r"intraclass|ICC": (
        "Intraclass correlation (ICC)",
        "how well two sets of ratings agree: 1 is perfectly, and 0 is no better than chance.",
    ),
    r"Bradley.Terry": (
        "Bradley-Terry",
        "a ranking that gives each model one strength, so that beating a strong rival counts for more.",
    ),
    r"[Cc]lustered": (
        "Clustered",
        "answers to one question count together, since they are not independent evidence.",
    ),
    r"[Ss]tandard deviation": ("Standard deviation", "the typical distance of a value from the mean."),
    r"[Pp]aired": ("Paired", "compared item by item, so that an item's difficulty cancels."),
    r"[Pp]rediction-powered": (
        "Prediction-powered",
        "the judge's rate on all pairs, corrected by its errors on the labelled ones.",
    ),
    r"[Ee]xtrapolat": ("Extrapolation", "an estimate for a situation that the data hardly contain."),
    r"log.odds|[Ll]ogit": (
        "Log odds",
        "a scale on which equal steps mean as much near 0% or 100% as in the middle.",
    ),
    r"[Ss]ignificant": ("Significant", "unlikely to be chance. It says nothing of size."),
}


class Glossary:
    def __init__(self) -> None:
        self._unexplained = dict(TERMS)

    def first_met_in(self, *texts: str) -> Iterator[tuple[str, str]]:
        for pattern in [*self._unexplained]:
            if any(re.search(pattern, text) for text in texts):
                yield self._unexplained.pop(pattern)
