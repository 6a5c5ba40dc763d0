"""What a leaderboard says in words, and whether it can be trusted."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from benchproof.core.results import Estimate, Outcome, Verdict
from benchproof.core.wording import counted, listed, percent, some
from benchproof.stats.cells import Flags
from benchproof.stats.sandwich import Effect, Scores, more_needed
from benchproof.swap.battles.answer import STRICT_ALPHA, estimate_of, label_more, points
from benchproof.swap.battles.bouts import Bouts
from benchproof.swap.battles.leaderboard import FEWEST_QUESTIONS, Leaderboard

HOLDS = "Does the leaderboard hold at equal length and style?"
MATCHES = "Do the judge's win rates match the labels?"
MOST_NAMED = 5
LABELS_EACH = 50  # A pair has two models, so this gives each a rate to within 10 points.


def opponent(board: Leaderboard) -> str:
    if board.baseline is not None:
        return board.models[board.baseline]
    return "the other model" if len(board.models) == 2 else "a random rival"


def headline(board: Leaderboard) -> str:
    """The fairest ranking of the largest group, the neighbours that cannot be told apart, and who moves."""
    ranking, names = board.methods[board.fairest], board.models
    order = [code for code in np.argsort(ranking.ranks.rank, kind="stable") if board.group[code] == 0]
    level = f", with {listed(board.held)} held level," if board.held else ""
    top = some([f"{names[code]} ({percent(ranking.rate[code])})" for code in order])
    sentences = [f"{board.judge}{level} ranks {top}, by win rate against {opponent(board)}."]
    # Each run of places in which no model is clearly ahead of the next.
    breaks = np.flatnonzero([ranking.ranks.ahead[pair] for pair in pairwise(order)]) + 1
    runs = [run for run in np.split(np.arange(len(order)), breaks) if len(run) > 1]
    close = [
        listed(names[order[place]] for place in run)
        if len(run) == 2
        else f"each and the next in places {run[0] + 1} to {run[-1] + 1}"
        for run in runs
    ]
    told = (
        "Neighbours that cannot be told apart: "
        f"{'; '.join(close[:MOST_NAMED])}{'; and more' * (len(close) > MOST_NAMED)}."
    )
    sentences.append(told if close else "Each is clearly ahead of the next.")
    if moves := list(_moves(board)):
        sentences.append(f"Under that control, {listed(moves[:3])}.")
    return " ".join(sentences)


def _overturned(board: Leaderboard) -> Flags:
    """Whether the row's model is clearly above the column's as fitted, yet below it under control."""
    after = board.methods[board.fairest].ranks.rank
    return board.methods["fitted"].ranks.ahead & (after[:, None] > after)


def _moves(board: Leaderboard) -> Iterator[str]:
    before, after = (board.methods[method].ranks.rank for method in ("fitted", board.fairest))
    overturned = _overturned(board)
    for code in np.argsort(-np.abs(after - before), kind="stable"):
        if before[code] != after[code] and (overturned[code].any() or overturned[:, code].any()):
            verb = "falls" if after[code] > before[code] else "rises"
            yield f"{board.models[code]} {verb} from place {before[code]} to {after[code]}"


def under_control(board: Leaderboard, bouts: Bouts, margin: float) -> Verdict | None:
    """Never a fault: what control takes away may be quality."""
    if not {"length", "style"} & set(board.held):
        return None
    judge, level = board.judge, f"With {listed(board.held)} held level"
    before, after = board.methods["fitted"], board.methods["controlled"]
    shift, matters = after.rate - before.rate, 2 * margin
    beyond_chance = (before.rate < after.low) | (before.rate > after.high)
    most = int(np.argmax(np.abs(shift) + beyond_chance))
    step = (
        "Report the controlled rates beside the raw ones. "
        f"{label_more(bouts, LABELS_EACH * len(board.models))}, to see which are right."
    )
    outcome: Outcome = "open"
    if _overturned(board).any():
        sentence = (
            f"{level}, the ranking by {judge} changes: {next(_moves(board), 'neighbours change places')}."
        )
    elif beyond_chance[most] and abs(shift[most]) > matters:
        rates = f"{percent(before.rate[most], 1)} to {percent(after.rate[most], 1)}"
        sentence = (
            f"{level}, {judge} keeps every clear lead, but the win rate of {board.models[most]} goes from "
            f"{rates}."
        )
    elif not (before.ranks.ahead & after.ranks.ahead).any():
        sentence = f"{level}, {judge} puts no model clearly above another."
        step = f"Judge about {3 * len(bouts.pairs):,} more pairs, on new questions, to halve the uncertainty."
    else:
        outcome, sentence, step = (
            "clean",
            f"{level}, every model that {judge} puts clearly above another stays above it.",
            "",
        )
    name = f"Controlled less fitted win rate of {board.models[most]}"
    estimate = Estimate(name, float(shift[most]), None, None, matters, "points")
    return Verdict(judge, HOLDS, outcome, sentence, step, estimate, ["leaderboard", "moves"])


def against_labels(board: Leaderboard, miss: Scores, bouts: Bouts, unlike: str, margin: float) -> Verdict:
    judge, names, matters = board.judge, board.models, 2 * margin
    raw, labelled = board.methods["raw"], board.methods["labelled"]
    known: list[int] = np.flatnonzero(np.isfinite(miss.value)).tolist()
    misses = {
        code: Effect(float(miss.value[code]), float(miss.error[code]), float(miss.df[code])) for code in known
    }

    def least(code: int) -> float:
        low, high = misses[code].interval(2 * STRICT_ALPHA / len(known))
        return max(low, -high)

    def most(code: int) -> float:
        return max(map(abs, misses[code].interval()))

    def rates(code: int) -> str:
        return (
            f"{judge} gives {names[code]} a win rate of {percent(raw.rate[code], 1)} where the labels put "
            f"it at {percent(labelled.rate[code], 1)}"
        )

    if not misses:
        return Verdict(
            judge,
            MATCHES,
            "open",
            f"No win rate by {judge} has labels to compare with.",
            f"{label_more(bouts, 100)}.",
        )
    worst = max(misses, key=least)
    report = "Report the win rates corrected by the labels, not the judge's own."
    reversed_ = np.argwhere(raw.ranks.ahead & labelled.ranks.ahead.T)
    outcome: Outcome = "open"
    if unlike:
        sentence = (
            f"The win rates by {judge} cannot be checked, since the labelled pairs differ from the others "
            f"in {unlike}."
        )
        step = (
            f"Label a fresh sample of {len(bouts.pairs) - bouts.pairs['label'].null_count():,} pairs, "
            "chosen at random."
        )
    elif least(worst) > matters:
        outcome, sentence, step = "fault", f"{rates(worst)}.", report
    elif len(reversed_):
        above, below = max(reversed_, key=lambda pair: raw.rate[pair[0]] - raw.rate[pair[1]])
        worst = max(above, below, key=least)
        outcome, step = "fault", report
        sentence = (
            f"{judge} puts {names[above]} clearly above {names[below]}, and the labels clearly put it below."
        )
    elif len(known) == len(names) and max(map(most, misses)) < matters:
        worst = max(misses, key=most)
        outcome, step = "clean", ""
        sentence = f"Every win rate by {judge} is within {100 * matters:g} points of what the labels give."
    else:
        count = len(bouts.pairs) - bouts.pairs["label"].null_count()
        more = max(
            more_needed(count, each.error, max(abs(matters - abs(each.value)), margin))
            for each in misses.values()
        )
        step = f"{label_more(bouts, more)}, to pin each win rate to within about {100 * margin:g} points."
        if least(worst) > 0:
            sentence, step = (
                f"{rates(worst)}, a real miss that may or may not pass {100 * matters:g} points.",
                f"{report} {step}",
            )
        else:
            worst = max(misses, key=most)
            reach = (
                f"up to {points(min(most(worst), 1))}"
                if len(known) == len(names)
                else "any amount for some models"
            )
            sentence = f"No win rate by {judge} is shown to be off, but the labels leave room for {reach}."
    estimate = estimate_of(f"Raw less corrected win rate of {names[worst]}", misses[worst], matters)
    return Verdict(judge, MATCHES, outcome, sentence, step, estimate, ["agreement", "corrected"])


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
