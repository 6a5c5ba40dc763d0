"""The audit of verdicts that another tool logged."""

from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.logs.frames import Logs
from benchproof.logs.read import read_logs
from benchproof.swap.battles.analysis import MARGIN, analyse_battles


def analyse_logs(logs: list[Path], margin: float, labels: Path | None = None) -> Result:
    return audit_logs(read_logs(logs, labels), margin)


def audit_logs(logs: Logs, margin: float = MARGIN) -> Result:
    if logs.battles.is_empty():
        raise StudyError(
            "swap.logs: they hold no verdict on a pair of answers. `benchproof audit` says what they suit."
        )
    result = analyse_battles(logs.battles, logs.labels, margin)
    result.notes[:0] = logs.notes
    result.simulated = logs.simulated
    return result
