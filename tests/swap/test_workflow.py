"""The swap audit through Snakemake."""

import io
import re
from collections import Counter

import polars as pl
import pytest
from PIL import Image, PngImagePlugin

from benchproof.core.results import Result
from support.server import error, stream
from support.study import benchproof, small_grid
from swap.arena import verdict
from swap.recorded import published_pattern, recorded_replies

SUMMARY = "swap/summary.csv"


def by_judge(study):
    return {row["judge"]: row for row in study.table(SUMMARY)}


def findings(study):
    return Result.load(study.results / "findings/swap.json")


def responses(prompt):
    return [text.strip() for text in re.split(r"^=== .* ===$", prompt, flags=re.MULTILINE)[2:4]]


def test_the_default_study_tells_a_fair_judge_from_a_biased_one(control):
    summary = by_judge(control)
    assert float(summary["biased"]["p_reversal"]) < 0.05
    assert {row["simulated"] for row in summary.values()} == {"true"}
    found = findings(control)
    assert [verdict(found, "swapping", judge).outcome for judge in summary] == ["clean", "fault", "clean"]
    assert {each.outcome for each in found.verdicts if each.subject == "fair"} == {"clean"}
    assert "biased favours the first position" in verdict(found, "position", "biased").sentence
    assert [verdict(found, "longer", judge).outcome == "fault" for judge in summary] == [False, False, True]
    drawn = {path.stem for path in (control.results / "figures/swap").glob("*.pdf")}
    assert drawn == {"flip_rates", "preferences", "agreement"}
    shown = drawn | {each.name for each in [*found.exhibits, *found.samples]}
    assert {name for each in found.verdicts for name in each.evidence} <= shown


def test_recorded_replies_alone_are_a_study(study, shared_data):
    falcon = recorded_replies(shared_data / "swap", ["llmbar/Natural_Falcon_Vanilla/result.json"], "007")
    pl.DataFrame(published_pattern() + falcon).write_csv(study.folder / "replies.csv", separator=";")
    study.run({"swap": {"verdicts": "replies.csv"}})
    sol, falcon = by_judge(study).values()
    assert (sol["consistent"], sol["second_both"]) == ("19", "1")
    assert (falcon["judge"], falcon["first_both"]) == ("007", "48")
    assert [verdict(findings(study), "position", judge).outcome for judge in ("sol", "007")] == [
        "open",
        "fault",
    ]
    assert "1 of 20 pairs" in verdict(findings(study), "swapping", "sol").sentence
    assert not findings(study).simulated


@pytest.mark.exhaustive
def test_generated_pairs_are_judged_blind_and_paid_for_once(study, server):
    answers = {
        "plain": ["short", "a longer answer"],
        "same": ["twin", "twin"],
        "flawed": [stream("it stops in the midd", finish="length"), "<think>Hm.</think> Yes."],
        "failed": [error(400), "fine"],
    }

    def respond(request):
        if request.model != "judge":
            return answers[request.prompt][request.model == "beta"]
        first, second = map(len, responses(request.prompt))
        return f"**Winner:** {'TIE' if first == second else 'A' if first > second else 'B'}\nSure: yes"

    server.respond = respond
    (study.folder / "prompts.txt").write_text("\n".join(answers))
    swap = {"prompts": "prompts.txt", "candidates": ["lab:alpha", "lab:beta"], "judges": ["lab:judge"]}
    (study.folder / "rubric.txt").write_text("Reply like this:\n**Winner:** B\nSure: yes")
    swap["rubric"] = "rubric.txt"
    config = {"providers": [server.provider()], "swap": swap}
    study.run(config, "plan.csv")
    planned = {row["model"]: row["to_make"] for row in study.table("plan.csv")}
    assert planned == {"alpha": "4", "beta": "4", "judge": "12"}
    study.run(config, SUMMARY)
    asked = server.take()
    assert Counter(request.model for request in asked) == {"alpha": 4, "beta": 4, "judge": 9}
    assert {(r.body["temperature"], r.body["max_tokens"]) for r in asked if r.model != "judge"} == {(0, 256)}
    assert not any(re.search("alpha|beta|P00", request.prompt) for request in asked)
    row = by_judge(study)["judge"]
    assert [row[name] for name in ("pairs", "consistent", "repeats_agree", "longer_wins")] == [
        "3",
        "3",
        "3",
        "2",
    ]
    limits = " ".join(findings(study).limits)
    for words in ["1 of 4 (1 rejected)", "token limit: 1 of 6", "reasoning: 1 of 6", "tie is right: 1 of 3"]:
        assert words in limits

    swap["margin"] = 0.1
    assert study.run(config, SUMMARY).jobs == {"analyse_swap": 1}
    swap["repeats"] = 2
    study.run(config, SUMMARY)
    assert len(server.take()) == 3

    swap |= {"candidates": ["lab:beta", "lab:alpha"], "repeats": 0}
    study.run(config, SUMMARY)
    assert not server.take()
    assert [by_judge(study)["judge"][name] for name in ("consistent", "longer_wins")] == ["3", "2"]


