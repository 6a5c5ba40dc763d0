"""A drawing comes out as Chromium paints it, or is flagged."""

import json
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

from benchproof.core.errors import UnreadableError
from benchproof.paths import PACKAGE
from benchproof.replies.reading import without_reasoning
from benchproof.svg import clean, worker
from benchproof.svg.find import find_svg
from support import drawings
from support.chromium import VISIBLE_SHARE, differing_share, opened, painter

SIZE = 200


def render(svg):
    return worker.render(svg, SIZE, worker.font_files())


@pytest.fixture(scope="module")
def is_as_painted():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with painter() as paint:
        yield lambda png, svg: differing_share(opened(png), paint(svg, opened(png).size)) <= VISIBLE_SHARE


@pytest.mark.slow
def test_css_is_drawn_as_a_browser_draws_it_and_a_right_picture_keeps_its_bytes(is_as_painted):
    corrected = 0
    for svg in drawings.RESOLVED:
        png, gaps = render(svg)
        assert (is_as_painted(png, svg), gaps) == (True, []), svg
        with patch.object(clean, "needs_resolving", return_value=False):
            unresolved, _ = render(svg)
        assert png == unresolved or not is_as_painted(unresolved, svg), svg
        corrected += png != unresolved
    assert corrected > len(drawings.RESOLVED) / 2


@pytest.mark.slow
@pytest.mark.parametrize(("svg", "gap"), drawings.FLAGGED, ids=lambda value: value[-90:-45])
def test_what_still_differs_is_flagged(is_as_painted, svg, gap):
    png, gaps = render(svg)
    assert (is_as_painted(png, svg), gaps) == (False, [gap])


@pytest.mark.slow
def test_the_shared_cases(is_as_painted, shared_data):
    cases = [*map(json.loads, (shared_data / "replies/cases.jsonl").read_text().splitlines())]
    cases = [(case["input"], case["expected"]) for case in cases if case["kind"] == "svg"]
    assert len(cases) >= 20
    for reply, expected in cases:
        if expected["status"] == "ok":
            png, gaps = render(find_svg(without_reasoning(reply)))
            assert (is_as_painted(png, expected["same_picture_as"]), gaps) == (True, []), reply
        else:
            with pytest.raises(UnreadableError) as raised:
                find_svg(without_reasoning(reply))
            assert raised.value.status == expected["status"]


@pytest.mark.parametrize(
    "svg",
    [
        drawings.styled("--v0:red;" + "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(60))),
        drawings.styled("fill:" + "calc(" * 5000),
        drawings.sheet("g{" * 5000),
    ],
    ids=["doubling", "nested values", "nested rules"],
)
def test_css_past_all_reason_is_flagged_and_the_rest_is_drawn(svg):
    assert render(svg)[1] == ["other_css"]


def test_a_drawing_with_no_css_loads_no_css_library():
    program = (
        "import sys; from benchproof.svg import worker; "
        f"worker.clean({drawings.box('')!r}, 99); sys.exit('tinycss2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=PACKAGE.parent).returncode == 0
