"""Chromium as the oracle for what a drawing looks like."""

import os
import shutil
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile

from PIL import Image, ImageChops
from playwright.sync_api import sync_playwright

from benchproof.svg.worker import font_files

Painter = Callable[[str, tuple[int, int]], Image.Image]

# Two renderers smooth edges differently, so pictures are compared at half their size.
VISIBLE_STEP = 32
VISIBLE_SHARE = 0.005
# Each machine has its own idea of the generic fonts. Here they are the renderer's, which come first.
FONTS = """<fontconfig><dir>{folder}</dir>
<alias binding="strong"><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
<alias binding="strong"><family>sans-serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
<alias binding="strong"><family>serif</family><prefer><family>DejaVu Serif</family></prefer></alias>
<include ignore_missing="yes">/etc/fonts/fonts.conf</include></fontconfig>"""
# As an image, a drawing runs no script and loads no file.
PAINT = """async ([source, width, height]) => {
    const image = Object.assign(new Image(), {src: source});
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width, height});
    const context = Object.assign(canvas.getContext("2d"), {fillStyle: "white"});
    context.fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width, height);
    return canvas.toDataURL();
}"""


def opened(png: bytes) -> Image.Image:
    return Image.open(BytesIO(png)).convert("RGB")


def differing_share(one: Image.Image, other: Image.Image) -> float:
    """Of the pixels, those in which some channel differs visibly."""
    red, green, blue = ImageChops.difference(one.reduce(2), other.reduce(2)).split()
    counts = ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()
    return sum(counts[VISIBLE_STEP + 1 :]) / sum(counts)


@contextmanager
def painter() -> Iterator[Painter]:
    with sync_playwright() as playwright, NamedTemporaryFile("w", suffix=".conf") as fonts:
        fonts.write(FONTS.format(folder=Path(font_files()[0]).parent))
        fonts.flush()
        environment = os.environ | {"FONTCONFIG_FILE": fonts.name}
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=environment)
        page = browser.new_page(offline=True)

        def paint(svg: str, size: tuple[int, int]) -> Image.Image:
            source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
            return opened(b64decode(page.evaluate(PAINT, [source, *size]).partition(",")[2]))

        yield paint
