"""A column for each model among other columns. Its cells may be scores or answers."""

import polars as pl
import pytest

import benchproof
from benchproof.core.errors import StudyError

ITEMS, RIGHT = range(40), {"x": 30, "y": 20}
SHARES = {"x": 0.75, "y": 0.5}


def table_of(classes, cell, key="target"):
    """`cell` makes a model's cell from the item's class and whether the model is right."""
    models = {model: [str(cell(n % classes, n < right)) for n in ITEMS] for model, right in RIGHT.items()}
    return pl.DataFrame({"id": ITEMS, key: [str(n % classes) for n in ITEMS], **models})


def graded(_, is_right):
    return int(is_right)


def answered(right, is_right):
    return right if is_right else int(not right)


def with_last(table, column, cell):
    return table.with_columns(table[column].clone().scatter(39, cell))


def scores_in(table, **options):
    return dict(benchproof.audit(table, **options).tables["scores/leaderboard"]["model", "score"].rows())


@pytest.mark.parametrize("key", ["target", "Gold"])
@pytest.mark.parametrize(("cell", "score"), [("0", 30 / 40), ("0.5", 30.5 / 40), ("N/A", 30 / 39)])
def test_zeros_and_ones_beside_other_numbers_are_scores(key, cell, score):
    assert scores_in(with_last(table_of(10, graded, key), "x", cell)) == pytest.approx(SHARES | {"x": score})


@pytest.mark.parametrize("floats", [[], ["target"], ["x"]])
def test_classes_are_answers_however_they_are_written(floats):
    assert scores_in(table_of(4, answered).with_columns(pl.col(floats).cast(pl.Float64))) == SHARES


@pytest.mark.parametrize(
    "table",
    [
        table_of(2, answered),
        table_of(2, graded),
        with_last(table_of(2, answered), "target", "-1"),
        table_of(2, answered).with_columns(pl.col("target") == "1"),
        table_of(3, lambda right, _: min(right, 1)),  # No model gives the third class.
        table_of(10, lambda _, is_right: 5 if is_right else 2),
    ],
)
def test_cells_that_could_be_either_need_a_choice(table):
    with pytest.raises(StudyError, match=r"--columns answer=x\+y, or --columns score=x\+y"):
        benchproof.audit(table)


@pytest.mark.parametrize("key", ["label", "gold", "answer", "Class"])
@pytest.mark.parametrize("classes", [2, 4])
def test_classes_beside_a_key_under_another_heading_are_not_averaged(key, classes):
    table = table_of(classes, answered, key)
    with pytest.raises(StudyError, match=rf"--columns target={key},answer=x\+y"):
        benchproof.audit(table)
    assert scores_in(table, columns={"target": key, "answer": "x+y"}) == SHARES


@pytest.mark.parametrize("heading", ["is_hard", "Has image", "num_correct", "fold", "Avg", "Verified"])
def test_a_column_about_the_items_is_no_model(heading):
    table = table_of(10, graded).with_columns((pl.col("id") % 2).alias(heading))
    assert scores_in(table) == SHARES


def test_a_column_on_another_scale_is_not_ranked_first():
    table = table_of(10, graded).drop("target").with_columns(bucket=pl.col("id") % 3)
    with pytest.raises(StudyError, match="y runs from 0 to 1, and bucket does not"):
        benchproof.audit(table)
    assert scores_in(table, columns={"score": "x+y"}) == SHARES


def test_one_models_options_are_not_models():
    table = pl.DataFrame({"id": ITEMS, "A": ITEMS, "B": ITEMS, "gold": "A", "prediction": "A"})
    with pytest.raises(StudyError, match="--columns target=gold"):
        benchproof.audit(table)


def test_a_key_may_be_written_as_numpy_saves_it():
    table = table_of(4, answered)
    assert (
        scores_in(table.with_columns(target=pl.Series(f"{int(n):.18e}" for n in table["target"]))) == SHARES
    )


@pytest.mark.parametrize("cell", [graded, answered])
def test_a_total_that_sums_the_key_too_is_no_item(cell):
    table = table_of(10, cell).cast(pl.String)
    total = pl.DataFrame([["Total", "180", "30", "20"]], table.columns, orient="row")
    assert scores_in(pl.concat([table, total])) == SHARES


@pytest.mark.parametrize(
    "other", [table_of(4, answered, "gold"), pl.DataFrame({"prompt": [*"ppqq"], "variant": [*"vwvw"]})]
)
def test_a_table_that_is_not_understood_is_named_and_does_not_stop_its_folder(tmp_path, other):
    table_of(10, graded).write_csv(tmp_path / "scores.csv")
    other.write_csv(tmp_path / "other.csv")
    assert scores_in(tmp_path) == SHARES
    assert "other.csv" in " ".join(benchproof.audit(tmp_path).notes)


def test_the_tables_own_grades_outrank_its_answers():
    said = pl.format("Option {}", "target")
    assert scores_in(table_of(4, graded).with_columns(target=said, x_answer=said, y_answer=said)) == SHARES
    sure = table_of(4, answered).with_columns(x_score=0.6, y_score=0.9)
    assert scores_in(sure) == SHARES


def test_a_model_that_ends_its_letters_with_a_stop_is_ranked():
    letters = pl.col("target", "x", "y").replace({"0": "A", "1": "B", "2": "C", "3": "D"})
    table = table_of(4, answered).with_columns(letters).with_columns(z=pl.col("x") + ".")
    assert scores_in(table) == SHARES | {"z": SHARES["x"]}


def test_a_model_named_like_a_measurement_is_not_dropped():
    table = table_of(10, graded).drop("target").with_columns(timed_out=(pl.col("id") == 0).cast(int))
    assert scores_in(table) == SHARES
    with pytest.raises(StudyError, match=r"--columns score=x\+y\+Seed-OSS,"):
        benchproof.audit(table.with_columns(pl.col("x").alias("Seed-OSS")))


def test_a_models_name_may_end_in_a_plus():
    table = table_of(10, graded).rename({"x": "x+"})
    assert scores_in(table, columns={"score": "x++y"}) == {"x+": 0.75, "y": 0.5}
