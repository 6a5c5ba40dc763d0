import polars as pl
from PIL import Image

from benchproof.report.figures import Figures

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
