"""Whether the labelled pairs look like a random sample."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special

from benchproof.core.data import only_overrule
from benchproof.stats.grouped import codes, floats
from benchproof.stats.sandwich import totals
from benchproof.swap.battles.judged import MATCHUP, Judged

# Labels are called unlike the rest in this share of truly random samples, at most.
SAMPLE_ALPHA = 0.01
# A trait is compared only where chance would put it this often among both the labelled pairs and the others.
FEWEST_EXPECTED = 5
FEWEST_IN_MATCHUP = 20  # labelled pairs, for each two models' to stand for their own
NEARLY_EVEN = 1.5
TAKES_PART = "takes part"
RANDOM_LABELS = "a random sample of labels, but these differ from the other pairs in {}"


def among_labelled_models(pairs: pl.DataFrame) -> pl.DataFrame:
    """The labels do not speak for the pairs of a model that has none, such as one that was added later."""
    judged = pairs.select("a", "b", "score", "label").drop_nulls("score")
    models, seen = ({*each["a"].unique(), *each["b"].unique()} for each in (judged, judged.drop_nulls()))
    return pairs.remove(pl.any_horizontal(pl.col("a", "b").is_in(models - seen)))


def were_picked_by_verdict(judged: Judged, unlike: str) -> bool:
    """Such labels can make any judge look wrong, or right, unless they cover most of its pairs."""
    pairs = judged.pairs.filter(repeat=0)
    return unlike.endswith(("wins", "winner")) and 2 * pairs["label"].count() < pairs["score"].count()


def as_sample(judged: Judged) -> tuple[Judged, str]:
    """With how its labelled pairs differ from the others beyond chance, or "" if no difference shows.

    Labels that only favour some matchups are post-stratified by matchup, if each has enough of them.
    """
    unlike, pairs = _unlike_the_rest(judged, pl.lit(0)), judged.pairs
    if not unlike.endswith(TAKES_PART) or pairs["drawn"].any():
        return judged, unlike
    is_judged = pl.col("score").is_not_null() & (pl.col("repeat") == 0)
    labels, total = pl.col("label").filter(is_judged).count().over(MATCHUP), is_judged.sum().over(MATCHUP)
    if pairs.select((labels < FEWEST_IN_MATCHUP).any()).item() or _unlike_the_rest(judged, MATCHUP):
        return judged, unlike
    pairs, votes = pairs.with_columns(pl.col("weight") * total / labels), judged.votes
    # Agreement is usually a plain count of the votes, and stays so while the weights are nearly even.
    if pairs.select(pl.max("weight") > NEARLY_EVEN * pl.min("weight")).item():
        votes = votes.update(pairs.select("pair", "weight"), "pair")
    return replace(judged, pairs=pairs, votes=votes), ""


def _unlike_the_rest(judged: Judged, within: pl.Expr) -> str:
    """The labelled pairs are compared with the others that have the same value of `within`."""
    # Pairs that were drawn are random, and a rerun's label is on its first run.
    pairs = judged.pairs.drop_nulls("score").filter(pl.col("drawn").ne_missing(True), repeat=0)
    pairs = among_labelled_models(pairs)
    labelled = np.isfinite(floats(pairs, "label"))
    if labelled.all() or not labelled.any():
        return ""
    if pairs.select(only_overrule()).item():
        return "how often they overrule the judge's winner"
    gap = pl.col("length").abs()
    traits = {
        "how often the judge names no winner": pl.col("winner") == 0,
        "how often the longer answer wins": pl.col("winner") * pl.col("length") > 0,
        "the gap in length": gap > gap.median(),
    }
    words = [
        *traits,
        *(f"how often {model} {verb}" for verb in (TAKES_PART, "wins") for model in judged.models),
    ]
    a, b, winner = (floats(pairs, name).astype(int) for name in ("a", "b", "winner"))
    # Each entry is the trait that each pair has, or -1.
    had = [np.where(floats(pairs, trait) == 1, index, -1) for index, trait in enumerate(traits.values())]
    had += [len(traits) + a, np.where(a == b, -1, len(traits) + b)]
    had += [np.where(winner == 0, -1, len(traits) + len(judged.models) + np.where(winner > 0, a, b))]
    row, trait = np.tile(np.arange(len(pairs)), len(had)), np.concatenate(had)
    row, trait = row[trait >= 0], trait[trait >= 0]

    cluster, stratum = codes(pairs, "cluster"), codes(pairs.with_columns(stratum=within), "stratum")
    size = np.bincount(stratum)
    share = np.bincount(stratum, labelled) / size
    common = totals(np.ones(len(row)), stratum[row], trait, len(words)).toarray() / size[:, None]
    # By cluster, the labels beyond their share: in each stratum, and among the pairs with each trait.
    beyond = labelled - share[stratum]
    surplus = totals(beyond, cluster, stratum, len(size))
    with_trait = totals(beyond[row], cluster[row], trait, len(words))
    cross = surplus.T @ surplus @ common - 2 * (surplus.T @ with_trait).toarray()
    clustered = (with_trait * with_trait).sum(0) + (common * cross).sum(0)
    independent = (size * share * (1 - share)) @ (common * (1 - common))
    tested = (size * np.minimum(share, 1 - share)) @ np.minimum(common, 1 - common) >= FEWEST_EXPECTED
    z = np.abs(with_trait.sum(0)) * tested / np.sqrt(np.maximum(clustered, independent) + 1e-12)
    return words[z.argmax()] if 2 * special.ndtr(-z.max()) * max(tested.sum(), 1) < SAMPLE_ALPHA else ""
