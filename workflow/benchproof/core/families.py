"""Which models come from one maker, as far as their names say."""

import re
from collections.abc import Mapping
from typing import Any

# The config's models and judges, by label.
Entries = Mapping[str, Mapping[str, Any]]
MAKERS = {
    "openai": r"(?:chat)?gpt(?![ _-]?(?:4all|4[ _-]x|j\b|neo))|o[134](?!\d)|(?:text-)?davinci",
    "anthropic": r"claude",
    "google": r"gemini|gemma|palm|bard",
    "meta": r"(?:meta-)?llama",
    "mistral": r"mistral|mixtral|ministral|magistral|codestral",
    "qwen": r"qwen|qwq",
    "deepseek": r"deepseek",
}
# Words that begin the names of unrelated models, and servers that host them.
GENERIC = (
    r"models?|judge|system|candidate|output|response|baseline|llm|the|our|open"
    r"|hf|vllm|ollama|local|mock(?:llm)?|openrouter|together"
)

# A judge may go by its file's name, which may be that of the models that it compared.
VERSUS = re.compile(r"(?i)[\W_](?:vs|versus)[\W_]+[a-z]")


def are_related(judge: str, model: str, entries: Entries) -> bool:
    """By the families that the user gave both, or else by what is known of each: family, id or name."""
    if VERSUS.search(judge) and judge not in entries:
        return False
    first, second = (entries.get(name, {"model": name}) for name in (judge, model))
    if first.get("family") and second.get("family"):
        return bool(first["family"].casefold() == second["family"].casefold())
    return family_of(first.get("family") or first["model"], is_judge=True) == family_of(
        second.get("family") or second["model"]
    )


def family_of(name: str, is_judge: bool = False) -> str:
    """A model that only mentions a maker is a fine-tune, not of its family. A judge may go by an alias."""
    # Ollama's "llama3:8b" has a colon too, so only the first, before any slash, ends a provider's name.
    *folders, plain = re.split(r"/|--", re.sub(r"^[^:/]*:(?=\D)", "", name.casefold()))
    words = [*folders[-1:], *re.findall(r"^[a-z]{3,}", plain)]
    return maker_of(plain, is_judge) or next(
        (word for word in words if word and not re.fullmatch(GENERIC, word)), plain
    )


def maker_of(name: str, anywhere: bool) -> str:
    """The maker whose line the name begins with, or mentions anywhere; if there is one."""
    start = "(?<![a-z0-9])" if anywhere else "^"
    found = (
        each for each, line in MAKERS.items() if re.search(rf"{start}(?:{line})(?![a-z])", name.casefold())
    )
    return next(found, "")
