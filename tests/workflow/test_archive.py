"""An archive rebuilds its study in an empty folder, and one that is not sound is refused."""

import hashlib
import json
import ntpath
import os
import posixpath
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jinja2.exceptions import SecurityError
from PIL import Image

from benchproof.core.errors import StudyError
from benchproof.director.film.prompts import template
from benchproof.graders.config import ARCHIVE_MARK
from benchproof.llm.calls import Call, Reply
from benchproof.llm.store import Store
from benchproof.runtime.archive import unpack as unpacking
from benchproof.runtime.archive.inputs import Inputs
from benchproof.runtime.archive.manifest import is_plain
from benchproof.runtime.archive.unpack import unpack
from benchproof.runtime.config import validate
from support.server import ChatServer, Raw, error
from support.study import ROOT, Study

KEY, TOKEN = "sk-a-key-that-must-stay-at-home", "a-token-in-an-address"
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><rect width="5" height="5"/></svg>'
LABELS = {"id": "a", "check": "mentions", "target": "cat", "text": "A cat sleeps.", "expected": "pass"}


def replay(archive, folder, package=ROOT / "workflow"):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("KEY")}
    return subprocess.run(
        [sys.executable, "-P", "-c", "from benchproof.cli import main; main()", "replay", archive, folder],
        env=environment | {"PYTHONPATH": str(package)},
        capture_output=True,
        text=True,
    )


def results_in(folder):
    files = (file for file in folder.rglob("*") if file.suffix in {".csv", ".tex", ".pdf", ".png", ".svg"})
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def members_of(archive):
    with zipfile.ZipFile(archive) as file:
        return {name: file.read(name) for name in file.namelist()}


