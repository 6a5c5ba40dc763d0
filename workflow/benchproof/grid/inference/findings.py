"""The grid's tests in words."""

from collections.abc import Sequence

import polars as pl

from benchproof.core.results import OUTCOMES, Exhibit, Result, Tables, Unchecked, Verdict
from benchproof.core.wording import counted, decimal, listed, p_value, percent
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.next_steps import NextSteps
from benchproof.grid.inference.plan_findings import add_plan
from benchproof.grid.inference.questions import answers, by_term
from benchproof.grid.inference.terms import METHOD_NAMES, places
from benchproof.grid.inference.verdict_findings import add_evidence
from benchproof.report.wording import Columns, add_table, interval, signed

REGRESSION = (
    "The published regression (HC3) and its calibrated form are given for comparison, and no verdict rests "
    "on them. Their effects set a model against the average of all models, itself included, so with {models} "
    "an effect is {share} of a boost."
)


BLIND_SPOTS = (
    "Models are compared with each other, so this design cannot see a boost that all of them share, "
    "or training on the task at large. A boost is a higher score: it does not prove training on the prompt."
)


def describe(results: Tables, again: Tables, steps: NextSteps) -> Result:
    """`again` holds the tests without the levels that raised an alarm."""
    settings, models = steps.settings, len(steps.grid.models)
    report = Result(
        "grid",
        f"Grid: is a model tuned to {settings.famous}?",
        tables=results | {f"without_alarms/{name}": table for name, table in again.items()},
        limits=[BLIND_SPOTS],
    )
    report.add(*answers(results, steps))
    outcomes = _outcomes(report.verdicts)
    boosted = sorted({each.subject for each in report.verdicts if each.outcome == "fault"})
    report.answers.append(_answer(results["bounds"], boosted, settings))
    report.numbers = {"models": str(models), "models boosted": str(len(boosted))}
    report.numbers |= {f"verdict {model}": outcomes.get(model, "not checked") for model in steps.grid.models}
    add_evidence(report, results, steps, outcomes)
    add_plan(report, results, steps)
    _alarms(report, results["alarms"], again, steps)
    report.notes.append(REGRESSION.format(models=counted(models, "model"), share=f"{models - 1}/{models}"))
    _effects(report, results["effects"], places(settings.targets), settings.alpha)
    _placebos(report, results, settings.targets, settings.alpha)
    return report


def _outcomes(found: Sequence[Verdict | Unchecked]) -> dict[str, str]:
    """The most pressing of each model's."""
    verdicts = [each for each in found if isinstance(each, Verdict)]
    return {
        model: min((each.outcome for each in verdicts if each.subject == model), key=OUTCOMES.index)
        for model in sorted({each.subject for each in verdicts})
    }


def _answer(bounds: pl.DataFrame, boosted: list[str], settings: Settings) -> str:
    tested = bounds.drop_nulls("boost_high")
    if tested.is_empty():
        return f"This study cannot test for a boost on {settings.famous}."
    models, (first, second) = counted(tested["model"].n_unique(), "model"), settings.targets.values()
    answer = f"None of the {models} shows a boost on {first}, on {second} or on the two together."
    if boosted:
        verb = "show" if boosted[1:] else "shows"
        answer = f"Of {models}, {listed(boosted)} {verb} a boost on {settings.famous}."
    others = tested.filter(~pl.col("model").is_in(boosted))
    if most := dict(others.group_by("term", maintain_order=True).agg(pl.max("boost_high").clip(0)).rows()):
        answer += (
            f" Ruled out for {'the others' if boosted else 'each'}: more than {by_term(most, settings)}."
        )
    return answer


def _effects(report: Result, effects: pl.DataFrame, words: dict[str, str], alpha: float) -> None:
    for method, name in METHOD_NAMES.items():
        rows = effects.filter(method=method)
        tested = rows.drop_nulls("p")
        if tested.is_empty():
            report.notes.append(f"{name} test: no p-value can be given ({rows['note'][0]}).")
            continue
        numbers = {
            "tests": str(len(tested)),
            "significant": str((tested["p"] < alpha).sum()),
            "expected by chance": decimal(alpha * len(tested)),
            "passing Holm": str((tested["p_adjusted"] < alpha).sum()),
            "passing Bonferroni": str((tested["p_bonferroni"] < alpha).sum()),
            "Bonferroni threshold": f"{alpha / len(tested):.2g}",
        }
        report.notes.append(
            "{} test: p is below {:g} for {significant} of {tests} effects, against {expected by chance} "
            "expected by chance. That becomes {passing Holm} after Holm's adjustment, and "
            "{passing Bonferroni} after Bonferroni's (threshold {Bonferroni threshold}).".format(
                name, alpha, **numbers
            )
        )
        report.numbers |= {f"{name} {key}": value for key, value in numbers.items()}
        _effects_table(report, rows, method, words, alpha)


