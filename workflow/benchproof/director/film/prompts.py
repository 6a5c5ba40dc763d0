"""What a model is asked."""

from functools import cache
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from benchproof.director.film.items import FilmItem, Frame
from benchproof.paths import resource


class _DataOnly(SandboxedEnvironment):
    """A replay takes its templates from someone's archive, so they may read values and call nothing."""

    def is_safe_callable(self, obj: object) -> bool:
        return False


@cache
def template(file: Path) -> jinja2.Template:
    environment = _DataOnly(trim_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(file.read_text(encoding="utf-8"))


def prompt(item: FilmItem) -> str:
    name = "qc" if isinstance(item, Frame) else item.task
    return item.prompt or template(resource(f"director/prompts/{name}.txt")).render(item=item)


def prompt_files() -> list[Path]:
    """All that a prompt is made from, beside its item."""
    templates = (resource(f"director/prompts/{name}.txt") for name in ("promptcraft", "shotlist", "qc"))
    return [resource("director/constraints.yaml"), *templates]
