"""Answers to the items, from a model or from a user's table."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError
from benchproof.core.records import read_json, write_json
from benchproof.core.text import one_spelling, whole_characters
from benchproof.director.checks import is_well_formed
from benchproof.director.items import Item, frozen_items
from benchproof.files.rows import Row, refuse_duplicates
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client
from benchproof.sources.given import rows_of

STAGE = "director_answer"
MAX_CHARACTERS = 200_000
MAX_MODELS = 200


def load_answers(files: Sequence[Path]) -> list[Answer]:
    answers = [Answer(**answer) for file in files for answer in read_json(file)]
    for (model, *_), count in Counter((a.model, a.item, a.sample) for a in answers).items():
        if count > 1:
            raise StudyError(
                f"{model} is in two of director.answers, logs and models. Give one of them another name."
            )
    return answers


def save_answers(file: Path, answers: Iterable[Answer]) -> None:
    write_json(file, [answer._asdict() for answer in answers])


def answer_items(items_file: Path, frames: Path, answers: Path, model: Model, client: Client) -> None:
    """A malformed answer is a result, so it is never asked for again."""

    def ask(item: Item) -> Answer:
        file = getattr(item, "picture", None)
        pictures = [(frames / Path(file).name).read_bytes()] if file else []
        reply = client.ask(Call(STAGE, model, item.prompt or "", pictures, defaults={"temperature": 0}))
        answer = checked(Answer(reply.text, reply.status, model=model["label"], item=item.id))
        # A reply that met the token cap may have given its whole answer first.
        is_whole = answer.status == "cut_off" and is_well_formed(item, answer.text)
        return answer._replace(status="ok") if is_whole else answer

    save_answers(answers, client.map(ask, frozen_items(items_file)))


def import_answers(items_file: Path, sheet: Path, answers: Path) -> None:
    save_answers(answers, read_sheet(sheet, frozen_items(items_file), read_json(items_file)["left_out"]))


def read_sheet(sheet: Path, items: Sequence[Item], left_out: Collection[str]) -> list[Answer]:
    """One answer for each model and item. Letter case does not tell two models, or two items, apart."""
    rows = rows_of("director_answers", sheet)
    column = "item" if "item" in rows[0] else "id"
    ids = {name.casefold(): name for name in [*left_out, *(item.id for item in items)]}
    names = one_spelling([row.name("model") for row in rows])
    models = dict.fromkeys(names)
    given = {}
    for row, model in zip(rows, names, strict=True):
        item = _item(row, column, ids)
        # A study's own answers.csv can be read back: its failed calls stay failed.
        status = row["call_status"].strip().lower() or "ok"
        given[model, item] = Answer(row["answer"], status, model=model, item=item, simulated=row.simulated)
    refuse_duplicates(rows, ["model", column])
    if len(models) > MAX_MODELS:
        raise StudyError(f"{sheet}: it has {len(models):,} models; the limit is {MAX_MODELS}.")
    return [
        checked(given.get((model, item.id), Answer(status="no_answer", model=model, item=item.id)))
        for model in models
        for item in items
    ]


def _item(row: Row, column: str, ids: dict[str, str]) -> str:
    name = row.name(column)
    if name.casefold() in ids:
        return ids[name.casefold()]
    near = get_close_matches(name.casefold(), ids, n=1)
    advice = f"Did you mean {ids[near[0]]}?" if near else "Check that director.items names the right file."
    raise row.error(f"the suite has no item {name[:80]!r}. {advice}")


def checked(answer: Answer) -> Answer:
    """With the status that its text gives it, if that is blank or too long."""
    if answer.status == "ok" and not answer.text.strip():
        return answer._replace(status="empty")
    if len(answer.text) > MAX_CHARACTERS:
        return answer._replace(status="too_long", text="")
    return answer._replace(text=whole_characters(answer.text))
