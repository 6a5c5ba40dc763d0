"""The report's steps on small made-up results, read in Chromium."""

import pytest
from playwright.sync_api import expect

from benchproof.core.results import Case, Estimate, Exhibit, Place, Ranking, Result, Unchecked, Verdict
from benchproof.report.spreadsheet import delimited
from benchproof.report.verdicts import list_verdicts
from report.pages import MARKUP, build, eventful, on_paper, row


def test_markup_stays_text_and_long_words_fit_a_phone(visit, tmp_path):
    text = MARKUP + "W" * 200
    findings = Result(
        "swap",
        text,
        [Verdict(text, text, "open", text, text)],
        notes=[text],
        limits=[text],
        gaps=[text],
    )
    findings.exhibits = [Exhibit("t", text, [text], [[text]])]
    findings.add_sample("s", text, text, [Case(text, {text: f"{text}\n\nhalf a pair: \ud83d end"})], 9, text)
    findings.rankings = [Ranking(text, [Place(text, 0.5, 0.4, 0.6, "50%", True, 0, 0)])]
    rows = [row(text, text, judge=text, prompt=text, action_defects=text, feat_elements=text)]
    page = visit(build(tmp_path, rows, swap=findings), width=360)
    page.locator(".cases > summary").click()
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
    assert page.title() == "These data cannot settle any question. · s"
    assert "Content Security Policy" in page.events.pop()


@pytest.mark.parametrize("flagged", [False, True])
def test_gaps_and_simulation_are_announced_first(visit, tmp_path, flagged):
    calls = Result("study", "Costs", gaps=["3 calls went unanswered."] * flagged, simulated=flagged)
    header = visit(build(tmp_path, [row()], calls=calls)).locator("header").inner_text()
    assert {words in header for words in ("incomplete", "provisional", "3 calls", "Simulated")} == {flagged}


def test_the_same_results_give_the_same_bytes_in_any_folder(tmp_path):
    first, second = (build(tmp_path / name, [row(), row("two")]).read_bytes() for name in "ab")
    assert first == second


def test_faults_come_first_and_like_outcomes_stand_together(visit, tmp_path):
    page = visit(build(tmp_path, [row()], director=eventful()))
    expect(page.locator("h1")).to_have_text("It passes a denial.")
    assert page.locator(".tally .pill").all_inner_texts() == ["1 fault", "15 open", "1 clean"]
    assert page.locator(".finding .pill").all_inner_texts() == ["fault", "open", "clean"]
    assert page.locator("#verdicts").inner_text().count("Add 27 samples.") == 1
    assert page.locator("dfn").all_text_contents() == ["Interval"]


def test_an_audit_is_summed_up_by_its_largest_fault(visit, tmp_path):
    verdicts = [
        Verdict(
            f"m{size}", "Is it off?", "fault", f"It is off by {size}.", "", Estimate("Error", size, 0, 30, 5)
        )
        for size in (6, 22, 9)
    ]
    page = visit(build(tmp_path, [row()], swap=Result("swap", "Swap", verdicts, answers=["A is first."])))
    expect(page.get_by_label("Audits")).to_contain_text("It is off by 22.")


def test_a_claim_leads_to_its_own_sample_which_says_what_it_stands_for(visit, tmp_path):
    page = visit(build(tmp_path, [row()], director=eventful()))
    page.get_by_role("link", name="table").click()
    expect(page.get_by_role("cell", name="-1.5")).to_be_in_viewport()
    page.go_back()
    page.locator(".fault").get_by_role("link", name="examples").click()
    page.reload()
    expect(page.locator(".case:visible summary")).to_have_text([f"denials {n} of a & b" for n in range(3)])
    expect(page.locator(".cases[open]")).to_contain_text("3 of the 474. All are in director/probes.csv")
    assert page.locator("ins:visible").inner_text().strip() == "not"


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 760)])
def test_the_first_screen_has_the_answer_the_leaderboard_a_step_and_every_audit(
    visit, tmp_path, width, height
):
    leads = [(98, 0), (98, 0), (96, 1), *[(99 - n, 0) for n in range(3, 100)]]
    places = [
        Place(f"lab/model-{n}", 0.9 - n / 200, 0.8 - n / 200, 1 - n / 200, f"{90 - n / 2}%", n < 2, *counts)
        for n, counts in enumerate(leads)
    ]
    answer = "lab/model-0 does best, at 90%, but its lead over lab/model-1 could be luck."
    scores = Result(
        "scores",
        "Is the order real?",
        answers=[f"{answer} There is more to say."],
        rankings=[Ranking("Score", places)],
        exhibits=[Exhibit("claims", "Each lead", ["Lead"], [["1"]])],
    )
    swap = Result("swap", "Is the judge fair?", [Verdict("j", "Order?", "clean", "j is fair.")])
    page = visit(build(tmp_path, [row()], scores=scores, swap=swap, director=eventful()))
    page.set_viewport_size({"width": width, "height": height})
    expect(page.locator("h1")).to_have_text(answer)
    assert page.title().startswith("lab/model-0 does best")
    fates = page.locator("header .fate").all_inner_texts()
    assert fates[:3] == [
        "98 of 99",
        "✓ 98 of 98",
        "96 of 97\n✕ 1 reversed",
    ]
    assert page.locator("header .contender").count() == 2
    expect(page.locator("header nav a")).to_have_text(["Is the order real?", "Is the judge fair?", "Rubric"])
    for part in [
        *page.locator("header nav a").all(),
        page.locator("header .next"),
        page.locator("header .board"),
    ]:
        expect(part).to_be_in_viewport(ratio=1)
    page.locator("header").get_by_role("link", name="See the leads").click()
    expect(page.locator("#table-scores-claims table")).to_be_in_viewport()
    page.get_by_role("link", name="100 models").click()
    expect(page.locator("#leaderboard tbody tr:visible")).to_have_count(100)
    top, text = page.locator(".top").bounding_box(), page.locator("#making").bounding_box()
    assert top["x"] >= text["x"] + text["width"] or top["y"] >= text["y"] + text["height"]
    page.locator(".top").click()
    expect(page.locator("h1")).to_be_in_viewport()


