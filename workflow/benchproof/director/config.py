"""The config's `director` section."""

import filecmp
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from benchproof.core.config import ONE_OR_MORE, Checksum, ModelEntry, Models, Name, Section, Source
from benchproof.director.film.items import BUNDLED, FOLDER, TASKS
from benchproof.director.item_files import has_criteria
from benchproof.graders.config import INSTALL_NLI
from benchproof.sources.config import LogPaths

WORD_MATCHERS = ("keyword", "rules")
BUILT_IN_SCORERS = (*WORD_MATCHERS, "nli", "nli_commercial")


def _scorer(value: Any) -> str | ModelEntry:
    if not isinstance(value, str) or ":" in value:
        return ModelEntry.model_validate(value)
    if (name := value.strip().lower()) not in BUILT_IN_SCORERS:
        raise ValueError(f"a scorer is {', '.join(BUILT_IN_SCORERS)}, or a chat model written as provider:id")
    return name


ScorerEntry = Annotated[str | ModelEntry, BeforeValidator(_scorer)]


class DirectorConfig(Section):
    items: Annotated[list[Source], ONE_OR_MORE] = Field(
        [*BUNDLED],
        description="Files of items. By default, the logs' own, or else the bundled film tasks.",
    )
    items_sha256: Checksum | None = Field(None, description="The checksum of the one file of items.")
    answer_key: Source | None = Field(
        None,
        description="Right verdicts for QC items. By default, any answer_key.json beside them.",
    )
    tasks: Annotated[list[Name], ONE_OR_MORE, Field(min_length=1)] | None = Field(
        None, description="The tasks to use. By default, all."
    )
    items_per_task: int | None = Field(None, ge=1, description="Use only so many items of each task.")
    models: Models = Field([], description="The models that answer the items.")
    answers: Source | None = Field(
        None, description="A table of answers, with the columns model, item and answer."
    )
    logs: LogPaths = Field(
        [], description="Files or folders from promptfoo, Inspect AI or lm-evaluation-harness."
    )
    scorers: Annotated[list[ScorerEntry], ONE_OR_MORE] = Field(
        [],
        max_length=20,
        description="What marks a criterion: nli, nli_commercial, a chat model, keyword or rules. "
        "By default nli for your own criteria, and keyword and rules for the film tasks.",
    )
    labelled_checks: Source | None = Field(
        None, description="A table of checks with known rulings, to measure the scorers' accuracy."
    )
    probes: bool | None = Field(
        None,
        description="By default, free probes run on your items. True adds chat scorers and film tasks.",
    )
    probed_answers: int = Field(
        2, ge=1, description="How many answers to each criterion are probed, and rewritten."
    )
    rewriter: ModelEntry | None = Field(
        None, description="A model that writes paraphrases and contradictions. It implies `probes: true`."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.models or self.answers or self.logs or self.labelled_checks):
            raise ValueError(
                "give `models` to ask, `answers` or `logs` to score, or `labelled_checks` to audit scorers"
            )
        if self.logs and "items" not in self.model_fields_set:
            self.items = []
        elif self.items and "scorers" not in self.model_fields_set:
            self.scorers = [*self._default_scorers()]
        if not self.items and (self.models or self.answers or not self.logs):
            raise ValueError("`models` and `answers` need `items`. Without them, give `logs` alone")
        if not self.scorers and (self.items or self.labelled_checks):
            raise ValueError("scorers: name at least one")
        if self.only_bundled and (unknown := set(self.tasks or []) - set(TASKS)):
            raise ValueError(f"tasks: the bundled tasks are {', '.join(TASKS)}, not {min(unknown)}")
        if self.rewriter and self.probes is False:
            raise ValueError("a rewriter writes probes, so remove it or `probes: false`")
        self.probes = True if self.rewriter else self.probes
        if self.items_sha256 and len(self.items) > 1:
            raise ValueError("items_sha256 is the checksum of one file, so `items` must name just one")
        if self.simulated:
            raise ValueError(
                "simulated models do not take this audit. For a trial, "
                "set `answers: resources/director/example_answers.jsonl`"
            )
        TypeAdapter(Models).validate_python(self.judges)  # Also tells apart judges with one id.
        if twice := [name for name in self.scorer_names if self.scorer_names.count(name) > 1]:
            raise ValueError(f"scorers: {twice[0]} is listed twice")
        beside = [item.with_name("answer_key.json") for item in self.items if isinstance(item, Path)]
        self.answer_key = self.answer_key or next(filter(Path.is_file, beside), None)
        return self

    def _default_scorers(self) -> tuple[str, ...]:
        """Matching words is near chance on a user's criterion, so it is never the default there."""
        own = (file for file in self.items if not self.is_bundled(file))
        if not (file := next((f for f in own if not isinstance(f, Path) or has_criteria(f)), None)):
            return WORD_MATCHERS
        if find_spec("torch") and find_spec("transformers"):
            return ("nli",)
        found = f"{file} has criteria" if isinstance(file, Path) else "downloaded items may have criteria"
        raise ValueError(
            f"{found}, and nli, which marks them by default, is not installed. Run `{INSTALL_NLI}` (free), "
            "or set `scorers` to a chat model, as provider:id (a call for each criterion of each answer). "
            "`scorers: [keyword]` only matches words, and can rank wrong answers first"
        )

    @property
    def judges(self) -> list[ModelEntry]:
        return [scorer for scorer in self.scorers if isinstance(scorer, ModelEntry)]

    @property
    def built_in_scorers(self) -> list[str]:
        return [scorer for scorer in self.scorers if isinstance(scorer, str)]

    @property
    def scorer_names(self) -> list[str]:
        return [*self.built_in_scorers, *(judge.label for judge in self.judges)]

    @property
    def only_bundled(self) -> bool:
        return not self.logs and all(map(self.is_bundled, self.items))

    @staticmethod
    def is_bundled(*sources: str | Path | None) -> bool:
        """By content, since an archive has copies."""
        files = [file for file in sources if isinstance(file, Path) and (FOLDER / file.name).is_file()]
        return any(filecmp.cmp(file, FOLDER / file.name, shallow=False) for file in files)
