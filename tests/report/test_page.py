"""The report's steps on small made-up results, read in Chromium."""

import random
from base64 import b64decode
from io import BytesIO
from itertools import product

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchproof.core.records import read_json
from benchproof.core.results import Case, Exhibit, Result, Verdict
from benchproof.files.tables import table_of
from benchproof.grid import gallery
from benchproof.report.page import write_report
from benchproof.report.pictures import data_uris

FACTORS = ["animal", "vehicle"]
MARKUP = "</script><!--<script>document.title='ran'</script><svg onload=\"document.title='ran'\">{{ 7 * 7 }}"


def row(model="one", animal="otter", vehicle="boat", sample=1, **values):
    names = {"model": model, "animal": animal, "vehicle": vehicle, "sample": sample}
    return names | {"judge": "j", "status": "ok", "score": 3.0, "picture": "a #1.png"} | values


def build(folder, rows, **topics):
    scores, drawings = (
        table_of("grid/scores", rows, first="animal", second="vehicle"),
        folder / "grid/gallery.json",
    )
    drawings.parent.mkdir(parents=True)
    Image.new("RGB", (800, 800), "teal").save(folder / "grid/a #1.png")
    gallery.gather_drawings({"scores": scores}, folder / "grid/scores.csv", drawings, FACTORS)
    found = {"grid": Result("grid", "Grid")} | topics
    for name, findings in found.items():
        findings.save(folder / f"{name}.json")
    write_report([folder / f"{name}.json" for name in found], [], folder / "report.html", "s", drawings)
    return folder / "report.html"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    cells = product(range(7), range(8), range(6), range(3))
    rows = [
        row(f"m{m}", f"a{a}", f"v{v}", sample, score=1.0 + (m + a + sample) % 5, prompt=f"Draw a{a} on v{v}")
        for m, a, v, sample in cells
    ]
    return build(tmp_path_factory.mktemp("large"), rows), rows


def test_filters_choose_the_drawings_that_the_table_holds(visit, large):
    report, rows = large
    page = visit(report)
    expect(page.get_by_role("status")).to_have_text("1,008 of 1,008 drawings")
    assert page.locator(".tile").count() == 48
    page.get_by_role("button", name="Show more").click()
    assert page.locator(".tile").count() == 96

    for label, value in {"model": "m2", "vehicle": "v5", "Show": "Best first"}.items():
        page.get_by_label(label, exact=True).select_option(value)
    page.get_by_label("Score from").fill("2")
    page.get_by_label("Score to").fill("4")
    scores = [r["score"] for r in rows if (r["model"], r["vehicle"]) == ("m2", "v5") and 2 <= r["score"] <= 4]
    assert [*map(float, page.locator(".tile .score").all_inner_texts())] == sorted(scores, reverse=True)
    page.get_by_label("animal", exact=True).select_option("a0")
    assert page.locator(".tile .cell").all_inner_texts() == ["a0, v5"] * 2


def test_the_gallery_needs_no_mouse(visit, large):
    page = visit(large[0])
    page.get_by_label("Show", exact=True).focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    viewer = page.get_by_role("dialog")
    expect(viewer).to_contain_text("Draw a0 on v0")
    assert viewer.locator("img").bounding_box()["width"] > 500
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(viewer).to_contain_text("Draw a0 on v1")
    page.keyboard.press("Escape")
    expect(page.locator(".tile").nth(3)).to_be_focused()


def test_a_failed_call_is_shown_and_is_no_score(visit, tmp_path):
    rows = [
        row(score=4.0, vehicle_rating=2.0, vehicle_defects="no mast", feat_elements="sun; kite"),
        row(judge="k", status="judge_refused", score=None),
        row(sample=2, status="no_svg", score=None, picture=None),
    ]
    page = visit(build(tmp_path, rows))
    assert page.locator(".tile .score").all_inner_texts() == ["4.00", "no score"]
    page.locator(".tile").first.click()
    for text in ("2: no mast", "sun; kite", "judge refused"):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    assert page.get_by_role("link", name="Original PNG").get_attribute("href") == "grid/a%20%231.png"
    page.get_by_role("button", name="Close").click()
    page.get_by_label("Show", exact=True).select_option("Unscored")
    expect(page.locator(".tile")).to_contain_text("no svg")


def test_markup_stays_text_and_long_words_fit_a_phone(visit, tmp_path):
    text = MARKUP + "W" * 200
    findings = Result(
        "swap",
        text,
        [Verdict(text, text, "open", text, text)],
        notes=[text],
        limits=[text],
        gaps=[text],
        cases_title=text,
    )
    findings.exhibits = [Exhibit("t", text, [text], [[text]])]
    findings.cases = [Case(text, {text: f"{text}\n\nhalf a pair: \ud83d end"})]
    rows = [row(text, text, judge=text, prompt=text, action_defects=text, feat_elements=text)]
    page = visit(build(tmp_path, rows, swap=findings), width=360)
    page.locator(".case summary").click()
    assert page.locator(".case dd").inner_text() == f"{text}\n\nhalf a pair: ? end"
    page.locator(".tile").click()
    assert page.get_by_role("dialog").inner_text().count(MARKUP) == 6
    assert (page.locator("svg").count(), page.locator("script").count()) == (0, 2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.get_by_role("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_policy_stops_a_script_that_got_into_the_page(visit, tmp_path):
    report = build(tmp_path, [row()])
    report.write_text(report.read_text().replace("<main>", "<main><script>document.title='ran'</script>"))
    page = visit(report)
    assert page.title() == "s: benchproof report"
    assert "Content Security Policy" in page.events.pop()


@pytest.mark.parametrize("flagged", [False, True])
def test_gaps_and_simulation_are_announced_first(visit, tmp_path, flagged):
    calls = Result("study", "Costs", gaps=["3 calls went unanswered."] * flagged, simulated=flagged)
    header = visit(build(tmp_path, [row()], calls=calls)).locator("header").inner_text()
    assert {words in header for words in ("incomplete", "provisional", "3 calls", "Simulated")} == {flagged}


def test_the_same_results_give_the_same_bytes_in_any_folder(tmp_path):
    first, second = (build(tmp_path / name, [row(), row("two")]).read_bytes() for name in "ab")
    assert first == second


def test_past_its_limit_the_gallery_keeps_every_model_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "MAX_DRAWINGS", 2)
    report = build(tmp_path, [row(model, sample=sample) for model in "ab" for sample in (1, 2)])
    assert [each["model"] for each in read_json(tmp_path / "grid/gallery.json")["drawings"]] == ["a", "b"]
    assert "holds 2 of the 4 drawings" in report.read_text()


def test_only_the_heaviest_pictures_are_shrunk(tmp_path):
    plain, noisy = tmp_path / "plain.png", tmp_path / "noisy.png"
    Image.new("RGB", (800, 800), "teal").save(plain)
    picture = Image.frombytes("RGB", (800, 400), random.Random(0).randbytes(960_000)).convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 200, 200))
    picture.save(noisy)
    kept, shrunk = (b64decode(uri.split(",")[1]) for uri in data_uris([plain, noisy], 40_000).values())
    assert kept == plain.read_bytes()
    assert len(shrunk) <= 10_000
    small = Image.open(BytesIO(shrunk))
    assert small.width / small.height == pytest.approx(2, abs=0.05)
    assert small.getchannel("A").getpixel((0, 0)) == 0
