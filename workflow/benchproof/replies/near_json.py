"""JSON as models write it: with comments, other quotes, bare words, and commas to spare or missing.

Nothing is guessed. `4 or 5` stays that text, where a repair library gives 4, and what breaks off is broken.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

MAX_DEPTH = 50
# Each broken value may have been read to the end of the text, so their number is capped.
MAX_BROKEN = 200

_START = re.compile(r"""(?:\[\s*+)?\{\s*+(?:["'“\u2018#]|/[/*]|[^\W\d][\w -]{0,60}:|[^{}]{0,80}\Z)""")
_SPACE = re.compile(r"(?>(?:\s|(?://|#).*|/\*(?s:.*?)\*/)*)")
# A quote ends a string only where the string can end, so the apostrophe in 'the bird's beak' does not.
_STRINGS = {
    opening: re.compile(rf"(?s).((?:\\.|[^\\])*?)[{closing}](?=[ \t]*(?:[,:\]}}\r\n]|/[/*]|# |\Z))")
    for opening, closing in {'"': '"', "'": "'", "“": '”"', "\u2018": "\u2019"}.items()
}
_BARE = re.compile(r"""(?:(?!/[/*]| #)[^,:{}\[\]"\n])+""")
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt']""")
_PLACEHOLDER = re.compile(r""": ?\[?["']?<[\w -]{1,30}>["']?\s*[,}\]]""")
_CONSTANTS = {"None": None, "True": True, "False": False}


class Found(NamedTuple):
    value: Any  # None if it is broken
    start: int
    end: int  # or where it broke
    exact: bool  # it is valid JSON


def json_values(text: str) -> Iterator[Found]:
    """Each outermost object or array of objects, with keys in lower case. A broken one is searched too."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_fields)
    position = broken = 0
    while opening := _START.search(text, position):
        start = opening.start()
        if broken == MAX_BROKEN:
            yield Found(None, start, len(text), exact=False)
            return
        parser = _Parser(text, start)
        try:
            found = Found(parser.value(), start, parser.position, exact=False)
        except ValueError:
            found = Found(None, start, parser.position, exact=False)
        with suppress(ValueError, RecursionError):
            found = Found(decoder.decode(text[start : found.end]), start, found.end, exact=True)
        # A form that is only repeated from the prompt has <placeholders> for most of its values.
        if len(_PLACEHOLDER.findall(text, start, found.end)) <= text.count(":", start, found.end) / 2:
            yield found
        broken += found.value is None
        position = start + 1 if found.value is None else found.end


def _fields(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A key that is given two different values has none."""
    fields: dict[str, Any] = {}
    disputed = set()
    for key, value in pairs:
        if fields.setdefault(name := key.strip().lower(), value) != value:
            disputed.add(name)
    return {name: value for name, value in fields.items() if name not in disputed}


class _Parser:
    def __init__(self, text: str, position: int) -> None:
        self._text, self.position = text, position

    def value(self, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        if self._skip("{"):
            return _fields((self._key(), self.value(depth + 1)) for _ in self._members("}"))
        if self._skip("["):
            return [self.value(depth + 1) for _ in self._members("]")]
        return self._scalar()

    def _members(self, closing: str) -> Iterator[None]:
        """Stop at each member. A line break or the next key's quote will do for a comma."""
        while not self._skip(closing):
            yield
            end = self.position
            if not (
                self._skip(",") or self._next() in {closing, '"'} or "\n" in self._text[end : self.position]
            ):
                raise ValueError("no comma")

    def _key(self) -> str:
        key = str(self._scalar())
        if not self._skip(":"):
            raise ValueError("no colon")
        return key

    def _scalar(self) -> Any:
        string = _STRINGS.get(self._next())
        if not (match := (string or _BARE).match(self._text, self.position)):
            self.position = len(self._text) if string else self.position
            raise ValueError("no value")
        self.position = match.end()
        if string:
            return _ESCAPE.sub(lambda sign: "'" if sign[0] == r"\'" else json.loads(f'"{sign[0]}"'), match[1])
        word = match[0].strip()
        with suppress(ValueError):
            return json.loads(word)
        return _CONSTANTS.get(word, word)

    def _next(self) -> str:
        """The next character that is neither space nor comment."""
        if space := _SPACE.match(self._text, self.position):
            self.position = space.end()
        return self._text[self.position : self.position + 1]

    def _skip(self, character: str) -> bool:
        if is_next := self._next() == character:
            self.position += 1
        return is_next
