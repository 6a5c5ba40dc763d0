"""A pair's text is fetched from where it stood, and only while it is the text that was audited."""

import json

import pytest

from benchproof.files import streaming
from benchproof.files.core_tables import load_data, save_data
from benchproof.sources.pair_texts import texts_of
from benchproof.sources.read import read_logs
from support.logs import fastchat_rows, write

# Every pair has the same answers and the same size, so only its prompt tells it from the others.
PROMPTS = [f"Café {n}?" for n in range(10, 40)]
PAIRS = [
    {"prompt": prompt, "model_a": "x", "model_b": "y", "winner": "a", "response_a": "Yes", "response_b": "No"}
    for prompt in PROMPTS
]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in rows)


def table(rows):
    return "\n".join(",".join(row) for row in [[*rows[0]], *(row.values() for row in rows)])


def prompts(data):
    return [each and each.prompt for each in texts_of(data, data.verdicts)]


@pytest.mark.parametrize(
    "content",
    [
        lines(PAIRS).encode(),
        lines(PAIRS).encode("utf-8-sig"),
        lines(PAIRS).encode("utf-16"),
        json.dumps(PAIRS, indent=1).encode(),
        (lines(PAIRS[:2]) + '\n{"broken\n\n' + lines(PAIRS[2:])).encode(),
        lines(PAIRS).encode().replace(b'"winner"', b'"not UTF-8": "\xe9", "winner"'),
    ],
    ids=range(6),
)
def test_a_saved_import_seeks_to_each_record(tmp_path, monkeypatch, content):
    monkeypatch.setattr(streaming, "CHUNK", 100)
    (log := tmp_path / "pairs.jsonl").write_bytes(content)
    save_data(tmp_path / "data", read_logs([log]))
    assert prompts(load_data(tmp_path / "data")) == PROMPTS


def test_what_lies_between_the_records_is_not_read(tmp_path):
    data = read_logs([log := write(tmp_path / "pairs.jsonl", lines(PAIRS))])
    wiped = " " * len(lines(PAIRS[10:20]).encode())
    write(log, lines(PAIRS[:10]) + wiped + lines(PAIRS[20:] + PAIRS))
    assert prompts(data) == [*PROMPTS[:10], *[None] * 10, *PROMPTS[20:]]


@pytest.mark.parametrize(("name", "save"), [("p.jsonl", lines), ("p.jsonl.gz", lines), ("p.csv", table)])
def test_a_log_that_has_changed_never_gives_another_pairs_text(tmp_path, name, save):
    data = read_logs([log := write(tmp_path / name, save(PAIRS))])
    assert prompts(data) == PROMPTS
    write(log, save([PAIRS[0], PAIRS[2], PAIRS[1], PAIRS[3]]))
    assert prompts(data) == [PROMPTS[0], None, None, PROMPTS[3], *[None] * 26]
    log.unlink()
    assert prompts(data) == [None] * 30


@pytest.mark.parametrize("ours", ["model_a", "response_a"])
def test_text_is_found_under_the_users_own_headings(tmp_path, ours):
    log = write(tmp_path / "pairs.jsonl", lines(PAIRS).replace(ours, "theirs"))
    assert prompts(read_logs([log], columns={ours: "theirs"})) == PROMPTS


def test_logs_of_one_name_keep_their_own_judges_replies(tmp_path):
    logs = []
    for judge in "jk":
        texts = {"answer_1": "Yes", "answer_2": "No", "g1_judgment": f"{judge} says"}
        rows = [row | texts for row in fastchat_rows(["11"], judge=judge)]
        logs.append(write(tmp_path / judge / "pairs.jsonl", rows))
    data = read_logs(logs)
    assert [each.replies[0] for each in texts_of(data, data.verdicts)] == ["j says"] * 2 + ["k says"] * 2


def test_a_conversation_is_shown_up_to_the_turn_that_was_judged(tmp_path):
    def talk(name):
        said = [("user", "Hi?"), ("assistant", f"{name} 1"), ("user", "And?"), ("assistant", f"{name} 2")]
        return [{"role": role, "content": text} for role, text in said]

    vote = {"question_id": 1, "model_a": "x", "model_b": "y", "winner": "model_a", "judge": "j"}
    vote |= {"conversation_a": talk("x"), "conversation_b": talk("y")}
    data = read_logs([write(tmp_path / "votes.jsonl", [vote | {"turn": turn} for turn in (1, 2)])])
    first, second = texts_of(data, data.verdicts.sort("turn"))
    assert (first.prompt, first.a, second.b) == ("Hi?", "x 1", "y 1\n\n### User\n\nAnd?\n\ny 2")
