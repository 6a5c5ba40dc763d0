"""A run folder of HELM: `per_instance_stats.json`, and the files beside it that explain it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import polars as pl

from benchproof.core.errors import StudyError
from benchproof.core.grouping import grouped
from benchproof.files.streaming import values_and_spans
from benchproof.sources.direction import flaw_in
from benchproof.sources.finding import absolute, helm_files, portable, unpacked_name
from benchproof.sources.frames import GRADED, frame_of, id_of
from benchproof.sources.graded import as_text, scored, status_of
from benchproof.sources.log import Format, Log, Record, SkipError, count_of, name_in, naming_faults, text_of
from benchproof.sources.run import LoggedRun, figure_of, settings_of
from benchproof.sources.runs import agreeing

TOOL = "HELM"
BOOKKEEPING = re.compile(
    r"(num|finish_reason|inference|training)_|(batch_size|prompt_truncated|max_prob|logprob|predicted_index)$"
)
# Where no schema names the main metric. These follow HELM's leaderboards, the most specific first.
MAIN = (
    *("chain_of_thought_correctness", "ifeval_strict_accuracy", "wildbench_score_rescaled", "safety_score"),
    *("final_number_exact_match", "math_equiv_chain_of_thought", "math_equiv"),
    *("ruler_string_match_part", "air_score", "program_accuracy", "float_equiv"),
    *("exact_match_indicator", "f1_set_match", "test_avg", "pass", "rouge_2", "f1_score"),
)
EXCEPTIONS = {"wmt_14": "bleu_4", "infinite_bench_en_sum": "rouge_l"} | dict.fromkeys(
    ("med_qa", "bbq", "lsat_qa", "legal_support", "babi_qa", "wikifact"), "quasi_exact_match"
)
# A run's name holds these beside its scenario's own arguments.
NOT_SCENARIO = {"model_deployment", "groups", "stop", "output_format_instructions", "increase_max_tokens"}
NOT_SCENARIO |= {"num_output_tokens"}
NOT_SETUP = {"model", "max_eval_instances", "num_train_trials", "eval_splits", "random"}
DESIGN = ("method", "max_train_instances")


class RunFolder:
    """What a run's other files say."""

    def __init__(self, log: Log) -> None:
        self._files = {unpacked_name(file).stem: file for file in helm_files(log.path)}
        self.spec: Record = next(iter(self._values("run_spec")), {})
        log.state.secrets.learn(self.spec)
        self.adapter: Record = self.spec.get("adapter_spec") or {}
        name = name_in(self.spec, "name", default=portable(absolute(log.path).parent.name))
        named = re.search(r"(?:^|[-_:,])model=([^,]+)", name)
        self.model = name_in(self.adapter, "model", default=named[1] if named else name)
        if not named and not self.adapter:
            log.note(f"No run_spec.json names the model, so it is called {name}, after its folder.")
        scenario, *arguments = re.split("[:,]", name.replace(named[0], "") if named else name)
        own = [each for each in arguments if each.partition("=")[0] not in {*NOT_SCENARIO, *self.adapter}]
        self.task = f"{scenario}:{','.join(own)}".rstrip(":") if named or self.spec else TOOL
        self.stats = [
            {"mean": each["mean"], "count": count_of(each.get("count", 1)), **each["name"]}
            for each in self._values("stats")
            if figure_of(each.get("mean")) is not None and not each["name"].get("perturbation")
        ]
        groups = [each for schema in self._values("schema") for each in schema.get("run_groups") or []]
        own_groups = (each for each in groups if each["name"] in (self.spec.get("groups") or []))
        self.main: Record = next(filter(None, (each.get("environment") for each in own_groups)), {})
        self.items: dict[str, Record] = {}
        self.answers: dict[tuple[str, int], str | None] = {}
        try:
            with naming_faults(log.path.parent):
                self._read_texts()
        except StudyError as error:
            log.note(f"Some prompts or answers of {log.name} are missing. {error}")

    def _values(self, name: str) -> list[Any]:
        found = values_and_spans(self._files[name], lambda line: None) if name in self._files else []
        return [value for value, _ in found]

    def _read_texts(self) -> None:
        instances, predictions = self._values("instances"), self._values("display_predictions")
        # The state holds the same, and is far larger.
        for whole in [] if instances and predictions else self._values("scenario_state"):
            for state in whole["request_states"]:
                instances.append(instance := state["instance"])
                replies = (state.get("result") or {}).get("completions")
                if replies and state.get("reference_index") is None:  # or else it only echoes a choice
                    reply = {"instance_id": instance["id"], "predicted_text": replies[0]["text"]}
                    predictions.append(state | reply | {"perturbation": instance.get("perturbation")})
        for each in (each for each in instances if not each.get("perturbation")):
            references = each.get("references") or []
            right = [one["output"]["text"] for one in references if "correct" in one["tags"]]
            prompt, target = as_text(each["input"].get("text")), as_text("\n".join(right) or None)
            self.items[name_in(each, "id")] = {"prompt": prompt, "target": target, "content": id_of(prompt)}
        for each in (each for each in predictions if not each.get("perturbation")):
            key = name_in(each, "instance_id"), count_of(each.get("train_trial_index") or 0)
            self.answers[key] = as_text(each.get("predicted_text"))

    def run(self, parts: Sequence[Log]) -> LoggedRun:
        rows = pl.concat(log.kept[1] for log in parts)
        rows = rows.unique(["item", "sample", "check", "category"], keep="first", maintain_order=True)
        run = LoggedRun(TOOL, self.task, self.model, rows, [log.name for log in parts])
        run.setup = settings_of({key: self.adapter[key] for key in sorted(self.adapter.keys() - NOT_SETUP)})
        run.design = {key: run.setup.pop(key) for key in DESIGN if key in run.setup}
        run.origin = id_of([self.spec, self.stats])
        return run

    def stat(self, name: str, split: str | None) -> list[Record]:
        """One for each sub-split."""
        found = (each for each in self.stats if (each.get("name"), each.get("split")) == (name, split))
        return list({str(each.get("sub_split")): each for each in found}.values())


