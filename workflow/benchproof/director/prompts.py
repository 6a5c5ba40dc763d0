"""What a model is asked."""

from functools import cache
from pathlib import Path

import jinja2

from benchproof.director.items import FOLDER, Frame, Item

TEMPLATES = FOLDER / "prompts"


@cache
def template(file: Path) -> jinja2.Template:
    environment = jinja2.Environment(trim_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(file.read_text(encoding="utf-8"))


def prompt(item: Item) -> str:
    name = "qc" if isinstance(item, Frame) else item.task
    return item.prompt or template(TEMPLATES / f"{name}.txt").render(item=item)
