"""Where the bundled files lie."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's workflow/, config/, profiles/ and resources/ under bundle/.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "workflow/Snakefile"
# A replay names the archive's copies, which a later release's prompts and items cannot have changed.
RESOURCES = Path(os.environ.get("BENCHPROOF_RESOURCES", ROOT / "resources")).resolve()