def read(log: Log) -> None:
    place = absolute(log.path).parent
    if place not in log.state.companions:
        log.state.companions[place] = RunFolder(log)
    folder = log.state.companions[place]
    log.kept = folder, frame_of(log.each(partial(_rows, folder)), GRADED)


def _rows(folder: RunFolder, record: Record) -> Iterator[Record]:
    if record.get("perturbation"):
        raise SkipError("a perturbed instance, which HELM's main score leaves out")
    item, trial = name_in(record, "instance_id"), count_of(record.get("train_trial_index") or 0)
    text = folder.answers.get((item, trial))
    answer = folder.items.get(item, {}) | {"item": item, "sample": trial, "answer": text}
    answer["uid"] = id_of([record, text])
    answer["answer_status"] = status_of(text)
    for stat in record["stats"]:
        about, score = stat["name"], stat.get("mean")
        name = name_in(about, "name")
        if score is None or BOOKKEEPING.match(name) or about.get("perturbation"):
            continue
        if (score := figure_of(float(score))) is not None:
            # `category` holds the split until one is chosen.
            split = name_in(about, "split", default="").lower() or None
            where = {"category": split, "stratum": as_text(about.get("sub_split"))}
            yield answer | scored(score) | where | {"scorer": name, "check": name}


def finish(logs: Sequence[Log]) -> None:
    def scores(log: Log) -> Record:
        return {str(row[:-1]): row[-1] for row in log.kept[1]["item", "sample", "check", "score"].rows()}

    runs: list[tuple[RunFolder, LoggedRun]] = []
    # An instance has a record for each group of metrics, so the parts of a file must be joined by check.
    for same in grouped(logs, lambda log: id(log.kept[0])):
        for parts in agreeing(same, scores) if same[1:] else [same]:
            runs.append((folder := parts[0].kept[0], folder.run(parts)))
            parts[0].runs.append(runs[-1][1])
    for task in grouped(runs, lambda each: each[1].task):
        _score(logs[0], task)


def _score(log: Log, task: Sequence[tuple[RunFolder, LoggedRun]]) -> None:
    """All runs of a task get one split and one metric."""
    rows = pl.concat(run.rows for _, run in task)
    splits = [name for name, _ in Counter(rows["category"]).most_common()]
    main = next(filter(None, (folder.main for folder, _ in task)), {})
    likely = main.get("main_split", "test"), "test", "valid", *splits
    split = next((each for each in likely if each in splits), None)
    scenario = task[0][1].task.partition(":")[0]
    check = _main_metric(task, scenario, rows["check"].unique(maintain_order=True).to_list())
    named = text_of(main.get("main_name", ""))
    if named in rows["check"]:
        check = named
        log.note(f"HELM's schema names {check} as the main metric of {scenario}.")
    elif named:
        log.note(f"HELM's main metric for {scenario}, {named}, scores no item. Leads are tested by {check}.")
    elif rows["check"].n_unique() > 1:
        log.note(f"HELM's logs name no main metric, so that of {scenario} is taken to be {check}.")
    if others := rows.filter(pl.col("category").ne_missing(split))["item"].n_unique():
        log.note(f"{task[0][1].task} is scored on its {split} split, without {others:,} of its instances.")
    for folder, run in task:
        run.rows = run.rows.filter(pl.col("category").eq_missing(split))
        run.rows = run.rows.with_columns(category=pl.lit(None, pl.String))
        if rows["content"].null_count():  # A run without its texts is still paired, by id.
            run.rows = run.rows.with_columns(content=pl.lit(None, pl.String))
        run.check, run.metric, run.higher_is_better = check, check, not flaw_in(check)
        # HELM gives each sub-split the same weight.
        run.aggregation = "groups" if rows["stratum"].n_unique() > 1 else "mean"
        means = [each["mean"] for each in folder.stat(check, split)]
        run.figure = fmean(means) if means else None
        sizes = [each["mean"] * each["count"] for each in folder.stat("num_instances", split)]
        run.expected = round(sum(sizes)) or None
        if check not in run.rows["check"]:
            run.unfinished = f"no instance has {check or 'a score'}"
        if named != check and (means := [each["mean"] for each in folder.stat(named, split)]):
            whole = replace(run, task=f"{run.task} ({named})", check=named, metric=named, figure=fmean(means))
            log.runs.append(replace(whole, aggregation="corpus", higher_is_better=not flaw_in(named)))


def _main_metric(task: Sequence[tuple[RunFolder, LoggedRun]], scenario: str, checks: list[str]) -> str:
    """Of those that most runs have, the likeliest to be HELM's."""
    having = Counter[object]()
    for folder, run in task:
        having.update({*run.rows["check"].unique(), *(each.get("name") for each in folder.stats)})
    is_choice = any("multiple_choice" in str(folder.adapter.get("method")) for folder, _ in task)
    matches = ("exact_match", "quasi_exact_match") if is_choice else ("quasi_exact_match", "exact_match")
    own = [name for name in checks if name.startswith(f"{scenario}_") and name.endswith(("_accuracy", "_f1"))]
    order = [EXCEPTIONS.get(scenario), f"{scenario}_accuracy", *own, *MAIN, *matches, *checks]
    return min(checks, key=lambda name: (-having[name], order.index(name)), default="")


def _recognises(record: Record) -> bool:
    return "instance_id" in record and isinstance(record.get("stats"), list)


FORMAT = Format(TOOL, _recognises, read, finish)
