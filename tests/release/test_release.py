"""What users stored and wrote with a release still works. pin.py recorded each folder here."""

import csv
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from benchproof.llm.store import Store
from benchproof.runtime.config import Study as Config
from support.logs import write_every_format
from support.study import ROOT, Study, benchproof, kept

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.json"))
STUDIES = [config for release in RELEASES for config in sorted(release.glob("*.yaml"))]
# What the changelog names may be gone.
RETIRED = set(re.findall(r"`([^`]+)`", (ROOT / "CHANGELOG.md").read_text()))


def named(path):
    return f"{path.parent.name}-{path.stem}"


def surface_of(release):
    return json.loads((release / "surface.json").read_text())


def members(archive):
    with zipfile.ZipFile(archive) as file:
        return {name: file.read(name) for name in file.namelist()}


def upgraded(folder, release):
    """A user's folder, with the release's inputs and store."""
    shutil.copytree(release, folder, dirs_exist_ok=True)
    shutil.unpack_archive(release / "store.zip", folder / "resources/responses")
    write_every_format(folder / "logs")
    return folder


def test_every_record_of_the_stores_opens(tmp_path):
    records = []
    for release in RELEASES:
        store = Store(upgraded(tmp_path / release.name, release) / "resources/responses")
        for name, data in members(release / "store.zip").items():
            if name.startswith(("replies/", "rejected/")):
                records.append(record := json.loads(data))
                assert store.get(record["key"]).text == record["reply"]["text"]
    assert {record["stage"] for record in records} == {
        *("grid_draw", "grid_judge", "grid_extract", "grid_checks", "grid_answer", "grid_grader"),
        *("swap_answer", "swap_judge", "director_answer", "director_judge"),
    }
    assert {record["provider"] for record in records} == {"lab", "manual", "simulated"}


@pytest.mark.parametrize(
    "config",
    [each for each in STUDIES if "lab:" in each.read_text() and each.stem != "styled"],
    ids=named,
)
def test_the_same_config_makes_no_call(study, server, config):
    upgraded(study.folder, config.parent)
    study.run(yaml.safe_load(config.read_text()) | {"providers": [server.provider()]}, "costs.csv")
    assert {row["unanswered_calls"] for row in study.table("costs.csv")} == {"0"}
    assert not server.requests
    assert not (study.folder / "manual").exists()


@pytest.mark.slow
@pytest.mark.parametrize("config", STUDIES, ids=named)
def test_an_archive_replays_whole_with_its_columns_and_names_its_release(tmp_path, config):
    ran = benchproof(tmp_path, "replay", config.with_suffix(".zip"))
    assert ran.code == 0, ran.output
    assert re.search(f"byte-identical|not damage.*commit {config.parent.name}", ran.output)
    results, columns = tmp_path / "replay/results" / config.stem, surface_of(config.parent)["columns"]
    archived = json.loads(members(config.with_suffix(".zip"))["manifest.json"])["results"]
    for table in (name for name in archived if f"{config.stem}/{name}" in columns and name not in RETIRED):
        with kept(results, table).open(encoding="utf-8") as file:
            assert set(columns[f"{config.stem}/{table}"]) - RETIRED <= set(next(csv.reader(file))), table
    with kept(results, "costs.csv").open() as file:
        assert {row["unanswered_calls"] for row in csv.DictReader(file)} <= {"0"}


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_every_rule_is_still_there(release):
    rules = "".join(file.read_text() for file in ROOT.glob("workflow/rules/*.smk"))
    assert set(surface_of(release)["rules"]) - RETIRED <= set(re.findall(r"rule (\w+):", rules))


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_every_config_key_is_still_there(release):
    schema = Config.model_json_schema()
    sections = {"Study": schema, **schema["$defs"]}
    for name, keys in surface_of(release)["config"].items():
        assert set(keys) <= sections[name]["properties"].keys(), name


@pytest.mark.slow
def test_the_python_names_are_still_there(tmp_path):
    program = (
        "from benchproof import __version__; from benchproof.cli import main; "
        "from benchproof.paths import SNAKEFILE; print(SNAKEFILE)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT / "workflow", text=True)
    assert (
        "all" in Study(tmp_path, Path(printed.strip()).parent).run(None, "--list-target-rules").output.split()
    )
