"""Rebuild a drawing with its CSS worked out, and name what could not be."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from benchproof.svg.css import backgrounds, transforms
from benchproof.svg.css.backgrounds import SVG
from benchproof.svg.css.cascade import Cascade, Declaration
from benchproof.svg.css.colours import colour
from benchproof.svg.css.outlines import bounds, clipping_path, kind, numbers
from benchproof.svg.css.properties import GEOMETRY, PRESENTATION, STYLE_ONLY, Context, longhands
from benchproof.svg.css.values import Box, UnresolvedError, function, length, parsed, position, written
from benchproof.svg.css.variables import Variables, substituted, variables_of

# A <use> that passes variables on needs its own copy of what it shows.
MAX_COPIED = 20_000
_UNSIZED = Box(0, 0, 300, 150)
_HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
_ONE_ADDRESS = re.compile(r"url\(([^()]*)\)")
_CASES = {"uppercase": str.upper, "lowercase": str.lower, "capitalize": str.title}
_PASSED_DOWN = ("stroke", "stroke-width", "text-transform")


class Inherited(NamedTuple):
    context: Context
    variables: Variables
    style: Mapping[str, str]  # of _PASSED_DOWN
    used: tuple[Element, ...] = ()  # what the <use> elements on the way here refer to


def resolve(root: Element, pixels: int) -> tuple[Element, list[str]]:
    """Media queries see a window of the picture's own size, whose longer side has this many `pixels`."""
    resolver = _Resolver(root, pixels)
    return resolver.drawing, sorted(resolver.gaps)


class _Resolver:
    def __init__(self, root: Element, pixels: int) -> None:
        self._root, viewport = root, _viewport(root) or _UNSIZED
        _, _, *sides = _size(root) or viewport
        cascade = Cascade(root, Box(0, 0, *(side * pixels / max(sides) for side in sides)))
        self._declarations, self.gaps = cascade.declarations, cascade.gaps
        self._by_id = {f"#{each.get('id')}": each for each in reversed([*root.iter()]) if each.get("id")}
        self._with_variables = {each for each in root.iter() if self._uses_variables(each)}
        self._added, self._copied = Element(f"{SVG}defs"), 0
        self.drawing = self._rebuilt(root, Inherited(Context(viewport), {}, {}))
        self.drawing.append(self._added)

    @contextmanager
    def _flagging(self, gap: str | None = None) -> Iterator[None]:
        try:
            yield
        except UnresolvedError as error:
            self.gaps.add(gap or error.gap)
        except ValueError:
            self.gaps.add(gap or "other_css")

    def _rebuilt(self, source: Element, outer: Inherited) -> Element:
        outer = outer._replace(variables=variables_of(self._declarations[source], outer.variables))
        element = Element(source.tag, source.attrib)
        element.attrib.pop("style", None)
        style = self._style(source, element, outer)
        inner = _inherited(source, style, outer)
        change_case = _CASES.get(inner.style.get("text-transform", ""), str)
        element.text = change_case(source.text or "")
        for child in source:
            element.append(Element(child.tag) if kind(child) == "style" else self._rebuilt(child, inner))
            element[-1].tail = change_case(child.tail or "")
        if outer.used:
            element.attrib.pop("id", None)
        if kind(source) == "use":
            self._give_own_copy(element, inner)
        if source is self._root:
            self._frame(element, style)
        for name in style.keys() & (PRESENTATION | GEOMETRY.get(kind(source), set())):
            element.set(name, style[name])
        element.set("style", ";".join(f"{name}:{style[name]}" for name in sorted(style.keys() & STYLE_ONLY)))
        with self._flagging("css_transforms"):
            self._transform(element, style, inner.context._replace(viewport=outer.context.viewport))
        with self._flagging():
            self._mend_effects(element, inner)
        return element

    def _style(self, source: Element, element: Element, outer: Inherited) -> dict[str, str]:
        """The winning value of each property. The attributes among them are taken off `element`."""
        names = [name for name in source.attrib if name in PRESENTATION or _is_computed(source, name)]
        attributes = [Declaration(name, parsed(element.attrib.pop(name))) for name in names]
        declarations = [*attributes, *self._declarations[source]]
        context, values = outer.context, dict[str, str | UnresolvedError | None]()
        for name, tokens, _ in sorted(declarations, key=lambda each: each.name != "color"):
            if name.startswith("--"):
                continue
            has_variable = "var(" in written(tokens).lower()
            try:
                tokens = parsed(substituted(tokens, outer.variables.get)) if has_variable else tokens
                values |= {name: None} | longhands(name, tokens, kind(source), source is self._root, context)
                if name == "color":
                    context = context._replace(colour=colour(tokens[0], outer.context.colour))
            except UnresolvedError as error:
                values[name] = error
            except ValueError:
                # A browser skips a bad declaration, but one with a variable wins before it is checked.
                if has_variable:
                    values[name] = None
        self.gaps |= {value.gap for value in values.values() if isinstance(value, UnresolvedError)}
        return {name: value for name, value in values.items() if isinstance(value, str)}

    def _uses_variables(self, element: Element) -> bool:
        values = [*element.attrib.values(), *(written(each.value) for each in self._declarations[element])]
        return any("var(" in value for value in values)

    def _give_own_copy(self, use: Element, inner: Inherited) -> None:
        link = next((name for name in _HREFS if name in use.attrib), "")
        target = self._by_id.get(use.get(link, ""))
        if target is None or target in inner.used:
            return
        if not self._with_variables.isdisjoint(parts := [*target.iter()]):
            self._copied += len(parts)
            if self._copied > MAX_COPIED:
                self.gaps.add("css_variables")
            else:
                use.set(link, self._add(self._rebuilt(target, inner._replace(used=(*inner.used, target)))))

    def _add(self, definition: Element) -> str:
        definition.set("id", name := f"css-{len(self._added)}")
        self._added.append(definition)
        return f"#{name}"

    def _transform(self, element: Element, style: Mapping[str, str], context: Context) -> None:
        given = {name: parsed(style[name]) for name in transforms.PROPERTIES if name in style}
        if not (given or element.get("transform")):
            return
        box, origin = context.viewport._replace(x=0, y=0), style.get("transform-origin")
        if style.get("transform-box", "view-box") != "view-box":
            box, origin = bounds(element, context.viewport), origin or "0 0"
        steps = [transforms.transform_list(name, tokens, box, context.em) for name, tokens in given.items()]
        steps += [] if "transform" in given else [element.get("transform", "")]
        if kind(element) == "svg" and any(steps):  # A browser moves its frame, not its contents.
            raise UnresolvedError
        element.set("transform", " ".join(steps).strip())
        if origin:
            element.set("transform-origin", "{} {}".format(*position(parsed(origin)[:2], box, context.em)))

    def _mend_effects(self, element: Element, inner: Inherited) -> None:
        # resvg hides an element whose filter is missing, and a browser draws it plain.
        effect = _ONE_ADDRESS.fullmatch(element.get("filter", ""))
        if effect and effect[1] not in self._by_id:
            del element.attrib["filter"]
        if (clip := parsed(element.get("clip-path", ""))) and function(clip[0]):
            if len(clip) > 1:
                raise UnresolvedError
            x, y, width, height = bounds(element, inner.context.viewport)
            is_stroked = inner.style.get("stroke", "none") != "none"
            edge = length(parsed(inner.style.get("stroke-width", "1"))[0], bare=True) if is_stroked else 0
            outline = clipping_path(clip[0], Box(x - edge / 2, y - edge / 2, width + edge, height + edge))
            SubElement(definition := Element(f"{SVG}clipPath"), f"{SVG}path", d=outline)
            element.set("clip-path", f"url({self._add(definition)})")

    def _frame(self, root: Element, style: dict[str, str]) -> None:
        """Give the root the size and the background that its CSS asks for."""
        for side in sorted(style.keys() & {"width", "height"}):
            if "viewBox" not in root.attrib and not style[side].endswith("%"):
                root.set(side, style[side])
        canvas, behind = _canvas(root), []
        # resvg paints a plain background itself, but only behind the view box.
        if canvas and canvas != _viewport(root) and (fill := style.pop("background-color", None)):
            behind.append(backgrounds.cover(canvas, fill))
        if images := style.get("background-image"):
            with self._flagging():
                if not canvas:
                    raise UnresolvedError
                behind += backgrounds.layers(parsed(images), canvas)
        root[:0] = behind


