"""No credential or home folder in a log reaches an output."""

import gzip
import zipfile

import pytest

from benchproof.core.secrets import Secrets
from benchproof.sources.read import read_logs
from support.logs import fastchat_rows, inspect_log, promptfoo_rows, write, write_eval, write_lm_eval
from support.study import benchproof

MARKER = "plantedmarker"


def write_private_logs(folder):
    """Each pair of runs differs only in what must be hidden."""
    for n in (1, 2):
        key, home = f"{MARKER}-{n}-value", f"/home/{MARKER}{n}"
        url = f"https://me:{key}@example.org/v1?api_key={key}"
        log = inspect_log(
            [1, 0, None],
            f"hf/{home}/model",
            model_args={"api_key": key, "default_headers": {"Authorization": f"Bearer {key}"}},
            task_args={"hf_token": f"task-{key}", "data": f"C:\\Users\\{MARKER} {n}\\data.csv"},
            model_base_url=url,
            model_generate_config={"extra_headers": {"X-Own": f"header-{key}"}},
            model_roles={"grader": {"model": "judge", "args": {"api_key": f"judge-{key}"}}},
            metadata={"password": f"meta-{key}"},
        )
        log["samples"][2]["error"]["message"] = f"{'x' * 280} {key} was refused, in {home}/task.py"
        log["samples"][0]["output"]["completion"] = f"4, says {home}/notes.txt and task-{key}"
        write_eval(folder / f"run{n}.eval", log)
        arguments = f"pretrained={home}/model,token=lm-{key},base_url={url}"
        write_lm_eval(folder / f"__home__{MARKER}{n}__model", [1, 0], arguments, model_name=f"{home}/model")
        rows = promptfoo_rows(
            [1, 0], url, "Use {{apiKey}} on {{n}}", apiKey=f"var-{key}", note=f"other-{key}"
        )
        for row in rows:
            row["prompt"]["raw"] = row["prompt"]["raw"].replace("{{apiKey}}", f"var-{key}")
            row["provider"]["config"] = {"apiKey": f"config-{key}"}
        rows[1] |= {"failureReason": 2, "error": f"401 for config-{key} and env-{key}", "response": {}}
        whole = {"results": {"results": rows}, "config": {"env": {"OPENAI_API_KEY": f"env-{key}"}}}
        write(folder / f"promptfoo{n}.json.gz", whole)
        write(folder / f"j{n}_pair.jsonl", fastchat_rows(["11", "12"], ("base", f"{home}/model"), url))


def contents(file):
    yield file.name.encode()
    if file.suffix == ".zip":
        with zipfile.ZipFile(file) as packed:
            for name in packed.namelist():
                assert not name.endswith((".eval", ".gz")), name
                yield from (name.encode(), packed.read(name))
    else:
        yield gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


@pytest.mark.slow
def test_a_marker_in_every_setting_reaches_no_output_and_the_archive_still_replays(tmp_path):
    write_private_logs(tmp_path / "logs")
    audited = benchproof(tmp_path, "audit", "logs")
    packed = benchproof(tmp_path, "run", "config/audit.yaml", "--", "archive")
    replayed = benchproof(tmp_path, "replay", "results/audit/archive.zip")
    assert (audited.code, packed.code) == (0, 0), audited.output + packed.output
    assert "byte-identical" in replayed.output
    assert MARKER not in audited.output + packed.output + replayed.output
    files = [
        file for folder in ("results", "replay") for file in (tmp_path / folder).rglob("*") if file.is_file()
    ]
    assert [file for file in files if any(MARKER.encode() in data for data in contents(file))] == []


def test_models_that_differ_only_in_what_is_hidden_keep_their_own_names(tmp_path):
    write_private_logs(tmp_path)
    data = read_logs([tmp_path])
    assert data.runs.group_by("tool").agg("model")["model"].list.n_unique().to_list() == [2, 2, 2]
    assert data.verdicts.n_unique("model_b") == data.verdicts.n_unique("judge") == 2
    assert MARKER not in str([table.rows() for table in (data.runs, data.graded, data.battles)] + data.notes)


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.org/home/index?page=2 and /home/user/notes.txt.",
        "The answer is ollama, or EMPTY, in Paris-Nord, with 100000000 tokens and <|endoftext|>.",
    ],
)
def test_what_is_no_secret_stays(text):
    secrets = Secrets()
    secrets.learn({"api_key": "ollama", "token": "EMPTY", "answer_key": "Paris-Nord"})
    secrets.learn({"max_tokens": "100000000", "eos_token": "<|endoftext|>"})
    assert secrets.text(text) == text
