import polars as pl
import pytest
from matplotlib import font_manager
from PIL import Image

from benchproof.report.figures import Figures
from benchproof.report.fonts import covering

STYLE = {"width_in": 3.3, "font": "DejaVu Sans", "font_size": 8, "labels": {"a": "lab:maker/model-5-mini"}}


def draw(folder):
    with Figures(folder, STYLE).draw("plot", "<b>Modèle</b>", pl.DataFrame({"x": [1]}), 2) as figure:
        figure.subplots().set_title(r"$\unknown$")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("plot.*")}


def test_a_figure_has_its_width_its_fonts_and_the_same_bytes_each_time(tmp_path):
    first, second = (draw(tmp_path / name) for name in "ab")
    assert first == second
    assert Image.open(tmp_path / "a/plot.png").size == (660, 400)
    assert b"/FontFile2" in first["plot.pdf"]
    assert first["plot.csv"] == b"x\n1\n"
    assert first["captions/plot.html"] == b"<p>&lt;b&gt;Mod&#232;le&lt;/b&gt;</p>"


def test_a_name_takes_its_label_and_breaks_between_its_parts(tmp_path):
    assert Figures(tmp_path, STYLE).label("a", share=0.25) == "lab:maker/\nmodel-5-mini"


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_a_chinese_name_is_drawn_in_a_font_that_has_it(tmp_path):
    if not covering("通义", ["DejaVu Sans"])[1]:
        pytest.skip("no Chinese font is installed")
    with Figures(tmp_path, STYLE).draw("plot", "Names.", pl.DataFrame({"x": [1]}), 2) as figure:
        figure.subplots().set_yticks([0, 1], ["通义", "千问"])
    assert "<text" not in (tmp_path / "plot.svg").read_text()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Glyph")
def test_without_such_a_font_the_svg_leaves_the_letters_to_the_browser(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with Figures(tmp_path, STYLE).draw("plot", "Names.", pl.DataFrame({"x": [1]}), 2) as figure:
        figure.subplots().set_title("通义")
    assert "通义</text>" in (tmp_path / "plot.svg").read_text()
