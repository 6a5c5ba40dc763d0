"""One job for each scorer, which rules once on every distinct question that needs language, and is probed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

from benchproof.core.answers import GAPS, Answer, Grade
from benchproof.core.results import Tables
from benchproof.director.answers import load_answers
from benchproof.director.checks import sub_checks
from benchproof.director.film import chat_scorer
from benchproof.director.film.checks import LANGUAGE_CHECK
from benchproof.director.items import Item, frozen_items
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.own_items import LoggedItem, OwnItem
from benchproof.director.points import rubric_of
from benchproof.director.probes import rewrites
from benchproof.director.probes.points import Entry
from benchproof.director.probes.trials import MOST_CHANGES, Prober
from benchproof.director.rulings import Rulings, as_scorer, load_rulings, save_rulings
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


class Probing(TypedDict):
    answers: int  # to each check; 0 for no probes at all
    bundled: bool  # the bundled tasks too


def questions(items: Sequence[Item], answers: Iterable[Answer], labels: Iterable[Labelled]) -> list[Question]:
    by_id = {item.id: item for item in items}
    checks = [check for a in answers if a.status == "ok" for check in sub_checks(by_id[a.item], a.text)]
    outcomes = [check.outcome for check in checks if not check.grader] + [label.question for label in labels]
    return list(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, Question)))


def score_checks(
    items_file: Path,
    answers: list[Path],
    rulings: Path,
    scorer: str,
    version: str,
    probing: Probing,
    tables: Tables,
    run: Run,
    labels: Path | None = None,
) -> Tables:
    """All models share a job, so that nli loads once. Earlier rulings are kept, so each costs only itself."""
    kept = run.results / "cache" / f"{scorer}.{version}.rulings.json"
    known = load_rulings(kept) if kept.exists() else {}

    def grade(asked: Sequence[Question]) -> list[Grade]:
        if new := [each for each in asked if each not in known]:
            known.update(zip(new, BUILT_IN[scorer](new), strict=True))
            save_rulings(kept, known)
        return [known[each] for each in asked]

    items, given = frozen_items(items_file), load_answers(answers)
    ruled = _rule(grade, questions(items, given, read_labels(labels)), rulings)
    prober = Prober(scorer, grade, ruled, "", probing["answers"], rewrites.accepted(tables))
    return prober.run(_probed(items, given, probing))


def judge_checks(
    items_file: Path,
    answers: list[Path],
    template: Path,
    rulings: Path,
    judge: Model,
    probing: Probing,
    tables: Tables,
    client: Client,
    graders: Graders,
    labels: Path | None = None,
) -> Tables:
    on_criteria = as_scorer(graders.of(judge, chat_scorer.STAGE))

    def grade(asked: Sequence[Question]) -> list[Grade]:
        criteria = [each for each in asked if each.check.kind == "criterion"]
        others = [each for each in asked if each.check.kind != "criterion"]
        grades = [*on_criteria(criteria), *chat_scorer.rule_on(others, judge, template, client)]
        return list(map(dict(zip([*criteria, *others], grades, strict=True)).__getitem__, asked))

    items, given = frozen_items(items_file), load_answers(answers)
    probed = {item.id for item in _chosen(items, probing)}
    awaited = _awaited(items, given)
    to_probe = sum(min(count, probing["answers"]) for (item, _), count in awaited.items() if item in probed)
    client.expect(chat_scorer.STAGE, judge, awaited.total() + to_probe * (MOST_CHANGES + 2 * bool(tables)))
    ruled = _rule(grade, questions(items, given, read_labels(labels)), rulings)
    prober = Prober(judge["label"], grade, ruled, "", probing["answers"], rewrites.accepted(tables), True)
    return prober.run(_probed(items, given, probing))


def rewrite_answers(
    items_file: Path, answers: list[Path], rewriter: Model, probing: Probing, client: Client
) -> Tables:
    items, given = frozen_items(items_file), load_answers(answers)
    checks = {item.id: len(sub_checks(item, "")) for item in items}
    awaited = Counter(answer.item for answer in given if answer.status in GAPS)
    orders = sum(min(count, probing["answers"]) * (1 + checks[item]) for item, count in awaited.items())
    for stage in (rewrites.STAGE, rewrites.CHECKING_STAGE):
        client.expect(stage, rewriter, orders)
    return {
        "rewrites": rewrites.rewrite(_probed(items, given, probing), probing["answers"], rewriter, client)
    }


def _rule(grade: Grader, asked: Sequence[Question], path: Path) -> Rulings:
    ruled = dict(zip(asked, grade(asked), strict=True))
    save_rulings(path, ruled)
    return ruled


def _chosen(items: Sequence[Item], probing: Probing) -> list[Item]:
    wanted = [item for item in items if probing["bundled"] or isinstance(item, OwnItem | LoggedItem)]
    return wanted if probing["answers"] else []


def _probed(items: Sequence[Item], answers: Iterable[Answer], probing: Probing) -> list[Entry]:
    return rubric_of(_chosen(items, probing), answers)


def _awaited(items: Sequence[Item], answers: Iterable[Answer]) -> Counter[tuple[str, str]]:
    """How many answers are still to come for each check that goes to the scorers."""
    by_id = {item.id: item for item in items}
    return Counter(
        (answer.item, check.name)
        for answer in answers
        if answer.status in GAPS
        for check in sub_checks(by_id[answer.item], "")
        if not check.grader and (isinstance(check.outcome, Question) or LANGUAGE_CHECK.match(check.name))
    )
