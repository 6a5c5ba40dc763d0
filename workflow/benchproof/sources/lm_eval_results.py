"""lm-evaluation-harness's results file: a run's set-up, its figures, and its groups of tasks."""

import re
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from benchproof.core.grouping import by_key, grouped
from benchproof.core.records import digest
from benchproof.core.wording import some
from benchproof.sources.direction import flaw_in
from benchproof.sources.finding import absolute, portable, run_results
from benchproof.sources.log import Log, Record, count_of, inside, name_in, naming_faults, text_of
from benchproof.sources.run import LoggedRun, agree, figure_of, settings_of

TOOL = "lm-evaluation-harness"
NAMING = ("pretrained", "model", "model_name")
WORDING = ("doc_to_choice", "doc_to_target", "target_delimiter", "process_results")
DEEPEST_GROUP = 10


class ResultsFile:
    def __init__(self, record: Record, name: str, time: str, folder: str) -> None:
        self._record, self.name, self.origin = record, name, digest([time, record])
        config = self._config = record.get("config") or {}
        arguments = _arguments(config.get("model_args"))
        self.model = name_in(record, "model_name", default="") or name_in(arguments, *NAMING, default=folder)
        self.time, self._groups = time, inside(record, "group_subtasks")
        self._setup = settings_of(
            {"system_instruction": record.get("system_instruction")},
            _arguments(config.get("gen_kwargs")),
            {key: value for key, value in arguments.items() if key not in NAMING or value != self.model},
            {"backend": config.get("model"), "chat_template": record.get("chat_template")},
            {"fewshot_as_multiturn": record.get("chat_template") and record.get("fewshot_as_multiturn")},
            # With no results file, nothing shows that two runs had one set-up.
            {} if record else {"run": time},
        )

    def config(self, task: str) -> Record:
        return inside(self._record, "configs", task)

    def figures(self, task: str) -> dict[str, float]:
        """By check, which is a metric and, unless it is `none`, a filter."""
        found = inside(self._record, "results", task).items()
        return {
            text_of(key).removesuffix(",none"): figure
            for key, value in found
            if "," in key and "_stderr," not in key and (figure := figure_of(value)) is not None
        }

    def filters(self, task: str) -> list[str]:
        declared = [each["name"] for each in self.config(task).get("filter_list") or []]
        return declared or [*dict.fromkeys(check.partition(",")[2] or "none" for check in self.figures(task))]

    def run(self, task: str) -> LoggedRun:
        config, size = self.config(task), inside(self._record, "n-samples", task)
        run = LoggedRun(TOOL, task, self.model, files=[self.name], origin=self.origin, order=(self.time,))
        run.setup = self._setup | settings_of(config.get("generation_kwargs"), _wording(config))
        shots = config.get("num_fewshot")
        seed = self._config.get("fewshot_seed") if shots else None
        run.design = settings_of({"shots": shots, "fewshot_seed": seed or None})
        run.expected = count_of(size["effective"]) if size.get("effective") else None
        return run

    def score_by(self, run: LoggedRun, check: str) -> None:
        run.check, run.metric, run.figure = check, check.partition(",")[0], self.figures(run.task).get(check)
        metrics = self.config((run.members or [run.task])[0]).get("metric_list") or []
        declared: Record = next((each for each in metrics if each.get("metric") == run.metric), {})
        directions = inside(self._record, "higher_is_better", run.task)
        stated = [directions.get(run.metric), declared.get("higher_is_better")]
        by_name = not flaw_in(run.metric)  # where an old results file does not say
        run.higher_is_better = next((each for each in stated if isinstance(each, bool)), by_name)
        aggregation = declared.get("aggregation") or ("perplexity" if run.metric == "perplexity" else "mean")
        run.aggregation = "perplexity" if aggregation == "perplexity" else "mean"
        has_no_scores = (run.rows.filter(check=check)["status"] == "corpus").any()
        is_own_code = aggregation not in ("mean", "perplexity") and run.figure is not None
        if has_no_scores or (is_own_code and not run.members and not agree(run.recomputed(), run.figure)):
            run.aggregation = "corpus"

    @property
    def tasks(self) -> list[str]:
        named = inside(self._record, "results")
        return [task for task in named if not self._groups.get(task) and self.figures(task)]

    def groups(self, checks: Mapping[str, str]) -> Iterator[LoggedRun]:
        """Those that have a figure, which is the one that people quote. `checks` score the tasks."""
        for name in self._groups:
            if self._groups[name] and (figures := self.figures(name)):
                group = self.run(text_of(name))
                group.members = self._tasks_in(name, 0)
                self.score_by(group, max(figures, key=[*map(checks.get, group.members)].count))
                yield group

    def _tasks_in(self, name: str, depth: int) -> list[str]:
        if depth > DEEPEST_GROUP or not (inner := self._groups.get(name)):
            return [text_of(name)]
        return [*dict.fromkeys(task for each in inner for task in self._tasks_in(each, depth + 1))]


