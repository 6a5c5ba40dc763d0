"""`benchproof audit` reports its own logs, wherever they lie and whatever else is at work."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from support.logs import fastchat_rows, inspect_log, write, write_every_format
from support.study import benchproof

pytestmark = pytest.mark.slow


@pytest.mark.exhaustive
def test_two_audits_in_one_folder_each_report_their_own_logs_and_leave_nothing_of_the_other(tmp_path):
    write(tmp_path / "judged/j_pair.jsonl", fastchat_rows(["12"] * 40, judge="partial-judge"))
    write(tmp_path / "graded/run.json", inspect_log([1, 0], "sound-model", "own"))
    with ThreadPoolExecutor(2) as pool:
        judged, graded = pool.map(
            lambda logs: benchproof(tmp_path, "audit", logs, "--strict"), ["judged", "graded"]
        )
    assert graded.code == 0, graded.output
    assert ("partial-judge" in judged.output, "sound-model" in judged.output) == (True, False)
    assert ("partial-judge" in graded.output, "sound-model" in graded.output) == (False, True)
    files = [file for file in (tmp_path / "results").rglob("*") if file.is_file()]
    names = {
        name for file in files for name in (b"partial-judge", b"sound-model") if name in file.read_bytes()
    }
    assert len(names) == 1


def test_a_cut_off_log_in_a_path_with_braces_beside_a_name_with_an_escape_code(tmp_path):
    folder = tmp_path / "{logs} of {a,b}"
    write(folder / "whole.json", inspect_log([1, 0], "red\x1b[31m", "own"))
    write(folder / "half.json", (folder / "whole.json").read_text()[:200])
    ran = benchproof(tmp_path, "audit", folder)
    results = tmp_path / "results/audit"
    assert ran.code == 3, ran.output
    assert "half.json, line" in (results / "summary.md").read_text()
    assert "\x1b" not in ran.output
    assert ElementTree.parse(results / "figures/scores/leaderboard.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("logs", ["graded", "judged"])
def test_the_saved_config_gives_the_same_files_and_a_second_audit_does_no_work(tmp_path, logs):
    def files():
        results = tmp_path / "results/audit"
        wanted = (file for suffix in ("csv", "md", "png", "tex") for file in results.rglob(f"*.{suffix}"))
        return {
            str(file.relative_to(results)): file.read_bytes()
            for file in wanted
            if not file.name.startswith("exact.") and ".tables" not in file.parts
        }

    write_every_format(tmp_path)
    first = benchproof(tmp_path, "audit", logs)
    made, time = files(), (tmp_path / "results/audit/report.html").stat().st_mtime_ns
    assert benchproof(tmp_path, "audit", logs).output.strip() in first.output
    assert (tmp_path / "results/audit/report.html").stat().st_mtime_ns == time
    shutil.rmtree(tmp_path / "results")
    assert benchproof(tmp_path, "run", "config/audit.yaml").code == first.code
    again = files()
    assert [name for name in sorted({*made, *again}) if made.get(name) != again.get(name)] == []


def test_a_second_flag_of_columns_adds_to_the_first(tmp_path):
    write(tmp_path / "m.csv", "case,passed,rating\n1,1,3\n2,1,5\n")
    ran = benchproof(tmp_path, "audit", "m.csv", "--columns", "score=rating", "--columns", "item=case")
    assert "m scores 4.00" in ran.output


def test_what_is_left_of_earlier_results_is_named(study):
    write(study.folder / "j_pair.jsonl", fastchat_rows(["12"] * 40))
    write(study.folder / "run.json", inspect_log([1, 0], scorer="own"))
    write(study.folder / "both.yaml", "study: s\nswap: {logs: [j_pair.jsonl]}\nscores: {logs: [run.json]}")
    write(study.folder / "one.yaml", "study: s\nscores: {logs: [run.json]}")
    assert "Warning" not in benchproof(study.folder, "run", "both.yaml", "--", "archive").output
    assert "an earlier config left figures/swap, swap/" in benchproof(study.folder, "run", "one.yaml").output
    audited = benchproof(study.folder, "audit", "run.json", "--study", "s").output
    assert "archive.zip holds earlier results" in audited
