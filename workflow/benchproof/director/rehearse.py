"""Walk the audit's calls without making them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast
from urllib.parse import urlsplit

from benchproof.core.answers import GAPS, Answer
from benchproof.core.records import digest
from benchproof.director import chat_scorer as chat
from benchproof.director import suite
from benchproof.director.answers import ask, read_sheet
from benchproof.director.checks import LANGUAGE_CHECK, sub_checks
from benchproof.director.config import DirectorConfig
from benchproof.director.freeze import picture_to_send, with_prompt
from benchproof.director.items import Frame, Item
from benchproof.director.labels import Labelled, read_labels
from benchproof.director.scoring import questions
from benchproof.files.download import download
from benchproof.llm.calls import Model
from benchproof.llm.rehearsal import Rehearsal
from benchproof.llm.run import Run
from benchproof.svg.renderer import Renderer


def rehearse(section: DirectorConfig, client: Rehearsal) -> None:
    if not (section.models or section.judges):
        return
    items, answers, labels = _inputs(section, client.run)
    awaited = 0
    with Renderer(client.run.store) as renderer:
        for item in items if section.models else []:
            file = item.picture if isinstance(item, Frame) else None
            pictures = [picture_to_send(Path(file), renderer)] if file else []
            for entry in section.models:
                answers.append(ask(cast(Model, entry.model_dump()), item, pictures, client))
                if answers[-1].status in GAPS:
                    awaited += sum(bool(LANGUAGE_CHECK.match(check.name)) for check in sub_checks(item, ""))
    for entry in section.judges:
        judge = cast(Model, entry.model_dump())
        chat.rule_on(questions(items, answers, labels), judge, chat.PROMPT, client)
        if awaited:
            client.expect(chat.STAGE, judge, awaited)


def _inputs(section: DirectorConfig, run: Run) -> tuple[list[Item], list[Answer], list[Labelled]]:
    """The plan may come before the rules that download, so it fetches for itself, through the store."""
    with TemporaryDirectory() as folder:

        def local(source: str | Path, sha256: str | None = None) -> Path:
            if isinstance(source, Path):
                return source
            file = Path(folder, digest(source)[:8] + Path(urlsplit(source).path).suffix)
            download(run, source, sha256, file)
            return file

        key = local(section.answer_key) if section.answer_key else None
        whole = suite.load([local(file, section.items_sha256) for file in section.items], key)
        items = [*map(with_prompt, suite.select(whole, section.tasks, section.items_per_task))]
        answers = read_sheet(local(section.answers), items, [i.id for i in whole]) if section.answers else []
        return (
            items,
            answers,
            read_labels(local(section.labelled_checks) if section.labelled_checks else None),
        )
