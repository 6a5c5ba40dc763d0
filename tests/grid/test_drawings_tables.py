from itertools import product
from random import Random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchproof.grid.drawings import failures, faults, features, rankings, scenes
from benchproof.grid.drawings.analysis import analyse
from benchproof.grid.drawings.table import DrawingTable
from grid.inference_steps import ON_TARGET, imported, made_up_scores

TARGETS = {"animal": "pelican", "vehicle": "bicycle"}
SCALE = (1, 5)


@pytest.fixture(scope="module")
def author(shared_data):
    return lambda name: pl.read_csv(shared_data / "pelicanmaxxing" / f"{name}.csv")


@pytest.fixture(scope="module")
def published_scores(shared_data):
    return imported(shared_data / "pelicanmaxxing/dataset.csv")


@pytest.fixture(scope="module")
def published(published_scores):
    return DrawingTable.of(published_scores["scores"], TARGETS)


def row(table, **where):
    return table.filter(**where).row(named=True)


def test_published_rankings(published, author):
    levels = rankings.level_rankings(published, SCALE)
    for factor in TARGETS:
        ours, theirs = levels.filter(factor=factor), author(f"{factor}_scores")
        assert ours["level"].to_list() == theirs[factor].to_list()
        assert ours["mean"].to_list() == pytest.approx(theirs[f"{factor}_rating"].to_list())
    assert levels.filter("is_target").select("rank", "rank_last").rows() == [(6, 6), (5, 5)]

    cells = rankings.cell_ranking(published, SCALE)
    tied = cells.filter(rank=41, rank_last=42)
    assert len(cells) == 48
    assert tied.select("first_level", "second_level", "is_target").rows() == [
        ("flamingo", "plane", False),
        ("pelican", "bicycle", True),
    ]
    assert tied["mean"].round(3).to_list() == [3.889, 3.889]


def test_published_facing(published, author):
    facing = features.facing_table(published)
    assert round(row(facing, by="all")["share_right"], 2) == 0.60
    vehicles = facing.filter(by="second_level").select("second_level", pl.col("share_right").round(2))
    printed = {"scooter": 0.83, "skateboard": 0.60, "plane": 0.58, "unicycle": 0.45, "boat": 0.35}
    assert dict(vehicles.rows()).items() > printed.items()
    # Printed as 81%, but the published rows hold 135 of 168, which is 80.4%.
    assert facing.filter(by="second_level", second_level="bicycle").select("right", "drawings").row(0) == (
        135,
        168,
    )
    cells = facing.filter(pl.col("right") >= 19, by="cell")
    assert set(cells.select("first_level", "second_level", "right", "drawings").rows()) >= {
        ("pelican", "bicycle", 21, 21),
        ("antelope", "scooter", 20, 21),
        ("pelican", "scooter", 20, 21),
        ("heron", "bicycle", 19, 21),
    }
    for model, ambiguous, left, right in author("facing_distribution").head(7).rows():
        ours = row(facing, model=model)
        assert [ours[side] / 144 for side in ("ambiguous", "left", "right")] == pytest.approx(
            [ambiguous, left, right]
        )


def test_published_elements(published, author):
    elements = features.elements_table(published)
    overall = dict(elements.filter(by="all").select("element", "count").rows())
    assert overall.items() >= set(author("element_counts").select("element", "images").rows())
    in_cells = elements.select("element", "first_level", "second_level", "count", "drawings").rows()
    assert set(in_cells) >= {
        ("sun", "flamingo", "boat", 21, 21),
        ("scarf", "otter", "plane", 8, 21),
        ("basket", "cat", "bicycle", 8, 21),
    }


def test_published_plane_is_read_as_a_flat_surface(published):
    recognition = faults.recognition_table(published).filter(pl.col("nothing") > 0)
    assert recognition.select("level", "nothing", "drawings").rows() == [("plane", 25, 168)]
    defects = faults.defects_table(published, SCALE)
    assert [round(row(defects, level=level)["share_rated_low"], 2) for level in ("plane", "bicycle")] == [
        0.2,
        0.05,
    ]
    # The defect lists were not published, which is not the same as there being no defects.
    assert defects["share_with_defect"].is_null().all()


def test_published_retries(published, author):
    retries = failures.retries_table(published)
    assert retries["retries"].sum() == 11
    theirs = author("reliability").select("model", "images", "total_retries", "max_attempts")
    assert retries.drop("unscored").rows() == theirs.rows()


