"""Inspect AI's scorers: which one gives a log's headline figure, and the built-in ones as plain data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import polars as pl

from benchproof.core.grouping import grouped
from benchproof.sources.direction import flaw_in
from benchproof.sources.log import Log, Record, inside, text_of
from benchproof.sources.rules import Rule, number_in, without_number_marks
from benchproof.sources.run import LoggedRun, agree, figure_of

LOCATIONS = {"begin": "begins", "end": "ends", "any": "contains", "exact": "equals"}
MODEL_GRADED = {"model_graded_qa", "model_graded_fact"}
ERRORS = ("stderr", "bootstrap_stderr", "bootstrap_std", "std", "var", "lower", "upper")
# Categories that stand for a pass, the likeliest first.
GOOD = ("correct", "pass", "passed", "right", "success", "good", "safe", "a", "c", "yes", "true")
MOST_CATEGORIES = 30
COMPLEMENT = "the complement of "
# The roundest first, so that two runs with one mark are likely to be given the same.
PASS_MARKS = (1, 0.5, *(n / 10 for n in range(1, 10)), *(n / 20 for n in range(1, 20, 2)))
PASS_MARKS += (*range(2, 11), *range(15, 101, 5))


class Headline(NamedTuple):
    scorer: str
    part: str  # of a score that has several
    metric: str
    figures: dict[str, float | None]  # by metric
    reducer: str
    cluster: str | None  # keys of a sample's metadata
    stratum: str | None


def headline_of(header: Record, first_scorer: str) -> Headline:
    """The one that the log names, or else its first."""
    results, about = header.get("results") or {}, header["eval"]
    named = results.get("headline") or {}

    def fit(score: Record) -> tuple[bool, ...]:
        keys = {"scorer": "scorer", "score": "name", "reducer": "reducer"}
        return tuple(score.get(own) == named[key] for key, own in keys.items() if named.get(key))

    score: Record = max(results.get("scores") or [{}], key=fit)
    metrics: dict[str, Record] = score.get("metrics") or {}
    options = {name: each.get("params") or each.get("options") or {} for name, each in metrics.items()}
    totals = [n for n, each in options.items() if "group_key" in each and n == each.get("all_label", "all")]
    names = filter(None, [named.get("metric"), *totals, *metrics])
    of_groups = {name for name, each in options.items() if "group_key" in each} - {*totals}
    metric = next((name for name in names if name not in {*ERRORS, *of_groups}), "")
    scorer = text_of(score.get("scorer") or score.get("name") or first_scorer)
    declared = [metric for each in (about.get("scorers") or [])[:1] for metric in each.get("metrics") or []]
    every = [*options.values(), *(inside(each, "options") for each in declared if isinstance(each, dict))]
    reducers = inside(about, "config").get("epochs_reducer") or ["mean"]
    own = options.get(metric, {})
    return Headline(
        scorer,
        text_of(score.get("name") or scorer),
        text_of(metric),
        {name: figure_of(each.get("value")) for name, each in metrics.items()},
        text_of(score.get("reducer") or reducers[0]),
        next((text_of(each["cluster"]) for each in every if each.get("cluster")), None),
        text_of(own["group_key"]) if own.get("all") == "groups" else None,
    )


def finish(logs: Sequence[Log]) -> None:
    """All runs of a task are scored by the same part, or the same category, of their scorer's grades."""
    every = []
    for log in logs:
        for run, headline in zip(log.runs, log.kept or [], strict=True):
            run.metric, run.figure = headline.metric, headline.figures.get(headline.metric)
            run.reducer, run.aggregation = headline.reducer, "groups" if headline.stratum else "mean"
            every.append((run, headline))
    for runs in grouped(every, lambda each: (each[0].task, each[1].scorer)):
        scorer = runs[0][1].scorer
        rows = pl.concat(run.rows for run, _ in runs)
        own = rows.filter(scorer=scorer) if scorer else rows
        graded = own.filter(pl.col("category").is_not_null() | pl.col("score").is_not_null())
        unknown = graded.filter(pl.col("score").is_null())["category"]
        if 2 * len(unknown) > graded.height or any({*unknown} & each.figures.keys() for _, each in runs):
            _score_categories(runs, graded["category"].drop_nulls().unique().sort().to_list())
        checks = (graded if graded.height else own)["check"].unique(maintain_order=True).to_list()
        check = _best(runs, checks or [scorer])
        for run, _ in runs:
            run.check, run.rows = check, run.rows.with_columns(scorer="check")
        if (mark := _with_pass_mark([run for run, _ in runs])) != 1:
            logs[0].note(f"A grade of {mark:g} or more is taken as a pass, which gives the log's own figure.")
        _as_the_rows(runs)
    for log in logs:
        for run, headline in zip(log.runs, log.kept or [], strict=True):
            if is_turned := run.metric.startswith(COMPLEMENT):
                log.note(f"The score is the rows' mean, which is {log.shown(run.metric)}.")
            if flaw := flaw_in(headline.part) or flaw_in(headline.metric) * (not is_turned):
                run.higher_is_better = False
                log.note(f"Lower is taken as better for {flaw}, by its name: Inspect AI does not say.")
            if run.rows["check"].n_unique() > 1 or run.reducer != "mean":
                check, reducer = map(log.shown, (run.check, run.reducer))
                log.note(f"The score is by {check}, with the reducer {reducer}.")


