"""The evidence behind the grid's verdicts: their method, their tables and their limits."""

import polars as pl

from benchproof.core.results import Result, Tables
from benchproof.core.wording import counted, decimal, listed, p_value, percent
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.terms import places
from benchproof.report.wording import add_table, with_interval
from benchproof.stats.overstatement import ENOUGH_SAMPLES


def add_evidence(report: Result, results: Tables, steps: NextSteps, outcomes: dict[str, str]) -> None:
    settings = steps.settings
    report.methods += _methods(steps)
    _overstatement(report, results["overstatement"], outcomes, settings)
    _boosts(report, results["bounds"], settings)
    if len(steps.grid.models) == 2:
        report.limits.append("With two models, one's boost cannot be told from the other's weakness.")


def _methods(steps: NextSteps) -> list[str]:
    settings, (models, rows, columns) = steps.settings, steps.grid.shape
    first, second = settings.targets
    origin = [f"The scores were not collected here. They come from {settings.source}."]
    return [
        *(origin if settings.source else []),
        f"Following Castillo (2026), the famous prompt, {settings.famous}, was set in a grid of "
        f"{counted(rows, 'level')} of {first} by {columns} of {second}, with {counted(models, 'model')} and "
        f"{counted(len(steps.grid.score), f'scored {settings.answer}')}. The prompts outside its row "
        "and column are the controls.",
        "A model's boost is how far it is ahead of the other models beyond how far it usually is, on "
        f"{listed(places(settings.targets).values())}. Each boost was tested on the arcsine scale, with the "
        "model's own slope on difficulty and its own variance among the controls, one-sided at a family-wise "
        f"level of {settings.alpha:g}.",
        "The overstatement is how far a model is ahead on the famous prompt, less how far on the controls. "
        "Its interval takes the prompts as given, so it bounds the harm to a score and does not show "
        f"tuning. Sizes below {settings.units.setting(settings.rule_out_boost)} were taken not to matter.",
    ]


def _overstatement(report: Result, table: pl.DataFrame, outcomes: dict[str, str], settings: Settings) -> None:
    units, measured = settings.units, table.drop_nulls("ci_high")
    for row in measured.to_dicts():
        names = {"overstatement": "", "ci_low": " low", "ci_high": " high"}
        report.numbers |= {
            f"overstatement {row['model']}{end}": units.change(row[key]) for key, end in names.items()
        }
    if (measured["famous_samples"] < ENOUGH_SAMPLES).any():
        report.limits.append(
            f"With fewer than {ENOUGH_SAMPLES} samples of the famous prompt, the overstatement's interval "
            "rests partly on how much samples vary elsewhere."
        )
    if (table["beyond_controls"] > 0).all():
        report.limits.append(
            f"Every model finds {settings.famous} easier than nearly all the controls. It may be an easy "
            "prompt, or all of them may be tuned to it; control families (design: twins) can tell."
        )
    add_table(
        report,
        "overstatement",
        f"By how much {settings.famous} overstates each model, in {units.unit}. In a full grid it is the "
        "sum of the model's three boosts.",
        table.sort("overstatement", descending=True, nulls_last=True, maintain_order=True),
        {
            "Model": "model",
            "Samples": "famous_samples",
            "Famous prompt": lambda row: units.score(row["famous_score"], 0),
            "Controls": lambda row: units.score(row["control_score"], 0),
            f"Overstatement ({percent(1 - settings.alpha)} interval)": lambda row: with_interval(
                row, "overstatement", units.change
            ),
            "Verdict": lambda row: outcomes.get(row["model"], "not checked"),
        },
    )
    report.exhibits[-1].in_summary = True


def _boosts(report: Result, bounds: pl.DataFrame, settings: Settings) -> None:
    units, place, tested = settings.units, places(settings.targets), bounds.drop_nulls("boost_high")
    report.numbers |= {
        f"boost {row['model']} {row['term']}": units.change(row["lead"]) for row in tested.to_dicts()
    }
    typical = tested.group_by("term", maintain_order=True).agg(
        pl.median("detectable_boost", "detectable_lead"), pl.sum("ceiling_warning")
    )
    for term, effect, boost, _ in typical.rows():
        report.numbers |= {
            f"{term} detectable effect": decimal(effect),
            f"{term} detectable gain": decimal(boost),
        }
    if cramped := [
        f"{place[term]} ({counted(count, 'model')})" for term, *_, count in typical.rows() if count
    ]:
        report.limits.append(f"The top of the scale could hide a boost on {listed(cramped)}.")
    for (note,), untested in bounds.drop_nulls("note").group_by("note", maintain_order=True):
        report.limits.append(
            f"For {counted(untested['model'].n_unique(), 'model')}, there is no test for "
            f"{listed(place[term] for term in untested['term'].unique(maintain_order=True))}: {note}."
        )
    add_table(
        report,
        "bounds",
        f"Each model's boost, in {units.unit}. Room is the distance from the score expected without a boost "
        "to the top of the scale.",
        tested.sort("boost_p", nulls_last=True, maintain_order=True),
        {
            "Model": "model",
            "On": lambda row: place[row["term"]],
            f"Boost ({percent(1 - settings.alpha)} interval)": lambda row: with_interval(
                row, "lead", units.change, "boost"
            ),
            "Adjusted p": lambda row: p_value(row["boost_p"]),
            "Room": lambda row: units.change(row["headroom"], signed=False),
        },
    )
