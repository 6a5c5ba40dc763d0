"""Declare an SVG's namespaces, cut its links to files, and note what resvg cannot draw."""

import re
from xml.etree import ElementTree

from benchproof.core.errors import UnreadableError

MAX_DEPTH = 150
NAMESPACES = {"svg": "http://www.w3.org/2000/svg", "xlink": "http://www.w3.org/1999/xlink"}
# resvg draws these wrongly and says nothing, which is no fault of the model's.
RENDERER_GAPS = {
    "css_variables": r"var\(\s*--",
    "modern_colours": r"\b(?:oklch|oklab|lch|lab|color-mix)\(",
    "css_transforms": r"transform\s*:[^;{}<>\"]{0,200}\d(?:px|deg|rad|turn|em|%)",
    "foreign_object": r"<foreignObject",
    "animation": r"<(?:animate\w*|set)\b|@keyframes",
}
_NOT_IN_FONT = re.compile("[\u2e80-\ud7ff\U0001f000-\U0003ffff]")
_EMBEDDED_PICTURE = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,[A-Za-z0-9+/=\s]*")


def clean(svg: str) -> tuple[str, list[str]]:
    """The SVG to render, and the names of the renderer's gaps that it falls into."""
    svg = _with_namespaces(svg)
    try:
        root = ElementTree.fromstring(svg)
    except ElementTree.ParseError as error:
        raise UnreadableError("malformed", str(error)) from None
    _check_depth(root)
    gaps = [name for name, pattern in RENDERER_GAPS.items() if re.search(pattern, svg)]
    if _NOT_IN_FONT.search("".join(root.itertext())):
        gaps.append("emoji_or_cjk_text")
    if _cut_links(root):
        return ElementTree.tostring(root, encoding="unicode"), [*gaps, "external_image"]
    return svg, gaps


def _with_namespaces(svg: str) -> str:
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
