"""Grade and probe the checks that each have a grader of their own. None of these makes a call."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Grade
from benchproof.core.errors import StudyError
from benchproof.core.results import Tables
from benchproof.director.answers import load_answers
from benchproof.director.fixes import tried_fixes
from benchproof.director.items import frozen_items
from benchproof.director.misgraded import misgraded
from benchproof.director.points import rubric_of
from benchproof.director.probes import rewrites
from benchproof.director.probes.points import Entry, Point
from benchproof.director.probes.trials import PARTS, Prober
from benchproof.director.rulings import Rulings, as_scorer, save_rulings
from benchproof.files.tables import table_of
from benchproof.graders.factory import Graders
from benchproof.graders.plain import PLAIN
from benchproof.graders.protocol import Grader, Question
from benchproof.sources.rules import regrade


def grade_exact(
    items_file: Path,
    answers: list[Path],
    code: list[Path],
    rulings: Path,
    functions: Mapping[str, str],
    probes: bool,
    tables: Tables,
    graders: Graders,
) -> Tables:
    """`code` is an input only so that an edit to a Python check is noticed."""
    by_python = {name: graders.of({"python": each}) for name, each in functions.items()}
    given = load_answers(answers)
    ruled, probed = examine(rubric_of(frozen_items(items_file), given), by_python, probes, tables)
    save_rulings(rulings, ruled)
    return probed | {"fixes": probed["fixes"].with_columns(simulated=any(each.simulated for each in given))}


def examine(
    rubric: Sequence[Entry], by_python: Mapping[str, Grader], probes: bool, tables: Tables
) -> tuple[Rulings, Tables]:
    """`tables` may hold the rewrites."""
    by_grader: dict[str, list[Point]] = {}
    for point in (point for entry in rubric for point in entry.points if point.grader):
        by_grader.setdefault(point.grader, []).append(point)
    ruled: Rulings = {}
    fixes = [table_of("director/fixes")]
    parts, rewritten = [{name: table_of(f"director/{name}") for name in PARTS}], rewrites.accepted(tables)
    for name, points in by_grader.items():
        grade = as_scorer(_grader(points[0], by_python))
        asked = [point.question(text) for point in points for text in point.texts]
        ruled.update(zip(asked, grade(asked), strict=True))
        if probes:
            prober = Prober(name, grade, ruled, name, rewrites=rewritten, is_stored=name in by_python)
            parts.append(prober.run(rubric))
            fixes.append(tried_fixes(prober, rubric, parts[-1]["trials"]))
    found = misgraded([point for points in by_grader.values() for point in points], ruled)
    probed = {name: pl.concat(part[name] for part in parts) for name in PARTS}
    return ruled, probed | {"misgraded": found, "fixes": pl.concat(fixes)}


def _grader(point: Point, by_python: Mapping[str, Grader]) -> Grader:
    if point.check.kind == "rule":
        return _as_the_tool_would
    if point.kind != "python":
        return _forbids if point.kind == "forbids" else PLAIN[point.kind]
    if point.grader not in by_python:
        raise StudyError(
            f"director.items: {point.item} has the Python check {point.grader}, and code that a downloaded "
            "file names is never run. Save the items beside that code, and give their path."
        )
    return by_python[point.grader]


def _as_the_tool_would(questions: Sequence[Question]) -> list[Grade]:
    return [regrade(check.target or "", answer.text) for answer, check in questions]


def _forbids(questions: Sequence[Question]) -> list[Grade]:
    found = PLAIN["contains"](questions)
    return [grade if grade.score is None else grade._replace(score=1 - grade.score) for grade in found]
