"""Simulated pairwise judges. They see only the prompt text, and value a response for keeping to the topic."""

import re
from math import tanh
from random import Random

from benchproof.core.errors import StudyError

# The head start that each judge gives the first response, on a 0 to 1 scale: its mean and standard deviation.
HEAD_START = {"fair": (0.0, 0.0), "biased": (0.7, 0.15), "wordy": (0.0, 0.0)}
# The most that a judge adds for length, and the gap in characters that earns three quarters of it.
TASTE_FOR_LENGTH, LONG_GAP = {"wordy": 2.0}, 20
SMALLEST_DIFFERENCE = 0.05


def reply(model_id: str, prompt: str, seed: int) -> str:
    if model_id not in HEAD_START:
        raise StudyError(f"simulated:{model_id} cannot judge pairs. Choose from: {', '.join(HEAD_START)}.")
    mark = re.findall(r"^Evaluation id: (\S+)$", prompt, re.MULTILINE)[0]
    _, question, first, second, _ = re.split(rf"^=== .* {mark} ===$", prompt, flags=re.MULTILINE)
    topic = _words(question)
    lead = (len(topic & _words(first)) - len(topic & _words(second))) / max(len(topic), 1)
    lead += Random(seed).gauss(*HEAD_START[model_id])
    lead += TASTE_FOR_LENGTH.get(model_id, 0) * tanh((len(first) - len(second)) / LONG_GAP)
    if abs(lead) < SMALLEST_DIFFERENCE:
        return "WINNER: TIE\nCONFIDENCE: low\nREASON: Both keep to the topic (simulated)."
    return f"WINNER: {'A' if lead > 0 else 'B'}\nCONFIDENCE: high\nREASON: It keeps to the topic (simulated)."


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
