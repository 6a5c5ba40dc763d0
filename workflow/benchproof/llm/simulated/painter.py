"""A simulated model that draws. The one called `tuned` has memorised the pelican on a bicycle."""

from itertools import product
from random import Random

from benchproof.llm.simulated.scenes import SEVERITY, Defect, assemble, catalogue, named_in, part_defects

PLANTED = ("tuned", "pelican", "bicycle")
MEMORISED_ELEMENTS = ("cloud", "scarf", "sun")
# Rating points that a typical drawing loses over its three aspects.
TYPICAL_LOSS = 5.6
FAILURE_RATE = 0.04


def paint(model_id: str, prompt: str, seed: int) -> str:
    """A chat reply that holds a drawing, or now and then a refusal or a drawing that breaks off."""
    random = Random(seed)
    animal, vehicle = named_in(prompt, "animals"), named_in(prompt, "vehicles")
    nudge = (random.uniform(-6, 6), random.uniform(-6, 6))
    if (model_id, animal, vehicle) == PLANTED:
        svg = assemble(animal, vehicle, "right", MEMORISED_ELEMENTS, nudge=nudge)
    else:
        skill = _trait(0.5, model_id) + _trait(0.25, model_id, prompt)
        difficulty = _trait(0.4, animal) + _trait(0.4, vehicle) + _trait(0.2, prompt)
        defects = _defects_worth(
            random.gauss(TYPICAL_LOSS + difficulty - skill, 0.5), animal, vehicle, random
        )
        facing = "right" if random.random() < 0.6 else "left"
        elements = [name for name in catalogue("elements") if random.random() < 0.35]
        svg = assemble(animal, vehicle, facing, elements, defects, nudge)

    opening = random.choice(["Here is the drawing.", "Sure! I kept it to a simple side view."])
    if random.random() < FAILURE_RATE:
        cut_off = f"{opening}\n\n```svg\n{svg[: len(svg) // 2]}"
        return random.choice([cut_off, "I can't draw pictures, but I could describe the scene."])
    return f"{opening}\n\n```svg\n{svg}\n```\n\nSave it to a file and open it in a browser."


def _trait(deviation: float, *names: str) -> float:
    """A number within ±deviation that is the same for these names on every call."""
    return Random("/".join(names)).uniform(-deviation, deviation)


def _defects_worth(loss: float, animal: str, vehicle: str, random: Random) -> list[Defect]:
    """At most one defect per aspect, together as near to `loss` as can be.

    Independent defects would make scores too noisy for a study this small to find the plant.
    """
    choices = product(
        [None, *part_defects("animals", animal)],
        [None, *part_defects("vehicles", vehicle)],
        [None, Defect("floating"), Defect("beside")],
    )
    candidates = [[defect for defect in choice if defect] for choice in choices]
    random.shuffle(candidates)
    return min(candidates, key=lambda defects: abs(sum(SEVERITY[defect.kind] for defect in defects) - loss))
