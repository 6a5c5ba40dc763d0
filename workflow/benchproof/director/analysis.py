"""Does the rubric score meaning or wording? From the items, the answers and every ruling on them."""

import polars as pl

from benchproof.checks.failures import withhold_clean
from benchproof.core.data import Data
from benchproof.core.results import Result, Tables
from benchproof.director import leaderboard, qc, rebuilt, rubric
from benchproof.director.findings.whole import Settings, describe
from benchproof.director.probes import empty_handed, rates
from benchproof.director.probes.trials import shortest


def analyse(tables: Tables, settings: Settings, data: Data | None = None) -> Result:
    """`data` are the logs, if the answers are theirs."""
    checks, labelled = tables["checks"], tables["labelled_checks"]
    frames = qc.frame_checks(checks, tables["suite"])
    # What a log's own grades show is the scores audit's to say.
    own = checks.filter(pl.col("scorer").is_in(settings.scorers)) if "logged" in tables else checks
    made = {
        "summary": leaderboard.summary(own),
        "comparisons": leaderboard.comparisons(own),
        "points_lost": leaderboard.points_lost(own),
        "qc": qc.rates(frames),
        "words_against_pixels": qc.words_against_pixels(frames),
        "disputes": rubric.disputes(checks),
        "rank_changes": rubric.reversals(checks),
        "rubric_audit": rubric.accuracy(labelled, ["scorer", "check"]),
        "scorer_accuracy": rubric.accuracy(labelled, ["scorer"]),
    }
    made |= {
        "probes": rates.rates(tables["trials"]),
        "fooled": shortest(tables["fooled"]),
        "empty_handed": empty_handed.scores(tables),
    }
    if "logged" in tables:
        made["rebuilt"] = rebuilt.reproduction(tables["logged"])
    result = describe(tables | made, settings)
    if data:
        result.gaps += data.gaps
        withhold_clean(result, data)
    return result
