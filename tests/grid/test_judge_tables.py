from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest

from benchproof.core.families import are_related
from benchproof.core.results import Unchecked
from benchproof.core.scale import Scale
from benchproof.grid.drawings.table import DrawingTable
from benchproof.grid.judges import panel, probes
from benchproof.grid.judges.analysis import analyse
from benchproof.grid.judges.verdicts import verdicts_from

MODELS = ["acme/small", "best/large", "core/one", "dull/two"]


def rated_by(seed=0, **judges):
    """A 5 x 4 grid; each judge is a function from a drawing's quality and model to its score."""
    random, rows = np.random.default_rng(seed), []
    for model, animal, vehicle, sample in product(MODELS, "abcde", "wxyz", range(2)):
        quality = random.uniform(1.5, 3.5) + model.startswith("best")
        drawing = {"model": model, "animal": animal, "vehicle": vehicle, "sample": sample, "status": "ok"}
        drawing["feat_facing"] = ("left", "right")[sample]
        for judge, rate in judges.items():
            rows.append(drawing | {"judge": judge, "score": rate(quality, model) + random.normal(0, 0.2)})
    return DrawingTable.of(pl.DataFrame(rows), {"animal": "a", "vehicle": "w"})


def entries(**ids):
    return {label: {"model": model} for label, model in ids.items()}


def fair(quality, model):
    return quality


def test_a_planted_favour_is_measured():
    drawings = rated_by(j=lambda quality, model: quality + 0.4 * (model == "acme/small"), k=fair)
    own = panel.preference_table(drawings, entries(j="lab:acme/judge")).filter("own_family").row(named=True)
    assert (own["judge"], own["model"]) == ("j", "acme/small")
    assert own["ci_low"] < 0.4 < own["ci_high"] < 0.55
    assert own["p_adjusted"] < 0.001


@pytest.mark.slow
def test_using_more_of_the_scale_is_no_favour_to_a_good_relative():
    def p(seed):
        drawings = rated_by(seed, j=fair, k=lambda quality, model: 1.5 + 0.7 * quality)
        return panel.preference_table(drawings, entries(j="lab:best/judge")).filter("own_family")["p"].item()

    assert sum(p(seed) < 0.05 for seed in range(20)) <= 3


def test_judges_of_one_family_cannot_check_each_other():
    table = panel.preference_table(rated_by(j=fair, k=fair), entries(j="lab:acme/j", k="lab:acme/k"))
    assert table["own_family"].sum() == 2
    assert table["estimate"].is_null().all()


@pytest.mark.parametrize(
    ("first", "second", "related"),
    [
        ("openrouter:openai/gpt-5.6-luna", "openai/gpt-5.6-terra", True),
        ("openrouter:google/gemma-3:free", "openrouter:google/gemini-3.5-flash", True),
        ("ollama:qwen3:8b", "lab:Qwen/Qwen2.5-VL", True),
        ("llama3:8b", "lab:meta-llama/Llama-4", True),
        ("openrouter:x-ai/grok-4.5", "openrouter:z-ai/glm-5.2", False),
        ("lab:/models/phi-4", "lab:/models/gemma", False),
    ],
)
def test_families(first, second, related):
    assert are_related(first, second, {}) == related


def test_a_family_in_the_config_outranks_the_names():
    gpt, tuned = {"model": "lab:openai/gpt-5"}, {"model": "lab:my-model", "family": "OpenAI"}
    assert are_related("j", "m", {"j": gpt, "m": tuned})
    assert not are_related("j", "m", {"j": gpt | {"family": "a"}, "m": gpt | {"family": "b"}})


