"""Which models come from one maker, as far as their names say."""

import re

MAKERS = {
    "openai": r"(?:chat)?gpt(?![ _-]?(?:4all|4[ _-]x|j\b|neo))|o[134](?!\d)|(?:text-)?davinci",
    "anthropic": r"claude",
    "google": r"gemini|gemma|palm|bard",
    "meta": r"(?:meta-)?llama",
    "mistral": r"mistral|mixtral|ministral|magistral|codestral",
    "qwen": r"qwen|qwq",
    "deepseek": r"deepseek",
}
# Words that begin the names of unrelated models.
GENERIC = {
    "model",
    "judge",
    "system",
    "candidate",
    "output",
    "response",
    "baseline",
    "llm",
    "the",
    "our",
    "open",
}


def family_of(name: str, is_judge: bool = False) -> str:
    """A model that only mentions a maker is a fine-tune, not of its family. A judge may go by an alias."""
    plain = re.split(r"[:/]|--", name.casefold().removesuffix(":free"))[-1]
    for maker, pattern in MAKERS.items():
        if re.search(rf"{'(?<![a-z0-9])' if is_judge else '^'}(?:{pattern})(?![a-z])", plain):
            return maker
    word = re.match(r"[a-z]{3,}", plain)
    return word[0] if word and word[0] not in GENERIC else plain
