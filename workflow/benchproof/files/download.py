"""Fetch a published file once, check it, and keep it in the store."""

from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from benchproof.core.errors import StudyError
from benchproof.core.records import digest, slug, write_atomically
from benchproof.core.text import public_address
from benchproof.files.text import check_size

TIMEOUT_S = 60


def file_type(url: str) -> str:
    return "." + slug(PurePosixPath(urlsplit(url).path).suffix[1:].lower() or "txt")


def verify(source: str, data: bytes, sha256: str | None) -> bytes:
    if sha256 and digest(data) != sha256.lower():
        raise StudyError(
            f"{source}: its SHA-256 is {digest(data)}, but the config expects {sha256}. "
            "If you mean to use another file, change or remove the checksum."
        )
    return data


def fetch(url: str, sha256: str | None, store: Path, offline: bool) -> bytes:
    kept, address = store / "downloads" / (digest([url, sha256]) + file_type(url)), public_address(url)
    if not kept.exists():
        if offline:
            raise StudyError(f"The run is offline, and {address} is not in the store.")
        write_atomically(kept, verify(address, _get(url), sha256))
    return verify(str(kept), kept.read_bytes(), sha256)


def _get(url: str) -> bytes:
    import requests

    data, address = bytearray(), public_address(url)
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_S) as response:
            response.raise_for_status()
            for chunk in response.iter_content(2**20):
                data += chunk
                check_size(address, len(data))
    except requests.RequestException as error:
        # The error's own words repeat the whole URL.
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise StudyError(
            f"Could not download {address} ({cause}). Fetch it another way, and give its path in the config."
        ) from None
    return bytes(data)
