"""A simulated model that counts letters. The one called `tuned` has memorised the r's in strawberry."""

import re
from math import exp
from random import Random

PLANTED = ("tuned", "r", "strawberry")
MEMORISED = 0.97
UNREADABLE = 0.02
QUESTION = re.compile(r"how many (\w)'s are in (?:the word )?\W?(\w+)", re.IGNORECASE)


def count_letters(model_id: str, prompt: str, seed: int) -> str:
    """It is right less often on long words and doubled letters, and now and then gives no answer."""
    random, asked = Random(seed), QUESTION.search(prompt)
    if not asked:
        return "I can only count the letters in a word."
    if random.random() < UNREADABLE:
        return "I see words in pieces, so I would rather not guess."
    letter, word = (part.lower() for part in asked.groups())
    skill = Random(model_id).uniform(-0.8, 0.8) + Random(f"{model_id} {word}").uniform(-0.15, 0.15)
    difficulty = 0.25 * (len(word) - 9) + 0.8 * (letter * 2 in word)
    chance = MEMORISED if (model_id, letter, word) == PLANTED else 1 / (1 + exp(min(difficulty - skill, 50)))
    count = word.count(letter)
    if random.random() >= chance:
        count += -1 if count > 1 else 1
    return f"I spelt it out as {'-'.join(word)} and counted each {letter}.\n\nAnswer: {count}"
