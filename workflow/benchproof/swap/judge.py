"""Show one judge every pair under every condition."""

from functools import partial
from pathlib import Path
from typing import Any

from benchproof.core.answers import GAPS
from benchproof.core.records import digest
from benchproof.core.results import Row, Tables
from benchproof.files.tables import table_of
from benchproof.llm.calls import Call, Model, Reply
from benchproof.llm.client import Client
from benchproof.swap.pairs import load_pairs, sha256
from benchproof.swap.presentations import Presentation, conditions_of, from_the_other_side, present
from benchproof.swap.verdicts.reader import reading

STAGE = "swap_judge"


def judge_pairs(
    pairs: Path,
    manifest: Path,
    judge: Model,
    design: dict[str, Any],
    pattern: str | None,
    pictured: bool,
    client: Client,
) -> Tables:
    frozen, conditions = load_pairs(pairs, manifest), conditions_of(**design)
    awaited = sum(pair.a.status in GAPS or pair.b.status in GAPS for pair in frozen)
    client.expect(STAGE, judge, awaited * len(conditions), images=pictured)
    showings = list(present(frozen, conditions))
    equals = from_the_other_side(showings, frozen, design["rubric"])

    # An unreadable reply is not asked for again: that would be a repeat that no table shows.
    def ask(shown: Presentation) -> tuple[str, Row]:
        images = [side.picture.read_bytes() for side in (shown.first, shown.second) if side.picture]
        call = partial(Call, STAGE, judge, images=images, defaults={"temperature": 0})
        equal = equals.get(shown.evaluation_id)
        is_paid = equal and client.known(call(equal.text)) and not client.known(call(shown.text))
        asked = equal if equal and is_paid else shown
        return shown.evaluation_id, _record(asked, judge, client.ask(call(asked.text)), pattern)

    # Shuffled, so that the time of a call says nothing about its condition, and pair by pair, so that a run
    # which the budget stops has whole pairs.
    shuffled = sorted(showings, key=lambda shown: (digest(shown.pair.name), shown.evaluation_id))
    records = dict(client.map(ask, shuffled))
    return {"verdicts": table_of("swap/verdicts", (records[shown.evaluation_id] for shown in showings))}


def _record(shown: Presentation, judge: Model, reply: Reply, pattern: str | None) -> Row:
    return {
        "pair": shown.pair.name,
        "judge": judge["label"],
        "order": shown.condition.order,
        "repeat": shown.condition.repeat or None,
        "variant": shown.condition.variant or None,
        **reading(reply.text, reply.status, shown.pair.material, pattern),
        "detail": reply.detail or None,
        "served_model": reply.served_model or None,
        "evaluation_id": shown.evaluation_id,
        "first_sha256": sha256(shown.first),
        "second_sha256": sha256(shown.second),
        "shown_sha256": digest(shown.text.encode()),
    }
