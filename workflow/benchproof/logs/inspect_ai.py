"""Inspect AI's logs: `.eval`, a ZIP with a member for each sample, or one `.json`."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.logs.finding import suffix_of
from benchproof.logs.frames import ANSWERS, frame_of
from benchproof.logs.graded import failed, family_in, scored, told_apart
from benchproof.logs.log import (
    Format,
    Log,
    Record,
    count_of,
    name_in,
    naming_faults,
    shown,
    text_of,
)
from benchproof.logs.rules import Rule, number_in, without_number_marks
from benchproof.logs.unpacking import unzipped

TOOL = "Inspect AI"
HEADERS = ["header.json", "_journal/start.json"]  # A run that has not ended has only the second.
VALUES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
LOCATIONS = {"begin": "begins", "end": "ends", "any": "contains", "exact": "equals"}
MODEL_GRADED = {"model_graded_qa", "model_graded_fact"}
# Settings that make another model of one name, unlike those of the connection.
SAMPLING = ["temperature", "top_p", "max_tokens", "reasoning_effort", "reasoning_tokens", "system_message"]


class Run(NamedTuple):
    task: tuple[str, Record]  # a name, with its settings
    model: tuple[str, Record]
    task_id: str
    created: str


def read(logs: Sequence[Log]) -> None:
    runs = []
    for log in logs:
        with naming_faults(log.path):
            runs.append(_read_run(log))
    tasks = told_apart([run.task for run in runs])
    models = told_apart([run.model for run in runs])
    # A retry keeps its task's id, and copies the samples that were done.
    latest = {run.task_id: run for run in sorted(runs, key=lambda run: run.created)}
    for log, run, task, model in zip(logs, runs, tasks, models, strict=True):
        log.answers = log.answers.with_columns(task=pl.lit(task), model=pl.lit(model))
        if run.task_id and latest[run.task_id] is not run:
            log.discard("a run that another log repeats or retries")


def _read_run(log: Log) -> Run:
    if suffix_of(log.path) != ".eval":
        header = next(log.values())
        return _read_samples(log, header, header.get("samples") or [])
    with unzipped(log.path) as members:
        if not (name := next((name for name in HEADERS if name in members.names), None)):
            raise StudyError(f"{log.path}: it has no header.json, and so is not a log of Inspect AI.")
        names = sorted(
            name for name in members.names if name.startswith("samples/") and name.endswith(".json")
        )
        return _read_samples(
            log, json.loads(members.read(name)), (json.loads(members.read(n)) for n in names)
        )


def _read_samples(log: Log, header: Record, samples: Iterable[Record]) -> Run:
    run: Record = header["eval"]
    scorers = _scorers(header)
    answers = frame_of(log.each(partial(_rows, run, scorers), samples), ANSWERS)
    log.answers = _with_headline(answers, header).sort("item", "sample", maintain_order=True)
    log.simulated |= (run.get("metadata") or {}).get("simulated") is True
    if (status := header.get("status", "started")) != "success":
        log.note(f"The run in {log.name} did not finish: its status is {shown(status)}.")
    if not log.rows:
        log.note(f"{log.name} holds no samples.")
    if reducers := [each for each in (run.get("config") or {}).get("epochs_reducer") or [] if each != "mean"]:
        log.note(f"Epochs are averaged here, where Inspect took their {shown(reducers[0])}.")
    config = run.get("model_generate_config") or {}
    return Run(
        (name_in(run, "task"), dict(run.get("task_args") or {})),
        (name_in(run, "model"), {key: config[key] for key in SAMPLING if key in config}),
        name_in(run, "task_id", default=""),
        name_in(run, "created", default=""),
    )


def _scorers(header: Record) -> dict[str, tuple[str, Record]]:
    """Each scorer's kind and options, by the name of its scores. Inspect numbers a second of one kind."""
    declared = [(each["name"], each.get("options")) for each in header["eval"].get("scorers") or []]
    results = (header.get("results") or {}).get("scores") or []
    older = {each.get("scorer") or each["name"]: each.get("params") for each in results}
    scorers, counts = {}, Counter[str]()
    for name, options in declared or older.items():
        kind = text_of(name).removeprefix("inspect_ai/")
        short = kind.rpartition("/")[2]
        scorers[f"{short}{counts[short] or ''}"] = kind, options or {}
        counts[short] += 1
    return scorers


def _with_headline(answers: pl.DataFrame, header: Record) -> pl.DataFrame:
    """Every answer gets one main row, and a sample that failed gets a row for each part of a score."""
    graded = (
        answers.filter(pl.col("status") == "ok").select("scorer", part="check").unique(maintain_order=True)
    )
    parts = graded.filter(pl.col("part") != pl.col("scorer"))
    whole = pl.col("check") == pl.col("scorer")
    spread = answers.filter(whole).join(parts, on="scorer", how="left", maintain_order="left_right")
    answers = pl.concat(
        [spread.with_columns(check=pl.coalesce("part", "check")).drop("part"), answers.filter(~whole)]
    )
    headline = (header.get("results") or {}).get("headline") or {}
    scorer = headline.get("scorer") or next(iter(_scorers(header)), "")
    present = answers["check"].unique(maintain_order=True).to_list()
    wanted = [f"{scorer}/{headline.get('score')}", *answers.filter(scorer=scorer)["check"][:1], *present]
    main = next((check for check in wanted if check in present), "")
    return answers.with_columns(main=pl.col("check") == main, scorer=pl.col("check"))


