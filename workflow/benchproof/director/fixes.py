"""Try fixes for the exact checks that a probe fooled. One is offered only if it does better in the trial."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import polars as pl

from benchproof.core.answers import Check
from benchproof.director.misgraded import doubt_on
from benchproof.director.probes.points import Point, RubricItem
from benchproof.director.probes.terms import SPELT
from benchproof.director.probes.trials import Prober, ProbeTrial
from benchproof.director.rulings import as_scorer
from benchproof.graders.plain import PLAIN, target_fault
from benchproof.graders.protocol import Grader

MOST_CHECKS, PROBED_ANSWERS = 50, 4  # for each grader, and for each check
NO_QUANTITY = re.compile(r"0\d+|\d+\.\d*[1-9]0|1[5-9]\d\d|20\d\d")  # a code, a version or a year
NUMBER = re.compile(r"(?<![\\\w.,])\d+(?![\w\\.,])")


def tried_fixes(
    prober: Prober, rubric: Sequence[RubricItem], tried: pl.DataFrame
) -> Iterator[tuple[object, ...]]:
    """A fix meets the very probes that the old check did, so that it cannot gain by making them unsure."""
    fooled = set(tried.filter(pl.col("fooled") > 0)["item"])
    prober = prober._replace(answers_per_check=PROBED_ANSWERS)
    chosen = (
        (place, point, fixes)
        for place, item in enumerate(rubric)
        for point in item.points
        if point.grader == prober.grader and point.item in fooled and (fixes := [*_candidates(point)])
    )
    for place, point, fixes in islice(chosen, MOST_CHECKS):
        old = {text: prober.rulings[point.question(text)].score for text in point.texts}
        for fix, check in fixes:
            grade = as_scorer(PLAIN[check.kind]) if check.kind in PLAIN else prober.grade
            fixed = replace(point, check=check)
            grades = zip(old, grade([fixed.question(text) for text in old]), strict=True)
            changed = {text: new.score for text, new in grades if new.score != old[text]}
            # A real grade may change only where it was in doubt, and never to no grade.
            is_safe = None not in changed.values() and all(doubt_on(point, t, old[t]) for t in changed)
            kept = replace(point, texts=[text for text in point.texts if text not in changed])
            trials = [trial for trial in prober.trials(rubric, place, [kept]) if trial.sure]
            before, after = _errors(prober.grade, point, trials), _errors(grade, fixed, trials)
            counts, is_offered = (before.total(), after.total(), len(changed)), is_safe and after < before
            yield prober.scorer, point.item, point.name, fix, *counts, is_offered
            if is_offered:
                break


def _errors(grade: Grader, point: Point, trials: Sequence[ProbeTrial]) -> Counter[str]:
    """By probe. To give no grade is an error too."""
    scores = (each.score for each in grade([point.question(trial.text) for trial in trials]))
    return Counter(
        t.probe for t, score in zip(trials, scores, strict=True) if score is None or t.fools(score)
    )


def _candidates(point: Point) -> Iterator[tuple[str, Check]]:
    """Each as the user would write it, and as it is graded."""
    if point.about != "claim" or point.kind not in ("contains", "equals", "pattern"):
        return
    if point.check.kind == "rule":
        rule, words = json.loads(point.check.target or ""), rf"\b{_escaped(point.target)}\b"
        if not point.minds_case:
            yield "ignore case", Check("rule", json.dumps(rule | {"ignore_case": True}))
        if rule["test"] == "contains" and len(rule["targets"]) == 1 and not rule["ignore_case"]:
            yield f"regex: {words}", Check("rule", json.dumps(rule | {"test": "pattern", "option": words}))
    elif re.fullmatch(r"-?\d[\d,.]*", point.target) and not target_fault("number", point.target):
        if NO_QUANTITY.fullmatch(point.target):
            return
        yield f"number: '{point.target}'", Check("number", point.target, point.check.prompt)
    elif point.kind == "pattern" or (point.kind == "contains" and point.numbers):
        pattern = _tolerant(point)
        quoted = pattern.replace("'", "''")
        yield f"pattern: '{quoted}'", Check("pattern", pattern)


def _tolerant(point: Point) -> str:
    """A pattern that allows for case, spacing, bold type and numbers in words."""
    pattern = point.target.removeprefix("(?i)") if point.kind == "pattern" else _escaped(point.target)
    if not re.search(r"[\[{]", pattern):  # In brackets, spaces and digits mean something else.
        pattern = NUMBER.sub(_in_digits_or_words, pattern).replace(" ?", r"[\s*]*").replace(" ", r"[\s*]+")
    return "(?i)" * (not point.minds_case or point.target.startswith("(?i)")) + pattern


def _escaped(text: str) -> str:
    return re.escape(text).replace(r"\ ", " ")


def _in_digits_or_words(number: re.Match[str]) -> str:
    """5 is not in 2.5."""
    either = f"({number[0]}|{SPELT[int(number[0])]})" if len(number[0]) <= 2 else number[0]
    return rf"(?<!\d[.,])\b{either}\b"
