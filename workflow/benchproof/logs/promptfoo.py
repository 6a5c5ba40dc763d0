"""promptfoo's `results.json`, or its rows as `.jsonl`: a row for each provider, prompt and test."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from benchproof.logs.frames import ANSWERS, OVERALL, Columns, frame_of, id_of
from benchproof.logs.graded import as_text, failed, family_in, scored
from benchproof.logs.log import Format, Log, Record, count_of, name_in, naming_faults, shown, text_of
from benchproof.logs.rules import Rule

TOOL = "promptfoo"
ERROR = 2  # a row's failureReason. Its `error` is set on ordinary failures too.
CRITERIA = {"llm-rubric", "model-graded-closedqa", "g-eval"}
MODEL_GRADED = {*CRITERIA, "factuality", "model-graded-factuality", "answer-relevance", "select-best"}
TESTS = {"equals": "equals", "contains": "contains", "starts-with": "begins", "regex": "pattern"}
# How a grader's own failure begins, in logs from before the flag graderError and for graders that are code.
FAILURES = re.compile(
    r"Could not extract JSON|[\w-]+ produced malformed response|API (call )?error|No output$"
    r"|Custom function threw error|Python code execution failed|Invalid regex pattern"
)
COLUMNS: Columns = {**ANSWERS, "template": pl.String, "column": pl.Int64}


def read(logs: Sequence[Log]) -> None:
    frames = []
    for log in logs:
        with naming_faults(log.path):
            first = next(log.values())
            task = shown(name_in(first.get("config") or {}, "description", default=TOOL), 80)
            frames.append(frame_of(log.each(partial(_rows, log, task), _results(first)), COLUMNS))
    columns = pl.concat(frame.select("column", "template").sort("column", "template") for frame in frames)
    numbers = {
        template: str(n) for n, template in enumerate(columns["template"].unique(maintain_order=True), 1)
    }
    for log, frame in zip(logs, frames, strict=True):
        # Providers with one id and no label differ only in their column.
        nth = pl.col("column").rank("dense").over("model", "template")
        model = pl.when(nth > 1).then(pl.format("{} #{}", "model", nth)).otherwise("model")
        if len(numbers) > 1:
            model += " / prompt " + pl.col("template").replace(numbers)
        log.answers = (
            frame.with_columns(model=model).select(*ANSWERS).sort("model", "sample", maintain_order=True)
        )
    if len(numbers) > 1:
        key = "; ".join(
            f"prompt {n} is {shown(template, 60)!r}" for template, n in list(numbers.items())[:10]
        )
        logs[0].note(f"Each provider counts as one model for each prompt: {key}.")


def _results(record: Record) -> list[Any] | None:
    results = record.get("results")
    rows = results.get("results") if isinstance(results, dict) else results
    return rows if isinstance(rows, list) else None


def _rows(log: Log, task: str, record: Record) -> Iterator[Record]:
    test, response, prompt = record.get("testCase") or {}, record.get("response") or {}, record["prompt"]
    values = test.get("vars") or record.get("vars") or {}
    answer = {
        "tool": TOOL,
        "task": task,
        "model": name_in(record["provider"], "label", "id"),
        "template": name_in(prompt, "label", "display", default=""),
        "column": count_of(record.get("promptIdx", 0)),
        "item": _item(values),
        "sample": count_of(record.get("testIdx", log.rows)),  # Each repeat has its own.
        "prompt": as_text(prompt.get("raw")),
        "answer": as_text(response.get("output")),
    } | family_in(test.get("metadata"), values)
    checks = list(_checks(record, test, answered=answer["answer"] is not None and not response.get("error")))
    broken = next((outcome for _, outcome in checks if outcome["status"] != "ok"), None)
    passed = float(bool(record["success"]))
    overall = broken | {"tool_score": passed} if broken else scored(passed)
    yield answer | overall | {"scorer": OVERALL, "check": OVERALL, "main": True}
    counts = Counter[str]()
    for assertion, outcome in (check for check in checks if check[0]):
        scorer = name_in(assertion, "type")
        counts[scorer] += 1
        name = scorer if counts[scorer] == 1 else f"{scorer} {counts[scorer]}"
        rebuilt = _rebuilt(assertion, values)
        about = {"scorer": scorer, "check": name, "main": False, "judge": _judge(assertion, test)}
        yield answer | outcome | about | rebuilt | {"target": rebuilt.get("expected")}
        if scorer == "select-best":
            log.note("select-best shows the answers once, in the providers' order, so order may decide it.")


def _item(values: Record) -> str:
    own = {key: values[key] for key in sorted(values) if not key.startswith("_") and key != "sessionId"}
    words = text_of(", ".join(f"{key}={value}" for key, value in own.items()))
    return words if words and shown(words, 60) == words else f"{shown(words)} {id_of(own)}".strip()


def _checks(record: Record, test: Record, answered: bool) -> Iterator[tuple[Record, Record]]:
    """Each assertion with its outcome. A row's own score blends them, and hides a grader's failure."""
    grading = record.get("gradingResult")
    if record.get("failureReason") == ERROR or (not grading and record.get("error")):
        outcome = failed("grader_failed" if answered else "error", record.get("error"), 0.0)
        declared = [each for top in test.get("assert") or [] for each in top.get("assert") or [top]]
        yield from ((assertion, outcome) for assertion in declared or [{}])
        return
    for result in (grading or {}).get("componentResults") or []:
        assertion, reason = result.get("assertion") or {}, str(result.get("reason") or "")
        if assertion.get("type", "assert-set") == "assert-set":
            continue  # Its members follow it.
        passed = float(bool(result["pass"]))
        if (result.get("metadata") or {}).get("graderError") or (
            not result.get("score") and FAILURES.match(reason)
        ):
            yield assertion, failed("grader_failed", reason, passed)
        else:
            yield assertion, scored(passed)


def _judge(assertion: Record, test: Record) -> str | None:
    judge = assertion.get("provider") or (test.get("options") or {}).get("provider")
    if not judge or assertion["type"].removeprefix("not-") not in MODEL_GRADED:
        return None
    # Only the name: a provider's config may hold a key.
    return (
        name_in(judge, "label", "id", "modelName", default="") or None
        if isinstance(judge, dict)
        else text_of(judge)
    )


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
    return Rule(
        TESTS[kind], targets, negated=negated, option=_from_javascript(targets[0]) * (kind == "regex")
    ).columns()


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
    parts = re.sub(
        r"\\.|\[(?:\\.|[^\]\\])*\]?|\$", lambda part: r"\Z" if part[0] == "$" else part[0], pattern
    )
    return f"(?a){parts}"


def _recognises(record: Record) -> bool:
    rows = _results(record)
    row = rows[0] if rows else record
    return isinstance(row, dict) and all(key in row for key in ("provider", "prompt", "success"))


FORMAT = Format(TOOL, _recognises, read)
