"""What the planner says, in words."""

import polars as pl

from benchproof.core.results import Exhibit, Result, Tables
from benchproof.core.wording import counted, decimal, listed, percent
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.terms import by_design, places


def add_plan(
    report: Result, results: Tables, targets: dict[str, str], target_boost: float, power: float
) -> None:
    if results["planner"].is_empty():
        report.notes.append(
            "There is no plan for a larger study: it takes varying scores from at least two models on a "
            "grid of 2 x 2 to measure how models differ."
        )
        return
    deviations = {source: decimal(sd) for source, sd in results["variances"]["source", "sd"].rows()}
    report.numbers |= {f"deviation {source}": sd for source, sd in deviations.items()}
    report.notes.append(
        f"The standard deviations are {listed(f'{sd} for {source}' for source, sd in deviations.items())}."
    )
    report.notes.append(
        "The planner takes these from the whole grid, and each test takes its error from the controls alone, "
        "so their detectable gains for this study can differ."
    )
    if "samples" not in deviations:
        report.limits.append(
            "No prompt was drawn twice, so the planner cannot say what more samples would do."
        )

    designs, factors = by_design(results["planner"]), list(targets)
    goal = f"a gain of {target_boost:g} on every term with {percent(power)} power"
    if len(reaching := designs.filter("reaches_target")):
        cheapest = _design(reaching, factors)
        report.notes.append(f"Of {len(designs):,} designs, the cheapest that detects {goal} is {cheapest}.")
        report.numbers["cheapest design calls"] = f"{reaching['calls'][0]:,}"
    else:
        best = designs.sort("detectable_lead", nulls_last=True, maintain_order=True)
        note = (
            f"None of {len(designs):,} designs detects {goal}. The best, which detects "
            f"{decimal(best['detectable_lead'][0])}, is {_design(best, factors)}."
        )
        for term, place in places(targets).items():
            if len(enough := results["planner"].filter(pl.col("detectable_lead") <= target_boost, term=term)):
                note += f" The cheapest that is enough for {place} is {_design(enough, factors)}."
        report.notes.append(note)
    report.limits.append(
        "The planner assumes that new levels and models vary as the present ones do, and that the scale has "
        "room for the boost. Its power is for one test; a verdict must also pass Holm's adjustment."
    )
    if cramped := results["bounds"].filter(pl.col("headroom") < target_boost)["model"].n_unique():
        report.limits.append(
            f"For {counted(cramped, 'model')}, the scale leaves less room than {target_boost:g} on some "
            "term, so no larger study would show such a gain there. A stricter rubric would make room."
        )
    report.exhibits.append(_designs_table(designs, factors))


def way_to_decide(planner: pl.DataFrame, settings: Settings) -> str:
    designs = by_design(planner).filter(pl.col("grows") != "nothing").drop_nulls("detectable_lead")
    if designs.is_empty():
        return "Run at least 3 models on a grid of 4 x 4 levels, with 3 samples of each prompt."
    enough = designs.filter(pl.col("detectable_lead") <= settings.rule_out_boost)
    best = enough if len(enough) else designs.sort("detectable_lead", maintain_order=True)
    return f"Grow the study to {_design(best, list(settings.targets))}."


def _design(designs: pl.DataFrame, factors: list[str]) -> str:
    """The first of these designs, in words."""
    row = designs.row(0, named=True)
    if row["grows"] == "nothing":
        return "the present one"
    cost = f", about ${row['cost_usd']:,.2f}" if row["cost_usd"] else ""
    return (
        f"{row['models']} models with {row['first_levels']} levels of {factors[0]}, "
        f"{row['second_levels']} of {factors[1]} and {counted(row['samples'], 'sample')} "
        f"({row['calls']:,} calls in all{cost})"
    )


def _designs_table(designs: pl.DataFrame, factors: list[str]) -> Exhibit:
    """For each way to grow, its cheapest design that reaches the target, or else its best."""
    shortfall = pl.when("reaches_target").then(0).otherwise("detectable_lead")
    ranked = designs.sort(shortfall, nulls_last=True, maintain_order=True)
    lines = [
        [
            row["grows"],
            f"{row['models']} x {row['first_levels']} x {row['second_levels']} x {row['samples']}",
            *(f"{row['calls']:,}", decimal(row["cost_usd"]), decimal(row["detectable_lead"])),
            *(decimal(row["detectable_lead_adjusted"]), "yes" if row["reaches_target"] else "no"),
        ]
        for row in ranked.unique("grows", keep="first").sort("calls", "grows").to_dicts()
    ]
    caption = (
        f"Designs, as models x {factors[0]} x {factors[1]} x samples: for each way to grow, the cheapest "
        "that reaches the target, or else the best. The detectable gain is that of the hardest term."
    )
    headings = ["Grows", "Design", "Calls", "US$", "Detectable", "After Bonferroni", "Reaches target"]
    return Exhibit("planner", caption, headings, lines)
