"""The two questions that are asked of each model, each answered in a sentence."""

from functools import partial

import polars as pl

from benchproof.core.results import Estimate, Tables, Verdict
from benchproof.core.wording import listed
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.terms import places
from benchproof.report.wording import Row

TUNED = "Has tuning to the famous prompt inflated the model's score?"
OVERSTATED = "Does the famous prompt overstate the model?"


def answers(tests: Tables, steps: NextSteps) -> list[Verdict]:
    """Each model's answer to the first question, then to the second."""
    terms = tests["bounds"].partition_by("model", as_dict=True)
    rows = tests["overstatement"].to_dicts()
    return [ask(row, terms[(row["model"],)], steps) for ask in (_is_tuned, _is_overstated) for row in rows]


def _is_tuned(row: Row, terms: pl.DataFrame, steps: NextSteps) -> Verdict:
    """From the model's row of overstatement.csv and its three of bounds.csv."""
    settings, model = steps.settings, row["model"]
    units, margin, place = settings.units, settings.rule_out_boost, places(settings.targets)
    verdict = partial(Verdict, model, TUNED, evidence=["boosts", "bounds"])

    def boost(term: Row) -> Estimate | None:
        if term["lead"] is None:
            return None
        name = f"boost on {place[term['term']]}"
        return units.estimate(name, term["lead"], term["boost_low"], term["boost_high"], margin)

    if found := terms.filter("found").sort("lead", descending=True, maintain_order=True).to_dicts():
        sizes = [f"{units.number(term['lead'])} on {place[term['term']]}" for term in found]
        sizes[0] = f"{units.size(found[0]['lead'])} on {place[found[0]['term']]}"
        sentence = (
            f"{model} looks tuned: it has a boost of {listed(sizes)}, more than luck or difficulty explains."
        )
        return verdict("fault", sentence, steps.use_the_controls(row), boost(found[0]))

    cell, tested = terms.row(-1, named=True), terms.drop_nulls("boost_high").to_dicts()[::-1]
    if not tested:
        sentence = f"{model} cannot be tested for tuning: {cell['note']}."
        return verdict("open", sentence, steps.make_testable(row))
    if terms["ruled_out"].all():
        sentence = f"{model} shows no sign of tuning, and a boost of {units.setting(margin)} is ruled out."
        return verdict("clean", sentence, estimate=boost(cell))
    # On a prompt unlike the controls, a weak model's fall could hide a boost of the same size.
    if row["cleared"] and not row["beyond_controls"]:
        sentence = (
            f"{model} shows no sign of tuning, and neither tuning nor luck lifts its score on "
            f"{settings.famous} by as much as {units.setting(margin)}."
        )
        return verdict(
            "clean", sentence, estimate=_overstatement(row, steps), evidence=["boosts", "overstatement"]
        )

    limits = [f"{units.number(term['boost_high'])} on {place[term['term']]}" for term in tested]
    limits[0] = f"{units.size(tested[0]['boost_high'])} on {place[tested[0]['term']]}"
    opening = f"{model} shows no clear sign of tuning"
    if row["beyond_controls"]:
        unlike = "harder" if row["beyond_controls"] < 0 else "easier"
        opening = f"{settings.famous} is too much {unlike} than the controls to show whether {model} is tuned"
    sentence = f"{opening}; a boost above {listed(limits)} is ruled out, but not a smaller one."
    return verdict("open", sentence, _way_to_settle(row, terms, steps), boost(tested[0]))


def _is_overstated(row: Row, terms: pl.DataFrame, steps: NextSteps) -> Verdict:
    settings, model = steps.settings, row["model"]
    units, famous = settings.units, settings.famous
    verdict = partial(
        Verdict, model, OVERSTATED, estimate=_overstatement(row, steps), evidence=["overstatement"]
    )
    if row["ci_high"] is None:
        sentence = f"Whether {famous} overstates {model} cannot be measured: {row['note']}."
        return verdict("open", sentence, steps.more_samples(row))

    overstates = f"{famous} overstates {model} by"
    if row["overstated"]:
        sentence = (
            f"{overstates} {units.size(row['overstatement'])}, against how it stands on the other prompts."
        )
        return verdict("fault", sentence, steps.use_the_controls(row))
    if row["cleared"]:
        if row["ci_high"] <= 0:
            return verdict(
                "clean", f"{famous} does not overstate {model}, which stands higher on the other prompts."
            )
        return verdict("clean", f"{overstates} at most {units.size(row['ci_high'])}, too little to matter.")
    if row["ci_low"] > settings.rule_out_boost:
        sentence = (
            f"{overstates} {units.size(row['overstatement'])}, but luck or difficulty alone could do that."
        )
        return verdict("open", sentence, _way_to_settle(row, terms, steps))
    sentence = (
        f"{overstates} at most {units.size(row['ci_high'])}, which does not yet rule out the "
        f"{settings.rule_out_boost * units.factor:g} that would matter."
    )
    return verdict("open", sentence, steps.more_samples(row))


def _overstatement(row: Row, steps: NextSteps) -> Estimate | None:
    if row["overstatement"] is None:
        return None
    numbers = row["overstatement"], row["ci_low"], row["ci_high"], steps.settings.rule_out_boost
    return steps.settings.units.estimate("overstatement", *numbers)


def _way_to_settle(row: Row, terms: pl.DataFrame, steps: NextSteps) -> str:
    if row["beyond_controls"]:
        return steps.closer_controls(row)
    if row["ci_low"] is not None and row["ci_low"] > steps.settings.rule_out_boost:
        return steps.larger_grid(
            row, terms.sort("boost_p", nulls_last=True, maintain_order=True).row(0, named=True)
        )
    return steps.more_samples(row)
