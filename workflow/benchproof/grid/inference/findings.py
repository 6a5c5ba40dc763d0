"""The grid's tests in words."""

from functools import partial

import polars as pl

from benchproof.core.results import Exhibit, Result, Tables, Verdict
from benchproof.core.wording import counted, decimal, listed, p_value, percent
from benchproof.grid.inference.grid import Settings
from benchproof.grid.inference.plan_findings import add_plan, way_to_decide
from benchproof.grid.inference.terms import FOUND, INCONCLUSIVE, METHOD_NAMES, places
from benchproof.report.wording import Row, interval, signed

METHODS = (
    "The verdicts rest on the calibrated test, which takes its error from how much the models differ on the "
    "controls: the prompts outside the target's row and column. HC3 is the published regression. It counts "
    "the samples of one prompt as independent, so its p-values tend to be too small."
)
EFFECT_AND_GAIN = (
    "An effect sets a model against the average of all models, itself included, so one model's boost pushes "
    "the others' effects below zero. A gain, which the verdicts quote, sets it against the other models "
    "only; for a model with no boost, those with one are left out."
)


def describe(results: Tables, again: Tables, settings: Settings) -> Result:
    """`again` holds the tests without the levels that raised an alarm."""
    targets, alpha, verdicts = settings.targets, settings.alpha, results["verdicts"]
    terms = listed(f"{place} ({term})" for term, place in places(targets).items())
    report = Result(
        "grid",
        f"Grid: is a model tuned to {'-'.join(targets.values())}?",
        verdicts=[_verdict(row, results, settings) for row in verdicts.to_dicts()],
        tables=results | {f"without_alarms/{name}": table for name, table in again.items()},
        headlines=[_answer(results, *targets.values())],
        methods=[f"Each model is tested on three terms: {terms}. {METHODS}", EFFECT_AND_GAIN],
        limits=[verdicts["blind_spots"][0]],
        numbers={"models": str(len(verdicts)), "models boosted": str(len(verdicts.filter(verdict=FOUND)))},
    )
    if settings.source:
        report.methods.insert(0, f"The scores were not collected here. They come from {settings.source}.")
    report.numbers |= {f"verdict {model}": words for model, words in verdicts["model", "verdict"].rows()}
    _effects(report, results["effects"], places(targets), alpha)
    _bounds(report, results["bounds"], places(targets), alpha, settings.power)
    _placebos(report, results, targets, alpha)
    _alarms(report, results, again)
    add_plan(report, results, targets, settings.target_boost, settings.power)
    return report


def _verdict(row: Row, results: Tables, settings: Settings) -> Verdict:
    verdict = partial(Verdict, row["model"], "Is it tuned to the famous prompt?", sentence=row["sentence"])
    if row["verdict"] == FOUND:
        return verdict("fault", next_step="Judge this model by its scores on the other prompts.")
    if row["verdict"] == INCONCLUSIVE:
        return verdict("open", next_step=way_to_decide(results["planner"], settings))
    return verdict("clean")


def _answer(results: Tables, first: str, second: str) -> str:
    """The whole audit in one line. Only a model's own verdict uses the words of a verdict."""
    verdicts = results["verdicts"]
    models, boosted = counted(len(verdicts), "model"), verdicts.filter(verdict=FOUND)["model"].to_list()
    if not results["bounds"]["p_adjusted"].count():
        return f"This study cannot test for a boost on {first}-{second}."
    if boosted:
        shows = "shows" if len(boosted) == 1 else "show"
        answer = f"Of {models}, {listed(boosted)} {shows} a boost."
    else:
        answer = f"None of the {models} shows a boost on {first}, on {second} or on the two together."
    if unsure := len(verdicts.filter(verdict=INCONCLUSIVE)):
        who = counted(unsure, "other") if boosted else f"{unsure} of them"
        answer += f" For {who}, the data cannot exclude one."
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
    caption = f"{name} test: each model's departure from the average model on {listed(words.values())}."
    headings = ["Model", "Term", "Effect", f"{100 * (1 - alpha):g}% interval", "p", "Holm", "Bonferroni"]
    report.exhibits.append(Exhibit(f"effects_{method}", caption, headings, lines))


def _bounds(report: Result, bounds: pl.DataFrame, words: dict[str, str], alpha: float, power: float) -> None:
    tested = bounds.drop_nulls("lead_high")
    if tested.is_empty():
        return
    typical = tested.group_by("term", maintain_order=True).agg(
        pl.median("detectable_boost", "detectable_lead"), pl.sum("ceiling_warning")
    )
    sizes = [f"{lead:.2f} ({effect:.2f}) on {words[term]}" for term, effect, lead, _ in typical.rows()]
    report.notes.append(
        f"The smallest gain over the other models that one test at {alpha:g} finds with {percent(power)} "
        f"power, with the effect that it makes in brackets, is {listed(sizes)}."
    )
    for term, effect, lead, cramped in typical.rows():
        report.numbers |= {
            f"{term} detectable effect": decimal(effect),
            f"{term} detectable gain": decimal(lead),
        }
        if cramped:
            report.limits.append(
                f"For {counted(cramped, 'model')}, the top of the scale leaves less room on {words[term]} "
                "than the smallest detectable gain."
            )
    lines = [
        [
            *(row["model"], row["term"], signed(row["lead"])),
            *(signed(row["lead_high"]), decimal(row["detectable_lead"])),
            decimal(row["headroom"]) + (" (too little)" if row["ceiling_warning"] else ""),
        ]
        for row in tested.to_dicts()
    ]
    caption = (
        "What was ruled out: each model's gain over the others, and the smallest that could be detected. "
        "Room is the distance from the score expected without a gain to the top of the scale."
    )
    headings = ["Model", "Term", "Gain", "Upper bound", "Detectable", "Room"]
    report.exhibits.append(Exhibit("bounds", caption, headings, lines))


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
    if lines := [
        [METHOD_NAMES[method], term, str(tests), str(rejected), percent(rate, 1)]
        for method, term, tests, rejected, rate in results["placebo"].filter(pl.col("tests") > 0).rows()
    ]:
        caption = (
            f"Placebo audit. A sound test rejects about {100 * alpha:g}% of the time; "
            "a real boost or a misread prompt raises the rate."
        )
        report.exhibits.append(
            Exhibit("placebo", caption, ["Test", "Term", "Tests", "Rejected", "Rate"], lines)
        )


def _alarms(report: Result, results: Tables, again: Tables) -> None:
    alarms = results["alarms"]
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
    if again["verdicts"].is_empty():
        return

    without = f"Without {listed(alarms.filter('left_out')['level'].unique(maintain_order=True))}"
    both = results["verdicts"].join(again["verdicts"], "model", suffix="_again", maintain_order="left")
    changes = [
        f'{model} reads "{verdict}"'
        for model, verdict in both.filter(pl.col("verdict") != pl.col("verdict_again"))[
            "model", "verdict_again"
        ].rows()
    ]
    outcome = listed(changes) if changes else "no verdict changes"
    report.headlines.append(f"{without}, which raised a prompt alarm, {outcome}.")
    cells = again["placebo_cells"].filter(pl.col("tests") > 0, method="calibrated")
    if len(cells):
        flagged = f"{cells['flagged'].sum()} of {counted(len(cells), 'placebo target')}"
        report.notes.append(f"{without}, the calibrated test flags {flagged}.")
    lines = both["model", "verdict", "verdict_again"].rows()
    caption = "The verdicts with and without the levels that raised a prompt alarm."
    report.exhibits.append(
        Exhibit("verdicts_without_alarms", caption, ["Model", "All levels", without], lines)
    )
