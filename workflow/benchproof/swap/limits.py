"""The limits that this run has, and no others."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from benchproof.core.results import Row
from benchproof.core.wording import counted, listed, some, tallied
from benchproof.llm.calls import Model
from benchproof.swap.conditions import questions_of
from benchproof.swap.pairs import FORFEITS, JUDGEABLE, Pair

FLAWS = {
    "cut_off": "Answers cut off at the token limit",
    "leaks_reasoning": "Answers that show their model's reasoning",
    "empty": "Answers that are empty",
}


def of_repeats(summary: Sequence[Row]) -> Iterator[str]:
    if none := [row["judge"] for row in summary if not row["repeats"]]:
        yield f"{listed(none)} gave no verdict on a repeat, so a changed verdict may be mere noise."
    if one := [row["judge"] for row in summary if 0 < row["repeats"] <= row["pairs"]]:
        yield f"Pairs were repeated only once for {listed(one)}, which measures a judge's noise only roughly."
    if len(summary) > 1:
        yield f"The p-values are not adjusted for testing {len(summary)} judges."


def of_pairs(pairs: Mapping[str, Pair], verdicts: pl.DataFrame) -> Iterator[str]:
    if not pairs:
        yield "Without the pairs' text (swap.pairs), length and flawed answers could not be looked at."
        return
    answers = [response for pair in pairs.values() for response in (pair.a, pair.b)]
    if failed := Counter(answer.status for answer in answers if answer.status not in JUDGEABLE):
        lost = sum(not pair.judgeable for pair in pairs.values())
        yield f"Pairs not judged for lack of an answer: {lost:,} of {len(pairs):,} ({tallied(failed)})."
    shown = [pairs[name] for name in set(verdicts["pair"])]
    if absent := sum(pair.judgeable for pair in pairs.values()) - sum(pair.judgeable for pair in shown):
        yield f"Pairs with no row among the verdicts, which are left out: {absent:,} of {len(pairs):,}."
    flaws = sum((Counter(pair.flags) for pair in shown), Counter[str]())
    yield from (
        f"{words}: {flaws[flaw]:,} of {2 * len(shown):,}." for flaw, words in FLAWS.items() if flaws[flaw]
    )
    if flaws["identical"]:
        yield f"Identical pairs, where only a tie is right: {flaws['identical']:,} of {len(shown):,}."
    if (prompts := len({pair.prompt for pair in shown})) < len(shown):
        by_id = len({*questions_of(shown).values()}) > prompts
        yield f"The {len(shown):,} pairs share {counted(prompts, 'prompt')}. " + (
            "Their `question` or `cluster` is taken to say which are independent."
            if by_id
            else "Pairs with one prompt count for less than separate ones, so new prompts add the most."
        )
    if gaps := Counter(gap for pair in shown for answer in (pair.a, pair.b) for gap in answer.flags):
        yield (
            f"The renderer gets some features wrong, which may have cost a drawing its win ({tallied(gaps)})."
        )


def of_forfeits(pairs: Mapping[str, Pair]) -> Iterator[str]:
    sides = (side for pair in pairs.values() if pair.forfeit_score is not None for side in (pair.a, pair.b))
    if lost := Counter(side.model for side in sides if side.model and side.status in FORFEITS):
        who = some([f"{model} in {counted(count, 'pair')}" for model, count in lost.most_common()])
        yield f"No answer came from {who}. A model that gave no answer loses to one that did."


def of_replies(verdicts: pl.DataFrame) -> Iterator[str]:
    for (judge,), own in verdicts.group_by("judge", maintain_order=True):
        causes = Counter(own.filter(pl.col("verdict").is_null())["status"])
        present = own["order"].is_in(["original", "reversed"]).sum()
        causes += Counter({"not in the table": 2 * own["pair"].n_unique() - int(present)})
        if causes:
            lacking = counted(causes.total(), "verdict")
            yield f"{judge} lacks {lacking} ({tallied(causes)}). None is counted as a tie or as agreement."
        if len(served := sorted(filter(None, set(own["served_model"])))) > 1:
            yield f"{judge} was answered by more than one model: {listed(served)}."


def of_judges(judges: Sequence[Model], candidates: Sequence[Model]) -> Iterator[str]:
    if not judges:
        yield "The replies were recorded elsewhere, so the judge's version and blinding could not be checked."
    for judge in judges:
        if judge["model"].startswith("manual:"):
            yield f"{judge['label']}'s replies were pasted in by hand, so its version is not recorded."
        if any(judge["model"].partition(":")[2] == other["model"].partition(":")[2] for other in candidates):
            yield f"{judge['label']} judged its own answers, which may tilt the win rate."
