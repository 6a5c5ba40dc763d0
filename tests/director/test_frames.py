"""The bundled QC pairs: a twin is its decoy with one local, visible change."""

import io
from collections import Counter
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import resvg_py
import yaml
from PIL import Image

from benchproof.paths import RESOURCES

FOLDER = RESOURCES / "director"
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
ITEMS = {item["id"]: item for item in yaml.safe_load((FOLDER / "qc.yaml").read_text(encoding="utf-8"))}
PAIRS = sorted({item["pair"] for item in ITEMS.values()})


@cache
def render(picture):
    png = resvg_py.svg_to_bytes(
        svg_string=(FOLDER / picture).read_text(encoding="utf-8"),
        width=800,
        height=600,
        dpi=96,
        skip_system_fonts=True,
        font_files=[str(font) for font in sorted(FONTS.glob("DejaVu*.ttf"))],
        sans_serif_family="DejaVu Sans",
        serif_family="DejaVu Serif",
    )
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def decoy_and_twin(pair):
    return ITEMS[f"{pair}_decoy"], ITEMS[f"{pair}_twin"]


def test_fifteen_pairs_cover_each_code_at_least_twice():
    counts = Counter(code for item in ITEMS.values() for code in item["codes"])
    assert (len(PAIRS), len(ITEMS)) == (15, 30)
    assert set(counts) == {"HANDS", "LIMB", "PROP", "TEXT", "LIGHT", "FACE", "PHYS"}
    assert min(counts.values()) >= 2


def test_each_picture_belongs_to_one_item():
    files = sorted(f"frames/{path.name}" for path in (FOLDER / "frames").glob("*.svg"))
    assert files == sorted(item["picture"] for item in ITEMS.values())


@pytest.mark.parametrize("pair", PAIRS)
def test_the_decoy_passes_and_the_twin_fails_with_one_code(pair):
    decoy, twin = decoy_and_twin(pair)
    assert (decoy["verdict"], decoy["codes"]) == ("PASS", [])
    assert (twin["verdict"], len(twin["codes"])) == ("FAIL", 1)


@pytest.mark.parametrize("item_id", ITEMS)
def test_the_picture_fills_the_frame(item_id):
    pixels = render(ITEMS[item_id]["picture"])
    assert pixels.shape == (600, 800, 4)
    assert pixels[..., 3].min() == 255


@pytest.mark.parametrize("pair", PAIRS)
def test_the_pictures_differ_visibly_in_one_part_of_the_frame(pair):
    decoy, twin = (render(item["picture"]).astype(int) for item in decoy_and_twin(pair))
    difference = np.abs(decoy - twin).max(axis=2)
    rows, columns = np.nonzero(difference)
    assert (difference > 32).mean() > 0.001  # one finger covers a little more than this
    assert np.ptp(rows) * np.ptp(columns) < difference.size / 3


@pytest.mark.parametrize("pair", PAIRS)
def test_the_descriptions_differ_in_a_few_words_and_hardly_in_length(pair):
    decoy, twin = (item["description"].split() for item in decoy_and_twin(pair))
    assert 0.8 < SequenceMatcher(None, decoy, twin).ratio() < 1
    assert abs(len(decoy) - len(twin)) <= 2
