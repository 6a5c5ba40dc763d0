"""Does the judge agree with the labels more than always giving the commonest verdict would?"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from benchproof.checks.claims import Standing, leads_on_items
from benchproof.checks.decide import decide, more_needed
from benchproof.checks.raters import agreement_estimate, kappa, least_agreement
from benchproof.core.results import Estimate, Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.stats.bounded import Design, share_interval
from benchproof.stats.cells import Codes, Floats
from benchproof.stats.sandwich import mean_effect
from benchproof.swap.battles.judged import Judged, codes, floats, side
from benchproof.swap.battles.questions import (
    FEWEST_LABELLED,
    LABELS,
    STRICT_ALPHA,
    Finding,
    columns_of,
    label_more,
)

QUESTION = "Does the judge agree with the labels?"
REPLACE = "Use another judge or another rubric, and audit that against the same labels."
LOPSIDED = 0.8  # the share of labels that the commonest verdict has
PRECISION = 0.05  # of an agreement, beyond which more labels are not worth asking for
PICK, TRUTH = pl.col("pick"), pl.col("truth")
SAME = (PICK == TRUTH).fill_null(False)
# Where the label names a winner. The judge's tie is half right.
CREDIT = pl.when(TRUTH != 0).then((1 + PICK * TRUTH) / 2)


def accuracy(judged: Judged, margin: float) -> Finding:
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
        **dict(zip(["accuracy", "ci_low", "ci_high"], share_interval(*_arrays(exact)), strict=False)),
        "decisive_accuracy": _by_vote(picked, pl.when(PICK * TRUTH != 0).then(SAME))["value"].mean(),
        "kappa": _kappa(picked),
        "overlapping": others["vote"].n_unique(),
        "labellers_accuracy": _by_vote(others, SAME)["value"].mean(),
        "labellers_agreement": peers["value"].mean(),
        "labellers_kappa": _kappa(others),
    }
    if guarded.height:
        kinds = guarded.join(_with_commonest(judged, votes), "vote", maintain_order="left")
        row["commonest"] = kinds["is_common"].mean()
        estimate = agreement_estimate(*_arrays(guarded), row["commonest"])
        row |= columns_of(estimate, "agreement agreement_low agreement_high")
    if read["cluster"].n_unique() < FEWEST_LABELLED:
        return Finding(Unchecked(judge, QUESTION, LABELS), row)

    sentence = f"{judge} agrees with the labels on the winner {percent(estimate.value, 1)} of the time"
    # To accuse it, the commonest verdict is taken at its least, since that share is an estimate too.
    least = least_agreement(max(share_interval(floats(kinds, "is_common"))[1], 0.5))
    at_best = share_interval(*_arrays(read), 2 * STRICT_ALPHA)[2]
    outcome, yardstick = (
        decide(estimate, at_best < least),
        "always giving the commonest verdict would",
    )
    rate = row["commonest"]
    # No judge can beat a verdict that is nearly always right by much. What counts is whether it finds the
    # rest.
    if rate > LOPSIDED and at_best > least_agreement(0.5):
        rare = kinds.filter(~pl.col("is_common"))
        if rare["cluster"].n_unique() < FEWEST_LABELLED:
            return Finding(
                Unchecked(
                    judge, QUESTION, f"{FEWEST_LABELLED} or more labels that go against the commonest verdict"
                ),
                row,
            )
        on_rare = agreement_estimate(*_arrays(rare), 0.5)
        row |= columns_of(on_rare, "rare_agreement rare_low rare_high")
        if outcome != "clean":
            estimate, outcome = on_rare, decide(on_rare, may_clear=(estimate.low or 0) > LOPSIDED)
            sentence += f", and {percent(on_rare.value, 1)} on the rarer labels"
    # Where the labels disagree among themselves, that is the most that a judge could be asked for.
    if (gaps := [_gap(each, peers, margin) for each in (guarded, read)])[0] and gaps[1]:
        (gap, _), (_, is_behind) = gaps[0], gaps[1]
        row |= columns_of(gap, "gap gap_low gap_high")
        against_peers = decide(gap, is_behind, may_clear=(estimate.low or 0) > 0.5)
        if against_peers != "open":
            estimate, outcome, yardstick, rate = (
                gap,
                against_peers,
                "the labellers do",
                row["labellers_agreement"],
            )
    steps = {"fault": REPLACE, "open": label_more(judged, more_needed(estimate, judged.labelled, PRECISION))}
    ending = {"fault": ", so it cannot be relied on", "open": ", on too few labels to be sure of the gain"}
    sentence += f", where {yardstick} {percent(rate, 1)}{ending.get(outcome, '')}."
    verdict = Verdict(
        judge, QUESTION, outcome, sentence, steps.get(outcome, ""), estimate, ["agreement", "accuracy"]
    )
    return Finding(verdict, row)


def credits(judged: Judged) -> pl.DataFrame:
    """For each labelled pair, how far the judge agreed, under a key that all judges share."""
    agreed = (
        _judged(judged)[1].group_by("pair").agg(value=pl.when(TRUTH != 0).then(CREDIT.fill_null(0)).mean())
    )
    return judged.pairs.join(agreed.drop_nulls(), "pair").select("question", "turn", "a", "b", "value")


def best_judge(agreed: Mapping[str, pl.DataFrame]) -> str:
    """Which judge agrees best with the labels, and whether that lead is real. From their `credits`."""
    table = pl.concat(each.with_columns(judge=pl.lit(judge)) for judge, each in agreed.items())
    wide = table.pivot("judge", index=["question", "turn", "a", "b"], values="value").sort(
        "question", "turn", "a", "b"
    )
    judges = [judge for judge, each in agreed.items() if each.height]
    if len(judges) < 2:
        return ""
    scores, design = wide.select(judges).to_numpy().T, Design(codes(wide, "question"))
    leads, rates = leads_on_items(scores, 1, design), np.nanmean(scores, 1)
    shown = [percent(rate, 1) for rate in rates]
    known, best = np.isfinite(scores).astype(int), int(rates.argmax())
    standing = Standing("", judges, rates, rates, known @ known.T, leads, {})
    on = f"{shown[best]} on {counted(int(known[best].sum()), 'pair')}"
    return f"In agreement with the labels, {standing.sentence(shown, on)}."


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
    known = rows.select("vote", "cluster", value=value.cast(pl.Float64)).drop_nulls()
    return known.group_by("vote", maintain_order=True).agg(pl.col("cluster").first(), pl.col("value").mean())


def _arrays(votes: pl.DataFrame) -> tuple[Floats, Codes]:
    return floats(votes, "value"), codes(votes, "cluster")


def _gap(judge: pl.DataFrame, peers: pl.DataFrame, margin: float) -> tuple[Estimate, bool] | None:
    """The judge's agreement less the other labellers', and whether it is shown to be past the margin."""
    both = judge.join(peers, "vote", maintain_order="left")
    gaps = floats(both, pl.col("value") - pl.col("value_right"))
    if both["cluster"].n_unique() < FEWEST_LABELLED or not (gap := mean_effect(gaps, codes(both, "cluster"))):
        return None
    estimate = Estimate(
        "Agreement less the labellers'", gap.value, *gap.interval(), -margin, "points", "below"
    )
    return estimate, gap.interval(2 * STRICT_ALPHA)[1] < -margin


def _kappa(rows: pl.DataFrame) -> float | None:
    read = rows.drop_nulls("pick")
    return kappa(floats(read, "pick"), floats(read, "truth"))
