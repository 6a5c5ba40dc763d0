"""One plan for all that labels would settle: how many more, or that a question would take too many."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from benchproof.checks.claims import Standing
from benchproof.checks.decide import decide, growth, more_needed, rounded_up, stretch, widened
from benchproof.core.data import Data, Rounds
from benchproof.core.results import MARGIN, Estimate, Result, Unchecked, Verdict
from benchproof.core.wording import counted, first_sentence, listed, some

LABEL_MORE = "Label more."  # the next step of a question that labels would settle, until the plan sizes it
LABELS = "people's labels on a random sample, which `benchproof label` draws"
RULE_ON_KEYS = "Run `benchproof label`, and rule on the keys that it shows."
SMALLEST_ROUND, FIRST_ROUND, FOR_EACH_MODEL, LARGEST_FIRST_ROUND = 30, 100, 10, 400
MOST_LABELS = 1_600  # that a person will give: a first round, doubled four times
SECONDS = {"answer": 20, "pair": 60}  # for one label
SCORES = f"the size of the judge's error, to within {100 * MARGIN:.0f} points"
CHANGED = "the scores of the answers that changed"
LEADS, EVERY_MODEL = "the lead of ", "a corrected score for every model"

MANY_SKIPS = (
    "The labellers skipped many {} of {}. The judge may err most on those, so the corrected scores allow for "
    "any label there, and the verdicts on the judge cover only the rest."
)
LABEL_SKIPS = "Label the rows that were skipped, or have someone else label them."


class LabelCounts(NamedTuple):
    """How many answers or pairs have a label, and how many are left."""

    done: int
    left: int


def first_round(models: int) -> int:
    return min(max(FIRST_ROUND, FOR_EACH_MODEL * models), LARGEST_FIRST_ROUND)


def has_labels(data: Data) -> bool:
    return bool(data.labels.height or data.scored["label"].count() or data.rounds.filled)


def next_size(result: Result, data: Data) -> int:
    """Of the next round. Each doubles the labels, so that few looks are needed."""
    first = first_round(len(data.models))
    if result.wanted:
        return max(min(max(result.wanted.values()), max(data.rounds.labels, first)), SMALLEST_ROUND)
    return first * (not has_labels(data) or any(each.next_step == RULE_ON_KEYS for each in result.verdicts))


def time_for(labels: int, noun: str) -> str:
    minutes = labels * SECONDS[noun] / 60
    return counted(5 * ceil(minutes / 5), "minute") if minutes < 90 else counted(round(minutes / 60), "hour")


def name_of(found: Verdict | Unchecked) -> str:
    return f"{found.question} ({found.subject})"


def plan_labels(
    result: Result,
    standings: Sequence[Standing],
    noun: str,
    whole: LabelCounts,
    rounds: Rounds,
    has_text: bool,
    span: float = 1,
    own: Mapping[str, LabelCounts] | None = None,
) -> None:
    """Give every open question the same next step.

    span: the width of the first standing's scale. own: by judge, where judges saw different pairs.
    """
    (labelled, left), own = whole, own or {}
    models = len({model for standing in standings for model in standing.models})
    budget, per_label = MOST_LABELS - rounds.labels, 1 - rounds.shared / max(labelled, 1)
    unasked = [*map(name_of, (each for each in result.unchecked if each.takes == LABELS))]
    if labelled and any(standing.before is None for standing in standings[:1]):
        unasked.append(EVERY_MODEL)
    needs = {name: max(first_round(models), labelled) for name in unasked if labelled < LARGEST_FIRST_ROUND}
    if rounds.outdated:  # Until they are replaced, the intervals cannot size a round.
        needs[CHANGED] = len(rounds.outdated)
    elif standings:
        if not rounds.skipped:  # Other labels cannot make up for those.
            needs[SCORES] = _for_scores(standings[0], *own.get(standings[0].task, whole), MARGIN * span)
        needs |= {
            name: round(own.get(standing.task, whole).done * max(more, 0.25))
            for standing in standings
            for name, more in _leads(standing, rounds)
        }
    opened = [each for each in result.verdicts if each.next_step == LABEL_MORE]
    lefts = dict.fromkeys(needs, left)
    for each in opened:
        done, lefts[name_of(each)] = own.get(each.subject, whole)
        needs |= {name_of(each): _needed(each.estimate, done, rounds.looks)} if each.estimate else {}
    # The last few labels count for more than a sample's would, since they leave nothing unknown.
    needs |= {name: lefts[name] for name, more in needs.items() if lefts[name] < more < 1.5 * lefts[name]}
    needs = {name: ceil(per_label * more) for name, more in needs.items()}
    needs |= {name: min(needs[name], left) for name in unasked if name in needs and left}
    result.wanted = {name: more for name, more in needs.items() if 0 < more <= min(budget, lefts[name])}
    result.labels, step = rounds.labels, _step(result.wanted, labelled, noun, has_text)
    for verdict in opened:
        if (name := name_of(verdict)) in result.wanted:
            result.verdicts[result.verdicts.index(verdict)] = replace(verdict, next_step=step)
        else:
            result.verdicts.remove(verdict)
            result.add(_given_up(verdict, needs[name], lefts[name], noun))
    if not (has_text and left):  # `benchproof label` could draw none.
        takes = f"more {noun}s, with people's labels" if has_text else "people's labels on a random sample"
        result.unchecked = [replace(u, takes=takes) if u.takes == LABELS else u for u in result.unchecked]
    if result.next_step == LABEL_MORE or (step and (labelled or (has_text and not result.next_step))):
        result.next_step = step
    if rounds.filled:
        result.answers.insert(1, _progress(result, rounds))
    if models_skipped := sorted({model for _, model in rounds.skipped}):
        sentence = MANY_SKIPS.format(f"{noun}s", some(models_skipped))
        result.add(Verdict("the labels", "Did the labellers skip few rows?", "open", sentence, LABEL_SKIPS))
        result.next_step = LABEL_SKIPS


def _needed(estimate: Estimate, labelled: int, looks: int) -> int:
    is_plain, estimate = decide(estimate) == "fault", widened(estimate, looks)
    if estimate.flaw == "either" and not is_plain and estimate.low is not None and estimate.high is not None:
        # The largest of several errors is mostly luck while its interval is wide, so it is shrunk.
        half = (estimate.high - estimate.low) / 2
        size = max(abs(estimate.value) - half**2 / max(abs(estimate.value), 1e-9), 0)
        estimate = replace(estimate, value=size, low=size - half, high=size + half)
    return more_needed(estimate, labelled, MARGIN if estimate.scale == "share" else abs(estimate.margin))


def _leads(standing: Standing, rounds: Rounds) -> Iterator[tuple[str, float]]:
    """For each lead that the judge shows and the labels leave in doubt, by what share they must grow."""
    if not (before := standing.before):
        return
    doubted = before.shown & ~standing.leads.shown & ~standing.leads.shown.T
    wider = stretch(rounds.looks * max(int(np.triu(np.isfinite(before.p), 1).sum()), 1))
    for a, b in np.argwhere(doubted):
        # Labels take away the doubt about the judge, and leave that about the items.
        now, least = (((each.value - each.low)[a, b] * wider) ** 2 for each in (standing.leads, before))
        if now > (aim := before.value[a, b] ** 2 / growth(1, 1)) > least:
            yield f"{LEADS}{standing.models[a]} over {standing.models[b]}", (now - aim) / (aim - least)


def _for_scores(standing: Standing, labelled: int, left: int, margin: float) -> int:
    """How many more would bring the typical doubt about the judge down to the margin."""
    if not standing.before or not left:
        return 0
    now, least = ((each.value - each.low) ** 2 for each in (standing.leads, standing.before))
    doubts = (now - least)[np.triu_indices(len(now), 1)] / 2  # A lead has the doubt of two scores.
    if not np.isfinite(doubts).any() or (doubt := np.nanmedian(doubts)) < 1.25 * margin**2:
        return 0
    whole = 1 / (labelled + left)
    return round(1 / (whole + margin**2 / doubt * (1 / labelled - whole)) - labelled)


def settled_by(wanted: dict[str, int], labels: int) -> str:
    """In words, or "" if so many would settle nothing."""
    names = [name for name, more in wanted.items() if more <= labels]
    leads = sum(name.startswith(LEADS) for name in names)
    scores = [name for name in names if name in (SCORES, CHANGED)]
    counts = {"question": len(names) - leads - len(scores), "lead": leads}
    parts = [counted(count, noun) for noun, count in counts.items() if count] + scores
    return listed(parts) if parts else ""


def in_all(wanted: dict[str, int]) -> int:
    """One sample serves every question, so the plan asks for the most that any of them wants."""
    return rounded_up(max(wanted.values(), default=0))


def _step(wanted: dict[str, int], labelled: int, noun: str, has_text: bool) -> str:
    if not wanted:
        return ""
    total = in_all(wanted)
    count = f"{total:,} {'more ' * bool(labelled)}{noun}s ({time_for(total, noun)})"
    aim = f"to settle {settled_by(wanted, total)}" if labelled else "to check the judge"
    start = "Run" if has_text else "Add the text of the answers, which the log lacks. Then run"
    return f"{start} `benchproof label`, and label about {count} {aim}."


def _given_up(verdict: Verdict, more: int, left: int, noun: str) -> Unchecked:
    estimate = verdict.estimate
    assert estimate

    rest = f"only {left:,}" if left else "none"
    cause = f"and this study has {rest} left to label" if more > left else "too many to ask for"
    return Unchecked(
        verdict.subject,
        verdict.question,
        f"about {rounded_up(more):,} more labelled {noun}s, {cause}. {first_sentence(verdict.sentence)[0]} "
        f"{estimate.name} is {estimate}",
        verdict.evidence,
    )


def decided_in(result: Result) -> list[str]:
    return [name_of(each) for each in result.verdicts if each.outcome != "open"]


def _progress(result: Result, rounds: Rounds) -> str:
    settled = len({*decided_in(result)} - {*rounds.decided}) if rounds.labels else 0
    total = in_all(result.wanted)
    gain = f", and settles {counted(settled, 'more question')}"
    rest = f"About {total:,} more labels would settle {settled_by(result.wanted, total)}."
    return " ".join(
        [
            f"Round {rounds.latest} brings the labels to {rounds.labels:,}{gain * bool(settled)}.",
            *rounds.remarks,
            rest if total else "No further labels are asked for.",
        ]
    )
