"""What would settle an open verdict, with its size and its price. `row` is from overstatement.csv."""

from dataclasses import replace
from math import ceil

import polars as pl

from benchproof.core.results import Row
from benchproof.core.wording import counted, dollars, listed, percent
from benchproof.grid.inference.planner import DESIGN, Planner
from benchproof.grid.tested_scores import MAKE_READABLE
from benchproof.stats.boosts import RANGE
from benchproof.stats.clearing import chance_to_clear
from benchproof.stats.overstatement import ENOUGH_SAMPLES
from benchproof.stats.power import GridSize

# With fewer, one model's boost cannot be told from another's weakness, or no error can be measured.
FEWEST = 3
READ_THE_UNREAD = f"See in grid/scores.csv which answers could not be graded. {MAKE_READABLE}"
SEE_THE_UNGRADED = "See in grid/scores.csv why they have no score, and have another judge grade them."
SEE_THE_FAILURES = "See in grid/scores.csv why replies had no drawing. If cut off, raise `max_tokens`."


def use_the_controls(plan: Planner, row: Row) -> str:
    famous, controls = (plan.settings.units.score(row[key], 0) for key in ("famous_score", "control_score"))
    return (
        f"For {row['model']}, report its score of {controls} on the prompts with neither "
        f"{' nor '.join(plan.settings.targets.values())}, and not its {famous} on {plan.settings.famous}."
    )


def more_samples(plan: Planner, row: Row) -> str:
    settings, famous = plan.settings, plan.settings.famous
    if not plan.variances:
        return f"To test {row['model']} on {famous}, get {to_be_testable(plan, row)}."
    designs, half_widths = plan.more_samples
    if not designs["chosen"][0]:
        fewer = f" Expect fewer, since few other prompts are as {unlike(row)}."
        return to_clear_most(plan) + fewer * bool(row["beyond_controls"])
    # No number of samples decides an overstatement of just the margin's size.
    truth = min(row["overstatement"], settings.rule_out_boost / 2)
    own = half_widths[:, plan.grid.models.index(row["model"])]
    enough = chance_to_clear(row["overstatement"], truth, own, settings) >= settings.power
    for samples, famous_samples, *_ in designs.filter(enough).filter(pl.col("added") > 0).head(1).rows():
        return (
            f"{_grow(plan, replace(plan.grid.size, samples=samples), famous_samples)}. If the true "
            f"overstatement of {row['model']} is {settings.units.size(truth)}, that has a chance of "
            f"{percent(settings.power)} to show that it is too small to matter."
        )
    return f"{use_the_controls(plan, row)} More samples are unlikely to show whether the gap matters."


def to_clear_most(plan: Planner) -> str:
    """The design that designs.csv marks as chosen."""
    design = plan.more_samples[0].filter("chosen").row(0, named=True)
    low, high = sorted([design["cleared_low"], design["cleared_high"]])
    return (
        f"{_grow(plan, replace(plan.grid.size, samples=design['samples']), design['famous_samples'])}. A "
        f"model that is not tuned to {plan.settings.famous} would then be cleared about "
        f"{percent(design['cleared'])} of the time (plausibly {percent(low)} to {percent(high)})."
    )


def closer_controls(plan: Planner, row: Row) -> str:
    """So many that the famous prompt comes within the range that the controls vouch for."""
    now = plan.grid.size
    levels = ceil((now.rows - 1) * RANGE[0] / (1 - RANGE[0]))
    return (
        f"Add to grid.factors {counted(levels, 'level')} of {plan.grid.factors[0]} at least as "
        f"{unlike(row)} as {plan.settings.famous}, on which the models other than {row['model']} score "
        f"{plan.settings.units.score(row['others_score'], 0)} "
        f"({_cost(plan, replace(now, rows=levels).drawings)}). That would tell tuning from difficulty."
    )


def larger_grid(plan: Planner, row: Row, term: Row) -> str:
    """One that tells the boost in this row of bounds.csv from luck."""
    detects = pl.col("detectable_lead_adjusted") <= (term["lead"] or 0)
    if plan.variances:
        able = plan.larger_grids.filter(detects, pl.col("grows") != "nothing", term=term["term"])
        for size in (GridSize(*design) for design in able.head(1).select(DESIGN).rows()):
            return f"{_grow(plan, size, size.samples)}. If {row['model']} is tuned, this should show it."
    return f"{use_the_controls(plan, row)} No grid up to five times this size would tell luck from tuning."


def to_be_testable(plan: Planner, row: Row) -> str:
    """In words that follow "it would take"."""
    nouns = [("model", ""), *(("level", f" of {factor}") for factor in plan.grid.factors)]
    lacking = [
        counted(FEWEST - count, f"more {noun}") + of
        for count, (noun, of) in zip(plan.grid.shape, nouns, strict=True)
        if count < FEWEST
    ]
    if row["famous_score"] is None or row["control_score"] is None:
        return f"{ENOUGH_SAMPLES} scores on {plan.settings.famous} and 1 on each control prompt"
    if lacking:
        return f"at least {listed(lacking)}"
    if row["overstatement"] is None:
        return f"at least {FEWEST - 1} untuned models scored on the same prompts"
    return f"{ENOUGH_SAMPLES} samples of prompts that are hard enough for the scores to vary"


def unlike(row: Row) -> str:
    return "hard" if row["beyond_controls"] < 0 else "easy"


def _grow(plan: Planner, size: GridSize, famous_samples: int) -> str:
    """What to change to reach this size, with its cost."""
    now, in_config, famous_now = plan.grid.size, plan.settings.asks_models, plan.famous_samples
    famous_samples, (first, second) = max(famous_samples, famous_now), plan.grid.factors
    changes = [
        f"add {counted(more, noun)}{where}"
        for more, noun, where in [
            (size.models - now.models, "model", " to grid.models" * in_config),
            (size.rows - now.rows, "level", f" of {first} to grid.factors"),
            (size.columns - now.columns, "level", f" of {second} to grid.factors"),
        ]
        if more > 0
    ]
    for key, prompts, old, new in [
        ("famous_samples", "the famous prompt", famous_now, famous_samples),
        ("samples", "every other prompt", now.samples, size.samples),
    ]:
        if new > old:
            by_hand = f"get {counted(new - old, 'more sample')} of {prompts} from each model"
            changes.append(f"set grid.{key}: {new}" if in_config else by_hand)
    added = size.drawings + size.models * (famous_samples - size.samples)
    added -= now.drawings + now.models * (famous_now - now.samples)
    text = listed(changes)
    return f"{text[0].upper()}{text[1:]}, then run again ({_cost(plan, added)})"


def _cost(plan: Planner, added: int) -> str:
    price = dollars(added * plan.usd) if plan.usd else counted(round(added * plan.calls), "call")
    return f"{counted(added, plan.settings.answer)}, about {price}"
