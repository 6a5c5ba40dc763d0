"""Ask every model one batch of the items, and grade the answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchproof.core.answers import Answer, Check, Grade
from benchproof.core.results import Tables
from benchproof.files.tables import table_of
from benchproof.graders.config import GraderSpec, grader_name
from benchproof.graders.factory import Graders
from benchproof.graders.protocol import Question
from benchproof.grid.text.items import Crossing, Item, read_items
from benchproof.llm.calls import Call, Model
from benchproof.llm.client import Client


def answer_batch(
    client: Client,
    graders: Graders,
    items_table: Path,
    crossing: Sequence[Any] | None,
    batch: tuple[int, int],
    models: Sequence[Model],
    grader: GraderSpec,
    samples: int,
    famous_samples: int,
) -> Tables:
    """`batch` is this one's number, from 0, and how many there are."""
    everything = read_items(items_table, grader_name(grader), Crossing(*crossing) if crossing else None).items
    asked = [
        (item, model, sample)
        for item in everything[batch[0] :: batch[1]]
        for model in models
        for sample in range(1, (famous_samples if item.place.famous else samples) + 1)
    ]
    answers = client.map(lambda each: _answer(client, *each), asked)
    grades = _grades(graders, grader, [item for item, _, _ in asked], answers)
    rows = (
        item.place._asdict()
        | {"model": answer.model, "sample": answer.sample, "status": grade.status, "score": grade.score}
        | {"prompt": item.prompt, "target": item.target or None, "answer": answer.text or None}
        | {"detail": grade.cause or grade.evidence or None}
        for (item, _, _), answer, grade in zip(asked, answers, grades, strict=True)
    )
    return {"answers": table_of("grid/twin_scores", rows)}


def _answer(client: Client, item: Item, model: Model, sample: int) -> Answer:
    """Asked once only: asking until an answer can be read would favour the answers that come easily."""
    reply = client.ask(Call("grid_answer", model, item.prompt, defaults={"temperature": 1}, sample=sample))
    return Answer(reply.text, reply.status, model=model["label"], item=item.place.item, sample=sample)


def _grades(
    graders: Graders, usual: GraderSpec, items: Sequence[Item], answers: Sequence[Answer]
) -> list[Grade]:
    grades: dict[int, Grade] = {}
    for own in dict.fromkeys(item.grader for item in items):
        questions = {
            index: Question(answers[index], Check(own or grader_name(usual), item.target, item.prompt))
            for index, item in enumerate(items)
            if item.grader == own
        }
        grader = graders.of(own or usual, stage="grid_grader")
        grades |= zip(questions, grader([*questions.values()]), strict=True)
    return [grades[index] for index in range(len(items))]
