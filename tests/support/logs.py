"""Write small logs, and count their battles as the tools do."""

import gzip
import json
import zipfile

import polars as pl

from benchproof.sources.read import read_logs


def write(path, content):
    """Records as lines under a .jsonl name, and as one value otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str):
        is_lines = ".jsonl" in path.name
        content = (
            "".join(json.dumps(each) + "\n" for each in content)
            if is_lines
            else json.dumps(content, indent=1)
        )
    path.write_bytes(gzip.compress(content.encode(), 1) if path.suffix == ".gz" else content.encode())
    return path


def read(path, content):
    return read_logs([write(path, content)])


def said(logs):
    return " ".join(logs.notes)


def challengers(battles):
    """The raw win rate of each model_b, in per cent."""
    won = ((1 - pl.col("raw_score_a")) * pl.col("raw_weight")).sum() / pl.col("raw_weight").sum()
    return dict(battles.group_by("model_b").agg(100 * won).rows())


def inspect_log(values, model="m", scorer="match", options=None, target="4", figure=None, **run):
    """A sample for each value. A mapping is a whole score, and None a call that failed."""
    samples = [
        {"id": n, "epoch": 1, "input": f"Question {n}", "target": target, "output": {"completion": "4"}}
        | (
            {"error": {"message": "timeout"}}
            if value is None
            else {"scores": {scorer: value if isinstance(value, dict) else {"value": value}}}
        )
        for n, value in enumerate(values)
    ]
    header = {"task": "sums", "model": model, "scorers": [{"name": scorer, "options": options}]} | run
    metrics = {} if figure is None else {"accuracy": {"name": "accuracy", "value": figure}}
    results = {
        "total_samples": len(values),
        "scores": [{"name": scorer, "scorer": scorer, "metrics": metrics}],
    }
    return {"status": "success", "eval": header, "results": results, "samples": samples}


def write_eval(path, log):
    """An Inspect log in its packed form."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("header.json", json.dumps(log | {"samples": None}))
        for sample in log["samples"]:
            file.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
    return path


def lm_eval_rows(values, metric="acc", prompt="Question"):
    return [
        {
            "doc_id": n,
            "doc": {"n": n},
            "target": "4",
            "arguments": {"gen_args_0": {"arg_0": f"{prompt} {n}"}},
            "resps": [["4" if value else "5"]],
            "filtered_resps": ["4" if value else "5"],
            "filter": "none",
            "metrics": [metric],
            metric: value,
        }
        for n, value in enumerate(values)
    ]


def write_lm_eval(folder, values, arguments="pretrained=m", time="01", metric="acc", **results):
    stamp = f"2026-01-{time}T10-00-00.000001"
    figures = {
        "results": {"sums": {f"{metric},none": sum(values) / len(values)}},
        "n-samples": {"sums": {"effective": len(values)}},
        "config": {"model": "hf", "model_args": arguments},
    }
    write(folder / f"results_{stamp}.json", figures | results)
    return write(folder / f"samples_sums_{stamp}.jsonl", lm_eval_rows(values, metric))


def promptfoo_rows(values, provider="m", prompt="Question {{n}}", column=0, **variables):
    check = {"type": "contains", "value": "4"}
    return [
        {
            "provider": {"id": provider},
            "prompt": {"raw": prompt.replace("{{n}}", str(n)), "label": prompt},
            "promptIdx": column,
            "testIdx": n,
            "testCase": {"vars": {"n": n} | variables, "assert": [check]},
            "response": {"output": "4" if value else "5"},
            "success": bool(value),
            "gradingResult": {"componentResults": [{"assertion": check, "pass": bool(value)}]},
        }
        for n, value in enumerate(values)
    ]


def fastchat_rows(games, models=("x", "y"), judge="j"):
    """Each of `games` names the winners of both orders, as "12" does for a flip."""
    return [
        {"question_id": n, "turn": 1, "model_1": models[0], "model_2": models[1], "judge": [judge, "pair-v2"]}
        | {"g1_winner": f"model_{first}", "g2_winner": f"model_{second}"}
        for n, (first, second) in enumerate(games)
    ]


def write_every_format(folder):
    """Small simulated logs of each tool, under graded/ and judged/."""
    right = {"first": [1] * 9 + [0] * 3, "second": [0] * 6 + [1] * 6}
    for column, (model, values) in enumerate(right.items()):
        log = inspect_log(values, model, figure=sum(values) / 12, metadata={"simulated": True})
        (write_eval if column else write)(folder / f"graded/{model}.{'eval' if column else 'json'}", log)
        write_lm_eval(folder / "graded" / model, values, f"pretrained=lab/{model}")
        ratings = [
            {"question_id": n, "model": model, "judge": ["rater", "single-v1"], "score": 4 + 5 * value}
            for n, value in enumerate(values)
        ]
        write(folder / f"graded/{model}_single.jsonl", ratings)
        annotations = [
            {"instruction": f"Task {n}", "generator_1": "base", "generator_2": model, "annotator": "alpaca"}
            | {"output_1": "Short.", "output_2": "Long. " * (n + 1), "preference": 1 + value}
            for n, value in enumerate(values)
        ]
        write(folder / f"judged/{model}/annotations.json", annotations)
        games = [
            {"uid": n, "model": model, "baseline": "base", "judge": "hard"}
            | {"games": [{"score": score} for score in ["A>B", "B>A"][:: -1 if value else 1]]}
            for n, value in enumerate(values)
        ]
        write(folder / f"judged/model_judgment/hard/{model}.jsonl", games)
    rows = [row for n, name in enumerate(right) for row in promptfoo_rows(right[name], name, column=n)]
    write(folder / "graded/results.json", {"results": {"version": 3, "results": rows}})
    write(folder / "judged/j_pair.jsonl.gz", fastchat_rows(["11"] * 6 + ["12"] * 4 + ["22"] * 2))
    votes = [
        {"question_id": n, "model_a": "x", "model_b": "y", "winner": f"model_{'ab'[n % 3 == 0]}"}
        for n in range(12)
    ]
    write(folder / "judged/arena.json", [vote | {"judge": "arena", "simulated": True} for vote in votes])
    table = "".join(f"{vote['question_id']},x,y,{vote['winner']}\n" for vote in votes)
    for name in ("judged/table.csv", "votes.csv"):
        write(folder / name, f"question,model_a,model_b,winner\n{table}")
    orders = {"swap = False": {"winner": "1"}, "swap = True": {"winner": "2"}}
    pairs = [
        {"input": f"Task {n}", "output_1": "Yes.", "output_2": "No.", "label": 1, "results": [orders]}
        for n in range(12)
    ]
    write(folder / "judged/evaluators/bar/plain/result.json", pairs)
