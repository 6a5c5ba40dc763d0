"""Which of a leaderboard's leads hold, and whether its win rates match the labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from benchproof.checks.claims import BY_LABELS, Leads, Standing
from benchproof.checks.decide import decide
from benchproof.checks.label_plan import LABEL_MORE, LABELS
from benchproof.core.results import OUTCOMES, Ranking, Unchecked, Verdict
from benchproof.core.wording import counted, percent, some
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Codes
from benchproof.stats.sandwich import Effect, Scores
from benchproof.swap.battles.judged import Judged, floats
from benchproof.swap.battles.leaderboard import FEWEST_QUESTIONS, Leaderboard, fitted
from benchproof.swap.battles.questions import STRICT_ALPHA, estimate_of

MATCHES = "Do the judge's win rates match the labels?"

OTHER_ORDER = "the other order, which was not judged"
LEVEL = "length and style held level"


def standings(board: Leaderboard, judged: Judged, trusts_labels: bool) -> Iterator[tuple[Standing, str]]:
    """For each group of models, with the method that it rests on: the labels, if they reach all of them."""
    own, labelled = board.methods["fitted"], board.methods.get("labelled") if trusts_labels else None
    unread = board.unread * (np.arange(len(own.rate)) != board.baseline)
    readings = {"unread verdicts counted either way": own.leads.at_worst(own.rate, unread)}
    readings |= _each_order(board, judged)
    if board.held:
        readings[LEVEL if board.held != ["position"] else "position held level"] = board.methods[
            "controlled"
        ].leads
    if board.placing.any():
        readings[OTHER_ORDER] = own.leads._replace(
            low=own.leads.low - np.abs(board.placing[:, None] - board.placing) / 2
        )
    if doubted := None if trusts_labels else board.methods.get("labelled"):
        # Labels that were picked cannot prove a lead, but they can stand against one.
        readings[BY_LABELS] = own.leads.overruled(doubted.leads, doubted.leads.shown)
    if labelled:
        readings[BY_LABELS] = labelled.leads._replace(low=np.nan_to_num(labelled.leads.low, nan=1))
    for number, members in enumerate(board.groups, start=1):
        follows_labels = labelled and np.isfinite(labelled.rate[members]).all()
        ranking = labelled if labelled and follows_labels else own
        battles = ranking.battles[members]
        standing = Standing(
            board.judge if number == 1 else f"{board.judge}, group {number}",
            [board.models[code] for code in members],
            ranking.rate[members],
            own.rate[members],
            np.minimum(battles, battles[:, None]),
            ranking.leads.among(members),
            {} if follows_labels else {name: leads.among(members) for name, leads in readings.items()},
            BY_LABELS,
            own.leads.among(members) if follows_labels else None,
        )
        yield standing, "labelled" if follows_labels else "fitted"


def _each_order(board: Leaderboard, judged: Judged) -> dict[str, Leads]:
    readings, games = {}, board.games
    for sign, words in [(1, "as listed"), (-1, "swapped")] if judged.mostly_both_orders else []:
        kept = floats(board.rows, pl.col("first") * pl.col("listed")) == sign
        a, b, score, weight = (each[kept] for each in (games.a, games.b, games.score, games.weight))
        question = np.unique(games.question[kept], return_inverse=True)[1]
        alone = replace(games, a=a, b=b, score=score, weight=weight, question=question)
        if len(np.union1d(a, b)) == games.models and np.array_equal(alone.groups(), board.group):
            readings[f"one order alone ({words})"] = fitted(alone).leads
    return readings


def answer(board: Leaderboard, standing: Standing, method: str, judges: Sequence[str]) -> str:
    """For the largest group: who is first, which leads do not hold, and who moves most at equal length."""
    members, ranking = board.groups[0], board.methods[method]
    first = members[np.argmax(standing.merit)]
    rivals = "the other" if len(members) == 2 else "a random rival"
    opponent = rivals if board.baseline is None else board.models[board.baseline]
    best = (
        f"{percent(ranking.rate[first])} ({percent(np.fmax(ranking.low[first], 0))} to "
        f"{percent(np.fmin(ranking.high[first], 1))}) "
        f"against {opponent}"
    )
    best = "50%, as the baseline" if first == board.baseline else best
    who = f"a panel of {len(judges)} judges" if judges[1:] else judges[0]
    source = f"By {who}{', corrected by the labels' * (method == 'labelled')}"
    source += f", among the {len(members)} of {len(board.models)} models that meet" * bool(board.group.any())
    sentences = [f"{source}, {standing.sentence([*map(percent, standing.merit)], best)}.", standing.doubts()]
    if method == "fitted" and LEVEL in standing.readings:
        sentences.append(_largest_move(board, members))
    return " ".join(filter(None, sentences))


def ranking(board: Leaderboard, standing: Standing, method: str) -> Ranking:
    rates = board.methods[method]
    scores = Interval(*(np.clip(each[board.groups[0]], 0, 1) for each in (rates.rate, rates.low, rates.high)))
    title = f"Win rate by {board.judge}{', corrected by the labels' * (method == 'labelled')}"
    return standing.ranking(title, scores, percent)


def _largest_move(board: Leaderboard, members: Codes) -> str:
    before, after = board.methods["fitted"], board.methods["controlled"]
    beyond_luck = (before.rate < after.low) | (before.rate > after.high)
    code = members[np.argmax((np.abs(after.rate - before.rate) * beyond_luck)[members])]
    rates = f"from {percent(before.rate[code])} to {percent(after.rate[code])}"
    return f"At equal length and style, {board.models[code]} goes {rates}." if beyond_luck[code] else ""


def next_step(board: Leaderboard, standing: Standing, method: str) -> str:
    if OTHER_ORDER in standing.claims["under"]:
        return "Judge the same pairs again with the two answers swapped."
    if LEVEL in standing.claims["under"] or BY_LABELS in standing.claims.filter(fate="not_shown")["under"]:
        return LABEL_MORE
    return standing.next_step("labelled pairs" if method == "labelled" else "verdicts")


def position_matters(board: Leaderboard, margin: float) -> bool:
    """Whether holding it level moves a lead by the margin, or turns round one that was shown."""
    before = board.methods["fitted"].leads
    after = fitted(board.games, floats(board.rows, "first")[:, None]).leads
    return bool(
        (np.abs(after.value - before.value) >= margin).any() or (before.shown & (after.value < 0)).any()
    )


def against_labels(
    board: Leaderboard, miss: Scores, judged: Judged, unlike: str, margin: float
) -> Verdict | Unchecked:
    judge, names = board.judge, board.models
    if unlike:
        return Unchecked(
            judge, MATCHES, f"a random sample of labels, and these differ from the other pairs in {unlike}"
        )
    known = [code for code in np.flatnonzero(np.isfinite(miss.value)) if code != board.baseline]
    misses = {
        code: Effect(float(miss.value[code]), float(miss.error[code]), float(miss.df[code])) for code in known
    }
    if not misses:
        return Unchecked(judge, MATCHES, LABELS)
    estimates = {
        code: estimate_of(f"Error in the win rate of {names[code]}", misses[code], margin) for code in known
    }
    reaches_all = len(known) == len(names) - (board.baseline is not None)
    is_off = {code: misses[code].p * len(known) * judged.looks < 2 * STRICT_ALPHA for code in known}
    outcomes = {
        code: decide(estimates[code], is_off[code], may_clear=reaches_all, looks=judged.looks)
        for code in known
    }
    worst = min(
        known, key=lambda code: (OUTCOMES.index(outcomes[code]), not is_off[code], -abs(misses[code].value))
    )
    raw, labelled = (percent(board.methods[method].rate[worst], 1) for method in ("raw", "labelled"))
    rates = f"{judge} gives {names[worst]} a win rate of {raw} where the labels put it at {labelled}"
    sentence, step = {
        "fault": (f"{rates}.", "Report the win rates corrected by the labels, not the judge's own."),
        "open": (
            f"{rates}, {'a real error whose size is not settled' if is_off[worst] else 'which may be luck'}.",
            LABEL_MORE,
        ),
        "clean": (f"Every win rate by {judge} is close to what the labels give. At worst, {rates}.", ""),
    }[outcomes[worst]]
    return Verdict(judge, MATCHES, outcomes[worst], sentence, step, estimates[worst], ["leaderboard"])


def caveats(board: Leaderboard) -> Iterator[str]:
    def named(flags: Iterable[bool]) -> str:
        return some([model for model, flag in zip(board.models, flags, strict=True) if flag])

    under = f"Under {board.judge},"
    if groups := int(board.group.max()):
        yield (
            f"{under} the models fall into {counted(groups + 1, 'group')} that never meet, so ranks and "
            f"rates hold only within a group. Outside the largest are {named(board.group > 0)}."
        )
    for verb, flags in board.never.items():
        if flags.any():
            yield f"{under} the fitted strength of a model that never {verb} is only a bound: {named(flags)}."
    if board.extrapolated.any():
        yield (
            f"{under} the controlled score is an extrapolation for a model whose answers are nearly always "
            f"the longer, or nearly always the shorter: {named(board.extrapolated)}."
        )
    if board.unmeasured.any():
        yield (
            f"{under} length and style could not be held level for {named(board.unmeasured)}, for lack "
            "of counts."
        )
    if "labelled" in board.methods and (lacking := np.isnan(board.methods["labelled"].rate)).any():
        yield (
            f"{under} a corrected rate takes labels on {FEWEST_QUESTIONS} questions, so there is none for "
            f"{named(lacking)}."
        )
