"""Where the bundled files lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's workflow/, config/, profiles/ and resources/ under bundle/.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "workflow/Snakefile"
RESOURCES = ROOT / "resources"
# In the working directory: what each run's jobs share while it lasts.
RUNS = Path(".snakemake/benchproof")
# In a study's results: the fingerprint that each job left.
STAMPS = "stamps"
# What marks a folder of core tables.
DATA_INDEX = "benchproof.json"


def resource(name: str) -> Path:
    """The study's own file under resources/, such as an archive's copy, or else the bundled one."""
    return own if (own := Path("resources", name)).exists() else RESOURCES / name
