"""Is a model tuned to the target? Tested on all scores, and again without the levels that raised an alarm."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from benchproof.checks.decide import urgency
from benchproof.core.answers import GAPS
from benchproof.core.data import Data
from benchproof.core.results import Result, Tables, Unchecked, Verdict
from benchproof.core.wording import listed, some
from benchproof.grid.drawings.table import ITEM, LEVELS, DrawingTable, import_grid
from benchproof.grid.inference import findings, questions
from benchproof.grid.inference.alarms import alarms_table
from benchproof.grid.inference.bounds import checked_against, verdict_tables, with_failures, with_ungraded
from benchproof.grid.inference.grid import Grid, GridSettings
from benchproof.grid.inference.planner import Planner
from benchproof.grid.inference.questions import OVERSTATED, TUNED
from benchproof.grid.inference.regression_findings import add_regressions
from benchproof.grid.inference.regressions import effects_table, placebo_tables, placebo_tests
from benchproof.grid.ranking import add_ranking
from benchproof.grid.tested_scores import UNREAD, by_labels

UNGRADED = pl.col("status").str.contains("^(judge|grader)_") & ~pl.col("status").str.contains("|".join(GAPS))


def analyse(tables: Tables, settings: GridSettings, data: Data | None = None) -> Result:
    """From `scores` and, for a study that drew, `costs`."""
    result = Result("grid", f"Grid: is a model tuned to {settings.famous}?")
    data = data or import_grid(tables, settings.targets, settings.scale)
    drawings = _by_labels(result, DrawingTable.of(tables["scores"], settings.targets), data, settings.answer)
    if settings.task == "text":
        drawings = _failures_as_worst(drawings, settings)
    grid, tests, placebos = _tested(drawings, settings)
    plan = Planner.of(drawings, grid, settings, tables | tests)
    result.tables = tests | plan.tables()
    result.add(*questions.verdicts(tests, plan))

    boosted, overstated = (
        [each.subject for each in result.verdicts if each.question == question and each.outcome == "fault"]
        for question in (TUNED, OVERSTATED)
    )
    result.answers.append(questions.answer(tests["bounds"], boosted, overstated, settings))
    result.numbers = {"models": str(len(grid.models)), "models boosted": str(len(boosted))}
    overall = _outcomes([*result.verdicts, *result.unchecked], grid.models)
    result.numbers |= {f"verdict {model}": outcome for model, outcome in overall.items()}
    findings.add_evidence(result, plan, _outcomes(result.verdicts, grid.models, [OVERSTATED]))

    alarms = result.tables["alarms"] = alarms_table(drawings, placebos, settings)
    findings.add_alarms(result, alarms)
    again = {name: table.clear() for name, table in tests.items()}
    if len(left_out := alarms.filter("left_out")):
        kept = [
            ~pl.col(key).is_in(left_out.filter(factor=factor)["level"].to_list())
            for key, factor in zip(LEVELS, grid.factors, strict=True)
        ]
        _, again, _ = _tested(replace(drawings, rows=drawings.rows.filter(kept)), settings)
        changes = "; ".join(_changes(result.verdicts, questions.verdicts(again, plan), grid.models))
        result.headlines.append(
            f"Prompts with {listed(left_out['level'].unique(maintain_order=True))} may have been misread. "
            f"Without them, {changes or 'no verdict changes'}."
        )
    result.tables |= {f"without_alarms/{name}": table for name, table in again.items()}

    add_regressions(result, settings)
    on_boosts, result.answers = result.answers, []
    add_ranking(result, data, "prompts")
    # The study was made to look for a boost, so that comes before the ranking, if it could be tested.
    place = 0 if tests["bounds"]["boost_high"].count() or result.tables["claims"].is_empty() else 1
    result.answers[place:place] = on_boosts
    return result


def _by_labels(result: Result, drawings: DrawingTable, data: Data, noun: str) -> DrawingTable:
    key = ["model", "item", "sample"]
    labels = data.scored.select(*key, "label")
    rows = drawings.rows.with_columns(item=ITEM).join(labels, key, "left", maintain_order="left")
    return drawings.with_score(pl.lit(by_labels(result, rows, "tuning and overstatement", noun, "judge")))


def _failures_as_worst(
    drawings: DrawingTable, settings: GridSettings, failed: pl.Expr = UNREAD
) -> DrawingTable:
    """A model with no readable answer stays unscored. Its flat line would be no reference for the others."""
    has_scores = (pl.col("score").is_not_null() & ~UNREAD).any().over("model")
    return drawings.with_score(
        pl.when(failed, ~has_scores).then(None).when(failed).then(settings.scale[0]).otherwise("score")
    )


def _tested(drawings: DrawingTable, settings: GridSettings) -> tuple[Grid, Tables, pl.DataFrame]:
    grid = Grid.of(drawings)
    placebos = placebo_tests(grid)
    tables = verdict_tables(grid, settings) | placebo_tables(placebos, drawings.is_target, settings.alpha)
    if drawings.rows.filter(UNGRADED).height:
        as_worst = verdict_tables(Grid.of(_failures_as_worst(drawings, settings, UNGRADED)), settings)
        tables |= with_ungraded(tables, as_worst, settings.rule_out_boost)
    if drawings.rows.filter(UNREAD)["score"].count():
        # Unread answers can mimic a boost or hide one, so it must show in those that were read too.
        grid_read = Grid.of(drawings.with_score(pl.when(~UNREAD).then("score")))
        read = verdict_tables(grid_read, settings)["bounds"]
        tables["bounds"] = checked_against(tables["bounds"], read, pl.col("found") != read["found"])
    elif drawings.rows.filter(UNREAD).height:
        as_worst = verdict_tables(Grid.of(_failures_as_worst(drawings, settings)), settings)
        tables |= with_failures(tables, as_worst, settings.rule_out_boost)
    return grid, tables | {"effects": effects_table(grid, settings.alpha)}, placebos


def _outcomes(
    found: Sequence[Verdict | Unchecked], models: list[str], asked: Sequence[str] = (TUNED, OVERSTATED)
) -> dict[str, str]:
    """The most pressing of each model's, on these questions. It is clean only if none went unchecked."""
    verdicts = [each for each in found if isinstance(each, Verdict) and each.question in asked]
    unsure = {each.subject for each in found if isinstance(each, Unchecked) and each.question in asked}
    verdicts = [each for each in verdicts if each.outcome != "clean" or each.subject not in unsure]
    verdicts.sort(key=urgency, reverse=True)
    return dict.fromkeys(models, "not checked") | {verdict.subject: verdict.outcome for verdict in verdicts}


def _changes(
    before: Sequence[Verdict], after: Sequence[Verdict | Unchecked], models: list[str]
) -> Iterator[str]:
    for question, topic in {TUNED: "tuning", OVERSTATED: "overstatement"}.items():
        old, new = (_outcomes(found, models, [question]) for found in (before, after))
        changed = {model: new[model] for model in models if new[model] != old[model]}
        for outcome in dict.fromkeys(changed.values()):
            names = [model for model in changed if changed[model] == outcome]
            yield f"the verdict on {topic} is {outcome} for {some(names)}"
