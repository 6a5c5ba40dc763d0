"""What the planner says, in words."""

from functools import partial

import polars as pl

from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, decimal, dollars, listed, percent
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.terms import DESIGN, by_design, places
from benchproof.report.wording import add_table, cell


def add_plan(report: Result, results: Tables, steps: NextSteps) -> None:
    if results["planner"].is_empty():
        report.notes.append(
            "There is no plan for a larger study: it takes varying scores from at least two models on a "
            "grid of 2 x 2 to measure how models differ."
        )
        return
    _to_decide(report, results["designs"], steps)
    _to_detect(report, results, steps.settings)
    deviations = {source: decimal(sd) for source, sd in results["variances"]["source", "sd"].rows()}
    report.numbers |= {f"deviation {source}": sd for source, sd in deviations.items()}
    report.notes.append(
        "The planner's standard deviations are "
        f"{listed(f'{sd} for {source}' for source, sd in deviations.items())}."
    )
    if "samples" not in deviations:
        report.limits.append(
            "No prompt was asked twice, so the planner cannot say what more samples would do to detect a "
            "boost, and may ask for more than it takes to clear a model."
        )
    report.limits.append(
        "The planner assumes that the famous prompt, and new levels and models, vary as the controls do. "
        "Its power is for one calibrated test; a verdict allows for every model and term, and takes a "
        "larger boost."
    )


def _to_decide(report: Result, designs: pl.DataFrame, steps: NextSteps) -> None:
    units, chosen = steps.settings.units, designs.filter("chosen").row(0, named=True)
    report.notes.append(
        steps.to_clear(chosen)
        if chosen["added"]
        else f"This study is large enough to decide: it should clear {percent(chosen['cleared'])} of untuned "
        f"models of an overstatement of {units.setting(steps.settings.rule_out_boost)}."
    )
    report.numbers["famous samples to decide"] = str(chosen["famous_samples"])
    # Designs that clear fewer than a cheaper one are of no use, and those past the chosen one of little.
    useful = (pl.col("cleared") == pl.col("cleared").cum_max()) & (pl.col("added") <= 2 * chosen["added"])
    add_table(
        report,
        "designs",
        f"More samples of this grid, cheapest first. The overstatement's interval is in {units.unit}.",
        designs.filter(useful | pl.col("chosen")),
        {
            "Samples": "samples",
            "Of the famous prompt": "famous_samples",
            "Calls to add": "calls",
            "Cost": lambda row: dollars(row["cost_usd"]),
            "Interval either way": lambda row: units.change(row["half_width"], signed=False),
            "Untuned models cleared": lambda row: percent(row["cleared"]) + " (chosen)" * row["chosen"],
        },
    )


def _to_detect(report: Result, results: Tables, settings: Settings) -> None:
    planner, units, factors = results["planner"], settings.units, list(settings.targets)
    designs = by_design(planner)
    size = units.setting(settings.target_boost)
    goal = f"a boost of {size} on every term with {percent(settings.power)} power"
    if len(reaching := designs.filter("reaches_target")):
        cheapest = _design(reaching, factors)
        report.notes.append(f"Of {len(designs):,} designs, the cheapest that detects {goal} is {cheapest}.")
        report.numbers["cheapest design calls"] = f"{reaching['calls'][0]:,}"
    else:
        note = f"None of {len(designs):,} designs detects {goal}."
        if len(best := designs.drop_nulls("detectable_lead").sort("detectable_lead", maintain_order=True)):
            least = units.change(best["detectable_lead"][0], signed=False)
            note += f" The best, which detects {least}, is {_design(best, factors)}."
        for term, place in places(settings.targets).items():
            if len(enough := planner.filter(pl.col("detectable_lead") <= settings.target_boost, term=term)):
                note += f" The cheapest that is enough for {place} is {_design(enough, factors)}."
        report.notes.append(note)
    if cramped := results["bounds"].filter(pl.col("headroom") < settings.target_boost)["model"].n_unique():
        report.limits.append(
            f"For {counted(cramped, 'model')}, the scale leaves less room than "
            f"{units.change(settings.target_boost, signed=False)} on some term, "
            "so no larger study would show such a "
            "boost there. Stricter scoring would make room."
        )
    _add_designs(report, designs, settings)


def _design(designs: pl.DataFrame, factors: list[str]) -> str:
    """The first of these designs, in words."""
    row = designs.row(0, named=True)
    if row["grows"] == "nothing":
        return "the present one"
    cost = f", about {dollars(row['cost_usd'])}" if row["cost_usd"] else ""
    return (
        f"{row['models']} models with {row['first_levels']} levels of {factors[0]}, "
        f"{row['second_levels']} of {factors[1]} and {counted(row['samples'], 'sample')} "
        f"({row['calls']:,} calls in all{cost})"
    )


def _add_designs(report: Result, designs: pl.DataFrame, settings: Settings) -> None:
    shortfall = pl.when("reaches_target").then(0).otherwise("detectable_lead")
    ranked, size = (
        designs.sort(shortfall, nulls_last=True, maintain_order=True),
        partial(settings.units.change, signed=False),
    )
    add_table(
        report,
        "planner",
        f"Designs, as models x {' x '.join(settings.targets)} x samples: for each way to grow, the cheapest "
        f"that reaches the target, or else the best. The detectable boost, in {settings.units.unit}, is that "
        "of the hardest term before the top of the scale cuts it off; n/a where too little room is left.",
        ranked.unique("grows", keep="first").sort("calls", "grows"),
        {
            "Grows": "grows",
            "Design": lambda row: " x ".join(str(row[size]) for size in DESIGN),
            "Calls": "calls",
            "US$": cell("cost_usd", decimal),
            "Detectable": cell("detectable_lead", size),
            "After Bonferroni": cell("detectable_lead_adjusted", size),
            "Reaches target": lambda row: "yes" if row["reaches_target"] else "no",
        },
    )
