"""The report's rules, through Snakemake."""

import hashlib
import html
import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from benchproof.core.records import read_json
from benchproof.core.results import LONGEST_TEXT
from support.study import ROOT, Study, small_grid


def test_the_control_report_leads_with_verdicts_and_shows_everything(control, visit):
    page = visit(control.results / "report.html", width=360)
    sections = page.locator("main > section").evaluate_all("all => all.map(each => each.id)")
    assert (sections[0], sections[-3:]) == ("grid", ["calls", "gallery", "making"])
    assert page.locator("header nav a").count() == 4
    expect(page.locator("header nav a").last).to_be_in_viewport()
    page.locator("details").evaluate_all(
        "all => all.forEach(each => Object.assign(each, {open: true, hidden: false}))"
    )
    lead, whole = (" ".join(page.locator(part).inner_text().split()) for part in ("#verdicts", "main"))
    for path in (control.results / "findings").glob("*.json"):
        findings = read_json(path)
        assert all(verdict["sentence"] in lead for verdict in findings["verdicts"])
        texts = [
            text
            for sample in findings["samples"]
            for case in sample["cases"]
            for text in case["texts"].values()
            if len(text) < LONGEST_TEXT
        ]
        assert all(" ".join(text.split()) in whole for text in findings["notes"] + findings["limits"] + texts)
    assert page.locator(".plot img").evaluate_all("all => all.length && all.every(img => img.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    links = page.locator("a:not([download])").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    places = page.locator("[id]").evaluate_all("all => all.map(each => '#' + each.id)")
    assert {link.partition("?")[0] for link in links} <= set(places)
    assert len(set(places)) == len(places)


@pytest.mark.exhaustive
def test_edits_rebuild_only_what_they_change_and_snakemakes_report_has_captions(tmp_path):
    checkout = tmp_path / "checkout"
    for name in ("workflow", "config"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("Snakefile", "environment.yml"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "resources").symlink_to(ROOT / "resources")
    study = Study(tmp_path / "study", checkout)
    config = {"swap": {"pairs": ROOT / "resources/swap/pairs.csv", "judges": ["simulated:biased"]}}
    study.run(config)
    checkout = study.root = checkout.rename(tmp_path / "moved")
    assert "Nothing to be done" in study.run(config, "--dry-run").output

    def edit(name, comment):
        with (checkout / "workflow/benchproof/report" / name).open("a") as file:
            file.write(comment)

    edit("figures.py", "# edited\n")
    assert set(study.run(config, "figures").jobs) == {"plot_swap", "figures"}
    # making.json holds a hash of the code.
    assert set(study.run(config).jobs) == {"record_making", "write_report", "all"}
    edit("templates/page.css", "/* edited */\n")
    assert set(study.run(config).jobs) == {"write_report", "all"}
    shutil.rmtree(study.results / "figures")
    assert set(study.run(config, "figures").jobs) == {"plot_swap", "figures"}

    study.run(config, "--report", "snakemake-report.html")
    source = (study.results / "snakemake-report.html").read_text()
    shown = [json.loads(text) for text in re.findall(r'"caption": ("(?:[^"\\]|\\.)*")', source)]
    captions = read_json(study.results / "figures/swap/captions.json").values()
    assert {html.unescape(re.sub("<.*?>", "", text)).strip() for text in shown} > set(captions) != set()


def test_a_users_rule_gets_figures_tables_and_methods_on_a_fresh_run(tmp_path, study, server):
    wanted = ["figures/grid_drawings/heat_map.pdf", "latex/tables/calls_costs.tex", "latex/methods.tex"]
    wanted = [f"results/study/{name}" for name in [*wanted, "latex/macros.tex", "figures/grid_judges"]]
    rule = f"rule paper:\n    input: {wanted}\n    output: 'paper'\n    shell: 'ls {{input}} > {{output}}'\n"
    (tmp_path / "Snakefile").write_text(f"include: {str(ROOT / 'Snakefile')!r}\n{rule}")
    (study.folder / "rubric.txt").write_text("Rate it. {form}")
    study.root = tmp_path
    models = ["lab:one", {"model": "lab:two", "label": "Two", "temperature": 0.7, "max_tokens": 900}]
    config = small_grid(server, models=models, famous_samples=2, rubric="rubric.txt")
    study.run(config, "paper")

    assert (study.folder / wanted[0]).read_bytes().startswith(b"%PDF")
    methods = (study.results / "latex/methods.tex").read_text()
    for said in (
        "made by lab:two as Two (temperature 0.7, at most 900 tokens), and by lab:one (temperature 1.0).",
        "rated by lab:judge (temperature 0.0).",
        "1 sample of each prompt and 2 of a famous one",
        "resvg-py 0.5.0) on white, at 256 pixels",
        f"a fixed rubric (SHA-256 {hashlib.sha256(b'Rate it. {form}').hexdigest()[:12]})",
    ):
        assert said in methods
    assert re.search("Rate it.*form.*calls grid rubric", (study.results / "latex/macros.tex").read_text())

    assert "Nothing to be done" in study.run(config, "paper").output
    refused = study.run(config, "results/study/figures/grid_drawings/heatmap.pdf", fails=True).output
    assert re.search("heatmap.pdf: this study does not make it.*heat_map.pdf", refused)
