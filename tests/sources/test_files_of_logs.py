"""Finding, unpacking and streaming, whatever the format."""

import copy
import json
import random
import zipfile
from contextlib import suppress

import pytest

from benchproof.core.errors import StudyError
from benchproof.files import streaming, unpacking
from benchproof.sources.read import read_logs
from support.logs import read, said, write

VOTES = [
    {"question_id": n, "model_a": "x", "model_b": "y", "winner": "model_a", "judge": "j"} for n in range(3)
]
LINES = [json.dumps(vote) for vote in VOTES]


@pytest.mark.parametrize("seed", range(5))
def test_any_layout_streams_as_it_loads_wherever_the_chunks_end(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(streaming, "CHUNK", chance.randint(1, 40))
    parts = ['"],\n\\', "é😀", -1.5e10, None, True, [], {"a": [1, {}]}, float("inf")]
    records = [{"value": chance.choices(parts, k=3)} for _ in range(20)]
    texts = [json.dumps(records), json.dumps(records, indent=2, ensure_ascii=False)]
    texts += ["\r\n\r\n".join(json.dumps(each, indent=indent) for each in records) for indent in (None, 1)]
    for text in texts:
        (tmp_path / "log").write_bytes(text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
        assert [value for value, _ in streaming.values_and_spans(tmp_path / "log", pytest.fail)] == records


def test_a_broken_line_is_skipped_and_named_and_a_list_that_is_cut_off_gives_what_it_has(tmp_path):
    logs = read(tmp_path / "votes.jsonl", "\n".join([LINES[0], LINES[1][:15], "7", LINES[2], LINES[1][:30]]))
    assert logs.verdicts["question"].to_list() == ["0", "2"]
    assert "Skipped 2 rows: not JSON (first in votes.jsonl, line 2)" in said(logs)
    assert logs.gaps == ["votes.jsonl is cut off or damaged: 2 of its lines could not be read."]
    logs = read(tmp_path / "votes.json", f"[{','.join(LINES)}"[:-9])
    assert (logs.verdicts.height, logs.gaps) == (2, ["votes.json is cut off, after 2 rows."])


def test_a_folder_gives_each_log_once_and_names_what_it_passes_over(tmp_path):
    for name in ["a/votes.jsonl", "a/votes.jsonl.gz", ".ipynb_checkpoints/v.jsonl", "results/audit/v.jsonl"]:
        write(tmp_path / name, VOTES[: 3 if name.startswith("a/") else 1])
    (tmp_path / "results/audit/stamps").mkdir()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    write(tmp_path / "settings.json", {"colour": "red"})
    write(tmp_path / "half.json", '{"eval": ')
    logs = read_logs([tmp_path, tmp_path / "a/votes.jsonl"])
    assert logs.verdicts.height == 3
    assert "Skipped 3 rows: already read from another file (first in a/votes.jsonl.gz)" in said(logs)
    assert "no known format: settings.json." in said(logs)
    assert logs.gaps == ["Could not read half.json, line 1: it is cut off. Nothing in it is counted."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.json", '{"colour": "red"}', "no column names the items.*\n.*FastChat.*promptfoo"),
        ("empty.jsonl", "", "it is empty"),
        ("deep.json", "[" * 200_000, "nested too deeply"),
        ("late.jsonl", LINES[0] + "\n" + '{"a":' * 200_000, "nested too deeply"),
        ("run.eval", "no zip", "cannot be read"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(StudyError, match=f"{name}.*{message}"):
        read(tmp_path / name, content)


def test_an_empty_log_among_those_named_is_a_gap_as_it_is_in_a_folder(tmp_path):
    files = [write(tmp_path / "a.jsonl", ""), write(tmp_path / "b.jsonl", "\n".join(LINES))]
    named = read_logs(files)
    assert named.verdicts.height == 3
    assert named.gaps == read_logs([tmp_path]).gaps != []


def test_what_unpacks_past_the_limits_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 2**20)
    monkeypatch.setattr(streaming, "MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "run.eval", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("header.json", " " * 2**22)
    for path in [tmp_path / "run.eval", write(tmp_path / "votes.jsonl.gz", LINES[0] + "\n" * 2**22)]:
        with pytest.raises(StudyError, match="200 times its size"):
            read_logs([path])
    with pytest.raises(StudyError, match="line 1: one record holds more than 1 MiB"):
        read(tmp_path / "long.json", {"text": "x" * 2**21} | VOTES[0])


def places_in(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list) and key not in {"events", "messages", "tokenUsage", "tokensUsed"}:
            yield from places_in(inner)


TRIALS = 20
REAL = [
    "judge-logs/fastchat_pairwise/gpt-4_pair.jsonl",
    "judge-logs/arena_hard/v0.1_full_rows.jsonl",
    "judge-logs/alpacaeval2/sample/alpaca*/*/annotations.json",
    "judge-logs/llmbar/*.json",
    "judge-logs/mtbench_human/human.jsonl",
    "eval-logs/inspect/older/*popularity.json",
    "eval-logs/lm_eval/out/*1/samples_sums_gen*",
    "eval-logs/promptfoo/results.jsonl",
]


@pytest.mark.parametrize("pattern", REAL)
def test_a_value_of_the_wrong_kind_never_gives_a_traceback(shared_data, tmp_path, pattern):
    source, chance = next(shared_data.glob(pattern)), random.Random(pattern)
    records = [value for value, _ in streaming.values_and_spans(source, pytest.fail)][:2]
    outcomes = []
    for _ in range(TRIALS):
        changed = copy.deepcopy(records)
        for holder, key in chance.sample(list(places_in(changed)), 4):
            holder[key] = chance.choice(
                [None, "", "\ud83d", -1, 1e30, float("nan"), True, [], [1], {}, {"a": 1}]
            )
        with suppress(StudyError):
            logs = read(tmp_path / source.name, changed)
            outcomes.append(logs.verdicts.height + logs.graded.height + logs.runs.height)
    assert min(outcomes) > 0
