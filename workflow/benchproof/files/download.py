"""Fetch a published file once, check it, and keep it in the store."""

from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from benchproof.core.errors import StudyError
from benchproof.core.records import digest, slug, write_atomically
from benchproof.files.text import check_size
from benchproof.llm.run import Run

TIMEOUT_S = 60


def file_type(url: str) -> str:
    return "." + slug(PurePosixPath(urlsplit(url).path).suffix[1:].lower() or "txt")


def kept_at(url: str, sha256: str | None) -> Path:
    """Where the store keeps this download."""
    return Path("downloads", digest([url, sha256]) + file_type(url))


def verify(source: str, data: bytes, sha256: str | None) -> None:
    if sha256 and digest(data) != sha256.lower():
        raise StudyError(
            f"{source}: its SHA-256 is {digest(data)}, but the config expects {sha256}. "
            "If you mean to use another file, change or remove the checksum."
        )


def fetch(run: Run, source: str | Path, sha256: str | None) -> Path:
    """A local path as it is, or a URL's copy in the store."""
    if isinstance(source, Path):
        return source
    kept = run.store / kept_at(source, sha256)
    if not kept.exists():
        if run.offline:
            raise StudyError(f"The run is offline, and {source} is not in the store.")
        data = _get(source)
        verify(source, data, sha256)
        write_atomically(kept, data)
    verify(str(kept), kept.read_bytes(), sha256)
    return kept


def download(run: Run, url: str, sha256: str | None, file: Path) -> None:
    file.write_bytes(fetch(run, url, sha256).read_bytes())


def _get(url: str) -> bytes:
    import requests

    data = bytearray()
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_S) as response:
            response.raise_for_status()
            for chunk in response.iter_content(2**20):
                data += chunk
                check_size(Path(url), len(data))
    except requests.RequestException as error:
        raise StudyError(
            f"Could not download {url} ({error}). Fetch it another way, and give its path in the config."
        ) from None
    return bytes(data)
