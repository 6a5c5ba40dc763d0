"""Inspect AI's logs: `.eval`, a ZIP with a member for each sample, or one `.json`."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from string import ascii_uppercase
from typing import Any

from benchproof.core.errors import StudyError
from benchproof.core.records import digest
from benchproof.core.wording import counted
from benchproof.files.unpacking import unzipped
from benchproof.sources.finding import suffix_of
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import as_text, failed, family_in, scored
from benchproof.sources.inspect_scorers import MODEL_GRADED, Headline, finish, headline_of, rebuilt
from benchproof.sources.log import Format, Log, Record, count_of, inside, name_in, text_of
from benchproof.sources.rules import number_in
from benchproof.sources.run import EXCLUDED, LoggedRun, Setup, figure_of, settings_of

TOOL = "Inspect AI"
HEADERS = ["header.json", "_journal/start.json"]  # A run that has not ended has only the second.
VALUES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
STOP_REASONS = {"model_length": "limit", "content_filter": "refused"}
STOP_REASONS |= dict.fromkeys(["max_tokens", "length"], "cut_off")
NO_ANSWER = {"invalid_response_format", "no_response"}  # a score's reason
WITH_EDITS = GRADED | {"edits": int}  # The later of two copies has more.

Scorers = dict[str, tuple[str, Record]]


def read(log: Log) -> None:
    if suffix_of(log.path) != ".eval":
        for header in log.values():
            _read_run(log, header, header.get("samples") or [])
        return
    with unzipped(log.path) as members:
        if not (name := next((name for name in HEADERS if name in members), None)):
            raise StudyError(f"{log.path}: it has no header.json, and so is not a log of Inspect AI.")
        samples = sorted(each for each in members if each.startswith("samples/") and each.endswith(".json"))
        _read_run(log, json.loads(members[name]()), (json.loads(members[each]()) for each in samples))


def _read_run(log: Log, header: Record, samples: Iterable[Record]) -> None:
    about: Record = header["eval"]
    log.state.secrets.learn([about, header.get("plan"), header.get("metadata")])
    log.simulated |= inside(about, "metadata").get("simulated") is True
    scorers = _scorers(header)
    headline = headline_of(header, next(iter(scorers), ""))
    rows = frame_of(log.each(partial(_rows, log, about, scorers, headline), samples), WITH_EDITS)
    edits = f"{rows.drop_in_place('edits').sum():09}"
    run = LoggedRun(TOOL, name_in(about, "task"), name_in(about, "model"), rows, [log.name])
    run.setup, run.design = _setup(about, header.get("plan") or {}), _design(about, scorers, headline)
    # A retry or a rescoring keeps the task's id.
    run.retried = bool(task_id := name_in(about, "task_id", default=""))
    run.origin = task_id or digest([about, header.get("results")])
    run.order = name_in(about, "created", default=""), "rescored" * log.stem.endswith("-scored"), edits
    run.expected = _expected(header)
    if run.expected and (stops := len(inside(header, "results", "early_stopping").get("early_stops") or [])):
        run.expected -= stops
        log.note(f"{log.name} skipped {counted(stops, 'sample')} by its own rule for stopping early.")
    if (status := header.get("status", "started")) != "success":
        run.unfinished = f"its status is {log.shown(status)}"
    log.runs.append(run)
    log.kept = [*(log.kept or []), headline]


def _setup(about: Record, plan: Record) -> Setup:
    steps, parameters = list[str](), {}
    for step in plan.get("steps") or []:
        steps.append(name := name_in(step, "solver").rpartition("/")[2])
        # A solver that stands twice has its settings numbered.
        parameters[name if steps.count(name) == 1 else f"{name}{steps.count(name)}"] = step.get("params")
    config, roles = about.get("config") or {}, about.get("model_roles") or {}
    return settings_of(
        {"solver": "+".join(steps) or about.get("solver")},
        about.get("model_generate_config"),
        plan.get("config"),
        about.get("model_args"),
        {"base_url": about.get("model_base_url")},
        {name: value for name, value in config.items() if "_limit" in name},
        {role: _named(model) for role, model in roles.items() if role != "grader"},
        parameters or about.get("solver_args"),
    )


def _design(about: Record, scorers: Scorers, headline: Headline) -> Setup:
    kind, options = scorers.get(headline.scorer, ("", {}))
    grader = options.get("model") or inside(about, "model_roles").get("grader")
    # Any scorer but Inspect's own exact ones may call the grader.
    is_exact = kind not in MODEL_GRADED and bool(rebuilt(kind, options, ["any"]))
    grading = options if is_exact else options | {"model": grader and _named(grader)}
    if not re.match("mean|pass_", headline.reducer):  # The best of five is not the best of one.
        grading = grading | {"epochs": inside(about, "config").get("epochs") or 1}
    dataset, version = inside(about, "dataset").get("name"), about.get("task_version") or None
    data = {"dataset": dataset, "task_version": version}
    return settings_of(about.get("task_args"), data, {"grader": grading})


def _expected(header: Record) -> int | None:
    """A run that was stopped has no results, but names the samples that it meant to do."""
    results, about = header.get("results") or {}, header["eval"]
    if total := results.get("total_samples") or results.get("completed_samples"):
        return count_of(total)
    ids = inside(about, "dataset").get("sample_ids") or []
    return len(ids) * count_of(inside(about, "config").get("epochs") or 1) or None


def _scorers(header: Record) -> Scorers:
    """Each scorer's kind and options, by the name of its scores. Inspect numbers a second of one kind."""
    declared = [(each["name"], each.get("options")) for each in header["eval"].get("scorers") or []]
    results = inside(header, "results").get("scores") or []
    older = {each.get("scorer") or each["name"]: each.get("params") for each in results}
    scorers, counts = {}, Counter[str]()
    for name, options in declared or older.items():
        kind = text_of(name).removeprefix("inspect_ai/")
        short = kind.rpartition("/")[2]
        scorers[f"{short}{counts[short] or ''}"] = kind, options or {}
        counts[short] += 1
    return scorers


