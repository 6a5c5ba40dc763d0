"""latex/: a key and a macro for every headline number, the methods, and each table for booktabs."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from benchproof.core.records import slug, write_atomically
from benchproof.core.results import Exhibit, Result
from benchproof.report.tex_text import escape, key_of, macro_names
from benchproof.report.wrapping import wrap

# In characters. A longer cell or heading goes on in the next line.
WIDEST_TABLE, WIDEST_TEXT, NARROWEST_HEADING = 72, 28, 10
HEADER = "% Written by benchproof. Edits are lost at the next run."
LOOK_UP = r"""\newcommand{\StudyKey}[2]{\expandafter\let\csname benchproof \detokenize{#1}\endcsname#2}%
\newcommand{\StudyValue}[1]{%
  \ifcsname benchproof \detokenize{#1}\endcsname\csname benchproof \detokenize{#1}\endcsname
  \else\PackageError{benchproof}{The study has no key `\detokenize{#1}'}{See macros.tex.}??\fi}%"""
_BEFORE_BRACKET = re.compile(r" (?=\()")


def write_latex(findings: list[Path], macros: Path, methods: Path, folder: Path, study: str) -> None:
    topics = {path.stem: Result.load(path) for path in findings}
    incomplete = any(found.gaps for found in topics.values())
    simulated = any(found.simulated for found in topics.values())
    status = _status(simulated, incomplete)
    texts = {"study name": study, "study status": status}
    folder.mkdir(parents=True, exist_ok=True)
    for topic, found in topics.items():
        texts |= {f"{topic} {name}": number for name, number in found.numbers.items()}
        for table in found.exhibits:
            texts[f"{topic} {table.name} caption"] = table.caption
            lines = tabular(table, found.simulated, incomplete)
            _write(folder / f"{topic}_{slug(table.name)}.tex", [HEADER, *lines])

    warning = [rf"\PackageWarningNoLine{{benchproof}}{{{status.rstrip('.')}}}"] if status else []
    definitions = [
        rf"\newcommand{{\{name}}}{{{escape(text)}}}\StudyKey{{{key_of(phrase)}}}{{\{name}}}%"
        for name, (phrase, text) in zip(macro_names(list(texts)), texts.items(), strict=True)
    ]
    _write(macros, [HEADER, *warning, LOOK_UP, *definitions])

    # What was asked of whom comes before how it was analysed.
    ordered = sorted(topics.values(), key=lambda found: found.audit != "study")
    sentences = ["The evaluation was audited with benchproof."]  # No version: any release must replay it.
    sentences += ["The data were simulated, wholly or in part."] * simulated
    sentences += ["The study is incomplete, so its results are provisional."] * incomplete
    sentences += dict.fromkeys(sentence for found in ordered for sentence in found.methods)
    _write(methods, [HEADER, *map(escape, sentences)])


def _status(simulated: bool, incomplete: bool) -> str:
    return " ".join(["Simulated data."] * simulated + ["Incomplete study: provisional results."] * incomplete)


def tabular(table: Exhibit, simulated: bool, incomplete: bool) -> Iterator[str]:
    """No float and no caption, so that it goes wherever the author puts it."""
    numeric = table.numeric()
    rows = [
        [[cell] if right else wrap(cell, WIDEST_TEXT) for cell, right in zip(row, numeric, strict=True)]
        for row in table.rows
    ]
    if sum(width + 2 for width in _widths(rows, len(numeric))) > WIDEST_TABLE:
        # Intervals go under their estimates.
        rows = [
            [[part for line in cell for part in _BEFORE_BRACKET.split(line)] for cell in row] for row in rows
        ]
    widths = _widths(rows, len(numeric))
    headings = [_heading(heading, width) for heading, width in zip(table.columns, widths, strict=True)]
    depth = max(map(len, headings))
    yield rf"\begin{{tabular}}{{@{{}}{''.join('r' if right else 'l' for right in numeric)}@{{}}}}"
    yield r"\toprule"
    yield from _lines([[""] * (depth - len(heading)) + heading for heading in headings])
    yield r"\midrule"
    for row in rows:
        yield from _lines(row)
    yield r"\bottomrule"
    if status := _status(simulated, incomplete):
        yield rf"\multicolumn{{{len(widths)}}}{{@{{}}l@{{}}}}{{\footnotesize\emph{{{status}}}}} \\"
    yield r"\end{tabular}%"


def _heading(text: str, width: int) -> list[str]:
    width = max(width, NARROWEST_HEADING, *map(len, text.split()))
    parts = [text] if len(text) <= width else _BEFORE_BRACKET.split(text)
    return [line for part in parts for line in wrap(part, width)]


def _widths(rows: Sequence[Sequence[Sequence[str]]], columns: int) -> list[int]:
    return [max((len(line) for row in rows for line in row[index]), default=0) for index in range(columns)]


def _lines(cells: Sequence[Sequence[str]]) -> Iterator[str]:
    for line in zip_longest(*cells, fillvalue=""):
        yield " & ".join(map(escape, line)) + r" \\"


def _write(path: Path, lines: Sequence[str]) -> None:
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode("ascii"))
