"""Whole studies on replies that real models wrote, and on replies that a person carries."""

import csv
import json
from collections import Counter

import pytest

from support.server import plausible
from support.study import small_grid

FAILURES = {
    "empty",
    "no_svg",
    "cut_off",
    "malformed",
    "blank",
    "render_failed",
    "render_timeout",
    "too_large",
}


@pytest.mark.exhaustive
def test_every_real_reply_ends_as_a_picture_or_a_named_failure(study, server, shared_data):
    with (shared_data / "svg/presto-svg-benchmark/output/raw.csv").open(newline="", encoding="utf-8") as file:
        replies = [row["response"] for row in csv.DictReader(file)]
    replies += [path.read_text(encoding="utf-8") for path in sorted(shared_data.glob("svg/**/*.svg"))]
    waiting, samples = list(replies), -(-len(replies) // 8)
    server.respond = lambda request: (
        waiting.pop() if request.stage == "draw" and waiting else plausible(request)
    )

    study.run(small_grid(server, models=["lab:a", "lab:b"], samples=samples, attempts=1))
    rows = study.table("grid/scores.csv")
    ended = Counter(row["status"] for row in rows)
    assert not waiting
    assert len(rows) == 8 * samples
    assert set(ended) - {"ok"} <= FAILURES
    assert ended["cut_off"] == sum("</svg>" not in reply for reply in replies)
    assert ended["ok"] > 0.9 * (len(rows) - ended["cut_off"])
    for row in rows:
        assert bool(row["score"]) == bool(row["feat_facing"]) == (row["status"] == "ok")
        assert (study.results / "grid" / row["picture"]).is_file() == (row["status"] == "ok")
    assert study.table("grid/effects.csv")


def test_useless_judges_and_extractors_give_statuses_not_scores(study, server):
    def respond(request):
        if request.model == "fenced":
            return f"Let me look.\n```json\n{plausible(request).replace('animal_r', 'Animal R')}\n```"
        if request.model == "off-scale":
            return json.dumps(json.loads(plausible(request)) | {"action_rating": 7})
        return plausible(request) if request.stage == "draw" else "A bird riding a bicycle."

    server.respond = respond
    study.run(small_grid(server, judges=["lab:prose", "lab:off-scale", "lab:fenced"]), "grid/scores.csv")
    found = {
        (r["judge"], r["status"], bool(r["score"]), r["feat_status"]) for r in study.table("grid/scores.csv")
    }
    assert found == {
        ("prose", "judge_no_json", False, "no_json"),
        ("off-scale", "judge_invalid_json", False, "no_json"),
        ("fenced", "ok", True, "no_json"),
    }
    asked = Counter(request.model for request in server.requests)
    assert asked == {"one": 4, "fenced": 4, "prose": 12, "off-scale": 12, "extractor": 12}
    assert not any("pelican" in request.prompt for request in server.requests if request.stage == "extract")


@pytest.mark.exhaustive
def test_a_manual_judge_makes_the_round_trip(study):
    config = {"swap": {"judges": ["manual:chat"]}}
    assert "chat still needs a reply to 60 calls" in study.run(config, "costs.csv").output
    sheet = study.folder / "manual/study/chat/replies.csv"
    ids = [line.rstrip(",") for line in sheet.read_text().split()[1:]]

    def type_in(count):
        sheet.write_text(
            "\n".join(["id;reply", *(f"{n};{'WINNER: A' * (i < count)}" for i, n in enumerate(ids))])
        )
        return sheet.read_bytes()

    typed = type_in(30)
    assert "chat still needs a reply to 30 calls" in study.run(config, "swap/summary.csv").output
    assert int(study.table("swap/summary.csv")[0]["unparsed"]) > 0
    assert sheet.read_bytes() == typed

    type_in(60)
    assert "INCOMPLETE" not in study.run(config, "swap/summary.csv").output
    assert study.table("swap/summary.csv")[0]["first_both"] == "20"
