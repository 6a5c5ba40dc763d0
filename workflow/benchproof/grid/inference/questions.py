"""The two questions that are asked of each model, each answered from its own interval, and their sum."""

import polars as pl

from benchproof.checks.decide import decide
from benchproof.core.results import Estimate, Row, Tables, Unchecked, Verdict
from benchproof.core.wording import counted, listed, some
from benchproof.grid.inference import next_steps
from benchproof.grid.inference.bounds import RESTS_ON_UNGRADED, RESTS_ON_UNREAD
from benchproof.grid.inference.grid import GridSettings
from benchproof.grid.inference.planner import Planner

TUNED = "Is the model tuned to the famous prompt?"
OVERSTATED = "Does the famous prompt overstate the model?"


def verdicts(tables: Tables, plan: Planner) -> list[Verdict | Unchecked]:
    """Each model's answer to the first question, then to the second. The most overstated come first."""
    terms = tables["bounds"].partition_by("model", as_dict=True)
    rows = tables["overstatement"].sort(-pl.col("overstatement"), "model", nulls_last=True).to_dicts()
    return [ask(row, terms[row["model"],], plan) for ask in (_is_tuned, _is_overstated) for row in rows]


def answer(bounds: pl.DataFrame, boosted: list[str], overstated: list[str], settings: GridSettings) -> str:
    """What the study found, and what it rules out."""
    tested = bounds.drop_nulls("boost_high")
    on_famous = {*tested.filter(term="cell")["model"], *boosted}
    if not on_famous:
        return f"This study cannot test for a boost on {settings.famous}."
    untested = sorted({*bounds["model"]} - on_famous)
    models = counted(len(on_famous) + len(untested) * bool(boosted), "model")
    models += " that could be tested" * bool(untested and not boosted)
    found = f"None of the {models} shows a boost on {settings.famous}."
    if boosted:
        terms = tested.filter("found", pl.col("model").is_in(boosted))["term"].unique(maintain_order=True)
        where = " or ".join(settings.famous if term == "cell" else settings.places[term] for term in terms)
        get = f"{len(boosted)} get" if boosted[1:] else "one gets"
        names = some([f'"{model}"' for model in boosted])
        found = f"Of {models}, {get} an unexplained boost on {where}: {names}."
    if rest := [model for model in overstated if model not in boosted]:
        untuned = "No other model" if boosted else f"None of the {models}"
        found = f"{found} " * bool(boosted)
        found += f"{untuned} is shown to be tuned, but the prompt {settings.famous} overstates {some(rest)}."
    others = tested.filter(~pl.col("model").is_in([*boosted, *untested]))
    if most := dict(others.group_by("term", maintain_order=True).agg(pl.max("boost_high").clip(0)).rows()):
        found += f" Any boost that {'another' if boosted else 'a'} model has is at most "
        found += f"{_by_term(most, settings)}."
    return found + (f" There is no test on that prompt for {some(untested)}." if untested else "")


def _is_tuned(row: Row, terms: pl.DataFrame, plan: Planner) -> Verdict | Unchecked:
    """From the model's row of overstatement.csv and its three of bounds.csv. The worst term decides."""
    settings, model = plan.settings, row["model"]
    units, margin = settings.units, settings.rule_out_boost
    tested = terms.drop_nulls("boost_high").sort("found", "boost_high", descending=True).to_dicts()
    if not tested:
        return Unchecked(model, TUNED, next_steps.to_be_testable(plan, row))

    worst = max(tested, key=lambda term: (term["found"] and term["boost_high"] >= margin, term["boost_high"]))
    name = f"boost on {settings.places[worst['term']]}"
    estimate = units.estimate(name, worst["lead"], worst["boost_low"], worst["boost_high"], margin)
    outcome = decide(estimate, worst["found"], may_clear=terms["ruled_out"].all(), at_any_size=True)
    if outcome == "open" and row["note"] == RESTS_ON_UNGRADED:
        return _ungraded(model, TUNED, estimate, settings)
    if outcome == "open" and any(t["note"] == RESTS_ON_UNREAD and not t["ruled_out"] for t in tested):
        failed = "answers that could not be read" if settings.task == "text" else "replies with no drawing"
        sentence = f"Whether {model} is tuned depends on {failed}, which count as wrong."
        step = next_steps.READ_THE_UNREAD if settings.task == "text" else next_steps.SEE_THE_FAILURES
        return Verdict(model, TUNED, outcome, sentence, step, estimate, ["bounds"])
    if outcome == "open":
        # Luck with a prompt is as large as the margin in most grids, and no number of samples removes it.
        takes = f"more prompts, or a stricter judge, to rule out a boost as small as {units.setting(margin)}"
        if row["beyond_controls"]:
            takes = f"control prompts as {next_steps.unlike(row)} as {settings.famous}"
        return Unchecked(model, TUNED, takes, ["boosts", "bounds"])
    sentence, step = f"For {model}, a boost of {units.setting(margin)} or more is ruled out.", ""
    if outcome == "fault":
        boosts = _by_term({term["term"]: term["lead"] for term in tested if term["found"]}, settings)
        sentence = f"{model} has a boost of {boosts}, more than luck or difficulty explains. It looks tuned."
        step = next_steps.use_the_controls(plan, row)
    drawings = _drawings(model, worst["term"] if outcome == "fault" else "cell", settings)
    return Verdict(model, TUNED, outcome, sentence, step, estimate, ["boosts", "bounds"], drawings)


