"""The checks that cost calls, through Snakemake and a server."""

from collections import Counter
from io import BytesIO
from itertools import product
from random import Random

import pytest
from PIL import Image, ImageOps

from benchproof.core.errors import StudyError
from benchproof.core.results import Result
from benchproof.grid.judges.ask import mirror, subsample
from benchproof.replies.reading import READING_ATTEMPTS
from benchproof.runtime.config import validate
from benchproof.svg.renderer import Renderer
from support.server import plausible
from support.study import small_grid

FINDINGS = "findings/grid_judges.json"
CHECKS = {"repeats": 2, "mirror": True, "known_answers": True, "drawings": 3}


@pytest.mark.parametrize("size", [(256, 256), (400, 131), (97, 300)])
def test_a_mirror_image_is_exact(tmp_path, size):
    picture, png = Image.frombytes("RGB", size, Random(0).randbytes(size[0] * size[1] * 3)), BytesIO()
    picture.save(png, "PNG")
    with Renderer(tmp_path) as renderer:
        mirrored = Image.open(BytesIO(mirror(renderer, png.getvalue()))).convert("RGB")
    assert (mirrored.size, mirrored.tobytes()) == (size, ImageOps.mirror(picture).tobytes())


def chosen(**ids):
    design = product(ids, "abcdef", [1, 2, 3])
    models = [{"label": label, "model": model} for label, model in ids.items()]
    return {(ids[label], prompt, sample) for label, prompt, sample in subsample(design, models, 10)}


def test_the_subsample_survives_new_labels_and_new_models():
    before = chosen(a="lab:one", b="lab:two")
    assert len(before) == 10
    assert chosen(y="lab:two", x="lab:one") == before
    assert {model for model, *_ in chosen(a="lab:one", b="lab:two", c="lab:new") - before} == {"lab:new"}


def test_checks_are_off_until_configured_and_then_cost_what_the_plan_says(study, server):
    study.run(small_grid(server), "grid/scores.csv", FINDINGS)
    first = server.take()
    assert Counter(request.stage for request in first) == {"draw": 4, "judge": 4, "extract": 4}

    config = small_grid(server, checks=CHECKS)
    study.run(config, "plan")
    planned = {row["model"]: int(row["to_make"]) for row in study.table("plan.csv") if int(row["to_make"])}
    # Two repeats and a mirror image of three drawings, and twelve pairs of twins.
    assert planned == {"judge": 3 * 3 + 24, "extractor": 3}

    # From here on the judge's answers are useless, which must read as neither a pass nor a score.
    server.respond = lambda request: "A bird." if request.stage == "judge" else plausible(request)
    study.run(config, FINDINGS, "plot_judges")
    asked = Counter(request.model for request in server.take())
    assert asked == {"judge": planned["judge"] * READING_ATTEMPTS, "extractor": 3}
    repeats = study.table("grid/repeated_scores.csv")
    assert sorted(row["repeat"] for row in repeats) == ["1"] * 3 + ["2"] * 3
    assert all(row["status"] != "ok" and not row["score"] for row in repeats)
    assert study.table("grid/known_answers.csv")[0]["failed"] == "12"
    findings = Result.load(study.results / FINDINGS)
    passed = [verdict.question for verdict in findings.verdicts if verdict.outcome == "clean"]
    assert passed in ([], ["Does the judge leave room at the top of the scale?"])
    assert sum("too few" in limit.lower() for limit in findings.limits) == 3


def test_imported_scores_cannot_be_judged_again(tmp_path):
    (scores := tmp_path / "scores.csv").touch()
    factors = [{"name": "animal", "target": "pelican"}, {"name": "vehicle", "target": "bicycle"}]
    with pytest.raises(StudyError, match="checks: they ask the judges again"):
        validate({"grid": {"scores": str(scores), "factors": factors, "checks": {"mirror": True}}})


def test_the_default_run_makes_every_check_and_clears_its_judges(control):
    findings = Result.load(control.results / FINDINGS)
    assert findings.simulated
    outcomes = {(verdict.outcome, verdict.question) for verdict in findings.verdicts}
    assert {check for outcome, check in outcomes if outcome != "clean"} == {
        "Do the judges agree on a drawing?"
    }
    assert len(outcomes) == 7
    assert len(list(control.results.glob("figures/grid_judges/*.pdf"))) == 5


def test_checks_on_a_study_in_which_nothing_could_be_drawn(study, server):
    server.respond = lambda request: "I cannot draw."
    config = small_grid(server, attempts=1, extractor=None, checks={"repeats": 1, "mirror": True})
    study.run(config, "plot_judges", "plot_drawings")
    assert {request.stage for request in server.requests} == {"draw"}
    assert Result.load(study.results / FINDINGS).numbers == {}
    assert list(study.results.glob("figures/*/*.png")) == []