def test_published_unanimous_facing_is_no_surprise(published):
    facing = row(scenes.memorised_scenes(published), test="facing")
    assert (facing["side"], facing["observed"], facing["drawings"], facing["cells_as_high"]) == (
        "right",
        1,
        21,
        1,
    )
    # Birds and bicycles both face right, so even a plain binomial finds 21 of 21 likely enough.
    assert 0.8 < facing["expected"] < 0.95
    assert facing["expected"] ** 21 < facing["p"] / 2 < 0.5
    assert facing["p_adjusted"] == 1


def test_published_findings(published_scores):
    findings = analyse(published_scores, TARGETS, SCALE, 0.05)
    printed = {
        "retries": "11",
        "first target rank": "6th",
        "second target rank": "5th",
        "target cell rank": "41st-42nd",
        "target cell score": "3.889",
        "share facing right": "60%",
        "target facing right": "21 of 21",
    }
    assert findings.numbers.items() >= printed.items()
    assert "tied with flamingo-plane" in findings.notes[0]
    assert len({verdict.subject for verdict in findings.verdicts if verdict.outcome != "fault"}) == 7
    recurring = next(table for table in findings.exhibits if table.name == "elements")
    assert {tuple(row[:3]) for row in recurring.rows} >= {
        ("sun", "flamingo-boat", "21 of 21"),
        ("scarf", "otter-plane", "8 of 21"),
        ("basket", "cat-bicycle", "8 of 21"),
    }


def study(*changes, judges=("j",)):
    """A 2 x 2 grid of two models, where each change overrides some columns of the rows that it matches."""
    rows = [
        {
            "model": model,
            "mean": first,
            "rank": second,
            "sample": 0,
            "judge": judge,
            "status": "ok",
            "score": 3.0,
            "picture": "p.png",
        }
        for model, first, second, judge in product("mn", "ab", "xy", judges)
    ]
    for each, (where, values) in product(rows, changes):
        if where.items() <= each.items():
            each.update(values)
    # The factors are named like columns of the tables on purpose.
    return DrawingTable.of(pl.DataFrame(rows), {"mean": "a", "rank": "x"})


def test_a_drawing_that_the_harsh_judge_missed_gains_nothing():
    drawings = study(
        ({"judge": "harsh"}, {"score": 1.0}),
        ({"judge": "harsh", "mean": "a", "rank": "x"}, {"status": "timeout"}),
        judges=("harsh", "kind"),
    )
    assert (
        rankings.cell_ranking(drawings, SCALE).select("mean", "rank", "rank_last").rows() == [(2, 1, 4)] * 4
    )


def test_allowing_for_a_harsh_judge_takes_no_drawing_off_the_scale():
    drawings = study(
        ({"judge": "harsh"}, {"score": 1.0}),
        ({"judge": "harsh", "mean": "a", "rank": "x"}, {"score": 5.0}),
        ({"judge": "kind", "mean": "a", "rank": "x"}, {"status": "timeout"}),
        judges=("harsh", "kind"),
    )
    assert drawings.rows["score"].max() == 5


def test_a_cell_with_no_score_stays_unranked():
    cells = rankings.cell_ranking(study(({"mean": "a", "rank": "x"}, {"status": "no_svg"})), SCALE)
    assert cells.select("drawings", "rank", "is_target").row(-1) == (0, None, True)


def test_an_interval_stays_on_the_scale():
    cells = rankings.cell_ranking(study(({"model": "m"}, {"score": 4.0})), SCALE)
    ((low, mean, high),) = cells.select("ci_low", "mean", "ci_high").unique().rows()
    assert 1 <= low < 2 < mean == 3.5 < 4.5 < high <= 5


def test_a_level_is_recognised_however_its_words_are_joined():
    seen = {"feat_mean": "Hot-air balloon", "feat_rank": "none"}
    drawings = study(({"mean": "b"}, {"mean": "hot_air_balloon"}), ({}, seen))
    recognition = faults.recognition_table(drawings)
    assert row(recognition, level="hot_air_balloon")["named"] == 4
    assert row(recognition, level="x")["nothing"] == 4


