"""Pairs among many models, with pictures, and with labels."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PIL import Image, PngImagePlugin

from benchproof.core.answers import Answer
from benchproof.core.errors import StudyError
from benchproof.files.tables import table_of
from benchproof.sources.read import read_logs
from benchproof.svg.renderer import Renderer
from benchproof.swap.analysis import analyse
from benchproof.swap.pairs import Pair, freeze, pairs_in
from benchproof.swap.pictures import as_shown, picture_files
from benchproof.swap.presentations import conditions_of, present
from benchproof.swap.sources import generate_pairs, given_pairs, import_pairs
from benchproof.swap.study_battles import import_battles
from swap.arena import board

ECHO = SimpleNamespace(
    map=map, ask=lambda call: SimpleNamespace(status="ok", text=f"{call.prompt} {call.model['label']}")
)


def pairs_among(folder, *names):
    (folder / "prompts.txt").write_text("Why?\nHow?")
    candidates = [{"model": f"lab:{name}", "label": name} for name in names]
    frozen = generate_pairs(folder / "prompts.txt", folder / "manifest.json", candidates, ECHO)
    return pairs_in(frozen["pairs"], folder)


def table(folder, *rows):
    (folder / "pairs.csv").write_text("\n".join(["prompt,response_a,response_b", *rows]))
    return folder / "pairs.csv"


def test_a_third_candidate_meets_both_and_repeats_no_request(tmp_path):
    two, three = (
        {shown.text for shown in present(pairs_among(tmp_path, *names), conditions_of("Judge.", 0, []))}
        for names in ("yx", "yxz")
    )
    assert (len(two), len(three), two < three) == (4, 12, True)


def test_many_candidates_are_ranked_and_labelled_by_pair_question_or_prompt(tmp_path):
    pairs = pairs_among(tmp_path, "z", "y", "x")
    # The model listed first wins in both orders, but for one flip.
    records = [
        {
            "pair": pair.name,
            "judge": "j",
            "order": order,
            "verdict": "A" if pair.name == "P002: y v x" else verdict,
            "reply": order,
        }
        for pair in pairs
        for order, verdict in [("original", "A"), ("reversed", "B")]
    ]
    (tmp_path / "by_models.csv").write_text(
        "question,model_a,model_b,winner\nP001,x,z,b\nhow?,Z,y,a\nWhen?,x,y,a"
    )
    (tmp_path / "by_pair.csv").write_text("pair,winner\nP001: y v x,b\nP001,a")
    tables = freeze(pairs, tmp_path / "manifest.json") | {"verdicts": table_of("swap/verdicts", records)}
    for name, expected in {"by_models": (2, 1), "by_pair": (1, 0)}.items():
        result = analyse(tables, import_battles(tables, read_logs([], tmp_path / f"{name}.csv")))
        assert result.tables["accuracy"]["labelled", "accuracy"].row(0) == expected
    assert {model: row["win_rate"] for model, row in board(result, "raw").items()} == {
        "z": 1,
        "y": 3 / 8,
        "x": 1 / 8,
    }
    (flipped,) = result.samples[0].cases
    assert flipped.title == "P002: y v x: with x shown first, x won; with y shown first, y won"
    reply = "The judge's reply with x shown first, as A"
    assert (flipped.texts["Answer of x"], flipped.texts[reply]) == ("How? x", "reversed")


def test_an_answer_that_is_only_a_files_name_stays_text(tmp_path):
    pairs = table(tmp_path, "Name the file,logo.png,logo.svg", "Why?,Because,So")
    assert (picture_files(pairs), given_pairs(pairs, None)[0].a.text) == ([], "logo.png")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Draw,gone.svg,lost.svg", "row 2: there is no picture"),
        ("Draw,one.jpg,fake.png", "row 2: one.jpg is neither an SVG nor a PNG"),
        ("Draw,some words,fake.png", "response_b is a picture and response_a is text"),
        ("Draw,fake.png,fake.png", "fake.png: it is not a PNG picture"),
    ],
)
def test_a_picture_that_cannot_be_shown_is_never_sent_as_its_name(tmp_path, row, message):
    (tmp_path / "fake.png").write_text("not a picture")
    with pytest.raises(StudyError, match=re.escape(message)):
        given_pairs(table(tmp_path, row), lambda file: as_shown(file, None, tmp_path / "copy"))


def test_a_judge_is_shown_pixels_and_not_who_made_them(tmp_path):
    signed = PngImagePlugin.PngInfo()
    signed.add_text("Software", "famous-painter")
    Image.new("RGB", (9, 9), "red").save(tmp_path / "red.png", pnginfo=signed)
    (tmp_path / "blue.svg").write_text(
        '<svg viewBox="0 0 9 9"><rect width="5" height="5" fill="blue"/></svg>'
    )
    (tmp_path / "broken.svg").write_text("I cannot draw.")
    pairs = table(tmp_path, "Draw,red.png,blue.svg", "Paint,red.png,broken.svg")
    with Renderer(tmp_path / "store") as renderer:
        frozen = import_pairs(pairs, tmp_path / "manifest.json", renderer, tmp_path / "pictures")
    drawn, failed = pairs_in(frozen["pairs"], tmp_path)
    colours = [Image.open(each.picture).convert("RGB").getpixel((4, 4)) for each in (drawn.a, drawn.b)]
    assert colours == [(255, 0, 0), (0, 0, 255)]
    assert b"famous-painter" not in drawn.a.picture.read_bytes()
    assert failed.forfeit_score == 1


def with_a_shy_model(folder, status, labelled=0, judged=50, silent=False):
    """It has that status on 150 of 200 prompts. The judge, and any labels, prefer all its other answers."""
    pairs = [
        Pair(
            f"p{n}",
            f"Why {n}?",
            Answer("So.", model="shy") if n < 50 else Answer(status=status, model="shy"),
            Answer("Because" + " so" * (n % 7) if n % 2 else "S", model="solid"),
        )
        for n in range(200)
    ]
    mute = Answer(status="empty", model="mute")
    pairs += [replace(p, name=f"{p.name} {s}", **{s: mute}) for p in pairs * silent for s in "ab"]
    records = [
        {"pair": pair.name, "judge": "j", "order": order, "verdict": verdict}
        for pair in pairs[:judged]
        for order, verdict in [("original", "A"), ("reversed", "B")]
    ]
    tables = freeze(pairs, folder / "manifest.json") | {"verdicts": table_of("swap/verdicts", records)}
    (folder / "labels.csv").write_text("pair,winner\n" + "".join(f"p{n},a\n" for n in range(labelled)))
    labels = read_logs([], folder / "labels.csv") if labelled else None
    return analyse(tables, import_battles(tables, labels))


@pytest.mark.parametrize(("labelled", "method"), [(0, "fitted"), (20, "labelled")])
def test_a_model_cannot_win_by_not_answering(tmp_path, labelled, method):
    result = with_a_shy_model(tmp_path, "refused", labelled)
    assert board(result, method)["shy"]["win_rate"] == pytest.approx(50 / 200)
    assert result.tables["claims"]["model_a", "fate"].rows() == [("solid", "holds")]
    assert "No answer came from shy in 150 pairs." in result.answers[1]
    assert result.tables["flips"]["pairs", "unread"].row(0) == (50, 0)


def test_forfeits_count_no_more_where_only_some_pairs_were_judged(tmp_path):
    assert board(with_a_shy_model(tmp_path, "refused", judged=10), "raw")["shy"]["win_rate"] == 50 / 200


def test_a_model_that_never_answers_needs_no_label(tmp_path):
    result = with_a_shy_model(tmp_path, "refused", labelled=20, silent=True)
    assert "corrected by the labels, solid is first" in result.answers[0]
    assert board(result, "labelled")["mute"]["win_rate"] == pytest.approx(150 / 2 / 400)


def test_a_study_with_no_pair_to_judge_says_who_gave_no_answer(tmp_path):
    pairs = [Pair("p", "Why?", Answer(status="empty", model="mute"), Answer("So.", model="solid"))]
    tables = freeze(pairs, tmp_path / "manifest.json") | {"verdicts": table_of("swap/verdicts")}
    assert analyse(tables).answers[0].startswith("No answer came from mute in 1 pair.")


@pytest.mark.parametrize(("status", "fate"), [("error", "not_shown"), ("absent", "holds")])
def test_a_lead_must_hold_however_the_pairs_with_a_failed_call_would_go(tmp_path, status, fate):
    assert with_a_shy_model(tmp_path, status).tables["claims"]["model_a", "fate"].rows() == [("shy", fate)]


def test_labels_that_are_the_judges_mirror_image_are_suspected(tmp_path):
    pairs = [Pair(f"p{n}", f"Why {n}?", Answer("So."), Answer("As.")) for n in range(60)]
    records = [
        {"pair": f"p{n}", "judge": "j", "order": order, "verdict": "AB"[(n + turn) % 2]}
        for n in range(60)
        for turn, order in enumerate(["original", "reversed"])
    ]
    tables = freeze(pairs, tmp_path / "manifest.json") | {"verdicts": table_of("swap/verdicts", records)}
    (tmp_path / "l.csv").write_text("pair,winner\n" + "".join(f"p{n},{'ba'[n % 2]}\n" for n in range(60)))
    result = analyse(tables, import_battles(tables, read_logs([], tmp_path / "l.csv")))
    (fault,) = [each for each in result.verdicts if each.outcome == "fault"]
    assert "the other way round" in fault.next_step
