"""The part of a paper's methods that says how the study was run. Each audit gives its own statistics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchproof.core.answers import GAPS
from benchproof.core.results import Result
from benchproof.core.wording import listed
from benchproof.llm.receipt import Receipt
from benchproof.llm.run import Run
from benchproof.llm.store import Record, Store
from benchproof.runtime.spending.costs import total_costs
from benchproof.runtime.spending.receipts import read_calls

# By stage. The others repeat one of these, as a check.
ROLES = {
    "grid_draw": "The drawings were made by",
    "grid_judge": "The pictures were rated by",
    "grid_extract": "The pictures were described, without their prompts, by",
    "grid_answer": "The text prompts were answered by",
    "grid_grader": "Answers to the text prompts were graded by",
    "swap_answer": "The paired answers were written by",
    "swap_judge": "The pairs were judged by",
    "director_answer": "The items were answered by",
    "director_judge": "Criteria were judged by",
    "director_rewrite": "Paraphrases and contradictions were written by",
}
SAMPLING = {
    "temperature": "temperature {}",
    "top_p": "top-p {}",
    "reasoning_effort": "reasoning effort {}",
    "max_tokens": "at most {} tokens",
}


def costs_and_methods(run: Run, bills: Sequence[Path], design: list[str], rubrics: dict[str, str]) -> Result:
    result = total_costs(run, bills)
    result.methods[:0] = [*_who(read_calls(bills), Store(run.store)), *design]
    result.numbers |= rubrics  # So that an appendix can quote them.
    return result


def _who(calls: Sequence[Receipt], store: Store) -> Iterator[str]:
    """The settings are read from the requests that were stored, so they hold each stage's defaults."""
    stages = {stage: defaultdict[str, list[Receipt]](list) for stage in ROLES}
    for call in calls:
        if call["stage"] in stages and call["status"] not in GAPS:
            stages[call["stage"]][call["model"]].append(call)
    for stage, models in stages.items():
        alike = defaultdict[str, list[str]](list)
        for label, own in sorted(models.items()):
            if record := store.record(own[0]["key"]):
                name = f"{record['provider']}:{record['request']['model']}"
                is_labelled = label not in (name, record["request"]["model"])
                alike[_sampling(record, own)].append(f"{name} as {label}" if is_labelled else name)
        if alike:
            groups = (f"{listed(names)} ({sampling})" for sampling, names in alike.items())
            yield f"{ROLES[stage]} {', and by '.join(groups)}."


def _sampling(record: Record, calls: Sequence[Receipt]) -> str:
    if record["provider"] == "manual":
        return "replies pasted in, with unknown settings"
    asked = record["request"]["settings"]
    # Where only some calls went without a setting, `total_costs` says how many.
    taken = (name for name in asked if any(name not in call.get("left_out", ()) for call in calls))
    sent = {name: asked[name] for name in taken} | asked.get("extra", {})
    said = [form.format(sent[name]) for name, form in SAMPLING.items() if sent.get(name) is not None]
    return ", ".join(["the server's own temperature"] * (sent.get("temperature") is None) + said)
