"""Does the rubric score meaning or wording? From the items, the answers and every ruling on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from benchproof.checks.failures import withhold_clean
from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.director import leaderboard, rebuilt, rubric
from benchproof.director.film import findings as film
from benchproof.director.film.qc import inspections
from benchproof.director.findings import cases, caveats, models
from benchproof.director.findings.labels import add_accuracy
from benchproof.director.findings.logged import add_logged
from benchproof.director.findings.probes import add_probes
from benchproof.director.findings.rubric import add_rubric
from benchproof.director.misgraded import with_harm
from benchproof.director.probes import rates
from benchproof.director.probes.trials import joined
from benchproof.files.tables import table_of
from benchproof.sources.clusters import copies_by_prompt


@dataclass(frozen=True)
class DirectorSettings:
    scorers: list[str]
    bundled_items: bool = False
    bundled_labels: bool = False
    probes: bool | None = None
    judges: Sequence[str] = ()  # the scorers whose probes cost money


def analyse(tables: Tables, settings: DirectorSettings, data: Data | None = None) -> Result:
    """`data` are the logs, if the answers are theirs."""
    checks, labelled, is_log = tables["checks"], tables["labelled_checks"], "logged" in tables
    # What a log's own grades show is the scores audit's to say.
    own = checks.filter(pl.col("scorer").is_in(settings.scorers))
    # The copies of an item are probed alike, so they go by one name.
    names = tables["suite"].unique("item").select("item", first=pl.coalesce(copies_by_prompt(), "item"))
    trials = tables["trials"].with_columns(pl.col("item").replace(*names))
    tables = tables | {
        "summary": leaderboard.summary(own, tables["suite"]),
        "points_lost": leaderboard.points_lost(own),
        **inspections(checks, tables["suite"]),
        "disputes": rubric.disputes(checks),
        "rubric_audit": rubric.accuracy(labelled, ["scorer", "check"]),
        "scorer_accuracy": rubric.accuracy(labelled, ["scorer"]),
        "probes": rates.rates(trials),
        "probe_kinds": rates.by_kind(trials),
        "fooled": joined(tables)["fooled"],
        "empty_handed": rates.non_answer_scores(tables),
        "claims": table_of("claims"),
    }
    result = Result("director", "Director: does the rubric score meaning or wording?", tables=tables)
    if settings.probes is not False:
        suspects = tables.get("misgraded", table_of("director/misgraded"))
        suspects = with_harm(suspects, checks, data or Data()) if is_log else suspects
        probed = tables["rubric"].filter(~pl.col("bundled") | bool(settings.probes))
        add_probes(result, probed, suspects, settings.scorers, () if settings.probes else settings.judges)
    add_accuracy(result)
    if is_log:
        tables["rebuilt"] = rebuilt.reproduction(tables["logged"])
        add_logged(result, settings.scorers)
    else:  # The scores audit accounts for a log's failures.
        has_criteria = tables["rubric"]["grader"].has_nulls() or labelled.height
        has_untried_checks = settings.probes is False and bool(tables["rubric"]["grader"].count())
        add_rubric(result, settings.scorers if has_criteria else [], has_untried_checks)
        caveats.add_missing(result, tables["answers"])
    cases.add_disputes(result, settings.scorers)
    if checks["score"].count():
        models.add_models(result, settings.scorers)
        film.add_inspections(result)
    caveats.add_caveats(result, own, settings.bundled_labels)
    film.add_provenance(result, settings.bundled_items)
    if data:
        result.gaps += data.gaps
        withhold_clean(result, data)
    return result
