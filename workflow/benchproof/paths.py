"""Where the bundled files lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's workflow/, config/, profiles/ and resources/ under bundle/.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RESOURCES = ROOT / "resources"
