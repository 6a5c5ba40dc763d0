"""How many drawings differ from Chromium's picture with no flag, with and without resolving their CSS.

Usage: python benchmarks/browser_agreement.py FOLDER

It reads every .svg file under the folder, and the `response` column of every .csv file that has one.
"""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("workflow", "tests")]

from benchproof.core.errors import UnreadableError
from benchproof.llm.reading import without_reasoning
from benchproof.svg import clean, worker
from benchproof.svg.find import find_svg
from support.chromium import VISIBLE_SHARE, differing_share, opened, painter

SIZE = 512
# Without resolving, these were flagged.
FLAGGED_CSS = re.compile(
    r"var\(\s*--|\b(?:oklch|oklab|lch|lab|color-mix)\(|transform\s*:[^;{}<>\"]{0,200}\d(?:px|deg|rad|turn|em|%)"
)


def replies(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*.svg")):
        yield str(path.relative_to(folder)), path.read_text(encoding="utf-8")
    for path in sorted(folder.rglob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            for number, row in enumerate(csv.DictReader(file), 1):
                yield f"{path.relative_to(folder)}:{number}", row.get("response", "")


def main(folder: Path) -> None:
    drawings: dict[str, str] = {}
    for name, reply in replies(folder):
        with suppress(UnreadableError):
            drawings.setdefault(find_svg(without_reasoning(reply)), name)
    fonts, counts = worker.font_files(), Counter[str]()
    with painter() as paint:
        for svg, name in drawings.items():
            try:
                with patch.object(clean, "needs_resolving", return_value=False):
                    before, flags = worker.render(svg, SIZE, fonts)
                after, gaps = worker.render(svg, SIZE, fonts)
            except UnreadableError as error:
                counts[f"not rendered: {error.status}"] += 1
                continue
            counts.update({"rendered": 1, "bytes changed": before != after, "flagged": bool(gaps)})
            for stage, png, flagged in (("before", before, flags or FLAGGED_CSS.search(svg)), ("after", after, gaps)):
                picture = opened(png)
                share = differing_share(picture, paint(clean.with_namespaces(svg), picture.size))
                if share > VISIBLE_SHARE and not flagged:
                    counts[f"differ with no flag, {stage}"] += 1
                    print(f"{stage:6} {share:6.1%} of pixels  {name}{'  (has text)' * ('<text' in svg)}")
    for what, count in sorted(counts.items()):
        print(f"{what}: {count} ({count / counts['rendered']:.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
