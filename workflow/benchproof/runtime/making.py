"""making.json: when, with what and from what the study was made, for the report to say."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from benchproof.core.records import read_json, write_json
from benchproof.core.secrets import Secrets
from benchproof.core.text import is_url, public_address
from benchproof.runtime.archive.manifest import ARCHIVED_MAKING, versions
from benchproof.runtime.config import Study

SHOWN_VERSIONS = ("snakemake", "polars", "scipy", "matplotlib", "resvg-py")


def settings_of(study: Study) -> dict[str, Any]:
    """Those that bear on the results, with no path of the author's and no key."""

    def public(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: public(inner) for key, inner in value.items() if inner not in (None, [], "")}
        if isinstance(value, list | tuple):
            return [*map(public, value)]
        if isinstance(value, Path):
            return Secrets().text(value.name)
        return public_address(value) if isinstance(value, str) and is_url(value) else value

    return {name: public(section.model_dump()) for name, section in study.audits.items()}


def record_making(making: Path, audits: dict[str, Any], offline: bool) -> None:
    """A replay keeps the author's date and settings, so that it gives the same page."""
    made = {
        "date": datetime.now(UTC).date().isoformat(),
        "settings": yaml.safe_dump(
            audits, sort_keys=False, allow_unicode=True, default_flow_style=None, width=90
        ),
    }
    if offline and Path(ARCHIVED_MAKING).exists():
        made = {key: str(read_json(Path(ARCHIVED_MAKING))[key]) for key in made}
    write_json(making, made | {"versions": versions(SHOWN_VERSIONS)})
