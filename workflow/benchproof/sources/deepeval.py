"""DeepEval's test run: `.deepeval/.latest_test_run.json`, or a file in its results folder."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from benchproof.core.data import OVERALL
from benchproof.core.errors import StudyError
from benchproof.core.grouping import by_key, grouped
from benchproof.core.wording import some
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import as_text, failed, family_in, scored, status_of, with_checks
from benchproof.sources.log import Format, Log, Record, count_of, inside, name_in
from benchproof.sources.run import LoggedRun, settings_of

TOOL = "DeepEval"
CASES = ("testCases", "conversationalTestCases")
SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
MODEL = re.compile(r"(?i)(model|llm)[ _-]?(name|id)?")  # Users name their own hyperparameters.
NUMBERED = re.compile(r"(conversational_)?test_case_\d+")  # a position, and no name
REPEAT = r"(?:-|(\[))\d+-\d+\]$"  # `deepeval test run -r 2` ends a name with "-1-2]" or "[1-2]".


def read(log: Log) -> None:
    if log.path.name.startswith(".temp"):
        raise StudyError(f"{log.path}: it is DeepEval's working copy. Name the folder that holds it.")
    for whole in log.values():
        log.runs.append(_run(log, whole.get("testRunData", whole)))


def _run(log: Log, whole: Record) -> LoggedRun:
    given, thresholds = whole.get("hyperparameters") or {}, dict[str, set[str]]()
    log.state.secrets.learn([given, whole.get("prompts")])
    cases = [case for kind in CASES for case in whole.get(kind) or []]
    rows = frame_of(log.each(partial(_rows, log, thresholds), cases), GRADED)
    stem = pl.col("item").str.replace(REPEAT, "${1}]")
    is_repeat = (pl.n_unique("content").over(stem) == 1) & (pl.n_unique("item").over(stem) > 1)
    rows = rows.with_columns(item=pl.when(is_repeat).then(stem).otherwise("item"))
    rows = rows.with_columns(sample=pl.int_range(pl.len()).over("item", "content", "check"))
    naming = min(filter(MODEL.fullmatch, given), default="")
    model, dataset = name_in(given, naming, default="model"), name_in(whole, "datasetAlias", default=TOOL)
    run = LoggedRun(TOOL, dataset, model, rows, [log.name], check=OVERALL, metric="pass rate")
    run.setup, run.counts_rows = settings_of(given, {"prompts": whole.get("prompts")}), True
    run.setup.pop(naming, None)
    judges = rows["judge"].drop_nulls().unique().sort().to_list()
    passing = {name: ", ".join(sorted(each)) for name, each in thresholds.items()}
    run.design = settings_of({"grader": judges, "threshold": passing})
    if not given:  # Nothing shows that other answers came from the same set-up.
        run.rows, run.unlogged = rows.with_columns(preamble="answer"), "answers"
    passed, failures = (count_of(whole.get(key) or 0) for key in ("testPassed", "testFailed"))
    if passed + failures:
        uncounted = rows.filter(check=OVERALL)["tool_score"].null_count()
        run.figure, run.expected = passed / (passed + failures), passed + failures + uncounted
    # A run has no id, but no other took just as long.
    run.origin = id_of([whole["runDuration"], passed, failures]) if whole.get("runDuration") else ""
    return run


def finish(logs: Sequence[Log]) -> None:
    """Pass rates under different metrics are no rivals, so each set of metrics is a task."""
    for runs in grouped((run for log in logs for run in log.runs), lambda run: run.task):
        sets = by_key((_usual_metrics(run), run) for run in runs)
        for metrics, same in sets.items() if len(sets) > 1 else []:
            for run in same:
                run.task += f" ({some(metrics)})" if metrics else ""


def _usual_metrics(run: LoggedRun) -> tuple[str, ...]:
    counts = run.rows["scorer"].value_counts().rows()
    return tuple(sorted(name for name, count in counts if name != OVERALL and 2 * count >= run.found))


def _rows(log: Log, thresholds: dict[str, set[str]], case: Record) -> Iterator[Record]:
    metadata = case.get("metadata") or case.get("additionalMetadata")
    log.state.secrets.learn([metadata, case.get("toolsCalled"), case.get("mcpServers")], of_an_item=True)
    prompt, text = _exchange(case)
    target, name = case.get("expectedOutput", case.get("expectedOutcome")), name_in(case, "name", default="")
    content = id_of([prompt, target, case.get("context")])
    answer = family_in(metadata) | {
        "item": name if name and not NUMBERED.fullmatch(name) else f"test {content}",
        "content": content,
        "uid": id_of(case),
        "prompt": prompt,
        "target": as_text(target),
        "answer": text,
        "answer_status": status_of(text),
    }
    spans = [span for kind in SPANS for span in inside(case, "trace").get(kind) or []]
    metrics = [each for part in [case, *spans] for each in part.get("metricsData") or []]
    metrics += case.get("classifications") or []
    checks = []
    for metric in metrics:
        scorer, judge = name_in(metric, "name"), name_in(metric, "evaluationModel", default="") or None
        if metric.get("threshold") is not None:
            thresholds.setdefault(scorer, set()).add(str(metric["threshold"]))
        checks.append(_outcome(log, metric) | {"scorer": scorer, "judge": judge})
    return with_checks(answer, _overall(log, case, metrics), checks)


def _exchange(case: Record) -> tuple[str | None, str | None]:
    """A simulated user's turns follow the model's, so a scenario is the better prompt."""
    if "turns" not in case:
        return as_text(case["input"]), as_text(case.get("actualOutput"))
    asked = [turn["content"] for turn in case["turns"] if turn["role"] == "user"]
    said = [turn["content"] for turn in case["turns"] if turn["role"] != "user"]
    return as_text(case.get("scenario") or "\n\n".join(asked)), as_text("\n\n".join(said))


def _outcome(log: Log, result: Record) -> Record:
    """By `success`, since some metrics pass below their threshold."""
    passed = {True: 1.0, False: 0.0, None: None}[result.get("success")]
    if result.get("error"):
        return failed(log, "grader_failed", result["error"], passed)
    if passed is None:
        return failed(log, "ungraded", result.get("reason") or "it has no verdict", None)
    return scored(passed, result.get("reason"))


def _overall(log: Log, case: Record, metrics: list[Record]) -> Record:
    """A metric's error voids a case only where it could have changed the outcome."""
    deciding = [each for each in metrics if not each.get("flaky")]
    errors = [each["error"] for each in deciding if each.get("error") and each.get("success") is False]
    is_settled = any(each.get("success") is False and not each.get("error") for each in deciding)
    error = errors[0] if errors and not is_settled else None
    return _outcome(log, {"success": case.get("success"), "error": error})


def _recognises(record: Record) -> bool:
    whole = record.get("testRunData", record)
    lists = [whole.get(kind) for kind in CASES] if isinstance(whole, dict) else []
    cases = [case for each in lists if isinstance(each, list) for case in each]
    return any(isinstance(case, dict) and case.keys() & {"metricsData", "classifications"} for case in cases)


FORMAT = Format(TOOL, _recognises, read, finish)
