"""lm-evaluation-harness's `samples_<task>_<time>.jsonl`: a row for each document and filter."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from benchproof.core.wording import listed
from benchproof.logs.finding import absolute, portable, run_results
from benchproof.logs.frames import ANSWERS, frame_of, id_of
from benchproof.logs.graded import as_text, failed, family_in, scored, told_apart
from benchproof.logs.log import (
    Format,
    Log,
    Record,
    SkipError,
    count_of,
    has,
    name_in,
    naming_faults,
    shown,
    text_of,
)
from benchproof.logs.rules import Rule, Step

TOOL = "lm-evaluation-harness"
INVALID = "[invalid]"
NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "simulated"}
PLAIN_FILTERS = {"remove_whitespace": "trim", "lowercase": "lower", "uppercase": "upper"}
IGNORED = {"ignore_punctuation": "no_punctuation", "ignore_numbers": "no_digits"}


def read(logs: Sequence[Log]) -> None:
    tasks, models = [], []
    for log in logs:
        with naming_faults(log.path):
            run = _results(log)
            task = re.sub(r"^samples_|_\d{4}-\d\d-\d\dT[\d._-]+$", "", log.stem)
            config = (run.get("configs") or {}).get(task) or {}
            log.answers = frame_of(log.each(partial(_rows, log, config)), ANSWERS)
            tasks.append((text_of(task), {"shots": config.get("num_fewshot")}))
            models.append(_model(log, run))
    for log, task, model in zip(logs, told_apart(tasks), told_apart(models), strict=True):
        log.answers = log.answers.with_columns(task=pl.lit(task), model=pl.lit(model))
    mains = _headlines(pl.concat(log.answers for log in logs))
    for log in logs:
        log.answers = log.answers.with_columns(main=pl.col("check") == pl.col("task").replace(mains))
        for task in log.answers["task"][:1] if log.answers["check"].n_unique() > 1 else []:
            log.note(f"Where a task has other metrics or filters too, its main score is {mains[task]}.")


def _results(log: Log) -> Record:
    for file in run_results(log.path):
        log.companions.add(file)
        with naming_faults(file):
            return dict(next(Log(file, file.name).values(), {}))
    return {}


def _model(log: Log, run: Record) -> tuple[str, Record]:
    arguments = (run.get("config") or {}).get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(pair.partition("=")[::2] for pair in arguments.split(","))
    name = name_in(run, "model_name", default="") or name_in(arguments, "pretrained", "model", default="")
    if not name:
        name = portable(absolute(log.path).parent.name).replace("__", "/")
        log.note(
            f"No results file of the same time names the model, so it is called {name}, after its folder."
        )
    return name, {key: arguments[key] for key in ("revision", "peft", "dtype") if key in arguments}


def _headlines(answers: pl.DataFrame) -> dict[str, str]:
    """Each task's first metric from 0 to 1 that all runs have, under the filter that finds most answers."""
    checks = answers.group_by("task", "check", maintain_order=True).agg(
        models=pl.col("model").n_unique(),
        is_share=pl.col("tool_score").is_between(0, 1).all(),
        found=(pl.col("status") == "ok").mean(),
    )
    best = checks.sort("models", "is_share", "found", descending=True, maintain_order=True)
    return dict(best.unique("task", keep="first").select("task", "check").rows())


def _rows(log: Log, config: Record, record: Record) -> Iterator[Record]:
    named = record.get("metrics") or [
        key for key in record if key not in NOT_METRICS and not key.endswith("_hash")
    ]
    metrics = [name for name in named if isinstance(record[name], int | float)]
    if others := [shown(name) for name in named if name not in metrics]:
        log.note(f"Metrics that give no single number for an answer are not used: {listed(others)}.")
    if not metrics:
        raise SkipError("no metric gives a number")
    responses, filter_name, target = (
        record["resps"][0],
        record.get("filter") or "none",
        as_text(record.get("target")),
    )
    answer = {
        "tool": TOOL,
        "item": name_in(record, "doc_hash", default="")[:12] or id_of(record["doc"]),
        "sample": count_of(record["doc_id"]),  # A document may stand in a task twice.
        "prompt": _prompt(record.get("arguments")),
        "target": target,
        # A log-likelihood is a list: the model wrote nothing.
        "answer": text_of(responses[0]) if isinstance(responses[0], str) else None,
    } | family_in(record["doc"])
    for metric in metrics:
        value, name = (
            float(record[metric]),
            text_of(metric if filter_name == "none" else f"{metric},{filter_name}"),
        )
        if not math.isfinite(value):
            outcome = failed("grader_failed", f"the score is {value}", None)
        elif record["filtered_resps"] in ([INVALID], [[INVALID]]):
            outcome = failed("unreadable", f"the filter {filter_name} found no answer", value)
        else:
            outcome = scored(value)
        is_plain = metric == "exact_match" and len(responses) == 1 and answer["answer"] is not None
        rule = _rule(config, filter_name, target) if is_plain and target else None
        yield answer | outcome | {"scorer": name, "check": name} | (rule.columns() if rule else {})


def _prompt(arguments: Any) -> str | None:
    if not arguments:
        return None
    return as_text(arguments["gen_args_0"]["arg_0"] if isinstance(arguments, dict) else arguments[0][0])


def _rule(config: Record, filter_name: str, target: str) -> Rule | None:
    """None where the task's own code takes part."""
    metric = next((each for each in config.get("metric_list") or [] if each["metric"] == "exact_match"), None)
    if (
        metric is None
        or config.get("process_results")
        or config.get("doc_to_choice")
        or target.startswith("['")
    ):
        return None
    filters = {each["name"]: each["filter"] for each in config.get("filter_list") or []}
    extract: list[Step] = []
    for step in filters.get(filter_name, []):
        if step["function"] == "regex" and "regex_pattern" in step:
            which, otherwise = int(step.get("group_select", 0)), str(step.get("fallback", INVALID))
            extract.append(["find", step["regex_pattern"], which, otherwise])
        elif step["function"] in PLAIN_FILTERS:
            extract.append([PLAIN_FILTERS[step["function"]]])
        elif step["function"] != "take_first":
            return None
    tidy: list[Step] = [["delete", pattern] for pattern in metric.get("regexes_to_ignore") or []]
    tidy += [[step] for option, step in IGNORED.items() if metric.get(option)]
    return Rule("equals", [target], ignore_case=bool(metric.get("ignore_case")), extract=extract, tidy=tidy)


FORMAT = Format(TOOL, has("doc_id", "resps", "filtered_resps"), read)
