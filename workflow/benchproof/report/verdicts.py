"""verdicts.csv: every question that the study asked, with its answer."""

from pathlib import Path

from benchproof.core.results import Result, Tables
from benchproof.files.tables import table_of


def list_verdicts(findings: list[Path]) -> Tables:
    results = [Result.load(path) for path in findings]
    rows = [
        (result.audit, each.subject, each.question, each.outcome, each.sentence, each.next_step or None)
        for result in results
        for each in result.verdicts
    ]
    marks = [result.simulated for result in results if result.verdicts]
    return {"verdicts": table_of("verdicts", rows).with_columns(simulated=any(marks))}
