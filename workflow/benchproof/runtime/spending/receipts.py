"""What the jobs' receipts say: the calls that a study used, and those it still lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchproof.core.answers import GAPS
from benchproof.core.records import read_json
from benchproof.core.wording import counted, listed

GAP_SENTENCES = {
    "over_budget": "The budget stopped {count}. Raise budget_usd and run the same command again.",
    "unavailable": "{model} left {count} unanswered ({detail}). Run the same command again later.",
    "awaiting_reply": "{model} still needs a reply to {count}: see README.txt in {detail}.",
    "not_asked": "A run stopped before making {count}. Run the same command again.",
}

Entry = dict[str, Any]


def read_calls(receipts: Iterable[Path]) -> list[Entry]:
    """Each call once, though two jobs that were shown the same picture both used it."""
    calls: dict[str, Entry] = {}
    for path in receipts:
        for entry in read_json(path)["calls"]:
            if entry["key"] not in calls or calls[entry["key"]]["status"] in GAPS:
                calls[entry["key"]] = entry
    return list(calls.values())


def gap_sentences(calls: Iterable[Entry]) -> list[str]:
    """What is missing, and how to go on."""
    details: dict[tuple[str, str], list[str]] = defaultdict(list)
    for call in calls:
        if sentence := GAP_SENTENCES.get(call["status"]):
            details[sentence, call["model"] if "{model}" in sentence else ""].append(call["detail"])
    return [
        sentence.format(model=model, count=counted(len(group), "call"), detail=max(group))
        for (sentence, model), group in sorted(details.items())
    ]


def warnings(calls: Iterable[Entry]) -> list[str]:
    served: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    rejected: dict[str, list[str]] = defaultdict(list)
    for call in calls:
        for kind in ("model", "provider"):
            if name := call[f"served_{kind}"]:
                served[call["model"], kind][name] += 1
        if call["status"] == "rejected":
            rejected[call["model"]].append(call["detail"])
    advice = {"model": "Name a dated snapshot to pin it.", "provider": "Set its `routing` to pin it."}
    changes = [
        f"The {kind} that served {model} changed within the study: "
        f"{listed(f'{name} ({count:,})' for name, count in sorted(names.items()))}. {advice[kind]}"
        for (model, kind), names in sorted(served.items())
        if len(names) > 1
    ]
    return changes + [
        f"The server rejected {counted(len(details), 'call')} to {model} ({max(details)}). "
        "If you have mended the server, delete rejected/ in the store and run with --forceall."
        for model, details in sorted(rejected.items())
    ]
