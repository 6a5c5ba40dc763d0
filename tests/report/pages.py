"""Small made-up results, and their report."""

import subprocess

from PIL import Image

from benchproof.core.results import Case, Estimate, Exhibit, Result, Sample, Verdict
from benchproof.files.tables import table_of
from benchproof.grid import gallery
from benchproof.report.page import write_report
from benchproof.runtime.making import record_making

FACTORS = ["animal", "vehicle"]
MARKUP = "</script><!--<script>document.title='ran'</script><svg onload=\"document.title='ran'\">{{ 7 * 7 }}"


def row(model="one", animal="otter", vehicle="boat", sample=1, **values):
    names = {"model": model, "animal": animal, "vehicle": vehicle, "sample": sample}
    return names | {"judge": "j", "status": "ok", "score": 3.0, "picture": "a #1.png"} | values


def build(folder, rows, **topics):
    scores, drawings = (
        table_of("grid/scores", rows, first="animal", second="vehicle"),
        folder / "grid/gallery.json",
    )
    drawings.parent.mkdir(parents=True)
    Image.new("RGB", (800, 800), "teal").save(folder / "grid/a #1.png")
    gallery.gather_drawings({"scores": scores}, drawings, FACTORS)
    record_making(folder / "making.json", [], {"grid": {"samples": 3}}, offline=False)
    found = {"grid": Result("grid", "Grid")} | topics
    for name, findings in found.items():
        findings.save(folder / f"{name}.json")
    write_report(
        [folder / f"{name}.json" for name in found],
        [],
        folder / "making.json",
        folder / "report.html",
        "s",
        drawings,
    )
    return folder / "report.html"


def eventful():
    """A topic with each kind of outcome, and evidence behind them."""
    fooled = Estimate("fooled", 0.5, 0.3, 0.7, 0.1)
    verdicts = [Verdict("fair", "Is it fooled?", "clean", "fair is not fooled.")]
    verdicts += [
        Verdict(f"m{n}", "Is it tuned?", "open", f"m{n} may be.", "Add 27 samples.", fooled)
        for n in range(15)
    ]
    verdicts.append(
        Verdict(
            "a & b",
            "Is it fooled?",
            "fault",
            "It passes a denial.",
            "Use a criterion.",
            fooled,
            ["rates", "denials"],
        )
    )
    texts = {"Answer": "It is insured.", "Altered": "It is not insured."}
    samples = [
        Sample(
            name,
            subject,
            name,
            [Case(f"{name} {n} of {subject}", texts, changed=[*texts]) for n in range(3)],
            474,
            "director/probes.csv",
        )
        for name in ("rewordings", "denials")
        for subject in ("fair", "a & b")
    ]
    rates = Exhibit("rates", "Rates, with 95% intervals.", ["Scorer", "Rate"], [["=cmd(), 50%", "-1.5"]])
    return Result(
        "director", "Rubric", verdicts, notes=["Its interval is wide."], exhibits=[rates], samples=samples
    )


def on_paper(page):
    return subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True, check=True).stdout
