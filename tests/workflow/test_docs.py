"""The manual's commands work as typed, and its references and links are true."""

import re
import runpy
import shlex
import shutil

import polars as pl
import pytest
import yaml

from benchproof.paths import ROOT
from support.study import benchproof

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)[1]


def as_typed(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    program, *arguments = shlex.split(first_block(page, "sh"))
    assert program == "benchproof"
    ran = benchproof(folder, *arguments)
    assert ran.code == 0, ran.output
    assert (folder / re.search(r"Report: (.*)", ran.output)[1]).exists()
    return ran.output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "finding"),
    [
        ("logs", "sim-judge favours the first position"),
        ("scores", "flatterer is first"),
        ("twins", "fault grid: leaked-10x"),
        ("swap", "biased favours the first position"),
        ("director", "does not score meaning alone"),
    ],
)
def test_a_page_starts_with_a_command_that_finds_something(tmp_path, page, finding):
    output = as_typed(page, tmp_path)
    assert finding in output
    assert len(output.splitlines()) <= 20
    assert first_block(page, "text") in output, "The page must show what the command prints."


@pytest.mark.slow
def test_the_page_on_labels_shows_what_a_round_of_right_labels_gives(tmp_path):
    as_typed("scores", tmp_path)
    page, sheet = (ROOT / "docs/labels.md").read_text(), tmp_path / "labels/audit/round-1.csv"
    assert benchproof(tmp_path, "label").output in page
    # An audit of other data in between does not bury the round that is still to be filled in.
    for command in (["audit", "examples/logs/fastchat"], ["label"], ["audit", "examples/scores/answers.csv"]):
        benchproof(tmp_path, *command)
    assert benchproof(tmp_path, "label").output.startswith("Round 1 has no label yet.")
    for path in sheet.parent.rglob("*round-2*"):
        path.unlink()
    is_right = pl.col("answer").str.extract(r"(\d+)") == pl.col("target")
    pl.read_csv(sheet, infer_schema=False).with_columns(label=is_right.cast(int)).write_csv(sheet)
    assert benchproof(tmp_path, "audit", "examples/scores/answers.csv").output in page


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize("page", ["logs", "twins", "swap", "director", "scores"])
def test_a_pages_study_replays(tmp_path, page):
    as_typed(page, tmp_path)
    (config,) = [*tmp_path.glob("config/*.yaml")] or shlex.split(first_block(page, "sh"))[2:3]
    round_trip(tmp_path, config)


def round_trip(folder, config):
    assert benchproof(folder, "run", config, "--", "archive").code == 0
    replayed = benchproof(folder, "replay", *folder.glob("results/*/archive.zip"))
    assert "byte-identical" in replayed.output, replayed.output


@pytest.mark.slow
@pytest.mark.parametrize("logs", ["lm_eval", "promptfoo"])
@pytest.mark.exhaustive
def test_the_other_example_logs_replay(tmp_path, logs):
    assert benchproof(tmp_path, "audit", ROOT / "examples/logs" / logs).code == 0
    round_trip(tmp_path, "config/audit.yaml")


@pytest.mark.slow
@pytest.mark.exhaustive
def test_the_published_config_replays(tmp_path, shared_data):
    config = yaml.safe_load((ROOT / "config/published.yaml").read_text())
    config["grid"]["scores"] = str(shared_data / "pelicanmaxxing/dataset.csv")
    (tmp_path / "published.yaml").write_text(yaml.safe_dump(config))
    round_trip(tmp_path, "published.yaml")


@pytest.mark.exhaustive
@pytest.mark.parametrize("page", ["grid", "paper"])
def test_the_pages_that_start_from_the_control_study(tmp_path, control, page):
    folder = shutil.copytree(control.folder, tmp_path / "copy")
    assert "It looks tuned" in as_typed(page, folder)
    assert (folder / "results/control/archive.zip").exists() == (page == "paper")


@pytest.mark.slow
def test_the_page_on_two_runs_shows_what_it_prints(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    ran = benchproof(tmp_path, *shlex.split(first_block("compare", "sh"))[1:])
    assert ran.code == 1
    assert first_block("compare", "text") in ran.output


def test_the_notebook_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(first_block("logs", "python"), names := {})
    assert names["result"].tables["swap/leaderboard"]["model"].n_unique() == 4


def test_the_references_are_those_of_the_code():
    for path, text in runpy.run_path(ROOT / "scripts/write_reference.py")["pages"]().items():
        assert path.read_text() == text, "Run `make reference`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, place in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        if place:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert place in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