def _is_computed(element: Element, attribute: str) -> bool:
    return attribute in GEOMETRY.get(kind(element), ()) and "(" in element.attrib[attribute]


def _inherited(source: Element, style: Mapping[str, str], outer: Inherited) -> Inherited:
    viewport, em, current = outer.context
    if kind(source) in {"svg", "symbol"}:
        viewport = _viewport(source) or viewport
    if "font-size" in style:
        with suppress(ValueError):
            em = length(parsed(style["font-size"])[0], em, em, bare=True)
    if "color" in style:
        with suppress(ValueError):
            current = colour(parsed(style["color"])[0], current)
    passed = {**outer.style, **{name: style[name] for name in _PASSED_DOWN if name in style}}
    return outer._replace(context=Context(viewport, em, current), style=passed)


def _size(svg: Element) -> Box | None:
    with suppress(ValueError, UnresolvedError):
        (width,), (height,) = parsed(svg.get("width", "")), parsed(svg.get("height", ""))
        size = Box(0, 0, length(width, bare=True), length(height, bare=True))
        return size if min(size.width, size.height) > 0 else None
    return None


def _viewport(svg: Element) -> Box | None:
    view = numbers(svg.get("viewBox", ""))
    return Box(*view) if len(view) == 4 and min(view[2:]) > 0 else _size(svg)


def _canvas(root: Element) -> Box | None:
    """The whole picture in the drawing's units: the view box, and any margins that centre it."""
    view, size = _viewport(root), _size(root)
    if not view or not size or root.get("preserveAspectRatio") == "none":
        return view
    shape = size.width / size.height
    width, height = max(view.width, view.height * shape), max(view.height, view.width / shape)
    if width * height < 1.001 * view.width * view.height:
        return view
    return Box(view.x - (width - view.width) / 2, view.y - (height - view.height) / 2, width, height)
