"""One job for each scorer, which rules once on every distinct question that needs language, and is probed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchproof.core.answers import GAPS, Answer, Grade
from benchproof.core.results import Tables
from benchproof.director.answers import load_answers
from benchproof.director.checks import rubric_of, sub_checks
from benchproof.director.film.chat_scorer import STAGE, film_grader
from benchproof.director.film.checks import LANGUAGE_CHECK
from benchproof.director.items import Item, frozen_items
from benchproof.director.labels import read_labels
from benchproof.director.probes import rewrites
from benchproof.director.probes.points import RubricItem
from benchproof.director.probes.trials import MOST_CHANGES, Prober
from benchproof.director.rulings import Rulings, as_scorer, load_rulings, rulings_of, save_rulings
from benchproof.graders.factory import Graders
from benchproof.graders.language import keyword, nli, rules
from benchproof.graders.protocol import Grader, Question
from benchproof.llm.calls import Model
from benchproof.llm.client import Client
from benchproof.llm.run import Run

BUILT_IN: dict[str, Grader] = {
    "keyword": keyword.grade,
    "rules": rules.grade,
    "nli": nli.grade,
    "nli_commercial": nli.grade_commercially,
}


def score_checks(
    items_file: Path,
    answers: list[Path],
    rulings: Path,
    scorer: str,
    version: str,
    probes: bool | None,
    per_check: int,
    tables: Tables,
    run: Run,
    labels: Path | None = None,
) -> Tables:
    """All models share a job, so that nli loads once. Earlier rulings are kept, so each costs only itself."""
    kept = run.results / "cache" / f"{scorer}.{version}.rulings.json"
    known = load_rulings(kept) if kept.exists() else {}

    def grade(asked: Sequence[Question]) -> list[Grade]:
        if new := [each for each in asked if each not in known]:
            known.update(rulings_of(BUILT_IN[scorer], new))
            save_rulings(kept, known)
        return [known[each] for each in asked]

    rubric = rubric_of(frozen_items(items_file), load_answers(answers))
    save_rulings(rulings, ruled := _rule(grade, rubric, labels))
    # By default the user's own items are probed, and the film tasks are not.
    probed = [item for item in rubric if (item.whole_answers if probes is None else probes)]
    return Prober(scorer, grade, ruled, rewrites.accepted(tables), per_check).run(probed)


def judge_checks(
    items_file: Path,
    answers: list[Path],
    template: Path,
    rulings: Path,
    judge: Model,
    per_check: int,
    tables: Tables,
    client: Client,
    graders: Graders,
    labels: Path | None = None,
) -> Tables:
    """`per_check` answers are probed, which may be none."""
    on_criteria, on_films = graders.of(judge, STAGE), film_grader(judge, template, client)

    @as_scorer
    def grade(asked: Sequence[Question]) -> list[Grade]:
        found = rulings_of(on_criteria, (each for each in asked if each.check.kind == "criterion"))
        found |= rulings_of(on_films, (each for each in asked if each not in found))
        return [found[each] for each in asked]

    items, given = frozen_items(items_file), load_answers(answers)
    awaited, rubric = _awaited(given), rubric_of(items, given)
    to_rule = sum(awaited[item.id] * _scored_checks(item) for item in items)
    to_probe = sum(min(awaited[item.id], per_check) * _scored_checks(item) for item in items)
    client.expect(STAGE, judge, to_rule + to_probe * (MOST_CHANGES + 2 * bool(tables)))
    save_rulings(rulings, ruled := _rule(grade, rubric, labels))
    prober = Prober(judge["label"], grade, ruled, rewrites.accepted(tables), per_check, is_stored=True)
    return prober.run(rubric if per_check else [])


def rewrite_answers(
    items_file: Path, answers: list[Path], rewriter: Model, per_check: int, client: Client
) -> Tables:
    items, given = frozen_items(items_file), load_answers(answers)
    awaited = _awaited(given)
    orders = sum(min(awaited[item.id], per_check) * (1 + len(sub_checks(item, ""))) for item in items)
    for stage in (rewrites.STAGE, rewrites.CHECKING_STAGE):
        client.expect(stage, rewriter, orders)
    return {"rewrites": rewrites.rewrite(rubric_of(items, given), per_check, rewriter, client)}


def _rule(grade: Grader, rubric: Sequence[RubricItem], labels: Path | None) -> Rulings:
    points = [point for item in rubric for point in item.points if not point.grader]
    asked = [point.question(text) for point in points for text in point.texts]
    return rulings_of(grade, asked + [label.question for label in read_labels(labels)])


def _awaited(answers: Iterable[Answer]) -> Counter[str]:
    """How many answers to each item are still to come."""
    return Counter(answer.item for answer in answers if answer.status in GAPS)


def _scored_checks(item: Item) -> int:
    """How many of its checks go to the scorers."""
    checks = (check for check in sub_checks(item, "") if not check.grader)
    return sum(isinstance(c.outcome, Question) or bool(LANGUAGE_CHECK.match(c.name)) for c in checks)
