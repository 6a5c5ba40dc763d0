"""Does the judge agree with the labels more than always giving the commonest verdict would?"""

from typing import NamedTuple

import polars as pl

from benchproof.checks.decide import decide
from benchproof.checks.label_plan import LABEL_MORE, LABELS
from benchproof.checks.raters import LOPSIDED, against_labellers, agreement_estimate, kappa, least_agreement
from benchproof.core.results import Estimate, Outcome, Row, Unchecked, Verdict
from benchproof.core.wording import counted, percent
from benchproof.stats.bounded import ALPHA, Sampling, share_interval
from benchproof.stats.grouped import codes, floats
from benchproof.swap.battles.cases import listed
from benchproof.swap.battles.judged import CONTRADICTED, KEY, Judged, side
from benchproof.swap.battles.questions import FEWEST_LABELLED, STRICT_ALPHA, Asked, columns_of, find_missing

QUESTION = "Does the judge agree with the labels?"
FAR_BELOW_CHANCE = 0.25

PICK, TRUTH = pl.col("pick"), pl.col("truth")
SAME = (PICK == TRUTH).fill_null(False)
# An unread verdict counts against a claim that the judge is good, but is no evidence that it is bad.
# Both are measured where the label names a winner, and the judge's tie is half right.
AT_BEST = pl.when(TRUTH != 0).then((1 + PICK * TRUTH) / 2)
AT_WORST = pl.when(TRUTH != 0).then(AT_BEST.fill_null(0))


class _Test(NamedTuple):
    estimate: Estimate
    outcome: Outcome
    standard: str  # a sentence on what the judge is held to


def accuracy(judged: Judged, picked: str) -> Asked:
    judge = judged.judge
    if judged.votes.is_empty():
        return Asked(Unchecked(judge, QUESTION, LABELS), {})
    votes, row = _measured(judged)
    wrong = judged.pairs.filter(CONTRADICTED)["pair"]
    examples = listed(judged, "against_labels", f"Pairs in which {judge} went against the labels", wrong)
    row["against_labels"] = len(wrong)
    if picked or _questions(votes, "at_best") < FEWEST_LABELLED:
        return Asked(Unchecked(judge, QUESTION, picked or LABELS), row, examples)
    by_labellers = _against_labellers(votes, row, judged)
    by_commonest = _against_commonest(votes, row, judged.rounds.looks)
    if not (test := by_labellers or by_commonest):
        takes = f"{FEWEST_LABELLED} or more labels that go against the commonest verdict"
        return Asked(Unchecked(judge, QUESTION, takes), row, examples)

    ending, step = {
        "fault": (", too seldom to rely on", f"Replace the judge {judge} or its rubric, and audit it again."),
        "open": (", but there are too few labels to say whether that is good enough", LABEL_MORE),
        "clean": ("", ""),
    }[test.outcome]
    if test.outcome == "open" and decide(test.estimate) == "fault":
        ending = ", which is probably too low, though it takes more labels to be sure"
    if test.outcome == "fault" and _share(votes, "at_best")[2] < FAR_BELOW_CHANCE:
        step = f"Check whether the labels have a and b the other way round. If not, replace {judge}."
    agrees = f"{judge} picks the same winner as the labels {percent(row['agreement'], 1)} of the time"
    if votes["tied"].any():
        agrees += ", with its ties counted as half"
    if (if_read := _share(votes, "at_best")[0]) - row["agreement"] >= 0.005:
        agrees += f" ({percent(if_read, 1)} where it gave a verdict)"
    if test.outcome == "open" and if_read - row["agreement"] >= judged.margin:
        ending, step = ", so its missing verdicts leave open whether it is good enough", find_missing(judge)
    sentence = f"{agrees}{ending}. {test.standard}"
    sentence += f" It went against the labels in {counted(len(wrong), 'pair')}." * bool(len(wrong))
    verdict = Verdict(judge, QUESTION, test.outcome, sentence, step, test.estimate, ["accuracy", "agreement"])
    return Asked(verdict, row, examples)


def agreed(judged: Judged) -> pl.DataFrame:
    """How far the judge agreed with each label, under a key that all judges share."""
    case = pl.struct(*KEY, pl.col("vote").rank("dense").over("pair")).hash()
    rows = _beside_verdicts(judged).select(
        "weight", "cluster", value=AT_WORST, judge=pl.lit(judged.judge), case=case
    )
    return rows.drop_nulls("value")


def _beside_verdicts(judged: Judged) -> pl.DataFrame:
    picks = judged.verdicts.select("pair", pick=side(pl.col("score")))
    return judged.votes.join(picks, "pair", maintain_order="left_right")


