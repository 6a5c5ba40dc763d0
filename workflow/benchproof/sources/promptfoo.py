"""promptfoo's `results.json`, or its rows as `.jsonl`: a row for each provider, prompt and test."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from benchproof.core.data import OVERALL
from benchproof.core.records import digest
from benchproof.core.secrets import is_secret, looks_random
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import as_text, failed, family_in, scored, status_of, with_checks
from benchproof.sources.log import Format, Log, Record, count_of, has, inside, name_in, text_of
from benchproof.sources.promptfoo_reruns import finish
from benchproof.sources.rules import Rule
from benchproof.sources.run import LoggedRun, Setup, settings_of

TOOL = "promptfoo"
ERROR = 2  # a row's failureReason. Its `error` is set on ordinary failures too.
CRITERIA = {"llm-rubric", "model-graded-closedqa", "g-eval"}
MODEL_GRADED = {
    *(*CRITERIA, "factuality", "model-graded-factuality", "answer-relevance", "select-best", "moderation"),
    *("similar", "classifier", "context-faithfulness", "context-recall", "context-relevance"),
}
TESTS = {"equals": "equals", "contains": "contains", "starts-with": "begins", "regex": "pattern"}
CHECK_THREW = "Custom function threw error|Python code execution failed"
# How a grader's own failure begins, in logs from before the flag graderError and for graders that are code.
FAILURES = re.compile(
    r"Could not extract JSON|[\w-]+ produced malformed response|API (call )?error|No output$"
    f"|{CHECK_THREW}|Invalid regex pattern"
)
THROWN = f"^({CHECK_THREW}|(Error: )?Transform failed)"
LITERAL = re.compile(r"""\d+|"[^"]*"|'[^']*'|\b(?:true|false)\b""")  # Each test's code may expect its own.
WITH_CODE = GRADED | {"code": str}  # an id for the code that gave a grade
COUNTS = ("testPassCount", "testFailCount", "testErrorCount")
FINISH_REASONS = {"length": "cut_off", "max_tokens": "cut_off", "content_filter": "refused"}

# A provider with a prompt: its place in promptfoo's table, its name, and its settings.
Column = tuple[int, str, tuple[tuple[str, str], ...]]


def read(log: Log) -> None:
    values = log.values()
    if _results(first := next(values)) is None:
        _read_rows(log, {}, chain([first], values))
    else:
        for whole in chain([first], values):
            _read_rows(log, whole, _results(whole) or [])


def _read_rows(log: Log, whole: Record, records: Iterable[Any]) -> None:
    config = whole.get("config") or {}
    log.state.secrets.learn([config, whole.get("runtimeOptions"), whole.get("metadata")])
    columns: dict[Column, Setup] = {}  # with the options that all of its tests have
    rows = _with_throws(frame_of(log.each(partial(_rows, log, config, columns), records), WITH_CODE))
    about = whole["results"] if isinstance(whole.get("results"), dict) else {}
    description = name_in(config, "description", default="")
    seen = Counter[str]()
    for number, column in sorted(enumerate(columns), key=lambda pair: pair[1][0]):
        place, model, setup = *column[:2], dict(column[2]) | columns[column]
        own = rows.filter(model=str(number)).unique(maintain_order=True).sort("sample", maintain_order=True)
        # Each repeat has a testIdx of its own, and the rows of two evaluations may have been joined.
        own = own.with_columns(sample=(pl.col("check") == OVERALL).cum_sum().over("item").cast(pl.Int64))
        run = LoggedRun(TOOL, TOOL, model, own, [log.name], setup, check=OVERALL, metric="pass rate")
        # Two providers may differ only in settings that the rows do not keep.
        seen[key := digest([model, run.setup])] += 1
        if seen[key] > 1:
            run.setup |= settings_of({"provider": seen[key]})
        judges = own["judge"].drop_nulls().unique().sort().to_list() if whole else None
        run.design = settings_of({"description": description, "grader": judges})
        run.counts_rows, run.title = True, description
        run.origin = digest([whole["evalId"], about.get("timestamp"), place]) if whole.get("evalId") else ""
        # A retry of the errors, or a person's edit, changes an evaluation in place. It is then exported anew.
        run.retried = bool(exported := name_in(inside(whole, "metadata"), "exportedAt", default=""))
        run.order = str(about.get("timestamp") or ""), f"{place:09}", exported
        if counts := _counts(about, place, is_alone=len(columns) == 1):
            run.figure, run.expected = counts[0] / sum(counts), sum(counts)
        log.runs.append(run)