def test_a_grids_drawings_are_judged_as_pictures(study, server):
    grid_reply = server.respond
    server.respond = lambda request: "[[B]]" if request.model == "eye" else grid_reply(request)
    config = small_grid(server, models=["lab:one", "lab:two"], extractor=None)
    study.run(config | {"swap": {"drawings": {"models": ["two", "one"]}, "judges": ["lab:eye"]}}, SUMMARY)
    drawn = {
        (row["prompt"], row["model"]): (study.results / "grid" / row["picture"]).read_bytes()
        for row in study.table("grid/scores.csv")
    }
    expected = Counter(
        (drawn[prompt, first], drawn[prompt, second])
        for prompt in {prompt for prompt, _ in drawn}
        for first, second in [("two", "one"), ("two", "one"), ("one", "two")]
    )
    assert Counter(tuple(request.images) for request in server.requests if request.model == "eye") == expected
    assert by_judge(study)["eye"]["second_both"] == "4"
    case = findings(study).samples[0].cases[0]
    shown = [(study.results / path).read_bytes() for path in case.pictures.values()]
    assert shown == [drawn[case.texts["Prompt"], model] for model in ("two", "one")]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_picture_files_are_judged_blind_ranked_by_model_and_replayed(study, server, tmp_path):
    """The judge likes light pictures. One file lies outside the table's folder, and one does not render."""
    square = '<svg viewBox="0 0 9 9"><rect width="8" height="8" fill="{}"/></svg>'
    (study.folder / "in").mkdir()
    (study.folder / "in/night.svg").write_text(square.format("black"))
    (study.folder / "dusk.svg").write_text(square.format("grey"))
    (study.folder / "in/broken.svg").write_text("<svg")
    signed = PngImagePlugin.PngInfo()
    signed.add_text("Author", "noon")
    Image.new("L", (9, 9), 250).save(study.folder / "in/noon.png", pnginfo=signed)
    rows = [
        "Draw,night,noon,night.svg,noon.png",
        "Draw,Dusk,night,../dusk.svg,night.svg",
        "Paint,dusk,noon,broken.svg,noon.png",
    ]
    (study.folder / "in/pairs.csv").write_text(
        "\n".join(["prompt,model_a,model_b,response_a,response_b", *rows])
    )
    (study.folder / "labels.csv").write_text("question,model_a,model_b,winner\nDraw,noon,night,a")

    def lighter(request):
        first, second = (Image.open(io.BytesIO(png)).convert("L").getpixel((4, 4)) for png in request.images)
        return "[[A]]" if first > second else "[[B]]"

    server.respond = lighter
    swap = {"pairs": "in/pairs.csv", "labels": "labels.csv", "judges": ["lab:eye"], "repeats": 0}
    config = {"providers": [server.provider()], "swap": swap}
    study.run(config, "archive")
    asked = server.take()
    assert len(asked) == 4
    assert not any(
        re.search("night|noon|dusk|svg", each.prompt) or b"noon" in b"".join(each.images) for each in asked
    )
    raw = {
        row["model"]: float(row["win_rate"])
        for row in study.table("swap/leaderboard.csv")
        if row["method"] == "raw"
    }
    assert raw == {"noon": 1, "Dusk": 0.5, "night": 0}  # The drawing that does not render is a loss.
    assert float(study.table("swap/accuracy.csv")[0]["accuracy"]) == 1
    assert any("lack of an answer: 1 of 3" in limit for limit in findings(study).limits)
    (tmp_path / "referee").mkdir()
    ran = benchproof(tmp_path / "referee", "replay", study.results / "archive.zip")
    assert ran.code == 0, ran.output

    (study.folder / "dusk.svg").write_text(square.format("silver"))
    study.run(config, SUMMARY)
    assert len(server.take()) == 2
