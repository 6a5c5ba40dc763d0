"""The report's steps on small made-up results, read in Chromium."""

import random
import subprocess
from base64 import b64decode
from io import BytesIO
from itertools import product

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchproof.core.records import read_json
from benchproof.core.results import Case, Estimate, Exhibit, Result, Verdict
from benchproof.files.tables import table_of
from benchproof.grid import gallery
from benchproof.report.page import write_report
from benchproof.report.pictures import data_uris
from benchproof.report.verdicts import list_verdicts
from benchproof.runtime.making import record_making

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
    gallery.gather_drawings({"scores": scores}, drawings, FACTORS)
    record_making(folder / "making.json", {"grid": {"samples": 3}}, offline=False)
    found = {"grid": Result("grid", "Grid")} | topics
    for name, findings in found.items():
        findings.save(folder / f"{name}.json")
    write_report(
        [folder / f"{name}.json" for name in found],
        [],
        folder / "making.json",
        folder / "report.html",
        "s",
        drawings,
    )
    return folder / "report.html"


def eventful():
    """A topic with each kind of outcome, and evidence behind them."""
    fooled = Estimate("fooled", 0.5, 0.3, 0.7, 0.1)
    verdicts = [Verdict("fair", "Is it fooled?", "clean", "fair is not fooled.")]
    verdicts += [
        Verdict(f"m{n}", "Is it tuned?", "open", f"m{n} may be.", "Add 27 samples.", fooled)
        for n in range(15)
    ]
    verdicts.append(
        Verdict(
            "a & b", "Is it fooled?", "fault", "It passes a denial.", "Use a criterion.", fooled, ["rates"]
        )
    )
    texts = {"Answer": "It is insured.", "Altered": "It is not insured."}
    cases = [
        Case(f"case {n}", texts, subject="a & b" if n > 20 else "fair", changed=[*texts]) for n in range(23)
    ]
    rates = Exhibit("rates", "Rates, with 95% intervals.", ["Scorer", "Rate"], [["=cmd(), 50%", "-1.5"]])
    return Result(
        "director", "Rubric", verdicts, notes=["Its interval is wide."], exhibits=[rates], cases=cases
    )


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
    assert (page.locator("svg[onload]").count(), page.locator("script").count()) == (0, 2)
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
    monkeypatch.setattr(gallery, "MAX_ENTRIES", 2)
    report = build(tmp_path, [row(model, sample=sample) for model in "ab" for sample in (1, 2)])
    assert read_json(tmp_path / "grid/gallery.json")["models"] == ["a", "b"]
    assert "holds 2 of the 4 answers" in report.read_text()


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


def test_faults_come_first_and_like_outcomes_stand_together(visit, tmp_path):
    page = visit(build(tmp_path, [row()], director=eventful()))
    expect(page.locator("h1")).to_have_text("It passes a denial.")
    assert page.locator(".tally .pill").all_inner_texts() == ["1 fault", "15 open", "1 clean"]
    assert page.locator(".finding .pill").all_inner_texts() == ["fault", "open", "clean"]
    assert page.locator("#verdicts").inner_text().count("Add 27 samples.") == 1
    assert page.locator("dfn").all_text_contents() == ["Interval"]


def test_a_claim_leads_to_the_single_answer_and_back(visit, tmp_path):
    page = visit(build(tmp_path, [row()], director=eventful()))
    page.get_by_role("link", name="table").click()
    expect(page.get_by_role("cell", name="-1.5")).to_be_in_viewport()
    page.go_back()
    page.locator(".fault").get_by_role("link", name="single cases").click()
    page.reload()
    expect(page.locator(".case:visible summary")).to_have_text(["case 21", "case 22"])
    assert page.locator("ins:visible").inner_text().strip() == "not"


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
    assert page.locator(".matrix td").all_inner_texts() == ["otter, boat", "2.50", "3.50"]
    page.get_by_role("button", name="3.50").click()
    expect(page.get_by_role("dialog")).to_contain_text("bb, otter, boat, sample 1: 3.00")


def test_the_page_alone_gives_its_tables_and_prints_its_evidence(visit, tmp_path):
    alone = build(tmp_path / "results", [row()], director=eventful()).rename(tmp_path / "sent.html")
    page = visit(alone)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save CSV").click()
    assert saved.value.path().read_text() == """Scorer,Rate\n"'=cmd(), 50%",-1.5\n"""
    page.get_by_role("button", name="Copy LaTeX").click()
    assert r"50\%" in page.evaluate("navigator.clipboard.readText()")
    printed = subprocess.run(
        ["pdftotext", "-", "-"], input=page.pdf(), capture_output=True, check=True
    ).stdout
    assert all(words in printed for words in (b"m14 may be", b"=cmd()", b"samples: 3"))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_nothing_bars_a_reader(visit, barriers, tmp_path, scheme, width):
    calls = Result("study", "Costs", gaps=["3 calls went unanswered."], notes=["Cost: $1.20."])
    rows = [row(), row(sample=2, status="no_svg", score=None, picture=None)]
    page = visit(build(tmp_path, rows, director=eventful(), calls=calls), width)
    page.emulate_media(color_scheme=scheme)
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert barriers(page) == {}
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.locator(".tile").first.click()
    assert barriers(page) == {}


def test_a_notebook_and_a_pull_request_get_text_and_no_markup(tmp_path):
    text = "<img src=x> [a](http://b.c) @team"
    result = Result("swap", "Swap", [Verdict("j", "Is it fair?", "fault", text, "Swap them.")])
    assert "&lt;img" in result._repr_html_()
    result.save(tmp_path / "swap.json")
    list_verdicts([tmp_path / "swap.json"], tmp_path / "summary.md", {})
    assert (tmp_path / "summary.md").read_text().splitlines()[2:6] == [
        "- **Fault**, swap: Is it fair?",
        "  - \\<img src=x\\> \\[a\\](http:\u2060//b.c) @\u2060team",
        "",
        "**Next:** Swap them.",
    ]
