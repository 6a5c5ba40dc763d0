"""Walk the audit's calls without making them."""

from contextlib import suppress
from typing import cast

from benchproof.config.fields import ModelEntry
from benchproof.errors import StudyError
from benchproof.llm.calls import GAPS, Model
from benchproof.llm.client import Client
from benchproof.swap.config import SwapConfig
from benchproof.swap.judge import STAGE, ask_judge
from benchproof.swap.pairs import Pair
from benchproof.swap.presentations import design, present
from benchproof.swap.sources import answered_pairs, drawn_pairs, given_pairs


def rehearse(section: SwapConfig, client: Client) -> None:
    if section.verdicts:
        return
    conditions = design(section.rubrics, section.repeats, section.variant_settings)
    pairs, awaited = _pairs(section, client)
    showings = list(present(pairs, conditions))
    for judge in map(_model, section.judges):
        ask_judge(showings, judge, client)
        if awaited:
            client.expect(STAGE, judge, awaited * len(conditions), 2 if section.drawings else 0)


def _pairs(section: SwapConfig, client: Client) -> tuple[list[Pair], int]:
    """The pairs that are known already, and how many more are to come."""
    if section.pairs:
        return given_pairs(section.pairs), 0
    if section.prompts:
        pairs = answered_pairs(section.prompts, [*map(_model, section.candidates)], client)
        return pairs, sum(pair.a.status in GAPS or pair.b.status in GAPS for pair in pairs)
    assert section.drawings
    scores, models, planned = section.drawings.scores, section.drawings.models, section.drawings.planned
    if not planned:
        return drawn_pairs(scores, models), 0
    pairs = []
    with suppress(FileNotFoundError, StudyError):  # This run has yet to write the table, or to renew it.
        pairs = [pair for pair in drawn_pairs(scores, models) if pair.judgeable]
    return pairs, max(planned - len(pairs), 0)


def _model(entry: ModelEntry) -> Model:
    return cast(Model, entry.model_dump())
