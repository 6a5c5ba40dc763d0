"""Does the judge agree with the labels, and as often as the labellers agree with each other?"""

import numpy as np
import polars as pl

from benchproof.core.results import Estimate, Outcome, Verdict
from benchproof.core.wording import counted, percent
from benchproof.stats.sandwich import Effect, mean_effect, more_needed, shares
from benchproof.swap.battles.answer import (
    FEWEST_LABELLED,
    FIRST_LABELS,
    STRICT_ALPHA,
    Answer,
    Row,
    label_more,
)
from benchproof.swap.battles.bouts import Bouts, codes, floats, side

QUESTION = "Does the judge agree with the labels?"
AGREEMENT = "Agreement on the winner"
# Halfway from a coin to perfect. Below it, only a second labeller can tell a bad judge from bad labels.
GOOD = 0.75
MOST_MORE = 2_000  # labels that are worth asking for, when a second labeller is the shorter way
SIDES = (-1, 0, 1)


def unlabelled(bouts: Bouts, given: int) -> Verdict:
    why = (
        f"none of the {counted(given, 'label')} is about a pair that it judged"
        if given
        else "there are no labels"
    )
    step = (
        "Give each label the question and models of a row of swap/battles.csv."
        if given
        else (
            f"{label_more(bouts, FIRST_LABELS)}, and give them as labels: that measures it to within "
            "10 points."
        )
    )
    return Verdict(
        bouts.judge, QUESTION, "open", f"Whether {bouts.judge} is right is unknown, since {why}.", step
    )


def accuracy(bouts: Bouts, margin: float) -> Answer:
    votes = bouts.votes.with_row_index("vote").with_columns(truth=side(pl.col("label")))
    judged = _against(votes, bouts.verdicts.select("pair", pick=side(pl.col("score"))))
    others = _against(votes, votes.select("pair", other="vote", by="rater", pick="truth")).filter(
        pl.col("vote") != pl.col("other"), (pl.col("rater") != pl.col("by")).fill_null(True)
    )
    pick, truth = pl.col("pick"), pl.col("truth")
    same = (pick == truth).fill_null(False)
    credit = pl.when(truth != 0).then((1 + pick * truth) / 2)
    # An unread verdict counts against a claim that the judge is good, but is no evidence that it is bad.
    guarded = _by_vote(judged, pl.when(truth != 0).then(credit.fill_null(0)))
    read, peers = _by_vote(judged, credit), _by_vote(others, credit)
    row = {
        "judge": bouts.judge,
        "labelled": len(votes),
        **_share(_by_vote(judged, same), "accuracy", "ci"),
        **_share(guarded, "agreement", "agreement"),
        "decisive_accuracy": _by_vote(judged, pl.when(pick * truth != 0).then(same))["value"].mean(),
        "kappa": _kappa(judged),
        "overlapping": others["vote"].n_unique(),
        "labellers_accuracy": _by_vote(others, same)["value"].mean(),
        "labellers_agreement": peers["value"].mean(),
        "labellers_kappa": _kappa(others),
    }
    outcome, sentence, step = _decide(bouts, row, read, _gap(read, peers), _gap(guarded, peers), margin)
    estimate = None
    if row["agreement"] is not None:
        estimate = Estimate(AGREEMENT, row["agreement"], row["agreement_low"], row["agreement_high"], GOOD)
    return Answer(
        Verdict(bouts.judge, QUESTION, outcome, sentence, step, estimate, ["agreement", "accuracy"]), row
    )


