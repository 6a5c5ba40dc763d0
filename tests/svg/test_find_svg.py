from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchproof.core.errors import UnreadableError
from benchproof.replies.reading import without_reasoning
from benchproof.svg.find import find_svg

FINAL = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4"/></svg>'
DRAFT = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="1" height="1"/></svg>'
NESTED = f'<svg viewBox="0 0 9 9"><g>{DRAFT}</g><path d="M0 0"/></svg>'
ICON = '<svg width="16" height="16"><path d="M4 2l10 6-10 6z"/></svg>'
SCENE = '<svg viewBox="0 0 400 300">' + '<circle class="sun" r="4"/>' * 3 + "</svg>"


@pytest.mark.parametrize(
    "reply",
    [
        f"<button><span>{ICON}</span></button>{{}}<button>{DRAFT} Replay</button>",
        f"{ICON}{{}}<footer>{ICON}</footer>",
        f"{{}}\nTo add a hat:\n```svg\n{DRAFT}\n```",
        f"{{}}\nIf you want a better sky:\n```svg\n{DRAFT[:-6]}\n```",
        f"{{}}\nWith a border:\n{DRAFT.replace('</svg>', '...</svg>')}",
        f"{SCENE.replace('</svg>', SCENE * 4 + '</svg>')}\nToo busy. A simpler one:\n{{}}",
    ],
)
def test_an_icon_or_a_snippet_is_not_the_drawing(reply):
    assert find_svg(reply.format(SCENE)) == SCENE


def test_a_drawing_may_be_as_small_as_an_icon():
    assert find_svg(f"<html><body>{ICON}</body></html>") == ICON


def test_a_drawing_keeps_the_styles_that_its_page_gives_it():
    assert ".sun{fill:gold}" in find_svg(f"<style>.sun{{fill:gold}}</style><body>{SCENE}")
    assert find_svg(f"<style>body{{margin:0}}</style><body>{SCENE}") == SCENE


@pytest.mark.parametrize(
    "reply",
    [
        "{}",
        "Here it is:\n```svg\n{}\n```\nEnjoy!",
        '```xml\n<?xml version="1.0"?>\n<!DOCTYPE svg PUBLIC "x" "y">\n{}\n```',
        "```html\n<html><body>{}</body></html>\n```",
        "```svg{}```",
        "Use `{}` as it is.",
        f"A draft:\n```svg\n{DRAFT}\n```\nBetter:\n```svg\n{{}}\n```",
        f"```svg\n{DRAFT[:-6]}\n```\nNo, again:\n```svg\n{{}}\n```",
        f"{DRAFT[:-6]}\nWait, let me start again.\n{{}}",
        f"<think>Perhaps {DRAFT} or <svg></think>{{}}",
        f"Perhaps {DRAFT[:-6]}</think>\n{{}}",
        "The `<svg>` element comes first.\n{}\nIt ends with `</svg>`.",
        "An <svg> tag holds it.\n{}\nChange the <svg> width to resize it.",
        '{}\nTo resize it:\n```\n<svg width="200">...</svg>\n```',
        "{}\nThe `<circle>` in the `<svg>` is the wheel.",
        "{}\nInside the <svg> element, a <circle> is the wheel.",
        "An <svg> is easy:\n{}\nEach <circle> is a wheel.",
    ],
)
@pytest.mark.parametrize("svg", [FINAL, NESTED, FINAL.replace("<circle", "<!-- </svg> --><circle")])
def test_the_final_drawing_is_found(reply, svg):
    assert find_svg(without_reasoning(reply.format(svg))) == svg


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("I cannot draw.", "no_svg"),
        (f"<think>{DRAFT}</think>Sorry.", "no_svg"),
        (f"<think>Maybe {DRAFT}", "no_svg"),
        (f"<button>{ICON} Play</button>", "no_svg"),
        (f"<h1>{ICON}</h1><canvas></canvas>", "no_svg"),
        ("<svg></svg>", "blank"),
        (FINAL[:-6], "cut_off"),
        (FINAL[:45], "cut_off"),
        (f"```svg\n{DRAFT}\n```\nBetter:\n```svg\n{FINAL[:-6]}", "cut_off"),
        (NESTED[:-6], "cut_off"),
        (f'<svg viewBox="0 0 9 9"><g>{DRAFT}</g>', "cut_off"),
        (f'```svg\n<svg viewBox="0 0 9 9"><g>{DRAFT}', "cut_off"),
        pytest.param(" " * 4_000_001, "too_large", id="huge"),
    ],
)
def test_a_reply_with_no_whole_drawing_names_the_cause(reply, status):
    with pytest.raises(UnreadableError) as raised:
        find_svg(without_reasoning(reply))
    assert raised.value.status == status


@given(
    st.lists(st.sampled_from(["<svg>", "</svg>", "<!--", "-->", "\n```\n", "`", '<rect x="1"/>', "a", FINAL]))
)
def test_whatever_is_found_is_a_closed_part_of_the_reply(pieces):
    with suppress(UnreadableError):
        found = find_svg(reply := "".join(pieces))
        assert found in reply
        assert found.startswith("<svg")
        assert found.endswith("</svg>")
