"""`benchproof run`: what it prints, and its exit codes."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from benchproof.paths import PACKAGE
from benchproof.runtime.progress import Progress
from support.server import error
from support.study import benchproof

BIASED = {"swap": {"judges": ["simulated:biased"], "repeats": 0}}


def run(study, config, *arguments, **options):
    (study.folder / "mine.yaml").write_text(yaml.safe_dump(config))
    return benchproof(study.folder, "run", "mine.yaml", *arguments, **options)


def test_it_says_what_it_found_also_when_up_to_date_or_left_locked(study):
    locks = study.folder / ".snakemake/locks"
    locks.mkdir(parents=True)
    (locks / "0.output.lock").write_text("results/study/report.html\n")
    first, again = run(study, BIASED), run(study, BIASED, "--strict", "--", "--cores", "2")
    assert (first.code, again.code) == (0, 1), first.output + again.output
    fault = next(row for row in study.table("verdicts.csv") if row["outcome"] == "fault")
    for output in (first.output, again.output):
        assert fault["sentence"] in output
        assert fault["next_step"] in output
        assert output.endswith("Report: results/study/report.html\n")
        assert len(output.splitlines()) <= 50


def test_in_a_container_it_gives_the_verdicts_of_its_own_study(study):
    """There every run has the same process ids."""
    container = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    if not shutil.which("unshare") or subprocess.run([*container, "true"], check=False).returncode:
        container = []  # Docker forbids this by default, and a skip would fail CI there.
    for name, code in [("fair", 0), ("biased", 1)]:
        config = {"study": name, "swap": {"judges": [f"simulated:{name}"], "repeats": 0}}
        ran = run(study, config, "--strict", within=container)
        assert (ran.code, ran.output.splitlines()[-1]) == (code, f"Report: results/{name}/report.html")


@pytest.mark.parametrize(
    ("swap", "words"),
    [({"margin": 5}, "swap.margin"), ({"pairs": "mine.yaml"}, "mine.yaml: no header row has the columns")],
)
def test_a_bad_config_or_input_gets_a_few_plain_lines(study, swap, words):
    ran = run(study, {"swap": BIASED["swap"] | swap})
    assert ran.code == 2
    assert words in ran.output
    assert len(ran.output.splitlines()) <= 4


def test_an_incomplete_study_outranks_a_fault(study, server):
    server.respond = lambda request: error(503)
    swap = {"judges": ["simulated:biased", "lab:down"], "repeats": 0}
    ran = run(study, {"providers": [server.provider(retries=0)], "swap": swap}, "--strict")
    assert ran.code == 3
    assert "INCOMPLETE" in ran.output


def test_a_quiet_run_of_one_target_ends_as_incomplete_and_a_plan_after_it_does_not(study, server):
    server.respond = lambda request: error(503)
    config = {"providers": [server.provider(retries=0)], "swap": {"judges": ["lab:down"], "repeats": 0}}
    assert run(study, config, "--", "results/study/swap/verdicts.csv", "--quiet", "all").code == 3
    planned = run(study, config, "--", "plan")
    assert (planned.code, "INCOMPLETE" in planned.output) == (0, False)
    assert "40 calls to make" in planned.output


def test_progress_follows_snakemakes_events(study, capsys, monkeypatch):
    events, progress = study.folder / "events", Progress()
    plugin = {"PYTHONPATH": str(PACKAGE / "runtime/plugins"), "BENCHPROOF_EVENTS": str(events)}
    study.run(BIASED, "swap/pairs.csv", "--logger", "benchproof", env=plugin)
    progress.hear(events.read_text().splitlines())
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    progress.show()
    assert "import pairs | step 1 of 1 | " in capsys.readouterr().err


def test_a_graders_error_says_that_it_is_of_the_labelled_tasks_alone(control):
    sentences = [row["sentence"] for row in control.table("verdicts.csv")]
    assert any("higher than the labels do on the labelled tasks" in each for each in sentences)


def test_every_verdict_that_is_not_clean_has_a_next_step(control):
    rows = control.table("verdicts.csv")
    assert {row["audit"] for row in rows if row["outcome"] == "fault"} == {
        "scores",
        "grid",
        "swap",
        "director",
    }
    assert all(row["next_step"] for row in rows if row["outcome"] != "clean")


def test_columns_that_nothing_reads_are_named(study):
    tables = {
        "pairs.csv": "Prompt,v2\nprompt;response_a;response_b;Gold\nWhich?;This, that, those;That;a",
        "items.csv": "item,prompt,owner\ncat,Draw a cat,me",
        "rubric.csv": "id,prompt,contains\nq,Say yes.,yes\nr,Say no.,no",
        "answers.csv": "model,item,answer,error,seconds\nm,q,yes,,1\nm,r,,RateLimitError,2",
    }
    for name, text in tables.items():
        (study.folder / name).write_text(text)
    config = {
        "swap": {"pairs": "pairs.csv", "judges": ["simulated:biased"]},
        "grid": {"items": "items.csv", "models": ["simulated:alder"], "judges": ["simulated:steady"]},
        "director": {"items": "rubric.csv", "answers": "answers.csv"},
    }
    study.run(config, "verdicts.csv")
    for topic, file, column in [
        ("swap", "pairs", "gold"),
        ("grid", "items", "owner"),
        ("director", "answers", "seconds"),
    ]:
        notes = json.loads((study.results / f"findings/{topic}.json").read_text())["notes"]
        assert f"Columns of {file}.csv that were not used: {column}." in notes
    assert [(row["score"], row["missing"]) for row in study.table("director/summary.csv")][:1] == [
        ("1.0", "1")
    ]
