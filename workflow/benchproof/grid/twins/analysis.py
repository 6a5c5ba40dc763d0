"""From the scores of famous items and their twins to verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from benchproof.checks.failures import withhold_clean
from benchproof.core.answers import GAPS
from benchproof.core.data import Data
from benchproof.core.records import read_json
from benchproof.core.results import Result, Tables, Unchecked, Verdict
from benchproof.core.wording import counted
from benchproof.grid.ranking import add_ranking
from benchproof.grid.twins.cases import cases_of
from benchproof.grid.twins.compare import Comparison, compare
from benchproof.grid.twins.criteria import Criteria
from benchproof.grid.twins.families import families_of
from benchproof.grid.twins.findings import UNEVEN, describe
from benchproof.grid.twins.next_steps import ADD_TWINS, Design, Steps
from benchproof.grid.twins.tables import UNREAD, tables_of, unread_table
from benchproof.grid.twins.verdicts import ALL_MODELS, QUESTION, SCORED_TWIN, Judgement, subject_of
from benchproof.grid.twins.view import twin_scores

TITLE = "Famous items and their twins"


def analyse(tables: Tables, settings: Criteria, section: str | None = None) -> Result:
    everything = tables["scores"]
    settings = settings.covering(everything)
    scores = everything.filter(pl.col("family").is_not_null()).with_columns(
        pl.col("famous").fill_null(False), score=pl.when(UNREAD).then(settings.scale[0]).otherwise("score")
    )
    models = sorted(scores["model"].unique())
    comparisons = _compare(scores, models, settings)
    found = tables_of(comparisons, models, settings) | {"unread": unread_table(scores, models)}
    result = Result("grid", TITLE, tables=found, cases_title="Famous answers beside their twins")
    if waiting := everything["status"].is_in(GAPS).sum():
        result.gaps.append(f"{counted(int(waiting), 'answer')} to famous items and twins still to come.")
    if not scores["famous"].any():
        result.add(Unchecked(ALL_MODELS, QUESTION, ADD_TWINS))
    elif not comparisons:
        result.add(*(Unchecked(model, QUESTION, SCORED_TWIN) for model in models))
    else:
        design = _design(scores, section)
        result.add(*_verdicts(comparisons, models, settings, design))
        if uneven := found["unread"].filter(UNEVEN)["model"].to_list():
            read = _verdicts(_compare(scores.filter(~UNREAD), models, settings), models, settings, design)
            subjects = {subject_of(model, each.prompt): model for model in uneven for each in comparisons}
            result.verdicts = _whatever_was_unread(result.verdicts, read, subjects, scores)
        result.cases = cases_of(scores, found["twin_families"], settings, comparisons[0].prompt is not None)
        describe(result, everything, comparisons, settings)
    return result


@dataclass(frozen=True)
class Settings(Criteria):
    notes: Sequence[str] = ()  # on the table of items
    source: str | None = None  # of imported scores
    section: str | None = None  # of the config, where it sets the samples
    ranks: bool = False  # The scores audit ranks the models of a log.


DEFAULTS = Settings()


def analyse_study(data: Data, settings: Settings = DEFAULTS, unused: Sequence[Path] = ()) -> Result:
    """With what there is to say of the user's own files."""
    result = analyse(tables := twin_scores(data), settings, settings.section)
    result.tables["twin_scores"] = tables["scores"]
    withhold_clean(result, data)
    if settings.ranks:
        add_ranking(result, data, "items")
    result.notes += [*settings.notes, *(note for file in unused for note in read_json(file))]
    if settings.source:
        result.methods.append(f"The scores were taken from {settings.source}.")
    return result


def _compare(scores: pl.DataFrame, models: Sequence[str], criteria: Criteria) -> list[Comparison]:
    return compare(families_of(scores, models, criteria.scale), criteria.alpha)


def _verdicts(
    comparisons: list[Comparison], models: list[str], criteria: Criteria, design: Design
) -> list[Verdict | Unchecked]:
    judgements = (Judgement(each, criteria, Steps(each, criteria, design)) for each in comparisons)
    return [verdict for each in judgements for verdict in each.verdicts(models)]


def _design(scores: pl.DataFrame, section: str | None) -> Design:
    cells = scores.group_by("model", "family", twin=pl.when(~pl.col("famous")).then("item")).len()
    sides = [cells.filter(side) for side in (pl.col("twin").is_null(), pl.col("twin").is_not_null())]
    famous, others = (round(side.select(pl.col("len").median()).item()) for side in sides)
    famous_items, other_items = (side.n_unique(["family", "twin"]) for side in sides)
    return Design(famous, others, famous_items, other_items, scores["model"].n_unique(), section)


def _whatever_was_unread(
    verdicts: list[Verdict], read: list[Verdict | Unchecked], uneven: dict[str, str], scores: pl.DataFrame
) -> list[Verdict]:
    """Where more is unread on one side, a verdict must also hold on the answers that were read."""
    outcomes = {other.subject: other.outcome for other in read if isinstance(other, Verdict)}
    unread = dict(scores.filter(UNREAD)["model"].value_counts().rows())
    return [
        replace(
            verdict,
            outcome="open",
            sentence=f"Whether {uneven[verdict.subject]} does better on the famous wording turns on its "
            "answers that could not be read, which fall unevenly on famous items and twins.",
            next_step=f"Read its {counted(unread[uneven[verdict.subject]], 'unread answer')}, then ask for "
            "a fixed form of answer, raise `max_tokens` or use a chat model as the grader.",
            evidence=("unread", *verdict.evidence),
        )
        if verdict.subject in uneven and verdict.outcome not in ("open", outcomes.get(verdict.subject))
        else verdict
        for verdict in verdicts
    ]
