"""Which declarations apply to each element, weakest first."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from benchproof.svg.css.media import holds
from benchproof.svg.css.values import (
    Box,
    Tokens,
    UnresolvedError,
    keyword,
    parsed,
    significant,
    split,
    written,
)

# These rules change nothing in a still picture that may load no file.
_INERT_RULES = {"import", "charset", "font-face", "keyframes", "-webkit-keyframes", "page"}
# cssselect2 refuses these states, which a picture is never in, and with them the rule's other selectors.
_IDLE_STATES = re.compile(r":focus-(?:visible|within)\b")


class Declaration(NamedTuple):
    name: str
    value: Tokens
    important: bool = False


class Cascade:
    def __init__(self, root: Element, window: Box) -> None:
        self.gaps: set[str] = set()
        self._window, self._matcher = window, cssselect2.Matcher()
        self._layers: dict[str, int] = {}
        for sheet in root.iterfind(".//{*}style"):
            is_css = sheet.get("type", "").lower() in {"", "text/css"}
            if is_css and self._holds(parsed(sheet.get("media", ""))):
                self._add(tinycss2.parse_stylesheet("".join(sheet.itertext())), "", "")
        wrappers = cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
        self.declarations = {each.etree_element: self._applying(each) for each in wrappers}

    def _applying(self, wrapper: Any) -> list[Declaration]:
        ranked = []
        # Matches come by specificity and then in the order written, which the sort keeps within a rank.
        for _, _, pseudo_element, (layer, declarations) in self._matcher.match(wrapper):
            depth = self._layers.get(layer, len(self._layers))
            for each in [] if pseudo_element else declarations:
                ranked.append(((each.important, 0, -depth if each.important else depth), each))
        if style := wrapper.etree_element.get("style"):
            inline = _declarations(tinycss2.parse_blocks_contents(style))
            ranked += [((each.important, 1, 0), each) for each in inline]
        return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]

    def _add(self, nodes: Tokens, selector: str, layer: str) -> None:
        if selector and (declarations := list(_declarations(nodes))):
            with suppress(cssselect2.SelectorError):  # A browser drops the whole rule too.
                for compiled in cssselect2.compile_selector_list(_IDLE_STATES.sub(":focus", selector)):
                    self._matcher.add_selector(compiled, (layer, declarations))
        for node in nodes:
            if node.type == "qualified-rule":
                self._add(
                    tinycss2.parse_blocks_contents(node.content), _nested(node.prelude, selector), layer
                )
            elif node.type == "at-rule" and node.lower_at_keyword not in _INERT_RULES:
                self._add_at_rule(node, selector, layer)

    def _add_at_rule(self, rule: Any, selector: str, layer: str) -> None:
        if rule.lower_at_keyword == "layer":
            for name in split(rule.prelude):
                layer = written(name) or f"unnamed {len(self._layers)}"
                self._layers.setdefault(layer, len(self._layers))
            applies = True
        elif rule.lower_at_keyword == "supports":  # A current browser has whatever a drawing asks about.
            applies = "not" not in map(keyword, significant(rule.prelude)[:1])
        elif rule.lower_at_keyword == "media":
            applies = self._holds(rule.prelude)
        else:
            applies = False
            if rule.lower_at_keyword != "namespace" or len(significant(rule.prelude)) > 1:
                self.gaps.add("other_css")
        if applies and rule.content:
            self._add(tinycss2.parse_blocks_contents(rule.content), selector, layer)

    def _holds(self, queries: Tokens) -> bool:
        try:
            return holds(queries, self._window)
        except UnresolvedError as error:
            self.gaps.add(error.gap)
            return False


def _declarations(nodes: Iterable[Any]) -> Iterator[Declaration]:
    for node in nodes:
        if node.type == "declaration":
            name = node.name if node.name.startswith("--") else node.lower_name.removeprefix("-webkit-")
            yield Declaration(name, significant(node.value), node.important)


def _nested(prelude: Tokens, parent: str) -> str:
    selector: str = tinycss2.serialize(prelude).strip()
    if not parent:
        return selector
    parts = (part.strip() for part in re.split(r",(?![^()]*\))", selector))
    return ", ".join((part if "&" in part else f"& {part}").replace("&", f":is({parent})") for part in parts)
