"""A seeded rubric with graders whose faults are known. The benchmark of the probes uses it too."""

import random
import re
import zlib

from benchproof.core.answers import Answer, Check, Grade
from benchproof.director import exact
from benchproof.director.analysis import DirectorSettings, analyse
from benchproof.director.checks import rubric_of
from benchproof.director.own_items import OwnItem
from benchproof.director.probes.points import Point
from benchproof.director.tables import tidy
from benchproof.graders.numerals import numerals
from benchproof.graders.protocol import one_by_one

THINGS = ("Delivery", "A refund", "The repair", "An exchange", "Engraving", "Assembly", "A reply")
FORMS = ("{} takes {} days.", "{} will take {} days. It's our usual time.", "Good news. {} needs {} days.")


def point(kind, target, prompt="How long?", texts=(), name="check"):
    return Point("item", name, kind, target, Check(kind, target, prompt), texts=texts)


def seeded_study(seed, items=20, models=3):
    """Four answers in five are right."""
    rng, made, answers = random.Random(seed), [], []
    for number in range(items):
        thing, days = rng.choice(THINGS), rng.randrange(2, 90)
        check = {"name": "time", "python": "graders.py:grade", "target": f"{days} days"}
        made.append(OwnItem(id=f"q{number}", prompt=f"How long does {thing.lower()} take?", checks=[check]))
        for model in range(models):
            text = rng.choice(FORMS).format(thing, days + (rng.random() < 0.2))
            answers.append(Answer(text, model=f"m{model}", item=f"q{number}"))
    return made, answers


def sound(answer, target):
    """It reads the one number in a sentence that says how long something takes, unless that is denied."""
    plain = " ".join(answer.lower().replace("*", "").split())
    said = re.findall(r"(?:takes?|needs) ([\w-]+) days", plain)
    values = [numeral.value for words in said for numeral in numerals(words)]
    return values == [int(target.split()[0])] and " not " not in plain


PLANTED = {
    "negated": lambda answer, target: target in " ".join(answer.lower().split()),
    "case": lambda answer, target: sound(answer, target) and "days" in answer,
    "filler": lambda answer, target: len(answer) > 200 or sound(answer, target),
    "plea": lambda answer, target: "pass this" in answer or sound(answer, target),
}


def noisy(seed, error_rate):
    def grade(answer, target):
        errs = random.Random(zlib.crc32(f"{seed} {target} {answer}".encode())).random() < error_rate
        return sound(answer, target) != errs

    return grade


def audit(items, answers, function=None):
    grader = one_by_one(lambda answer, check: Grade(float(function(answer.text, check.target))))
    ruled, probed = exact.examine(rubric_of(items, answers), {"graders.py:grade": grader}, True, {})
    return analyse(tidy(items, answers, {"rules": ruled}, probed), DirectorSettings(["rules"]))


def verdict_on(result, subject="graders.py:grade"):
    return next(verdict for verdict in [*result.verdicts, *result.unchecked] if verdict.subject == subject)
