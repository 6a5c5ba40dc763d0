"""Pictures as data URIs, within a fixed number of bytes, so that the report stays small enough to send."""

from base64 import b64encode
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

from PIL import Image

SMALLEST_SHARE = 4_000  # bytes, about 200 pixels square
JPEG_QUALITY = 72


def data_uris(paths: Iterable[Path], budget: int, threads: int = 2) -> dict[Path, str]:
    """Each picture has an equal share of the budget. One that fits its share keeps every pixel."""
    unique = list(dict.fromkeys(paths))
    share = max(budget // max(len(unique), 1), SMALLEST_SHARE)
    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(unique, pool.map(lambda path: _within(path, share), unique), strict=True))


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def _within(path: Path, share: int) -> str:
    with Image.open(path, formats=["PNG", "JPEG"]) as original:
        # Decoding is most of the cost, and opening does not decode.
        if path.stat().st_size <= share:
            return data_uri(path.read_bytes(), "png" if original.format == "PNG" else "jpeg")
        layer = original.convert("RGBA")
    picture = Image.new("RGB", layer.size, "white")
    picture.paste(layer, mask=layer)
    while len(data := _jpeg(picture)) > share:
        picture = picture.reduce(2)
    return data_uri(data, "jpeg")


def _jpeg(picture: Image.Image) -> bytes:
    file = BytesIO()
    picture.save(file, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return file.getvalue()
