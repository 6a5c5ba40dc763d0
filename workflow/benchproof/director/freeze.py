"""Fix what the models will be asked: each item's prompt, and its picture as it will be sent."""

from pathlib import Path

from benchproof.director import suite
from benchproof.director.film.items import FilmItem
from benchproof.director.film.sending import as_sent
from benchproof.director.item_files import notes_on
from benchproof.director.items import freeze
from benchproof.svg.renderer import Renderer


def freeze_items(
    files: list[Path],
    items_file: Path,
    frames: Path,
    tasks: list[str] | None,
    per_task: int | None,
    renderer: Renderer,
    answer_key: Path | None = None,
) -> None:
    whole = suite.load(files, answer_key)
    frames.mkdir(parents=True, exist_ok=True)
    chosen = suite.select(whole, tasks, per_task)
    frozen = [as_sent(item, frames, renderer) if isinstance(item, FilmItem) else item for item in chosen]
    left_out = {item.id for item in whole} - {item.id for item in frozen}
    freeze(items_file, frozen, left_out, (note for file in files for note in notes_on(file)))
