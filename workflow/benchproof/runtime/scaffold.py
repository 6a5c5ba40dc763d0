"""The files that start a study in a folder of its own."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path

from benchproof.core.text import fill
from benchproof.paths import PACKAGE, ROOT

TEMPLATES = PACKAGE / "runtime/template"
FILES = {
    "Snakefile": TEMPLATES / "Snakefile",
    "config/config.yaml": TEMPLATES / "config.yaml",
    "config/README.md": ROOT / "config/README.md",
    "profiles/default/config.yaml": ROOT / "profiles/default/config.yaml",
    "profiles/slurm/config.yaml": ROOT / "profiles/slurm/config.yaml",
    ".gitignore": TEMPLATES / "gitignore",
}
# Named here, since in a checkout `benchproof audit` saves the user's configs in the same folder.
SHIPPED = ("director-pilot", "director", "famous-prompts", "local", "paper", "published")
STUDIES = {"control": ROOT / "config/config.yaml"} | {name: ROOT / f"config/{name}.yaml" for name in SHIPPED}


def run_init(folder: Path, shipped: str | None) -> list[str]:
    """Gives what to tell the user."""
    written = init(folder, shipped)
    lines = [f"{'Wrote' if name in written else 'Kept your'} {folder / name}" for name in FILES]
    if ".gitignore" not in written:
        lines.append("Check that your .gitignore lists .env, the file for your keys.")
    plan = " -- plan" if shipped else ""  # A shipped study may cost money, so its plan comes first.
    return [*lines, "", f"Next: cd {shlex.quote(str(folder))} && benchproof run{plan}"]


def init(folder: Path, shipped: str | None = None) -> list[str]:
    """Write the files that the folder lacks, and name them. Those that it has stay as they are."""
    files = FILES | ({"config/config.yaml": STUDIES[shipped]} if shipped else {})
    study = "-".join(re.findall(r"\w+", folder.resolve().name))[:100] or "study"
    written = []
    for name, source in files.items():
        text = source.read_text(encoding="utf-8")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / name).open("x", encoding="utf-8") as file:
            quoted = json.dumps(study, ensure_ascii=False)
            file.write(fill(text, {"study": quoted}) if source == TEMPLATES / "config.yaml" else text)
            written.append(name)
    return written
