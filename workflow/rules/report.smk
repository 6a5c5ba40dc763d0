# Needs every topic's findings and figures; gives report.html and the LaTeX files.

from benchproof.paths import PACKAGE
from benchproof.runtime.making import public


report: "../report/workflow.rst"


FINDINGS = [findings_of(topic) for topic in TOPICS]
FIGURE_FOLDERS = [f"figures/{topic}" for topic in TOPICS if topic != "calls"]
FIGURES = [f"{RESULTS}/{KEPT}/{folder}" for folder in FIGURE_FOLDERS]
GALLERY = {"gallery": f"{RESULTS}/grid/gallery.json"} if STUDY.grid and GRID.crossed_drawings else {}


if GALLERY:

    rule gather_drawings:
        input:
            reruns(),
            scores=SCORES,
            pictures=[] if GRID.scores else expand(rules.render_cell.output.pictures, cell=CELLS),
        output:
            **GALLERY,
        log:
            log_of("gather_drawings"),
        group:
            "report"
        conda:
            ENVIRONMENT
        params:
            **step("grid.gallery:gather_drawings", factors=GRID.names),
        shell:
            STEP


rule record_making:
    input:
        reruns(),
        findings=FINDINGS,
    output:
        making=f"{RESULTS}/making.json",
    log:
        log_of("record_making"),
    group:
        "report"
    conda:
        ENVIRONMENT
    params:
        **step(
            "runtime.making:record_making",
            audits=public(STUDY.model_dump(include=set(STUDY.audits))),
            offline=STUDY.offline,
        ),
    shell:
        STEP


rule write_report:
    input:
        reruns(),
        **GALLERY,
        findings=FINDINGS,
        folders=FIGURES,
        making=rules.record_making.output.making,
        templates=[*map(source, sorted(PACKAGE.glob("report/templates/[a-z]*")))],
    output:
        report=report(f"{RESULTS}/report.html", caption="../report/page.rst", category="report"),
    log:
        log_of("write_report"),
    group:
        "report"
    conda:
        ENVIRONMENT
    params:
        **step("report.page:write_report", study=STUDY.study),
    shell:
        STEP


rule write_latex:
    input:
        reruns(),
        findings=FINDINGS,
    output:
        macros=f"{RESULTS}/latex/macros.tex",
        methods=f"{RESULTS}/latex/methods.tex",
        folder=directory(f"{RESULTS}/{KEPT}/latex/tables"),
    log:
        log_of("write_latex"),
    group:
        "report"
    conda:
        ENVIRONMENT
    params:
        **step("report.latex:write_latex", study=STUDY.study),
    shell:
        STEP


rule list_verdicts:
    input:
        reruns(),
        findings=FINDINGS,
        claimed=CLAIMS,
    output:
        **({"claims": table("claims")} if CLAIMS else {}),
        verdicts=table("verdicts"),
        summary=f"{RESULTS}/summary.md",
    log:
        log_of("list_verdicts"),
    group:
        "report"
    conda:
        ENVIRONMENT
    params:
        **step("report.verdicts:list_verdicts"),
    shell:
        STEP


# The other rules' tables that may be empty, by the names under which users know them.
COPIES = [
    str(file).removeprefix(f"{RESULTS}/{KEPT}/").removesuffix(".table")
    for each in workflow.rules
    for file in each.output
    if str(file).startswith(f"{RESULTS}/{KEPT}/")
    and str(file).endswith(".table")
    and not each.has_wildcards()
]


rule copy_table:
    input:
        reruns(),
        kept=f"{RESULTS}/{KEPT}/{{table}}.table",
    output:
        wanted=f"{RESULTS}/{{table}}.csv",
    log:
        log_of("copy_table/{table}"),
    wildcard_constraints:
        table="|".join(COPIES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("files.copies:copy_table"),
    shell:
        STEP


# These two run only for a rule, or a command line, that asks for a figure, a LaTeX table or their folder.
FOLDERS = "|".join([*FIGURE_FOLDERS, "latex/tables"])


rule copy_member:
    input:
        reruns(),
        kept=f"{RESULTS}/{KEPT}/{{folder}}",
    output:
        wanted=f"{RESULTS}/{{folder}}/{{member}}",
    log:
        log_of("copy_member/{folder}/{member}"),
    wildcard_constraints:
        folder=FOLDERS,
        member=r"[^/]+\.(pdf|svg|png|csv|json|tex)",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("files.copies:copy_member"),
    shell:
        STEP


rule copy_folder:
    input:
        reruns(),
        kept=f"{RESULTS}/{KEPT}/{{folder}}",
    output:
        wanted=directory(f"{RESULTS}/{{folder}}"),
    log:
        log_of("copy_folder/{folder}"),
    wildcard_constraints:
        folder=FOLDERS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("files.copies:copy_folder"),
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
        rules.list_verdicts.output,
