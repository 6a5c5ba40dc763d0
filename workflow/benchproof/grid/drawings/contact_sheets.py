"""Every drawing of one model on one sheet, cell by cell, with its score under it."""

import gc
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from pathlib import Path
from typing import NamedTuple

import polars as pl
from PIL import Image, ImageDraw, ImageOps

from benchproof.core.records import slug
from benchproof.report.figures import GREY, VERMILION, Figures, depth

# In lines of text, so that a score always fits under its picture.
SMALLEST_PICTURE = 3.4
SCORE_HEIGHT, TITLE_HEIGHT = 1.2, 0.8
TALLEST_SHEET = 110
# In pixels.
TILE, MARGIN = 128, 4
DECODING_THREADS = 3


class Layout(NamedTuple):
    across: int  # pictures to a line
    span: int  # pictures under one title
    title_height: float  # in inches


def draw_contact_sheets(figures: Figures, drawings: pl.DataFrame, folder: Path) -> None:
    """`drawings` is drawings.csv with `is_target`; its pictures are relative to `folder`."""
    for own in drawings.partition_by("model"):
        if own["picture"].is_null().all():
            continue
        model, (placed, layout) = own["model"][0], _place(figures, own)
        pitch = figures.width / layout.across + layout.title_height + figures.lines(SCORE_HEIGHT)
        lines, line = int(figures.lines(TALLEST_SHEET) / pitch), pl.col("line")
        pages = placed.with_columns(page=line // lines, line=line % lines).partition_by("page")
        for number, page in enumerate(pages, 1):
            name, heading = f"sheet_{slug(model)}", figures.label(model, 0.8)
            if len(pages) > 1:
                name, heading = f"{name}-{number}", f"{heading} ({number} of {len(pages)})"
            _draw_page(figures, name, heading, page, layout, folder)
            gc.collect()  # A figure refers to itself, so its pixels would stay until the collector next ran.


def _place(figures: Figures, drawings: pl.DataFrame) -> tuple[pl.DataFrame, Layout]:
    """Give each drawing a line, a column and perhaps a title. A cell's samples stay together."""
    cell = pl.struct("first_level", "second_level").rle_id()
    drawings = drawings.with_columns(cell=cell, nth=pl.int_range(pl.len()).over(cell))
    most = max(1, int(figures.width / figures.lines(SMALLEST_PICTURE)))
    samples = drawings.select(pl.max("nth")).item() + 1
    span = min(samples, most)
    # A lone picture is made larger, to leave room for its title.
    across = most // span * span if span > 1 else ceil(most / 2)
    titles = {
        cell: figures.pair(levels, span / across)
        for cell, *levels in drawings.select("cell", "first_level", "second_level").unique().iter_rows()
    }
    place = pl.col("cell") * ceil(samples / span) * span + pl.col("nth")
    placed = drawings.with_columns(
        line=(place // across).rle_id(),
        column=place % across,
        title=pl.when(place % span == 0).then(pl.col("cell").replace_strict(titles)),
    )
    title_lines = depth(list(titles.values()))
    return placed, Layout(across, span, figures.lines(TITLE_HEIGHT * title_lines))


def _draw_page(
    figures: Figures, name: str, heading: str, page: pl.DataFrame, layout: Layout, folder: Path
) -> None:
    pixels_per_inch = TILE * layout.across / figures.width
    above, below = (
        round(gap * pixels_per_inch) for gap in (layout.title_height, figures.lines(SCORE_HEIGHT))
    )
    pitch = above + TILE + below
    # One image for the whole page, since an axes for each drawing is slow to lay out.
    # Without an alpha channel, matplotlib would add one in 64-bit floats.
    mosaic = Image.new("RGBA", (TILE * layout.across, pitch * page["line"].n_unique()), "white")
    caption = f"The drawings of {' '.join(heading.split())}, each above its score. The target's are framed."
    data = page.select("model", "first_level", "second_level", "sample", "status", "score")
    mosaic_height = mosaic.height / pixels_per_inch
    height = mosaic_height * 1.02 + figures.lines(2 + heading.count("\n"))
    with ThreadPoolExecutor(DECODING_THREADS) as pool, figures.draw(name, caption, data, height) as figure:
        tiles = pool.map(_tile, [file and folder / file for file in page["picture"]], page["is_target"])
        # Automatic layout would resample the mosaic once more.
        figure.set_layout_engine(None)
        axes = figure.add_axes((0.005, 0, 0.99, mosaic_height / height))
        axes.set_axis_off()
        axes.set_title(heading, loc="left")
        for row, tile in zip(page.iter_rows(named=True), tiles, strict=True):
            x, y = row["column"] * TILE, row["line"] * pitch + above
            mosaic.paste(tile, (x, y))
            if row["title"]:
                axes.text(x + MARGIN, y, row["title"], va="bottom", size="small")
            score = "no score" if row["score"] is None else f"{row['score']:.2f}"
            axes.text(x + TILE / 2, y + TILE, score, ha="center", va="top", size="small")
        axes.imshow(mosaic, interpolation="none")


def _tile(picture: Path | None, is_target: bool) -> Image.Image:
    """The picture in a frame, or a crossed frame for a drawing that has none."""
    tile = Image.new("RGB", (TILE, TILE), "white")
    near, far, pen = MARGIN, TILE - MARGIN, ImageDraw.Draw(tile)
    if picture:
        with Image.open(picture) as image:
            small = ImageOps.pad(image.convert("RGB"), (far - near,) * 2, Image.Resampling.BOX, color="white")
        tile.paste(small, (near, near))
    else:
        pen.line([(near, near), (far, far), (far, near), (near, far)], GREY)
    colour, width = (VERMILION, MARGIN) if is_target else ("lightgrey", 1)
    pen.rectangle((near - width, near - width, far + width - 1, far + width - 1), outline=colour, width=width)
    return tile
