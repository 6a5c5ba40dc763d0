"""Before a run's first call, find whatever would waste the money spent up to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from benchproof.core.errors import IncompleteError, StudyError
from benchproof.core.wording import counted
from benchproof.llm.calls import Price
from benchproof.llm.catalogue import Catalogue
from benchproof.llm.health import start_progress
from benchproof.llm.keys import api_key
from benchproof.llm.rehearsal import Tally
from benchproof.llm.run import Run
from benchproof.llm.trial import audit_of, new_trial
from benchproof.runtime.spending.rehearsal import tally_calls


def check(run: Run) -> None:
    tallies = tally_calls(run, this_run_only=True)
    wanting = [tally for tally in tallies if tally.outstanding]
    if run.offline:
        lacking = [f"{t.stage}, {t.model['label']}: {counted(t.outstanding, 'call')}" for t in wanting]
        raise IncompleteError(
            "\n  ".join([f"The run is offline, and {run.store} lacks replies to:", *lacking])
        )

    paid = [tally for tally in wanting if tally.provider in run.providers]
    keys = {tally.provider: api_key(run.providers[tally.provider]) for tally in paid}
    catalogues = {name: Catalogue(run.providers[name], key) for name, key in keys.items()}
    problems = objections(run, paid, catalogues)
    error = StudyError if problems else IncompleteError
    # While one provider answers, the study can get on without the others.
    if not any(catalogue.reachable for catalogue in catalogues.values()):
        problems += [
            f"{name} cannot be reached at {run.providers[name]['base_url']}. Is it running? "
            "If compute nodes have no internet, set calls_on_submit_host: true."
            for name in catalogues
        ]
    if problems:
        raise error("\n  ".join(["No call was made, because:", *problems]))

    prices: dict[str, Price] = {}
    for tally in tallies:
        listed = catalogues[tally.provider].price(tally.model_id) if tally.provider in catalogues else None
        if price := tally.model.get("price") or listed:
            # Two entries may price one model differently, and the budget takes the dearer.
            both = price, prices.get(tally.model["model"], price)
            prices[tally.model["model"]] = max(both, key=lambda each: each["input"] + each["output"])
    with run.state() as state:
        state["prices"], state["trials"] = prices, _trials(paid)
        state["ignored"] = {t.model["model"]: catalogues[t.provider].ignored(t.model_id) for t in paid}
    start_progress(run, sum(tally.outstanding for tally in paid))


def _trials(paid: Sequence[Tally]) -> dict[str, object]:
    """A stage whose calls wait for other replies is one of judging."""
    judging = {tally.stage for tally in paid if tally.expected}
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    judges: dict[str, dict[str, str]] = defaultdict(dict)
    for tally in paid:
        if tally.stage in judging:
            judges[audit_of(tally.stage)][tally.kind] = tally.model["label"]
        else:
            answers[audit_of(tally.stage)][tally.stage] += tally.outstanding
    return {audit: new_trial(counts, judges[audit]) for audit, counts in answers.items()}


def objections(run: Run, tallies: Sequence[Tally], catalogues: dict[str, Catalogue]) -> list[str]:
    found = [
        f"{name} does not accept the key in {variable}."
        if (variable := run.providers[name]["api_key_env"])
        else f"{name} wants a key. Name its variable in the provider's api_key_env."
        for name, catalogue in catalogues.items()
        if catalogue.key_refused
    ]
    said = (catalogues[tally.provider].objection(tally.model_id, tally.sends_images) for tally in tallies)
    return found + list(dict.fromkeys(filter(None, said)))