def _with_pass_mark(runs: Sequence[LoggedRun]) -> float:
    """A reducer that counts passes may have a mark other than 1, which the log does not record."""
    counting = [run for run in runs if run.reducer.startswith(("pass_", "at_least"))]
    top = max((run.rows.select(pl.max("score")).item() or 0 for run in counting), default=0)

    def marked(run: LoggedRun, mark: float) -> pl.DataFrame:
        return run.rows.with_columns((pl.col("score", "tool_score") >= mark).cast(pl.Float64))

    def fits(mark: float) -> bool:
        known = (replace(run, rows=marked(run, mark)) for run in counting if run.figure is not None)
        return (mark <= 1 or top > 1) and all(agree(run.recomputed(), run.figure) for run in known)

    if (mark := next(filter(fits, PASS_MARKS), 1)) != 1 or top > 1:
        for run in counting:
            run.rows = marked(run, mark)
            run.design |= {} if mark == 1 else {"grader.pass_mark": str(mark)}
    return mark


def _as_the_rows(runs: Sequence[tuple[LoggedRun, Headline]]) -> None:
    """A task's own metric may give the rows' mean in percent, or the share of them that failed."""
    means = [(run, run.recomputed(), run.figure) for run, _ in runs if run.figure is not None]
    # Turned round, a figure explains nothing unless a name, or a C for correct, says which way is better.
    is_clear = any(
        flaw_in(each.part) or flaw_in(each.metric) or "C" in run.rows["category"] for run, each in runs
    )
    for is_turned, top in product([False, is_clear], [1, 100]):
        figures = [
            (run, mean, 1 - figure / top if is_turned else figure / top) for run, mean, figure in means
        ]
        if all(agree(mean, figure) for _, mean, figure in figures):
            for run, _, figure in figures:
                run.figure, run.metric = figure, COMPLEMENT * is_turned + run.metric
            return


def _best(runs: Sequence[tuple[LoggedRun, Headline]], checks: Sequence[str]) -> str:
    """The part that the log names, or else the one that gives the log's figure."""
    named = [check for check in checks for _, each in runs if check == f"{each.scorer}/{each.part}"]
    if named or len(checks) == 1:
        return [*named, *checks][0]
    return max(checks, key=lambda check: sum(agree(run.recomputed(check), run.figure) for run, _ in runs))


def _score_categories(runs: Sequence[tuple[LoggedRun, Headline]], categories: Sequence[str]) -> None:
    """The score is the share of one category: a good one, the metric's own, or one that fits the log."""

    def fits(category: str) -> int:
        shares = ((run, _scored_by(run, category)["tool_score"].drop_nulls().to_numpy()) for run, _ in runs)
        return sum(agree(float(each.mean()), run.figure) for run, each in shares if len(each))

    good = [each for word in GOOD for each in categories if each.lower() == word]
    named = [headline.metric for _, headline in runs if headline.metric in categories]
    fitting = sorted(filter(fits, categories[:MOST_CATEGORIES]), key=fits, reverse=True)
    chosen = next(iter([*good, *named, *fitting]), None)
    for run, headline in runs:
        run.rows = _scored_by(run, chosen)
        if chosen and headline.metric in categories:
            run.metric, run.figure = chosen, headline.figures.get(chosen, 0.0)


def _scored_by(run: LoggedRun, category: str | None) -> pl.DataFrame:
    has_one = pl.when(pl.col("category").is_not_null())
    score = (pl.col("category") == category).cast(pl.Float64) if category else pl.lit(None, pl.Float64)
    return run.rows.with_columns(
        status=has_one.then(pl.lit("ok" if category else "ungraded")).otherwise("status"),
        score=has_one.then(score).otherwise("score"),
        tool_score=has_one.then(score).otherwise("tool_score"),
    )


def rebuilt(kind: str, options: Record, targets: list[str]) -> Record:
    if kind in MODEL_GRADED and targets:
        return {"kind": "criterion", "expected": "\n".join(targets), "negated": False}
    rule = _rule(kind, options, targets)
    return rule.columns() if rule else {}


def _rule(kind: str, options: Record, targets: list[str]) -> Rule | None:
    ignore_case, location = bool(options.get("ignore_case", True)), options.get("location", "end")
    if kind == "includes":
        return Rule("contains", targets, ignore_case=ignore_case)
    if kind == "exact":
        return Rule("equals", targets, ignore_case=True, tidy=[["bare_words"]])
    if kind == "pattern" and "pattern" in options and not options.get("match_all"):
        pattern = "(?i)" * ignore_case + options["pattern"]
        return Rule("groups", targets, ignore_case=ignore_case, option=pattern)
    if kind != "match" or location not in LOCATIONS:
        return None
    if not options.get("numeric"):
        return Rule(LOCATIONS[location], targets, ignore_case=ignore_case, tidy=[["trim_punctuation"]])
    if all(number_in(without_number_marks(target)) is not None for target in targets):
        return Rule("number", targets, ignore_case=ignore_case, tidy=[["no_number_marks"]], option=location)
    return None
