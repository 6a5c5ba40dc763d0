"""Take the HTML and LaTeX dress off an answer."""

import html
import re

_STRUCK_OUT = re.compile(r"~~[^~\n]{1,80}~~|(?<=.)<s>[^<>]{1,80}</s>|<(del|strike)>[^<>]{1,80}</\1>", re.I)
_INLINE = "a|b|i|u|em|strong|span|code|mark|font|big|small|ins|kbd|tt|sup|sub"
_BLOCK = "p|div|h[1-6]|li|ul|ol|table|thead|tbody|tr|td|th|pre|center|html|body|summary|details"
_TAG = re.compile(rf"<(/?)(?:({_INLINE})|{_BLOCK}|br|hr)(\s[^<>=]{{1,30}}=[^<>]{{0,300}})? ?/?>", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};")
_FONT = re.compile(
    r"\\(?:(?:text|math)[a-z]{0,6}|emph|fbox|mbox|underline|boldsymbol|bm|operatorname|(?:text)?color\{\w{1,20}\})"
    r" ?\{([^{}]{0,200})\}|\{\\(?:bf|it|rm) ([^{}]{0,200})\}"
)
_DEEPEST_FONT = 3
_SIGNS = {"gg": ">>", "ll": "<<", "gt": ">", "lt": "<", "succ": ">", "prec": "<", "approx": "≈", "quad": " "}
_COMMAND = re.compile(rf"\\(?:({'|'.join(_SIGNS)}|displaystyle|[Ll]arge)\b|[()]|([ ,;]))")


def without_markup(text: str) -> str:
    r"""The text as it would be typeset, less what is struck out. \boxed{} stays, since it marks an answer."""
    text = _STRUCK_OUT.sub("", _ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1] and tag[2]}

    def untagged(tag: re.Match[str]) -> str:
        if not tag[2]:
            return "\n"
        # With nothing to enclose, <B> is a letter in brackets.
        encloses = tag[2].lower() in closed or tag.string[tag.end() : tag.end() + 1].isalnum()
        return "" if tag[3] or encloses else tag[0]

    text = _TAG.sub(untagged, text)
    for _ in range(_DEEPEST_FONT):
        text = _FONT.sub(r"\1\2", text)
    return _COMMAND.sub(lambda command: " " if command[2] else _SIGNS.get(command[1], ""), text)
