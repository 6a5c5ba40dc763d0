"""Does the rubric score meaning or wording? From the items, the answers and every ruling on them."""

from benchproof.core.results import Result, Tables
from benchproof.director import leaderboard, qc, rubric
from benchproof.director.findings.whole import Settings, describe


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
    return describe(tables | made, settings)
