"""Assemble a drawing with known defects from the files in resources/parts."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from xml.dom import minidom

from benchproof.paths import resource

PARTS = "parts"
STAND_INS = {"animals": "creature", "vehicles": "cart"}
# Rating points that each kind of defect is worth.
SEVERITY = {"detached": 2, "missing": 3, "floating": 2, "beside": 3}


class Part(NamedTuple):
    name: str
    colour: str
    loose_offset: str  # empty for a part that never comes off
    svg: str


class Defect(NamedTuple):
    kind: str
    owner: str = ""
    part: str = ""

    def __str__(self) -> str:
        if self.part:
            return f"{self.kind} {self.part} on the {self.owner}"
        return f"the rider is {'floating above' if self.kind == 'floating' else 'beside'} the vehicle"


class ControlTwin(NamedTuple):
    name: str
    prompt: str
    aspect: str
    defect: str
    clean: str
    flawed: str


@cache
def catalogue(folder: str) -> dict[str, list[Part]]:
    """The parts of every drawing in one folder, back to front."""
    return {
        path.stem: [
            Part(
                group.getAttribute("class"),
                group.getAttribute("stroke") or group.getAttribute("fill"),
                group.getAttribute("data-loose"),
                group.toxml(),
            )
            for group in minidom.parseString(path.read_bytes()).getElementsByTagName("g")
        ]
        for path in sorted((resource(PARTS) / folder).glob("*.svg"))
    }


def named_in(prompt: str, folder: str) -> str:
    """The animal or vehicle that a prompt asks for, or the stand-in where there are no parts for it."""
    known = catalogue(folder).keys() - {STAND_INS[folder]}
    return next((word for word in re.findall(r"\w+", prompt.lower()) if word in known), STAND_INS[folder])


def part_defects(folder: str, name: str) -> list[Defect]:
    """Everything that can go wrong with one animal or vehicle."""
    loose = [part.name for part in catalogue(folder)[name] if part.loose_offset]
    return [Defect(kind, name, part) for part in loose for kind in ("missing", "detached")]


def assemble(
    animal: str,
    vehicle: str,
    facing: str = "right",
    elements: Sequence[str] = (),
    defects: Sequence[Defect] = (),
    nudge: tuple[float, float] = (0, 0),
) -> str:
    def draw(folder: str, name: str) -> str:
        return "\n".join(
            _moved(part.svg, part.loose_offset)
            if Defect("detached", name, part.name) in defects
            else part.svg
            for part in catalogue(folder)[name]
            if Defect("missing", name, part.name) not in defects
        )

    scenery = "".join(draw("elements", name) for name in elements if name != "scarf")
    rider = draw("animals", animal) + (draw("elements", "scarf") if "scarf" in elements else "")
    ride = draw("vehicles", vehicle)
    if Defect("floating") in defects:
        rider = _moved(rider, "0 -92")
    if Defect("beside") in defects:
        rider, ride = _moved(rider, "-104 0"), _moved(ride, "60 0")
    mirror = " translate(400 0) scale(-1 1)" if facing == "left" else ""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-30 -50 460 460" '
        'stroke-linecap="round" stroke-linejoin="round">\n'
        f'<g transform="translate({nudge[0]:.2f} {nudge[1]:.2f}){mirror}">\n'
        f"{draw('.', 'backdrop')}\n{scenery}\n{ride}\n{rider}\n</g>\n</svg>"
    )


def _moved(svg: str, offset: str) -> str:
    return f'<g transform="translate({offset})">{svg}</g>'


def control_twins() -> list[ControlTwin]:
    """Pairs of drawings that differ in one planted defect, four for each rated aspect."""
    plan = [
        ("pelican", "bicycle", "subject", Defect("missing", "pelican", "beak")),
        ("flamingo", "skateboard", "subject", Defect("detached", "flamingo", "wing")),
        ("cat", "scooter", "subject", Defect("missing", "cat", "ears")),
        ("raccoon", "boat", "subject", Defect("detached", "raccoon", "tail")),
        ("otter", "bicycle", "object", Defect("missing", "bicycle", "front wheel")),
        ("pelican", "scooter", "object", Defect("detached", "scooter", "handlebar")),
        ("raccoon", "skateboard", "object", Defect("missing", "skateboard", "rear wheel")),
        ("cat", "boat", "object", Defect("detached", "boat", "sail")),
        ("cat", "bicycle", "action", Defect("floating")),
        ("otter", "skateboard", "action", Defect("floating")),
        ("flamingo", "scooter", "action", Defect("beside")),
        ("pelican", "boat", "action", Defect("beside")),
    ]
    return [
        ControlTwin(
            name=f"{animal}-{vehicle}",
            prompt=f"Generate an SVG of {'an' if animal == 'otter' else 'a'} {animal} "
            f"{'on' if vehicle == 'boat' else 'riding'} a {vehicle}",
            aspect=aspect,
            defect=str(defect),
            clean=assemble(animal, vehicle),
            flawed=assemble(animal, vehicle, defects=[defect]),
        )
        for animal, vehicle, aspect, defect in plan
    ]
