"""Real answers in a log that its check graded wrongly, or may have. They say whether a flaw does harm."""

import re
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from benchproof.checks.comparison import boards_in
from benchproof.core.answers import Grade
from benchproof.core.data import Data
from benchproof.director.probes.points import Point
from benchproof.director.probes.same_meaning import CODE
from benchproof.files.tables import table_of
from benchproof.graders.contains import occurrence
from benchproof.graders.language.criteria import NEGATION
from benchproof.graders.language.words import clauses, sentences
from benchproof.graders.protocol import Question
from benchproof.replies.markup import comparable, undressed
from benchproof.sources.rules import regrade

SHORT = 3  # letters. A longer word may rightly stand inside another, as in "seawater".


def misgraded(points: Sequence[Point], rulings: Mapping[Question, Grade]) -> pl.DataFrame:
    rows = (
        (point.grader, point.item, point.target, text, score, *found)
        for point in points
        if point.check.kind == "rule" and point.about == "claim"
        for text in point.texts
        if (score := rulings[point.question(text)].score) is not None and not CODE.search(text)
        for found in (_wrongly_passed if score else _wrongly_failed)(point, text)
    )
    return table_of("director/misgraded", rows)


def _wrongly_failed(point: Point, text: str) -> Iterator[tuple[str, bool]]:
    """Why, and whether that is sure."""
    rule, wanted = point.check.target or "", comparable(point.claim)
    plain = text if point.minds_form else " ".join(undressed(text).split())
    is_recased = not point.minds_case and point.kind != "pattern" and not point.has_alternatives
    if regrade(rule, plain).score:
        yield "it fails only for its Markdown or spacing", True
    elif (
        is_recased
        and (start := plain.lower().find(wanted)) >= 0
        and regrade(rule, plain[:start] + point.claim + plain[start + len(wanted) :]).score
    ):
        yield "it fails only for its letter case", True
    elif not point.minds_form and point.kind != "pattern" and _clauses_with(wanted, text)[-1:] == [False]:
        yield "it states the target in other surroundings", False


def _wrongly_passed(point: Point, text: str) -> Iterator[tuple[str, bool]]:
    wanted = comparable(point.claim)
    if not text.strip():
        yield "it is empty", True
    elif point.kind == "contains" and wanted in comparable(text) and not point.has_alternatives:
        denials = _clauses_with(wanted, text)
        if not occurrence(wanted, comparable(text)):
            yield (
                "it has the target only inside another word or number",
                wanted.isdecimal() or len(wanted) <= SHORT,
            )
        elif wanted.isdecimal() and not occurrence(
            wanted, re.sub(rf"(?<![\w)])-{wanted}", "", comparable(text))
        ):
            yield "it has the target only as a negative number", True
        elif denials and all(denials) and not NEGATION.search(point.claim):
            yield "it may deny the target", False


def _clauses_with(wanted: str, text: str) -> list[bool]:
    """For each clause that has these words, whether it also has a negation."""
    parts = (clause for sentence in sentences(text) for clause in clauses(sentence))
    return [bool(NEGATION.search(part)) for part in parts if wanted and occurrence(wanted, comparable(part))]


def with_harm(found: pl.DataFrame, checks: pl.DataFrame, data: Data) -> pl.DataFrame:
    """A row for each model. It `harms` if it is sure, or the model has enough like it to undo a lead."""
    answers = checks.select(
        "task", "model", "item", "scorer", answer="text", total=pl.len().over("task", "model", "scorer")
    )
    found = found.join(answers, ["scorer", "item", "answer"], maintain_order="left")
    found = found.with_columns(share=pl.len().over("task", "model", "scorer", "score") / pl.col("total"))
    boards = [] if found["sure"].all() else boards_in(data)
    held = pl.concat([table_of("claims"), *(board.standing.claims for board in boards)]).filter(fate="holds")
    # A pass that is lost harms the model that is ahead, and one that is gained helps the one behind.
    leads = pl.concat(
        held.select("task", "ci_low", model=side, score=score)
        for side, score in [("model_a", 1.0), ("model_b", 0.0)]
    )
    least = leads.group_by("task", "model", "score").agg(pl.min("ci_low"))
    found = found.join(least, ["task", "model", "score"], how="left", maintain_order="left")
    return found.with_columns(harms=pl.col("sure") | (pl.col("share") >= pl.col("ci_low")).fill_null(False))
