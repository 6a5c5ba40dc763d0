"""The config's `director` section."""

import filecmp
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from benchproof.core.config import Checksum, ModelEntry, Models, Section, Source
from benchproof.director.items import BUNDLED, FOLDER, TASKS, Task

BUILT_IN_SCORERS = ("keyword", "rules", "nli")


def _scorer(value: Any) -> str | ModelEntry:
    if not isinstance(value, str) or ":" in value:
        return ModelEntry.model_validate(value)
    if (name := value.strip().lower()) not in BUILT_IN_SCORERS:
        raise ValueError(f"a scorer is {', '.join(BUILT_IN_SCORERS)}, or a chat model written as provider:id")
    return name


ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
ScorerEntry = Annotated[str | ModelEntry, BeforeValidator(_scorer)]


class DirectorConfig(Section):
    items: Annotated[list[Source], ONE_OR_MORE] = Field([*BUNDLED], min_length=1)
    items_sha256: Checksum | None = None
    answer_key: Source | None = None
    tasks: Annotated[list[Task], ONE_OR_MORE] = Field([*TASKS], min_length=1)
    items_per_task: int | None = Field(None, ge=1)
    models: Models = Field([])
    answers: Source | None = None
    scorers: Annotated[list[ScorerEntry], ONE_OR_MORE] = Field(
        ["keyword", "rules"], min_length=1, max_length=20
    )
    labelled_checks: Source | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.models or self.answers or self.labelled_checks):
            raise ValueError(
                "give `models` to ask, `answers` to score, or `labelled_checks` to audit scorers"
            )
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

    @property
    def judges(self) -> list[ModelEntry]:
        return [scorer for scorer in self.scorers if isinstance(scorer, ModelEntry)]

    @property
    def built_in_scorers(self) -> list[str]:
        return [scorer for scorer in self.scorers if isinstance(scorer, str)]

    @property
    def scorer_names(self) -> list[str]:
        return [*self.built_in_scorers, *(judge.label for judge in self.judges)]

    @staticmethod
    def is_bundled(*sources: str | Path | None) -> bool:
        """By content, since an archive has copies."""
        files = [file for file in sources if isinstance(file, Path) and (FOLDER / file.name).is_file()]
        return any(filecmp.cmp(file, FOLDER / file.name, shallow=False) for file in files)