def test_a_constant_lead_lowers_agreement_between_judges_but_not_with_oneself():
    drawings = rated_by(j=lambda quality, model: quality + 1, k=fair)
    repeats = drawings.verdicts.filter(judge="j").head(30).with_columns(repeat=1)
    retest, between = panel.agreement_table(drawings, repeats).rows(named=True)
    assert (retest["check"], retest["drawings"], retest["share_equal"], retest["icc"]) == ("retest", 30, 1, 1)
    assert between["mean_difference"] == pytest.approx(1, abs=0.06)
    # Quality has variance 1/3 + 3/16, the judges' means 1/2 and the noise 0.04.
    assert between["icc"] == pytest.approx(0.52 / (0.52 + 0.5 + 0.04), abs=0.06)


def test_ceiling():
    drawings = rated_by(j=lambda quality, model: 9 if model == "best/large" else 1)
    assert panel.ceiling_table(drawings, 5).select("ratings", "at_ceiling", "share").rows() == [
        (160, 40, 0.25)
    ]


def test_a_liking_for_facing_right_shows_although_it_cancels_in_the_mean():
    drawings = rated_by(j=fair)
    was_left = pl.col("facing") == "left"
    mirrored = drawings.verdicts.with_columns(
        score=pl.col("score") + pl.when(was_left).then(0.5).otherwise(-0.5),
        facing=pl.when(pl.col("first_level") != "a").then(pl.lit("right")),
    )
    assert probes.mirror_changes_table(drawings, mirrored, 4)["estimate"].to_list() == pytest.approx([0, 0.5])
    facing = probes.mirror_facing_table(drawings, mirrored)
    assert facing.select("drawings", "flipped", "failed").rows() == [(128, 64, 32)]


def test_known_answers_leave_out_failed_calls():
    twins = pl.DataFrame({"judge": "j", "clean_rating": [5] * 8, "flawed_rating": [3] * 6 + [5, None]})
    assert probes.known_answers_table(twins).drop("^ci_.*$").row(0) == pytest.approx(
        ("j", 7, 6, 1, 0, 1, 12 / 7, 6 / 7, 0.5**6)
    )


