"""Declare an SVG's namespaces, resolve its CSS, cut its links to files, and note what resvg cannot draw."""

import re
from xml.etree import ElementTree

from benchproof.core.errors import UnreadableError
from benchproof.svg.features import evident_gaps, needs_resolving

MAX_DEPTH = 150
NAMESPACES = {"svg": "http://www.w3.org/2000/svg", "xlink": "http://www.w3.org/1999/xlink"}
_NOT_IN_FONT = re.compile("[\u2e80-\ud7ff\U0001f000-\U0003ffff]")
_EMBEDDED_PICTURE = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,[A-Za-z0-9+/=\s]*")


def clean(svg: str, size: int) -> tuple[str, list[str]]:
    """The SVG to render, and the names of the renderer's gaps that it falls into."""
    svg = with_namespaces(svg)
    try:
        root = ElementTree.fromstring(svg)
    except ElementTree.ParseError as error:
        raise UnreadableError("malformed", str(error)) from None
    _check_depth(root)
    gaps = evident_gaps(svg)
    if _NOT_IN_FONT.search("".join(root.itertext())):
        gaps.append("emoji_or_cjk_text")
    if has_links := _cut_links(root):
        gaps.append("external_image")
    if needs_resolving(svg):
        root, unresolved = _resolved(root, size)
        gaps += unresolved
    elif not has_links:
        return svg, gaps
    return ElementTree.tostring(root, encoding="unicode"), gaps


def _resolved(root: ElementTree.Element, size: int) -> tuple[ElementTree.Element, list[str]]:
    # Its libraries are slow to load, and many studies need none.
    from benchproof.svg.css.resolve import resolve

    try:
        return resolve(root, size)
    except Exception:  # CSS that defeats the libraries must not stop a study, or count against the model.
        return root, ["other_css"]


def with_namespaces(svg: str) -> str:
    opening = re.search(r"<(?:svg:)?svg\b([^<>]*)>", svg)
    if not opening:
        raise UnreadableError("malformed", "there is no <svg> element")
    attributes = re.sub(r"""\sxmlns\s*=\s*("[^"]*"|'[^']*')""", "", opening[1])
    declared = {"xml", "xmlns", *re.findall(r"xmlns:([\w-]+)", attributes)}
    used = set(re.findall(r"(?:<|\s(?=[\w:-]{1,80}\s*=))([A-Za-z][\w-]{0,30}):[A-Za-z]", svg))
    added = [f' xmlns:{name}="{NAMESPACES.get(name, f"urn:{name}")}"' for name in sorted(used - declared)]
    head = f'{svg[: opening.start(1)]} xmlns="{NAMESPACES["svg"]}"'
    return "".join([head, *added, attributes, svg[opening.end(1) :]])


def _check_depth(root: ElementTree.Element) -> None:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for element in level for child in element]):
            return
    raise UnreadableError("too_large", f"elements are nested more than {MAX_DEPTH} deep")


def _cut_links(root: ElementTree.Element) -> bool:
    """resvg would read any file that an image names, and the judge would be sent it."""
    cut = False
    ids = {f"#{element.get('id')}" for element in root.iter()}
    for element in root.iter():
        kind = element.tag.rpartition("}")[2]
        if kind in {"image", "feImage"}:
            for name, link in list(element.attrib.items()):
                is_inside = _EMBEDDED_PICTURE.fullmatch(link) or (kind == "feImage" and link in ids)
                if name.rpartition("}")[2] == "href" and not is_inside:
                    del element.attrib[name]
                    cut = True
    return cut