def _effects_table(
    report: Result, effects: pl.DataFrame, method: str, words: dict[str, str], alpha: float
) -> None:
    name, lines = METHOD_NAMES[method], []
    for row in effects.to_dicts():
        cells = {key: signed(row[key]) for key in ("estimate", "ci_low", "ci_high")}
        cells |= {key: p_value(row[key]) for key in ("p", "p_adjusted", "p_bonferroni")}
        estimate, _, _, *p = cells.values()
        lines.append([row["model"], row["term"], estimate, interval(row, signed), *p])
        report.numbers |= {f"{name} {row['model']} {row['term']} {key}": cell for key, cell in cells.items()}
    margins = effects.group_by("term", maintain_order=True).agg(
        (pl.col("ci_high") - pl.col("estimate")).mean()
    )
    report.numbers |= {f"{name} {term} half-width": decimal(margin) for term, margin in margins.rows()}
    caption = f"For comparison, the {name} regression: each model's effect on {listed(words.values())}."
    headings = ["Model", "Term", "Effect", f"{100 * (1 - alpha):g}% interval", "p", "Holm", "Bonferroni"]
    report.exhibits.append(Exhibit(f"effects_{method}", caption, headings, lines))


def _placebos(report: Result, results: Tables, targets: dict[str, str], alpha: float) -> None:
    first, second = targets.values()
    is_control = (pl.col("first_level") != first) & (pl.col("second_level") != second)
    for method, name in METHOD_NAMES.items():
        rates = results["placebo"].filter(pl.col("tests") > 0, method=method)
        cells = results["placebo_cells"].filter(pl.col("tests") > 0, method=method)
        if rates.is_empty():
            continue
        shares = {term: percent(rate, 1) for term, rate in rates["term", "rate"].rows()}
        flagged = cells["flagged"].sum()
        note = (
            f"{name} test, with each cell in turn as the target: p is below {alpha:g} in "
            f"{listed(f'{share} of {term} tests' for term, share in shares.items())}, and after Bonferroni "
            f"{flagged} of {counted(len(cells), 'cell')} are flagged."
        )
        if flagged and results["bounds"]["found"].any():
            note += (
                f" That includes {cells.filter(is_control)['flagged'].sum()} outside the target's row and "
                "column; the rest share data with the boost, so they need not be false alarms."
            )
        report.numbers |= {f"{name} placebo {term} rate": share for term, share in shares.items()}
        report.numbers[f"{name} placebo flagged"] = str(flagged)
        for rank in cells.filter("is_target")["boost_rank"]:
            last = rank + len(cells.filter(boost_rank=rank)) - 1
            place = str(rank) if last == rank else f"{rank} to {last}"
            note += f" By evidence of a boost, the real target ranks {place} of {len(cells)}."
            report.numbers[f"{name} target rank"] = place
        report.notes.append(note)
    caption = (
        f"Placebo audit. A sound test rejects about {100 * alpha:g}% of the time; "
        "a real boost or a misread prompt raises the rate."
    )
    rates = (
        results["placebo"].filter(pl.col("tests") > 0).with_columns(pl.col("method").replace(METHOD_NAMES))
    )
    columns: Columns = {
        "Test": "method",
        "Term": "term",
        "Tests": "tests",
        "Rejected": "rejected",
        "Rate": lambda row: percent(row["rate"], 1),
    }
    add_table(report, "placebo", caption, rates, columns)


def _alarms(report: Result, alarms: pl.DataFrame, again: Tables, steps: NextSteps) -> None:
    report.numbers["prompt alarms"] = str(len(alarms))
    if alarms.is_empty():
        return
    for (factor, level, left_out), raised in alarms.group_by(
        "factor", "level", "left_out", maintain_order=True
    ):
        alarm = f"Prompt alarm for the {factor} {level}: {'; '.join(raised['evidence'])}."
        if left_out:
            report.notes.append(alarm)
        else:
            report.headlines.append(f"{alarm} It is part of the target, so the verdicts rest on it.")
    if again["bounds"].is_empty():
        return

    without = f"Without {listed(alarms.filter('left_out')['level'].unique(maintain_order=True))}"
    before, after = _outcomes(report.verdicts), _outcomes(answers(again, steps))
    lines = [[model, outcome, after.get(model, "not checked")] for model, outcome in before.items()]
    changes = [f"the verdict on {model} is {new}" for model, old, new in lines if new != old]
    outcome = listed(changes) if changes else "no verdict changes"
    report.headlines.append(f"{without}, which raised a prompt alarm, {outcome}.")
    cells = again["placebo_cells"].filter(pl.col("tests") > 0, method="calibrated")
    if len(cells):
        flagged = f"{cells['flagged'].sum()} of {counted(len(cells), 'placebo target')}"
        report.notes.append(f"{without}, the calibrated test flags {flagged}.")
    caption = "Each model's most pressing verdict, with and without the levels that raised a prompt alarm."
    report.exhibits.append(
        Exhibit("verdicts_without_alarms", caption, ["Model", "All levels", without], lines)
    )