def _rows(log: Log, about: Record, scorers: Scorers, headline: Headline, sample: Record) -> Iterator[Record]:
    scores, error, metadata = sample.get("scores") or {}, sample.get("error"), sample.get("metadata") or {}
    log.state.secrets.learn(metadata, of_an_item=True)
    target = sample.get("target") or []
    targets = [text_of(each) for each in (target if isinstance(target, list) else [target])]
    prompt, text = _text(sample.get("input"), sample), None if error else _completion(sample)
    system = [_text([each], sample) for each in sample.get("messages") or [] if each.get("role") == "system"]
    answer = {
        "item": name_in(sample, "id"),
        "content": id_of([prompt, *_unshuffled(targets, sample.get("choices") or [])]),
        "preamble": id_of(system),
        "sample": count_of(sample.get("epoch", 1)),
        "uid": name_in(sample, "uuid", default="") or None,
        "cluster": as_text(metadata.get(headline.cluster)),
        "stratum": as_text(metadata.get(headline.stratum)),
        "prompt": prompt,
        "target": "\n".join(targets) or None,
        "answer": text,
        "answer_status": "error" if error else _status(sample, text),
    } | family_in(metadata)
    for name in dict.fromkeys([*scorers, *scores]) or ["none"]:
        kind, options = scorers.get(name, (name, {}))
        row = answer | {"scorer": text_of(name), "judge": _judge(about, kind, options)}
        score = scores.get(name) or {}
        value, why = score.get("value"), _text(str(score.get("explanation") or ""), sample)
        row["edits"] = len(score.get("history") or [])
        for part, each in value.items() if isinstance(value, dict) else [("", value)]:
            if error and score.get("reason") != EXCLUDED:
                outcome = failed(log, "error", error["message"], _number(each))
                outcome["detail"] = outcome["reason"]
            else:
                outcome = _outcome(log, each, score, why) if score else failed(log, "ungraded", "", None)
                if outcome["reason"] == text:  # Inspect's exact scorers only repeat the answer.
                    outcome["reason"] = None
            check = text_of(f"{name}/{part}" if part else name)
            yield row | outcome | {"check": check} | rebuilt(kind, options, targets)


def _unshuffled(targets: list[str], choices: list[Any]) -> list[list[str]]:
    """The right choices and all of them, whatever letters they were given."""
    lettered = dict(zip(ascii_uppercase, map(text_of, choices), strict=False))
    return [sorted(lettered.get(each, each) for each in targets), sorted(map(text_of, choices))]


def _status(sample: Record, text: str | None) -> str:
    output = sample.get("output") or {}
    first = (output.get("choices") or [{}])[0]
    if sample.get("limit"):
        return "limit"
    if first.get("stop_reason") in STOP_REASONS:
        return STOP_REASONS[first["stop_reason"]]
    # An agent's last turn may be a call to a tool, and some logs keep no output at all.
    has_replied = (first or "completion" in output) and not inside(first, "message").get("tool_calls")
    return "empty" if has_replied and not (text or "").strip() else "ok"


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        return VALUES.get(value, WORDS.get(value.lower(), number_in(value)))
    return figure_of(value)


def _outcome(log: Log, value: Any, score: Record, why: str) -> Record:
    number, reason = _number(value), score.get("reason")
    # Before 0.3.245, a grade that could not be read was scored as incorrect.
    if reason in {"grader_failed", "scoring_failed"} or why.startswith("Grade not found in model output"):
        return failed(log, "grader_failed", why, number)
    # `finish` decides whether a scorer's words are grades, or categories of its own.
    category = {"category": text_of(value)} if isinstance(value, str) else {}
    if number is None:
        status = EXCLUDED if reason == EXCLUDED else "grader_failed"
        counted_as = 0.0 if isinstance(value, str | list) else None
        cause = reason or f"the score is {value}"
        outcome = failed(log, status, f"{cause}: {why}" if why else cause, counted_as)
        return outcome | category | ({"reason": why} if category and why else {})
    has_no_answer = value == "N" or (reason in NO_ANSWER and not number)
    return scored(number, why) | category | {"status": "unreadable" if has_no_answer else "ok"}


def _text(content: Any, sample: Record) -> str:
    """Of a string, a list of messages, or a list of a message's parts. Reasoning and pictures have none."""
    if isinstance(content, list):
        parts = (_text(each.get("content", each.get("text")), sample) for each in content)
        return "\n".join(filter(None, parts))
    if isinstance(content, str) and content.startswith("attachment://"):
        content = inside(sample, "attachments").get(content.removeprefix("attachment://"), content)
    return text_of(content or "")


def _completion(sample: Record) -> str:
    output = sample.get("output") or {}
    first = [choice["message"] for choice in (output.get("choices") or [])[:1]]
    return _text(output.get("completion") or first, sample)


def _judge(about: Record, kind: str, options: Record) -> str | None:
    if kind not in MODEL_GRADED:
        return None
    role = inside(about, "model_roles").get(options.get("model_role") or "grader")
    return _named(options.get("model") or role or about["model"])


def _named(models: Any) -> str:
    models = models if isinstance(models, list) else [models]
    return ", ".join(text_of(each["model"] if isinstance(each, dict) else each) for each in models)


def _recognises(record: Record) -> bool:
    return isinstance(record.get("eval"), dict) and "task" in record["eval"] and "model" in record["eval"]


FORMAT = Format(TOOL, _recognises, read, finish, frozenset({".eval"}))
