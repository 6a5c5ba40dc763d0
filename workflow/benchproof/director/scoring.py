"""One job for each scorer, which rules once on every distinct question that needs language."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from benchproof.core.answers import GAPS, Answer
from benchproof.director import chat_scorer
from benchproof.director.answers import load_answers
from benchproof.director.checks import LANGUAGE_CHECK, sub_checks
from benchproof.director.items import Item, frozen_items
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.rulings import load_rulings, save_rulings
from benchproof.graders.language import keyword, nli, rules
from benchproof.graders.protocol import Grader, Question
from benchproof.llm.calls import Model
from benchproof.llm.client import Client
from benchproof.llm.run import Run

BUILT_IN: dict[str, Grader] = {
    "keyword": keyword.grade,
    "rules": rules.grade,
    "nli": nli.grade,
}


def questions(items: Sequence[Item], answers: Iterable[Answer], labels: Iterable[Labelled]) -> list[Question]:
    by_id = {item.id: item for item in items}
    outcomes = [s.outcome for a in answers if a.status == "ok" for s in sub_checks(by_id[a.item], a.text)]
    outcomes += [label.question for label in labels]
    return list(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, Question)))


def score_checks(
    items_file: Path,
    answers: list[Path],
    rulings: Path,
    scorer: str,
    version: str,
    run: Run,
    labels: Path | None = None,
) -> None:
    """All models share a job, so that nli loads once. Earlier rulings are kept, so each costs only itself."""
    asked = questions(frozen_items(items_file), load_answers(answers), read_labels(labels))
    score = BUILT_IN[scorer]
    kept = run.results / "cache" / f"{scorer}.{version}.json"
    known = load_rulings(kept) if kept.exists() else {}
    if new := [check for check in asked if check not in known]:
        known |= dict(zip(new, score(new), strict=True))
        save_rulings(kept, known)
    save_rulings(rulings, {check: known[check] for check in asked})


def judge_checks(
    items_file: Path,
    answers: list[Path],
    template: Path,
    rulings: Path,
    judge: Model,
    client: Client,
    labels: Path | None = None,
) -> None:
    items, given = {item.id: item for item in frozen_items(items_file)}, load_answers(answers)
    awaited = [
        check for answer in given if answer.status in GAPS for check in sub_checks(items[answer.item], "")
    ]
    client.expect(chat_scorer.STAGE, judge, sum(bool(LANGUAGE_CHECK.match(check.name)) for check in awaited))
    asked = questions([*items.values()], given, read_labels(labels))
    save_rulings(rulings, dict(zip(asked, chat_scorer.rule_on(asked, judge, template, client), strict=True)))
