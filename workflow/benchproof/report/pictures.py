"""Files as data URIs. Pictures share a fixed number of bytes, so that the page stays small enough to send."""

from base64 import b64encode
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from math import ceil, sqrt
from pathlib import Path

PIXELS_PER_BYTE = 10  # what most drawings reach as WebP
THREADS = 4


def data_uris(paths: Iterable[Path], budget: int) -> dict[Path, str]:
    """Decoding is the cost, so as few pictures as possible are shrunk: the heaviest, to a fair share."""
    sizes = {path: path.stat().st_size for path in paths}
    share = budget // (len(sizes) or 1)
    if share > 10_000:  # Half of that is still a good picture, and leaves room for more originals.
        share //= 2
    spare, allowed = budget - share * len(sizes), {}
    for path in sorted(sizes, key=sizes.__getitem__):
        spare -= sizes[path] - share
        allowed[path] = sizes[path] if spare >= 0 else share
    with ThreadPoolExecutor(THREADS) as pool:
        return dict(zip(sizes, pool.map(lambda path: _within(path, allowed[path]), sizes), strict=True))


def data_uri(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _within(path: Path, limit: int) -> str:
    from PIL import Image  # Most reports have no picture to wait for.

    with Image.open(path, formats=["PNG", "JPEG"]) as original:
        if path.stat().st_size <= limit:
            return data_uri(path.read_bytes(), "image/png" if original.format == "PNG" else "image/jpeg")
        picture = original if original.mode in {"RGB", "RGBA"} else original.convert("RGBA")
        # An opaque picture is shrunk and compressed much faster without its alpha channel.
        if picture.mode == "RGBA" and picture.getchannel("A").getextrema() == (255, 255):
            picture = picture.convert("RGB")
        factor = ceil(sqrt(picture.width * picture.height / (limit * PIXELS_PER_BYTE)))
        while True:
            picture.reduce(factor).save(file := BytesIO(), "WEBP", quality=70, method=0)
            if file.tell() <= limit:
                return data_uri(file.getvalue(), "image/webp")
            factor += 1
