"""The page to label on, in Chromium. `visit` fails a test whose page logs an error or makes a request."""

import csv

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchproof.files.reader import read_rows
from benchproof.labelling.entries import KEY, PAIR, PASS_OR_FAIL, Entry
from benchproof.labelling.page import page

MARKDOWN = """# Powers
It is **plain** that `x` is 2**3 + 2**4.

3. third
7. seventh
   - within

| n | square |
|---|---|
| 3 | 9 |

```python
# no heading
    print("**as is**")
```"""
HOSTILE = (
    "</script><!--<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
    "![a](pixel.png) [b](javascript:document.title='ran') {{ 7 * 7 }}"
)
PAIRS = [Entry(f"p{n}", "Which is better?", PAIR, f"Question {n}", ["One", "Two"]) for n in range(3)]


def scale(low, high):
    points = [str(point) for point in range(low, high + 1)]
    return Entry(f"from {low} to {high}", "How good?", points, "Explain.", [MARKDOWN], rubric="Be strict.")


@pytest.fixture
def mixed(tmp_path):
    pictures = [str(tmp_path / f"{width}.png") for width in (300, 400)]
    for width, path in zip((300, 400), pictures, strict=True):
        Image.new("RGB", (width, 300), "teal").save(path)
    return [
        Entry("texts", "Which answer is better?", PAIR, "Explain.", [MARKDOWN, "long" * 200]),
        Entry("drawings", "Which drawing is better?", PAIR, "Draw an otter.", pictures=pictures),
        Entry("single", "Does it pass?", PASS_OR_FAIL, "What is 6 times 7?", [""], target="42"),
        Entry("key", "Is the key right?", KEY, "What is 6 times 8?", target="46"),
        scale(1, 10),
    ]


@pytest.fixture
def show(visit, tmp_path):
    def opened(entries, title="A study", width=1280):
        file = tmp_path / "round-1.html"
        file.write_text(page(entries, title, "round-1"), encoding="utf-8")
        return visit(file, width)

    return opened


def download(tab):
    with tab.expect_download() as started:
        tab.click("#save")
    return started.value


def saved(tab, column="label"):
    with download(tab).path().open(encoding="utf-8", newline="") as file:
        return [row[column] for row in csv.DictReader(file)]


def current(tab):
    return tab.get_attribute("#entry", "data-id")


def test_every_kind_is_labelled_by_the_keys_on_its_buttons(show, mixed):
    tab = show([*mixed, scale(0, 10), scale(0, 5), scale(-1, 1), scale(0, 100)])
    tab.keyboard.type("pt")  # A pair has no "pass".
    assert tab.eval_on_selector_all("#entry img", "all => all.map(each => each.naturalWidth)") == [300, 400]
    tab.keyboard.type("B")
    expect(tab.locator("#entry")).to_contain_text("Target (the key)42")
    tab.keyboard.type("fw")
    expect(tab.locator("#entry")).to_contain_text("Be strict.")
    assert "".join(tab.locator("#choices kbd").all_inner_texts()) == "1234567890"
    tab.keyboard.type("0x0x175\n75\n")
    expect(tab.locator("#finished")).to_be_visible()
    assert saved(tab) == ["tie", "b", "fail", "wrong", "10", "10", "0", "-1", "75"]


def test_undo_skip_and_going_back(show):
    tab = show(PAIRS)
    tab.keyboard.type("uasbu")
    assert (current(tab), tab.inner_text("#progress")) == ("p2", "2 of 3 done, 1 skipped")
    for key in ["ArrowLeft"] * 3:
        tab.keyboard.press(key)
    expect(tab.locator("[aria-pressed=true]")).to_have_text("A is better a")
    tab.keyboard.type("t")
    assert (current(tab), saved(tab)) == ("p2", ["tie", "skip", ""])
    tab.keyboard.type("u")
    assert (current(tab), saved(tab)) == ("p0", ["a", "skip", ""])


def test_a_held_key_a_shortcut_or_a_double_click_labels_nothing_unread(show):
    tab = show(PAIRS)
    tab.keyboard.press("Control+a")
    tab.keyboard.down("b")
    tab.keyboard.down("b")
    tab.dblclick("#choices [value=tie]")
    assert saved(tab) == ["b", "tie", ""]


