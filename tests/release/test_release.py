"""What users stored and wrote with a release still works. pin.py recorded each folder here."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from benchproof.llm.store import Store
from benchproof.runtime.config import Study as Config
from support.study import ROOT, Study, benchproof

RELEASE = Path(__file__).with_name("5440634")
SURFACE = json.loads((RELEASE / "surface.json").read_text())
# The rules that the pinned configs do not define.
IMPORTS = {
    "grid": {"scores": "any.csv", "factors": [{"name": "a", "target": "x"}, {"name": "b", "target": "y"}]},
    "swap": {"pairs": "any.csv", "verdicts": "any.csv"},
}


def config_of(name):
    return yaml.safe_load((RELEASE / f"{name}.yaml").read_text())


def members(archive):
    with zipfile.ZipFile(archive) as file:
        return {name: file.read(name) for name in file.namelist()}


@pytest.fixture
def upgraded(study):
    """A user's folder, with the release's store."""
    shutil.unpack_archive(RELEASE / "store.zip", study.folder / "resources/responses")
    shutil.copy(RELEASE / "prompts.txt", study.folder)
    return study


def test_every_record_of_the_store_opens(upgraded):
    store = Store(upgraded.folder / "resources/responses")
    records = [
        json.loads(data)
        for name, data in members(RELEASE / "store.zip").items()
        if name.startswith(("replies/", "rejected/"))
    ]
    assert {record["stage"] for record in records} == {
        *("grid_draw", "grid_judge", "grid_extract", "grid_checks"),
        *("swap_answer", "swap_judge", "director_answer", "director_judge"),
    }
    assert {record["provider"] for record in records} == {"lab", "manual", "simulated"}
    assert all(store.get(record["key"]).text == record["reply"]["text"] for record in records)


@pytest.mark.parametrize("name", ["drawn", "written"])
def test_the_same_config_makes_no_call_and_keeps_its_columns(upgraded, server, name):
    tables = {
        path.partition("/")[2]: old for path, old in SURFACE["columns"].items() if path.startswith(name)
    }
    upgraded.run(config_of(name) | {"providers": [server.provider()]}, *tables)
    assert not server.requests
    assert not (upgraded.folder / "manual").exists()
    for table, columns in tables.items():
        with (upgraded.results / table).open(encoding="utf-8") as file:
            assert set(columns) <= set(next(csv.reader(file))), table


@pytest.mark.slow
@pytest.mark.parametrize("name", ["drawn", "written", "styled"])
def test_an_archive_replays_whole_and_names_the_release_that_gives_its_bytes(tmp_path, name):
    ran = benchproof(tmp_path, "replay", RELEASE / f"{name}.zip")
    assert ran.code == 0, ran.output
    assert "not damage" in ran.output
    assert f"commit {RELEASE.name}" in ran.output
    archived = json.loads(members(RELEASE / f"{name}.zip")["manifest.json"])["results"]
    results = tmp_path / "replay/results" / name
    assert all((results / file).exists() for file in archived if not file.startswith("figures/"))
    with (results / "costs.csv").open() as file:
        assert {row["unanswered_calls"] for row in csv.DictReader(file)} == {"0"}


def test_every_rule_is_still_there(upgraded):
    (upgraded.folder / "any.csv").write_text("")
    configs = [config_of("drawn"), config_of("written"), IMPORTS]
    rules = {word for config in configs for word in upgraded.run(config, "--list-rules").output.split()}
    assert set(SURFACE["rules"]) <= rules


def test_every_config_key_is_still_there():
    schema = Config.model_json_schema()
    sections = {"Study": schema, **schema["$defs"]}
    for name, keys in SURFACE["config"].items():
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
