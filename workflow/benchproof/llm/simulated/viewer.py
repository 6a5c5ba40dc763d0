"""A simulated judge and extractor. They see only pixels, and know each part by its colour."""

from io import BytesIO
from random import Random
from typing import NamedTuple

from PIL import Image, ImageChops, ImageColor, ImageFilter

from benchproof.llm.simulated.scenes import SEVERITY, Defect, catalogue, named_in

# Pictures are read at SIZE x SIZE; the two lengths below are in those pixels.
SIZE = 200
SMALLEST_PART = 4
TOUCHING_DISTANCE = 3
# Each judge's bias and standard deviation, in rating points.
TEMPERAMENTS = {"steady": (0.0, 0.25), "lenient": (0.35, 0.4)}
OTHER_TEMPERAMENT = (0.0, 0.35)

Masks = dict[str, Image.Image]


class Scene(NamedTuple):
    subject: str
    object: str
    facing: str
    elements: list[str]


def describe(png: bytes) -> Scene:
    """Name what a picture shows, without knowing its prompt."""
    seen = _look(png)
    subject, vehicle = (
        next((name for name in catalogue(folder) if _core(folder, name) in seen[name]), "none")
        for folder in ("animals", "vehicles")
    )
    rider, facing = seen.get(subject, {}), "ambiguous"
    if "eye" in rider:
        facing = "right" if _middle(rider["eye"]) > _middle(rider["body"]) else "left"
    return Scene(subject, vehicle, facing, [name for name in catalogue("elements") if seen[name]])


def rate(model_id: str, prompt: str, png: bytes, seed: int) -> list[tuple[list[str], int]]:
    """The defects and a rating from 1 to 5 for the subject, the object and the action."""
    seen, random = _look(png), Random(seed)
    animal, vehicle = named_in(prompt, "animals"), named_in(prompt, "vehicles")
    bias, noise = TEMPERAMENTS.get(model_id, OTHER_TEMPERAMENT)

    def verdict(defects: list[Defect] | None, absent: str) -> tuple[list[str], int]:
        if defects is None:
            return [absent], 1
        rating = random.gauss(5 + bias - sum(SEVERITY[defect.kind] for defect in defects), noise)
        return [str(defect) for defect in defects], min(5, max(1, round(rating)))

    legs, support = seen[animal].get("legs"), seen[vehicle].get(_core("vehicles", vehicle))
    return [
        verdict(_part_defects("animals", animal, seen[animal]), "the animal is not there"),
        verdict(_part_defects("vehicles", vehicle, seen[vehicle]), "the vehicle is not there"),
        verdict(_pose_defects(legs, support) if legs and support else None, "the action is not shown"),
    ]


def _look(png: bytes) -> dict[str, Masks]:
    """For every animal, vehicle and element, where each of its visible parts lies."""
    picture = Image.open(BytesIO(png)).resize((SIZE, SIZE), Image.Resampling.NEAREST).convert("RGB")
    counts = {colour: count for count, colour in picture.getcolors(SIZE * SIZE) or []}

    def mask(colour: tuple[int, ...]) -> Image.Image:
        difference = ImageChops.difference(picture, Image.new("RGB", picture.size, colour))
        # These weights turn the least difference in any channel into white.
        return ImageChops.invert(difference.convert("L", (255, 255, 255, 0)))

    return {
        name: {
            part.name: mask(colour)
            for part in parts
            if part.colour and counts.get(colour := ImageColor.getrgb(part.colour), 0) >= SMALLEST_PART
        }
        for folder in ("animals", "vehicles", "elements")
        for name, parts in catalogue(folder).items()
    }


def _core(folder: str, name: str) -> str:
    """The part that the others are fixed to."""
    return "body" if folder == "animals" else catalogue(folder)[name][-1].name


def _part_defects(folder: str, name: str, masks: Masks) -> list[Defect] | None:
    core = masks.get(_core(folder, name))
    if core is None:
        return None
    return [
        Defect("detached" if part.name in masks else "missing", name, part.name)
        for part in catalogue(folder)[name]
        if part.loose_offset and not (part.name in masks and _touch(masks[part.name], core))
    ]


def _pose_defects(legs: Image.Image, support: Image.Image) -> list[Defect]:
    if abs(_middle(legs) - _middle(support)) > SIZE / 5:
        return [Defect("beside")]
    return [] if _touch(legs, support) else [Defect("floating")]


def _touch(first: Image.Image, second: Image.Image) -> bool:
    grown = first.filter(ImageFilter.BoxBlur(TOUCHING_DISTANCE))
    return ImageChops.darker(grown, second).getbbox() is not None


def _middle(mask: Image.Image) -> float:
    left, _, right, _ = mask.getbbox() or (0, 0, 0, 0)
    return (left + right) / 2
