"""Adapters from the published judge replies to rows of a `swap.verdicts` table."""

import json

import polars as pl


def _json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _llmbar(path):
    for pair, item in enumerate(json.loads(path.read_text(encoding="utf-8"))):
        for order, key in [("original", "swap = False"), ("reversed", "swap = True")]:
            yield pair, order, item["results"][0][key]["completion"][0]


def _ja_vicuna_qa(path):
    for item in _json_lines(path):
        yield item["question_id"], "original", item["g1_judgment"]
        yield item["question_id"], "reversed", item["g2_judgment"]


def _qlora(*paths):
    for order, path in zip(["original", "reversed"], paths, strict=True):
        for item in _json_lines(path):
            yield item["question_id"], order, item["text"]


def _position_bias_analyzer(path):
    for index, *_, reply in pl.read_csv(path, separator="\t", infer_schema=False).iter_rows():
        question, first, second = index.split(";")
        original = first == "vicuna-13b-v1.3"
        yield f"{question} {second if original else first}", "original" if original else "reversed", reply


ADAPTERS = {
    "llmbar": _llmbar,
    "ja_vicuna_qa": _ja_vicuna_qa,
    "qlora": _qlora,
    "position_bias_analyzer": _position_bias_analyzer,
}


def recorded_replies(folder, files, judge):
    rows = ADAPTERS[files[0].split("/")[0]](*(folder / file for file in files))
    return [
        {"pair": str(pair), "judge": judge, "order": order, "reply": reply} for pair, order, reply in rows
    ]


def published_pattern():
    """Replies that add up to the table of Viridian Technical Note 001, whose own are not published."""
    rows = []
    for number, original in enumerate("BBBBBBBBBBBAAAAAAAAA", start=1):
        swapped = "B" if original == "A" or number == 7 else "A"
        for order, winner in [("original", original), ("repeat", original), ("reversed", swapped)]:
            rows.append(
                {"pair": f"P{number:03}", "judge": "sol", "order": order, "reply": f"WINNER: {winner}"}
            )
    return rows