def test_the_file_holds_notes_and_the_name_as_text(show, tmp_path):
    tab, note, rater = show(PAIRS), '=sum(a, b) "but" é', "@Zoë/../Ng"
    assert download(tab).suggested_filename == "round-1-labels.csv"
    tab.fill("#rater", rater)
    tab.keyboard.type(f"\nn{note}\nb")
    file = download(tab)
    assert file.suggested_filename == "round-1-Zoë-Ng.csv"
    file.save_as(tmp_path / "saved.csv")
    assert (tmp_path / "saved.csv").read_text(encoding="utf-8").splitlines() == [
        "id,label,note,rater",
        f'p0,b,"\'=sum(a, b) ""but"" é",\'{rater}',
        f"p1,,,'{rater}",
        f"p2,,,'{rater}",
    ]
    first = read_rows(tmp_path / "saved.csv", ["id", "label"])[0]
    assert first.cells == {"id": "p0", "label": "b", "note": note, "rater": rater}


def test_work_survives_a_reload_and_is_called_unsaved_until_it_is_saved(show):
    tab, warnings = show(PAIRS), []
    tab.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    tab.keyboard.type("abnhard")
    tab.reload()
    expect(tab.locator("#note")).to_have_value("hard")
    assert (current(tab), warnings) == ("p2", ["beforeunload"])
    expect(tab.locator("#saved")).to_have_text("Not yet saved to a file")
    assert saved(tab) == ["a", "b", ""]
    tab.reload()
    expect(tab.locator("#saved")).to_have_text("Saved to a file")
    assert warnings == ["beforeunload"]
    tab.keyboard.type("u")
    expect(tab.locator("#saved")).to_have_text("Not yet saved to a file")
    tab.click("#clear")
    assert (saved(tab), saved(tab, "note"), warnings[-1]) == ([""] * 3, [""] * 3, "confirm")


def test_two_tabs_share_a_round_and_other_rounds_stay_apart(show):
    one, other = show(PAIRS), show(PAIRS)
    one.keyboard.type("a")
    expect(other.locator("#progress")).to_have_text("1 of 3 done")
    other.keyboard.press("ArrowRight")
    other.keyboard.type("b")
    one.close()
    other.close()
    swapped = [entry._replace(answers=entry.answers[::-1]) for entry in PAIRS]
    for entries in (swapped, [entry._replace(id=f"new {entry.id}") for entry in PAIRS]):
        assert saved(show(entries)) == ["", "", ""]
    assert saved(show(PAIRS)) == ["a", "b", ""]


def test_a_browser_that_refuses_storage_is_named_and_can_still_save(show):
    tab = show(PAIRS)
    expect(tab.locator("#refused")).to_be_hidden()
    tab.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error() }})")
    tab.reload()
    expect(tab.locator("#refused")).to_be_visible()
    tab.keyboard.type("abut")
    assert saved(tab) == ["a", "tie", ""]


def test_markdown_is_laid_out_and_can_be_seen_as_written(show):
    tab = show([scale(1, 5)])
    shown = {tag: tab.locator(f".side {tag}").all_inner_texts() for tag in ("h4", "p", "strong", "td", "pre")}
    assert shown == {
        "h4": ["Powers"],
        "p": ["It is plain that x is 2**3 + 2**4."],
        "strong": ["plain"],
        "td": ["3", "9"],
        "pre": ['# no heading\n    print("**as is**")'],
    }
    expect(tab.locator(".side li").nth(1)).to_have_css("list-style-type", '"7. "')
    tab.check("#plain")
    assert tab.text_content(".side p") == MARKDOWN


def test_hostile_text_stays_text(show):
    blocks = f"# {HOSTILE}\n- {HOSTILE}\n\n|{HOSTILE}|\n|--|\n\n`{HOSTILE}`\n```\n{HOSTILE}\ud83d"
    tab = show([Entry(HOSTILE, HOSTILE, PAIR, HOSTILE, [HOSTILE, blocks], (), HOSTILE, HOSTILE)], HOSTILE)
    assert (tab.title(), current(tab), saved(tab, "id")) == (HOSTILE, HOSTILE, [HOSTILE])
    assert tab.text_content("#entry").count(HOSTILE) == 9
    assert (tab.locator("img, a").count(), tab.locator("script").count()) == (0, 2)
    # The policy is the second guard.
    tab.evaluate("document.body.append(node('script', {}, 'document.title = 1'))")
    assert tab.title() == HOSTILE
    assert "Content Security Policy" in tab.events.pop()


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_has_no_barriers_and_fits_the_screen(show, mixed, barriers, width):
    tab = show(mixed, width=width)
    a, b = (side.bounding_box() for side in tab.locator(".side").all())
    assert (a["y"] == b["y"]) == (width == 1280)
    for keys in ("", "a", "apr7"):
        tab.keyboard.type(keys)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        expect(tab.locator("#choices")).to_be_in_viewport(ratio=1)
        for scheme in ("light", "dark"):
            tab.emulate_media(color_scheme=scheme)
            assert barriers(tab) == {}
