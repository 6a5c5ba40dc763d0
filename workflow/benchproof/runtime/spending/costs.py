"""costs.csv, and the report's section on calls."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchproof.core.answers import GAPS
from benchproof.core.results import Case, Result
from benchproof.core.wording import counted, dollars, listed
from benchproof.files.tables import table_of
from benchproof.llm.bills import Bill, Size, Spending
from benchproof.llm.receipt import Receipt
from benchproof.llm.run import Run
from benchproof.llm.store import Record, Store
from benchproof.report.wording import add_table
from benchproof.runtime.methods import methods_of
from benchproof.runtime.spending.receipts import calls_by, gap_sentences, read_calls, warnings

CASES_SHOWN = 6  # of each way of failing
FAILURE = ("stage", "model", "status", "why", "key")  # the columns of failed_calls.csv


def total_costs(
    run: Run, bills: Sequence[Path], design: Sequence[str] = (), rubrics: Mapping[str, str] = {}
) -> Result:
    used = read_calls(bills)
    calls = sorted(used, key=itemgetter("stage", "model", "key"))
    store = Store(run.store)
    broken = store.broken()
    rows = [_row(group, broken, run.study) for group in calls_by(calls, "stage", "model")]
    failed = [call | call["failure"] for call in calls if "failure" in call]

    result = Result("study", "Costs and failures", gaps=gap_sentences(calls), limits=warnings(calls))
    result.tables["costs"] = table_of("costs", rows)
    result.tables["failed_calls"] = table_of("failed_calls", [*map(itemgetter(*FAILURE), failed)])
    result.simulated = any(call["served_provider"] == "simulated" for call in calls)
    result.methods = methods_of(used, store, design)
    if rows:
        _add_spending(result, rows)
        _add_failures(result, failed)
    else:
        result.notes.append("This study made no calls.")
    result.numbers |= rubrics  # So that an appendix can quote them.
    return result


def _row(calls: list[Receipt], tries: dict[str, dict[Path, Record]], study: str) -> dict[str, Any]:
    records = (record for call in calls for record in tries.get(call["key"], {}).values())
    broken = [record for record in records if record["study"] == study]
    answered = [call for call in calls if call["status"] not in GAPS]
    unpriced = [call for call in answered if call["cost_usd"] is None]
    counts = [call["tokens"] for call in answered if call["tokens"]]
    sent, received = (sum(side) for side in zip(*counts, strict=True)) if counts else (None, None)
    spent, price = Spending(), next((each["price"] for each in [*calls, *broken] if each.get("price")), None)
    for call in answered:
        if call["status"] != "rejected":
            spent.add(Bill(Size(*call.get("size", (0, 0))), call["cost_usd"], call["tokens"], answered=True))
    for record in broken:
        spent.add(Bill.load(record["bill"]))
    return {
        "stage": calls[0]["stage"],
        "model": calls[0]["model"],
        "calls": len(answered),
        "tokens": sum(map(sum, counts)) if counts else None,
        "cost_usd": spent.known(price) or (0 if len(unpriced) < len(answered) else None),
        "input_tokens": sent,
        "output_tokens": received,
        "unpriced_calls": len(unpriced),
        "unanswered_calls": len(calls) - len(answered),
        "served_models": _distinct(call["served_model"] for call in answered),
        "served_providers": _distinct(call["served_provider"] for call in answered),
        "possible_extra_usd": spent.possible(price) if all("size" in call for call in unpriced) else None,
        "broken_tries": len(broken),
        "failed_calls": sum("failure" in call for call in answered),
        "settings_left_out": _distinct(name for call in answered for name in call.get("left_out", ())),
    }


def _distinct(names: Iterable[str]) -> str:
    return "; ".join(sorted(set(names) - {""}))


def _add_spending(result: Result, rows: list[dict[str, Any]]) -> None:
    made, unpriced, known, possible = (
        sum(row[name] or 0 for row in rows)
        for name in ("calls", "unpriced_calls", "cost_usd", "possible_extra_usd")
    )
    total = dollars(known if known or unpriced < made else None)
    leaving_out = f", leaving out {counted(unpriced, 'call')} of unknown cost" if 0 < unpriced < made else ""
    result.notes.append(f"The results rest on {counted(made, 'call')}. Cost: {total}{leaving_out}.")
    if possible:
        result.notes.append(f"Calls whose cost was never reported may have added up to {dollars(possible)}.")
    result.numbers = {"count": f"{made:,}", "cost": total}
    columns: dict[str, Any] = {
        "Stage": "stage",
        "Model": "model",
        "Calls": lambda row: f"{row['calls']:,}",
        "Unusable replies": lambda row: f"{row['failed_calls']:,}",
        "Tokens": lambda row: "unknown" if row["tokens"] is None else f"{row['tokens']:,}",
        "Cost": lambda row: dollars(row["cost_usd"]),
    }
    if possible:
        columns["Unreported cost, at most"] = lambda row: dollars(row["possible_extra_usd"])
    add_table(result, "costs", "Calls and their cost.", result.tables["costs"], columns)


def _add_failures(result: Result, failed: list[Receipt]) -> None:
    if not failed:
        result.notes.append("No reply was cut off, empty, refused or rejected.")
        return
    counts = []
    for calls in calls_by(failed, "status"):
        status = calls[0]["status"]
        way = status.replace("_", " ")
        counts.append(f"{len(calls):,} {way}")
        # One of each stage and model comes before a second of any.
        shown = [*filter(None, chain(*zip_longest(*calls_by(calls, "stage", "model"))))][:CASES_SHOWN]
        title = f"Unusable replies: {way}"
        result.add_sample(f"failed_{status}", "", title, map(_case, shown), len(calls), "failed_calls.csv")
    result.notes.append(
        f"{counted(len(failed), 'call')} gave an unusable reply, counting those that were then asked again: "
        f"{listed(counts)}."
    )


def _case(call: Receipt) -> Case:
    texts = {"Why": call["why"], "Prompt": call["prompt"], "Reply": call["reply"] or "(It has no text.)"}
    return Case.of(f"{call['model']}, {call['stage']}", texts)
