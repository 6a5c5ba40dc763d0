"""A grader as a config names it."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from benchproof.core.config import ModelEntry, Section
from benchproof.graders.plain import PLAIN

# By the packages' own names, which works however benchproof was installed.
INSTALL_NLI = "python -m pip install 'torch>=2.9' 'transformers>=5.27,<6'"
# `benchproof replay` leaves this file in the folder that it unpacks. No config can undo it.
ARCHIVE_MARK = "FROM_AN_ARCHIVE.txt"
DATA_FILE = re.compile(r"[\w ./-]{1,200}\.(?:csv|tsv|jsonl?|txt|md|toml|ya?ml)")
WRITES = re.compile(
    rb"""(?<!stderr)(?<!stdout)\.write|\bdump\(|\bto_(?:csv|json)\(|Handler|basicConfig"""
    rb"""|open\((?:[^()\n]|\([^()\n]*\))*["'][wa][bt+]?["']"""
)


def is_from_archive(path: Path) -> bool:
    """Whether the working directory, or this file, lies in what an archive was unpacked to."""
    folders = [Path.cwd(), *Path.cwd().parents, *path.resolve().parents]
    return any((folder / ARCHIVE_MARK).exists() for folder in folders)


class PythonFunction(Section):
    python: str = Field(description="Your own grader, as file.py:function.")

    @model_validator(mode="after")
    def _found(self) -> Self:
        """The file is read here, but not run."""
        if self.file.suffix != ".py" or not self.function.isidentifier():
            raise ValueError("write a Python grader as file.py:function")
        if is_from_archive(self.file):
            return self
        if not self.file.is_file():
            raise ValueError(f"there is no file {self.file} (looked from {Path.cwd()})")
        if not any(self.function in _names_bound(node) for node in ast.walk(_parsed(self.file))):
            raise ValueError(f"{self.file} has no function {self.function}")
        return self

    @property
    def file(self) -> Path:
        return Path(self.python.rpartition(":")[0].strip()).expanduser()

    @property
    def function(self) -> str:
        return self.python.rpartition(":")[2].strip()

    @property
    def label(self) -> str:
        return f"{self.file.name}:{self.function}"

    def files(self) -> list[Path]:
        """Its file, and the modules in the same folder that it imports, directly or through one another."""
        found = [] if is_from_archive(self.file) else [self.file]
        for file in found:
            for module in (name for node in ast.walk(_parsed(file)) for name in _modules_imported(node)):
                path = self.file.parent / module
                beside = [path.with_suffix(".py"), *sorted(path.rglob("*.py"))]
                found += [each for each in beside if each.is_file() and each not in found]
        return found

    def data_files(self) -> list[Path]:
        """Those that its code names. None if it writes, since its own log would make every grade stale."""
        code = self.files()
        if any(WRITES.search(file.read_bytes()) for file in code):
            return []
        nodes = (node for file in code for node in ast.walk(_parsed(file)))
        texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
        inner = ["", *(text for text in texts if re.fullmatch(r"[\w-]{1,50}", text))]
        folders = [*filter(Path.is_dir, (top / name for top in (self.file.parent, Path()) for name in inner))]
        paths = {folder / name for name in filter(DATA_FILE.fullmatch, texts) for folder in folders}
        return sorted(filter(Path.is_file, paths))


def _parsed(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise ValueError(f"{file}, line {error.lineno}: {error.msg}") from None


def _names_bound(node: ast.AST) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name]
    return [node.id] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else []


def _modules_imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    return [node.module.partition(".")[0]] if isinstance(node, ast.ImportFrom) and node.module else []


def _grader(value: Any) -> str | ModelEntry | PythonFunction:
    if isinstance(value, PythonFunction) or (isinstance(value, Mapping) and "python" in value):
        return PythonFunction.model_validate(value)
    if isinstance(value, str) and ".py:" in value:
        raise ValueError('write a Python grader as {python: "file.py:function"}')
    if not isinstance(value, str) or ":" in value:
        return ModelEntry.model_validate(value)
    if (name := value.strip().lower()) not in PLAIN:
        raise ValueError(
            f"a grader is {', '.join(PLAIN)}, a chat model written as provider:id, "
            'or {python: "file.py:function"}'
        )
    return name


GraderEntry = Annotated[str | ModelEntry | PythonFunction, BeforeValidator(_grader)]
# The same as plain JSON, which is how a step receives it.
GraderSpec = str | Mapping[str, Any]


def grader_name(grader: GraderEntry | GraderSpec) -> str:
    entry = _grader(grader)
    return entry if isinstance(entry, str) else entry.label


def code_files(grader: GraderEntry | GraderSpec) -> list[Path]:
    """What a rule declares as sources, so that an edit to a Python grader makes its grades stale."""
    entry = _grader(grader)
    return entry.files() + entry.data_files() if isinstance(entry, PythonFunction) else []
