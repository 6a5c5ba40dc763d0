"""A provider's key: where it comes from, and keeping it out of everything that is written."""

import os
import re
from functools import cache
from pathlib import Path

from benchproof.core.errors import StudyError
from benchproof.llm.calls import Provider

# Local servers take placeholders such as EMPTY, which an honest reply might hold.
SHORTEST_SECRET = 8
# A long stretch with no underscore, and with a digit or a small letter in it.
RANDOM_LOOKING = re.compile(r"(?=[A-Z]*[a-z\d])[A-Za-z\d]{16}")


def api_key(provider: Provider) -> str:
    if not (name := provider["api_key_env"]):
        return ""
    if not (key := _value(name)):
        raise StudyError(
            f"Calls to {provider['name']} need a key. Set {name} in the environment, "
            f"or put the line {name}=... in {Path('.env').absolute()}."
        )
    if not re.fullmatch(r"[!-~]+", key):
        raise StudyError(f"{name} holds a space or a character that no key has. Copy the key again.")
    return key


def is_variable(name: str) -> bool:
    """False for what is more likely a key, pasted where its variable's name belongs."""
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        return False
    is_mixed = len(name) >= 24 and all(re.search(kind, name) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return not (is_mixed or RANDOM_LOOKING.search(name)) or bool(_value(name))


def without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text


def _value(name: str) -> str:
    return (os.environ.get(name) or _dotenv().get(name) or "").strip()


@cache
def _dotenv() -> dict[str, str | None]:
    from dotenv import dotenv_values

    return dotenv_values(".env", encoding="utf-8-sig")
