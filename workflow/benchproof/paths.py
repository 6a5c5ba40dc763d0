"""Where the bundled files lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's workflow/, config/, profiles/ and resources/ under bundle/.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "workflow/Snakefile"
RESOURCES = ROOT / "resources"
DEFAULT_CONFIG = Path("config/config.yaml")
STUDY_NAME = r"^\w[\w.-]*$"  # It is part of paths.
# In the working directory: what each run's jobs share while it lasts.
RUNS = Path(".snakemake/benchproof")
ROUND_KEY = "round-*.key.json"
LABELS = Path("labels")  # It has a folder for each study.
# In a study's results: the fingerprint that each job left.
STAMPS = "stamps"
# In a study's results: the outputs of which users get a copy. A table that is empty gets none. The copy of a
# folder is no job's output, so a rule may ask for one file in it.
KEPT = ".tables"
# What marks a folder of core tables.
DATA_INDEX = "benchproof.json"


def published(file: Path) -> Path:
    """Where users find an output. A table that is kept has a copy there, unless it is empty."""
    if KEPT not in file.parts:
        return file
    copy = Path(*(part for part in file.parts if part != KEPT))
    return copy.with_suffix(".csv") if file.suffix == ".table" else copy


def resource(name: str) -> Path:
    """The study's own file under resources/, such as an archive's copy, or else the bundled one."""
    return own if (own := Path("resources", name)).exists() else RESOURCES / name


def label_files(study: str) -> list[Path]:
    """Each round's key, and the sheets. A spreadsheet that is open leaves a lock file beside its own."""
    files = (file for file in (LABELS / study).glob("[!.~]*") if not file.match("round-*-pictures"))
    return sorted(file for file in files if file.suffix.lower() != ".html")