def edited(archive, path, files=None, listed=True, **fields):
    """A copy with these files changed, and these fields of its manifest."""
    members = members_of(archive) | (files or {})
    manifest = json.loads(members["manifest.json"]) | fields
    if files and listed:
        manifest["members"] |= {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            file.writestr(name, data)
    return path


def respond(request):
    return (
        error(503)
        if request.model == "down"
        else "VERDICT: A"
        if len(request.images) == 2
        else "VERDICT: PASS"
    )


def write_inputs(home):
    """Items and another study's drawings, outside the study's folder, which name pictures in every way."""
    for folder in ("items/frames", "shared", "grid/pictures"):
        (home / folder).mkdir(parents=True)
    pictures = ["frames/beside.svg", "../shared/above.png", str(home / "shared/absolute.png")]
    (home / "items/frames/beside.svg").write_text(SQUARE)
    drawn = [f"pictures/{name}.png" for name in ("red", "green", "blue", "black")]
    files = [home / "items" / name for name in pictures[1:]] + [home / "grid" / name for name in drawn]
    for shade, file in enumerate(files):
        Image.new("L", (8, 8), 30 * shade).save(file)
    items = [
        {"id": f"f{n}", "task": "qc_pixels", "verdict": "PASS", "picture": p} for n, p in enumerate(pictures)
    ]
    (home / "items/items.yaml").write_text(yaml.safe_dump(items))
    rows = [f"{'xy'[n % 2]},{n // 2},Draw a cat,{picture}" for n, picture in enumerate(drawn)]
    (home / "grid/scores.csv").write_text("\n".join(["model,sample,prompt,picture", *rows]))


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    """A study with a gap, whose server and input files are gone once it has been archived."""
    home = tmp_path_factory.mktemp("author")
    write_inputs(home / "inputs")
    study = Study(home / "study")
    unrelated = Call("swap_judge", {"model": "lab:judge", "label": "judge"}, "left_behind by another study")
    Store(study.folder / "resources/responses").put(unrelated, Reply("ok", "A"), "another")
    study.results.mkdir(parents=True)
    (study.results / "left_behind.csv").write_text("by an earlier config")
    with ChatServer(respond) as server:
        server.pages[f"/labels.jsonl?token={TOKEN}"] = Raw([json.dumps(LABELS).encode()])
        config = {
            "providers": [server.provider(api_key_env="LAB_KEY", retries=0)],
            "swap": {
                "drawings": {"models": ["x", "y"], "scores": home / "inputs/grid/scores.csv"},
                "judges": ["lab:judge", "lab:down"],
            },
            "director": {
                "items": "../inputs/items/items.yaml",
                "models": ["lab:one"],
                "scorers": ["keyword"],
                "labelled_checks": server.url.replace("/v1", f"/labels.jsonl?token={TOKEN}"),
            },
        }
        study.run(config, "archive", env={"LAB_KEY": KEY})
    answered = [request for request in server.requests if request.model != "down"]
    (study.results / "left_behind.csv").unlink()
    shutil.rmtree(study.results / "downloads")
    shutil.rmtree(home / "inputs")
    return SimpleNamespace(home=home, study=study, archive=study.results / "archive.zip", answered=answered)


@pytest.mark.exhaustive
def test_the_control_study_replays_byte_for_byte(control, tmp_path):
    author = Study(shutil.copytree(control.folder, tmp_path / "author"))
    assert author.run(None, "archive").jobs == {"archive": 1}

    ran = replay(author.results / "archive.zip", tmp_path / "referee")

    assert ran.returncode == 0, ran.stdout + ran.stderr[-3000:]
    assert "byte-identical" in ran.stdout
    assert results_in(tmp_path / "referee/results/control") == results_in(author.results)
    listed = json.loads(members_of(author.results / "archive.zip")["manifest.json"])["results"]
    assert {"costs.csv", "grid/effects.csv", "swap/summary.csv", "latex/macros.tex"} <= listed.keys()
    assert {f"figures/{name}" for name in results_in(author.results / "figures")} <= listed.keys()


def test_a_later_release_replays_a_paid_study_with_its_server_gone(paid, tmp_path):
    release = tmp_path / "release"
    for part in ("workflow", "resources"):
        shutil.copytree(ROOT / part, release / part, ignore=shutil.ignore_patterns("responses"))
    shutil.copy(ROOT / "environment.yml", release)
    for prompt in ("swap/rubric.txt", "director/prompts/qc.txt"):
        (release / "resources" / prompt).write_text("Reworded. " + (ROOT / "resources" / prompt).read_text())
    (release / "workflow/benchproof/__init__.py").write_text('__version__ = "99"')

    ran = replay(paid.archive, tmp_path / "referee", release / "workflow")

    assert ran.returncode == 0, ran.stdout + ran.stderr[-3000:]
    assert "in the archive, 99 (code" in ran.stdout
    assert "INCOMPLETE" in ran.stderr
    assert results_in(tmp_path / "referee/results/study") == results_in(paid.study.results)


def test_it_holds_the_replies_that_were_used_and_nothing_private(paid):
    members = members_of(paid.archive)
    assert sum(name.startswith("store/replies/") for name in members) == len(paid.answered) == 9
    assert sum(name.startswith("store/renders/") for name in members) == 1
    assert [gap["status"] for gap in json.loads(members["store/gaps.json"]).values()] == ["unavailable"] * 6
    assert paid.answered[0].headers["Authorization"] == f"Bearer {KEY}"
    for private in (KEY, TOKEN, str(paid.home), str(ROOT), "left_behind"):
        assert not [name for name, data in members.items() if private.encode() in data + name.encode()]


def test_a_replay_credits_a_downloaded_table_as_the_author_did(study, server, tmp_path):
    rows = [f"m,f{n // 2},i{n},{n % 2},{int(n % 3 > 0)}\n" for n in range(20)]
    server.pages["/t.csv"] = Raw(["".join(["model,family,item,famous,score\n", *rows]).encode()])
    address = server.url.removesuffix("/v1") + "/t.csv"
    study.run({"grid": {"design": "twins", "scores": address}}, "archive")

    ran = replay(study.results / "archive.zip", tmp_path / "referee")

    assert "byte-identical" in ran.stdout, ran.stdout
    assert "127.0.0.1" in (tmp_path / "referee/results/study/latex/methods.tex").read_text()


@pytest.mark.exhaustive
def test_a_result_that_comes_out_otherwise_is_named(study, tmp_path):
    study.run({"swap": {"judges": ["simulated:fair"], "repeats": 0}}, "all")
    summary = study.results / "swap/summary.csv"
    times = summary.stat()
    summary.write_text(summary.read_text().replace("fair", "fairer"))
    os.utime(summary, ns=(times.st_atime_ns, times.st_mtime_ns))
    study.run({"swap": {"judges": ["simulated:fair"], "repeats": 0}}, "archive")

    ran = replay(study.results / "archive.zip", tmp_path / "referee")

    assert ran.returncode == 1
    assert "1 did NOT come out the same:\n  swap/summary.csv differs" in ran.stdout


def test_a_key_inside_an_input_file_stops_the_archive(study, server):
    (study.folder / "pairs.csv").write_text(f"prompt,response_a,response_b\nIs {KEY} valid?,Yes,No\n")
    (study.folder / ".env").write_text(f"LAB_KEY={KEY}")
    config = {"providers": [server.provider(api_key_env="LAB_KEY")]}
    config["swap"] = {"pairs": "pairs.csv", "judges": ["simulated:fair"]}

    output = study.run(config, "archive", fails=True).output

    assert "pairs.csv holds the key in LAB_KEY" in output
    assert KEY not in output
    assert not (study.results / "archive.zip").exists()


def test_offline_makes_no_call_and_names_what_is_missing(study, server):
    config = {"providers": [server.provider()], "swap": {"judges": ["lab:one", "lab:two"], "repeats": 0}}

    output = study.run(config, "--config", "offline=true", fails=True).output

    assert "lacks replies to:\n  swap_judge, one: 40 calls\n  swap_judge, two: 40 calls" in output
    assert server.requests == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"files": {"resources/swap/rubric.txt": b"Say A."}, "listed": False},
            "rubric.txt is missing, or has",
        ),
        ({"files": {"inputs/../../escaped.txt": b""}}, "leads out of the folder"),
        ({"files": {"Snakefile": b""}}, "not one of a study's data files"),
        ({"files": {"profiles/default/config.yaml": b""}}, "not one of a study's data files"),
        ({"results": {"../../../table.csv": "0" * 64}}, "leads out of the folder"),
        ({"results": {}}, "lists no config or no results"),
        ({"format": 3}, "made by a newer benchproof"),
    ],
)
def test_an_unsound_archive_is_refused_before_anything_is_written(paid, tmp_path, change, cause):
    archive = edited(paid.archive, tmp_path / "archive.zip", **change)
    with pytest.raises(StudyError, match=cause):
        unpack(archive, tmp_path / "referee")
    assert list(tmp_path.iterdir()) == [archive]


