"""The audit of another tool's logs: as a step of a study, or at once and without files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer
from benchproof.core.data import ANSWER, Data
from benchproof.core.errors import StudyError
from benchproof.core.records import write_json
from benchproof.core.results import Result, Tables
from benchproof.core.text import folded
from benchproof.core.wording import counted
from benchproof.director import exact, rebuilt, suite
from benchproof.director.analysis import analyse
from benchproof.director.findings.whole import Settings
from benchproof.director.items import Item, freeze, frozen_items
from benchproof.director.points import rubric_of
from benchproof.director.tables import tidy
from benchproof.files.tables import table_of


def audit_logs(data: Data) -> Result:
    rows = rebuilt.graded_answers(data)
    items, answers = rebuilt.items_of(rows), rebuilt.answers_of(rows, data.simulated)
    _, probed = exact.examine(rubric_of(items, answers), {}, True, {})
    logged = {"logged": rebuilt.logged_table(rows), "notes": _notes([])}
    return analyse(logged | tidy(items, answers, logged) | probed, Settings(scorers=[]), data)


def import_logs(
    data: Data, items_file: Path, answers: Path, tasks: list[str] | None, per_task: int | None
) -> Tables:
    """The logs give the items and their checks, as well as the answers."""
    rows = rebuilt.graded_answers(data)
    items = suite.select(rebuilt.items_of(rows), tasks, per_task)
    rows = rows.filter(pl.col("item").is_in([item.id for item in items]))
    freeze(items_file, items)
    write_json(answers, [answer._asdict() for answer in rebuilt.answers_of(rows, data.simulated)])
    return {"logged": rebuilt.logged_table(rows)}


def match_logs(data: Data, items_file: Path, answers: Path) -> Tables:
    """The logs give only the answers. Each goes to the user's item that has its prompt, or else its id."""
    rows = rebuilt.graded_answers(data).unique(ANSWER, keep="first", maintain_order=True)
    found = list(_matched(frozen_items(items_file), rebuilt.answers_of(rows, data.simulated), rows["prompt"]))
    if not found:
        raise StudyError(
            "director.logs: no logged answer has the prompt or the id of one of director.items. The first "
            f"is to {rows['item'][0]!r}. Leave `items` out to audit the logs' own checks."
        )
    write_json(answers, [answer._asdict() for answer in found])
    notes = [
        *data.notes,
        "The logs' answers were graded by director.items, and their own grades were not used.",
    ]
    if left := rows.height - len(found):
        notes.append(f"Left out, as no item has their prompt or id: {counted(left, 'logged answer')}.")
    return {"notes": _notes(notes)}


def _matched(items: Sequence[Item], answers: Sequence[Answer], prompts: pl.Series) -> Iterator[Answer]:
    by_id = {folded(item.id): item.id for item in items}
    asked = Counter(folded(item.prompt or "") for item in items)
    by_prompt = {
        prompt: item.id for item in items if (prompt := folded(item.prompt or "")) and asked[prompt] == 1
    }
    repeats: Counter[tuple[str, str]] = Counter()
    for answer, prompt in zip(answers, prompts, strict=True):
        if item := by_prompt.get(folded(prompt or "")) or by_id.get(folded(answer.item)):
            yield answer._replace(item=item, sample=repeats[answer.model, item])
            repeats[answer.model, item] += 1


def _notes(sentences: Sequence[str]) -> pl.DataFrame:
    return table_of("director/notes", [(sentence,) for sentence in sentences])