@pytest.mark.parametrize(("is_tied", "step"), [(True, "2 models could be"), (False, "No check calls")])
def test_a_tie_that_no_step_would_settle_names_no_winner(visit, tmp_path, is_tied, step):
    places = [Place(name, 0.5, 0.4, 0.6, "50%", is_tied or name == "a", 0, 0) for name in "ab"]
    scores = Result("scores", "Scores", answers=["a is first."], rankings=[Ranking("Score", places)])
    scores.exhibits = [Exhibit("claims", "Each lead", ["Lead"], [["1"]])]
    expect(visit(build(tmp_path, [row()], scores=scores)).locator("header .next")).to_contain_text(step)


@pytest.mark.parametrize(
    ("estimate", "words", "is_in_the_flaw"),
    [
        (Estimate("bias", -0.2, -0.25, -0.15, 0.1, "points", "either"), "matters below -10", True),
        (Estimate("bias", 0.02, -0.01, 0.05, 0.1, "points", "either"), "matters above 10", False),
        (Estimate("agreement", 0.6, 0.55, 0.65, 0.75, flaw="below"), "matters below 75%", True),
    ],
)
def test_the_small_picture_shades_the_side_that_matters(visit, tmp_path, estimate, words, is_in_the_flaw):
    swap = Result("swap", "Swap", [Verdict("j", "Fair?", "open", "Perhaps.", "", estimate)])
    picture = visit(build(tmp_path, [row()], swap=swap)).locator(".estimate")
    expect(picture).to_contain_text(words)
    dot, shade = picture.locator("circle").bounding_box(), picture.locator(".flaw").bounding_box()
    assert (shade["x"] < dot["x"] < shade["x"] + shade["width"]) == is_in_the_flaw


def test_the_page_alone_gives_its_tables_and_prints_its_evidence(visit, tmp_path):
    alone = build(tmp_path / "results", [row()], director=eventful()).rename(tmp_path / "sent.html")
    page = visit(alone)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save CSV").click()
    assert saved.value.path().read_text() == """Scorer,Rate\n"'=cmd(), 50%",-1.5\n"""
    page.get_by_role("button", name="Copy LaTeX").click()
    assert r"50\%" in page.evaluate("navigator.clipboard.readText()")
    printed = on_paper(page)
    assert all(
        words in printed
        for words in (b"m14 may be", b"=cmd()", b"samples: 3", b"denials 1 of", b"first 2 of these 3")
    )
    assert b"denials 2 of" not in printed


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


def test_a_saved_table_has_numbers_in_columns_of_their_own_and_keeps_its_mark():
    headings = ["Model", "Boost", "Flips", "Range", "Cost", "p"]
    rows = [
        ["=1+1", "+1.71 (1.20 to 2.22)", "1 of 1,006 (0% to 64%)", "12 to 15", "$1,200.50", "<0.001"],
        ["-x", "n/a", "n/a", "-3 to -1", "$0.00", "0.250"],
    ]
    assert delimited(Exhibit("t", "", headings, rows), True, ";").splitlines() == [
        "Model;Boost;Boost, low;Boost, high;Flips;Flips, total;Flips, low (%);Flips, high (%);"
        "Range, low;Range, high;Cost ($);p;simulated",
        "'=1+1;1.71;1.20;2.22;1;1006;0;64;12;15;1200.50;<0.001;true",
        "'-x;;;;;;;;-3;-1;0.00;0.250;true",
    ]


def test_the_next_step_and_an_unsettled_question_link_to_their_own_evidence(visit, tmp_path):
    result = Result("scores", "Scores", exhibits=[Exhibit(name, name, ["n"], [["1"]]) for name in "ab"])
    for name in ("passed", "failed"):
        result.add_sample(name, "j", name, [Case("one", {"Answer": "text"})], 1, "rest.csv")
    result.add(
        Verdict("j", "Right?", "fault", "It errs.", "Mend it.", evidence=["a", "passed", "failed"]),
        Unchecked("j", "Fair?", "more labels", ["b"]),
    )
    page = visit(build(tmp_path, [row()], scores=result))
    places = {"header .next a": ["table-scores-a", "cases-scores-passed-j", "cases-scores-failed-j"]}
    places["#audit-scores ul a"] = ["table-scores-b"]
    for links, ids in places.items():
        assert [each.get_attribute("href") for each in page.locator(links).all()] == [f"#{n}" for n in ids]
        assert all(page.locator(f"#{n}").count() == 1 for n in ids)
