# Needs every topic's findings and figures; gives report.html and the LaTeX files.

from benchproof.core.records import digest
from benchproof.paths import PACKAGE


report: "../report/workflow.rst"


FINDINGS = [findings_of(topic) for topic in TOPICS]
FIGURES = [f"{RESULTS}/figures/{topic}" for topic in TOPICS if topic != "calls"]
GALLERY = {"gallery": f"{RESULTS}/grid/gallery.json"} if STUDY.grid else {}


if STUDY.grid:

    rule gather_drawings:
        input:
            scores=SCORES,
            pictures=[] if GRID.scores else expand(rules.render_cell.output.pictures, cell=CELLS),
        output:
            **GALLERY,
        log:
            f"{RESULTS}/logs/gather_drawings.log",
        conda:
            ENVIRONMENT
        params:
            **step("grid.gallery:gather_drawings", factors=GRID.names),
        shell:
            STEP


rule write_report:
    input:
        **GALLERY,
        findings=FINDINGS,
        figures=FIGURES,
    output:
        report=report(f"{RESULTS}/report.html", caption="../report/page.rst", category="report"),
    log:
        f"{RESULTS}/logs/write_report.log",
    conda:
        ENVIRONMENT
    params:
        **step("report.page:write_report", study=STUDY.study),
        templates=digest([text_of(path) for path in sorted(PACKAGE.glob("report/templates/[a-z]*"))]),
    shell:
        STEP


rule write_latex:
    input:
        findings=FINDINGS,
    output:
        macros=f"{RESULTS}/latex/macros.tex",
        tables=directory(f"{RESULTS}/latex/tables"),
    log:
        f"{RESULTS}/logs/write_latex.log",
    conda:
        ENVIRONMENT
    params:
        **step("report.latex:write_latex", study=STUDY.study),
    shell:
        STEP


rule figures:
    input:
        FIGURES,


rule all:
    default_target: True
    input:
        rules.write_report.output,
        rules.write_latex.output,
