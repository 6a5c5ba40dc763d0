"""Write small logs, and count their battles as the tools do."""

import gzip
import json

import polars as pl

from benchproof.logs.read import read_logs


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
