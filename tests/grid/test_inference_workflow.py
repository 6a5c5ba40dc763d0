"""The rules from a table of scores to the verdicts, run by Snakemake itself."""

import hashlib
from collections import Counter

import pytest
import yaml

from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.runtime.config import validate
from grid.inference_steps import TARGETS, made_up_scores
from support.study import ROOT

FACTORS = [{"name": name, "target": target} for name, target in TARGETS.items()]


def test_the_control_study_finds_the_planted_model_and_clears_the_others(control):
    for topic, faults in [("grid", 2), ("grid_drawings", 1)]:
        found = Result.load(control.results / f"findings/{topic}.json").verdicts
        assert [each.outcome for each in found if each.subject == "tuned"] == ["fault"] * faults
        others = [each for each in found if each.subject != "tuned"]
        assert {(each.subject, each.outcome) for each in others} == {
            (model, "clean") for model in ("alder", "birch", "cedar")
        }
    drawn = Counter((row["first_level"], row["second_level"]) for row in control.table("grid/drawings.csv"))
    assert (drawn.pop(("pelican", "bicycle")), set(drawn.values())) == (4 * 10, {4 * 3})
    assert not (control.results / "grid/simulation.csv").exists()


def test_the_published_config_pins_the_authors_file(shared_data):
    grid = yaml.safe_load((ROOT / "config/published.yaml").read_text())["grid"]
    data = (shared_data / "pelicanmaxxing/dataset.csv").read_bytes()
    assert grid["scores_sha256"] == hashlib.sha256(data).hexdigest()


def test_a_new_budget_or_audit_does_not_rerun_the_regression(study):
    made_up_scores(3, 3, 3).write_csv(study.folder / "mine.csv")
    config = {"grid": {"scores": "mine.csv", "factors": FACTORS}}
    assert study.run(config, "grid/planner.csv").jobs["analyse_scores"] == 1
    assert len(study.table("grid/effects.csv")) == 3 * 3 * 2
    config = {
        "grid": config["grid"],
        "budget_usd": 5,
        "director": {"answers": "a.csv"},
    }
    (study.folder / "a.csv").write_text("model,item,answer\n")
    assert study.run(config, "grid/planner.csv").jobs == {}


@pytest.mark.exhaustive
def test_the_simulation_is_a_target_that_needs_no_scores_and_says_it_is_simulated(study):
    (study.folder / "unread.csv").touch()
    config = {"grid": {"scores": "unread.csv", "factors": FACTORS, "simulated_studies": 10}}
    assert study.run(config, "simulate").jobs == {"simulate": 1}
    rows = study.table("grid/simulation.csv")
    assert max(int(row["studies"]) for row in rows) == 10
    assert {row["simulated"] for row in rows} == {"true"}


def test_a_grid_too_large_to_analyse_is_refused_before_it_is_drawn():
    factors = [factor | {"levels": [factor["target"], *range(149)]} for factor in FACTORS]
    grid = {"prompt": "{animal} on {vehicle}", "factors": factors, "samples": 1}
    with pytest.raises(StudyError, match="too large to analyse"):
        validate({"grid": grid | {"models": ["simulated:alder"], "judges": ["simulated:steady"]}})