def _is_overstated(row: Row, terms: pl.DataFrame, plan: Planner) -> Verdict | Unchecked:
    settings, model = plan.settings, row["model"]
    units, margin = settings.units, settings.rule_out_boost
    if row["ci_high"] is None:
        return Unchecked(model, OVERSTATED, next_steps.to_be_testable(plan, row))
    estimate = units.estimate("overstatement", row["overstatement"], row["ci_low"], row["ci_high"], margin)
    if row["note"] == RESTS_ON_UNGRADED:
        return _ungraded(model, OVERSTATED, estimate, settings)
    outcome, step = decide(estimate, row["overstated"]), ""
    size, most = units.size(row["overstatement"]), units.size(row["ci_high"])
    if outcome == "fault":
        finding = f"overstates {model} by {size}: on other prompts it stands that much lower among its rivals"
        step = next_steps.use_the_controls(plan, row)
    elif row["ci_high"] <= 0:
        finding = f"does not overstate {model}, which compares better with its rivals on the other prompts"
    elif outcome == "clean":
        finding = f"overstates {model} by at most {most}, too little to matter"
    elif row["ci_low"] <= margin:
        finding = f"could overstate {model} by up to {most}, and {units.tick(margin)} would matter"
        step = next_steps.more_samples(plan, row)
    elif row["beyond_controls"]:
        finding = f"overstates {model} by {size}, but so {next_steps.unlike(row)} a prompt could do that"
        step = next_steps.closer_controls(plan, row)
    else:
        finding = f"overstates {model} by {size}, but luck with one prompt could do that"
        term = terms.sort("boost_p", nulls_last=True, maintain_order=True).row(0, named=True)
        step = next_steps.larger_grid(plan, row, term)
    sentence, drawings = f"The prompt {settings.famous} {finding}.", _drawings(model, "cell", settings)
    return Verdict(model, OVERSTATED, outcome, sentence, step, estimate, ["overstatement"], drawings)


def _ungraded(model: str, question: str, estimate: Estimate, settings: GridSettings) -> Verdict:
    flaw, evidence = ("tuned", ["bounds"]) if question == TUNED else ("overstated", ["overstatement"])
    sentence = f"Whether {model} is {flaw} depends on its {settings.answer}s that could not be graded."
    return Verdict(model, question, "open", sentence, next_steps.SEE_THE_UNGRADED, estimate, evidence)


def _drawings(model: str, term: str, settings: GridSettings) -> dict[str, str] | None:
    """The gallery's filter for a model's drawings on one term. A text task has no gallery."""
    levels = {factor: level for factor, level in settings.targets.items() if term in (factor, "cell")}
    return {"model": model} | levels if settings.task == "svg" else None


def _by_term(sizes: dict[str, float], settings: GridSettings) -> str:
    first, *others = sizes.values()
    numbers = [settings.units.size(first), *(settings.units.change(size, signed=False) for size in others)]
    return listed(f"{size} on {settings.places[term]}" for size, term in zip(numbers, sizes, strict=True))
