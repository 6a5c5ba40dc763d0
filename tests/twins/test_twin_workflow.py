import re

from support.server import plausible, stream

PROMPT = "What is {} plus {}?"


def test_the_control_study_finds_the_memorised_answer_and_nothing_else(control):
    verdicts = [row for row in control.table("verdicts.csv") if "famous wording" in row["question"]]
    assert len(verdicts) == 5
    assert [row["subject"] for row in verdicts if row["outcome"] == "fault"] == ["tuned on strawberry"]
    assert "animal" in control.table("grid/scores.csv")[0]
    assert {row["status"] for row in control.table("grid/twin_scores.csv")} == {"ok", "unreadable"}


def test_a_crossed_text_study_pays_once_and_scores_only_what_can_be_read(study, server):
    def respond(request):
        a, b = map(int, re.findall(r"\d+", request.prompt))
        return {(1, 2): "I would rather not say.", (2, 1): stream("3, or", "length")}.get(
            (a, b), f"Answer: {a * b}"
        )

    server.respond = respond
    rows = [f"{a},{b},{a + b}" for a in (1, 2, 3) for b in (1, 2, 3)]
    (study.folder / "items.csv").write_text("\n".join(["left,right,target", *rows]))
    grid = {"task": "text", "items": "items.csv", "grader": "number", "models": ["lab:one", "lab:two"]}
    grid |= {"factors": [{"name": name, "target": 2} for name in ("left", "right")], "samples": 2}
    config = {"providers": [server.provider()], "grid": grid | {"prompt": PROMPT.format("{left}", "{right}")}}
    study.run(config)
    assert len(server.take()) == 36
    scores = {
        (row["left"], row["right"]): (row["status"], row["score"]) for row in study.table("grid/scores.csv")
    }
    assert [scores[pair] for pair in [("2", "2"), ("3", "3"), ("1", "2"), ("2", "1")]] == [
        ("ok", "1.0"),
        ("ok", "0.0"),
        ("unreadable", ""),
        ("cut_off", ""),
    ]
    config["grid"] |= {"grader": "contains", "famous_samples": 3}
    study.run(config, "grid/scores.csv")
    assert [request.prompt for request in server.take()] == [PROMPT.format(2, 2)] * 2


def test_drawings_of_twins_are_judged_and_shown_side_by_side(study, server):
    server.respond = plausible
    table = "family,item,famous,prompt\nbird,a,true,Draw a pelican cycling\nbird,b,false,Draw a heron rowing"
    (study.folder / "items.csv").write_text(table)
    grid = {"design": "twins", "items": "items.csv", "models": ["lab:one"], "judges": ["lab:judge"]}
    study.run(
        {
            "providers": [server.provider()],
            "grid": grid | {"samples": 1, "famous_samples": 2, "picture_size": 256},
        }
    )
    *famous, twin = scores = study.table("grid/twin_scores.csv")
    assert [(row["famous"], row["status"]) for row in scores] == [
        ("true", "ok"),
        ("true", "ok"),
        ("false", "ok"),
    ]
    gap = sum(float(row["score"]) for row in famous) / 2 - float(twin["score"])
    assert abs(float(study.table("grid/twins.csv")[0]["gap"]) - gap) < 1e-6
    assert (study.results / "report.html").read_text().count("data:image/") >= 2
    assert [row["model"] for row in study.table("grid/leaderboard.csv")] == ["one"]
