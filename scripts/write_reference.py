"""Write the two reference pages from the code, each below the line that says so."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo

from benchproof.core.config import ModelEntry, Section
from benchproof.core.schemas import Schema, schemas
from benchproof.paths import ROOT
from benchproof.runtime.config import AUDITS, Study

MARK = "<!-- `make reference` writes the rest from the code. -->\n"


def pages() -> dict[Path, str]:
    generated = {ROOT / "config/README.md": _config_keys(), ROOT / "docs/outputs.md": _tables()}
    return {
        page: "\n".join([page.read_text().partition(MARK)[0] + MARK, *lines]).rstrip() + "\n"
        for page, lines in generated.items()
    }


def _config_keys() -> Iterator[str]:
    audits = {f"`{name}`": next(_sections(Study.model_fields[name].annotation)) for name in AUDITS}
    parts = {"The study": Study, "A model": ModelEntry, **audits}
    for title, section in parts.items():
        yield from [f"## {title}\n", "| Key | Default | Meaning |", "| --- | --- | --- |"]
        yield from _keys(section, "", described=list(parts.values()))
        yield ""


def _keys(section: type[Section], above: str, described: list[type[Section]]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if field.description:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            meaning = field.description + (f" One of {', '.join(choices)}." if choices else "")
            yield f"| `{above}{name}` | {_default(field)} | {meaning} |"
        for inner in _sections(field.annotation):
            if not any(issubclass(known, inner) for known in described):
                yield from _keys(inner, f"{above}{name}.", described)


def _sections(kind: Any) -> Iterator[type[Section]]:
    if isinstance(kind, type) and issubclass(kind, Section):
        yield kind
    for inner in get_args(kind):
        yield from _sections(inner)


def _default(field: FieldInfo) -> str:
    value = field.default
    if field.is_required():
        return "required"
    if isinstance(value, Path):
        return f"`{value.relative_to(ROOT) if value.is_absolute() else value}`"
    if isinstance(value, Section) or value in (None, "", [], {}) or "Path(" in repr(value):
        return ""
    return f"`{yaml.safe_dump(value, default_flow_style=True).splitlines()[0]}`"


def _tables() -> Iterator[str]:
    told: list[Schema] = []
    for folder in ("", "data", *AUDITS, "compare"):
        yield (
            f"## Under `{folder}/{'<source>/' * (folder == 'data')}`\n"
            if folder
            else "## The study's tables\n"
        )
        for schema in schemas().values():
            if (schema.name.partition("/")[0] if "/" in schema.name else "") == folder:
                yield _table(schema, told)
                told.append(schema)
        yield ""


def _table(schema: Schema, told: list[Schema]) -> str:
    groups = ((names, about.partition(", ")[2]) for names, about in schema.columns.items())
    columns = ", ".join(f"`{names}`" + (f" ({meaning})" if meaning else "") for names, meaning in groups)
    if first := next((each for each in told if each.columns is schema.columns), None):
        columns = f"It has the columns of `{first.name}.csv`"
    alike = "".join(f" `{name}.csv` has the same columns." for name in schema.also if "*" not in name)
    return f"- **{schema.name.split('/', 1)[-1]}.csv** has one row per {schema.row}.\n  {columns}.{alike}"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
