"""A user's Python function as the grader. Its grades are stored by content, and a replay only reads them."""

import inspect
import json
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, SupportsFloat

from pydantic import Field, TypeAdapter, ValidationError

from benchproof.core.answers import Grade
from benchproof.core.errors import StudyError
from benchproof.core.records import digest, read_json, write_atomically
from benchproof.core.wording import counted
from benchproof.graders.config import ARCHIVE_MARK, PythonFunction, is_from_archive
from benchproof.graders.protocol import NO_ANSWER, Question, failed

# In an archive's store: each Python grader's grades, by its label.
ARCHIVED_GRADES = "grades.json"
ARGUMENTS = ("answer", "target", "prompt")
# A function may be slow or paid for, so no more than this many grades are lost to an interruption.
SAVED_EVERY = 500

# The score, status and cause, by the digest of the question.
Grades = dict[str, tuple[Annotated[float, Field(ge=0, le=1)] | None, str, str]]
STORED = TypeAdapter(dict[str, Grades])


def python_grades(
    grader: PythonFunction, store: Path, used: Grades, questions: Sequence[Question]
) -> list[Grade]:
    """Also adds them to `used`, from which the archive is made."""
    keys = [digest([answer.text, check.target, check.prompt])[:32] for answer, check in questions]
    asked = dict(zip(keys, questions, strict=True))
    known = _archived(grader, store, asked) if is_from_archive(grader.file) else _graded(grader, store, asked)
    used |= {key: known[key] for key in keys}
    return [Grade(score, "", status, cause) for score, status, cause in map(known.__getitem__, keys)]


def archived_grades(store: Path) -> dict[str, Grades]:
    path = store / ARCHIVED_GRADES
    try:
        return STORED.validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise StudyError(f"{path} is damaged. Ask for the original archive.") from None


def _archived(grader: PythonFunction, store: Path, asked: dict[str, Question]) -> Grades:
    known = archived_grades(store).get(grader.label, {})
    if missing := len(asked.keys() - known.keys()):
        raise StudyError(
            f"The archive has no grade by {grader.label} for {counted(missing, 'answer')}, and code from an "
            f"archive is never run. If you have read the code and trust it, delete {ARCHIVE_MARK}."
        )
    return known


def _graded(grader: PythonFunction, store: Path, asked: dict[str, Question]) -> Grades:
    folder = _folder(grader, store)
    known: Grades = {}
    for file in sorted(folder.glob("[!.]*.json")):
        known |= {key: grade for key, grade in read_json(file).items() if key in asked}
    if new := [key for key in asked if key not in known]:
        with _loaded(grader) as grade_one:
            for start in range(0, len(new), SAVED_EVERY):
                made = {key: grade_one(asked[key]) for key in new[start : start + SAVED_EVERY]}
                known |= {key: (grade.score, grade.status, grade.cause) for key, grade in made.items()}
                # An exception may be a passing fault, so it is not kept for another run.
                if kept := {key: known[key] for key in made if made[key].status != "grader_failed"}:
                    write_atomically(folder / f"{digest(kept)[:32]}.json", json.dumps(kept).encode())
    return known


def _folder(grader: PythonFunction, store: Path) -> Path:
    """Grades by the first data that the code was seen with lie in the code's own folder."""
    code = digest([grader.function, *(digest(file.read_bytes()) for file in grader.files())])
    folder, files = store / "grades" / code[:32], grader.data_files()
    if not files:
        return folder
    data, first = digest(sorted({digest(file.read_bytes()) for file in files}))[:32], folder / "first_data"
    if not first.exists():
        write_atomically(first, data.encode())
    return folder if first.read_text() == data else folder / data


@contextmanager
def _loaded(grader: PythonFunction) -> Iterator[Callable[[Question], Grade]]:
    """As `python file.py` would, it finds the modules beside it. They are forgotten afterwards."""
    module, folder = ModuleType("benchproof_user_grader"), str(grader.file.resolve().parent)
    module.__file__, before = str(grader.file), set(sys.modules)
    own = {file.relative_to(grader.file.parent).parts[0].removesuffix(".py") for file in grader.files()}
    sys.path.insert(0, folder)
    sys.modules[module.__name__] = module
    try:
        try:
            exec(compile(grader.file.read_bytes(), grader.file, "exec"), vars(module))
            function = getattr(module, grader.function)
            names = _arguments_of(function)
        except (Exception, SystemExit) as error:
            raise StudyError(f"{grader.python} cannot be used. {type(error).__name__}: {error}") from None
        yield partial(_grade, function, names)
    finally:
        sys.path.remove(folder)
        for name in sys.modules.keys() - before:
            if name.partition(".")[0] in {*own, module.__name__}:
                del sys.modules[name]


def _arguments_of(function: Callable[..., Any]) -> dict[str, str]:
    """Each parameter is given the one of ARGUMENTS that it is named after, or else that in its place."""
    names = {}
    for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        is_required = (
            parameter.default is parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        )
        if name in ARGUMENTS:
            names[name] = name
        elif is_required and place >= len(ARGUMENTS):
            raise TypeError(f"it can be given {', '.join(ARGUMENTS)}, but not {name}")
        elif is_required:
            names[name] = ARGUMENTS[place]
    if "answer" not in names.values() or inspect.iscoroutinefunction(function):
        raise TypeError(f"write it as def {function.__name__}(answer, target)")
    return names


def _grade(function: Callable[..., object], names: dict[str, str], question: Question) -> Grade:
    answer, check = question
    given = {"answer": answer.text, "target": check.target, "prompt": check.prompt}
    try:
        value = function(**{name: given[meaning] for name, meaning in names.items()})
    except (Exception, SystemExit) as error:
        traceback.print_exc(limit=-1)  # Into the job's log, since its words may hold a key or a path.
        return failed(type(error).__name__)
    if value is None:
        return NO_ANSWER
    with suppress(TypeError, ValueError, OverflowError):  # An array offers a float, but may hold several.
        if isinstance(value, SupportsFloat) and 0 <= float(value) <= 1:
            return Grade(float(value))
    return failed("not_a_score")
