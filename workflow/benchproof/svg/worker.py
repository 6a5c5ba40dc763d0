"""The child process that runs resvg, which can hang or abort on a bad SVG.

It reads one JSON request a line, and answers with a line of JSON followed by the PNG that the line announces.
"""

import json
import os
import resource
import signal
import sys
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

import resvg_py

from benchproof.core.errors import UnreadableError
from benchproof.svg.clean import clean

MEMORY_BYTES = 1536 * 2**20
# A blank picture packs into far less than a byte for this many pixels, so a larger file need not be decoded.
BLANK_PIXELS_PER_BYTE = 50
FAINTEST_MARK = 4
SANS, SERIF, MONO = "DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono"


def font_files() -> list[str]:
    """matplotlib's own DejaVu files, so that every machine draws the same letters."""
    package = Path(getattr(find_spec("matplotlib"), "origin", "")).parent
    fonts = sorted(package.glob("mpl-data/fonts/ttf/DejaVu*.ttf"))
    assert fonts, "resvg would drop all text without a word"
    return [str(font) for font in fonts if "Display" not in font.name]


def render(svg: str, size: int, fonts: list[str]) -> tuple[bytes, list[str]]:
    svg, gaps = clean(svg, size)
    try:
        png = resvg_py.svg_to_bytes(
            svg_string=svg,
            width=size,
            height=size,
            dpi=96,
            background="#ffffff",
            skip_system_fonts=True,
            font_files=fonts,
            font_family=SANS,
            sans_serif_family=SANS,
            cursive_family=SANS,
            fantasy_family=SANS,
            serif_family=SERIF,
            monospace_family=MONO,
        )
    except BaseException as error:  # A panic in resvg is not an Exception.
        raise UnreadableError("render_failed", str(error)[:200]) from None
    if len(png) * BLANK_PIXELS_PER_BYTE < size**2 and _is_blank(png):
        raise UnreadableError("blank", " ".join(["the picture is all one colour", *gaps]))
    return png, gaps


def _is_blank(png: bytes) -> bool:
    from PIL import Image

    bands: Any = Image.open(BytesIO(png)).getextrema()
    return all(high - low < FAINTEST_MARK for low, high in bands)


def main() -> None:
    if sys.platform == "linux":  # macOS has no working cap on memory.
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES if hard < 0 else min(hard, MEMORY_BYTES), hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.nice(5)  # Calls that wait for the processor leave paid-for slots idle; a render does not.
    fonts, output = font_files(), sys.stdout.buffer
    for line in sys.stdin.buffer:
        request, png = json.loads(line), b""
        # Processor time, so that a busy machine does not fail a drawing. The signal kills.
        signal.setitimer(signal.ITIMER_PROF, request["timeout_s"])
        try:
            png, gaps = render(request["svg"], request["size"], fonts)
            answer: dict[str, Any] = {"status": "ok", "gaps": gaps}
        except UnreadableError as error:
            answer = {"status": error.status, "detail": error.detail}
        output.write(json.dumps(answer | {"bytes": len(png)}).encode() + b"\n" + png)
        output.flush()


if __name__ == "__main__":
    main()
