"""The gallery of the report, read in Chromium."""

import random
import subprocess
from base64 import b64decode
from io import BytesIO
from itertools import product

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchproof.core.results import Result, Verdict
from benchproof.grid import gallery
from benchproof.report.pictures import data_uris
from report.pages import build, on_paper, row


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    cells = product(range(7), range(8), range(6), range(3))
    rows = [
        row(f"m{m}", f"a{a}", f"v{v}", sample, score=1.0 + (m + a + sample) % 5, prompt=f"Draw a{a} on v{v}")
        for m, a, v, sample in cells
    ]
    tuned = Verdict("m3", "Tuned?", "fault", "m3 is tuned.", drawings={"model": "m3", "animal": "a7"})
    return build(tmp_path_factory.mktemp("large"), rows, grid=Result("grid", "Grid", [tuned])), rows


def test_filters_choose_the_drawings_that_the_table_holds(visit, large):
    report, rows = large
    page = visit(report)
    expect(page.get_by_role("status")).to_have_text("1,008 of 1,008 drawings; the first 48 are shown")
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
    assert viewer.locator("img").bounding_box()["width"] > 400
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
    page.get_by_role("button", name="Close").click()
    page.get_by_label("Show", exact=True).select_option("Unscored")
    expect(page.locator(".tile")).to_contain_text("no svg")


def test_past_its_limits_the_gallery_keeps_every_model_and_says_where_the_rest_are(
    visit, tmp_path, monkeypatch
):
    monkeypatch.setattr(gallery, "MAX_ENTRIES", 4)
    monkeypatch.setattr("benchproof.report.gallery.MAX_PICTURES", 2)
    rows = [
        row(model, sample=n, picture="a #1.png" if n == 1 else f"{model}{n}.png")
        for model in "ab"
        for n in (1, 2, 3)
    ]
    page = visit(build(tmp_path, rows))
    for words in (
        "holds 4 of the 6 answers",
        "grid/scores.csv",
        "The others name their files",
        "grid/b2.png",
    ):
        expect(page.locator("#gallery")).to_contain_text(words)
    assert page.locator(".tile img").count() == 2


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


def test_back_and_reload_keep_the_tiles_true_to_the_filters(visit, large):
    page = visit(large[0])
    for model in ("m1", "m2"):
        page.get_by_label("model", exact=True).select_option(model)
    page.locator(".tile").first.click()
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("m2, a0, v0")
    page.go_back()
    page.go_back()
    expect(page.get_by_label("model", exact=True)).to_have_value("m1")
    expect(page.locator(".tile").first).to_contain_text("m1")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_scores_without_pictures_are_a_table(visit, tmp_path):
    rows = [row(model, sample=n, score=n + len(model), picture=None) for model in ("a", "bb") for n in (1, 2)]
    page = visit(build(tmp_path, rows))
    assert page.locator(".tile").count() == 0
    assert page.locator(".matrix td").all_inner_texts() == ["otter, boat", "2.50", "3.50", "3.00"]
    page.get_by_role("button", name="3.50").click()
    expect(page.get_by_role("dialog")).to_contain_text("bb, otter, boat, sample 1: 3.00")


def test_a_verdict_opens_its_own_drawings_and_back_keeps_the_place(visit, large):
    page = visit(large[0])
    page.evaluate("scrollTo(0, 90)")
    page.get_by_role("link", name="drawings").click()
    assert {text[:2] for text in page.locator(".tile .cell").all_inner_texts()} == {"a7"}
    expect(page.get_by_role("status")).to_have_text("18 of 1,008 drawings")
    page.go_back()
    page.wait_for_timeout(100)
    assert page.evaluate("scrollY") == 90

    for _ in range(2):  # The second time, the address names the gallery already.
        page.locator(".tile").nth(45).scroll_into_view_if_needed()
        top = page.evaluate("scrollY")
        page.locator(".tile").nth(45).click()
        page.go_back()
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert page.evaluate("scrollY") == top
        page.get_by_role("button", name="Show more").click()


def test_escape_after_a_sent_link_leaves_the_reader_at_that_drawing(visit, large):
    page = visit(large[0])
    page.goto("about:blank")
    page.goto(f"{large[0].as_uri()}#gallery?open=300")
    page.keyboard.press("Escape")
    expect(page.locator(".tile").nth(300)).to_be_focused()
    expect(page.locator(".tile").nth(300)).to_be_in_viewport()


def test_print_keeps_the_drawings_that_verdicts_rest_on_and_says_what_it_leaves_out(visit, large):
    page = visit(large[0])
    printed = b" ".join(on_paper(page).split())
    assert (
        b"Print shows 18 of the 18 drawings that the verdicts rest on. The page itself has all 1,008"
        in printed
    )
    assert (printed.count(b"a7, v"), printed.count(b"a0, v")) == (18, 0)
    images = subprocess.run(["pdfimages", "-list", "-"], input=page.pdf(), capture_output=True, check=True)
    assert images.stdout.count(b" 800   800 ") == 18
    page.get_by_label("model", exact=True).select_option("m0")
    printed = b" ".join(on_paper(page).split())
    assert b"120 of the 162 drawings that the verdicts rest on or that were chosen" in printed
    assert printed.count(b"a7, v") >= 18


def test_a_filter_on_score_leaves_each_mean_true_and_the_order_follows_what_is_shown(visit, tmp_path):
    scores = {"otter": [1.0, 5.0], "heron": [4.0, 4.0], "newt": [1.0, 2.0]}
    rows = [
        row(animal=name, sample=n, score=own[n], picture=None) for name, own in scores.items() for n in (0, 1)
    ]
    page = visit(build(tmp_path, rows))
    page.get_by_label("Score from").fill("2")
    page.get_by_label("Show", exact=True).select_option("Best first")
    expect(page.locator(".matrix td")).to_have_text(["heron, boat", "4.00", "otter, boat", "3.00"])


def test_retried_drawings_can_be_found_and_no_heading_breaks_on_a_phone(visit, tmp_path):
    rows = [row(attempts=1), row(sample=2, attempts=3, animal_defects="a long account of the flaws " * 9)]
    page = visit(build(tmp_path, rows), width=360)
    page.get_by_label("Show", exact=True).select_option("Retried")
    expect(page.locator(".tile")).to_contain_text(["3 attempts"])
    page.locator(".tile").click()
    lines = "th => (r => (r.selectNodeContents(th), r.getClientRects().length))(new Range())"
    assert page.get_by_role("columnheader", name="Judge").evaluate(lines) == 1


def test_after_escape_one_back_leaves_the_drawings(visit, large):
    page = visit(large[0])
    page.get_by_role("link", name="drawings").click()
    page.locator(".tile").first.click()
    page.keyboard.press("Escape")
    expect(page.locator(".tile").first).to_be_focused()
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("1,008 of 1,008 drawings")
