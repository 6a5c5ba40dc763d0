"""The limits that this run has, and no others."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from benchproof.core.wording import counted, listed
from benchproof.stats.sequential import cases_needed
from benchproof.swap.audit import Audit
from benchproof.swap.claims import margin_of
from benchproof.swap.pairs import JUDGEABLE

FLAWS = {
    "cut_off": "Answers cut off at the token limit",
    "leaks_reasoning": "Answers that show their model's reasoning",
    "empty": "Answers that are empty",
}


def limits(audit: Audit) -> list[str]:
    return [*_of_size(audit), *_of_pairs(audit), *_of_replies(audit), *_of_judges(audit)]


def _of_size(audit: Audit) -> Iterator[str]:
    def who(judges: list[str]) -> str:
        return "" if len(judges) == len(audit.summary) else f" for {listed(judges)}"

    needed = cases_needed(audit.summary[0]["margin"])
    if few := [row["judge"] for row in audit.summary if needed and row["pairs"] - row["unparsed"] < needed]:
        yield (
            f"Too few pairs were read{who(few)} to show robustness within {margin_of(audit.summary[0])}, "
            f"which takes {needed:,} even with no flip."
        )
    most = {name: max((len(p.repeats_changed) for p in its), default=0) for name, its in audit.judged.items()}
    if none := [judge for judge, repeats in most.items() if repeats == 0]:
        yield f"No repeat was read{who(none)}, so a flip cannot be told from the judge's own noise."
    if one := [judge for judge, repeats in most.items() if repeats == 1]:
        yield f"One repeat of a pair{who(one)} gives only a rough measure of the judge's own noise."
    if len(audit.summary) > 1:
        yield f"The p-values are not adjusted for testing {len(audit.summary)} judges."


def _of_pairs(audit: Audit) -> Iterator[str]:
    if not audit.pairs:
        yield "Without the pairs' text (swap.pairs), length and flawed answers could not be looked at."
        return
    answers = [response for pair in audit.pairs.values() for response in (pair.a, pair.b)]
    if failed := Counter(answer.status for answer in answers if answer.status not in JUDGEABLE):
        lost = sum(not pair.judgeable for pair in audit.pairs.values())
        yield f"Pairs not judged for lack of an answer: {lost:,} of {len(audit.pairs):,} ({_causes(failed)})."
    shown = [audit.pairs[name] for name in {record["pair"] for record in audit.verdicts}]
    flaws = sum((Counter(pair.flags) for pair in shown), Counter[str]())
    yield from (
        f"{words}: {flaws[flaw]:,} of {2 * len(shown):,}." for flaw, words in FLAWS.items() if flaws[flaw]
    )
    if flaws["identical"]:
        yield f"Identical pairs, where only a tie is right: {flaws['identical']:,} of {len(shown):,}."
    if (prompts := len({pair.prompt for pair in shown})) < len(shown):
        yield (
            f"The {len(shown):,} pairs share {counted(prompts, 'prompt')}. Pairs with one prompt count "
            "for less than separate ones, so new prompts add the most."
        )
    if gaps := Counter(gap for pair in shown for answer in (pair.a, pair.b) for gap in answer.flags):
        yield (
            f"The renderer gets some features wrong, which may have cost a drawing its win ({_causes(gaps)})."
        )


def _of_replies(audit: Audit) -> Iterator[str]:
    unread, served = defaultdict[str, Counter[str]](Counter), defaultdict[str, set[str]](set)
    orders = Counter[str]()
    for record in audit.verdicts:
        orders[record["judge"]] += record["order"] in ("original", "reversed")
        if not record["verdict"]:
            unread[record["judge"]][record["status"]] += 1
        if record["served_model"]:
            served[record["judge"]].add(record["served_model"])
    for judge, pairs in audit.judged.items():
        causes = unread[judge] + Counter({"not in the table": 2 * len(pairs) - orders[judge]})
        if causes:
            lacking = counted(causes.total(), "verdict")
            yield f"{judge} lacks {lacking} ({_causes(causes)}). None is counted as a tie or as agreement."
        if len(served[judge]) > 1:
            yield f"{judge} was answered by more than one model: {listed(sorted(served[judge]))}."


def _of_judges(audit: Audit) -> Iterator[str]:
    if not audit.judges:
        yield "The replies were recorded elsewhere, so the judge's version and blinding could not be checked."
    for judge in audit.judges:
        if judge["model"].startswith("manual:"):
            yield f"{judge['label']} was reached by hand, so its version and settings are not pinned."
        for other in audit.candidates:
            if judge["model"].partition(":")[2] == other["model"].partition(":")[2]:
                yield f"{judge['label']} judged its own answers, which may tilt the win rate."
            elif judge.get("family") and judge.get("family") == other.get("family"):
                yield f"{judge['label']} is of the same family as {other['label']}, whose answers it judged."
    if not audit.variants:
        yield "One rubric and one layout were tried; the result need not hold for others."


def _causes(statuses: Counter[str]) -> str:
    return ", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in sorted(statuses.items()))
