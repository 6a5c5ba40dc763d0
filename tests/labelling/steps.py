"""An audit, its round's sheet, and a person who fills it in."""

import csv
from pathlib import Path

from benchproof.files.core_tables import save_data
from benchproof.paths import ROOT, label_files
from benchproof.runtime.making import record_making
from benchproof.scores.analysis import analyse
from benchproof.sources.drawn_labels import with_rounds
from benchproof.sources.read import read_logs
from benchproof.swap.battles.analysis import analyse_logs

ANSWERS = ROOT / "examples/scores/answers.csv"


def audited(log):
    """What `benchproof audit` leaves for `label`, without the figures and the report."""
    data, results = read_logs([log]), Path("results/audit")
    topic, analysis = ("swap", analyse_logs) if data.battles.height else ("scores", analyse)
    save_data(results / "data/logs", data)
    result = analysis(with_rounds(data, label_files("audit"), topic, results))
    result.save(findings := results / f"findings/{topic}.json")
    record_making(results / "making.json", [findings], {}, offline=False)
    return result


def sheet(folder, number=1):
    with (folder / f"labels/audit/round-{number}.csv").open(encoding="utf-8-sig", newline="") as file:
        return [*csv.DictReader(file)]


def truly(row):
    if row["choices"].startswith("right"):
        return "right"
    return "pass" if f"makes {row['target']}." in row["answer"] else "fail"


def fill(folder, name="round-1-ann.csv", number=1, label=truly, rows=slice(None)):
    lines = ["id,label", *(f"{row['id']},{label(row)}" for row in sheet(folder, number)[rows])]
    (folder / "labels/audit" / name).write_text("\n".join(lines))


def labelled(result):
    return dict(result.tables["leaderboard"].filter(method="labelled")["model", "score"].rows())
