"""Does the judge agree with the labels more than always giving the commonest verdict would?"""

from typing import NamedTuple

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.label_plan import LABEL_MORE, LABELS
from benchproof.checks.raters import agreement_estimate, kappa, least_agreement
from benchproof.core.results import Estimate, Outcome, Row, Unchecked, Verdict
from benchproof.core.wording import percent
from benchproof.stats.bounded import ALPHA, share_interval
from benchproof.stats.sandwich import Effect, mean_effect
from benchproof.swap.battles.judged import KEY, Judged, codes, floats, side
from benchproof.swap.battles.questions import (
    FEWEST_LABELLED,
    STRICT_ALPHA,
    Asked,
    columns_of,
)

QUESTION = "Does the judge agree with the labels?"
REPLACE = "Use another judge or another rubric, and audit that against the same labels."
LOPSIDED = 0.8  # the share of labels that the commonest verdict has

PICK, TRUTH = pl.col("pick"), pl.col("truth")
SAME = (PICK == TRUTH).fill_null(False)
# Where the label names a winner. The judge's tie is half right.
CREDIT = pl.when(TRUTH != 0).then((1 + PICK * TRUTH) / 2)


def accuracy(judged: Judged, margin: float) -> Asked:
    judge, votes, picked = judged.judge, *_judged(judged)
    others = votes.join(
        votes.select("pair", other="vote", by="rater", pick="truth"), "pair", maintain_order="left_right"
    )
    others = others.filter(
        pl.col("vote") != pl.col("other"), (pl.col("rater") != pl.col("by")).fill_null(True)
    )
    # An unread verdict counts against a claim that the judge is good, but is no evidence that it is bad.
    guarded = _by_vote(picked, pl.when(TRUTH != 0).then(CREDIT.fill_null(0)))
    read, peers, exact = _by_vote(picked, CREDIT), _by_vote(others, CREDIT), _by_vote(picked, SAME)
    row: Row = {
        "judge": judge,
        "labelled": len(votes),
        **dict(zip(["accuracy", "ci_low", "ci_high"], _share(exact), strict=False)),
        "decisive_accuracy": _mean(_by_vote(picked, pl.when(PICK * TRUTH != 0).then(SAME))),
        "kappa": _kappa(picked),
        "overlapping": others["vote"].n_unique(),
        "labellers_accuracy": _mean(_by_vote(others, SAME)),
        "labellers_agreement": _mean(peers),
        "labellers_kappa": _kappa(others),
    }
    if guarded.height:
        guarded = guarded.join(_with_commonest(judged, votes), "vote", maintain_order="left")
        row["commonest"] = _mean(guarded, "is_common")
        row |= columns_of(_estimate(guarded, 0.5), "agreement agreement_low agreement_high")
    if read["cluster"].n_unique() < FEWEST_LABELLED:
        return Asked(Unchecked(judge, QUESTION, LABELS), row)
    tests = [
        _against_labellers(guarded, read, peers, margin, row, judged.looks),
        _against_commonest(guarded, read, row, judged.looks),
    ]
    if not (test := next(filter(None, tests), None)):
        return Asked(
            Unchecked(
                judge, QUESTION, f"{FEWEST_LABELLED} or more labels that go against the commonest verdict"
            ),
            row,
        )

    ending, step = {
        "fault": (", so it cannot be relied on", REPLACE),
        "open": (", on too few labels to be sure of the gain", LABEL_MORE),
        "clean": ("", ""),
    }[test.outcome]
    sentence = (
        f"{judge} agrees with the labels on the winner {percent(row['agreement'], 1)} of the time, "
        f"{test.words}{ending}."
    )
    return Asked(
        Verdict(judge, QUESTION, test.outcome, sentence, step, test.estimate, ["agreement", "accuracy"]), row
    )


class _Test(NamedTuple):
    estimate: Estimate
    outcome: Outcome
    words: str  # on what the judge is held to


def _against_commonest(guarded: pl.DataFrame, read: pl.DataFrame, row: Row, looks: int) -> _Test | None:
    """Adds its columns to the row. None if the labels nearly all agree, and too few do not."""
    estimate = _estimate(guarded, row["commonest"])
    words = f"where always giving the commonest verdict would {percent(row['commonest'], 1)}"
    # To accuse it, the commonest verdict is taken at its least, since that share is an estimate too.
    least = least_agreement(max(_share(guarded, column="is_common")[1], 0.5))
    at_best = _share(read, 2 * STRICT_ALPHA / looks)[2]
    outcome = decide(estimate, at_best < least, looks=looks)
    if row["commonest"] <= LOPSIDED or outcome == "clean" or at_best <= least_agreement(0.5):
        return _Test(estimate, outcome, words)
    # No judge can beat by much a verdict that is nearly always right. It must find the other cases.
    rare = guarded.filter(~pl.col("is_common"))
    if rare["cluster"].n_unique() < FEWEST_LABELLED:
        return None
    on_rare = _estimate(rare, 0.5)
    row |= columns_of(on_rare, "rare_agreement rare_low rare_high")
    outcome = decide(on_rare, may_clear=row["agreement_low"] > LOPSIDED, looks=looks)
    return _Test(on_rare, outcome, f"and {percent(on_rare.value, 1)} on the rarer labels, {words}")


