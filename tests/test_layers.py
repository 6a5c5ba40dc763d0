"""Imports point one way."""

import ast
import subprocess
import sys

import pytest

from benchproof.paths import PACKAGE

ROWS = [
    {"paths", "__version__"},
    {"core"},
    {"files", "stats", "svg", "replies"},
    {"llm"},
    {"graders"},
    {"sources"},
    {"checks"},
    {"report"},
    {"scores", "grid", "swap", "director"},
    {"labelling"},
    {"runtime"},
    {"cli"},
]
ROW_OF = {name: number for number, row in enumerate(ROWS) for name in row}


def imported(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, file
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


@pytest.mark.parametrize("package", sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py")))
def test_a_package_imports_only_from_the_rows_above_its_own(package):
    names = {name for file in (PACKAGE / package).rglob("*.py") for name in imported(file)}
    used = {name.split(".")[1] for name in names if name.startswith("benchproof.")} - {package}
    assert {name for name in used if ROW_OF[name] >= ROW_OF[package]} == set()


@pytest.mark.parametrize("module", ["runtime.step", "runtime.config"])
def test_what_every_job_imports_loads_no_table_library(module):
    program = f"import sys, benchproof.{module}; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=PACKAGE.parent).returncode == 0
