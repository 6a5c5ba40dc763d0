"""The `plan` target: the calls still to be made and their likely cost. It makes none of them."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.results import Tables
from benchproof.core.wording import counted, dollars
from benchproof.files.tables import table_of
from benchproof.llm.calls import Price, priced
from benchproof.llm.catalogue import Catalogue
from benchproof.llm.keys import api_key
from benchproof.llm.ledger import Ledger
from benchproof.llm.rehearsal import Tally
from benchproof.llm.run import Run
from benchproof.llm.store import Store
from benchproof.runtime.spending.guards import missing_store
from benchproof.runtime.spending.preflight import objections
from benchproof.runtime.spending.rehearsal import tally_calls

# Used only until some reply of the stage is stored. Reasoning is billed as output.
ASSUMED_OUTPUT_TOKENS = {"grid_draw": 6000}
OTHERWISE_OUTPUT_TOKENS = 600
ASSUMED_IMAGE_TOKENS = 1000


def plan(run: Run) -> Tables:
    tallies = sorted(tally_calls(run), key=lambda tally: tally.stage)
    paid = [tally for tally in tallies if tally.outstanding and tally.provider in run.providers]
    catalogues, warnings = _catalogues(run, [] if run.offline else paid)
    warnings += filter(None, [missing_store(run)])
    if again := sum(len(tally.again) for tally in tallies):
        warnings.append(
            f"Of those calls, {again:,} pay again for pictures whose CSS is now drawn as a browser draws it."
        )
    prices = {tally.model["model"]: price for tally in tallies if (price := tally.model.get("price"))}
    rows = []
    for tally in tallies:
        listed = catalogues[tally.provider].price(tally.model_id) if tally.provider in catalogues else None
        each, basis = _cost_of_one(tally, tally.model.get("price") or listed, tallies)
        cost = None if each is None else each * tally.outstanding
        rows.append((tally.stage, tally.model["label"], len(tally.stored), tally.outstanding, cost, basis))
    planned = table_of("plan", rows)

    shown = [("stage", "model", "stored", "to make", "cost", "basis")]
    shown += [(a, b, f"{c:,}", f"{d:,}", dollars(cost), basis) for a, b, c, d, cost, basis in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    print("", *lines, "", *_totals(run, planned, prices), *warnings, "", sep="\n")
    return {"table": planned}


def _catalogues(run: Run, paid: Sequence[Tally]) -> tuple[dict[str, Catalogue], list[str]]:
    catalogues, warnings = {}, []
    for name in dict.fromkeys(tally.provider for tally in paid):
        try:
            key = api_key(run.providers[name])
        except StudyError as error:
            key = ""  # A price list is often public.
            warnings.append(str(error))
        catalogues[name] = Catalogue(run.providers[name], key)
        catalogues[name].key_refused &= bool(key)
        if not catalogues[name].reachable:
            warnings.append(f"{name} cannot be reached, so its prices and model ids were not checked.")
    return catalogues, warnings + objections(run, paid if catalogues else [], catalogues)


def _cost_of_one(tally: Tally, price: Price | None, tallies: Sequence[Tally]) -> tuple[float | None, str]:
    if not tally.outstanding:
        return 0, "nothing left to ask"
    if tally.provider == "simulated":
        return 0, "simulated"
    if costs := [cost for cost, _ in tally.stored.values() if cost is not None]:
        return fmean(costs), "mean cost of stored replies"
    if not price:
        return None, "no price and no stored cost"

    def counts(among: Sequence[Tally]) -> list[tuple[int, int]]:
        return [tokens for each in among for _, tokens in each.stored.values() if tokens]

    if seen := counts([tally]) or counts([each for each in tallies if each.stage == tally.stage]):
        sent, received = (round(fmean(side)) for side in zip(*seen, strict=True))
        basis = "price and the stage's stored usage"
    else:
        sent = tally.prompt_length // 4 + ASSUMED_IMAGE_TOKENS * tally.sends_images
        received = ASSUMED_OUTPUT_TOKENS.get(tally.stage, OTHERWISE_OUTPUT_TOKENS)
        received = min(received, tally.max_tokens or received)
        basis = f"price and a guess of {received:,} output tokens"
    return priced(price, sent, received), basis


def _totals(run: Run, planned: pl.DataFrame, prices: Mapping[str, Price]) -> list[str]:
    to_make, cost = int(planned["to_make"].sum()), float(planned["cost_usd"].sum())
    unknown = int(planned.filter(pl.col("cost_usd").is_null())["to_make"].sum())
    estimate = "unknown" if unknown and unknown == to_make else f"about {dollars(cost)}"
    if 0 < unknown < to_make:
        estimate += f", plus {counted(unknown, 'call')} of unknown cost"
    lines = [f"{counted(to_make, 'call')} to make, not counting redraws. Cost: {estimate}."]
    if run.budget_usd is not None:
        account = Ledger(run, Store(run.store), prices).account()
        short = " The run is likely to stop at the cap." if sum(account) + cost > run.budget_usd else ""
        lines.append(account.sentence(run.budget_usd) + short)
    return lines
