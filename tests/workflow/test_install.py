"""Installed from a wheel or from git, benchproof runs far from the checkout. Nothing is downloaded."""

import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchproof.cli import main
from benchproof.core.config import ModelEntry
from benchproof.files.reader import read_rows
from benchproof.graders.config import INSTALL_NLI
from benchproof.runtime.config import validate
from benchproof.runtime.scaffold import FILES, STUDIES, init
from support.study import ROOT

BUNDLED = ["config", "profiles", "resources", "workflow"]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
# It reads bundled pairs and a bundled rubric, and its report needs the package's templates.
TINY = {"swap": {"pairs": "resources/swap/pairs.csv", "judges": ["simulated:biased"], "repeats": 0}}
PARENT = """\
from benchproof.paths import SNAKEFILE

{own_rule}

module audit:
    snakefile: str(SNAKEFILE)
    config: config["audit"]

use rule * from audit as {names}

onstart:
    audit.onstart()
onsuccess:
    audit.onsuccess()
onerror:
    audit.onerror()
"""


def run(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ran = subprocess.run(command, cwd=cwd, env=environment, text=True, **pipes)
    assert ran.returncode == 0, ran.stdout[-6000:]
    return ran.stdout


def snakemake(programs, folder, *arguments):
    return run(programs / "python", "-m", "snakemake", "--cores", "8", *arguments, cwd=folder)


def checkout(folder):
    untracked = shutil.ignore_patterns("responses", "__pycache__")
    for part in BUNDLED:
        shutil.copytree(ROOT / part, folder / part, symlinks=True, ignore=untracked)
    for file in {*(ROOT / "config").glob("*.yaml")} - {*STUDIES.values()}:
        (folder / "config" / file.name).unlink()
    for file in filter(os.path.isfile, ROOT.glob("[!.]*")):
        shutil.copy(file, folder)
    return folder


def installed(folder, source):
    """The programs of a new environment, which borrows every other package from this one."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    run(folder / "bin/python", "-m", "pip", "install", *OFFLINE, "--ignore-installed", source)
    where = run(folder / "bin/python", "-c", "from benchproof.paths import ROOT; print(ROOT)", cwd=folder)
    assert where.strip() == str(packages.resolve() / "benchproof/bundle")
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source, dist = checkout(tmp_path_factory.mktemp("checkout")), tmp_path_factory.mktemp("dist")
    (source / "resources/responses").mkdir()
    (source / "resources/responses/reply.json").write_text("{}")
    (source / "config/audit.yaml").write_text("study: private")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", dist, source)
    shutil.rmtree(source)
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return installed(tmp_path_factory.mktemp("environment"), wheel)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("git")
    source = checkout(tmp_path / "checkout")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Add everything"]):
        run(*git, *arguments, cwd=source)
    programs = installed(tmp_path / "environment", f"git+{source.as_uri()}")
    shutil.rmtree(source)
    return programs


def test_the_wheel_carries_the_whole_workflow_and_nothing_of_its_users(wheel, tmp_path):
    files = {str(path.relative_to(tmp_path)) for path in checkout(tmp_path).glob("*/**/*") if path.is_file()}
    expected = {re.sub("^bundle/workflow/benchproof/", "", f"bundle/{name}") for name in files}
    with zipfile.ZipFile(wheel) as file:
        carried = {name.removeprefix("benchproof/") for name in file.namelist() if ".dist-info/" not in name}
    assert carried == expected | {"bundle/environment.yml"}


@pytest.fixture(params=["from_wheel", pytest.param("from_git", marks=pytest.mark.exhaustive)])
def programs(request):
    return request.getfixturevalue(request.param)


@pytest.mark.slow
def test_a_new_study_runs_to_its_verdicts(programs, tmp_path):
    run(programs / "benchproof", "init", folder := tmp_path / "my study")
    planned = snakemake(programs, folder, "--dry-run", "--profile", "profiles/slurm", "--executor", "local")
    assert {"draw_cell", "judge_pairs", "score_checks", "write_report"} <= set(planned.split())

    (folder / "config/config.yaml").write_text(yaml.safe_dump({"study": "tiny"} | TINY))
    output = run(programs / "benchproof", "run", cwd=folder)

    assert "biased favours" in output
    assert output.endswith("Report: results/tiny/report.html\n")


@pytest.mark.slow
def test_results_are_audited_labelled_and_compared(programs, tmp_path):
    shutil.copytree(ROOT / "examples/scores", tmp_path, dirs_exist_ok=True)

    assert "flatterer is first" in run(programs / "benchproof", "audit", "answers.csv", cwd=tmp_path)
    run(programs / "benchproof", "label", "--size", "7", cwd=tmp_path)
    run(programs / "benchproof", "compare", "old.csv", "old.csv", "--strict", cwd=tmp_path)

    assert len([*read_rows(tmp_path / "labels/audit/round-1.csv", ["id", "label"])]) == 7
    for page in ("results/audit/report.html", "labels/audit/round-1.html", "results/compare/report.html"):
        assert "</html>" in (tmp_path / page).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("names", "own_rule"), [("*", "rule mine:\n    input: 'results/study/archive.zip'"), ("audit_*", "")]
)
def test_it_is_a_module_that_leaves_its_parent_the_default_target(from_wheel, tmp_path, names, own_rule):
    (tmp_path / "Snakefile").write_text(PARENT.format(names=names, own_rule=own_rule))
    (tmp_path / "parent.yaml").write_text(yaml.safe_dump({"unrelated": 1, "audit": TINY}))

    output = snakemake(from_wheel, tmp_path, "--configfile", "parent.yaml")

    assert f"(Rule: {names.replace('*', 'judge_pairs')})" in output
    assert "Report: results/study/report.html" in output
    assert zipfile.is_zipfile(tmp_path / "results/study/archive.zip") == bool(own_rule)


@pytest.mark.exhaustive
def test_logs_that_the_parents_rule_makes_are_audited_and_archived(from_wheel, tmp_path):
    own_rule = (
        f"rule mine:\n    output: 'mine.csv'\n    shell: 'cp {ROOT}/examples/scores/old.csv {{output}}'"
    )
    (tmp_path / "Snakefile").write_text(PARENT.format(names="*", own_rule=own_rule))
    (tmp_path / "parent.yaml").write_text(yaml.safe_dump({"audit": {"scores": {"logs": ["mine.csv"]}}}))
    shutil.copy(ROOT / "examples/scores/old.csv", tmp_path / "mine.csv")

    snakemake(from_wheel, tmp_path, "archive", "--configfile", "parent.yaml")

    assert "byte-identical" in run(
        from_wheel / "benchproof", "replay", "results/study/archive.zip", cwd=tmp_path
    )


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "Snakefile").write_text("mine")
    assert set(init(tmp_path)) == FILES.keys() - {"Snakefile"}
    assert (tmp_path / "Snakefile").read_text() == "mine"
    assert init(tmp_path) == []


@pytest.mark.parametrize(("folder", "name"), [("2026", "2026"), ("my étude!", "my-étude"), ("+", "study")])
def test_the_new_config_is_simulated_until_its_comments_are_followed(tmp_path, folder, name):
    init(tmp_path / folder)
    text = (tmp_path / folder / "config/config.yaml").read_text(encoding="utf-8")
    switched = re.sub(r"(?m)^.*# simulated\n", "", text).replace("# real: ", "")

    for config, provider in [(text, "simulated"), (switched, "openrouter")]:
        study = validate(yaml.safe_load(config))
        assert (study.study, tuple(study.audits)) == (name, ("grid", "swap", "director"))
        assert {entry.provider for _, entry in study.parts(ModelEntry)} == {provider}


@pytest.mark.parametrize("shipped", STUDIES)
def test_init_starts_each_shipped_study_with_all_that_it_reads(tmp_path, monkeypatch, shipped):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["benchproof", "init", ".", "--from", shipped])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert validate(yaml.safe_load((tmp_path / "config/config.yaml").read_text())).study == shipped


def test_pip_and_conda_have_the_same_pins_and_they_meet_the_projects_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines, for_tests = ((ROOT / f"requirements{end}.txt").read_text().splitlines() for end in ("", "-dev"))
    assert yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"][-1] == {"pip": lines}
    assert {line.split()[0] for line in lines} <= {line.split()[0] for line in for_tests}

    dev = project["optional-dependencies"]["dev"]
    for needs, pinned in [(project["dependencies"], lines), (dev, for_tests)]:
        pins = dict(re.fullmatch(r"([\w.-]+)==(\S+)( ;.*)?", line).group(1, 2) for line in pinned)
        for need in map(Requirement, needs):
            assert pins[canonicalize_name(need.name)] in need.specifier, "run `make pins`"


def test_the_command_for_nli_installs_what_the_extra_would():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["local"]
    assert set(shlex.split(INSTALL_NLI)[4:]) == {each.replace("[serving]", "") for each in extra} - {
        "num2words"
    }
