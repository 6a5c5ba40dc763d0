"""Walk the audit's calls without making them."""

from pydantic_core import to_jsonable_python

from benchproof.core.answers import GAPS
from benchproof.core.errors import StudyError
from benchproof.llm.rehearsal import Rehearsal
from benchproof.swap.config import SwapConfig
from benchproof.swap.judge import STAGE, ask_judge
from benchproof.swap.pairs import Pair
from benchproof.swap.presentations import conditions_of, present
from benchproof.swap.sources import answered_pairs, drawn_pairs, given_pairs


def rehearse(section: SwapConfig, client: Rehearsal) -> None:
    if section.verdicts:
        return
    conditions = conditions_of(**section.design())
    pairs = _known_pairs(section, client)
    settled = sum(pair.a.status not in GAPS and pair.b.status not in GAPS for pair in pairs)
    awaited = max(len(pairs), section.drawings.planned if section.drawings else 0) - settled
    showings = list(present(pairs, conditions))
    for judge in to_jsonable_python(section.judges):
        ask_judge(showings, judge, client)
        if awaited:
            client.expect(STAGE, judge, awaited * len(conditions), images=bool(section.drawings))


def _known_pairs(section: SwapConfig, client: Rehearsal) -> list[Pair]:
    if section.prompts:
        return answered_pairs(section.prompts, to_jsonable_python(section.candidates), client)
    if not (drawings := section.drawings):
        return given_pairs(section.pairs) if section.pairs else []
    try:
        return drawn_pairs(drawings.scores, drawings.models)
    except (FileNotFoundError, StudyError):
        if drawings.planned:  # This run has yet to write the table, or to renew it.
            return []
        raise