def _decide(
    bouts: Bouts, row: Row, read: pl.DataFrame, gap: Effect | None, guarded_gap: Effect | None, margin: float
) -> tuple[Outcome, str, str]:
    judge, agreement, low = bouts.judge, row["agreement"], row["agreement_low"]
    lead = mean_effect(floats(read, "value") - 0.5, codes(read, "cluster"))
    if not lead or read["cluster"].n_unique() < FEWEST_LABELLED:
        sentence = (
            f"{judge} has a verdict and a labelled winner on only "
            f"{counted(read['cluster'].n_unique(), 'question')}."
        )
        return "open", sentence, f"{label_more(bouts, FIRST_LABELS)}."
    agrees = f"{judge} agrees with the labels on the winner {percent(agreement, 1)} of the time"
    peers = f"the labellers agree with each other ({percent(row['labellers_agreement'], 1)})"
    replace = "Use another judge or another rubric, and audit that against the same labels."
    if lead.interval(2 * STRICT_ALPHA)[1] < margin:
        return (
            "fault",
            f"{agrees}, which is {'worse' if lead.interval()[1] < 0 else 'hardly better'} than tossing a "
            "coin.",
            replace,
        )
    if gap and gap.interval(2 * STRICT_ALPHA)[1] < -margin:
        return "fault", f"{agrees}, clearly less often than {peers}.", replace
    if guarded_gap and guarded_gap.interval()[0] > -margin and low > 0.5:
        return "clean", f"{agrees}, about as often as {peers} or more.", ""
    if low > GOOD:
        return "clean", f"{agrees}.", ""
    if gap:
        more = more_needed(row["overlapping"] // 2, gap.error, abs(gap.value + margin))
        return (
            "open",
            f"{agrees}, which may or may not be as often as {peers}.",
            f"Have two people label about {more:,} more pairs.",
        )
    more = more_needed(row["labelled"], lead.error, agreement - GOOD)
    if agreement > GOOD and more < MOST_MORE:
        return (
            "open",
            f"{agrees}, on too few labels to be sure of {percent(GOOD)}.",
            f"{label_more(bouts, more)}.",
        )
    again = min(2 * FIRST_LABELS, len(bouts.pairs) - bouts.pairs["label"].null_count())
    step = f"Have a second person label {again:,} of the same pairs, to see how well people agree."
    return "open", f"{agrees}, which is good enough only if people agree no more with each other.", step


def _against(votes: pl.DataFrame, picks: pl.DataFrame) -> pl.DataFrame:
    return votes.join(picks, "pair", maintain_order="left_right")


def _by_vote(rows: pl.DataFrame, value: pl.Expr) -> pl.DataFrame:
    """So that each label counts once, however many verdicts its pair has."""
    known = rows.select("vote", "cluster", value=value.cast(pl.Float64)).drop_nulls()
    return known.group_by("vote", maintain_order=True).agg(pl.col("cluster").first(), pl.col("value").mean())


def _share(votes: pl.DataFrame, name: str, interval: str) -> Row:
    ends = [np.nan] * 3
    if count := len(votes):
        share, low, high = shares(
            floats(votes, "value"), codes(votes, "cluster"), np.zeros(count, int), 1, np.ones(count)
        )
        ends = [share.value[0], low[0], high[0]]
    names = [name, f"{interval}_low", f"{interval}_high"]
    return {key: None if np.isnan(value) else float(value) for key, value in zip(names, ends, strict=True)}


def _gap(judge: pl.DataFrame, peers: pl.DataFrame) -> Effect | None:
    """The judge's agreement less the other labellers', on the labels that have both."""
    both = judge.join(peers, "vote", maintain_order="left")
    if both["cluster"].n_unique() < FEWEST_LABELLED:
        return None
    return mean_effect(floats(both, pl.col("value") - pl.col("value_right")), codes(both, "cluster"))


def _kappa(rows: pl.DataFrame) -> float | None:
    """Cohen's, over a win, a tie and a loss."""
    read = rows.drop_nulls("pick")
    if read.is_empty():
        return None
    pick, truth = floats(read, "pick"), floats(read, "truth")
    chance = sum(np.mean(pick == each) * np.mean(truth == each) for each in SIDES)
    return float((np.mean(pick == truth) - chance) / (1 - chance)) if chance < 1 else None
