"""Before a run's first call, find whatever would waste the money spent up to it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from benchproof.core.errors import IncompleteError, StudyError
from benchproof.core.wording import counted
from benchproof.llm.calls import Call, Price, Provider
from benchproof.llm.catalogue import Catalogue
from benchproof.llm.health import start_progress
from benchproof.llm.keys import api_key
from benchproof.llm.rehearsal import Tally
from benchproof.llm.run import Run
from benchproof.llm.trial import audit_of, new_trial
from benchproof.runtime.spending.rehearsal import tally_calls


class Enquiry:
    """What the providers say of the calls that are still to be paid for."""

    def __init__(self, run: Run, tallies: Sequence[Tally], key_of: Callable[[Provider], str]) -> None:
        self.paid = [tally for tally in tallies if tally.outstanding and tally.call.provider in run.providers]
        self._providers = {tally.call.provider: run.providers[tally.call.provider] for tally in self.paid}
        self._keys = {name: key_of(provider) for name, provider in self._providers.items()}
        self.catalogues = {name: Catalogue(run.providers[name], key) for name, key in self._keys.items()}
        self.unreachable = [name for name, catalogue in self.catalogues.items() if not catalogue.reachable]

    def price(self, call: Call) -> Price | None:
        catalogue = self.catalogues.get(call.provider)
        return call.model.get("price") or (catalogue.price(call.model_id) if catalogue else None)

    def objections(self) -> Iterator[str]:
        for name, catalogue in self.catalogues.items():
            variable = self._providers[name]["api_key_env"]
            if catalogue.key_refused and self._keys[name]:
                yield f"{name} does not accept the key in {variable}."
            elif catalogue.key_refused and not variable:
                yield f"{name} wants a key. Name its variable in the provider's api_key_env."
        asked = ((tally.call, tally.sends_images) for tally in self.paid)
        said = (self.catalogues[call.provider].objection(call.model_id, images) for call, images in asked)
        yield from dict.fromkeys(filter(None, said))


def check(run: Run) -> None:
    tallies = tally_calls(run, this_run_only=True)
    if run.offline:
        wanting = [(tally.call, tally.outstanding) for tally in tallies if tally.outstanding]
        lines = "".join(f"\n  {c.stage}, {c.model['label']}: {counted(n, 'call')}" for c, n in wanting)
        raise IncompleteError(f"The run is offline, and {run.store} lacks replies to:{lines}")

    enquiry = Enquiry(run, tallies, api_key)
    problems = [*enquiry.objections()]
    error = StudyError if problems else IncompleteError
    # While one provider answers, the study can get on without the others.
    if len(enquiry.unreachable) == len(enquiry.catalogues):
        problems += [
            f"{name} cannot be reached at {run.providers[name]['base_url']}. Is it running? "
            "If compute nodes have no internet, set calls_on_submit_host: true."
            for name in enquiry.unreachable
        ]
    if problems:
        raise error("\n  ".join(["No call was made, because:", *problems]))

    prices: dict[str, Price] = {}
    for call in (tally.call for tally in tallies):
        if price := enquiry.price(call):
            # Two entries may price one model differently, and the budget takes the higher price.
            both = price, prices.get(call.model_name, price)
            prices[call.model_name] = max(both, key=lambda each: each["input"] + each["output"])
    calls = [tally.call for tally in enquiry.paid]
    ignored = {call.model_name: enquiry.catalogues[call.provider].ignored(call.model_id) for call in calls}
    with run.state() as state:
        state |= {"prices": prices, "ignored": ignored, "trials": _trials(enquiry.paid)}
    start_progress(run, sum(tally.outstanding for tally in enquiry.paid))


def _trials(paid: Sequence[Tally]) -> dict[str, object]:
    """A stage whose calls wait for other replies is one of judging."""
    judging = {tally.call.stage for tally in paid if tally.expected}
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    judges: dict[str, dict[str, str]] = defaultdict(dict)
    for tally in paid:
        if (call := tally.call).stage in judging:
            judges[audit_of(call.stage)][call.kind] = call.model["label"]
        else:
            answers[audit_of(call.stage)][call.stage] += tally.outstanding
    return {audit: new_trial(counts, judges[audit]) for audit, counts in answers.items()}
