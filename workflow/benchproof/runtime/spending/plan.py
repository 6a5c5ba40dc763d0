"""The `plan` target: the calls still to be made and their likely cost. It makes none of them."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from benchproof.core.errors import StudyError
from benchproof.core.results import Tables
from benchproof.core.wording import counted, dollars
from benchproof.files.tables import table_of
from benchproof.llm.calls import Price, Provider, priced
from benchproof.llm.keys import api_key
from benchproof.llm.ledger import Ledger
from benchproof.llm.rehearsal import Tally
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.runtime.spending.guards import missing_store
from benchproof.runtime.spending.preflight import Enquiry
from benchproof.runtime.spending.rehearsal import tally_calls

# Used only until some reply of the stage is stored. Reasoning is billed as output.
ASSUMED_OUTPUT_TOKENS = {"grid_draw": 6000}
OTHERWISE_OUTPUT_TOKENS = 600
ASSUMED_IMAGE_TOKENS = 1000


def plan(run: Run) -> Tables:
    tallies, warnings = sorted(tally_calls(run), key=lambda tally: tally.call.stage), []

    def key_of(provider: Provider) -> str:
        try:
            return api_key(provider)
        except StudyError as error:
            warnings.append(str(error))
            return ""  # A price list is often public.

    enquiry = Enquiry(run, [] if run.offline else tallies, key_of)
    for name in enquiry.unreachable:
        warnings.append(f"{name} cannot be reached, so its prices and model ids were not checked.")
    warnings += filter(None, [*enquiry.objections(), missing_store(run)])
    if again := sum(len(tally.again) for tally in tallies):
        warnings.append(f"{again:,} of the calls pay again for pictures whose CSS is now drawn correctly.")

    rows, shown = [], [("stage", "model", "stored", "to make", "cost", "basis")]
    for tally in tallies:
        each, basis = _cost_of_one(tally, enquiry.price(tally.call), tallies)
        cost = None if each is None else each * tally.outstanding
        names = tally.call.stage, tally.call.model["label"]
        rows.append((*names, len(tally.stored), tally.outstanding, cost, basis))
        shown.append((*names, f"{len(tally.stored):,}", f"{tally.outstanding:,}", dollars(cost), basis))
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    print("", *lines, "", *_totals(run, tallies, [cost for *_, cost, _ in rows]), *warnings, "", sep="\n")
    return {"table": table_of("plan", rows)}


def _cost_of_one(tally: Tally, price: Price | None, tallies: Sequence[Tally]) -> tuple[float | None, str]:
    if not tally.outstanding:
        return 0, "nothing left to ask"
    if tally.call.provider == "simulated":
        return 0, "simulated"
    if costs := [cost for cost, _ in tally.stored.values() if cost is not None]:
        return fmean(costs), "mean cost of stored replies"
    if not price:
        return None, "no price and no stored cost"

    def counts(among: Sequence[Tally]) -> list[tuple[int, int]]:
        return [tokens for each in among for _, tokens in each.stored.values() if tokens]

    if seen := counts([tally]) or counts([each for each in tallies if each.call.stage == tally.call.stage]):
        sent, received = (round(fmean(side)) for side in zip(*seen, strict=True))
        basis = "price and the stage's mean token counts"
    else:
        sent = tally.prompt_length // 4 + ASSUMED_IMAGE_TOKENS * tally.sends_images
        received = ASSUMED_OUTPUT_TOKENS.get(tally.call.stage, OTHERWISE_OUTPUT_TOKENS)
        received = min(received, tally.call.settings.get("max_tokens") or received)
        basis = f"price and a guess of {received:,} output tokens"
    return priced(price, sent, received), basis


def _totals(run: Run, tallies: Sequence[Tally], costs: Sequence[float | None]) -> Iterator[str]:
    to_make, cost = sum(tally.outstanding for tally in tallies), sum(filter(None, costs))
    unknown = sum(tally.outstanding for tally, own in zip(tallies, costs, strict=True) if own is None)
    estimate = "unknown" if unknown and unknown == to_make else f"about {dollars(cost)}"
    if 0 < unknown < to_make:
        estimate += f", plus {counted(unknown, 'call')} of unknown cost"
    yield f"{counted(to_make, 'call')} to make, not counting retries of unusable replies. Cost: {estimate}."
    if expected := sum(tally.expected for tally in tallies):
        yield f"Of these, {expected:,} depend on replies that are still to come, and may turn out fewer."
    if run.budget_usd is not None:
        prices = {each.call.model_name: price for each in tallies if (price := each.call.model.get("price"))}
        account = Ledger(run, Store(run.store), prices).account()
        short = " The run is likely to stop at the budget." if sum(account) + cost > run.budget_usd else ""
        yield account.sentence(run.budget_usd) + short