def _against_labellers(
    guarded: pl.DataFrame, read: pl.DataFrame, peers: pl.DataFrame, margin: float, row: Row, looks: int
) -> _Test | None:
    """Their agreement with each other is the most that a judge could be asked for. None if undecided."""
    at_worst, at_best = _gap(guarded, peers), _gap(read, peers)
    if not (at_worst and at_best):
        return None
    estimate = Estimate(
        "Agreement less the labellers'", at_worst.value, *at_worst.interval(), -margin, "points", "below"
    )
    row |= columns_of(estimate, "gap gap_low gap_high")
    is_behind = at_best.interval(2 * STRICT_ALPHA / looks)[1] < -margin
    outcome = decide(estimate, is_behind, may_clear=row["agreement_low"] > 0.5, looks=looks)
    words = f"where the labellers do {percent(row['labellers_agreement'], 1)}"
    return None if outcome == "open" else _Test(estimate, outcome, words)


def credits(judged: Judged) -> pl.DataFrame:
    """For each labelled pair, how far the judge agreed, under a key that all judges share."""
    agreed = (
        _judged(judged)[1].group_by("pair").agg(value=pl.when(TRUTH != 0).then(CREDIT.fill_null(0)).mean())
    )
    pairs = judged.pairs.join(agreed.drop_nulls(), "pair")
    return pairs.select("value", judge=pl.lit(judged.judge), cluster="question", case=pl.struct(KEY).hash())


def _judged(judged: Judged) -> tuple[pl.DataFrame, pl.DataFrame]:
    votes = judged.votes.with_row_index("vote").with_columns(truth=side(pl.col("label")))
    picks = judged.verdicts.select("pair", pick=side(pl.col("score")))
    return votes, votes.join(picks, "pair", maintain_order="left_right")


def _with_commonest(judged: Judged, votes: pl.DataFrame) -> pl.DataFrame:
    """The labels with a winner, and whether each is the commonest: a place in the listing, or one model."""
    decided = votes.filter(TRUTH != 0).join(judged.pairs.select("pair", "listed", "a", "b"), "pair")
    sides = [TRUTH * pl.col("listed"), *([TRUTH] if decided.n_unique(["a", "b"]) == 1 else [])]
    lean, chosen = max(
        ((floats(decided, each).mean(), each) for each in sides), key=lambda found: abs(found[0])
    )
    return decided.select("vote", is_common=chosen == (1 if lean >= 0 else -1))


def _by_vote(rows: pl.DataFrame, value: pl.Expr) -> pl.DataFrame:
    """So that each label counts once, however many verdicts its pair has."""
    known = rows.select("vote", "cluster", "weight", value=value.cast(pl.Float64)).drop_nulls()
    return known.group_by("vote", maintain_order=True).agg(
        pl.first("cluster", "weight"), pl.col("value").mean()
    )


def _share(votes: pl.DataFrame, alpha: float = ALPHA, column: str = "value") -> tuple[float, ...]:
    return share_interval(floats(votes, column), codes(votes, "cluster"), alpha, floats(votes, "weight"))


def _mean(votes: pl.DataFrame, column: str = "value") -> float | None:
    return _share(votes, column=column)[0] if votes.height else None


def _estimate(votes: pl.DataFrame, commonest: float) -> Estimate:
    return agreement_estimate(
        floats(votes, "value"), codes(votes, "cluster"), commonest, floats(votes, "weight")
    )


def _gap(judge: pl.DataFrame, peers: pl.DataFrame) -> Effect | None:
    """The judge's agreement less the other labellers'."""
    both = judge.join(peers, "vote", maintain_order="left")
    gaps = floats(both, pl.col("value") - pl.col("value_right"))
    return (
        mean_effect(gaps, codes(both, "cluster"), floats(both, "weight"))
        if both["cluster"].n_unique() >= FEWEST_LABELLED
        else None
    )


def _kappa(rows: pl.DataFrame) -> float | None:
    read = rows.drop_nulls("pick")
    return kappa(floats(read, "pick"), floats(read, "truth"), floats(read, "weight"))
