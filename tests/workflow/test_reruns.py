"""Recompute only what changed, and pay for nothing twice."""

import shutil
from collections import Counter

from support.study import ROOT, Study, small_grid

SCORES = "grid/scores.csv"


def stages(server):
    return Counter(request.stage for request in server.take())


def test_each_change_pays_only_for_itself(study, server):
    config = small_grid(server, provider={"api_key_env": "LAB_API_KEY"})
    grid = config["grid"]
    (study.folder / ".env").write_text("LAB_API_KEY=from-the-file\n")
    study.run(config, SCORES)
    assert server.requests[0].headers["Authorization"] == "Bearer from-the-file"
    assert stages(server) == {"draw": 4, "judge": 4, "extract": 4}

    config |= {"budget_usd": 50, "providers": [server.provider(api_key_env="LAB_API_KEY", timeout_s=60)]}
    assert "Nothing to be done" in study.run(config, SCORES).output

    grid["factors"][0]["levels"].append("heron")
    jobs = study.run(config, SCORES).jobs
    assert jobs == {"draw_cell": 2, "render_cell": 2, "judge_cell": 2, "extract_cell": 2, "collect_scores": 1}
    assert stages(server) == {"draw": 2, "judge": 2, "extract": 2}

    grid["models"].append("lab:two")
    study.run(config, SCORES)
    assert Counter(request.model for request in server.take()) == {"two": 6, "judge": 6, "extractor": 6}

    grid["samples"] = 2
    study.run(config, SCORES)
    assert stages(server) == {"draw": 12, "judge": 12, "extract": 12}

    (study.folder / "rubric.txt").write_text((ROOT / "resources/grid/rubric.txt").read_text() + "Be strict.")
    grid["rubric"] = "rubric.txt"
    assert study.run(config, SCORES).jobs == {"judge_cell": 6, "collect_scores": 1}
    assert stages(server) == {"judge": 24}

    before = (study.results / SCORES).read_bytes()
    for derived in ("results", ".snakemake"):
        shutil.rmtree(study.folder / derived)
    (study.folder / ".env").unlink()
    study.run(config, SCORES)
    assert (study.results / SCORES).read_bytes() == before
    assert not server.take()


def test_edited_figure_code_redraws_only_figures(tmp_path, server):
    root = tmp_path / "checkout"
    shutil.copytree(ROOT, root, ignore=shutil.ignore_patterns(".*", "results", "responses", "tests", "docs"))
    study, config = Study(tmp_path / "study", root), small_grid(server)
    study.run(config)
    tables = {path: path.stat().st_mtime_ns for path in study.results.glob("grid/**/*.*")}
    figures = {path: path.stat().st_mtime_ns for path in study.results.glob("figures/**/*.png")}
    server.take()

    with (root / "workflow/benchproof/report/figures.py").open("a") as code:
        code.write("PNG_DPI = 90\n")
    study.run(config)
    assert figures
    assert all(path.stat().st_mtime_ns > before for path, before in figures.items())
    assert all(path.stat().st_mtime_ns == before for path, before in tables.items())
    assert not server.take()


def test_the_default_study_has_nothing_to_do_a_second_time(control):
    assert "Nothing to be done" in control.run(None, "--dry-run").output
