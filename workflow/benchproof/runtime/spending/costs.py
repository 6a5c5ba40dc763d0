"""costs.csv, and the report's section on calls."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchproof.core.answers import GAPS
from benchproof.core.results import Exhibit, Result
from benchproof.core.wording import counted, dollars
from benchproof.files.tables import table_of
from benchproof.runtime.spending.receipts import Entry, gap_sentences, read_calls, warnings


def total_costs(bills: Sequence[Path]) -> Result:
    calls = sorted(read_calls(bills), key=itemgetter("stage", "model", "key"))
    rows = [_row(list(group)) for _, group in groupby(calls, itemgetter("stage", "model"))]
    result = _findings(rows, calls)
    result.tables["costs"] = table_of("costs", rows)
    result.simulated = any(call["served_provider"] == "simulated" for call in calls)
    return result


def _row(calls: list[Entry]) -> dict[str, Any]:
    answered = [call for call in calls if call["status"] not in GAPS]
    prices = [call["cost_usd"] for call in answered if call["cost_usd"] is not None]
    counts = [call["tokens"] for call in answered if call["tokens"]]
    sent, received = (sum(side) for side in zip(*counts, strict=True)) if counts else (None, None)
    return {
        "stage": calls[0]["stage"],
        "model": calls[0]["model"],
        "calls": len(answered),
        "tokens": sum(map(sum, counts)) if counts else None,
        "cost_usd": sum(prices) if prices else None,
        "input_tokens": sent,
        "output_tokens": received,
        "unpriced_calls": len(answered) - len(prices),
        "unanswered_calls": len(calls) - len(answered),
        "served_models": "; ".join(sorted({call["served_model"] for call in answered} - {""})),
        "served_providers": "; ".join(sorted({call["served_provider"] for call in answered} - {""})),
    }


def _findings(rows: list[dict[str, Any]], calls: list[Entry]) -> Result:
    findings = Result("study", "Costs and failures", gaps=gap_sentences(calls), limits=warnings(calls))
    if not rows:
        findings.notes.append("This study made no calls.")
        return findings
    made, unpriced = (sum(row[name] for row in rows) for name in ("calls", "unpriced_calls"))
    total = dollars(sum(row["cost_usd"] or 0 for row in rows) if unpriced < made else None)
    leaving_out = f", leaving out {counted(unpriced, 'call')} of unknown cost" if 0 < unpriced < made else ""
    findings.notes.append(f"The results rest on {counted(made, 'call')}. Cost: {total}{leaving_out}.")
    findings.numbers = {"count": f"{made:,}", "cost": total}
    shown = [
        [row["stage"], row["model"], f"{row['calls']:,}", _tokens(row["tokens"]), dollars(row["cost_usd"])]
        for row in rows
    ]
    headings = ["Stage", "Model", "Calls", "Tokens", "Cost"]
    findings.exhibits.append(Exhibit("costs", "Calls and their cost.", headings, shown))
    failed = Counter(
        (call["stage"], call["model"], call["status"]) for call in calls if call["status"] != "ok"
    )
    if failed:
        caption = "Calls that gave no whole answer. None of them counts as a score."
        counts = [[*names, f"{count:,}"] for names, count in sorted(failed.items())]
        findings.exhibits.append(Exhibit("failures", caption, ["Stage", "Model", "Status", "Calls"], counts))
    else:
        findings.notes.append("Every call was answered in full. Each audit counts its unreadable answers.")
    return findings


def _tokens(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"
