import csv
from pathlib import Path

import openpyxl
import pytest

from benchproof.core.errors import StudyError
from benchproof.llm.calls import Call

FOLDER = Path("manual/study/chat")
CALLS = [Call("stage", {"model": "manual:chat", "label": "chat"}, f"Question {n}") for n in range(6)]


def ask(connect, calls=CALLS):
    with connect() as client:
        return [reply.text or reply.status for reply in client.map(client.ask, calls)]


def packets(sheet="replies.csv"):
    with (FOLDER / sheet).open(encoding="utf-8-sig") as file:
        return {row["id"]: (FOLDER / f"packets/{row['id']}.txt").read_text() for row in csv.DictReader(file)}


def fill(rows, sheet="replies.csv", separator=","):
    with (FOLDER / sheet).open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("ID", "Reply"), *rows])


def test_a_half_filled_sheet_is_read_and_never_written_to(connect):
    assert ask(connect, CALLS[:4]) == ["awaiting_reply"] * 4
    asked = packets()
    assert list(asked.values()) != sorted(asked.values())
    fill(
        [(name, f"Answer;\n{text[-1]}" if text[-1] in "01" else "") for name, text in asked.items()],
        separator=";",
    )
    typed = (FOLDER / "replies.csv").read_bytes()

    assert ask(connect) == ["Answer;\n0", "Answer;\n1", *["awaiting_reply"] * 4]
    assert (FOLDER / "replies.csv").read_bytes() == typed
    assert sorted(packets("replies-2.csv").values()) == ["Question 4", "Question 5"]


def test_replies_come_from_a_workbook_or_a_text_file_and_stay_in_the_store(connect):
    ask(connect, CALLS[:2])
    ids = {text: name for name, text in packets().items()}
    book = openpyxl.Workbook()
    for row in [["My replies"], [], ["id", "reply"], [ids["Question 0"].upper(), "A"]]:
        book.active.append(row)
    book.save(FOLDER / "replies.xlsx")
    (FOLDER / f"packets/{ids['Question 1']}.reply.txt").write_text("B\n")
    assert ask(connect, CALLS[:2]) == ["A", "B"]
    Path("manual").rename("elsewhere")
    assert ask(connect, CALLS[:2]) == ["A", "B"]


def test_a_corrected_reply_replaces_the_stored_one(connect):
    ask(connect, CALLS[:1])
    (name,) = packets()
    for reply in ("typo", "meant"):
        fill([(name, reply)])
        assert ask(connect, CALLS[:1]) == [reply]


def test_a_wrong_id_or_two_replies_name_the_row(connect):
    ask(connect, CALLS[:1])
    (name,) = packets()
    fill([("p123", "A")])
    with pytest.raises(StudyError, match=r"replies.csv, row 2: there is no packet 'p123'"):
        ask(connect)
    fill([(name, "A"), (name, "B")])
    with pytest.raises(StudyError, match=r"row 3: .* has another reply"):
        ask(connect)


def test_pictures_travel_with_their_packet(connect):
    ask(connect, [Call("stage", CALLS[0].model, "Which?", images=[b"\x89PNG one", b"\xff\xd8 two"])])
    (name,) = packets()
    assert (FOLDER / f"packets/{name}-1.png").read_bytes() == b"\x89PNG one"
    assert (FOLDER / f"packets/{name}-2.jpg").read_bytes() == b"\xff\xd8 two"