def _measured(judged: Judged) -> tuple[pl.DataFrame, Row]:
    """Each label with the judge's and the other labellers' agreement on it; and the row of accuracy.csv."""
    votes, picked = judged.votes, _beside_verdicts(judged)
    others = votes.select("pair", other="vote", by="rater", pick="truth")
    others = votes.join(others, "pair", maintain_order="left_right").filter(
        pl.col("vote") != pl.col("other"), (pl.col("rater") != pl.col("by")).fill_null(True)
    )
    # Means by label, so that each counts once, however many verdicts its pair has.
    of_judge = picked.group_by("vote").agg(
        accuracy=SAME.mean(),
        decisive_accuracy=SAME.filter(PICK * TRUTH != 0).mean(),
        at_best=AT_BEST.mean(),
        at_worst=AT_WORST.mean(),
        tied=((PICK == 0) & (TRUTH != 0)).any(),
    )
    of_others = others.group_by("vote").agg(
        labellers_accuracy=SAME.mean(), labellers_agreement=AT_BEST.mean()
    )
    for means in (of_judge, of_others):
        votes = votes.join(means, "vote", "left", maintain_order="left")
    votes = votes.with_columns(commonest=_is_commonest(votes))

    row: Row = {"judge": judged.judge, "labelled": len(votes), "overlapping": len(of_others)}
    row["accuracy"], row["ci_low"], row["ci_high"] = _share(votes, "accuracy")
    row["kappa"], row["labellers_kappa"] = _kappa(picked), _kappa(others)
    for name in ("decisive_accuracy", "labellers_accuracy", "labellers_agreement", "commonest"):
        row[name] = _share(votes, name)[0] if votes[name].count() else None
    if votes["at_worst"].count():
        row |= columns_of(_agreement(votes, 0.5), "agreement")
    return votes, row


def _is_commonest(votes: pl.DataFrame) -> pl.Expr:
    """Whether a label's winner is the commonest: a place in the listing or, of only two models, one model.

    A pair that is listed both ways counts as half.
    """
    decided = votes.filter(TRUTH != 0)
    sides = [TRUTH * pl.col("listed"), *([TRUTH] if decided.n_unique(["a", "b"]) == 1 else [])]
    chosen = max(sides, key=lambda each: abs(floats(decided, each).sum()))
    return pl.when(TRUTH != 0).then(0.5 + chosen * (0.5 if floats(decided, chosen).sum() >= 0 else -0.5))


def _against_commonest(votes: pl.DataFrame, row: Row, looks: int) -> _Test | None:
    """Adds its columns to the row. None if the labels nearly all agree, and too few do not."""
    estimate = _agreement(votes, row["commonest"])
    standard = f"Always giving the commonest verdict would score {percent(row['commonest'], 1)}."
    # To accuse it, the commonest verdict is taken at its least, since that share is an estimate too.
    least = least_agreement(max(_share(votes, "commonest")[1], 0.5))
    at_best = _share(votes, "at_best", 2 * STRICT_ALPHA / looks)[2]
    outcome = decide(estimate, at_best < least, looks=looks)
    if row["commonest"] <= LOPSIDED or outcome == "clean" or at_best <= least_agreement(0.5):
        return _Test(estimate, outcome, standard)
    # No judge can beat by much a verdict that is nearly always right. It must find the other cases.
    rare = votes.filter(commonest=0)
    if _questions(rare, "at_worst") < FEWEST_LABELLED:
        return None
    on_rare = _agreement(rare, 0.5)
    row |= columns_of(on_rare, "rare_agreement", "rare")
    outcome = decide(on_rare, may_clear=row["agreement_low"] > LOPSIDED, looks=looks)
    standard += f" Where that verdict is wrong, the judge scores {percent(on_rare.value, 1)}."
    return _Test(on_rare, outcome, standard)


def _against_labellers(votes: pl.DataFrame, row: Row, judged: Judged) -> _Test | None:
    """Their agreement with each other is the most that a judge could be asked for. None if undecided."""
    at_worst = _gap(votes, "at_worst", judged.margin, ALPHA)
    at_best = _gap(votes, "at_best", judged.margin, 2 * STRICT_ALPHA / judged.rounds.looks)
    if not (at_worst and at_best):
        return None
    row |= columns_of(at_worst, "gap")
    is_behind = decide(at_best) == "fault"
    outcome = decide(at_worst, is_behind, may_clear=row["agreement_low"] > 0.5, looks=judged.rounds.looks)
    theirs = percent(row["labellers_agreement"], 1)
    standard = f"On the pairs that several of them labelled, the labellers agree {theirs} of the time."
    return None if outcome == "open" else _Test(at_worst, outcome, standard)


def _gap(votes: pl.DataFrame, agreement: str, margin: float, alpha: float) -> Estimate | None:
    both = votes.with_columns(gap=pl.col(agreement) - pl.col("labellers_agreement")).drop_nulls("gap")
    if _questions(both, "gap") < FEWEST_LABELLED:
        return None
    design = Sampling(codes(both, "cluster"), weight=floats(both, "weight"))
    return against_labellers(floats(both, "gap"), design, margin, alpha)


def _questions(votes: pl.DataFrame, column: str) -> int:
    return votes.drop_nulls(column)["cluster"].n_unique()


def _share(votes: pl.DataFrame, column: str, alpha: float = ALPHA) -> tuple[float, float, float]:
    known = votes.drop_nulls(column)
    return share_interval(floats(known, column), codes(known, "cluster"), alpha, floats(known, "weight"))[:3]


def _agreement(votes: pl.DataFrame, commonest: float) -> Estimate:
    known = votes.drop_nulls("at_worst")
    values, weight = floats(known, "at_worst"), floats(known, "weight")
    return agreement_estimate(values, codes(known, "cluster"), commonest, weight)


def _kappa(rows: pl.DataFrame) -> float | None:
    read = rows.drop_nulls("pick")
    return kappa(floats(read, "pick"), floats(read, "truth"), floats(read, "weight"))
