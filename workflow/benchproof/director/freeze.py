"""Fix what the models will be asked: each item's prompt, and its picture upright and within bounds."""

from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from benchproof.core.errors import StudyError, UnreadableError
from benchproof.core.records import slug, write_atomically
from benchproof.director import suite
from benchproof.director.film.items import FilmItem, Frame
from benchproof.director.film.prompts import prompt
from benchproof.director.item_files import notes_on
from benchproof.director.items import freeze
from benchproof.files.text import check_size, read_text
from benchproof.svg.renderer import Renderer

SVG_SIZE = 800
LONGEST_SIDE = 2048
PNG_START = b"\x89PNG"


def freeze_items(
    files: list[Path],
    items_file: Path,
    frames: Path,
    tasks: list[str] | None,
    per_task: int | None,
    renderer: Renderer,
    answer_key: Path | None = None,
) -> None:
    whole = suite.load(files, answer_key)
    frames.mkdir(parents=True, exist_ok=True)
    chosen = suite.select(whole, tasks, per_task)
    frozen = [_as_sent(item, frames, renderer) if isinstance(item, FilmItem) else item for item in chosen]
    left_out = {item.id for item in whole} - {item.id for item in frozen}
    freeze(items_file, frozen, left_out, (note for file in files for note in notes_on(file)))


def _as_sent(item: FilmItem, frames: Path, renderer: Renderer) -> FilmItem:
    changes = {"prompt": prompt(item)}
    if isinstance(item, Frame) and item.picture:
        data = picture_to_send(Path(item.picture), renderer)
        file = frames / f"{slug(item.id)}.{'png' if data.startswith(PNG_START) else 'jpg'}"
        write_atomically(file, data)
        changes["picture"] = f"director/frames/{file.name}"
    return item.model_copy(update=changes)


def picture_to_send(file: Path, renderer: Renderer) -> bytes:
    check_size(file, file.stat().st_size)
    try:
        if file.suffix.lower() == ".svg":
            return renderer.render(read_text(file), SVG_SIZE).png
        return _upright_and_bounded(file.read_bytes())
    except (UnreadableError, OSError, Image.DecompressionBombError) as error:
        raise StudyError(f"{file}: it cannot be read as a PNG, JPEG or SVG picture ({error}).") from None


def _upright_and_bounded(data: bytes) -> bytes:
    """A picture that needs no change keeps its bytes, so that no release of Pillow can alter its calls."""
    picture = Image.open(BytesIO(data), formats=["PNG", "JPEG"])
    picture.load()
    upright = picture.getexif().get(ExifTags.Base.Orientation, 1) == 1
    if upright and picture.mode != "CMYK" and max(picture.size) <= LONGEST_SIDE:
        return data
    is_png, saved = data.startswith(PNG_START), BytesIO()
    changed = ImageOps.exif_transpose(picture).convert("RGBA" if is_png else "RGB")
    changed.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    changed.save(saved, "PNG" if is_png else "JPEG", quality=95)
    return saved.getvalue()
