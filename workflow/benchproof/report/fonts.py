"""Fonts for letters that the chosen ones lack, such as those of a Chinese name."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager


@cache
def _letters(file: str) -> frozenset[str]:
    with suppress(OSError, RuntimeError):  # Systems hold fonts that FreeType cannot scale.
        return frozenset(map(chr, font_manager.get_font(file).get_charmap()))
    return frozenset()


def covering(text: str, families: Sequence[str]) -> tuple[list[str], bool]:
    """These families, then any installed ones that the text needs; and whether they have all its letters."""
    chosen = [font_manager.findfont(font_manager.FontProperties(family=[family])) for family in families]
    lacking = set(filter(str.isprintable, text)).difference(*map(_letters, chosen))
    found = list(families)
    installed = font_manager.findSystemFonts() if lacking else []
    for file in sorted(installed, key=lambda file: ("Regular" not in file, Path(file).name)):
        if lacking & _letters(file):
            with suppress(NotImplementedError):
                font_manager.fontManager.addfont(file)
                found.append(font_manager.get_font(file).family_name)
                lacking -= _letters(file)
    return found, not lacking