def _rows(run: Record, scorers: dict[str, tuple[str, Record]], sample: Record) -> Iterator[Record]:
    scores, error = sample.get("scores") or {}, sample.get("error")
    target = sample.get("target") or []
    targets = [text_of(each) for each in (target if isinstance(target, list) else [target])]
    answer = {
        "tool": TOOL,
        "item": name_in(sample, "id"),
        "sample": count_of(sample.get("epoch", 1)),
        "prompt": _text(sample.get("input"), sample),
        "target": "\n".join(targets) or None,
        "answer": None if error else _completion(sample),
    } | family_in(sample.get("metadata"))
    for name in dict.fromkeys([*scorers, *scores]) or ["none"]:
        kind, options = scorers.get(name, (name, {}))
        row = answer | {"scorer": text_of(name), "judge": _judge(run, kind, options)}
        score = scores.get(name) or {}
        value = score.get("value")
        for part, each in value.items() if isinstance(value, dict) else [("", value)]:
            if error:
                outcome = failed("error", error["message"], None if each is None else _number(each))
            else:
                outcome = _outcome(each, score) if score else failed("ungraded", "there is no score", None)
            yield (
                row
                | outcome
                | {"check": text_of(f"{name}/{part}" if part else name)}
                | _check(kind, options, targets)
            )


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        return VALUES.get(value, WORDS.get(value.lower(), number_in(value)))
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None


def _outcome(value: Any, score: Record) -> Record:
    number, why = _number(value), str(score.get("explanation") or "")
    # Before 0.3.245, a grade that could not be read was scored as incorrect.
    if score.get("reason") in {"grader_failed", "scoring_failed"} or why.startswith(
        "Grade not found in model output"
    ):
        return failed("grader_failed", why, number)
    if number is None:
        cause = score.get("reason") or f"the score is {value}"
        status = "ungraded" if cause == "excluded" else "grader_failed"
        return failed(status, cause, 0.0 if isinstance(value, str | list) else None)
    return scored(number)


def _text(content: Any, sample: Record) -> str:
    """Of a string, a list of messages, or a list of a message's parts. Reasoning and pictures have none."""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (_text(each.get("content", each.get("text")), sample) for each in content))
        )
    if isinstance(content, str) and content.startswith("attachment://"):
        content = (sample.get("attachments") or {}).get(content.removeprefix("attachment://"), content)
    return text_of(content or "")


def _completion(sample: Record) -> str:
    output = sample.get("output") or {}
    first = [choice["message"] for choice in (output.get("choices") or [])[:1]]
    return _text(output.get("completion") or first, sample)


def _judge(run: Record, kind: str, options: Record) -> str | None:
    if kind not in MODEL_GRADED:
        return None
    role = (run.get("model_roles") or {}).get(options.get("model_role") or "grader")
    named = options.get("model") or role or run["model"]
    judges = named if isinstance(named, list) else [named]
    return ", ".join(text_of(each["model"] if isinstance(each, dict) else each) for each in judges)


def _check(kind: str, options: Record, targets: list[str]) -> Record:
    if kind in MODEL_GRADED and targets:
        return {"kind": "criterion", "expected": "\n".join(targets), "negated": False}
    rule = _rule(kind, options, targets)
    return rule.columns() if rule else {}


def _rule(kind: str, options: Record, targets: list[str]) -> Rule | None:
    ignore_case, location = bool(options.get("ignore_case", True)), options.get("location", "end")
    if kind == "includes":
        return Rule("contains", targets, ignore_case=ignore_case)
    if kind == "exact":
        return Rule("equals", targets, ignore_case=True, tidy=[["bare_words"]])
    if kind == "pattern" and "pattern" in options and not options.get("match_all"):
        return Rule(
            "groups", targets, ignore_case=ignore_case, option="(?i)" * ignore_case + options["pattern"]
        )
    if kind != "match" or location not in LOCATIONS:
        return None
    if not options.get("numeric"):
        return Rule(LOCATIONS[location], targets, ignore_case=ignore_case, tidy=[["trim_punctuation"]])
    if all(number_in(without_number_marks(target)) is not None for target in targets):
        return Rule("number", targets, ignore_case=ignore_case, tidy=[["no_number_marks"]], option=location)
    return None


def _recognises(record: Record) -> bool:
    return isinstance(record.get("eval"), dict) and "task" in record["eval"] and "model" in record["eval"]


FORMAT = Format(TOOL, _recognises, read, frozenset({".eval"}))
