"""Against a real `transformers serve`: scripts/with_local_server.sh pytest -m local_models"""

import pytest

from support.study import small_grid

pytestmark = pytest.mark.local_models
TEXT_MODEL = {"model": "local:HuggingFaceTB/SmolLM2-135M-Instruct", "max_tokens": 100, "temperature": 0}
VISION_MODEL = {"model": "local:HuggingFaceTB/SmolVLM-256M-Instruct", "max_tokens": 20}


def test_useless_answers_from_real_models_end_as_named_failures(study, server, shared_data):
    # One real pelican for every cell, which the slow vision model is therefore shown only a few times.
    server.respond = lambda _: (shared_data / "svg/rival/o1/svg-layout.svg").read_text()
    config = small_grid(server, models=["lab:real", TEXT_MODEL], attempts=1)
    config["grid"] |= {"judges": [VISION_MODEL], "extractor": VISION_MODEL}
    study.run(config)

    for row in study.table("grid/scores.csv"):
        assert not row["score"]
        if row["model"] == "real":
            assert row["status"] in {"judge_no_json", "judge_invalid_json", "judge_cut_off", "judge_empty"}
            assert row["feat_status"] in {"no_json", "invalid_json", "cut_off", "empty"}
        else:
            assert row["status"] in {"no_svg", "cut_off", "malformed", "blank"}
    assert all(int(row["tokens"]) > 0 for row in study.table("costs.csv"))
