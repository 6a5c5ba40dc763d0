"""The LaTeX files, set by pdflatex and read back from the PDF."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.results import Exhibit, Result
from benchproof.report.latex import write_latex
from benchproof.report.tex_text import escape, key_of, macro_names
from support.study import ROOT

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext"
)


def typeset(source):
    """The PDF's text, and TeX's log."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source.name]
    ran = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, errors="replace")
    assert ran.returncode == 0, ran.stdout[-2000:]
    text = subprocess.check_output(["pdftotext", "-layout", source.with_suffix(".pdf"), "-"], text=True)
    return " ".join(text.split()), source.with_suffix(".log").read_text(errors="replace")


def typeset_findings(folder, findings, body, preamble=""):
    findings.save(folder / "swap.json")
    write_latex(
        [folder / "swap.json"], folder / "macros.tex", folder / "methods.tex", folder / "tables", "my_study"
    )
    start = rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\input{{macros}}\begin{{document}}"
    (folder / "paper.tex").write_text(rf"{start}{body}\end{{document}}")
    return typeset(folder / "paper.tex")


@needs_tex
def test_the_example_paper_prints_the_tables_numbers(control, tmp_path):
    folder = shutil.copytree(ROOT / "examples/paper", tmp_path / "examples/paper")
    (tmp_path / "results").symlink_to(control.results.parent)
    text, log = typeset(folder / "paper.tex")
    biased = next(row for row in control.table("swap/summary.csv") if row["judge"] == "biased")
    assert f"{float(biased['flip_rate']):.1%} of the biased judge" in text
    assert re.search(r"verdict.{0,40}fault", text)
    assert text.count("Simulated data") == 3  # the title, the figure and the table
    assert "resvg" in text
    assert "Overfull" not in log


@needs_tex
def test_every_table_of_the_control_study_is_set(control, tmp_path):
    tables = sorted((control.results / "latex/tables").glob("*.tex"))
    body = "".join(table.read_text() + "\n\n" for table in tables)
    text, _ = typeset_findings(tmp_path, Result("swap", "None"), body)
    assert text.count("Simulated data.") == len(tables) > 10


@needs_tex
@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}"])
def test_any_text_is_printed_and_none_is_obeyed(tmp_path, preamble):
    every = "".join(map(chr, [*range(0x500), *range(0x2000, 0x2300), 0xD83D, 0x1F9A9]))
    cells = [r"\input{x} 50% & #1", "[3pt]", "*", "a\n\nb", "通义", "a--b"]
    table = Exhibit("odd", every, ["Name", "n"], [[cell, "-1.5"] for cell in cells])
    findings = Result(
        "swap", "Swap", numbers={every: every, "p": "<0.001"}, exhibits=[table], methods=[every]
    )
    body = r"\input{tables/swap_odd}\par $p \SwapP$\par \SwapOddCaption\par\input{methods}"
    text, log = typeset_findings(tmp_path, findings, body, preamble)
    for printed in (r"\input{x} 50% & #1", "[3pt]", "[U+901A][U+4E49]", "a--b", "\u22121.5", "p < 0.001"):
        assert printed in text
    assert "Missing character" not in log


@needs_tex
def test_incomplete_results_say_so_in_tables_macros_and_the_log(tmp_path):
    findings = Result("swap", "Swap", gaps=["1 call"], exhibits=[Exhibit("t", "", ["A"], [])])
    text, log = typeset_findings(tmp_path, findings, r"\StudyStatus\par\input{tables/swap_t}")
    assert text.count("Incomplete study") == 2
    assert "benchproof Warning: Incomplete study" in log


@needs_tex
def test_a_long_table_can_run_over_pages(tmp_path):
    findings = Result("swap", "Swap", exhibits=[Exhibit("t", "", ["Model"], [[f"m{n}"] for n in range(120)])])
    body = r"{\let\tabular\longtable \let\endtabular\endlongtable \input{tables/swap_t}}"
    text, log = typeset_findings(tmp_path, findings, body, r"\usepackage{longtable}")
    assert "m119" in text
    assert "(3 pages" in log


@needs_tex
def test_a_number_is_found_by_its_key_and_an_unknown_key_stops_the_build(tmp_path):
    numbers = {"qwen/qwen3.7-max p_holm": "0.25", "a-b": "one", "a_b": "two", "50% é": "three"}
    findings = Result("swap", "Swap", numbers=numbers)
    body = (
        r"\section{\StudyValue{swap a-b}} \StudyValue{swap a_b} $p=\StudyValue{swap qwen/qwen3.7-max p_holm}$"
    )
    text, _ = typeset_findings(tmp_path, findings, body + r" \StudyValue{swap 50[U+0025] [U+00E9]}")
    assert "one two p = 0.25 three" in text
    with pytest.raises(AssertionError, match="The study has no key `swap a-c'"):
        typeset_findings(tmp_path, findings, r"\StudyValue{swap a-c}")


@given(st.lists(st.text("a %[]U+025", max_size=9), unique=True))
def test_keys_differ_as_tex_reads_them(models):
    assert len({" ".join(key_of(f"grid {model}").split()) for model in models}) == len(models)


def test_macro_names_are_readable_and_outlast_new_models():
    models = ["gpt-4.1", "gpt-41", "command-r", "command-r+", "Modèle", "通义", "智谱"]
    phrases = [f"swap {model} flip rate" for model in models]
    names = macro_names(phrases)
    assert names[0] == "SwapGptFourPointOneFlipRate"
    assert names[4] == "SwapModeleFlipRate"
    assert names == [macro_names([phrase])[0] for phrase in phrases]


def test_a_name_that_two_models_would_share_goes_to_neither():
    assert "SwapABPairs" not in macro_names(["swap a-b pairs", "swap a_b pairs"])


@given(st.lists(st.text("aA1.-_ +é通", max_size=4) | st.text(), unique=True))
def test_macro_names_are_letters_and_differ(models):
    names = macro_names([f"grid {model}" for model in models])
    assert len(set(names)) == len(models)
    assert all(re.fullmatch("[A-Za-z]+", name) for name in names)


@given(st.text())
def test_escaped_text_is_one_line_of_ascii(text):
    assert re.fullmatch("[ -~]*", escape(text))