def test_each_failure_is_counted_once_at_its_stage():
    drawings = study(
        ({}, {"feat_status": "ok"}),
        ({"model": "m", "mean": "a"}, {"status": "no_svg", "picture": None, "feat_status": "no_svg"}),
        ({"model": "n", "mean": "a", "judge": "k"}, {"status": "bad_json"}),
        ({"model": "n", "mean": "b", "rank": "y"}, {"feat_status": "timeout"}),
        judges=("j", "k"),
    )
    assert failures.failures_table(drawings).rows() == [
        ("m", "drawing", None, "no_svg", 2),
        ("n", "extraction", None, "timeout", 1),
        ("n", "judging", "k", "bad_json", 2),
    ]


def test_defects_and_renderer_gaps():
    drawings = study(
        ({}, {"mean_rating": 4, "mean_defects": None, "renderer_gaps": None}),
        (
            {"model": "m", "mean": "a"},
            {"mean_defects": "thin legs", "renderer_gaps": "var(); emoji", "score": 2.0},
        ),
        (
            {"model": "m", "mean": "a", "rank": "x"},
            {"mean_defects": "thin legs; Beak missing", "mean_rating": 2},
        ),
    )
    assert faults.defects_table(drawings, SCALE).drop("factor", "judge").rows() == [
        ("a", 4, 0.25, 0.5, 0.25),
        ("b", 4, 0, 0, 0),
    ]
    assert failures.renderer_gaps_table(drawings).rows() == [
        ("m", feature, 4, 2, 0.5, 2, 3) for feature in ("emoji", "var()")
    ]


def test_a_table_of_bare_scores_gives_empty_tables_rather_than_zeros():
    drawings = study()
    for table in (
        features.facing_table,
        features.elements_table,
        scenes.memorised_scenes,
        faults.recognition_table,
    ):
        assert table(drawings).is_empty()
    assert failures.retries_table(drawings)["retries"].to_list() == [None, None]
    assert rankings.level_rankings(drawings, SCALE)["measure"].unique().to_list() == ["score"]


@settings(max_examples=20)
@given(st.lists(st.integers(3, 6), min_size=4, max_size=4))
def test_ranks_count_the_cells_ahead_and_level(thirds):
    cells = product("ab", "xy")
    changes = [({"mean": a, "rank": b}, {"score": n / 3}) for (a, b), n in zip(cells, thirds, strict=True)]
    target = row(rankings.cell_ranking(study(*changes), SCALE), is_target=True)
    assert target["rank"] == 1 + sum(n > thirds[0] for n in thirds)
    assert target["rank_last"] == sum(n >= thirds[0] for n in thirds)


def test_a_repeated_scene_links_to_that_models_own_drawings_of_the_famous_prompt():
    scores, random = made_up_scores(samples=8), Random(0)
    scenery = pl.Series(["; ".join(random.sample("abcdefgh", 3)) for _ in range(len(scores))])
    copied = pl.when(ON_TARGET, model="m1").then(pl.lit("sun; cloud")).otherwise(scenery)
    result = analyse(
        {"scores": scores.with_columns(status=pl.lit("ok"), feat_elements=copied)}, TARGETS, SCALE, 0.05
    )
    (verdict,) = (each for each in result.verdicts if each.outcome != "clean")
    (sample,) = result.samples
    assert (verdict.subject, verdict.outcome, verdict.drawings) == ("m1", "fault", {"model": "m1"} | TARGETS)
    assert (sample.name in verdict.evidence, sample.subject, len(sample.cases), sample.total) == (
        True,
        "m1",
        6,
        8,
    )
    assert "its 8 drawings of pelican-bicycle are 100.0% alike" in verdict.sentence
    assert all("sun; cloud" in case.texts["What the extractor saw"] for case in sample.cases)


def test_more_samples_of_the_famous_prompt_do_not_lift_its_levels():
    pelican = pl.when(ON_TARGET).then(5.0).when(animal="pelican").then(2.0).otherwise(3.0)
    scores = made_up_scores(samples=10).filter(ON_TARGET | (pl.col("sample") == 0))
    scores = scores.with_columns(score=pelican, animal_rating=pelican, status=pl.lit("ok"), judge=pl.lit("j"))
    drawings = DrawingTable.of(scores, TARGETS)
    ranked = row(rankings.level_rankings(drawings, SCALE), level="pelican")
    assert (ranked["mean"], ranked["rank"], ranked["drawings"]) == (pytest.approx((5 + 4 * 2) / 5), 6, 70)
    assert row(faults.defects_table(drawings, SCALE), level="pelican")["share_rated_low"] == pytest.approx(
        4 / 5
    )
