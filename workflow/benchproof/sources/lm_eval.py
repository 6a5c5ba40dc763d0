"""lm-evaluation-harness's `samples_<task>_<time>.jsonl`: a row for each document and filter."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import as_text, failed, family_in, scored, status_of
from benchproof.sources.lm_eval_results import TOOL, ResultsFile, finish, results_of
from benchproof.sources.log import Format, Log, Record, SkipError, count_of, has, name_in, text_of
from benchproof.sources.rules import Rule, Step

INVALID = "[invalid]"
NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "simulated"}
PLAIN_FILTERS = {"remove_whitespace": "trim", "lowercase": "lower", "uppercase": "upper"}
IGNORED = {"ignore_punctuation": "no_punctuation", "ignore_numbers": "no_digits"}


def read(log: Log) -> None:
    results = log.kept = results_of(log)
    task = text_of(re.sub(r"^samples_|_\d{4}-\d\d-\d\dT[\d._-]+$", "", log.stem))
    rows = frame_of(log.each(SampleReader(log, results, task).rows), GRADED)
    log.runs.append(replace(results.run(task), rows=_numbered(rows, log), files=[log.name]))


def _numbered(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """A document that stands twice in a task is two items. A row that stands twice is a copy, or a rerun."""
    place = "item", "uid", "check", "sample"
    once = rows.unique(maintain_order=True)
    if once.height < rows.height and not once.select(place).is_duplicated().any():
        log.skip("a copy of another row", count=round(log.used * (1 - once.height / rows.height)))
        rows = once
    nth = pl.col("uid").cast(pl.Int64).rank("dense").over("item")
    return rows.with_columns(
        item=pl.when(nth > 1).then(pl.format("{}-{}", "item", nth)).otherwise("item"),
        sample=pl.int_range(pl.len()).over(place) * (pl.col("sample").max() + 1) + pl.col("sample"),
        uid=None,
    ).cast({"uid": pl.String})


class SampleReader:
    """One task's rows."""

    def __init__(self, log: Log, results: ResultsFile, task: str) -> None:
        self._log, self._config, self._filters = log, results.config(task), results.filters(task)
        self._seen = Counter[int]()

    def rows(self, record: Record) -> Iterator[Record]:
        others = [key for key in record if key not in NOT_METRICS and not key.endswith("_hash")]
        if not (named := record.get("metrics") or others):
            raise SkipError("with no metric")
        if named == ["bypass"]:
            raise StudyError(f"{self._log.path}: it holds no grades. Run again without --predict_only.")
        responses, target = record["resps"][0], as_text(record.get("target"))
        filter_name = self._filter(record)
        # A log-likelihood is a list: the model wrote nothing.
        text = text_of(responses[0]) if isinstance(responses[0], str) else None
        answer: Record = {
            "item": name_in(record, "doc_hash", default="")[:12] or id_of(record["doc"]),
            "uid": str(count_of(record["doc_id"])),
            "sample": 0,
            "prompt": _prompt(record.get("arguments")),
            "target": target,
            "answer": text,
            "answer_status": "ok" if text is None else status_of("".join(responses)),
        } | family_in(record["doc"])
        answer |= _unshuffled(record["doc"], answer["prompt"])
        spare = responses[1:] if text is not None and self._takes_first(record, filter_name) else []
        for metric in named:
            name = text_of(metric if filter_name == "none" else f"{metric},{filter_name}")
            is_plain = metric == "exact_match" and text is not None and len(responses) == len(spare) + 1
            rule = _rule(self._config, filter_name, target) if is_plain and target else None
            row = answer | {"scorer": name, "check": name} | (rule.columns() if rule else {})
            yield row | self._outcome(record, record[metric], filter_name)
            for sample, reply in enumerate(spare, start=1):
                unused = {"sample": sample, "answer": text_of(reply), "answer_status": "ok", "spare": True}
                yield row | unused | failed(self._log, "ungraded", "only the first reply was graded", None)

    def _filter(self, record: Record) -> str:
        """Older logs name none, and go through the documents once for each."""
        if name := record.get("filter"):
            return text_of(name)
        self._seen[record["doc_id"]] += 1
        nth = self._seen[record["doc_id"]] - 1
        if self._filters:
            return self._filters[nth % len(self._filters)]
        return f"filter {nth + 1}" if nth else "none"

    def _takes_first(self, record: Record, filter_name: str) -> bool:
        """Whether further replies were thrown away, and not put to a vote or tested for pass@k."""
        steps = _steps(self._config, filter_name)
        uses_all = any(step["function"] in ("majority_vote", "take_first_k", "custom") for step in steps)
        return bool(self._config) and not uses_all and not isinstance(record["filtered_resps"][0], list)

    def _outcome(self, record: Record, value: Any, filter_name: str) -> Record:
        if not isinstance(value, int | float):
            return {"status": "corpus"}
        if not math.isfinite(value):
            return failed(self._log, "grader_failed", f"the score is {value}", None)
        if record["filtered_resps"] in ([INVALID], [[INVALID]]):
            return scored(value) | failed(self._log, "unreadable", f"{filter_name} found no answer", value)
        return scored(value)


def _unshuffled(doc: Any, prompt: str | None) -> Record:
    """GPQA's document has a copy of its choices too, which each run shuffles anew."""
    if not (isinstance(doc, dict) and "Correct Answer" in doc):
        return {}
    own = {key: doc[key] for key in doc if not re.fullmatch(r"choices?\d?|answer", key)}
    return {"item": id_of(own), "wording": id_of(sorted(re.findall(r"\w\w+", prompt or "")))}


def _steps(config: Record, filter_name: str) -> list[Record]:
    filters = config.get("filter_list") or []
    return next((each["filter"] for each in filters if each["name"] == filter_name), [])


def _prompt(arguments: Any) -> str | None:
    if not arguments:
        return None
    return as_text(arguments["gen_args_0"]["arg_0"] if isinstance(arguments, dict) else arguments[0][0])


def _rule(config: Record, filter_name: str, target: str) -> Rule | None:
    """None where the task's own code takes part."""
    metric = next((each for each in config.get("metric_list") or [] if each["metric"] == "exact_match"), None)
    has_own_code = config.get("process_results") or config.get("doc_to_choice")
    if metric is None or has_own_code or target.startswith("['"):
        return None
    extract: list[Step] = []
    for step in _steps(config, filter_name):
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


FORMAT = Format(TOOL, has("doc_id", "resps", "filtered_resps"), read, finish)
