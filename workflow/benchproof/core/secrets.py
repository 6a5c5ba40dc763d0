"""Credentials and home folders, which lie in other tools' logs and must reach no output."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, unquote

HIDDEN = "[hidden]"
HOLDERS = ("value", "data", "content", "default")  # as in `auth: {type: bearer, value: ...}`
SHORTEST = 8  # A shorter value, such as EMPTY or ollama, is as likely an ordinary word.

_CREDENTIAL = r"api.?key|access.?key|secret|passw(?:or)?d|passphrase|credential|authorization|bearer|cookie"
_SECRET_KEY = re.compile(
    rf"{_CREDENTIAL}|(?:key|token|pwd)$|(?<![a-z])(?:o?auth|pat|pass|dsn|jwt|sig|signature|session.?id)(?![a-z])"
)
# Such keys name a field, a variable or a piece of text.
_HARMLESS_KEY = re.compile(
    r"(?:answer|group|cache|sort|eos|bos|pad|unk|end|stop|think|prefix).?(?:key|token)$"
)
_ASSIGNED = re.compile(
    rf"""(?:(?:{_CREDENTIAL}|token|\bpwd)\w*["']?\s*[=:]|[?&]key=|--[\w-]*(?:key|token|secret|password)|\bbearer)"""
    r"""\s*["']?(?:(?:bearer|basic) )?([\w.~+/=-]+)""",
    re.IGNORECASE,
)
_URL = r"""\b[a-z][a-z\d+]{1,15}://[^\s"'<>,)]+"""
_KEY_SHAPES = (
    r"\b(?:(?:sk|xai|pplx|nvapi|glpat|xox[abp])-|(?:hf|gsk|gh[pousr]|r8|github_pat)_|AIza|AKIA)[\w-]{16,}"
    r"|\beyJ[\w-]{10,}\.[\w-]+\.[\w-]+"
)
# The names of accounts that belong to nobody stay, since tasks in a sandbox speak of them.
_NOBODY = r"(?!(?:user|username|ubuntu|runner|agent|sandbox)\b(?![.-]))"
_HOME = (
    rf"""\b[A-Za-z]:[\\/]+Users[\\/]+(?:[^\\/\n"]{{1,40}}(?=[\\/])|[\w.-]+)"""
    rf"|(?:/home\d?|/Users)/{_NOBODY}[\w.@-]*\w|__(?:home\d?|Users)__[^/]+?(?=__|/|$)"
)
_PRIVATE = re.compile(f"(?P<url>(?!file:){_URL})|(?P<key>{_KEY_SHAPES})|{_HOME}")
# What a text must hold for _PRIVATE to change it. Unlike that, polars can look for this.
SIGNS = rf"://|/home|Users|__home|{_KEY_SHAPES}"
_RANDOM = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16,}")


def is_secret(key: str) -> bool:
    """Whether a setting of this name holds a credential."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()
    return bool(_SECRET_KEY.search(words)) and not _HARMLESS_KEY.search(words)


def looks_random(text: str) -> bool:
    return bool(_RANDOM.search(text))


class Secrets:
    """Learns the credentials in a log's settings, and hides them wherever else they stand."""

    def __init__(self) -> None:
        self.known: dict[str, str] = {}  # each with what stands in its place
        if len(Path.home().parts) > 2:
            self.known[str(Path.home())] = "~"

    def learn(self, settings: object, of_an_item: bool = False) -> None:
        """An item's `key` is as likely its answer, so a plain word there is no credential."""
        for value in _credentials(settings, is_under_secret=False):
            if of_an_item and re.fullmatch(r"[^\W\d_][a-z]{0,14}|\d{1,9}", value):
                continue
            if len(value) >= SHORTEST or (len(value) > 4 and not value.isalpha()):
                self.known[value] = HIDDEN

    def text(self, text: str) -> str:
        """For a prompt, an answer or a sentence, which must otherwise stay as it is."""
        for secret in sorted((each for each in self.known if each in text), key=len, reverse=True):
            text = text.replace(secret, self.known[secret])
        return _PRIVATE.sub(_replacement, text)

    def name(self, name: str) -> str:
        """For a model or a setting, whose address needs neither its query nor its random parts."""
        self.learn(name)
        name = re.sub(rf"(?i)((?:{_CREDENTIAL}|\bpwd)=)[^\s;,&]+", rf"\1{HIDDEN}", name)
        return re.sub(_URL, lambda url: _RANDOM.sub(HIDDEN, re.split(r"[?#]", url[0])[0]), self.text(name))

    def cause(self, error: str) -> str:
        """For an error, which may quote a key that no setting holds."""
        return _RANDOM.sub(HIDDEN, self.name(error))


def _replacement(found: re.Match[str]) -> str:
    if not found["url"]:
        return HIDDEN if found["key"] else "~"
    url = re.sub(_KEY_SHAPES, HIDDEN, re.sub(r"(?<=://)[^/?#]*@", "", found[0]))
    url = url if url.startswith("http") else re.sub(_HOME, "/~", url)
    return re.sub(
        r"([\w.-]+)=[^&#]*", lambda pair: f"{pair[1]}={HIDDEN}" if is_secret(pair[1]) else pair[0], url
    )


def _credentials(value: object, is_under_secret: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            is_header = key in ("headers", "extra_headers", "default_headers") and isinstance(inner, dict)
            if is_header:
                yield from (each for each in inner.values() if isinstance(each, str) and looks_random(each))
            yield from _credentials(inner, is_secret(str(key)) or (is_under_secret and key in HOLDERS))
    elif isinstance(value, list):
        for inner in value:
            yield from _credentials(inner, is_under_secret)
    elif isinstance(value, str):
        if is_under_secret and len(words := value.split()) <= 2:
            yield from words[-1:]  # less a scheme, such as Bearer
        yield from (found for found in _ASSIGNED.findall(value) if not found.isalpha() or len(found) > 15)
        for url in re.findall(_URL, value):
            yield from map(unquote, re.findall(r"://(?:[^/?#:]*:)?([^/?#]*)@", url))
            yield from (each for key, each in parse_qsl(url.partition("?")[2]) if is_secret(key))
