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
from benchproof.grid.twins.next_steps import ADD_TWINS, Samples
from benchproof.grid.twins.tables import UNREAD, tables_of, unread_table
from benchproof.grid.twins.verdicts import ALL_MODELS, QUESTION, SCORED_TWIN, Judgement
from benchproof.grid.twins.view import twin_scores

TITLE = "Famous items and their twins"


def analyse(tables: Tables, settings: Criteria) -> Result:
    everything = tables["scores"]
    settings = settings.covering(everything)
    scores = everything.filter(pl.col("family").is_not_null()).with_columns(
        pl.col("famous").fill_null(False), score=pl.when(UNREAD).then(settings.scale[0]).otherwise("score")
    )
    models = sorted(scores["model"].unique())
    comparison = _compare(scores, models, settings)
    found = tables_of(comparison, models, settings) | {"unread": unread_table(scores, models)}
    result = Result("grid", TITLE, tables=found, cases_title="Famous answers beside their twins")
    if waiting := everything["status"].is_in(GAPS).sum():
        result.gaps.append(f"{counted(int(waiting), 'answer')} to famous items and twins still to come.")
    if not scores["famous"].any():
        result.add(Unchecked(ALL_MODELS, QUESTION, ADD_TWINS))
    elif not comparison:
        result.add(*(Unchecked(model, QUESTION, SCORED_TWIN) for model in models))
    else:
        result.add(*Judgement(comparison, settings, _samples(scores)).verdicts(models))
        if uneven := found["unread"].filter(UNEVEN)["model"].to_list():
            result.verdicts = _whatever_was_unread(result.verdicts, scores, models, uneven, settings)
        result.cases = cases_of(scores, found["twin_families"], settings)
        describe(result, everything, comparison, settings)
    return result


@dataclass(frozen=True)
class Settings(Criteria):
    notes: Sequence[str] = ()  # on the table of items
    source: str | None = None  # of imported scores
    ranks: bool = False  # The scores audit ranks the models of a log.


DEFAULTS = Settings()


def analyse_study(data: Data, settings: Settings = DEFAULTS, unused: Sequence[Path] = ()) -> Result:
    """With what there is to say of the user's own files."""
    result = analyse(tables := twin_scores(data), settings)
    result.tables["twin_scores"] = tables["scores"]
    withhold_clean(result, data)
    if settings.ranks:
        add_ranking(result, data, "items")
    result.notes += [*settings.notes, *(note for file in unused for note in read_json(file))]
    if settings.source:
        result.methods.append(f"The scores were taken from {settings.source}.")
    return result


def _compare(scores: pl.DataFrame, models: Sequence[str], criteria: Criteria) -> Comparison | None:
    families = families_of(scores, models, criteria.scale)
    return compare(families, criteria.alpha) if any(not each.control_for for each in families) else None


def _samples(scores: pl.DataFrame) -> Samples:
    cells = scores.group_by("model", "family", twin=pl.when(~pl.col("famous")).then("item")).len()
    famous = pl.col("twin").is_null()
    sizes = cells.select(pl.col("len").filter(famous).median(), twin=pl.col("len").filter(~famous).median())
    return sizes.item(0, 0), sizes.item(0, 1)


def _whatever_was_unread(
    verdicts: list[Verdict], scores: pl.DataFrame, models: list[str], uneven: list[str], criteria: Criteria
) -> list[Verdict]:
    """Where more is unread on one side, a verdict must also hold with those answers left out."""
    comparison = _compare(scores.filter(~UNREAD), models, criteria)
    others = Judgement(comparison, criteria, _samples(scores)).verdicts(models) if comparison else []
    outcomes = {other.subject: other.outcome for other in others if isinstance(other, Verdict)}
    unread = dict(scores.filter(UNREAD)["model"].value_counts().rows())
    return [
        replace(
            verdict,
            outcome="open",
            sentence=f"Whether {verdict.subject} does better on the famous wording turns on its answers that "
            "could not be read, which fall unevenly on famous items and twins.",
            next_step=f"Read its {counted(unread[verdict.subject], 'unread answer')}, then ask for a fixed "
            "form of answer, raise `max_tokens` or use a chat model as the grader.",
            evidence=("unread", *verdict.evidence),
        )
        if verdict.subject in uneven and verdict.outcome not in ("open", outcomes.get(verdict.subject))
        else verdict
        for verdict in verdicts
    ]
