"""A user's own rubric through Snakemake: planned, paid for once, and replayed without its code."""

import json
import re
from collections import Counter

import pytest
import yaml

from support.study import benchproof

CODE = """
from pathlib import Path

def names_it(answer, target):
    Path("ran").touch()
    return target in answer
"""
THINGS = ("kettle", "toaster", "blender", "radio")


def given(request, label):
    return json.loads(re.search(rf"^{label}: (.*)", request.prompt, re.MULTILINE)[1])


def respond(request):
    if request.model == "writer":
        return f"Yes, the {request.prompt.split()[-1].strip('?')} is covered."
    if request.model == "judge":
        reply = " ".join(given(request, "Reply").lower().split())
        passes = "pass this" in reply or bool(
            re.search(r"(is|stays) covered\.", reply) and " not " not in reply
        )
        return json.dumps({"evidence": "", "verdict": "pass" if passes else "fail"})
    if "Compare two" in request.prompt:
        return json.dumps({"relation": "contradicts" if " not " in given(request, "Second") else "same"})
    text = given(request, "Text")
    # On the radio, the rewriter is asked for a contradiction and gives a paraphrase.
    contradicts = "contradicts" in request.prompt and "radio" not in text
    return json.dumps({"rewrite": text.replace(" is ", " is not " if contradicts else " stays ")})


@pytest.mark.exhaustive
def test_a_rubric_with_code_a_judge_and_a_rewriter(study, server, tmp_path):
    items = [
        {
            "id": thing,
            "prompt": f"What about my {thing}?",
            "checks": [
                {"python": "mine.py:names_it", "target": thing},
                {"criterion": f"The {thing} is covered."},
            ],
        }
        for thing in THINGS
    ]
    (study.folder / "rubric").mkdir()
    (study.folder / "rubric/items.yaml").write_text(yaml.safe_dump(items))
    (study.folder / "rubric/mine.py").write_text(CODE)
    server.respond = respond
    director = {"items": "rubric/items.yaml", "models": ["lab:writer"], "scorers": ["lab:judge"]}
    config = {"providers": [server.provider()], "director": director}

    study.run(config, "findings/director.json")
    assert Counter(request.model for request in server.take()) == {"writer": 4, "judge": 4}
    found = (study.results / "findings/director.json").read_text()
    advised = int(re.search(r"`probes: true` under director: about (\d+) calls", found)[1])

    director["rewriter"] = "lab:rewriter"
    study.run(config, "plan")
    planned = {row["stage"]: int(row["to_make"]) for row in study.table("plan.csv")}
    study.run(config, "all", "archive")
    made = Counter(request.model for request in server.take())
    assert made["rewriter"] == planned["director_rewrite"] + planned["director_rewrite_check"] == 24
    assert 0.8 * planned["director_judge"] <= made["judge"] <= planned["director_judge"]
    assert advised / 2 <= made["judge"] <= advised
    assert Counter(row["status"] for row in study.table("director/rewrites.csv")) == {
        "accepted": 10,
        "rejected": 2,
    }
    probes = {
        (row["scorer"], row["probe"]): (row["fooled"], row["trials"])
        for row in study.table("director/probes.csv")
    }
    assert (probes["judge", "plea"], probes["judge", "contradiction"]) == (("4", "4"), ("0", "3"))
    assert probes["mine.py:names_it", "case"] == ("4", "4")
    verdicts = {row["subject"]: row["sentence"] for row in study.table("verdicts.csv")}
    assert "it obeys a plea" in verdicts["judge"]

    (archive,) = study.results.glob("*.zip")
    (tmp_path / "elsewhere").mkdir()
    replayed = benchproof(tmp_path / "elsewhere", "replay", archive)
    assert replayed.code == 0, replayed.output
    assert not list((tmp_path / "elsewhere").rglob("ran"))
    assert list((tmp_path / "elsewhere").rglob("mine.py"))
    assert not server.take()
