"""Every question that the study asked, with its answer: verdicts.csv, and summary.md for a pull request."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchproof.core.results import Result, Row, Tables, Verdict
from benchproof.core.summary import Summary
from benchproof.core.text import printable
from benchproof.core.wording import at_most, some
from benchproof.files.tables import table_of
from benchproof.report.findings import Finding, findings_in

MOST_OF_A_FINDING = 8


def list_verdicts(findings: list[Path], summary: Path, tables: Tables) -> Tables:
    """`tables` holds each topic's claims, if any topic compares models."""
    results = {path.stem: Result.load(path) for path in findings}
    summary.write_text("".join(f"{line}\n" for line in _markdown(results)), encoding="utf-8")
    rows = [_row(result.audit, each) for result in results.values() for each in result.verdicts]
    simulated = any(result.simulated for result in results.values())
    return {
        "verdicts": table_of("verdicts", rows).with_columns(simulated=simulated),
        "claims": tables.get("claimed", table_of("claims")),
    }


def _row(audit: str, verdict: Verdict) -> Row:
    row = vars(verdict) | {"audit": audit, "next_step": verdict.next_step or None, "estimate": None}
    if found := verdict.estimate:
        row |= {"estimate": found.value, "ci_low": found.low, "ci_high": found.high, "margin": found.margin}
    return row


def _markdown(results: Mapping[str, Result]) -> Iterator[str]:
    brief = Summary([*results.values()])
    yield f"### {_text(brief.headline)}"
    for sentence in [*at_most(MOST_OF_A_FINDING, brief.details, "the report"), *brief.gaps]:
        yield from ["", _text(sentence)]
    # A verdict that is the answer has been said.
    findings = [each for each in findings_in(results) if each.verdicts[0].sentence not in brief.answers]
    if faults := [line for each in findings if each.outcome == "fault" for line in _finding(each)]:
        yield from ["", *faults]
    if brief.next_step:
        yield from ["", f"**Next:** {_text(brief.next_step)}"]
    for table in (each for result in results.values() for each in result.exhibits if each.in_summary):
        header, *rows = ("| " + " | ".join(map(_text, row)) + " |" for row in [table.columns, *table.rows])
        yield from ["", _text(table.caption), "", header, "|" + " --- |" * len(table.columns), *rows]
    yield from ["", _text(brief.tally), ""]
    yield from (line for each in findings if each.outcome != "fault" for line in _finding(each))
    yield from (f"- **Not checked:** {_text(line)}" for line in brief.unchecked)


def _finding(finding: Finding) -> Iterator[str]:
    heading = f"- **{finding.outcome.capitalize()}**, {finding.audit}: {_text(finding.question)}"
    would_read_alike = finding.outcome == "open" and len(finding.verdicts) > 3 and finding.shared_step
    if finding.outcome == "clean" or would_read_alike:
        yield f"{heading} ({_text(some(finding.subjects, MOST_OF_A_FINDING))})"
        return
    sentences = (_text(verdict.sentence) for verdict in finding.verdicts)
    yield from [heading, *(f"  - {each}" for each in at_most(MOST_OF_A_FINDING, sentences, "verdicts.csv"))]


def _text(text: str) -> str:
    """A model's name cannot become markup, a link or a mention. A word joiner breaks the last two."""
    escaped = re.sub(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", printable(text).strip())
    return re.sub(r"@|://|www(?=\.)", lambda found: f"{found[0][0]}\u2060{found[0][1:]}", escaped)
