"""Text from users and models, made safe to keep, compare and show."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize
from urllib.parse import urlsplit


def whole_characters(text: str) -> str:
    """JSON can spell half of an emoji, which no file can hold. Halves are joined, or else replaced."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """On one line, and unable to steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(text: str, most: int = 3000) -> str:
    """The end stays, since that is where the answer is."""
    return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"


def folded(name: str) -> str:
    """What names share when they differ only in letter case, spacing or encoding."""
    return " ".join(normalize("NFKC", name).casefold().split())


def one_spelling(names: Sequence[str], preferred: Iterable[str] = ()) -> list[str]:
    """The names, with those that fold alike all spelt as preferred, or else as most of them are."""
    counts = Counter(names)
    spellings: dict[str, str] = {}
    for name in [*preferred, *(name for name, _ in counts.most_common())]:
        spellings.setdefault(folded(name), name)
    chosen = {name: spellings[folded(name)] for name in counts}
    return [chosen[name] for name in names]


def fill(template: str, values: Mapping[str, str]) -> str:
    """Replace each {name} in one pass. Other braces, and braces inside the values, stay as they are."""
    return re.sub(r"\{([^{}]*)\}", lambda match: values.get(match[1], match[0]), template)


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def public_address(url: str) -> str:
    """Without the password and the query, either of which may be a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
