"""costs.csv, and the report's section on calls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchproof.core.answers import GAPS
from benchproof.core.results import Case, Exhibit, Result
from benchproof.core.wording import counted, dollars, listed
from benchproof.files.tables import table_of
from benchproof.llm.bills import Bill, Size, Tab
from benchproof.llm.run import Run
from benchproof.llm.store import Record, Store
from benchproof.runtime.spending.receipts import (
    Entry,
    gap_sentences,
    read_calls,
    settings_not_taken,
    warnings,
)

# Of each stage, model and way of failing.
CASES_SHOWN = 3


def total_costs(run: Run, bills: Sequence[Path]) -> Result:
    calls = sorted(read_calls(bills), key=itemgetter("stage", "model", "key"))
    groups = [list(group) for _, group in groupby(calls, itemgetter("stage", "model"))]
    store = Store(run.store)
    broken = store.broken()
    rows = [
        _row(group, [each for call in group for each in broken.get(call["key"], {}).values()], run.study)
        for group in groups
    ]

    result = Result("study", "Costs and failures", gaps=gap_sentences(calls), limits=warnings(calls))
    result.tables["costs"] = table_of("costs", rows)
    result.simulated = any(call["served_provider"] == "simulated" for call in calls)
    result.methods = _who_and_when(calls, store) + [
        said for group in groups for said in settings_not_taken(group[0]["model"], group)
    ]
    if rows:
        _add_spending(result, rows)
        _add_failures(result, [call for call in calls if "failure" in call])
    else:
        result.notes.append("This study made no calls.")
    return result


def _row(calls: list[Entry], tries: list[Record], study: str) -> dict[str, Any]:
    broken = [record for record in tries if record["study"] == study]
    answered = [call for call in calls if call["status"] not in GAPS]
    unpriced = [call for call in answered if call["cost_usd"] is None]
    counts = [call["tokens"] for call in answered if call["tokens"]]
    sent, received = (sum(side) for side in zip(*counts, strict=True)) if counts else (None, None)
    tab, price = Tab(), next((each["price"] for each in [*calls, *broken] if each.get("price")), None)
    for call in answered:
        if call["status"] != "rejected":
            tab.add(Bill(Size(*call.get("size", (0, 0))), call["cost_usd"], call["tokens"], answered=True))
    for record in broken:
        tab.add(Bill.load(record["bill"]))
    return {
        "stage": calls[0]["stage"],
        "model": calls[0]["model"],
        "calls": len(answered),
        "tokens": sum(map(sum, counts)) if counts else None,
        "cost_usd": tab.known(price) or (0 if len(unpriced) < len(answered) else None),
        "input_tokens": sent,
        "output_tokens": received,
        "unpriced_calls": len(unpriced),
        "unanswered_calls": len(calls) - len(answered),
        "served_models": _distinct(call["served_model"] for call in answered),
        "served_providers": _distinct(call["served_provider"] for call in answered),
        "possible_extra_usd": tab.possible(price) if all("size" in call for call in unpriced) else None,
        "broken_tries": len(broken),
        "failed_calls": sum("failure" in call for call in answered),
        "settings_left_out": _distinct(name for call in answered for name in call.get("left_out", ())),
    }


def _distinct(names: Iterable[str]) -> str:
    return "; ".join(sorted(set(names) - {""}))


def _who_and_when(calls: list[Entry], store: Store) -> list[str]:
    real = [call for call in calls if call["status"] not in GAPS and call["served_provider"] != "simulated"]
    days = sorted({record["saved_at"][:10] for call in real if (record := store.record(call["key"]))})
    if not days:
        return []
    when = f"on {days[0]}" if len(days) == 1 else f"between {days[0]} and {days[-1]}"
    served: dict[str, set[str]] = defaultdict(set)
    for call in real:
        served[call["model"]].add(call["served_model"] or call["model"])
    names = (
        model if names == {model} else f"{model} (served as {listed(sorted(names))})"
        for model, names in sorted(served.items())
    )
    return [f"Replies were collected {when} (UTC) from {listed(names)}."]


def _add_spending(result: Result, rows: list[dict[str, Any]]) -> None:
    made, unpriced, known, possible = (
        sum(row[name] or 0 for row in rows)
        for name in ("calls", "unpriced_calls", "cost_usd", "possible_extra_usd")
    )
    total = dollars(known if known or unpriced < made else None)
    leaving_out = f", leaving out {counted(unpriced, 'call')} of unknown cost" if 0 < unpriced < made else ""
    result.notes.append(f"The results rest on {counted(made, 'call')}. Cost: {total}{leaving_out}.")
    if possible:
        result.notes.append(f"Calls whose bill never came may have cost up to {dollars(possible)} more.")
    result.numbers = {"count": f"{made:,}", "cost": total}
    shown = [
        [
            *(row["stage"], row["model"], f"{row['calls']:,}"),
            "unknown" if row["tokens"] is None else f"{row['tokens']:,}",
            dollars(row["cost_usd"]),
            *([dollars(row["possible_extra_usd"])] if possible else []),
        ]
        for row in rows
    ]
    headings = ["Stage", "Model", "Calls", "Tokens", "Cost", *(["Possibly more"] if possible else [])]
    result.exhibits.append(Exhibit("costs", "Calls and their cost.", headings, shown))


def _add_failures(result: Result, failed: list[Entry]) -> None:
    if not failed:
        result.notes.append(
            "No reply was cut off, empty, refused or rejected. Each audit counts those it could not read."
        )
        return
    counts: Counter[tuple[str, str, str]] = Counter()
    for call in failed:
        failure = call["failure"]
        counts[kind := (call["stage"], call["model"], failure["status"])] += 1
        if counts[kind] <= CASES_SHOWN:
            texts = {name.capitalize(): failure[name] for name in ("why", "prompt", "reply") if failure[name]}
            result.cases.append(Case(f"{call['model']}, {call['stage']}: {failure['status']}", texts))
    result.cases_title = "Replies that were not whole, or could not be read"
    ways = Counter(call["failure"]["status"] for call in failed)
    each = listed(f"{count:,} {status.replace('_', ' ')}" for status, count in sorted(ways.items()))
    result.notes.append(f"{counted(len(failed), 'call')} gave no whole and readable reply: {each}.")
    rows = [[*names, f"{count:,}"] for names, count in sorted(counts.items())]
    caption = "Calls that gave no whole and readable reply, counting those that were then asked again."
    result.exhibits.append(Exhibit("failures", caption, ["Stage", "Model", "Status", "Calls"], rows))
