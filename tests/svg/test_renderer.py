import base64
from io import BytesIO

import pytest
from PIL import Image

from benchproof.core.errors import UnreadableError
from benchproof.core.records import digest
from benchproof.svg.renderer import Renderer, earlier_picture, render_path

DOT = '<circle cx="20" cy="20" r="10" fill="blue"/>'
SQUARE = '<rect width="99" height="99"'
RED = (255, 0, 0)


def svg(body, attributes='viewBox="0 0 100 100"'):
    return f"<svg {attributes}>{body}</svg>"


def pixels(picture):
    return Image.open(BytesIO(picture.png)).convert("RGB")


@pytest.fixture
def renderer(tmp_path):
    with Renderer(tmp_path / "store", timeout_s=1.5) as running:
        yield running


def failure(renderer, text):
    with pytest.raises(UnreadableError) as raised:
        renderer.render(text, 800)
    return raised.value.status


@pytest.mark.parametrize(
    "text",
    [
        svg(DOT, 'width="100mm" height="50mm"'),
        svg('<text x="5" y="50" font-family="Comic Sans MS">Hi</text>'),
        svg('<text x="5" y="50" font-family="monospace" font-weight="bold">Hi</text>'),
        svg(f'<defs><g id="a">{DOT}</g></defs><use xlink:href="#a" inkscape:label="x"/>'),
        svg(DOT, 'xmlns="https://www.w3.org/2000/svg" viewBox="0 0 100 100"'),
    ],
)
def test_an_svg_as_models_write_it_is_drawn_on_white(renderer, text):
    picture = pixels(renderer.render(text, 800))
    assert max(picture.size) == 800
    assert picture.getpixel((picture.width - 1, 0)) == (255, 255, 255)
    assert picture.getextrema()[0][0] < 50


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "status"),
    [
        (svg("<g>"), "malformed"),
        (svg('<rect x="1" x="2"/>'), "malformed"),
        (svg('<rect width="100" height="100" fill="teal"/>'), "blank"),
        (svg('<circle cx="900" cy="900" r="1"/>'), "blank"),
        (svg("<g>" * 300 + DOT + "</g>" * 300), "too_large"),
        (
            svg(f'<pattern id="p" width="900" height="900">{DOT}</pattern>{SQUARE} fill="url(#p)"/>'),
            "render_failed",
        ),
        (
            svg(f'<filter id="f"><feMorphology radius="90"/></filter>{SQUARE} filter="url(#f)"/>'),
            "render_timeout",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_svg_is_a_named_failure_and_the_next_still_renders(renderer, text, status):
    assert failure(renderer, text) == status
    assert renderer.render(svg(DOT), 800).png


@pytest.mark.slow
@pytest.mark.parametrize(
    "element",
    [
        '<image href="{}" width="100" height="100"/>',
        '<image xlink:href="{}" width="100" height="100"/>',
        '<filter id="f"><feImage href="{}"/></filter><rect width="100" height="100" filter="url(#f)"/>',
    ],
)
def test_a_local_file_never_reaches_the_picture(renderer, tmp_path, element):
    Image.new("RGB", (9, 9), RED).save(private := tmp_path / "private.png")
    embedded = "data:image/png;base64," + base64.b64encode(private.read_bytes()).decode()
    assert pixels(renderer.render(svg(element.format(embedded) + DOT), 800)).getpixel((400, 400)) == RED
    linked = renderer.render(svg(element.format(private) + DOT), 800)
    assert pixels(linked).getpixel((400, 400)) != RED
    assert linked.gaps == ["external_image"]


def test_what_resvg_draws_wrongly_is_recorded(renderer):
    text = svg(DOT + '<text>🚲<set attributeName="x" to="9"/></text>')
    assert renderer.render(text, 256).gaps == ["animation", "emoji_or_cjk_text"]


def test_a_picture_from_before_css_was_resolved_is_kept_offline_and_corrected_otherwise(renderer, tmp_path):
    plain, styled = svg(DOT), svg("<style>:root circle{fill:red}</style>" + DOT)
    store, before = tmp_path / "store", renderer.render(plain, 100).png
    (kept := store / render_path(digest([styled, 100]))).parent.mkdir(exist_ok=True)
    kept.write_bytes((store / render_path(digest([plain, 100]))).read_bytes())

    with Renderer(store, offline=True) as offline:
        assert offline.render(styled, 100).png == before
        corrected = renderer.render(styled, 100)
        assert pixels(corrected).getpixel((20, 20)) == RED
        assert (earlier_picture(store, corrected.png), earlier_picture(store, before)) == (before, None)
        assert offline.render(styled, 100) == corrected


def test_a_render_is_kept_and_a_damaged_one_is_made_again(renderer, tmp_path):
    first = renderer.render(svg(DOT), 256)
    (kept,) = tmp_path.glob("store/renders/*/*")
    file = kept.stat().st_ino
    assert (renderer.render(svg(DOT), 256), kept.stat().st_ino) == (first, file)
    kept.write_bytes(kept.read_bytes()[:-9])
    assert renderer.render(svg(DOT), 256) == first