def _wording(config: Record) -> Record:
    """What a task's prompts do not show. A function is logged with its address, which always differs."""
    return {key: re.sub(r" at 0x\w+", "", str(config[key])) for key in WORDING if config.get(key)}


def _arguments(given: object) -> Record:
    if isinstance(given, str):
        return {key.strip(): value for key, _, value in (pair.partition("=") for pair in given.split(","))}
    return given if isinstance(given, dict) else {}


def is_results(record: Record) -> bool:
    return isinstance(record.get("results"), dict) and ("configs" in record or "versions" in record)


def results_of(log: Log) -> ResultsFile:
    """Those of the same time as a file of samples. Many tasks share them, and they are read once."""
    time = log.stem.rpartition("_")[2]
    folder = portable(absolute(log.path).parent.name).replace("__", "/")
    for file in run_results(log.path):
        if file not in log.state.companions:
            with naming_faults(file):
                record = dict(next(Log(file, file.name).values(), {}))
                config = record.get("config") or {}
                log.state.secrets.learn([config, _arguments(config.get("model_args")), record.get("configs")])
                name = f"{log.name.rpartition('/')[0]}/{portable(file.name)}".lstrip("/")
                log.state.companions[file] = ResultsFile(record, name, time, folder)
        results: ResultsFile = log.state.companions[file]
        return results
    log.note(f"No results file of the same time names the model, so it is called {folder}, after its folder.")
    return ResultsFile({}, log.name, time if time[:4].isdigit() else "", folder)


def finish(logs: Sequence[Log]) -> None:
    checks = _main_checks(logs)
    for together in grouped(logs, lambda log: log.kept.origin):
        first, read = together[0], {log.runs[0].task for log in together}
        results: ResultsFile = first.kept
        # Whoever names one task's file means that task. In a folder, a task's samples may have been lost.
        wanted = read if first.is_named else {*read, *results.tasks}
        first.runs += [results.run(task) for task in sorted(wanted - read)]
        with naming_faults(first.path):
            for run in (run for log in together for run in log.runs):
                results.score_by(run, checks.get(run.task) or next(iter(results.figures(run.task)), ""))
                run.rows = run.rows.remove(pl.col("check") != run.check, spare=True)  # It may use them all.
                if not run.rows.height:
                    run.unfinished = "it has no samples"
            first.runs += [group for group in results.groups(checks) if wanted >= set(group.members)]
    chosen = ((run.check, run.task) for log in logs for run in log.runs if run.rows["check"].n_unique() > 1)
    for check, tasks in by_key(chosen).items():
        logs[0].note(f"Of several metrics, {check} gives the score on {some(sorted({*tasks}))}.")


def _main_checks(logs: Sequence[Log]) -> dict[str, str]:
    """Each task's first metric from 0 to 1 that all runs have, under the filter that finds most answers.

    A later filter that gets fewer of them right has found something else, such as the last number.
    """
    grades = pl.col("check", "status", "tool_score")
    runs = [log.runs[0] for log in logs]
    rows = pl.concat(run.rows.select(grades, task=pl.lit(run.task), run=pl.lit(run.origin)) for run in runs)
    checks = rows.group_by("task", "check", maintain_order=True).agg(
        runs=pl.col("run").n_unique(),
        has_scores=pl.col("tool_score").count() > 0,
        is_share=pl.col("tool_score").is_between(0, 1).all(),
        found=(pl.col("status") == "ok").mean(),
        right=pl.col("tool_score").mean().fill_null(0),
    )
    fitness = ["runs", "has_scores", "is_share"]
    checks = checks.filter(pl.col("right") >= pl.first("right").over("task", *fitness))
    best = checks.sort(*fitness, "found", descending=True, maintain_order=True)
    return dict(best.unique("task", keep="first").select("task", "check").rows())
