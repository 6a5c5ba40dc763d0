"""Famous items and their twins through `benchproof.audit`."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from twin_studies import outcomes

import benchproof
from benchproof.core.errors import StudyError
from support.study import words_of

FAMOUS, FIRST = pl.col("famous"), pl.col("model") == "m0"


def benchmark(task="sums", families=400, boost=0.0, easier=0.0, models=8, seed=0):
    """Each family is an original and one twin. Only m0 has `boost`, in logits."""
    rng = np.random.default_rng(seed)
    model, family, twin = np.indices((models, families, 2)).reshape(3, -1)
    logit = np.linspace(-0.5, 1, models)[model] + rng.normal(0, 0.7, families)[family]
    logit += (twin == 0) * (np.broadcast_to(easier, families)[family] + boost * (model == 0))
    table = pl.DataFrame({"model": model, "family": family, "item": 2 * family + twin, "famous": twin == 0})
    return table.with_columns(
        model=pl.format("m{}", "model"), task=pl.lit(task), score=1.0 * rng.binomial(1, expit(logit))
    )


def audited(*tables, **options):
    """With only the verdicts on the famous wording."""
    result = benchproof.audit(pl.concat(tables, how="diagonal_relaxed"), **options)
    result.verdicts = [each for each in result.verdicts if "famous wording" in each.question]
    return result


def gap_in(table):
    return table.filter(FIRST, FAMOUS)["score"].mean() - table.filter(FIRST, ~FAMOUS)["score"].mean()


@pytest.mark.parametrize("item", [pl.col("item"), pl.col("item") % 2, pl.col("family")])
def test_a_table_names_its_families_however_it_numbers_its_items(item):
    table = benchmark(boost=2).with_columns(item=item)
    result = audited(table)
    assert outcomes(result)["m0"] == "fault"
    assert result.tables["grid/twins"]["gap"][0] == pytest.approx(gap_in(table))
    assert "not used" not in words_of(result)


def test_a_table_with_a_column_for_each_model_names_its_families_too():
    table = benchmark(boost=2)
    assert outcomes(audited(table.pivot("model", values="score"))) == outcomes(audited(table)) != {}


def test_a_table_names_its_control_families():
    controls = benchmark(models=1, seed=1).with_columns(
        pl.col("family", "item") + 1000, control_for=pl.when(FAMOUS).then(pl.lit("all")), famous=False
    )
    assert outcomes(audited(benchmark(models=1, boost=2), controls)) == {"m0": "fault"}


def test_a_family_with_no_famous_column_may_be_the_models_and_is_not_used():
    result = audited(benchmark(families=20).drop("famous").with_columns(family=pl.lit("llama")))
    assert "Columns not used: family." in words_of(result)
    assert "grid/twins" not in result.tables


def test_a_famous_that_is_neither_true_nor_false_is_refused():
    with pytest.raises(StudyError, match="famous is 'very'"):
        audited(benchmark(families=20).with_columns(famous=pl.lit("very")))
