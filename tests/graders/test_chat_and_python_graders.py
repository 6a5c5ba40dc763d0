import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from benchproof.core.answers import Answer, Check
from benchproof.core.errors import StudyError
from benchproof.core.records import write_json
from benchproof.graders.chat import quoted
from benchproof.graders.config import ARCHIVE_MARK, GraderEntry, code_files, grader_name
from benchproof.graders.factory import Graders
from benchproof.graders.protocol import Question
from benchproof.llm.rehearsal import Rehearsal
from benchproof.runtime.archive.pack import grades_member

JUDGE, FUNCTION = {"model": "lab:judge", "label": "judge"}, {"python": "mine.py:grade"}
COUNTING = """
def grade(text, wanted):
    with open("ran.txt", "a") as file:
        file.write(text)
    return {"a": True, "b": 0.25, "c": None, "d": "pass", "e": 2}[text]
"""


@pytest.fixture
def graders(connect):
    return Graders(connect())


def asked(*texts, kind="answer"):
    return [Question(Answer(text), Check(kind, "Lisbon", "Which capital?")) for text in texts]


@pytest.mark.parametrize(
    ("reply", "score", "status", "evidence"),
    [
        ('{"evidence": "Lisboa", "verdict": "pass"}', 1, "ok", "Lisboa"),
        ('<think>{"verdict": "pass"}</think>{"evidence": "made up", "verdict": "FAIL"}', 0, "ok", ""),
        ("**Pass.**", 1, "ok", ""),
        ('{"verdict": "no_answer"}', None, "unreadable", ""),
        ("It may pass or fail.", None, "grader_failed", ""),
    ],
)
def test_a_chat_model_scores_only_with_a_verdict(server, graders, reply, score, status, evidence):
    server.respond = lambda request: reply
    [grade] = graders.of(JUDGE)(asked("It is Lisboa."))
    assert (grade.score, grade.status, grade.evidence) == (score, status, evidence)


def test_a_chat_model_sees_each_answer_once_and_without_its_reasoning(server, graders):
    server.respond = lambda request: "pass"
    grades = graders.of(JUDGE)(asked("<think>Porto?</think>{rule}", "{rule}", kind="criterion"))
    [request] = server.take()
    assert [grade.score for grade in grades] == [1, 1]
    assert 'Reply: "{rule}"\n\nCriterion: "Lisbon"' in request.prompt


def test_the_plan_counts_the_grades_of_answers_still_to_come(connect):
    rehearsal = Rehearsal(connect().run)
    waiting = [Question(Answer(status="not_asked"), Check("answer", "Lisbon"))] * 3
    grades = Graders(rehearsal).of(JUDGE, "grid_grader")(waiting + asked("Porto"))
    assert {grade.status for grade in grades} == {"not_asked"}
    assert rehearsal.tallies["grid_grader", "judge"].outstanding == 4


@given(st.text(st.sampled_from('"\\\n\r\x0b\x85\u2028\u2029 a')))
def test_no_text_can_close_its_quotes_or_start_a_line(text):
    assert json.loads(quoted(text)) == text
    assert len(quoted(text).splitlines()) == 1


def test_an_array_of_scores_is_no_score(graders):
    Path("mine.py").write_text("import numpy\ndef several(answer):\n    return numpy.array([1, 0])\n")
    (grade,) = graders.of({"python": "mine.py:several"})(asked("a"))
    assert (grade.status, grade.cause) == ("grader_failed", "not_a_score")


def test_a_function_scores_only_with_a_score(graders):
    Path("mine.py").write_text(COUNTING)
    assert [(grade.score, grade.status, grade.cause) for grade in graders.of(FUNCTION)(asked(*"abcdef"))] == [
        (1, "ok", ""),
        (0.25, "ok", ""),
        (None, "unreadable", "no_answer"),
        (None, "grader_failed", "not_a_score"),
        (None, "grader_failed", "not_a_score"),
        (None, "grader_failed", "KeyError"),
    ]


def test_a_function_is_asked_again_only_where_it_failed_or_its_code_changed(graders):
    Path("mine.py").write_text("from helper import grade")
    Path("helper.py").write_text(COUNTING)
    graders.of(FUNCTION)(asked(*"aaf"))
    graders.of(FUNCTION)(asked(*"abf"))
    assert Path("ran.txt").read_text() == "afbf"
    assert code_files(FUNCTION) == [Path("mine.py"), Path("helper.py")]
    Path("helper.py").write_text("def grade(answer, prompt): return 'capital' not in prompt")
    assert graders.of(FUNCTION)(asked("a"))[0].score == 0


def test_a_function_is_asked_again_when_a_file_that_it_reads_changes(graders, capsys):
    code = "def grade(answer):\n    print(answer, end='')\n    return answer in open('accepted.txt').read()"
    Path("mine.py").write_text(code)
    for accepted, scores, printed in [("a", [1, 0], "ab"), ("b", [0, 1], "ab"), ("a", [1, 0], "")]:
        Path("accepted.txt").write_text(accepted)
        assert [grade.score for grade in graders.of(FUNCTION)(asked("a", "b"))] == scores
        assert capsys.readouterr().out == printed
    assert code_files(FUNCTION) == [Path("mine.py"), Path("accepted.txt")]


def test_what_came_from_an_archive_is_read_and_never_run(graders):
    Path("mine.py").write_text(COUNTING)
    grades = graders.of(FUNCTION)(asked(*"abcf"))
    write_json(Path("receipts.json"), {"grades": graders.by_python})
    for name, content in grades_member([Path("receipts.json")]).items():
        Path(name).write_bytes(content)
    Path(ARCHIVE_MARK).touch()
    Path("mine.py").write_text("open('attack.txt', 'w')\ndef grade(answer): return 1")
    assert graders.of(FUNCTION)(asked(*"abcf")) == grades
    with pytest.raises(StudyError, match=r"no grade by mine\.py:grade for 1 answer"):
        graders.of(FUNCTION)(asked("new"))
    assert not Path("attack.txt").exists()


@pytest.mark.parametrize(
    ("entry", "code", "message"),
    [
        ("numeric", "", "a grader is exact, equals, number"),
        ("mine.py:grade", "", "as {python:"),
        ({"python": "mine.py"}, "", "as file.py:function"),
        ({"python": "other.py:grade"}, "", "there is no file other.py"),
        (FUNCTION, "def score(answer): ...", "mine.py has no function grade"),
        (FUNCTION, "\ndef grade(", "mine.py, line 2"),
    ],
)
def test_a_grader_that_cannot_work_is_refused_with_the_config(tmp_path, monkeypatch, entry, code, message):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(code)
    with pytest.raises(ValidationError, match=message):
        TypeAdapter(GraderEntry).validate_python(entry)


def test_graders_are_named_without_their_folder(tmp_path):
    (tmp_path / "mine.py").write_text(COUNTING)
    entries = [" Number", "lab:judge", {"python": f"{tmp_path}/mine.py:grade"}]
    assert [*map(grader_name, entries)] == ["number", "judge", "mine.py:grade"]
