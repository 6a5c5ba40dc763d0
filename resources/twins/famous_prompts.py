"""Famous prompts, their twins and control families, from templates whose answers are computed.

    python famous_prompts.py > famous_prompts.csv

For a prompt of your own, copy this file, write a function that returns the prompt and its answer, and add
it to TEMPLATES. A twin needs the same skill and sets the same trap as the famous prompt.
"""

import csv
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

TWINS, CONTROL_FAMILIES, TWINS_OF_A_CONTROL = 39, 19, 3
ENDING = "\n\nEnd your reply with a line that reads 'Answer: ' and then the number alone."


class Template(NamedTuple):
    write: Callable[..., tuple[str, object]]  # gives a prompt and its answer
    famous: tuple[Any, ...]  # the arguments that give the famous prompt
    others: Sequence[tuple[Any, ...]]  # those that twins and controls are drawn from


def count_letter(letter: str, word: str) -> tuple[str, int]:
    return f"How many {letter}'s are in the word {word}?", word.count(letter)


def larger_decimal(whole: int, hundredths: int, tenths: int) -> tuple[str, str]:
    longer, shorter = f"{whole}.{hundredths}", f"{whole}.{tenths}"
    return f"{longer} and {shorter}: which is bigger?", max(longer, shorter, key=float)


def two_prices(things: str, total: int, difference: int) -> tuple[str, int]:
    """The prices are in cents."""
    dear, cheap = things.split()
    return (
        f"A {dear} and a {cheap} cost ${total / 100:.2f} in total. The {dear} costs ${difference / 100:.2f} "
        f"more than the {cheap}. How many cents does the {cheap} cost?"
    ), (total - difference) // 2


# As in strawberry, one letter is doubled and also stands alone.
WORDS = """
    acceptance accuracy addendum aggregate agreement announcement apprenticeship appropriate assembles
    assertions assignments assistant associates assumptions assurances attachment attempted attendant
    attention attentive attestation attitude attraction attribute babbling beginning bloodhound bookstore
    borrower bubblegum businesses cannonball cheerleader cheesecake classifies classrooms collateral
    commandment commitment connection cooperation coordinator corrector corridor corroborate corrupter
    deepened discussion dissolves eccentric employee engineer evergreen expressions flotilla fluffiest
    footnote freelance giggling greenhouse illogical immemorial impressions innocent innovation interrupter
    interviewee irregular irrigator landfill lawfully literally logically mammogram messages mirrored
    missionaries moonstone narrator necessities needlework nineteen notebook obsession occurrence offshoot
    outdoors overcooked overlook parallel passengers passwords peppermint permissions pineapple planning
    processes professors puppeteer referral saddened scanning scissors seamless selfishness senseless
    seriousness sessions seventeen sharpness shredded sickness skillful sleepless sleepover smoothness
    softness spanning speedometer statuette steadiness stillness stressful stunning stuttering submission
    succession successor succinct suppression surpassed surrender sweetener sweetness syllable tattered
    tattooed teenager teetered territory thinning throttle trotting twittering typesetting usefulness
    velveteen wheelbase woodwork
"""
PAIRS = (
    "pen cap", "kite string", "lamp bulb", "lock key", "cup saucer", "racket shuttle", "shirt button",
    "bottle cork", "drum stick", "notebook pencil", "card stamp", "candle match",
)  # fmt: skip

TEMPLATES = {
    "strawberry": Template(
        count_letter,
        famous=("r", "strawberry"),
        others=[
            (c, word)
            for word in WORDS.split()
            for c in sorted(set(word))
            if c * 2 in word and word.count(c) > 2
        ],
    ),
    "9.11 or 9.9": Template(
        larger_decimal,
        famous=(9, 11, 9),
        others=list(product([2, 3, 4, 5, 6, 7, 8], [12, 13, 14, 15, 16, 17], [5, 6, 7, 8])),
    ),
    "bat and ball": Template(
        two_prices,
        famous=("bat ball", 110, 100),
        others=[
            (things, dollars * 100 + cents, dollars * 100)
            for things, dollars, cents in product(PAIRS, range(2, 10), range(20, 100, 10))
        ],
    ),
}


def rows(name: str, template: Template) -> Iterator[list[object]]:
    """A control family stands in for the famous one: a seed that nobody quotes, and twins of that seed."""
    sizes = {name: TWINS} | {f"{name}, control {n + 1}": TWINS_OF_A_CONTROL for n in range(CONTROL_FAMILIES)}
    needed = sum(sizes.values()) + CONTROL_FAMILIES
    others = [each for each in dict.fromkeys(template.others) if each != template.famous]
    if len(others) < needed:
        sys.exit(f"{name} needs {needed} different `others`, and has {len(others)}.")
    drawn = iter([template.famous, *random.Random(name).sample(others, needed)])
    for family, twins in sizes.items():
        for number in range(twins + 1):
            prompt, answer = template.write(*next(drawn))
            is_famous = family == name and not number
            item = f"twin {number}" if number else "famous" if is_famous else "seed"
            yield [
                family,
                item,
                str(is_famous).lower(),
                name if item == "seed" else "",
                prompt + ENDING,
                answer,
            ]


if __name__ == "__main__":
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["family", "item", "famous", "control_for", "prompt", "target"])
    for name, template in TEMPLATES.items():
        table.writerows(rows(name, template))
