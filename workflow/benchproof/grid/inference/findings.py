"""What stands behind the grid's verdicts: their method, their tables, their limits and the plan."""

import polars as pl

from benchproof.core.results import Result
from benchproof.core.wording import counted, decimal, dollars, listed, p_value, percent
from benchproof.grid.inference.grid import GridSettings
from benchproof.grid.inference.next_steps import to_clear_most
from benchproof.grid.inference.planner import Planner, by_design
from benchproof.report.wording import Columns, add_table, cell, ranged
from benchproof.stats.overstatement import ENOUGH_SAMPLES


def add_evidence(result: Result, plan: Planner, outcomes: dict[str, str]) -> None:
    settings, (models, rows, columns), (first, second) = plan.settings, plan.grid.shape, plan.grid.factors
    if settings.source:
        result.methods.append(f"The scores were not collected here. They come from {settings.source}.")
    result.methods += [
        f"Following Castillo (2026), the famous prompt, {settings.famous}, was set in a grid of "
        f"{counted(rows, 'level')} of {first} by {columns} of {second}, with {counted(models, 'model')} and "
        f"{counted(len(plan.grid.score), f'scored {settings.answer}')}. The prompts outside its row "
        "and column are the controls.",
        "A model's boost is how much further ahead of the other models it is than usual, on "
        f"{listed(settings.places.values())}. Each boost was tested on the arcsine scale, with the "
        "model's own slope on difficulty and its own variance among the controls, one-sided at a family-wise "
        f"level of {settings.alpha:g}.",
        "The overstatement is how much further ahead a model is on the famous prompt than on the controls. "
        "Its interval takes the prompts as given, so it bounds the harm to a score and does not show "
        f"tuning. Sizes below {settings.units.setting(settings.rule_out_boost)} were taken not to matter.",
    ]
    result.limits.append(
        "Models are compared with each other, so this design cannot see a boost that all of them share, or "
        "training on the task at large. A boost is a higher score: it does not prove training on the prompt."
    )
    if models == 2:
        result.limits.append("With two models, one's boost cannot be told from the other's weakness.")
    _overstatement(result, result.tables["overstatement"], outcomes, settings)
    _boosts(result, result.tables["bounds"], settings)
    _plan(result, plan)


def add_alarms(result: Result, alarms: pl.DataFrame) -> None:
    result.numbers["prompt alarms"] = str(len(alarms))
    for (factor, level), raised in alarms.group_by("factor", "level", maintain_order=True):
        alarm = f"Prompts with the {factor} {level} may have been misread: {'; '.join(raised['evidence'])}."
        if raised["left_out"].all():
            result.notes.append(alarm)
        else:
            result.headlines.append(f"{alarm} The famous prompt is one, so the verdicts rest on them.")


def _overstatement(
    result: Result, table: pl.DataFrame, outcomes: dict[str, str], settings: GridSettings
) -> None:
    units, measured = settings.units, table.drop_nulls("ci_high")
    for row in measured.to_dicts():
        for column, ending in {"overstatement": "", "ci_low": " low", "ci_high": " high"}.items():
            result.numbers[f"overstatement {row['model']}{ending}"] = units.change(row[column])
    if (measured["famous_samples"] < ENOUGH_SAMPLES).any():
        result.limits.append(
            f"With fewer than {ENOUGH_SAMPLES} samples of the famous prompt, the overstatement's interval "
            "rests partly on how much samples vary elsewhere."
        )
    if (table["beyond_controls"] > 0).all():
        result.limits.append(
            f"Every model finds {settings.famous} easier than nearly all the controls. It may be an easy "
            "prompt, or all of them may be tuned to it; control families (design: twins) can tell."
        )
    caption = (
        f"By how much {settings.famous} overstates each model, in {units.unit}: how much further ahead of "
        "the other models it is there than on the control prompts. "
        f"An overstatement of {units.tick(settings.rule_out_boost)} would matter."
    )
    heading = f"Overstatement ({percent(1 - settings.alpha)} interval)"
    columns: Columns = {
        "Model": "model",
        "Samples": "famous_samples",
        "Famous prompt": lambda row: units.score(row["famous_score"], 0),
        "Control prompts": lambda row: units.score(row["control_score"], 0),
        heading: ranged("overstatement", units.change, "ci"),
        "Verdict": lambda row: outcomes[row["model"]],
    }
    table = table.sort("overstatement", descending=True, nulls_last=True, maintain_order=True)
    add_table(result, "overstatement", caption, table, columns)
    result.exhibits[-1].in_summary = True