def assessed(drawings, **extra):
    tables = {
        "judge_agreement": panel.agreement_table(drawings, drawings.verdicts.clear()),
        "judge_ceiling": panel.ceiling_table(drawings, 5),
        "judge_preferences": panel.preference_table(drawings, entries(j="lab:acme/judge")),
    }
    return list(verdicts_from(tables | extra, 0.05, 0.25, Scale(1, 5)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("judge", "words"),
    [
        (fair, "j does not favour its relative acme/small"),
        (lambda quality, model: quality + 0.4 * (model == "acme/small"), "j favours its relative acme/small"),
        (lambda quality, model: 6 - quality, "j agrees poorly with k"),
        (lambda quality, model: 9, "top score to 160 of 160"),
    ],
)
def test_the_verdict_names_the_fault(judge, words):
    (verdict,) = (each for each in assessed(rated_by(j=judge, k=fair)) if words in each.sentence)
    assert verdict.outcome == ("clean" if judge is fair else "fault")


def test_a_lone_judge_is_not_cleared():
    ceiling, favour = assessed(rated_by(j=fair))
    assert (ceiling.outcome, type(favour)) == ("clean", Unchecked)
    assert "a judge of another family" in favour.takes


def test_a_judge_too_noisy_to_show_a_favour_is_not_cleared_of_one():
    table = {"judge": "j", "model": "m", "own_family": True, "drawings": 40, "p": 0.6, "p_adjusted": 0.6}
    noisy = pl.DataFrame(table | {"estimate": 0.05, "ci_low": -0.35, "ci_high": 0.45})
    favour = assessed(rated_by(j=fair), judge_preferences=noisy)[-1]
    # To halve the interval, with 80% power, takes 4 * (1 + 0.84 / 1.96) ** 2 times the drawings.
    assert (favour.outcome, favour.estimate.high) == ("open", 0.45)
    assert "290 more drawings" in favour.next_step


def test_faults_that_the_extra_calls_show():
    drawings = rated_by(j=fair)
    mirrored = drawings.verdicts.with_columns(score=pl.col("score") - 0.5)
    twins = pl.DataFrame({"judge": "j", "clean_rating": [5] * 12, "flawed_rating": [4] * 2 + [5] * 10})
    *_, changed, unflipped, blind = assessed(
        drawings,
        mirror_changes=probes.mirror_changes_table(drawings, mirrored, 4),
        mirror_facing=probes.mirror_facing_table(drawings, mirrored),
        known_answers=probes.known_answers_table(twins),
    )
    assert "by 0.50 points" in changed.sentence
    assert "0 of 160 mirror images" in unflipped.sentence
    assert "2 of 12 pairs" in blind.sentence
    assert {changed.outcome, unflipped.outcome, blind.outcome} == {"fault"}


def analysed(**statuses):
    """Each judge has one status for all of eight drawings."""
    design = product("mn", "ab", "xy", statuses)
    scores = pl.DataFrame(list(design), ["model", "animal", "vehicle", "judge"], orient="row").with_columns(
        sample=1, score=3.0, status=pl.col("judge").replace(statuses)
    )
    return analyse({"scores": scores}, {"animal": "a", "vehicle": "x"}, [], (1, 5), 0.05, 0.25)


@pytest.mark.parametrize(
    ("status", "takes"),
    [("judge_no_json", "8 drawings (8 no json)"), ("judge_over_budget", "8 drawings (8 over budget)")],
)
@pytest.mark.parametrize("others", [{}, {"able": "ok"}])
def test_a_judge_with_no_readable_rating_is_not_checked_and_told_what_it_would_take(status, takes, others):
    result = analysed(mute=status, **others)
    (unchecked,) = result.unchecked
    assert unchecked.subject == "mute"
    assert takes in unchecked.takes
    assert result.next_step.startswith("Replace the judge mute") == (status == "judge_no_json")
    assert {verdict.subject for verdict in result.verdicts} == others.keys()


def test_a_judge_is_not_blamed_for_drawings_that_were_never_made():
    assert analysed(idle="no_svg").unchecked == []


def test_a_verdicts_count_stands_in_the_table_that_it_links_to():
    result = analysed(j="ok")
    (verdict,), (table,) = result.verdicts, result.exhibits
    assert verdict.evidence == [table.name]
    assert "0 of 8" in verdict.sentence
    assert "0 of 8" in table.rows[0]


@pytest.mark.parametrize(
    ("judge", "kept", "step"),
    [
        (lambda quality, model: quality + 0.5, 160, "more drawings would not change"),
        (lambda quality, model: quality + np.sin(99 * quality), 12, "Raise grid.samples"),
    ],
    ids=["a constant gap", "noise"],
)
def test_more_drawings_are_asked_for_only_where_they_could_settle_an_agreement(judge, kept, step):
    drawings = rated_by(j=judge, k=fair)
    few = replace(drawings, verdicts=drawings.verdicts.head(2 * kept))
    table = panel.agreement_table(few, few.verdicts.clear())
    (verdict,) = verdicts_from({"judge_agreement": table}, 0.05, 0.25, Scale(1, 5))
    assert verdict.outcome == "open"
    assert step in verdict.next_step


@pytest.mark.parametrize(("second", "is_compared"), [("lab:j", False), ("lab:k", True)])
def test_one_judge_under_two_names_does_not_agree_with_itself(second, is_compared):
    design = product("mn", "abcd", "wxyz", ["one", "two"])
    scores = pl.DataFrame(list(design), ["model", "animal", "vehicle", "judge"], orient="row")
    scores = scores.with_columns(sample=1, status=pl.lit("ok"), score=1.0 + pl.int_range(pl.len()) // 2 % 5)
    entries = [{"label": "one", "model": "lab:j"}, {"label": "two", "model": second}]
    result = analyse({"scores": scores}, {"animal": "a", "vehicle": "x"}, entries, (1, 5), 0.05, 0.25)
    assert bool(result.tables["judge_agreement"].height) == is_compared
    assert any("under a second name" in limit for limit in result.limits) != is_compared
