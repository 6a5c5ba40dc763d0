"""The two questions that are asked of each model, each answered from its own interval."""

import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import Row, Tables, Unchecked, Verdict
from benchproof.core.wording import listed
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.terms import places

TUNED = "Is the model tuned to the famous prompt?"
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

    worst = max(tested, key=lambda term: (term["found"] and term["boost_high"] >= margin, term["boost_high"]))
    name = f"boost on {place[worst['term']]}"
    estimate = units.estimate(name, worst["lead"], worst["boost_low"], worst["boost_high"], margin)
    outcome = decide(estimate, worst["found"], may_clear=terms["ruled_out"].all(), at_any_size=True)
    if outcome == "open":
        # Luck with a prompt is as large as the margin in most grids, and no number of samples removes it.
        return Unchecked(model, TUNED, steps.to_rule_out_a_boost(row))
    sentence, step = f"For {model}, a boost of {units.setting(margin)} is ruled out.", ""
    if outcome == "fault":
        boosts = by_term({term["term"]: term["lead"] for term in tested if term["found"]}, settings)
        sentence = f"{model} looks tuned: it has a boost of {boosts}, more than luck or difficulty explains."
        step = steps.use_the_controls(row)
    return Verdict(model, TUNED, outcome, sentence, step, estimate, ["boosts", "bounds"])


def by_term(sizes: dict[str, float], settings: Settings) -> str:
    first, *others = sizes.values()
    numbers = [settings.units.size(first), *(settings.units.change(size, signed=False) for size in others)]
    place = places(settings.targets)
    return listed(f"{size} on {place[term]}" for size, term in zip(numbers, sizes, strict=True))


def _is_overstated(row: Row, terms: pl.DataFrame, steps: NextSteps) -> Verdict | Unchecked:
    settings, model = steps.settings, row["model"]
    units, margin = settings.units, settings.rule_out_boost
    if row["ci_high"] is None:
        return Unchecked(model, OVERSTATED, steps.to_be_testable(row))
    estimate = units.estimate("overstatement", row["overstatement"], row["ci_low"], row["ci_high"], margin)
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
        term = terms.sort("boost_p", nulls_last=True, maintain_order=True).row(0, named=True)
        step = steps.closer_controls(row) if row["beyond_controls"] else steps.larger_grid(row, term)
    else:
        sentence = (
            f"{overstates} at most {most}, which does not yet rule out the {units.tick(margin)} that "
            "would matter."
        )
        step = steps.more_samples(row)
    return Verdict(model, OVERSTATED, outcome, sentence, step, estimate, ["overstatement"])