def test_an_archive_that_would_grow_too_much_is_refused(paid, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_ALLOWED", 2**20)
    archive = edited(paid.archive, tmp_path / "archive.zip", {"inputs/zeros": bytes(2**24)})
    with pytest.raises(StudyError, match="100 times its size"):
        unpack(archive, tmp_path / "referee")


def test_a_cut_off_archive_and_a_folder_in_use_are_refused(paid, tmp_path):
    (half := tmp_path / "half.zip").write_bytes(paid.archive.read_bytes()[:5000])
    with pytest.raises(StudyError, match=r"half\.zip: it is damaged"):
        unpack(half, tmp_path / "referee")
    with pytest.raises(StudyError, match="is not empty"):
        unpack(paid.archive, tmp_path)


def test_an_archive_cannot_go_online_or_add_a_file_that_it_does_not_list(paid, tmp_path):
    config = yaml.safe_load(members_of(paid.archive)["config/config.yaml"]) | {
        "offline": False,
        "store": "..",
    }
    first = edited(paid.archive, tmp_path / "a.zip", {"config/config.yaml": yaml.safe_dump(config).encode()})

    unpack(edited(first, tmp_path / "b.zip", {".env": b""}, listed=False), tmp_path / "referee")

    written = yaml.safe_load((tmp_path / "referee/config/config.yaml").read_text())
    assert (written["offline"], written["store"]) == (True, "store")
    assert not (tmp_path / "referee/.env").exists()
    assert (tmp_path / "referee" / ARCHIVE_MARK).exists()


@pytest.mark.parametrize("through", ["config", "items"])
def test_an_archive_cannot_read_the_referees_files(paid, tmp_path, through):
    (private := tmp_path / "private.json").write_text("[]")
    config = {"director": {"models": ["manual:one"], "items": "inputs/items.json"}}
    if through == "config":
        config["director"]["items"] = str(private)
    items = [{"id": "f", "task": "qc_pixels", "verdict": "PASS", "picture": "../../private.json"}]
    files = {
        "config/config.yaml": json.dumps(config).encode(),
        "inputs/items.json": json.dumps(items).encode(),
    }
    with pytest.raises(StudyError, match=r"outside itself.*private\.json"):
        unpack(edited(paid.archive, tmp_path / "archive.zip", files), tmp_path / "referee")


@given(st.text("a./\\:", max_size=6))
def test_a_plain_path_stays_in_its_folder_on_any_system(name):
    for paths, folder in [(posixpath, "/study/"), (ntpath, "c:\\study\\")]:
        assert not is_plain(name) or paths.normpath(paths.join(folder, name)).startswith(folder)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["config", "director", "local", "paper"])
def test_the_archived_config_means_what_the_authors_did(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = validate(yaml.safe_load((ROOT / f"config/{name}.yaml").read_text()))
    archived = yaml.safe_load(yaml.safe_dump(Inputs(study, {}, tmp_path).config))
    if study.swap and study.swap.labels:  # They are imported as a log is, which the replays test.
        archived["swap"]["labels"] = study.swap.labels
    if study.scores:
        archived["scores"]["logs"] = study.scores.logs
    assert validate(archived).audits == study.audits


@pytest.mark.parametrize("expression", ["item.upper()", "item.__class__"])
def test_a_prompt_template_can_run_nothing(tmp_path, expression):
    (file := tmp_path / "prompt.txt").write_text(f"{{{{ {expression} }}}}")
    with pytest.raises(SecurityError):
        template(file).render(item="text")
