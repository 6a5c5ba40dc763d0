"""The audit of another tool's logs: as a step of a study, or at once and without files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from benchproof.core.answers import Answer
from benchproof.core.data import ANSWER, Data
from benchproof.core.errors import StudyError
from benchproof.core.results import Result, Tables
from benchproof.core.text import folded
from benchproof.core.wording import counted
from benchproof.director import exact, rebuilt, suite
from benchproof.director.analysis import DirectorSettings, analyse
from benchproof.director.answers import checked, save_answers
from benchproof.director.checks import rubric_of
from benchproof.director.items import Item, freeze, frozen_items
from benchproof.director.tables import tidy
from benchproof.files.tables import table_of


def audit_logs(data: Data) -> Result:
    rows = rebuilt.graded_answers(data)
    items, answers = rebuilt.items_of(rows), rebuilt.answers_of(rows, data.simulated)
    _, probed = exact.examine(rubric_of(items, answers), {}, True, {})
    return analyse(tidy(items, answers, {}, _logged(rows)) | probed, DirectorSettings(scorers=[]), data)


def import_logs(
    data: Data, items_file: Path, answers: Path, tasks: list[str] | None, per_task: int | None
) -> Tables:
    """The logs give the items and their checks, as well as the answers."""
    rows = rebuilt.graded_answers(data)
    items = suite.select(rebuilt.items_of(rows), tasks, per_task)
    rows = rows.filter(pl.col("item").is_in([item.id for item in items]))
    freeze(items_file, items)
    save_answers(answers, rebuilt.answers_of(rows, data.simulated))
    return _logged(rows)


def match_logs(data: Data, items_file: Path, answers: Path) -> Tables:
    """The logs give only the answers. Each goes to the user's item that has its prompt, or else its id."""
    rows = rebuilt.graded_answers(data).unique(ANSWER, keep="first", maintain_order=True)
    found = list(_matched(frozen_items(items_file), rebuilt.answers_of(rows, data.simulated), rows["prompt"]))
    if not found:
        raise StudyError(
            "director.logs: no logged answer has the prompt or the id of one of director.items. The first "
            f"is to {rows['item'][0]!r}. Leave `items` out to audit the logs' own checks."
        )
    save_answers(answers, found)
    notes = [*data.notes, "The logs' answers were graded by director.items. Their own grades were not used."]
    if left := rows.height - len(found):
        notes.append(
            f"These were left out, since no item has their prompt or id: {counted(left, 'logged answer')}."
        )
    return {"notes": pl.DataFrame({"note": notes})}


def _matched(items: Sequence[Item], answers: Sequence[Answer], prompts: pl.Series) -> Iterator[Answer]:
    by_id = {folded(item.id): item.id for item in items}
    asked = Counter(folded(item.prompt or "") for item in items)
    by_prompt = {
        prompt: item.id for item in items if (prompt := folded(item.prompt or "")) and asked[prompt] == 1
    }
    repeats: Counter[tuple[str, str]] = Counter()
    for answer, prompt in zip(answers, prompts, strict=True):
        if item := by_prompt.get(folded(prompt or "")) or by_id.get(folded(answer.item)):
            yield checked(answer)._replace(item=item, sample=repeats[answer.model, item])
            repeats[answer.model, item] += 1


def _logged(rows: pl.DataFrame) -> Tables:
    return {"logged": rows.select(table_of("director/logged").columns)}
