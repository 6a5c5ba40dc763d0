"""The swap audit through Snakemake."""

import re
from collections import Counter

import polars as pl

from benchproof.core.results import Result
from support.server import error, stream
from support.study import small_grid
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
    assert {judge: row["claim"] for judge, row in summary.items()} == {
        "fair": "robust",
        "biased": "biased_first",
    }
    assert float(summary["biased"]["p_reversal"]) < 0.05
    assert {row["simulated"] for row in summary.values()} == {"true"}
    assert "biased favours the first response" in findings(control).verdicts[1].sentence
    drawn = {path.stem for path in (control.results / "figures/swap").glob("*.pdf")}
    assert drawn == {"outcomes", "flip_rates", "win_rates", "variants"}


def test_recorded_replies_alone_are_a_study(study, shared_data):
    falcon = recorded_replies(shared_data / "swap", ["llmbar/Natural_Falcon_Vanilla/result.json"], "007")
    pl.DataFrame(published_pattern() + falcon).write_csv(study.folder / "replies.csv", separator=";")
    study.run({"swap": {"verdicts": "replies.csv"}})
    sol, falcon = by_judge(study).values()
    assert (sol["consistent"], sol["second_both"], sol["claim"]) == ("19", "1", "inconclusive")
    assert (falcon["judge"], falcon["first_both"], falcon["claim"]) == ("007", "48", "biased_first")
    assert "1 of 20 pairs" in findings(study).verdicts[0].sentence
    assert not findings(study).simulated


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
    case = findings(study).cases[0]
    shown = [(study.results / path).read_bytes() for path in case.pictures.values()]
    assert shown == [drawn[case.texts["Prompt"], model] for model in ("two", "one")]
