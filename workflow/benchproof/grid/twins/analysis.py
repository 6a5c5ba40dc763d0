"""From the scores of famous items and their twins to verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchproof.checks.failures import withhold_clean
from benchproof.core.answers import GAPS
from benchproof.core.data import Data
from benchproof.core.records import read_json
from benchproof.core.results import Result, Tables, Unchecked, Verdict
from benchproof.core.wording import counted, some
from benchproof.files.tables import table_of
from benchproof.grid.labels import by_labels
from benchproof.grid.ranking import add_ranking
from benchproof.grid.twins.cases import add_cases
from benchproof.grid.twins.compare import compare
from benchproof.grid.twins.families import TESTED, families_of
from benchproof.grid.twins.findings import UNEVEN, describe
from benchproof.grid.twins.next_steps import TwinDesign
from benchproof.grid.twins.settings import DEFAULTS, TwinSettings
from benchproof.grid.twins.tables import UNREAD, tables_of, unread_table
from benchproof.grid.twins.verdicts import ALL_MODELS, QUESTION, SCORED_TWIN, verdicts_on
from benchproof.grid.twins.view import twin_answers

ADD_TWINS = (
    "a twin for each item, which needs the same skill in other words, with the same `family` and with "
    "`famous` true for the original. Some 300 pairs on 8 models show an excess of 25 points"
)
RISING = "a score on which higher is better, such as the share that is right in place of an error rate"


def analyse_study(data: Data, settings: TwinSettings = DEFAULTS, unused: Sequence[Path] = ()) -> Result:
    """With what there is to say of the user's own files."""
    result = analyse({"scores": (rows := twin_answers(data))}, settings)
    result.tables["twin_scores"] = rows.select(table_of("grid/twin_scores").columns)
    falling = data.scored.filter(~pl.col("higher_is_better")).drop_nulls("family")["task"].unique().sort()
    if len(falling) and not rows["family"].count():
        result.unchecked.clear()  # It has twins, so it must not be asked for them.
    result.add(*(Unchecked(task, QUESTION, RISING) for task in falling))
    withhold_clean(result, data)
    answers = [_answer(result.verdicts)] if result.verdicts else []
    if settings.ranks:
        add_ranking(result, data, "items")
    result.answers = answers + result.answers
    result.notes += [*settings.notes, *(note for file in unused for note in read_json(file))]
    if settings.source:
        result.methods.append(f"The scores were taken from {settings.source}.")
    return result


def analyse(tables: Tables, settings: TwinSettings) -> Result:
    result, everything = Result("grid", "Famous items and their twins"), tables["scores"]
    scores = everything.drop_nulls("family").with_columns(pl.col("famous").fill_null(False))
    if "label" in scores:
        scores = scores.with_columns(by_labels(result, scores, "the famous wording", "answer", "grader"))
    settings = settings.covering(scores)
    scores = scores.with_columns(score=pl.coalesce("score", pl.when(UNREAD).then(settings.scale[0])))
    models = sorted(scores["model"].unique())
    comparisons = compare(families_of(scores, models, settings.scale), settings.alpha)
    result.tables = tables_of(comparisons, models, settings) | {"unread": unread_table(scores, models)}
    if waiting := scores["status"].is_in(GAPS).sum():
        result.gaps.append(f"{counted(int(waiting), 'answer')} to famous items and twins still to come.")
    if not scores["famous"].any():
        result.add(Unchecked(ALL_MODELS, QUESTION, ADD_TWINS))
    elif not comparisons:
        result.add(*(Unchecked(model, QUESTION, SCORED_TWIN) for model in models))
    else:
        design = TwinDesign.of(scores.filter(TESTED))
        result.add(*verdicts_on(comparisons, models, settings, design))
        # Where more is unread on one side, every verdict must also hold without those answers.
        if uneven := result.tables["unread"].filter(UNEVEN)["model"].to_list():
            read = scores.filter(~(UNREAD & pl.col("model").is_in(uneven)))
            compared = compare(families_of(read, models, settings.scale), settings.alpha)
            again = verdicts_on(compared, models, settings, design)
            outcomes = {each.subject: each.outcome for each in again if isinstance(each, Verdict)}
            result.verdicts = [
                each if each.outcome in ("open", outcomes.get(each.subject)) else _withheld(each, uneven)
                for each in result.verdicts
            ]
        add_cases(result, scores, settings.units)
        describe(result, everything, comparisons, settings)
    return result


def _answer(verdicts: Sequence[Verdict]) -> str:
    if faults := [each.subject for each in verdicts if each.outcome == "fault"]:
        return f"The famous wording raises the score of {some(faults, 3)}."
    undecided = [each.subject for each in verdicts if each.outcome == "open"]
    doubt = f" A gain is not ruled out for {some(undecided, 3)}." if undecided else ""
    return f"No model is shown to gain from the famous wording.{doubt}"


def _withheld(verdict: Verdict, uneven: Sequence[str]) -> Verdict:
    models = some(uneven, 3)
    return replace(
        verdict,
        outcome="open",
        sentence=f"The verdict on {verdict.subject} depends on the answers of {models} that could not be "
        "read, which fall unevenly on famous items and twins.",
        next_step=f"Read the answers of {models} that could not be graded. Then ask for a fixed form of "
        "answer, raise `max_tokens`, or use a chat model as the grader.",
        evidence=["unread", "unread_answers"],
    )