def _with_throws(rows: pl.DataFrame) -> pl.DataFrame:
    """Code that runs on other answers threw because it found nothing to grade in this one."""
    has_run = (pl.col("status") == "ok").any().over("code")
    threw = pl.when(has_run, pl.col("status") != "ok", pl.col("reason").str.contains(THROWN))
    return rows.with_columns(
        status=threw.then(pl.lit("unreadable")).otherwise("status"),
        score=threw.then("tool_score").otherwise("score"),
        answer_status=threw.then(pl.col("answer_status").replace("error", "ok")).otherwise("answer_status"),
    ).drop("code")


def _counts(about: Record, place: int, is_alone: bool) -> list[int] | None:
    """The passes, failures and errors that promptfoo itself counted in a column."""
    prompts, stats = about.get("prompts") or [], about.get("stats") or {}
    if place < len(prompts) and (metrics := prompts[place].get("metrics")):
        counts = [metrics.get(name) for name in COUNTS]
    else:
        counts = [stats.get(name) for name in ("successes", "failures", "errors")] if is_alone else []
    return [count_of(each or 0) for each in counts] if any(counts) else None


def _results(record: Record) -> list[Any] | None:
    results = record.get("results")
    rows = results.get("results") if isinstance(results, dict) else results
    return rows if isinstance(rows, list) else None


def _setup(record: Record, config: Record) -> Setup:
    provider, prompt = record["provider"], record["prompt"]
    providers = [each for each in config.get("providers") or [] if isinstance(each, dict)]
    name = name_in(provider, "label", "id")
    declared = [each for each in providers if name_in(each, "label", "id", default="") == name]
    own = provider.get("config") or (declared[0].get("config") if len(declared) == 1 else None)
    named = {"prompt": name_in(prompt, "label", "display", default=""), "id": provider.get("id")}
    # Each row's prompt has its test's options merged in.
    of_test = inside(record, "testCase", "options")
    of_prompt = {key: value for key, value in inside(prompt, "config").items() if key not in of_test}
    return settings_of(named, own if isinstance(own, dict) else None, of_prompt)


def _rows(log: Log, config: Record, columns: dict[Column, Setup], record: Record) -> Iterator[Record]:
    test, response, prompt = record.get("testCase") or {}, record.get("response") or {}, record["prompt"]
    values = test.get("vars") or record.get("vars") or {}
    log.state.secrets.learn([record["provider"], prompt.get("config")])
    log.state.secrets.learn([test, record.get("vars")], of_an_item=True)
    model, text = name_in(record["provider"], "label", "id"), as_text(response.get("output"))
    column = count_of(record.get("promptIdx", 0)), model, tuple(_setup(record, config).items())
    options = settings_of(inside(prompt, "config")).items()
    columns[column] = dict(sorted(options & columns[column].items() if column in columns else options))
    transforms = [each.get("transform") for each in [inside(test, "options"), *(test.get("assert") or [])]]
    asked, item = _item(test, values)
    checks = list(_checks(log, record, test, answered=text is not None and not response.get("error")))
    if record.get("error") == "No output" and response.get("finishReason"):  # The call itself went through.
        text, checks = "", []
    overall = _overall(log, record, test, checks)
    uid = name_in(record, "id", default="") or id_of([item, record.get("testIdx"), text, record["success"]])
    status = "refused" if response.get("isRefusal") else FINISH_REASONS.get(response.get("finishReason", ""))
    answer = {
        "model": str([*columns].index(column)),
        "item": name_in(test, "description", default=f"test {asked}"),
        "content": item,
        "sample": count_of(record.get("testIdx", log.rows)),
        "uid": uid,
        "prompt": as_text(prompt.get("raw")),
        "code": id_of(transforms),
        "answer": text,
        "cached": bool(response.get("cached")),
        "answer_status": "error" if overall["status"] == "error" else status or status_of(text),
    } | family_in(test.get("metadata"), values)
    # A transform has already been applied to the logged output, so a probe would skip a part of the check.
    is_transformed = any(inside(test, "options").get(key) for key in ("transform", "postprocess"))
    grades = []
    for assertion, outcome in (check for check in checks if check[0]):
        about = {"scorer": name_in(assertion, "type"), "judge": _judge(assertion, test)}
        grades.append(outcome | about | ({} if is_transformed else _rebuilt(assertion, values)))
        if about["scorer"] == "select-best":
            log.note("select-best always shows the answers in the providers' order, which may bias it.")
    return with_checks(answer, overall, grades)


def _item(test: Record, values: Record) -> tuple[str, str]:
    """An id for its variables, and one for those with its assertions. A credential is no part of either."""

    def asked(assertion: Record) -> list[Any]:
        own = [assertion.get(key) for key in ("type", "value", "threshold", "transform")]
        return [*own, *map(asked, assertion.get("assert") or [])]

    keys = [key for key in values if not key.startswith("_")]
    own = {key: values[key] for key in keys if not (is_secret(key) and looks_random(str(values[key])))}
    return id_of(own), id_of([own, [*map(asked, test.get("assert") or [])]])


