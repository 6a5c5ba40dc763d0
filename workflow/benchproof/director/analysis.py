"""Does the rubric score meaning or wording? From the items, the answers and every ruling on them."""

import polars as pl

from benchproof.checks.failures import withhold_clean
from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.director import leaderboard, rebuilt, rubric
from benchproof.director.film.qc import inspections
from benchproof.director.findings.whole import Settings, describe
from benchproof.director.misgraded import with_harm
from benchproof.director.probes import empty_handed, rates
from benchproof.director.probes.trials import shortest


def analyse(tables: Tables, settings: Settings, data: Data | None = None) -> Result:
    """`data` are the logs, if the answers are theirs."""
    checks, labelled = tables["checks"], tables["labelled_checks"]
    # What a log's own grades show is the scores audit's to say.
    own = checks.filter(pl.col("scorer").is_in(settings.scorers)) if "logged" in tables else checks
    made = {
        "summary": leaderboard.summary(own),
        "points_lost": leaderboard.points_lost(own),
        **inspections(checks, tables["suite"]),
        "disputes": rubric.disputes(checks),
        "rubric_audit": rubric.accuracy(labelled, ["scorer", "check"]),
        "scorer_accuracy": rubric.accuracy(labelled, ["scorer"]),
    }
    made |= {
        "probes": rates.rates(tables["trials"]),
        "probe_kinds": rates.by_kind(tables["trials"]),
        "fooled": shortest(tables["fooled"]),
        "empty_handed": empty_handed.scores(tables),
    }
    if "logged" in tables:
        made["rebuilt"] = rebuilt.reproduction(tables["logged"])
        made["suspects"] = with_harm(tables["misgraded"], checks, data or Data())
    result = describe(tables | made, settings)
    result.tables.pop("suspects", None)
    if data:
        result.gaps += data.gaps
        withhold_clean(result, data)
    return result
