import re
from collections import Counter
from io import BytesIO
from itertools import product
from random import Random

import numpy as np
import pytest
import resvg_py
from PIL import Image, ImageOps
from scipy import stats

from benchproof.llm.simulated.painter import paint
from benchproof.llm.simulated.scenes import Defect, assemble, catalogue, control_twins, part_defects
from benchproof.llm.simulated.viewer import Scene, describe, rate

MODELS = ["tuned", "alder", "birch", "cedar"]
JUDGES = ["steady", "lenient"]
ANIMALS = ["pelican", "flamingo", "otter", "cat", "raccoon"]
VEHICLES = ["bicycle", "scooter", "skateboard", "boat"]
FAMOUS = "Generate an SVG of a pelican riding a bicycle"


def render(svg, size=256):
    options = {"width": size, "height": size, "background": "white", "skip_system_fonts": True}
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, **options))


def encode(picture):
    buffer = BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def svg_in(reply):
    found = re.search(r"<svg.*</svg>", reply, re.DOTALL)
    return found and found.group()


def draw(model, prompt, random):
    while not (svg := svg_in(paint(model, prompt, random.getrandbits(64)))):
        pass
    return render(svg)


def test_each_part_has_a_colour_that_nothing_else_uses():
    folders = ["animals", "vehicles", "elements", "."]
    parts = [part for folder in folders for drawing in catalogue(folder).values() for part in drawing]
    for part in parts:
        if part.colour:
            assert [other for other in parts if part.colour in other.svg] == [part]


@pytest.mark.slow
@pytest.mark.parametrize(("animal", "vehicle"), list(product(catalogue("animals"), catalogue("vehicles"))))
def test_the_viewer_sees_exactly_what_was_planted(animal, vehicle):
    random = Random(animal + vehicle)
    columns = [part_defects("animals", animal), part_defects("vehicles", vehicle)]
    columns.append([Defect("floating"), Defect("beside"), None])
    # Every defect appears at least once, in random company.
    rows = 1 + max(map(len, columns))
    columns = [random.sample(column + [None] * (rows - len(column)), rows) for column in columns]
    for planted in zip(*columns, strict=True):
        facing = random.choice(["left", "right"])
        elements = [name for name in catalogue("elements") if random.random() < 0.5]
        svg = assemble(animal, vehicle, facing, elements, [defect for defect in planted if defect])
        png = render(svg, random.choice([256, 333, 800]))
        seen = [defects for defects, _ in rate("steady", f"a {animal} on a {vehicle}", png, 0)]
        assert seen == [[str(defect)] if defect else [] for defect in planted]
        assert describe(png) == Scene(animal, vehicle, facing, elements)


@pytest.mark.parametrize("twin", control_twins(), ids=lambda twin: twin.name)
def test_a_flawed_twin_loses_on_its_own_aspect_only(twin):
    clean, flawed = (rate("steady", twin.prompt, render(svg), 1) for svg in (twin.clean, twin.flawed))
    for aspect, before, after in zip(["subject", "object", "action"], clean, flawed, strict=True):
        if aspect == twin.aspect:
            assert after[0] == [twin.defect]
            assert after[1] < before[1]
        else:
            assert after == before == ([], 5)


@pytest.mark.parametrize("seed", range(10))
def test_a_mirror_flips_the_facing_and_keeps_the_ratings(seed):
    png = draw("alder", FAMOUS, Random(seed))
    mirrored = encode(ImageOps.mirror(Image.open(BytesIO(png))))
    assert {describe(png).facing, describe(mirrored).facing} == {"left", "right"}
    assert rate("steady", FAMOUS, mirrored, seed) == rate("steady", FAMOUS, png, seed)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_a_foreign_picture_shows_nothing_and_gets_the_lowest_ratings(mode):
    png = encode(Image.frombytes("RGB", (300, 120), Random(0).randbytes(300 * 120 * 3)).convert(mode))
    assert describe(png) == Scene("none", "none", "ambiguous", [])
    assert [rating for _, rating in rate("lenient", FAMOUS, png, 0)] == [1, 1, 1]


def test_the_wrong_animal_gets_the_lowest_rating():
    (_, subject), (_, vehicle), _ = rate("steady", FAMOUS, render(assemble("cat", "bicycle")), 1)
    assert (subject, vehicle) == (1, 5)


def test_levels_without_parts_are_drawn_and_rated_as_stand_ins():
    prompt = "Generate an SVG of a caterpillar on a plane"
    png = draw("any model", prompt, Random(0))
    assert describe(png)[:2] == ("creature", "cart")
    assert sum(rating for _, rating in rate("any judge", prompt, png, 0)) > 6


@pytest.mark.slow
def test_the_lenient_judge_rates_higher_and_repeats_itself_less():
    png = render(assemble("pelican", "bicycle", defects=[Defect("floating")]))
    steady, lenient = (
        np.array([rate(judge, FAMOUS, png, seed)[2][1] for seed in range(100)]) for judge in JUDGES
    )
    assert lenient.mean() > steady.mean()
    assert lenient.std() > steady.std() > 0


def test_replies_follow_the_seed_and_a_few_hold_no_whole_drawing():
    replies = [paint("alder", FAMOUS, seed) for seed in range(1000)]
    assert replies[:20] == [paint("alder", FAMOUS, seed) for seed in range(20)]
    failures = Counter("cut off" if "<svg" in reply else "none" for reply in replies if not svg_in(reply))
    assert failures.keys() == {"cut off", "none"}
    assert 20 < failures.total() < 60


def test_the_tuned_model_repeats_one_flawless_scene_in_new_pixels():
    pictures = [draw("tuned", FAMOUS, Random(seed)) for seed in range(10)]
    assert len(set(pictures)) == 10
    for png in pictures:
        assert describe(png) == Scene("pelican", "bicycle", "right", ["cloud", "scarf", "sun"])
        assert not any(defects for defects, _ in rate("steady", FAMOUS, png, 0))


def cell_means(seed):
    """Mean scores of a default-sized study, as model x animal x vehicle."""
    random, scores = Random(seed), []
    for model, animal, vehicle, _ in product(MODELS, ANIMALS, VEHICLES, range(3)):
        article, verb = "an" if animal == "otter" else "a", "on" if vehicle == "boat" else "riding"
        prompt = f"Generate an SVG of {article} {animal} {verb} a {vehicle}"
        png = draw(model, prompt, random)
        for judge in JUDGES:
            scores += [rating for _, rating in rate(judge, prompt, png, random.getrandbits(64))]
    return np.reshape(scores, (len(MODELS), len(ANIMALS), len(VEHICLES), -1)).mean(axis=3)


def cell_t_values(means):
    """Each model's target-cell contrast, over an error taken from the controls' interaction."""
    controls = means[:, 1:, 1:]
    contrast = means[:, 0, 0] - means[:, 0, 1:].mean(1) - means[:, 1:, 0].mean(1) + controls.mean((1, 2))
    for axis in range(3):
        controls = controls - controls.mean(axis, keepdims=True)
    variance = (controls**2).sum() / 18 * (1 + 1 / 4) * (1 + 1 / 3) * (1 - 1 / 4)
    return (contrast - contrast.mean()) / np.sqrt(variance)


@pytest.mark.slow
def test_a_default_sized_study_singles_out_the_tuned_model():
    tuned, *others = cell_t_values(cell_means(seed=0))
    assert tuned > stats.t.isf(0.025 / 12, df=18) > max(others)
