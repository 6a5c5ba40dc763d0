"""Which of a leaderboard's leads hold, and whether its win rates match the labels."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from benchproof.checks.claims import BY_LABELS, SKIPS, Leads, Standing
from benchproof.checks.decide import decide
from benchproof.checks.label_plan import LABEL_MORE, LABELS
from benchproof.core.results import OUTCOMES, Ranking, Unchecked, Verdict
from benchproof.core.wording import counted, decimal, percent, some
from benchproof.stats.bounded import Interval
from benchproof.stats.cells import Floats
from benchproof.stats.grouped import floats
from benchproof.stats.sandwich import Effect
from benchproof.swap.battles import leaderboard
from benchproof.swap.battles.labelled_rates import FEWEST_QUESTIONS, LabelledRates
from benchproof.swap.battles.labels import RANDOM_LABELS
from benchproof.swap.battles.leaderboard import Leaderboard
from benchproof.swap.battles.questions import STRICT_ALPHA, Asked, columns_of, estimate_of
from benchproof.swap.battles.rates import WinRates, fitted

MATCHES = "Do the judge's win rates match the labels?"
REPORT_CORRECTED = (
    "Report the win rates that the labels have corrected, and not a judge's own. "
    "In swap/leaderboard.csv they have the method `{}`."
)
NOT_CORRECTED = "The labels do not correct them, since they do not look like a random sample."
LABEL_AT_RANDOM = "Audit without these labels, and run `benchproof label` to draw a random sample."
# Readings of a lead, in words that follow "with".
OTHER_ORDER, EQUAL_LENGTH = "the other order, which was not judged", "equal length and style"
MISSING = "missing verdicts counted either way"


def standings(board: Leaderboard) -> Iterator[Standing]:
    """One for each group of models. It rests on the labels, if they reach all of them."""
    judge, labelled = board.judged.judge, None if board.unlike else board.labelled
    own, own_readings = board.methods["fitted"], dict(_readings(board))
    for number, members in enumerate(board.games.groups, start=1):
        rates, readings = own, own_readings
        if labelled and np.isfinite(labelled.rates.rate[members]).all():
            rates, unknown = labelled.rates, {MISSING: labelled.lost, SKIPS: labelled.skipped}
            readings = {name: _at_worst(board, rates, share) for name, share in unknown.items()}
        battles = rates.battles[members]
        yield Standing(
            judge if number == 1 else f"{judge}, group {number}",
            [board.models[code] for code in members],
            rates.rate[members],
            own.rate[members],
            np.minimum(battles, battles[:, None]),
            rates.leads.among(members),
            {name: leads.among(members) for name, leads in readings.items()},
            BY_LABELS,
            None if rates is own else own.leads.among(members),
        )


def _at_worst(board: Leaderboard, rates: WinRates, lost: Floats) -> Leads:
    return rates.leads.at_worst(rates.rate, lost * (np.arange(len(lost)) != board.games.baseline))


def _readings(board: Leaderboard) -> Iterator[tuple[str, Leads]]:
    """Those under which a lead by the judge alone must hold."""
    games, own, in_both = board.games, board.methods["fitted"], board.judged.mostly_both_orders
    yield MISSING, _at_worst(board, own, board.unread)
    for sign, words in [(1, "as listed"), (-1, "swapped")] if in_both else []:
        alone = games.only(floats(board.rows, pl.col("first") * pl.col("listed")) == sign)
        if len(np.union1d(alone.a, alone.b)) == games.models and np.array_equal(alone.group, games.group):
            # Missing verdicts may all be in this order, and must not be what reverses a lead.
            rates = fitted(alone)
            doubted = _at_worst(board, rates, np.minimum(2 * board.unread, 1))
            yield f"one order alone ({words})", Leads(*np.where(own.leads.value < 0, doubted, rates.leads))
    # Between two models, each order alone has already tested the position, and exactly.
    if board.controls and not (board.controls == ["position"] and games.models == 2 and in_both):
        name = "the position bias removed" if board.controls == ["position"] else EQUAL_LENGTH
        yield name, board.methods["controlled"].leads
    if board.placing.any():
        at_most = np.abs(board.placing[:, None] - board.placing) / 2
        yield OTHER_ORDER, own.leads._replace(low=own.leads.low - at_most)
    if board.labelled and board.unlike:
        # Labels that were picked cannot prove a lead, but they can stand against one.
        leads = board.labelled.rates.leads
        yield BY_LABELS, own.leads.overruled(leads, leads.shown)
    elif board.labelled:
        miss = board.labelled.judged.miss
        error = np.where(np.abs(miss.value) > miss.half_width, miss.value, 0)
        yield BY_LABELS, board.labelled.rates.leads.or_moved(own.leads, error)


def answer(board: Leaderboard, standing: Standing, judges: Sequence[str]) -> tuple[str, Ranking]:
    """Of the largest group: who is first, which leads do not hold, and who moves most at equal length."""
    source = f"a panel of {len(judges)} judges" if judges[1:] else judges[0]
    if standing.before:
        has_unlabelled = board.judged.pairs.filter(repeat=0)["label"].has_nulls()
        source = f"{source}, corrected by the labels" if has_unlabelled else "the labels"
    rates = board.methods[board.method_of(standing)]
    members, baseline = board.games.groups[0], board.games.baseline
    first = members[np.argmax(standing.merit)]
    low, high = np.fmax(rates.low[first], 0), np.fmin(rates.high[first], 1)
    interval = "it is the baseline" if first == baseline else f"{percent(low)} to {percent(high)}"
    best = f"{percent(rates.rate[first])} ({interval})"
    opponent = "the other model" if len(members) == 2 else "a random opponent"
    opponent = opponent if baseline is None else f"the baseline, {board.models[baseline]}"
    sentences = [
        f"Judged by {source}, {standing.sentence([*map(percent, standing.merit)], best)}.",
        f"The scores are win rates against {opponent}.",
        NOT_CORRECTED * bool(board.unlike),
        standing.doubts(),
    ]
    if 2 * rates.battles[first] < (usual := np.median(rates.battles[members])) and not standing.before:
        has = counted(rates.battles[first], "verdict")
        sentences.append(f"{board.models[first]} has only {has}, where the typical model has {usual:,.0f}.")
    if len(members) < len(board.models):
        sentences.append(f"Only {len(members)} of the {len(board.models)} models can be compared.")
    if EQUAL_LENGTH in standing.readings:
        after = board.methods["controlled"]
        beyond_luck = (rates.rate < after.low) | (rates.rate > after.high)
        beyond_luck &= np.abs(after.rate - rates.rate) >= board.judged.margin
        code = members[np.argmax((np.abs(after.rate - rates.rate) * beyond_luck)[members])]
        move = f"{board.models[code]} goes from {percent(rates.rate[code])} to {percent(after.rate[code])}"
        sentences += [f"At equal length and style, {move}."] if beyond_luck[code] else []
    scores = Interval(*(np.clip(each[members], 0, 1) for each in (rates.rate, rates.low, rates.high)))
    return " ".join(filter(None, sentences)), standing.ranking(f"Win rate by {source}", scores, percent)


def next_step(standing: Standing) -> str:
    under = standing.claims["under"]
    if OTHER_ORDER in under:
        return "Judge the same pairs again with the two answers swapped."
    if EQUAL_LENGTH in under or BY_LABELS in under.filter(standing.claims["fate"] == "not_shown"):
        return LABEL_MORE
    step = standing.next_step("labelled pairs" if standing.before else "verdicts", for_all=False)
    return step or "Judge the pairs that have no verdict again, or label them." * (MISSING in under)


def against_labels(board: Leaderboard, labelled: LabelledRates) -> Asked:
    """The verdict is on the model whose win rate is the furthest off."""
    judge, margin, looks = board.judged.judge, board.judged.margin, board.judged.rounds.looks
    baseline, error = board.games.baseline, labelled.judged.miss
    if board.unlike:
        return Asked(Unchecked(judge, MATCHES, RANDOM_LABELS.format(board.unlike)), {})
    if not (known := [*np.flatnonzero(np.isfinite(error.value))]):
        return Asked(Unchecked(judge, MATCHES, LABELS), {})
    reaches_all, found = len(known) == len(board.models) - (baseline is not None), []
    for code in known:
        effect = Effect(float(error.value[code]), float(error.error[code]), float(error.df[code]))
        estimate = estimate_of(f"Error in the win rate of {board.models[code]}", effect, margin)
        is_off = effect.p * len(known) * looks < 2 * STRICT_ALPHA
        found.append((decide(estimate, is_off, may_clear=reaches_all, looks=looks), is_off, estimate, code))
    outcome, is_off, estimate, worst = min(
        found, key=lambda each: (OUTCOMES.index(each[0]), not each[1], -abs(each[2].value))
    )
    model = board.models[worst]
    by_labels = labelled.judged.shares.value[worst]
    raw = by_labels + estimate.value
    verb, size = "overrate" if estimate.value > 0 else "underrate", decimal(100 * abs(estimate.value), 1)
    rates = (
        f"{judge} {f'{verb}s' if is_off else f'seems to {verb}'} {model} by {size} points. In the "
        f"pairs that this judge saw, that model has a win rate of "
        f"{percent(raw, 1)} by the judge, and {percent(by_labels, 1)} once corrected by the labels"
    )
    doubt = "The error is real, but its size is not yet clear." if is_off else "That may be luck."
    sentence, step = {
        "fault": (f"{rates}.", REPORT_CORRECTED.format(labelled.method)),
        "open": (f"{rates}. {doubt}", LABEL_MORE),
        "clean": (f"Every win rate by {judge} is close to what the labels give. At worst, {rates}.", ""),
    }[outcome]
    row = {"judge": judge, "model": model, "raw": raw, "labelled": by_labels} | columns_of(estimate, "error")
    return Asked(Verdict(judge, MATCHES, outcome, sentence, step, estimate, ["errors"]), row)


def caveats(board: Leaderboard) -> Iterator[str]:
    by, notes = f"In the ranking by {board.judged.judge},", board.notes["controlled"]
    groups = board.games.groups
    if board.unlike:
        yield f"{by} the labelled pairs are no random sample: they differ from the others in {board.unlike}."
    apart = f"there are {counted(len(groups), 'group')} that never meet, and ranks hold only within a group"
    remarks = {
        f"{apart}. These models are outside the largest": board.games.group > 0,
        "the rate of a model that never wins is only an upper bound": notes[leaderboard.NEVER_WINS],
        "the rate of a model that never loses is only a lower bound": notes[leaderboard.NEVER_LOSES],
        "the rate at equal length is an extrapolation for a model whose answers are nearly always the "
        "longer, or nearly always the shorter": notes[leaderboard.EXTRAPOLATED],
        "length and style could not be controlled for where they are unknown": notes[leaderboard.UNMEASURED],
    }
    if labelled := board.methods.get("labelled"):
        uncorrected = f"a model with labels on fewer than {FEWEST_QUESTIONS} questions has no corrected rate"
        remarks[uncorrected] = np.isnan(labelled.rate)
    for remark, applies in remarks.items():
        if applies.any():
            yield f"{by} {remark}: {some([board.models[code] for code in np.flatnonzero(applies)])}."