def _overall(log: Log, record: Record, test: Record, checks: list[tuple[Record, Record]]) -> Record:
    """A grader's failure voids a row only where it could have changed the outcome."""
    passed, grading = float(bool(record["success"])), record.get("gradingResult") or {}
    if passed and not checks and not test.get("assert") and grading.get("reason") in (None, "No assertions"):
        return failed(log, "ungraded", "the test has no assertion", passed)
    counted = [outcome for assertion, outcome in checks if assertion.get("weight") != 0]
    broken = next((outcome for outcome in counted if outcome["status"] != "ok"), None)
    # Under a threshold, one failed assertion need not fail the test.
    thresholds = [test, *(each for each in test.get("assert") or [] if each.get("type") == "assert-set")]
    has_threshold = any(each.get("threshold") for each in thresholds)
    if broken and (has_threshold or not any(each.get("score") == 0 for each in counted)):
        return broken | {"tool_score": passed}
    # The row's own reason repeats one of its checks', or says only that all passed.
    return scored(passed, None if any(each["reason"] for _, each in checks) else grading.get("reason"))


def _checks(log: Log, record: Record, test: Record, answered: bool) -> Iterator[tuple[Record, Record]]:
    """Each assertion with its outcome. A row's own score blends them, and hides a grader's failure."""
    grading = record.get("gradingResult")
    if record.get("failureReason") == ERROR or (not grading and record.get("error")):
        outcome = failed(log, "grader_failed" if answered else "error", record.get("error"), 0.0)
        declared = [each for top in test.get("assert") or [] for each in top.get("assert") or [top]]
        yield from ((assertion, outcome) for assertion in declared or [{}])
        return
    for result in (grading or {}).get("componentResults") or []:
        assertion, reason = result.get("assertion") or {}, str(result.get("reason") or "")
        if assertion.get("type", "assert-set") == "assert-set":
            continue  # Its members follow it.
        passed = float(bool(result["pass"]))
        is_old_failure = not result.get("score") and FAILURES.match(reason)
        has_failed = inside(result, "metadata").get("graderError") or is_old_failure
        outcome = failed(log, "grader_failed", reason, passed) if has_failed else scored(passed, reason)
        yield assertion, outcome | {"code": id_of(LITERAL.sub("", str(assertion.get("value"))))}


def _judge(assertion: Record, test: Record) -> str | None:
    judge = assertion.get("provider") or inside(test, "options").get("provider")
    if not judge or assertion["type"].removeprefix("not-") not in MODEL_GRADED:
        return None
    if isinstance(judge, dict):  # Only the name: a provider's config may hold a key.
        return name_in(judge, "label", "id", "modelName", default="") or None
    return text_of(judge)


def _rebuilt(assertion: Record, values: Record) -> Record:
    """Nothing where code, a file or a template with logic takes part."""
    kind, negated = assertion["type"].removeprefix("not-"), assertion["type"].startswith("not-")
    value = assertion.get("value")
    filled = [_filled(each, values) for each in (value if isinstance(value, list) else [value])]
    targets = [each for each in filled if each is not None]
    if assertion.get("transform") or len(targets) < len(filled) or not targets:
        return {}
    if kind in CRITERIA:
        return {"kind": "criterion", "expected": "\n".join(targets), "negated": negated}
    if family := re.fullmatch(r"(i?)contains(-any|-all)?", kind):
        if family[2] and not isinstance(value, list):
            targets = [each.strip() for each in targets[0].split(",")]
        return Rule("contains", targets, family[2] == "-all", negated, ignore_case=bool(family[1])).columns()
    if kind not in TESTS or isinstance(value, list):
        return {}
    pattern = _from_javascript(targets[0]) if kind == "regex" else ""
    return Rule(TESTS[kind], targets, negated=negated, option=pattern).columns()


def _filled(value: object, values: Record) -> str | None:
    def variable(match: re.Match[str]) -> str:
        found = values.get(match[1])
        return str(found) if type(found) in {str, int} else match[0]

    if type(value) not in {str, int, float}:
        return None
    text = text_of(re.sub(r"\{\{\s*(\w+)\s*\}\}", variable, str(value)))
    return None if "{{" in text or "{%" in text or text.startswith(("file://", "package:")) else text


def _from_javascript(pattern: str) -> str:
    """There, `$` does not match before a last newline, and letters and digits are ASCII."""
    escape_class_or_end = r"\\.|\[(?:\\.|[^\]\\])*\]?|\$"
    return "(?a)" + re.sub(escape_class_or_end, lambda part: r"\Z" if part[0] == "$" else part[0], pattern)


def _recognises(record: Record) -> bool:
    rows = _results(record)
    row = rows[0] if rows else record
    return isinstance(row, dict) and has("provider", "prompt", "success")(row)


FORMAT = Format(TOOL, _recognises, read, finish)
