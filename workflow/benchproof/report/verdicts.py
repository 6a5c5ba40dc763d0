"""Every question that the study asked, with its answer: verdicts.csv, and summary.md for a pull request."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchproof.core.results import Result, Tables, overall
from benchproof.core.text import printable
from benchproof.files.tables import table_of
from benchproof.report.findings import findings_in

MOST_OF_A_FINDING = 8


def list_verdicts(findings: list[Path], summary: Path) -> Tables:
    results = {path.stem: Result.load(path) for path in findings}
    summary.write_text("".join(f"{line}\n" for line in _markdown(results)), encoding="utf-8")
    rows = [
        (result.audit, each.subject, each.question, each.outcome, each.sentence, each.next_step or None)
        for result in results.values()
        for each in result.verdicts
    ]
    simulated = any(result.simulated for result in results.values())
    return {"verdicts": table_of("verdicts", rows).with_columns(simulated=simulated)}


def _markdown(results: Mapping[str, Result]) -> Iterator[str]:
    yield from [f"### {overall([*results.values()])}", ""]
    for finding in findings_in(results):
        heading = f"- **{finding.outcome.capitalize()}**, {finding.audit}: {_text(finding.question)}"
        if finding.outcome == "clean":
            names = _text(", ".join(finding.subjects[:MOST_OF_A_FINDING]))
            yield f"{heading} ({names}{_rest(len(finding.subjects))})"
            continue
        yield heading
        for verdict in finding.verdicts[:MOST_OF_A_FINDING]:
            yield f"  - {_text(verdict.sentence)}" + (
                "" if finding.shared_step else f" *Next:* {_text(verdict.next_step)}"
            )
        if rest := _rest(len(finding.verdicts)):
            yield f"  - ...{rest} in verdicts.csv"
        if finding.shared_step:
            yield f"  - *Next:* {_text(finding.shared_step)}"
    for sentence in dict.fromkeys(
        each for result in results.values() for each in result.gaps + result.headlines
    ):
        yield from ["", _text(sentence)]


def _rest(count: int) -> str:
    return f" and {count - MOST_OF_A_FINDING:,} more" if count > MOST_OF_A_FINDING else ""


def _text(text: str) -> str:
    """A model's name cannot become markup, a link or a mention. A word joiner breaks the last two."""
    escaped = re.sub(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", printable(text).strip())
    return re.sub(r"@|://|www(?=\.)", lambda found: f"{found[0][0]}\u2060{found[0][1:]}", escaped)