def _boosts(result: Result, bounds: pl.DataFrame, settings: GridSettings) -> None:
    units, places, tested = settings.units, settings.places, bounds.drop_nulls("boost_high")
    for model, term, boost in tested["model", "term", "lead"].rows():
        result.numbers[f"boost {model} {term}"] = units.change(boost)
    typical = tested.group_by("term", maintain_order=True).agg(
        pl.median("detectable_boost", "detectable_lead"), pl.sum("ceiling_warning")
    )
    for term, effect, boost, _ in typical.rows():
        result.numbers[f"{term} detectable effect"] = decimal(effect)
        result.numbers[f"{term} detectable gain"] = decimal(boost)
    if cramped := [f"{places[term]} ({counted(n, 'model')})" for term, *_, n in typical.rows() if n]:
        result.limits.append(f"The top of the scale could hide a boost on {listed(cramped)}.")
    for (note,), untested in bounds.drop_nulls("note").group_by("note", maintain_order=True):
        result.limits.append(
            f"For {counted(untested['model'].n_unique(), 'model')}, no test settles "
            f"{listed(places[term] for term in untested['term'].unique(maintain_order=True))}: {note}."
        )
    caption = (
        f"Each model's boost, in {units.unit}: how much further ahead of the other models it is than usual. "
        "Headroom is the largest boost that the top of the scale would let show."
    )
    heading = f"Boost ({percent(1 - settings.alpha)} interval)"
    columns: Columns = {
        "Model": "model",
        "On": lambda row: places[row["term"]],
        heading: ranged("lead", units.change, "boost"),
        "Adjusted p": cell("boost_p", p_value),
        "Headroom": lambda row: units.change(row["headroom"], signed=False),
    }
    add_table(
        result, "bounds", caption, tested.sort("boost_p", nulls_last=True, maintain_order=True), columns
    )


def _plan(result: Result, plan: Planner) -> None:
    if not plan.variances:
        result.notes.append(
            "There is no plan for a larger study: it takes varying scores from at least two models on a "
            "grid of 2 x 2 to measure how models differ."
        )
        return
    chosen = result.tables["designs"].filter("chosen").row(0, named=True)
    enough = f"This study has enough samples to clear about {percent(chosen['cleared'])} of untuned models."
    result.notes += [to_clear_most(plan) if chosen["added"] else enough, _to_detect(result, plan)]
    result.numbers["famous samples to decide"] = str(chosen["famous_samples"])
    for source, _, deviation in result.tables["variances"].rows():
        result.numbers[f"deviation {source}"] = decimal(deviation)
    if plan.grid.cells.count.max() == 1:
        result.limits.append(
            "No prompt was asked twice, so the planner cannot say what more samples would do to detect a "
            "boost, and may ask for more than it takes to clear a model."
        )
    result.limits.append(
        "The planner assumes that the famous prompt, and new levels and models, vary as the controls do. Its "
        "power is for a single test. A verdict allows for testing every model, and so takes a larger boost."
    )


def _to_detect(result: Result, plan: Planner) -> str:
    """The cheapest study that would detect `target_boost`, or else the best."""
    settings, designs = plan.settings, by_design(plan.larger_grids)
    size = settings.units.setting(settings.target_boost)
    near_the_top = result.tables["bounds"].filter(pl.col("headroom") < settings.target_boost)
    if cramped := near_the_top["model"].n_unique():
        result.limits.append(
            f"For {counted(cramped, 'model')}, some scores are too near the top of the scale for any study "
            f"to show a boost of {size}. Stricter scoring would make room."
        )
    goal = f"a boost of {size}, wherever it lies, with {percent(settings.power)} power"
    if len(reaching := designs.filter("reaches_target")):
        result.numbers["cheapest design calls"] = f"{reaching['calls'][0]:,}"
        return f"The cheapest design in planner.csv that detects {goal} is {_first(reaching, plan)}."
    note = f"None of the {len(designs):,} designs in planner.csv detects {goal}."
    if len(best := designs.drop_nulls("detectable_lead").sort("detectable_lead", maintain_order=True)):
        least = settings.units.change(best["detectable_lead"][0], signed=False)
        note += f" The best, which detects {least}, is {_first(best, plan)}."
    for term, place in settings.places.items():
        able = plan.larger_grids.filter(pl.col("detectable_lead") <= settings.target_boost, term=term)
        if len(able):
            note += f" The cheapest that is enough for {place} is {_first(able, plan)}."
    return note


def _first(designs: pl.DataFrame, plan: Planner) -> str:
    """The first of these designs, in words."""
    row, (first, second) = designs.row(0, named=True), plan.grid.factors
    if row["grows"] == "nothing":
        return "the present one"
    cost = f", about {dollars(row['cost_usd'])}" if row["cost_usd"] else ""
    return (
        f"{row['models']} models with {row['first_levels']} levels of {first}, {row['second_levels']} of "
        f"{second} and {counted(row['samples'], 'sample')} ({row['calls']:,} calls in all{cost})"
    )
