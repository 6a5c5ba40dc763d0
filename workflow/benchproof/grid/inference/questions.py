"""The two questions that are asked of each model, each answered in a sentence."""

import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import Estimate, Row, Tables, Unchecked, Verdict
from benchproof.core.wording import listed
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.terms import places

TUNED = "Has tuning to the famous prompt inflated the model's score?"
OVERSTATED = "Does the famous prompt overstate the model?"


def answers(tests: Tables, steps: NextSteps) -> list[Verdict | Unchecked]:
    """Each model's answer to the first question, then to the second."""
    terms = tests["bounds"].partition_by("model", as_dict=True)
    rows = tests["overstatement"].to_dicts()
    return [ask(row, terms[(row["model"],)], steps) for ask in (_is_tuned, _is_overstated) for row in rows]


def _is_tuned(row: Row, terms: pl.DataFrame, steps: NextSteps) -> Verdict | Unchecked:
    """From the model's row of overstatement.csv and its three of bounds.csv. The worst term decides."""
    settings, model = steps.settings, row["model"]
    units, margin, place = settings.units, settings.rule_out_boost, places(settings.targets)
    tested = terms.drop_nulls("boost_high").sort("found", "boost_high", descending=True).to_dicts()
    if not tested:
        return Unchecked(model, TUNED, steps.to_be_testable(row))

    def sizes(chosen: list[Row], column: str) -> str:
        first, *others = (term[column] for term in chosen)
        numbers = [units.size(first), *(units.change(size, signed=False) for size in others)]
        return listed(f"{size} on {place[term['term']]}" for size, term in zip(numbers, chosen, strict=True))

    worst = max(tested, key=lambda term: (term["found"] and term["boost_high"] >= margin, term["boost_high"]))
    name = f"boost on {place[worst['term']]}"
    estimate = units.estimate(name, worst["lead"], worst["boost_low"], worst["boost_high"], margin)
    outcome = decide(estimate, worst["found"], may_clear=terms["ruled_out"].all(), at_any_size=True)
    # What tuning adds to the famous score is at most the overstatement, whose interval may be the narrower.
    # On a prompt unlike the controls, though, a weak model's fall could hide a boost of the same size.
    if outcome == "open" and row["cleared"] and not row["beyond_controls"]:
        estimate = _overstatement(row, steps)
        sentence = (
            f"{model} shows no sign of tuning, and neither tuning nor luck lifts its score on "
            f"{settings.famous} by as much as {units.setting(margin)}."
        )
        return Verdict(model, TUNED, decide(estimate), sentence, "", estimate, ["boosts", "overstatement"])
    if outcome == "fault":
        boosts = sizes([term for term in tested if term["found"]], "lead")
        sentence = f"{model} looks tuned: it has a boost of {boosts}, more than luck or difficulty explains."
        step = steps.use_the_controls(row)
    elif outcome == "clean":
        sentence, step = f"For {model}, a boost of {units.setting(margin)} is ruled out.", ""
    else:
        opening = f"{model} shows no clear sign of tuning"
        if row["beyond_controls"]:
            unlike = "harder" if row["beyond_controls"] < 0 else "easier"
            opening = (
                f"{settings.famous} is too much {unlike} than the controls to show whether {model} is tuned"
            )
        sentence = (
            f"{opening}; a boost above {sizes(tested, 'boost_high')} is ruled out, but not a smaller one."
        )
        step = _way_to_settle(row, terms, steps)
    return Verdict(model, TUNED, outcome, sentence, step, estimate, ["boosts", "bounds"])


def _is_overstated(row: Row, terms: pl.DataFrame, steps: NextSteps) -> Verdict | Unchecked:
    settings, model = steps.settings, row["model"]
    units, margin = settings.units, settings.rule_out_boost
    if row["ci_high"] is None:
        return Unchecked(model, OVERSTATED, steps.to_be_testable(row))
    estimate = _overstatement(row, steps)
    outcome, overstates = decide(estimate, row["overstated"]), f"{settings.famous} overstates {model} by"
    size, most = units.size(row["overstatement"]), units.size(row["ci_high"])
    if outcome == "fault":
        sentence = f"{overstates} {size}, against how it stands on the other prompts."
        step = steps.use_the_controls(row)
    elif row["ci_high"] <= 0:
        sentence, step = (
            f"{settings.famous} does not overstate {model}, which stands higher on the other prompts.",
            "",
        )
    elif outcome == "clean":
        sentence, step = f"{overstates} at most {most}, too little to matter.", ""
    elif row["ci_low"] > margin:
        sentence = f"{overstates} {size}, but luck or difficulty alone could do that."
        step = _way_to_settle(row, terms, steps)
    else:
        sentence = (
            f"{overstates} at most {most}, which does not yet rule out the {units.tick(margin)} that "
            "would matter."
        )
        step = steps.more_samples(row)
    return Verdict(model, OVERSTATED, outcome, sentence, step, estimate, ["overstatement"])


def _overstatement(row: Row, steps: NextSteps) -> Estimate:
    numbers = row["overstatement"], row["ci_low"], row["ci_high"], steps.settings.rule_out_boost
    return steps.settings.units.estimate("overstatement", *numbers)


def _way_to_settle(row: Row, terms: pl.DataFrame, steps: NextSteps) -> str:
    if row["beyond_controls"]:
        return steps.closer_controls(row)
    if row["ci_low"] is not None and row["ci_low"] > steps.settings.rule_out_boost:
        term = terms.sort("boost_p", nulls_last=True, maintain_order=True).row(0, named=True)
        return steps.larger_grid(row, term["term"], term["lead"] or 0)
    return steps.more_samples(row)
