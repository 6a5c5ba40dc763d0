"""Does the rubric score meaning or wording? From the items, the answers and every ruling on them."""

from benchproof.core.results import Result, Tables
from benchproof.director import failures, leaderboard, qc, rubric
from benchproof.director.findings.whole import Settings, describe
from benchproof.director.probes import empty_handed, rates
from benchproof.director.probes.trials import shortest


def analyse(tables: Tables, settings: Settings) -> Result:
    checks, labelled = tables["checks"], tables["labelled_checks"]
    frames = qc.frame_checks(checks, tables["suite"])
    made = {
        "summary": leaderboard.summary(checks),
        "comparisons": leaderboard.comparisons(checks),
        "points_lost": leaderboard.points_lost(checks),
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
        made["grader_failures"] = failures.effects(tables["logged"])
        made["rebuilt"] = failures.reproduction(tables["logged"])
    return describe(tables | made, settings)
