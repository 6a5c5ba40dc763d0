from itertools import combinations, product
from random import Random

import polars as pl
import pytest
from matplotlib.figure import Figure
from PIL import Image

from benchproof.files.tables import table_of
from benchproof.grid.drawings import analysis as of_drawings
from benchproof.grid.drawings.contact_sheets import draw_contact_sheets
from benchproof.grid.drawings.figures import plot_drawings
from benchproof.grid.judges import analysis as of_judges
from benchproof.grid.judges.figures import plot_judges
from benchproof.report import figures

TARGETS = {"animal": "pelican", "vehicle": "007"}
STYLE = {"width_in": 3.3, "font": "DejaVu Sans", "font_size": 8, "labels": {}}
LONG = "a name with $\\dollars$ that goes on for far too long, number "


@pytest.fixture
def drawn(monkeypatch):
    """The figures that get saved, by name. One format is enough to lay them out."""
    saved, save = {}, Figure.savefig

    def keep(figure, path, **options):
        saved[path.stem] = figure
        save(figure, path, **options | {"dpi": figure.dpi})

    monkeypatch.setattr(figures, "METADATA", {"png": {}})
    monkeypatch.setattr(Figure, "savefig", keep)
    return saved


def run_steps(folder, animals, vehicles, values, judges="j"):
    design = product("mn", ["pelican", *animals], ["007", *vehicles], [1, 2], judges)
    rows = [
        dict(zip(["model", *TARGETS, "sample", "judge"], each, strict=True)) | values() for each in design
    ]
    scores = {"scores": table_of("grid/scores", rows, first="animal", second="vehicle")}
    described = of_drawings.analyse(scores, TARGETS, [1, 5], 0.05)
    plot_drawings(
        described.tables, figures.Figures(folder / "drawings", STYLE), folder / "drawings.csv", TARGETS
    )
    assessed = of_judges.analyse(scores, TARGETS, [], (1, 5), 0.05, 0.25)
    plot_judges(assessed.tables, figures.Figures(folder / "judges", STYLE))
    return described


def shown_texts(figure):
    for axes in figure.axes:
        yield from axes.texts
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
            yield from (axis.label, *(label for place, label in ticks if low <= place <= high))


def assert_legible(figure):
    boxes = [(t.get_text(), t.get_window_extent().padded(-1)) for t in shown_texts(figure) if t.get_text()]
    assert len(boxes) > 3
    assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)] == []


@pytest.mark.parametrize(
    ("animals", "vehicles"),
    [([LONG + "1", LONG + "2"], [LONG + "3"]), ([f"a{n}" for n in range(24)], [f"v{n}" for n in range(24)])],
    ids=["long names", "large grid"],
)
def test_no_text_overlaps_at_column_width(tmp_path, drawn, animals, vehicles):
    random = Random(0)
    Image.new("RGB", (64, 48), "green").save(tmp_path / "p.png")
    picture = "p.png" if len(animals) < 5 else None

    def values():
        seen = {
            "feat_facing": random.choice(["left", "right"]),
            "feat_elements": random.choice(["sun", LONG]),
        }
        return seen | {"status": "ok", "score": random.uniform(1, 5), "picture": picture}

    run_steps(tmp_path, animals, vehicles, values, judges=["j", LONG])
    assert drawn.keys() == {
        *("rankings", "cell_ranking", "heat_map", "facing", "top_elements"),
        *("judge_agreement", "judge_ceiling"),
        *(("sheet_m", "sheet_n") if picture else ()),
    }
    for figure in drawn.values():
        assert_legible(figure)


def test_bare_scores_give_only_the_figures_of_scores(tmp_path, drawn):
    run_steps(tmp_path, ["cat"], [], lambda: {"status": "ok", "score": 3})
    assert drawn.keys() == {"rankings", "cell_ranking", "heat_map", "judge_ceiling"}
    ranks = [label.get_text() for label in drawn["cell_ranking"].axes[0].get_yticklabels()]
    assert ranks == ["cat, 007 (=1)", "pelican, 007 (=1)"]


def test_no_scores_give_no_figures_and_no_claims(tmp_path, drawn):
    findings = run_steps(tmp_path, ["cat"], ["boat"], lambda: {"status": "over_budget"})
    assert drawn == {}
    assert findings.verdicts == []
    assert findings.numbers == {"drawings": "16", "drawings unscored": "16"}


@pytest.mark.parametrize(("cells", "samples", "pages"), [(5, 1, 1), (3, 8, 1), (12, 3, 2)])
def test_each_score_stands_under_its_own_picture(tmp_path, drawn, cells, samples, pages):
    rows = []
    for number, (cell, sample) in enumerate(product(range(cells), range(samples))):
        Image.new("RGB", (8, 8), (number, 0, 0)).save(tmp_path / f"{number}.png")
        levels = {"first_level": f"a{cell}", "second_level": "b", "is_target": cell == 0}
        result = {"score": number, "picture": f"{number}.png"} if number else {"score": None, "picture": None}
        rows.append({"model": "m", "sample": sample, "status": "ok"} | levels | result)
    draw_contact_sheets(figures.Figures(tmp_path / "sheets", STYLE), pl.DataFrame(rows), tmp_path)

    reds = {}
    for figure in drawn.values():
        mosaic = figure.axes[0].images[0].get_array()
        for text in figure.axes[0].texts:
            x, y = map(int, text.get_position())
            if text.get_verticalalignment() == "top":
                reds[text.get_text()] = mosaic[y - 30, x, 0]
    assert len(drawn) == pages
    assert reds == {"n/a": 255} | {f"{number:.2f}": number for number in range(1, len(rows))}


@pytest.mark.parametrize("vehicles", [3, 9])
def test_a_sheet_keeps_the_grids_rows_and_columns(tmp_path, drawn, vehicles):
    """One cell is missing, and the target has a further sample. Nine columns take two bands."""
    Image.new("RGB", (8, 8)).save(tmp_path / "p.png")
    cells = [(0, 0), *(cell for cell in product(range(3), range(vehicles)) if cell != (1, 1))]
    rows = [
        {"model": "m", "sample": min(number, 1), "status": "ok", "picture": "p.png", "is_target": number < 2}
        | {"first_level": f"a{a}", "second_level": f"v{v}", "score": a + v / 10 if number != 1 else 9}
        for number, (a, v) in enumerate(cells)
    ]
    draw_contact_sheets(figures.Figures(tmp_path / "sheets", STYLE), pl.DataFrame(rows), tmp_path)
    places = {text.get_text(): text.get_position() for text in drawn["sheet_m"].axes[0].texts}
    for a, v in cells:
        assert places[f"{a}.{v}0"] == (places[f"0.{v}0"][0], places[f"{a}.{v // 5 * 5}0"][1])
    assert len(set(places.values())) == len(places)
    assert places["9.00"][1] == max(y for _, y in places.values())
    assert_legible(drawn["sheet_m"])
