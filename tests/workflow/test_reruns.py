"""Recompute only what changed, and pay for nothing twice."""

import os
import shutil
import time
from collections import Counter

import pytest

from support.server import error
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


@pytest.mark.slow
@pytest.mark.exhaustive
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


def test_a_users_file_counts_by_its_content_and_not_its_time(study):
    pairs, config = study.folder / "pairs.csv", {"swap": {"pairs": "pairs.csv", "judges": ["simulated:fair"]}}
    pairs.write_text("prompt,response_a,response_b\nWhy?,So.,Because.\n")
    study.run(config, "swap/pairs.csv")
    pairs.touch()
    assert "Nothing to be done" in study.run(config, "swap/pairs.csv").output
    pairs.write_text(pairs.read_text().replace("Why", "How"))
    os.utime(pairs, (0, 0))
    study.run(config, "swap/pairs.csv")
    assert study.table("swap/pairs.csv")[0]["prompt"] == "How?"


def test_unanswered_calls_are_asked_again_whatever_snakemake_remembers(study, server):
    config = {"providers": [server.provider(retries=0)], "swap": {"judges": ["lab:judge"], "repeats": 0}}
    arguments = "swap/verdicts.csv", "--rerun-triggers", "mtime"
    server.respond = lambda request: error(503)
    assert "INCOMPLETE" in study.run(config, *arguments).output
    shutil.rmtree(study.folder / ".snakemake")
    server.respond = lambda request: "WINNER: A"
    assert "INCOMPLETE" not in study.run(config, *arguments).output
    assert {row["status"] for row in study.table("swap/verdicts.csv")} == {"ok"}


@pytest.mark.exhaustive
def test_a_config_may_be_longer_than_a_command(study):
    labels = {f"name {number}": "a long label " * 10 for number in range(2000)}
    study.run(
        {"swap": {"judges": ["simulated:fair"], "repeats": 0}, "figures": {"labels": labels}}, "figures"
    )
    assert (study.results / "figures/swap/flip_rates.png").exists()


def test_a_failed_download_keeps_the_keys_in_its_address(study, server):
    url = server.url.replace("://", "://me:secret-one@") + "/gone.csv?token=secret-two"
    output = study.run({"swap": {"verdicts": url}}, fails=True).output
    assert "Could not download" in output
    written = [path for path in study.folder.rglob("*") if path.is_file() and path.name != "study.yaml"]
    assert not any("secret-" in text for text in [output, *(path.read_text("latin-1") for path in written)])


def scores_of(right):
    return "item,score\n" + "".join(f"{item},{int(item < right)}\n" for item in range(10))


@pytest.mark.parametrize("is_half_done", [False, True])
def test_a_changed_input_is_seen_in_results_from_another_machine(study, is_half_done):
    """Its clock was ahead, its records are gone, and it may have stopped after the import."""
    table, config = study.folder / "m.csv", {"scores": {"logs": "m.csv"}}
    table.write_text(scores_of(3))
    study.run(config, "scores/leaderboard.csv")
    table.write_text(scores_of(8))
    if is_half_done:
        study.run(config, "--until", "import_logs")
    shutil.rmtree(study.folder / ".snakemake")
    ahead = time.time() + 600
    for file in study.results.rglob("*"):
        os.utime(file, (ahead, ahead))
    study.run(config, "scores/leaderboard.csv")
    assert study.table("scores/leaderboard.csv")[0]["score"] == "0.8"


def test_a_file_that_another_configs_rule_wrote_is_made_again(study):
    logged, asked = {"logs": ROOT / "examples/logs/fastchat"}, {"judges": ["simulated:fair"], "repeats": 0}
    found = []
    for swap in (logged, asked, logged):
        study.run({"swap": swap}, "findings/swap.json")
        found.append((study.results / "findings/swap.json").read_text())
        shutil.rmtree(study.folder / ".snakemake")
    assert found[0] == found[2] != found[1]


def test_an_offline_run_does_not_hide_that_the_store_has_gone(study, server):
    config = {"providers": [server.provider()], "swap": {"judges": ["lab:judge"], "repeats": 0}}
    study.run(config, "swap/verdicts.csv")
    server.take()
    config["store"] = "elsewhere"
    for offline in (True, False):
        ran = study.run(config | {"offline": offline}, "swap/verdicts.csv", "--forceall", fails=True)
        assert "a run would pay for them again" in ran.output
    assert not server.take()


PARENT = """
from benchproof.paths import SNAKEFILE

module audit:
    snakefile: str(SNAKEFILE)
    config: {"study": "study", "scores": {"logs": "m.csv"}}

use rule * from audit as audit_*

rule evaluate:
    input: "raw.csv"
    output: "m.csv"
    shell: "cp {input} {output}"
"""


def test_a_file_that_a_parent_workflow_remakes_is_audited_in_the_same_run(study):
    study.root = study.folder
    (study.folder / "Snakefile").write_text(PARENT)
    (study.folder / "m.csv").write_text(scores_of(1))
    for right in (3, 8):
        (study.folder / "raw.csv").write_text(scores_of(right))
        for _ in range(2):
            study.run({}, "scores/leaderboard.csv")
            assert study.table("scores/leaderboard.csv")[0]["score"] == f"0.{right}"


def test_two_audits_may_each_have_their_own_logs(study):
    examples = ROOT / "examples"
    config = {"grid": {"logs": examples / "logs/lm_eval"}, "scores": {"logs": examples / "scores/old.csv"}}
    assert "import_logs_of_grid" in study.run(config, "--dry-run").output
