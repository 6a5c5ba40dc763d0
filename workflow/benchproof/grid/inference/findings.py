"""The step that puts the grid's tests into words."""

from pathlib import Path

import polars as pl

from benchproof.grid.inference.terms import FOUND, METHOD_NAMES, Tables, by_design, load_tables, places
from benchproof.report.findings import NO_NUMBER, Findings, Table, counted, decimal, listed, p_value, percent


def summarise(
    tables: list[Path],
    tables_without_alarms: list[Path],
    findings: Path,
    targets: dict[str, str],
    alpha: float,
    power: float,
    target_boost: float,
) -> None:
    results = load_tables(tables)
    verdicts = results["verdicts"]
    report = Findings(
        f"Is a model tuned to {'-'.join(targets.values())}?",
        verdicts=verdicts["sentence"].to_list(),
        limits=[verdicts["blind_spots"][0]],
        numbers={"models": str(len(verdicts)), "models boosted": str(len(verdicts.filter(verdict=FOUND)))},
    )
    report.numbers |= {f"verdict {model}": words for model, words in verdicts["model", "verdict"].rows()}
    _effects(report, results["effects"], places(targets), alpha)
    _bounds(report, results["bounds"], places(targets), alpha, power)
    _placebos(report, results, alpha)
    _alarms(report, results, load_tables(tables_without_alarms))
    _plan(report, results, targets, target_boost, power)
    report.verdicts.append(report.limits[0])
    report.save(findings)


def _effects(report: Findings, effects: pl.DataFrame, words: dict[str, str], alpha: float) -> None:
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
    report: Findings, effects: pl.DataFrame, method: str, words: dict[str, str], alpha: float
) -> None:
    name, lines = METHOD_NAMES[method], []
    for row in effects.to_dicts():
        cells = {key: decimal(row[key], signed=True) for key in ("estimate", "ci_low", "ci_high")}
        cells |= {key: p_value(row[key]) for key in ("p", "p_adjusted", "p_bonferroni")}
        estimate, low, high, *p = cells.values()
        interval = NO_NUMBER if row["p"] is None else f"{low} to {high}"
        lines.append([row["model"], row["term"], estimate, interval, *p])
        report.numbers |= {f"{name} {row['model']} {row['term']} {key}": cell for key, cell in cells.items()}
    margins = effects.group_by("term", maintain_order=True).agg(
        (pl.col("ci_high") - pl.col("estimate")).mean()
    )
    report.numbers |= {f"{name} {term} half-width": decimal(margin) for term, margin in margins.rows()}
    caption = f"{name} test: each model's departure from the average model on {listed(words.values())}."
    headings = ["Model", "Term", "Effect", f"{100 * (1 - alpha):g}% interval", "p", "Holm", "Bonferroni"]
    report.tables.append(Table(f"effects_{method}", caption, headings, lines))


def _bounds(
    report: Findings, bounds: pl.DataFrame, words: dict[str, str], alpha: float, power: float
) -> None:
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
            *(row["model"], row["term"], decimal(row["lead"], signed=True)),
            *(decimal(row["lead_high"], signed=True), decimal(row["detectable_lead"])),
            decimal(row["headroom"]) + (" (too little)" if row["ceiling_warning"] else ""),
        ]
        for row in tested.to_dicts()
    ]
    caption = "What was ruled out: each model's gain over the others, and the room left on the scale."
    headings = ["Model", "Term", "Gain", "Upper bound", "Detectable", "Room"]
    report.tables.append(Table("bounds", caption, headings, lines))


def _placebos(report: Findings, results: Tables, alpha: float) -> None:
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
        report.tables.append(Table("placebo", caption, ["Test", "Term", "Tests", "Rejected", "Rate"], lines))


def _alarms(report: Findings, results: Tables, again: Tables) -> None:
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
            report.verdicts.append(f"{alarm} It is part of the target, so the verdicts rest on it.")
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
    report.verdicts.append(f"{without}, which raised a prompt alarm, {outcome}.")
    cells = again["placebo_cells"].filter(pl.col("tests") > 0, method="calibrated")
    if len(cells):
        flagged = f"{cells['flagged'].sum()} of {counted(len(cells), 'placebo target')}"
        report.notes.append(f"{without}, the calibrated test flags {flagged}.")
    lines = both["model", "verdict", "verdict_again"].rows()
    caption = "The verdicts with and without the levels that raised a prompt alarm."
    report.tables.append(Table("verdicts_without_alarms", caption, ["Model", "All levels", without], lines))


def _plan(
    report: Findings, results: Tables, targets: dict[str, str], target_boost: float, power: float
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
    report.tables.append(_designs_table(designs, factors))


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


def _designs_table(designs: pl.DataFrame, factors: list[str]) -> Table:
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
    return Table("planner", caption, headings, lines)
