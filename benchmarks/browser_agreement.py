"""How many drawings differ from Chromium's picture with no flag, with and without resolving their CSS.

Usage: PYTHONPATH=workflow:tests python benchmarks/browser_agreement.py FOLDER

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

from benchproof.core.errors import UnreadableError
from benchproof.replies.reading import without_reasoning
from benchproof.svg import clean, worker
from benchproof.svg.find import find_svg
from support.chromium import VISIBLE_SHARE, Painter, differing_share, opened, painter

SIZE = 512
EXAMPLES = 6
# What was flagged before CSS was resolved.
OLDER_FLAGS = {"foreign_object", "animation", "emoji_or_cjk_text", "external_image"}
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


def compare(svg: str, paint: Painter) -> list[str]:
    """What is true of one drawing."""
    svg, fonts = clean.with_namespaces(svg), worker.font_files()
    try:
        after, gaps = worker.render(svg, SIZE, fonts)
    except UnreadableError as error:
        # Its one colour, and the white of any margin.
        is_plain = error.status == "blank" and paint(svg, (SIZE, SIZE)).getcolors(2) is not None
        return [f"not rendered: {error.status}{', as in Chromium' * is_plain}"]
    with patch.object(clean, "needs_resolving", return_value=False):
        before, _ = worker.render(svg, SIZE, fonts)
    was_flagged = FLAGGED_CSS.search(svg) or set(gaps) & OLDER_FLAGS

    def differs(png: bytes, drawing: str) -> bool:
        return differing_share(picture := opened(png), paint(drawing, picture.size)) > VISIBLE_SHARE

    facts = {
        "rendered": True,
        "bytes changed": before != after,
        "differs with no flag, before": not was_flagged and differs(before, svg),
        "differs with no flag, after": not gaps and differs(after, svg),
    }
    if facts["differs with no flag, after"]:
        wordless = re.sub(r"(?s)(<text\b[^>]*>).*?</text>", r"\1</text>", svg)
        with patch.object(worker, "_is_blank", return_value=False):
            png, _ = worker.render(wordless, SIZE, fonts)
        facts["differs with no flag, after, even with its text removed"] = differs(png, wordless)
    return [fact for fact, holds in facts.items() if holds] + [f"flagged {gap}" for gap in gaps]


def main(folder: Path) -> None:
    drawings: dict[str, str] = {}
    for name, reply in replies(folder):
        with suppress(UnreadableError):
            drawings.setdefault(find_svg(without_reasoning(reply)), name)
    with painter() as paint:
        found = {name: compare(svg, paint) for svg, name in drawings.items()}
    counts = Counter(fact for facts in found.values() for fact in facts)
    for fact, count in sorted(counts.items()):
        examples = [name for name, facts in found.items() if fact in facts][:EXAMPLES]
        print(f"{fact}: {count} ({count / counts['rendered']:.1%} of those rendered)", *examples, sep="\n  ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
